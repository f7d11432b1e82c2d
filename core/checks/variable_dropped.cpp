// A variable instance, or a piece of one, loses its location while code of its scope remains.
#include "core/checks/variable_dropped.h"

#include "core/analysis/liveness.h"
#include "core/analysis/rewritten_arithmetic.h"
#include "core/checks/observe.h"

#include <algorithm>
#include <map>
#include <set>

namespace passlens {
namespace {

/// What one instance lost in one way.
struct Loss {
    std::vector<ScalarRange> ranges;
    Index instruction = kNone; ///< The first place where it shows.
    Index record = kNone;      ///< What gave the location there before.
    std::uint32_t firstLine = 0;
    std::uint32_t lastLine = 0;
    bool isComputed = false;

    void add(const ScalarRange& range, const CodeRun& run, Index where, Index earlierRecord) {
        if (ranges.empty()) {
            instruction = where;
            record = earlierRecord;
            firstLine = lastLine = run.at.line;
        }
        if (!ranges.empty() && ranges.back().end() == range.first)
            ranges.back().size += range.size;
        else if (ranges.empty() || !ranges.back().covers(range))
            ranges.push_back(range);
        firstLine = std::min(firstLine, run.at.line);
        lastLine = std::max(lastLine, run.at.line);
    }
};

bool fitsItsType(const Snapshot& snapshot, const Record& record) {
    const ResolvedPiece piece = resolvePiece(snapshot.types, snapshot.variables[record.variable].type, record.piece);
    return piece.fit == ResolvedPiece::Fit::Unknown ||
           (piece.fit == ResolvedPiece::Fit::Padding && record.mayBePadding) ||
           (piece.fit == ResolvedPiece::Fit::Inside && record.valueScalars <= piece.range.size);
}

/// The instruction of this lineage or, once a pass has removed that, the end of the first code that is left on the
/// lines.
Index stopThatStandsFor(const StageAnalysis& stage, Index instance, Index lineage,
                        std::pair<std::uint32_t, std::uint32_t> lines) {
    const Instance& whose = stage.variables.instances[instance];
    Index stop = stage.findLineage(lineage);
    std::uint32_t line = stop == kNone ? lines.second + 1 : 0;
    for (const CodeRun& run : stage.frames.all[whose.frame].runs)
        if (run.at.line >= lines.first && run.at.line < line && stage.isInScope(whose, run))
            std::tie(stop, line) = std::pair(run.end - 1, run.at.line);
    return stop;
}

/// Whether a debugger can still stop on one of the lines, in the call with this path.
bool hasCodeOn(const StageAnalysis& stage, Hash path, std::pair<std::uint32_t, std::uint32_t> lines) {
    const auto call = std::ranges::find(stage.calls.paths(), path, &CallPath::id);
    return call != stage.calls.paths().end() &&
           std::ranges::any_of(stage.frames.all[call->frame].runs, [&](const CodeRun& run) {
               return run.at.line >= lines.first && run.at.line <= lines.second;
           });
}

class DropFinder {
public:
    explicit DropFinder(const CheckInput& input) : before_(*input.before), now_(input.now) {
        for (Index record = 0; record < count(now_.snapshot.records); ++record)
            if (now_.variables.ofRecord[record] == kNone || !fitsItsType(now_.snapshot, now_.snapshot.records[record]))
                strayVariables_.insert(now_.keys.variable(now_.snapshot.records[record].variable));
        for (const Defect& defect : now_.snapshot.defects)
            if (defect.kind == Defect::Kind::BadOperand)
                strayVariables_.insert(now_.keys.variable(defect.variable));
        for (const CallPath& path : now_.calls.paths())
            frameOfPath_.try_emplace(path.id, path.frame);
    }

