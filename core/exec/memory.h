// The variables, buffers and images of one run. An input gets its value when it is first read.
#pragma once

#include "core/exec/device_memory.h"
#include "core/exec/images.h"
#include "core/exec/input_names.h"
#include "core/exec/launch.h"

#include <stdexcept>

namespace passlens::stepper {

class OutOfBounds : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Memory {
public:
    static constexpr std::uint64_t kMostBytes = std::uint64_t{256} << 20U;

    /// All must outlive this. The inputs of the stage are those of this invocation of the launch.
    Memory(const Executable& executable, const Inputs& inputs, const Launch& launch, std::uint32_t invocation);
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;

    // These throw `OutOfBounds`.
    void load(Address address, Index shape, Cell* cells);
    void store(Address address, Index shape, const Cell* cells);
    Cell load(Address address, std::uint64_t offset, Numeric type);
    void store(Address address, std::uint64_t offset, Numeric type, const Cell& cell);
    void forget(Address address);
    [[nodiscard]] std::uint64_t bytesAfter(Address address);
    /// For an operation from `Sample` to `ImageSize`.
    Cell useImage(const Operation& operation, Address image, const Cell* registers);
    /// "textures[2]"
    std::string nameOfResource(Address handle);

    /// A debugger's look, which may go anywhere. False if it is out of bounds.
    bool peek(Address address, Index shape, Cell* cells);
    /// The input that has been read from there, unless the place has been written since.
    std::optional<NamedNumber> inputAt(Address address, std::uint64_t offset, Numeric type);

    /// The outputs so far become those of "vertex[N]".
    void emitVertex();
    void endPrimitive();
    /// Sets the local variables aside while another shader runs in this invocation.
    void pushLocals();
    void popLocals();
    /// Exchanges them with those that were last set aside.
    void swapLocals();

    [[nodiscard]] const Executable& executable() const { return executable_; }
    /// In the order in which they were first read.
    [[nodiscard]] const std::vector<NamedNumber>& inputsRead() const { return inputsRead_; }
    void noteRead(NamedNumber input);
    [[nodiscard]] Outputs outputs();

private:
    enum class ByteState : std::uint8_t { Untouched, Undefined, Given, Written };

    struct Byte {
        std::uint8_t bits = 0;
        ByteState state = ByteState::Untouched;
        Unmodelled unmodelled = Unmodelled::No;
    };

    struct Region {
        const Object* object = nullptr;
        std::string binding; ///< "[2]" in an array of resources.
        Index shape = kNone;
        std::uint64_t size = 0;
        const BufferData* data = nullptr;
        bool hasLength = false;       ///< `data` has ended its open array.
        Index referenceShape = kNone; ///< Of the same buffer, at the stage that the inputs were given for.
        bool matchesByOffset = false; ///< Its members have no names to be found by there.
        std::vector<Byte> bytes;      ///< As far as they have been touched.
    };

    Region& regionOf(Address address);
    void open(Region& region, const Object& object, std::uint32_t binding);
    void reach(Region& region, std::uint64_t end);
    Cell read(Region& region, std::uint64_t offset, Numeric type);
    void write(Region& region, std::uint64_t offset, Numeric type, const Cell& cell, ByteState state);
    [[nodiscard]] std::optional<Leaf> asGiven(const Region& region, const Leaf& leaf) const;
    [[nodiscard]] NamedNumber inputFor(const Region& region, const Leaf& leaf) const;
    void readInput(Region& region, std::uint64_t byte);
    void addOutputs(Region& region, std::string_view prefix, Outputs& outputs);

    const Executable& executable_;
    const Inputs& inputs_;
    const Launch& launch_;
    std::uint32_t invocation_;
    std::vector<std::unique_ptr<Region>> regions_; // Of binding 0.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::unique_ptr<Region>> laterBindings_;
    std::vector<std::vector<std::unique_ptr<Region>>> savedLocals_;
    std::vector<NamedNumber> inputsRead_;
    Images images_;
    DeviceMemory device_;
    Outputs emitted_;
    std::uint32_t vertices_ = 0;
    std::uint64_t bytesInUse_ = 0;
};

} // namespace passlens::stepper
