#include "core/analysis/coverage.h"

#include <algorithm>

namespace passlens {
namespace {

std::vector<bool> reachableFunctions(const Snapshot& snapshot) {
    std::vector<Index> pending;
    for (Index function = 0; function < count(snapshot.functions); ++function)
        if (!snapshot.functions[function].entryName.empty())
            pending.push_back(function);
    std::vector<bool> reachable(snapshot.functions.size(), pending.empty());
    while (!pending.empty()) {
        const Index function = pending.back();
        pending.pop_back();
        if (reachable[function])
            continue;
        reachable[function] = true;
        for (Index index = snapshot.functions[function].begin; index < snapshot.functions[function].end; ++index)
            if (const Instruction& call = snapshot.instructions[index];
                call.role == Instruction::Role::Call && call.detail != kNone)
                pending.push_back(call.detail);
    }
    return reachable;
}

} // namespace

std::unordered_set<Hash> linesWithCode(const StageAnalysis& stage) {
    const std::vector<bool> reachable = reachableFunctions(stage.snapshot);
    std::unordered_set<Hash> lines;
    for (const Instruction& instruction : stage.snapshot.instructions)
        if (instruction.isExecutable() && instruction.location.at.line != 0 && reachable[instruction.function])
            lines.insert(stage.keys.line(instruction.location.at));
    return lines;
}

CoverageBaseline::LineShares CoverageBaseline::sharesOf(const StageAnalysis& stage, const Instance& instance) {
    LineShares shares;
    if (instance.records.empty())
        return shares;
    for (const CodeRun& run : stage.frames.all[instance.frame].runs) {
        if (!stage.isInScope(instance, run))
            continue;
        std::int64_t located = 0;
        for (const Slot& slot : instance.slots)
            located += slot.at(run.begin).located() ? slot.range.size : 0;
        if (located > 0)
            shares.emplace_back(stage.keys.line(run.at),
                                static_cast<float>(located) / static_cast<float>(instance.slots.back().range.end()));
    }
    // A line that is visited several times counts by its best visit.
    std::ranges::sort(shares, [](const auto& one, const auto& other) {
        return std::tie(one.first, other.second) < std::tie(other.first, one.second);
    });
    const auto repeats = std::ranges::unique(shares, {}, &LineShares::value_type::first);
    shares.erase(repeats.begin(), repeats.end());
    return shares;
}

CoverageBaseline::CoverageBaseline(const StageAnalysis& first) : lines_(linesWithCode(first)) {
    const Snapshot& snapshot = first.snapshot;
    std::vector<std::shared_ptr<const LineShares>> sharesOfInstance(first.variables.instances.size());
    std::unordered_set<Hash> seen;
    for (Index path = 0; path < count(first.calls.paths()); ++path) {
        if (!first.calls.paths()[path].reachable)
            continue;
        std::vector<Index> locals = first.variables.ofFrame[first.calls.paths()[path].frame];
        const auto variableOf = [&](Index instance) -> const Variable& {
            return snapshot.variables[first.variables.instances[instance].variable];
        };
        std::ranges::stable_sort(locals, {}, [&](Index instance) {
            return std::pair(variableOf(instance).declared.line, variableOf(instance).declared.column);
        });
        const std::string calls = describePath(snapshot, first.frames, first.calls, path);
        for (const Index instance : locals) {
            const Hash id = first.instanceId(instance, path);
            if (variableOf(instance).generated || !seen.insert(id).second)
                continue;
            if (!sharesOfInstance[instance])
                sharesOfInstance[instance] = std::make_shared<const LineShares>(
                    sharesOf(first, first.variables.instances[first.findInstance(id)]));
            const Variable& variable = variableOf(instance);
            instances_.push_back({id,
                                  variable.name,
                                  snapshot.functionNameOf(variable.scope),
                                  calls,
                                  snapshot.pathOf(variable.declared.file),
                                  variable.declared.line,
                                  {}});
            shares_.push_back(sharesOfInstance[instance]);
        }
    }
}

Coverage CoverageBaseline::measure(const StageAnalysis& stage) const {
    Coverage coverage;
    if (!lines_.empty()) {
        const auto kept =
            std::ranges::count_if(linesWithCode(stage), [this](Hash line) { return lines_.contains(line); });
        coverage.lines = static_cast<double>(kept) / static_cast<double>(lines_.size());
    }
    std::vector<std::unique_ptr<LineShares>> sharesOfInstance(stage.variables.instances.size());
    double keptTotal = 0;
    double total = 0;
    for (std::size_t row = 0; row < instances_.size(); ++row) {
        const Index instance = stage.findInstance(instances_[row].id);
        if (instance != kNone && !sharesOfInstance[instance])
            sharesOfInstance[instance] =
                std::make_unique<LineShares>(sharesOf(stage, stage.variables.instances[instance]));
        double kept = 0;
        double whole = 0;
        for (const auto& [line, share] : *shares_[row]) {
            whole += share;
            if (instance == kNone)
                continue;
            const LineShares& now = *sharesOfInstance[instance];
            if (const auto found = std::ranges::lower_bound(now, line, {}, &LineShares::value_type::first);
                found != now.end() && found->first == line)
                kept += std::min(share, found->second);
        }
        // A variable that is set on its scope's last line has no line to lose: it counts while it has a location at
        // all.
        const bool located =
            instance != kNone && std::ranges::any_of(stage.variables.instances[instance].slots, &Slot::hasLocation);
        coverage.ofInstance.push_back(whole > 0 ? static_cast<float>(kept / whole) : static_cast<float>(located));
        keptTotal += kept;
        total += whole;
    }
    if (total > 0)
        coverage.variables = keptTotal / total;
    for (const Instance& instance : stage.variables.instances)
        if (instance.frame != kNone && !instance.records.empty())
            coverage.instancesWithRecords += static_cast<Index>(std::ranges::count_if(
                stage.calls.pathsOf(instance.frame), [&](Index path) { return stage.calls.paths()[path].reachable; }));
    return coverage;
}

} // namespace passlens
