// Inputs that reach the lines which no seed does.
#include "core/debugger/seeds.h"
#include "core/report/summary.h"
#include "tests/support/stepping.h"

namespace passlens::test {
namespace {

using namespace testing;

constexpr std::string_view kCulling = R"(layout(local_size_x = 64) in;
layout(constant_id = 0) const bool kIsLate = false;
layout(binding = 0) uniform Settings { uint drawCount; uint flags; float far; int mode; };
struct Draw { vec3 centre; float radius; uint pass; };
layout(binding = 1) buffer Draws { Draw draws[]; };
layout(binding = 2) buffer Out { float o[]; };
layout(binding = 3) uniform sampler2D depth;
shared uint votes;
void main() {
    uint id = gl_GlobalInvocationID.x;
    votes = 0;
    barrier();
    if (atomicAdd(votes, 1) == 50)
        o[70] = 1;
    if (id + 1000 >= drawCount)
        return;
    if (draws[id].pass != 4711 || (flags & 0x400) == 0)
        return;
    if (length(draws[id].centre) * 2 + draws[id].radius < far + 300)
        return;
    if (kIsLate && textureLod(depth, draws[id].centre.xy, 0).x > 5)
        o[id] = 2;
    switch (mode) {
    case -77: o[id] = 3; break;
    case 900: o[id] = 4; break;
    }
    if (gl_LocalInvocationIndex == 63 && gl_WorkGroupID.x == 9)
        o[id] = 5;
})";

TEST(Steering, ReachesWhatIsBehindEarlyOuts) {
    const stepper::SeedChoice choice = chooseSeeds(bothEndsOf("cull.comp", kCulling)[0], {}, 6);
    EXPECT_THAT(choice.unreached, IsEmpty());
    EXPECT_THAT(choice.runs.front().steered, IsEmpty());
    EXPECT_THAT(choice.runs.back().steered, Contains(Pair(EndsWith("].pass"), "4711")));
}

TEST(Steering, LeavesWhatTheUserHasGiven) {
    const stepper::SeedChoice choice = chooseSeeds(bothEndsOf("cull.comp", kCulling)[0],
                                                   inputsOf({{"mode", "900"}, {"gl_LocalInvocationID.x", "3"}}), 6);
    std::vector<std::uint32_t> lines;
    std::ranges::transform(choice.unreached, std::back_inserter(lines), &Place::line);
    EXPECT_THAT(lines, ElementsAre(15, 25, 29));
}

TEST(Steering, TheVerdictSaysWhatWasNotReachedAndAFindingHowToGetThere) {
    const Trace trace = deepTraceFor({.input = scratchFile("rare.frag", R"(#version 450
layout(location = 0) in float x;
layout(location = 0) out float o;
void main() {
    float k = x * 2;
    if (x > 500)
        o = k; // expect: k < 0
    if (k != x * 2)
        o = 1;
})"),
                                      .passes = "none"});
    EXPECT_THAT(verdictOf(trace), ContainsRegex("Runs reached [0-9] of [0-9] lines.$"));
    ASSERT_THAT(trace.findings, SizeIs(1));
    EXPECT_THAT(howToSee(trace.findings.front()), HasSubstr(" --set x=562.5"));
}

} // namespace
} // namespace passlens::test
