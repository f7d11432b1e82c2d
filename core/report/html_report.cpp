#include "core/report/html_report.h"

#include "core/analysis/instruction_text.h"
#include "core/analysis/variable_view.h"
#include "core/report/known_faults.h"
#include "core/report/markup.h"
#include "core/report/summary.h"
#include "core/source/lines.h"

#include <algorithm>
#include <set>

namespace passlens {
namespace {

using Change = Row::Change;

// A page stays quick to open, however large the shader.
constexpr Index kMostRowsOfStage = 120;
constexpr Index kMostMembers = 50;
constexpr Index kMostVariables = 300;
constexpr Index kContextRows = 4;

class Page {
public:
    explicit Page(const Inspection& inspection) : inspection_(inspection), trace_(inspection.trace) {
        for (const SourceFile& file : trace_.stages.front().snapshot->files)
            if (!trimmed(file.text).empty())
                files_.emplace_back(&file, splitLines(file.text));
    }

    [[nodiscard]] std::string body() const {
        const bool isSerious = !trace_.groups.empty() && trace_.groups.front().severity != Severity::Note;
        const char* const calm = whyNotInspected(trace_).empty() ? "good" : "warning";
        std::string text = concat("<p class=", isSerious ? nameOf(trace_.groups.front().severity) : calm, "><b>",
                                  html(verdictOf(trace_)), "</b>\n<p>", html(toolsOf(trace_)), ' ',
                                  html(trace_.stages.front().snapshot->format), ".\n");
        for (const std::vector<std::string>& sentences :
             {trace_.info.remarks, {reachOf(trace_)}, skippedChecksOf(trace_)})
            for (const std::string& sentence : sentences)
                text += concat("<p class=muted>", html(sentence), '\n');
        text +=
            "<p><nav><a href=#findings>Findings</a><a href=#passes>Passes</a><a href=#stages>Before and After</a><a "
            "href=#variables>Variables</a><a href=#source>Source</a></nav>\n<h2 id=findings>Findings</h2>\n";
        for (Index group = 0; group < count(trace_.groups); ++group)
            text += groupSection(group);
        return concat(text, trace_.groups.empty() ? "<p>None.\n" : "", "<h2 id=passes>Passes</h2>\n", chart(),
                      passList(), "<h2 id=stages>Before and After</h2>\n", stageSections(),
                      "<h2 id=variables>Variables</h2>\n", history(), "<h2 id=source>Source</h2>\n", sources());
    }

private:
    [[nodiscard]] std::string sourceLink(const std::string& path, std::uint32_t line, const std::string& label) const {
        for (Index file = 0; file < count(files_); ++file)
            if (files_[file].first->path == path && line != 0 && line <= files_[file].second.size())
                return concat("<a href=#source-", file, '-', line, '>', html(label), "</a>");
        return html(label);
    }

    [[nodiscard]] bool hasSection(Index stageIndex) const {
        return stageIndex > 0 && trace_.stages[stageIndex].changed;
    }

    [[nodiscard]] std::string stageLink(Index stageIndex, const std::string& label) const {
        return hasSection(stageIndex) ? concat("<a href=#stage-", stageIndex, '>', html(label), "</a>") : html(label);
    }

    [[nodiscard]] StagePair pairAt(Index stageIndex) const {
        return {stageIndex == 0 ? nullptr : inspection_.analyses[stageIndex - 1], inspection_.analyses[stageIndex],
                true, false};
    }

    [[nodiscard]] std::string headline(const Finding& finding) const {
        return concat(
            htmlSeverity(finding.severity), ' ',
            finding.file.empty()
                ? ""
                : sourceLink(finding.file, finding.line, concat(fileName(finding.file), ':', finding.line)) + ": ",
            html(finding.message), finding.inlinedAt.empty() ? "" : html(concat(" (", finding.inlinedAt, ')')),
            " <span class=muted>", html(finding.check), "</span>");
    }

