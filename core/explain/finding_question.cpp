#include "core/explain/finding_question.h"

namespace passlens::explain {

std::optional<Question> questionAbout(const Finding& finding, const Inspection& inspection) {
    if (finding.variable.empty())
        return std::nullopt;
    Question question{finding.file, finding.line, finding.variable};
    // A loss is reported at its record, where the variable may not be set yet.
    const std::shared_ptr<const Snapshot> snapshot = inspection.trace.snapshotAt(finding.stageIndex);
    if (finding.instruction != kNone && snapshot->instructions[finding.instruction].isExecutable()) {
        const std::vector<StackFrame> stack = stackOf(*snapshot, snapshot->instructions[finding.instruction].location);
        const auto frame = std::ranges::find(
            stack, finding.function, [&](const StackFrame& each) { return snapshot->functionNameOf(each.scope); });
        if (frame != stack.end() && frame->at.line != 0)
            question = {snapshot->pathOf(frame->at.file), frame->at.line, finding.variable};
    }
    const StageAnalysis& first = *inspection.analyses.front();
    const bool hasCode = std::ranges::any_of(first.linesWithCode, [&](const Position& at) {
        return at.line == question.line && first.snapshot.files[at.file].path == question.file;
    });
    return hasCode && question.line != 0 ? std::optional(question) : std::nullopt;
}

} // namespace passlens::explain
