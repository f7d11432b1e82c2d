// An inlined copy's chain is not its old chain plus the call site, or the caller's scope does not resume.
#include "core/checks/observe.h"

#include <algorithm>
#include <unordered_set>

namespace passlens {
namespace {

using Role = Instruction::Role;

constexpr std::string_view kFalseStack =
    "A debugger will show a false call stack here, and may look for locals in the wrong call.";

/// What the stage before allows: the calls that it had, and the ones whose place it did not give.
struct KnownCalls {
    explicit KnownCalls(const StageAnalysis& before) {
        const Snapshot& snapshot = before.snapshot;
        std::vector<bool> unplacedPath;
        for (const CallPath& path : before.calls.paths()) {
            shapes.insert(path.shape);
            const Location* call = path.call == kNone ? nullptr : &snapshot.instructions[path.call].location;
            const bool inlinedBelowUnplaced = call == nullptr && path.parent != kNone && unplacedPath[path.parent];
            unplacedPath.push_back(inlinedBelowUnplaced ||
                                   (call != nullptr && (call->scope == kNone || call->at.line == 0)));
            if (unplacedPath.back())
                unplacedCallees.insert(before.keys.scope(before.frames.all[path.frame].scope));
        }
        // A site stays declared while its code has no scope, and may come back into use.
        std::vector<bool> used(snapshot.sites.size());
        for (const Frame& frame : before.frames.all)
            if (frame.site != kNone)
                used[frame.site] = true;
        for (Index site = 0; site < count(snapshot.sites); ++site)
            if (!used[site])
                idleSites.insert(before.keys.site(site));
    }