    [[nodiscard]] std::string listing(const StagePair& pair, const std::vector<Index>& rows, Index subject) const {
        constexpr std::array kMarks{"", "+", "−", "↕", "~", "≠"};
        constexpr std::array kClasses{"''", "added", "removed", "changed", "changed", "changed"};
        std::string table = "<table class=code><col width=16><col width=150><col><col width=150><col>\n<tr><th><th "
                            "colspan=2>Before<th colspan=2>After\n";
        for (Index previous = kNone; const Index row : rows) {
            if (std::exchange(previous, row) + 1 != row && row != rows.front())
                table += "<tr><td class=muted>⋮\n";
            const auto change = static_cast<std::size_t>(pair.rows()[row].change);
            std::vector<std::string> cells{kMarks.at(change)};
            for (const Side side : kSides) {
                const Index index = pair.rows()[row].instructions[side];
                if (index == kNone) {
                    cells.resize(cells.size() + 2);
                    continue;
                }
                const Snapshot& snapshot = pair.side(side)->snapshot;
                const Location& at = snapshot.instructions[index].location;
                cells.push_back(concat(
                    at.at.line == 0 ? "" : sourceLink(snapshot.pathOf(at.at.file), at.at.line, concat(at.at.line)),
                    " <span class=muted title='", html(describeStack(snapshot, at)), "'>", at.site == kNone ? "" : "↳",
                    html(snapshot.functionNameOf(at.scope)), "</span>"));
                cells.push_back(html(pair.side(side)->texts.named(index, InstructionText::Length::Short)));
            }
            table += htmlRow(cells, concat("class=", row == subject ? "subject" : kClasses.at(change)));
        }
        return table + "</table>\n";
    }

    /// The instruction at fault, with its chains and the variables there.
    [[nodiscard]] std::string evidence(const Finding& finding) const {
        const StagePair pair = pairAt(finding.stageIndex);
        const Index subject = pair.rowOf(Point{finding.instructionBefore, finding.instruction});
        if (subject == kNone)
            return {};
        std::vector<Index> rows;
        for (Index row = std::max(subject - kContextRows, 0); row <= subject + kContextRows && row < count(pair.rows());
             ++row)
            rows.push_back(row);
        std::string text = listing(pair, rows, subject);
        for (const Side side : kSides) {
            const Index index = side == Before && finding.instructionBefore != kNone ? finding.instructionBefore
                                                                                     : pair.pointAt(subject)[side];
            if (index == kNone)
                continue;
            const Snapshot& snapshot = pair.side(side)->snapshot;
            std::vector<std::string> frames;
            for (const auto& [scope, at] : stackOf(snapshot, snapshot.instructions[index].location))
                frames.push_back(
                    sourceLink(snapshot.pathOf(at.file), at.line,
                               concat(scope == kNone ? "(no scope)" : snapshot.functionNameOf(scope),
                                      snapshot.isGenerated(scope) ? " (generated)" : concat(", line ", at.line))));
            text += concat("<p>Call stack ", side == Before ? "before" : "after", ": ",
                           frames.empty() ? "none" : join(frames, " ← "), '\n');
        }
        std::string variables;
        for (const FrameVariables& frame : variablesAt(pair, pair.completed(pair.pointAt(subject))))
            for (const VariableNode& each : frame.variables)
                variables += htmlRow({html(frame.function), html(each.name), html(each.type),
                                      html(each.location[Before]), html(each.location[After])},
                                     each.lost ? "class=removed" : "");
        return text + (variables.empty() ? ""
                                         : concat("<details><summary>Variables here</summary>",
                                                  htmlTable({"In", "Variable", "Type", "Before", "After"}, variables),
                                                  "</details>\n"));
    }

    [[nodiscard]] std::string groupSection(Index index) const {
        const FindingGroup& group = trace_.groups[index];
        const Finding& first = trace_.findings[group.findings.front()];
        std::string text =
            concat("<section id=finding-", index, "><h3>", headline(first), "</h3>\n<p>This is ",
                   stageLink(first.stageIndex, blameFor(first, trace_)),
                   group.healed ? html(", and is " + healingOf(first, trace_)) : "", ". ", html(first.consequence), ' ',
                   html(howToSee(first)), ' ', html(knownFaultReference(first, trace_)), '\n',
                   first.detail.empty() ? "" : concat("<pre>", html(first.detail), "</pre>\n"), evidence(first));
        if (group.findings.size() > 1)
            text += concat("<details><summary>", group.findings.size() - 1, " more with this cause</summary>\n");
        for (Index member = 1; member < std::min(count(group.findings), kMostMembers); ++member)
            text += concat("<p>", headline(trace_.findings[group.findings[member]]), '\n');
        return concat(text, count(group.findings) > kMostMembers ? "<p>The JSON report has the rest.\n" : "",
                      group.findings.size() > 1 ? "</details>" : "", "</section>\n");
    }

