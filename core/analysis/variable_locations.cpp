#include "core/analysis/variable_locations.h"

#include "core/analysis/location_flow.h"

#include <algorithm>
#include <map>

namespace passlens {
namespace {

class InstanceTable {
public:
    InstanceTable(const Snapshot& snapshot, const Frames& frames, VariableLocations& locations)
        : snapshot_(snapshot), frames_(frames), locations_(locations) {
        std::vector<std::vector<Index>> localsOfFunction(snapshot.scopes.size());
        placeInFrame_.resize(snapshot.variables.size());
        for (Index variable = 0; variable < count(snapshot.variables); ++variable)
            if (const Index owner = ownerOf(variable); owner != kNone)
                placeInFrame_[variable] = append(localsOfFunction[owner], variable);
        for (Index frame = 0; frame < count(frames.all); ++frame) {
            const Frame& each = frames.all[frame];
            framesOfScope_[{each.function, each.scope}].push_back(frame);
            std::vector<Index>& instances = locations.ofFrame.emplace_back();
            for (const Index variable : localsOfFunction[each.scope])
                instances.push_back(append(locations.instances, Instance{variable, frame, each.function, {}, {}}));
        }
    }

    Index instanceOf(const Record& record) {
        if (record.variable == kNone)
            return kNone;
        const Index function = snapshot_.instructions[record.instruction].function;
        if (!snapshot_.variables[record.variable].isLocal()) {
            const auto [entry, isNew] = globals_.try_emplace({function, record.variable}, count(locations_.instances));
            if (isNew)
                locations_.instances.push_back({record.variable, kNone, function, {}, {}});
            return entry->second;
        }
        const Index owner = ownerOf(record.variable);
        Index frame = frames_.ofInstruction[record.instruction];
        // With no scope to go by, a record is still unambiguous if its function was inlined only once.
        if (const std::vector<Index>& candidates = framesOfScope_[{function, owner}];
            frame == kNone && candidates.size() == 1)
            frame = candidates.front();
        return frame == kNone || frames_.all[frame].scope != owner
                   ? kNone
                   : locations_.ofFrame[frame][placeInFrame_[record.variable]];
    }

private:
    [[nodiscard]] Index ownerOf(Index variable) const {
        return snapshot_.variables[variable].isLocal() ? snapshot_.functionScopeOf(snapshot_.variables[variable].scope)
                                                       : kNone;
    }

    const Snapshot& snapshot_;
    const Frames& frames_;
    VariableLocations& locations_;
    std::vector<Index> placeInFrame_;
    std::map<std::pair<Index, Index>, std::vector<Index>> framesOfScope_;
    std::map<std::pair<Index, Index>, Index> globals_;
};

} // namespace

PieceState Slot::at(Index instruction) const {
    const auto span = std::ranges::upper_bound(spans, instruction, {}, &Span::end);
    if (span != spans.end() && span->begin <= instruction)
        return span->state;
    return {hasRecord ? PieceState::Kind::NotYetSet : PieceState::Kind::NoRecord};
}

VariableLocations::VariableLocations(const Snapshot& snapshot, const Frames& frames, const ControlFlow& flow) {
    InstanceTable table(snapshot, frames, *this);
    for (Index record = 0; record < count(snapshot.records); ++record) {
        ofRecord.push_back(table.instanceOf(snapshot.records[record]));
        if (ofRecord.back() != kNone)
            instances[ofRecord.back()].records.push_back(record);
    }
    LocationFlow solver(snapshot, frames, flow);
    for (Instance& instance : instances)
        instance.slots = solver.solve(instance);
}

} // namespace passlens
