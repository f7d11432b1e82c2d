#include "widgets/findings/explanation_panel.h"

#include "core/explain/finding_question.h"
#include "core/report/check_manual.h"
#include "core/report/known_faults.h"
#include "core/report/summary.h"
#include "widgets/common/appearance.h"
#include "widgets/common/text.h"
#include "widgets/common/workspace.h"

#include <QGridLayout>
#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>
#include <QTextBrowser>

namespace passlens::ui {
namespace {

constexpr int kPointerWidth = 7;
constexpr int kPadding = 3;

QString escaped(std::string_view text) {
    return toQt(text).toHtmlEscaped();
}

QString withCode(std::string_view markdown) {
    return escaped(markdown).replace(QRegularExpression("`([^`]*)`"), "<code>\\1</code>");
}

QPushButton* makeButton(const QString& name, const QString& text, const QString& tip) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setToolTip(tip);
    button->hide();
    return button;
}

} // namespace

ExplanationPanel::ExplanationPanel(Workspace& workspace)
    : workspace_(workspace), card_(new QFrame(this)), text_(new QTextBrowser),
      repair_(makeButton("Repair", tr("Repair"), tr("Add a stage with the same code and repaired debug info"))),
      why_(makeButton("Why", tr("Why, and what helps?"), tr("Follow this variable, and search for ways to keep it"))),
      reproduce_(makeButton("Reproduce", tr("Reproduce in the debugger"),
                            tr("Open the debugger with this finding's inputs, at the step where it shows"))),
      instructions_(makeButton("Show instructions", tr("Instructions"), tr("Show them before and after the pass"))),
      reduce_(makeButton("Make a bug report", tr("Make a bug report…"), tr("Cut the shader down to a few lines"))) {
    setMinimumWidth(fontMetrics().horizontalAdvance(u'0') * 32);
    setName(*text_, "Explanation");
    text_->setOpenLinks(false);
    text_->setFrameShape(QFrame::NoFrame);
    text_->setMinimumHeight(1);
    card_->setFrameShape(QFrame::StyledPanel);
    card_->setBackgroundRole(QPalette::Base);
    card_->setAutoFillBackground(true);
    auto* layout = new QGridLayout(card_);
    layout->setContentsMargins(kPadding, kPadding, kPadding, kPadding);
    layout->setSpacing(kPadding);
    layout->addWidget(text_, 0, 0, 1, 2);
    layout->addWidget(repair_, 1, 0);
    layout->addWidget(why_, 1, 1);
    layout->addWidget(reproduce_, 2, 0, 1, 2);
    layout->addWidget(instructions_, 3, 0);
    layout->addWidget(reduce_, 3, 1);

    connect(text_, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& id) { Q_EMIT knownFaultRequested(id.path()); });
    connect(repair_, &QPushButton::clicked, this, &ExplanationPanel::repairRequested);
    connect(why_, &QPushButton::clicked, this, &ExplanationPanel::whyRequested);
    connect(instructions_, &QPushButton::clicked, this, &ExplanationPanel::instructionsRequested);
    connect(reduce_, &QPushButton::clicked, this, &ExplanationPanel::reduceRequested);
    connect(reproduce_, &QPushButton::clicked, this,
            [this] { Q_EMIT workspace_.debug.reproduceRequested(workspace_.selection().finding); });
    connect(&workspace, &Workspace::traceChanged, this, &ExplanationPanel::showSelection);
    connect(&workspace, &Workspace::selectionChanged, this, &ExplanationPanel::showSelection);
}

void ExplanationPanel::showSelection() {
    const QString html = explanation();
    if (text_->property("shown") == html)
        return;
    text_->setProperty("shown", html);
    text_->setHtml(html);
    const Trace& trace = workspace_.trace();
    const Index index = workspace_.selection().finding;
    const Finding* const finding = index == kNone || trace.info.isComparison ? nullptr : &trace.findings[index];
    repair_->setVisible(finding != nullptr && !finding->healedAt && !trace.generated);
    why_->setVisible(finding != nullptr && explain::questionAbout(*finding, *workspace_.inspection()));
    reproduce_->setVisible(finding != nullptr && finding->reproduction);
    instructions_->setVisible(index != kNone);
    reduce_->setVisible(finding != nullptr);
    placeCard();
}

