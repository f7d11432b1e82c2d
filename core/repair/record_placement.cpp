#include "core/repair/record_placement.h"

#include <algorithm>
#include <ranges>

namespace passlens::convert {
namespace {

using Path = std::vector<std::int64_t>;

// What can reach a stop, beside a source and `kOptimisedOut`.
constexpr Hash kNoRecord = 3;
constexpr Hash kSeveral = 4;

struct Reaching {
    Hash source = kNoRecord;
    bool isChanged = false; ///< On some path, the module's own records would have given another value.
    bool operator==(const Reaching&) const = default;
};

using Reachings = std::vector<Reaching>;

bool isSource(Hash digest) {
    return digest > kSeveral;
}

bool isEmpty(Hash digest) {
    return digest == kNoRecord || digest == kOptimisedOut;
}

Reaching meet(Reaching one, const Reaching& other) {
    if (one.source != other.source)
        one.source = isEmpty(one.source) && isEmpty(other.source) ? kOptimisedOut : kSeveral;
    return {one.source, one.isChanged || other.isChanged};
}

/// The module's own records cannot be left to speak once a new one has come between.
Hash targetOf(const WantedLocation& wanted, const Reaching& reaching) {
    return wanted.source == kAsItIs && reaching.isChanged ? kOptimisedOut : wanted.source;
}

/// One of the module's own records, or a stop.
struct Event {
    Index instruction = kNone;
    const WantedInstance* instance = nullptr;
    Index record = kNone;
    const WantedStop* stop = nullptr;
    Reachings before;
};

class Placer {
public:
    Placer(const StageAnalysis& stage, const VariableToPlace& variable, stepper::RecordDecoder& decoder,
           Sources& sources, RepairPlan& plan)
        : stage_(stage), snapshot_(stage.snapshot), variable_(variable), decoder_(decoder), sources_(sources),
          plan_(plan), size_(scalarsOf(variable.types, variable.type)) {}

    bool place() {
        std::vector<Event> events;
        for (const WantedInstance& instance : variable_.instances)
            std::ranges::move(solve(instance), std::back_inserter(events));
        std::ranges::stable_sort(events, {}, &Event::instruction);
        for (Event& event : events) {
            if (event.stop != nullptr) {
                placeAt(event);
                continue;
            }
            // RenderDoc may or may not come back to a record that stands outside its variable's scope.
            const Index scope = filingScope(event, snapshot_.instructions[event.instruction].location.scope);
            const bool waits = !snapshot_.isWithin(scope, event.instance->scope);
            file(waits ? event.instance->scope : scope, decoder_.positionsOf(event.record),
                 waits ? kSeveral : sourceOf(snapshot_, decoder_, event.record, sources_));
        }
        return repeatsForRenderDoc_;
    }

private:
    std::vector<Event> solve(const WantedInstance& instance) {
        std::vector<Event> events;
        for (const Index record :
             instance.instance == kNone ? std::vector<Index>{} : stage_.variables.instances[instance.instance].records)
            if (const Record& own = snapshot_.records[record];
                std::ranges::count(instance.removedRecords, record) == 0 &&
                (!own.isWholeLifetime || own.binding != Record::Binding::Nothing))
                events.push_back({own.instruction, &instance, record});
        for (const WantedStop& stop : instance.stops)
            events.push_back({stop.instruction, &instance, kNone, &stop});
        std::ranges::sort(events, {}, &Event::instruction);
        const ControlFlow& flow = stage_.flow;
        Index first = INT32_MAX;
        Index last = kNone;
        for (const Event& event : events) {
            if (const Index block = snapshot_.instructions[event.instruction].block; flow.rank(block) != kNone) {
                first = std::min(first, flow.lowestRankReached(block));
                last = std::max(last, flow.highestRankReaching(block));
            }
        }
        std::vector<Reachings> exits(last == kNone ? 0 : last + 1 - first);
        for (bool changed = true; std::exchange(changed, false);) {
            for (Index rank = first; rank <= last; ++rank) {
                const Index block = flow.blockAt(rank);
                Reachings state = entryOf(block, first, exits);
                for (auto event =
                         std::ranges::lower_bound(events, snapshot_.blocks[block].begin, {}, &Event::instruction);
                     event != events.end() && event->instruction < snapshot_.blocks[block].end; ++event)
                    apply(*event, state);
                Reachings& exit = exits[rank - first];
                for (std::size_t at = 0; at < exit.size(); ++at)
                    state[at] = meet(state[at], exit[at]);
                changed = changed || exit != state;
                exit = std::move(state);
            }
        }
        return events;
    }

