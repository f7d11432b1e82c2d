// What involves other invocations: atomics, barriers, derivatives, and operations on subgroups and quads.
#include "core/exec/cooperation.h"
#include "core/exec/formulas.h"
#include "core/formats/spirv/executable/spirv_module.h"

namespace passlens::stepper {
namespace {

using enum Numeric::Kind;
using spv::GroupOperation;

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
    const Term place = addressForAccess(module, instruction[0]);
    const std::optional<ImageAccess> texel = pointer.code == Op::OpImageTexelPointer
                                                 ? std::optional(accessTo(module, pointer[0], pointer[1]))
                                                 : std::nullopt;
    const Numeric type =
        code == Op::OpAtomicStore ? module.scalar(instruction[3]).type : module.numericOf(instruction.type);
    beginAtomic(builder);
    const Term old = texel ? fetch(*texel, type, 1).front() : builder.load(place, type);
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
    if (texel)
        writeTexel(*texel, 0, next.as(type.kind));
    else
        builder.store(place, next.as(type.kind));
    return {old};
}

Scan scanOf(GroupOperation operation) {
    if (operation == GroupOperation::InclusiveScan || operation == GroupOperation::PartitionedInclusiveScanNV)
        return Scan::Inclusive;
    return operation == GroupOperation::ExclusiveScan || operation == GroupOperation::PartitionedExclusiveScanNV
               ? Scan::Exclusive
               : Scan::Reduce;
}

/// Which lane a shuffle or a rotation reads. `x` follows the value among its operands.
std::optional<Term> laneRead(Op code, Builder& builder, const Terms& x) {
    const Term own = laneIndex(builder);
    const auto operand = [&](std::size_t at) { return x.at(at).asUnsigned().to(kUint); };
    switch (code) {
    case Op::OpGroupNonUniformBroadcastFirst:
    case Op::OpSubgroupFirstInvocationKHR:
        return firstActiveLane(builder);
    case Op::OpGroupNonUniformBroadcast:
    case Op::OpGroupNonUniformShuffle:
    case Op::OpSubgroupReadInvocationKHR:
        return operand(0);
    case Op::OpGroupNonUniformShuffleXor:
        return own ^ operand(0);
    case Op::OpGroupNonUniformShuffleUp:
        return own - operand(0);
    case Op::OpGroupNonUniformShuffleDown:
        return own + operand(0);
    case Op::OpGroupNonUniformRotateKHR: {
        const Term inCluster = (x.size() > 1 ? operand(1) : laneCount(builder)) - own.like(1);
        return ((own + operand(0)) & inCluster) | (own & ~inCluster);
    }
    default:
        return std::nullopt;
    }
}

std::optional<Terms> lowerBallot(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    const auto mask = [&] {
        return intersection(module.terms(instruction.operands.back()), lanesBelow(laneCount(builder)));
    };
    switch (instruction.code) {
    case Op::OpGroupNonUniformBallot:
    case Op::OpSubgroupBallotKHR:
        return ballot(module.scalar(instruction.operands.back()));
    case Op::OpGroupNonUniformPartitionNV:
        return match(module.terms(instruction[0]));
    case Op::OpGroupNonUniformInverseBallot:
        return Terms{hasLane(mask(), laneIndex(builder))};
    case Op::OpGroupNonUniformBallotBitExtract:
        return Terms{hasLane(module.terms(instruction[1]), module.scalar(instruction[2]))};
    case Op::OpGroupNonUniformBallotFindLSB:
        return Terms{lowestLane(mask()).to(module.numericOf(instruction.type))};
    case Op::OpGroupNonUniformBallotFindMSB:
        return Terms{highestLane(mask()).to(module.numericOf(instruction.type))};
    case Op::OpGroupNonUniformBallotBitCount: {
        const Scan scan = scanOf(static_cast<GroupOperation>(instruction[1]));
        const Term end = laneIndex(builder) + builder.constant(kUint, scan == Scan::Inclusive ? 1 : 0);
        return Terms{countLanes(scan == Scan::Reduce ? mask() : intersection(mask(), lanesBelow(end)))
                         .to(module.numericOf(instruction.type))};
    }
    default:
        return std::nullopt;
    }
}

std::optional<Term> lowerVote(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    const std::string_view name = instruction.name;
    if (instruction.code == Op::OpGroupNonUniformElect)
        return laneIndex(builder).equals(firstActiveLane(builder));
    if (!contains(name, "All") && !contains(name, "Any"))
        return std::nullopt;
    const Code code = contains(name, "All") ? Code::And : Code::Or;
    Terms terms = module.terms(instruction.operands.back());
    if (contains(name, "Quad"))
        terms = {terms.at(0), swapInQuad(terms[0], builder.constant(kUint, 0)),
                 swapInQuad(terms[0], builder.constant(kUint, 1)), swapInQuad(terms[0], builder.constant(kUint, 2))};
    else
        for (Term& term : terms)
            term = contains(name, "Equal") ? isEqualInAllLanes(term) : reduce(code, term);
    Term result = terms.at(0);
    for (const Term& term : terms)
        result = result.apply(code, term);
    return result;
}

Terms lowerWave(SpirvModule& module, const SpirvInstruction& instruction) {
    const Op code = instruction.code;
    if (const std::optional<Terms> terms = lowerBallot(module, instruction))
        return *terms;
    if (const std::optional<Term> vote = lowerVote(module, instruction))
        return {*vote};
    const auto combiner = code == Op::OpGroupNonUniformShuffleXor ? std::nullopt : combinerIn(instruction.name);
    // Only the older instructions have no scope.
    const std::size_t first = (instruction.name.starts_with("OpSubgroup") ? 0 : 1) + (combiner ? 1 : 0);
    Terms terms = module.terms(instruction[first]);
    Terms rest;
    for (const Id id : instruction.operands.subspan(first + 1))
        std::ranges::copy(module.terms(id), std::back_inserter(rest));
    const std::optional<Term> lane = laneRead(code, module.builder, rest);
    for (Term& term : terms) {
        if (combiner)
            term =
                reduce(combiner->first, term.as(combiner->second), scanOf(static_cast<GroupOperation>(instruction[1])),
                       rest.size() == 1 ? cluster(rest[0]) : rest);
        else if (lane)
            term = readLane(term, *lane);
        else if (code == Op::OpGroupNonUniformQuadBroadcast || code == Op::OpGroupNonUniformQuadSwap)
            term =
                code == Op::OpGroupNonUniformQuadSwap ? swapInQuad(term, rest.at(0)) : readQuadLane(term, rest.at(0));
        else
            throw Unsupported(std::string(instruction.name));
    }
    return terms;
}

/// Where the instruction leaves the choice, it is the coarse one, as in DXIL.
Term lowerDerivative(std::string_view name, const Term& x) {
    const std::uint32_t flags = name.ends_with("Fine") ? derivative_flag::kIsFine : 0;
    if (name.starts_with("OpFwidth"))
        return absolute(derivative(x, flags)) + absolute(derivative(x, flags | derivative_flag::kAlongY));
    return derivative(x, flags | (name.starts_with("OpDPdy") ? derivative_flag::kAlongY : 0));
}

} // namespace

