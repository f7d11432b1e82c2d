#include "core/reduce/substance.h"

#include "core/checks/variable_dropped.h"

namespace passlens::repro {
namespace {

/// Of a large array, the first elements speak for the rest.
constexpr std::int64_t kMostParts = 256;
constexpr std::size_t kMostScalars = 4096;

bool isErrorOfInput(const Finding& finding) {
    return finding.stageIndex == 0 && finding.severity == Severity::Error;
}

void addScalars(const Types& types, const Part& whole, const std::vector<ScalarRange>& chosen,
                std::map<std::string, bool>& scalars) {
    const std::int64_t parts = std::min(partCount(types, whole.type), kMostParts);
    if (parts == 0)
        scalars[whole.suffix] =
            std::ranges::any_of(chosen, [&](const ScalarRange& range) { return range.overlaps(whole.range); });
    for (std::int64_t position = 0; position < parts && scalars.size() < kMostScalars; ++position) {
        const Part part = partOf(types, whole.type, position);
        addScalars(types,
                   {whole.suffix + part.suffix, part.type, {whole.range.first + part.range.first, part.range.size}},
                   chosen, scalars);
    }
}

} // namespace

Substance::Substance(const Inspection& inspection, const Finding& finding)
    : finding_(finding), pieces_(piecesOf(inspection, finding)) {
    for (const Finding& other : inspection.trace.findings)
        if (isErrorOfInput(other))
            errorsOfInput_.insert(other.check);
}

Substance::Pieces Substance::piecesOf(const Inspection& inspection, const Finding& finding) {
    Pieces pieces;
    const auto add = [&pieces](const Snapshot& snapshot, Index variable, const std::vector<ScalarRange>& ranges) {
        if (const Index type = variable == kNone ? kNone : snapshot.variables[variable].type; type != kNone)
            addScalars(snapshot.types, {{}, type, {0, scalarsOf(snapshot.types, type)}}, ranges, pieces.scalars);
    };
    const SharedAnalysis earlier = inspection.analyses[std::max(finding.stageIndex - 1, 0)];
    const SharedAnalysis later = inspection.analyses[finding.stageIndex];
    const StageAnalysis& now = *later;
    if (finding.check == "variable-dropped" && finding.stageIndex > 0) {
        const StageAnalysis& before = *earlier;
        if (&before == &now)
            return pieces;
        const DroppedPieces dropped =
            droppedPieces({inspection.trace.stages[finding.stageIndex], now, &before}, finding);
        add(before.snapshot, dropped.variable, dropped.ranges);
        pieces.isComputed = dropped.isComputed;
    } else if (finding.instruction != kNone &&
               now.snapshot.instructions[finding.instruction].role == Instruction::Role::Record) {
        const Record& record = now.snapshot.records[now.snapshot.instructions[finding.instruction].detail];
        if (record.variable != kNone)
            add(now.snapshot, record.variable,
                chunksOf(now.snapshot.types, now.snapshot.variables[record.variable].type, record.piece));
    }
    return pieces;
}

/// A cut may take members out of a struct. Of those that are left the same must be at fault, and a piece stays a piece.
bool Substance::hasSamePieces(const Pieces& other, const Translation& originalOf) const {
    const auto shapeOf = [](const Pieces& pieces) {
        const auto atFault = [](const auto& scalar) { return scalar.second; };
        return std::tuple(pieces.isComputed, std::ranges::any_of(pieces.scalars, atFault),
                          std::ranges::all_of(pieces.scalars, atFault));
    };
    if (shapeOf(other) != shapeOf(pieces_))
        return false;
    return std::ranges::all_of(other.scalars, [&](const auto& scalar) {
        const auto was = pieces_.scalars.find(originalOf(scalar.first));
        return was == pieces_.scalars.end() || was->second == scalar.second;
    });
}

Index Substance::findIn(const Inspection& inspection, const Translation& originalOf) const {
    const std::vector<Finding>& findings = inspection.trace.findings;
    const auto isNewError = [this](const Finding& other) {
        return isErrorOfInput(other) && !errorsOfInput_.contains(other.check);
    };
    if (!inspection.trace.complete || std::ranges::any_of(findings, isNewError))
        return kNone;
    const auto found = std::ranges::find_if(findings, [&](const Finding& other) {
        return std::tie(other.check, other.pass, other.cause, other.severity) ==
                   std::tie(finding_.check, finding_.pass, finding_.cause, finding_.severity) &&
               // Any cut that takes the variable's value away would leave an expectation unmet.
               (other.check != "unmet-expectation" || other.detail == finding_.detail) &&
               (finding_.variable.empty() ||
                (originalOf(other.variable) == finding_.variable && originalOf(other.function) == finding_.function &&
                 hasSamePieces(piecesOf(inspection, other), originalOf)));
    });
    return found == findings.end() ? kNone : static_cast<Index>(found - findings.begin());
}

} // namespace passlens::repro
