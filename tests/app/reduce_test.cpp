#include "tests/app/cli.h"

#include <filesystem>

namespace passlens::test {
namespace {

using namespace testing;

Index linesOf(const std::string& path) {
    return static_cast<Index>(std::ranges::count(readBytes(path), '\n'));
}

/// The checks of a report's findings, each with its pass.
std::vector<std::string> findingsOf(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"report", "--format", "json"});
    std::vector<std::string> findings;
    const json report = json::parse(cli(arguments).out);
    for (const json& finding : report["findings"])
        findings.push_back(concat(finding["check"].get<std::string>(), " at ", finding["pass"].get<std::string>()));
    return findings;
}

/// The stages in a saved trace are compressed, so they are dumped too.
std::string allTextOf(const std::string& bundle) {
    std::string text = cli({"dump", bundle, "--stage", "0"}).out + cli({"dump", bundle}).out;
    for (const auto& file : std::filesystem::directory_iterator(bundle))
        text += file.is_directory() ? "" : file.path().filename().string() + readBytes(file.path());
    return text;
}

Result reproduce(const std::string& bundle, const std::string& spirvOpt) {
    return execute("/usr/bin/env", {"-C", bundle, concat("PATH=", projectPath(".deps/spirv/bin"), ":/usr/bin:/bin"),
                                    "SPIRV_OPT=" + spirvOpt, "sh", "reproduce.sh"});
}

TEST(Reduce, CutsTheOldScopeBugToAnAnonymousCaseThatStockToolsReproduce) {
    const std::string old = oldSpirvOpt("2025.1");
    if (old.empty())
        GTEST_SKIP() << "needs spirv-opt 2025.1";
    const std::string source = readSource(dataPath("hlsl/texture_param.ps.hlsl"));
    const std::size_t entry = source.find("float4 main");
    scratchFile("secretFolder/inc/secretHeader.h", "#pragma once\n/* secretComment */\n" + source.substr(0, entry));
    const std::string shader =
        scratchFile("secretFolder/secretName.ps.hlsl",
                    "#include \"secretHeader.h\"\n" +
                        replaced(replaced(source.substr(entry), "main", "secretEntry"), "2.0", "secretMacro"));
    const std::string bundle = scratchPath("bundle");
    const Result result =
        cli({"reduce", shader, "-I", folderOf(shader) + "/inc", "-D", "secretMacro=2", "-E", "secretEntry",
             "--spirv-opt", old, "--check", "variable-out-of-scope", "--anonymize", "-o", bundle});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr("lines and 2 passes"));
    EXPECT_LE(linesOf(bundle + "/shader.hlsl"), 8);
    EXPECT_THAT(allTextOf(bundle),
                Not(ContainsRegex("secret[A-Z]|[Aa]lbedo|scaled|PSIn|linearSampler|\\.deps|Reduce\\.Cuts")));
    EXPECT_THAT(readBytes(bundle + "/issue.md"),
                AllOf(HasSubstr("## Expected"), HasSubstr("## Actual"), HasSubstr("spirv-opt 2025.1")));
    EXPECT_THAT(findingsOf({bundle}), Contains("variable-out-of-scope at eliminate-local-single-store"));

    ASSERT_EQ(reproduce(bundle, old).status, 0);
    EXPECT_THAT(findingsOf({bundle + "/out/before.spv"}), Not(Contains(StartsWith("variable-out-of-scope"))));
    EXPECT_THAT(findingsOf({bundle + "/out/after.spv"}), Contains("variable-out-of-scope at input"));
}

TEST(Reduce, CutsAModuleThatHasNoSource) {
    for (const auto& [input, check, name, mostLines] :
         {std::tuple("llvm/bad_clone.ll", "foreign-scope", "input.ll", 20),
          {"dxil/reduction.O3.dxil", "dangling-reference", "input.ll", 90},
          {"spirv/texture_param.glslang.opt-2025.1.spv", "variable-out-of-scope", "input.spvasm", 90}}) {
        const std::string bundle = scratchPath(check);
        const Result result = cli({"reduce", dataPath(input), "--check", check, "--anonymize", "-o", bundle});
        ASSERT_EQ(result.status, 0) << result.err;
        EXPECT_LE(linesOf(concat(bundle, '/', name)), mostLines) << input;
        EXPECT_THAT(findingsOf({concat(bundle, '/', name)}), Contains(concat(check, " at input")));
        EXPECT_THAT(allTextOf(bundle), Not(ContainsRegex("bad_clone|reduction|[Aa]lbedo|texture_param"))) << input;
    }
}

