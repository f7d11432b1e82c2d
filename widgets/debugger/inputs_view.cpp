#include "widgets/debugger/inputs_view.h"

#include "core/debugger/values/values_file.h"
#include "core/driver/runnables.h"
#include "core/support/files.h"
#include "widgets/common/text.h"
#include "widgets/common/workspace.h"

#include <QFileDialog>
#include <QHBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QSpinBox>
#include <QTreeWidget>

namespace passlens::ui {
namespace {

constexpr int kMostRows = 2000;

} // namespace

InputsView::InputsView(Workspace& workspace)
    : workspace_(workspace), inputs_(workspace.debug.inputs), list_(new QTreeWidget), seed_(new QSpinBox) {
    setUpTree(*list_, "Inputs");
    list_->setHeaderLabels({tr("Input"), tr("Value (double-click to change)")});
    list_->setRootIsDecorated(false);
    list_->setColumnWidth(0, fontMetrics().horizontalAdvance(u'0') * 20);
    seed_->setObjectName("Seed");
    seed_->setAccessibleName(tr("Seed"));
    seed_->setPrefix(tr("Seed "));
    seed_->setRange(0, INT_MAX);
    seed_->setKeyboardTracking(false);
    seed_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    seed_->setToolTip(tr("Each seed gives other values to the inputs that you have not set"));
    auto* load = new QPushButton(tr("Load"));
    auto* files = new QMenu(load);
    load->setMenu(files);
    auto* reset = new QPushButton(tr("Reset"));
    auto* controls = new QVBoxLayout;
    for (QWidget* each : std::initializer_list<QWidget*>{seed_, load, reset})
        controls->addWidget(each);
    controls->addStretch();
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 2, 2, 0);
    layout->addWidget(list_, 1);
    layout->addLayout(controls);

    connect(files, &QMenu::aboutToShow, this, [this, files] {
        files->clear();
        files->addAction(tr("Values from JSON…"), this, [this] { chooseFile({}); });
        for (const Object& object : executable_ == nullptr ? std::vector<Object>{} : executable_->objects)
            if (object.kind >= Object::Kind::Buffer && !object.isAccelerationStructure)
                files->addAction((object.kind == Object::Kind::Image ? tr("%1 from a PNG, EXR or HDR file…")
                                                                     : tr("%1 from a raw or CSV file…"))
                                     .arg(withoutMnemonics(toQt(object.name))),
                                 this, [this, name = toQt(object.name)] { chooseFile(name); });
    });
    connect(reset, &QPushButton::clicked, this, [this] {
        inputs_ = {};
        Q_EMIT edited();
    });
    connect(seed_, &QSpinBox::valueChanged, this, [this](int seed) {
        inputs_.seed = seed;
        Q_EMIT edited();
    });
    connect(list_, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) { list_->editItem(item, 1); });
    connect(list_, &QTreeWidget::itemChanged, this, &InputsView::edit);
}

void InputsView::clear() {
    list_->clear();
    shown_.clear();
}

void InputsView::edit(QTreeWidgetItem* item) {
    const auto& [name, shown] = shown_[list_->indexOfTopLevelItem(item)];
    const std::string text = item->text(1).trimmed().toStdString();
    const std::string cause = text.empty() ? "" : stepper::whyUnfit(text, shown.type);
    if (!cause.empty()) {
        const QSignalBlocker quiet(list_);
        item->setText(1, toQt(shown.text()));
        Q_EMIT failed(toQt(concat('\'', text, "' ", cause, '.')));
        return;
    }
    // An id or an interpolated input says for itself which invocation it describes.
    if (const auto input = stepper::findInput(*executable_, name); input && input->object->kind == Object::Kind::Input)
        inputs_.invocation.reset();
    if (text.empty())
        inputs_.unset(name);
    else
        inputs_.set(name, text);
    Q_EMIT edited();
}

void InputsView::showRun(const stepper::Debuggee& debuggee) {
    const QSignalBlocker quietList(list_);
    const QSignalBlocker quietSeed(seed_);
    executable_ = debuggee.runnable.executable;
    seed_->setValue(static_cast<int>(inputs_.seed));
    clear();
    for (const auto& [name, number] : debuggee.inputsRead()) {
        if (list_->topLevelItemCount() == kMostRows)
            break;
        shown_.push_back({name, number});
        auto* item = new QTreeWidgetItem(list_, {toQt(name), toQt(number.text())});
        item->setFlags(item->flags() | Qt::ItemIsEditable);
        QFont emphasis = font();
        emphasis.setBold(inputs_.isSet(name));
        item->setFont(1, emphasis);
    }
}

void InputsView::chooseFile(const QString& buffer) try {
    const std::string path =
        QFileDialog::getOpenFileName(this, buffer.isEmpty() ? tr("Choose a JSON file of values")
                                                            : tr("Choose an exported buffer or image"))
            .toStdString();
    if (path.empty() || !workspace_.isOpen())
        return;
    stepper::Inputs inputs = buffer.isEmpty() ? stepper::readValues(path) : inputs_;
    if (!buffer.isEmpty())
        stepper::readBuffer(inputs, buffer.toStdString(), path);
    const stepper::Runnable first = Runnables(*workspace_.inspection()).first(workspace_.stageIndexOn(After));
    stepper::requireKnownNames(inputs, *first.executable, path);
    stepper::placeValues(inputs, first);
    inputs_ = std::move(inputs);
    Q_EMIT edited();
} catch (const UserError& userError) {
    Q_EMIT failed(toQt(userError.error.message));
}

} // namespace passlens::ui
