#include "core/analysis/loops.h"

#include <algorithm>
#include <ranges>

namespace passlens {

Loops::Loops(const Snapshot& snapshot, const ControlFlow& flow)
    : ofBlock(snapshot.blocks.size(), kNone), membersOfFunction(snapshot.functions.size()) {
    std::vector<Index> blocks;
    for (Index block = 0; block < count(snapshot.blocks); ++block)
        if (flow.rank(block) != kNone)
            blocks.push_back(block);
    std::ranges::sort(blocks, {}, [&](Index block) { return flow.rank(block); });

    // Inner loops first: walking back from a latch, a loop that is known counts as its header.
    for (const Index header : std::views::reverse(blocks)) {
        std::vector<Index> pending;
        for (const Index from : flow.predecessors(header)) {
            if (flow.rank(from) >= flow.rank(header) && flow.dominates(header, from))
                pending.push_back(from);
            else if (flow.rank(from) >= flow.rank(header))
                isReducible = false;
        }
        if (pending.empty())
            continue;
        const Index loop = ofBlock[header] = append(all, Loop{header, kNone, pending, {}});
        while (!pending.empty()) {
            Index block = pending.back();
            pending.pop_back();
            Index outermost = ofBlock[block];
            while (outermost != kNone && all[outermost].parent != kNone)
                outermost = all[outermost].parent;
            if (outermost == loop || flow.rank(block) == kNone)
                continue;
            (outermost == kNone ? ofBlock[block] : all[outermost].parent) = loop;
            block = outermost == kNone ? block : all[outermost].header;
            pending.insert(pending.end(), flow.predecessors(block).begin(), flow.predecessors(block).end());
        }
    }
    for (const Index block : blocks) {
        Index loop = ofBlock[block];
        if (loop != kNone && all[loop].header == block) {
            all[loop].members.push_back(block);
            loop = all[loop].parent;
        }
        const Index function = snapshot.instructions[snapshot.blocks[block].begin].function;
        (loop == kNone ? membersOfFunction[function] : all[loop].members).push_back(block);
    }
}

bool Loops::contains(Index loop, Index block) const {
    Index each = ofBlock[block];
    while (each != kNone && each != loop)
        each = all[each].parent;
    return each == loop;
}

} // namespace passlens
