// A run of executable instructions has no line or no scope.
#include "core/checks/observe.h"

#include <unordered_set>

namespace passlens {
namespace {

constexpr std::size_t kShortestRun = 2;

bool lacksScope(const Snapshot& snapshot, const Instruction& instruction) {
    return snapshot.debugLevel == DebugLevel::Full && instruction.location.scope == kNone;
}

bool lacksLocation(const Snapshot& snapshot, const Instruction& instruction) {
    return instruction.isExecutable() && !snapshot.isGenerated(instruction.location.scope) &&
           (!instruction.location.lineStated || lacksScope(snapshot, instruction));
}

/// The user's code in a function. An entry wrapper puts its own before and after that, with no location.
std::pair<Index, Index> usersCode(const Snapshot& snapshot, const Function& function) {
    if (function.description != kNone && !snapshot.isGenerated(function.description))
        return {function.begin, function.end};
    std::pair<Index, Index> range{function.end, function.end};
    for (Index index = function.begin; index < function.end; ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        const bool isUsers =
            snapshot.debugLevel == DebugLevel::Full
                ? instruction.location.scope != kNone && !snapshot.isGenerated(instruction.location.scope)
                : instruction.location.at.line != 0;
        if (instruction.isExecutable() && isUsers)
            range = {std::min(range.first, index), index + 1};
    }
    return range;
}

class RunFinder {
public:
    explicit RunFinder(const CheckInput& input) : input_(input), snapshot_(input.now.snapshot) {
        if (input.before != nullptr)
            for (const Instruction& instruction : input.before->snapshot.instructions)
                if (lacksLocation(input.before->snapshot, instruction))
                    lackedBefore_.insert(instruction.operation);
    }

    Observations find() {
        for (const Function& function : snapshot_.functions) {
            const auto [begin, end] = usersCode(snapshot_, function);
            lastLocated_ = kNone;
            for (Index index = begin; index < end; ++index) {
                const Instruction& instruction = snapshot_.instructions[index];
                if (lacksLocation(snapshot_, instruction)) {
                    if (isNews(index))
                        run_.push_back(index);
                } else if (instruction.isExecutable()) {
                    endRun();
                    lastLocated_ = index;
                }
            }
            endRun();
        }
        return std::move(found_);
    }

private:
    /// Code without a location has no identity in the source, so only its ancestry shows that it was like this before.
    [[nodiscard]] bool isNews(Index index) const {
        if (input_.before == nullptr)
            return true;
        const Index old = input_.now.matching.before[index];
        if (old != kNone)
            return !lacksLocation(input_.before->snapshot, input_.before->snapshot.instructions[old]) &&
                   !input_.before->snapshot.isGenerated(input_.before->snapshot.instructions[old].location.scope);
        return !lackedBefore_.contains(snapshot_.instructions[index].operation); // It may be a copy.
    }

    /// Stepping out of a function should stop at its closing brace.
    [[nodiscard]] bool isFrontEndsReturn(Index index) const {
        const Instruction& instruction = snapshot_.instructions[index];
        return input_.before == nullptr && snapshot_.debugLevel == DebugLevel::Full &&
               !instruction.location.lineStated && instruction.block != kNone &&
               snapshot_.blocks[instruction.block].end == index + 1 &&
               snapshot_.blocks[instruction.block].successors.empty() &&
               input_.now.flow.rank(instruction.block) != kNone &&
               snapshot_.functions[instruction.function].description != kNone && !looksOptimised(snapshot_);
    }

    void endRun() {
        if (run_.size() >= kShortestRun || (run_.size() == 1 && isFrontEndsReturn(run_.front())))
            report();
        run_.clear();
    }

    void report() {
        const Instruction& first = snapshot_.instructions[run_.front()];
        Observation& observation = found_.emplace_back(observeInstruction(input_.now, run_.front(), Severity::Warning));
        Finding& finding = observation.finding;
        std::string where;
        if (finding.line == 0 && lastLocated_ != kNone) {
            const Place previous = placeOf(snapshot_, snapshot_.instructions[lastLocated_].location);
            finding.file = previous.file;
            finding.line = previous.line;
            if (finding.function.empty())
                finding.function = previous.scope;
            where = previous.line == 0 ? "" : concat(" after line ", previous.line);
        } else if (finding.line != 0) {
            where = concat(" from line ", finding.line);
        }
        std::string lacking = first.location.lineStated ? "no scope" : "no line";
        if (!first.location.lineStated && lacksScope(snapshot_, first))
            lacking = "neither line nor scope";
        observation.identity = hashOf(finding.file, finding.function, where, lacking);
        observation.persists = whileItStaysPut(input_.now, run_.front());
        finding.cause = kLostLocation;
        finding.message = concat(run_.size(), " instructions", where, " have ", lacking);
        if (run_.size() == 1) {
            finding.revision = 3;
            finding.message = concat("the return of ",
                                     quote(snapshot_.functionNameOf(snapshot_.functions[first.function].description)),
                                     where, " has ", lacking);
        }
        finding.consequence = "A debugger cannot say where it is while this code runs: it skips it, keeps the last "
                              "line, or shows no locals.";
    }

    const CheckInput& input_;
    const Snapshot& snapshot_;
    std::unordered_set<Hash> lackedBefore_;
    std::vector<Index> run_;
    Index lastLocated_ = kNone;
    Observations found_;
};

} // namespace

Observations checkMissingLocation(const CheckInput& input) {
    return stripsDebugInfo(input) ? Observations{} : RunFinder(input).find();
}

} // namespace passlens
