#include "core/reduce/issue_text.h"

#include "core/analysis/instruction_text.h"
#include "core/analysis/variable_view.h"
#include "core/model/printable.h"
#include "core/report/known_faults.h"
#include "core/report/markup.h"

#include <algorithm>
#include <set>

namespace passlens::repro {
namespace {

constexpr std::size_t kLongestQuoted = 20'000;
constexpr std::size_t kMostRecords = 12;
constexpr Index kContextRows = 2;

std::string lineOf(char mark, const StageAnalysis& stage, Index index, bool withLocation) {
    const Snapshot& snapshot = stage.snapshot;
    const Instruction& instruction = snapshot.instructions[index];
    std::vector<std::string> comments;
    if (instruction.role == Instruction::Role::Record)
        comments.push_back(stage.texts.named(index, InstructionText::Length::Short));
    if (const std::string location = describeStack(snapshot, instruction.location); withLocation)
        comments.push_back(location.empty() ? "no location" : "at " + location);
    return concat(mark, ' ',
                  onOneLine(concat(trimmed(snapshot.text(instruction.text)), comments.empty() ? "" : "  ; ",
                                   join(comments, ", "))),
                  '\n');
}

/// The finding's instructions with their neighbours, and the records of its variable.
std::set<Index> rowsToShow(const StagePair& pair, const Finding& finding) {
    std::set<Index> rows;
    for (const Side side : kSides) {
        const StageAnalysis* const stage = pair.side(side);
        if (stage == nullptr)
            continue;
        const Index subject = pair.rowOf(side, side == Before ? finding.instructionBefore : finding.instruction);
        for (Index row = std::max(subject - kContextRows, 0);
             subject != kNone && row <= subject + kContextRows && row < count(pair.rows()); ++row)
            rows.insert(row);
        const Index instance = finding.variableId == 0 ? kNone : stage->findInstance(finding.variableId);
        const std::size_t most = rows.size() + kMostRecords;
        if (instance == kNone)
            continue;
        for (const Index record : stage->variables.instances[instance].records)
            if (rows.size() < most)
                rows.insert(pair.rowOf(side, stage->snapshot.records[record].instruction));
    }
    rows.erase(kNone);
    return rows;
}

std::string diffOf(const StagePair& pair, const Finding& finding) {
    std::string diff;
    for (Index previous = kNone; const Index row : rowsToShow(pair, finding)) {
        if (std::exchange(previous, row) + 1 != row && !diff.empty())
            diff += "  ...\n";
        const auto [old, now] = pair.rows()[row].instructions;
        const bool isSubject =
            (now != kNone && now == finding.instruction) || (old != kNone && old == finding.instructionBefore);
        const Row::Change change = pair.rows()[row].change;
        if (now != kNone && (pair.side(Before) == nullptr || change == Row::Change::None)) {
            diff += lineOf(' ', *pair.side(After), now, isSubject);
            continue;
        }
        const bool withLocation = isSubject || change == Row::Change::DebugInfo;
        diff += old == kNone ? "" : lineOf('-', *pair.side(Before), old, withLocation);
        diff += now == kNone ? "" : lineOf('+', *pair.side(After), now, withLocation);
    }
    return diff.empty() ? "" : '\n' + markdownBlock(diff, "diff");
}

/// A row for each part that changes, or for the whole if all of a member does.
void addRows(const VariableNode& node, const std::string& prefix, bool hasBefore, std::string& rows) {
    const std::string name = prefix + node.name;
    const auto cell = [&](Side side) {
        return markdown(node.location[side].empty() ? "not listed" : node.location[side]);
    };
    const auto differs = [](const VariableNode& part) { return part.location[Before] != part.location[After]; };
    if (!hasBefore || std::ranges::none_of(node.parts, differs) ||
        (!prefix.empty() && std::ranges::all_of(node.parts, differs))) {
        rows += concat("| ", markdown(name), " | ", hasBefore ? cell(Before) + " | " : "", cell(After), " |\n");
        return;
    }
    for (std::size_t shown = 0; const VariableNode& part : node.parts)
        if (differs(part) && std::exchange(shown, shown + 1) < kMostRecords)
            addRows(part, name, hasBefore, rows);
}

/// Where a debugger that stops at the finding's instruction finds the variable.
std::string variableTable(const StagePair& pair, const Finding& finding) {
    const Index row = pair.rowOf(Point{finding.instructionBefore, finding.instruction});
    if (row == kNone || finding.variableId == 0)
        return {};
    const bool hasBefore = pair.side(Before) != nullptr;
    std::string rows;
    for (const FrameVariables& frame : variablesAt(pair, pair.completed(pair.pointAt(row))))
        for (const VariableNode& variable : frame.variables)
            if (variable.id == finding.variableId)
                addRows(variable, {}, hasBefore, rows);
    if (rows.empty())
        return {};
    return concat("\nA debugger that stops there finds:\n\n",
                  hasBefore ? markdown("Before " + finding.pass).insert(0, "| Variable | ") +
                                  " | After |\n| --- | --- | --- |\n"
                            : "| Variable | Location |\n| --- | --- |\n",
                  rows);
}

std::string inputsOf(const Finding& finding) {
    if (!finding.reproduction || finding.reproduction->inputs.empty())
        return {};
    std::string inputs;
    for (const auto& [input, value] : finding.reproduction->inputs)
        inputs += concat(input, " = ", value, '\n');
    return "\nIt shows with these inputs:\n\n" + markdownBlock(inputs);
}

} // namespace

std::string versionsOf(const RunInfo& info) {
    std::string text;
    for (const auto& [role, tool] :
         {std::pair("Compiler", &info.compiler), {"Optimiser", &info.optimiser}, {"Validator", &info.validator}})
        text += tool->ran() ? concat(role, ": ", tool->name, ' ', tool->version, '\n') : "";
    return text + "Found by: PassLens " PASSLENS_VERSION "\n";
}

std::string issueText(const Case& smallest, const Inspection& inspection, const std::string& commands) {
    const Trace& trace = inspection.trace;
    const Finding& finding = trace.findings[trace.openingFinding];
    const std::string& name = smallest.request.input;
    std::string text = concat(
        "# ",
        markdown(concat(finding.stageIndex == 0 || finding.isMisreading() ? "" : finding.pass + ": ", finding.message)),
        "\n\n", markdownBlock(versionsOf(trace.info)), "\n## Input: ", name, "\n\n",
        smallest.text.size() > kLongestQuoted ? "It is attached.\n"
                                              : markdownBlock(smallest.text, name.substr(name.rfind('.') + 1)),
        "\n## Commands\n\n", markdownBlock(commands, "sh"));
    text +=
        concat("\n## Expected\n\n", markdown(findCheck(finding.check)->expectation),
               finding.before
                   ? markdown(concat(" Before ", finding.pass, ", its location is: ", describe(*finding.before), '.'))
                   : "",
               "\n\n## Actual\n\n",
               markdown(concat(finding.line == 0 ? "" : concat("Line ", finding.line, ": "), finding.message,
                               ". This is ", blameFor(finding, trace), '.')),
               '\n');
    const StagePair pair(finding.stageIndex == 0 ? nullptr : inspection.analyses[finding.stageIndex - 1],
                         inspection.analyses[finding.stageIndex], true, false);
    text += concat(diffOf(pair, finding), finding.detail.empty() ? "" : '\n' + markdownBlock(finding.detail),
                   variableTable(pair, finding), '\n', markdown(finding.consequence), '\n', inputsOf(finding));
    if (const KnownFault* const known = knownFaultOf(finding, trace); known != nullptr && !known->report.empty())
        text += concat("\nIt may be the same as ", known->report, ".\n");
    return text;
}

} // namespace passlens::repro
