// passlens-cli: PassLens for terminals and build scripts.
#include "app/commands.h"
#include "app/input_options.h"
#include "core/batch/work_list.h"
#include "core/checks/check.h"
#include "core/report/report.h"
#include "core/support/interrupt.h"
#include "core/support/platform.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>

#include <iostream>
#include <thread>

namespace {

using namespace passlens;

constexpr int kMostJobs = 1024;

CLI::Validator isCheck() {
    std::vector<std::string> ids;
    for (const Check& check : allChecks())
        ids.emplace_back(check.id);
    return CLI::IsMember(ids).description("");
}

/// With the options that every command on a shader has.
CLI::App* addCommand(CLI::App& app, const char* name, const char* help, CommandOptions& options,
                     const std::vector<std::string>& formats, const char* requiredOutput = nullptr) {
    CLI::App* const command = app.add_subcommand(name, help);
    command
        ->add_option("INPUT", options.inputs,
                     "HLSL, GLSL, Slang, SPIR-V, DXIL, a PDB, LLVM IR, a capture, a pass log, a folder of stages, a "
                     "response file, a saved trace or a bundle; - for standard input")
        ->type_name("");
    if (!formats.empty())
        command
            ->add_option("--format", options.format,
                         requiredOutput == nullptr ? "Default: text"
                                                   : "Format of the printed list of changes (default: text)")
            ->check(CLI::IsMember(formats));
    command
        ->add_option("-o,--output", options.output,
                     requiredOutput == nullptr ? "Write here instead of to standard output" : requiredOutput)
        ->type_name("PATH")
        ->required(requiredOutput != nullptr);
    addInputOptions(*command, options.request, options.toolchain);
    if (!formats.empty())
        addConversionOptions(*command, options.request.conversion);
    return command;
}

void addFailOn(CLI::App& command, CommandOptions& options) {
    command.add_option("--fail-on", options.failOn, "Exit with 1 for findings this serious (default: never)")
        ->check(CLI::IsMember({"error", "warning", "never"}));
}

void addStage(CLI::App& command, CommandOptions& options) {
    command.add_option("--stage", options.stage, "The module after this many passes; 0 is before any (default: last)")
        ->type_name("N|last");
}

std::array<CLI::Option*, 4> addValues(CLI::App& command, CommandOptions& options) {
    return {command.add_option("--values", options.values, "Inputs by source name, as JSON")->type_name("FILE"),
            command
                .add_option("--seed", options.seed,
                            "Seed for the generated values of shader inputs that are not given (default: 0)")
                ->type_name("N"),
            command.add_option("--set", options.settings, "One input, in place of what --values or the seed gives")
                ->type_name("NAME=VALUE")
                ->allow_extra_args(false),
            command.add_option("--wave-size", options.waveSize, "Lanes in a wave (default: the shader's own, else 32)")
                ->type_name("N")
                ->check(CLI::IsMember({4, 8, 16, 32, 64, 128}))};
}

CLI::Option* addWitness(CLI::App& command, CommandOptions& options) {
    return command
        .add_option("--debugger", options.debugger,
                    "For debugger-mismatch: the model of RenderDoc (default), or the installed one")
        ->check(CLI::IsMember({"renderdoc", "renderdoc-live"}));
}

void addJobs(CLI::App& command, CommandOptions& options) {
    command.add_option("-j,--jobs", options.jobs, "Shaders at a time (default: the number of cores)")
        ->type_name("N")
        ->check(CLI::Range(1, kMostJobs).description(""));
    command.add_option("--shard", options.shard, "Take only this part of a folder or a manifest, counting from 1")
        ->type_name("I/N");
}

/// Returns --deep.
CLI::Option* addBatchOptions(CLI::App& command, CommandOptions& options) {
    addFailOn(command, options);
    addJobs(command, options);
    command.add_option("--disable", options.disabledChecks, "Switch these checks off")
        ->type_name("ID,...")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(isCheck());
    return command.add_flag("--deep", options.deep, "Also run the shader at each stage, and the passes a second time");
}

CLI::App* addWhy(CLI::App& app, CommandOptions& options) {
    CLI::App* const why =
        addCommand(app, "why", "Say why a debugger does not show a variable on a line, and what would help", options,
                   {"text", "json"});
    why->add_option("--line", options.line, "Where the debugger has stopped (default file: the main one)")
        ->type_name("[FILE:]N")
        ->required();
    why->add_option("--variable", options.variable, "Such as color, s.a or lights[2].position.xy")
        ->type_name("NAME[.MEMBER]")
        ->required();
    return why;
}

CLI::App* addReport(CLI::App& app, CommandOptions& options) {
    CLI::App* const report = addCommand(app, "report", "Run the checks on shaders, folders of them or a manifest",
                                        options, {"text", "json", "html", "markdown", "sarif"});
    CLI::Option* const deep = addBatchOptions(*report, options);
    for (CLI::Option* const option : addValues(*report, options))
        option->needs(deep);
    addWitness(*report, options)->needs(deep);
    report->add_flag("--all", options.everyFinding, "List every finding in a text report, not one for each cause");
    report
        ->add_option("--baseline", options.baseline,
                     "Count only findings that this baseline or JSON report lacks; --fail-on then defaults to warning")
        ->type_name("FILE");
    CLI::Option* const writeBaseline = report
                                           ->add_option("--write-baseline", options.baselineOutput,
                                                        "Also save the findings as a baseline, to review and commit")
                                           ->type_name("FILE");
    report
        ->add_option("--accept", options.accepted,
                     "Make the new baseline accept this cause in every shader, present and future")
        ->type_name("CHECK[:PASS]")
        ->allow_extra_args(false)
        ->needs(writeBaseline);
    report
        ->add_option("--save-trace", options.traceOutput,
                     "Also save every stage and finding, for someone without this compiler")
        ->type_name("FILE");
    return report;
}

CLI::App* addCompare(CLI::App& app, CommandOptions& options) {
    CLI::App* const compare = addCommand(app, "compare", "Compare the debug info of toolchains, targets or modules",
                                         options, {"text", "json", "html"});
    addBatchOptions(*compare, options);
    for (const auto& [flag, kind, value, help] :
         {std::tuple("--against", "name", "NAME", "A named toolchain. All of these may be repeated, oldest first"),
          {"--against-spirv-opt", "spirv-opt", "PATH", "Another spirv-opt"},
          {"--against-dxc", "dxc", "PATH|none", "Another DXC, or the built-in glslang"},
          {"--against-glslang", "glslang", "PATH", "Another glslang"},
          {"--against-slangc", "slangc", "PATH", "Another slangc"},
          {"--against-target", "target", "spirv|dxil", "The other target"}})
        compare
            ->add_option_function<std::string>(
                flag,
                [&options, kind = kind](const std::string& given) { options.configurations.emplace_back(kind, given); },
                help)
            ->type_name(value)
            ->trigger_on_parse();
    compare->add_option("--check", options.check, "Name the first side with a finding of this check")
        ->type_name("ID")
        ->check(isCheck());
    compare
        ->add_option(
            "--max-drop", options.mostDrop,
            "Exit with 1 if a shader's line or variable coverage falls by more than this many percentage points")
        ->type_name("POINTS")
        ->check(CLI::Range(0.0, 100.0).description(""));
    compare
        ->add_option("--cache", options.cache,
                     "Where to cache results when comparing a folder or a manifest (default: your cache folder)")
        ->type_name("DIR|none");
    return compare;
}

CLI::App* addReduce(CLI::App& app, CommandOptions& options) {
    CLI::App* const reduce = addCommand(app, "reduce", "Cut an input down to a bug report for one finding", options, {},
                                        "A new folder for the bundle");
    reduce->add_option("--check", options.check, "The check whose most serious finding is kept")
        ->type_name("ID")
        ->required()
        ->check(isCheck());
    reduce->add_option("--pass", options.pass, "Of its findings, keep one that blames this pass")->type_name("NAME");
    reduce->add_option("--variable", options.variable, "Of its findings, start from one about this variable")
        ->type_name("NAME");
    addValues(*reduce, options);
    addWitness(*reduce, options);
    reduce->add_flag("--anonymize", options.anonymize, "Rename identifiers and files, and drop comments and paths");
    reduce
        ->add_option("--budget", options.budget,
                     "Stop cutting after this long, and keep the best so far (default: 300)")
        ->type_name("SECONDS")
        ->check(CLI::NonNegativeNumber.description(""));
    return reduce;
}

int run(int argc, char** argv) {
    OutputFiles outputs;
    CommandOptions options{&outputs};
    options.jobs = std::max(static_cast<Index>(std::thread::hardware_concurrency()), 1);
    CLI::App app("Inspects a shader's debug info pass by pass, and names the pass that breaks it.", "passlens-cli");
    app.set_version_flag("--version", "PassLens " PASSLENS_VERSION);
    app.require_subcommand(1);
    app.footer("Exit status: 0 done; 1 findings at or above --fail-on; 2 bad usage, an unreadable input, or\nunder "
               "--fail-on or --baseline, an input that could not be inspected.");

    CLI::App* const why = addWhy(app, options);
    const CLI::App* const report = addReport(app, options);
    CLI::App* const dump = addCommand(app, "dump", "List a stage's instructions and records with their call stacks",
                                      options, {"text", "json"});
    const CLI::App* const events = addCommand(
        app, "events", "List a RenderDoc capture's draws and dispatches with their shaders", options, {"text", "json"});
    CLI::App* const step = addCommand(
        app, "step", "Run a stage on the CPU, and list what a debugger shows at each line", options, {"text", "json"});
    constexpr const char* kModule = "The file to write; the extension .spvasm or .ll gives text, and .bc gives bitcode";
    CLI::App* const convert =
        addCommand(app, "convert", "Write a stage in another format or dialect, and list what that drops", options,
                   {"text", "json"}, kModule);
    CLI::App* const repair = addCommand(
        app, "repair", "Write the same code, and restore what it can of the variables and lines that its passes lost",
        options, {"text", "json"}, "The file to write, or the output folder if the input is a folder or a manifest");
    for (CLI::App* const command : {dump, step, convert, repair})
        addStage(*command, options);
    for (CLI::App* const command : {convert, repair}) {
        addFailOn(*command, options);
        command->add_option("--write-pdb", options.pdbOutput, "For DXIL, write a PDB too")->type_name("PATH");
    }
    convert->get_option("--to")->required();
    addJobs(*repair, options);
    for (CLI::App* const command : {step, why}) {
        addValues(*command, options);
        command
            ->add_option("--debugger", options.debugger,
                         "What the debug info says (default), a model of a debugger, or the installed RenderDoc")
            ->check(CLI::IsMember({"exact", "renderdoc", "pix", "renderdoc-live"}));
    }
    step->add_option(
            "--invocation", options.invocation,
            "The thread or lane to step through, from 0 (default: the one given by the thread ids or pixel position)")
        ->type_name("N");
    const CLI::App* const compare = addCompare(app, options);
    const CLI::App* const reduce = addReduce(app, options);

    std::string action = "list";
    Toolchain named;
    CLI::App* const toolchain =
        app.add_subcommand("toolchain", "Keep a named list of toolchains, for --toolchain and --against");
    toolchain->add_option("ACTION", action, "Default: list")->check(CLI::IsMember({"list", "add", "remove"}));
    toolchain->add_option("NAME", named.name)->type_name("");
    toolchain->add_option("--dxc", named.dxc, "Its DXC; none means the built-in glslang")->type_name("PATH|none");
    toolchain->add_option("--glslang", named.glslang, "Its glslang")->type_name("PATH");
    toolchain->add_option("--slangc", named.slangc, "Its slangc")->type_name("PATH");
    toolchain->add_option("--spirv-opt", named.spirvOpt, "Its spirv-opt")->type_name("PATH");

    std::string faultId;
    CLI::App* const faults =
        app.add_subcommand("known-faults", "List the faults that are known in released compilers, or show one");
    faults->add_option("ID", faultId)->type_name("");

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? kExitDone : kExitBadInput;
    }
    if (faults->parsed())
        return runKnownFaults(faultId);
    if (toolchain->parsed())
        return runToolchain(action, named);
    if (!options.toolchain.empty())
        toolchainNamed(options.toolchain).applyTo(options.request);
    if (report->parsed() || compare->parsed())
        return report->parsed() ? runReport(options) : runCompare(options);
    options.request.conversion.repair = options.request.conversion.repair || repair->parsed();
    if (repair->parsed() &&
        (options.inputs.size() > 1 || (!options.inputs.empty() && batch::isBatch(options.inputs.front()))))
        return runRepairOfMany(options);
    if (options.inputs.size() > 1)
        throw std::runtime_error(app.get_subcommands().front()->get_name() + " takes one input");
    if (events->parsed())
        return runEvents(options);
    if (why->parsed())
        return runWhy(options);
    if (convert->parsed() || repair->parsed())
        return runConvert(options);
    if (reduce->parsed())
        return runReduce(options);
    return step->parsed() ? runStep(options) : runDump(options);
}

} // namespace

int main(int argc, char** argv) try {
    passlens::platform::prepareProcess();
    passlens::handleInterrupts(passlens::kExitBadInput);
    const QCoreApplication application(argc, argv);
    return run(argc, argv);
} catch (const std::exception& error) {
    std::cerr << "passlens: " << passlens::printable(error.what()) << '\n';
    return passlens::kExitBadInput;
}
