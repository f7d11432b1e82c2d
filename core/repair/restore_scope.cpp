#include "core/repair/restore_scope.h"

#include "core/checks/observe.h"

#include <algorithm>

namespace passlens::convert {
namespace {

constexpr Index kUnknownSite = -2;

class ScopeRestorer {
public:
    ScopeRestorer(const RecordHistory& history, RepairPlan& repairs)
        : history_(history), stage_(history.last()), snapshot_(stage_.snapshot), mends_(repairs) {
        for (const CallPath& path : stage_.calls.paths())
            frameOfPath_.emplace(std::pair(stage_.frames.all[path.frame].function, path.id), path.frame);
        for (Index frame = 0; frame < count(stage_.frames.all); ++frame)
            framesOfScope_[{stage_.frames.all[frame].function, stage_.frames.all[frame].scope}].push_back(frame);
        for (Index scope = 0; scope < count(snapshot_.scopes); ++scope)
            if (const auto [known, isNew] = scopeOfKey_.emplace(stage_.keys.scope(scope), scope); !isNew)
                known->second = kNone;
        for (const Record& record : snapshot_.records)
            if (hasWrongScope(snapshot_, record))
                strays_[{instructionOf(record).function, record.variable}].push_back(&record);
        for (const Observation& observation : checkLineOutsideFunction({{}, stage_, nullptr}))
            onForeignLine_.insert(observation.finding.instruction);
        for (const Frame& frame : stage_.frames.all)
            for (const CodeRun& run : frame.runs)
                linesOfScope_.emplace(frame.scope, stage_.keys.line(run.at));
    }

    void plan(const Record& record) {
        if (record.variable == kNone || !snapshot_.variables[record.variable].isLocal())
            return;
        const Location& was = instructionOf(record).location;
        const bool isWrongScope = hasWrongScope(snapshot_, record);
        if (!isWrongScope && !onForeignLine_.contains(record.instruction) && !hasLineOfItsCall(record))
            return;
        const Variable& variable = snapshot_.variables[record.variable];
        const Home* home = history_.homeOf(record.instruction);
        Location location{variable.declared, 0, 0, isWrongScope ? variable.scope : was.scope, was.site, true};
        if (home != nullptr && home->file == stage_.keys.file(variable.declared.file) &&
            home->location.at.line != was.at.line) {
            location.at = {variable.declared.file, home->location.at.line, home->location.at.column};
            location.endLine = home->location.endLine;
            location.endColumn = home->location.endColumn;
        }
        const Index earlier =
            isWrongScope && home != nullptr ? siteOf(*home, instructionOf(record).function) : kUnknownSite;
        const bool fromHistory = earlier != kUnknownSite;
        const Index frame = isWrongScope && !fromHistory ? certainFrame(record) : kNone;
        if (fromHistory || frame != kNone)
            location.site = fromHistory ? earlier : stage_.frames.all[frame].site;
        else if (isWrongScope || location.at.line == was.at.line)
            return;
        // Only its scope was lost.
        if (was.scope == kNone && was.at.file == variable.declared.file &&
            linesOfScope_.contains({snapshot_.functionScopeOf(variable.scope), stage_.keys.line(was.at)}))
            location = {was.at, was.endLine, was.endColumn, location.scope, location.site, true};
        mends_.records.push_back({RecordRepair::Action::Relocate, record.instruction, location});
        const std::string from = was.scope == kNone ? "no scope" : describe(placeOf(snapshot_, was));
        mends_.edits.push_back(editOfRecord(
            snapshot_, record, Edit::Kind::Changed,
            concat("its record had ", from, ", and now has ", describe(placeOf(snapshot_, location)),
                   isWrongScope && location.site != kNone ? concat(", inlined at line ", callOf(location.site).line)
                                                          : "",
                   fromHistory ? ", as at an earlier stage" : "")));
    }

