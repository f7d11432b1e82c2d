#include "core/driver/deep_checks.h"

#include "core/checks/running/run_observation.h"
#include "core/debugger/debuggee.h"
#include "core/debugger/seeds.h"
#include "core/driver/reruns.h"
#include "core/driver/values/values_file.h"

#include <algorithm>
#include <future>
#include <list>
#include <set>

namespace passlens::deep {
namespace {

using stepper::Debugger;
using stepper::Runnable;

constexpr Index kMostSeeds = 6;

void addFinding(Trace& trace, std::string_view check, Finding finding) {
    finding.check = check;
    // What a user has seen go wrong leads, and what is not the module's fault comes last.
    finding.priority = check == kWrongValue ? -1 : static_cast<Index>(findCheck(check) - allChecks().data());
    finding.stage = trace.stages[finding.stageIndex].number;
    finding.pass = trace.stages[finding.stageIndex].pass;
    finding.cause = finding.cause.empty() ? finding.check : finding.cause;
    trace.findings.insert(std::ranges::upper_bound(trace.findings, finding.stageIndex, {}, &Finding::stageIndex),
                          std::move(finding));
    trace.groups = groupByCause(trace.findings);
}

/// Turns observations into findings, each at the first stage that shows it.
class RunFindings {
public:
    void add(Index stageIndex, std::vector<RunObservation> observations, bool followsGap) {
        std::ranges::stable_sort(observations, {}, [](const RunObservation& each) { return each.finding.severity; });
        std::map<Hash, Index> findingOfSubject;
        std::set<Index> seen;
        for (RunObservation& observation : observations) {
            if (!findingOfIdentity_.contains(observation.identity)) {
                const auto [entry, isNew] = findingOfSubject.try_emplace(observation.subject, count(findings));
                observation.finding.stageIndex = stageIndex;
                observation.finding.mayBeOlder = followsGap;
                if (isNew)
                    findings.push_back(std::move(observation.finding));
                findingOfIdentity_[observation.identity] = entry->second;
            }
            seen.insert(findingOfIdentity_[observation.identity]);
        }
        for (Index index = 0; index < count(findings); ++index)
            findings[index].healedAt =
                seen.contains(index) ? std::nullopt : std::optional(findings[index].healedAt.value_or(stageIndex));
    }

    std::vector<Finding> findings;

private:
    std::map<Hash, Index> findingOfIdentity_;
};

class RunningChecks {
public:
    RunningChecks(Inspection& inspection, const Limits& limits, stepper::Inputs inputs, const std::stop_token& stop)
        : trace_(inspection.trace), inputs_(std::move(inputs)), stop_(stop),
          stageIndices_(stagesThatDiffer(inspection)), runnables_(inspection, stageIndices_, limits, stop) {}

    void run() {
        const auto first = chooseReference();
        if (first == stageIndices_.end())
            return;
        for (auto stageIndex = first; stageIndex != stageIndices_.end() && !stop_.stop_requested(); ++stageIndex)
            examine(*stageIndex, stageIndex == first);
        for (Finding& finding : wrongValues_.findings) {
            finding.message.insert(0, concat("after ", trace_.stages[finding.stageIndex].pass, ", "));
            addFinding(trace_, kWrongValue, std::move(finding));
        }
        // Nobody debugs a stage in mid-pipeline.
        for (Finding& finding : mismatches_.findings)
            if (!finding.healedAt)
                addFinding(trace_, kDebuggerMismatch, std::move(finding));
        if (const std::string reason = whyUnread(Debugger::RenderDoc, *trace_.stages[stageIndices_.back()].snapshot);
            !reason.empty())
            skip(kDebuggerMismatch, reason);
        if (!hasCompared_)
            skip(kWrongValue, std::next(first) == stageIndices_.end() ? "there is no earlier stage to say what is right"
                                                                      : "no later stage has the same outputs");
    }

private:
    static std::vector<Index> stagesThatDiffer(const Inspection& inspection) {
        std::vector<Index> stageIndices;
        for (Index stageIndex = 0; stageIndex < count(inspection.analyses); ++stageIndex)
            if (inspection.trace.stages[stageIndex].changed &&
                inspection.analyses[stageIndex]->snapshot.debugLevel == DebugLevel::Full)
                stageIndices.push_back(stageIndex);
        return stageIndices;
    }

    void skip(std::string_view check, std::string reason) {
        trace_.skippedChecks.push_back({std::string(check), std::move(reason)});
    }

