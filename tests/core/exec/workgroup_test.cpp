// Workgroups, waves and quads, where a driver is free to differ or cannot be asked.
#include "tests/support/stepping.h"

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;
using stepper::Unmodelled;

std::array<stepper::Runnable, 2> computeShader(std::string_view body, std::string_view size = "64") {
    return bothEndsOf("group.comp", concat(R"(#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = )",
                                           size, R"() in;
layout(std430, binding = 0) buffer Data { uint total; uint o[]; };
shared uint tile[64];
void main() {
    uint id = gl_LocalInvocationIndex, r = 0;
)",
                                           body, "\n    o[id] = r;\n}\n"));
}

stepper::Inputs thread(int index, std::uint32_t waveSize = 0) {
    stepper::Inputs inputs = inputsOf({{"gl_GlobalInvocationID.x", concat(index)}, {"total", "0"}});
    inputs.waveSize = waveSize;
    return inputs;
}

TEST(Workgroup, AReductionSeesEveryThreadAndOutputsAreOneThreads) {
    const auto shader = computeShader(R"(
    tile[id] = id;
    barrier();
    for (uint s = 32; s > 0; s >>= 1) {
        if (id < s) tile[id] += tile[id + s];
        barrier();
    }
    r = tile[0];)");
    EXPECT_THAT(outputsOf(shader, thread(41)), ElementsAre(Pair("o[41]", "2016")));
}

TEST(Workgroup, AtomicsRunInTheOrderOfTheLanes) {
    const auto shader = computeShader("if (id % 2 == 1) r = atomicAdd(total, 1);");
    EXPECT_THAT(outputsOf(shader, thread(41)), ElementsAre(Pair("o[41]", "20"), Pair("total", "21")));
}

TEST(Wave, ItsSizeIsTheUsersOrElse32) {
    const auto shader = computeShader(
        "r = subgroupAdd(1) * 10000 + gl_SubgroupID * 100 + subgroupClusteredMax(gl_SubgroupInvocationID, 4);");
    EXPECT_EQ(outputsOf(shader, thread(41)).at("o[41]"), "320111");
    EXPECT_EQ(outputsOf(shader, thread(41, 8)).at("o[41]"), "80503");
    EXPECT_EQ(outputsOf(shader, thread(41, 128)).at("o[41]"), "640043");
}

TEST(Wave, LanesThatBreakInDifferentIterationsAreApartUntilTheLoopEnds) {
    const auto shader = computeShader(R"(
    for (;;) {
        if (subgroupBroadcastFirst(id % 3) == id % 3) {
            r = subgroupAdd(1);
            break;
        }
    }
    r = r * 100 + subgroupAdd(1);)");
    EXPECT_EQ(outputsOf(Debuggee(shader[0], thread(0), Debugger::Exact)).at("o[0]"), "1132");
    EXPECT_EQ(outputsOf(Debuggee(shader[0], thread(2), Debugger::Exact)).at("o[2]"), "1032");
}

// Without maximal reconvergence, merge-blocks may move the sum out of the loop.
TEST(Wave, APassThatChangesTheActiveLanesGetsNoVerdict) {
    const Trace trace = deepTraceFor({.input = scratchFile("moved.comp", R"(#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint o[]; };
void main() {
    uint id = gl_LocalInvocationIndex, lanes;
    for (;;) {
        if (subgroupBroadcastFirst(id % 3) == id % 3) {
            lanes = subgroupAdd(1);
            break;
        }
    }
    o[id] = min(lanes, 2);
})"),
                                      .targetEnvironment = "vulkan1.1",
                                      .passes = "optimize"});
    EXPECT_THAT(trace.findings, Not(Contains(Field(&Finding::check, "wrong-value"))));
    EXPECT_THAT(trace.info.remarks, Contains(HasSubstr("other lanes active")));
}

