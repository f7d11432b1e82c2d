#include "core/exec/image_operations.h"

#include "core/exec/cooperation.h"
#include "core/exec/formulas.h"

namespace passlens::stepper {
namespace {

namespace operand = image_operand;

Term converted(const Term& x, Numeric type) {
    return (x.type.kind == Numeric::Kind::Float ? x : x.asSigned()).to(type);
}

/// `type` is that of the coordinates and the level.
Register operandsOf(const ImageAccess& access, Numeric type, const std::optional<Term>& level, std::uint32_t form = 0) {
    Builder& builder = *access.image.builder;
    Terms operands(operand::Count, builder.constant(kUint, 0));
    for (std::size_t at = 0; at < std::min<std::size_t>(access.coordinates.size(), operand::Offsets); ++at)
        operands[at] = converted(access.coordinates[at], type);
    for (std::size_t at = 0; at < std::min(access.offsets.size(), axesOf(access.dimension)); ++at)
        operands[operand::Offsets + at] = converted(access.offsets[at], kInt);
    if (level)
        operands[operand::Level] = converted(*level, type);
    if (access.reference)
        operands[operand::Reference] = converted(*access.reference, kFloat);
    operands[operand::Form] = builder.constant(kUint, static_cast<std::uint32_t>(access.dimension) |
                                                          (access.reference ? operand::kCompares : 0) | form);
    return builder.gather(operands);
}

Term levelFromGradients(const ImageAccess& access, std::uint32_t flags) {
    Builder& builder = *access.image.builder;
    Terms gradients(6, builder.constant(kFloat, 0));
    for (std::size_t along = 0; along < 2; ++along)
        for (std::size_t axis = 0; axis < std::min(axesOf(access.dimension), access.coordinates.size()); ++axis)
            gradients[(3 * along) + axis] = axis < access.gradients.at(along).size()
                                                ? access.gradients.at(along)[axis].to(kFloat)
                                                : derivative(converted(access.coordinates[axis], kFloat),
                                                             flags | (along == 1 ? derivative_flag::kAlongY : 0));
    const Register operands = operandsOf(access, kFloat, {});
    return builder.compute(
        {Code::LevelOfDetail, kFloat, kFloat, 0, access.image.place, operands, builder.gather(gradients)});
}

Terms read(Code code, const Term& image, Register operands, Numeric type, std::size_t channels) {
    Terms terms;
    for (std::uint32_t channel = 0; channel < channels; ++channel)
        terms.push_back(image.builder->compute({code, type, type, 0, image.place, operands, 0, channel}));
    return terms;
}

} // namespace

Terms sample(const ImageAccess& access, Numeric type, std::size_t channels) {
    Term level =
        access.level ? converted(*access.level, kFloat) : levelFromGradients(access, derivative_flag::kIsForLevel);
    if (access.bias)
        level = level + access.bias->to(kFloat);
    if (access.leastLevel)
        level = level.apply(Code::Max, access.leastLevel->to(kFloat));
    Terms terms =
        read(Code::Sample, access.image, operandsOf(access, kFloat, level), type, access.reference ? 1 : channels);
    terms.resize(channels, terms.at(0));
    return terms;
}

Term gather(const ImageAccess& access, Numeric type, std::uint32_t channel, std::uint32_t corner) {
    const Register operands =
        operandsOf(access, kFloat, access.level, operand::kGathers | (corner << operand::kCornerShift));
    return access.image.builder->compute({Code::Sample, type, type, 0, access.image.place, operands, 0, channel});
}

Terms fetch(const ImageAccess& access, Numeric type, std::size_t channels) {
    return read(Code::Fetch, access.image, operandsOf(access, kInt, access.level), type, channels);
}

void writeTexel(const ImageAccess& access, std::uint32_t channel, const Term& value) {
    access.image.builder->compute({Code::Write, value.type, value.type, 0, access.image.place,
                                   operandsOf(access, kInt, access.level), value.place, channel});
}

Term levelOfDetail(const ImageAccess& access, bool isClamped) {
    const Term level = levelFromGradients(access, 0);
    return isClamped
               ? clamp(level, level.like(0), extentOf(access.image, ImageExtent::Levels).to(kFloat) - level.like(1))
               : level;
}

Term extentOf(const Term& image, ImageExtent extent, const Term& level) {
    return image.builder->compute(
        {Code::ImageSize, kUint, kUint, 0, image.place, level.place, 0, static_cast<std::uint32_t>(extent)});
}

} // namespace passlens::stepper
