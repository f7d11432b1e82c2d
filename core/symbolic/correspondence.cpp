#include "core/symbolic/correspondence.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace passlens::symbolic {
namespace {

const Instruction& instructionAt(const SymbolicRun& run, const ProgramPoint& point) {
    return run.stage.snapshot.instructions[point.instruction];
}

Hash executionKeyOf(const SymbolicRun& run, const ProgramPoint& point) {
    return hashOf(point.place, instructionAt(run, point).location.at.column, instructionAt(run, point).operation);
}

/// Unless that leaves none.
template <typename Predicate>
void keepOnly(std::vector<Index>& candidates, const Predicate& isWanted) {
    if (candidates.size() > 1 && std::ranges::any_of(candidates, isWanted))
        std::erase_if(candidates, [&](Index each) { return !isWanted(each); });
}

} // namespace

Correspondence::Correspondence(const Program& earlierProgram, Start earlierStart, const Program& laterProgram,
                               Start laterStart, const std::unordered_set<Hash>& confirmed)
    : laterLoops_(laterProgram.loops) {
    Guidance guidance;
    const auto run = [&guidance](const Program& program, Start start, SymbolicRun::Side side) {
        return std::make_unique<SymbolicRun>(program.runnable, program.loops, start.function, start.path, side,
                                             guidance);
    };
    later = run(laterProgram, laterStart, SymbolicRun::Side::Optimised);
    if (!guidance.writtenObjects.empty()) // A load may have come before the first store that says so.
        later = run(laterProgram, laterStart, SymbolicRun::Side::Optimised);
    earlier = run(earlierProgram, earlierStart, SymbolicRun::Side::Unoptimised);
    numbers = std::make_unique<ValueNumbers>(earlier->machine.graph, later->machine.graph);
    indexValues();
    if (std::unordered_map<Value, Value> assumed = assumptionsFrom(confirmed); !assumed.empty()) {
        numbers = std::make_unique<ValueNumbers>(earlier->machine.graph, later->machine.graph, std::move(assumed));
        indexValues();
    }
    matchPoints();
}

void Correspondence::indexValues() {
    exactNumbers_ = {};
    earlierAlgebraicNumbers_.clear();
    occurrences_.clear();
    for (const Definition& definition : earlier->definitions) {
        for (const Value scalar : definition.scalars) {
            exactNumbers_[0].insert(numbers->earlier(scalar).exact);
            earlierAlgebraicNumbers_.insert(numbers->earlier(scalar).algebraic);
        }
    }
    for (Index definition = 0; definition < count(later->definitions); ++definition) {
        const std::vector<Value>& scalars = later->definitions[definition].scalars;
        for (Index scalar = 0; scalar < count(scalars); ++scalar) {
            exactNumbers_[1].insert(numbers->later(scalars[scalar]).exact);
            occurrences_[numbers->later(scalars[scalar]).algebraic].push_back({definition, scalar});
        }
    }
}

std::unordered_map<Value, Value> Correspondence::assumptionsFrom(const std::unordered_set<Hash>& confirmed) const {
    std::unordered_map<Hash, std::array<std::vector<Index>, 2>> definitionsOfKey;
    for (const SymbolicRun* run : {earlier.get(), later.get()})
        for (const ProgramPoint& point : run->points)
            if (point.definition != kNone && confirmed.contains(executionKeyOf(*run, point)))
                definitionsOfKey[executionKeyOf(*run, point)]
                    .at(run == earlier.get() ? 0 : 1)
                    .push_back(point.definition);
    std::map<Value, std::pair<Value, bool>> candidates; // With whether the runs have seen this very component.
    for (const auto& [olds, news] : definitionsOfKey | std::views::values) {
        for (std::size_t turn = 0; olds.size() == news.size() && turn < olds.size(); ++turn) {
            const std::vector<Value>& was = earlier->definitions[olds[turn]].scalars;
            const std::vector<Value>& is = later->definitions[news[turn]].scalars;
            for (std::size_t at = 0; was.size() == is.size() && at < is.size(); ++at)
                if (later->machine.graph[is[at]].kind == Node::Kind::Operation &&
                    earlier->machine.graph[was[at]].kind == Node::Kind::Operation &&
                    !earlierAlgebraicNumbers_.contains(numbers->later(is[at]).algebraic) &&
                    !occurrences_.contains(numbers->earlier(was[at]).algebraic))
                    candidates.try_emplace(is[at], was[at], at == 0);
        }
    }
    std::unordered_map<Value, Value> assumed;
    for (const auto& [is, candidate] : candidates)
        if (const auto& [was, wasSeen] = candidate; wasSeen || hasSameInputs(was, is, assumed))
            assumed.emplace(is, was);
    return assumed;
}