    /// Code gets the location that it had before a pass changed it. What a pass has made for one instruction, and put
    /// just ahead of it without a location, gets that instruction's.
    void planCode(const Function& function) {
        std::unordered_map<Index, Location> locationOfUser;
        for (Index index = function.end - 1; index >= function.begin; --index) {
            const Instruction& instruction = snapshot_.instructions[index];
            if (instruction.role == Instruction::Role::Label)
                locationOfUser.clear();
            if (!instruction.isExecutable())
                continue;
            Location location = instruction.location;
            const bool lacksLocation = !location.lineStated || location.scope == kNone;
            const std::optional<Location> earlier = earlierLocationOf(index);
            if (earlier || (lacksLocation && history_.isMadeByPass(index) && locationOfUser.contains(index))) {
                location = earlier ? *earlier : locationOfUser.at(index);
                mends_.locations.push_back({index, location});
                mends_.edits.push_back(editAt(snapshot_, location.at, Edit::Kind::Restored,
                                              earlier ? "code of this line has its line and scope again"
                                                      : "code that a pass made for this line has its line and scope"));
            } else if (!lacksLocation && !locationOfUser.contains(index)) {
                locationOfUser.clear();
            }
            for (const Index operand : snapshot_.operandsOf(index))
                if (location.at.line != 0 && location.scope != kNone && !snapshot_.isGenerated(location.scope))
                    locationOfUser.insert_or_assign(operand, location);
        }
    }

private:
    std::optional<Location> earlierLocationOf(Index instruction) {
        const Home* const home = history_.homeOf(instruction);
        if (home == nullptr || !scopeOfKey_.contains(home->scope) || scopeOfKey_.at(home->scope) == kNone)
            return std::nullopt;
        Location location = home->location;
        location.scope = scopeOfKey_.at(home->scope);
        location.site = siteOf(*home, snapshot_.instructions[instruction].function);
        for (location.at.file = count(snapshot_.files) - 1;
             location.at.file != kNone && stage_.keys.file(location.at.file) != home->file;)
            --location.at.file;
        const Location& now = snapshot_.instructions[instruction].location;
        const bool isBack = now.at == location.at && now.scope == location.scope && now.site == location.site;
        return location.site == kUnknownSite || location.at.file == kNone || isBack ? std::nullopt
                                                                                    : std::optional(location);
    }

    [[nodiscard]] const Instruction& instructionOf(const Record& record) const {
        return snapshot_.instructions[record.instruction];
    }

    [[nodiscard]] Position callOf(Index site) const {
        return (site < count(snapshot_.sites) ? snapshot_.sites[site] : mends_.newSites[site - count(snapshot_.sites)])
            .call;
    }

    /// This needs no source text.
    [[nodiscard]] bool hasLineOfItsCall(const Record& record) const {
        const Location& at = instructionOf(record).location;
        const Variable& variable = snapshot_.variables[record.variable];
        const Hash line = stage_.keys.line(at.at);
        return variable.kind == Variable::Kind::Parameter && at.site != kNone && at.at.line != 0 &&
               variable.declared.line != 0 && (at.at.file == kNone || snapshot_.files[at.at.file].text.empty()) &&
               line == stage_.keys.line(snapshot_.sites[at.site].call) &&
               !linesOfScope_.contains({snapshot_.functionScopeOf(at.scope), line});
    }

    /// Sites that went with their last code are made again. Unknown if the calls' scopes have gone too.
    Index siteOf(const Home& home, Index function) {
        if (const auto frame = frameOfPath_.find({function, home.path}); frame != frameOfPath_.end())
            return stage_.frames.all[frame->second].site;
        const auto scopeOf = [this](const Home::Call& call) {
            return scopeOfKey_.contains(call.scope) ? scopeOfKey_.at(call.scope) : kNone;
        };
        if (home.calls.empty() || std::ranges::count(home.calls, kNone, scopeOf) > 0 ||
            !framesOfScope_.contains({function, snapshot_.functionScopeOf(scopeOf(home.calls.front()))}))
            return kUnknownSite;
        Index site = kNone;
        for (const Home::Call& call : home.calls) {
            if (const auto frame = frameOfPath_.find({function, call.path}); frame != frameOfPath_.end()) {
                site = stage_.frames.all[frame->second].site;
                continue;
            }
            const auto [made, isNew] =
                madeSites_.try_emplace({function, call.path}, count(snapshot_.sites) + count(mends_.newSites));
            if (isNew)
                mends_.newSites.push_back(
                    {{snapshot_.scopes[scopeOf(call)].declared.file, call.at.line, call.at.column},
                     scopeOf(call),
                     site});
            site = made->second;
        }
        return site;
    }

