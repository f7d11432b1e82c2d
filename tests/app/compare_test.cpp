#include "tests/app/cli.h"

namespace passlens::test {
namespace {

using namespace testing;

std::vector<std::string> checksIn(const json& findings, std::string_view severity) {
    std::vector<std::string> checks;
    for (const json& finding : findings)
        if (finding["severity"] == severity)
            checks.push_back(finding["check"]);
    return checks;
}

TEST(Compare, ThreeReleasesGoFromAWrongScopeToDroppedVariablesToNeither) {
    if (oldSpirvOpt("2025.1").empty() || oldSpirvOpt("2025.4").empty())
        GTEST_SKIP() << "needs spirv-opt 2025.1 and 2025.4";
    cli({"toolchain", "add", "oldest", "--spirv-opt", oldSpirvOpt("2025.1")});
    cli({"toolchain", "add", "older", "--spirv-opt", oldSpirvOpt("2025.4")});
    const std::string current = projectPath(".deps/spirv/bin/spirv-opt");
    const json story =
        json::parse(cli({"compare", dataPath("hlsl/texture_param.ps.hlsl"), "--toolchain", "oldest", "--against",
                         "older", "--against-spirv-opt", current, "--check", "variable-dropped", "--format", "json"})
                        .out);
    const json& sides = story["sides"];
    EXPECT_THAT(checksIn(sides[0]["findings"], "error"), ElementsAre("variable-out-of-scope", "variable-out-of-scope"));
    EXPECT_THAT(checksIn(sides[1]["findings"], "error"), IsEmpty());
    EXPECT_THAT(checksIn(story["changes"][0]["came"], "warning"), Contains("variable-dropped"));
    EXPECT_THAT(checksIn(sides[2]["findings"], "warning"), Each("line-outside-function"));
    EXPECT_EQ(sides[1]["variable_coverage"], 0);
    EXPECT_EQ(sides[story["first_with_check"].get<std::size_t>()]["label"], "older");
}

TEST(Compare, AModuleDiffersInNothingFromItself) {
    const std::string module = dataPath("spirv/nested_inline.dxc-O3.spv");
    const Result result = cli({"compare", module, module, "--fail-on", "warning", "--max-drop", "0"});
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, HasSubstr("no change"));
}

TEST(Compare, SpirvAndDxilAreAlignedBySource) {
    const json both = json::parse(cli({"compare", dataPath("spirv/texture_param.dxc-fcgl.spv"),
                                       dataPath("dxil/texture_param.Od.dxil"), "--format", "json"})
                                      .out);
    for (const json& side : both["sides"])
        EXPECT_GT(side["variable_coverage"].get<double>(), 0.5) << side["label"];
}

TEST(Compare, NewFindingsSetTheStatus) {
    const std::string clean = dataPath("spirv/texture_param.glslang.spv");
    const std::string faulty = dataPath("spirv/texture_param.glslang.opt-2025.1.spv");
    EXPECT_EQ(cli({"compare", clean, faulty, "--fail-on", "error"}).status, 1);
    EXPECT_EQ(cli({"compare", faulty, clean, "--fail-on", "error"}).status, 0);
}

TEST(CompareTree, PutsTheWorstFirstFoldsPermutationsAndTracesOnlyWhatChanged) {
    if (oldSpirvOpt("2025.4").empty())
        GTEST_SKIP() << "needs spirv-opt 2025.4";
    const std::string calls = scratchPath("calls");
    const std::string configuration =
        scratchProgram("spirv-opt", concat("echo \"$*\" >>'", calls, "'; exec '", oldSpirvOpt("2025.4"), "' \"$@\""));
    const std::string plain = scratchFile("plain.ps.hlsl", "float4 main() : SV_Target { return 1; }\n");
    scratchFile("lit.ps.hlsl", readSource(dataPath("hlsl/texture_param.ps.hlsl")));
    const std::string manifest = scratchFile(
        "m.json",
        R"(["plain.ps.hlsl", {"input": "lit.ps.hlsl", "permutations": [{"defines": ["A"]}, {"defines": ["B"]}]}])");
    const auto run = [&](const char* mostDrop) {
        writeFile(calls, "");
        return cli(
            {"compare", manifest, "--against-spirv-opt", configuration, "--max-drop", mostDrop, "--format", "json"});
    };
    const auto callsWith = [&](const char* word) { return QString::fromStdString(readBytes(calls)).count(word); };
    const Result first = run("5");
    EXPECT_EQ(first.status, 1);
    const json shaders = json::parse(first.out)["shaders"];
    ASSERT_EQ(shaders.size(), 2U);
    EXPECT_EQ(shaders[0]["input"], "lit.ps.hlsl");
    EXPECT_EQ(shaders[0]["regressed_permutations"], 2);
    EXPECT_THAT(checksIn(shaders[0]["came"], "warning"), Contains("variable-dropped"));
    EXPECT_EQ(shaders[1]["drop"], 0);
    EXPECT_EQ(callsWith("--print-all"), 3);

    const Result second = run("100");
    EXPECT_EQ(second.status, 0);
    EXPECT_EQ(second.out, first.out);
    EXPECT_EQ(callsWith("--print-all"), 0);
    writeFile(plain, "float4 main() : SV_Target { return 2; }\n");
    run("100");
    EXPECT_EQ(callsWith("--print-all"), 1);
}

TEST(Toolchains, AreListedInOrderAndAnUnknownOneIsRefused) {
    cli({"toolchain", "add", "sdk / 2", "--dxc", "none"});
    EXPECT_EQ(cli({"toolchain", "add", "next", "--dxc", "none"}).out, "sdk / 2  --dxc none\nnext  --dxc none\n");
    EXPECT_EQ(cli({"toolchain", "remove", "sdk / 2"}).out, "next  --dxc none\n");
    const Result unknown = cli({"report", oldLog(), "--toolchain", "sdk / 2"});
    EXPECT_EQ(unknown.status, 2);
    EXPECT_THAT(unknown.err, HasSubstr("sdk / 2"));
}

} // namespace
} // namespace passlens::test