/// Whether the later value is arithmetic on nothing but constants and what the earlier one is computed from. A
/// component that nothing reads may be computed from anything.
bool Correspondence::hasSameInputs(Value earlierValue, Value laterValue,
                                   const std::unordered_map<Value, Value>& assumed) const {
    constexpr int kDeepest = 4;
    std::unordered_set<Hash> inputs;
    const auto collect = [&](const auto& self, Value value, int depth) -> void {
        inputs.insert(numbers->earlier(value).algebraic);
        if (const Node& node = earlier->machine.graph[value]; depth > 0 && node.kind == Node::Kind::Operation)
            for (const Value operand : node.operands)
                self(self, operand, depth - 1);
    };
    collect(collect, earlierValue, kDeepest);
    const auto isMadeOfInputs = [&](const auto& self, Value value, int depth) -> bool {
        const Node& node = later->machine.graph[value];
        const auto same = assumed.find(value);
        return node.kind == Node::Kind::Constant ||
               inputs.contains(
                   (same == assumed.end() ? numbers->later(value) : numbers->earlier(same->second)).algebraic) ||
               (depth > 0 && node.kind == Node::Kind::Operation &&
                std::ranges::all_of(node.operands, [&](Value operand) { return self(self, operand, depth - 1); }));
    };
    return isMadeOfInputs(isMadeOfInputs, laterValue, kDeepest);
}

bool Correspondence::isSame(Value earlierValue, Value laterValue) const {
    const ValueNumber was = numbers->earlier(earlierValue);
    const ValueNumber is = numbers->later(laterValue);
    // Where a module has both forms, as it has under `precise`, they are not meant to be equal.
    return was.exact == is.exact || (was.algebraic == is.algebraic && !exactNumbers_[0].contains(is.exact) &&
                                     !exactNumbers_[1].contains(was.exact));
}

bool Correspondence::isMadeOfEarlierValues(Value laterValue, int depth) const {
    const Node& node = later->machine.graph[laterValue];
    return node.kind == Node::Kind::Constant ||
           earlierAlgebraicNumbers_.contains(numbers->later(laterValue).algebraic) ||
           (depth > 0 && node.kind == Node::Kind::Operation && node.code <= Operation::Code::Multiply &&
            isMadeOfEarlierValues(node.operands[0], depth - 1) && isMadeOfEarlierValues(node.operands[1], depth - 1));
}

std::span<const Correspondence::Occurrence> Correspondence::occurrencesOf(Value earlierValue) const {
    const auto found = occurrences_.find(numbers->earlier(earlierValue).algebraic);
    return found == occurrences_.end() ? std::span<const Occurrence>() : found->second;
}

bool Correspondence::isAvailable(const Definition& definition, Index instruction) const {
    const StageAnalysis& stage = later->stage;
    const Index from = stage.snapshot.instructions[definition.instruction].block;
    const Index to = stage.snapshot.instructions[instruction].block;
    return (from == to ? definition.instruction < instruction : stage.flow.dominates(from, to)) &&
           laterLoops_.contains(definition.loop, to) &&
           (definition.leftLoop == kNone || !laterLoops_.contains(definition.leftLoop, to));
}

/// Keeps those that are most like the point.
std::vector<Index> Correspondence::narrowed(std::vector<Index> candidates, const ProgramPoint& point) const {
    const std::vector<ProgramPoint>& points = earlier->points;
    const Instruction& instruction = instructionAt(*later, point);
    keepOnly(candidates, [&](Index each) { return points[each].loop == point.loop; });
    keepOnly(candidates,
             [&](Index each) { return numbers->earlier(points[each].reach).matches(numbers->later(point.reach)); });
    keepOnly(candidates,
             [&](Index each) { return instructionAt(*earlier, points[each]).operation == instruction.operation; });
    keepOnly(candidates, [&](Index each) {
        return instructionAt(*earlier, points[each]).location.at.column == instruction.location.at.column;
    });
    return candidates;
}

