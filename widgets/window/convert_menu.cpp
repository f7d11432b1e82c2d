// The Convert menu: each choice adds stages to the end of the open trace.
#include "core/support/files.h"
#include "core/support/output_files.h"
#include "widgets/common/text.h"
#include "widgets/findings/explanation_panel.h"
#include "widgets/window/banner.h"
#include "widgets/window/main_window.h"
#include "widgets/window/panel_area.h"

#include <QFileDialog>
#include <QMenuBar>

namespace passlens::ui {

void MainWindow::makeConvertMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Convert"));
    menu->setObjectName("Convert");
    // Each is ticked while it is part of the open conversion, and choosing it then takes it out.
    const auto addChoice = [this, menu](const QString& text, const std::function<bool(const Conversion&)>& isOn,
                                        const std::function<void(Conversion&, bool)>& set,
                                        const std::function<bool()>& applies = {}) {
        QAction* action = addCommand(menu, text, {}, [this, isOn, set] {
            Request request = shown_;
            set(request.conversion, !isOn(request.conversion));
            open(request);
        });
        action->setCheckable(true);
        connect(menu, &QMenu::aboutToShow, action, [this, action, isOn, applies] {
            action->setChecked(isOn(shown_.conversion));
            action->setEnabled(workspace_.isOpen() && (!applies || applies()));
        });
    };
    const auto addTarget = [&](const QString& text, const std::string& to, const std::function<bool()>& applies) {
        addChoice(
            text, [to](const Conversion& now) { return now.to == to; },
            [to](Conversion& next, bool on) { next.to = on ? to : ""; }, applies);
    };
    const auto addLevel = [&](const QString& text, const std::string& level) {
        addChoice(
            text, [level](const Conversion& now) { return now.debugInfo == level; },
            [level](Conversion& next, bool on) { next.debugInfo = on ? level : ""; });
    };
    const auto first = [this]() -> const Snapshot& { return *workspace_.trace().stages.front().snapshot; };
    const auto isIr = [first] { return !first().isSpirv(); };

    addChoice(tr("&Repair the debug info"), &Conversion::repair, [](Conversion& next, bool on) { next.repair = on; });
    menu->addSeparator();
    addTarget(tr("To &SPIR-V"), "spirv", [=] { return isIr() && first().provenance.target != "dxil"; });
    addTarget(tr("To &DXIL"), "dxil", isIr);
    addTarget(tr("To &LLVM IR"), "llvm", [=] { return first().provenance.target == "dxil"; });
    menu->addSeparator();
    addLevel(tr("Debug info as &NonSemantic"), "nonsemantic");
    addLevel(tr("Debug info as lines &only (OpLine)"), "opline");
    addLevel(tr("S&trip the debug info"), "none");
    addChoice(
        tr("&Embed the source text"), [](const Conversion& now) { return now.source == Conversion::Source::Embed; },
        [](Conversion& next, bool on) { next.source = on ? Conversion::Source::Embed : Conversion::Source::Default; });
    addChoice(
        tr("&void* as DebugInfoNone (spirv-val 2026.3 or later)"), &Conversion::voidAsNone,
        [](Conversion& next, bool on) { next.voidAsNone = on; }, [this] { return shown_.conversion.to == "spirv"; });
    addChoice(
        tr("Write a &PDB too"), [](const Conversion& now) { return !now.pdbName.empty(); },
        [this](Conversion& next, bool on) {
            next.pdbName = on ? concat(fileName(workspace_.trace().info.input), ".converted.pdb") : "";
        },
        [this, first] {
            return shown_.conversion.to == "dxil" ||
                   (shown_.conversion.to.empty() && first().provenance.target == "dxil");
        });
    menu->addSeparator();
    QAction* save = addCommand(menu, tr("Save the result &as…"), QKeySequence::Save, [this] { saveGeneratedFile(); });
    connect(&workspace_, &Workspace::traceChanged, save,
            [this, save] { save->setEnabled(workspace_.trace().generated.has_value()); });
    connect(panels_->explanation, &ExplanationPanel::repairRequested, this, [this] {
        Request request = shown_;
        request.conversion.repair = true;
        open(request);
    });
    connect(banner_, &Banner::saveRequested, this, &MainWindow::saveGeneratedFile);
}

void MainWindow::saveGeneratedFile() {
    const std::optional<GeneratedFile> generated = workspace_.trace().generated;
    const RunInfo info = workspace_.trace().info;
    const std::string pdbName = shown_.conversion.pdbName;
    if (!generated)
        return;
    const std::string path =
        QFileDialog::getSaveFileName(this, tr("Save the result"),
                                     toQt(concat(fileName(info.input), ".converted.", generated->extension)))
            .toStdString();
    if (!path.empty())
        guarded([&] {
            OutputFiles outputs(info.dependencies);
            outputs.add(path, *generated, concat(folderOf(path), '/', pdbName));
            outputs.commit();
        });
}

} // namespace passlens::ui
