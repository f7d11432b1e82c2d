#include "core/symbolic/symbolic_memory.h"

#include "core/exec/shapes.h"

#include <algorithm>

namespace passlens::symbolic {
namespace {

using Code = Operation::Code;

/// A larger local has only a version.
constexpr std::uint64_t kMostScalars = 1024;

} // namespace

SymbolicMemory::SymbolicMemory(const Executable& executable, Hash salt, ValueGraph& graph, CellStore& cells,
                               std::set<Hash>& written)
    : executable_(executable), graph_(graph), cells_(cells), written_(written), layouts_(executable.objects.size()),
      barriers_(cells.allocate(1)) {
    std::unordered_map<Hash, Index> uses;
    for (const Object& object : executable.objects) {
        const bool isLocal = object.kind == Object::Kind::Local;
        ++uses[graph.objectNames.emplace_back(
            hashOf(object.kind, object.name, isLocal ? executable.shapes[object.shape].bytes : 0))];
    }
    for (Index object = 0; object < count(executable.objects); ++object)
        if (Hash& name = graph.objectNames[object]; uses[name] > 1)
            name = hashOf(salt, object);
}

SymbolicMemory::Pointer SymbolicMemory::resolve(Value address) const {
    Pointer pointer;
    for (; graph_[address].code == Code::Offset || graph_[address].code == Code::Binding;
         address = graph_[address].operands[0])
        pointer.steps.push_back({graph_[address].operands[1], static_cast<std::uint32_t>(graph_[address].literal),
                                 static_cast<std::uint32_t>(graph_[address].literal >> 32U)});
    if (graph_[address].kind == Node::Kind::Address) {
        const stepper::Address start = stepper::Address::of(graph_[address].literal);
        pointer.object = static_cast<Index>(start.object);
        pointer.offset = start.offset;
    }
    return pointer;
}

const SymbolicMemory::Layout& SymbolicMemory::layoutOf(Index object) {
    Layout& layout = layouts_[object];
    if (layout.firstCell != kNone)
        return layout;
    const Object& stored = executable_.objects[object];
    if (stored.kind == Object::Kind::Local && executable_.shapes[stored.shape].scalars <= kMostScalars)
        stepper::forEachScalar(executable_.shapes, stored.shape, [&](Numeric type, std::uint64_t offset, auto) {
            layout.scalars.emplace_back(offset, type.bytes());
        });
    std::ranges::sort(layout.scalars);
    layout.firstCell = cells_.allocate(std::max(count(layout.scalars), 1));
    return layout;
}

std::vector<Index> SymbolicMemory::cellsAt(const Pointer& pointer, std::uint64_t offset, Numeric type) {
    const Layout& layout = layoutOf(pointer.object);
    std::vector<std::uint64_t> places{pointer.offset + offset};
    for (const Step& step : pointer.steps) {
        std::vector<std::uint64_t> further;
        for (const std::uint64_t place : places)
            for (std::uint64_t index = 0; (step.limit == 0 || index < step.limit) && further.size() <= kMostScalars &&
                                          place + (index * step.stride) <= layout.scalars.back().first;
                 ++index)
                further.push_back(place + (index * step.stride));
        places = std::move(further);
    }
    std::vector<Index> found;
    for (const std::uint64_t place : places) {
        const auto scalar = std::ranges::lower_bound(layout.scalars, std::pair(place, type.bytes()));
        if (scalar == layout.scalars.end() || *scalar != std::pair(place, type.bytes()) || places.size() > kMostScalars)
            return {};
        found.push_back(layout.firstCell + static_cast<Index>(scalar - layout.scalars.begin()));
    }
    return found;
}

Index SymbolicMemory::cellAt(Value address, std::uint64_t offset, Numeric type) {
    const Pointer pointer = resolve(address);
    const std::vector<Index> cells =
        isLocal(pointer.object) && pointer.steps.empty() ? cellsAt(pointer, offset, type) : std::vector<Index>{};
    return cells.empty() ? kNone : cells.front();
}

Value SymbolicMemory::contentsOf(State state, Value address) {
    const Index object = resolve(address).object;
    std::vector<Value> parts;
    if (object == kNone) {
        for (const Value leaf : graph_.leavesOf(address))
            if (leaf != address)
                parts.push_back(contentsOf(state, leaf));
    } else {
        const Layout& layout = layoutOf(object);
        for (Index cell = 0; cell < std::max(count(layout.scalars), 1); ++cell)
            parts.push_back(cells_.get(state, layout.firstCell + cell));
    }
    if (object == kNone || executable_.objects[object].kind == Object::Kind::Shared ||
        (written_.contains(graph_.objectNames[object]) && executable_.objects[object].kind != Object::Kind::Local))
        parts.push_back(cells_.get(state, barriers_));
    return graph_.function(hashOf("contents"), parts);
}

Value SymbolicMemory::load(State state, Value address, std::uint64_t offset, Numeric type) {
    const Pointer pointer = resolve(address);
    // An image is its own address.
    if (pointer.object != kNone && executable_.objects[pointer.object].kind == Object::Kind::Image && type == kAddress)
        return address;
    const std::vector<Index> cells = isLocal(pointer.object) ? cellsAt(pointer, offset, type) : std::vector<Index>{};
    if (cells.empty()) {
        const Value place =
            graph_.compute({.code = Code::Offset, .from = kUint, .c = 1}, address, graph_.constant(offset), kFalse);
        return graph_.function(hashOf("load", type.bits), {place, contentsOf(state, address)});
    }
    if (pointer.steps.empty())
        return cells_.get(state, cells.front());
    std::vector<Value> operands;
    for (const Step& step : pointer.steps)
        operands.push_back(step.index);
    for (const Index cell : cells)
        operands.push_back(cells_.get(state, cell));
    return graph_.function(hashOf("element"), operands);
}

void SymbolicMemory::store(State& state, Value address, std::uint64_t offset, Numeric type, Value value) {
    const Pointer pointer = resolve(address);
    const std::vector<Index> cells = isLocal(pointer.object) ? cellsAt(pointer, offset, type) : std::vector<Index>{};
    if (cells.empty()) {
        clobber(state, address, graph_.function(hashOf("store", offset), {address, value}));
        return;
    }
    for (Index position = 0; position < count(cells); ++position) {
        std::vector<Value> operands{cells_.get(state, cells[position]), value};
        for (const Step& step : pointer.steps)
            operands.push_back(step.index);
        cells_.set(state, cells[position],
                   pointer.steps.empty() ? value : graph_.function(hashOf("update", position), operands));
    }
}

void SymbolicMemory::advance(State& state, Index cell) {
    cells_.set(state, cell, graph_.function(hashOf("next version"), {cells_.get(state, cell)}));
}

void SymbolicMemory::clobber(State& state, Value address, Value cause) {
    const Index object = resolve(address).object;
    if (object == kNone) {
        while (graph_[address].code == Code::Offset)
            address = graph_[address].operands[0];
        for (const Value leaf : graph_.leavesOf(address))
            if (leaf != address)
                clobber(state, leaf, cause);
        synchronise(state);
    } else if (const Layout& layout = layoutOf(object); layout.scalars.empty()) {
        written_.insert(graph_.objectNames[object]);
        advance(state, layout.firstCell);
    } else {
        for (Index cell = layout.firstCell; cell < layout.firstCell + count(layout.scalars); ++cell)
            cells_.set(state, cell,
                       graph_.function(hashOf("clobbered", cell - layout.firstCell), {cause, cells_.get(state, cell)}));
    }
}

void SymbolicMemory::forget(State& state, Value address) {
    const Index object = resolve(address).object;
    if (!isLocal(object))
        return;
    for (Index cell = 0; cell < count(layouts_[object].scalars); ++cell)
        cells_.set(state, layouts_[object].firstCell + cell, kUndefined);
}

void SymbolicMemory::synchronise(State& state) {
    advance(state, barriers_);
}

} // namespace passlens::symbolic
