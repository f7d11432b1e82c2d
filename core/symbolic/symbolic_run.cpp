#include "core/symbolic/symbolic_run.h"

#include <algorithm>

namespace passlens::symbolic {
namespace {

using Code = Operation::Code;
using Role = Instruction::Role;

constexpr std::int64_t kMostSteps = 8'000'000;
/// Past either of these, the rest of a loop is summarised.
constexpr Index kMostIterations = 1024;
constexpr std::int64_t kMostStepsForUnrolling = 1'000'000;

Hash nameOfFunction(const StageAnalysis& stage, Index function) {
    const Function& named = stage.snapshot.functions[function];
    return named.description == kNone ? hashOf(named.name) : stage.keys.scope(named.description);
}

} // namespace

SymbolicRun::SymbolicRun(const stepper::Runnable& runnable, const Loops& loops, Index function, Index path, Side side,
                         Guidance& guidance)
    : stage(*runnable.stage), machine(runnable, loops, hashOf(side), guidance.writtenObjects),
      executable_(*runnable.executable), loops_(loops), side_(side), guidance_(guidance), calls_(stage, path),
      arriving_(stage.snapshot.blocks.size()) {
    if (!loops.isReducible)
        throw TooComplex("it has a loop that can be entered in two places");
    machine.start(function);
    runFunction(function);
}

void SymbolicRun::runFunction(Index function) {
    if (std::ranges::count(running_, function) > 0 || running_.size() > kDeepestNesting / 10)
        throw TooComplex("its calls are recursive, or nested too deeply");
    const std::vector<Index>& members = loops_.membersOfFunction[function];
    running_.push_back(function);
    regions_.push_back({kNone, regions_.empty() ? 0 : regions_.back().name});
    if (!members.empty())
        send({members.front(), machine.reach, machine.cells.keep(machine.state)});
    runMembers(members);
    join(regions_.back().exits);
    regions_.pop_back();
    running_.pop_back();
}

void SymbolicRun::runMembers(const std::vector<Index>& members) {
    for (const Index block : members) {
        join(std::exchange(arriving_[block], {}));
        if (machine.reach == kFalse)
            continue;
        if (loops_.ofBlock[block] == regions_.back().loop)
            runBlock(block);
        else
            runLoop(loops_.ofBlock[block]);
    }
}

void SymbolicRun::join(const std::vector<Edge>& edges) {
    ValueGraph& graph = machine.graph;
    machine.reach = kFalse;
    for (const Edge& edge : edges)
        machine.reach = graph.either(machine.reach, edge.condition);
    if (edges.empty())
        return;
    machine.state = edges.back().state;
    for (const Edge& edge : std::span(edges).first(edges.size() - 1)) {
        const Value condition = graph.assuming(machine.reach, edge.condition);
        for (const Index cell : machine.cells.differences(edge.state, machine.state))
            machine.cells.set(
                machine.state, cell,
                graph.select(condition, machine.cells.get(edge.state, cell), machine.cells.get(machine.state, cell)));
    }
}

void SymbolicRun::runBlock(Index block) {
    const Snapshot& snapshot = stage.snapshot;
    const Block& range = snapshot.blocks[block];
    steps_ += range.end - range.begin;
    if (steps_ > kMostSteps)
        throw TooComplex(concat("it has more than ", kMostSteps, " instructions, once all calls are inlined"));
    visitPlace_ = 0;
    for (Index index = range.begin; index < range.end && machine.reach != kFalse; ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        const Hash place = calls_.placeOf(index, instruction.location.at);
        const Index path = calls_.pathOf(stage.frames.ofInstruction[index]);
        const bool isStop = path != kNone && snapshot.canStopAt(instruction, instruction.location);
        const std::size_t point = points.size();
        if (isStop) {
            visits_ += static_cast<Index>(std::exchange(visitPlace_, place) != place);
            points.push_back(
                {index, path, place, visits_, regions_.back().name, machine.reach, machine.cells.keep(machine.state)});
        }
        runInstruction(index, place);
        Value outcome = kUndefined;
        if (const Operand& result = executable_.results[index];
            result.shape != kNone && instruction.role != Role::Record) {
            std::vector<Value>& scalars =
                definitions.emplace_back(Definition{index, {}, loops_.ofBlock[block]}).scalars;
            for (Register at = 0; at < executable_.shapes[result.shape].scalars; ++at)
                scalars.push_back(machine.read(result.first + at));
            outcome = scalars.empty() ? outcome : scalars.front();
            if (isStop)
                points[point].definition = count(definitions) - 1;
        }
        for (const Operation& operation : isStop ? machine.operationsOf(index) : std::span<const Operation>())
            if (outcome == kUndefined && (operation.code == Code::Store || operation.code == Code::JumpIf))
                outcome = machine.read(operation.code == Code::Store ? operation.b : operation.a);
        if (isStop)
            points[point].outcome = outcome;
    }
    if (machine.reach != kFalse)
        branch(range.end - 1);
}

void SymbolicRun::runInstruction(Index instruction, Hash place) {
    machine.perform(instruction, place);
    const std::span<const Operation> operations = machine.operationsOf(instruction);
    if (operations.empty() || operations.back().code != Code::Call)
        return;
    const Operation& call = operations.back();
    const Index callee = stage.snapshot.instructions[call.detail].function;
    if (side_ == Side::Optimised)
        guidance_.keptCalls.insert(nameOfFunction(stage, callee));
    if (guidance_.keptCalls.contains(nameOfFunction(stage, callee))) {
        machine.performOpaquely(call, instruction, place);
        return;
    }
    calls_.enter(instruction);
    runFunction(callee);
    calls_.leave();
    machine.receive(call);
    visitPlace_ = 0;
}

void SymbolicRun::branch(Index instruction) {
    ValueGraph& graph = machine.graph;
    const Instruction& last = stage.snapshot.instructions[instruction];
    const State state = machine.cells.keep(machine.state);
    const Value reach = machine.reach;
    Value untaken = kTrue;
    bool isConstant = true;
    bool mayExit = false;
    for (const Operation& operation : machine.operationsOf(instruction)) {
        if (operation.code != Code::Jump && operation.code != Code::JumpIf && operation.code != Code::Return)
            continue;
        machine.state = state;
        machine.reach = reach;
        const Value condition = operation.code == Code::JumpIf ? graph.asCondition(machine.read(operation.a)) : kTrue;
        const Index target =
            operation.code == Code::Return ? kNone : stage.snapshot.instructions[operation.detail].block;
        isConstant = isConstant && graph.isConstant(condition);
        mayExit = mayExit || target == kNone || !loops_.contains(regions_.back().loop, target);
        machine.reach = graph.both(reach, graph.both(untaken, condition));
        untaken = graph.both(untaken, graph.opposite(condition));
        if (machine.reach == kFalse)
            continue;
        if (target == kNone)
            machine.leave(last.function, operation);
        else
            machine.passTo(target, last.block);
        send({target, machine.reach, machine.cells.keep(machine.state)});
    }
    regions_.back().hasConstantExit = regions_.back().hasConstantExit || (isConstant && mayExit);
}

void SymbolicRun::send(const Edge& edge) {
    Region& region = regions_.back();
    if (edge.target == kNone || !loops_.contains(region.loop, edge.target))
        region.exits.push_back(edge);
    else if (region.loop != kNone && loops_.all[region.loop].header == edge.target)
        region.backEdges.push_back(edge);
    else
        arriving_[edge.target].push_back(edge);
}

bool SymbolicRun::leaves(Index loop, Index block) const {
    return loops_.ofBlock[block] == loop &&
           std::ranges::any_of(stage.snapshot.blocks[block].successors,
                               [&](Index next) { return !loops_.contains(loop, next); });
}

bool SymbolicRun::isRotatedLater(Index loop, Hash name) {
    const Loop& shape = loops_.all[loop];
    const auto testOf = [&](Index block) {
        const Index last = stage.snapshot.blocks[block].end - 1;
        const Instruction& branch = stage.snapshot.instructions[last];
        const bool isTest = leaves(loop, block) && stage.snapshot.canStopAt(branch, branch.location) &&
                            calls_.pathOf(stage.frames.ofInstruction[last]) != kNone;
        return isTest ? mix(name, calls_.placeOf(last, branch.location.at)) : 0;
    };
    if (side_ == Side::Optimised) {
        for (const Index latch : shape.latches)
            guidance_.bottomTests.insert(testOf(latch));
        return false;
    }
    return machine.reach != kFalse && testOf(shape.header) != 0 &&
           guidance_.bottomTests.contains(testOf(shape.header)) &&
           std::ranges::none_of(shape.latches, [&](Index latch) { return leaves(loop, latch); });
}

Hash SymbolicRun::nameOf(Index loop) {
    const Snapshot& snapshot = stage.snapshot;
    // Rotating a loop moves its first exit to its latch.
    std::vector<Index> blocks = loops_.all[loop].latches;
    if (const auto exiting =
            std::ranges::find_if(loops_.all[loop].members, [&](Index block) { return leaves(loop, block); });
        exiting != loops_.all[loop].members.end())
        blocks.insert(blocks.begin(), *exiting);
    Hash name = 0;
    for (const Index block : blocks) {
        Index last = snapshot.blocks[block].end - 1;
        while (last > snapshot.blocks[block].begin && snapshot.instructions[last].location.at.line == 0)
            --last;
        const Position& at = snapshot.instructions[last].location.at;
        const Hash place = at.line == 0 && side_ == Side::Optimised ? hashOf(loop) : calls_.placeOf(last, at);
        if (side_ == Side::Optimised)
            guidance_.loopNames.emplace(place, name == 0 ? place : name);
        if (const auto known = guidance_.loopNames.find(place); name == 0 && known != guidance_.loopNames.end())
            name = known->second;
    }
    // Two loops on one line, one inside the other.
    while (name != 0 && std::ranges::count(regions_, name, &Region::name) > 0)
        name = mix(name, 1);
    return name;
}

SymbolicRun::Region SymbolicRun::iterate(Index loop, Hash name) {
    regions_.push_back({loop, name});
    arriving_[loops_.all[loop].header] = {{kNone, machine.reach, machine.cells.keep(machine.state)}};
    runMembers(loops_.all[loop].members);
    Region region = std::move(regions_.back());
    regions_.pop_back();
    join(region.backEdges);
    return region;
}

void SymbolicRun::runLoop(Index loop) {
    const Hash name = nameOf(loop);
    for (Index iteration = 0; name == 0 && iteration < kMostIterations && steps_ < kMostStepsForUnrolling;
         ++iteration) {
        const Region region = iterate(loop, regions_.back().name);
        for (const Edge& exit : region.exits)
            send(exit);
        if (machine.reach == kFalse)
            return;
        if (!region.hasConstantExit)
            break;
    }
    summarise(loop, name == 0 ? hashOf("deleted", loop) : name);
}

void SymbolicRun::summarise(Index loop, Hash name) {
    ValueGraph& graph = machine.graph;
    CellStore& cells = machine.cells;
    const Edge entry{kNone, machine.reach, cells.keep(machine.state)};
    const std::array sizes{points.size(), definitions.size(), machine.effectCount()};
    const Index header = stage.snapshot.blocks[loops_.all[loop].header].begin;
    std::set<Index>& carried = carriedCells_[{calls_.placeOf(header + 1, {}), loop}];
    SummarisedLoop summary{name, ++machine.loopDepth};
    Region region;
    State top = 0;
    for (bool hasGrown = true; std::exchange(hasGrown, false);) {
        points.resize(sizes[0]);
        definitions.resize(sizes[1]);
        machine.forgetEffects(sizes[2]);
        machine.state = entry.state;
        machine.reach = entry.condition;
        for (const Index cell : carried)
            cells.set(machine.state, cell, graph.carried(summary, cells.get(entry.state, cell)));
        top = cells.keep(machine.state);
        region = iterate(loop, name);
        for (const Index cell : machine.reach == kFalse ? std::vector<Index>{} : cells.differences(top, machine.state))
            hasGrown = carried.insert(cell).second || hasGrown;
    }
    --machine.loopDepth;
    std::vector<Value> carriedValues;
    for (const Index cell : carried)
        graph.setNext(carriedValues.emplace_back(cells.get(top, cell)),
                      cells.get(machine.reach == kFalse ? top : machine.state, cell));

    graph.setRepeats(summary, entry.condition, graph.assuming(entry.condition, machine.reach));
    if (isRotatedLater(loop, name)) {
        graph.rotate(summary, entry.condition, carriedValues);
        // The test then sees what the iteration has left.
        const Index test = stage.snapshot.blocks[loops_.all[loop].header].end - 1;
        for (ProgramPoint& point : std::span(points).subspan(sizes[0])) {
            point.state = cells.keep(machine.state);
            if (point.instruction == test)
                break;
        }
    }
    const Value ends = graph.both(entry.condition, graph.opposite(machine.reach));
    for (Edge& exit : region.exits) {
        exit.condition = graph.both(entry.condition,
                                    graph.asCondition(graph.afterLoop(summary, graph.assuming(ends, exit.condition))));
        for (const Index cell : cells.differences(entry.state, cells.keep(exit.state)))
            cells.set(exit.state, cell, graph.afterLoop(summary, cells.get(exit.state, cell)));
        cells.keep(exit.state);
        send(exit);
    }
    for (std::size_t at = sizes[1], end = definitions.size(); side_ == Side::Optimised && at < end; ++at) {
        if (definitions[at].loop != loop)
            continue;
        Definition after{definitions[at].instruction, {}, loops_.all[loop].parent, loop};
        for (const Value scalar : definitions[at].scalars)
            after.scalars.push_back(graph.afterLoop(summary, scalar));
        definitions.push_back(std::move(after));
    }
}

} // namespace passlens::symbolic
