// A surviving instruction has another line or scope, or lost them.
#include "core/checks/observe.h"

#include <unordered_set>

namespace passlens {
namespace {

/// Hoisted code has left its block: it no longer stands with that block's last instruction.
bool leftItsBlock(const CheckInput& input, Index old, Index index) {
    const Snapshot& before = input.before->snapshot;
    const Index block = before.instructions[old].block;
    if (block == kNone)
        return false;
    const Index label = input.now.matching.after[before.blocks[block].begin];
    const Index last = input.now.matching.after[before.blocks[block].end - 1];
    const auto sharesBlock = [&](Index other) {
        return other != kNone &&
               input.now.snapshot.instructions[other].block == input.now.snapshot.instructions[index].block;
    };
    return !sharesBlock(label) && !sharesBlock(last);
}

/// For each instruction after the pass: it now also stands for an equal one that was removed.
std::vector<bool> findMerged(const CheckInput& input) {
    const Matching& matching = input.now.matching;
    std::unordered_set<Hash> removed;
    for (Index old = 0; old < count(matching.after); ++old)
        if (matching.after[old] == kNone && matching.valueSurvives[old])
            removed.insert(input.before->keys.computation(old));
    std::vector<bool> merged;
    for (const Index old : matching.before)
        merged.push_back(old != kNone && removed.contains(input.before->keys.computation(old)));
    return merged;
}

} // namespace

Observations checkLocationChanged(const CheckInput& input) {
    Observations found;
    if (stripsDebugInfo(input))
        return found;
    const StageAnalysis& before = *input.before;
    const StageAnalysis& now = input.now;
    const std::vector<bool> merged = findMerged(input);
    for (Index index = 0; index < count(now.snapshot.instructions); ++index) {
        const Index old = now.matching.before[index];
        if (!now.matching.sameCode[index] || !before.snapshot.instructions[old].isExecutable())
            continue;
        const Location& was = before.snapshot.instructions[old].location;
        const Location& is = now.snapshot.instructions[index].location;
        const bool lineDiffers = was.at.line != 0 && before.keys.line(was.at) != now.keys.line(is.at);
        const bool scopeDiffers = was.scope != kNone && (before.keys.scope(was.scope) != now.keys.scope(is.scope) ||
                                                         before.keys.site(was.site) != now.keys.site(is.site));
        if ((!lineDiffers && !scopeDiffers) || before.snapshot.isGenerated(was.scope))
            continue;
        // A repaired clone has a description of its own, of the same function.
        if (!lineDiffers && input.stage.work == Stage::Work::Repairs &&
            before.snapshot.functionNameOf(was.scope) == now.snapshot.functionNameOf(is.scope))
            continue;
        const bool lostLine = lineDiffers && is.at.line == 0;
        const bool lost = lostLine || (!lineDiffers && is.scope == kNone);
        if (lostLine && (merged[index] || leftItsBlock(input, old, index)))
            continue;

        Observation& observation = found.emplace_back(observeInstruction(now, index, Severity::Warning));
        Finding& finding = observation.finding;
        finding.before = placeOf(before.snapshot, was);
        finding.after = placeOf(now.snapshot, is);
        observation.identity = hashOf(before.keys.line(was.at), before.keys.scope(was.scope), now.keys.line(is.at),
                                      now.keys.scope(is.scope));
        observation.persists = whileItStaysPut(now, index);
        finding.function = finding.before->scope;
        const std::string code =
            was.at.line == 0 ? concat("code of ", quote(finding.function)) : concat("code of line ", was.at.line);
        if (lostLine) {
            finding.file = finding.before->file;
            finding.line = was.at.line;
            finding.message = code + " has lost its line";
            finding.consequence =
                "A debugger will step over this code without stopping, or show it under the line before.";
        } else if (lost) {
            finding.message = code + " has lost its scope";
            finding.consequence =
                "With no scope, a debugger has no locals and no call stack here, and RenderDoc shows no line either.";
        } else if (lineDiffers) {
            finding.message = concat(code, " now claims line ", is.at.line);
            finding.consequence = "A debugger will highlight the wrong line while this code runs.";
        } else {
            finding.message =
                concat(code, " is now in ",
                       finding.before->scope == finding.after->scope ? "another block or call of " : "the scope of ",
                       quote(finding.after->scope));
            finding.consequence = "A debugger will list the locals of the wrong scope while this code runs.";
        }
        if (lost)
            finding.cause = kLostLocation;
    }
    return found;
}

} // namespace passlens