    [[nodiscard]] Reachings entryOf(Index block, Index first, const std::vector<Reachings>& exits) const {
        const Reachings outside(size_);
        Reachings state;
        for (const Index predecessor : stage_.flow.predecessors(block)) {
            const Index rank = stage_.flow.rank(predecessor);
            if (rank == kNone)
                continue;
            const Reachings& exit = rank < first ? outside : exits[rank - first];
            for (std::size_t at = 0; !state.empty() && at < exit.size(); ++at)
                state[at] = meet(state[at], exit[at]);
            if (state.empty())
                state = exit;
        }
        return state.empty() ? outside : state;
    }

    void apply(Event& event, Reachings& state) {
        if (event.stop == nullptr) {
            const Hash source = sourceOf(snapshot_, decoder_, event.record, sources_);
            for (const Index at : decoder_.positionsOf(event.record))
                state[at] = {source};
            return;
        }
        event.before = state;
        for (Index at = 0; at < size_; ++at) {
            const WantedLocation& wanted = event.stop->scalars[at];
            if (const Hash target = targetOf(wanted, state[at]); isSource(target))
                state[at] = {target, wanted.changesValue()};
            else if (target == kOptimisedOut && !isEmpty(state[at].source))
                state[at] = {kOptimisedOut, true};
        }
    }

    [[nodiscard]] Index filingScope(const Event& event, Index active) const {
        return snapshot_.isSpirv() ? active : event.instance->scope;
    }

    void file(Index scope, const std::vector<Index>& positions, Hash source) {
        std::vector<Hash>& filed = mappings_.try_emplace(scope, size_, kNoRecord).first->second;
        for (const Index at : positions)
            filed[at] = source;
    }

    /// What RenderDoc would show, in a scope.
    [[nodiscard]] std::vector<Hash> mappedIn(Index scope) const {
        std::vector<Hash> seen(size_, kNoRecord);
        for (; scope != kNone; scope = snapshot_.scopes[scope].parent)
            if (const auto filed = mappings_.find(scope); filed != mappings_.end())
                for (Index at = 0; at < size_; ++at)
                    seen[at] = seen[at] == kNoRecord ? filed->second[at] : seen[at];
        return seen;
    }

    [[nodiscard]] bool isHidden(Hash target) const { return isSource(target) && sources_.at(target).hasExpression; }
    [[nodiscard]] bool needsRecord(Index at) const {
        return isSource(targets_[at]) &&
               (held_[at] != targets_[at] || (isInOwnFrame_ && !isHidden(targets_[at]) && seen_[at] != targets_[at]));
    }
    [[nodiscard]] bool needsEnd(Index at) const {
        return (targets_[at] == kOptimisedOut && !isEmpty(held_[at])) ||
               ((targets_[at] == kOptimisedOut || isHidden(targets_[at])) && isInOwnFrame_ && !isEmpty(seen_[at]));
    }

    void placeAt(const Event& event) {
        if (event.before.empty())
            return;
        event_ = &event;
        const Index frame = event.instance->frame;
        isInOwnFrame_ = frame == kNone || stage_.frames.ofInstruction[event.instruction] == frame;
        location_ = isInOwnFrame_ ? snapshot_.instructions[event.instruction].location
                                  : stage_.locationIn(frame, event.instruction);
        seen_ = mappedIn(location_.scope);
        held_.clear();
        targets_.clear();
        for (Index at = 0; at < size_; ++at) {
            held_.push_back(event.before[at].source);
            targets_.push_back(targetOf(event.stop->scalars[at], event.before[at]));
            repeatsForRenderDoc_ =
                repeatsForRenderDoc_ || ((needsRecord(at) || needsEnd(at)) &&
                                         (held_[at] == targets_[at] || (isEmpty(held_[at]) && isEmpty(targets_[at]))) &&
                                         !event.stop->scalars[at].changesValue());
        }
        addSources(false);
        Path path;
        addEnds(variable_.type, 0, path);
        addSources(true);
    }

