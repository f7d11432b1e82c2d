#include "core/driver/remarks.h"

#include "core/analysis/source_coverage.h"

#include <algorithm>

namespace passlens {
namespace {

/// An optimiser may have taken their descriptions too, so the source is asked as well.
bool mayDeclareLocals(const StageAnalysis& stage) {
    const Snapshot& snapshot = stage.snapshot;
    if (std::ranges::any_of(snapshot.variables, [](const Variable& each) { return each.isLocal() && !each.generated; }))
        return true;
    // With no source to ask, it may.
    return std::ranges::all_of(snapshot.files, [](const SourceFile& file) { return file.text.empty(); }) ||
           std::ranges::any_of(stage.source.tree().declarations,
                               [](const Declaration& each) { return each.kind >= Declaration::Kind::Parameter; });
}

/// The worker has said why, if the reason is a PDB.
void remarkOnLocals(Trace& trace, const StageAnalysis& input) {
    const Snapshot& last = *trace.stages.back().snapshot;
    const Snapshot& first = *trace.stages.front().snapshot;
    RunInfo& info = trace.info;
    if (info.locals != Locals::Present)
        return;
    if (first.debugLevel != DebugLevel::Full) {
        info.locals = Locals::NoDebugInfo;
        info.remarks.push_back(
            concat(first.debugLevel == DebugLevel::None
                       ? "This module has no debug info. To add it"
                       : "This module has lines only: no scopes, inlined-at chains or variables. For those",
                   ", compile with ", first.debugFlags, "."));
    } else if (std::ranges::all_of(last.records,
                                   [](const Record& record) { return record.binding == Record::Binding::Nothing; }) &&
               mayDeclareLocals(input)) {
        info.locals = Locals::OptimisedOut;
        if (trace.stages.size() == 1)
            info.remarks.emplace_back("No local has a location: any that the source declares are optimised out. To "
                                      "keep them, compile with -Od.");
    }
}

void remarkOnSource(const Snapshot& first, std::vector<std::string>& remarks) {
    std::vector<std::string> missing;
    for (const SourceFile& file : first.files)
        if (file.origin == SourceFile::Origin::Missing && !file.isBuiltIn())
            missing.emplace_back(fileName(file.path));
    if (!missing.empty())
        remarks.push_back(concat("No source text was found for ", missing.front(),
                                 missing.size() > 1 ? concat(" and ", missing.size() - 1, " more") : "",
                                 ". Name its folder with --source-map."));
}

void remarkOnUncertainSource(const StageAnalysis& first, std::vector<std::string>& remarks) {
    const SyntaxTree& tree = first.source.tree();
    std::vector<Position> lines = tree.uncertainLines();
    std::erase_if(lines, [&](const Position& at) { return !first.source.isEmbedded(at.file); });
    if (first.snapshot.debugLevel != DebugLevel::Full || lines.empty())
        return;
    std::string_view cause = tree.skipped.empty()
                                 ? "a macro whose value is not recorded"
                                 : "syntax that PassLens does not know, or a macro whose value is not recorded";
    if (tree.text.isCutShort)
        cause = "more macro expansion or nesting than the limit allows";
    remarks.push_back(concat("The debug info was not checked against ", counted(count(lines), "line"),
                             " of the source, from ", fileName(tree.unit.files[lines.front().file].path), ':',
                             lines.front().line, " on, because of ", cause, '.'));
}

/// "the loaded module lacks 'a', 'b'"
void addDifference(const SourceCoverage& has, const SourceCoverage& lacks, std::string_view side,
                   std::vector<std::string>& differences) {
    constexpr std::size_t kMostNames = 6;
    const auto linesWithLocation = [](const SourceCoverage& coverage) {
        std::map<std::string, std::set<SourceCoverage::Line>> lines;
        for (const auto& [instance, shares] : coverage.variables)
            for (const auto& [line, share] : shares)
                if (share > 0)
                    lines[concat('\'', instance[1], "' of '", instance[0], '\'')].insert(line);
        return lines;
    };
    auto other = linesWithLocation(lacks);
    std::vector<std::string> names;
    for (const auto& [name, lines] : linesWithLocation(has))
        if (std::ranges::any_of(lines, [&, &own = other[name]](const SourceCoverage::Line& line) {
                return lacks.lines.contains(line) && !own.contains(line);
            }))
            names.push_back(name);
    const std::size_t more = names.size() - std::min(names.size(), kMostNames);
    names.resize(names.size() - more);
    if (!names.empty())
        differences.push_back(concat(side, " has fewer locations for ", join(names, ", "),
                                     more > 0 ? concat(" and ", more, " more") : ""));
    if (const auto lines = std::ranges::count_if(
            has.lines, [&](const SourceCoverage::Line& line) { return !lacks.lines.contains(line); });
        lines > 0)
        differences.push_back(concat(side, " has no code for ", counted(lines, "line"), " that the other has"));
}

std::string compareDebugInfo(const StageAnalysis& loaded, const StageAnalysis& recompiled) {
    if (loaded.snapshot.debugLevel == DebugLevel::None)
        return {};
    if (loaded.fingerprint.debugInfo == recompiled.fingerprint.debugInfo)
        return " Their lines, scopes and debug records are the same.";
    const SourceCoverage old = sourceCoverageOf(loaded);
    const SourceCoverage fresh = sourceCoverageOf(recompiled);
    std::vector<std::string> differences;
    addDifference(fresh, old, "the loaded module", differences);
    addDifference(old, fresh, "the new module", differences);
    return differences.empty() ? " Their debug info differs in detail, and has the same lines and located variables."
                               : concat(" Their debug info differs: ", join(differences, "; "), '.');
}

} // namespace

void remarkOnInput(Inspection& inspection) {
    Trace& trace = inspection.trace;
    remarkOnLocals(trace, *inspection.analyses.front());
    remarkOnUncertainSource(*inspection.analyses.front(), trace.info.remarks);
    remarkOnSource(*trace.stages.front().snapshot, trace.info.remarks);
}

void compareWithLoaded(const std::shared_ptr<const Snapshot>& snapshot, Inspection& inspection) {
    Trace& trace = inspection.trace;
    const StageAnalysis loaded(snapshot, nullptr);
    const Fingerprint& wanted = loaded.fingerprint;
    // The latest stage with the same code: an unoptimised module matches an early one.
    Index stageIndex = trace.lastStageIndex();
    while (stageIndex >= 0 && inspection.analyses[stageIndex]->fingerprint.code != wanted.code)
        --stageIndex;
    trace.matchesLoadedCode = stageIndex >= 0;
    std::string verdict = "does not match the loaded code, so the compiler's version or options differ and these "
                          "passes may not be the ones that made it";
    if (stageIndex == trace.lastStageIndex())
        verdict = "matches the loaded code";
    else if (stageIndex >= 0)
        verdict = concat("matches the loaded code at stage ", trace.stages[stageIndex].number,
                         "; the later passes were not run on the loaded module");
    trace.info.remarks.insert(
        trace.info.remarks.begin(),
        concat("Recompiled from the embedded source. The result ", verdict, ".",
               compareDebugInfo(loaded, *inspection.analyses[stageIndex >= 0 ? stageIndex : trace.lastStageIndex()])));
}

} // namespace passlens
