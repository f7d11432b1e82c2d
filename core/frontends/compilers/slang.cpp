// Slang, for SPIR-V. slangc cannot print its stages, so it compiles once with no passes, and PassLens replays them.
#include "core/formats/spirv/tools.h"
#include "core/frontends/compilers/front_end.h"
#include "core/frontends/slang_arguments.h"
#include "core/frontends/source_mirror.h"
#include "core/frontends/target_environment.h"
#include "core/frontends/toolchain.h"
#include "core/model/keywords.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>

namespace passlens {
namespace {

std::optional<Tool> find(const Request& request, const EntryPoint& entry, const std::string& producer) {
    static const QRegularExpression kVersion(R"(\d+\.\d+\S*)");
    if (producer != kSlang || (entry.isGlsl && request.command.empty()))
        return std::nullopt;
    const std::string program = findSlangc(request.slangc);
    if (program.empty())
        throw UserError(request.input,
                        "compiling this needs slangc; install the Vulkan SDK, or a release from "
                        "github.com/shader-slang/slang, and put slangc on PATH or name it with --slangc");
    const QString version =
        kVersion.match(QString::fromStdString(runProgram(program, {"-v"}, request.limits).output)).captured();
    return Tool{std::string(kSlang), version.isEmpty() ? "(unknown version)" : version.toStdString(), program};
}

void prepare(Compilation& compilation, const Request& request, const WorkerContext& context) {
    CompilerArguments& arguments = compilation.arguments;
    if (compilation.target == "dxil")
        throw UserError(request.input, "PassLens compiles Slang to SPIR-V only; open the DXIL that slangc writes");
    compilation.target = "spirv";
    // The profile of a library leaves out the entry point, and slangc can compile one ray-tracing shader alone.
    if (!arguments.entry.empty() && compilation.entry.profile.starts_with("lib"))
        compilation.entry.profile = "ray";
    if (const std::optional<TargetEnvironment> environment = TargetEnvironment::parse(arguments.targetEnvironment))
        arguments.other.insert(arguments.other.end(), {"-profile", concat("spirv_1_", environment->spirvMinor)});
    arguments.targetEnvironment.clear();
    compilation.endsWithRealResult = request.passes == "optimize" && request.spirvOpt.empty() &&
                                     request.without.empty() && slangPasses(arguments.other) != "none";
    mirrorIfUnreadable(compilation, context.scratchPath("sources"));
}

std::vector<std::string> commandOf(const Compilation& compilation, bool runsPasses) {
    const auto& [arguments, entry] = std::tie(compilation.arguments, compilation.entry);
    std::vector<std::string> words = runsPasses ? arguments.other : withoutSlangPasses(arguments.other);
    words.insert(words.begin(), {"-target", "spirv", "-g2"});
    for (const std::string& folder : arguments.includeFolders)
        words.insert(words.end(), {"-I", folder});
    for (const std::string& define : arguments.defines)
        words.push_back("-D" + define);
    // It goes by the extension, and knows few.
    const std::string name = arguments.sourceAsWord();
    if (!name.ends_with(".slang") && !name.ends_with(".hlsl") && !arguments.has("-lang"))
        words.insert(words.end(), {"-lang", "slang"});
    words.push_back(name);
    std::ranges::move(slangEntryOptions(entry.profile.starts_with("lib") ? "" : entry.name, entry.profile),
                      std::back_inserter(words));
    return words;
}

/// slangc makes each path absolute, and adds its own folder to the arguments. Neither is the user's, or fit to send.
spirv::Words withoutOwnFolders(const spirv::Module& module, const Compilation& compilation) {
    const std::string here = QDir::current().canonicalPath().toStdString() + '/';
    const std::string own =
        concat(" -I \"",
               QFileInfo(QFileInfo(QString::fromStdString(compilation.compiler.path)).canonicalFilePath())
                   .path()
                   .toStdString(),
               '"');
    spirv::Words words(module.words().begin(), module.words().begin() + spirv::kHeaderWords);
    for (const spirv::Op& op : module.ops()) {
        std::string text(op.code == spv::Op::OpString ? op.string(2) : "");
        const std::size_t size = text.size();
        if (text.starts_with(here) && !isAbsolute(compilation.arguments.source) && !contains(text, "\n"))
            text.erase(0, here.size());
        else if (text.starts_with("-target ") && contains(text, own))
            text.erase(text.find(own), own.size());
        if (text.size() == size) {
            words.insert(words.end(), op.words.begin(), op.words.end());
            continue;
        }
        const spirv::Words operand = spirv::wordsOfString(text);
        const auto length = static_cast<std::uint32_t>(2 + operand.size());
        words.insert(words.end(), {length << 16U | static_cast<std::uint32_t>(op.code), op.result});
        words.insert(words.end(), operand.begin(), operand.end());
    }
    return words;
}

Snapshot compile(const Compile& operation, const WorkerContext& context) {
    const Compilation& compilation = operation.compilation;
    const spirv::Module module(
        spirv::wordsFromBytes(spirvFromProgram(compilation, commandOf(compilation, operation.runsPasses), context)));
    return context.readInput(spirv::Module(withoutOwnFolders(module, compilation)),
                             validationFor(compilation.arguments, false));
}

/// Imports are no business of the preprocessor's, so it is given the source with them in place.
std::string preprocess(const Compilation& compilation, const WorkerContext& context) {
    const std::string path = context.scratchPath("flattened.slang");
    writeScratchFile(path, flattened(compilation.arguments));
    const Outcome outcome = runProgram(compilation.compiler.path, {"-E", path}, context.options.limits);
    requireSuccess(compilation, outcome);
    // It prints all tokens on one line.
    static const QRegularExpression kEnd(R"(([;{}]) )");
    return QString::fromStdString(outcome.output).replace(kEnd, "\\1\n").toStdString();
}

} // namespace

bool isForSlang(const Request& request, const std::string& producer) {
    if (producer == kSlang || lowered(request.input).ends_with(".slang"))
        return true;
    return producer.empty() && !request.slangc.empty() && request.dxc.empty() && request.glslang.empty() &&
           request.command.empty();
}

FrontEnd slangFrontEnd() {
    return {kSlang, find, prepare, preprocess, compile};
}

} // namespace passlens