    /// Larger pieces first, so that smaller ones override them.
    void addSources(bool hidden) {
        for (std::size_t limit = SIZE_MAX;;) {
            const Source* next = nullptr;
            Hash digest = 0;
            for (Index at = 0; at < size_; ++at) {
                if (!needsRecord(at) || isHidden(targets_[at]) != hidden)
                    continue;
                const Source& source = sources_.at(targets_[at]);
                if (source.positions.size() > limit || std::ranges::count(added_, targets_[at]) > 0)
                    targets_[at] = kOptimisedOut;
                else if (next == nullptr || source.positions.size() > next->positions.size())
                    std::tie(next, digest) = std::pair(&source, targets_[at]);
            }
            if (next == nullptr)
                break;
            // What it covers beside, and nobody has asked to change, goes back to what it was.
            for (const Index at : next->positions)
                if (targets_[at] == kAsItIs || targets_[at] == kAnything)
                    targets_[at] = isSource(held_[at]) ? held_[at] : kOptimisedOut;
            add(next->content, next->positions, digest, hidden);
            added_.push_back(digest);
            limit = next->positions.size();
        }
        added_.clear();
    }

    void addEnds(Index type, Index first, Path& path) {
        const auto scalars = std::views::iota(first, static_cast<Index>(first + scalarsOf(variable_.types, type)));
        if (std::ranges::none_of(scalars, [this](Index at) { return needsEnd(at); }))
            return;
        const std::int64_t parts = partCount(variable_.types, type);
        const bool mayEndAll = parts == 0 || std::ranges::all_of(scalars, [this](Index at) {
                                   return targets_[at] == kOptimisedOut || isHidden(targets_[at]) ||
                                          (targets_[at] == kAnything && isEmpty(held_[at]));
                               });
        if (const std::optional<Piece> piece = pieceAt(snapshot_, variable_.types, variable_.type, path);
            mayEndAll && piece) {
            add({.piece = *piece}, {scalars.begin(), scalars.end()}, kOptimisedOut, false);
            return;
        }
        for (std::int64_t position = 0; position < parts; ++position) {
            const Part part = partOf(variable_.types, type, position);
            path.push_back(position);
            addEnds(part.type, first + part.range.first, path);
            path.pop_back();
        }
    }

    void add(const RecordContent& content, const std::vector<Index>& positions, Hash source, bool hidden) {
        Location location = location_;
        if (hidden && snapshot_.isSpirv()) {
            const auto block =
                static_cast<Index>(std::ranges::find(plan_.newBlocks, location.scope) - plan_.newBlocks.begin());
            if (block == count(plan_.newBlocks))
                plan_.newBlocks.push_back(location.scope);
            // With a line, RenderDoc would stop at the record, inside that block.
            location = {.scope = count(snapshot_.scopes) + block, .site = location.site, .lineStated = true};
        } else {
            file(filingScope(*event_, location.scope), positions, source);
            seen_ = mappedIn(location.scope);
        }
        for (const Index at : positions)
            held_[at] = source;
        plan_.newRecords.push_back({event_->instruction, location, variable_.variable, content});
    }

    const StageAnalysis& stage_;
    const Snapshot& snapshot_;
    const VariableToPlace& variable_;
    stepper::RecordDecoder& decoder_;
    Sources& sources_;
    RepairPlan& plan_;
    const Index size_;
    std::map<Index, std::vector<Hash>> mappings_; // RenderDoc's so far, by scope.
    bool repeatsForRenderDoc_ = false;

    // Of the stop at hand.
    const Event* event_ = nullptr;
    Location location_;
    bool isInOwnFrame_ = false; // RenderDoc does not list a caller's variables.
    std::vector<Hash> targets_, held_, seen_, added_;
};

} // namespace

bool placeRecords(const StageAnalysis& stage, const VariableToPlace& variable, stepper::RecordDecoder& decoder,
                  Sources& sources, RepairPlan& plan) {
    return Placer(stage, variable, decoder, sources, plan).place();
}

} // namespace passlens::convert
