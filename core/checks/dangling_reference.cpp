// A debug operand is undefined, of the wrong kind, or a value that does not dominate its record.
#include "core/checks/observe.h"

#include <algorithm>

namespace passlens {
namespace {

bool valueReaches(const StageAnalysis& stage, const Record& record, Index operand) {
    const Instruction& user = stage.snapshot.instructions[record.instruction];
    const Instruction& value = stage.snapshot.instructions[operand];
    if (value.function != user.function)
        return false;
    if (record.isWholeLifetime || value.block == kNone || stage.flow.rank(user.block) == kNone)
        return true; // Its place means nothing, the value is a parameter, or it never runs.
    if (value.block == user.block)
        return operand < record.instruction;
    return stage.flow.rank(value.block) != kNone && stage.flow.dominates(value.block, user.block);
}

} // namespace

Observations checkDanglingReference(const CheckInput& input) {
    const Snapshot& snapshot = input.now.snapshot;
    Observations found;
    for (const Defect& defect : snapshot.defects) {
        if (defect.kind != Defect::Kind::BadOperand)
            continue;
        Finding& finding = found.emplace_back(observeDefect(input.now, defect, Severity::Error)).finding;
        finding.message =
            finding.variable.empty() ? defect.message : concat(defect.message, ", for ", quote(finding.variable));
        finding.consequence = "The debug info is invalid. A debugger may refuse the shader, crash, or leave out "
                              "whatever depends on this.";
    }
    for (const Record& record : snapshot.records) {
        if (record.binding == Record::Binding::Nothing ||
            std::ranges::all_of(snapshot.operandsOf(record.instruction),
                                [&](Index operand) { return operand < 0 || valueReaches(input.now, record, operand); }))
            continue;
        Observation& observation =
            found.emplace_back(observeInstruction(input.now, record.instruction, Severity::Error));
        observation.identity = input.now.keys.variable(record.variable);
        observation.finding.cause = "value-not-computed";
        observation.finding.message = concat("a record gives ", quote(pieceName(snapshot, record)),
                                             " a value that is not always computed by then");
        observation.finding.consequence = "The value does not dominate the record, so a debugger reads a result that "
                                          "does not exist yet: an error, or garbage.";
    }
    return found;
}

} // namespace passlens
