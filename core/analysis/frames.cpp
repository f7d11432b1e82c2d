#include "core/analysis/frames.h"

#include <map>

namespace passlens {
namespace {

class FrameFinder {
public:
    FrameFinder(const Snapshot& snapshot, std::vector<Frame>& frames, Index function)
        : snapshot_(snapshot), frames_(frames), function_(function) {}

    Index frameOf(Index scope, Index site) {
        const Index source = snapshot_.functionScopeOf(scope);
        if (source == kNone)
            return kNone;
        if (const auto found = known_.find({site, source}); found != known_.end())
            return found->second;
        Frame frame;
        frame.function = function_;
        frame.site = site;
        frame.scope = source;
        if (site != kNone)
            frame.parent = frameOf(snapshot_.sites[site].scope, snapshot_.sites[site].parent);
        return known_[{site, source}] = append(frames_, std::move(frame));
    }

private:
    const Snapshot& snapshot_;
    std::vector<Frame>& frames_;
    Index function_;
    std::map<std::pair<Index, Index>, Index> known_;
};

void addToRuns(Frame& frame, const CodeRun& step, Index previousCode) {
    if (!frame.runs.empty()) {
        CodeRun& last = frame.runs.back();
        if (last.end == previousCode + 1 && last.scope == step.scope && last.at.file == step.at.file &&
            last.at.line == step.at.line) {
            last.end = step.end;
            return;
        }
    }
    frame.runs.push_back(step);
}

} // namespace

Frames::Frames(const Snapshot& snapshot) : ofInstruction(snapshot.instructions.size(), kNone) {
    for (Index function = 0; function < count(snapshot.functions); ++function) {
        FrameFinder finder(snapshot, all, function);
        ownFrame.push_back(finder.frameOf(snapshot.functions[function].description, kNone));
        Index previousCode = kNone;
        for (Index index = snapshot.functions[function].begin; index < snapshot.functions[function].end; ++index) {
            const Instruction& instruction = snapshot.instructions[index];
            if (instruction.role == Instruction::Role::Label)
                previousCode = kNone;
            ofInstruction[index] = finder.frameOf(instruction.location.scope, instruction.location.site);
            CodeRun step{index, index + 1, instruction.location.scope, instruction.location.at};
            for (Index each = ofInstruction[index]; each != kNone; each = all[each].parent) {
                Frame& frame = all[each];
                if (frame.firstInstruction == kNone)
                    frame.firstInstruction = index;
                frame.lastInstruction = index;
                if (instruction.isExecutable())
                    addToRuns(frame, step, previousCode);
                if (frame.site != kNone)
                    step = {index, index + 1, snapshot.sites[frame.site].scope, snapshot.sites[frame.site].call};
            }
            if (instruction.isExecutable())
                previousCode = index;
        }
    }
}

} // namespace passlens
