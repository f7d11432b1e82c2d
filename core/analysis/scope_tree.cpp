#include "core/analysis/scope_tree.h"

#include <unordered_map>

namespace passlens {
namespace {

class TreeBuilder {
public:
    TreeBuilder(const StagePair& pair, std::vector<ScopeNode>& nodes) : pair_(pair), nodes_(nodes) {
        for (const Side side : kSides)
            claimed_[side].resize(pair.side(side) == nullptr ? 0 : pair.side(side)->frames.all.size());
    }

    /// `line` names a block that has no position of its own.
    Index nodeFor(Side side, Index frameIndex, Index scopeIndex, std::uint32_t line) {
        for (const auto& [scope, node] : claimed_[side][frameIndex])
            if (scope == scopeIndex)
                return node;
        const StageAnalysis& stage = *pair_.side(side);
        const Frame& frame = stage.frames.all[frameIndex];
        const Scope& scope = stage.snapshot.scopes[scopeIndex];
        Index parent = kNone;
        std::string label = concat(scope.name, scope.generated ? " (generated)" : "");
        if (scopeIndex != frame.scope) {
            parent = nodeFor(side, frameIndex, scope.parent, line);
            const std::uint32_t start = scope.declared.line != 0 ? scope.declared.line : line;
            label = start == 0 ? "block" : concat("block @", start);
        } else if (frame.parent != kNone) {
            const InlineSite& site = stage.snapshot.sites[frame.site];
            parent = nodeFor(side, frame.parent, site.scope, site.call.line);
            label += stage.snapshot.isGenerated(site.scope) ? "" : concat(" @", site.call.line);
        }
        // Equal-looking blocks are paired in the order in which the rows reach them.
        const auto key = hashOf(parent, stage.calls.paths()[stage.calls.pathsOf(frameIndex).front()].id,
                                stage.keys.scope(scopeIndex), frame.site == kNone);
        Index node = kNone;
        if (const auto waiting = unclaimed_[side].find(key); waiting != unclaimed_[side].end()) {
            node = waiting->second;
            unclaimed_[side].erase(waiting);
        } else {
            node = unclaimed_[side == Before ? After : Before][key] = append(nodes_, ScopeNode{label, parent, {}});
            if (parent != kNone)
                nodes_[parent].children.push_back(node);
        }
        return claimed_[side][frameIndex].emplace_back(scopeIndex, node).second;
    }

private:
    const StagePair& pair_;
    std::vector<ScopeNode>& nodes_;
    std::array<std::vector<std::vector<std::pair<Index, Index>>>, 2>
        claimed_; // For each frame, its scopes and their nodes.
    std::array<std::unordered_map<Hash, Index>, 2> unclaimed_;
};

} // namespace

ScopeTree::ScopeTree(const StagePair& pair) {
    TreeBuilder builder(pair, nodes);
    for (const Side side : kSides)
        ofInstruction[side].assign(pair.side(side) == nullptr ? 0 : pair.side(side)->snapshot.instructions.size(),
                                   kNone);
    for (const Row& row : pair.rows()) {
        for (const Side side : kSides) {
            const Index index = row.instructions[side];
            if (index == kNone || pair.side(side)->frames.ofInstruction[index] == kNone)
                continue;
            const Location& location = pair.side(side)->snapshot.instructions[index].location;
            ofInstruction[side][index] =
                builder.nodeFor(side, pair.side(side)->frames.ofInstruction[index], location.scope, location.at.line);
            ++nodes[ofInstruction[side][index]].instructions[side];
            for (Index node = ofInstruction[side][index]; node != kNone && nodes[node].first[side] == kNone;
                 node = nodes[node].parent)
                nodes[node].first[side] = index;
        }
    }
    for (Index node = count(nodes) - 1; node >= 0; --node)
        for (const Side side : kSides)
            if (nodes[node].parent != kNone)
                nodes[nodes[node].parent].instructions[side] += nodes[node].instructions[side];
}

bool ScopeTree::contains(Index ancestor, Side side, Index instruction) const {
    Index node = ofInstruction[side][instruction];
    while (node != kNone && node != ancestor)
        node = nodes[node].parent;
    return node != kNone;
}

} // namespace passlens
