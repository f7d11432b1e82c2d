#include "core/analysis/source_coverage.h"

#include <algorithm>

namespace passlens {

void SourceCoverage::include(const SourceCoverage& other) {
    lines.insert(other.lines.begin(), other.lines.end());
    for (const auto& [instance, shares] : other.variables)
        variables[instance].insert(shares.begin(), shares.end());
}

SourceCoverage sourceCoverageOf(const StageAnalysis& stage) {
    const Snapshot& snapshot = stage.snapshot;
    const auto lineOf = [&](const Position& at) {
        return SourceCoverage::Line{fileName(snapshot.pathOf(at.file)), at.line};
    };
    SourceCoverage coverage;
    for (const Instruction& instruction : snapshot.instructions)
        if (instruction.isExecutable() && instruction.location.at.line != 0 &&
            !snapshot.isGenerated(instruction.location.scope))
            coverage.lines.insert(lineOf(instruction.location.at));
    for (Index path = 0; path < count(stage.calls.paths()); ++path) {
        const Index frame = stage.calls.paths()[path].frame;
        if (!stage.calls.paths()[path].reachable || snapshot.isGenerated(stage.frames.all[frame].scope))
            continue;
        const std::string calls = describePath(snapshot, stage.frames, stage.calls, path);
        for (const Index index : stage.variables.ofFrame[frame]) {
            const Instance& instance = stage.variables.instances[index];
            const Variable& variable = snapshot.variables[instance.variable];
            const SourceCoverage::Instance name{std::string(unqualified(snapshot.functionNameOf(variable.scope))),
                                                variable.name, calls};
            for (const CodeRun& run : variable.generated ? std::span<const CodeRun>() : stage.frames.all[frame].runs) {
                Share located;
                for (const Slot& slot : instance.slots)
                    if (const PieceState state = slot.at(run.begin); state.kind != PieceState::Kind::NotYetSet)
                        located += {state.located() ? static_cast<double>(slot.range.size) : 0,
                                    static_cast<double>(slot.range.size)};
                const bool isItsDeclaration =
                    variable.kind == Variable::Kind::Local && run.at.line == variable.declared.line;
                if (located.whole == 0 || isItsDeclaration || !stage.isInScope(instance, run))
                    continue;
                double& share = coverage.variables[name][lineOf(run.at)];
                share = std::max(share, located.part / located.whole);
            }
        }
    }
    return coverage;
}

Share measure(const SourceCoverage& side, const SourceCoverage& whole, const SourceCoverage::Instance& instance) {
    Share share{0, static_cast<double>(whole.variables.at(instance).size())};
    if (const auto own = side.variables.find(instance); own != side.variables.end())
        for (const auto& [line, part] : own->second)
            share.part += part;
    return share;
}

Covered measure(const SourceCoverage& side, const SourceCoverage& whole) {
    Covered covered{{static_cast<double>(side.lines.size()), static_cast<double>(whole.lines.size())}, {}};
    for (const auto& [instance, lines] : whole.variables)
        covered.variables += measure(side, whole, instance);
    return covered;
}

} // namespace passlens
