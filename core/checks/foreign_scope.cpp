// The outermost frame of a location is not the function that holds it, or two functions share one description.
#include "core/checks/observe.h"

#include <algorithm>
#include <map>

namespace passlens {
namespace {

void findSharedDescriptions(const StageAnalysis& stage, Observations& found) {
    const Snapshot& snapshot = stage.snapshot;
    std::map<Index, std::vector<const Function*>> holders;
    for (const Function& function : snapshot.functions)
        if (function.description != kNone)
            holders[function.description].push_back(&function);
    for (const auto& [description, functions] : holders) {
        if (functions.size() < 2)
            continue;
        const Scope& scope = snapshot.scopes[description];
        std::vector<std::string> names;
        for (const Function* function : functions)
            names.push_back(quote(function->name.empty() ? "(unnamed)" : function->name));
        std::ranges::sort(names);
        Observation& observation = found.emplace_back(observeAt(snapshot, scope.declared, Severity::Error));
        observation.identity = stage.keys.scope(description);
        observation.finding.instruction = functions.back()->begin;
        observation.subject = snapshot.instructions[functions.back()->begin].text;
        observation.finding.function = scope.name;
        observation.finding.message =
            concat("the functions ", join(names, " and "), " share one description, that of ", quote(scope.name));
        observation.finding.consequence = "A clone needs its own subprogram description. With one for both, a debugger "
                                          "cannot tell which function it is in, and tools may drop all debug info.";
    }
}

/// A function that is not linked to its description is still known by its name.
std::vector<Index> descriptionsOf(const StageAnalysis& stage) {
    const Snapshot& snapshot = stage.snapshot;
    std::vector<Index> descriptions(snapshot.functions.size());
    std::ranges::transform(snapshot.functions, descriptions.begin(), &Function::description);
    for (const Frame& frame : stage.frames.all)
        if (descriptions[frame.function] == kNone && frame.site == kNone &&
            snapshot.scopes[frame.scope].name == snapshot.functions[frame.function].name)
            descriptions[frame.function] = frame.scope;
    return descriptions;
}

} // namespace

Observations checkForeignScope(const CheckInput& input) {
    const StageAnalysis& stage = input.now;
    const Snapshot& snapshot = stage.snapshot;
    Observations found;
    findSharedDescriptions(stage, found);
    const std::vector<Index> descriptions = descriptionsOf(stage);
    std::vector<bool> reported(stage.frames.all.size());
    for (Index index = 0; index < count(snapshot.instructions); ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        const Index own = descriptions[instruction.function];
        Index outermost = stage.frames.ofInstruction[index];
        while (outermost != kNone && stage.frames.all[outermost].parent != kNone)
            outermost = stage.frames.all[outermost].parent;
        if (own == kNone || outermost == kNone || stage.frames.all[outermost].scope == own || reported[outermost])
            continue;
        const Scope& holder = snapshot.scopes[own];
        const Scope& claimed = snapshot.scopes[stage.frames.all[outermost].scope];
        const bool wrapsIt = holder.generated && (claimed.generated || holder.declared == claimed.declared ||
                                                  claimed.name == snapshot.functions[instruction.function].entryName);
        const Index variable =
            instruction.role == Instruction::Role::Record ? snapshot.records[instruction.detail].variable : kNone;
        const bool isLinked = snapshot.functions[instruction.function].description != kNone;
        if (wrapsIt || (!isLinked && claimed.generated) ||
            (variable != kNone && !snapshot.variables[variable].isLocal()))
            continue;
        reported[outermost] = true;
        Observation& observation = found.emplace_back(observeInstruction(stage, index, Severity::Error));
        observation.identity = stage.keys.scope(stage.frames.all[outermost].scope);
        observation.finding.revision = isLinked ? 1 : 3;
        observation.finding.message = concat("code inside ", quote(holder.name), " claims to be in ",
                                             quote(claimed.name), ", with no inlined call that leads there");
        observation.finding.consequence =
            concat("A debugger will show ", quote(claimed.name), " as the outermost frame here, and lose ",
                   quote(holder.name), " and its locals.");
    }
    return found;
}

} // namespace passlens
