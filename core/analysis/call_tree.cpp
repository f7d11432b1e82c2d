#include "core/analysis/call_tree.h"

#include <algorithm>
#include <map>
#include <set>

namespace passlens {

class CallTreeBuilder {
public:
    CallTreeBuilder(CallTree& tree, const Snapshot& snapshot, const SourceKeys& keys, const Frames& frames,
                    const CallTree::Earlier* earlier)
        : tree_(tree), snapshot_(snapshot), keys_(keys), frames_(frames), earlier_(earlier),
          edgesOfFrame_(frames.all.size()), outerFrames_(snapshot.functions.size()),
          unscopedCalls_(snapshot.functions.size()), expanded_(snapshot.functions.size()),
          onStack_(snapshot.functions.size()) {}

    void build() {
        collectEdges();
        for (std::vector<Edge>& edges : edgesOfFrame_)
            numberTwins(edges);
        expandRoots();
        // Half a million arbitrary paths would cost a gigabyte further on, and tell no more than one to each function.
        if (repeats_ > CallTree::kMostPaths)
            expandRoots();
    }

private:
    void expandRoots() {
        tree_.paths_ = std::vector<CallPath>();
        tree_.pathsOfFrame_.assign(frames_.all.size(), {});
        expanded_.assign(expanded_.size(), false);
        const bool hasEntry =
            std::ranges::any_of(snapshot_.functions, [](const Function& each) { return !each.entryName.empty(); });
        for (const bool entries : {true, false}) {
            for (Index function = 0; function < count(snapshot_.functions); ++function) {
                const Function& root = snapshot_.functions[function];
                const bool isEntry = hasEntry ? !root.entryName.empty() : !called_.contains(function);
                const std::string& name = root.entryName.empty() ? root.name : root.entryName;
                const Hash id = hashOf(isEntry, keys_.goByName() ? "" : name);
                if (entries ? isEntry : !expanded_[function])
                    expandFunction(function, {id, id, kNone, kNone, kNone, 0, isEntry}, 0);
            }
        }
    }

    /// From a frame to an inlined frame or to a call.
    struct Edge {
        Index frame = kNone;
        Index call = kNone;
        Index position = 0;
        Hash callee = 0;
        Hash scope = 0;
        std::uint32_t line = 0;
        Index ordinal = kNone;
    };

    /// Inliners give a call without a line the line of its scope, and a wrapper's call has no line worth keeping.
    [[nodiscard]] std::uint32_t effectiveLine(Index scope, std::uint32_t line) const {
        if (scope == kNone)
            return line;
        if (snapshot_.isGenerated(scope))
            return 0;
        return line == 0 ? snapshot_.scopes[scope].declared.line : line;
    }

    void collectEdges() {
        for (Index index = 0; index < count(frames_.all); ++index) {
            const Frame& frame = frames_.all[index];
            if (frame.parent == kNone) {
                outerFrames_[frame.function].push_back(index);
                continue;
            }
            const InlineSite& site = snapshot_.sites[frame.site];
            const Index position = frame.runs.empty() ? frame.lastInstruction : frame.runs.front().begin;
            edgesOfFrame_[frame.parent].push_back({index, kNone, position, keys_.scope(frame.scope),
                                                   keys_.scope(site.scope), effectiveLine(site.scope, site.call.line)});
        }
        for (Index index = 0; index < count(snapshot_.instructions); ++index) {
            const Instruction& call = snapshot_.instructions[index];
            if (call.role != Instruction::Role::Call || call.detail == kNone)
                continue;
            called_.insert(call.detail);
            const bool borrowsFrame = frames_.ofInstruction[index] == kNone && call.location.at.line != 0;
            const Index frame = borrowsFrame ? frames_.ownFrame[call.function] : frames_.ofInstruction[index];
            if (frame == kNone)
                unscopedCalls_[call.function].push_back(index);
            else
                edgesOfFrame_[frame].push_back(
                    {kNone, index, index, keys_.scope(snapshot_.functions[call.detail].description),
                     keys_.scope(call.location.scope), effectiveLine(call.location.scope, call.location.at.line)});
        }
    }

    /// The frame of the earlier stage that most of this frame's code came from.
    [[nodiscard]] Index earlierFrame(Index frame) const {
        std::map<Index, Index> votes;
        for (const CodeRun& run : frames_.all[frame].runs) {
            for (Index index = run.begin; index < run.end; ++index) {
                const Index before = earlier_->matching.before[index];
                Index old = before == kNone ? kNone : earlier_->frames.ofInstruction[before];
                Index now = frames_.ofInstruction[index];
                for (; now != kNone && now != frame && old != kNone; now = frames_.all[now].parent)
                    old = earlier_->frames.all[old].parent;
                if (now == frame && old != kNone)
                    ++votes[old];
            }
        }
        return votes.empty() ? kNone
                             : std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
    }

