#include "core/analysis/location_flow.h"

#include <algorithm>
#include <set>

namespace passlens {
namespace {

bool yields(const Record& record) {
    return record.isWholeLifetime && record.binding == Record::Binding::Nothing;
}

/// Past this many, writes stop splitting a variable, and a write to a part of a slot counts for all of it.
constexpr std::size_t kMostBoundariesFromWrites = 128;

void extend(Slot& slot, const Slot::Span& span) {
    if (span.begin == span.end || span.state == PieceState{PieceState::Kind::NotYetSet})
        return;
    if (!slot.spans.empty() && slot.spans.back().end == span.begin && slot.spans.back().state == span.state)
        slot.spans.back().end = span.end;
    else
        slot.spans.push_back(span);
}

bool sameBinding(const Record& one, const Record& other) {
    return one.binding == other.binding && one.valueText == other.valueText;
}

} // namespace

LocationFlow::LocationFlow(const Snapshot& snapshot, const Frames& frames, const ControlFlow& flow)
    : snapshot_(snapshot), flow_(flow), lastRankOfFrame_(frames.all.size(), kNone),
      lastRankOfFunction_(snapshot.functions.size(), kNone) {
    for (Index write = 0; write < count(snapshot.writes); ++write)
        writesOfBase_[snapshot.writes[write].base].push_back(write);
    for (Index index = 0; index < count(snapshot.instructions); ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        if (flow.rank(instruction.block) == kNone)
            continue;
        const Index last = flow.highestRankReaching(instruction.block);
        lastRankOfFunction_[instruction.function] = std::max(lastRankOfFunction_[instruction.function], last);
        for (Index frame = frames.ofInstruction[index]; frame != kNone && lastRankOfFrame_[frame] < last;
             frame = frames.all[frame].parent)
            lastRankOfFrame_[frame] = last;
    }
    for (const Index lastRank : lastRankOfFunction_)
        if (lastRank != kNone)
            findCuts(lastRank);
    std::ranges::sort(cuts_);
}

void LocationFlow::findCuts(Index lastRank) {
    const auto blockAt = [this](Index rank) -> const Block& { return snapshot_.blocks[flow_.blockAt(rank)]; };
    const Index function = snapshot_.instructions[blockAt(lastRank).begin].function;
    Index lowestPredecessor = lastRank; // Of the blocks after this one.
    Index begin = blockAt(lastRank).begin;
    Index end = 0;
    Index size = 0;
    for (Index rank = lastRank; rank >= 0 && snapshot_.instructions[blockAt(rank).begin].function == function; --rank) {
        const Index block = flow_.blockAt(rank);
        begin = std::min(begin, blockAt(rank).begin);
        end = std::max(end, blockAt(rank).end);
        size += blockAt(rank).end - blockAt(rank).begin;
        if (lowestPredecessor >= rank && flow_.lowestRankReached(block) == rank &&
            flow_.highestRankReaching(block) == rank && begin == blockAt(rank).begin && end - begin == size)
            cuts_.push_back(rank);
        for (const Index predecessor : flow_.predecessors(block))
            lowestPredecessor = std::min(lowestPredecessor, flow_.rank(predecessor));
    }
}

std::vector<LocationFlow::Event> LocationFlow::eventsOf(const Instance& instance) const {
    std::vector<Event> events;
    std::set<std::pair<Index, std::int64_t>> memories;
    const bool allYield =
        std::ranges::all_of(instance.records, [this](Index index) { return yields(snapshot_.records[index]); });
    for (const Index index : instance.records) {
        const Record& record = snapshot_.records[index];
        if (yields(record) && !allYield)
            continue;
        const std::vector<ScalarRange> chunks =
            chunksOf(snapshot_.types, snapshot_.variables[instance.variable].type, record.piece);
        for (const ScalarRange& chunk : chunks)
            events.push_back({record.instruction, index, kNone, chunk});
        const auto writes = writesOfBase_.find(record.value);
        if (chunks.empty() || record.binding != Record::Binding::Memory || writes == writesOfBase_.end() ||
            !memories.emplace(record.value, chunks.front().first).second)
            continue;
        // The memory holds the chunks one after another.
        const std::int64_t each = chunks.front().size;
        for (const Index write : writes->second) {
            const auto& [instruction, base, range, value] = snapshot_.writes[write];
            const std::int64_t chunk = range.first / each;
            if (record.valueScalars == each && range.size > 0 && range.first >= 0 && chunk < count(chunks) &&
                (range.first % each) + range.size <= each)
                events.push_back({instruction, kNone, write, {chunks[chunk].first + (range.first % each), range.size}});
            else
                for (const ScalarRange& whole : chunks)
                    events.push_back({instruction, kNone, write, whole});
        }
    }
    std::ranges::stable_sort(events, {}, &Event::instruction);
    return events;
}

std::vector<Slot> LocationFlow::solve(const Instance& instance) {
    const std::vector<Event> events = eventsOf(instance);
    std::set<std::int64_t> boundaries{0, scalarsOf(snapshot_.types, snapshot_.variables[instance.variable].type)};
    for (const Event& event : events)
        if (event.record != kNone || boundaries.size() < kMostBoundariesFromWrites)
            boundaries.insert({event.range.first, event.range.end()});

    std::vector<Slot> slots;
    for (auto first = boundaries.begin(), end = std::next(first); end != boundaries.end(); first = end++)
        slots.emplace_back().range = {*first, *end - *first};
    std::vector<std::vector<Event>> eventsOfSlot(slots.size());
    for (const Event& event : events) {
        auto slot =
            std::ranges::upper_bound(slots, event.range.first, {}, [](const Slot& each) { return each.range.end(); });
        for (; slot != slots.end() && slot->range.overlaps(event.range); ++slot) {
            slot->hasRecord = slot->hasRecord || event.record != kNone;
            slot->hasLocation =
                slot->hasLocation ||
                (event.record != kNone && snapshot_.records[event.record].binding != Record::Binding::Nothing);
            slot->hasMemory = slot->hasMemory || (event.record != kNone &&
                                                  snapshot_.records[event.record].binding == Record::Binding::Memory);
            eventsOfSlot[slot - slots.begin()].push_back(event);
        }
    }
    const Index lastRank =
        instance.frame == kNone ? lastRankOfFunction_[instance.function] : lastRankOfFrame_[instance.frame];
    for (std::size_t slot = 0; slot < slots.size(); ++slot)
        propagate(slots[slot], eventsOfSlot[slot], lastRank);
    return slots;
}

std::span<const LocationFlow::Event> LocationFlow::eventsIn(const std::vector<Event>& events, Index block) const {
    return {std::ranges::lower_bound(events, snapshot_.blocks[block].begin, {}, &Event::instruction),
            std::ranges::lower_bound(events, snapshot_.blocks[block].end, {}, &Event::instruction)};
}

void LocationFlow::apply(Facts& facts, const Event& event) {
    if (event.record != kNone) {
        facts.record = event.record;
        facts.several = facts.maybeUnbound = false;
    } else {
        facts.write = event.write;
        facts.maybeUnwritten = false;
    }
}

/// Of two records, one that says "optimised out" wins, since the value cannot be relied on; otherwise the earlier.
LocationFlow::Facts LocationFlow::merge(Facts one, const Facts& other) const {
    if (!one.reached || !other.reached)
        return one.reached ? one : other;
    one.several = one.several || other.several;
    one.maybeUnbound = one.maybeUnbound || other.maybeUnbound || (one.record == kNone) != (other.record == kNone);
    one.maybeUnwritten = one.maybeUnwritten || other.maybeUnwritten || (one.write == kNone) != (other.write == kNone);
    one.write = one.write == kNone || other.write == kNone ? std::max(one.write, other.write)
                                                           : std::min(one.write, other.write);
    if (one.record == kNone || other.record == kNone) {
        one.record = std::max(one.record, other.record);
    } else if (one.record != other.record) {
        one.several = one.several || !sameBinding(snapshot_.records[one.record], snapshot_.records[other.record]);
        one.record = std::ranges::min(one.record, other.record, {}, [this](Index record) {
            return std::pair(snapshot_.records[record].binding != Record::Binding::Nothing, record);
        });
    }
    return one;
}

LocationFlow::Facts LocationFlow::factsOnEntry(Index block, Index firstRank, const Facts& initial) const {
    Facts facts = flow_.predecessors(block).empty() || flow_.rank(block) == firstRank ? initial : Facts{};
    for (const Index predecessor : flow_.predecessors(block)) {
        const Index position = flow_.rank(predecessor) - firstRank;
        facts = merge(facts, position < 0 ? initial : exits_[position]);
    }
    return facts;
}

PieceState LocationFlow::stateOf(const Facts& facts) const {
    using Kind = PieceState::Kind;
    if (facts.record == kNone)
        return {Kind::NotYetSet};
    const Record& record = snapshot_.records[facts.record];
    PieceState state{Kind::OptimisedOut, facts.several, facts.maybeUnbound, facts.record};
    if (record.binding == Record::Binding::Value || record.binding == Record::Binding::Constant) {
        state.kind = record.binding == Record::Binding::Value ? Kind::Value : Kind::Constant;
    } else if (record.binding == Record::Binding::Memory) {
        const bool startsEmpty =
            record.value >= 0 && snapshot_.instructions[record.value].role == Instruction::Role::Storage;
        state.kind = startsEmpty && facts.write == kNone ? Kind::NotYetSet : Kind::Memory;
        state.somePathsOnly = state.somePathsOnly || (startsEmpty && facts.maybeUnwritten);
        state.write = facts.write;
    }
    return state;
}

void LocationFlow::propagate(Slot& slot, const std::vector<Event>& events, Index lastRank) {
    Index firstRank = lastRank + 1;
    std::vector<Index> ranks;
    for (const Event& event : events) {
        if (const Index block = snapshot_.instructions[event.instruction].block; flow_.rank(block) != kNone) {
            firstRank = std::min(firstRank, flow_.lowestRankReached(block));
            ranks.push_back(std::min(flow_.rank(block), lastRank));
        }
    }
    if (firstRank > lastRank)
        return;
    ranks.push_back(lastRank);
    std::ranges::sort(ranks);
    Facts facts{true};
    for (std::size_t next = 1; next < ranks.size(); ++next) {
        const auto from = std::ranges::upper_bound(cuts_, ranks[next - 1]);
        const auto past = std::ranges::upper_bound(cuts_, ranks[next]);
        if (past - from < 2)
            continue;
        facts = propagateThrough(slot, events, firstRank, *from, facts);
        firstRank = *std::prev(past);
        extend(slot, {snapshot_.blocks[flow_.blockAt(*from)].end, snapshot_.blocks[flow_.blockAt(firstRank)].begin,
                      stateOf(facts)});
    }
    propagateThrough(slot, events, firstRank, lastRank, facts);
    std::ranges::sort(slot.spans, {}, &Slot::Span::begin);
    slot.spans.shrink_to_fit();
}

LocationFlow::Facts LocationFlow::propagateThrough(Slot& slot, const std::vector<Event>& events, Index firstRank,
                                                   Index lastRank, const Facts& initial) {
    exits_.assign(lastRank + 1 - firstRank, Facts{});

    // Only a loop needs a second look, and it is settled before anything after it.
    for (Index loopFirst = firstRank; loopFirst <= lastRank;) {
        const Index loopLast = flow_.highestRankReaching(flow_.blockAt(loopFirst));
        for (bool changed = true; std::exchange(changed, false);) {
            for (Index rank = loopFirst; rank <= loopLast; ++rank) {
                Facts facts = factsOnEntry(flow_.blockAt(rank), firstRank, initial);
                for (const Event& event : eventsIn(events, flow_.blockAt(rank)))
                    apply(facts, event);
                Facts& exit = exits_[rank - firstRank];
                changed = (exit != facts && loopLast > loopFirst) || changed;
                exit = facts;
            }
        }
        loopFirst = loopLast + 1;
    }

    for (Index rank = firstRank; rank <= lastRank; ++rank) {
        const Index block = flow_.blockAt(rank);
        Facts facts = factsOnEntry(block, firstRank, initial);
        Index begin = snapshot_.blocks[block].begin;
        for (const Event& event : eventsIn(events, block)) {
            // A record takes no time, so it holds from its own row; a write holds once it has run.
            const Index from = std::max(begin, event.instruction + static_cast<Index>(event.record == kNone));
            extend(slot, {std::exchange(begin, from), from, stateOf(facts)});
            apply(facts, event);
        }
        extend(slot, {begin, snapshot_.blocks[block].end, stateOf(facts)});
    }
    return factsOnEntry(flow_.blockAt(lastRank), firstRank, initial);
}

} // namespace passlens
