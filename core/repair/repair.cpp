#include "core/repair/repair.h"

#include "core/checks/observe.h"
#include "core/repair/restore_scope.h"

#include <algorithm>

namespace passlens::convert {
namespace {

using Action = RecordRepair::Action;
using Role = Instruction::Role;

Observations observe(Observations (*check)(const CheckInput&), const StageAnalysis& stage) {
    return check({{}, stage, nullptr});
}

/// Null unless the observation is about a record itself, and not about a marker ahead of one.
const Record* recordOf(const Snapshot& snapshot, const Observation& observation) {
    const Index index = observation.finding.instruction;
    const bool isRecord = index != kNone && snapshot.instructions[index].role == Role::Record &&
                          snapshot.instructions[index].text.offset == observation.subject.offset;
    return isRecord ? &snapshot.records[snapshot.instructions[index].detail] : nullptr;
}

bool isPlanned(const RepairPlan& repairs, const Record& record) {
    return std::ranges::count(repairs.records, record.instruction, &RecordRepair::instruction) > 0;
}

/// The record's value, if that always comes after it and nothing else may speak for the piece by then.
Index valueToFollow(const StageAnalysis& stage, const Record& record) {
    const Snapshot& snapshot = stage.snapshot;
    const std::span<const Index> values = snapshot.operandsOf(record.instruction);
    if (values.size() != 1 || values.front() < 0)
        return kNone;
    const Index value = values.front();
    const Index from = snapshot.instructions[record.instruction].block;
    const Index to = snapshot.instructions[value].block;
    const bool comesLater = from == to
                                ? value > record.instruction
                                : stage.flow.rank(from) != kNone && stage.flow.rank(to) != kNone &&
                                      stage.flow.dominates(from, to) && snapshot.instructions[value].role == Role::Code;
    const Index type = snapshot.variables[record.variable].type;
    const auto intervenes = [&](const Record& other) {
        return &other != &record && other.variable == record.variable &&
               (from != to || (other.instruction > record.instruction && other.instruction < value)) &&
               resolvePiece(snapshot.types, type, other.piece)
                   .range.overlaps(resolvePiece(snapshot.types, type, record.piece).range);
    };
    return comesLater && std::ranges::none_of(snapshot.records, intervenes) ? value : kNone;
}

/// Emptying a record ends what earlier ones say of its piece, so one is removed only if it covers nothing.
Action actionForPiece(const Snapshot& snapshot, const Record& record) {
    const ResolvedPiece piece = resolvePiece(snapshot.types, snapshot.variables[record.variable].type, record.piece);
    if (piece.fit == ResolvedPiece::Fit::Inside)
        return Action::Empty;
    const ResolvedPiece start = resolvePiece(snapshot.types, snapshot.variables[record.variable].type,
                                             {record.piece.path, record.piece.offsetBits, 1});
    const bool startsInside = piece.fit == ResolvedPiece::Fit::Outside && start.fit != ResolvedPiece::Fit::Outside;
    return startsInside && !record.isWholeLifetime ? Action::EmptyVariable : Action::Remove;
}

/// Comes before `planDangling`, whose repairs would keep the piece.
void planPieces(const StageAnalysis& stage, RepairPlan& repairs) {
    const Snapshot& snapshot = stage.snapshot;
    for (const Observation& observation : observe(checkPieceOutsideType, stage)) {
        const Record& record = *recordOf(snapshot, observation);
        repairs.records.push_back({actionForPiece(snapshot, record), record.instruction});
        repairs.edits.push_back(editOfRecord(snapshot, record, Edit::Kind::Dropped, observation.finding.message));
    }
}

void planDangling(const StageAnalysis& stage, RepairPlan& repairs) {
    const Snapshot& snapshot = stage.snapshot;
    for (const Observation& observation : observe(checkDanglingReference, stage)) {
        const Record* record = recordOf(snapshot, observation);
        if (record == nullptr || isPlanned(repairs, *record))
            continue;
        const bool isEarly = observation.finding.cause == "value-not-computed" && record->variable != kNone;
        const Index value = isEarly ? valueToFollow(stage, *record) : kNone;
        Action action = value == kNone ? Action::Empty : Action::FollowValue;
        if (record->variable == kNone)
            action = Action::Remove;
        repairs.records.push_back({action, record->instruction, {}, value});
        repairs.edits.push_back(
            value != kNone ? editOfRecord(snapshot, *record, Edit::Kind::Changed,
                                          "its record stood ahead of its value, and now follows it")
                           : editOfRecord(snapshot, *record, Edit::Kind::Dropped, observation.finding.message));
    }
}

void planClones(const StageAnalysis& stage, RepairPlan& repairs) {
    const Snapshot& snapshot = stage.snapshot;
    // Of those that share a description, the one that it is named after keeps it, or else the first.
    std::map<Index, Index> owners;
    for (const bool byName : {true, false})
        for (Index function = 0; function < count(snapshot.functions); ++function)
            if (const Index scope = snapshot.functions[function].description; scope != kNone) {
                const std::string& name = snapshot.functions[function].name;
                if (!byName || name == snapshot.scopes[scope].name || name == snapshot.scopes[scope].signature)
                    owners.emplace(scope, function);
            }
    std::set<std::pair<Index, Index>> planned;
    for (const Frame& frame : stage.frames.all) {
        const Function& holder = snapshot.functions[frame.function];
        if (frame.site != kNone || !owners.contains(frame.scope) || owners.at(frame.scope) == frame.function)
            continue;
        const Scope& claimed = snapshot.scopes[frame.scope];
        const bool hasOwn = holder.description != kNone && holder.description != frame.scope;
        const auto outerFrames = std::ranges::count_if(
            stage.frames.all, [&](const Frame& each) { return each.function == frame.function && each.site == kNone; });
        // Otherwise this is inlined code that has lost its chain, or a wrapper's.
        const bool isClone =
            hasOwn ? !snapshot.scopes[holder.description].generated &&
                         snapshot.scopes[holder.description].declared == claimed.declared
                   : holder.description != kNone ||
                         (outerFrames == 1 && holder.signature == snapshot.functions[owners.at(frame.scope)].signature);
        if (!isClone || (frame.runs.empty() && holder.description != frame.scope) ||
            !planned.emplace(frame.function, frame.scope).second)
            continue;
        repairs.clones.push_back({frame.function, frame.scope, hasOwn});
        repairs.edits.push_back(editAt(snapshot, claimed.declared, Edit::Kind::Changed,
                                       concat(quote(holder.name), " used the description of ", quote(claimed.name),
                                              ", and now has its own, with its own blocks, variables and locations")));
        repairs.edits.back().function = holder.name;
    }
}

/// What is only worth a note is no reason to rewrite a module that would otherwise come back as it is.
void planDeclarations(const RecordHistory& history, RepairPlan& repairs) {
    const StageAnalysis& stage = history.last();
    const Snapshot& snapshot = stage.snapshot;
    const bool isRewritten = history.stages() > 1 || !repairs.edits.empty();
    for (const auto check : {checkDeclaredInWrongFile, checkDeclarationMismatch}) {
        for (const Observation& observation : observe(check, stage)) {
            if (observation.finding.severity == Severity::Note && !isRewritten && repairs.declarations.empty())
                continue;
            for (const DeclarationRepair& correction : observation.corrections) {
                repairs.declarations.push_back(correction);
                repairs.edits.push_back(editAt(snapshot, correction.declared, Edit::Kind::Changed,
                                               concat("the description of ", quote(correction.name), " said ",
                                                      fileName(snapshot.pathOf(correction.stated.file)), ':',
                                                      correction.stated.line, ", and now says this line")));
            }
        }
    }
}

/// What `ModuleEditor` repairs by itself.
void accountForSpirv(const StageAnalysis& stage, Edits& edits) {
    const Snapshot& snapshot = stage.snapshot;
    for (const Observation& observation : observe(checkMisplacedRecord, stage)) {
        const Finding& finding = observation.finding;
        edits.push_back({Edit::Kind::Changed, finding.message + ", and no longer does", finding.variable,
                         finding.function, finding.file, finding.line});
    }
    for (const Defect& defect : snapshot.defects) {
        const Instruction* user = defect.instruction == kNone ? nullptr : &snapshot.instructions[defect.instruction];
        if (defect.kind == Defect::Kind::DebugOnlyCapability) {
            edits.push_back({Edit::Kind::Changed,
                             concat("the ", defect.message, " capability, which only debug info needed, is gone")});
            if (user != nullptr && user->role == Role::Record &&
                snapshot.records[user->detail].binding != Record::Binding::Nothing)
                edits.push_back(editOfRecord(snapshot, snapshot.records[user->detail], Edit::Kind::Dropped,
                                             concat("its value is a constant that needs the ", defect.message,
                                                    " capability, which the code does not")));
        }
    }
}

} // namespace

RepairPlan planRetractions(const StageAnalysis& stage) {
    RepairPlan repairs;
    planPieces(stage, repairs);
    planDangling(stage, repairs);
    planClones(stage, repairs);
    return repairs;
}

RepairPlan planRepair(const RecordHistory& history) {
    const StageAnalysis& stage = history.last();
    RepairPlan repairs;
    planPieces(stage, repairs);
    planDangling(stage, repairs);
    std::set<Index> settled;
    for (const RecordRepair& fix : repairs.records)
        if (fix.action == Action::Remove)
            settled.insert(fix.instruction);
    // First, so that what is emptied or moved takes its new place with it.
    const std::vector<RecordRepair> retracted = std::exchange(repairs.records, {});
    planScopeRestoration(history, settled, repairs);
    repairs.records.insert(repairs.records.end(), retracted.begin(), retracted.end());
    planClones(stage, repairs);
    if (stage.snapshot.isSpirv()) {
        accountForSpirv(stage, repairs.edits);
        planDeclarations(history, repairs);
    }
    return repairs;
}

} // namespace passlens::convert
