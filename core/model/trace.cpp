#include "core/model/trace.h"

#include <array>
#include <span>

namespace passlens {

std::string describe(const Tool& tool) {
    return concat(tool.name, ' ', tool.version, " (", tool.path.empty() ? "built in" : tool.path, ')');
}

std::string_view nameOf(Locals locals) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"present", "optimised-out", "no-debug-info", "pdb-missing", "pdb-mismatched", "slim-pdb"});
    return kNames.at(static_cast<std::size_t>(locals));
}

std::string describe(const Stage& stage) {
    return stage.kind == Stage::Kind::Reload
               ? stage.pass
               : concat("stage ", stage.number, ", ", stage.pass, stage.subject.empty() ? "" : " on ", stage.subject);
}

std::string blameFor(const Finding& finding, const Trace& trace) {
    if (trace.info.isComparison)
        return concat(finding.pass == kInputPass ? "present before any pass" : "caused by " + finding.pass, " with ",
                      trace.stages[finding.healedAt ? 0 : 1].pass);
    if (finding.isMisreading() && finding.reproduction && !finding.reproduction->seenIn.empty())
        return concat("the debugger's fault, with the module of ", describe(trace.stages[finding.stageIndex]));
    if (finding.isMisreading())
        return concat("the debugger's misreading of a module that is right",
                      finding.stageIndex == 0 ? ""
                                              : concat(", from ", describe(trace.stages[finding.stageIndex]), " on"));
    if (finding.mayBeOlder)
        return concat("first seen after ", describe(trace.stages[finding.stageIndex]), ", and may be older");
    switch (trace.stages[finding.stageIndex].kind) {
    case Stage::Kind::Input:
        return trace.info.compiler.ran() ? concat("in ", trace.info.compiler.name, "'s own output, before any pass")
                                         : "in the module as it was loaded";
    case Stage::Kind::Reload:
        return concat("caused by load and save, after stage ", finding.stage);
    default:
        return concat("caused by ", finding.pass, " (stage ", finding.stage, ')');
    }
}

std::string whyNotInspected(const Trace& trace) {
    if (trace.info.shortfall.kind != Shortfall::Kind::None)
        return trace.info.shortfall.reason;
    if (!trace.complete)
        return "the run ended early";
    if (trace.stages.front().snapshot->debugLevel != DebugLevel::None)
        return {};
    switch (trace.info.locals) {
    case Locals::PdbMissing:
        return "the PDB is missing";
    case Locals::PdbMismatched:
        return "the PDB does not match";
    case Locals::SlimPdb:
        return "the PDB is slim";
    default:
        return "there is no debug info";
    }
}

Index Trace::indexOfStage(Index number) const {
    for (Index stageIndex = 0; stageIndex < count(stages); ++stageIndex)
        if (stages[stageIndex].number == number)
            return stageIndex;
    return kNone;
}

Index Trace::lastStageIndex() const {
    Index stageIndex = count(stages) - 1;
    while (stageIndex > 0 && stages[stageIndex].kind != Stage::Kind::Pass)
        --stageIndex;
    return stageIndex;
}

const SourceFile* Trace::source(std::string_view path) const {
    for (const Stage& stage : stages)
        for (const SourceFile& file : stage.snapshot ? std::span(stage.snapshot->files) : std::span<const SourceFile>())
            if (file.path == path)
                return &file;
    return nullptr;
}

} // namespace passlens
