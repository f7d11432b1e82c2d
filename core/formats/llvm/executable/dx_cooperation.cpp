// The operations of dx.op that involve other invocations: those of waves and quads, derivatives, barriers and discard.
#include "core/exec/cooperation.h"
#include "core/exec/formulas.h"
#include "core/formats/llvm/executable/dxil_shader.h"

namespace passlens::stepper {
namespace {

// By DXIL's numbers for the kinds of each operation.
constexpr std::array kArithmetic{Code::Add, Code::Multiply, Code::Min, Code::Max};
constexpr std::array kBitwise{Code::And, Code::Or, Code::Xor};
constexpr std::array kMultiPrefix{Code::Add, Code::And, Code::Or, Code::Xor, Code::Multiply};

Term inQuad(Code code, const Term& x) {
    Term result = x;
    for (const std::uint64_t direction : {0, 1, 2})
        result = result.apply(code, swapInQuad(x, x.builder->constant(kUint, direction)));
    return result;
}

/// Of one component of the first argument.
std::optional<Term> acrossLanes(const DxOperation& x, const Term& value) {
    using namespace derivative_flag;
    const std::string_view name = x.name;
    if (name == "WaveActiveOp" || name == "WavePrefixOp") {
        const bool isSigned = value.type.kind != Numeric::Kind::Float && x.literal(2) == 0;
        return reduce(kArithmetic.at(x.literal(1)), isSigned ? value.asSigned() : value,
                      name == "WavePrefixOp" ? Scan::Exclusive : Scan::Reduce);
    }
    if (name == "WaveActiveBit")
        return reduce(kBitwise.at(x.literal(1)), value);
    if (name == "WaveMultiPrefixOp")
        return reduce(kMultiPrefix.at(x.literal(5)), value, Scan::Exclusive, {x[1], x[2], x[3], x[4]});
    if (name == "WaveAnyTrue" || name == "WaveAllTrue")
        return reduce(name == "WaveAnyTrue" ? Code::Or : Code::And, value);
    if (name == "WaveActiveAllEqual")
        return isEqualInAllLanes(value);
    if (name.starts_with("WaveReadLane"))
        return readLane(value, name.ends_with("At") ? x[1] : firstActiveLane(*value.builder));
    if (name == "QuadReadLaneAt")
        return readQuadLane(value, x[1]);
    if (name == "QuadOp")
        return swapInQuad(value, x[1]);
    if (name == "QuadVote")
        return inQuad(x.literal(1) == 0 ? Code::Or : Code::And, value);
    if (name.starts_with("Deriv"))
        return derivative(value, (contains(name, "Fine") ? kIsFine : 0) | (name.ends_with('Y') ? kAlongY : 0));
    return std::nullopt;
}

Term countBits(const DxOperation& x) {
    Terms lanes = ballot(x[0]);
    if (x.name != "WaveAllBitCount")
        lanes = intersection(lanes, lanesBelow(laneIndex(*x[0].builder)));
    return countLanes(x.name == "WaveMultiPrefixBitCount" ? intersection(lanes, {x[1], x[2], x[3], x[4]}) : lanes);
}

std::optional<Term> ofThisLane(Builder& builder, std::string_view name) {
    if (name == "WaveGetLaneIndex")
        return laneIndex(builder);
    if (name == "WaveGetLaneCount")
        return laneCount(builder);
    if (name == "WaveIsFirstLane")
        return laneIndex(builder).equals(firstActiveLane(builder));
    return name == "IsHelperLane" ? std::optional(isHelperLane(builder)) : std::nullopt;
}

} // namespace

std::optional<Terms> lowerDxCooperation(DxilShader& shader, const DxOperation& operation) {
    const std::string_view name = operation.name;
    if (const std::optional<Term> own = ofThisLane(shader.builder, name))
        return Terms{*own};
    if (name == "Discard") {
        demoteIf(operation[0]);
        return Terms{};
    }
    if (name.starts_with("Barrier")) {
        // The lowest bit of its last argument makes it wait. Memory is always in order here, so a fence does nothing.
        if ((operation.literal(operation.arguments.size() - 1) & 1U) != 0)
            groupBarrier(shader.builder);
        return Terms{};
    }
    if (name == "WaveActiveBallot")
        return ballot(operation[0]);
    if (name == "WaveMatch")
        return match(operation.arguments.at(0));
    if (name.starts_with("Wave") && name.ends_with("BitCount"))
        return Terms{countBits(operation)};
    Terms terms;
    for (const Term& value : operation.arguments.empty() ? Terms{} : operation.arguments.front())
        if (const std::optional<Term> term = acrossLanes(operation, value))
            terms.push_back(*term);
    return terms.empty() ? std::nullopt : std::optional(terms);
}

} // namespace passlens::stepper
