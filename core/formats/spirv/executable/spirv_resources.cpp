// Images, and what involves other invocations.
#include "core/exec/formulas.h"
#include "core/formats/spirv/executable/spirv_module.h"

namespace passlens::stepper {
namespace {

using enum Numeric::Kind;

/// What an operand of any image type says about the coordinates.
Terms coordinatesOf(SpirvModule& module, Id image, Id coordinate, bool isProjective = false) {
    const SpirvInstruction* type = &module.definition(module.definition(image).type);
    for (const Op wrapper : {Op::OpTypePointer, Op::OpTypeSampledImage})
        type = type->code == wrapper ? &module.definition(type->operands.back()) : type;
    const auto dimension = static_cast<spv::Dim>((*type)[1]);
    std::size_t axes = dimension == spv::Dim::Dim3D || dimension == spv::Dim::Cube ? 3 : 2;
    if (dimension == spv::Dim::Dim1D || dimension == spv::Dim::Buffer)
        axes = 1;
    Terms terms = module.terms(coordinate);
    const Term divisor = terms.at(terms.size() - 1);
    terms.resize(std::min(terms.size(), axes + ((*type)[3] == 0 ? 0 : 1)));
    for (Term& term : terms)
        term = isProjective ? term / divisor : term;
    return terms;
}

/// By the end of an instruction's name.
std::optional<std::pair<Code, Numeric::Kind>> combinerIn(std::string_view name) {
    static const std::vector<std::tuple<std::string_view, Code, Numeric::Kind>> kCombiners{
        {"IAdd", Code::Add, Unsigned},       {"ISub", Code::Subtract, Unsigned},
        {"IMul", Code::Multiply, Unsigned},  {"FAdd", Code::Add, Float},
        {"FMul", Code::Multiply, Float},     {"SMin", Code::Min, Signed},
        {"UMin", Code::Min, Unsigned},       {"FMin", Code::Min, Float},
        {"SMax", Code::Max, Signed},         {"UMax", Code::Max, Unsigned},
        {"FMax", Code::Max, Float},          {"And", Code::And, Unsigned},
        {"Xor", Code::Xor, Unsigned},        {"Or", Code::Or, Unsigned},
        {"IIncrement", Code::Add, Unsigned}, {"IDecrement", Code::Subtract, Unsigned}};
    name.remove_suffix(name.ends_with("EXT") ? 3 : 0);
    for (const auto& [ending, code, kind] : kCombiners)
        if (name.ends_with(ending))
            return std::pair(code, kind);
    return std::nullopt;
}

Terms lowerAtomic(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    const Op code = instruction.code;
    const SpirvInstruction& pointer = module.definition(instruction[0]);
    const Term place = module.scalar(instruction[0]);
    const Terms texel =
        pointer.code == Op::OpImageTexelPointer ? coordinatesOf(module, pointer[0], pointer[1]) : Terms{};
    const Numeric type = builder.shape(module.value(instruction[0]).pointee).numeric;
    const Term old = texel.empty() ? builder.load(place, type)
                                   : builder.texel(Code::Fetch, place, texel, 0, builder.constant(type, 0));
    Term next = old;
    if (const auto combiner = combinerIn(instruction.name))
        next =
            old.as(combiner->second)
                .apply(combiner->first, instruction.operands.size() > 3 ? module.scalar(instruction[3]) : old.like(1));
    else if (code == Op::OpAtomicStore || code == Op::OpAtomicExchange)
        next = module.scalar(instruction[3]);
    else if (code == Op::OpAtomicCompareExchange)
        next = old.equals(module.scalar(instruction[5])).choose(module.scalar(instruction[4]), old);
    else if (code == Op::OpAtomicLoad)
        return {old};
    else
        throw Unsupported(std::string(instruction.name));
    if (texel.empty())
        builder.store(place, next.as(type.kind));
    else
        builder.texel(Code::Write, place, texel, 0, next.as(type.kind));
    return {old};
}

/// The wave has one lane.
Terms lowerWave(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    const Term zero = builder.constant(kUint, 0);
    const auto combiner = combinerIn(instruction.name);
    const bool isCount = instruction.code == Op::OpGroupNonUniformBallotBitCount;
    if ((combiner && instruction.code != Op::OpGroupNonUniformShuffleXor) || isCount) {
        Terms terms = isCount ? Terms{module.scalar(instruction[2]) & zero.like(1)} : module.terms(instruction[2]);
        if (static_cast<spv::GroupOperation>(instruction[1]) == spv::GroupOperation::ExclusiveScan)
            for (Term& term : terms)
                term = combiner ? identityOf(combiner->first, term.as(combiner->second)) : zero;
        return terms;
    }
    switch (instruction.code) {
    case Op::OpGroupNonUniformElect:
    case Op::OpGroupNonUniformAllEqual:
        return {builder.constant(kBool, 1)};
    case Op::OpGroupNonUniformBallot:
        return {module.scalar(instruction[1]).to(kUint), zero, zero, zero};
    case Op::OpGroupNonUniformInverseBallot:
    case Op::OpGroupNonUniformBallotBitExtract:
        return {module.scalar(instruction[1]).to(kBool)};
    case Op::OpGroupNonUniformBallotFindLSB:
    case Op::OpGroupNonUniformBallotFindMSB:
        return {zero};
    default:
        if (instruction.code > Op::OpGroupNonUniformQuadSwap)
            throw Unsupported(std::string(instruction.name));
        return module.terms(instruction[1]);
    }
}

} // namespace

std::optional<Terms> lowerImage(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    const Op code = instruction.code;
    const std::string_view name = instruction.name;
    if (code == Op::OpSampledImage || code == Op::OpImage || code == Op::OpImageTexelPointer)
        return module.terms(instruction[0]);
    const bool gathers = code == Op::OpImageGather || code == Op::OpImageDrefGather;
    const bool samples =
        gathers || (code >= Op::OpImageSampleImplicitLod && code <= Op::OpImageSampleProjDrefExplicitLod);
    const bool queries = code >= Op::OpImageQuerySizeLod && code <= Op::OpImageQuerySamples;
    if (!samples && !queries && code != Op::OpImageFetch && code != Op::OpImageRead && code != Op::OpImageWrite)
        return std::nullopt;
    Terms terms = module.terms(code == Op::OpImageWrite ? instruction[2] : instruction.result);
    const Terms at = queries ? Terms{} : coordinatesOf(module, instruction[0], instruction[1], contains(name, "Proj"));
    for (std::uint32_t channel = 0; channel < terms.size(); ++channel) {
        Term& term = terms[channel];
        if (queries) {
            const double plain = code == Op::OpImageQueryLod ? 0 : 1;
            term = term.like(contains(name, "Size") ? kImageSize : plain);
        } else if (code == Op::OpImageWrite) {
            builder.texel(Code::Write, module.scalar(instruction[0]), at, channel, term);
        } else if (contains(name, "Dref")) {
            term = shadow(builder.texel(Code::Sample, module.scalar(instruction[0]), at, 0, term.like(0)),
                          module.scalar(instruction[2]));
        } else {
            term = builder.texel(samples ? Code::Sample : Code::Fetch, module.scalar(instruction[0]), at,
                                 gathers ? module.constantOf(instruction[2]) : channel, term.like(0));
        }
    }
    return terms;
}

std::optional<Terms> lowerParallel(SpirvModule& module, const SpirvInstruction& instruction) {
    const Op code = instruction.code;
    const std::string_view name = instruction.name;
    if (name.starts_with("OpAtomic"))
        return lowerAtomic(module, instruction);
    if (name.starts_with("OpGroupNonUniform"))
        return lowerWave(module, instruction);
    if (code >= Op::OpDPdx && code <= Op::OpFwidthCoarse)
        return forEachComponent(module, instruction, 0, [](const Terms& x) { return x[0].like(0); });
    if (code == Op::OpIsHelperInvocationEXT)
        return Terms{module.builder.constant(kBool, 0)};
    if (code == Op::OpControlBarrier || code == Op::OpMemoryBarrier || contains(name, "InvocationInterlock"))
        return Terms{};
    return std::nullopt;
}

} // namespace passlens::stepper
