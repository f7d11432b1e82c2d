// What is not followed, such as another lane's data, counts as a constant. That can only make a solution miss, and each
// is tried by a real run.
#include "core/exec/steering/condition_trace.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

using Code = Operation::Code;

constexpr std::size_t kMostNodes = 200'000;
constexpr std::uint8_t kMostTurns = 4;

bool isId(std::string_view name) {
    using namespace semantic;
    return name == kDispatchId || name == kGroupId || name == kLocalId || name == kLocalIndex ||
           name == kControlPoint || name == kLaneIndex;
}

/// What the user has given stays as it is.
bool isUsers(const Object& object, const std::string& name, const Inputs& inputs) {
    const auto isSteered = [&](const std::string& each) {
        return std::ranges::any_of(inputs.steered, [&](const auto& steered) { return steered.first == each; });
    };
    const auto isOfObject = [&](const auto& file) { return file.first.starts_with(object.name); };
    return (inputs.isSet(name) && !isSteered(name)) || std::ranges::any_of(inputs.buffers, isOfObject) ||
           std::ranges::any_of(inputs.textures, isOfObject) ||
           (!object.semantic.empty() && std::ranges::any_of(inputs.values(), [&](const GivenValue& each) {
               return each.name.starts_with(object.semantic) && !isSteered(each.name);
           }));
}

} // namespace

ConditionTrace::ConditionTrace(const Executable& executable, const Inputs& inputs)
    : outcomes(2 * executable.operations.size()), executable_(executable), given_(inputs),
      nodeOfRegister_(executable.registerCount + 1, kNone) {}

Index ConditionTrace::nodeOf(Register place, const Invocation& invocation) const {
    const Index node = nodeOfRegister_[place];
    const Cell& cell = *invocation.cells(place);
    return node != kNone && cell.isDefined() && nodes[node].bits == cell.bits ? node : kNone;
}

Index ConditionTrace::combine(Code code, Index left, std::uint64_t right) {
    const Operation operation{code, code == Code::Less ? kBool : kUint, kUint};
    const Cell result = evaluate(operation, defined(nodes[left].bits), defined(right), defined(0));
    return add({operation, {left, constant(right), kNone}, result.bits});
}

Index ConditionTrace::input(const NamedNumber& named) {
    const auto [known, isNew] = inputOfName_.try_emplace(named.name, count(inputs));
    if (isNew)
        inputs.push_back(named);
    return inputs[known->second].number.type.bits == named.number.type.bits
               ? add({.bits = named.number.bits, .input = known->second})
               : kNone;
}

/// All ids follow from the dispatch's, so that they stay in agreement.
Index ConditionTrace::idOf(std::string_view name, std::size_t axis, const Launch& launch) {
    using namespace semantic;
    if (!launch.isWorkgroup() || launch.isChosenByUser() || axis > 2)
        return kNone;
    const Launch::Ids& size = launch.groupSize();
    if (name == kLaneIndex)
        return combine(Code::Remainder, idOf(kLocalIndex, 0, launch), launch.waveSize());
    if (name == kLocalIndex || name == kControlPoint) {
        Index index = idOf(kLocalId, 2, launch);
        for (const std::size_t inner : {1, 0}) {
            const std::array operands{combine(Code::Multiply, index, size.at(inner)), idOf(kLocalId, inner, launch),
                                      kNone};
            index = add({{Code::Add, kUint, kUint}, operands, nodes[operands[0]].bits + nodes[operands[1]].bits});
        }
        return index;
    }
    const Index global =
        input({concat(kDispatchId, '.', "xyz"[axis]), {kUint, launch.globalIdOf(launch.chosen()).at(axis)}});
    return name == kDispatchId ? global
                               : combine(name == kGroupId ? Code::Divide : Code::Remainder, global, size.at(axis));
}

Index ConditionTrace::loaded(Address address, std::uint64_t offset, Numeric type, Invocation& invocation) {
    static const Object kDeviceMemory{Object::Kind::Buffer, "memory["};
    const Object& object = address.isOnDevice() ? kDeviceMemory : executable_.objects[address.object];
    if (!isInput(object) || object.kind == Object::Kind::Shared || object.kind == Object::Kind::Image ||
        type == kAddress)
        return kNone;
    const std::size_t component = (address.offset + offset) / type.bytes();
    if (isId(object.semantic))
        return idOf(object.semantic, component, invocation.launch());
    std::optional<NamedNumber> named = invocation.memory().inputAt(address, offset, type);
    if (!named || object.semantic.starts_with("WAVE") || object.semantic == semantic::kGroupCount)
        return kNone;
    // The position chooses the pixel, even at a stage that no longer has its variable.
    if (object.semantic == semantic::kPosition && executable_.stage == ShaderStage::Pixel && component < 2)
        named->name = concat(object.semantic, '.', "xy"[component]);
    return isUsers(object, named->name, given_) ? kNone : input(*named);
}

