#include "app/input_options.h"

#include "core/frontends/compiler_arguments.h"

#include <CLI/CLI.hpp>

namespace passlens {

void addInputOptions(CLI::App& app, Request& request, std::string& toolchain) {
    constexpr int kLongestTimeout = 86'400;
    const auto add = [&app](const char* names, auto& target, const char* value, const char* help) {
        return app.add_option(names, target, help)->type_name(value)->allow_extra_args(false)->group("Input options");
    };
    add("-E,--entry", request.entry, "NAME", "Entry point (default: main, or the only candidate)");
    add("-T,--profile", request.profile, "PROFILE", "Such as ps_6_6 (default: from the file name or the source)");
    add("-I", request.includeFolders, "DIR", "Search this folder for includes");
    // These two act as they are met, since the last definition of a macro wins.
    const auto addInOrder = [&app](const char* name, const char* value, const char* help,
                                   const std::function<void(const std::string&)>& take) {
        app.add_option_function<std::string>(name, take, help)
            ->type_name(value)
            ->trigger_on_parse()
            ->group("Input options");
    };
    addInOrder("-D", "NAME=VALUE", "Define a macro",
               [&request](const std::string& word) { request.defines.push_back(word); });
    addInOrder("-X", "ARGUMENT",
               "Pass an argument to the compiler: in slangc's spelling for slangc, and in DXC's for the others",
               [&request](const std::string& word) { addCompilerArgument(request, word); });
    add("--command", request.command, "TEXT|@FILE",
        "The engine's dxc, glslang, glslc or slangc command, with any spirv-opt after it; output options are dropped");
    add("--target", request.target, "spirv|dxil", "What to compile to (default: spirv, or what the command says)");
    add("--pdb", request.pdbs, "PATH", "The shader's PDB or .dbg.spv file, or a folder to search for it");
    add("--target-env", request.targetEnvironment, "ENV", "Such as vulkan1.2");
    add("--passes", request.passes, "LIST",
        "none, legalize, optimize, size, spirv-opt's flags or an LLVM pipeline (default: optimize for source, none for "
        "a module)");
    add("--without", request.without, "PASS,...", "Leave these passes out, by the names that a report gives them")
        ->delimiter(',');
    add("--spirv-opt", request.spirvOpt, "PATH", "Use this spirv-opt instead of the built-in one");
    add("--dxc", request.dxc, "PATH|none", "Use this DXC; none means the built-in glslang (default: DXC if found)");
    add("--glslang", request.glslang, "PATH", "Compile with this glslang instead of the built-in one");
    add("--slangc", request.slangc, "PATH", "Use this slangc, for HLSL too (default: for Slang, if found)");
    add("--event", request.event, "N", "The draw or dispatch of a capture; -T chooses among its shaders")
        ->check(CLI::Range(0, INT32_MAX).description(""));
    add("--renderdoc", request.renderDoc, "PATH",
        "Read captures with this qrenderdoc, or this Python that has its module");
    add("--toolchain", toolchain, "NAME", "Use the programs that `passlens-cli toolchain add` gave this name");
    add("--source-map", request.sourceFolders, "DIR|PREFIX=DIR",
        "Look here for source that a module names but does not embed");
    app.add_flag("--recompile", request.recompile, "Rebuild a module from its embedded source, to show its passes")
        ->group("Input options");
    add("--timeout", request.limits.secondsPerStep, "SECONDS", "Time limit for one compile or one pass (default: 60)")
        ->check(CLI::Range(1, kLongestTimeout).description(""));
    add("--memory-limit", request.limits.memoryMegabytes, "MB", "For each child process; 0 for none (default: 8192)")
        ->check(CLI::NonNegativeNumber.description(""));
}

void addConversionOptions(CLI::App& app, Conversion& conversion) {
    constexpr const char* kGroup = "Conversion options";
    app.add_option("--to", conversion.to, "Convert to this format; the conversion's steps are added as stages")
        ->check(CLI::IsMember({"spirv", "dxil", "llvm", "hlsl", "glsl", "msl"}))
        ->group(kGroup);
    app.add_option("--debug-info", conversion.debugInfo,
                   "Debug info to write: in full, lines only, or none (default: in full, in the input's dialect)")
        ->check(CLI::IsMember({"nonsemantic", "opline", "none"}))
        ->group(kGroup);
    app.add_flag("--repair", conversion.repair, "Repair the debug info first")->group(kGroup);
    app.add_flag_callback(
           "--embed-source", [&conversion] { conversion.source = Conversion::Source::Embed; },
           "Embed the text of source files that are found on disk (default for LLVM IR)")
        ->group(kGroup);
    app.add_flag_callback(
           "--omit-source", [&conversion] { conversion.source = Conversion::Source::Omit; }, "Leave source text out")
        ->excludes("--embed-source")
        ->group(kGroup);
    app.add_flag("--void-pointer-as-none", conversion.voidAsNone,
                 "Describe void* as a pointer to DebugInfoNone, which spirv-val before 2026.3 rejects")
        ->group(kGroup);
}

} // namespace passlens