    [[nodiscard]] std::string chart() const {
        if (trace_.stages.size() < 2 || !trace_.stages.front().lineCoverage)
            return {};
        const auto xOf = [this](Index stageIndex) { return 40 + (stageIndex * 720 / (count(trace_.stages) - 1)); };
        std::string svg =
            "<svg viewBox='0 0 860 150' width=860 style='max-width:100%' role=img aria-label='Coverage at each stage'>";
        for (const int level : {0, 50, 100})
            svg += concat("<path d='M40 ", 120 - level, "H760' stroke='#8884'/><text x=4 y=", 124 - level, '>', level,
                          "%</text>");
        for (int row = 0;
             const auto& [member, colour, name] : {std::tuple(&Stage::lineCoverage, "var(--blue)", "lines"),
                                                   {&Stage::variableCoverage, "var(--good)", "variables"}}) {
            svg += "\n<path fill=none stroke-width=2 d='M40 20";
            for (Index stageIndex = 0; stageIndex < count(trace_.stages); ++stageIndex)
                if (const std::optional<double>& share = trace_.stages[stageIndex].*member)
                    svg += concat('H', xOf(stageIndex), 'V', 120 - static_cast<int>(*share * 100));
            svg += concat("' style='stroke:", colour, '\'', row == 0 ? "" : " stroke-dasharray='5 2'",
                          "/><text x=770 y=", 30 + (16 * row), " style='fill:", colour, "'>", row == 0 ? "— " : "- - ",
                          name, "</text>");
            ++row;
        }
        for (Index group = count(trace_.groups) - 1; group >= 0; --group)
            if (const Finding& finding = trace_.findings[trace_.groups[group].findings.front()];
                finding.severity != Severity::Note && !finding.isMisreading())
                svg += concat("\n<a href=#finding-", group, "><circle cx=", xOf(finding.stageIndex),
                              " cy=132 r=4 style='fill:var(--", nameOf(finding.severity), ")'><title>",
                              html(finding.pass), "</title></circle></a>");
        return concat(svg, "<text x=40 y=148>stage 0</text><text x=760 y=148 text-anchor=end>stage ",
                      trace_.stages.back().number, "</text></svg>\n");
    }

    [[nodiscard]] std::string passList() const {
        std::string rows;
        Index unchanged = 0;
        const auto fold = [&] {
            return unchanged == 0 ? ""
                                  : htmlRow({"", concat(std::exchange(unchanged, 0), " unchanged")}, "class=muted");
        };
        for (Index stageIndex = 0; stageIndex < count(trace_.stages); ++stageIndex) {
            const Stage& stage = trace_.stages[stageIndex];
            std::string marks;
            for (Index group = 0; group < count(trace_.groups); ++group)
                if (const Finding& finding = trace_.findings[trace_.groups[group].findings.front()];
                    finding.stageIndex == stageIndex && !finding.isMisreading())
                    marks += concat("<a href=#finding-", group, '>', htmlSeverity(finding.severity), "</a> ");
            if (!stage.changed && marks.empty()) {
                ++unchanged;
                continue;
            }
            rows += fold();
            rows += htmlRow({stage.kind == Stage::Kind::Reload ? "" : concat(stage.number),
                             stageLink(stageIndex, stage.pass + (stage.subject.empty() ? "" : " on " + stage.subject)),
                             htmlShare(stage.lineCoverage), htmlShare(stage.variableCoverage), marks});
        }
        return htmlTable({"Stage", "Pass", "Lines", "Variables", "Findings"}, rows + fold());
    }

