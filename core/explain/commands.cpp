#include "core/explain/commands.h"

#include "core/frontends/build_command.h"
#include "core/frontends/pass_list.h"
#include "core/report/markup.h"
#include "core/report/stock_arguments.h"
#include "core/source/command_line.h"

#include <algorithm>

namespace passlens::explain {
namespace {

std::string lineOf(Arguments words) {
    std::ranges::transform(words, words.begin(), shellWord);
    return join(words, " ");
}

std::string programOf(const Tool& tool, const std::string& name) {
    return tool.path.empty() ? name : tool.path;
}

Arguments includeFoldersOf(const Request& request) {
    const CompilerArguments ofCommand = parseBuildCommand(request.command).arguments;
    Arguments words;
    for (const std::string& folder : request.includeFolders + ofCommand.includeFolders)
        words.push_back("-I" + folder);
    return words;
}

} // namespace

std::string repairCommand(const Request& request, const Trace& repaired) {
    Arguments words{"passlens-cli", "repair"};
    if (!request.input.empty())
        words.push_back(request.input);
    const auto add = [&words](const std::string& option, const Arguments& values) {
        for (const std::string& value : values)
            if (!value.empty())
                words = words + (value.starts_with('-') && option.starts_with("--") ? Arguments{option + '=' + value}
                                                                                    : Arguments{option, value});
    };
    for (const auto& [option, values] : std::initializer_list<std::pair<const char*, Arguments>>{
             {"--command", {request.command}},
             {"--event", {request.event == kNone ? "" : concat(request.event)}},
             {"--renderdoc", {request.renderDoc}},
             {"-E", {request.entry}},
             {"-T", {request.profile}},
             {"-I", request.includeFolders},
             {"-D", request.defines},
             {"-X", request.compilerArguments},
             {"--target", {request.target}},
             {"--target-env", {request.targetEnvironment}},
             {"--passes", {request.passes}},
             {"--without", request.without},
             {"--spirv-opt", {request.spirvOpt}},
             {"--dxc", {request.dxc}},
             {"--glslang", {request.glslang}},
             {"--slangc", {request.slangc}},
             {"--source-map", request.sourceFolders},
             {"--pdb", request.pdbs}})
        add(option, values);
    if (request.recompile)
        words.emplace_back("--recompile");
    const std::string_view name = fileName(repaired.info.input);
    return lineOf(words + Arguments{"-o", concat(name.substr(0, name.rfind('.')), ".repaired.",
                                                 repaired.generated.value_or(GeneratedFile{}).extension)});
}

std::string stockCommand(const Request& request, const Trace& trace, const std::vector<std::string>& passes) {
    const RunInfo& info = trace.info;
    const Snapshot& first = *trace.stages.front().snapshot;
    const std::string source = request.recompile ? first.pathOf(first.provenance.mainFile) : info.input;
    const std::string output = concat(fileName(source), '.', info.target == "dxil" ? "dxil" : "spv");
    const bool runsOwnPasses = info.compiler.name == "DXC" && !info.optimiser.ran() && info.passes != "none";
    std::vector<std::string> commands;
    if (info.compiler.name == "DXC")
        commands.push_back(
            lineOf(Arguments{programOf(info.compiler, "dxc")} + dxcArgumentsOf(info) + includeFoldersOf(request) +
                   (runsOwnPasses ? Arguments{} : Arguments{"-fcgl", "-Vd"}) + Arguments{source, "-Fo", output}));
    else if (info.compiler.name == kSlang)
        commands.push_back(lineOf(Arguments{info.compiler.path} + slangArgumentsOf(info, source) +
                                  includeFoldersOf(request) + Arguments{"-o", output}));
    else if (info.compiler.ran())
        commands.push_back(lineOf(Arguments{programOf(info.compiler, "glslangValidator")} +
                                  glslangArgumentsOf(info, first) + includeFoldersOf(request) +
                                  Arguments{source, "-o", output}));
    const std::string input = info.compiler.ran() ? output : info.input;
    if (!runsOwnPasses && !passes.empty() && first.isSpirv()) {
        Arguments flags = optimiserFlags(passesFor(join(passes, ","), first.provenance, info.compilerArguments));
        std::erase(flags, kInterlockPlacementFlag);
        commands.push_back(lineOf(Arguments{programOf(info.optimiser, "spirv-opt"), "--skip-validation"} + flags +
                                  Arguments{input, "-o", output}));
    } else if (!runsOwnPasses && !passes.empty()) {
        commands.push_back(
            lineOf({"opt", "-S", "-passes=" + join(passes, ","), input, "-o", concat(fileName(source), ".ll")}));
    }
    return join(commands, " && ");
}

} // namespace passlens::explain
