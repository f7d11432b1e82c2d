#include "core/exec/builder.h"

#include "core/exec/shapes.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

constexpr const char* kMisfit = "an instruction whose operands do not fit its type";
constexpr Register kMostRegisters = 1U << 24U;
/// Sizes saturate here, far past anything that can be addressed.
constexpr std::uint64_t kHuge = std::uint64_t{1} << 40U;

std::uint64_t product(std::uint64_t one, std::uint64_t other) {
    return one != 0 && other > kHuge / one ? kHuge : one * other;
}

} // namespace

Term Term::to(Numeric other) const {
    return other == type ? *this : builder->compute({Code::Convert, other, type, 0, place});
}

Term Term::like(double value) const {
    return builder->constant(type, type.kind == Numeric::Kind::Float ? Number::of(type, value).bits
                                                                     : static_cast<std::int64_t>(value));
}

Term Term::apply(Code code, const Term& second, const Term& third) const {
    Numeric result = code == Code::Select ? second.type : type;
    if (code == Code::Equal || code == Code::Less)
        result = kBool;
    return builder->compute({code, result, type, 0, place, second.place, third.place});
}

Term Term::operator~() const {
    return *this ^ like(-1);
}

Builder::Builder(Executable& executable) : out(executable), constants_{{0, 0}}, known_{{0, 0}}, undefined_(reserve(1)) {
    out.constants = {{0, true, 0}, {undefined_, false, 0}};
}

Index Builder::scalarShape(Numeric numeric) {
    const bool isFloat = numeric.kind == Numeric::Kind::Float;
    if (numeric.bits == 0 || numeric.bits > 64 ||
        (isFloat && numeric.bits != 16 && numeric.bits != 32 && numeric.bits != 64))
        throw Unsupported(concat("a number of ", numeric.bits, " bits"));
    const auto [known, isNew] = scalarShapes_.try_emplace({numeric.kind, numeric.bits}, count(out.shapes));
    if (isNew)
        out.shapes.push_back({.numeric = numeric, .bytes = numeric.bytes(), .scalars = 1});
    return known->second;
}

Index Builder::sequenceShape(Shape::Kind kind, Index element, std::uint64_t length, std::uint64_t stride) {
    const Shape inner = shape(element);
    if (kind == Shape::Kind::Bindings)
        length = std::min<std::uint64_t>(length, Address::kMostBindings);
    else if (stride == 0)
        stride = inner.bytes;
    if (!std::in_range<std::int32_t>(length) || !std::in_range<std::int32_t>(stride))
        throw Unsupported("an array of this size");
    return append(out.shapes, Shape{kind,
                                    inner.numeric,
                                    element,
                                    static_cast<std::uint32_t>(length),
                                    static_cast<std::uint32_t>(stride),
                                    {},
                                    length == 0 ? 0 : product(length - 1, stride) + inner.bytes,
                                    product(length, inner.scalars)});
}

Index Builder::structShape(std::vector<ShapeMember> fields) {
    Shape built{.kind = Shape::Kind::Struct, .fields = std::move(fields)};
    for (const ShapeMember& field : built.fields) {
        built.bytes = std::max(built.bytes, field.offset + shape(field.shape).bytes);
        built.scalars = std::min(kHuge, built.scalars + shape(field.shape).scalars);
    }
    return append(out.shapes, std::move(built));
}

Term Builder::addObject(Object object) {
    if (out.objects.size() + 1 >= Address::kMostObjects)
        throw Unsupported("this many variables");
    return constant(kAddress, Address{static_cast<std::uint32_t>(append(out.objects, std::move(object)))}.bits());
}

Term Builder::outputNamed(const std::string& name, Numeric type) {
    if (!namedOutputs_.contains(name))
        namedOutputs_[name] = addObject({Object::Kind::Output, name, {}, scalarShape(type)});
    return namedOutputs_[name];
}

Register Builder::reserve(std::uint64_t count) {
    if (count > kMostScalarsInValue || out.registerCount > kMostRegisters)
        throw Unsupported("a value of this size");
    return std::exchange(out.registerCount, out.registerCount + count);
}

Term Builder::constant(Numeric type, std::uint64_t bits) {
    bits = truncated(bits, type.bits);
    if (!constants_.contains(bits)) {
        const Register place = constants_[bits] = reserve(1);
        known_[place] = bits;
        out.constants.push_back({place, true, bits});
    }
    return {this, constants_[bits], type};
}

Term Builder::undefined(Numeric type) {
    return {this, undefined_, type};
}

std::optional<std::uint64_t> Builder::valueOf(const Term& term) const {
    const auto known = known_.find(term.place);
    return known == known_.end() ? std::nullopt : std::optional(known->second);
}

Operand Builder::allocate(Index shape) {
    return {reserve(this->shape(shape).scalars), shape};
}

Terms Builder::termsOf(const Operand& operand) {
    Terms terms;
    forEachScalar(out.shapes, operand.shape, [&](Numeric type, auto, auto) {
        terms.push_back({this, operand.first + static_cast<Register>(terms.size()), type});
    });
    return terms;
}

