// Two stages side by side: their instructions aligned in rows.
#pragma once

#include "core/analysis/stage_analysis.h"

#include <array>

namespace passlens {

enum Side : std::uint8_t { Before, After };
inline constexpr std::array kSides{Before, After};

/// An instruction on each side, or kNone.
using Point = std::array<Index, 2>;
inline constexpr Point kNowhere{kNone, kNone};

struct Row {
    enum class Change : std::uint8_t { None, Added, Removed, Moved, Code, DebugInfo };
    Point instructions = kNowhere;
    Change change = Change::None;
};

class StagePair {
public:
    /// `before` is null for stage 0. `adjacent` says that `after` was matched with it already.
    StagePair(std::shared_ptr<const StageAnalysis> before, std::shared_ptr<const StageAnalysis> after, bool adjacent,
              bool raw);

    /// Null for the Before of stage 0.
    [[nodiscard]] const StageAnalysis* side(Side which) const { return sides_[which].get(); }
    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
    /// A row's line of the listing. Only for a pair that is `raw`.
    [[nodiscard]] std::string_view rawLine(Index row, Side which) const {
        return side(which)->snapshot.text(rawLines_[row][which]);
    }
    [[nodiscard]] Index rowOf(Side which, Index instruction) const {
        return instruction == kNone ? kNone : rowOf_[which][instruction];
    }
    /// The row of a point, by its After if it has one.
    [[nodiscard]] Index rowOf(const Point& point) const {
        return point[After] != kNone ? rowOf(After, point[After]) : rowOf(Before, point[Before]);
    }
    /// Both ends of a row's instruction, even when it moved.
    [[nodiscard]] Point pointAt(Index row) const;
    /// Fills in a missing side with the nearest place in the same function, for showing the state there.
    [[nodiscard]] Point completed(Point point) const;
    /// The first row of the next or previous stretch of changes; kNone if there is none.
    [[nodiscard]] Index nextChange(Index from, bool forwards) const;

private:
    void alignFunctions(const Function* old, const Function* now);
    [[nodiscard]] Row::Change changeBetween(Index old, Index now) const;
    void addRawLines();

    std::array<std::shared_ptr<const StageAnalysis>, 2> sides_;
    bool spansFormats_ = false;
    std::shared_ptr<const Matching> matching_;
    std::vector<Row> rows_;
    std::vector<std::array<TextSpan, 2>> rawLines_;
    std::array<std::vector<Index>, 2> rowOf_;
};

} // namespace passlens
