#include "core/driver/driver.h"
#include "core/inputs/saved_trace.h"
#include "core/report/html_report.h"
#include "core/worker/packed_snapshot.h"
#include "tests/support/modules.h"
#include "tests/support/runs.h"

#include <random>

namespace passlens::test {
namespace {

using namespace testing;

/// Stages that each lose, gain or move some code and records. One in five changes nothing.
std::vector<Stage> wanderingStages(Index stages) {
    constexpr std::uint32_t kValues = 12;
    std::mt19937 random(7);
    std::vector<std::uint32_t> forms(kValues);
    std::vector<Stage> made;
    for (Index index = 0; index < stages; ++index) {
        forms[random() % kValues] += 1 + (random() % 3);
        std::string body;
        for (std::uint32_t value = 0; value < kValues; ++value) {
            const bool isInlined = value % 3 == 0;
            if (forms[value] % 4 != 3)
                body +=
                    concat(isInlined ? "Scope %d_helper %at11\nLine 5" : "Scope %d_main\nLine 14", "\n%v", value,
                           value % 2 == 0 ? " = OpFMul" : " = OpFAdd", " %float %one %half\n",
                           forms[value] % 4 == 2 ? "" : concat(isInlined ? "Value %b %v" : "Value %x %v", value, '\n'));
        }
        made.push_back({.kind = index == 0 ? Stage::Kind::Input : Stage::Kind::Pass,
                        .pass = concat("pass", index),
                        .snapshot = index % 5 == 4 ? nullptr : snapshotOf(shader(body), false)});
    }
    return made;
}

Inspection inspected(const std::vector<Stage>& stages, bool packs) {
    Inspector inspector;
    for (const Stage& stage : stages) {
        inspector.add(stage);
        if (packs)
            inspector.packEarlierStages(packSnapshot);
    }
    return inspector.inspection();
}

Index stagesInMemory(const Trace& trace) {
    return static_cast<Index>(
        std::ranges::count_if(trace.stages, [](const Stage& stage) { return stage.snapshot != nullptr; }));
}

std::vector<Index> lineagesOf(const StageAnalysis& stage) {
    std::vector<Index> lineages(stage.snapshot.instructions.size());
    for (Index instruction = 0; instruction < count(lineages); ++instruction)
        lineages[instruction] = stage.lineage(instruction);
    return lineages;
}

TEST(LongPipeline, AShortOneIsKeptWhole) {
    EXPECT_EQ(stagesInMemory(inspected(wanderingStages(40), true).trace), 40);
}

TEST(LongPipeline, PackedStagesComeBackAsTheyWereInAnyOrder) {
    constexpr Index kStages = 120;
    const Inspection whole = inspected(wanderingStages(kStages), false);
    const Inspection packed = inspected(wanderingStages(kStages), true);
    EXPECT_LT(stagesInMemory(packed.trace), kStages / 5);
    std::mt19937 random(8);
    for (int trial = 0; trial < 200; ++trial) {
        const auto index = static_cast<Index>(random() % kStages);
        const SharedAnalysis was = whole.analyses[index];
        const SharedAnalysis is = packed.analyses[index];
        ASSERT_EQ(is->snapshot.module.binary, was->snapshot.module.binary) << index;
        ASSERT_EQ(is->fingerprint.everything, was->fingerprint.everything) << index;
        ASSERT_EQ(is->matching.before, was->matching.before) << index;
        ASSERT_EQ(lineagesOf(*is), lineagesOf(*was)) << index;
        ASSERT_EQ(packed.analyses.indexOf(is->snapshot), whole.analyses.indexOf(was->snapshot)) << index;
    }
    EXPECT_EQ(htmlReport(packed), htmlReport(whole));
    EXPECT_EQ(encodeTrace(packed.trace), encodeTrace(whole.trace));
}

TEST(LongPipeline, AStageThatIsHeldIsNotMadeAgain) {
    const Inspection packed = inspected(wanderingStages(120), true);
    ASSERT_EQ(packed.trace.stages[3].snapshot, nullptr);
    const SharedAnalysis held = packed.analyses[3];
    const std::weak_ptr<const StageAnalysis> letGo = packed.analyses[2];
    for (Index index = 50; index < count(packed.analyses); ++index)
        EXPECT_NE(packed.analyses[index], held);
    EXPECT_EQ(packed.analyses[3], held);
    EXPECT_EQ(packed.analyses[4], held); // That pass changed nothing.
    EXPECT_TRUE(letGo.expired());
}

TEST(LongPipeline, ItsSavedTraceOpensWhole) {
    const Inspection whole = inspected(wanderingStages(120), false);
    const Trace opened = traceOf(scratchFile("long.passlens", encodeTrace(whole.trace)));
    EXPECT_LT(stagesInMemory(opened), 30);
    ASSERT_THAT(whole.trace.findings, Not(IsEmpty()));
    EXPECT_EQ(summaries(opened.findings), summaries(whole.trace.findings));
    for (Index index = 0; index < count(opened.stages); ++index)
        ASSERT_EQ(opened.snapshotAt(index)->module.binary, whole.trace.snapshotAt(index)->module.binary) << index;
}

} // namespace
} // namespace passlens::test
