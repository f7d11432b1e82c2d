#include "core/analysis/variable_view.h"

#include "core/analysis/instruction_text.h"

#include <algorithm>

namespace passlens {
namespace {

constexpr std::int64_t kMostPartsShown = 32;
constexpr Index kMostNodesPerVariable = 200;
constexpr std::string_view kWrongScope = "in wrong scope";

/// One variable on one side.
struct ViewedVariable {
    const StageAnalysis* stage = nullptr;
    const Instance* instance = nullptr; ///< Null if it cannot be seen; `absence` then says why.
    Index instruction = kNone;
    std::string absence;

    [[nodiscard]] std::int64_t locatedScalars(const ScalarRange& range) const {
        std::int64_t located = 0;
        for (const Slot& slot : instance == nullptr ? std::span<const Slot>{} : instance->slots)
            if (slot.range.overlaps(range) && slot.at(instruction).located())
                located += std::min(slot.range.end(), range.end()) - std::max(slot.range.first, range.first);
        return located;
    }

    [[nodiscard]] std::string describe(const ScalarRange& range) const {
        if (instance == nullptr)
            return absence;
        std::vector<std::string> texts;
        for (const Slot& slot : instance->slots)
            if (slot.range.overlaps(range))
                if (std::string text = describe(slot.at(instruction), range); std::ranges::count(texts, text) == 0)
                    texts.push_back(std::move(text));
        if (texts.size() == 1)
            return texts.front();
        const std::int64_t located = locatedScalars(range);
        if (located == 0)
            return "no location";
        return located == range.size ? "in pieces" : concat(located, " of ", range.size, " located");
    }

    [[nodiscard]] std::string describe(const PieceState& state, const ScalarRange& range) const {
        const Snapshot& snapshot = stage->snapshot;
        if (state.kind == PieceState::Kind::NoRecord) {
            for (Index record = 0; record < count(snapshot.records); ++record)
                if (snapshot.records[record].variable == instance->variable &&
                    stage->variables.ofRecord[record] == kNone)
                    return std::string(kWrongScope);
            return "no record";
        }
        if (state.kind == PieceState::Kind::NotYetSet)
            return "not yet set";
        if (state.dependsOnPath)
            return state.located() ? "depends on the path taken" : "optimised out on some paths";
        const Record& record = snapshot.records[state.record];
        const ResolvedPiece piece =
            resolvePiece(snapshot.types, snapshot.variables[instance->variable].type, record.piece);
        std::string text = describeBinding(record);
        if (state.kind == PieceState::Kind::Memory)
            text.erase(text.find(" at"), 3); // The column is narrow.
        if (state.located() && !record.piece.repeats.empty()) {
            const std::vector<ScalarRange> chunks =
                chunksOf(snapshot.types, snapshot.variables[instance->variable].type, record.piece);
            const auto chunk =
                std::ranges::find_if(chunks, [&range](const ScalarRange& each) { return each.overlaps(range); });
            text += concat('[', chunk - chunks.begin(), ']');
        } else if (state.located() && piece.range.covers(range) && piece.range != range && piece.type != kNone) {
            text += ' ' + pieceSuffix(snapshot.types, piece.type, {range.first - piece.range.first, range.size});
        }
        return state.somePathsOnly && state.located() ? text + ", if set" : text;
    }
};

using ViewedSides = std::array<ViewedVariable, 2>;

VariableNode nodeFor(const ViewedSides& sides, const Snapshot& snapshot, const Part& part, Hash id, Index& budget) {
    const Types& types = snapshot.types;
    VariableNode node{part.suffix.empty() ? "(base)" : part.suffix,
                      typeNameIn(snapshot.provenance.language, types, part.type),
                      id,
                      {sides[Before].describe(part.range), sides[After].describe(part.range)},
                      false,
                      {}};
    node.lost = sides[After].instruction != kNone &&
                sides[After].locatedScalars(part.range) < sides[Before].locatedScalars(part.range);
    const std::int64_t parts = partCount(types, part.type);
    for (std::int64_t position = 0; position < parts; ++position) {
        if (position == kMostPartsShown || --budget < 0) {
            node.parts.push_back({concat(parts - position, " more"), {}, id, {}, false, {}});
            break;
        }
        Part inner = partOf(types, part.type, position);
        inner.range.first += part.range.first;
        node.parts.push_back(nodeFor(sides, snapshot, inner, id, budget));
    }
    return node;
}

ViewedVariable view(const StageAnalysis* stage, Index instruction, Hash id) {
    if (stage == nullptr || instruction == kNone)
        return {};
    const Index instance = stage->findInstance(id);
    if (instance != kNone && stage->isInScope(stage->variables.instances[instance], instruction))
        return {stage, &stage->variables.instances[instance], instruction, {}};
    const Instruction& here = stage->snapshot.instructions[instruction];
    if (instance != kNone && here.role == Instruction::Role::Record &&
        stage->variables.ofRecord[here.detail] == kNone &&
        stage->snapshot.records[here.detail].variable == stage->variables.instances[instance].variable)
        return {stage, nullptr, instruction, std::string(kWrongScope)};
    if (here.location.scope == kNone)
        return {stage, nullptr, instruction, "no scope here"};
    return {stage, nullptr, instruction, instance == kNone ? "not declared" : "not in scope"};
}

class Lister {
public:
    Lister(const StagePair& pair, const Point& point) : pair_(pair), point_(point) {}

