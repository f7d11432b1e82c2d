// SARIF 2.1.0.
#include "core/analysis/finding_match.h"
#include "core/report/check_manual.h"
#include "core/report/json_writer.h"
#include "core/report/report_series.h"
#include "core/report/summary.h"

namespace passlens {
namespace {

/// SARIF reads braces as placeholders, and brackets before a parenthesis as a link.
Json messageOf(std::string_view text) {
    const bool looksLikeLink = contains(text, "](");
    std::string escaped;
    for (const char character : text) {
        if (character == '{' || character == '}')
            escaped += character;
        else if (looksLikeLink && (character == '[' || character == ']' || character == '\\'))
            escaped += '\\';
        escaped += character;
    }
    return {{"text", escaped}};
}

Json locationOf(const std::string& file, std::uint32_t line) {
    const std::string path = normalPath(file);
    const bool hasDrive = path.size() > 2 && path[1] == ':';
    const std::string uri = hasDrive ? concat("file:///", path.substr(0, 2), percentEncoded(path.substr(2)))
                                     : concat(path.starts_with('/') ? "file://" : "", percentEncoded(path));
    Json place{{"artifactLocation", {{"uri", uri}}}};
    // Columns are left out: ours count bytes, and SARIF's count characters.
    if (line != 0)
        place["region"] = {{"startLine", line}};
    return {{"physicalLocation", place}};
}

Json ruleOf(const Check& check) {
    const CheckManual manual = manualOf(check.id);
    return {{"id", check.id},
            {"shortDescription", {{"text", check.expectation}}},
            {"fullDescription", {{"text", manual.description}}},
            {"help", {{"text", manual.plainText}, {"markdown", manual.markdown}}}};
}

} // namespace

std::string percentEncoded(std::string_view path) {
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    std::string encoded;
    for (const char character : path) {
        const auto byte = static_cast<unsigned char>(character);
        encoded += (byte < 128 && std::isalnum(byte) != 0) || contains("/._-", {&character, 1})
                       ? std::string(1, character)
                       : concat('%', kDigits[byte >> 4U], kDigits[byte & 15U]);
    }
    return encoded;
}

std::string sarifOpening() {
    Json rules = Json::array();
    for (const Check& check : allChecks())
        rules.push_back(ruleOf(check));
    return concat(
        R"({"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "version": "2.1.0", "runs": [{"tool": )",
        serialise({{"driver", {{"name", "PassLens"}, {"version", PASSLENS_VERSION}, {"rules", rules}}}}),
        ", \"results\": [\n");
}

std::string sarifResults(const Trace& trace) {
    std::vector<std::string> results;
    for (const Finding& finding : trace.findings) {
        const SourceFile* source = trace.source(finding.file);
        std::string file = finding.file.empty() ? trace.info.input : finding.file;
        if (source != nullptr && !source->diskPath.empty())
            file = source->diskPath;
        Json result{
            {"ruleId", finding.check},
            {"level", nameOf(finding.severity)},
            {"message", messageOf(concat(finding.message, "; ", blameFor(finding, trace), ". ", finding.consequence))},
            {"locations", Json::array({locationOf(file, finding.line)})},
            {"partialFingerprints", {{"passlens/v1", fingerprintOf(finding)}}},
            {"properties",
             {{"input", trace.info.input},
              {"permutation", orNull(trace.info.permutation)},
              {"stage", finding.stage},
              {"pass", finding.pass}}}};
        if (trace.knownFindings)
            result["baselineState"] = finding.isKnown ? "unchanged" : "new";
        results.push_back(serialise(result));
    }
    return join(results, ",");
}

std::string sarifEnding(const std::vector<Digest>& digests, const SeriesOutcome& outcome) {
    Json notifications = Json::array();
    const auto notify = [&notifications](const char* level, const std::string& text) {
        notifications.push_back({{"level", level}, {"message", messageOf(text)}});
    };
    for (const Digest& digest : digests)
        if (!digest.notInspected.empty())
            notify("error", digest.isReadable ? concat(digest.name, " was not inspected in full: ", digest.notInspected)
                                              : digest.notInspected);
    if (!outcome.isComplete)
        notify("error", "The run was interrupted, so some shaders are missing.");
    const bool hasSucceeded = notifications.empty();
    for (const std::string& sentence : describeLeftOut(outcome.leftOut))
        notify("note", sentence);
    // Code scanning lets one upload replace another unless their categories, the part before the last slash, differ.
    const std::string category =
        outcome.shard.empty()
            ? ""
            : concat(", \"automationDetails\": ", serialise({{"id", concat("passlens/shard/", outcome.shard, '/')}}));
    return concat("], \"invocations\": [",
                  serialise({{"executionSuccessful", hasSucceeded}, {"toolExecutionNotifications", notifications}}),
                  ']', category, "}]}\n");
}

} // namespace passlens
