#include "core/report/summary.h"

#include "core/report/markup.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace passlens {

namespace {

std::string comparisonVerdict(const Trace& trace) {
    const auto went =
        std::ranges::count_if(trace.findings, [](const Finding& finding) { return finding.healedAt.has_value(); });
    const Stage& before = trace.stages.front();
    const Stage& after = trace.stages.back();
    return concat("From ", before.pass, " to ", after.pass, ": ", counted(count(trace.findings) - went, "finding"),
                  " came and ", went, " went. Lines ", percent(before.lineCoverage), " to ",
                  percent(after.lineCoverage), ", variables ", percent(before.variableCoverage), " to ",
                  percent(after.variableCoverage), '.');
}

/// Empty if there is no error or warning.
std::string faultsOf(const Trace& trace) {
    if (trace.groups.empty() || trace.groups.front().severity == Severity::Note)
        return {};
    std::vector<std::string> counts;
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note})
        if (const auto number = std::ranges::count(trace.groups, severity, &FindingGroup::severity); number > 0)
            counts.push_back(counted(number, nameOf(severity)));
    const FindingGroup& worst = trace.groups.front();
    const bool several = std::ranges::count(trace.groups, worst.severity, &FindingGroup::severity) > 1;
    return concat(join(counts, ", "), ". The ", several ? "most serious" : nameOf(worst.severity), " is ",
                  blameFor(trace.findings[worst.findings.front()], trace), ".");
}

/// "Validated" is said only of a last stage that the validator accepts as it stands.
std::string validationOf(const Trace& trace) {
    const RunInfo& info = trace.info;
    if (!info.validator.ran())
        return {};
    const std::string validator = concat(info.validator.name, ' ', info.validator.version);
    const Snapshot& last = *trace.stages.back().snapshot;
    if (!last.validator.ran())
        return ", checked with the validator of " + validator;
    if (const auto defect = std::ranges::find_if(last.defects, &Defect::isValidators); defect != last.defects.end())
        return concat("; the validator of ", validator,
                      defect->kind == Defect::Kind::NeedsLaxerRules
                          ? " accepts it only with its options for laxer layouts or unlegalised code"
                          : " rejects it");
    return describe(info.validator) == describe(info.optimiser) ? ", which also validated it"
                                                                : ", validated by " + validator;
}

} // namespace

std::string verdictOf(const Trace& trace) {
    if (trace.info.isComparison)
        return comparisonVerdict(trace);
    const Index known = trace.knownFindings.value_or(0);
    const std::string gap = whyNotInspected(trace);
    std::vector<std::string> sentences;
    if (const std::string faults = faultsOf(trace); !faults.empty())
        sentences.push_back((known > 0 ? "New: " : "") + faults);
    if (!gap.empty() && trace.complete && trace.info.shortfall.kind == Shortfall::Kind::None)
        sentences.push_back(concat("No locals: ", gap, '.'));
    else if (!gap.empty())
        sentences.push_back(concat("Not inspected in full: ", gap, '.'));
    if (sentences.empty() && trace.groups.empty())
        sentences.emplace_back(known > 0 ? "No new findings." : "No faults found.");
    else if (sentences.empty())
        sentences.push_back(
            concat(known > 0 ? "No new faults; " : "No faults found; ", counted(count(trace.groups), "note"), '.'));
    if (known > 0)
        sentences.push_back(concat("The baseline has ", counted(known, "other"), '.'));
    if (const std::optional<Runs>& runs = trace.runs; runs && !runs->unreached.empty())
        sentences.push_back(runs->lines == 0 ? concat("No run reached ", counted(count(runs->unreached), "line"), '.')
                                             : concat("Runs reached ", runs->lines - count(runs->unreached), " of ",
                                                      counted(runs->lines, "line"), '.'));
    return join(sentences, " ");
}

std::string toolsOf(const Trace& trace) {
    const RunInfo& info = trace.info;
    if (info.isComparison)
        return "Coverage counts every line and variable that either side has at its first or last stage.";
    std::string text = info.kind == RunInfo::InputKind::Log ? "Read from saved stages" : "Loaded as it is";
    if (const std::string& producer = trace.stages.front().snapshot->provenance.producer; !producer.empty())
        text += concat(" (", producer, "'s output)");
    if (info.compiler.ran())
        text = "Compiled by " + describe(info.compiler);
    if (info.optimiser.ran())
        text += info.optimiser.name == info.compiler.name ? ", with its own passes"
                                                          : ", optimised by " + describe(info.optimiser);
    return concat(text, validationOf(trace), '.');
}

