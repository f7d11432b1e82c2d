// passlens: the window.
#include "app/commands.h"
#include "app/input_options.h"
#include "core/support/files.h"
#include "core/support/interrupt.h"
#include "core/support/platform.h"
#include "widgets/window/main_window.h"

#include <CLI/CLI.hpp>
#include <QApplication>

#include <iostream>

int main(int argc, char** argv) try {
    using namespace passlens;
    platform::prepareProcess();
    handleInterrupts(kExitBadInput);
    Request request;
    CLI::App app("Shows a shader's debug info before and after each compiler pass.", "passlens");
    app.set_version_flag("--version", "PassLens " PASSLENS_VERSION);
    app.add_option("INPUT", request.input,
                   "HLSL, GLSL, Slang, SPIR-V, DXIL, a PDB, LLVM IR, a capture, a pass log, a folder, a response file, "
                   "a manifest, a "
                   "saved trace or a bundle")
        ->type_name("");
    std::string toolchain;
    addInputOptions(app, request, toolchain);
    addConversionOptions(app, request.conversion);
    // Before Qt starts, so that --help works without a display.
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? kExitDone : kExitBadInput;
    }
    int ownArguments = 1;
    const QApplication application(ownArguments, argv);
    QApplication::setApplicationName("PassLens");
    QApplication::setDesktopFileName("passlens");

    if (!toolchain.empty())
        toolchainNamed(toolchain).applyTo(request);

    // What belongs to this one input does not carry over to the files that are opened later.
    Request defaults = request;
    defaults.event = kNone;
    defaults.input = defaults.command = defaults.entry = defaults.profile = "";
    defaults.recompile = false;
    defaults.conversion = {};
    std::erase_if(defaults.pdbs, isFile);
    ui::MainWindow window(defaults);
    window.show();
    if (!request.input.empty() || !request.command.empty())
        window.open(request);
    return QApplication::exec();
} catch (const std::exception& error) {
    std::cerr << "passlens: " << error.what() << '\n';
    return passlens::kExitBadInput;
}
