#include "core/analysis/coverage.h"

#include <algorithm>

namespace passlens {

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
    const bool isFinished = snapshot.debugLevel == DebugLevel::Full && looksOptimised(snapshot);
    if (isFinished)
        addLinesOfSource(first);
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
        const std::size_t firstRow = instances_.size();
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
        if (isFinished)
            addVariablesOfSource(first, path, firstRow);
    }
}

/// The statements that have no code, in the functions that have some.
void CoverageBaseline::addLinesOfSource(const StageAnalysis& first) {
    const SyntaxTree& tree = first.source.tree();
    const CodeByLine code(first.snapshot, first.source);
    std::set<const Declaration*> functions;
    for (const CallPath& path : first.calls.paths())
        if (path.reachable)
            functions.insert(first.source.functionOf(first.frames.all[path.frame].scope));
    for (const Statement& statement : tree.statements) {
        const LineRange lines = tree.linesOf(statement.expression);
        if (statement.owner != kNone && functions.contains(&tree.declarations[statement.owner]) &&
            first.source.isEmbedded(lines.file) && !tree.isUncertain({lines.file, lines.first}) &&
            code.on(lines).empty())
            lines_.insert(first.keys.line(first.source.inSnapshot({lines.file, lines.first})));
    }
}

/// Each variable that the source reads counts whole, on every line with code from where it is first set.
void CoverageBaseline::addVariablesOfSource(const StageAnalysis& first, Index path, std::size_t firstRow) {
    const SyntaxTree& tree = first.source.tree();
    const Frame& frame = first.frames.all[first.calls.paths()[path].frame];
    const Declaration* const function = first.source.functionOf(frame.scope);
    if (function == nullptr || !first.source.isEmbedded(tree.positionOf(*function).file))
        return;
    const std::size_t endRow = instances_.size();
    for (const Index child : function->children) {
        const Declaration& variable = tree.declarations[child];
        const std::span<const Index> uses = tree.usesOf(variable);
        if (!variable.isVariable() || variable.isUncertain || uses.empty() ||
            tree.mentions(variable.specifiers, "static"))
            continue;
        const bool startsSet = variable.kind == Declaration::Kind::Parameter
                                   ? !tree.mentions(variable.specifiers, "out")
                                   : !variable.initialiser.empty();
        const LineRange setting =
            tree.linesOf(startsSet ? variable.tokens : tree.statements[tree.uses[uses.front()].statement].expression);
        const LineRange scope = tree.linesOf(variable.scope);
        auto shares = std::make_shared<LineShares>();
        for (const CodeRun& run : frame.runs)
            if (scope.holds(first.source.inTree(run.at)) && run.at.line > setting.last)
                shares->emplace_back(first.keys.line(run.at), 1.0F);
        std::ranges::sort(*shares);
        shares->erase(std::ranges::unique(*shares).begin(), shares->end());
        const Position declared = first.source.inSnapshot(tree.positionOf(variable));
        std::size_t row = firstRow;
        while (
            row < endRow &&
            first.source.declarationOf(
                first.snapshot.variables[first.variables.instances[first.findInstance(instances_[row].id)].variable]) !=
                &variable)
            ++row;
        if (row < endRow) {
            shares_[row] = std::move(shares);
        } else if (std::ranges::count(std::span(instances_).subspan(firstRow, endRow - firstRow), variable.name,
                                      &VariableHistory::name) == 0) {
            instances_.push_back({hashOf(first.calls.paths()[path].id, variable.name, declared.line, declared.column),
                                  std::string(variable.name),
                                  first.snapshot.functionNameOf(frame.scope),
                                  describePath(first.snapshot, first.frames, first.calls, path),
                                  first.snapshot.pathOf(declared.file),
                                  declared.line,
                                  {}});
            shares_.push_back(std::move(shares));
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
