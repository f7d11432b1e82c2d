// An invocation's loads, stores and uses of images, in its own memory or in that of its workgroup.
#include "core/exec/invocation.h"

#include <algorithm>

namespace passlens::stepper {

using Code = Operation::Code;
using Kind = Object::Kind;

bool isCommon(const Object& object, ShaderStage stage) {
    return object.kind == Kind::Shared || object.kind >= Kind::Buffer ||
           (object.kind == Kind::Output && stage <= ShaderStage::TessellationControl);
}

bool Invocation::isInCommonMemory(Address address) const {
    return neighbours_ != nullptr && (address.object >= executable_.objects.size() ||
                                      isCommon(executable_.objects[address.object], executable_.stage));
}

Memory& Invocation::memoryAt(Address address) {
    Memory* const common = isInCommonMemory(address) ? neighbours_->commonMemory() : nullptr;
    return common == nullptr ? memory_ : *common;
}

/// Shaders read past the edge of a tile and ignore the result. And no lane that is not watched should end the run.
bool Invocation::survivesOutOfBounds(Address address) const {
    return (neighbours_ != nullptr && neighbours_->commonMemory() != nullptr) ||
           (address.object < executable_.objects.size() && executable_.objects[address.object].kind == Kind::Shared);
}

Address Invocation::addressIn(Register place, bool isWritten) {
    if (!registers_[place].isDefined())
        throw OutOfBounds("an address depends on a value that is undefined");
    if (isWritten)
        unmodelled_ = std::max(unmodelled_, registers_[place].unmodelled);
    return Address::of(registers_[place].bits);
}

Cell Invocation::load(Address address, std::uint64_t offset, Numeric type) {
    Cell cell;
    try {
        cell = memoryAt(address).load(address, offset, type);
    } catch (const OutOfBounds&) {
        if (!survivesOutOfBounds(address))
            throw;
        const bool isShared =
            address.object < executable_.objects.size() && executable_.objects[address.object].kind == Kind::Shared;
        cell = placeholder(isShared ? Unmodelled::SharedOutOfBounds : Unmodelled::EndedInvocation);
    }
    if (isInCommonMemory(address))
        neighbours_->exchange(*this, address.bits() + offset, false, cell);
    return cell;
}

void Invocation::store(Address address, std::uint64_t offset, Numeric type, Cell cell) try {
    if (isHelper_ &&
        (address.object >= executable_.objects.size() || executable_.objects[address.object].kind == Kind::Buffer))
        return;
    if (isInCommonMemory(address) && address.offset != Address::kOutOfBounds)
        neighbours_->exchange(*this, address.bits() + offset, true, cell);
    memoryAt(address).store(address, offset, type, cell);
} catch (const OutOfBounds&) {
    if (!survivesOutOfBounds(address))
        throw;
}

void Invocation::access(const Operation& operation) {
    constexpr Numeric kByte{Numeric::Kind::Unsigned, 8};
    const Address address = addressIn(operation.a, operation.code == Code::Store || operation.code == Code::CopyBytes);
    const auto shape = static_cast<Index>(operation.detail);
    Cell* target = &registers_[operation.result];
    const Cell* source = &registers_[operation.b];
    switch (operation.code) {
    case Code::Load: {
        const Unmodelled ofAddress = registers_[operation.a].unmodelled;
        const bool isHandle =
            address.object < executable_.objects.size() && executable_.objects[address.object].kind == Kind::Image;
        forEachScalar(executable_.shapes, shape, [&](Numeric type, std::uint64_t offset, std::uint32_t binding) {
            *target = isHandle ? defined(Address{address.object, address.binding + binding,
                                                 address.offset == Address::kOutOfBounds ? address.offset : 0}
                                             .bits())
                               : load(address, offset, type);
            target++->mark(isHelper_ && isAtomic_ ? Unmodelled::InactiveLane : ofAddress);
        });
        return;
    }
    case Code::Store:
        forEachScalar(executable_.shapes, shape,
                      [&](Numeric type, std::uint64_t offset, auto) { store(address, offset, type, *source++); });
        return;
    case Code::Forget:
        memory_.forget(address);
        return;
    case Code::CopyBytes:
        if (registers_[operation.c].bits > Memory::kMostBytes)
            throw OutOfBounds("a copy is larger than any variable");
        for (std::uint64_t byte = 0; byte < registers_[operation.c].bits; ++byte)
            store(address, byte, kByte, load(addressIn(operation.b), byte, kByte));
        return;
    default:
        *target =
            defined((memoryAt(address).bytesAfter(address) + operation.detail - 1) / std::max(operation.detail, 1U));
    }
}

void Invocation::useImage(const Operation& operation) {
    const bool writes = operation.code == Code::Write;
    const Address image = addressIn(operation.a, writes);
    const bool isExchanged = neighbours_ != nullptr && (writes || operation.code == Code::Fetch);
    const std::uint64_t place = isExchanged ? Images::placeOf(operation, image, registers_.data()) : 0;
    if (writes && isHelper_)
        return;
    const Cell written = registers_[operation.c];
    if (writes && isExchanged)
        neighbours_->exchange(*this, place, true, registers_[operation.c]);
    Cell result = memoryAt(image).useImage(operation, image, registers_.data());
    registers_[operation.c] = written;
    if (!writes && isExchanged)
        neighbours_->exchange(*this, place, false, result);
    result.mark(registers_[operation.a].unmodelled);
    registers_[operation.result] = result;
}

} // namespace passlens::stepper