TEST(Reduce, LeavesNoNameThatMacrosOrLineDirectivesMade) {
    const std::vector<std::string> scopeBug{"--check", "line-outside-function"};
    const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
        {"paste-struct.ps.hlsl", scopeBug},
        {"line.ps.hlsl", scopeBug},
        {"line.spv", {"--passes", "optimize", "--check", "line-outside-function"}}};
    for (const auto& [input, options] : cases) {
        std::vector<std::string> arguments{"reduce", dataPath("reduce/" + input), "--anonymize", "--budget", "0",
                                           "-o",     scratchPath(input)};
        arguments.insert(arguments.end(), options.begin(), options.end());
        const Result result = cli(arguments);
        ASSERT_EQ(result.status, 0) << input << ": " << result.err;
        EXPECT_THAT(allTextOf(scratchPath(input)), Not(ContainsRegex("ZqSecret|ZqGraph|[Aa]lbedo|fetch|PARAMS")))
            << input;
        EXPECT_THAT(findingsOf({scratchPath(input)}), Contains(StartsWith("line-outside-function"))) << input;
    }
}

TEST(Reduce, RenamesAFunctionAndAResourceThatMacrosDeclare) {
    const std::string optimiser = oldSpirvOpt("2025.4");
    if (optimiser.empty())
        GTEST_SKIP() << "needs spirv-opt 2025.4";
    for (const std::string input : {"paste.ps.hlsl", "paste-function.ps.hlsl"}) {
        const Result result = cli({"reduce", dataPath("reduce/" + input), "--spirv-opt", optimiser, "--check",
                                   "variable-dropped", "--anonymize", "--budget", "0", "-o", scratchPath(input)});
        ASSERT_EQ(result.status, 0) << input << ": " << result.err;
        EXPECT_THAT(allTextOf(scratchPath(input)), Not(ContainsRegex("qSecret|zqCoord|ZQSEM|DECLARE|DEFINE"))) << input;
    }
}

TEST(Reduce, KeepsThePieceThatIsLostAndItsReader) {
    const Result result = cli({"reduce", dataPath("reduce/drift.hlsl"), "--check", "variable-dropped", "--variable",
                               "s", "-o", scratchPath("bundle")});
    EXPECT_THAT(result.out, AllOf(HasSubstr("warning: 's.a' of 'main'"), HasSubstr("still computed")));
    EXPECT_THAT(readBytes(scratchPath("bundle/shader.hlsl")), ContainsRegex("return [^;]*s\\.a"));
}

TEST(Reduce, HasNoWarningToKeepForAVariableThatNothingReads) {
    EXPECT_THAT(cli({"report", dataPath("reduce/unused.frag")}).out, HasSubstr("No faults found"));
}

TEST(Reduce, WithNoTimeGivesTheBestSoFarAndItsCommandsRunNoText) {
    const std::string real = projectPath(".deps/spirv/bin/spirv-opt");
    if (!isFile(real))
        GTEST_SKIP() << "needs SPIRV-Tools' programs";
    const std::string optimiser =
        scratchProgram("$(touch owned) `touch owned` '\"/spirv-opt", concat("exec '", real, "' \"$@\""));
    const std::string shader = scratchFile("a.ps.hlsl", "// ``` $(touch owned) </script>\n" +
                                                            readSource(dataPath("hlsl/texture_param.ps.hlsl")));
    const std::string bundle = scratchPath("bundle");
    EXPECT_THAT(cli({"reduce", shader, "--spirv-opt", optimiser, "--check", "line-outside-function", "--budget", "0",
                     "-o", bundle})
                    .out,
                HasSubstr("stopped early"));
    EXPECT_THAT(readBytes(bundle + "/issue.md"), HasSubstr("````hlsl\n// ```"));
    EXPECT_EQ(reproduce(bundle, "").status, 0);
    EXPECT_FALSE(isFile(bundle + "/owned"));
    EXPECT_THAT(findingsOf({bundle + "/out/after.spv"}), Contains("line-outside-function at input"));
}

TEST(Reduce, RefusesAFolderInUseAndAFindingThatIsNotThere) {
    const std::string module = dataPath("llvm/bad_clone.ll");
    const std::string used = folderOf(scratchFile("used/mine.txt", "mine"));
    EXPECT_THAT(cli({"reduce", module, "--check", "foreign-scope", "-o", used}).err, HasSubstr("exists already"));
    EXPECT_THAT(cli({"reduce", module, "--check", "twin-variables", "-o", scratchPath("new")}).err,
                HasSubstr("it has foreign-scope"));
    EXPECT_FALSE(std::filesystem::exists(scratchPath("new")));
}

} // namespace
} // namespace passlens::test
