// The line of an instruction or a record lies outside the source extent of its scope's function.
#include "core/checks/observe.h"

namespace passlens {
namespace {

/// Macro bodies, default arguments and the initialisers of globals all run inside functions from lines outside them.
bool mayRunAnywhere(const SourceOutline& source, std::uint32_t line) {
    if (source.isDirective(line))
        return true;
    if (const SourceFunction* other = source.functionAt(line))
        return line <= other->braceLine && contains(other->parameters, "=");
    return !trimmed(source.codeLine(line)).empty();
}

} // namespace

Observations checkLineOutsideFunction(const CheckInput& input) {
    const StageAnalysis& stage = input.now;
    const Snapshot& snapshot = stage.snapshot;
    std::vector<const SourceFunction*> extents;
    for (const Scope& scope : snapshot.scopes) {
        const SourceOutline* source =
            scope.kind == Scope::Kind::Function && !scope.generated ? stage.outline(scope.declared.file) : nullptr;
        extents.push_back(source == nullptr ? nullptr : source->definition(scope.name, scope.declared.line));
    }
    Observations found;
    for (Index index = 0; index < count(snapshot.instructions); ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        const Position& at = instruction.location.at;
        const Index function = snapshot.functionScopeOf(instruction.location.scope);
        const bool isRecord = instruction.role == Instruction::Role::Record;
        if ((!isRecord && !instruction.isExecutable()) || at.line == 0 || function == kNone ||
            extents[function] == nullptr)
            continue;
        const SourceFunction& extent = *extents[function];
        const bool sameFile = at.file == snapshot.scopes[function].declared.file;
        const SourceOutline* source = stage.outline(at.file);
        if ((sameFile && at.line >= extent.firstLine && at.line <= extent.lastLine) || source == nullptr ||
            at.line > source->lineCount() || mayRunAnywhere(*source, at.line))
            continue;
        const SourceFunction* other = source->functionAt(at.line);
        const Index variable = isRecord ? snapshot.records[instruction.detail].variable : kNone;
        if ((!sameFile && other == nullptr) || (variable != kNone && !snapshot.variables[variable].isLocal()))
            continue;
        Observation& observation = found.emplace_back(observeInstruction(stage, index, Severity::Warning));
        Finding& finding = observation.finding;
        observation.identity = hashOf(stage.keys.scope(function), stage.keys.line(at), stage.keys.variable(variable));
        if (variable != kNone)
            compareWithEarlierRecord(input, finding);
        finding.message = concat(isRecord ? "a record of " + quote(finding.variable) : "code", " in ",
                                 quote(snapshot.scopes[function].name), " (",
                                 lineRange(extent.firstLine, extent.lastLine), ") has line ", at.line,
                                 other == nullptr ? ", which is outside it" : ", which is in " + quote(other->name));
        finding.consequence =
            "A debugger that stops here will show one function's call stack and locals beside another's source line.";
    }
    return found;
}

} // namespace passlens
