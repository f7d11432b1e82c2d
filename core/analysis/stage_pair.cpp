#include "core/analysis/stage_pair.h"

#include "core/analysis/sequence_alignment.h"
#include "core/source/lines.h"

#include <numeric>

namespace passlens {
namespace {

using Change = Row::Change;

Matching identity(const Snapshot& snapshot) {
    Matching matching;
    matching.functionAfter.resize(snapshot.functions.size());
    matching.after.resize(snapshot.instructions.size());
    std::iota(matching.functionAfter.begin(), matching.functionAfter.end(), 0);
    std::iota(matching.after.begin(), matching.after.end(), 0);
    matching.functionBefore = matching.functionAfter;
    matching.before = matching.after;
    matching.sameCode.assign(snapshot.instructions.size(), true);
    return matching;
}

bool shareNoInstructions(const Snapshot& old, const Snapshot& now) {
    const bool isByTwoCompilers = !old.provenance.producer.empty() && !now.provenance.producer.empty() &&
                                  old.provenance.producer != now.provenance.producer;
    return isByTwoCompilers || old.isSpirv() != now.isSpirv();
}

/// The lines of the listing between an instruction and the one before it.
std::vector<TextSpan> linesAbove(const Snapshot& snapshot, Index instruction) {
    const TextSpan previous = instruction == 0 ? TextSpan{} : snapshot.instructions[instruction - 1].text;
    // Several instructions may share a line, as a function's heading and its parameters do.
    const auto begin = static_cast<std::uint32_t>(
        instruction == 0 ? 0
                         : std::min(snapshot.module.listing.find('\n', previous.offset + previous.size),
                                    snapshot.module.listing.size()));
    std::vector<TextSpan> lines;
    if (begin > snapshot.instructions[instruction].text.offset)
        return lines;
    for (const std::string_view line :
         splitLines(snapshot.text({begin, snapshot.instructions[instruction].text.offset - begin})))
        if (!trimmed(line).empty())
            lines.push_back({static_cast<std::uint32_t>(line.data() - snapshot.module.listing.data()),
                             static_cast<std::uint32_t>(line.size())});
    return lines;
}

} // namespace

StagePair::StagePair(std::shared_ptr<const StageAnalysis> before, std::shared_ptr<const StageAnalysis> after,
                     bool adjacent, bool raw)
    : sides_{std::move(before), std::move(after)} {
    const Snapshot& now = side(After)->snapshot;
    rows_.reserve(now.instructions.size() + (side(Before) == nullptr ? 0 : side(Before)->snapshot.instructions.size()));
    if (side(Before) == nullptr) {
        for (Index index = 0; index < count(now.instructions); ++index)
            rows_.push_back({{kNone, index}});
    } else {
        const Snapshot& old = side(Before)->snapshot;
        spansFormats_ = shareNoInstructions(old, now);
        if (side(Before) == side(After))
            matching_ = std::make_shared<Matching>(identity(now));
        else if (adjacent && !spansFormats_)
            matching_ = {sides_[After], &side(After)->matching};
        else
            matching_ = std::make_shared<Matching>(
                (spansFormats_ ? matchBySource : match)(old, side(Before)->keys, now, side(After)->keys));
        for (Index function = 0; function < count(now.functions); ++function)
            alignFunctions(matching_->functionBefore[function] == kNone
                               ? nullptr
                               : &old.functions[matching_->functionBefore[function]],
                           &now.functions[function]);
        for (Index function = 0; function < count(old.functions); ++function)
            if (matching_->functionAfter[function] == kNone)
                alignFunctions(&old.functions[function], nullptr);
    }
    if (raw)
        addRawLines();
    for (const Side which : kSides) {
        rowOf_[which].resize(side(which) == nullptr ? 0 : side(which)->snapshot.instructions.size());
        for (Index row = 0; row < count(rows_); ++row)
            if (rows_[row].instructions[which] != kNone)
                rowOf_[which][rows_[row].instructions[which]] = row;
    }
}

void StagePair::alignFunctions(const Function* old, const Function* now) {
    const Function nothing;
    const Function& was = old == nullptr ? nothing : *old;
    const Function& is = now == nullptr ? nothing : *now;
    std::vector<IndexPair> pairs;
    pairs.reserve(was.end - was.begin);
    for (Index index = was.begin; index < was.end; ++index)
        if (matching_->after[index] != kNone)
            pairs.emplace_back(index, matching_->after[index]);
    interleave(longestChain(std::move(pairs)), {was.begin, is.begin}, {was.end, is.end},
               [this](Index one, Index other) { rows_.push_back({{one, other}, changeBetween(one, other)}); });
}

Row::Change StagePair::changeBetween(Index old, Index now) const {
    if (now == kNone)
        return matching_->after[old] == kNone ? Change::Removed : Change::Moved;
    if (old == kNone)
        return matching_->before[now] == kNone ? Change::Added : Change::Moved;
    if (spansFormats_)
        return Change::None;
    if (side(Before)->keys.location(old) != side(After)->keys.location(now))
        return Change::DebugInfo;
    if (matching_->sameCode[now])
        return Change::None;
    return side(After)->snapshot.instructions[now].isDebugOnly() ? Change::DebugInfo : Change::Code;
}

void StagePair::addRawLines() {
    std::vector<Row> rows;
    for (const Row& row : rows_) {
        std::array<TextSpan, 2> own{};
        std::array<std::vector<TextSpan>, 2> lines;
        KeyTier keys;
        for (const Side which : kSides) {
            if (row.instructions[which] == kNone)
                continue;
            const Snapshot& snapshot = side(which)->snapshot;
            own[which] = snapshot.instructions[row.instructions[which]].text;
            lines[which] = linesAbove(snapshot, row.instructions[which]);
            // What a line defines is left out, because markers are renamed at every stage.
            for (const TextSpan line : lines[which])
                (which == Before ? keys.first : keys.second)
                    .push_back(hashOf(trimmed(snapshot.text(line).substr(snapshot.text(line).find('=') + 1))));
        }
        interleave(alignSequences({&keys, 1}), {0, 0}, {count(lines[Before]), count(lines[After])},
                   [&](Index one, Index other) {
                       Row& line = rows.emplace_back();
                       rawLines_.push_back({one == kNone ? TextSpan{} : lines[Before][one],
                                            other == kNone ? TextSpan{} : lines[After][other]});
                       if (side(Before) != nullptr && (one == kNone || other == kNone))
                           line.change = one == kNone ? Change::Added : Change::Removed;
                   });
        rows.push_back(row);
        rawLines_.push_back(own);
    }
    rows_ = std::move(rows);
}

Point StagePair::pointAt(Index row) const {
    Point point = rows_[row].instructions;
    if (rows_[row].change == Change::Moved)
        point = point[Before] == kNone ? Point{matching_->before[point[After]], point[After]}
                                       : Point{point[Before], matching_->after[point[Before]]};
    return point;
}

Point StagePair::completed(Point point) const {
    const Side missing = point[Before] == kNone ? Before : After;
    const Side present = missing == Before ? After : Before;
    if (side(Before) == nullptr || point[present] == kNone || point[missing] != kNone)
        return point;
    const Index function = side(present)->snapshot.instructions[point[present]].function;
    const Index counterpart = (present == Before ? matching_->functionAfter : matching_->functionBefore)[function];
    for (Index row = rowOf(present, point[present]); counterpart != kNone && row < count(rows_); ++row) {
        const Index candidate = rows_[row].instructions[missing];
        if (candidate == kNone)
            continue;
        const Instruction& instruction = side(missing)->snapshot.instructions[candidate];
        if (instruction.function != counterpart)
            break;
        if (instruction.isExecutable()) {
            point[missing] = candidate;
            break;
        }
    }
    return point;
}

Index StagePair::nextChange(Index from, bool forwards) const {
    const Index step = forwards ? 1 : -1;
    for (Index row = from + step; row >= 0 && row < count(rows_); row += step)
        if (rows_[row].change != Change::None && (row == 0 || rows_[row - 1].change == Change::None))
            return row;
    return kNone;
}

} // namespace passlens
