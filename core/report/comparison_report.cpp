#include "core/report/comparison_report.h"

#include "core/report/html_report.h"
#include "core/report/json_writer.h"
#include "core/report/markup.h"
#include "core/report/report.h"
#include "core/report/report_series.h"
#include "core/report/summary.h"

#include <algorithm>
#include <cmath>

namespace passlens {
namespace {

constexpr Index kMostListed = 12;

Json shareJson(const Share& share) {
    return share.value() ? Json(std::round(share.part / share.whole * 1e4) / 1e4) : Json();
}

Json coveredJson(const Covered& covered) {
    return {{"line_coverage", shareJson(covered.lines)}, {"variable_coverage", shareJson(covered.variables)}};
}

Json findingsJson(const std::vector<Finding>& findings) {
    Json list = Json::array();
    for (const Finding& finding : findings)
        list.push_back(findingJson(finding));
    return list;
}

Json linesJson(const std::vector<SourceCoverage::Line>& lines) {
    Json list = Json::array();
    for (const auto& [file, line] : lines)
        list.push_back({{"file", file}, {"line", line}});
    return list;
}

std::string describe(const Covered& covered) {
    return concat("lines ", percent(covered.lines.value()), ", variables ", percent(covered.variables.value()));
}

std::string describe(const Finding& finding) {
    return concat(finding.file.empty() ? "" : concat(fileName(finding.file), ':', finding.line, ": "), finding.message,
                  finding.inlinedAt.empty() ? "" : concat(" (", finding.inlinedAt, ')'), ", at ", finding.pass, " [",
                  finding.check, ']');
}

std::string describe(const SourceCoverage::Instance& instance) {
    return concat(instance[1], " of ", instance[0], instance[2].empty() ? "" : concat(" (", instance[2], ')'));
}

std::string describe(const std::vector<SourceCoverage::Line>& lines) {
    std::vector<std::string> parts;
    for (std::size_t at = 0; at < lines.size(); ++at)
        parts.push_back(
            concat(at > 0 && lines[at].first == lines[at - 1].first ? "" : lines[at].first + ':', lines[at].second));
    return join(parts, ", ");
}

/// The first few lines, and how many are left out.
std::string abridged(std::vector<std::string> lines) {
    const Index more = count(lines) - kMostListed;
    lines.resize(std::min(count(lines), kMostListed));
    return join(lines, "") + (more > 0 ? concat("    and ", more, " more, which --format json lists\n") : "");
}

std::string textOf(const std::vector<Finding>& findings, std::string_view verb) {
    std::vector<std::string> lines;
    for (const Finding& finding : findings)
        lines.push_back(concat("  ", verb, ": ", nameOf(finding.severity), ": ", onOneLine(describe(finding)), '\n'));
    return abridged(lines);
}

std::string htmlOf(const std::vector<Finding>& findings, std::string_view verb) {
    std::string rows;
    for (const Finding& finding : findings)
        rows += htmlRow({std::string(verb), htmlSeverity(finding.severity), html(describe(finding))},
                        verb == "came" ? "class=removed" : "class=added");
    return rows;
}

std::string countsOf(const std::vector<Finding>& findings) {
    return concat(counted(std::ranges::count(findings, Severity::Error, &Finding::severity), "error"), ", ",
                  counted(std::ranges::count(findings, Severity::Warning, &Finding::severity), "warning"));
}

std::string gapOf(const ComparedSide& side) {
    return (side.notInspected.empty() ? "" : "; not inspected: " + side.notInspected) +
           (side.notCompared.empty() ? "" : "; values not compared, because " + side.notCompared);
}

std::string asJson(const Comparison& comparison, const std::string& check) {
    Json sides = Json::array();
    for (const ComparedSide& side : comparison.sides) {
        sides.push_back({{"label", side.label}, {"tools", side.tools}});
        sides.back().update(coveredJson(side.covered));
        sides.back()["not_inspected"] = orNull(side.notInspected);
        sides.back()["values_not_compared"] = orNull(side.notCompared);
        sides.back()["findings"] = findingsJson(side.findings);
    }
    Json changes = Json::array();
    for (const Difference& each : comparison.differences) {
        Json variables = Json::array();
        for (const auto& [instance, coverage] : each.variables)
            variables.push_back({{"function", instance[0]},
                                 {"variable", instance[1]},
                                 {"inlined_at", orNull(instance[2])},
                                 {"before", shareJson({coverage[0], 1})},
                                 {"after", shareJson({coverage[1], 1})}});
        changes.push_back({{"from", changes.size()},
                           {"to", changes.size() + 1},
                           {"came", findingsJson(each.came)},
                           {"went", findingsJson(each.went)},
                           {"lines_lost", linesJson(each.linesLost)},
                           {"lines_gained", linesJson(each.linesGained)},
                           {"variables", variables}});
    }
    const Index first = comparison.firstWith(check);
    return serialise({{"schema", kSchemaVersion},
                      {"input", comparison.input},
                      {"sides", sides},
                      {"changes", changes},
                      {"first_with_check", first == kNone ? Json() : Json(first)}});
}

std::string asHtml(const Comparison& comparison, const std::string& check) {
    std::string rows;
    for (const ComparedSide& side : comparison.sides)
        rows += htmlRow({"<b>" + html(side.label) + "</b>", htmlShare(side.covered.lines.value()),
                         htmlShare(side.covered.variables.value()), countsOf(side.findings) + html(gapOf(side)),
                         html(side.tools)});
    std::string body = concat("<p><b>", html(describeFirstWith(comparison, check)), "</b>\n",
                              htmlTable({"Side", "Lines", "Variables", "At the end", "Tools"}, rows));
    for (std::size_t at = 0; at < comparison.differences.size(); ++at) {
        const Difference& each = comparison.differences[at];
        rows.clear();
        for (const auto& [instance, coverage] : each.variables)
            rows += htmlRow({html(describe(instance)), htmlShare(coverage[0]), htmlShare(coverage[1])});
        const std::string findings = htmlOf(each.came, "came") + htmlOf(each.went, "went");
        body += concat(
            "<h2>From ", html(comparison.sides[at].label), " to ", html(comparison.sides[at + 1].label), "</h2>\n",
            findings.empty() ? "<p>The findings are the same.\n" : htmlTable({"", "Severity", "Finding"}, findings),
            each.linesLost.empty() ? "" : "<p>Lines lost: " + html(describe(each.linesLost)),
            each.linesGained.empty() ? "" : "<p>Lines gained: " + html(describe(each.linesGained)),
            rows.empty() ? "" : htmlTable({"Variable", "Before", "After"}, rows));
    }
    return htmlPage("Comparison of " + comparison.input, body);
}

std::string nameOf(const ShaderDrop& shader) {
    return concat(shader.input, shader.permutation.empty() ? "" : concat(" [", shader.permutation, ']'),
                  shader.permutations > 1 ? concat(", the worst of ", shader.permutations, " permutations; ",
                                                   shader.regressedPermutations, " regressed")
                                          : "");
}

std::string troubleOf(const ShaderDrop& shader, const TreeComparison& tree) {
    const std::size_t side = shader.errors[1].empty() ? 0 : 1;
    if (shader.errors.at(side).empty())
        return shader.notInspected.empty() ? "" : "not inspected: " + shader.notInspected;
    return concat("failed with ", shader.errors[1 - side].empty() ? tree.labels.at(side) : "both", ": ",
                  shader.errors.at(side));
}

} // namespace

std::string describeFirstWith(const Comparison& comparison, const std::string& check) {
    const Index first = comparison.firstWith(check);
    if (check.empty())
        return {};
    return first == kNone ? concat("None has ", check, '.')
                          : concat("The first with ", check, " is ", comparison.sides[first].label, '.');
}

std::string comparisonReport(const Comparison& comparison, std::string_view format, const std::string& check) {
    if (format != "text")
        return format == "json" ? asJson(comparison, check) : asHtml(comparison, check);
    std::string text = onOneLine(comparison.input) + '\n';
    for (const ComparedSide& side : comparison.sides)
        text += concat("  ", onOneLine(side.label), ": ", describe(side.covered), "; ", countsOf(side.findings),
                       " at the end", gapOf(side), '\n');
    for (std::size_t at = 0; at < comparison.differences.size(); ++at) {
        const Difference& each = comparison.differences[at];
        std::vector<std::string> variables;
        for (const auto& [instance, coverage] : each.variables)
            variables.push_back(
                concat("  ", describe(instance), ": ", percent(coverage[0]), " to ", percent(coverage[1]), '\n'));
        const std::string changes =
            concat(textOf(each.came, "came"), textOf(each.went, "went"),
                   wrapped(each.linesLost.empty() ? "" : "lines lost: " + describe(each.linesLost), "  "),
                   wrapped(each.linesGained.empty() ? "" : "lines gained: " + describe(each.linesGained), "  "),
                   abridged(variables));
        text += concat("\nFrom ", comparison.sides[at].label, " to ", comparison.sides[at + 1].label, ":\n",
                       changes.empty() ? "  no change\n" : changes);
    }
    return printable(text + (check.empty() ? "" : concat('\n', describeFirstWith(comparison, check), '\n')));
}

std::string comparisonReport(const TreeComparison& tree, const std::vector<LeftOut>& leftOut, std::string_view format) {
    const auto regressed =
        std::ranges::count_if(tree.shaders, [](const ShaderDrop& each) { return each.regressedPermutations > 0; });
    const std::string verdict =
        concat(regressed, " of ", counted(count(tree.shaders), "shader"), " regressed (",
               counted(tree.modules, "module"), " compared).", tree.complete ? "" : " The run was interrupted.");
    Json sides = Json::array();
    Json shaders = Json::array();
    std::string text = verdict + '\n';
    std::string totals;
    std::string rows;
    for (std::size_t side = 0; side < 2; ++side) {
        sides.push_back({{"label", tree.labels.at(side)}});
        sides.back().update(coveredJson(tree.covered.at(side)));
        text += concat("  ", tree.labels.at(side), ": ", describe(tree.covered.at(side)), '\n');
        totals += htmlRow({html(tree.labels.at(side)), htmlShare(tree.covered.at(side).lines.value()),
                           htmlShare(tree.covered.at(side).variables.value())});
    }
    for (const ShaderDrop& shader : tree.shaders) {
        const std::string trouble = troubleOf(shader, tree);
        const auto& [before, after] = shader.covered;
        shaders.push_back({{"input", shader.input},
                           {"permutation", orNull(shader.permutation)},
                           {"permutations", shader.permutations},
                           {"regressed_permutations", shader.regressedPermutations},
                           {"drop", std::round(shader.drop * 100) / 100},
                           {"before", coveredJson(before)},
                           {"after", coveredJson(after)},
                           {"error", orNull(trouble)},
                           {"came", findingsJson(shader.came)}});
        if (shader.regressedPermutations > 0 || !trouble.empty())
            text +=
                concat('\n', onOneLine(nameOf(shader)), "\n  ",
                       trouble.empty() ? concat("before: ", describe(before), "; after: ", describe(after)) : trouble,
                       '\n', textOf(shader.came, "came"));
        const std::string findings =
            shader.came.empty() ? ""
                                : concat("<details><summary>", counted(count(shader.came), "new finding"),
                                         "</summary><table>", htmlOf(shader.came, "came"), "</table></details>");
        rows += htmlRow({html(nameOf(shader)) + findings + (trouble.empty() ? "" : "<p class=error>" + html(trouble)),
                         htmlShare(before.lines.value()), htmlShare(after.lines.value()),
                         htmlShare(before.variables.value()), htmlShare(after.variables.value())});
    }
    std::string footer;
    for (const std::string& sentence : describeLeftOut(leftOut)) {
        text += '\n' + wrapped(sentence, "");
        footer += concat("<p class=muted>", html(sentence), '\n');
    }
    if (format == "json")
        return serialise({{"schema", kSchemaVersion},
                          {"complete", tree.complete},
                          {"sides", sides},
                          {"shaders", shaders},
                          {"left_out", leftOutJson(leftOut)}});
    return format == "text"
               ? printable(text)
               : htmlPage(
                     concat("From ", tree.labels[0], " to ", tree.labels[1]),
                     concat("<p><b>", html(verdict), "</b>\n", htmlTable({"Toolchain", "Lines", "Variables"}, totals),
                            "<h2>Shaders, the worst first</h2>\n",
                            htmlTable({"Shader", "Lines before", "after", "Variables before", "after"}, rows), footer));
}

} // namespace passlens
