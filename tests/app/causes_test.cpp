// A batch's ranked causes, and the short baseline in which one can be accepted.
#include "core/report/known_faults.h"
#include "tests/app/cli.h"

namespace passlens::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string shaderOf(std::string_view knownFault) {
    return knownFaultNamed(knownFault)->files.front().text;
}

/// Two shaders with a wrong line, one that loses a variable and has a note, and a sound one.
class Causes : public testing::Test {
protected:
    void SetUp() override {
        scratchFile("tree/a.ps.hlsl", kFaultyShader);
        scratchFile("tree/b.ps.hlsl", kFaultyShader);
        scratchFile("tree/c.frag", shaderOf("dead-store-takes-member"));
        scratchFile("tree/d.ps.hlsl", kSoundShader);
    }

    static int gate() { return cliHere({"report", "tree", "--baseline", "known.json"}).status; }
    static std::string baseline() { return readBytes(scratchPath("known.json")); }
};

TEST_F(Causes, AreRankedByWhatIsLostAndNotByTheirNumber) {
    const json report = jsonHere({"report", "tree"});
    const json& causes = report["causes"];
    ASSERT_GE(causes.size(), 3U);
    EXPECT_EQ(causes[0]["check"], "variable-dropped");
    EXPECT_EQ(causes[0]["reports"], json::array({2}));
    EXPECT_EQ(causes[0]["known_fault"], "dead-store-takes-member");
    EXPECT_EQ(causes[1]["check"], "line-outside-function");
    EXPECT_EQ(causes[1]["shaders"], 2);
    EXPECT_EQ(causes.back()["loss"], "none");
    std::size_t unaccounted = 0;
    for (const json& each : report["reports"])
        unaccounted += each["findings"].size();
    for (const json& cause : causes)
        unaccounted -= cause["findings"].get<std::size_t>();
    EXPECT_EQ(unaccounted, 0U);
}

TEST_F(Causes, LeadTheTextWithAnExampleAndARemedy) {
    for (const char* format : {"text", "markdown"}) {
        const std::string text = cliHere({"report", "tree", "--format", format}).out;
        const std::string lead = text.substr(0, text.find("Compiled by"));
        EXPECT_THAT(lead, HasSubstr("4 shaders: "));
        EXPECT_LT(lead.find("A variable is missing"), lead.find("in 2 shaders"));
        EXPECT_THAT(lead, HasSubstr("Such as "));
        EXPECT_THAT(lead, HasSubstr("` gives the variable back"));
    }
}

TEST_F(Causes, DoNotVouchForWhatWasNotInspected) {
    scratchFile("other/bad.frag", "#version 450\nvoid main() { oops; }\n");
    scratchFile("other/good.ps.hlsl", kSoundShader);
    EXPECT_THAT(cliHere({"report", "other"}).out, testing::StartsWith("2 shaders, 1 not inspected in full"));
}

TEST_F(Causes, AShortBaselineSurvivesMovedLinesAndCatchesWhatIsNew) {
    ASSERT_EQ(cliHere({"report", "tree", "--write-baseline", "known.json"}).status, 0);
    const std::string first = baseline();
    EXPECT_LT(first.size() * 10, cliHere({"report", "tree", "--format", "json"}).out.size());
    EXPECT_EQ(gate(), 0);
    scratchFile("tree/a.ps.hlsl", concat("// Moved.\n\n", kFaultyShader));
    EXPECT_EQ(gate(), 0);
    cliHere({"report", "tree", "--write-baseline", "known.json"});
    EXPECT_EQ(baseline(), first);
    scratchFile("tree/e.ps.hlsl", kFaultyShader);
    EXPECT_EQ(gate(), 1);
}

TEST_F(Causes, AnAcceptedOneCoversNewShadersAndNoOtherCause) {
    cliHere({"report", "tree", "--write-baseline", "known.json", "--accept", "line-outside-function"});
    EXPECT_THAT(baseline().substr(baseline().find("shaders")), Not(HasSubstr("line-outside-function")));
    scratchFile("tree/e.ps.hlsl", kFaultyShader);
    EXPECT_EQ(cliHere({"report", "tree", "--baseline", "known.json"}).status, 0);
    scratchFile("tree/f.frag", shaderOf("dead-constant-takes-variable"));
    EXPECT_EQ(cliHere({"report", "tree", "--baseline", "known.json"}).status, 1);
}

TEST_F(Causes, AnAcceptedPassIsThatPassAlone) {
    for (const auto& [pass, status] : {std::pair("ccp", 1), {"eliminate-dead-code-aggressive", 0}}) {
        cliHere({"report", "tree/d.ps.hlsl", "--write-baseline", pass, "--accept", concat("variable-dropped:", pass)});
        EXPECT_EQ(cliHere({"report", "tree/c.frag", "--baseline", pass}).status, status) << pass;
    }
}

TEST_F(Causes, WritingItAgainKeepsWhatAReviewerWrote) {
    cliHere({"report", "tree", "--write-baseline", "known.json", "--accept", "line-outside-function"});
    const std::string reviewed = replaced(baseline(), R"("reason": "")", R"("reason": "Harmless here")");
    scratchFile("known.json", reviewed);
    EXPECT_EQ(cliHere({"report", "tree", "--write-baseline", "known.json"}).status, 0);
    EXPECT_EQ(baseline(), reviewed);
}

TEST_F(Causes, MistakesAreRefusedAndLoseNothing) {
    EXPECT_THAT(cliHere({"report", "tree", "--write-baseline", "known.json", "--accept", "dropped"}).err,
                HasSubstr("'dropped' is no check"));
    scratchFile("notes.json", R"({"mine": 1})");
    EXPECT_EQ(cliHere({"report", "tree", "--write-baseline", "notes.json"}).status, 2);
    EXPECT_EQ(readBytes(scratchPath("notes.json")), R"({"mine": 1})");
    cliHere({"report", "tree", "--write-baseline", "known.json", "--accept", "variable-dropped:ccp"});
    scratchFile("known.json", replaced(baseline(), R"("pass": "ccp")", R"("pas": "ccp")"));
    EXPECT_EQ(gate(), 2);
}

TEST_F(Causes, ABaselineOfVersionOneStillHolds) {
    scratchFile("known.json", readBytes(dataPath("baselines/short_baseline.json")));
    EXPECT_EQ(gate(), 0);
    scratchFile("tree/f.frag", shaderOf("dead-constant-takes-variable"));
    EXPECT_EQ(gate(), 1);
}

/// Saving the trace keeps every stage, and a batch shares its workers.
TEST_F(Causes, AShadersReportIsTheSameHoweverItIsMade) {
    const json batch = jsonHere({"report", "tree", "--jobs", "1"});
    for (const json& report : batch["reports"])
        EXPECT_EQ(report, jsonHere({"report", report["input"], "--save-trace", "whole.passlens"}));
    EXPECT_EQ(batch["reports"].size(), 4U);
}

TEST_F(Causes, AnIssueShowsTheRecordAsADiffAndWhatADebuggerFinds) {
    ASSERT_EQ(cliHere({"reduce", "tree/c.frag", "--check", "variable-dropped", "-o", "bundle"}).status, 0);
    const std::string issue = readBytes(scratchPath("bundle/issue.md"));
    EXPECT_THAT(issue, testing::ContainsRegex("```diff(.|\n)*\n- [^\n]*DebugValue(.|\n)*\n\\+ [^\n]*DebugValue"));
    EXPECT_THAT(issue, testing::ContainsRegex("light.tint \\| memory[^\n]*optimised out"));
}

} // namespace
} // namespace passlens::test
