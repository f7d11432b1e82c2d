#include "core/report/report.h"

#include "core/report/known_faults.h"
#include "core/report/summary.h"
#include "core/source/lines.h"

#include <algorithm>
#include <set>

namespace passlens {
namespace {

constexpr std::size_t kWidth = 116;
constexpr std::size_t kLongestQuote = 200;
constexpr Index kMostSubjects = 8;

std::string headline(const Finding& finding, const Trace& trace) {
    const std::string line = concat(
        finding.file.empty() ? trace.info.input : finding.file, finding.line == 0 ? "" : concat(':', finding.line),
        finding.line == 0 || finding.column == 0 ? "" : concat(':', finding.column), ": ", nameOf(finding.severity),
        ": ", finding.message, finding.inlinedAt.empty() ? "" : concat(" (inlined at ", finding.inlinedAt, ')'), " [",
        finding.check, ']');
    return onOneLine(line) + '\n';
}

std::string extentOf(const FindingGroup& group, const Trace& trace) {
    if (group.findings.size() == 1)
        return {};
    std::set<std::string> otherChecks;
    for (const Index index : group.findings)
        otherChecks.insert(trace.findings[index].check);
    otherChecks.erase(trace.findings[group.findings.front()].check);
    const std::string subjects = subjectsOf(group, trace.findings, kMostSubjects);
    return concat("; ", group.findings.size(), " findings", subjects.empty() ? "" : ": ", subjects,
                  otherChecks.empty() ? ""
                                      : concat(" (also ", join({otherChecks.begin(), otherChecks.end()}, ", "), ')'));
}

std::string quoteDetail(const Finding& finding) {
    std::string text;
    for (const std::string_view line :
         finding.detail.empty() ? std::vector<std::string_view>{} : splitLines(trimmed(finding.detail)))
        text += concat("  > ", trimmed(line).substr(0, kLongestQuote), '\n');
    return text;
}

/// `explained` holds the explanations already given; saying one again would only push the rest off the screen.
std::string describeGroup(const FindingGroup& group, const Trace& trace, std::set<std::string>& explained) {
    const Finding& finding = trace.findings[group.findings.front()];
    std::string text = headline(finding, trace);
    if (const SourceFile* source = trace.source(finding.file))
        text += quoteLine(source->text, finding.line, finding.column);
    const std::string change =
        finding.before && finding.after && describe(*finding.before) != describe(*finding.after)
            ? concat("; before: ", describe(*finding.before), "; after: ", describe(*finding.after))
            : "";
    text += wrapped(concat(blameFor(finding, trace), change, group.healed ? "; " + healingOf(finding, trace) : "",
                           extentOf(group, trace)),
                    "  ");
    if (explained.insert(finding.cause).second)
        text += wrapped(finding.consequence, "  ");
    if (finding.reproduction)
        text += wrapped(howToSee(finding), "  ");
    return text + quoteDetail(finding) + wrapped(knownFaultReference(finding, trace), "  ");
}

std::string describeBriefly(const FindingGroup& group, const Trace& trace) {
    const Finding& finding = trace.findings[group.findings.front()];
    return concat(nameOf(group.severity), ": ", onOneLine(finding.message),
                  group.findings.size() > 1 ? concat(", and ", group.findings.size() - 1, " more") : "", "; ",
                  blameFor(finding, trace), group.healed ? "; " + healingOf(finding, trace) : "", " [", finding.check,
                  "]\n");
}

std::string describeRun(const Trace& trace) {
    const Stage& last = trace.stages[trace.lastStageIndex()];
    std::string text =
        concat(trace.info.entry.empty() ? ""
                                        : concat("Entry ", trace.info.entry, trace.info.profile.empty() ? "" : ", ",
                                                 trace.info.profile, "; "),
               trace.stages.front().snapshot->format, ".");
    if (last.number > 0) {
        const auto changed = std::ranges::count_if(
            trace.stages, [](const Stage& stage) { return stage.changed && stage.kind == Stage::Kind::Pass; });
        text += concat(' ', changed, " of ", counted(last.number, "pass", "passes"), " changed the module.");
        if (last.lineCoverage)
            text += concat(" Coverage at the end: lines ", percent(last.lineCoverage), ", variables ",
                           percent(last.variableCoverage), ".");
    } else if (last.lineCoverage.value_or(1) < 1 || last.variableCoverage.value_or(1) < 1) {
        text += concat(" Coverage of its source: lines ", percent(last.lineCoverage), ", variables ",
                       percent(last.variableCoverage), ".");
    }
    return text;
}

std::string describeSkipped(const Trace& trace) {
    std::string text;
    for (const std::string& line : skippedChecksOf(trace))
        text += wrapped(line, "");
    return text;
}

std::string describeEdits(const Trace& trace) {
    std::string text;
    for (const Stage& stage : trace.stages) {
        if (stage.work == Stage::Work::External)
            continue;
        std::string outcome = stage.changed ? "nothing dropped" : "no change";
        const auto number = [&](Edit::Kind kind) { return std::ranges::count(stage.edits, kind, &Edit::kind); };
        if (number(Edit::Kind::Restored) + number(Edit::Kind::NotRestored) > 0)
            outcome =
                concat(number(Edit::Kind::Restored), " restored, ", number(Edit::Kind::Changed), " changed, ",
                       number(Edit::Kind::Dropped), " dropped, ", number(Edit::Kind::NotRestored), " not restored");
        else if (!stage.edits.empty())
            outcome = concat(number(Edit::Kind::Changed), " changed, ", number(Edit::Kind::Dropped), " dropped");
        else if (stage.work == Stage::Work::Removes)
            outcome = "done";
        text += concat("At ", describe(stage), ": ", outcome, '\n');
        for (const Edit& edit : stage.edits)
            text += concat("  ", onOneLine(describe(edit)), '\n');
        if (const Stage& before = *std::prev(&stage); stage.work == Stage::Work::Repairs && stage.lineCoverage)
            text += concat("Coverage before and after: lines ", percent(before.lineCoverage), " to ",
                           percent(stage.lineCoverage), ", variables ", percent(before.variableCoverage), " to ",
                           percent(stage.variableCoverage), ".\n");
    }
    return text;
}

} // namespace

std::string conversionReport(const Trace& trace) {
    std::string text = describeEdits(trace);
    std::string left;
    for (const Finding& finding : trace.findings)
        if (!finding.healedAt && finding.severity != Severity::Note)
            left += "  " + headline(finding, trace) + (finding.check == "pass-crashed" ? quoteDetail(finding) : "");
    text += left.empty() ? "No error or warning is left.\n" : "Findings that are left:\n" + left;
    for (const std::string& remark : trace.info.remarks)
        text += wrapped(remark, "");
    return printable(text);
}

std::string wrapped(std::string_view paragraph, std::string_view indent) {
    const std::string whole = onOneLine(paragraph);
    std::string lines;
    for (std::string_view text = whole; !text.empty();) {
        std::size_t end = text.size() + indent.size() <= kWidth ? text.size() : text.rfind(' ', kWidth - indent.size());
        end = std::min(end == std::string_view::npos ? text.find(' ') : end, text.size());
        lines += concat(indent, text.substr(0, end), '\n');
        text = trimmed(text.substr(end));
    }
    return lines;
}

std::string quoteLine(std::string_view text, std::uint32_t line, std::uint32_t column) {
    const std::vector<std::string_view> lines = splitLines(text);
    if (line == 0 || line > lines.size() || trimmed(lines[line - 1]).empty())
        return {};
    const std::string_view content = lines[line - 1].substr(0, kLongestQuote);
    const std::string number = concat(line);
    const std::string margin(std::max<std::size_t>(number.size(), 5), ' ');
    std::string quoted = concat(margin.substr(number.size()), number, " | ", content, '\n');
    if (column == 0 || column > content.size() + 1)
        return quoted;
    quoted += margin + " | ";
    // Columns count bytes. Keeping tabs, and one space for each character, puts the caret in the right place.
    for (const char byte : content.substr(0, column - 1))
        if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80U)
            quoted += byte == '\t' ? '\t' : ' ';
    return quoted + "^\n";
}

