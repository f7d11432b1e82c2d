// The line of an instruction or a record lies outside the source extent of its scope's function.
#include "core/checks/observe.h"

namespace passlens {
namespace {

/// Macro bodies, default arguments and the initialisers of globals all run inside functions from lines outside them.
bool mayRunAnywhere(const StageSource& source, const Position& stated) {
    const SyntaxTree& tree = source.tree();
    const Position at = source.inTree(stated);
    const LexedFile* const file = source.lexed(stated.file);
    if (tree.isUncertain(at) ||
        (file != nullptr && (at.line > file->lineCount() || file->directiveAt(at.line) != nullptr)))
        return true;
    if (const Declaration* other = tree.functionAt(at))
        return tree.headingOf(*other).holds(at) && tree.mentions(other->parameters, "=");
    // Nor is anything known of a line that a condition was taken to leave out.
    return file == nullptr || tree.hasTokens(at) ||
           std::ranges::binary_search(file->tokens, at.line, {}, [](const Token& token) { return token.at.line; });
}

} // namespace

Observations checkLineOutsideFunction(const CheckInput& input) {
    const StageAnalysis& stage = input.now;
    const Snapshot& snapshot = stage.snapshot;
    const SyntaxTree& tree = stage.source.tree();
    std::vector<LineRange> extents;
    for (const Scope& scope : snapshot.scopes) {
        const Declaration* const function = scope.kind == Scope::Kind::Function && !scope.generated
                                                ? tree.definition(scope.name, stage.source.inTree(scope.declared))
                                                : nullptr;
        extents.push_back(function == nullptr ? LineRange{} : tree.linesOf(function->tokens));
    }
    Observations found;
    for (Index index = 0; index < count(snapshot.instructions); ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        const Position& at = instruction.location.at;
        const Index function = snapshot.functionScopeOf(instruction.location.scope);
        const bool isRecord = instruction.role == Instruction::Role::Record;
        if ((!isRecord && !instruction.isExecutable()) || at.line == 0 || function == kNone ||
            extents[function].file == kNone)
            continue;
        const LineRange& extent = extents[function];
        if (extent.holds(stage.source.inTree(at)) || mayRunAnywhere(stage.source, at))
            continue;
        const bool sameFile = at.file == snapshot.scopes[function].declared.file;
        const Declaration* const other = tree.functionAt(stage.source.inTree(at));
        const Index variable = isRecord ? snapshot.records[instruction.detail].variable : kNone;
        if ((!sameFile && other == nullptr) || (variable != kNone && !snapshot.variables[variable].isLocal()))
            continue;
        Observation& observation = found.emplace_back(observeInstruction(stage, index, Severity::Warning));
        Finding& finding = observation.finding;
        observation.identity = hashOf(stage.keys.scope(function), stage.keys.line(at), stage.keys.variable(variable));
        if (variable != kNone)
            compareWithEarlierRecord(input, finding);
        finding.message =
            concat(isRecord ? "a record of " + quote(finding.variable) : "code", " in ",
                   quote(snapshot.scopes[function].name), " (", lineRange(extent.first, extent.last), ") has line ",
                   at.line, other == nullptr ? ", which is outside it" : ", which is in " + quote(other->name));
        finding.consequence =
            "A debugger that stops here will show one function's call stack and locals beside another's source line.";
    }
    return found;
}

} // namespace passlens
