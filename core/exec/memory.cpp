#include "core/exec/memory.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

using Kind = Object::Kind;

constexpr std::uint64_t kRowBytes = 16; // Constants are loaded a whole row at a time.
constexpr std::uint64_t kShortOpenLength = 24;

bool startsEmpty(const Object& object) {
    return object.kind == Kind::Local || object.kind == Kind::Output;
}

std::uint64_t onDevice(Address address) {
    constexpr std::uint64_t kNullPageBytes = 4096;
    const std::uint64_t number = address.bits() ^ Address::kDeviceBit;
    if (number < kNullPageBytes || address.offset == Address::kOutOfBounds)
        throw OutOfBounds(number < kNullPageBytes ? "an access through a null pointer"
                                                  : "an index is out of the bounds of an array");
    return number;
}

} // namespace

Memory::Memory(const Executable& executable, const Inputs& inputs, const Launch& launch, std::uint32_t invocation)
    : executable_(executable), inputs_(inputs), launch_(launch), invocation_(invocation),
      regions_(executable.objects.size()), images_(executable, inputs), device_(executable, inputs, inputsRead_) {}

Memory::Region& Memory::regionOf(Address address) {
    if (address.object >= regions_.size())
        throw OutOfBounds("an access through a null or made-up pointer");
    std::unique_ptr<Region>& place =
        address.binding == 0 ? regions_[address.object] : laterBindings_[{address.object, address.binding}];
    if (place == nullptr) {
        place = std::make_unique<Region>();
        open(*place, executable_.objects[address.object], address.binding);
    }
    Region& region = *place;
    if (address.offset == Address::kOutOfBounds)
        throw OutOfBounds(concat("an index is out of the bounds of ",
                                 region.object->name.empty() ? "an array" : region.object->name));
    return region;
}

void Memory::open(Region& region, const Object& object, std::uint32_t binding) {
    const Shapes& shapes = executable_.shapes;
    region.object = &object;
    for (region.shape = object.shape; shapes[region.shape].kind == Shape::Kind::Bindings;
         region.shape = shapes[region.shape].element)
        region.binding = concat('[', binding, ']');
    region.size = shapes[region.shape].bytes;
    if (object.kind == Kind::Buffer)
        region.size = (region.size + kRowBytes - 1) / kRowBytes * kRowBytes;
    if (object.kind != Kind::Buffer)
        return;
    const std::string name = object.name + region.binding;
    const Shapes& givenShapes = inputs_.reference == nullptr ? shapes : inputs_.reference->shapes;
    if (inputs_.reference != nullptr) {
        const std::optional<InputPart> original = findBuffer(*inputs_.reference, name);
        if (!original)
            return;
        region.referenceShape = original->part.shape;
        region.matchesByOffset = hasNumberedMembers(givenShapes, region.referenceShape) &&
                                 findBuffer(executable_, name).value_or(InputPart{}).object == &object;
    }
    const auto data = inputs_.buffers.find(name);
    if (data == inputs_.buffers.end())
        return;
    if (data->second.table != nullptr && inputs_.reference == nullptr)
        throw std::logic_error("a table must be placed before a run");
    region.data = &data->second;
    // What is given ends an open array, at the same element whatever the layout.
    const std::optional<ShapePart> array = openArrayOf(shapes, region.shape);
    const std::optional<ShapePart> given =
        inputs_.reference == nullptr ? array : openArrayOf(givenShapes, region.referenceShape);
    if (!array || !given || !region.data->hasLength)
        return;
    const std::uint64_t size = region.data->bytes.size() - std::min(region.data->bytes.size(), given->offset);
    const std::uint64_t stride = givenShapes[given->shape].stride;
    region.size = array->offset + (size / stride * shapes[array->shape].stride) + (size % stride);
    region.hasLength = true;
}

void Memory::reach(Region& region, std::uint64_t end) {
    if (end > region.size)
        throw OutOfBounds(concat("an access is out of the bounds of ",
                                 region.object->name.empty() ? "a variable" : region.object->name, region.binding));
    if (end <= region.bytes.size())
        return;
    bytesInUse_ += end - region.bytes.size();
    if (bytesInUse_ > kMostBytes)
        throw OutOfBounds(concat("the run touches more than ", kMostBytes >> 20U, " MB of memory"));
    region.bytes.resize(end);
}

/// The same scalar, with the name and the place that it has at the stage that the inputs were given for.
std::optional<Leaf> Memory::asGiven(const Region& region, const Leaf& leaf) const {
    if (region.referenceShape == kNone)
        return leaf;
    const Shapes& shapes = inputs_.reference->shapes;
    if (region.matchesByOffset)
        return leafAt(shapes, region.referenceShape, leaf.offset);
    const std::optional<ShapePart> part = partAt(shapes, {region.referenceShape}, leaf.suffix);
    if (!part || shapes[part->shape].kind != Shape::Kind::Scalar)
        return std::nullopt;
    return Leaf{leaf.suffix, shapes[part->shape].numeric, part->offset};
}