    std::vector<FrameVariables> list() {
        // The side that is deeper in calls goes first, so that the innermost frame does.
        const auto depth = [this](Side side) {
            return point_[side] == kNone ? 0
                                         : stackOf(pair_.side(side)->snapshot,
                                                   pair_.side(side)->snapshot.instructions[point_[side]].location)
                                               .size();
        };
        const std::array order = depth(Before) > depth(After) ? std::array{Before, After} : std::array{After, Before};
        for (const Side side : order)
            if (point_[side] != kNone)
                addFrames(*pair_.side(side), point_[side]);
        FrameVariables globals{"Globals", {}};
        for (const Side side : order)
            if (point_[side] != kNone)
                addGlobals(side, globals);
        frames_.push_back(std::move(globals));
        std::erase_if(frames_, [](const FrameVariables& frame) { return frame.variables.empty(); });
        return std::move(frames_);
    }

private:
    void addFrames(const StageAnalysis& stage, Index instruction) {
        for (Index frame = stage.frames.ofInstruction[instruction]; frame != kNone;
             frame = stage.frames.all[frame].parent) {
            const auto [entry, isNew] =
                listOfPath_.try_emplace(stage.calls.paths()[stage.calls.pathsOf(frame).front()].id, count(frames_));
            if (isNew)
                frames_.push_back({stage.snapshot.scopes[stage.frames.all[frame].scope].name, {}});
            std::vector<Index> instances = stage.variables.ofFrame[frame];
            std::ranges::stable_sort(instances, {}, [&](Index instance) {
                const Position& declared =
                    stage.snapshot.variables[stage.variables.instances[instance].variable].declared;
                return std::pair(declared.line, declared.column);
            });
            for (const Index instance : instances)
                if (stage.isInScope(stage.variables.instances[instance], instruction))
                    add(stage, instance, frames_[entry->second]);
        }
    }

    void add(const StageAnalysis& stage, Index instance, FrameVariables& frame) const {
        const Hash id = stage.instanceId(instance);
        const Variable& variable = stage.snapshot.variables[stage.variables.instances[instance].variable];
        // DXC describes a global made local once for each function that uses it.
        if (std::ranges::any_of(frame.variables, [&](const VariableNode& node) {
                return node.id == id || (!variable.isLocal() && node.name == variable.name);
            }))
            return;
        const ViewedSides sides{view(pair_.side(Before), point_[Before], id),
                                view(pair_.side(After), point_[After], id)};
        Index budget = kMostNodesPerVariable;
        frame.variables.push_back(
            nodeFor(sides, stage.snapshot,
                    {variable.name, variable.type, {0, scalarsOf(stage.snapshot.types, variable.type)}}, id, budget));
    }

    void addGlobals(Side side, FrameVariables& globals) const {
        const StageAnalysis& stage = *pair_.side(side);
        for (Index instance = 0; instance < count(stage.variables.instances); ++instance)
            if (const Instance& each = stage.variables.instances[instance];
                each.frame == kNone && stage.isInScope(each, point_[side]))
                add(stage, instance, globals);
        for (const Variable& variable : stage.snapshot.variables) {
            if (variable.kind != Variable::Kind::Global)
                continue;
            const std::string name =
                variable.name.empty() ? typeName(stage.snapshot.types, variable.type) : variable.name;
            auto node = std::ranges::find(globals.variables, name, &VariableNode::name);
            if (node == globals.variables.end())
                node = globals.variables.insert(
                    node, {name,
                           typeNameIn(stage.snapshot.provenance.language, stage.snapshot.types, variable.type),
                           0,
                           {},
                           false,
                           {}});
            if (node->id == 0)
                node->location[side] = variable.storage.empty() ? "optimised out" : variable.storage;
        }
    }

