// What buffer device addresses lead to. It has no bounds and no types, so any two pointers may alias.
#pragma once

#include "core/exec/inputs.h"
#include "core/exec/outputs.h"

#include <unordered_map>
#include <unordered_set>

namespace passlens::stepper {

class DeviceMemory {
public:
    /// All must outlive this. What is read for the first time is added to `inputsRead`.
    DeviceMemory(const Executable& executable, const Inputs& inputs, std::vector<NamedNumber>& inputsRead)
        : executable_(executable), inputs_(inputs), inputsRead_(inputsRead) {}

    /// The seeded value of an input that is, or may be, an address: far from any other.
    [[nodiscard]] Number seededAddress(std::string_view name, Numeric type) const;
    /// What lies at this address is named after the input that holds it, as in "push.mesh.vertices[2].x".
    void nameAfter(const NamedNumber& pointer, Index pointee);

    Cell read(std::uint64_t address, Numeric type);
    void write(std::uint64_t address, Numeric type, const Cell& cell);
    /// The input that a read gives, unless the place has been written.
    [[nodiscard]] std::optional<NamedNumber> inputAt(std::uint64_t address, Numeric type) const;
    void addOutputs(Outputs& outputs) const;

private:
    struct Block {
        std::string name;
        Index shape = kNone;
    };
    struct Scalar {
        std::string name;
        Index pointee = kNone;
    };

    [[nodiscard]] Scalar scalarAt(std::uint64_t address) const;
    [[nodiscard]] NamedNumber initialValueAt(std::uint64_t address, Numeric type) const;

    const Executable& executable_;
    const Inputs& inputs_;
    std::vector<NamedNumber>& inputsRead_;
    std::map<std::uint64_t, Block> blocks_;
    std::unordered_map<std::uint64_t, Cell> bytes_; // Those that have been written.
    std::map<std::uint64_t, std::pair<Cell, Numeric>> written_;
    std::unordered_set<std::uint64_t> read_;
};

} // namespace passlens::stepper
