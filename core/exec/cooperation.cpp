#include "core/exec/cooperation.h"

#include "core/exec/formulas.h"

namespace passlens::stepper {
namespace {

constexpr std::uint32_t kWords = 4;
constexpr std::uint32_t kWordBits = 32;

Term askLane(Builder& builder, LaneQuery query, Numeric type) {
    return builder.compute({.code = Code::Lane, .type = type, .detail = static_cast<std::uint32_t>(query)});
}

Terms lanesWith(const Term& x, const Term& wanted) {
    Terms mask;
    for (std::uint32_t word = 0; word < kWords; ++word)
        mask.push_back(x.builder->compute({Code::Match, kUint, x.type, 0, x.place, wanted.place, 0, word}));
    return mask;
}

Term asIndex(const Term& x) {
    return x.asUnsigned().to(kUint);
}

} // namespace

Term laneIndex(Builder& builder) {
    return askLane(builder, LaneQuery::Index, kUint);
}

Term laneCount(Builder& builder) {
    return askLane(builder, LaneQuery::Count, kUint);
}

Term isHelperLane(Builder& builder) {
    return askLane(builder, LaneQuery::IsHelper, kBool);
}

Terms ballot(const Term& condition) {
    return lanesWith(condition, condition.builder->constant(kBool, 1));
}

Terms match(const Terms& values) {
    Terms mask = lanesWith(values.at(0), values[0]);
    for (const Term& value : std::span(values).subspan(1))
        mask = intersection(mask, lanesWith(value, value));
    return mask;
}

Terms lanesBelow(const Term& lane) {
    const Term limit = asIndex(lane).asSigned();
    const Term one = asIndex(lane).like(1);
    Terms mask;
    for (std::uint32_t word = 0; word < kWords; ++word) {
        const Term bits = (limit - limit.like(word * kWordBits)).apply(Code::Max, limit.like(0));
        mask.push_back((bits < bits.like(kWordBits)).choose((one << bits) - one, one.like(-1)));
    }
    return mask;
}

Terms cluster(const Term& size) {
    const Term first = laneIndex(*size.builder) / asIndex(size) * asIndex(size);
    return forEachComponent({lanesBelow(first + asIndex(size)), lanesBelow(first)},
                            [](const Terms& x) { return x[0] ^ x[1]; });
}

Terms intersection(const Terms& one, const Terms& other) {
    return forEachComponent({one, other}, [](const Terms& x) { return x[0].asUnsigned() & x[1]; });
}

Term countLanes(const Terms& mask) {
    Term sum = mask.at(0).builder->constant(kUint, 0);
    for (const Term& word : mask)
        sum = sum + word.apply(Code::CountBits);
    return sum;
}

Term lowestLane(const Terms& mask) {
    Term lane = mask.at(0).builder->constant(kUint, UINT32_MAX);
    for (std::size_t word = mask.size(); word-- > 0;)
        lane = mask[word]
                   .equals(lane.like(0))
                   .choose(lane, mask[word].asUnsigned().apply(Code::LowestBit) + lane.like(word * kWordBits));
    return lane;
}

Term highestLane(const Terms& mask) {
    Term lane = mask.at(0).builder->constant(kUint, UINT32_MAX);
    for (std::size_t word = 0; word < mask.size(); ++word)
        lane = mask[word]
                   .equals(lane.like(0))
                   .choose(lane, mask[word].asUnsigned().apply(Code::HighestBit) + lane.like(word * kWordBits));
    return lane;
}

Term hasLane(const Terms& mask, const Term& lane) {
    const Term index = asIndex(lane);
    return (pick(mask, index / index.like(kWordBits)).asUnsigned() >> index).to(kBool);
}

Term readLane(const Term& x, const Term& lane) {
    return x.builder->compute({Code::Shuffle, x.type, x.type, 0, x.place, lane.place});
}

Term firstActiveLane(Builder& builder) {
    return reduce(Code::Min, laneIndex(builder));
}

Term reduce(Code code, const Term& x, Scan scan, const Terms& among) {
    Builder& builder = *x.builder;
    Terms mask = among.empty() ? Terms(kWords, builder.constant(kUint, UINT32_MAX)) : among;
    if (scan != Scan::Reduce)
        mask = intersection(mask,
                            lanesBelow(laneIndex(builder) + builder.constant(kUint, scan == Scan::Inclusive ? 1 : 0)));
    mask.resize(kWords, builder.constant(kUint, 0));
    return builder.compute({Code::Reduce, x.type, x.type, 0, x.place, builder.gather(mask), identityOf(code, x).place,
                            static_cast<std::uint32_t>(code)});
}

Term isEqualInAllLanes(const Term& x) {
    return reduce(Code::And, x.equals(readLane(x, firstActiveLane(*x.builder))));
}

Term readQuadLane(const Term& x, const Term& lane) {
    return x.builder->compute({Code::QuadRead, x.type, x.type, 0, x.place, lane.place});
}

Term swapInQuad(const Term& x, const Term& direction) {
    return readQuadLane(x, laneIndex(*x.builder) ^ (asIndex(direction) + x.builder->constant(kUint, 1)));
}

Term derivative(const Term& x, std::uint32_t flags) {
    return x.builder->compute({Code::Derivative, x.type, x.type, 0, x.place, 0, 0, flags});
}

Term interpolatedAt(const Term& x, const Term& across, const Term& down) {
    using namespace derivative_flag;
    return x + (derivative(x, kIsFine) * across.to(x.type)) + (derivative(x, kIsFine | kAlongY) * down.to(x.type));
}

void beginAtomic(Builder& builder) {
    builder.emit({.code = Code::Atomic});
}

void waveBarrier(Builder& builder) {
    builder.emit({.code = Code::WaveBarrier});
}

void groupBarrier(Builder& builder) {
    builder.emit({.code = Code::GroupBarrier});
}

void demoteIf(const Term& condition) {
    condition.builder->emit({.code = Code::DiscardIf, .a = condition.place, .detail = 1});
}

Term unmodelled(const Term& x, Unmodelled reason) {
    return x.builder->compute(
        {Code::MarkUnmodelled, x.type, x.type, 0, x.place, 0, 0, static_cast<std::uint32_t>(reason)});
}

} // namespace passlens::stepper