    const StagePair& pair_;
    Point point_;
    std::vector<FrameVariables> frames_;
    std::unordered_map<Hash, Index> listOfPath_;
};

Liveness livenessInScope(const Instance& instance, Index instruction) {
    const std::int64_t whole = instance.slots.back().range.end();
    const std::int64_t located = ViewedVariable{nullptr, &instance, instruction, {}}.locatedScalars({0, whole});
    if (located == 0)
        return Liveness::Missing;
    return located == whole ? Liveness::Whole : Liveness::Partial;
}

/// `livenessAt` for all executable instructions at once. It changes only where a run of code or a span does.
std::vector<Liveness> livenessOfCode(const StageAnalysis& stage, Hash variable) {
    std::vector<Liveness> liveness(stage.snapshot.instructions.size(), Liveness::OutOfScope);
    const Index found = stage.findInstance(variable);
    if (found == kNone)
        return liveness;
    const Instance& instance = stage.variables.instances[found];
    std::vector<Index> changes{count(liveness)};
    for (const Slot& slot : instance.slots)
        for (const Slot::Span& span : slot.spans)
            changes.insert(changes.end(), {span.begin, span.end});
    std::ranges::sort(changes);
    const auto fill = [&](Index begin, Index end) {
        while (begin < end) {
            const Index next = std::min(*std::ranges::upper_bound(changes, begin), end);
            std::fill(liveness.begin() + begin, liveness.begin() + next, livenessInScope(instance, begin));
            begin = next;
        }
    };
    if (instance.frame == kNone)
        fill(stage.snapshot.functions[instance.function].begin, stage.snapshot.functions[instance.function].end);
    else
        for (const CodeRun& run : stage.frames.all[instance.frame].runs)
            if (stage.isKnownIn(instance, run))
                fill(run.begin, run.end);
    return liveness;
}

} // namespace

Liveness livenessAt(const StageAnalysis& stage, Index instance, Index instruction) {
    const Instance& subject = stage.variables.instances[instance];
    return stage.isInScope(subject, instruction) ? livenessInScope(subject, instruction) : Liveness::OutOfScope;
}

Index rowShowing(const StagePair& pair, Hash variable) {
    std::array<std::vector<Liveness>, 2> ofCode;
    for (const Side side : kSides)
        if (pair.side(side) != nullptr)
            ofCode[side] = livenessOfCode(*pair.side(side), variable);
    Index best = kNone;
    std::tuple most(false, Liveness::OutOfScope, Liveness::OutOfScope);
    for (Index row = 0; row < count(pair.rows()) && !std::get<bool>(most); ++row) {
        const Point& point = pair.rows()[row].instructions;
        const Liveness before = point[Before] == kNone ? Liveness::OutOfScope : ofCode[Before][point[Before]];
        const Liveness after = point[After] == kNone ? Liveness::OutOfScope : ofCode[After][point[After]];
        const bool loses = point[After] != kNone && before > Liveness::Missing && after < before;
        const Side side = point[After] == kNone ? Before : After;
        if (const std::tuple shown(loses, after, before);
            shown > most && pair.side(side)->snapshot.instructions[point[side]].isExecutable()) {
            best = row;
            most = shown;
        }
    }
    return best;
}

std::vector<FrameVariables> variablesAt(const StagePair& pair, const Point& point) {
    return Lister(pair, point).list();
}

Index stageThatLost(const Trace& trace, Hash variable) {
    // Coverage also falls when lines vanish, which is nobody's loss, so a finding is needed as well.
    const auto history = std::ranges::find(trace.variables, variable, &VariableHistory::id);
    const Finding* best = nullptr;
    for (const Finding& finding : trace.findings) {
        const bool coverageFalls = history != trace.variables.end() && finding.stageIndex > 0 &&
                                   history->coverage[finding.stageIndex] < history->coverage[finding.stageIndex - 1];
        const bool isLoss =
            finding.check == "variable-dropped" || (finding.check == "variable-out-of-scope" && coverageFalls);
        if (finding.variableId == variable && isLoss && (best == nullptr || finding.severity < best->severity))
            best = &finding;
    }
    return best == nullptr ? kNone : best->stageIndex;
}

} // namespace passlens
