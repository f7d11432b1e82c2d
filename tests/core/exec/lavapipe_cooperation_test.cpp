// Workgroups, waves and quads against a driver that we did not write.
#include "tests/core/exec/lavapipe.h"
#include "tests/support/stepping.h"

#include <cstring>
#include <random>

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Number;

constexpr std::size_t kWords = 256;

class Choices {
public:
    explicit Choices(unsigned seed) : random_(seed) {}

    unsigned below(unsigned limit) { return random_() % limit; }
    std::string oneOf(std::initializer_list<std::string_view> all) {
        return std::string(std::data(all)[below(all.size())]);
    }

private:
    std::mt19937 random_;
};

/// Compute shaders with no data race, whose atomics give the same totals in any order.
class ComputeGenerator : Choices {
public:
    using Choices::Choices;

    std::string shader() {
        const std::string helper = statements(3, 1, false);
        const std::string body = uniformStatements(7, 1);
        return concat(R"(#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 16, local_size_y = 2) in;
layout(std430, binding = 0) buffer Data { uint words[]; };
shared uint tile[32];
shared uint totals[4];
#define ID gl_LocalInvocationIndex
#define LANE gl_SubgroupInvocationID
void helper(inout uint a, inout uint b) {
)",
                      helper, R"(if (a % 3 == 0) return;
b += subgroupAdd(a);
}
void main() {
uint a = words[ID], b = words[32 + ID];
if (ID < 4) totals[ID] = 0;
barrier();
)",
                      body, R"(barrier();
words[64 + ID] = a; words[96 + ID] = b;
if (ID < 4) words[128 + ID] = totals[ID];
}
)");
    }

private:
    std::string name() { return oneOf({"a", "b"}); }

    std::string condition() {
        const std::string left = oneOf({"a", "b", "LANE", "ID", "(a >> 7)"});
        return concat(left, " % ", 2 + below(3), oneOf({" == 0", " != 0", " == 1"}));
    }

    /// Those that hold whichever lanes are active.
    std::string waveValue() {
        const std::string x = name();
        const std::string test = condition();
        switch (below(7)) {
        case 0:
        case 1: {
            const std::string scan = oneOf({"", "Inclusive", "Exclusive"});
            return concat("subgroup", scan, oneOf({"Add", "Mul", "Min", "Max", "And", "Or", "Xor"}), '(', x, ')');
        }
        case 2:
            return concat("subgroupBallot(", test, ").x");
        case 3:
            return concat("subgroupBallot",
                          oneOf({"BitCount", "InclusiveBitCount", "ExclusiveBitCount", "FindLSB", "FindMSB"}),
                          "(subgroupBallot(true))");
        case 4:
            return concat("uint(subgroup", oneOf({"All", "Any", "AllEqual"}), '(', test, "))");
        case 5:
            return concat("subgroupBroadcastFirst(", x, ") + uint(subgroupElect())");
        default:
            return oneOf({"gl_SubgroupLtMask.x", "gl_SubgroupGeMask.x", "gl_SubgroupEqMask.x",
                          "gl_SubgroupID * gl_NumSubgroups", "uint(subgroupMin(int(a)))",
                          "uint(subgroupAdd(float(b % 16)))"});
        }
    }

    std::string statements(unsigned number, int depth, bool isInLoop, bool mayCall = false) {
        std::string text;
        for (; number > 0; --number) {
            const unsigned kind = below(depth > 0 ? 9 : 6);
            const std::string target = name();
            const std::string test = condition();
            if (kind < 4) {
                text += concat(target, " = ", target, " * 3 + ", waveValue(), ";\n");
            } else if (kind == 4) {
                text += oneOf({"atomicAdd(totals[0], a);\n", "atomicMax(totals[1], b);\n", "atomicXor(totals[2], a);\n",
                               "atomicOr(totals[3], 1u << (b % 32));\n", "atomicAdd(words[140 + a % 4], b);\n"});
            } else if (kind == 5 && isInLoop) {
                text += concat("if (", test, ") ", oneOf({"break;\n", "continue;\n"}));
            } else if (kind == 5) {
                text += mayCall ? "helper(a, b);\n" : "a ^= b >> 3;\n";
            } else if (kind < 8) {
                text += concat("if (", test, ") {\n", statements(2, depth - 1, isInLoop, mayCall), "} else {\n");
                text += statements(1, depth - 1, isInLoop, mayCall) + "}\n";
            } else {
                text += concat("for (uint n = ", target, " % 4; n < 5; ++n) {\n",
                               statements(3, depth - 1, true, mayCall), "}\n");
            }
        }
        return text;
    }

    /// Where all invocations are active.
    std::string uniformStatements(unsigned number, int depth) {
        std::string text;
        for (; number > 0; --number) {
            const unsigned kind = below(depth > 0 ? 6 : 5);
            const std::string target = name();
            if (kind == 0)
                text += concat("tile[ID] = ", target, "; barrier(); b += tile[(ID * 5 + a) % 32]; barrier();\n");
            else if (kind == 1)
                text += concat(
                    target, " += ",
                    oneOf({"subgroupShuffle(a, b % gl_SubgroupSize)", "subgroupShuffleXor(b, 3)",
                           "subgroupBroadcast(a, 2)", "subgroupQuadSwapDiagonal(a)", "subgroupQuadSwapVertical(b)",
                           "subgroupQuadBroadcast(b, 1)", "mix(subgroupShuffleUp(a, 1), 7u, LANE == 0)",
                           "mix(7u, subgroupShuffleDown(a, 2), LANE + 2 < gl_SubgroupSize)"}),
                    ";\n");
            else if (kind == 5)
                text += concat("for (int round = 0; round < 2; ++round) {\n", uniformStatements(3, depth - 1), "}\n");
            else
                text += statements(2, 3, false, true);
        }
        return text;
    }
};