void ConditionTrace::compute(const Operation& operation, const Invocation& invocation) {
    const std::array places{operation.a, operation.b, operation.c};
    Node node{operation, {}, invocation.cells(operation.result)->bits};
    std::ranges::transform(places, node.operands.begin(), [&](Register place) { return nodeOf(place, invocation); });
    const bool isConstant = std::ranges::count(node.operands, kNone) == count(places);
    for (std::size_t at = 0; at < places.size() && !isConstant; ++at)
        if (node.operands.at(at) == kNone && places.at(at) != 0)
            node.operands.at(at) = constant(invocation.cells(places.at(at))->bits);
    nodeOfRegister_[operation.result] = isConstant ? kNone : add(node);
}

void ConditionTrace::access(const Operation& operation, Invocation& invocation) {
    const Address address = Address::of(invocation.cells(operation.a)->bits);
    const bool isValid = address.offset != Address::kOutOfBounds &&
                         (address.isOnDevice() || address.object < executable_.objects.size());
    Register at = 0;
    forEachScalar(executable_.shapes, static_cast<Index>(operation.detail),
                  [&](Numeric type, std::uint64_t offset, auto) {
                      if (operation.code == Code::Store) {
                          nodeOfPlace_[address.bits() + offset] = nodeOf(operation.b + at++, invocation);
                          return;
                      }
                      const auto [known, isNew] = nodeOfPlace_.try_emplace(address.bits() + offset, kNone);
                      if (isNew && isValid)
                          known->second = loaded(address, offset, type, invocation);
                      nodeOfRegister_[operation.result + at++] = known->second;
                  });
}

void ConditionTrace::note(const Operation& operation, Index node, bool holds, bool isBound) {
    const std::size_t position = &operation - executable_.operations.data();
    std::uint8_t& turns = outcomes[(2 * position) + (holds ? 1 : 0)];
    if (turns == kMostTurns)
        return;
    ++turns;
    conditions.push_back({node, holds, position, isBound});
}

void ConditionTrace::observe(const Operation& operation, Invocation& invocation) {
    const auto& [code, type, from, result, a, b, c, detail] = operation;
    const auto copy = [this](Register target, Register source, std::uint32_t size) {
        std::copy_n(nodeOfRegister_.begin() + source, size, nodeOfRegister_.begin() + target);
    };
    if (code == Code::JumpIf || code == Code::DiscardIf)
        note(operation, nodeOf(a, invocation), invocation.cells(a)->bits != 0, false);
    if (nodes.size() > kMostNodes)
        return;
    if (code <= Code::Select) {
        compute(operation, invocation);
    } else if (code <= Code::Binding) {
        if (const Index index = nodeOf(b, invocation); index != kNone && detail != 0 && from.bits == 32)
            note(operation, combine(Code::Less, index, detail), nodes[index].bits < detail, true);
    } else if (code == Code::Copy || (code == Code::CopyIfFrom && cameFrom_ == b)) {
        copy(result, a, detail);
    } else if (code == Code::Load || code == Code::Store) {
        access(operation, invocation);
    } else if (code == Code::Sample || code == Code::Fetch) {
        const Address image = Address::of(invocation.cells(a)->bits);
        const NamedNumber colour{concat(invocation.memory().nameOfResource(image), '[', detail, ']'),
                                 {type, invocation.cells(result)->bits}};
        nodeOfRegister_[result] =
            isUsers(executable_.objects[image.object], colour.name, given_) ? kNone : input(colour);
    } else if (code == Code::Lane && static_cast<LaneQuery>(detail) == LaneQuery::Index) {
        nodeOfRegister_[result] = idOf(semantic::kLaneIndex, 0, invocation.launch());
    } else if (code == Code::Shuffle || code == Code::QuadRead || code == Code::Reduce) {
        copy(result, a, 1); // It holds only where the value is this lane's own.
    } else if (code == Code::Jump || (code == Code::JumpIf && invocation.cells(a)->bits != 0)) {
        cameFrom_ = b;
    } else if (code == Code::Call) {
        calls_.resize(invocation.calls().size());
        calls_.back() = &operation;
    } else if (code == Code::Return && invocation.calls().size() < calls_.size() && !invocation.isResuming()) {
        if (const Operation* const call = calls_[invocation.calls().size()])
            copy(call->result, a, std::min(detail, call->c));
    }
}

} // namespace passlens::stepper
