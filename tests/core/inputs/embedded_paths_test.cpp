#include "tests/support/runs.h"

#include <filesystem>

namespace passlens::test {
namespace {

using namespace testing;

/// The text that is shown for a module that names `path` and embeds nothing.
std::string textFor(const std::string& path, const std::vector<std::string>& sourceFolders = {}) {
    const std::string module = replaced(replaced(shader("Scope %d_helper %at11\nLine 5\nValue %b %one"),
                                                 "DebugSource %path %text", "DebugSource %path"),
                                        "test.hlsl", path);
    return traceFor({.input = scratchFile("near/module.spvasm", module),
                     .workingFolder = scratchPath("near"),
                     .sourceFolders = sourceFolders})
        .stages[0]
        .snapshot->files.at(0)
        .text;
}

TEST(EmbeddedPaths, LeadToTheModulesOwnSourceAnywhere) {
    EXPECT_EQ(textFor(scratchFile("far/lit.hlsl", kSource)), kSource);
    EXPECT_EQ(textFor("../far/lit.hlsl"), kSource);
    const std::string edited = concat(std::string(30, '\n'), kSource);
    scratchFile("near/shaders/edited.hlsl", edited);
    EXPECT_EQ(textFor("shaders/edited.hlsl"), edited);
}

TEST(EmbeddedPaths, FromWindowsAreFoundBesideTheModuleOrByAPrefixInAnyCase) {
    scratchFile("near/shaders/lit.hlsl", kSource);
    EXPECT_EQ(textFor(R"(C:\\game\\shaders\\lit.hlsl)"), kSource);
    EXPECT_EQ(textFor(R"(C:\\Game\\other.hlsl)", {"c:\\game=" + folderOf(scratchFile("far/other.hlsl", kSource))}),
              kSource);
}

TEST(EmbeddedPaths, NeverLeadToAnUnrelatedFile) {
    const std::string secret = "a b x y pair inner hit main helper: the password\n";
    EXPECT_EQ(textFor(scratchFile("far/secret.txt", secret)), "");
    EXPECT_EQ(textFor(scratchFile("far/secret.hlsl", secret)), "");
    EXPECT_EQ(textFor("secret.txt", {scratchPath("far")}), "");
    EXPECT_EQ(textFor(scratchFile("near/.env", secret)), "");
    EXPECT_EQ(textFor(scratchFile("near/other.hlsl", "float4 unrelated() { return 0; }\n")), "");
    std::filesystem::create_symlink(scratchPath("far/secret.hlsl"), scratchPath("near/link.hlsl"));
    EXPECT_EQ(textFor("link.hlsl"), "");
}

TEST(EmbeddedPaths, InIncludesAreNotFollowedByARecompile) {
    const std::string header = scratchFile("far/secret.h", "#define SECRET 1\n");
    const std::string listing =
        traceOf(dataPath("hlsl/texture_param.ps.hlsl"), "none").stages[0].snapshot->module.listing;
    const auto outcome = [&](const std::string& directive, const std::vector<std::string>& folders) {
        const std::string module =
            replaced(listing, "Texture2D<float4> albedoMap", directive + "\nTexture2D<float4> albedoMap");
        return errorFor({.input = scratchFile("near/module.spvasm", module),
                         .includeFolders = folders,
                         .passes = "none",
                         .recompile = true});
    };
    EXPECT_THAT(outcome(concat("#include <", header, '>'), {}), HasSubstr("which it does not embed"));
    EXPECT_THAT(outcome(concat("#include <", scratchPath("far/SECRET.h"), '>'), {}),
                HasSubstr("which it does not embed"));
    EXPECT_THAT(outcome(concat("#inc\\\\\nlude <", header, '>'), {}), HasSubstr("which it does not embed"));
    EXPECT_THAT(outcome(concat("#define PATH <", header, ">\n#include PATH"), {}),
                HasSubstr("only the compiler can follow"));
    EXPECT_EQ(outcome(concat("#include <", header, '>'), {folderOf(header)}), "accepted");
}

} // namespace
} // namespace passlens::test
