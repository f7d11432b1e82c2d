// Records are made false in ways that keep the module valid, and `wrong-value` must blame the pass that did it.
#include "core/source/command_line.h"
#include "tests/support/stepping.h"

#include <iostream>
#include <random>

namespace passlens::test {
namespace {

using namespace testing;

enum Mutation : std::uint8_t { Swap, Drop, Shift, OtherCopy };

// Words of "%1 = OpExtInst %void %set DebugValue variable value expression index".
constexpr std::size_t kValue = 7;
constexpr std::size_t kFirstIndex = 9;

class RecordMutator {
public:
    RecordMutator(const StageAnalysis& stage, std::mt19937& random)
        : stage_(stage), snapshot_(stage.snapshot), random_(random) {}

    /// Empty if the records that it happens to try do not lend themselves to it.
    std::string mutate(Mutation mutation) {
        for (int attempt = 0; attempt < 200 && !snapshot_.records.empty(); ++attempt) {
            const Record& one = snapshot_.records[random_() % snapshot_.records.size()];
            const Record& other = snapshot_.records[random_() % snapshot_.records.size()];
            if (!holdsValue(one) || !holdsValue(other) || &one == &other)
                continue;
            const bool isSameVariable = one.variable == other.variable;
            const bool isSameCopy = locationOf(one).site == locationOf(other).site;
            const bool isAlike = typeOf(one) == typeOf(other);
            if (mutation == Swap && isAlike && one.valueText != other.valueText && reaches(one, other) &&
                reaches(other, one))
                return replaced(edited(one, withWord(one, kValue, wordOf(other, kValue))), textOf(other),
                                withWord(other, kValue, wordOf(one, kValue)));
            if (mutation == Drop && isSameVariable && isSameCopy && other.instruction < one.instruction)
                return edited(one, "");
            if (mutation == Shift && isSameVariable && isAlike && one.piece.path.size() == 1 &&
                other.piece.path.size() == 1 && one.piece != other.piece)
                return edited(one, withWord(one, kFirstIndex, wordOf(other, kFirstIndex)));
            if (mutation == OtherCopy && isSameVariable && !isSameCopy && locationOf(one).scope != kNone &&
                locationOf(other).scope != kNone)
                return edited(
                    one, concat("%mutant1", scopeBefore(other), '\n', textOf(one), "\n%mutant2", scopeBefore(one)));
        }
        return {};
    }

private:
    static bool holdsValue(const Record& record) {
        return record.binding == Record::Binding::Value || record.binding == Record::Binding::Constant;
    }
    [[nodiscard]] const Location& locationOf(const Record& record) const {
        return snapshot_.instructions[record.instruction].location;
    }
    [[nodiscard]] std::string textOf(const Record& record) const {
        return std::string(snapshot_.text(snapshot_.instructions[record.instruction].text)) + '\n';
    }
    [[nodiscard]] std::string edited(const Record& record, const std::string& text) const {
        return replaced(snapshot_.module.listing, textOf(record), text + '\n');
    }
    [[nodiscard]] std::string wordOf(const Record& record, std::size_t position) const {
        return splitCommandLine(textOf(record)).at(position);
    }

    [[nodiscard]] std::string withWord(const Record& record, std::size_t position, const std::string& word) const {
        std::vector<std::string> words = splitCommandLine(textOf(record));
        words.at(position) = word;
        return join(words, " ") + '\n';
    }

    [[nodiscard]] std::string typeOf(const Record& record) const {
        return typeName(snapshot_.types,
                        resolvePiece(snapshot_.types, snapshot_.variables[record.variable].type, record.piece).type);
    }

    /// Whether the value of `from` has always been computed by the time of `to`.
    [[nodiscard]] bool reaches(const Record& from, const Record& to) const {
        const Index block = snapshot_.instructions[to.instruction].block;
        const Index source = from.value < 0 ? block : snapshot_.instructions[from.value].block;
        return from.value < to.instruction && stage_.flow.rank(source) != kNone && stage_.flow.rank(block) != kNone &&
               stage_.flow.dominates(source, block);
    }