std::optional<Terms> lowerCooperation(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    const Op code = instruction.code;
    const std::string_view name = instruction.name;
    if (name.starts_with("OpAtomic"))
        return lowerAtomic(module, instruction);
    if (name.starts_with("OpGroupNonUniform") || (name.starts_with("OpSubgroup") && name.ends_with("KHR")))
        return lowerWave(module, instruction);
    if (code >= Op::OpDPdx && code <= Op::OpFwidthCoarse)
        return forEachComponent(module, instruction, 0, [name](const Terms& x) { return lowerDerivative(name, x[0]); });
    if (code == Op::OpIsHelperInvocationEXT)
        return Terms{isHelperLane(builder)};
    if (code == Op::OpReadClockKHR)
        return Terms(module.terms(instruction.result).size(),
                     unmodelled(builder.constant(kUint, 0), Unmodelled::Clock));
    if (code == Op::OpControlBarrier &&
        static_cast<spv::Scope>(module.constantOf(instruction[0])) == spv::Scope::Subgroup)
        waveBarrier(builder);
    else if (code == Op::OpControlBarrier)
        groupBarrier(builder);
    if (code == Op::OpControlBarrier || code == Op::OpMemoryBarrier || contains(name, "InvocationInterlock"))
        return Terms{};
    return std::nullopt;
}

} // namespace passlens::stepper