std::string textReport(const Trace& trace, bool everyFinding) {
    const std::string heading =
        concat(trace.info.input, trace.info.permutation.empty() ? "" : concat(" [", trace.info.permutation, ']'), ": ",
               verdictOf(trace));
    std::string text =
        concat(onOneLine(heading), '\n', onOneLine(toolsOf(trace)), '\n', wrapped(describeRun(trace), ""));
    for (const std::string& remark : trace.info.remarks)
        text += wrapped(remark, "");
    text += describeEdits(trace);
    std::set<std::string> explained;
    std::string brief;
    bool abridged = false;
    for (const FindingGroup& group : trace.groups) {
        // What does not reach the debugger gets one line, unless it is an error.
        const bool isMinor = group.severity == Severity::Note || (group.healed && group.severity == Severity::Warning);
        abridged = abridged || isMinor || group.findings.size() > 1;
        if (isMinor && !everyFinding) {
            brief += describeBriefly(group, trace);
            continue;
        }
        text += '\n' + describeGroup(group, trace, explained);
        for (std::size_t next = 1; everyFinding && next < group.findings.size(); ++next)
            text += "  " + headline(trace.findings[group.findings[next]], trace);
    }
    const std::string footer =
        concat(wrapped(reachOf(trace), ""), describeSkipped(trace), wrapped(nextStepOf(trace), ""),
               abridged && !everyFinding ? "Add --all to list every finding.\n" : "");
    return printable(concat(text, brief.empty() ? "" : "\n", brief, footer.empty() ? "" : "\n", footer));
}

} // namespace passlens
