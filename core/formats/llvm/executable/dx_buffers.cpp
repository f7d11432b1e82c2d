// The operations of dx.op on constant, raw and structured buffers.
#include "core/exec/cooperation.h"
#include "core/exec/shapes.h"
#include "core/formats/llvm/executable/dxil_shader.h"

namespace passlens::stepper {
namespace {

class BufferCall {
public:
    BufferCall(DxilShader& shader, const DxOperation& operation)
        : shader_(shader), builder_(shader.builder), x_(operation), name_(operation.name) {}

    std::optional<Terms> lower() {
        if (name_ == "GetDimensions")
            return dimensions();
        if (name_ == "BufferUpdateCounter")
            return Terms{updateCounter()};
        if (name_ == "AtomicBinOp" || name_ == "AtomicCompareExchange")
            return Terms{atomic()};
        if (!contains(name_, "Buffer"))
            return std::nullopt;
        if (contains(name_, "Load"))
            return load();
        return contains(name_, "Store") ? std::optional(store()) : std::nullopt;
    }

private:
    [[nodiscard]] ResourceType resource() const { return shader_.handles.typeOf(x_.handle); }

    /// From the arguments at `first`: an element and an offset in it, or an offset alone.
    Term placeIn(const ResourceType& resource, unsigned first) {
        if (resource.layout() == Layout::Constants)
            return builder_.offset(x_[0], x_[first], name_ == "CBufferLoadLegacy" ? kRowBytes : 1);
        const Term start = shader_.addressIn(x_.handle, x_[first]);
        return resource.layout() == Layout::Structured ? builder_.offset(start, x_[first + 1], 1) : start;
    }

    Terms load() {
        const ResourceType type = resource();
        const std::size_t components = x_.results.size() - (name_.starts_with("CBuffer") ? 0 : 1);
        Numeric stored = shader_.annotations.storedTypeOf(x_.results.at(0));
        // The components share a row: four of a minimum precision, or eight that really have 16 bits.
        if (name_ == "CBufferLoadLegacy" && x_.results[0].bits == 16)
            stored.bits = components == 4 ? 32 : 16;
        Terms terms;
        for (std::uint32_t at = 0; at < x_.results.size(); ++at) {
            Term& term = terms.emplace_back(builder_.constant(x_.results[at], 0));
            if (at >= components)
                continue;
            if (!isUsed(at))
                term = builder_.undefined(term.type);
            else
                term = builder_.load(builder_.offset(placeIn(type, 1), at * stored.bytes()), stored).to(term.type);
        }
        return terms;
    }

    /// A component that nothing takes may lie past the end of the buffer.
    [[nodiscard]] bool isUsed(std::uint32_t component) const {
        if (name_ != "RawBufferLoad" && name_ != "BufferLoad")
            return true;
        return ((name_ == "BufferLoad" ? x_.usedResults : x_.literal(3)) >> component & 1U) != 0;
    }

    Terms store() {
        const ResourceType type = resource();

        const bool isVector = name_ == "RawBufferVectorStore";
        const Terms terms = isVector ? x_.arguments.at(3) : Terms{x_[3], x_[4], x_[5], x_[6]};
        for (std::uint32_t at = 0; at < terms.size(); ++at) {
            if (!isVector && (x_.literal(7) >> at & 1U) == 0)
                continue;
            const Term stored = widened(terms[at], type);
            builder_.store(builder_.offset(placeIn(type, 1), at * stored.type.bytes()), stored);
        }
        return {};
    }

    /// A minimum precision as the buffer holds it. Only the member that it goes to says if an integer is signed.
    Term widened(const Term& value, const ResourceType& resource) {
        const Numeric stored = shader_.annotations.storedTypeOf(value.type);
        if (stored == value.type || stored.kind == Numeric::Kind::Float)
            return value.to(stored);
        const std::uint64_t offset = builder_.valueOf(x_[2]).value_or(resource.stride);
        if (const std::optional<Leaf> member = resource.element == kNone || offset >= resource.stride
                                                   ? std::nullopt
                                                   : leafAt(builder_.out.shapes, resource.element, offset))
            return (member->type.kind == Numeric::Kind::Signed ? value.asSigned() : value).to(stored);
        return (value.asSigned() < value.like(0)).choose(builder_.undefined(stored), value.to(stored));
    }

    Terms dimensions() {
        const ResourceType type = resource();
        const Term size = builder_.compute({.code = Code::Length,
                                            .type = kUint,
                                            .a = x_[0].place,
                                            .detail = type.layout() == Layout::Words ? 1 : type.stride});
        return {size, size.like(0), size.like(0), size.like(0)};
    }

    Term updateCounter() {
        const Term change = x_[1].asSigned().to(kInt);
        const Term old = lowerAtomic(shader_.handles.counterOf(x_.handle), AtomicKind::Add, change);
        return old.apply(Code::Min, old + change);
    }

    Term atomic() {
        const bool isBinary = name_ == "AtomicBinOp";
        return lowerAtomic(placeIn(resource(), isBinary ? 2 : 1),
                           isBinary ? static_cast<AtomicKind>(x_.literal(1)) : AtomicKind::CompareExchange, x_[5],
                           x_[4]);
    }

    DxilShader& shader_;
    Builder& builder_;
    const DxOperation& x_;
    std::string_view name_;
};

} // namespace

Term afterAtomic(AtomicKind kind, const Term& old, const Term& value, const Term& comparand) {
    constexpr std::array kCombiners{Code::Add, Code::And, Code::Or,  Code::Xor,
                                    Code::Min, Code::Max, Code::Min, Code::Max};
    if (kind >= AtomicKind::Exchange)
        return kind == AtomicKind::Exchange ? value : old.asUnsigned().equals(comparand).choose(value, old);
    return (kind == AtomicKind::IMin || kind == AtomicKind::IMax ? old.asSigned() : old)
        .apply(kCombiners.at(static_cast<std::size_t>(kind)), value);
}

Term lowerAtomic(const Term& address, AtomicKind kind, const Term& value, const Term& comparand) {
    beginAtomic(*address.builder);
    const Term old = address.builder->load(address, value.type);
    address.builder->store(address, afterAtomic(kind, old, value, comparand));
    return old;
}

std::optional<Terms> lowerDxBuffer(DxilShader& shader, const DxOperation& operation) {
    return operation.handle == nullptr ? std::nullopt : BufferCall(shader, operation).lower();
}

} // namespace passlens::stepper