    /// The marker that is in force, without its result.
    [[nodiscard]] std::string scopeBefore(const Record& record) const {
        const std::string& listing = snapshot_.module.listing;
        const std::size_t begin =
            listing.rfind(" = ", listing.rfind(" DebugScope ", snapshot_.instructions[record.instruction].text.offset));
        return listing.substr(begin, listing.find('\n', begin) - begin);
    }

    const StageAnalysis& stage_;
    const Snapshot& snapshot_;
    std::mt19937& random_;
};

/// By stepping both, which shares nothing with the check's own comparison.
bool showsAnotherValue(const Inspection& inspection) {
    const Index last = count(inspection.analyses) - 1;
    for (stepper::Inputs inputs; const std::uint32_t seed : inspection.trace.runs.value_or(Runs{}).seeds) {
        inputs.seed = seed;
        stepper::Debuggee original(runnableOf(inspection, last - 1), inputs, stepper::Debugger::Exact);
        stepper::Debuggee mutant(runnableOf(inspection, last), inputs, stepper::Debugger::Exact);
        for (Index step = 0; step < count(original.steps()); ++step) {
            std::map<std::string, std::string> now = shownAt(mutant, step);
            for (const auto& [name, text] : shownAt(original, step))
                if (now[name] != text && !contains(now[name] + text, " "))
                    return true;
        }
    }
    return false;
}

struct Tally {
    int visible = 0;
    int caught = 0;
    int asErrors = 0;
    int rejectedByValidator = 0;
};

void mutateEveryStage(const Request& request, std::mt19937& random, std::array<Tally, 4>& tallies) {
    Inspector inspector;
    for (const Stage& stage : traceFor(request).stages) {
        if (!stage.changed)
            continue;
        inspector.add(stage);
        const Inspection real = inspector.inspection();
        for (const Mutation mutation : {Swap, Swap, Drop, Drop, Shift, Shift, OtherCopy, OtherCopy}) {
            const std::string text = RecordMutator(*real.analyses.back(), random).mutate(mutation);
            if (text.empty())
                continue;
            Inspector mutated = inspector;
            mutated.add({.pass = "mutation", .snapshot = snapshotOf(text)});
            Inspection inspection = mutated.inspection();
            checkByRunning(inspection);
            std::vector<Finding> findings = found(inspection.trace, "wrong-value");
            EXPECT_THAT(findings, Each(Field(&Finding::pass, "mutation")));
            if (!showsAnotherValue(inspection))
                continue;
            Tally& tally = tallies.at(mutation);
            ++tally.visible;
            tally.caught += findings.empty() ? 0 : 1;
            tally.asErrors += withSeverity(findings, Severity::Error).empty() ? 0 : 1;
            tally.rejectedByValidator +=
                std::ranges::count(found(inspection.trace, "invalid-module"), "mutation", &Finding::pass) > 0 ? 1 : 0;
        }
    }
}

TEST(ValueMutations, NineInTenThatChangeAShownValueAreCaughtAtTheirPass) {
    std::mt19937 random(1);
    std::array<Tally, 4> tallies;
    for (const std::string& input : {examplePath("control_flow.cs.hlsl"), examplePath("nested_inline.ps.hlsl"),
                                     dataPath("hlsl/aggregates.vs.hlsl"), dataPath("hlsl/discard.ps.hlsl"),
                                     dataPath("hlsl/reduction.cs.hlsl"), dataPath("hlsl/reassigned.ps.hlsl")})
        mutateEveryStage({.input = input}, random, tallies);
    Tally all;
    for (const auto& [name, tally] : {std::pair("swap", tallies[Swap]),
                                      {"drop", tallies[Drop]},
                                      {"shift", tallies[Shift]},
                                      {"other copy", tallies[OtherCopy]}}) {
        std::cout << name << ": " << tally.caught << " of " << tally.visible << " caught, " << tally.asErrors
                  << " as errors; spirv-val rejects " << tally.rejectedByValidator << '\n';
        EXPECT_GT(tally.visible, 0) << name;
        all.visible += tally.visible;
        all.caught += tally.caught;
    }
    EXPECT_GE(all.caught * 10, all.visible * 9);
}

} // namespace
} // namespace passlens::test
