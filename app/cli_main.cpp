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
    for (CLI::App* const command : {report, dump}) {
        command
            ->add_option("INPUT", options.inputs,
                         "HLSL, GLSL, SPIR-V, DXIL, a PDB, LLVM IR, a pass log, a folder of stages, or a response file")
            ->type_name("");
        command->add_option("--format", options.format, "Default: text")->check(CLI::IsMember({"text", "json"}));
        command->add_option("-o,--output", options.output, "Write here instead of to standard output")
            ->type_name("PATH");
        addInputOptions(*command, options.request);
    }
    report->add_option("--fail-on", options.failOn, "Exit with 1 for findings this serious (default: never)")
        ->check(CLI::IsMember({"error", "warning", "never"}));
    report->add_flag("--all", options.everyFinding, "List every finding in a text report, not one for each cause");
    dump->add_option("--stage", options.stage, "Default: last")->type_name("N|last");

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? kExitDone : kExitBadInput;
    }
    if (dump->parsed() && options.inputs.size() > 1)
        throw std::runtime_error("dump takes one input");
    return report->parsed() ? runReport(options) : runDump(options);
} catch (const std::exception& error) {
    std::cerr << "passlens: " << error.what() << '\n';
    return passlens::kExitBadInput;
}
