#include "core/checks/observe.h"

#include <algorithm>

namespace passlens {

Place placeOf(const Snapshot& snapshot, const Location& location) {
    return {snapshot.functionNameOf(location.scope), snapshot.pathOf(location.at.file), location.at.line,
            location.at.column};
}

std::string quote(std::string_view name) {
    return concat('\'', name, '\'');
}

std::string lineRange(std::uint32_t first, std::uint32_t last) {
    return first == last ? concat("line ", first) : concat("lines ", first, " to ", last);
}

Observation observeAt(const Snapshot& snapshot, const Position& position, Severity severity) {
    Observation observation;
    observation.finding.severity = severity;
    observation.finding.file = snapshot.pathOf(position.file);
    observation.finding.line = position.line;
    observation.finding.column = position.column;
    return observation;
}

Observation observeInstruction(const StageAnalysis& stage, Index instruction, Severity severity) {
    const Snapshot& snapshot = stage.snapshot;
    const Instruction& subject = snapshot.instructions[instruction];
    Observation observation = observeAt(snapshot, subject.location.at, severity);
    Finding& finding = observation.finding;
    observation.subject = subject.text;
    finding.instruction = instruction;
    finding.instructionBefore = stage.matching.before.empty() ? kNone : stage.matching.before[instruction];
    finding.function = snapshot.functionNameOf(subject.location.scope);
    if (subject.role != Instruction::Role::Record || snapshot.records[subject.detail].variable == kNone)
        return observation;
    const Variable& variable = snapshot.variables[snapshot.records[subject.detail].variable];
    finding.variable = variable.name;
    finding.function = snapshot.functionNameOf(variable.scope);
    if (const Index instance = stage.variables.ofRecord[subject.detail]; instance != kNone)
        finding.variableId = stage.instanceId(instance);
    return observation;
}

Observation observeVariable(const Snapshot& snapshot, Index variable, Severity severity) {
    const Variable& subject = snapshot.variables[variable];
    Observation observation = observeAt(snapshot, subject.declared, severity);
    observation.finding.variable = subject.name;
    observation.finding.function = snapshot.functionNameOf(subject.scope);
    return observation;
}

std::string describeLine(const SyntaxTree& tree, const Position& at, const Position& other) {
    return at.file == other.file || at.file == kNone ? concat("line ", at.line)
                                                     : concat(fileName(tree.unit.files[at.file].path), ':', at.line);
}

Observation observeDeclaration(const StageAnalysis& stage, const Declaration& declaration, Severity severity) {
    const SyntaxTree& tree = stage.source.tree();
    Observation observation =
        observeAt(stage.snapshot, stage.source.inSnapshot(tree.positionOf(declaration)), severity);
    Finding& finding = observation.finding;
    if (declaration.kind == Declaration::Kind::Function)
        finding.function = declaration.name;
    else
        finding.variable = declaration.name;
    if (declaration.parent != kNone && tree.declarations[declaration.parent].kind == Declaration::Kind::Function)
        finding.function = tree.declarations[declaration.parent].name;
    observation.identity = hashOf(finding.file, finding.line, finding.column, declaration.name);
    return observation;
}

Observation observeDefect(const StageAnalysis& stage, const Defect& defect, Severity severity) {
    Observation observation = observeAt(stage.snapshot, {}, severity);
    if (defect.instruction != kNone)
        observation = observeInstruction(stage, defect.instruction, severity);
    else if (defect.variable != kNone)
        observation = observeVariable(stage.snapshot, defect.variable, severity);
    observation.subject = defect.text;
    observation.finding.detail = defect.detail;
    observation.identity = defect.variable == kNone
                               ? hashOf(defect.message)
                               : stage.keys.variable(defect.variable); // Later passes reshape a bad record.
    return observation;
}

void compareWithEarlierRecord(const CheckInput& input, Finding& finding) {
    const Instruction& record = input.now.snapshot.instructions[finding.instruction];
    finding.after = placeOf(input.now.snapshot, record.location);
    if (input.before == nullptr)
        return;
    const StageAnalysis& before = *input.before;
    Index instance = before.findInstance(finding.variableId);
    if (instance == kNone) {
        // A record in the wrong scope does not say which instance it means; the first will do.
        const Hash variable = input.now.keys.variable(input.now.snapshot.records[record.detail].variable);
        const auto& all = before.variables.instances;
        const auto found = std::ranges::find_if(all, [&](const Instance& each) {
            return !each.records.empty() && before.keys.variable(each.variable) == variable;
        });
        instance = found == all.end() ? kNone : static_cast<Index>(found - all.begin());
    }
    if (instance != kNone && finding.variableId == 0)
        finding.variableId = before.instanceId(instance);
    if (instance != kNone && finding.instructionBefore == kNone &&
        !before.variables.instances[instance].records.empty())
        finding.instructionBefore =
            before.snapshot.records[before.variables.instances[instance].records.front()].instruction;
    if (finding.instructionBefore != kNone)
        finding.before = placeOf(before.snapshot, before.snapshot.instructions[finding.instructionBefore].location);
}

bool holdsBitFields(const StageAnalysis& stage, Index type, int depth) {
    constexpr int kDeepest = 8;
    const SyntaxTree& tree = stage.source.tree();
    const Types& types = stage.snapshot.types;
    if (type == kNone || depth > kDeepest)
        return false;
    return holdsBitFields(stage, types[type].element, depth + 1) ||
           std::ranges::any_of(types[type].members, [&](const Member& member) {
               if (member.type == kNone || types[member.type].kind != Type::Kind::Scalar)
                   return holdsBitFields(stage, member.type, depth + 1);
               if (member.sizeBits != 0 && member.sizeBits < types[member.type].sizeBits)
                   return true;
               return std::ranges::any_of(tree.named(member.name),
                                          [&](Index each) { return tree.declarations[each].isBitField; });
           });
}

bool stripsDebugInfo(const CheckInput& input) {
    return input.stage.work == Stage::Work::Removes || input.stage.pass.starts_with("strip-debug") ||
           input.stage.pass.starts_with("strip-nonsemantic") || input.stage.pass.starts_with("strip-reflect");
}

bool keepsItsPlace(const StageAnalysis& before, Index old, const StageAnalysis& now, Index instruction) {
    const Location& was = before.snapshot.instructions[old].location;
    const Location& is = now.snapshot.instructions[instruction].location;
    return before.keys.line(was.at) == now.keys.line(is.at) &&
           before.keys.scope(was.scope) == now.keys.scope(is.scope) &&
           before.keys.site(was.site) == now.keys.site(is.site);
}

std::function<bool(const StageAnalysis&)> whileItStaysPut(const StageAnalysis& stage, Index instruction) {
    // A function's code lives on in its inlined copies, which have no lineage, so those are recognised by their looks.
    const Instruction& subject = stage.snapshot.instructions[instruction];
    const bool mayBeInlined = stage.snapshot.functions[subject.function].entryName.empty();
    return [mayBeInlined, lineage = stage.lineage(instruction),
            look = stage.look(instruction)](const StageAnalysis& later) {
        const Index survivor = later.findLineage(lineage);
        return survivor == kNone ? mayBeInlined && later.hasLook(look) : later.look(survivor) == look;
    };
}

} // namespace passlens
