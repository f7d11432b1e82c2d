// Samples, gathers, fetches, writes and queries of images.
#include "core/formats/spirv/executable/spirv_module.h"

namespace passlens::stepper {
namespace {

using Mask = spv::ImageOperandsMask;

const SpirvInstruction& imageTypeOf(SpirvModule& module, Id image) {
    const SpirvInstruction* type = &module.definition(module.definition(image).type);
    for (const Op wrapper : {Op::OpTypePointer, Op::OpTypeSampledImage})
        type = type->code == wrapper ? &module.definition(type->operands.back()) : type;
    return *type;
}

ImageDimension dimensionOf(const SpirvInstruction& type) {
    switch (static_cast<spv::Dim>(type[1])) {
    case spv::Dim::Dim1D:
    case spv::Dim::Buffer:
        return ImageDimension::OneD;
    case spv::Dim::Dim3D:
        return ImageDimension::ThreeD;
    case spv::Dim::Cube:
        return ImageDimension::Cube;
    default:
        return ImageDimension::TwoD;
    }
}

/// Reads the image operands from `at` on. Returns the four pairs of offsets of a gather that has them.
Terms addOperands(SpirvModule& module, const SpirvInstruction& instruction, std::size_t at, ImageAccess& access) {
    const std::uint32_t mask = at < instruction.operands.size() ? instruction[at++] : 0;
    const auto has = [mask](Mask bit) { return (mask & static_cast<std::uint32_t>(bit)) != 0; };
    const auto take = [&](Mask bit) { return has(bit) ? module.terms(instruction[at++]) : Terms{}; };
    const auto takeOne = [&](Mask bit) { return has(bit) ? std::optional(take(bit).at(0)) : std::nullopt; };
    access.bias = takeOne(Mask::Bias);
    access.level = takeOne(Mask::Lod);
    for (Terms& gradient : access.gradients)
        gradient = take(Mask::Grad);
    access.offsets = take(has(Mask::Offset) ? Mask::Offset : Mask::ConstOffset);
    const Terms offsets = take(Mask::ConstOffsets);
    take(Mask::Sample);
    access.leastLevel = takeOne(Mask::MinLod);
    return has(Mask::Offsets) ? module.terms(instruction.operands.back()) : offsets;
}

Terms query(SpirvModule& module, const SpirvInstruction& instruction) {
    const Term image = module.scalar(instruction[0]);
    Terms terms = module.terms(instruction.result);
    if (instruction.code == Op::OpImageQueryLod) {
        const ImageAccess access = accessTo(module, instruction[0], instruction[1]);
        return {levelOfDetail(access, true).to(terms.at(0).type), levelOfDetail(access, false).to(terms[0].type)};
    }
    if (instruction.code == Op::OpImageQueryLevels)
        return {extentOf(image, ImageExtent::Levels).to(terms.at(0).type)};
    if (instruction.code == Op::OpImageQuerySamples)
        return {terms.at(0).like(1)};
    const ImageDimension dimension = dimensionOf(imageTypeOf(module, instruction[0]));
    const bool isCube = dimension == ImageDimension::Cube;
    const ImageExtent layers = isCube ? ImageExtent::Cubes : ImageExtent::Layers;
    const Term level = instruction.code == Op::OpImageQuerySizeLod ? module.scalar(instruction[1]) : Term{};
    for (std::size_t axis = 0; axis < terms.size(); ++axis)
        terms[axis] =
            extentOf(image, axis < (isCube ? 2 : axesOf(dimension)) ? static_cast<ImageExtent>(axis) : layers, level)
                .to(terms[axis].type);
    return terms;
}

Terms read(SpirvModule& module, const SpirvInstruction& instruction, Numeric type, std::size_t channels) {
    const std::string_view name = instruction.name;
    const bool compares = contains(name, "Dref");
    const bool gathers = contains(name, "Gather");
    ImageAccess access = accessTo(module, instruction[0], instruction[1], contains(name, "Proj"));
    const Terms offsets = addOperands(module, instruction, compares || gathers ? 3 : 2, access);
    if (compares)
        access.reference = module.scalar(instruction[2]);
    if (compares && contains(name, "Proj"))
        access.reference = module.scalar(instruction[2]) / module.terms(instruction[1]).at(axesOf(access.dimension));
    if (!gathers)
        return contains(name, "Sample") ? sample(access, type, channels) : fetch(access, type, channels);
    Terms terms;
    for (std::size_t corner = 0; corner < channels; ++corner) {
        if (!offsets.empty())
            access.offsets = {offsets.at(2 * corner), offsets.at((2 * corner) + 1)};
        // With four offsets, each result is the first texel of its own square.
        terms.push_back(
            gather(access, type, compares ? 0 : module.constantOf(instruction[2]), offsets.empty() ? corner : 3));
    }
    return terms;
}

} // namespace

ImageAccess accessTo(SpirvModule& module, Id image, Id coordinate, bool isProjective) {
    const SpirvInstruction& type = imageTypeOf(module, image);
    ImageAccess access{module.scalar(image), dimensionOf(type), module.terms(coordinate)};
    const std::size_t axes = axesOf(access.dimension);
    for (std::size_t axis = 0; axis < axes && isProjective; ++axis)
        access.coordinates.at(axis) = access.coordinates.at(axis) / access.coordinates.at(axes);
    access.coordinates.resize(std::min(access.coordinates.size(), axes + (type[3] == 0 ? 0 : 1)));
    if (static_cast<spv::Dim>(type[1]) == spv::Dim::SubpassData) {
        Builder& builder = module.builder;
        const Index shape = builder.sequenceShape(Shape::Kind::Vector, builder.scalarShape(kFloat), 4);
        const Term pixel = module.addressOf(spv::BuiltIn::FragCoord, shape);
        for (std::uint32_t axis = 0; axis < 2; ++axis)
            access.coordinates.at(axis) =
                access.coordinates.at(axis) + builder.load(builder.offset(pixel, 4 * axis), kFloat).to(kInt);
    }
    return access;
}

std::optional<Terms> lowerImage(SpirvModule& module, const SpirvInstruction& instruction) {
    const Op code = instruction.code;
    if (code == Op::OpSampledImage || code == Op::OpImage || code == Op::OpImageTexelPointer)
        return module.terms(instruction[0]);
    if (code >= Op::OpImageQuerySizeLod && code <= Op::OpImageQuerySamples)
        return query(module, instruction);
    if (code == Op::OpImageSparseTexelsResident)
        return Terms{module.builder.constant(kBool, 1)};
    if (code == Op::OpImageWrite) {
        ImageAccess access = accessTo(module, instruction[0], instruction[1]);
        addOperands(module, instruction, 3, access);
        for (std::uint32_t channel = 0; const Term& value : module.terms(instruction[2]))
            writeTexel(access, channel++, value);
        return Terms{};
    }
    const bool isSparse = instruction.name.starts_with("OpImageSparse");
    if (!isSparse && (code < Op::OpImageSampleImplicitLod || code > Op::OpImageRead))
        return std::nullopt;
    const Terms result = module.terms(instruction.result);
    Terms terms = read(module, instruction, result.at(result.size() - 1).type, result.size() - (isSparse ? 1 : 0));
    if (isSparse)
        terms.insert(terms.begin(), result.front().like(0));
    return terms;
}

} // namespace passlens::stepper
