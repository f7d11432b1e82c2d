// The methods of HLSL's textures and buffers, and its atomic intrinsics.
#include "core/formats/llvm/executable/high_level_call.h"

#include <llvm/IR/Instructions.h>

namespace passlens::stepper {
namespace {

using Call = HighLevelCall;

/// dx.op has room for the most that any resource takes, and leaves the rest undefined.
void addPadded(Terms& arguments, const Terms& terms, std::size_t size, Numeric type) {
    for (std::size_t at = 0; at < size; ++at)
        arguments.push_back(at < terms.size() ? terms[at] : arguments.at(0).builder->undefined(type));
}

/// Four channels and a status.
std::vector<Numeric> texelOf(Numeric channel) {
    channel = channel == kBool ? kUint : channel;
    return {channel, channel, channel, channel, kUint};
}

/// Reads a method's arguments in order. The last of them are optional.
class MethodCall {
public:
    explicit MethodCall(const Call& call)
        : x_(call), builder_(call.builder), resource_(call.shader.handles.typeOf(call.argument(0))) {}

    std::optional<Terms> lower() {
        const std::string_view name = x_.name;
        if (name.starts_with("Sample"))
            return sample();
        if (name.starts_with("Gather") && name != "GatherRaw")
            return gather();
        if (name.starts_with("CalculateLevelOfDetail")) {
            Terms arguments = take();
            addPadded(arguments, take(), 3, kFloat);
            arguments.push_back(builder_.constant(kBool, name.ends_with("Unclamped") ? 0 : 1));
            return x_.dxOnResource("CalculateLOD", arguments, {kFloat});
        }
        if (name.starts_with("Load"))
            return resource_.layout() == Layout::Image ? resultOf(loadTexel(x_.results().at(0), false)) : loadBuffer();
        if (name.starts_with("Store"))
            return storeBuffer();
        if (name == "GetSamplePosition")
            return x_.dxOnResource("Texture2DMSGetSamplePosition", take(), x_.results());
        if (name == "GetDimensions")
            return dimensions();
        if (!name.ends_with("crementCounter"))
            return std::nullopt;
        return x_.dxOnResource("BufferUpdateCounter", {builder_.constant(kInt, name.starts_with("In") ? 1 : -1)},
                               {kUint});
    }

    /// A method has the level as its last coordinate, and a subscript after them or not at all.
    Terms loadTexel(Numeric channel, bool isSubscript) {
        Terms coordinates = take();
        if (resource_.kind == ResourceKind::TypedBuffer)
            return x_.dxOnResource("BufferLoad", {coordinates.at(0), builder_.undefined(kUint)}, texelOf(channel));
        Terms arguments{builder_.undefined(kUint)};
        if (resource_.isMultisampled() || (isSubscript && !resource_.isUav)) {
            arguments[0] = hasMore() ? take().at(0) : builder_.constant(kUint, 0);
        } else if (!resource_.isUav) {
            arguments[0] = coordinates.at(coordinates.size() - 1);
            coordinates.pop_back();
        }
        addPadded(arguments, coordinates, 3, kUint);
        addPadded(arguments, hasMore() ? take() : Terms{}, 3, kUint);
        return x_.dxOnResource("TextureLoad", arguments, texelOf(channel));
    }

private:
    [[nodiscard]] bool hasMore() const { return next_ < x_.size() && !x_.typeOf(next_).isPointerTy(); }
    Terms take() { return x_[next_++]; }

    Terms offset() {
        if (resource_.isCube())
            return {};
        return hasMore() ? take() : Terms(axesOf(resource_.dimension()), builder_.constant(kUint, 0));
    }

    /// Gives the status too, if the call asks for it.
    Terms resultOf(Terms texel) {
        if (next_ < x_.size())
            x_.give(x_.size() - 1, x_.dx("CheckAccessFullyMapped", {{texel.back()}}, {kBool}));
        texel.resize(x_.results().size());
        if (x_.results().at(0) == kBool)
            std::ranges::transform(texel, texel.begin(), isNonzero);
        return texel;
    }

