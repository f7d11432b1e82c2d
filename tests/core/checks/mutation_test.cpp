#include "core/formats/spirv/print_all_stream.h"
#include "core/formats/spirv/tools.h"
#include "tests/core/checks/mutations.h"

#include <set>
#include <sstream>

namespace passlens::test {
namespace {

using namespace testing;

/// The modules that the real optimiser prints, the first as it was loaded.
std::vector<std::string> stagesOf(std::string_view module, std::vector<std::string> passes) {
    passes.emplace_back("--print-all");
    std::ostringstream log;
    EXPECT_TRUE(spirv::optimise(spirv::wordsFromBytes(readBytes(dataPath(concat("spirv/", module)))), passes, log));
    std::vector<std::string> stages;
    spirv::PrintAllStream stream([&](const std::string&, std::string text) { stages.push_back(std::move(text)); });
    stream.feed(log.str());
    return stages;
}

struct Mutation {
    std::string check;
    void (Mutator::*apply)();
    bool needsBranches = false;
    bool needsDescribedFunctions = false;
};

class Mutations : public TestWithParam<Mutation> {};

TEST_P(Mutations, FireTheRightCheckAtTheChosenStage) {
    const Mutation& mutation = GetParam();
    const std::vector<std::string> passes{"--merge-return", "--inline-entry-points-exhaustive",
                                          "--eliminate-dead-functions", "--eliminate-local-single-block",
                                          "--ssa-rewrite"};
    for (const std::string_view module :
         {"control_flow.dxc-fcgl.spv", "nested_inline.dxc-fcgl.spv", "nested_inline.glslang.spv"}) {
        if ((mutation.needsBranches && !module.starts_with("control")) ||
            (mutation.needsDescribedFunctions && contains(module, "glslang")))
            continue;
        const std::vector<std::string> correct = stagesOf(module, passes);
        for (std::uint32_t seed = 0; seed < 4; ++seed) {
            // The chosen pass does its own work as usual or, for even seeds, nothing but the damage.
            std::vector<std::string> stages(correct.begin(), correct.begin() + 4 + ((seed + 1) / 2));
            if (seed % 2 == 0 || mutation.apply == &Mutator::moveCodeWithinFunction ||
                mutation.apply == &Mutator::stripLinesOfARun || mutation.apply == &Mutator::removeRecords)
                stages.push_back(stages.back());
            const Index chosen = count(stages) - 1;
            const std::vector<std::string> unbroken = summaries(foundIn(stages, mutation.check));
            Mutator mutator(stages.back(), seed);
            (mutator.*mutation.apply)();
            stages.back() = mutator.result();
            stages.push_back(stages.back());
            std::vector<Finding> fresh = foundIn(stages, mutation.check);
            std::erase_if(fresh, [&](const Finding& finding) {
                return std::ranges::count(unbroken, summaries({finding}).front()) > 0;
            });
            EXPECT_THAT(fresh, AllOf(Not(IsEmpty()), Each(Field(&Finding::stage, chosen))))
                << module << ", seed " << seed;
        }
    }
}

const std::vector<Mutation>& allMutations() {
    static const std::vector<Mutation> kMutations{
        {"invalid-module", &Mutator::makeInvalid},
        {"dangling-reference", &Mutator::useUndefinedValue},
        {"misplaced-record", &Mutator::putRecordAfterMerge, true},
        {"variable-out-of-scope", &Mutator::giveRecordAnotherFunctionsScope},
        {"foreign-scope", &Mutator::giveCodeAnotherFunctionsScope, false, true},
        {"piece-outside-type", &Mutator::indexPastType},
        {"position-outside-source", &Mutator::giveCodeLinePastEnd},
        {"debug-only-capability", &Mutator::bindWideConstant},
        {"line-outside-function", &Mutator::giveCodeAnotherFunctionsLine},
        {"missing-location", &Mutator::stripLinesOfARun},
        {"twin-variables", &Mutator::declareTwin},
        {"declaration-mismatch", &Mutator::moveDeclaration},
        {"source-mismatch", &Mutator::embedSecondText},
        {"incomplete-type", &Mutator::omitType},
        {"wrong-inlined-at", &Mutator::moveCallSite},
        {"location-changed", &Mutator::moveCodeWithinFunction},
        {"variable-dropped", &Mutator::removeRecords},
        {"description-dropped", &Mutator::removeSourceText},
    };
    return kMutations;
}

INSTANTIATE_TEST_SUITE_P(EachCheck, Mutations, ValuesIn(allMutations()), [](const TestParamInfo<Mutation>& each) {
    std::string name = each.param.check;
    std::ranges::replace(name, '-', '_');
    return name;
});

TEST(Mutation, DamageOnLoadingIsARoundTripLoss) {
    const std::string loaded = stagesOf("nested_inline.glslang.spv", {"--ccp"}).front();
    for (std::uint32_t seed = 0; seed < 4; ++seed) {
        Mutator mutator(loaded, seed);
        mutator.moveCodeWithinFunction();
        EXPECT_THAT(inspectStages({loaded, mutator.result()}, Stage::Kind::Reload).trace.findings,
                    ElementsAre(Field(&Finding::stageIndex, 0), Field(&Finding::check, "round-trip-loss")));
    }
}

TEST(Mutation, EveryCheckHasOne) {
    // Above, in the tests of the pipeline, in a file of its own, and in source_mutation_test.cpp.
    std::set<std::string_view> covered{"round-trip-loss",       "pass-crashed", "declared-in-wrong-file",
                                       "never-described",       "wrong-type",   "shifted-lines",
                                       "malformed-description", "wrong-scope",  "never-updated"};
    for (const Mutation& mutation : allMutations())
        covered.insert(mutation.check);
    for (const Check& check : allChecks())
        EXPECT_TRUE(covered.contains(check.id) || check.isDeep()) << check.id;
}

TEST(Invariance, IdsAndTheOrderOfFunctionsChangeNoFinding) {
    std::mt19937 random(6);
    for (const std::string_view module : {"nested_inline.glslang.spv", "control_flow.dxc-fcgl.spv",
                                          "aggregates.dxc-fcgl.spv", "modern.dxc-fcgl.spv", "raytrace.dxc-fcgl.spv"}) {
        std::vector<std::string> stages =
            stagesOf(module, {"--legalize-hlsl", "--redundancy-elimination", "--merge-blocks"});
        const Trace expected = inspectStages(stages).trace;
        ASSERT_THAT(expected.findings, Not(IsEmpty()));
        for (std::string& stage : stages)
            stage = shuffled(stage, random);
        const Trace actual = inspectStages(stages).trace;
        EXPECT_EQ(summaries(actual.findings), summaries(expected.findings)) << module;
        for (std::size_t stageIndex = 0; stageIndex < stages.size(); ++stageIndex) {
            EXPECT_EQ(actual.stages[stageIndex].changed, expected.stages[stageIndex].changed)
                << module << " stage " << stageIndex;
            EXPECT_NEAR(actual.stages[stageIndex].variableCoverage.value_or(-1),
                        expected.stages[stageIndex].variableCoverage.value_or(-2), 1e-9);
        }
    }
}

} // namespace
} // namespace passlens::test
