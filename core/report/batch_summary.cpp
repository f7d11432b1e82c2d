#include "core/report/batch_summary.h"

#include "core/report/html_report.h"
#include "core/report/json_writer.h"
#include "core/report/known_faults.h"
#include "core/report/markup.h"

#include <algorithm>

namespace passlens {
namespace {

std::string exampleOf(const Cause& cause) {
    return concat("Such as ", cause.example.place, ": ", cause.example.message, '.');
}

std::string adviceOn(const Cause& cause) {
    return concat("What to do: ", cause.remedy(),
                  cause.example.knownFault == nullptr ? "" : ' ' + referenceTo(*cause.example.knownFault));
}

/// `heading` comes before the first cause of each kind of loss.
std::string listOf(const std::vector<Cause>& causes, const std::function<std::string(std::string_view)>& heading,
                   const std::function<std::string(const Cause&)>& entry) {
    std::string text;
    for (std::optional<Loss> previous; const Cause& cause : causes) {
        if (std::exchange(previous, cause.example.loss) != cause.example.loss)
            text += heading(describe(cause.example.loss));
        text += entry(cause);
    }
    return text;
}

} // namespace

std::string batchVerdict(const std::vector<Digest>& digests, const std::vector<Cause>& causes) {
    Index findings = 0;
    for (const Cause& cause : causes)
        findings += cause.findings;
    const auto gaps = std::ranges::count_if(digests, [](const Digest& each) { return !each.notInspected.empty(); });
    return concat(counted(count(digests), "shader"), gaps == 0 ? "" : concat(", ", gaps, " not inspected in full"),
                  ": ",
                  causes.empty() ? "nothing to report"
                                 : concat(counted(findings, "finding"), " from ", counted(count(causes), "cause")),
                  causes.empty() && gaps > 0 ? " in what could be inspected." : ".");
}

std::string textSummary(const std::vector<Digest>& digests) {
    const std::vector<Cause> causes = rankedCauses(digests);
    const auto entry = [](const Cause& cause) {
        const std::string headline = wrapped(concat(nameOf(cause.example.severity), ": ", cause.headline()), "  ");
        if (cause.example.loss == Loss::None)
            return headline + wrapped(exampleOf(cause), "    ");
        return concat(headline, wrapped(exampleOf(cause), "    "), wrapped(adviceOn(cause), "    "));
    };
    return printable(concat(batchVerdict(digests, causes), '\n',
                            listOf(causes, [](std::string_view loss) { return concat('\n', loss, ":\n"); }, entry)));
}

std::string markdownSummary(const std::vector<Digest>& digests) {
    const std::vector<Cause> causes = rankedCauses(digests);
    const auto entry = [](const Cause& cause) {
        return concat("- **", nameOf(cause.example.severity), ": ", markdown(cause.headline()), ".** ",
                      markdown(exampleOf(cause)), ' ', adviceOn(cause), '\n');
    };
    return concat("## Causes\n\n**", batchVerdict(digests, causes), "**\n",
                  listOf(causes, [](std::string_view loss) { return concat("\n### ", loss, "\n\n"); }, entry));
}

std::string jsonSummary(const std::vector<Digest>& digests) {
    Json list = Json::array();
    for (const Cause& cause : rankedCauses(digests)) {
        const Digest::Group& example = cause.example;
        Json reports = Json::array();
        for (const Cause::Occurrence& each : cause.shaders)
            reports.push_back(each.digest);
        list.push_back({{"check", example.check},
                        {"pass", example.pass},
                        {"severity", nameOf(example.severity)},
                        {"loss", nameOf(example.loss)},
                        {"shaders", cause.shaders.size()},
                        {"findings", cause.findings},
                        {"example", concat(example.place, ": ", example.message)},
                        {"remedy", cause.remedy()},
                        {"known_fault", example.knownFault == nullptr ? Json() : Json(example.knownFault->id)},
                        {"reports", std::move(reports)}});
    }
    return std::string(trimmed(serialise(list)));
}

std::string htmlSummary(const std::vector<Digest>& digests,
                        const std::function<std::string(const Cause::Occurrence&)>& linkTo) {
    const std::vector<Cause> causes = rankedCauses(digests);
    const auto entry = [&](const Cause& cause) {
        std::vector<std::string> links;
        std::ranges::transform(cause.shaders, std::back_inserter(links), linkTo);
        return concat("<details><summary>", htmlSeverity(cause.example.severity), " <b>", html(cause.headline()),
                      "</b><br><span class=muted>", html(exampleOf(cause)), "</span><br>", html(adviceOn(cause)),
                      "</summary><p>", join(links, "<br>"), "</details>\n");
    };
    return concat("<h2>Findings by cause</h2>\n<p><b>", batchVerdict(digests, causes), "</b>\n",
                  listOf(causes, [](std::string_view loss) { return concat("<h3>", loss, "</h3>\n"); }, entry));
}

} // namespace passlens
