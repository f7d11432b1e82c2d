#include "core/batch/baseline_file.h"

#include "core/analysis/finding_match.h"
#include "core/checks/check.h"
#include "core/report/json_writer.h"
#include "core/report/summary.h"
#include "core/support/files.h"
#include "core/support/json_text.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace passlens::batch {
namespace {

using nlohmann::json;

constexpr std::string_view kFormat = "passlens-baseline";
constexpr Index kMostAlike = 100'000;

constexpr std::array kShaderKeys{
    std::pair(&RunInfo::input, "input"),   std::pair(&RunInfo::permutation, "permutation"),
    std::pair(&RunInfo::entry, "entry"),   std::pair(&RunInfo::profile, "profile"),
    std::pair(&RunInfo::target, "target"), std::pair(&RunInfo::targetEnvironment, "target_env")};
constexpr std::array kShaderLists{std::pair(&RunInfo::defines, "defines"),
                                  std::pair(&RunInfo::compilerArguments, "arguments")};

[[noreturn]] void refuse(const std::string& cause) {
    throw json::other_error::create(0, cause, nullptr);
}

template <typename T>
T fieldOf(const json& object, const char* key) {
    return object.contains(key) && !object[key].is_null() ? object[key].get<T>() : T{};
}

Index wholeNumberOf(const json& value, Index most = std::numeric_limits<Index>::max()) {
    const double number = value.is_null() ? 0 : value.get<double>();
    if (number < 0 || number > most || number != std::floor(number))
        refuse(concat(value.dump(), " is no whole number from 0 to ", most));
    return static_cast<Index>(number);
}

Finding findingOf(const json& entry) {
    Finding finding;
    constexpr std::array kSeverities{Severity::Error, Severity::Warning, Severity::Note};
    const auto* const severity = std::ranges::find(kSeverities, entry.at("severity").get<std::string>(),
                                                   [](Severity each) { return nameOf(each); });
    if (severity == kSeverities.end())
        refuse(entry["severity"].dump() + " is no severity");
    finding.severity = *severity;
    for (const auto& [member, key] : {std::pair(&Finding::check, "check"),
                                      {&Finding::pass, "pass"},
                                      {&Finding::file, "file"},
                                      {&Finding::function, "function"},
                                      {&Finding::variable, "variable"},
                                      {&Finding::inlinedAt, "inlined_at"},
                                      {&Finding::message, "message"}})
        finding.*member = fieldOf<std::string>(entry, key);
    finding.line = wholeNumberOf(fieldOf<json>(entry, "line"));
    finding.stageIndex = finding.pass == kInputPass ? 0 : 1;
    return finding;
}

/// An entry of a report is one finding. One of a short baseline has a `count`, or one for each of its `variables`.
void addFindings(const json& entry, std::vector<Finding>& findings) {
    Finding finding = findingOf(entry);
    auto counts = fieldOf<std::map<std::string, json>>(entry, "variables");
    if (!entry.contains("variables"))
        counts[finding.variable] = entry.contains("count") ? entry["count"] : json(1);
    for (const auto& [variable, number] : counts) {
        finding.variable = variable;
        findings.insert(findings.end(), wholeNumberOf(number, kMostAlike), finding);
    }
}

BaselineFile::Shader shaderOf(const json& entry, Index checksRevision) {
    BaselineFile::Shader shader;
    for (const auto& [member, key] : kShaderKeys)
        shader.info.*member = fieldOf<std::string>(entry, key);
    for (const auto& [member, key] : kShaderLists)
        shader.info.*member = fieldOf<std::vector<std::string>>(entry, key);
    shader.info.input = entry.at("input").get<std::string>();
    shader.isReadable = !entry.contains("error");
    shader.checksRevision = std::max({wholeNumberOf(fieldOf<json>(entry, "checks_revision")), checksRevision, 1});
    for (const json& each : entry.at("findings").get_ref<const json::array_t&>())
        addFindings(each, shader.findings);
    return shader;
}

AcceptedCauses acceptedIn(const json& file) {
    AcceptedCauses causes;
    for (const json& entry : fieldOf<json::array_t>(file, "accepted")) {
        // A misspelt "pass" would accept every pass.
        for (const auto& [key, value] : entry.get_ref<const json::object_t&>())
            if (key != "check" && key != "pass" && key != "reason")
                refuse(concat(R"(an accepted cause has "check", "pass" and "reason", but no ")", key, '"'));
        causes.push_back({entry.at("check").get<std::string>(), fieldOf<std::string>(entry, "pass"),
                          fieldOf<std::string>(entry, "reason")});
        if (findCheck(causes.back().check) == nullptr)
            refuse(entry["check"].dump() + " is no check");
    }
    return causes;
}

/// With a space after each colon and comma.
std::string onALine(const Json& value) {
    if (!value.is_structured())
        return std::string(trimmed(serialise(value)));
    std::vector<std::string> parts;
    for (const auto& [key, each] : value.items())
        parts.push_back(value.is_object() ? concat(onALine(key), ": ", onALine(each)) : onALine(each));
    return value.is_object() ? concat('{', join(parts, ", "), '}') : concat('[', join(parts, ", "), ']');
}

std::string listOf(const std::vector<std::string>& lines, const std::string& indent) {
    return lines.empty() ? "[]" : concat("[\n  ", indent, join(lines, ",\n  " + indent), '\n', indent, ']');
}

/// Matching ignores numbers, and tells "1 byte" from a word by the digit ahead of it, so one digit stays.
std::string withoutNumbers(const std::string& message) {
    return QString::fromStdString(message).replace(QRegularExpression("[0-9]+"), "0").toStdString();
}

Json withoutEmpty(std::initializer_list<std::pair<const char*, std::string>> fields) {
    Json object = Json::object();
    for (const auto& [key, text] : fields)
        if (!text.empty())
            object[key] = text;
    return object;
}

} // namespace

bool isAccepted(const Finding& finding, const AcceptedCauses& causes) {
    return std::ranges::any_of(causes, [&](const AcceptedCause& cause) {
        return cause.check == finding.check && (cause.pass.empty() || cause.pass == passToBlame(finding));
    });
}

BaselineFile parseBaseline(const std::string& path, std::string_view bytes) try {
    const json file = parseJson(decodeText(bytes));
    const bool isShort = file.contains("format") && file["format"] == kFormat;
    if (const char* const key = isShort ? "version" : "schema"; wholeNumberOf(fieldOf<json>(file, key)) > 1)
        throw UserError(path,
                        concat("its ", key, " is ", file[key].dump(), ", from a newer PassLens; this one reads 1"));
    const char* const list = isShort ? "shaders" : "reports";
    if (!isShort && !file.contains(list))
        return {{}, {shaderOf(file, 1)}};
    BaselineFile baseline{acceptedIn(file), {}};
    for (const json& entry : file.at(list).get_ref<const json::array_t&>())
        baseline.shaders.push_back(shaderOf(entry, isShort ? wholeNumberOf(file.at("checks_revision")) : 1));
    return baseline;
} catch (const json::exception& error) {
    throw UserError(path, concat("this is not a baseline, nor a report from --format json: ", causeOf(error)));
}

AcceptedCauses causesToAccept(const std::string& output, const AcceptedCauses& inherited,
                              const std::vector<std::string>& asked) {
    // The old file is replaced on purpose, so it is no input; but what a reviewer wrote in it must not be lost.
    const std::string old = isFile(output) ? peekBytes(output) : "";
    AcceptedCauses all = trimmed(old).empty() ? AcceptedCauses{} : parseBaseline(output, old).accepted;
    all.insert(all.end(), inherited.begin(), inherited.end());
    for (const std::string& cause : asked) {
        const std::size_t colon = cause.find(':');
        all.push_back({cause.substr(0, colon), colon == std::string::npos ? "" : cause.substr(colon + 1), {}});
        if (findCheck(all.back().check) == nullptr)
            throw UserError("--accept", concat('\'', all.back().check, "' is no check"));
    }
    AcceptedCauses distinct;
    for (const AcceptedCause& cause : all)
        if (std::ranges::none_of(distinct, [&](const AcceptedCause& earlier) {
                return earlier.check == cause.check && earlier.pass == cause.pass;
            }))
            distinct.push_back(cause);
    return distinct;
}

std::string baselineEntry(const Trace& trace, const AcceptedCauses& accepted) {
    struct Alike {
        Json fields;
        std::map<std::string, Index> counts; ///< By variable.
    };
    std::map<std::tuple<Severity, std::string, std::string, bool>, Alike> byKind;
    for (Finding finding : trace.findings) {
        if (isAccepted(finding, accepted))
            continue;
        const std::string variable = std::exchange(finding.variable, finding.variable.empty() ? "" : "any");
        Alike& alike = byKind[{finding.severity, fingerprintOf(finding), finding.pass, variable.empty()}];
        if (alike.counts.empty())
            alike.fields = withoutEmpty(
                {{"severity", std::string(nameOf(finding.severity))},
                 {"check", finding.check},
                 {"pass", finding.pass},
                 {"file", std::string(fileName(finding.file))},
                 {"function", finding.function},
                 {"message", variable.empty() && finding.function.empty() ? withoutNumbers(finding.message) : ""}});
        ++alike.counts[variable];
    }
    std::vector<std::string> lines;
    for (auto& [kind, alike] : byKind) {
        if (const auto& [variable, number] = *alike.counts.begin(); variable.empty())
            alike.fields["count"] = number;
        else
            alike.fields["variables"] = alike.counts;
        lines.push_back(onALine(alike.fields));
    }
    Json shader;
    for (const auto& [member, key] : kShaderKeys)
        if (!(trace.info.*member).empty())
            shader[key] = trace.info.*member;
    for (const auto& [member, key] : kShaderLists)
        if (!(trace.info.*member).empty())
            shader[key] = trace.info.*member;
    const std::string identity = onALine(shader);
    return concat(identity.substr(0, identity.size() - 1), ", \"findings\": ", listOf(lines, "    "), '}');
}

std::string baselineText(const AcceptedCauses& accepted, const std::vector<std::string>& entries) {
    std::vector<std::string> causes;
    for (const AcceptedCause& cause : accepted) {
        Json fields = withoutEmpty({{"check", cause.check}, {"pass", cause.pass}});
        fields["reason"] = cause.reason;
        causes.push_back(onALine(fields));
    }
    return concat("{\n  \"format\": \"", kFormat, R"(", "version": 1, "checks_revision": )", kChecksRevision,
                  ",\n  \"accepted\": ", listOf(causes, "  "), ",\n  \"shaders\": ", listOf(entries, "  "), "\n}\n");
}

} // namespace passlens::batch