std::string nextStepOf(const Trace& trace) {
    if (trace.stages.size() > 1 || trace.info.isSaved || trace.info.optimiser.ran() ||
        trace.info.kind == RunInfo::InputKind::Log || trace.stages.front().snapshot->debugLevel == DebugLevel::None)
        return {};
    return concat("No pass was run. To run some on this module, add --passes optimize",
                  trace.info.canRecompile ? "; to rebuild it from its embedded source and see its own, add --recompile."
                                          : ".");
}

std::string passToBlame(const Finding& finding) {
    return finding.isMisreading() ? "debugger" : finding.pass;
}

std::string healingOf(const Finding& finding, const Trace& trace) {
    return finding.healedAt ? concat("gone from stage ", trace.stages[*finding.healedAt].number) : "";
}

std::vector<std::string> skippedChecksOf(const Trace& trace) {
    std::map<std::string, std::vector<std::string>> checksByReason;
    for (const SkippedCheck& skipped : trace.skippedChecks)
        checksByReason[skipped.reason].push_back(skipped.check);
    std::vector<std::string> sentences;
    sentences.reserve(checksByReason.size());
    for (const auto& [reason, checks] : checksByReason)
        sentences.push_back(concat("Not checked, because ", reason, ": ", join(checks, ", "), "."));
    return sentences;
}

std::string reachOf(const Trace& trace) {
    constexpr std::size_t kMostLines = 40;
    if (!trace.runs)
        return {};
    std::vector<std::string> seeds;
    for (const std::uint32_t seed : trace.runs->seeds)
        seeds.push_back(concat(seed));
    const std::vector<Place>& unreached = trace.runs->unreached;
    std::vector<std::string> lines;
    for (std::size_t at = 0; at < std::min(unreached.size(), kMostLines); ++at)
        lines.push_back(concat(
            at > 0 && unreached[at].file == unreached[at - 1].file ? "" : concat(fileName(unreached[at].file), ':'),
            unreached[at].line));
    return concat(
        "Ran with ", seeds.size() == 1 ? "seed " : "seeds ", join(seeds, ", "),
        trace.runs->steered == 0
            ? ""
            : concat(", and with ", counted(trace.runs->steered, "set"), " of inputs chosen to reach more lines"),
        trace.runs->stage == 0 ? "" : concat(", from stage ", trace.runs->stage, ", the first that can be run"), ". ",
        lines.empty() ? "Every line with code was reached" : "No run reached " + join(lines, ", "),
        unreached.size() > kMostLines ? concat(" and ", unreached.size() - kMostLines, " more.") : ".");
}

std::string howToSee(const Finding& finding) {
    constexpr std::size_t kMostInputs = 8;
    if (!finding.reproduction)
        return {};
    const Reproduction& run = *finding.reproduction;
    std::vector<std::string> inputs;
    for (const auto& [name, value] : run.inputs)
        if (inputs.size() <= kMostInputs)
            inputs.push_back(inputs.size() == kMostInputs ? "…" : concat(name, '=', value));
    std::string settings = run.waveSize == 0 ? "" : concat(" --wave-size ", run.waveSize);
    for (const auto& [name, value] : run.steered)
        settings += " --set " + shellWord(concat(name, '=', value));
    return concat("To see it: step --stage ", finding.stage, " --seed ", run.seed, settings,
                  run.debugger == "exact" ? ""
                                          : concat(" --debugger ", run.debugger, run.seenIn.empty() ? "" : "-live"),
                  inputs.empty() ? "." : concat(", where the inputs are ", join(inputs, ", ")));
}

std::string progressOf(Index done, Index total, double seconds) {
    constexpr int kLongestInSeconds = 90;
    const auto left = static_cast<int>(std::ceil(seconds / std::max(done, 1) * (total - done)));
    return concat(done, " of ", total, ", about ",
                  left > kLongestInSeconds ? concat((left + 30) / 60, " min") : concat(left, " s"), " left");
}

std::string percent(const std::optional<double>& share) {
    // Rounded down, so that only a full share reads as 100%.
    constexpr double kRoundingError = 1e-4;
    return share ? concat(static_cast<int>(std::floor((*share * 100) + kRoundingError)), '%') : "n/a";
}

} // namespace passlens