    /// The first stage that can be run says what is right.
    std::vector<Index>::const_iterator chooseReference() {
        std::string whyNot = "the module describes no variables";
        for (auto stageIndex = stageIndices_.begin(); stageIndex != stageIndices_.end(); ++stageIndex) {
            const Runnable runnable = runnables_[*stageIndex];
            if (!runnable.executable->whyNot.empty()) {
                whyNot = "the interpreter does not support " + runnable.executable->whyNot;
                continue;
            }
            if (!inputs_.path.empty() && inputs_.reference == nullptr)
                placeValues(inputs_, runnable);
            const stepper::SeedChoice choice = chooseSeeds(runnable, inputs_, kMostSeeds);
            for (stepper::Inputs inputs = inputs_; const std::uint32_t seed : choice.seeds) {
                inputs.seed = seed;
                references_.emplace_back(runnable, inputs);
            }
            trace_.runs = {trace_.stages[*stageIndex].number, choice.seeds, choice.unreached};
            if (!choice.ending.isComplete())
                trace_.info.remarks.push_back(concat("Every run ends early, and nothing past that point was checked: ",
                                                     describe(choice.ending, runnable.stage->snapshot), '.'));
            return stageIndex;
        }
        skip(kWrongValue, whyNot);
        skip(kDebuggerMismatch, whyNot);
        return stageIndices_.end();
    }

    void examine(Index stageIndex, bool isReference) {
        const Runnable runnable = isReference ? references_.front().runnable : runnables_[stageIndex];
        std::vector<RunObservation> wrong;
        std::vector<RunObservation> misread;
        std::string disagreement;
        bool hasVerdict = false;
        for (Reference& reference : references_) {
            if (!isReference) {
                const History history(runnable, reference.inputs);
                if (const std::string difference = reference.disagreementWith(history); !difference.empty()) {
                    disagreement = concat("with seed ", reference.inputs.seed, ", ", difference);
                    continue;
                }
                std::ranges::move(reference.findWrongValues(*runnable.stage, history), std::back_inserter(wrong));
            }
            hasVerdict = true;
            for (const Debugger debugger : {Debugger::RenderDoc, Debugger::Pix})
                if (reads(debugger, runnable.stage->snapshot))
                    std::ranges::move(findMismatches(runnable, reference.inputs, debugger),
                                      std::back_inserter(misread));
        }
        if (!disagreement.empty() && !std::exchange(hasRemarked_, true))
            trace_.info.remarks.push_back(
                concat("The run of ", describe(trace_.stages[stageIndex]), " does not end like that of stage ",
                       trace_.runs.value_or(Runs{}).stage, ": ", disagreement, ". Such a run yields no verdict."));
        // Where the module is wrong, the debugger is not to blame.
        std::erase_if(misread, [&](const RunObservation& one) {
            return std::ranges::any_of(wrong, [&](const RunObservation& other) {
                return one.finding.variableId == other.finding.variableId && one.finding.line == other.finding.line;
            });
        });
        if (hasVerdict) {
            wrongValues_.add(stageIndex, std::move(wrong), followsGap_);
            mismatches_.add(stageIndex, std::move(misread), followsGap_);
        }
        hasCompared_ = hasCompared_ || (hasVerdict && !isReference);
        followsGap_ = !disagreement.empty();
    }

    Trace& trace_;
    stepper::Inputs inputs_;
    const std::stop_token& stop_;
    const std::vector<Index> stageIndices_;
    const Runnables runnables_;
    std::list<Reference> references_;
    RunFindings wrongValues_;
    RunFindings mismatches_;
    bool followsGap_ = false;
    bool hasRemarked_ = false;
    bool hasCompared_ = false;
};

} // namespace

void checkByRunning(Inspection& inspection, const Limits& limits, const stepper::Inputs& inputs,
                    const std::stop_token& stop) {
    RunningChecks(inspection, limits, inputs, stop).run();
}

void runDeepChecks(Inspection& inspection, const Request& request, const stepper::Inputs& inputs,
                   const std::stop_token& stop) {
    // The reruns mostly wait for the worker, and read a copy that does not change under them.
    auto reruns = std::async(std::launch::async, [&request, &stop, given = inspection] {
        return std::array{std::pair(kDebugChangesCode, checkDebugChangesCode(given, request, stop)),
                          std::pair(kNondeterministic, checkNondeterministic(given, request, stop))};
    });
    checkByRunning(inspection, request.limits, inputs, stop);
    for (auto& [name, result] : reruns.get()) {
        if (result.finding)
            addFinding(inspection.trace, name, std::move(*result.finding));
        if (!result.whyNot.empty())
            inspection.trace.skippedChecks.push_back({std::string(name), result.whyNot});
    }
}

} // namespace passlens::deep