TEST(Wave, AVariableIsSeenInEveryLaneAndInactiveOnesAreMarked) {
    Debuggee run(computeShader("for (uint n = 0; n < id % 4; ++n)\nr += 10;")[0], thread(35, 8), Debugger::Exact);
    std::vector<std::string> rows;
    for (Index step = 0; step < count(run.steps()); ++step) {
        if (run.steps()[step].at.line != 12)
            continue;
        std::string& row = rows.emplace_back();
        for (const stepper::LaneState& lane : run.waveAt(step))
            row += lane.state ? lane.state->frames[0].variables.at(1).scalars[0].text() + ' ' : "- ";
    }
    EXPECT_THAT(rows, ElementsAre("- 0 0 0 - 0 0 0 ", "- - 10 10 - - 10 10 ", "- - - 20 - - - 20 "));
}

TEST(Workgroup, AShaderThatUsesNoOtherLanePaysForOne) {
    const stepper::Runnable runnable =
        computeShader("r = gl_SubgroupInvocationID + gl_SubgroupSize + gl_SubgroupGtMask.x;")[1];
    stepper::Machine machine(*runnable.executable, thread(62));
    EXPECT_EQ(machine.group(), nullptr);
    EXPECT_EQ(outputsOf(Debuggee(runnable, thread(62), Debugger::Exact)).at("o[62]"), "2147483710");
}

struct Hazard {
    std::string_view name;
    std::string_view body;
    Unmodelled reason = Unmodelled::No;
};

class Hazards : public TestWithParam<Hazard> {};

TEST_P(Hazards, MarkWhatRestsOnThemAndNothingElse) {
    for (const stepper::Runnable& runnable : computeShader(GetParam().body))
        EXPECT_EQ(nameOf(Debuggee(runnable, thread(5), Debugger::Exact).outputs().at("o[5]").unmodelled),
                  nameOf(GetParam().reason));
}

INSTANTIATE_TEST_SUITE_P(
    Workgroup, Hazards,
    Values(Hazard{"ReadOfAnEarlierWrite", "tile[id] = id; r = tile[(id + 63) % 64];", Unmodelled::DataRace},
           Hazard{"ReadOfALaterWrite", "tile[id] = 1; barrier(); r = tile[(id + 1) % 64]; tile[id] = 2;",
                  Unmodelled::DataRace},
           Hazard{"TwoWrites", "tile[0] = id; barrier(); r = tile[0];", Unmodelled::DataRace},
           Hazard{"ThroughAnotherLane", "tile[id] = id; if (id == 9) r = tile[40]; r = subgroupAdd(r);",
                  Unmodelled::DataRace},
           Hazard{"ThroughABranch", "tile[id] = id; if (tile[63 - id] == 1000) r = 7;", Unmodelled::DataRace},
           Hazard{"AtomicAndPlainRead", "atomicAdd(total, 1); r = total;", Unmodelled::DataRace},
           Hazard{"Unwritten", "if (id < 32) tile[id] = id; barrier(); r = tile[id + 32];",
                  Unmodelled::UnwrittenShared},
           Hazard{"PastTheEnd", "tile[id] = id; barrier(); r = tile[id + 60];", Unmodelled::SharedOutOfBounds},
           Hazard{"InactiveLane", "if (id != 6) r = subgroupShuffle(id, 6);", Unmodelled::InactiveLane},
           Hazard{"BarrierOfAnotherWave", "tile[id] = id; subgroupBarrier(); r = tile[id ^ 32];", Unmodelled::DataRace},
           Hazard{"BarrierOfItsWave", "tile[id] = id; subgroupBarrier(); r = tile[id ^ 1];"},
           Hazard{"AllWriteTheSame", "tile[0] = 3; r = tile[0];"},
           Hazard{"ARaceElsewhere", "tile[0] = id; tile[id | 1] = 1; barrier(); r = id;"},
           Hazard{"AnUnusedRead", "tile[id] = id; barrier(); uint far = tile[id + 60]; r = mix(far, 1u, id > 3);"}),
    [](const auto& each) { return std::string(each.param.name); });

TEST(Workgroup, WhatIsNotModelledIsNeverJudged) {
    const Trace trace = deepTraceFor({.input = scratchFile("race.comp", R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint o[]; };
shared uint last;
void main() {
    last = gl_LocalInvocationIndex;
    barrier();
    uint winner = last;
    o[gl_LocalInvocationIndex] = winner; // expect: winner == 99
})"),
                                      .passes = "none"});
    EXPECT_THAT(trace.findings, ElementsAre(AllOf(Field(&Finding::severity, Severity::Note),
                                                  Field(&Finding::message, HasSubstr("rests on a data race")))));
}

