// For a lowering: what involves the other invocations of a workgroup, a wave or a quad.
//
// An instruction that uses any of these is run by all active lanes together, one operation at a time. Only quad
// operations and derivatives count helper lanes as active. A mask of lanes is four 32-bit words.
#pragma once

#include "core/exec/builder.h"

namespace passlens::stepper {

enum class Scan : std::uint8_t { Reduce, Inclusive, Exclusive };

// These three cost nothing, since they need no other lane to run.
Term laneIndex(Builder& builder);
Term laneCount(Builder& builder);
Term isHelperLane(Builder& builder);

/// The active lanes in which the condition holds.
Terms ballot(const Term& condition);
/// The active lanes in which every one of the values has the bits that it has here.
Terms match(const Terms& values);
Terms lanesBelow(const Term& lane);
/// This lane's cluster of so many lanes.
Terms cluster(const Term& size);
Terms intersection(const Terms& one, const Terms& other);
Term countLanes(const Terms& mask);
Term lowestLane(const Terms& mask);
Term highestLane(const Terms& mask);
Term hasLane(const Terms& mask, const Term& lane);

Term readLane(const Term& x, const Term& lane);
Term firstActiveLane(Builder& builder);
/// Combines `x`, in its own type, over the active lanes; with `among`, only over those of that mask.
Term reduce(Code code, const Term& x, Scan scan = Scan::Reduce, const Terms& among = {});
Term isEqualInAllLanes(const Term& x);

/// `lane` is from 0 to 3.
Term readQuadLane(const Term& x, const Term& lane);
/// `direction` is 0 for across, 1 for up or down, and 2 for diagonally.
Term swapInQuad(const Term& x, const Term& direction);
/// `flags` has the bits of `derivative_flag`.
Term derivative(const Term& x, std::uint32_t flags);
/// The input `x` at this offset from the pixel's centre, in pixels.
Term interpolatedAt(const Term& x, const Term& across, const Term& down);

/// Makes the instruction's loads and stores indivisible. It comes ahead of them.
void beginAtomic(Builder& builder);
void waveBarrier(Builder& builder);
/// The workgroup waits ahead of the whole instruction that has this.
void groupBarrier(Builder& builder);
/// The lane goes on for its neighbours' derivatives.
void demoteIf(const Term& condition);
Term unmodelled(const Term& x, Unmodelled reason);

} // namespace passlens::stepper