    Observations find() {
        for (Index index = 0; index < count(before_.variables.instances); ++index) {
            const Instance& old = before_.variables.instances[index];
            // A record that is there but broken is another check's to report.
            if (old.frame == kNone || before_.snapshot.variables[old.variable].generated ||
                before_.isAmbiguous(index) || std::ranges::none_of(old.slots, &Slot::hasLocation) ||
                strayVariables_.contains(before_.keys.variable(old.variable)))
                continue;
            std::set<Index> compared;
            for (const Index path : before_.calls.pathsOf(old.frame)) {
                const auto frame = frameOfPath_.find(before_.calls.paths()[path].id);
                const Index newFrame = frame == frameOfPath_.end() ? kNone : frame->second;
                if (before_.calls.paths()[path].reachable && compared.insert(newFrame).second)
                    compare(old, before_.instanceId(index, path), before_.calls.paths()[path].id, newFrame);
            }
        }
        return std::move(found_);
    }

    /// Of what `find` has reported, by the finding's variable and severity.
    std::map<std::pair<Hash, Severity>, DroppedPieces> pieces;

private:
    /// What a record could still have named.
    enum class Remains : std::uint8_t { Nothing, Constant, Computed };

    /// An `out` parameter holds nothing until the source sets it. An entry point's is stored, though nothing reads it.
    struct Output {
        std::uint32_t unsetUntil = 0;
        bool isEntryPoints = false;
    };

    [[nodiscard]] Output outputOf(const Instance& old) const {
        const SyntaxTree& tree = before_.source.tree();
        const Variable& variable = before_.snapshot.variables[old.variable];
        const Declaration* const declared =
            variable.kind == Variable::Kind::Parameter ? before_.source.declarationOf(variable) : nullptr;
        if (declared == nullptr || !tree.mentions(declared->specifiers, "out") ||
            tree.mentions(declared->specifiers, "in") || tree.usesOf(*declared).empty())
            return {};
        return {tree.text.tokens[tree.uses[tree.usesOf(*declared).front()].token].at.line,
                isEntryPoints(old, *declared)};
    }

    [[nodiscard]] bool isEntryPoints(const Instance& old, const Declaration& parameter) const {
        return parameter.parent != kNone && before_.snapshot.functions[old.function].entryName ==
                                                before_.source.tree().declarations[parameter.parent].name;
    }

    void compare(const Instance& old, Hash id, Hash path, Index frame) {
        const Index index = now_.findInstance(id);
        const Instance* instance = index == kNone ? nullptr : &now_.variables.instances[index];
        const bool hasLocation = instance != nullptr && std::ranges::any_of(instance->slots, &Slot::hasLocation);
        Loss kept;
        Loss dead;
        if (frame != kNone && now_.matching.functionAfter[old.function] == now_.frames.all[frame].function) {
            for (const Slot& slot : old.slots)
                compareSlot(old, slot, instance, kept, dead);
        } else if (frame != kNone && !hasLocation && std::ranges::any_of(old.records, [&](Index record) {
                       return codeWasCopied(old, record, frame) && wasRead(old, record);
                   })) {
            // The inliner copied the code around a record, so it left the record behind for no reason.
            const CodeRun& first = now_.frames.all[frame].runs.front();
            kept.add({0, old.slots.back().range.end()}, first, first.begin, old.records.front());
            kept.isComputed = before_.snapshot.records[old.records.front()].value >= 0;
            kept.lastLine = std::max(kept.firstLine, now_.frames.all[frame].runs.back().at.line);
        }
        if (!hasLocation && kept.ranges.empty() && dead.ranges.empty() && !codeLostItsScope(old))
            dead.add({0, old.slots.back().range.end()}, {}, kNone, old.records.front());
        report(old, id, path, kept.ranges.empty() ? dead : kept,
               kept.ranges.empty() ? Severity::Note : Severity::Warning);
    }

