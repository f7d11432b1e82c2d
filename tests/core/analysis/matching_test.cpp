#include "core/analysis/sequence_alignment.h"
#include "core/analysis/stage_pair.h"
#include "tests/support/modules.h"

#include <random>

namespace passlens::test {
namespace {

using namespace testing;

std::string twoCalls(bool withFirst) {
    const auto call = [](std::string_view site, std::string_view argument, std::string_view result) {
        return concat("Scope %d_helper ", site, "\nLine 3\nValue %a ", argument, "\nLine 5\n", result,
                      " = OpFMul %float ", argument, ' ', argument, '\n');
    };
    return shader(concat("FunctionDefinition %d_main %main\n", withFirst ? call("%first", "%one", "%1") : "",
                         call("%second", "%half", "%2")),
                  "%first = InlinedAt 14 %d_main\n%second = InlinedAt 14 %d_main");
}

TEST(Identity, TwoCallsOnOneLineStayApartWhenTheFirstDies) {
    const Trace trace = inspectStages({twoCalls(true), twoCalls(false)}).trace;
    std::vector<float> coverage;
    for (const VariableHistory& variable : trace.variables)
        if (variable.name == "a")
            coverage.push_back(variable.coverage.back());
    EXPECT_THAT(coverage, ElementsAre(0, 1));
    // The vanished instance stays in the denominator.
    EXPECT_EQ(trace.stages[1].variableCoverage, trace.stages[0].variableCoverage.value_or(0) / 2);
    EXPECT_THAT(trace.findings, ElementsAre(AllOf(Field(&Finding::check, "variable-dropped"),
                                                  Field(&Finding::severity, Severity::Note))));
}

TEST(StagePair, MarksEachKindOfChange) {
    const Inspection inspection = inspectStages({
        shader("Scope %d_main\nLine 11\n%1 = OpFMul %float %one %one\n%2 = OpFAdd %float %1 %one\n%3 = OpFSub %float "
               "%2 %2\n%4 = OpFDiv %float %3 %3"),
        shader("Scope %d_main\nLine 11\n%12 = OpFAdd %float %half %one\nLine 12\n%13 = OpFSub %float %12 %12\nLine "
               "11\n%14 = OpFDiv %float %13 %13\n%15 = OpFNegate %float %14"),
    });
    const StagePair pair(inspection.analyses[0], inspection.analyses[1], true, false);
    using enum Row::Change;
    std::vector<Row::Change> changes;
    for (const Row& row : pair.rows())
        changes.push_back(row.change);
    EXPECT_THAT(changes, ElementsAre(None, None, Removed, Code, DebugInfo, None, Added, None, None));
    EXPECT_EQ(pair.nextChange(2, true), 6);
}

TEST(Alignment, KeepsAllOfASubsequenceAndNeverCrosses) {
    std::mt19937 random(5);
    for (int round = 0; round < 200; ++round) {
        KeyTier keys;
        const bool distinct = round % 2 == 0;
        for (Hash item = 0; item < 40; ++item) {
            keys.first.push_back(distinct ? item : random() % 5);
            if (random() % 3 != 0)
                keys.second.push_back(keys.first.back());
        }
        const std::vector<IndexPair> pairs = alignSequences({&keys, 1});
        EXPECT_EQ(longestChain(pairs), pairs);
        EXPECT_TRUE(!distinct || pairs.size() == keys.second.size());
        for (const auto& [one, other] : pairs)
            EXPECT_EQ(keys.first[one], keys.second[other]);
    }
}

} // namespace
} // namespace passlens::test