TEST(Workgroup, OneThatIsTooLargeOrNeverEndsIsRefused) {
    EXPECT_THAT(describe(Debuggee(computeShader("r = subgroupAdd(id);", "1024, local_size_y = 64")[0], thread(1),
                                  Debugger::Exact)
                             .ending()),
                HasSubstr("a workgroup of 65536 invocations"));
    EXPECT_EQ(Debuggee(computeShader("while (id == 0 && total == 0) r += 1; r += subgroupAdd(id);")[0], thread(1),
                       Debugger::Exact)
                  .ending()
                  .kind,
              stepper::Ending::Kind::StepLimit);
}

std::array<stepper::Runnable, 2> pixelShader(std::string_view body) {
    return bothEndsOf("quad.frag", concat(R"(#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_quad : require
layout(location = 0) in vec3 p;
layout(location = 1) flat in float same;
layout(location = 0) out float o;
void main() {
    bool isOdd = uint(gl_FragCoord.x) % 2 == 1;
)",
                                          body, "\n}\n"));
}

const std::vector<std::pair<std::string, std::string>> kPixel{
    {"gl_FragCoord.x", "4.5"}, {"gl_FragCoord.y", "2.5"}, {"p.x", "1"}, {"ddx.p.x", "0.25"}, {"ddy.p.x", "2"}};

TEST(Quad, SeededInputsGiveAUnitNormal) {
    const auto shader = pixelShader("o = length(normalize(cross(dFdx(p), dFdy(p)))) + fwidth(same);");
    for (stepper::Inputs inputs; inputs.seed < 20; ++inputs.seed)
        EXPECT_NEAR(std::stod(outputsOf(shader, inputs).at("o")), 1, 1e-5) << inputs.seed;
}

TEST(Quad, ACoarseDerivativeIsThatOfTheFirstRow) {
    const auto shader = pixelShader("float v = p.x * gl_FragCoord.y;\no = dFdxFine(v) * 1000 + dFdxCoarse(v);");
    stepper::Inputs inputs = inputsOf(kPixel);
    inputs.set("gl_FragCoord.y", "3.5");
    EXPECT_EQ(outputsOf(shader, inputs).at("o"), "875.625");
}

TEST(Quad, ADemotedPixelServesItsNeighboursAndAKilledOneDoesNot) {
    const stepper::Inputs inputs = inputsOf(kPixel);
    EXPECT_EQ(outputsOf(pixelShader("if (isOdd) demote; o = dFdx(p.x) + subgroupAdd(1.0);"), inputs).at("o"), "16.25");
    EXPECT_THAT(outputsOf(pixelShader("if (isOdd) discard; o = dFdx(p.x);"), inputs).at("o"),
                EndsWith("(not modelled)"));
    EXPECT_EQ(
        outputsOf(pixelShader("o = subgroupQuadSwapDiagonal(p.x) + interpolateAtOffset(p, vec2(0, 0.25)).x;"), inputs)
            .at("o"),
        "4.75");
}

TEST(Quad, AnUncoveredPixelIsAHelperLane) {
    stepper::Inputs inputs = inputsOf(kPixel);
    inputs.set("quad.covered[1]", "false");
    const auto shader = pixelShader("float helps = float(gl_HelperInvocation);\no = dFdx(helps) + subgroupAdd(1.0);");
    EXPECT_EQ(outputsOf(shader, inputs).at("o"), "32.0");
    inputs.invocation = 25;
    Debuggee helper(shader[0], inputs, Debugger::Exact);
    EXPECT_EQ(helper.launch().describe(25), "pixel (5, 2)");
    EXPECT_EQ(shownLast(helper).at("helps"), "1.0");
    EXPECT_EQ(helper.ending().kind, stepper::Ending::Kind::Discarded);
}

} // namespace
} // namespace passlens::test
