// A record stands before a phi or between merge and branch; a function link is misplaced or repeated.
#include "core/checks/observe.h"

namespace passlens {
namespace {

using Role = Instruction::Role;

void report(const StageAnalysis& stage, Index instruction, std::string_view where, Observations& found) {
    Observation& observation = found.emplace_back(observeInstruction(stage, instruction, Severity::Error));
    Finding& finding = observation.finding;
    const Instruction& subject = stage.snapshot.instructions[instruction];
    if (subject.role == Role::FunctionLink)
        finding.function = stage.snapshot.functionNameOf(subject.detail);
    observation.identity = hashOf(where, finding.function, finding.variable);
    finding.message = subject.role == Role::Record
                          ? concat("a record of ", quote(finding.variable), ' ', where)
                          : concat("the link from ", quote(finding.function), " to its description ", where);
    finding.consequence =
        "The format does not allow it there. Validators reject the module, and a driver or debugger may too.";
}

void checkBlock(const StageAnalysis& stage, const Block& block, Observations& found) {
    const Snapshot& snapshot = stage.snapshot;
    Index lastPhi = kNone;
    for (Index index = block.begin; index < block.end; ++index)
        if (snapshot.instructions[index].role == Role::Phi && !snapshot.recordsMayPrecedePhis)
            lastPhi = index;
    bool afterMerge = false;
    for (Index index = block.begin; index < block.end; ++index) {
        const Role role = snapshot.instructions[index].role;
        if (role != Role::Record)
            afterMerge = role == Role::Merge;
        else if (index < lastPhi)
            report(stage, index, "stands before a phi", found);
        else if (afterMerge)
            report(stage, index, "stands between a merge instruction and its branch", found);
        else if (index + 1 == block.end)
            report(stage, index, "stands after the end of its block", found);
    }
}

} // namespace

Observations checkMisplacedRecord(const CheckInput& input) {
    const Snapshot& snapshot = input.now.snapshot;
    Observations found;
    for (const Block& block : snapshot.blocks)
        checkBlock(input.now, block, found);
    for (const Function& function : snapshot.functions) {
        bool linked = false;
        for (Index index = function.begin; index < function.end; ++index) {
            const Instruction& instruction = snapshot.instructions[index];
            if (instruction.role != Role::FunctionLink)
                continue;
            if (std::exchange(linked, true))
                report(input.now, index, "is the second such link in one function", found);
            else if (instruction.block != function.firstBlock)
                report(input.now, index, "stands outside the entry block", found);
        }
    }
    return found;
}

} // namespace passlens
