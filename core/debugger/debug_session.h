// Two runs side by side, and the moves that a debugger makes through them.
#pragma once

#include "core/analysis/stage_pair.h"
#include "core/debugger/debuggee.h"

#include <set>

namespace passlens::stepper {

class DebugSession {
public:
    /// A step of each side. kNone where that side does not stop there.
    using Stop = std::array<Index, 2>;
    using Breakpoints = std::set<std::pair<std::string, std::uint32_t>>;
    enum class Move : std::uint8_t { Into, Over, Out, Continue };

    /// `before` and `exact` may be null.
    DebugSession(std::unique_ptr<Debuggee> before, std::unique_ptr<Debuggee> after,
                 std::unique_ptr<Debuggee> exact = {});

    [[nodiscard]] Debuggee* side(Side which) const { return sides_[which].get(); }
    [[nodiscard]] const std::vector<Stop>& stops() const { return stops_; }
    /// What the exact reading shows of After at a stop, if the session has that beside a debugger's.
    [[nodiscard]] std::optional<StepState> exactStateAt(Index stop) const;
    /// The file and line of a stop.
    [[nodiscard]] std::pair<std::string, std::uint32_t> lineOf(Index stop) const;
    /// Where a move ends. Every move halts at a breakpoint, and at either end of the run.
    [[nodiscard]] Index destination(Index from, Move move, bool forwards, const Breakpoints& breakpoints) const;
    /// The last stop at which After has run no more than this.
    [[nodiscard]] Index stopAt(Time time) const;

    /// The same visit of the same line as a stop of another run, or the nearest before it that this run has too.
    [[nodiscard]] Index counterpartOf(const DebugSession& other, Index stop) const;

private:
    [[nodiscard]] std::pair<const Debuggee*, const Step*> stepAt(Index stop) const;
    /// Whether the stop only comes back to its line from a call.
    [[nodiscard]] bool resumesLine(Index stop) const;

    std::array<std::unique_ptr<Debuggee>, 2> sides_;
    std::unique_ptr<Debuggee> exact_;
    std::vector<Stop> stops_;
};

} // namespace passlens::stepper