NamedNumber Memory::inputFor(const Region& region, const Leaf& leaf) const {
    const Object& object = *region.object;
    const std::optional<Leaf> original = asGiven(region, leaf);
    const std::string name = nameWithin(object, region.binding, original.value_or(leaf).suffix);
    std::optional<Number> given = inputs_.given(name, leaf.type);
    if (!given && !object.semantic.empty())
        given = inputs_.given(object.semantic + leaf.suffix, leaf.type);
    if (object.kind == Kind::Input && !object.hasDefault)
        return {name, launch_.inputOf(invocation_, object, leaf, name, given)};
    if (given)
        return {name, *given};
    if (region.data != nullptr && original && original->offset >= region.data->begin &&
        original->offset + original->type.bytes() <= region.data->bytes.size()) {
        Number number{original->type};
        for (std::uint64_t byte = number.type.bytes(); byte-- > 0;)
            number.bits = (number.bits << 8U) | static_cast<unsigned char>(region.data->bytes[original->offset + byte]);
        return {name, number.type.bits == leaf.type.bits ? Number{leaf.type, number.bits}
                                                         : Number::of(leaf.type, number.value())};
    }
    if (leaf.type == kAddress || (executable_.hasDeviceAddresses && leaf.type == Numeric{Numeric::Kind::Unsigned, 64}))
        return {name, device_.seededAddress(name, leaf.type)};
    return {name, object.hasDefault ? Number{leaf.type, object.defaultBits} : inputs_.seeded(name, leaf.type)};
}

void Memory::readInput(Region& region, std::uint64_t byte) {
    const std::optional<Leaf> leaf = leafAt(executable_.shapes, region.shape, byte);
    if (!leaf)
        return;
    const NamedNumber input = inputFor(region, *leaf);
    if (region.object->kind == Kind::Shared && !inputs_.isSet(input.name)) {
        write(region, leaf->offset, leaf->type, placeholder(Unmodelled::UnwrittenShared), ByteState::Given);
        return;
    }
    // Each shader that a ray calls reads the stage's inputs afresh.
    if (region.object->kind == Kind::Input && !executable_.rayShaders.empty())
        noteRead(input);
    else
        inputsRead_.push_back(input);
    device_.nameAfter(input, leaf->pointee);
    write(region, leaf->offset, leaf->type, defined(input.number.bits), ByteState::Given);
}

Cell Memory::read(Region& region, std::uint64_t offset, Numeric type) {
    reach(region, offset + type.bytes());
    Cell cell = defined(0);
    for (std::uint64_t at = offset + type.bytes(); at-- > offset;) {
        if (region.bytes[at].state == ByteState::Untouched && !startsEmpty(*region.object))
            readInput(region, at);
        const Byte& byte = region.bytes[at];
        if (byte.state < ByteState::Given)
            return kUndefined;
        cell.bits = (cell.bits << 8U) | byte.bits;
        cell.mark(byte.unmodelled);
    }
    cell.bits = truncated(cell.bits, type.bits);
    return cell;
}

void Memory::write(Region& region, std::uint64_t offset, Numeric type, const Cell& cell, ByteState state) {
    reach(region, offset + type.bytes());
    for (std::uint64_t at = 0; at < type.bytes(); ++at)
        if (Byte& byte = region.bytes[offset + at]; state != ByteState::Given || byte.state == ByteState::Untouched)
            byte = {static_cast<std::uint8_t>(cell.bits >> (8 * at)), cell.isDefined() ? state : ByteState::Undefined,
                    cell.unmodelled};
}

Cell Memory::load(Address address, std::uint64_t offset, Numeric type) {
    return address.isOnDevice() ? device_.read(onDevice(address) + offset, type)
                                : read(regionOf(address), address.offset + offset, type);
}

void Memory::store(Address address, std::uint64_t offset, Numeric type, const Cell& cell) {
    if (address.isOnDevice())
        device_.write(onDevice(address) + offset, type, cell);
    else
        write(regionOf(address), address.offset + offset, type, cell, ByteState::Written);
}

void Memory::load(Address address, Index shape, Cell* cells) {
    const bool isHandle = !address.isOnDevice() && regionOf(address).object->kind == Kind::Image;
    forEachScalar(executable_.shapes, shape, [&](Numeric type, std::uint64_t offset, std::uint32_t binding) {
        *cells++ =
            isHandle ? defined(Address{address.object, address.binding + binding}.bits()) : load(address, offset, type);
    });
}