    [[nodiscard]] std::string stageSections() const {
        std::string text;
        for (Index stageIndex = 0; stageIndex < count(trace_.stages); ++stageIndex) {
            if (!hasSection(stageIndex) && trace_.stages.size() > 1)
                continue;
            const StagePair pair = pairAt(stageIndex);
            const auto differs = [&](Index row) {
                return row >= 0 && row < count(pair.rows()) &&
                       (stageIndex == 0 || pair.rows()[row].change != Change::None);
            };
            std::vector<Index> rows;
            for (Index row = 0; row < count(pair.rows()); ++row)
                if (differs(row - 1) || differs(row) || differs(row + 1))
                    rows.push_back(row);
            const Index leftOut = std::max(count(rows) - kMostRowsOfStage, 0);
            rows.resize(rows.size() - leftOut);
            // A link into a closed section opens it.
            text +=
                concat("<details><summary>", html(describe(trace_.stages[stageIndex])), "</summary><div id=stage-",
                       stageIndex, '>', rows.empty() ? "<p>Only declarations changed.\n" : listing(pair, rows, kNone),
                       leftOut == 0 ? ""
                                    : concat("<p class=muted>", counted(leftOut, "more row"),
                                             " left out; the PassLens window shows all.\n"),
                       "</div></details>\n");
        }
        return text.empty() ? "<p>No pass changed the module.\n" : text;
    }

    [[nodiscard]] std::string history() const {
        std::vector<const VariableHistory*> variables;
        std::set<Index> steps{0};
        for (const VariableHistory& variable : trace_.variables)
            variables.push_back(&variable);
        std::ranges::stable_sort(variables, {}, [](const VariableHistory* each) { return each->coverage.back(); });
        const Index leftOut = std::max(count(variables) - kMostVariables, 0);
        variables.resize(variables.size() - leftOut);
        for (const VariableHistory* variable : variables)
            for (Index stageIndex = 1; stageIndex < count(variable->coverage); ++stageIndex)
                if (variable->coverage[stageIndex] != variable->coverage[stageIndex - 1])
                    steps.insert(stageIndex);
        std::vector<std::string> headings{"Variable", "In"};
        for (const Index stageIndex : steps)
            headings.push_back(concat("<span title='", html(trace_.stages[stageIndex].pass), "'>",
                                      stageLink(stageIndex, concat("stage ", trace_.stages[stageIndex].number)),
                                      "</span>"));
        std::string rows;
        for (const VariableHistory* variable : variables) {
            std::vector<std::string> cells{
                sourceLink(variable->file, variable->line, variable->name),
                html(variable->function + (variable->inlinedAt.empty() ? "" : concat(" (", variable->inlinedAt, ')')))};
            for (const Index stageIndex : steps)
                cells.push_back(htmlShare(variable->coverage[stageIndex]));
            rows += htmlRow(cells);
        }
        return rows.empty() ? "<p>None is described.\n"
                            : concat("<p>The share of its lines on which each has a location, at the stages that "
                                     "change it; the worst first.\n<div class=scroll>",
                                     htmlTable(headings, rows), "</div>\n",
                                     leftOut == 0 ? ""
                                                  : concat("<p class=muted>", counted(leftOut, "more variable"),
                                                           " left out, none with lower coverage.\n"));
    }

    [[nodiscard]] std::string sources() const {
        std::map<std::pair<std::string, std::uint32_t>, std::string> marks;
        for (Index group = 0; group < count(trace_.groups); ++group)
            for (const Index index : trace_.groups[group].findings)
                if (const Finding& finding = trace_.findings[index]; !marks.contains({finding.file, finding.line}))
                    marks[{finding.file, finding.line}] =
                        concat("<a href=#finding-", group, " title='", html(finding.message), "'>",
                               htmlSeverity(finding.severity), "</a>");
        std::string text;
        for (Index file = 0; file < count(files_); ++file) {
            const auto& [source, lines] = files_[file];
            text += concat("<h3>", html(source->path), "</h3>\n<table class=code><col width=90><col width=48><col>\n");
            for (std::uint32_t line = 1; line <= lines.size(); ++line)
                text += htmlRow(
                    {marks[{source->path, line}], concat("<span class=muted>", line, "</span>"), html(lines[line - 1])},
                    concat("id=source-", file, '-', line));
            text += "</table>\n";
        }
        return text.empty() ? "<p>No source text was found.\n" : text;
    }

    const Inspection& inspection_;
    const Trace& trace_;
    std::vector<std::pair<const SourceFile*, std::vector<std::string_view>>> files_;
};

} // namespace

std::string htmlSeverity(Severity severity) {
    return concat("<span class=", nameOf(severity), '>',
                  std::array{"✖", "▲", "◇"}.at(static_cast<std::size_t>(severity)), "&nbsp;", nameOf(severity),
                  "</span>");
}

std::string htmlReport(const Inspection& inspection) {
    return htmlPage(inspection.trace.info.input, Page(inspection).body());
}

} // namespace passlens
