// A source text, entry point, build identifier or the declaration of a variable in a surviving scope is gone.
#include "core/checks/observe.h"

#include <algorithm>
#include <unordered_set>

namespace passlens {
namespace {

void findDroppedTexts(const CheckInput& input, Observations& found) {
    const Snapshot& now = input.now.snapshot;
    for (Index file = 0; file < count(now.files); ++file) {
        const std::string& path = now.files[file].path;
        const auto hasText = [path](const SourceFile& each) { return each.path == path && each.comesFromModule(); };
        if (now.files[file].comesFromModule() || std::ranges::none_of(input.before->snapshot.files, hasText))
            continue;
        Observation& observation = found.emplace_back(observeAt(now, {file, 0, 0}, Severity::Warning));
        observation.identity = hashOf(path);
        observation.persists = [hasText](const StageAnalysis& later) {
            return std::ranges::none_of(later.snapshot.files, hasText);
        };
        observation.finding.message = concat("the embedded text of ", fileName(path), " is gone");
        observation.finding.consequence = "A debugger will have lines with no source to show for them.";
    }
}

void findDroppedFacts(const CheckInput& input, Observations& found) {
    for (const std::string& fact : input.before->snapshot.descriptions) {
        const auto lacksIt = [fact](const StageAnalysis& stage) {
            return std::ranges::count(stage.snapshot.descriptions, fact) == 0;
        };
        if (!lacksIt(input.now))
            continue;
        Observation& observation = found.emplace_back(observeAt(input.now.snapshot, {}, Severity::Warning));
        observation.identity = hashOf(fact);
        observation.persists = lacksIt;
        observation.finding.message = fact + " is gone";
        observation.finding.consequence =
            "A debugger can no longer use it to find the shader's debug info or to recompile the shader.";
    }
}

void findDroppedDeclarations(const CheckInput& input, Observations& found) {
    const StageAnalysis& now = input.now;
    std::unordered_set<Hash> declared;
    for (Index variable = 0; variable < count(now.snapshot.variables); ++variable)
        declared.insert(now.keys.variable(variable));
    std::vector<bool> hasCode(now.snapshot.scopes.size());
    for (const Frame& frame : now.frames.all)
        for (const CodeRun& run : frame.runs)
            for (Index scope = run.scope; scope != kNone && !hasCode[scope]; scope = now.snapshot.scopes[scope].parent)
                hasCode[scope] = true;
    // Blocks without a position share a key; one of them surviving does not show that the variable's did.
    std::unordered_map<Hash, Index> missing;
    for (Index scope = 0; scope < count(input.before->snapshot.scopes); ++scope)
        ++missing[input.before->keys.scope(scope)];
    for (Index scope = 0; scope < count(now.snapshot.scopes); ++scope)
        missing[now.keys.scope(scope)] -= static_cast<Index>(hasCode[scope]);

    const Snapshot& before = input.before->snapshot;
    for (Index variable = 0; variable < count(before.variables); ++variable) {
        const Hash key = input.before->keys.variable(variable);
        if (!before.variables[variable].isLocal() || before.variables[variable].livesInItsRecords ||
            declared.contains(key) || missing[input.before->keys.scope(before.variables[variable].scope)] > 0)
            continue;
        Observation& observation = found.emplace_back(observeVariable(before, variable, Severity::Warning));
        observation.identity = key;
        observation.persists = [](const StageAnalysis&) { return true; };
        observation.finding.cause = kLostVariable;
        observation.finding.message =
            concat("the declaration of ", quote(observation.finding.variable), " is gone, though its scope in ",
                   quote(observation.finding.function), " still has code");
        observation.finding.consequence =
            "A debugger will not list the variable at all, where it could have said that it is optimised out.";
    }
}

} // namespace

Observations checkDescriptionDropped(const CheckInput& input) {
    Observations found;
    if (stripsDebugInfo(input))
        return found;
    findDroppedTexts(input, found);
    findDroppedFacts(input, found);
    findDroppedDeclarations(input, found);
    return found;
}

} // namespace passlens
