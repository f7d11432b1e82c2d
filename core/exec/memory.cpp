#include "core/exec/memory.h"

#include "core/exec/formulas.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

using Kind = Object::Kind;

constexpr std::uint64_t kRowBytes = 16; // Constants are loaded a whole row at a time.

bool startsEmpty(const Object& object) {
    return object.kind == Kind::Local || object.kind == Kind::Output;
}

} // namespace

Memory::Memory(const Executable& executable, const Inputs& inputs)
    : executable_(executable), inputs_(inputs), regions_(executable.objects.size()) {}

Memory::Region& Memory::regionOf(Address address) {
    if (address.object >= regions_.size())
        throw OutOfBounds("an access through a null or made-up pointer");
    Region& region =
        address.binding == 0 ? regions_[address.object] : laterBindings_[{address.object, address.binding}];
    if (region.object == nullptr)
        open(region, executable_.objects[address.object], address.binding);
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
    region.states.resize(end);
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
    for (const std::string& each : {name, object.semantic.empty() ? name : object.semantic + leaf.suffix})
        if (const std::optional<Number> given = inputs_.given(each, leaf.type))
            return {name, *given};
    if (region.data != nullptr && original && original->offset >= region.data->begin &&
        original->offset + original->type.bytes() <= region.data->bytes.size()) {
        Number number{original->type};
        for (std::uint64_t byte = number.type.bytes(); byte-- > 0;)
            number.bits = (number.bits << 8U) | static_cast<unsigned char>(region.data->bytes[original->offset + byte]);
        return {name, number.type.bits == leaf.type.bits ? Number{leaf.type, number.bits}
                                                         : Number::of(leaf.type, number.value())};
    }
    // Passes split and rename shared memory, so only zeros are the same at every stage.
    return {name, object.kind == Kind::Shared || object.hasDefault ? Number{leaf.type, object.defaultBits}
                                                                   : inputs_.seeded(name, leaf.type)};
}

Cell Memory::read(Region& region, std::uint64_t offset, Numeric type) {
    reach(region, offset + type.bytes());
    std::uint64_t bits = 0;
    for (std::uint64_t byte = offset + type.bytes(); byte-- > offset;) {
        if (region.states[byte] == ByteState::Untouched && !startsEmpty(*region.object)) {
            if (const std::optional<Leaf> leaf = leafAt(executable_.shapes, region.shape, byte)) {
                const NamedNumber& input = inputsRead_.emplace_back(inputFor(region, *leaf));
                write(region, leaf->offset, leaf->type, defined(input.number.bits), ByteState::Given);
            }
        }
        if (region.states[byte] < ByteState::Given)
            return kUndefined;
        bits = (bits << 8U) | region.bytes[byte];
    }
    return defined(truncated(bits, type.bits));
}

void Memory::write(Region& region, std::uint64_t offset, Numeric type, const Cell& cell, ByteState state) {
    reach(region, offset + type.bytes());
    for (std::uint64_t byte = 0; byte < type.bytes(); ++byte) {
        if (state == ByteState::Given && region.states[offset + byte] != ByteState::Untouched)
            continue;
        region.bytes[offset + byte] = cell.bits >> (8 * byte);
        region.states[offset + byte] = cell.isDefined() ? state : ByteState::Undefined;
    }
}

void Memory::load(Address address, Index shape, Cell* cells) {
    Region& region = regionOf(address);
    forEachScalar(executable_.shapes, shape, [&](Numeric type, std::uint64_t offset, std::uint32_t binding) {
        // An image's address is its handle.
        *cells++ = region.object->kind == Kind::Image
                       ? defined(Address{address.object, address.binding + binding}.bits())
                       : read(region, address.offset + offset, type);
    });
}

bool Memory::peek(Address address, Index shape, Cell* cells) try {
    load(address, shape, cells);
    return true;
} catch (const OutOfBounds&) {
    return false;
}

void Memory::store(Address address, Index shape, const Cell* cells) {
    Region& region = regionOf(address);
    forEachScalar(executable_.shapes, shape, [&](Numeric type, std::uint64_t offset, auto) {
        write(region, address.offset + offset, type, *cells++, ByteState::Written);
    });
}

void Memory::copy(Address target, Address source, std::uint64_t size) {
    constexpr Numeric kByte{Numeric::Kind::Unsigned, 8};
    for (std::uint64_t byte = 0; byte < size; ++byte)
        write(regionOf(target), target.offset + byte, kByte, read(regionOf(source), source.offset + byte, kByte),
              ByteState::Written);
}

void Memory::forget(Address address) {
    std::ranges::fill(regionOf(address).states, ByteState::Untouched);
}

std::uint64_t Memory::bytesAfter(Address address) {
    const Region& region = regionOf(address);
    const std::uint64_t size = region.hasLength ? region.size : executable_.shapes[region.shape].bytes;
    return size - std::min<std::uint64_t>(size, address.offset);
}

Cell Memory::texel(const Operation& operation, Address image, const Cell* coordinates, const Cell& written) {
    const Region& region = regionOf(image);
    const std::string name = region.object->name + region.binding;
    const bool isWhole = operation.code != Code::Sample;
    std::array<double, 4> at{};
    std::vector<std::string> place;
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
        if (!coordinates[axis].isDefined())
            return kUndefined;
        const Number coordinate{operation.from, coordinates[axis].bits};
        at.at(axis) = coordinate.value() / (isWhole ? kImageSize / 16 : 1);
        if (isWhole)
            place.push_back(coordinate.text());
    }
    while (place.size() > 1 && place.back() == "0")
        place.pop_back();
    const std::string key = isWhole ? concat(name, '[', join(place, ", "), "].", "xyzw"[operation.detail % 4]) : "";
    if (operation.code == Code::Write)
        texels_[key].number = written.isDefined() ? std::optional(Number{operation.type, written.bits}) : std::nullopt;
    if (const auto known = texels_.find(key); known != texels_.end()) {
        const std::optional<Number>& number = known->second.number;
        return number ? defined(Number::of(operation.type, number->value()).bits) : kUndefined;
    }
    const double value = inputs_.texel(name, at, operation.detail);
    const bool isScaled =
        operation.type.kind != Numeric::Kind::Float && !inputs_.given(concat(name, '[', operation.detail, ']'), kFloat);
    return defined(Number::of(operation.type, isScaled ? value * 4 : value).bits);
}

Outputs Memory::outputs() {
    Outputs outputs = texels_;
    const auto collect = [&](Region& region) {
        if (region.object == nullptr || (region.object->kind != Kind::Output && region.object->kind != Kind::Buffer))
            return;
        for (std::uint64_t byte = 0; byte < region.states.size(); ++byte) {
            const bool isWritten =
                region.states[byte] == ByteState::Written || region.states[byte] == ByteState::Undefined;
            const std::optional<Leaf> leaf = isWritten ? leafAt(executable_.shapes, region.shape, byte) : std::nullopt;
            if (!leaf || leaf->offset + leaf->type.bytes() > region.size)
                continue;
            Output& output = outputs[nameWithin(*region.object, region.binding, leaf->suffix)];
            if (const Cell cell = read(region, leaf->offset, leaf->type); cell.isDefined())
                output.number = {leaf->type, cell.bits};
            output.isUnchanged = region.object->kind == Kind::Buffer && output.number == inputFor(region, *leaf).number;
            byte = leaf->offset + leaf->type.bytes() - 1;
        }
    };
    std::ranges::for_each(regions_, collect);
    for (auto& [place, region] : laterBindings_)
        collect(region);
    return outputs;
}

} // namespace passlens::stepper
