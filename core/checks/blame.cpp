#include "core/checks/blame.h"

#include <algorithm>

namespace passlens {
namespace {

/// An order that depends on neither ids nor the order of functions.
auto sourceOrder(const Observation& observation) {
    const Finding& finding = observation.finding;
    return std::tie(finding.file, finding.line, finding.inlinedAt, finding.column, finding.variable, finding.message);
}

/// A finding about an instruction that an earlier check has called an error joins that one's group.
void shareCause(Finding& finding, TextSpan subject, std::map<std::uint32_t, std::string>& causeAt) {
    if (subject.size != 0 && causeAt.contains(subject.offset))
        finding.cause = causeAt.at(subject.offset);
    else if (subject.size != 0 && finding.severity == Severity::Error)
        causeAt.emplace(subject.offset, finding.cause);
}

/// Its run is of this stage, so the finding moves here.
void reword(Finding& finding, Finding better, Index stageIndex) {
    better.check = finding.check;
    better.priority = finding.priority;
    better.stageIndex = stageIndex;
    finding = std::move(better);
}

} // namespace

void Blame::observe(Index stageIndex, CheckInput input, const std::vector<const Check*>& checks, bool followsGap) {
    Observations earlier;
    input.earlier = &earlier;
    std::map<std::uint32_t, std::string> causeAt;
    for (const Check* check : checks) {
        Observations observations = check->run(input);
        if (!check->isDeep()) // Those have the order of their run.
            std::ranges::stable_sort(observations, {}, sourceOrder);
        std::map<Hash, Index> findingOfGroup;
        for (const Observation& observation : observations) {
            if (std::ranges::any_of(causes_, [&](const auto& cause) {
                    return !findings_[cause.first].finding.healedAt && cause.second(check->id, observation.finding);
                }))
                continue;
            const auto [known, isNew] = findingOfIdentity_.try_emplace({check, observation.identity}, count(findings_));
            if (isNew && observation.group != 0)
                known->second = findingOfGroup.try_emplace(observation.group, known->second).first->second;
            if (known->second < count(findings_)) {
                Tracked& tracked = findings_[known->second];
                if (std::exchange(tracked.lastSeen, stageIndex) != stageIndex && observation.supersedes)
                    reword(tracked.finding, observation.finding, stageIndex);
                continue;
            }
            Finding& finding =
                findings_.emplace_back(Tracked{check, observation.finding, observation.persists, stageIndex}).finding;
            if (observation.explains)
                causes_.emplace_back(count(findings_) - 1, observation.explains);
            finding.check = check->id;
            finding.revision = std::max(finding.revision, check->revision);
            finding.priority = static_cast<Index>(check - allChecks().data());
            finding.stageIndex = observation.since.value_or(stageIndex);
            finding.mayBeOlder = finding.mayBeOlder || followsGap;
            if (finding.cause.empty())
                finding.cause = check->id;
            if (input.stage.kind == Stage::Kind::Reload && finding.severity != Severity::Error && !check->isDeep())
                finding.cause = "round-trip-loss";
            else
                shareCause(finding, observation.subject, causeAt);
        }
        std::ranges::move(observations, std::back_inserter(earlier));
    }
}

void Blame::heal(Index stageIndex, const Stage& stage, const StageAnalysis& analysis) {
    // What was removed on request takes its faults with it.
    const UnmetNeeds removed = stage.work == Stage::Work::Removes ? unmetNeedsOf(analysis.snapshot) : UnmetNeeds{};
    for (Tracked& tracked : findings_) {
        const bool mayPersist = !tracked.finding.healedAt && whyNotChecked(*tracked.check, removed).empty();
        if (tracked.lastSeen == stageIndex ||
            (mayPersist &&
             (tracked.persists ? tracked.persists(analysis) : tracked.check->when == Check::When::AtInput)))
            tracked.finding.healedAt.reset();
        else if (!tracked.finding.healedAt)
            tracked.finding.healedAt = stageIndex;
    }
}

void Blame::addTo(Trace& trace) const {
    for (const Tracked& tracked : findings_) {
        const Check::IfHealed fate = tracked.finding.healedAt ? tracked.check->ifHealed : Check::IfHealed::Stays;
        if (fate == Check::IfHealed::Goes)
            continue;
        Finding& finding = trace.findings.emplace_back(tracked.finding);
        finding.stage = trace.stages[finding.stageIndex].number;
        finding.pass = trace.stages[finding.stageIndex].pass;
        if (fate == Check::IfHealed::BecomesNote)
            finding.severity = Severity::Note;
    }
    std::ranges::stable_sort(trace.findings, {}, &Finding::stageIndex);
    trace.groups = groupByCause(trace.findings);
}

} // namespace passlens