std::uint32_t wordAt(const std::string& bytes, std::size_t index) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[4 * index], 4);
    return word;
}

TEST(Lavapipe, AgreesOnGeneratedWorkgroups) {
    if (lavapipeWaveSize() == 0)
        GTEST_SKIP() << "needs mesa-vulkan-drivers";
    for (unsigned seed = 1; seed <= propertyCases(8); ++seed) {
        const std::string source = ComputeGenerator(seed).shader();
        SCOPED_TRACE(concat("seed ", seed, ":\n", source));
        std::mt19937 random(seed);
        stepper::Inputs inputs = inputsOf({{"SV_DISPATCHTHREADID.x", "0"}, {"SV_DISPATCHTHREADID.y", "0"}});
        inputs.waveSize = lavapipeWaveSize();
        std::string& before = inputs.buffers["Data"].bytes;
        std::generate_n(std::back_inserter(before), 4 * kWords, [&] { return static_cast<char>(random()); });
        for (const stepper::Runnable& runnable : bothEndsOf(concat("generated", seed, ".comp"), source)) {
            const std::string after = runOnLavapipe(runnable.stage->snapshot.module.binary, before, 1).value_or("");
            stepper::Outputs written;
            runTogether(*runnable.executable, inputs, launchOf(*runnable.executable, inputs), 0, &written);
            ASSERT_GE(written.size(), 68U);
            for (std::size_t word = 0; word < kWords; ++word) {
                const auto ours = written.find(concat("words[", word, ']'));
                ASSERT_EQ(ours == written.end() ? concat(wordAt(before, word)) : ours->second.text(),
                          concat(wordAt(after, word)))
                    << "in word " << word;
            }
        }
    }
}

/// Lavapipe makes every derivative a fine one, as Vulkan allows, so the others are taken only of what is linear.
std::string pixelValue(Choices& choices, int depth) {
    if (depth == 0)
        return choices.oneOf(
            {"uv.x", "uv.y", "gl_FragCoord.x / 8", "uv.x * uv.y", "v", "dFdxCoarse(uv.y)", "dFdy(uv.x)"});
    const std::string inner = pixelValue(choices, depth - 1);
    switch (choices.below(4)) {
    case 0:
        return concat('(', inner, " * ", pixelValue(choices, depth - 1), ')');
    case 1:
        return concat("sin(", inner, ')');
    default:
        return concat(choices.oneOf({"dFdxFine(", "dFdyFine(", "fwidthFine("}), inner, " * uv.x * uv.y)");
    }
}

TEST(Lavapipe, AgreesOnQuads) {
    constexpr std::uint32_t kSide = 4;
    if (lavapipeWaveSize() == 0)
        GTEST_SKIP() << "needs mesa-vulkan-drivers";
    const std::array vertex = bothEndsOf("cover.vert", R"(layout(location = 0) out vec2 uv;
void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1;
    gl_Position = vec4(corner, 0, 1);
    vec2 pixel = (corner + 1) * 2;
    uv = vec2(0.25 * pixel.x + 0.125 * pixel.y, 1 - 0.5 * pixel.y + 0.0625 * pixel.x);
})");
    for (unsigned seed = 1; seed <= propertyCases(4); ++seed) {
        Choices choices(seed);
        std::string source = R"(layout(location = 0) in vec2 uv;
layout(std430, binding = 0) buffer Data { float reals[]; };
void main() {
    float v = uv.x - uv.y * uv.y;
    uint first = (uint(gl_FragCoord.y) * 4 + uint(gl_FragCoord.x)) * 4;
)";
        for (int slot = 0; slot < 4; ++slot)
            source += concat("v += ", pixelValue(choices, 3), "; reals[first + ", slot, "] = v;\n");
        SCOPED_TRACE(source);
        for (const stepper::Runnable& runnable : bothEndsOf(concat("generated", seed, ".frag"), source + "}\n")) {
            const std::string after =
                drawOnLavapipe(vertex[1].stage->snapshot.module.binary, runnable.stage->snapshot.module.binary,
                               std::string(4 * kWords, '\0'), kSide)
                    .value_or("");
            stepper::Inputs inputs = inputsOf({{"gl_FragCoord.x", "3.5"},
                                               {"gl_FragCoord.y", "0.5"},
                                               {"uv.x", "0.9375"},
                                               {"uv.y", "0.96875"},
                                               {"ddx.uv.x", "0.25"},
                                               {"ddy.uv.x", "0.125"},
                                               {"ddx.uv.y", "0.0625"},
                                               {"ddy.uv.y", "-0.5"}});
            for (inputs.invocation = 4; inputs.invocation < 8U; inputs.invocation = inputs.invocation.value_or(0) + 1) {
                const stepper::Debuggee run(runnable, inputs, stepper::Debugger::Exact);
                ASSERT_THAT(run.outputs(), SizeIs(4));
                for (const auto& [name, output] : run.outputs()) {
                    const double theirs =
                        Number{kFloat, wordAt(after, std::stoul(name.substr(name.find('[') + 1)))}.value();
                    EXPECT_NEAR(output.number.value_or(Number{}).value(), theirs,
                                1e-3 * std::max(1.0, std::abs(theirs)))
                        << name;
                }
            }
        }
    }
}

} // namespace
} // namespace passlens::test
