#include "tests/app/cli.h"

namespace passlens::test {
namespace {

using namespace testing;

json why(const std::string& input, const std::string& line, const std::string& variable,
         const std::vector<std::string>& more = {}) {
    std::vector<std::string> arguments{"why", input, "--line", line, "--variable", variable};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return jsonHere(arguments);
}

std::string drift() {
    return dataPath("verdicts/drift.frag");
}

/// As a user would paste it.
Result runHere(const std::string& command) {
    return execute("/bin/sh", {"-c", concat("cd '", scratchPath(""), "' && PATH='", folderOf(cliPath()), ':',
                                            projectPath(".deps/spirv/bin"), "':$PATH && ", command)});
}

TEST(Why, AMemberIsLostWhileItsNeighboursAreShownAndTheRemedyWorks) {
    const json lost = why(drift(), "13", "s.a");
    EXPECT_EQ(lost["state"], "lost");
    EXPECT_EQ(lost["pass"], "eliminate-dead-code-aggressive");
    EXPECT_EQ(lost["stage"], 15);
    EXPECT_EQ(why(drift(), "13", "s")["state"], "partly-shown");
    const json shown = why(drift(), "drift.frag:13", "s.b.xy");
    EXPECT_EQ(shown["state"], "shown");
    EXPECT_TRUE(shown["pass"].is_null() && shown["stage"].is_null() && shown["remedies"].empty());

    ASSERT_EQ(lost["remedies"].size(), 1U);
    EXPECT_EQ(lost["remedies"][0]["kind"], "repair");
    EXPECT_EQ(lost["remedies"][0]["extra_instructions"], 0);
    EXPECT_EQ(runHere(lost["remedies"][0]["command"]).status, 0);
    EXPECT_EQ(why("drift.repaired.spv", "13", "s.a")["state"], "shown");
}

TEST(Why, NobodyIsBlamedForWhatIsUnsetOrOutOfScope) {
    for (const auto& [line, variable, state] : {std::tuple("10", "s", "not-yet-set"),
                                                {"11", "s.r", "not-yet-set"},
                                                {"5", "emissive", "out-of-scope"},
                                                {"8", "s", "out-of-scope"}}) {
        const json answer = why(drift(), line, variable);
        EXPECT_EQ(answer["state"], state) << variable << " at " << line;
        EXPECT_TRUE(answer["pass"].is_null());
    }
    const json moved = why(drift(), "9", "emissive");
    EXPECT_EQ(moved["line"], 10);
    EXPECT_EQ(moved["state"], "shown");
}

TEST(Why, EachInlinedCopyHasItsOwnAnswer) {
    const json answer = why(examplePath("nested_inline.ps.hlsl"), "brdf.hlsli:22", "a2");
    EXPECT_EQ(answer["state"], "partly-shown");
    EXPECT_EQ(answer["pass"], "redundancy-elimination");
    ASSERT_EQ(answer["copies"].size(), 2U);
    EXPECT_EQ(answer["copies"][0]["state"], "shown");
    EXPECT_EQ(answer["copies"][1]["state"], "lost");
    EXPECT_EQ(answer["copies"][1]["inlined_at"], "main line 25 > shade line 13");
}

TEST(Why, AWrongValueIsNamedWithItsPass) {
    scratchFile("a.comp", "#version 450\nlayout(binding = 0) buffer Data { int data[8]; };\nvoid main() {\nint gear = "
                          "1;\ndata[2] = gear * data[0];\n"
                          "gear = 2;\ndata[3] = gear * data[0];\ngear = 1;\ndata[4] = gear + data[1];\n}\n");
    const json answer = why("a.comp", "9", "gear");
    EXPECT_EQ(answer["state"], "wrong");
    EXPECT_EQ(answer["pass"], "redundancy-elimination");
    EXPECT_THAT(answer["explanation"].get<std::string>(), HasSubstr("shows 2 where it is 1"));
    EXPECT_EQ(answer["remedies"].at(0)["kind"], "repair");
}

TEST(Why, RenderDocsGarbageIsExplainedWhereverItShows) {
    const json answer = why(drift(), "13", "s.a", {"--debugger", "renderdoc"});
    EXPECT_EQ(answer["debugger_mismatch"], true);
    EXPECT_THAT(answer["explanation"].get<std::string>(), HasSubstr("0xCCCCCCCC"));
    EXPECT_THAT(cli({"step", drift(), "--debugger", "renderdoc"}).out,
                AllOf(HasSubstr("s.a.x=-107374176.0 (optimised out)"), HasSubstr("0xCCCCCCCC")));
    EXPECT_THAT(cli({"report", drift(), "--deep"}).out,
                ContainsRegex("'s.a.x' as -107374176.0 .0xCC bytes.*debugger-mismatch"));
}

TEST(Why, AFinishedModuleIsRecompiledAndOneWithoutADescriptionSaysSo) {
    cliHere({"convert", drift(), "--to", "spirv", "-o", "a.spv"});
    const json answer = why("a.spv", "13", "s.a");
    EXPECT_EQ(answer["recompiled"], true);
    EXPECT_EQ(answer["pass"], "eliminate-dead-code-aggressive");
    cliHere({"convert", drift(), "--to", "spirv", "--debug-info", "opline", "-o", "lines.spv"});
    EXPECT_EQ(why("lines.spv", "13", "s.a")["state"], "never-described");
}

TEST(Why, AValueThatIsGoneGetsAStockCommandThatKeepsIt) {
    scratchFile("a b.frag",
                "#version 450\nlayout(location = 0) in vec4 c;\nlayout(location = 0) out vec4 o;\nvoid main() {\n"
                "float spare = sqrt(c.x) * c.y;\no = c * 2.0;\n}\n");
    const json answer = why("a b.frag", "6", "spare");
    EXPECT_EQ(answer["state"], "lost");
    ASSERT_THAT(answer["remedies"], Not(IsEmpty()));
    for (const json& remedy : answer["remedies"]) {
        EXPECT_NE(remedy["kind"], "repair");
        EXPECT_GT(remedy["extra_instructions"], 0);
        const Result result = runHere(remedy["command"]);
        ASSERT_EQ(result.status, 0) << remedy["command"] << result.out << result.err;
        EXPECT_EQ(why("a b.frag.spv", "6", "spare")["state"], "shown") << remedy["command"];
    }
}

TEST(Why, AQuestionThatNamesNothingIsRefused) {
    for (const auto& [line, variable, cause] : {std::tuple("13", "nobody", "a variable 'nobody'"),
                                                {"13", "s.q", "'S' has no '.q'"},
                                                {"x", "s", "is not a line"},
                                                {"other.frag:13", "s", "no source file 'other.frag'"},
                                                {"99", "s", "no debugger stops"}}) {
        const Result result = cli({"why", drift(), "--line", line, "--variable", variable});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
}

TEST(Without, LeavesAPassOutOfAPresetOrOfLlvmsPipeline) {
    const auto passesOf = [](const std::vector<std::string>& arguments) {
        std::vector<std::string> passes;
        for (const json report = jsonHere(arguments); const json& stage : report["stages"])
            passes.push_back(stage["pass"]);
        return passes;
    };
    std::vector<std::string> expected = passesOf({"report", drift()});
    EXPECT_GT(
        std::erase_if(expected,
                      [](const std::string& pass) { return pass == "ccp" || pass.starts_with("scalar-replacement"); }),
        2U);
    EXPECT_EQ(passesOf({"report", drift(), "--without", "ccp,scalar-replacement"}), expected);
    const std::string module = dataPath("llvm/pointers.ll");
    EXPECT_THAT(passesOf({"report", module, "--passes", "sroa,instcombine"}), Contains("sroa"));
    EXPECT_THAT(passesOf({"report", module, "--passes", "sroa,instcombine", "--without", "sroa"}),
                Not(Contains("sroa")));
    for (const std::string& input : {drift(), module})
        EXPECT_THAT(cli({"report", input, "--passes", "optimize", "--without", "ccq"}).err, HasSubstr("'ccq'"));
}

TEST(RepairOfMany, MirrorsAFolderAndWritesAllOrNothing) {
    scratchFile("in/a.frag", readBytes(drift()));
    scratchFile("in/post/a.frag", readBytes(drift()));
    const json account = jsonHere({"repair", "in", "-o", "out"});
    EXPECT_EQ(account["reports"].size(), 2U);
    for (const char* path : {"out/a.frag.spv", "out/post/a.frag.spv"})
        EXPECT_EQ(why(path, "13", "s.a")["state"], "shown");
    scratchFile("in/z.frag", "#version 450\nvoid main() { nonsense; }\n");
    EXPECT_EQ(cliHere({"repair", "in", "-o", "again"}).status, 2);
    EXPECT_FALSE(isFile(scratchPath("again/a.frag.spv")));
    EXPECT_EQ(cliHere({"repair", "out", "-o", "out"}).status, 2);
}

} // namespace
} // namespace passlens::test