    /// An inliner may leave out the blocks that a constant argument rules out, but never the entry block.
    [[nodiscard]] bool codeWasCopied(const Instance& old, Index record, Index frame) const {
        const Snapshot& snapshot = before_.snapshot;
        const Index block = snapshot.instructions[snapshot.records[record].instruction].block;
        const std::vector<CodeRun>& copies = now_.frames.all[frame].runs;
        if (block == kNone || before_.flow.predecessors(block).empty())
            return !copies.empty();
        return std::ranges::any_of(before_.frames.all[old.frame].runs, [&](const CodeRun& run) {
            return snapshot.instructions[run.begin].block == block &&
                   std::ranges::any_of(copies, [&](const CodeRun& copy) {
                       return copy.at.line == run.at.line &&
                              now_.keys.scope(copy.scope) == before_.keys.scope(run.scope);
                   });
        });
    }

    /// Then nothing was optimised out, and location-changed says what happened.
    [[nodiscard]] bool codeLostItsScope(const Instance& old) const {
        return std::ranges::any_of(old.records, [this](Index record) { return keepsALocation(record); });
    }

    [[nodiscard]] bool keepsALocation(Index record) const {
        const Index survivor = now_.matching.after[before_.snapshot.records[record].instruction];
        return survivor != kNone &&
               now_.snapshot.records[now_.snapshot.instructions[survivor].detail].binding != Record::Binding::Nothing;
    }

    void compareSlot(const Instance& old, const Slot& slot, const Instance* instance, Loss& kept, Loss& dead) const {
        const Slot nothing{slot.range, {}};
        if (instance == nullptr) {
            compareRange(old, slot, nothing, kept, dead);
            return;
        }
        auto other = std::ranges::upper_bound(instance->slots, slot.range.first, {},
                                              [](const Slot& each) { return each.range.end(); });
        for (; other != instance->slots.end() && other->range.overlaps(slot.range); ++other)
            compareRange(old, slot, *other, kept, dead);
    }

    /// Looks at each stop in the variable's scope that survives: did the piece have a location there, and has it now?
    void compareRange(const Instance& old, const Slot& was, const Slot& is, Loss& kept, Loss& dead) const {
        const std::int64_t first = std::max(was.range.first, is.range.first);
        const ScalarRange range{first, std::min(was.range.end(), is.range.end()) - first};
        const Output output = outputOf(old);
        for (const CodeRun& run : before_.frames.all[old.frame].runs) {
            Index stop = run.end - 1;
            while (stop >= run.begin && !survivesInPlace(stop))
                --stop;
            if (stop < run.begin || !before_.isInScope(old, run) || run.at.line <= output.unsetUntil)
                continue;
            const PieceState earlier = was.at(stop);
            const PieceState state = is.at(now_.matching.after[stop]);
            // Then the code has moved ahead of the record or the write, and the variable has lost nothing.
            const bool comesLater = state.kind == PieceState::Kind::NotYetSet && earlier.located() &&
                                    (is.hasMemory || keepsALocation(earlier.record));
            if (!earlier.located() || state.located() || comesLater || (earlier.somePathsOnly && is.hasLocation))
                continue;
            // Where paths meet, one dead value makes the whole unreliable; that says nothing against the others.
            const bool dependsOnPath =
                state.dependsOnPath || (earlier.dependsOnPath && state.kind == PieceState::Kind::OptimisedOut);
            Remains remains = dependsOnPath ? Remains::Nothing : remainsOf(old, earlier, range);
            if (output.isEntryPoints && !is.hasLocation && was.hasMemory)
                remains = Remains::Computed;
            kept.isComputed = kept.isComputed || remains == Remains::Computed;
            (remains == Remains::Nothing ? dead : kept).add(range, run, now_.matching.after[stop], earlier.record);
        }
    }

    [[nodiscard]] bool survivesInPlace(Index old) const {
        const Index survivor = now_.matching.after[old];
        return survivor != kNone && before_.snapshot.instructions[old].isExecutable() &&
               keepsItsPlace(before_, old, now_, survivor) &&
               now_.flow.rank(now_.snapshot.instructions[survivor].block) != kNone;
    }

