#include "core/reduce/stock_commands.h"

#include "core/frontends/pass_list.h"
#include "core/report/markup.h"
#include "core/report/stock_arguments.h"
#include "core/source/lines.h"

#include <algorithm>

namespace passlens::repro {
namespace {

class Script {
public:
    Script(const Case& smallest, const Trace& trace)
        : request_(smallest.request), trace_(trace), finding_(trace.findings.at(trace.openingFinding)) {}

    std::string write() {
        const bool isSpirv = trace_.stages.front().snapshot->isSpirv();
        if (trace_.info.compiler.name == "DXC" && trace_.info.optimiser.name == "DXC")
            runDxcsPasses(isSpirv);
        else if (isSpirv)
            runSpirvOpt(makeSpirv());
        else
            runOpt();
        return concat("#!/bin/sh\n# Each variable names a program, and may be set from outside. The results go to "
                      "out/.\nset -e\ncd \"$(dirname \"$0\")\"\nmkdir -p out\n",
                      variables_, '\n', commands_);
    }

private:
    void run(const std::string& variable, const std::string& path, const std::string& name, const Arguments& arguments,
             std::string_view ending = {}) {
        if (!contains(variables_, concat('$', variable, '"')))
            variables_ +=
                concat("[ -n \"$", variable, "\" ] || ", variable, '=', shellWord(path.empty() ? name : path), '\n');
        commands_ += concat("\"$", variable, '"');
        for (const std::string& word : arguments)
            commands_ += ' ' + shellWord(word);
        commands_ += concat(ending, '\n');
    }

    void runDxc(const Arguments& more, std::string_view ending = {}) {
        run("DXC", trace_.info.compiler.path, "dxc",
            Arguments{"-Vd"} + dxcArgumentsOf(trace_.info) + Arguments{request_.input} + more, ending);
    }

    void runDxcsPasses(bool isSpirv) {
        commands_ += "# out/passes.txt has the code before and after the pass, and out/result.* the finished module.\n";
        runDxc(isSpirv
                   ? Arguments{"-fspv-print-all", "-Fo", "out/result.spv"}
                   : Arguments{"-print-before", finding_.pass, "-print-after", finding_.pass, "-Fc", "out/result.ll"},
               " >out/passes.txt 2>&1");
    }

    /// Returns the module's path.
    std::string makeSpirv() {
        const std::string module = "out/input.spv";
        const Snapshot& first = *trace_.stages.front().snapshot;
        if (trace_.info.compiler.name == "DXC") {
            runDxc({"-fcgl", "-Fo", module});
        } else if (trace_.info.compiler.name == kSlang) {
            run("SLANGC", trace_.info.compiler.path, "slangc",
                slangArgumentsOf(trace_.info, request_.input) + Arguments{"-o", module});
        } else if (trace_.info.compiler.ran()) {
            run("GLSLANG", trace_.info.compiler.path, "glslangValidator",
                glslangArgumentsOf(trace_.info, first) + Arguments{request_.input, "-o", module});
        } else {
            run("SPIRV_AS", {}, "spirv-as",
                {"--target-env", concat("spv1.", static_cast<int>(first.module.binary.at(5))), request_.input, "-o",
                 module});
        }
        return module;
    }

    /// Those up to the blamed pass, and those with it.
    [[nodiscard]] std::array<std::pair<const char*, Arguments>, 2> passLists() const {
        Arguments passes;
        for (std::string_view rest = request_.passes == "none" ? std::string_view() : request_.passes; !rest.empty();
             rest.remove_prefix(std::min(rest.size(), passes.back().size() + 1)))
            passes.emplace_back(rest.substr(0, rest.find(',')));
        return {{{"before", {passes.begin(), passes.end() - (passes.empty() ? 0 : 1)}}, {"after", passes}}};
    }

    void runSpirvOpt(const std::string& module) {
        if (request_.passes == "none") {
            run("SPIRV_DIS", {}, "spirv-dis", {module, "-o", "out/input.spvasm"});
            return;
        }
        for (const auto& [name, passes] : passLists()) {
            Arguments flags = Arguments{"--skip-validation"} +
                              optimiserFlags(passesFor(join(passes, ","), trace_.stages.front().snapshot->provenance,
                                                       trace_.info.compilerArguments));
            std::erase(flags, kInterlockPlacementFlag);
            run("SPIRV_OPT", trace_.info.optimiser.path, "spirv-opt",
                flags + Arguments{module, "-o", concat("out/", name, ".spv")});
            run("SPIRV_DIS", {}, "spirv-dis", {concat("out/", name, ".spv"), "-o", concat("out/", name, ".spvasm")});
        }
        commands_ += "diff out/before.spvasm out/after.spvasm || true\n";
    }

    void runOpt() {
        if (trace_.info.compiler.ran()) {
            runDxc({"-fcgl", "-Fc", "out/input.ll"});
            return;
        }
        if (request_.passes == "none") {
            run("OPT", {}, "opt",
                {"-S", "-disable-auto-upgrade-debug-info", "-passes=verify", request_.input, "-o", "out/input.ll"});
            return;
        }
        for (const auto& [name, passes] : passLists())
            run("OPT", {}, "opt",
                {"-S", "-disable-auto-upgrade-debug-info", "-passes=" + (passes.empty() ? "verify" : join(passes, ",")),
                 request_.input, "-o", concat("out/", name, ".ll")});
        commands_ += "diff out/before.ll out/after.ll || true\n";
    }

    const Request& request_;
    const Trace& trace_;
    const Finding& finding_;
    std::string variables_;
    std::string commands_;
};

} // namespace

std::string stockCommands(const Case& smallest, const Trace& trace) {
    return Script(smallest, trace).write();
}

} // namespace passlens::repro