    [[nodiscard]] Index inheritedOrdinal(const Edge& edge) const {
        if (earlier_ == nullptr)
            return kNone;
        const auto& ordinals = edge.call == kNone ? earlier_->tree.ordinalOfFrame_ : earlier_->tree.ordinalOfCall_;
        if (ordinals.empty())
            return kNone;
        const Index old = edge.call == kNone ? earlierFrame(edge.frame) : earlier_->matching.before[edge.call];
        if (old == kNone)
            return kNone;
        return ordinals.contains(old) ? ordinals.at(old) : 0;
    }

    void numberTwins(std::vector<Edge>& edges) {
        std::ranges::sort(edges, {}, &Edge::position);
        std::set<std::tuple<Hash, std::uint32_t, Index>> taken;
        for (Edge& edge : edges)
            if (const Index ordinal = inheritedOrdinal(edge);
                ordinal != kNone && taken.emplace(edge.callee, edge.line, ordinal).second)
                edge.ordinal = ordinal;
        for (Edge& edge : edges) {
            for (Index ordinal = 0; edge.ordinal == kNone; ++ordinal)
                if (taken.emplace(edge.callee, edge.line, ordinal).second)
                    edge.ordinal = ordinal;
            if (edge.ordinal != 0)
                (edge.call == kNone ? tree_.ordinalOfFrame_[edge.frame] : tree_.ordinalOfCall_[edge.call]) =
                    edge.ordinal;
        }
    }

    /// `stem` is the path so far, up to and including the call but not yet its callee.
    void expandFunction(Index function, const CallPath& stem, int depth) {
        if (onStack_[function])
            return;
        if (depth > kDeepestNesting) {
            tree_.limitReached_ = "its calls are nested deeper than the limit of 1,000";
            return;
        }
        repeats_ += expanded_[function] ? std::max(count(outerFrames_[function]), 1) : 0;
        if (expanded_[function] && repeats_ > CallTree::kMostPaths) {
            tree_.limitReached_ = "it has more than the limit of 500,000 call paths";
            return;
        }
        expanded_[function] = onStack_[function] = true;
        for (const Index frame : outerFrames_[function])
            expandFrame(frame, stem, depth);
        for (const Index call : unscopedCalls_[function]) {
            CallPath through = stem;
            through.call = call;
            expandFunction(snapshot_.instructions[call].detail, through, depth + 1);
        }
        onStack_[function] = false;
    }

    void expandFrame(Index frame, CallPath path, int depth) {
        const Hash callee = keys_.scope(frames_.all[frame].scope);
        const Hash callersId = path.id;
        const bool isTransparent = keys_.goByName() && snapshot_.isGenerated(frames_.all[frame].scope);
        path.id = mix(path.id, callee);
        path.shape = mix(path.shape, callee);
        path.frame = frame;
        const Index index = append(tree_.paths_, path);
        // The frames that are inlined into a function are repeated with it.
        repeats_ += static_cast<Index>(!tree_.pathsOfFrame_[frame].empty() && frames_.all[frame].parent != kNone);
        tree_.pathsOfFrame_[frame].push_back(index);
        for (const Edge& edge : edgesOfFrame_[frame]) {
            const CallPath stem{isTransparent ? callersId : hashOf(path.id, edge.line, edge.ordinal),
                                hashOf(path.shape, edge.line, edge.scope),
                                kNone,
                                index,
                                edge.call,
                                edge.line,
                                path.reachable};
            if (edge.call == kNone)
                expandFrame(edge.frame, stem, depth + 1);
            else
                expandFunction(snapshot_.instructions[edge.call].detail, stem, depth + 1);
        }
    }

    CallTree& tree_;
    const Snapshot& snapshot_;
    const SourceKeys& keys_;
    const Frames& frames_;
    const CallTree::Earlier* earlier_;
    std::vector<std::vector<Edge>> edgesOfFrame_;
    std::vector<std::vector<Index>> outerFrames_;
    std::vector<std::vector<Index>> unscopedCalls_;
    std::set<Index> called_;
    std::vector<bool> expanded_;
    std::vector<bool> onStack_;
    Index repeats_ = 0;
};

CallTree::CallTree(const Snapshot& snapshot, const SourceKeys& keys, const Frames& frames, const Earlier* earlier) {
    CallTreeBuilder(*this, snapshot, keys, frames, earlier).build();
}

std::string describePath(const Snapshot& snapshot, const Frames& frames, const CallTree& tree, Index path) {
    std::vector<std::string> calls;
    for (const CallPath* callee = &tree.paths()[path]; callee->parent != kNone;
         callee = &tree.paths()[callee->parent]) {
        const Scope& caller = snapshot.scopes[frames.all[tree.paths()[callee->parent].frame].scope];
        if (!caller.generated)
            calls.insert(calls.begin(), concat(caller.name, " line ", callee->callLine));
    }
    return join(calls, " > ");
}

} // namespace passlens
