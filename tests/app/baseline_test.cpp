#include "tests/app/cli.h"

#include <filesystem>
#include <random>

namespace passlens::test {
namespace {

using namespace testing;
namespace fs = std::filesystem;

constexpr const char* kTwoEntries =
    R"({"shaders": [{"input": "two.hlsl", "defines": ["HIGH=1"]}, {"input": "two.hlsl", "defines": ["HIGH=0"]}]})";

std::string twoWays(std::string_view low) {
    return replaced(std::string(kFaultyShader), "    float4 c = fetch(p * 2.0);\n",
                    concat("#if HIGH\n    float4 c = fetch(p * 2.0);\n#else\n    float4 c = ", low, ";\n#endif\n"));
}

void saveBaseline(std::vector<std::string> inputs) {
    inputs.insert(inputs.begin(), "report");
    scratchFile("known.json", jsonHere(inputs).dump());
}

int statusOf(std::vector<std::string> inputs) {
    inputs.insert(inputs.begin(), {"report", "--baseline", "known.json"});
    return cliHere(inputs).status;
}

TEST(Baseline, ASecondShaderOfTheSameNameIsNew) {
    scratchFile("t/water/main.hlsl", kFaultyShader);
    saveBaseline({"t"});
    EXPECT_EQ(statusOf({"t"}), 0);
    scratchFile("t/lava/main.hlsl", kFaultyShader);
    for (const char* input : {"t", "t/lava", "t/lava/main.hlsl"})
        EXPECT_EQ(statusOf({input}), 1) << input;
    EXPECT_EQ(statusOf({scratchPath("t/lava")}), 1);
    EXPECT_EQ(statusOf({"t", "--shard", "1/2"}), 1);
    EXPECT_EQ(statusOf({"t", "--shard", "2/2"}), 0);
    fs::remove_all(scratchPath("t/water"));
    EXPECT_EQ(statusOf({"t"}), 1);
}

TEST(Baseline, ATreeMayMoveAsAWhole) {
    scratchFile("first/shaders/water/main.hlsl", kFaultyShader);
    saveBaseline({scratchPath("first/shaders")});
    EXPECT_EQ(statusOf({"./first/shaders/"}), 0);
    fs::copy(scratchPath("first"), scratchPath("second"), fs::copy_options::recursive);
    EXPECT_EQ(statusOf({"second/shaders"}), 0);
    EXPECT_EQ(statusOf({"second/shaders/water/main.hlsl"}), 0);
    scratchFile("second/shaders/lava/main.hlsl", kFaultyShader);
    EXPECT_EQ(statusOf({"second/shaders"}), 1);
}

TEST(Baseline, ACheckoutMayHaveAnotherNameWhileTheFirstIsStillThere) {
    scratchFile("job1/a.hlsl", kFaultyShader);
    scratchFile("job2/a.hlsl", kFaultyShader);
    saveBaseline({scratchPath("job1")});
    EXPECT_EQ(statusOf({scratchPath("job2")}), 0);
    EXPECT_EQ(execute("/usr/bin/env",
                      {"-C", scratchPath("job2"), cliPath(), "report", "a.hlsl", "--baseline", "../known.json"})
                  .status,
              0);
}

TEST(Baseline, EachPermutationHasItsOwnFindings) {
    scratchFile("two.hlsl", twoWays("p.xyxy"));
    scratchFile("m.json", kTwoEntries);
    saveBaseline({"m.json"});
    scratchFile("m.json",
                R"([{"input": "two.hlsl", "defines": ["HIGH=0"]}, {"input": "two.hlsl", "defines": {"HIGH": 1}}])");
    EXPECT_EQ(statusOf({"m.json"}), 0);
    EXPECT_EQ(statusOf({"two.hlsl", "-D", "HIGH=2"}), 1);
    scratchFile("two.hlsl", twoWays("fetch(p * 3.0)"));
    EXPECT_EQ(statusOf({"m.json"}), 1);
}

TEST(Baseline, OneOfTheFirstReleaseStillWorks) {
    scratchFile("known.json", readBytes(dataPath("baselines/revision1.json")));
    scratchFile("two.hlsl", twoWays("p.xyxy"));
    scratchFile("m.json", kTwoEntries);
    scratchFile("t/water/main.hlsl", kFaultyShader);
    const std::vector<std::string> inputs{"m.json", "t", "--passes",
                                          "inline-entry-points-exhaustive,eliminate-local-single-store"};
    EXPECT_EQ(statusOf(inputs), 0);
    scratchFile("t/lava/main.hlsl", kFaultyShader);
    EXPECT_EQ(statusOf(inputs), 1);
    fs::remove_all(scratchPath("t/lava"));
    scratchFile("two.hlsl", twoWays("fetch(p * 3.0)"));
    EXPECT_EQ(statusOf(inputs), 1);
}

TEST(Baseline, CommentsAndBlankLinesAreNeverNew) {
    const std::string header = "struct Light\n{\n    vec4 color;\n    float range;\n};\n";
    const std::string main = "#include \"light.h\"\nlayout(binding=0) uniform U { Light light; };\n\n"
                             "layout(location=0) out vec4 o;\nvoid main() { o = light.color; }\n";
    std::mt19937 random(7);
    const auto padded = [&random](const std::string& text) {
        std::string result;
        for (const char character : text)
            result += character == '\n' && random() % 3 == 0 ? concat(random() % 2 == 0 ? "\n// why" : "\n", '\n')
                                                             : concat(character);
        return result;
    };
    for (int round = 0; round < 8; ++round) {
        scratchFile("light.h", round == 0 ? header : padded('\n' + header));
        scratchFile("main.frag", "#version 450\n" + (round == 0 ? main : padded(main)));
        if (round == 0)
            saveBaseline({"main.frag"});
        EXPECT_EQ(statusOf({"main.frag"}), 0) << "round " << round;
    }
    EXPECT_THAT(
        cliHere({"report", "main.frag"}).out,
        ContainsRegex(
            "member 'color' of 'Light' is declared in light.h:[0-9]+, but its DebugTypeMember names main.frag"));

    // An older PassLens could not have put these in its baseline.
    json older = json::parse(readBytes(scratchPath("known.json")));
    older["findings"].clear();
    scratchFile("known.json", older.dump());
    EXPECT_EQ(statusOf({"main.frag"}), 1);
    older.erase("checks_revision");
    scratchFile("known.json", older.dump());
    EXPECT_EQ(statusOf({"main.frag"}), 0);
}

} // namespace
} // namespace passlens::test
