#include "core/report/report_series.h"

#include "core/report/html_report.h"
#include "core/report/json_writer.h"
#include "core/report/markup.h"
#include "core/report/summary.h"

#include <algorithm>

namespace passlens {
namespace {

constexpr std::string_view kInterrupted = "Incomplete: the run was interrupted, so some shaders are missing.";

} // namespace

Index Digest::causesOf(Severity severity) const {
    return static_cast<Index>(std::ranges::count(causes, severity, &Cause::severity));
}

Digest digestOf(const std::string& name, const Trace& trace) {
    const Stage& last = trace.stages[trace.lastStageIndex()];
    Digest digest{name, verdictOf(trace), true, whyNotInspected(trace), {}, last.lineCoverage, last.variableCoverage};
    for (const FindingGroup& group : trace.groups) {
        const Finding& finding = trace.findings[group.findings.front()];
        digest.causes.push_back(
            {group.severity, finding.check, finding.isMisreading() ? "the debugger" : finding.pass, finding.message});
    }
    return digest;
}

std::vector<std::string> describeLeftOut(const std::vector<LeftOut>& leftOut) {
    constexpr Index kMostNamed = 20;
    std::map<std::string, std::vector<std::string>> pathsByReason;
    for (const LeftOut& each : leftOut)
        pathsByReason[each.reason].push_back(each.path);
    std::vector<std::string> sentences;
    for (auto& [reason, paths] : pathsByReason) {
        const Index more = count(paths) - kMostNamed;
        paths.resize(std::min(count(paths), kMostNamed));
        sentences.push_back(concat("Left out, because ", reason, ": ", join(paths, ", "),
                                   more > 0 ? concat(" and ", more, " more, which --format json lists") : "", '.'));
    }
    return sentences;
}

ReportSeries::ReportSeries(std::string_view format, bool isSeveral, bool everyFinding, std::string pageFolder)
    : format_(static_cast<Format>(std::ranges::find(kFormatNames, format) - kFormatNames.begin())),
      isSeveral_(isSeveral), everyFinding_(everyFinding), pageFolder_(std::move(pageFolder)) {}

std::string ReportSeries::pieceOf(const Inspection& inspection) const {
    switch (format_) {
    case Format::Json:
        return jsonReport(inspection.trace);
    case Format::Html:
        return htmlReport(inspection);
    case Format::Markdown:
        return markdownReport(inspection.trace);
    case Format::Sarif:
        return sarifResults(inspection.trace);
    default:
        return textReport(inspection.trace, everyFinding_);
    }
}

std::string ReportSeries::pieceOf(const UnreadableInput& input) const {
    switch (format_) {
    case Format::Json:
        return jsonReport(input);
    case Format::Html:
        return htmlPage("Debug info of " + input.input,
                        concat("<p class=error><b>Not read:</b> ", html(input.error.message), '\n'));
    case Format::Markdown:
        return concat("## Debug info of ", markdown(input.input), "\n\n**Not read:** ", markdown(input.error.message),
                      '\n');
    case Format::Sarif:
        return {};
    default:
        return printable(concat("Not read: ", onOneLine(input.error.message), '\n'));
    }
}

std::string ReportSeries::opening() const {
    if (format_ == Format::Sarif)
        return sarifOpening();
    return format_ == Format::Json && isSeveral_ ? concat("{\"schema\": ", kSchemaVersion, ", \"reports\": [\n") : "";
}

std::string ReportSeries::add(const std::string& piece, Digest digest) {
    if (hasPages() || !digest.notInspected.empty())
        digests_.push_back(std::move(digest));
    if (piece.empty() || hasPages())
        return {};
    const char* const separator = format_ == Format::Json || format_ == Format::Sarif ? "," : "\n";
    return std::exchange(hasPiece_, true) ? separator + piece : piece;
}

std::string ReportSeries::ending(const SeriesOutcome& outcome) const {
    if (format_ == Format::Sarif)
        return sarifEnding(digests_, outcome);
    if (!isSeveral_)
        return {};
    if (format_ == Format::Json)
        return concat("], \"left_out\": ", trimmed(serialise(leftOutJson(outcome.leftOut))),
                      ", \"complete\": ", outcome.isComplete ? "true" : "false", "}\n");
    if (format_ == Format::Html)
        return index(outcome);
    std::vector<std::string> sentences = describeLeftOut(outcome.leftOut);
    if (!outcome.isComplete)
        sentences.emplace_back(kInterrupted);
    std::string text;
    for (const std::string& sentence : sentences)
        text += '\n' + (format_ == Format::Markdown ? markdown(sentence) + '\n' : printable(wrapped(sentence, "")));
    return text;
}

std::string ReportSeries::pageOf(std::size_t position) const {
    constexpr std::size_t kLongestName = 60;
    std::string name(fileName(digests_[position].name).substr(0, kLongestName));
    std::ranges::replace_if(name, [](unsigned char each) { return std::isalnum(each) == 0 && each != '.'; }, '_');
    return concat(pageFolder_, '/', position + 1, '-', name, ".html");
}

std::string ReportSeries::lastPage() const {
    return pageOf(digests_.size() - 1);
}

std::string ReportSeries::index(const SeriesOutcome& outcome) const {
    struct Shared {
        std::string example;
        std::vector<std::string> links;
    };
    std::map<std::tuple<Severity, std::string, std::string>, Shared> byCause;
    std::string shaders;
    std::string failures;
    for (std::size_t position = 0; position < digests_.size(); ++position) {
        const Digest& digest = digests_[position];
        const auto link = [&](const std::string& anchor) {
            return concat("<a href='", percentEncoded(pageOf(position)), anchor, "'>", html(digest.name), "</a>");
        };
        for (Index group = 0; group < count(digest.causes); ++group) {
            const Digest::Cause& cause = digest.causes[group];
            Shared& shared = byCause[{cause.severity, cause.check, cause.pass}];
            shared.example = shared.links.empty() ? cause.message : shared.example;
            const auto isSame = [&](const Digest::Cause& other) {
                return other.severity == cause.severity && other.check == cause.check && other.pass == cause.pass;
            };
            if (std::none_of(digest.causes.begin(), digest.causes.begin() + group, isSame))
                shared.links.push_back(link(concat("#finding-", group)));
        }
        if (digest.isReadable)
            shaders +=
                htmlRow({link({}), concat(digest.causesOf(Severity::Error)), concat(digest.causesOf(Severity::Warning)),
                         htmlShare(digest.lineCoverage), htmlShare(digest.variableCoverage)});
        if (!digest.notInspected.empty())
            failures += htmlRow({html(digest.name), html(digest.notInspected)});
    }
    std::vector<std::pair<std::pair<Severity, Index>, std::string>> causes;
    for (const auto& [key, shared] : byCause) {
        const auto& [severity, check, pass] = key;
        causes.push_back({{severity, -count(shared.links)},
                          concat("<details><summary>", htmlSeverity(severity), " <b>", html(check), "</b> at <b>",
                                 html(pass), "</b>, in ", counted(count(shared.links), "shader"),
                                 " <span class=muted>such as: ", html(shared.example), "</span></summary><p>",
                                 join(shared.links, "<br>"), "</details>\n")});
    }
    std::ranges::sort(causes);
    std::string body = concat(outcome.isComplete ? "" : concat("<p class=warning><b>", kInterrupted, "</b>\n"),
                              "<h2>Findings by cause</h2>\n", causes.empty() ? "<p>None.\n" : "");
    for (const auto& [order, text] : causes)
        body += text;
    std::string leftOut;
    for (const LeftOut& each : outcome.leftOut)
        leftOut += htmlRow({html(each.path), html(each.reason)});
    return htmlPage(
        concat("Debug info of ", counted(count(digests_), "shader")),
        concat(body, failures.empty() ? "" : "<h2>Not inspected</h2>\n" + htmlTable({"Shader", "Why"}, failures),
               "<h2>Shaders</h2>\n", htmlTable({"Shader", "Errors", "Warnings", "Lines", "Variables"}, shaders),
               leftOut.empty() ? "" : "<h2>Left out</h2>\n" + htmlTable({"File", "Why"}, leftOut)));
}

} // namespace passlens
