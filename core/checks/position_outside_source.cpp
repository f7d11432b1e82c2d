// A line or column lies beyond the embedded text.
#include "core/checks/declared_in_wrong_file.h"
#include "core/checks/observe.h"

namespace passlens {
namespace {

/// The SPIR-V validator's rule: columns count bytes, and may stand one past the end of the line.
std::string overrun(const StageAnalysis& stage, const Position& position, std::string_view which) {
    if (position.file == kNone || position.line == 0 ||
        stage.snapshot.files[position.file].origin != SourceFile::Origin::Embedded)
        return {};
    if (stage.source.lexed(position.file) == nullptr)
        return {};
    const LexedFile& source = *stage.source.lexed(position.file);
    const std::string_view name = fileName(stage.snapshot.files[position.file].path);
    if (position.line > source.lineCount())
        return concat(which, "line ", position.line, " is past the end of ", name);
    if (position.column > source.line(position.line).size() + 1)
        return concat(which, "column ", position.column, " is past the end of line ", position.line, " of ", name,
                      ", which is ", counted(static_cast<std::int64_t>(source.line(position.line).size()), "byte"),
                      " long");
    return {};
}

void finish(Observation& observation, const std::string& fault) {
    observation.identity = hashOf(fault);
    observation.finding.message = fault;
    observation.finding.consequence = "A debugger will highlight text that is not there. For SPIR-V, spirv-val 2026.2 "
                                      "or later rejects the module, and so does DXC without -Vd.";
}

Observations findOverruns(const StageAnalysis& stage, bool leavesOutWrongFiles) {
    const Snapshot& snapshot = stage.snapshot;
    Observations found;
    for (Index index = 0; index < count(snapshot.instructions); ++index) {
        const Location& location = snapshot.instructions[index].location;
        std::string fault = overrun(stage, location.at, "");
        if (fault.empty())
            fault = overrun(stage, {location.at.file, location.endLine, location.endColumn}, "end ");
        if (!fault.empty())
            finish(found.emplace_back(observeInstruction(stage, index, Severity::Error)), fault);
    }
    for (Index variable = 0; variable < count(snapshot.variables); ++variable)
        if (const std::string fault = overrun(stage, snapshot.variables[variable].declared, ""); !fault.empty())
            finish(found.emplace_back(observeVariable(snapshot, variable, Severity::Error)), fault);
    const auto checkDeclaration = [&](const Position& position) {
        if (const std::string fault = overrun(stage, position, ""); !fault.empty())
            finish(found.emplace_back(observeAt(snapshot, position, Severity::Error)), fault);
    };
    for (const Scope& scope : snapshot.scopes)
        checkDeclaration(scope.declared);
    for (const Type& type : snapshot.types) {
        checkDeclaration(type.declared);
        for (const Member& member : type.members)
            if (!overrun(stage, member.declared, "").empty() &&
                (!leavesOutWrongFiles || fileThatDeclares(stage, type, member) == kNone))
                checkDeclaration(member.declared);
    }
    return found;
}

} // namespace

bool hasPositionOutsideSource(const StageAnalysis& stage) {
    return !findOverruns(stage, false).empty();
}

Observations checkPositionOutsideSource(const CheckInput& input) {
    return findOverruns(input.now, true);
}

} // namespace passlens
