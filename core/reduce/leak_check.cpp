// Every word of the input is a secret. But a bundle is full of words that PassLens and the compilers write for any
// shader, and a user may well have called something `color` or `Output`. So the proof has two steps.
//
// 1. The small input and its options are searched strictly. There a secret may stand only as a word of the language.
// 2. That input is inspected afresh by itself, and a control bundle is made from the result. Since the control has seen
//    no secret, its words are the tools' own. Every file of the real bundle is then decoded and searched: a secret that
//    the control lacks is a leak, and so is any of the user's paths.
#include "core/reduce/leak_check.h"

#include "core/driver/driver.h"
#include "core/inputs/saved_trace.h"
#include "core/reduce/module_names.h"
#include "core/reduce/vocabulary.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"

#include <QDir>

namespace passlens::repro {
namespace {

/// A shorter secret is too likely to be part of another word by chance.
constexpr std::size_t kShortestPart = 5;

/// Bitcode does not keep its strings in whole bytes, so the worker reads it.
std::string textOfBitcode(const std::string& bytes, const std::string& name) {
    const ScratchFolder folder;
    const Request request{.input = "module", .workingFolder = folder.path(), .passes = "none"};
    writeScratchFile(concat(request.workingFolder, '/', request.input), bytes);
    const InspectionResult result = inspect(request);
    if (!std::holds_alternative<Inspection>(result))
        throw UserError(name, "this cannot be read back to be searched for names, so no bundle was written");
    const Snapshot& snapshot = *std::get<Inspection>(result).trace.stages.front().snapshot;
    std::string text = concat(snapshot.module.listing, '\n', snapshot.provenance.arguments);
    for (const SourceFile& file : snapshot.files)
        text += concat('\n', file.path, '\n', file.text);
    return text;
}

/// Adds the strings of a module's text without their escapes, which would join a word to the one before.
std::string withStrings(const std::string& listing, bool isSpirv) {
    std::string text = listing;
    for (const ModuleName& name : namesIn(listing, isSpirv))
        text += contains(name.spelling, "\\") ? '\n' + name.content : "";
    return text;
}

/// The file's name and bytes, and whatever those encode. SPIR-V's strings are plain bytes.
std::string decoded(const BundleFile& file) {
    std::string text = concat(file.name, '\n');
    if (isSavedTrace(file.content)) {
        const std::string results = decodeTrace(file.content, [&](const SavedModule& saved, const auto&) {
            const Module& module = saved.module;
            text += withStrings(module.listing, module.format == ModuleFormat::Spirv) + '\n';
            text += module.binary.empty()
                        ? ""
                        : decoded({concat("stage.", extensionOf(module.format)), module.binary}) + '\n';
        });
        // Base64 is made of words by chance, and JSON's escapes join words as a module's do.
        const std::string plain = results + file.content.substr(0, file.content.rfind("\n\"modules\": "));
        return text + plain + QString::fromStdString(plain).replace("\\n", "\n").replace("\\t", "\t").toStdString();
    }
    if (file.content.starts_with("DXBC") || file.content.starts_with("BC\xC0\xDE"))
        return concat(text, file.content, '\n', withStrings(textOfBitcode(file.content, file.name), false));
    const bool isSpirv = file.name.ends_with(".spvasm");
    return text + (isSpirv || file.name.ends_with(".ll") ? withStrings(file.content, isSpirv) : file.content);
}

/// "/home/a" is not in "/home/ab".
bool namesPath(std::string_view text, const std::string& path) {
    for (std::size_t at = text.find(path); at != std::string_view::npos; at = text.find(path, at + 1))
        if (wordsIn(text.substr(at + path.size(), 1)).empty())
            return true;
    return false;
}

bool isLanguageWord(std::string_view word) {
    return isReservedWord(word) || isDirectiveName(word) || isAttributeName(word) || isSettingName(word) ||
           isRegisterName(word);
}

/// What stands between the tokens of a module's text.
std::string commentsOf(std::string text, bool isSpirv) {
    if (const std::string header = isSpirv ? spirvHeaderOf(text) : ""; text.starts_with(header))
        text.erase(0, header.size());
    Cut tokens;
    for (const Statement& statement : statementsOf(text))
        for (const std::string_view word : statement.words)
            tokens.push_back(replacing(text, word, " "));
    return applied(text, std::move(tokens));
}

/// The names as the module's own reader sees them.
std::string describedNames(const Snapshot& snapshot) {
    std::string names;
    for (const Variable& variable : snapshot.variables)
        names += variable.name + ' ';
    for (const Scope& scope : snapshot.scopes)
        names += scope.kind == Scope::Kind::Function ? scope.name + ' ' : "";
    for (const SourceFile& file : snapshot.files)
        names += file.text + ' ';
    return names;
}

} // namespace

void Secrets::addText(std::string_view text) {
    for (const std::string_view word : wordsIn(text))
        if (!isNumber(word) && !words.contains(word))
            words.emplace(word);
}

void Secrets::addPath(const std::string& path) {
    if (path.empty())
        return;
    addText(absolutePath(path));
    // Compilers are given paths in the temporary folder, and scripts start with /bin/sh.
    const std::string shared = QDir::tempPath().toStdString() + '/';
    for (std::string part = normalPath(absolutePath(path)); std::ranges::count(part, '/') > 1;
         part.erase(part.rfind('/')))
        if (!shared.starts_with(part + '/'))
            paths.insert(part);
}

void Secrets::addInput(const Request& request, const Trace& trace) {
    const RunInfo& info = trace.info;
    for (const std::vector<std::string>& list : {{request.entry, request.command, info.entry},
                                                 request.defines,
                                                 request.compilerArguments,
                                                 info.compilerArguments})
        addText(join(list, " "));
    for (const std::vector<std::string>& list : {{info.input, info.compiler.path, info.optimiser.path},
                                                 info.dependencies,
                                                 request.includeFolders,
                                                 request.pdbs})
        for (const std::string& path : list)
            addPath(path.empty() || isAbsolute(path) || request.workingFolder.empty()
                        ? path
                        : concat(request.workingFolder, '/', path));
    const Snapshot& first = *trace.stages.front().snapshot;
    addText(withStrings(first.module.listing, first.isSpirv()));
    for (const SourceFile& file : first.files)
        addText(concat(file.path, '\n', file.text, '\n', file.unrenumberedText));
}

std::optional<Leak> findLeak(const Case& smallest, const Snapshot& first, const Secrets& secrets,
                             const WordSet& compilersWords) {
    std::optional<Leak> leak;
    const auto search = [&](std::string_view text, bool isFormats = false) {
        for (const std::string_view word : wordsIn(text))
            if (!leak && secrets.words.contains(word) && !isLanguageWord(word) && !compilersWords.contains(word) &&
                !(isFormats && isFormatWord(word)) && !isInValidationOption(text, word))
                leak = {std::string(word), smallest.request.input};
    };
    search(smallest.request.entry);
    for (const std::string& argument : smallest.request.compilerArguments)
        search(valueOf(argument));
    // As in "internalize<preserve-gv=name>".
    const std::string_view passes = smallest.request.passes;
    for (std::size_t at = passes.find('='); at != std::string_view::npos; at = passes.find('=', at + 1))
        search(passes.substr(at, passes.find_first_of(",;> ", at) - at));
    if (smallest.isSource()) {
        search(smallest.text);
        return leak;
    }
    for (const ModuleName& name : namesIn(smallest.text, smallest.isSpirv()))
        search(name.content, name.kind == ModuleName::Kind::Format);
    search(commentsOf(smallest.text, smallest.isSpirv()));
    search(describedNames(first), true);
    return leak;
}

std::optional<Leak> findLeak(const std::vector<BundleFile>& files, const std::vector<BundleFile>& control,
                             const Secrets& secrets) {
    Secrets toolsOwn;
    for (const BundleFile& file : control)
        toolsOwn.addText(decoded(file));
    for (const BundleFile& file : files) {
        const std::string text = decoded(file);
        for (const std::string& path : secrets.paths)
            if (namesPath(text, path))
                return Leak{path, file.name};
        Secrets found;
        found.addText(text);
        for (const std::string& word : found.words) {
            if (toolsOwn.words.contains(word))
                continue;
            for (const std::string& secret : secrets.words)
                if (word == secret ||
                    (secret.size() >= kShortestPart && contains(word, secret) && !toolsOwn.words.contains(secret)))
                    return Leak{secret, file.name};
        }
    }
    return std::nullopt;
}

} // namespace passlens::repro
