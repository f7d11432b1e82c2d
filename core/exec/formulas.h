// What both formats' instruction sets have in common, beyond single operations.
#pragma once

#include "core/exec/builder.h"

namespace passlens::stepper {

/// Applies `each` to the components of the operands. A scalar operand serves for every component.
Terms forEachComponent(const std::vector<Terms>& operands, const std::function<Term(const Terms&)>& each);
/// The member or element that literal indexes select.
Terms partOf(Builder& builder, const Operand& whole, std::span<const std::uint32_t> indexes);
Terms withPart(Builder& builder, const Operand& whole, std::span<const std::uint32_t> indexes, const Terms& part);

Term dot(std::span<const Term> one, std::span<const Term> other);
Term absolute(const Term& x);
/// The magnitude of one float with the sign of another.
Term withSignOf(const Term& magnitude, const Term& sign);
enum class Rounding : std::uint8_t { TowardZero, Up, Down };
/// A float as a narrower one, where `Term::to` would round to nearest.
Term rounded(const Term& x, Numeric type, Rounding rounding);
Term clamp(const Term& x, const Term& low, const Term& high);
Term ceiling(const Term& x);
Term isNan(const Term& x);
Term isInfinite(const Term& x);
/// Of a float type.
Term smallestNormal(const Term& like);
/// `relation` has LLVM's bits: 1 for equal, 2 for greater, 4 for less and 8 for unordered.
Term compare(unsigned relation, const Term& x, const Term& y);
/// A signed `x` gives a signed field.
Term extractField(const Term& x, const Term& offset, const Term& width);
Term insertField(const Term& base, const Term& inserted, const Term& offset, const Term& width);
/// The same bits as scalars of another width, the lowest first.
Terms reinterpret(std::span<const Term> terms, Numeric type);
/// `terms[index]`, for an index that is not a constant.
Term pick(std::span<const Term> terms, const Term& index);
Terms replaced(Terms terms, const Term& index, const Term& value);
/// What a prefix operation gives the first lane of a wave.
Term identityOf(Code code, const Term& like);

} // namespace passlens::stepper