    std::unordered_set<Hash> shapes;
    std::unordered_set<Hash> unplacedCallees;
    std::unordered_set<Hash> idleSites;
};

Observation observeFrame(const StageAnalysis& now, Index frame, Index instruction) {
    Observation observation = observeInstruction(now, instruction, Severity::Error);
    const Frame& subject = now.frames.all[frame];
    const Hash site = now.keys.site(subject.site);
    const Hash callee = now.keys.scope(subject.scope);
    observation.identity = mix(site, callee);
    observation.persists = [site, callee](const StageAnalysis& later) {
        return std::ranges::any_of(later.frames.all, [&](const Frame& each) {
            return later.keys.site(each.site) == site && later.keys.scope(each.scope) == callee;
        });
    };
    observation.finding.function = now.snapshot.scopes[subject.scope].name;
    observation.finding.variable.clear();
    observation.finding.inlinedAt = now.inlinedAt(frame);
    observation.finding.consequence = kFalseStack;
    return observation;
}

void findInventedCalls(const CheckInput& input, Observations& found) {
    const StageAnalysis& now = input.now;
    const KnownCalls known(*input.before);
    std::vector<bool> skipped;
    for (const CallPath& path : now.calls.paths()) {
        const bool belowSkipped = path.parent != kNone && skipped[path.parent];
        skipped.push_back(belowSkipped || !known.shapes.contains(path.shape));
        const Frame& frame = now.frames.all[path.frame];
        const bool copied =
            path.call == kNone && frame.firstInstruction != kNone && now.frames.ownFrame[frame.function] != path.frame;
        if (belowSkipped || !skipped.back() || !path.reachable || !copied || frame.runs.empty() ||
            now.matching.functionBefore[frame.function] == kNone ||
            known.unplacedCallees.contains(now.keys.scope(frame.scope)) ||
            known.idleSites.contains(now.keys.site(frame.site)))
            continue;
        // Surviving code that lands in another function's scope, with its chain as it was, is location-changed's to
        // report.
        const Index first = frame.runs.front().begin;
        const Index old = now.matching.before[first];
        if (old != kNone && input.before->keys.site(input.before->snapshot.instructions[old].location.site) ==
                                now.keys.site(now.snapshot.instructions[first].location.site))
            continue;
        Finding& finding = found.emplace_back(observeFrame(now, path.frame, first)).finding;
        finding.message = frame.site == kNone
                              ? concat("inlined code of ", quote(finding.function), " has no inlined-at chain")
                              : concat("code of ", quote(finding.function), " claims to be inlined at ",
                                       finding.inlinedAt.empty() ? "its own start" : finding.inlinedAt,
                                       ", where there was no such call");
    }
}

/// The code that replaced some calls, between two instructions that survived.
void checkReplacement(const CheckInput& input, const std::vector<Index>& calls, Index begin, Index end,
                      Observations& found) {
    const StageAnalysis& before = *input.before;
    const StageAnalysis& now = input.now;
    for (const Index call : calls)
        if (const Location& at = before.snapshot.instructions[call].location; at.scope == kNone || at.at.line == 0)
            return;
    for (Index index = begin; index < end; ++index) {
        const Instruction& copy = now.snapshot.instructions[index];
        if (!copy.isExecutable() || copy.location.site == kNone || now.matching.before[index] != kNone ||
            now.frames.ofInstruction[index] == kNone)
            continue;
        const bool fromOneOfThem = std::ranges::any_of(calls, [&](Index call) {
            const Location& at = before.snapshot.instructions[call].location;
            bool passesThrough =
                before.keys.site(at.site) == now.keys.site(copy.location.site); // The caller's own code.
            for (Index site = copy.location.site; site != kNone; site = now.snapshot.sites[site].parent)
                passesThrough =
                    passesThrough || (now.snapshot.sites[site].call.line == at.at.line &&
                                      now.keys.site(now.snapshot.sites[site].parent) == before.keys.site(at.site));
            return passesThrough;
        });
        if (fromOneOfThem)
            continue;
        Finding& finding = found.emplace_back(observeFrame(now, now.frames.ofInstruction[index], index)).finding;
        finding.message = concat("the code that replaces the call on line ",
                                 before.snapshot.instructions[calls.front()].location.at.line,
                                 " claims to be inlined at ", finding.inlinedAt);
        return;
    }
}

void checkResumption(const CheckInput& input, Index old, Observations& found) {
    const Index index = input.now.matching.after[old];
    const Location& was = input.before->snapshot.instructions[old].location;
    const Location& is = input.now.snapshot.instructions[index].location;
    if (was.scope == kNone || is.scope == kNone || input.before->keys.site(was.site) == input.now.keys.site(is.site))
        return;
    Observation& observation = found.emplace_back(observeInstruction(input.now, index, Severity::Error));
    Finding& finding = observation.finding;
    finding.before = placeOf(input.before->snapshot, was);
    finding.after = placeOf(input.now.snapshot, is);
    observation.identity = hashOf(input.before->keys.scope(was.scope), input.now.keys.site(is.site));
    observation.persists = whileItStaysPut(input.now, index);
    finding.function = finding.before->scope;
    finding.message =
        concat("the scope of ", quote(finding.before->scope),
               " does not resume after an inlined call: its code is still in ", quote(finding.after->scope));
    finding.consequence = kFalseStack;
}

void checkInlinedCalls(const CheckInput& input, const Function& function, Observations& found) {
    const Snapshot& old = input.before->snapshot;
    const Matching& matching = input.now.matching;
    std::vector<Index> calls;
    Index begin = matching.after[function.begin];
    for (Index index = function.begin; index < function.end && begin != kNone; ++index) {
        const Instruction& instruction = old.instructions[index];
        const Index survivor = matching.after[index];
        if (instruction.role == Role::Call && survivor == kNone)
            calls.push_back(index);
        const bool marksEnd = survivor != kNone && (instruction.role == Role::Header || instruction.isExecutable());
        if (!marksEnd)
            continue;
        if (!calls.empty()) {
            checkReplacement(input, calls, begin, survivor, found);
            if (instruction.isExecutable())
                checkResumption(input, index, found);
        }
        calls.clear();
        begin = survivor;
    }
}

} // namespace

Observations checkWrongInlinedAt(const CheckInput& input) {
    Observations found;
    if (input.before->calls.complete() && input.now.calls.complete())
        findInventedCalls(input, found);
    for (const Function& function : input.before->snapshot.functions)
        checkInlinedCalls(input, function, found);
    return found;
}

} // namespace passlens
