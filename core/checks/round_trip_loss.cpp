// Loading and saving, with no pass, changes resolved debug info.
#include "core/checks/observe.h"

namespace passlens {

Observations checkRoundTripLoss(const CheckInput& input) {
    const Snapshot& snapshot = input.now.snapshot;
    Observations found;
    for (Index index = 0; index < count(snapshot.instructions); ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        const Index old = input.now.matching.before[index];
        const bool inBody = instruction.block != kNone && instruction.role != Instruction::Role::Label;
        if (old == kNone || !inBody || keepsItsPlace(*input.before, old, input.now, index))
            continue;
        const Place was = placeOf(input.before->snapshot, input.before->snapshot.instructions[old].location);
        const Place is = placeOf(snapshot, instruction.location);
        Observation& observation = found.emplace_back(observeInstruction(input.now, index, Severity::Note));
        Finding& finding = observation.finding;
        observation.identity = hashOf(was.file, was.line, was.scope, is.line, is.scope);
        observation.persists = whileItStaysPut(input.now, index);
        finding.before = was;
        finding.after = is;
        finding.message =
            describe(was) == describe(is)
                ? concat("code at (", describe(was), ") moves to another block or call")
                : concat("code at (", describe(was), ") is at (", describe(is), ") once loaded and saved");
        finding.consequence = "The optimiser does this whenever it reads and writes the module, whichever passes run, "
                              "so no pass is to blame.";
    }
    for (Index record = 0; record < count(input.before->snapshot.records); ++record) {
        const Index old = input.before->snapshot.records[record].instruction;
        if (input.now.matching.after[old] != kNone)
            continue;
        Observation& observation = found.emplace_back(observeInstruction(*input.before, old, Severity::Note));
        observation.identity = hashOf(observation.finding.variableId, observation.finding.line);
        observation.persists = [](const StageAnalysis&) { return true; };
        observation.subject = {};
        observation.finding.instruction = kNone;
        observation.finding.instructionBefore = old;
        observation.finding.message =
            concat("a record of ", quote(observation.finding.variable), " is gone once loaded and saved");
        observation.finding.consequence =
            "A debugger will lack the variable, or show an older value, from there on. No pass is to blame.";
    }
    return found;
}

} // namespace passlens
