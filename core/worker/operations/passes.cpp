// Runs SPIRV-Tools' passes in a child of the worker, and LLVM's in the worker itself.
#include "core/formats/llvm/passes.h"

#include "core/formats/llvm/records.h"
#include "core/formats/spirv/dialects.h"
#include "core/formats/spirv/tools.h"
#include "core/frontends/pass_list.h"
#include "core/frontends/target_environment.h"
#include "core/frontends/toolchain.h"
#include "core/source/lines.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"
#include "core/worker/context/stage_reader.h"
#include "core/worker/operations/perform.h"
#include "core/worker/worker.h"

#include <QRegularExpression>

namespace passlens {
namespace {

std::string versionOfSpirvOpt(const std::string& program, const Limits& limits) {
    static const QRegularExpression kVersion(R"(SPIRV-Tools v?(\S+))");
    const QString version =
        kVersion.match(QString::fromStdString(runProgram(program, {"--version"}, limits).output)).captured(1);
    return version.isEmpty() ? "(unknown version)" : version.toStdString();
}

std::string withoutDebugInfo(const Module& stored) {
    const spirv::Module module(spirv::wordsFromBytes(stored.binary), stored.listing);
    spirv::ModuleEditor editor(module);
    spirv::stripDebugInfo(editor, module);
    return spirv::bytesOf(std::move(editor).write());
}

/// A preset is spelt out as the optimiser itself has it: by a run on a module with nothing in it.
std::vector<std::string> withoutPasses(const std::vector<std::string>& flags, const std::vector<std::string>& without,
                                       const std::string& program, const WorkerContext& context) {
    constexpr std::string_view kHeading = "; IR before pass ";
    const std::string empty = context.scratchPath("empty.spv");
    writeScratchFile(empty, spirv::bytesOf(spirv::assemble(
                                "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n",
                                spirv::versionWord(0))));
    std::vector<std::string> spelt;
    for (const std::string& flag : flags) {
        if (flag != "-O" && flag != "-Os" && flag != "--legalize-hlsl") {
            spelt.push_back(flag);
            continue;
        }
        const Outcome outcome =
            runProgram(program, {flag, "--print-all", empty, "-o", empty + ".out"}, context.options.limits);
        for (const std::string_view line : splitLines(outcome.output))
            if (line.starts_with(kHeading))
                spelt.push_back(optimiserFlags(std::string(trimmed(line.substr(kHeading.size())))).at(0));
    }
    requireAmongPasses(without, spelt);
    std::erase_if(spelt, [&](const std::string& flag) {
        return std::ranges::any_of(without, [&](const std::string& name) { return isPassNamed(flag, name); });
    });
    return spelt;
}

PassesEnded runSpirvPasses(const RunPasses& operation, const WorkerContext& context) {
    const Module& module = operation.module;
    const Limits& limits = context.options.limits;
    std::vector<std::string> arguments = optimiserFlags(operation.passes);
    if (arguments.empty() && operation.without.empty())
        return {};
    const bool isBuiltIn = operation.spirvOpt.empty();
    const std::string program =
        isBuiltIn ? folderOf(workerPath()) + "/passlens-optimiser" : namedProgram(operation.spirvOpt);
    if (!operation.without.empty())
        arguments = withoutPasses(arguments, operation.without, program, context);
    if (arguments.empty())
        return {};
    // One among the passes comes later, and so wins.
    if (const std::optional<TargetEnvironment> environment = TargetEnvironment::parse(operation.targetEnvironment))
        arguments.insert(arguments.begin(), "--target-env=" + environment->forSpirvTools());
    context.send(OptimiserChosen{isBuiltIn ? Tool{"SPIRV-Tools", spirv::toolsVersion(), {}}
                                           : Tool{"spirv-opt", versionOfSpirvOpt(program, limits), program}});
    if (!isBuiltIn && !contains(module.binary, "SPV_EXT_fragment_shader_interlock") &&
        std::erase(arguments, kInterlockPlacementFlag) > 0)
        context.remark(
            "spirv-opt has no flag for dedupe-interlock-invocation. It changes only shaders with interlocks, and "
            "was left out.");
    if (!isBuiltIn)
        arguments.emplace_back("--skip-validation");
    else if (spirv::toolsAreOutdated())
        context.remark(concat(
            "SPIRV-Tools ", spirv::toolsVersion(),
            " has faults that were fixed long ago. Before you report one, try a newer optimiser with --spirv-opt."));
    if (!operation.givesOnlyResult)
        arguments.emplace_back("--print-all");
    const std::string input = context.scratchPath("input.spv");
    const std::string output = context.scratchPath("output.spv");
    writeScratchFile(input, operation.stripsFirst ? withoutDebugInfo(module) : module.binary);
    arguments.insert(arguments.end(), {input, "-o", output});
    if (!operation.givesOnlyResult)
        return StageReader(context, module).follow(program, arguments);
    const Outcome outcome = runProgram(program, arguments, limits);
    if (!outcome.succeeded() || !isFile(output))
        return {outcome, false};
    context.send(NewStage{{.pass = operation.passes},
                          context.read(spirv::Module(spirv::wordsFromBytes(readBytes(output))), module.validation)});
    return {};
}

std::string pipelineFor(const std::string& passes) {
    if (passes == "optimize" || passes == "size")
        return passes == "size" ? "default<Os>" : "default<O2>";
    return passes == "legalize" ? "always-inline,globaldce,function(sroa)" : passes;
}

PassesEnded runLlvmPasses(const RunPasses& operation, const WorkerContext& context) {
    ir::Module module(operation.module);
    IrSideData side = operation.module.ir;
    side.original = {};
    side.codeIsOriginal = false;
    context.send(OptimiserChosen{{"LLVM", ir::llvmVersion(), {}}});
    if (module.isFromDxc())
        context.remark("These are LLVM 22's passes, not DXC's. To see DXC's, recompile the shader with --recompile.");
    if (operation.stripsFirst)
        ir::stripDebugInfo(module.get());
    const ir::PassListener listener{
        [&] { context.send(PassesStarted{}); },
        [&](const std::string& pass) { context.startPass(pass); },
        [&](const std::string& pass, const std::string& subject) {
            context.startReading("the output of " + pass);
            if (!operation.givesOnlyResult)
                context.send(NewStage{{.pass = pass, .subject = subject}, context.read(module, side)});
        },
    };
    ir::runPasses(module, pipelineFor(operation.passes), listener, operation.without);
    context.send(Activity{"finishing"});
    if (operation.givesOnlyResult)
        context.send(NewStage{{.pass = operation.passes}, context.read(module, side)});
    return {};
}

} // namespace

PassesEnded perform(const RunPasses& operation, const WorkerContext& context) {
    return operation.module.format == ModuleFormat::Spirv ? runSpirvPasses(operation, context)
                                                          : runLlvmPasses(operation, context);
}

} // namespace passlens