    Terms sample() {
        const std::string_view name = x_.name;
        Terms arguments = take();
        addPadded(arguments, take(), 4, kFloat);
        Terms own{arguments[0]}; // Those that HLSL has before the offset, and dx.op after it.
        if (contains(name, "Cmp"))
            own.push_back(take().at(0));
        if (name.ends_with("Bias") || name.ends_with("Level"))
            own.push_back(take().at(0));
        for (int axis = 0; axis < 2 && name.ends_with("Grad"); ++axis)
            addPadded(own, take(), 3, kFloat);
        addPadded(arguments, offset(), 3, kUint);
        arguments.insert(arguments.end(), own.begin() + 1, own.end());
        if (!contains(name, "Level"))
            addPadded(arguments, hasMore() ? take() : Terms{}, 1, kFloat);
        return resultOf(x_.dxOnResource(name, arguments, texelOf(x_.results().at(0))));
    }

    /// With four offsets, each gives one of the four texels.
    Terms gather() {
        const bool compares = contains(x_.name, "Cmp");
        constexpr auto kColours = std::to_array<std::string_view>({"Red", "Green", "Blue", "Alpha"});
        const auto isNamed = [this](std::string_view colour) { return x_.name.ends_with(colour); };
        const std::uint64_t channel = (std::ranges::find_if(kColours, isNamed) - kColours.begin()) % 4;
        Terms start = take();
        addPadded(start, take(), 4, kFloat);
        const Terms reference = compares ? take() : Terms{};
        Terms texels;
        for (std::size_t at = 0; at == 0 || (at < 4 && hasMore()); ++at) {
            Terms arguments = start;
            addPadded(arguments, offset(), 2, kUint);
            arguments.push_back(builder_.constant(kUint, channel));
            arguments.insert(arguments.end(), reference.begin(), reference.end());
            const Terms own = x_.dxOnResource(compares ? "TextureGatherCmp" : "TextureGather", arguments,
                                              texelOf(x_.results().at(0)));
            texels = at == 0 ? own : texels;
            texels.at(at) = own.at(at);
        }
        return resultOf(texels);
    }

    std::vector<StoredScalar> scalarsInBuffer(llvm::Type& type) {
        return x_.pointers.scalarsInBuffer(x_.shader.addressIn(x_.argument(0), take().at(0)), type);
    }

    Terms loadBuffer() {
        const std::vector<Numeric> types = x_.results();
        Terms terms;
        for (const StoredScalar& scalar : scalarsInBuffer(*x_.call.getType()))
            terms.push_back(scalar.load(types.at(terms.size())));
        terms.push_back(builder_.constant(kUint, 0));
        return resultOf(terms);
    }

    Terms storeBuffer() {
        const bool isPointer = x_.typeOf(2).isPointerTy();
        llvm::Type* type = isPointer ? x_.pointers.pointeeOf(x_.argument(2)) : &x_.typeOf(2);
        if (type == nullptr)
            throw Unsupported("a store of a value whose type cannot be told");
        const Terms terms = x_.valuesOf(2, 3);
        for (std::size_t at = 0; const StoredScalar& scalar : scalarsInBuffer(*type))
            scalar.store(terms.at(at++));
        return {};
    }

    /// The number of levels or samples is the fourth of dx.op's results, and the last of the method's.
    Terms dimensions() {
        const bool hasLevel = hasMore();
        const bool hasLevels = resource_.kind < ResourceKind::TypedBuffer && !resource_.isMultisampled();
        const Term first = hasLevels ? builder_.constant(kUint, 0) : builder_.undefined(kUint);
        Terms sizes = x_.dxOnResource("GetDimensions", hasLevel ? take() : Terms{first}, {kUint, kUint, kUint, kUint});
        if (resource_.layout() == Layout::Structured)
            sizes.at(1) = builder_.constant(kUint, resource_.stride);
        if (hasLevel || resource_.kind == ResourceKind::Texture2DMS)
            sizes.at(x_.size() - next_ - 1) = sizes.at(3);
        for (unsigned at = next_; at < x_.size(); ++at)
            x_.give(at, {sizes.at(at - next_)});
        return {};
    }

