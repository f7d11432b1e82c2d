#include "widgets/listing/cross_panel.h"

#include "widgets/common/text.h"
#include "widgets/source/source_view.h"

#include <QVBoxLayout>

namespace passlens::ui {

CrossPanel::CrossPanel(Workspace& workspace, Side side) : workspace_(workspace), side_(side) {
    (new QVBoxLayout(this))->setContentsMargins({});
    connect(&workspace, &Workspace::pairChanged, this, &CrossPanel::refresh);
    connect(&workspace, &Workspace::selectionChanged, this, &CrossPanel::showSelection);
}

void CrossPanel::setLanguage(std::string language) {
    language_ = std::move(language);
    refresh();
}

void CrossPanel::setCodeFont(const QFont& font) {
    font_ = font;
    if (view_ != nullptr)
        view_->setCodeFont(font);
}

void CrossPanel::refresh() {
    const StageAnalysis* stage = isVisible() && workspace_.isOpen() ? workspace_.pair().side(side_) : nullptr;
    if (stage == nullptr || language_.empty() ||
        std::exchange(shown_, {stage->shared, language_}) == std::pair(stage->shared, language_))
        return;
    showText({}, tr("Converting…"));
    background_.run(
        [wanted = shown_](const std::stop_token& stop) { return crossSourceOf(wanted.first, wanted.second, stop); },
        [this](const CrossSource& result) { showText(result.text, toQt(result.whyNot)); });
}

void CrossPanel::showText(const std::string& text, const QString& notice) {
    std::string code;
    std::tie(code, origins_) = withoutLineDirectives(text);
    delete view_;
    view_ = new SourceView({}, code);
    setName(*view_, side_ == Before ? "Before as source" : "After as source");
    view_->setPlaceholderText(notice);
    view_->setCodeFont(font_);
    std::vector<std::uint32_t> numbers;
    std::ranges::transform(origins_, std::back_inserter(numbers), &SourceLine::line);
    view_->standForLines(std::move(numbers));
    layout()->addWidget(view_);
    connect(view_, &SourceView::lineChosen, this, [this](std::uint32_t line) {
        const SourceLine origin = line <= origins_.size() ? origins_[line - 1] : SourceLine{};
        for (const SourceFile& file : shown_.first->files)
            if (origin.line != 0 && normalPath(file.path) == origin.path)
                workspace_.selectSourceLine(file.path, origin.line);
    });
    showSelection();
}

void CrossPanel::showSelection() {
    if (view_ == nullptr)
        return;
    const SourceLine selected{normalPath(workspace_.selection().file), workspace_.selection().line};
    std::set<std::uint32_t> lines;
    for (std::uint32_t line = 1; selected.line != 0 && line <= origins_.size(); ++line)
        if (origins_[line - 1] == selected)
            lines.insert(line);
    view_->showLines(std::move(lines));
}

} // namespace passlens::ui
