#include "core/inputs/saved_trace.h"
#include "core/reduce/bundle.h"
#include "core/reduce/bundle_files.h"
#include "tests/support/modules.h"

#include <filesystem>
#include <random>

namespace passlens::test {
namespace {

using namespace testing;
using namespace repro;

/// The optimiser leaves the caller's line on the record of the helper's parameter.
constexpr std::string_view kShader = R"(float4 HELPER(float2 PARAMETER)
{
    return PARAMETER.xyxy;
}
float4 ENTRY(float2 ARGUMENT : SEMANTIC) : SV_Target
{
    float4 LOCAL = HELPER(ARGUMENT * 2.0);
    return LOCAL;
}
)";

std::string shaderWith(const std::vector<std::string>& names) {
    std::string text(kShader);
    for (std::size_t at = 0; const char* slot : {"HELPER", "PARAMETER", "ENTRY", "ARGUMENT", "SEMANTIC", "LOCAL"}) {
        while (contains(text, slot))
            text = replaced(text, slot, names.at(at));
        ++at;
    }
    return text;
}

Reduction anonymous(const Request& request, const std::string& check = "line-outside-function") {
    return reduce(request, {.check = check, .anonymize = true, .budget = {}}, {}, [](const Progress&) {});
}

Reduction ofSecrets() {
    return anonymous({.input = scratchFile("zqFolder/zqFile.ps.hlsl",
                                           shaderWith({"zqHelper", "zqUv", "main", "zqIn", "ZQSEM", "zqColour"}))});
}

std::string plainTextOf(const Reduction& reduction) {
    std::string text;
    for (const BundleFile& file : bundleFiles(reduction))
        text += file.name == kBundleTrace ? "" : file.content;
    return text;
}

auto isRefusedFor(const std::string& secret) {
    return ThrowsMessage<UserError>(AllOf(HasSubstr(secret), HasSubstr("no bundle was written")));
}

TEST(Anonymity, AcceptsNamesThatPassLensAndTheCompilerUseToo) {
    const Reduction reduction =
        anonymous({.input = scratchFile("out/report.ps.hlsl",
                                        shaderWith({"Output", "color", "main", "input", "Location", "param"}))});
    EXPECT_THAT(reduction.smallest.text, Not(ContainsRegex("Output|color|input|Location|param")));
    EXPECT_THAT(plainTextOf(reduction), AllOf(HasSubstr("color"), HasSubstr("input"), HasSubstr("Output")));
}

TEST(Anonymity, RenamesGlslWithItsIncludesAndDefines) {
    scratchFile("zqFolder/zqHeader.glsl", "layout(location = 0) in vec2 zqIn;\nlayout(location = 0) out vec4 zqOut;\n");
    const Reduction reduction = anonymous({.input = scratchFile("zqFile.frag", R"(#version 450
#include "zqHeader.glsl"
#pragma zqPragma
vec4 zqHelper(vec2 line)
{
    float length = length(line); // zqRemark
    return line.xyxy * length;
}
void main()
{
    zqOut = zqHelper(zqIn * ZQ_SCALE);
}
)"),
                                           .includeFolders = {scratchPath("zqFolder")},
                                           .defines = {"ZQ_SCALE=2.0"}});
    EXPECT_THAT(reduction.smallest.text, AllOf(HasSubstr("= length("), Not(ContainsRegex("line|float length"))));
    EXPECT_THAT(plainTextOf(reduction), Not(ContainsRegex("zq[A-Z]|ZQ_")));
}

TEST(Anonymity, HoldsForAnyNames) {
    std::mt19937 random(11);
    for (int round = 0; round < 3; ++round) {
        std::vector<std::string> names;
        for (const char* start : {"dx_", "SV_", "gl_", "n", "float", "SPV_"})
            names.push_back(concat(start, 'q', random()));
        std::ranges::shuffle(names, random);
        const std::string text =
            plainTextOf(anonymous({.input = scratchFile(names[0] + "/größe.ps.hlsl", shaderWith(names)),
                                   .entry = names[2],
                                   .compilerArguments = {"-exports", names[1], "-W" + names[3]}}));
        for (const std::string& name : names)
            EXPECT_THAT(text, Not(HasSubstr(name)));
        EXPECT_THAT(text, Not(HasSubstr("größe")));
    }
}

TEST(Anonymity, RenamesWhatOnlyLooksLikeLlvmsOwn) {
    const std::string module = readBytes(dataPath("llvm/bad_clone.ll")) + R"(
%dx.types.zqType = type { i32 }
$zqComdat = comdat any
@dx.zqGlobal = global %dx.types.zqType zeroinitializer, section "zqSection", comdat($zqComdat), !zqKind !900
@"zqGr\C3\B6\C3\9Fe" = constant [7 x i8] c"zqText\00"
declare void @llvm.zqIntrinsic() "zqKey"="zqValue"
declare void @dx.op.createHandleForLib.struct.zqStruct()
!dx.zqNamed = !{!900}
!900 = !{!"dx.zqString", !"Dwarf Version zqTail", !"first\0AzqSecondLine // 20240229", !"/20240229/a.c"}
)";
    const Reduction reduction = anonymous({.input = scratchFile("a.ll", module)}, "foreign-scope");
    EXPECT_THAT(reduction.smallest.text, HasSubstr("@dx.op.createHandleForLib.struct.n"));
    EXPECT_THAT(plainTextOf(reduction), Not(ContainsRegex("zq[A-Z]|20240229|C3")));
}