/// In a loop that is unrolled, each iteration visits the line, and several may compute one value. A match that could be
/// with another of them is left open.
void Correspondence::matchByOutcome(const PointsByPlace& ofPlace) {
    const std::vector<ProgramPoint>& olds = earlier->points;
    const std::vector<ProgramPoint>& news = later->points;
    PointsByPlace ofOutcome;
    for (Index point = 0; point < count(olds); ++point)
        if (olds[point].outcome != kUndefined)
            ofOutcome[mix(olds[point].place, numbers->earlier(olds[point].outcome).algebraic)].push_back(point);
    const auto outcomeOf = [&](const ProgramPoint& point) {
        return mix(point.place, numbers->later(point.outcome).algebraic);
    };
    std::unordered_map<Hash, std::size_t> repeats;
    for (const ProgramPoint& point : news)
        ++repeats[mix(outcomeOf(point), executionKeyOf(*later, point))];
    std::unordered_map<Hash, Index> lastOfPlace;
    for (std::size_t at = 0; at < news.size(); ++at) {
        const ProgramPoint& point = news[at];
        const auto equal = ofOutcome.find(outcomeOf(point));
        const auto doesTheSame = [&](Index each) {
            return instructionAt(*earlier, olds[each]).operation == instructionAt(*later, point).operation;
        };
        // Another visit may only read the value that this one computes.
        if (equal == ofOutcome.end() || (std::ranges::none_of(equal->second, doesTheSame) &&
                                         std::ranges::any_of(ofPlace.at(point.place), doesTheSame)))
            continue;
        const std::vector<Index> candidates = narrowed(equal->second, point);
        if (olds[candidates.front()].visit != olds[candidates.back()].visit &&
            candidates.size() != repeats[mix(outcomeOf(point), executionKeyOf(*later, point))])
            continue;
        Index& last = lastOfPlace.try_emplace(point.place, kNone).first->second;
        if (const auto next = std::ranges::upper_bound(candidates, last); next != candidates.end())
            originals[at] = {last = *next};
        else if (olds[candidates.back()].visit == olds[last].visit)
            originals[at] = {last = candidates.back()};
    }
}

/// A point is first matched by the value that it computes. One that has none, or has been rewritten, is in the same
/// visit of its line as its neighbours are.
void Correspondence::matchPoints() {
    const std::vector<ProgramPoint>& olds = earlier->points;
    const std::vector<ProgramPoint>& news = later->points;
    PointsByPlace ofPlace;
    for (Index point = 0; point < count(olds); ++point)
        ofPlace[olds[point].place].push_back(point);
    originals.resize(news.size());
    matchByOutcome(ofPlace);
    for (std::size_t point = 0; point < news.size(); ++point) {
        if (!originals[point].empty())
            continue;
        const bool follows =
            point > 0 && news[point - 1].visit == news[point].visit && originals[point - 1].size() == 1;
        std::size_t neighbour = follows ? point - 1 : point;
        while (neighbour < news.size() && news[neighbour].visit == news[point].visit && originals[neighbour].empty())
            ++neighbour;
        std::vector<Index> candidates = ofPlace[news[point].place];
        const bool isJump = !instructionAt(*later, news[point]).isExecutable();
        if (neighbour < news.size() && news[neighbour].visit == news[point].visit && !isJump) {
            const Index known = originals[neighbour].front();
            std::erase_if(candidates, [&](Index each) {
                return olds[each].visit != olds[known].visit || (follows ? each < known : each > known);
            });
        }
        candidates = narrowed(std::move(candidates), news[point]);
        if (!candidates.empty() && olds[candidates.front()].visit == olds[candidates.back()].visit)
            candidates.resize(1);
        originals[point] = std::move(candidates);
    }
}

} // namespace passlens::symbolic