    /// The line at which `caller` sees the call that leads to `frame`; 0 if none does.
    [[nodiscard]] std::uint32_t lineOfCall(Index caller, Index frame) const {
        while (frame != kNone && stage_.frames.all[frame].parent != caller)
            frame = stage_.frames.all[frame].parent;
        return frame == kNone || caller == kNone ? 0 : snapshot_.sites[stage_.frames.all[frame].site].call.line;
    }

    /// The frame that the module alone shows the record to belong to, or kNone.
    Index certainFrame(const Record& record) {
        const Instruction& instruction = instructionOf(record);
        const Index owner = snapshot_.functionScopeOf(snapshot_.variables[record.variable].scope);
        const Index current = stage_.frames.ofInstruction[record.instruction];
        for (Index caller = current; caller != kNone; caller = stage_.frames.all[caller].parent)
            if (stage_.frames.all[caller].scope == owner)
                return caller; // The callee wrote to its caller's variable.
        std::vector<Index> frames = framesOfScope_[{instruction.function, owner}];
        std::vector<const Record*> configurations = strays_.at({instruction.function, record.variable});
        std::erase_if(configurations, [&](const Record* other) { return other->piece != record.piece; });
        const bool isParameter = snapshot_.variables[record.variable].kind == Variable::Kind::Parameter;
        // With several records and one frame, some may be of calls that have no code left.
        if (frames.size() == 1 &&
            (current == kNone || (configurations.size() == 1 && !isCalledOnAnotherLine(record, frames.front()))))
            return frames.front();
        std::erase_if(frames, [&](Index frame) {
            return !isParameter || lineOfCall(current, frame) != instruction.location.at.line;
        });
        std::erase_if(configurations, [&](const Record* other) {
            return stage_.frames.ofInstruction[other->instruction] != current ||
                   instructionOf(*other).location.at.line != instruction.location.at.line;
        });
        // Calls on one line cannot be told apart. That does not matter if all were given the same value.
        const bool allAlike = std::ranges::all_of(
            configurations, [&](const Record* other) { return other->valueText == record.valueText; });
        if (frames.size() != configurations.size() || !allAlike)
            return kNone;
        const Index frame = frames[std::ranges::find(configurations, &record) - configurations.begin()];
        return stage_.frames.all[frame].firstInstruction > record.instruction ? frame : kNone;
    }

    /// Whether the record's own line calls the function, while the only call that is left is elsewhere.
    [[nodiscard]] bool isCalledOnAnotherLine(const Record& record, Index frame) const {
        const Position& at = instructionOf(record).location.at;
        if (lineOfCall(stage_.frames.ofInstruction[record.instruction], frame) == at.line)
            return false;
        const LexedFile* source = stage_.source.lexed(at.file);
        return source == nullptr || stage_.frames.all[frame].lastInstruction < record.instruction ||
               source->mentions(at.line, unqualified(snapshot_.scopes[stage_.frames.all[frame].scope].name));
    }

    const RecordHistory& history_;
    const StageAnalysis& stage_;
    const Snapshot& snapshot_;
    RepairPlan& mends_;
    // Those with a pair for a key are by compiled function first.
    std::map<std::pair<Index, Hash>, Index> frameOfPath_;
    std::map<std::pair<Index, Hash>, Index> madeSites_;
    std::map<std::pair<Index, Index>, std::vector<Index>> framesOfScope_;
    std::map<std::pair<Index, Index>, std::vector<const Record*>> strays_;
    std::map<Hash, Index> scopeOfKey_; // kNone where several share a key.
    std::set<std::pair<Index, Hash>> linesOfScope_;
    std::set<Index> onForeignLine_;
};

} // namespace

void planScopeRestoration(const RecordHistory& history, const std::set<Index>& settled, RepairPlan& repairs) {
    ScopeRestorer restorer(history, repairs);
    for (const Record& record : history.last().snapshot.records)
        if (!settled.contains(record.instruction))
            restorer.plan(record);
    for (const Function& function : history.last().snapshot.functions)
        restorer.planCode(function);
}

} // namespace passlens::convert
