#include "core/explain/finding_question.h"

namespace passlens::explain {

namespace {

/// Where the finding's function stands at its instruction or, for a record, at the next code of that function.
std::optional<Position> lineThatShows(const Finding& finding, const Snapshot& snapshot) {
    if (finding.instruction == kNone)
        return std::nullopt;
    const Index end = snapshot.functions[snapshot.instructions[finding.instruction].function].end;
    for (Index index = finding.instruction; index < end; ++index)
        if (const Instruction& instruction = snapshot.instructions[index]; instruction.isExecutable())
            for (const StackFrame& frame : stackOf(snapshot, instruction.location))
                if (frame.at.line != 0 && snapshot.functionNameOf(frame.scope) == finding.function)
                    return frame.at;
    return std::nullopt;
}

} // namespace

std::optional<Question> questionAbout(const Finding& finding, const Inspection& inspection) {
    if (finding.variable.empty())
        return std::nullopt;
    // The finding's own line may be that of a record, where the variable is not set yet.
    const std::shared_ptr<const Snapshot> snapshot = inspection.trace.snapshotAt(finding.stageIndex);
    const std::optional<Position> shown = lineThatShows(finding, *snapshot);
    const Question question{shown ? snapshot->pathOf(shown->file) : finding.file, shown ? shown->line : finding.line,
                            finding.variable};
    const StageAnalysis& first = *inspection.analyses.front();
    const bool hasCode = std::ranges::any_of(first.linesWithCode, [&](const Position& at) {
        return at.line == question.line && first.snapshot.files[at.file].path == question.file;
    });
    return hasCode && question.line != 0 ? std::optional(question) : std::nullopt;
}

} // namespace passlens::explain