void Builder::assign(const Operand& target, std::span<const Term> terms) {
    if (terms.size() != shape(target.shape).scalars)
        throw Unsupported(kMisfit);
    const std::size_t start = out.operations.size();
    for (Register at = 0; at < terms.size(); ++at) {
        if (out.operations.size() > start && out.operations.back().a + out.operations.back().detail == terms[at].place)
            ++out.operations.back().detail;
        else
            emit({.code = Code::Copy, .result = target.first + at, .a = terms[at].place, .detail = 1});
        if (const std::optional<std::uint64_t> bits = out.starts.empty() ? valueOf(terms[at]) : std::nullopt)
            known_[target.first + at] = *bits;
    }
}

Register Builder::gather(std::span<const Term> terms) {
    const Register first = reserve(terms.size());
    for (Register at = 0; at < terms.size(); ++at)
        emit({.code = Code::Copy, .result = first + at, .a = terms[at].place, .detail = 1});
    return first;
}

Term Builder::compute(Operation operation) {
    operation.result = reserve(1);
    emit(operation);
    // Lengths of arrays may be computed from specialisation constants.
    if (out.starts.empty() && operation.code <= Code::Select && known_.contains(operation.a) &&
        known_.contains(operation.b) && known_.contains(operation.c)) {
        if (const Cell cell = evaluate(operation, defined(known_[operation.a]), defined(known_[operation.b]),
                                       defined(known_[operation.c]));
            cell.isDefined())
            known_[operation.result] = cell.bits;
    }
    return {this, operation.result, operation.type};
}

void Builder::copy(const Operand& target, const Operand& source, Code code, Index block) {
    if (shape(target.shape).scalars != shape(source.shape).scalars)
        throw Unsupported(kMisfit);
    emit({.code = code,
          .result = target.first,
          .a = source.first,
          .b = static_cast<Register>(block),
          .detail = static_cast<std::uint32_t>(shape(source.shape).scalars)});
}

Term Builder::offset(const Term& address, const Term& index, std::uint64_t stride, std::uint32_t limit) {
    if (!std::in_range<std::int32_t>(stride))
        throw Unsupported("an array of this size");
    return compute(
        {Code::Offset, kAddress, index.type, 0, address.place, index.place, static_cast<Register>(stride), limit});
}

Term Builder::offset(const Term& address, std::uint32_t bytes) {
    return bytes == 0 ? address : offset(address, constant(kInt, 1), bytes);
}

Term Builder::binding(const Term& address, const Term& index, std::uint32_t limit, std::uint32_t stride) {
    return compute({Code::Binding, kAddress, index.type, 0, address.place, index.place, stride, limit});
}

Operand Builder::load(const Term& address, Index layout) {
    const Operand loaded = allocate(layout);
    emit(
        {.code = Code::Load, .result = loaded.first, .a = address.place, .detail = static_cast<std::uint32_t>(layout)});
    return loaded;
}

void Builder::store(const Term& address, const Operand& value, Index layout) {
    if (sizeOf(value) != shape(layout).scalars)
        throw Unsupported(kMisfit);
    emit({.code = Code::Store, .a = address.place, .b = value.first, .detail = static_cast<std::uint32_t>(layout)});
}

Term Builder::load(const Term& address, Numeric type) {
    return {this, load(address, scalarShape(type)).first, type};
}

void Builder::store(const Term& address, const Term& value) {
    store(address, {value.place, scalarShape(value.type)}, scalarShape(value.type));
}

void Builder::jump(Index block, std::uint32_t target, const Term& condition) {
    emit({.code = condition.builder == nullptr ? Code::Jump : Code::JumpIf,
          .a = condition.place,
          .b = static_cast<Register>(block),
          .detail = target});
}

void Builder::call(std::uint32_t target, const Operand& result) {
    emit({.code = Code::Call, .result = result.first, .c = sizeOf(result), .detail = target});
}

void Builder::leave(const Operand& result) {
    emit({.code = Code::Return, .a = result.first, .detail = sizeOf(result)});
}

void Builder::stopUnless(const Term& condition, std::string reason) {
    emit({.code = Code::Stop,
          .a = condition.place,
          .detail = static_cast<std::uint32_t>(append(out.reasons, std::move(reason)))});
}

std::optional<Approximation::Kind> Builder::approximationNeeded() const {
    using enum Approximation::Kind;
    std::optional<Approximation::Kind> most;
    for (const Operation& operation : std::span(out.operations).subspan(out.starts.back())) {
        const Code code = operation.code;
        if ((code >= Code::EmitVertex && code <= Code::ReportHit) || code == Code::MarkUnmodelled)
            return Unknown;
        if (code == Code::Derivative || (code >= Code::Sample && code <= Code::ImageSize && code != Code::Write))
            most = most.value_or(Pure);
        else if (code >= Code::Lane && code <= Code::Atomic)
            most = Convergent;
    }
    return most;
}

bool Builder::addInstruction(const std::function<Operand()>& lower) {
    out.starts.push_back(out.operations.size());
    out.results.emplace_back();
    const auto stop = [this](std::string reason) {
        out.operations.resize(out.starts.back());
        stopUnless(constant(kBool, 0), std::move(reason));
    };
    try {
        out.results.back() = lower();
        return true;
    } catch (const Unsupported& lack) {
        stop(lack.what());
    } catch (const std::out_of_range&) {
        stop(kMisfit);
    }
    return false;
}

} // namespace passlens::stepper
