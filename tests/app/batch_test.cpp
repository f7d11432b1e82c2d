#include "tests/app/cli.h"

#include <QRegularExpression>
#include <QUrl>

#include <filesystem>
#include <set>

namespace passlens::test {
namespace {

using namespace testing;

std::string goodShader() {
    return readSource(dataPath("hlsl/texture_param.ps.hlsl"));
}

std::string makeTree() {
    scratchFile("tree/a.ps.hlsl", goodShader());
    scratchFile("tree/broken.ps.hlsl", "float4 main() : SV_Target { return missing; }\n");
    scratchFile("tree/deeper/Z.SPV", readBytes(dataPath("spirv/texture_param.glslang.opt-2025.1.spv")));
    scratchFile("tree/deeper/clone.ll", readBytes(dataPath("llvm/bad_clone.ll")));
    scratchFile("tree/notes.txt", "no shader");
    return scratchPath("tree");
}

std::vector<std::string> namesIn(const json& batch) {
    std::vector<std::string> names;
    for (const json& report : batch["reports"])
        names.push_back(concat(fileName(report["input"].get<std::string>()), report.contains("error") ? "!" : "",
                               report["permutation"].is_null() ? "" : ' ' + report["permutation"].get<std::string>()));
    return names;
}

TEST(Batch, AFolderIsSearchedInOrderAndABadShaderStopsNothing) {
    const Result result = cli({"report", makeTree(), "--format", "json"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("broken.ps.hlsl"));
    EXPECT_THAT(namesIn(json::parse(result.out)), ElementsAre("a.ps.hlsl", "broken.ps.hlsl!", "Z.SPV", "clone.ll"));
}

TEST(Batch, EachEntryPointIsAShaderAndAHeaderIsNone) {
    scratchFile("tree/common.hlsl",
                "struct Corner { float2 uv : TEXCOORD0; };\nfloat half_(float x) { return x / 2; }\n");
    scratchFile("tree/pair.hlsl", "#include \"common.hlsl\"\nCorner VSMain(Corner corner) { return corner; }\n"
                                  "float4 Shade(Corner corner) : SV_Target { return half_(corner.uv.x); }\n");
    scratchFile("tree/unused.hlsl", "float twice(float x) { return 2 * x; }\n");
    const json batch = json::parse(cli({"report", scratchPath("tree"), "--format", "json"}).out);
    EXPECT_THAT(namesIn(batch), ElementsAre("pair.hlsl VSMain", "pair.hlsl Shade", "unused.hlsl!"));
}

TEST(Batch, EveryFormatIsTheSameForAnyNumberOfJobs) {
    const std::string tree = makeTree();
    for (const char* format : {"text", "json", "markdown", "sarif"}) {
        const std::string alone = cli({"report", tree, "--format", format, "--jobs", "1"}).out;
        EXPECT_THAT(alone, HasSubstr("foreign-scope")) << format;
        EXPECT_EQ(cli({"report", tree, "--format", format, "--jobs", "4"}).out, alone) << format;
    }
}

TEST(Batch, ShardsHoldEachShaderOnce) {
    const std::string tree = makeTree();
    const auto shard = [&](const char* part) {
        return namesIn(json::parse(cli({"report", tree, "--format", "json", "--shard", part}).out));
    };
    EXPECT_THAT(shard("1/2"), ElementsAre("a.ps.hlsl", "Z.SPV"));
    EXPECT_THAT(shard("2/2"), ElementsAre("broken.ps.hlsl!", "clone.ll"));
    EXPECT_THAT(cli({"report", tree, "--shard", "0/2"}).err, HasSubstr("counting from 1"));
}

TEST(Batch, AnInterruptKeepsTheFinishedReports) {
    const std::string started = scratchPath("started");
    const std::string hangs = scratchProgram("dxc", concat("touch '", started, "'; sleep 100"));
    const std::string output = scratchPath("report.json");
    QProcess process;
    startProgram(process, cliPath(),
                 {"report", oldLog(), dataPath("hlsl/texture_param.ps.hlsl"), "--dxc", hangs, "--jobs", "1", "--format",
                  "json", "-o", output});
    while (!isFile(started) && !process.waitForFinished(10)) {
    }
    process.terminate();
    EXPECT_THAT(resultOf(process).err, HasSubstr("1 of 2 reports were finished and kept"));
    const json kept = json::parse(readBytes(output));
    EXPECT_EQ(kept["reports"].size(), 1U);
    EXPECT_EQ(kept["complete"], false);
}

TEST(Manifest, GivesEachShaderAndPermutationItsOptions) {
    scratchFile("src/lit.hlsl", "#include \"gain.h\"\nfloat4 paint() : SV_Target { return GAIN * LEVEL; }\n");
    scratchFile("inc/gain.h", "#define GAIN 2\n");
    const std::string manifest = scratchFile("shaders.json", R"({"defaults": {"include": ["inc"], "profile": "ps_6_0"},
        "shaders": [{"input": "src\\lit.hlsl", "entry": "paint",
                     "permutations": [{"defines": {"LEVEL": 1}}, {"name": "high", "defines": ["LEVEL=2"]}, {}]}]})");
    EXPECT_THAT(namesIn(json::parse(cli({"report", manifest, "--format", "json"}).out)),
                ElementsAre("lit.hlsl LEVEL=1", "lit.hlsl high", "lit.hlsl! 3"));
}

TEST(Manifest, CannotNameAProgramAndSaysWhatIsWrong) {
    const auto errorOf = [](const char* text) { return cli({"report", scratchFile("m.json", text)}).err; };
    EXPECT_THAT(errorOf(R"({"shaders": [{"input": "a.hlsl", "dxc": "/bin/true"}]})"),
                HasSubstr("m.json: shader 1: \"dxc\" is not a known key"));
    EXPECT_THAT(errorOf(R"({"shaders": [{"input": 3}]})"), HasSubstr("m.json: shader 1: this is not a valid manifest"));
    EXPECT_THAT(errorOf("{\n\"shaders\": [,"), HasSubstr("line 2"));
}

TEST(Baseline, ForgivesMovedLinesAndRenamedPassesButNoNewFinding) {
    const std::string shader = scratchFile("a.ps.hlsl", goodShader());
    std::string earlier = cli({"report", shader, "--format", "json"}).out;
    ASSERT_EQ(cli({"report", shader, "--fail-on", "warning"}).status, 1);
    earlier = QString::fromStdString(earlier).replace("eliminate-local-single-store", "older-name").toStdString();
    const std::string baseline = scratchFile("baseline.json", earlier);
    writeFile(shader, "// Two more\n// lines.\n" + goodShader());
    EXPECT_EQ(cli({"report", shader, "--baseline", baseline}).status, 0);

    writeFile(shader, replaced(replaced(goodShader(), "float2 uv)", "float2 uv, float bias)"), "scaled);",
                               "scaled, scaled.x);"));
    const Result worse = cli({"report", shader, "--baseline", baseline});
    EXPECT_EQ(worse.status, 1);
    EXPECT_THAT(worse.out, AllOf(HasSubstr("'bias'"), Not(HasSubstr("'map'"))));
}

TEST(Report, ChecksAreSwitchedOffById) {
    EXPECT_EQ(cli({"report", oldLog(), "--fail-on", "error", "--disable", "variable-out-of-scope"}).status, 0);
    EXPECT_THAT(cli({"report", oldLog(), "--disable", "no-such-check"}).err, HasSubstr("no-such-check"));
}

TEST(Sarif, HasARuleForEachResultAndNamesWhatFailed) {
    const json run = json::parse(cli({"report", makeTree(), "--format", "sarif"}).out)["runs"][0];
    std::set<std::string> rules;
    for (const json& rule : run["tool"]["driver"]["rules"]) {
        rules.insert(rule["id"].get<std::string>());
        EXPECT_NE(rule["shortDescription"]["text"], "");
        EXPECT_TRUE(isFile(projectPath(concat("docs/checks/", rule["id"].get<std::string>(), ".md")))) << rule;
    }
    ASSERT_THAT(run["results"].size(), Gt(3U));
    for (const json& result : run["results"])
        EXPECT_THAT(rules, Contains(result["ruleId"].get<std::string>()));
    EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
    EXPECT_THAT(run["invocations"][0].dump(), HasSubstr("broken.ps.hlsl"));
}

TEST(Html, EveryLinkLeadsToAnAnchorOnDisk) {
    const std::string site = scratchPath("site");
    cli({"report", makeTree(), "--format", "html", "-o", site});
    static const QRegularExpression kLink(R"(href='?([^#'> ]*)(?:#([\w-]+))?)");
    int links = 0;
    for (const auto& page : std::filesystem::recursive_directory_iterator(site)) {
        const QString text = page.is_directory() ? "" : QString::fromStdString(readBytes(page.path()));
        for (const QRegularExpressionMatch& link : kLink.globalMatch(text)) {
            const std::string name = QUrl::fromPercentEncoding(link.captured(1).toUtf8()).toStdString();
            const QString target =
                name.empty() ? text : QString::fromStdString(readBytes(page.path().parent_path() / name));
            EXPECT_TRUE(link.captured(2).isEmpty() ||
                        target.contains(QRegularExpression("id=" + link.captured(2) + "[ >]")))
                << page.path() << ": " << link.captured().toStdString();
            ++links;
        }
    }
    EXPECT_GT(links, 100);
    EXPECT_THAT(readBytes(site + "/index.html"), AllOf(HasSubstr("Findings by cause"), HasSubstr("broken.ps.hlsl")));
}

TEST(HostileText, StaysTextInEveryFormat) {
    const std::string comment = " // </script><img src=x> ``` \"'$(touch owned) {0} [a](b)";
    const std::string shader =
        scratchFile("<b>`x` '$(y)' é/<i>a.ps.hlsl", replaced(goodShader(), "scaled);", "scaled);" + comment));
    const std::string page = cli({"report", shader, "--format", "html"}).out;
    EXPECT_THAT(page, AllOf(HasSubstr("&#60;/script&#62;"), Not(HasSubstr("</script")), Not(HasSubstr("<img")),
                            Not(HasSubstr("<i>"))));
    const std::string markdown = cli({"report", shader, "--format", "markdown"}).out;
    EXPECT_THAT(markdown, AllOf(HasSubstr("&#60;b&#62;\\`x\\` '\\$(y)'"), HasSubstr("````\n"), HasSubstr(comment)));
    const json result = json::parse(cli({"report", shader, "--format", "sarif"}).out)["runs"][0]["results"][0];
    const std::string uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    EXPECT_EQ(QUrl(QString::fromStdString(uri), QUrl::StrictMode).toLocalFile().toStdString(), shader);
    EXPECT_EQ(json::parse(cli({"report", shader, "--format", "json"}).out)["input"], shader);
}

TEST(SavedTrace, ReportsAsTheRunDidWithoutItsSource) {
    const std::string saved = scratchPath("run.passlens");
    for (const auto& [input, passes] : {std::pair(scratchFile("a.ps.hlsl", goodShader()), "optimize"),
                                        {dataPath("dxil/replay"), "none"},
                                        {dataPath("dxil/aggregates.O3.dxil"), "none"},
                                        {dataPath("llvm/pruned.ll"), "optimize"}}) {
        const Result original = cli({"report", input, "--passes", passes, "--format", "json", "--save-trace", saved});
        const json records = json::parse(cli({"dump", input, "--passes", passes, "--format", "json"}).out)["records"];
        ASSERT_EQ(original.status, 0) << original.err;
        std::filesystem::remove(scratchPath("a.ps.hlsl"));
        json expected = json::parse(original.out);
        json reopened = json::parse(cli({"report", saved, "--format", "json"}).out);
        expected["remarks"] = reopened["remarks"] = nullptr; // A saved trace lacks the advice on running passes.
        EXPECT_EQ(reopened, expected);
        EXPECT_EQ(json::parse(cli({"dump", saved, "--format", "json"}).out)["records"], records);
    }
}

TEST(SavedTrace, Version1Opens) {
    EXPECT_THAT(cli({"report", dataPath("traces/version1.passlens")}).out,
                AllOf(HasSubstr("spirv-opt 2025.1"),
                      HasSubstr("shader.hlsl:4: error: parameter 'n2' of 'n1' is recorded in the scope of 'main'"),
                      HasSubstr("4 |     n1(0);")));
}

TEST(SavedTrace, OneThatIsNewerOrCutShortIsRefusedByName) {
    const std::string whole = readBytes(dataPath("traces/version1.passlens"));
    EXPECT_THAT(cli({"report", scratchFile("new.passlens", replaced(whole, "\"version\": 1", "\"version\": 99"))}).err,
                AllOf(HasSubstr("new.passlens"), HasSubstr("from a newer PassLens")));
    EXPECT_THAT(cli({"report", scratchFile("cut.passlens", whole.substr(0, whole.size() / 2))}).err,
                AllOf(HasSubstr("cut.passlens"), HasSubstr("cut short")));
}

} // namespace
} // namespace passlens::test
