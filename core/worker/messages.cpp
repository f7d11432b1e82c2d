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
PASSLENS_FIELDS(Variable, kind, name, type, scope, declared, generated, typeOmitted, livesInItsRecords, storage,
                codeType);
PASSLENS_FIELDS(Block, begin, end, successors);
PASSLENS_FIELDS(Function, name, entryName, signature, description, begin, end, firstBlock, endBlock);
PASSLENS_FIELDS(Record, instruction, variable, piece, binding, operand, valueText, expression, valueScalars,
                valueScalarBits, valueMembers, isWholeLifetime, mayBePadding, codeType, derivation);
PASSLENS_FIELDS(Defect, kind, message, detail, text, instruction, variable, expected, hidesOthers);
PASSLENS_FIELDS(Provenance, producer, language, arguments, mainFile, target, defines, hasAllDefines);
PASSLENS_FIELDS(Tool, name, version, path);
PASSLENS_FIELDS(EmbeddedSources, files, arguments);
PASSLENS_FIELDS(ValidationOptions, environment, layout, beforeLegalisation, versionGuessed, codeIsLegal);
PASSLENS_FIELDS(IrSideData, original, container, codeIsOriginal, sources, statedLayout, layouts);
PASSLENS_FIELDS(Module, format, listing, binary, validation, ir);
PASSLENS_FIELDS(Snapshot, module, isHighLevel, isNonSemantic, format, debugLevel, recordsMayPrecedePhis, validator,
                notValidatedBecause, debugFlags, memberDescription, provenance, descriptions, files, types, codeTypes,
                scopes, sites, variables, functions, blocks, instructions, operands, opcodes, decodedTexts, records,
                writes, defects, declarations);
PASSLENS_FIELDS(Stage, kind, pass, snapshot, failure, failureOutput, isRealResult, subject, work, edits, number,
                changed, lines, variables, instances);
PASSLENS_FIELDS(Diagnostic, file, line, column, message);
PASSLENS_FIELDS(InputError, message, diagnostics, log);
PASSLENS_FIELDS(Edit, kind, reason, variable, function, file, line);
PASSLENS_FIELDS(DeclarationRepair, kind, name, stated, declared);
PASSLENS_FIELDS(RecordContent, kind, piece, instruction, type, constant, derivation);
PASSLENS_FIELDS(NewRecord, before, location, variable, content);
PASSLENS_FIELDS(RepairPlan, records, newSites, clones, locations, declarations, newRecords, newBlocks, newVariables,
                scopeOfEarlier, edits);
PASSLENS_FIELDS(GeneratedFile, extension, content, otherExtension, otherContent, pdb);
PASSLENS_FIELDS(Conversion, repair, to, debugInfo, source, voidAsNone, pdbName, stage);
PASSLENS_FIELDS(Request, input, entry, profile, includeFolders, defines, target, targetEnvironment, compilerArguments,
                command, workingFolder, passes, without, spirvOpt, dxc, glslang, slangc, sourceFolders, pdbs, recompile,
                event, renderDoc, limits, conversion, checking);
PASSLENS_FIELDS(ShapeMember, name, offset, shape);
PASSLENS_FIELDS(Shape, kind, numeric, element, length, stride, fields, bytes, scalars, pointee);
PASSLENS_FIELDS(Object, kind, name, semantic, shape, isAnonymous, hasDefault, defaultBits, isFlat,
                isAccelerationStructure, rayField, slot);
PASSLENS_FIELDS(GlobalStorage, name, address);
PASSLENS_FIELDS(Approximation, instruction, kind, operation, operands);
PASSLENS_FIELDS(Executable, whyNot, shapes, objects, constants, operations, reasons, registerCount, starts, results,
                globals, entry, groupSize, stage, waveSize, hasSquareQuads, hasDeviceAddresses, rayShaders,
                approximations, origins);
PASSLENS_FIELDS(AskRenderDoc, program, job);
PASSLENS_FIELDS(AskRenderDoc::Result, answer, outcome);
PASSLENS_FIELDS(MakeCapture, folder);
PASSLENS_FIELDS(Input, kind, content, path);
PASSLENS_FIELDS(CompilerArguments, source, entry, profile, environment, folders, defines, other, dropped, files, spirv,
                compiler);
