#include "core/exec/device_memory.h"

#include "core/exec/shapes.h"

#include <charconv>

namespace passlens::stepper {
namespace {

constexpr unsigned kBlockBits = 32;
constexpr std::size_t kLongestName = 200; // A linked list would make them ever longer.

} // namespace

Number DeviceMemory::seededAddress(std::string_view name, Numeric type) const {
    constexpr std::uint64_t kBlocks = 1U << 30U;
    return {type, (1 + (inputs_.digestOf(name) % (kBlocks - 1))) << kBlockBits};
}

void DeviceMemory::nameAfter(const NamedNumber& pointer, Index pointee) {
    if (pointee != kNone && pointer.name.size() < kLongestName)
        blocks_.try_emplace(pointer.number.bits, Block{pointer.name, pointee});
}

DeviceMemory::Scalar DeviceMemory::scalarAt(std::uint64_t address) const {
    if (auto block = blocks_.upper_bound(address); block != blocks_.begin()) {
        const auto& [start, named] = *std::prev(block);
        const std::optional<Leaf> leaf =
            address - start <= UINT32_MAX ? leafAt(executable_.shapes, named.shape, address - start) : std::nullopt;
        if (leaf && leaf->offset == address - start)
            return {named.name + leaf->suffix, leaf->pointee};
    }
    std::array<char, 16> digits{};
    char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), address, 16).ptr;
    return {concat("memory[0x", std::string(digits.data(), end), ']')};
}

NamedNumber DeviceMemory::initialValueAt(std::uint64_t address, Numeric type) const {
    std::string name = scalarAt(address).name;
    const bool isAddress = type.bits == 64 && type.kind != Numeric::Kind::Float && type.kind != Numeric::Kind::Signed;
    const Number number =
        inputs_.given(name, type).value_or(isAddress ? seededAddress(name, type) : inputs_.seeded(name, type));
    return {std::move(name), number};
}

std::optional<NamedNumber> DeviceMemory::inputAt(std::uint64_t address, Numeric type) const {
    return bytes_.contains(address) ? std::nullopt : std::optional(initialValueAt(address, type));
}

Cell DeviceMemory::read(std::uint64_t address, Numeric type) {
    const NamedNumber input = initialValueAt(address, type);
    if (!bytes_.contains(address) && read_.insert(address).second) {
        inputsRead_.push_back(input);
        nameAfter(input, scalarAt(address).pointee);
    }
    Cell cell = defined(input.number.bits);
    for (std::uint64_t byte = 0; byte < type.bytes(); ++byte) {
        const auto known = bytes_.find(address + byte);
        if (known == bytes_.end())
            continue;
        if (!known->second.isDefined())
            return kUndefined;
        cell.bits = (cell.bits & ~(std::uint64_t{UINT8_MAX} << (8 * byte))) | (known->second.bits << (8 * byte));
        cell.mark(known->second.unmodelled);
    }
    return cell;
}

void DeviceMemory::write(std::uint64_t address, Numeric type, const Cell& cell) {
    written_[address] = {cell, type};
    for (std::uint64_t byte = 0; byte < type.bytes(); ++byte)
        bytes_[address + byte] = {truncated(cell.bits >> (8 * byte), 8), cell.state, cell.unmodelled};
}

void DeviceMemory::addOutputs(Outputs& outputs) const {
    for (const auto& [address, content] : written_) {
        const NamedNumber before = initialValueAt(address, content.second);
        Output& output = outputs[before.name] = Output::of(content.first, content.second);
        output.isUnchanged = output.number == before.number;
    }
}

} // namespace passlens::stepper
