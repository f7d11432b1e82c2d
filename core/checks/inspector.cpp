#include "core/checks/inspector.h"

#include <algorithm>

namespace passlens {
namespace {

bool applies(const Check& check, const CheckInput& input) {
    using enum Check::When;
    const Stage::Kind kind = input.stage.kind;
    if (check.when == EveryStage)
        return kind != Stage::Kind::Failed && whyNotChecked(check, input.now.snapshot).empty();
    const bool isItsKind = (check.when == AfterPass && kind == Stage::Kind::Pass && !input.stage.isRealResult) ||
                           (check.when == AfterReload && kind == Stage::Kind::Reload) ||
                           (check.when == AfterFailure && kind == Stage::Kind::Failed);
    return isItsKind && whyNotChecked(check, input.before->snapshot).empty();
}

/// A finding about an instruction that an earlier check has called an error joins that one's group.
void shareCauses(Observations& fresh, Stage::Kind kind) {
    std::map<std::uint32_t, std::string> causeAt;
    for (Observation& observation : fresh) {
        Finding& finding = observation.finding;
        const auto known = observation.subject.size == 0 ? causeAt.end() : causeAt.find(observation.subject.offset);
        if (kind == Stage::Kind::Reload && finding.severity != Severity::Error)
            finding.cause = "round-trip-loss";
        else if (known != causeAt.end())
            finding.cause = known->second;
        else if (finding.severity == Severity::Error && observation.subject.size != 0)
            causeAt.emplace(observation.subject.offset, finding.cause);
    }
}

/// An order that depends on neither ids nor the order of functions.
auto sourceOrder(const Observation& observation) {
    const Finding& finding = observation.finding;
    return std::tie(finding.file, finding.line, finding.inlinedAt, finding.column, finding.variable, finding.message);
}

} // namespace

void Inspector::add(Stage stage) {
    const StageAnalysis* previous = analyses_.empty() ? nullptr : analyses_.back().get();
    const bool isNew = stage.snapshot != nullptr;
    std::shared_ptr<const StageAnalysis> analysis =
        isNew ? std::make_shared<const StageAnalysis>(stage.snapshot, previous) : analyses_.back();
    if (stage.kind == Stage::Kind::Reload && analysis->fingerprint.everything == previous->fingerprint.everything)
        return;
    stage.snapshot = analysis->shared;
    stage.changed = previous == nullptr || analysis->fingerprint.everything != previous->fingerprint.everything;
    stage.number = stages_.empty() ? 0 : stages_.back().number + static_cast<Index>(stage.kind != Stage::Kind::Reload);
    measure(stage, *analysis, isNew);
    stages_.push_back(std::move(stage));
    analyses_.push_back(analysis);
    if (isNew || stages_.back().kind == Stage::Kind::Failed)
        runChecks({stages_.back(), *analysis, previous});
    if (isNew)
        updateHealing(*analysis);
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

void Inspector::runChecks(const CheckInput& input) {
    const Index stageIndex = count(stages_) - 1;
    const Index first = count(findings_);
    Observations fresh;
    for (const Check& check : allChecks()) {
        if (!applies(check, input))
            continue;
        Observations observations = check.run(input);
        std::ranges::stable_sort(observations, {}, sourceOrder);
        for (Observation& observation : observations) {
            const auto [entry, isNew] =
                findingOfIdentity_.try_emplace({check.id, observation.identity}, first + count(fresh));
            if (!isNew) {
                if (entry->second < first)
                    findings_[entry->second].lastSeen = stageIndex;
                continue;
            }
            Finding& finding = observation.finding;
            finding.check = check.id;
            finding.priority = static_cast<Index>(&check - allChecks().data());
            finding.stageIndex = stageIndex;
            finding.stage = input.stage.number;
            finding.pass = input.stage.pass;
            if (finding.cause.empty())
                finding.cause = check.id;
            fresh.push_back(std::move(observation));
        }
    }
    shareCauses(fresh, input.stage.kind);
    for (Observation& observation : fresh)
        findings_.push_back({std::move(observation.finding), std::move(observation.persists), stageIndex});
}

void Inspector::updateHealing(const StageAnalysis& analysis) {
    const Index stageIndex = count(stages_) - 1;
    for (Tracked& tracked : findings_) {
        // What was removed on request takes its faults with it.
        const bool isMoot = stages_.back().work == Stage::Work::Removes &&
                            !whyNotChecked(allChecks()[tracked.finding.priority], analysis.snapshot).empty();
        if (tracked.lastSeen == stageIndex ||
            (!isMoot && tracked.persists && !tracked.finding.healedAt && tracked.persists(analysis)))
            tracked.finding.healedAt.reset();
        else if (!tracked.finding.healedAt)
            tracked.finding.healedAt = stageIndex;
    }
}

Inspection Inspector::inspection() const {
    Inspection result;
    Trace& trace = result.trace;
    result.analyses = analyses_;
    trace.stages = stages_;
    if (!baseline_)
        return result;
    for (const Tracked& tracked : findings_) {
        Finding& finding = trace.findings.emplace_back(tracked.finding);
        // An invalid state that exists only in mid-pipeline reaches nobody.
        if (finding.check == "invalid-module" && finding.healedAt)
            finding.severity = Severity::Note;
    }
    trace.groups = groupByCause(trace.findings);
    trace.variables = baseline_->instances();
    for (std::size_t row = 0; row < trace.variables.size(); ++row)
        for (const auto& coverage : coverages_)
            trace.variables[row].coverage.push_back(coverage->ofInstance[row]);
    for (const Check& check : allChecks()) {
        if (check.isDeep())
            continue;
        std::string reason =
            whyNotChecked(check, *stages_[check.needs == Check::Needs::Validator ? stages_.size() - 1 : 0].snapshot);
        if (reason.empty() && check.when != Check::When::EveryStage && stages_.size() == 1)
            reason = "no pass ran";
        if (!reason.empty())
            trace.skippedChecks.push_back({std::string(check.id), reason});
    }
    return result;
}

} // namespace passlens
