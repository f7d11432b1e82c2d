// Conversions through the real worker, and views of a snapshot that can be compared between formats.
#pragma once

#include "core/analysis/instruction_text.h"
#include "core/source/lines.h"
#include "tests/support/runs.h"

#include <set>

namespace passlens::test {

inline Trace converted(const std::string& input, const Conversion& conversion, const std::string& passes = {}) {
    return traceFor(Request{.input = input, .passes = passes, .conversion = conversion});
}

inline const Snapshot& resultOf(const Trace& trace) {
    return *trace.stages.back().snapshot;
}

/// What the first of PassLens's stages with this name was given.
inline Snapshot inputOf(const Trace& trace, std::string_view pass) {
    const auto stage = std::ranges::find(trace.stages, pass, &Stage::pass);
    return *trace.snapshotAt(static_cast<Index>(stage - trace.stages.begin()) - 1);
}

/// Saves the product, so that it can be loaded as a user's file is.
inline std::string saved(const Trace& trace, std::string_view stem = "result") {
    const GeneratedFile generated = trace.generated.value_or(GeneratedFile{});
    return scratchFile(concat(stem, '.', generated.extension), generated.content);
}

inline std::string generatedFileOf(const Trace& trace) {
    return trace.generated.value_or(GeneratedFile{}).content;
}

inline std::vector<std::string> errorsLeftIn(const Trace& trace) {
    std::vector<Finding> errors = withSeverity(trace.findings, Severity::Error);
    std::erase_if(errors, [](const Finding& finding) { return finding.healedAt.has_value(); });
    return summaries(errors);
}

inline Edits editsOf(const Trace& trace, Edit::Kind kind) {
    Edits edits;
    for (const Stage& stage : trace.stages)
        std::ranges::copy_if(stage.edits, std::back_inserter(edits),
                             [kind](const Edit& edit) { return edit.kind == kind; });
    return edits;
}

/// "pow5:9 < fresnel:15". Columns are left out, since SPIR-V's calls have none.
inline std::string chainOf(const Snapshot& snapshot, const Location& location) {
    std::vector<std::string> frames;
    for (const StackFrame& frame : stackOf(snapshot, location))
        frames.push_back(concat(snapshot.functionNameOf(frame.scope), ':', frame.at.line));
    return join(frames, " < ");
}

inline std::set<std::string> chainsOf(const Snapshot& snapshot) {
    std::set<std::string> chains;
    for (const Instruction& instruction : snapshot.instructions)
        if (instruction.isExecutable() && instruction.location.at.line != 0)
            chains.insert(chainOf(snapshot, instruction.location));
    return chains;
}

/// "surface.normal in shade:12 < main:24" for each record that gives a location.
inline std::multiset<std::string> locatedPiecesOf(const Snapshot& snapshot) {
    std::multiset<std::string> pieces;
    for (const Record& record : snapshot.records)
        if (record.binding != Record::Binding::Nothing)
            pieces.insert(concat(pieceName(snapshot, record), " in ",
                                 chainOf(snapshot, snapshot.instructions[record.instruction].location)));
    return pieces;
}

inline std::set<std::string> locatedVariablesOf(const Snapshot& snapshot) {
    std::set<std::string> names;
    for (const Record& record : snapshot.records)
        if (record.binding != Record::Binding::Nothing && record.variable != kNone)
            names.insert(snapshot.variables[record.variable].name);
    return names;
}

inline Hash codeOf(const Snapshot& snapshot) {
    return fingerprintOf(snapshot, SourceKeys(snapshot)).code;
}

inline std::vector<std::string> linesWith(std::string_view text, std::string_view part) {
    std::vector<std::string> lines;
    for (const std::string_view line : splitLines(text))
        if (contains(line, part))
            lines.emplace_back(trimmed(line));
    return lines;
}

} // namespace passlens::test