PASSLENS_FIELDS(EntryPoint, name, profile, candidates, isGlsl);
PASSLENS_FIELDS(SourceText, path, text, missingInclude);
PASSLENS_FIELDS(Compilation, input, compiler, target, arguments, entry, files, root, folder, runsItsOwnPasses, without,
                endsWithRealResult);
PASSLENS_FIELDS(Outcome, kind, description, output);
PASSLENS_FIELDS(PassesEnded, outcome, printedStages, unfinishedPass, endedInsideModule);
PASSLENS_FIELDS(OpenInput, request, standardInput);
PASSLENS_FIELDS(OpenInput::Result, input, command, arguments, passes);
PASSLENS_FIELDS(LoadModule, input, targetEnvironment, findsPdb, pdbs);
PASSLENS_FIELDS(LoadModule::Result, snapshot, locals, whyNoLocals, aboutPdb, whyNotRecompilable);
PASSLENS_FIELDS(ReadModule, module);
PASSLENS_FIELDS(ReadPassLog, input, targetEnvironment);
PASSLENS_FIELDS(ResolveSource, request, arguments, embedding);
PASSLENS_FIELDS(ExpandSource, compilation, form);
PASSLENS_FIELDS(Compile, compilation, runsPasses);
PASSLENS_FIELDS(RunCompilersPasses, compilation, frontEndOutput);
PASSLENS_FIELDS(RunPasses, module, passes, without, spirvOpt, targetEnvironment, stripsFirst, givesOnlyResult);
PASSLENS_FIELDS(Lower, snapshot, described, entry);
PASSLENS_FIELDS(Repair, snapshot, plan, earlier);
PASSLENS_FIELDS(Repair::Result, snapshot, edits);
PASSLENS_FIELDS(EditModule, snapshot, kind, files);
PASSLENS_FIELDS(CrossCompile, snapshot, language, entry);
PASSLENS_FIELDS(WriteBitcode, module);
PASSLENS_FIELDS(WriteDxil, snapshot, conversion, files);
PASSLENS_FIELDS(FindPassesBeforeBackEnd, module);
PASSLENS_FIELDS(RunSpirvBackEnd, module, conversion, files, targetEnvironment);
PASSLENS_FIELDS(WorkerOptions, workingFolder, limits, validates, checksBlockLayout, previews);
PASSLENS_FIELDS(WorkerCall, operation, options, scratchFolder);
PASSLENS_FIELDS(NewStage, stage, snapshot);
PASSLENS_FIELDS(Preview, snapshot);
PASSLENS_FIELDS(OptimiserChosen, tool);
PASSLENS_FIELDS(LogText, text);
PASSLENS_FIELDS(Remark, text);
PASSLENS_FIELDS(FileRead, path);
PASSLENS_FIELDS(Activity, description, pass, isReading);
PASSLENS_FIELDS(Unreadable, cause);

/// The worker checks nothing.
template <>
struct Fields<Checking> {
    static auto of(auto& value) { return std::tie(value.depth); }
};

#undef PASSLENS_FIELDS

} // namespace wire

namespace {

std::string withLength(const auto& content) {
    std::string bytes(sizeof(std::size_t), '\0');
    wire::write(bytes, content);
    const std::size_t size = bytes.size() - sizeof size;
    std::memcpy(bytes.data(), &size, sizeof size);
    return bytes;
}

} // namespace

std::string encode(const WorkerCall& call) {
    return withLength(call);
}

std::string encode(const Message& message) {
    return withLength(message);
}

WorkerCall decodeCall(std::string_view bytes) {
    return wire::read<WorkerCall>(bytes);
}

std::string encode(const Snapshot& snapshot) {
    std::string bytes;
    wire::write(bytes, snapshot);
    return bytes;
}

Snapshot decodeSnapshot(std::string_view bytes) {
    return wire::read<Snapshot>(bytes);
}

std::optional<Message> takeMessage(std::string_view& bytes) {
    std::string_view rest = bytes;
    if (rest.size() < sizeof(std::size_t))
        return std::nullopt;
    const auto size = wire::read<std::size_t>(rest);
    if (rest.size() < size)
        return std::nullopt;
    bytes = rest.substr(size);
    return wire::read<Message>(rest);
}

} // namespace passlens
