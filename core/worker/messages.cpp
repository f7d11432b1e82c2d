#include "core/worker/messages.h"

#include "core/worker/wire.h"

namespace passlens {
namespace wire {

// A structured binding must name every member, so a member that is missing here fails to compile.
#define PASSLENS_FIELDS(Struct, ...)                                                                                   \
    template <>                                                                                                        \
    struct Fields<Struct> {                                                                                            \
        static auto of(auto& value) {                                                                                  \
            auto& [__VA_ARGS__] = value;                                                                               \
            return std::tie(__VA_ARGS__);                                                                              \
        }                                                                                                              \
    }

PASSLENS_FIELDS(Member, name, type, offsetBits, sizeBits, declared);
PASSLENS_FIELDS(Type, kind, name, declared, sizeBits, element, length, strideBits, members, scalars, exact,
                targetOmitted, encoding);
PASSLENS_FIELDS(Piece, path, offsetBits, sizeBits, repeats);
PASSLENS_FIELDS(SourceFile, path, text, origin, unrenumberedText, diskPath, hasSecondText, differsFromDisk);
PASSLENS_FIELDS(Scope, kind, name, signature, parent, declared, generated);
PASSLENS_FIELDS(Variable, kind, name, type, scope, declared, generated, typeOmitted, livesInItsRecords, storage);
PASSLENS_FIELDS(Block, begin, end, successors);
PASSLENS_FIELDS(Function, name, entryName, signature, description, begin, end, firstBlock, endBlock);
PASSLENS_FIELDS(Record, instruction, variable, piece, binding, operand, valueText, expression, valueScalars,
                valueScalarBits, valueMembers, isWholeLifetime, mayBePadding);
PASSLENS_FIELDS(Defect, kind, message, detail, text, instruction, variable, expected, hidesOthers);
PASSLENS_FIELDS(Provenance, producer, language, arguments, mainFile, target);
PASSLENS_FIELDS(Snapshot, moduleFormat, isHighLevel, isNonSemantic, format, debugLevel, recordsMayPrecedePhis,
                validated, notValidatedBecause, debugFlags, provenance, descriptions, files, types, scopes, sites,
                variables, functions, blocks, instructions, operands, opcodes, decodedTexts, records, writes, defects,
                declarations, listing, binary);
PASSLENS_FIELDS(Tool, name, version, path);
PASSLENS_FIELDS(Shortfall, kind, reason);
PASSLENS_FIELDS(FileRead, path);
PASSLENS_FIELDS(RunInfo, input, kind, compiler, optimiser, validator, entry, profile, passes, entryPoints, dependencies,
                remarks, canRecompile, locals, target, targetEnvironment, compilerArguments, permutation, defines,
                shortfall, isSaved, isComparison);
PASSLENS_FIELDS(SavedResults, text);
PASSLENS_FIELDS(Diagnostic, file, line, column, message);
PASSLENS_FIELDS(InputError, message, diagnostics, log);
PASSLENS_FIELDS(Edit, kind, reason, variable, function, file, line);
PASSLENS_FIELDS(GeneratedFile, extension, content, otherExtension, otherContent, pdb);
PASSLENS_FIELDS(Conversion, repair, to, debugInfo, source, voidAsNone, pdbName, stage);
PASSLENS_FIELDS(Request, input, entry, profile, includeFolders, defines, target, targetEnvironment, compilerArguments,
                command, workingFolder, passes, spirvOpt, dxc, sourceFolders, pdbs, recompile, limits, conversion);
PASSLENS_FIELDS(Job, request, scratchFolder, validate, purpose, modulesToLower, finishedModule, standardInput);
PASSLENS_FIELDS(ShapeMember, name, offset, shape);
PASSLENS_FIELDS(Shape, kind, numeric, element, length, stride, fields, bytes, scalars);
PASSLENS_FIELDS(Object, kind, name, semantic, shape, isAnonymous, hasDefault, defaultBits);
PASSLENS_FIELDS(GlobalStorage, name, address);
PASSLENS_FIELDS(Executable, whyNot, shapes, objects, constants, operations, reasons, registerCount, starts, results,
                globals, entry, groupSize);
PASSLENS_FIELDS(StageMessage, kind, pass, hasSnapshot, snapshot, failure, failureOutput, subject, isRealResult, work,
                edits);
PASSLENS_FIELDS(LoadedModule, snapshot);
PASSLENS_FIELDS(Preview, snapshot);
PASSLENS_FIELDS(LogText, text);
PASSLENS_FIELDS(Activity, description, pass, isReading);

#undef PASSLENS_FIELDS

} // namespace wire

namespace {

struct Header {
    std::size_t alternative = 0;
    std::size_t size = 0;
};

template <std::size_t Alternative = 0>
Message decodeAlternative(std::size_t alternative, std::string_view bytes) {
    if constexpr (Alternative == std::variant_size_v<Message>) {
        throw std::runtime_error("a message from the worker is of no known kind");
    } else {
        if (alternative != Alternative)
            return decodeAlternative<Alternative + 1>(alternative, bytes);
        std::variant_alternative_t<Alternative, Message> content;
        wire::read(bytes, content);
        return content;
    }
}

} // namespace

std::string encode(const Job& job) {
    std::string bytes;
    wire::write(bytes, job);
    return bytes;
}

Job decodeJob(std::string_view bytes) {
    Job job;
    wire::read(bytes, job);
    return job;
}

std::string encode(const Message& message) {
    std::string bytes(sizeof(Header), '\0');
    std::visit([&bytes](const auto& content) { wire::write(bytes, content); }, message);
    const Header header{message.index(), bytes.size() - sizeof(Header)};
    std::memcpy(bytes.data(), &header, sizeof header);
    return bytes;
}

std::optional<Message> takeMessage(std::string_view& bytes) {
    if (bytes.size() < sizeof(Header))
        return std::nullopt;
    std::string_view rest = bytes;
    Header header;
    wire::read(rest, header);
    if (rest.size() < header.size)
        return std::nullopt;
    bytes = rest.substr(header.size);
    return decodeAlternative(header.alternative, rest.substr(0, header.size));
}

} // namespace passlens