    /// A value that nothing reads is dead, whether or not a pass has removed it yet.
    [[nodiscard]] Remains remainsOf(const Instance& old, const PieceState& state, ScalarRange range) const {
        const Index place = before_.snapshot.records[state.record].value;
        const Index stored = state.write == kNone ? kUndefinedValue : before_.snapshot.writes[state.write].value;
        if (isStillRead(stored) || (isStillRead(place) && stored != kModuleValue && !isUnreadInput(old, place, range)))
            return Remains::Computed;
        // A constant is shared and always there, so the question is whether anything read the variable.
        const bool isConstant = place == kModuleValue || stored == kModuleValue;
        return isConstant && ((place >= 0 && isRead(before_, readBefore_, place)) || sourceReads(old, range))
                   ? Remains::Constant
                   : Remains::Nothing;
    }

    /// Where its users have been given another value in its place, it is they that count.
    [[nodiscard]] bool isStillRead(Index value) const {
        if (value < 0 || !now_.matching.valueSurvives[value])
            return false;
        const Index survivor = now_.matching.after[value];
        // A dead value may be matched with a live neighbour that looks like it.
        if ((survivor == kNone || !now_.matching.sameCode[survivor]) && !isRead(before_, readBefore_, value))
            return false;
        const auto [known, isNew] = stillRead_.try_emplace(value);
        if (isNew)
            known->second = (survivor == kNone || isRead(now_, readNow_, survivor)) &&
                            !isRewrittenAway(before_, now_, readValues(now_, readNow_), value);
        return known->second;
    }

    /// An entry point's struct is read as soon as one member is, which says nothing of the others.
    [[nodiscard]] bool isUnreadInput(const Instance& old, Index place, ScalarRange range) const {
        const Declaration* const declared = before_.source.declarationOf(before_.snapshot.variables[old.variable]);
        const SyntaxTree& tree = before_.source.tree();
        return before_.snapshot.instructions[place].role == Instruction::Role::Parameter && declared != nullptr &&
               isEntryPoints(old, *declared) && !tree.mentions(declared->specifiers, "out") &&
               !tree.mentions(declared->specifiers, "inout") && !sourceReads(old, range);
    }

    [[nodiscard]] bool wasRead(const Instance& old, Index record) const {
        const Index value = before_.snapshot.records[record].value;
        return value >= 0 ? isRead(before_, readBefore_, value) : sourceReads(old, {0, old.slots.back().range.end()});
    }

    /// Most passes drop nothing, so this is worked out only when it is asked for.
    static const std::vector<bool>& readValues(const StageAnalysis& stage, std::vector<bool>& known) {
        if (known.empty())
            known = valuesThatAreRead(stage.snapshot);
        return known;
    }

    static bool isRead(const StageAnalysis& stage, std::vector<bool>& known, Index value) {
        return readValues(stage, known)[value];
    }

    [[nodiscard]] bool sourceReads(const Instance& old, ScalarRange range) const {
        const auto [entry, isNew] = readInSource_.try_emplace({old.variable, range.first, range.size});
        if (isNew)
            entry->second = isReadInSource(before_, old.variable, range);
        return entry->second;
    }

