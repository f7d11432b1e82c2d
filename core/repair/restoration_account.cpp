#include "core/repair/restoration_account.h"

#include "core/checks/observe.h"

namespace passlens::convert {
namespace {

using Effect = WantedLocation::Effect;

/// The scalars and lines that one thing has happened to.
struct Extent {
    std::set<Index> scalars;
    std::set<std::uint32_t> lines;

    /// "'s.a' and 's.b.x'"
    [[nodiscard]] std::string pieces(const Types& types, const Variable& variable) const {
        constexpr std::size_t kMostNames = 4;
        std::vector<ScalarRange> ranges;
        for (const Index scalar : scalars) {
            if (ranges.empty() || ranges.back().end() != scalar)
                ranges.push_back({scalar, 0});
            ++ranges.back().size;
        }
        if (ranges.front().size == scalarsOf(types, variable.type))
            return "it";
        std::vector<std::string> names;
        for (const ScalarRange& range : std::span(ranges).first(std::min(ranges.size(), kMostNames)))
            names.push_back(quote(variable.name + pieceSuffix(types, variable.type, range)));
        return join(names, ", ") + (ranges.size() > kMostNames ? " and more" : "");
    }

    [[nodiscard]] std::string where() const {
        return (lines.size() > 2 || (lines.size() == 2 && *lines.begin() + 1 != *lines.rbegin()) ? "within " : "on ") +
               lineRange(*lines.begin(), *lines.rbegin());
    }
};

} // namespace

void accountFor(const Snapshot& earlier, const StageAnalysis& later, std::span<const WantedInstance> instances,
                const Sources& sources, Edits& edits) {
    std::map<std::pair<Effect, bool>, Extent> extents; // The second says that it takes an expression.
    for (const WantedInstance& instance : instances) {
        for (const WantedStop& stop : instance.stops) {
            const Position at = instance.frame == kNone ? later.snapshot.instructions[stop.instruction].location.at
                                                        : later.locationIn(instance.frame, stop.instruction).at;
            for (Index scalar = 0; scalar < count(stop.scalars); ++scalar) {
                const auto& [source, effect] = stop.scalars[scalar];
                if (!stop.scalars[scalar].changesValue() && (effect == Effect::None || !stop.startsLine))
                    continue;
                Extent& extent = extents[{effect, effect == Effect::Restores && sources.at(source).hasExpression}];
                extent.scalars.insert(scalar);
                extent.lines.insert(at.line);
            }
        }
    }
    const Index variable = instances.front().earlierVariable;
    for (const auto& [what, extent] : extents) {
        const auto& [effect, hasExpression] = what;
        const std::string pieces = extent.pieces(earlier.types, earlier.variables[variable]);
        const char* const is = contains(pieces, ", ") ? " are" : " is";
        const auto add = [&](Edit::Kind kind, std::string reason) {
            edits.push_back(editOfVariable(earlier, variable, kind, std::move(reason)));
        };
        if (effect == Effect::Restores)
            add(Edit::Kind::Restored,
                concat(pieces, is, " back ", extent.where(),
                       hasExpression ? ", as an expression, which RenderDoc does not evaluate" : ""));
        else if (effect == Effect::Replaces)
            add(Edit::Kind::Changed,
                concat(pieces, is, " now given a value that is known to be right ", extent.where()));
        else if (effect == Effect::Ends)
            add(Edit::Kind::Dropped,
                concat(pieces, " could show a wrong value ", extent.where(), ", and", is, " now optimised out there"));
        else if (effect == Effect::IsGone)
            add(Edit::Kind::NotRestored, concat("no instruction holds ", pieces, ' ', extent.where()));
        else
            add(Edit::Kind::NotRestored,
                concat("in a run, a debugger showed another value for ", pieces, ' ', extent.where()));
    }
}

} // namespace passlens::convert