void Memory::store(Address address, Index shape, const Cell* cells) {
    forEachScalar(executable_.shapes, shape,
                  [&](Numeric type, std::uint64_t offset, auto) { store(address, offset, type, *cells++); });
}

bool Memory::peek(Address address, Index shape, Cell* cells) try {
    load(address, shape, cells);
    return true;
} catch (const OutOfBounds&) {
    return false;
}

std::optional<NamedNumber> Memory::inputAt(Address address, std::uint64_t offset, Numeric type) {
    if (address.isOnDevice())
        return device_.inputAt(onDevice(address) + offset, type);
    const Region& region = regionOf(address);
    offset += address.offset;
    const std::optional<Leaf> leaf = offset < region.bytes.size() && region.bytes[offset].state == ByteState::Given
                                         ? leafAt(executable_.shapes, region.shape, offset)
                                         : std::nullopt;
    if (!leaf || leaf->offset != offset || leaf->type.bits != type.bits || region.object->kind == Kind::Shared)
        return std::nullopt;
    return inputFor(region, *leaf);
}

void Memory::forget(Address address) {
    std::ranges::fill(regionOf(address).bytes, Byte{});
}

std::uint64_t Memory::bytesAfter(Address address) {
    const Region& region = regionOf(address);
    std::uint64_t size = region.hasLength ? region.size : executable_.shapes[region.shape].bytes;
    // A loop over the whole of a long array would never end.
    if (const std::optional<ShapePart> array = openArrayOf(executable_.shapes, region.shape);
        array && !region.hasLength && inputs_.seed % 2 == 1)
        size = array->offset + (kShortOpenLength * executable_.shapes[array->shape].stride);
    return size - std::min<std::uint64_t>(size, address.offset);
}

Cell Memory::useImage(const Operation& operation, Address image, const Cell* registers) {
    regionOf(image);
    return images_.perform(operation, image, registers);
}

std::string Memory::nameOfResource(Address handle) {
    const Region& region = regionOf(handle);
    return region.object->name + region.binding;
}

void Memory::noteRead(NamedNumber input) {
    if (std::ranges::count(inputsRead_, input.name, &NamedNumber::name) == 0)
        inputsRead_.push_back(std::move(input));
}

void Memory::emitVertex() {
    const std::string prefix = concat("vertex[", vertices_++, "].");
    for (const std::unique_ptr<Region>& region : regions_)
        if (region != nullptr && region->object->kind == Kind::Output)
            addOutputs(*region, prefix, emitted_);
}

void Memory::endPrimitive() {
    if (vertices_ > 0)
        emitted_[concat("vertex[", vertices_ - 1, "].endsStrip")].number = {kBool, 1};
}

void Memory::pushLocals() {
    savedLocals_.emplace_back(regions_.size());
    swapLocals();
}

void Memory::popLocals() {
    swapLocals();
    savedLocals_.pop_back();
}

void Memory::swapLocals() {
    for (std::size_t object = 0; object < regions_.size(); ++object)
        if (executable_.objects[object].kind < Kind::Buffer)
            std::swap(savedLocals_.back()[object], regions_[object]);
}

void Memory::addOutputs(Region& region, std::string_view prefix, Outputs& outputs) {
    for (std::uint64_t byte = 0; byte < region.bytes.size(); ++byte) {
        const ByteState state = region.bytes[byte].state;
        const std::optional<Leaf> leaf = state == ByteState::Written || state == ByteState::Undefined
                                             ? leafAt(executable_.shapes, region.shape, byte)
                                             : std::nullopt;
        if (!leaf || leaf->offset + leaf->type.bytes() > region.size)
            continue;
        Output& output = outputs[concat(prefix, nameWithin(*region.object, region.binding, leaf->suffix))] =
            Output::of(read(region, leaf->offset, leaf->type), leaf->type);
        output.isUnchanged = region.object->kind != Kind::Output && output.number == inputFor(region, *leaf).number;
        byte = leaf->offset + leaf->type.bytes() - 1;
    }
}

Outputs Memory::outputs() {
    Outputs outputs = emitted_;
    images_.addOutputs(outputs);
    device_.addOutputs(outputs);
    const auto collect = [&](const std::unique_ptr<Region>& region) {
        const Kind kind = region == nullptr ? Kind::Local : region->object->kind;
        if (kind == Kind::Buffer || kind == Kind::Payload ||
            (kind == Kind::Output && executable_.stage != ShaderStage::Geometry))
            addOutputs(*region, {}, outputs);
    };
    std::ranges::for_each(regions_, collect);
    std::ranges::for_each(laterBindings_ | std::views::values, collect);
    return outputs;
}

} // namespace passlens::stepper
