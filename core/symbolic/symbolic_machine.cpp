#include "core/symbolic/symbolic_machine.h"

#include "core/exec/shapes.h"

#include <algorithm>

namespace passlens::symbolic {
namespace {

using Code = Operation::Code;
using Role = Instruction::Role;

/// A run of registers.
struct Registers {
    Register first = 0;
    std::uint64_t size = 0;
};

Registers registersOf(const Executable& executable, const Operand& operand) {
    return {operand.first, operand.shape == kNone ? 0 : executable.shapes[operand.shape].scalars};
}

std::array<Registers, 3> registersReadBy(const Executable& executable, const Operation& operation) {
    const auto& [code, type, from, result, a, b, c, detail] = operation;
    if (code == Code::Copy || code == Code::CopyIfFrom || code == Code::Return)
        return {{{a, detail}}};
    if (code == Code::Store)
        return {{{a, 1}, {b, executable.shapes[detail].scalars}}};
    if (code >= Code::Sample && code <= Code::Write)
        return {{{a, 1}, {b, 4}, {c, 1}}};
    if (code >= Code::Jump || code == Code::LoopMerge)
        return {{{a, 1}}};
    return {{{a, 1}, {b, 1}, {c, code == Code::Offset || code == Code::Binding ? 0U : 1U}}};
}

} // namespace

SymbolicMachine::SymbolicMachine(const stepper::Runnable& runnable, const Loops& loops, Hash salt,
                                 std::set<Hash>& written)
    : stage_(*runnable.stage), executable_(*runnable.executable), decoder_(stage_.snapshot, false),
      memory_(executable_, salt, graph, cells, written), registers_(executable_.registerCount + 1, kUndefined),
      cellOfRegister_(registers_.size(), kNone), variables_(stage_.variables.instances.size()),
      cellsOfFunction_(stage_.snapshot.functions.size()), localsOfFunction_(stage_.snapshot.functions.size()) {
    for (const Constant& constant : executable_.constants) {
        const stepper::Address address = stepper::Address::of(constant.bits);
        if (constant.isDefined)
            registers_[constant.place] = address.object < executable_.objects.size() && address.binding == 0
                                             ? graph.address(address)
                                             : graph.constant(constant.bits);
    }
    findRegistersThatNeedCells(loops);
    std::vector<bool> isOfFunction(executable_.objects.size());
    for (Index index = 0; index < count(stage_.snapshot.instructions); ++index) {
        for (const Operation& operation : operationsOf(index)) {
            if (operation.code != Code::Forget || memory_.objectAt(registers_[operation.a]) == kNone)
                continue;
            isOfFunction[memory_.objectAt(registers_[operation.a])] = true;
            localsOfFunction_[stage_.snapshot.instructions[index].function].push_back(registers_[operation.a]);
        }
    }
    for (std::uint32_t object = 0; object < executable_.objects.size(); ++object)
        if (const Object::Kind kind = executable_.objects[object].kind;
            !isOfFunction[object] && (kind == Object::Kind::Local || kind == Object::Kind::Output))
            globals_.push_back(graph.address({object}));
}

std::span<const Operation> SymbolicMachine::operationsOf(Index instruction) const {
    return std::span(executable_.operations)
        .subspan(executable_.starts[instruction],
                 executable_.starts[instruction + 1] - executable_.starts[instruction]);
}

void SymbolicMachine::findRegistersThatNeedCells(const Loops& loops) {
    const std::vector<Instruction>& instructions = stage_.snapshot.instructions;
    std::vector<Index> loopOfRegister(registers_.size(), kNone);
    for (Index index = 0; index < count(instructions); ++index) {
        const Registers result = registersOf(executable_, executable_.results[index]);
        if (instructions[index].block != kNone && instructions[index].role != Role::Record &&
            instructions[index].role != Role::Storage)
            std::fill_n(loopOfRegister.begin() + result.first, result.size, loops.ofBlock[instructions[index].block]);
    }
    const auto giveCell = [&](Register place, Index user) {
        if (cellOfRegister_[place] == kNone)
            cellOfRegister_[place] = allocate(instructions[user].function, 1);
    };
    const auto noteUse = [&](Registers used, Index user) {
        for (Register place = used.first; place < used.first + used.size && instructions[user].block != kNone; ++place)
            if (loopOfRegister[place] != kNone && !loops.contains(loopOfRegister[place], instructions[user].block))
                giveCell(place, user);
    };
    for (Index index = 0; index < count(instructions); ++index) {
        if (instructions[index].role == Role::Record)
            noteUse(registersOf(executable_, executable_.results[index]), index);
        for (const Operation& operation : operationsOf(index)) {
            const bool isOfPhi = operation.code == Code::CopyIfFrom;
            for (const Registers used : registersReadBy(executable_, operation))
                noteUse(used, isOfPhi ? static_cast<Index>(operation.b) : index);
            for (Register at = 0; isOfPhi && at < operation.detail; ++at)
                giveCell(operation.result + at, index);
        }
    }
    for (const Approximation& approximation : executable_.approximations)
        for (const Operand& operand : approximation.operands)
            noteUse(registersOf(executable_, operand), approximation.instruction);
}

Index SymbolicMachine::allocate(Index function, std::int64_t number) {
    const Index first = cells.allocate(number);
    for (Index cell = first; cell < first + number; ++cell)
        cellsOfFunction_[function].push_back(cell);
    return first;
}

Value SymbolicMachine::read(Register place) {
    const Value value = cellOfRegister_[place] == kNone ? registers_[place] : cells.get(state, cellOfRegister_[place]);
    // An optimiser gives a phi an undefined operand for a path on which nothing will use it.
    return graph[value].hasUndefinedLeaf ? graph.assuming(reach, value) : value;
}

void SymbolicMachine::write(Register place, Value value) {
    registers_[place] = value;
    if (cellOfRegister_[place] != kNone)
        cells.set(state, cellOfRegister_[place], value);
}

void SymbolicMachine::start(Index function) {
    for (const Operation& operation : std::span(executable_.operations).first(executable_.starts.front()))
        perform(operation);
    const Function& started = stage_.snapshot.functions[function];
    if (started.begin == executable_.entry) {
        // In DXC's high-level IR, the inputs are read into the parameters.
        for (Index index = started.begin; index < started.end; ++index)
            if (stage_.snapshot.instructions[index].role == Role::Parameter)
                perform(index, 0);
        return;
    }
    for (const Value global : globals_)
        memory_.clobber(state, global, global);
    Index position = 0;
    for (Index index = started.begin; index < started.end; ++index) {
        const Registers parameter = registersOf(executable_, executable_.results[index]);
        for (Register at = 0; stage_.snapshot.instructions[index].role == Role::Parameter && at < parameter.size; ++at)
            write(parameter.first + at, graph.function(hashOf("parameter", started.signature, position++)));
    }
}

void SymbolicMachine::perform(Index instruction, Hash place) {
    const Role role = stage_.snapshot.instructions[instruction].role;
    if (role == Role::Record)
        bind(instruction);
    const auto approximation =
        std::ranges::lower_bound(executable_.approximations, instruction, {}, &Approximation::instruction);
    const bool isApproximate =
        approximation != executable_.approximations.end() && approximation->instruction == instruction;
    std::vector<Value> inputs;
    for (const Operation& operation : operationsOf(instruction)) {
        if (isApproximate &&
            (operation.code == Code::Load || operation.code == Code::Sample || operation.code == Code::Fetch))
            inputs = {memory_.contentsOf(state, read(operation.a))};
        perform(operation);
        for (Register at = 0; role == Role::Phi && operation.code == Code::Copy && at < operation.detail; ++at)
            write(operation.a + at, kUndefined); // So that later joins need not merge it.
    }
    if (isApproximate)
        approximate(*approximation, std::move(inputs), place);
}

void SymbolicMachine::perform(const Operation& operation) {
    const auto& [code, type, from, result, a, b, c, detail] = operation;
    Register at = 0;
    if (code <= Code::Binding) {
        write(result, graph.compute(operation, read(a), read(b), code >= Code::Offset ? kFalse : read(c)));
    } else if (code == Code::Copy) {
        for (; at < detail; ++at)
            write(result + at, read(a + at));
    } else if (code == Code::Load || code == Code::Store) {
        stepper::forEachScalar(
            executable_.shapes, static_cast<Index>(detail), [&](Numeric scalar, std::uint64_t offset, auto) {
                if (operation.code == Code::Load)
                    write(operation.result + at++, memory_.load(state, read(operation.a), offset, scalar));
                else
                    memory_.store(state, read(operation.a), offset, scalar, read(operation.b + at++));
            });
    } else if (code == Code::Forget) {
        memory_.forget(state, read(a));
    } else if (code == Code::CopyBytes) {
        copyBytes(operation);
    } else if (code == Code::Length) {
        write(result, graph.function(hashOf("length", detail), {read(a)}));
    } else if (code == Code::Sample || code == Code::Fetch) {
        write(result,
              graph.function(hashOf(code, detail, type.bits), {read(a), read(b), read(b + 1), read(b + 2), read(b + 3),
                                                               memory_.contentsOf(state, read(a))}));
    } else if (code == Code::Write) {
        memory_.clobber(state, read(a), read(c));
    }
}

void SymbolicMachine::copyBytes(const Operation& operation) {
    const Value target = read(operation.a);
    const Value source = read(operation.b);
    const Value size = read(operation.c);
    if (graph[target].kind != Node::Kind::Address || !graph.isConstant(size) ||
        graph[size].literal > kMostScalars * 4) {
        memory_.clobber(state, target,
                        graph.function(hashOf("copy"), {target, size, source, memory_.contentsOf(state, source)}));
        return;
    }
    const stepper::Address start = stepper::Address::of(graph[target].literal);
    const stepper::Shapes& shapes = executable_.shapes;
    for (std::uint64_t offset = 0; offset < graph[size].literal; ++offset)
        if (const auto leaf = stepper::leafAt(shapes, executable_.objects[start.object].shape, start.offset + offset);
            leaf && leaf->offset == start.offset + offset)
            memory_.store(state, target, offset, leaf->type, memory_.load(state, source, offset, leaf->type));
}

void SymbolicMachine::approximate(const Approximation& approximation, std::vector<Value> inputs, Hash place) {
    using Kind = Approximation::Kind;
    std::vector<Value> addresses;
    for (const Operand& operand : approximation.operands) {
        Register at = operand.first;
        if (operand.shape != kNone)
            stepper::forEachScalar(executable_.shapes, operand.shape, [&](Numeric type, auto, auto) {
                inputs.push_back(read(at++));
                if (type == kAddress && approximation.kind == Kind::Unknown)
                    addresses.push_back(inputs.back());
            });
    }
    for (const Value address : addresses)
        inputs.push_back(memory_.contentsOf(state, address));
    Value effect = graph.function(approximation.operation, inputs);
    if (approximation.kind != Kind::Pure) {
        effect = graph.function(place, std::array{effect, reach}, loopDepth);
        while (!knownEffects_.insert(effect).second)
            effect = graph.function(hashOf("again"), {effect});
        effects_.push_back(effect);
    }
    const Registers result = registersOf(executable_, executable_.results[approximation.instruction]);
    for (Register at = 0; at < result.size; ++at)
        write(result.first + at, graph.function(hashOf("result", at), {effect}));
    for (const Value address : addresses)
        memory_.clobber(state, address, effect);
    if (approximation.kind == Kind::Unknown || (approximation.kind == Kind::Convergent && result.size == 0))
        memory_.synchronise(state);
}

void SymbolicMachine::forgetEffects(std::size_t from) {
    for (const Value effect : std::span(effects_).subspan(from))
        knownEffects_.erase(effect);
    effects_.resize(from);
}

void SymbolicMachine::performOpaquely(const Operation& call, Index instruction, Hash place) {
    const Snapshot& snapshot = stage_.snapshot;
    const Function& callee = snapshot.functions[snapshot.instructions[call.detail].function];
    Approximation approximation{instruction, Approximation::Kind::Unknown, hashOf(callee.name)};
    for (Index index = callee.begin; index < callee.end; ++index)
        if (snapshot.instructions[index].role == Role::Parameter)
            approximation.operands.push_back(executable_.results[index]);
    std::vector<Value> inputs;
    for (const Value global : globals_)
        inputs.push_back(memory_.contentsOf(state, global));
    approximate(approximation, std::move(inputs), place);
    for (const Value global : globals_)
        memory_.clobber(state, global, effects_.back());
}

void SymbolicMachine::passTo(Index block, Index from) {
    const std::vector<Block>& blocks = stage_.snapshot.blocks;
    for (const Operation& operation : operationsOf(blocks[block].begin))
        for (Register at = 0; operation.code == Code::CopyIfFrom && std::cmp_equal(operation.b, blocks[from].begin) &&
                              at < operation.detail;
             ++at)
            write(operation.result + at, read(operation.a + at));
}

void SymbolicMachine::leave(Index function, const Operation& result) {
    for (Register at = 0; at < result.detail; ++at) {
        if (at == resultCells_.size())
            resultCells_.push_back(cells.allocate(1));
        cells.set(state, resultCells_[at], read(result.a + at));
    }
    for (const Index cell : cellsOfFunction_[function])
        cells.set(state, cell, kUndefined);
    for (const Value address : localsOfFunction_[function])
        memory_.forget(state, address);
}

void SymbolicMachine::receive(const Operation& call) {
    for (Register at = 0; at < std::min<std::size_t>(call.c, resultCells_.size()); ++at) {
        write(call.result + at, cells.get(state, resultCells_[at]));
        cells.set(state, resultCells_[at], kUndefined);
    }
}

std::vector<std::pair<Value, Numeric>> SymbolicMachine::scalarsNamedBy(const Record& record, std::size_t size) {
    const Operand& operand = executable_.results[record.instruction];
    const bool isMemory = record.binding == Record::Binding::Memory;
    const Index shape = isMemory ? operand.pointee : operand.shape;
    std::vector<std::pair<Value, Numeric>> scalars;
    if (operand.shape == kNone || shape == kNone || executable_.shapes[shape].scalars > kMostScalars)
        return scalars;
    stepper::forEachScalar(executable_.shapes, shape, [&](Numeric type, std::uint64_t offset, auto) {
        Value value = read(operand.first + (isMemory ? 0 : scalars.size()));
        if (const Index cell = isMemory ? memory_.cellAt(value, offset, type) : kNone; cell != kNone) {
            value = graph.cell(cell);
        } else if (isMemory) {
            const Index object = memory_.objectAt(value);
            value = object != kNone && executable_.objects[object].kind == Object::Kind::Image
                        ? memory_.load(state, value, offset, type)
                        : kUnknown;
        }
        scalars.emplace_back(value, type);
    });
    if (const std::optional<Derivation>& derivation = record.derivation; derivation && !scalars.empty()) {
        auto& [value, type] = scalars.front();
        if (derivation->negates)
            value = graph.compute({Code::Subtract, type, type}, kFalse, value, kFalse);
        if (derivation->addend != 0)
            value = graph.compute({Code::Add, type, type}, value,
                                  graph.constant(stepper::truncated(derivation->addend, type.bits)), kFalse);
        scalars.erase(scalars.begin(),
                      scalars.begin() + std::min<std::size_t>(derivation->offsetBits / type.bits, scalars.size()));
    }
    // A dx.op result has four components and a status, whatever the variable's size.
    if (record.derivation || (!isMemory && executable_.shapes[shape].fields.size() == 5 && scalars.size() == 5))
        scalars.resize(std::min(size, scalars.size()));
    scalars.resize(scalars.size() == size ? size : 0);
    return scalars;
}

void SymbolicMachine::bind(Index instruction) {
    const Index index = stage_.snapshot.instructions[instruction].detail;
    const Record& record = stage_.snapshot.records[index];
    const Index instance = stage_.variables.ofRecord[index];
    const bool isEmpty = record.binding == Record::Binding::Nothing;
    if (instance == kNone || (isEmpty && record.isWholeLifetime) || decoder_.sizeOf(record.variable) > kMostScalars)
        return;
    VariableCells& variable = variables_[instance];
    if (variable.first == kNone)
        variable = {allocate(stage_.variables.instances[instance].function, decoder_.sizeOf(record.variable)),
                    std::vector<Numeric>(decoder_.sizeOf(record.variable))};
    const std::vector<Index>& positions = decoder_.positionsOf(index);
    const auto scalars = isEmpty || !decoder_.isReadable(index) ? std::vector<std::pair<Value, Numeric>>{}
                                                                : scalarsNamedBy(record, positions.size());
    for (std::size_t at = 0; at < positions.size(); ++at) {
        cells.set(state, variable.first + positions[at], scalars.empty() ? kUnknown : scalars[at].first);
        if (!scalars.empty())
            variable.types[positions[at]] = scalars[at].second;
    }
}

std::vector<HeldValue> SymbolicMachine::variableIn(State when, Index instance) const {
    const VariableCells& variable = variables_[instance];
    std::vector<HeldValue> held;
    held.reserve(variable.types.size());
    for (Index at = 0; at < count(variable.types); ++at) {
        Index cell = variable.first + at;
        if (const Node& node = graph[cells.get(when, cell)]; node.kind == Node::Kind::Cell)
            cell = static_cast<Index>(node.literal);
        held.push_back({cells.get(when, cell), cell, variable.types[at]});
    }
    return held;
}

std::vector<HeldValue> SymbolicMachine::globalIn(State when, std::string_view name) {
    std::vector<HeldValue> held;
    if (std::ranges::count(executable_.globals, name, &GlobalStorage::name) != 1)
        return held;
    const Operand& address = std::ranges::find(executable_.globals, name, &GlobalStorage::name)->address;
    if (address.pointee != kNone && executable_.shapes[address.pointee].scalars <= kMostScalars)
        stepper::forEachScalar(executable_.shapes, address.pointee, [&](Numeric type, std::uint64_t offset, auto) {
            const Index cell = memory_.cellAt(registers_[address.first], offset, type);
            held.push_back({cell == kNone ? kUnknown : cells.get(when, cell), cell, type});
        });
    return held;
}

} // namespace passlens::symbolic
