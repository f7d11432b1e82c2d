// The variables, buffers and images of one run. An input gets its value when it is first read.
#pragma once

#include "core/exec/input_names.h"
#include "core/exec/inputs.h"

#include <stdexcept>

namespace passlens::stepper {

class OutOfBounds : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct NamedNumber {
    std::string name;
    Number number;
};

struct Output {
    std::optional<Number> number; ///< Empty where what was written is undefined.
    bool isUnchanged = false;     ///< It is what the buffer held anyway.
};

using Outputs = std::map<std::string, Output>;

class Memory {
public:
    static constexpr std::uint64_t kMostBytes = std::uint64_t{256} << 20U;

    /// Both must outlive this.
    Memory(const Executable& executable, const Inputs& inputs);

    // These throw `OutOfBounds`.
    void load(Address address, Index shape, Cell* cells);
    void store(Address address, Index shape, const Cell* cells);
    void copy(Address target, Address source, std::uint64_t size);
    void forget(Address address);
    [[nodiscard]] std::uint64_t bytesAfter(Address address);
    Cell texel(const Operation& operation, Address image, const Cell* coordinates, const Cell& written);

    /// A debugger's look, which may go anywhere. False if it is out of bounds.
    bool peek(Address address, Index shape, Cell* cells);

    /// In the order in which they were first read.
    [[nodiscard]] const std::vector<NamedNumber>& inputsRead() const { return inputsRead_; }
    [[nodiscard]] Outputs outputs();

private:
    enum class ByteState : std::uint8_t { Untouched, Undefined, Given, Written };

    struct Region {
        const Object* object = nullptr;
        std::string binding; ///< "[2]" in an array of resources.
        Index shape = kNone;
        std::uint64_t size = 0;
        const BufferData* data = nullptr;
        bool hasLength = false;          ///< `data` has ended its open array.
        Index referenceShape = kNone;    ///< Of the same buffer, at the stage that the inputs were given for.
        bool matchesByOffset = false;    ///< Its members have no names to be found by there.
        std::vector<std::uint8_t> bytes; ///< As far as they have been touched.
        std::vector<ByteState> states;
    };

    Region& regionOf(Address address);
    void open(Region& region, const Object& object, std::uint32_t binding);
    void reach(Region& region, std::uint64_t end);
    Cell read(Region& region, std::uint64_t offset, Numeric type);
    void write(Region& region, std::uint64_t offset, Numeric type, const Cell& cell, ByteState state);
    [[nodiscard]] std::optional<Leaf> asGiven(const Region& region, const Leaf& leaf) const;
    [[nodiscard]] NamedNumber inputFor(const Region& region, const Leaf& leaf) const;

    const Executable& executable_;
    const Inputs& inputs_;
    std::vector<Region> regions_; // Of binding 0.
    std::map<std::pair<std::uint32_t, std::uint32_t>, Region> laterBindings_;
    Outputs texels_;
    std::vector<NamedNumber> inputsRead_;
    std::uint64_t bytesInUse_ = 0;
};

} // namespace passlens::stepper
