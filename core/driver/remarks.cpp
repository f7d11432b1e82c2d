#include "core/driver/remarks.h"

#include "core/source/outline.h"

#include <algorithm>

namespace passlens {
namespace {

/// An optimiser may have taken their descriptions too, so the source is asked as well.
bool mayDeclareLocals(const Snapshot& snapshot) {
    if (std::ranges::any_of(snapshot.variables, [](const Variable& each) { return each.isLocal() && !each.generated; }))
        return true;
    // With no source to ask, it may.
    return std::ranges::all_of(snapshot.files, [](const SourceFile& file) { return file.text.empty(); }) ||
           std::ranges::any_of(snapshot.files,
                               [](const SourceFile& file) { return SourceOutline(file.text).declaresLocals(); });
}

/// The worker has said why, if the reason is a PDB.
void remarkOnLocals(Trace& trace) {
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
               mayDeclareLocals(first)) {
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

} // namespace

void remarkOnInput(Trace& trace) {
    remarkOnLocals(trace);
    remarkOnSource(*trace.stages.front().snapshot, trace.info.remarks);
}

void compareWithLoaded(const Snapshot& loaded, Inspection& inspection) {
    Trace& trace = inspection.trace;
    const Fingerprint wanted = fingerprintOf(loaded, SourceKeys(loaded));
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
    trace.info.remarks.insert(trace.info.remarks.begin(),
                              concat("Recompiled from the embedded source. The result ", verdict, "."));
}

} // namespace passlens
