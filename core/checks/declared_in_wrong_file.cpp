// A member has the line of its declaration, and another file.
#include "core/checks/declared_in_wrong_file.h"

#include "core/checks/observe.h"

namespace passlens {
namespace {

/// The last line before `end` on which a struct or a block of this name opens, or 0.
std::uint32_t lineThatOpens(const SourceOutline& source, std::string_view name, std::uint32_t end) {
    const std::string_view code = source.code();
    std::uint32_t found = 0;
    for (std::uint32_t line = 1; line < end && line <= source.lineCount(); ++line) {
        const std::string_view text = source.codeLine(line);
        for (const std::string_view word :
             contains(text, name) ? identifiersIn(text) : std::vector<std::string_view>{}) {
            const std::string_view rest = trimmed({word.end(), code.end()});
            if (word == name && (rest.starts_with('{') || (rest.starts_with(':') && !rest.starts_with("::"))))
                found = line;
        }
    }
    return found;
}

} // namespace

Index fileThatDeclares(const StageAnalysis& stage, const Type& type, const Member& member) {
    const std::vector<SourceFile>& files = stage.snapshot.files;
    const Position& stated = member.declared;
    // Text that #line has renumbered, or that comes from disk, may have gaps or be out of date.
    const auto isEmbedded = [&](Index file) { return files[file].origin == SourceFile::Origin::Embedded; };
    if (files.size() < 2 || stated.file == kNone || stated.line == 0 || type.name.empty() || !isEmbedded(stated.file))
        return kNone;
    for (Index file = 0; file < count(files); ++file) {
        if (file == stated.file || !isEmbedded(file) ||
            !mentions(stage.outline(file)->codeLine(stated.line), member.name) ||
            lineThatOpens(*stage.outline(file), type.name, stated.line + 1) == 0)
            continue;
        return lineThatOpens(*stage.outline(stated.file), type.name, UINT32_MAX) == 0 ? file : kNone;
    }
    return kNone;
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
            finding.revision = 2;
            finding.variable = concat(type.name, '.', member.name);
            observation.identity = hashOf(finding.file, finding.variable);
            finding.message = concat("member ", quote(member.name), " of ", quote(type.name), " is declared in ",
                                     fileName(finding.file), ':', finding.line, ", but its description names ",
                                     fileName(snapshot.pathOf(member.declared.file)));
            finding.consequence =
                "A debugger will open the wrong file for it. For SPIR-V, validators from 2026.2 reject "
                "the module whenever that file happens to have no such line and column.";
        }
    }
    return found;
}

} // namespace passlens
