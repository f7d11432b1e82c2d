#include "core/report/report_series.h"

#include "core/report/batch_summary.h"
#include "core/report/html_report.h"
#include "core/report/json_writer.h"
#include "core/report/markup.h"

#include <algorithm>

namespace passlens {
namespace {

constexpr std::string_view kInterrupted = "Incomplete: the run was interrupted, so some shaders are missing.";

} // namespace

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
    digests_.push_back(std::move(digest));
    if (piece.empty() || hasPages())
        return {};
    if (format_ == Format::Json || format_ == Format::Sarif)
        return std::exchange(hasPiece_, true) ? ',' + piece : piece;
    if (!isSeveral_)
        return piece;
    heldBack_ += '\n' + piece;
    return {};
}

std::string ReportSeries::ending(const SeriesOutcome& outcome) const {
    if (format_ == Format::Sarif)
        return sarifEnding(digests_, outcome);
    if (!isSeveral_)
        return {};
    if (format_ == Format::Json)
        return concat("], \"causes\": ", jsonSummary(digests_),
                      ", \"left_out\": ", trimmed(serialise(leftOutJson(outcome.leftOut))),
                      ", \"complete\": ", outcome.isComplete ? "true" : "false", "}\n");
    if (format_ == Format::Html)
        return index(outcome);
    std::vector<std::string> sentences = describeLeftOut(outcome.leftOut);
    if (!outcome.isComplete)
        sentences.emplace_back(kInterrupted);
    std::string text = (format_ == Format::Markdown ? markdownSummary(digests_) : textSummary(digests_)) + heldBack_;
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
    const auto link = [this](std::size_t position, const std::string& anchor) {
        return concat("<a href='", percentEncoded(pageOf(position)), anchor, "'>", html(digests_[position].name),
                      "</a>");
    };
    std::string shaders;
    std::string failures;
    for (std::size_t position = 0; position < digests_.size(); ++position) {
        const Digest& digest = digests_[position];
        if (digest.isReadable)
            shaders += htmlRow({link(position, {}), concat(digest.groupsOf(Severity::Error)),
                                concat(digest.groupsOf(Severity::Warning)), htmlShare(digest.lineCoverage),
                                htmlShare(digest.variableCoverage)});
        if (!digest.notInspected.empty())
            failures += htmlRow({html(digest.name), html(digest.notInspected)});
    }
    const std::string body = concat(outcome.isComplete ? "" : concat("<p class=warning><b>", kInterrupted, "</b>\n"),
                                    htmlSummary(digests_, [&](const Cause::Occurrence& at) {
                                        return link(at.digest, concat("#finding-", at.group));
                                    }));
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
