#include "widgets/window/request_bar.h"

#include "core/frontends/toolchain.h"
#include "core/support/files.h"
#include "widgets/common/text.h"

#include <QComboBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QProgressBar>
#include <QToolButton>

namespace passlens::ui {
namespace {

void showChoice(QComboBox* box, const QString& text, bool enabled) {
    box->setEnabled(enabled);
    if (box->lineEdit()->isModified() && box->hasFocus())
        return; // The user is typing.
    box->setCurrentIndex(box->findText(text));
    box->setEditText(text);
    box->setProperty("shown", text);
    box->lineEdit()->setCursorPosition(0);
}

} // namespace

RequestBar::RequestBar(QAction* open, QAction* options, QMenu* exports) {
    setObjectName("Toolbar");
    setMovable(false);
    setContextMenuPolicy(Qt::PreventContextMenu);
    addAction(open);
    addSeparator();
    entry_ = addChoice(tr("Entry"), 11, &Request::entry);
    profile_ = addChoice(tr("Profile"), 7, &Request::profile);
    profile_->addItems({"vs_6_6", "ps_6_6", "cs_6_6", "gs_6_6", "hs_6_6", "ds_6_6", "ms_6_6", "as_6_6", "lib_6_6"});
    target_ = addChoice(tr("Target"), 9, &Request::target);
    target_->addItems({"spirv", "dxil", "vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3"});
    passes_ = addChoice(tr("Passes"), 18, &Request::passes);
    passes_->addItems({"none", "legalize", "optimize", "size"});
    passes_->setToolTip(
        tr("A preset, spirv-opt's flags (merge-return ssa-rewrite), or an LLVM pipeline (sroa,instcombine)"));
    addSeparator();
    auto* toolchain = new QMenu(tr("Toolchain"), this);
    connect(toolchain, &QMenu::aboutToShow, this, [this, toolchain] { fillToolchainMenu(*toolchain); });
    addMenuButton(toolchain);
    addAction(options);
    addMenuButton(exports);

    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    addWidget(gap);
    auto* progress = new QProgressBar;
    progress->setRange(0, 0);
    progress->setFixedSize(fontMetrics().horizontalAdvance(u'0') * 14, fontMetrics().height());
    progress_ = addWidget(progress);
    cancel_ = addAction(tr("Cancel"), this, &RequestBar::cancelRequested);
    cancel_->setObjectName("Cancel");
    cancel_->setShortcut({"Ctrl+."});
    widgetForAction(cancel_)->setFocusPolicy(Qt::TabFocus);
    setBusy(false);
    showRequest({}, {});
}

QComboBox* RequestBar::addChoice(const QString& label, int characters, std::string Request::* option) {
    auto* box = new QComboBox;
    box->setObjectName(label + " choice");
    box->setAccessibleName(label);
    box->setEditable(true);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setCompleter(nullptr);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(characters);
    addWidget(plainLabel("  " + label + ' '));
    addWidget(box);
    const auto apply = [this, box, option] {
        box->lineEdit()->setModified(false);
        if (box->currentText() == box->property("shown"))
            return;
        box->setProperty("shown", box->currentText());
        change(option, box->currentText().trimmed().toStdString());
    };
    connect(box, &QComboBox::activated, this, apply);
    connect(box->lineEdit(), &QLineEdit::returnPressed, this, apply);
    return box;
}

void RequestBar::addMenuButton(QMenu* menu) {
    auto* button = new QToolButton;
    button->setText(QString(menu->title()).remove(u'&') + ' ');
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setFocusPolicy(Qt::TabFocus);

    addWidget(button);
}

void RequestBar::change(std::string Request::* option, const std::string& value) {
    request_.*option = value;
    if (option != &Request::entry && option != &Request::profile)
        request_.without.clear(); // They are passes of the pipeline as it was.
    // One box chooses both the target and, for SPIR-V, its environment.
    if (option == &Request::target) {
        const bool isEnvironment = !value.empty() && value != "spirv" && value != "dxil";
        request_.targetEnvironment = isEnvironment ? std::exchange(request_.target, "spirv") : "";
    }
    Q_EMIT requestEdited(Request(request_));
}

void RequestBar::fillToolchainMenu(QMenu& menu) {
    menu.clear();
    const auto addOption = [&menu](const QString& text, bool chosen, const auto& action) {
        QAction* item = menu.addAction(withoutMnemonics(text), action);
        item->setCheckable(true);
        item->setChecked(chosen);
    };
    // The compiler is a lasting choice, which passlens-cli follows too.
    const auto useDxc = [this](const std::string& choice) {
        saveDxc(choice);
        request_.glslang.clear();
        change(&Request::dxc, {});
    };
    const std::string dxc = request_.dxc.empty() ? savedDxc() : request_.dxc;
    const bool isNamed = !dxc.empty() && dxc != kNoDxc;
    menu.addSection(tr("Compiler"));
    addOption(tr("DXC if it is found, else the built-in glslang"), dxc.empty(), [useDxc] { useDxc({}); });
    addOption(tr("Always the built-in glslang"), dxc == kNoDxc, [useDxc] { useDxc(std::string(kNoDxc)); });
    addOption(isNamed ? toQt(dxc) + "…" : tr("Another DXC…"), isNamed, [this, useDxc] {
        if (const QString path = QFileDialog::getOpenFileName(this, tr("Choose dxc")); !path.isEmpty())
            useDxc(path.toStdString());
    });
    addOption(request_.glslang.empty() ? tr("Another glslang…") : toQt(request_.glslang) + "…",
              !request_.glslang.empty(), [this] {
                  if (const QString path = QFileDialog::getOpenFileName(this, tr("Choose glslang")); !path.isEmpty())
                      change(&Request::glslang, path.toStdString());
              });
    const std::string slangc = request_.slangc.empty() ? savedSlangc() : request_.slangc;
    menu.addSection(tr("Compiler for Slang"));
    addOption(tr("slangc, if it is found"), slangc.empty(), [this] {
        saveSlangc({});
        change(&Request::slangc, {});
    });
    addOption(slangc.empty() ? tr("Another slangc…") : toQt(slangc) + "…", !slangc.empty(), [this] {
        if (const QString path = QFileDialog::getOpenFileName(this, tr("Choose slangc")); !path.isEmpty()) {
            saveSlangc(path.toStdString());
            change(&Request::slangc, {});
        }
    });
    menu.addSection(tr("Optimiser"));
    addOption(tr("The built-in SPIRV-Tools, or DXC's own passes"), request_.spirvOpt.empty(),
              [this] { change(&Request::spirvOpt, {}); });
    addOption(request_.spirvOpt.empty() ? tr("Another spirv-opt…") : toQt(request_.spirvOpt) + "…",
              !request_.spirvOpt.empty(), [this] {
                  if (const QString path = QFileDialog::getOpenFileName(this, tr("Choose spirv-opt")); !path.isEmpty())
                      change(&Request::spirvOpt, path.toStdString());
              });
    menu.addSection(tr("Named toolchains"));
    auto* forget = new QMenu(tr("Forget"), &menu);
    for (const Toolchain& each : savedToolchains()) {
        Request chosen = request_;
        each.applyTo(chosen);
        addOption(toQt(each.name), chosen == request_, [this, chosen] { Q_EMIT requestEdited(chosen); });
        forget->addAction(withoutMnemonics(toQt(each.name)), [name = each.name] { forgetToolchain(name); });
    }
    menu.addAction(tr("Give this toolchain a name…"), [this] {
        const std::string name =
            QInputDialog::getText(this, tr("Name this toolchain"), tr("Name, such as SDK 1.4.309:"))
                .trimmed()
                .toStdString();
        try {
            const std::string dxc = request_.glslang.empty() ? findDxc(request_.dxc) : "";
            if (!name.empty())
                saveToolchain({name, dxc.empty() ? std::string(kNoDxc) : dxc, request_.spirvOpt, request_.glslang,
                               findSlangc(request_.slangc)});
        } catch (const UserError& userError) {
            Q_EMIT failed(toQt(userError.error.message));
        }
    });
    menu.addMenu(forget)->setEnabled(!forget->isEmpty());
}

void RequestBar::showRequest(const Request& request, const RunInfo& info) {
    request_ = request;
    const bool compiles = !info.isSaved && (info.kind == RunInfo::InputKind::Source || request.recompile);
    const auto shown = [](const std::string& asked, const std::string& chosen) {
        return toQt(asked.empty() ? chosen : asked);
    };
    if (!entry_->hasFocus() || !entry_->lineEdit()->isModified()) {
        entry_->clear();
        for (const std::string& name : info.entryPoints)
            entry_->addItem(toQt(name));
    }
    showChoice(entry_, shown(request.entry, info.entry), compiles);
    showChoice(profile_, shown(request.profile, info.profile), compiles);
    showChoice(target_, shown(request.targetEnvironment, request.target.empty() ? info.target : request.target),
               compiles);
    showChoice(passes_, shown(request.passes, info.passes),
               !info.input.empty() && !info.isSaved && info.kind != RunInfo::InputKind::Log);
}

void RequestBar::setBusy(bool busy) {
    progress_->setVisible(busy);
    cancel_->setVisible(busy);
}

} // namespace passlens::ui
