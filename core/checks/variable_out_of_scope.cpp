// A variable's record has the scope of another function than the variable's own, or no scope at all.
#include "core/checks/observe.h"

namespace passlens {

Observations checkVariableOutOfScope(const CheckInput& input) {
    const StageAnalysis& now = input.now;
    const Snapshot& snapshot = now.snapshot;

    Observations found;
    for (const Record& record : snapshot.records) {
        if (record.variable == kNone || !snapshot.variables[record.variable].isLocal())
            continue;
        const Variable& variable = snapshot.variables[record.variable];
        const Location& location = snapshot.instructions[record.instruction].location;
        const Index owner = snapshot.functionScopeOf(variable.scope);
        const Index active = snapshot.functionScopeOf(location.scope);
        if (owner == kNone || snapshot.isWithin(location.scope, variable.scope))
            continue;
        Severity severity = active == owner ? Severity::Note : Severity::Error;
        if (location.scope == kNone)
            severity = Severity::Warning;
        Observation& observation = found.emplace_back(observeInstruction(now, record.instruction, severity));
        Finding& finding = observation.finding;
        observation.identity = hashOf(now.keys.variable(record.variable), severity);
        compareWithEarlierRecord(input, finding);
        const std::string subject = concat(variable.kind == Variable::Kind::Parameter ? "parameter " : "variable ",
                                           quote(variable.name), " of ", quote(finding.function));
        if (severity == Severity::Error) {
            finding.message = concat(subject, " is recorded in the scope of ",
                                     quote(snapshot.scopes[active == kNone ? location.scope : active].name));
            finding.consequence =
                concat("A debugger files a value under the scope that is active at its record. Stopped in ",
                       quote(finding.function), ", it may show no ", quote(variable.name),
                       ", or show it among another function's locals.");
        } else if (severity == Severity::Warning) {
            finding.cause = kLostLocation;
            finding.message = concat(subject, " has a record with no scope");
            finding.consequence = "Only the scope says which call a record belongs to, so a debugger may ignore it and "
                                  "show an older value or none.";
        } else {
            finding.cause = "outside-its-block";
            finding.message = concat(subject, " has a record outside the block that declares it");
            finding.consequence =
                "Debuggers differ: some apply the record at once, some when the block is next entered, and some never.";
        }
    }
    return found;
}

} // namespace passlens
