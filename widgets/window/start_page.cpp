#include "widgets/window/start_page.h"

#include "core/driver/driver.h"
#include "core/report/known_faults.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"
#include "widgets/common/text.h"
#include "widgets/window/preferences.h"

#include <QCommandLinkButton>
#include <QDirIterator>
#include <QLabel>
#include <QStandardPaths>
#include <QStyle>
#include <QVBoxLayout>

#include <array>

namespace passlens::ui {
namespace {

struct Example {
    const char* file;
    const char* title;
    const char* description;
};

constexpr std::array kExamples{
    Example{"texture_param.spirv-opt-2025.1.log", "A real bug: parameters in the wrong scope",
            "A saved log of SPIRV-Tools 2025.1. Two parameters of an inlined function end up in their caller's scope, "
            "and inlining is innocent."},
    Example{"nested_inline.ps.hlsl", "Nested inlining",
            "A lighting function, called twice and inlined four deep. See which pass takes variables from the second "
            "call."},
    Example{"control_flow.cs.hlsl", "Loops and branches",
            "Early returns, an unrolled loop and a switch, with a variable that is optimised out."},
};

QString exampleFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
           "/PassLens/examples-" PASSLENS_VERSION;
}

QLabel* heading(const QString& text, double scale) {
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setBold(true);
    label->setFont(font);
    return label;
}

QCommandLinkButton* addLink(QVBoxLayout* column, const QString& title, const QString& description) {
    auto* link = new QCommandLinkButton(withoutMnemonics(title), description);
    link->setIcon(link->style()->standardIcon(QStyle::SP_FileIcon));
    link->setCursor(Qt::PointingHandCursor);
    column->addWidget(link);
    return link;
}

} // namespace

QString unpackExample(const QString& name) {
    const QString folder = exampleFolder();
    for (QDirIterator files(":/examples", QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        const QString resource = files.next();
        const QFileInfo copy(folder + resource.mid(QString(":/examples").size()));
        // A copy that is there may have been edited.
        if (!copy.exists() && QDir().mkpath(copy.path()))
            writeScratchFile(copy.filePath().toStdString(), readBytes(resource.toStdString()));
    }
    return folder + '/' + name;
}

Request unpackKnownFault(const KnownFault& fault, Request defaults) {
    const QString folder = exampleFolder() + "/known-faults/" + toQt(fault.id);
    const auto pathOf = [&](const KnownFault::File& file) { return concat(folder.toStdString(), '/', file.name); };
    // A copy that is there may have been edited.
    for (const KnownFault::File& file : fault.files)
        if (!isFile(pathOf(file)) && QDir().mkpath(folder))
            writeScratchFile(pathOf(file), file.text);
    const auto valueOf = [&](std::string_view option) {
        const auto at = std::ranges::find(fault.arguments, option);
        return at == fault.arguments.end() ? "" : *std::next(at);
    };
    defaults.command = valueOf("--command");
    defaults.passes = valueOf("--passes");
    if (defaults.command.empty())
        defaults.input = pathOf(fault.files.front());
    else
        defaults.workingFolder = folder.toStdString();
    defaults.checking.depth = depthFor(fault.check);
    return defaults;
}

StartPage::StartPage() {
    constexpr int kGap = 24;
    auto* columns = new QHBoxLayout;
    columns->setSpacing(kGap);
    columns->addLayout(makeOpeners(), 1);
    columns->addLayout(makeExamples(), 1);
    auto* content = new QVBoxLayout;
    content->addStretch(1);
    content->addWidget(heading("PassLens", 2.6));
    content->addWidget(plainLabel(tr("Your shader debugger shows the wrong line, a wrong value or no variable. Find "
                                     "the compiler pass that did it.")));
    content->addSpacing(kGap);
    content->addLayout(columns);
    content->addStretch(2);
    auto* layout = new QHBoxLayout(this);
    layout->addStretch(1);
    layout->addLayout(content, 5);
    layout->addStretch(1);
}

QVBoxLayout* StartPage::makeOpeners() {
    constexpr qsizetype kRecentShown = 4;
    auto* column = new QVBoxLayout;
    column->addWidget(heading(tr("Start"), 1.3));
    connect(
        addLink(
            column, tr("Open a file…"),
            tr("HLSL, GLSL, Slang, SPIR-V, DXIL, a PDB, a RenderDoc capture, LLVM IR or a pass log. Or drop it here.")),
        &QPushButton::clicked, this, &StartPage::browseRequested);
    connect(addLink(column, tr("Paste a compiler's command line…"),
                    tr("Compile exactly as your engine does. Output options are dropped.")),
            &QPushButton::clicked, this, &StartPage::commandRequested);
    const QStringList recent = preferences::recentFiles().mid(0, kRecentShown);
    if (!recent.isEmpty())
        column->addWidget(heading(tr("Recent"), 1.3));
    for (const QString& path : recent)
        connect(addLink(column, QFileInfo(path).fileName(), QFileInfo(path).path()), &QPushButton::clicked, this,
                [this, path] { Q_EMIT fileChosen(path); });
    column->addStretch();
    return column;
}

QVBoxLayout* StartPage::makeExamples() {
    auto* column = new QVBoxLayout;
    column->addWidget(heading(tr("Examples"), 1.3));
    for (const Example& example : kExamples) {
        QCommandLinkButton* link = addLink(column, example.title, example.description);
        link->setObjectName(example.file);
        connect(link, &QPushButton::clicked, this, [this, &example] { Q_EMIT exampleChosen(example.file); });
    }
    QCommandLinkButton* const faults =
        addLink(column, tr("Known faults…"),
                tr("%1 faults of released compilers, each in a shader of a few lines.").arg(knownFaults().size()));
    faults->setObjectName("Show known faults");
    connect(faults, &QPushButton::clicked, this, &StartPage::knownFaultsRequested);
    column->addStretch();
    return column;
}

} // namespace passlens::ui
