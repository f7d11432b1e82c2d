#include "core/checks/inspector.h"

#include <algorithm>

namespace passlens {
namespace {

std::vector<const Check*> checksFor(const CheckInput& input) {
    using enum Check::When;
    const Stage::Kind kind = input.stage.kind;
    const UnmetNeeds now = unmetNeedsOf(input.now.snapshot);
    const UnmetNeeds before = input.before == nullptr ? now : unmetNeedsOf(input.before->snapshot);
    std::vector<const Check*> checks;
    for (const Check& check : allChecks()) {
        const bool isItsKind = (check.when == EveryStage && kind != Stage::Kind::Failed) ||
                               (check.when == AtInput && input.before == nullptr) ||
                               (check.when == AfterPass && kind == Stage::Kind::Pass && !input.stage.isRealResult) ||
                               (check.when == AfterReload && kind == Stage::Kind::Reload) ||
                               (check.when == AfterFailure && kind == Stage::Kind::Failed);
        if (isItsKind && whyNotChecked(check, check.when == EveryStage ? now : before).empty())
            checks.push_back(&check);
    }
    return checks;
}

} // namespace

void addUnchecked(Inspection& inspection, Stage stage) {
    auto& [trace, analyses, checkpoint] = inspection;
    stage.changed = stage.snapshot != nullptr;
    analyses.add(analyses.analyseNext(stage.snapshot));
    stage.snapshot = analyses.back()->shared;
    stage.number =
        trace.stages.empty() ? 0 : trace.stages.back().number + static_cast<Index>(stage.kind != Stage::Kind::Reload);
    trace.stages.push_back(std::move(stage));
}

void Inspector::add(Stage stage, bool runsChecks) {
    const StageAnalysis* previous = analyses_.empty() ? nullptr : analyses_.back().get();
    const bool isNew = stage.snapshot != nullptr;
    const SharedAnalysis analysis = analyses_.analyseNext(stage.snapshot);
    if (stage.kind == Stage::Kind::Reload && analysis->fingerprint.everything == previous->fingerprint.everything)
        return;
    stage.snapshot = analysis->shared;
    stage.changed = previous == nullptr || analysis->fingerprint.everything != previous->fingerprint.everything;
    stage.number = stages_.empty() ? 0 : stages_.back().number + static_cast<Index>(stage.kind != Stage::Kind::Reload);
    measure(stage, *analysis, isNew);
    if (isNew)
        newStages_.push_back(count(stages_));
    stages_.push_back(std::move(stage));
    analyses_.add(analysis);
    const CheckInput input{stages_.back(), *analysis, previous};
    if (runsChecks && (isNew || input.stage.kind == Stage::Kind::Failed))
        blame_.observe(count(stages_) - 1, input, checksFor(input));
    if (isNew)
        blame_.heal(count(stages_) - 1, input.stage, *analysis);
}

void Inspector::forgetEarlierStages() {
    for (; released_ < count(newStages_) - 1; ++released_)
        release(newStages_[released_], [](const Snapshot&) { return nullptr; });
}

void Inspector::packEarlierStages(const Pack& pack) {
    constexpr Index kLongPipeline = 48; // More than DXC's or spirv-opt's own, whose stages are all shown at once.
    constexpr Index kKeptEvery = 8;     // So no more than seven are analysed again to show one.
    for (; count(newStages_) > kLongPipeline && released_ < count(newStages_) - 1; ++released_)
        if (released_ % kKeptEvery != 0)
            release(newStages_[released_], pack);
}

void Inspector::release(Index stageIndex, const Pack& pack) {
    const auto isInFirst = [this](const SourceFile& file) {
        return std::ranges::count(stages_.front().snapshot->files, file.path, &SourceFile::path) > 0;
    };
    if (!std::ranges::all_of(stages_[stageIndex].snapshot->files, isInFirst))
        return;
    for (const Index end = analyses_.release(stageIndex, pack(*stages_[stageIndex].snapshot)); stageIndex < end;
         ++stageIndex)
        stages_[stageIndex].snapshot = nullptr;
}

void Inspector::measure(Stage& stage, const StageAnalysis& analysis, bool isNew) {
    if (!baseline_)
        baseline_.emplace(analysis);
    coverages_.push_back(isNew ? std::make_shared<const Coverage>(baseline_->measure(analysis)) : coverages_.back());
    if (stage.kind == Stage::Kind::Failed)
        return;
    stage.lineCoverage = coverages_.back()->lines;
    stage.variableCoverage = coverages_.back()->variables;
    stage.variableInstances = coverages_.back()->instancesWithRecords;
}

Inspection Inspector::inspection() const {
    Inspection result;
    Trace& trace = result.trace;
    result.analyses = analyses_;
    trace.stages = stages_;
    trace.restoreSnapshot = [analyses = analyses_](Index stageIndex) {
        const SharedAnalysis analysis = analyses[stageIndex];
        // It holds the analysis, so that whoever asks again is given the same snapshot.
        return std::shared_ptr<const Snapshot>(analysis, &analysis->snapshot);
    };
    if (!baseline_)
        return result;
    blame_.addTo(trace);
    trace.variables = baseline_->instances();
    for (std::size_t row = 0; row < trace.variables.size(); ++row)
        for (const auto& coverage : coverages_)
            trace.variables[row].coverage.push_back(coverage->ofInstance[row]);
    const UnmetNeeds first = unmetNeedsOf(*stages_.front().snapshot);
    const UnmetNeeds last = unmetNeedsOf(*stages_.back().snapshot);
    for (const Check& check : allChecks()) {
        if (check.isDeep())
            continue;
        std::string reason = whyNotChecked(check, check.needs == Check::Validator ? last : first);
        if (reason.empty() && check.when > Check::When::AtInput && stages_.size() == 1)
            reason = "no pass ran";
        if (!reason.empty())
            trace.skippedChecks.push_back({std::string(check.id), reason});
    }
    return result;
}

} // namespace passlens
