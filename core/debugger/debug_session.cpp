#include "core/debugger/debug_session.h"

#include "core/analysis/sequence_alignment.h"

namespace passlens::stepper {

DebugSession::DebugSession(std::unique_ptr<Debuggee> before, std::unique_ptr<Debuggee> after,
                           std::unique_ptr<Debuggee> exact)
    : sides_{std::move(before), std::move(after)}, exact_(std::move(exact)) {
    KeyTier places;
    for (const Side which : kSides)
        for (const Step& step : side(which) == nullptr ? std::vector<Step>{} : side(which)->steps())
            (which == Before ? places.first : places.second).push_back(step.place);
    interleave(alignSequences({&places, 1}), {0, 0}, {count(places.first), count(places.second)},
               [this](Index one, Index other) { stops_.push_back({one, other}); });
}

std::pair<const Debuggee*, const Step*> DebugSession::stepAt(Index stop) const {
    const Side which = stops_[stop][After] == kNone ? Before : After;
    return {side(which), &side(which)->steps()[stops_[stop][which]]};
}

std::pair<std::string, std::uint32_t> DebugSession::lineOf(Index stop) const {
    const auto [debuggee, step] = stepAt(stop);
    return {debuggee->snapshot().pathOf(step->at.file), step->at.line};
}

bool DebugSession::resumesLine(Index stop) const {
    const Step& step = *stepAt(stop).second;
    Index earlier = stop - 1;
    while (earlier >= 0 && stepAt(earlier).second->depth > step.depth)
        --earlier;
    return earlier >= 0 && stepAt(earlier).second->place == step.place;
}

Index DebugSession::destination(Index from, Move move, bool forwards, const Breakpoints& breakpoints) const {
    const Step& start = *stepAt(from).second;
    Index stop = from;
    while (forwards ? stop + 1 < count(stops_) : stop > 0) {
        stop += forwards ? 1 : -1;
        const Step& step = *stepAt(stop).second;
        // Coming back from a call is not yet the next line.
        const bool isOver = step.depth <= start.depth && step.place != start.place;
        const bool isOut = step.depth < start.depth;
        if (move == Move::Into || (move == Move::Over && isOver) || (move == Move::Out && isOut) ||
            (breakpoints.contains(lineOf(stop)) && !resumesLine(stop)))
            break;
    }
    return stop;
}

Index DebugSession::counterpartOf(const DebugSession& other, Index stop) const {
    KeyTier places;
    for (Index each = 0; each < count(other.stops_); ++each)
        places.first.push_back(other.stepAt(each).second->place);
    for (Index each = 0; each < count(stops_); ++each)
        places.second.push_back(stepAt(each).second->place);
    Index found = 0;
    for (const auto& [theirs, ours] : alignSequences({&places, 1}))
        found = theirs <= stop ? ours : found;
    return found;
}

Index DebugSession::stopAt(Time time) const {
    Index found = 0;
    for (Index stop = 0; stop < count(stops_); ++stop)
        if (stops_[stop][After] != kNone && side(After)->steps()[stops_[stop][After]].time <= time)
            found = stop;
    return found;
}

std::optional<StepState> DebugSession::exactStateAt(Index stop) const {
    const Index step = stops_[stop][After];
    return exact_ == nullptr || step == kNone ? std::nullopt
                                              : std::optional(exact_->stateAt(sides_[After]->steps()[step]));
}

} // namespace passlens::stepper