    void report(const Instance& old, Hash id, Hash path, const Loss& loss, Severity severity) {
        if (loss.ranges.empty())
            return;
        pieces.try_emplace({id, severity}, DroppedPieces{old.variable, loss.ranges, loss.isComputed});
        const Variable& variable = before_.snapshot.variables[old.variable];
        const Index record = before_.snapshot.records[loss.record].instruction;
        const Location& location = before_.snapshot.instructions[record].location;
        Observation& observation = found_.emplace_back(observeVariable(before_.snapshot, old.variable, severity));
        Finding& finding = observation.finding;
        if (location.at.line != 0) {
            finding.file = before_.snapshot.pathOf(location.at.file);
            finding.line = location.at.line;
            finding.column = location.at.column;
        }
        finding.revision = outputOf(old).isEntryPoints ? 3 : 1;
        finding.variableId = id;
        finding.instruction = loss.instruction;
        finding.instructionBefore = record;
        finding.inlinedAt = before_.inlinedAt(old.frame);
        std::vector<std::string> names;
        for (const ScalarRange& range : std::span(loss.ranges).first(std::min<std::size_t>(loss.ranges.size(), 4)))
            names.push_back(quote(variable.name + pieceSuffix(before_.snapshot.types, variable.type, range)));
        const std::string lostParts = concat(join(names, ", "), loss.ranges.size() > names.size() ? " and more" : "");
        const std::string subject = concat(lostParts, " of ", quote(finding.function));
        observation.identity = hashOf(id, subject, severity);
        observation.persists =
            [id, path, severity, range = loss.ranges.front(), lines = std::pair(loss.firstLine, loss.lastLine),
             stop = loss.instruction == kNone ? kNone : now_.lineage(loss.instruction)](const StageAnalysis& later) {
                const Index instance = stop == kNone ? kNone : later.findInstance(id);
                const Index where = instance == kNone ? kNone : stopThatStandsFor(later, instance, stop, lines);
                if (where == kNone)
                    return severity == Severity::Note || hasCodeOn(later, path, lines);
                return std::ranges::any_of(later.variables.instances[instance].slots, [&](const Slot& slot) {
                    return slot.range.overlaps(range) && !slot.at(where).located();
                });
            };
        if (severity == Severity::Warning) {
            finding.cause = kLostVariable;
            finding.message = concat(subject, " has no location on ", lineRange(loss.firstLine, loss.lastLine),
                                     before_.snapshot.records[loss.record].binding == Record::Binding::Constant
                                         ? ", though its value is a known constant"
                                         : ", though its value is still computed");
            finding.consequence = concat("A debugger stopped there will not show ", lostParts,
                                         ". The pass removed or emptied its record, and could have kept it.");
        } else {
            finding.cause = "optimised-out";
            finding.message =
                concat(subject, " is optimised out",
                       loss.instruction == kNone ? "" : " on " + lineRange(loss.firstLine, loss.lastLine));
            finding.consequence =
                loss.instruction == kNone
                    ? "No code is left in its scope at which a debugger could have shown it. This is expected."
                    : "What held its value has been removed, or nothing reads it. This is expected.";
        }
    }

    const StageAnalysis& before_;
    const StageAnalysis& now_;
    std::set<Hash> strayVariables_;
    std::unordered_map<Hash, Index> frameOfPath_;
    Observations found_;
    mutable std::vector<bool> readBefore_;
    mutable std::vector<bool> readNow_;
    mutable std::unordered_map<Index, bool> stillRead_;
    mutable std::map<std::tuple<Index, std::int64_t, std::int64_t>, bool> readInSource_;
};

} // namespace

DroppedPieces droppedPieces(const CheckInput& input, const Finding& finding) {
    DropFinder finder(input);
    finder.find();
    return finder.pieces[{finding.variableId, finding.severity}];
}

Observations checkVariableDropped(const CheckInput& input) {
    Observations found = stripsDebugInfo(input) ? Observations{} : DropFinder(input).find();
    // A conversion or repair that has said why could not have kept it.
    for (Observation& observation : found) {
        Finding& finding = observation.finding;
        const auto reason = std::ranges::find_if(input.stage.edits, [&](const Edit& edit) {
            return (edit.kind == Edit::Kind::Dropped || input.stage.work == Stage::Work::Repairs) &&
                   edit.variable == finding.variable && edit.function == finding.function;
        });
        if (reason == input.stage.edits.end())
            continue;
        finding.severity = Severity::Note;
        finding.cause = "inexpressible";
        finding.message =
            concat(quote(finding.variable), " of ", quote(finding.function),
                   reason->kind == Edit::Kind::Dropped ? " is dropped: " : " is shown later: ", reason->reason);
        finding.consequence = "A debugger will say that it is optimised out, which is better than a wrong value.";
    }
    return found;
}

} // namespace passlens
