// A member has the line of its declaration, and another file.
#include "core/checks/declared_in_wrong_file.h"

#include "core/checks/observe.h"

namespace passlens {

Index fileThatDeclares(const StageAnalysis& stage, const Type& type, const Member& member) {
    const SyntaxTree& tree = stage.source.tree();
    const Position stated = stage.source.inTree(member.declared);
    // Text that #line has renumbered, or that comes from disk, may have gaps or be out of date.
    const auto isEmbedded = [&](Index file) {
        return file != kNone && stage.snapshot.files[file].origin == SourceFile::Origin::Embedded;
    };
    // A type of that name in the stated file may have the member after all.
    if (std::ranges::any_of(tree.named(unqualified(type.name)), [&](Index each) {
            return tree.declarations[each].kind < Declaration::Kind::Function &&
                   tree.positionOf(tree.declarations[each]).file == stated.file;
        }))
        return kNone;
    Index found = kNone;
    for (const Index each : isEmbedded(member.declared.file) ? tree.named(member.name) : std::span<const Index>()) {
        const Declaration& declaration = tree.declarations[each];
        if (declaration.kind != Declaration::Kind::Member ||
            tree.declarations[declaration.parent].name != unqualified(type.name))
            continue;
        const Position& at = tree.positionOf(declaration);
        if (at.file == stated.file || tree.text.tokens[declaration.nameToken].isFromMacro)
            return kNone;
        if (at.line == stated.line && isEmbedded(stage.source.inSnapshot(at).file))
            found = stage.source.inSnapshot(at).file;
    }
    return found;
}

Observations checkDeclaredInWrongFile(const CheckInput& input) {
    const Snapshot& snapshot = input.now.snapshot;
    Observations found;
    for (const Type& type : snapshot.types) {
        for (const Member& member : type.members) {
            const Index file = fileThatDeclares(input.now, type, member);
            if (file == kNone)
                continue;
            Observation& observation =
                found.emplace_back(observeAt(snapshot, {file, member.declared.line, 0}, Severity::Error));
            Finding& finding = observation.finding;
            finding.variable = concat(type.name, '.', member.name);
            observation.corrections = {
                {DeclarationRepair::Kind::Member, member.name, member.declared, {file, member.declared.line}}};
            observation.identity = hashOf(finding.file, finding.variable);
            finding.message =
                concat("member ", quote(member.name), " of ", quote(type.name), " is declared in ",
                       fileName(finding.file), ':', finding.line, ", but its ", snapshot.memberDescription, " names ",
                       fileName(snapshot.pathOf(member.declared.file)));
            finding.consequence =
                "A debugger will open the wrong file for it. For SPIR-V, spirv-val 2026.2 or later rejects "
                "the module whenever that file happens to have no such line and column.";
        }
    }
    return found;
}

} // namespace passlens