    const Call& x_;
    Builder& builder_;
    ResourceType resource_;
    unsigned next_ = 1;
};

AtomicKind atomicKindOf(std::string_view name) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"Add", "And", "Or", "Xor", "Min", "Max", "UMin", "UMax", "Exchange", "Compare"});
    name.remove_prefix(std::string_view("Interlocked").size());
    return static_cast<AtomicKind>(
        std::ranges::find_if(kNames, [name](std::string_view each) { return name.starts_with(each); }) -
        kNames.begin());
}

/// Of a pointer, or of a raw buffer and an offset. The value that was there is given last, if it is asked for.
Terms atomic(const Call& x) {
    const AtomicKind kind = atomicKindOf(x.name);
    const bool isMethod = !x.typeOf(0).isPointerTy();
    const unsigned first = isMethod ? 2 : 1;
    const unsigned last = first + (kind == AtomicKind::CompareExchange ? 1 : 0);
    const Term comparand = x[first].at(0).asUnsigned();
    const Term value = x[last].at(0).asUnsigned();
    Term old;
    if (const llvm::CallInst* subscript = isMethod ? nullptr : x.pointers.texelOf(x.argument(0))) {
        const Call texel(x.shader, x.pointers, *subscript);
        Terms arguments{x.builder.constant(kUint, static_cast<std::uint64_t>(kind))};
        addPadded(arguments, texel[1], 3, kUint);
        if (kind == AtomicKind::CompareExchange) {
            arguments.erase(arguments.begin());
            arguments.push_back(comparand);
        }
        arguments.push_back(value);
        old = texel.dxOnResource(last > first ? "AtomicCompareExchange" : "AtomicBinOp", arguments, {value.type}).at(0);
    } else {
        const Term address = isMethod ? x.shader.addressIn(x.argument(0), x[1].at(0))
                                      : x.pointers.scalarAt(x.argument(0), x.typeOf(last)).address;
        x.shader.approximate(Approximation::Kind::Convergent, {x.name, {{address, comparand, value}}});
        old = lowerAtomic(address, kind, value, comparand);
    }
    if (last + 1 < x.size())
        x.give(last + 1, {old.as(x[last].at(0).type.kind)});
    return {};
}

} // namespace

Terms HighLevelCall::loadTexel(const llvm::Type& type) const {
    Terms texel = MethodCall(*this).loadTexel(numericOf(*type.getScalarType()), true);
    texel.resize(std::clamp<std::uint64_t>(partCountOf(type), 1, 4));
    return texel;
}

void HighLevelCall::storeTexel(Terms terms) const {
    const bool isBuffer = shader.handles.typeOf(argument(0)).kind == ResourceKind::TypedBuffer;
    Terms arguments = (*this)[1];
    arguments.resize(isBuffer ? 2 : 3, builder.undefined(kUint));
    terms.resize(4, terms.at(0)); // Every channel is written, so dxilgen repeats the first.
    arguments.insert(arguments.end(), terms.begin(), terms.end());
    arguments.push_back(builder.constant(kUint, 0xf));
    std::ignore = dxOnResource(isBuffer ? "BufferStore" : "TextureStore", arguments, {});
}

std::optional<Terms> lowerResourceMethod(const HighLevelCall& x) {
    if (x.name.starts_with("Interlocked"))
        return atomic(x);
    return x.size() > 0 && nameOf(x.typeOf(0)) == "dx.types.Handle" ? MethodCall(x).lower() : std::nullopt;
}

} // namespace passlens::stepper
