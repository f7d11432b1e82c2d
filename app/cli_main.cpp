// passlens-cli: PassLens for terminals and build scripts.
#include "app/commands.h"
#include "app/input_options.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>

#include <iostream>

int main(int argc, char** argv) try {
    using namespace passlens;
    const QCoreApplication application(argc, argv);
    CommandOptions options;
    CLI::App app("Inspects a shader's debug info pass by pass, and names the pass that breaks it.", "passlens-cli");
    app.set_version_flag("--version", "PassLens " PASSLENS_VERSION);
    app.require_subcommand(1);
    app.footer("Exit status: 0 done; 1 findings at or above --fail-on; 2 bad usage or unreadable input.");

    CLI::App* const report = app.add_subcommand("report", "Run the checks and say what they find");
    CLI::App* const dump = app.add_subcommand("dump", "List a stage's instructions and records with their call stacks");
    CLI::App* const convert =
        app.add_subcommand("convert", "Write a stage in another format or dialect, and list what that drops");
    CLI::App* const repair = app.add_subcommand("repair", "Write a module with the same code and better debug info");
    CLI::App* const step =
        app.add_subcommand("step", "Run a stage on the CPU, and list what a debugger shows at each line");
    for (CLI::App* const command : {report, dump, convert, repair, step}) {
        const bool writesModule = command == convert || command == repair;
        command
            ->add_option("INPUT", options.inputs,
                         "HLSL, GLSL, SPIR-V, DXIL, a PDB, LLVM IR, a pass log, a folder of stages, or a response file")
            ->type_name("");
        command
            ->add_option("--format", options.format,
                         writesModule ? "Of the account of changes (default: text)" : "Default: text")
            ->check(CLI::IsMember({"text", "json"}));
        command
            ->add_option("-o,--output", options.output,
                         writesModule ? "The result; .spvasm, .ll and .bc choose text or binary"
                                      : "Write here instead of to standard output")
            ->type_name("PATH")
            ->required(writesModule);
        if (command != report)
            command->add_option("--stage", options.stage, "Default: last")->type_name("N|last");
        if (command != dump && command != step)
            command->add_option("--fail-on", options.failOn, "Exit with 1 for findings this serious (default: never)")
                ->check(CLI::IsMember({"error", "warning", "never"}));
        if (writesModule)
            command->add_option("--write-pdb", options.pdbOutput, "For DXIL, write a PDB too")->type_name("PATH");
        addInputOptions(*command, options.request);
        addConversionOptions(*command, options.request.conversion);
    }
    CLI::Option* const deep =
        report->add_flag("--deep", options.deep, "Also run the shader at each stage, and the passes a second time");
    for (CLI::App* const command : {report, step}) {
        for (CLI::Option* const option :
             {command->add_option("--values", options.values, "Inputs by source name, as JSON")->type_name("FILE"),
              command->add_option("--seed", options.seed, "For the inputs that are not given (default: 0)")
                  ->type_name("N")})
            if (command == report)
                option->needs(deep);
    }
    step->add_option("--debugger", options.debugger,
                     "The exact reading of the debug info (default), or a model of a debugger's")
        ->check(CLI::IsMember({"exact", "renderdoc", "pix"}));
    convert->get_option("--to")->required();
    report->add_flag("--all", options.everyFinding, "List every finding in a text report, not one for each cause");

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? kExitDone : kExitBadInput;
    }
    if (!report->parsed() && options.inputs.size() > 1)
        throw std::runtime_error(app.get_subcommands().front()->get_name() + " takes one input");
    options.request.conversion.repair = options.request.conversion.repair || repair->parsed();
    if (convert->parsed() || repair->parsed())
        return runConvert(options);
    if (step->parsed())
        return runStep(options);
    return report->parsed() ? runReport(options) : runDump(options);
} catch (const std::exception& error) {
    std::cerr << "passlens: " << error.what() << '\n';
    return passlens::kExitBadInput;
}