TEST(Anonymity, KeepsTheOptionsThatExcuseFrontEndOutput) {
    const Reduction reduction = anonymous({.input = dataPath("spirv/modern.dxc-fcgl.spv")}, "invalid-module");
    EXPECT_THAT(plainTextOf(reduction), AllOf(HasSubstr("-spirv"), Not(HasSubstr("modern"))));
}

TEST(LeakCheck, RefusesANameOrAPathAnywhereInABundleAndWritesNothing) {
    const Reduction clean = ofSecrets();
    EXPECT_NO_THROW(bundleFiles(clean));
    Reduction leaking = clean;
    leaking.inspection.trace.findings[clean.inspection.trace.openingFinding].message += " in_var_zqHelper";
    EXPECT_THAT([&] { writeBundle(leaking, scratchPath("bundle")); }, isRefusedFor("zqHelper"));
    EXPECT_FALSE(std::filesystem::exists(scratchPath("bundle")));

    leaking = clean;
    leaking.inspection.trace.info.permutation = "first\nzqUv";
    EXPECT_THAT([&] { bundleFiles(leaking); }, isRefusedFor("zqUv"));

    // A path is a leak even if the control has it too.
    leaking = clean;
    leaking.inspection.trace.info.permutation = scratchPath("zqFolder");
    leaking.anonymity = {clean.anonymity.value_or(Anonymity{}).secrets, leaking.smallest, leaking.inspection};
    EXPECT_THAT([&] { bundleFiles(leaking); }, isRefusedFor("would still contain '/"));
}

TEST(LeakCheck, DecodesSavedTracesSpirvAndBitcode) {
    const Secrets secrets{.words = {"fetchAlbedo"}};
    Trace trace = std::get<Inspection>(inspect({.input = dataPath("spirv/texture_param.glslang.spv")})).trace;
    trace.findings.clear();
    auto packedOnly = std::make_shared<Snapshot>(*trace.stages.front().snapshot);
    packedOnly->files.clear();
    packedOnly->provenance.mainFile = kNone;
    trace.stages.front().snapshot = packedOnly;
    const std::string container = readBytes(dataPath("dxil/reduction.O3.dxil"));
    // The container's bitcode has the embedded source at an offset of some bits.
    for (const auto& [file, secret] : {std::pair(BundleFile{"trace.passlens", encodeTrace(trace)}, "fetchAlbedo"),
                                       {{"after.dxil", container}, "Gruppe"}}) {
        ASSERT_FALSE(contains(file.content, secret)) << file.name;
        EXPECT_THAT(findLeak({file}, {}, {.words = {secret}}), Optional(FieldsAre(secret, file.name)));
        EXPECT_FALSE(findLeak({file}, {}, {.words = {"zqAbsent"}}).has_value());
    }
    EXPECT_TRUE(findLeak({{"after.spv", packedOnly->module.binary}}, {}, secrets).has_value());
}

TEST(LeakCheck, IsStrictAboutTheSmallInput) {
    const Secrets secrets{.words = {"color", "Sample", "float4", "load"}};
    const auto leaks = [&](const Case& smallest) { return findLeak(smallest, {}, secrets, {"Sample"}).has_value(); };
    EXPECT_FALSE(leaks({{.input = "shader.hlsl"}, "float4 n1 = n2.Sample(n3);"}));
    EXPECT_TRUE(leaks({{.input = "shader.hlsl"}, "float4 color;"}));
    EXPECT_TRUE(leaks({{.input = "shader.hlsl", .compilerArguments = {"-fspv-entrypoint-name=color"}}, ""}));
    EXPECT_FALSE(leaks({{.input = "input.ll"}, "%n1 = load i32, ptr @n2\n"}));
    for (const char* text :
         {"%load = load i32, ptr @n2\n", "ret void ; color\n", "!0 = !{!\"\\0Acolor\"}\n", "@dx.color\n"})
        EXPECT_TRUE(leaks({{.input = "input.ll"}, text})) << text;
    EXPECT_TRUE(leaks({{.input = "input.spvasm"}, "OpName %n1 \"color\"\n"}));
}

TEST(Anonymizer, TakesAWordForTheCompilersOnlyIfItIsRejected) {
    Anonymizer anonymizer;
    Case last;
    ASSERT_TRUE(
        anonymizer.renameSource({{.input = "shader.hlsl"}, "builtIn(needed, größe);"}, [&](const Case& candidate) {
            if (!contains(candidate.text, "builtIn"))
                return TrialResult::Rejected;
            if (!contains(candidate.text, "needed"))
                return TrialResult::Loses;
            last = candidate;
            return TrialResult::Keeps;
        }));
    EXPECT_THAT(last.text, MatchesRegex("builtIn\\(needed, n[0-9]+\\);"));
    EXPECT_THAT(findLeak(last, {}, {.words = {"builtIn", "needed"}}, anonymizer.compilersWords()),
                Optional(FieldsAre("needed", "shader.hlsl")));
}

TEST(Anonymizer, NeverTakesASemanticForTheCompilers) {
    Anonymizer anonymizer;
    Case last;
    anonymizer.renameSource({{.input = "shader.hlsl"}, "float4x4 m : WORLD; float f : Glow;"},
                            [&](const Case& candidate) {
                                if (!contains(candidate.text, "Glow"))
                                    return TrialResult::Rejected;
                                last = candidate;
                                return TrialResult::Keeps;
                            });
    EXPECT_THAT(last.text, ContainsRegex(": n[0-9]+_; "));
    EXPECT_THAT(anonymizer.compilersWords(), IsEmpty());
}

} // namespace
} // namespace passlens::test