QString ExplanationPanel::explanation() const {
    const Trace& trace = workspace_.trace();
    const QString paragraph = "<p style='margin:0 0 5px 0'>";
    if (workspace_.selection().finding == kNone) {
        QString html =
            paragraph + (trace.findings.empty() ? tr("Nothing was found.")
                                                : tr("Choose a finding to see what a debugger will show, and why."));
        html += paragraph + escaped(reachOf(trace));
        for (const std::string& line : skippedChecksOf(trace))
            html += paragraph + escaped(line);
        return html;
    }
    const Finding& finding = trace.findings[workspace_.selection().finding];
    QString html = paragraph +
                   QString("<b style='color:%1'>%2:</b> ")
                       .arg(severityColour(finding.severity).name(), toQt(nameOf(finding.severity))) +
                   "<b>" + escaped(finding.message) + "</b>";
    html += paragraph + escaped(finding.consequence);
    if (finding.before && finding.after)
        html += paragraph + tr("Before: <b>%1</b>. After: <b>%2</b>.")
                                .arg(escaped(describe(*finding.before)), escaped(describe(*finding.after)));
    html += paragraph +
            escaped(concat("This is ", blameFor(finding, trace),
                           finding.inlinedAt.empty() ? "" : concat(", in the copy inlined at ", finding.inlinedAt),
                           finding.healedAt ? concat(", and is ", healingOf(finding, trace)) : "", "."));
    if (const KnownFault* const known = knownFaultOf(finding, trace))
        html += paragraph + tr("<b>What to do.</b> %1 It resembles <a href='%2'>a known fault</a>.")
                                .arg(withCode(known->remedy), escaped(known->id));
    else if (finding.severity != Severity::Note && findCheck(finding.check) != nullptr)
        html += paragraph + tr("<b>What to do.</b> ") + withCode(manualOf(finding.check).remedy);
    if (!finding.detail.empty())
        html += "<pre style='white-space:pre-wrap'>" + escaped(finding.detail) + "</pre>";
    return html;
}

void ExplanationPanel::pointAt(const std::optional<QRect>& line) {
    if (std::exchange(line_, line) != line)
        placeCard();
}

std::optional<int> ExplanationPanel::heightOfLine() const {
    if (!line_ || workspace_.selection().finding == kNone)
        return std::nullopt;
    const QPoint end = mapFromGlobal(QPoint(line_->right(), line_->center().y()));
    const bool isAlongside = end.x() < 0 && end.y() > kPointerWidth && end.y() < height() - kPointerWidth;
    return isAlongside ? std::optional(end.y()) : std::nullopt;
}

void ExplanationPanel::placeCard() {
    QLayout& layout = *card_->layout();
    card_->setGeometry(rect().adjusted(kPointerWidth, 0, 0, 0));
    layout.invalidate();
    layout.activate();
    text_->document()->setTextWidth(text_->contentsRect().width());
    const int spare = text_->height() - static_cast<int>(text_->document()->size().height()) - kPadding;
    if (spare > 0) {
        const int top = std::clamp(heightOfLine().value_or(0) - fontMetrics().height(), 0, spare);
        card_->setGeometry(kPointerWidth, top, width() - kPointerWidth, height() - spare);
    }
    update();
}

void ExplanationPanel::resizeEvent(QResizeEvent* /*event*/) {
    placeCard();
}

void ExplanationPanel::paintEvent(QPaintEvent* /*event*/) {
    const std::optional<int> y = heightOfLine();
    if (!y)
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(severityColour(workspace_.trace().findings[workspace_.selection().finding].severity));
    painter.drawPolygon(QPolygon({{0, *y}, {kPointerWidth, *y - kPointerWidth}, {kPointerWidth, *y + kPointerWidth}}));
}

} // namespace passlens::ui
