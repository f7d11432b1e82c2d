#include "tests/app/cli.h"

#include <QCoreApplication>
#include <QProcess>
#include <nlohmann/json.hpp>

namespace passlens::test {
namespace {

using namespace testing;

TEST(Report, TextLeadsWithItsVerdictAndQuotesTheSource) {
    const Result result = cli({"report", oldLog()});
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    EXPECT_THAT(
        result.out,
        StartsWith(oldLog() +
                   ": 1 error, 1 warning, 1 note. The error is caused by eliminate-local-single-store (stage 9).\n"));
    EXPECT_THAT(result.out, HasSubstr("texture_param.ps.hlsl:13: error: parameter 'map' of 'fetchAlbedo' is recorded "
                                      "in the scope of 'main' [variable-out-of-scope]\n"
                                      "   13 |     float4 albedo = fetchAlbedo(albedoMap, scaled);\n"));
    EXPECT_THAT(result.out, HasSubstr("before: fetchAlbedo, line 6; after: main, line 13"));
    EXPECT_THAT(cli({"report", "--all", oldLog()}).out, HasSubstr("parameter 'uv'"));
}

TEST(Report, JsonHasTheDocumentedKeys) {
    const json report = json::parse(cli({"report", "--format", "json", oldLog()}).out);
    EXPECT_EQ(report["schema"], 1);
    EXPECT_EQ(report["input"], oldLog());
    EXPECT_EQ(report["stages"].size(), 31U);
    const json first = json::parse(
        R"({"index": 0, "pass": "input", "changed": true, "line_coverage": 1.0, "variable_coverage": 1.0})");
    for (const auto& [key, value] : first.items())
        EXPECT_EQ(report["stages"][0].at(key), value) << key;
    const json finding = json::parse(
        R"({"check": "variable-out-of-scope", "severity": "error", "stage": 9, "pass": "eliminate-local-single-store",
        "file": "texture_param.ps.hlsl", "line": 13, "function": "fetchAlbedo", "variable": "map", "column": null, "healed_at": null})");
    for (const auto& [key, value] : finding.items())
        EXPECT_EQ(report["findings"][1].at(key), value) << key;
}

TEST(Report, FailOnSetsTheStatus) {
    const std::string warningsOnly = dataPath("spirv/texture_param.dxc-O3.spv");
    EXPECT_EQ(cli({"report", oldLog(), "--fail-on", "error"}).status, 1);
    EXPECT_EQ(cli({"report", warningsOnly, "--fail-on", "error"}).status, 0);
    EXPECT_EQ(cli({"report", warningsOnly, "--fail-on", "warning"}).status, 1);
    EXPECT_EQ(cli({"report", dataPath("spirv/modern.dxc-fcgl.spv"), "--fail-on", "warning"}).status, 0);
}

TEST(Report, OneBadInputDoesNotStopTheRest) {
    const Result result = cli({"report", "--format", "json", scratchFile("empty.spv", ""), oldLog()});
    EXPECT_EQ(result.status, 2);
    const json reports = json::parse(result.out)["reports"];
    EXPECT_THAT(reports[0]["error"].get<std::string>(), HasSubstr("empty"));
    EXPECT_EQ(reports[1]["findings"][1]["variable"], "map");
}

TEST(Report, WritesAFileButNeverAnInput) {
    const std::string header = scratchFile("k.h", "#define K 1\n");
    const std::string source = scratchFile("a.ps.hlsl", "#include \"k.h\"\nfloat4 main() : SV_Target { return K; }");
    EXPECT_EQ(cli({"report", source, "-o", scratchPath("out.txt")}).out, "");
    EXPECT_EQ(readBytes(scratchPath("out.txt")), cli({"report", source}).out);
    for (const std::string& input : {source, header}) {
        const std::string before = readBytes(input);
        EXPECT_EQ(cli({"report", source, "-o", input}).status, 2);
        EXPECT_EQ(readBytes(input), before);
    }
}

TEST(Dump, ListsStacksFromTheInnermostFrame) {
    const json dump = json::parse(cli({"dump", dataPath("spirv/nested_inline.dxc-O3.spv"), "--format", "json"}).out);
    const json& instructions = dump["instructions"];
    const auto square = std::ranges::find_if(instructions, [](const json& each) {
        return each["opcode"] == "OpFMul" && !each["stack"].empty() && each["stack"][0]["line"] == 9;
    });
    ASSERT_NE(square, instructions.end());
    EXPECT_EQ(
        (*square)["stack"][0],
        json::parse(
            R"({"function": "pow5", "file": "./include/brdf.hlsli", "line": 9, "column": 16, "generated": false})"));
    EXPECT_EQ((*square)["stack"][4]["function"], "__dxc_setup");
    EXPECT_EQ((*square)["stack"][4]["generated"], true);
    EXPECT_TRUE(std::ranges::none_of(
        instructions, [](const json& each) { return contains(each["text"].get<std::string>(), " Debug"); }));
    EXPECT_TRUE(std::ranges::any_of(
        dump["records"], [](const json& each) { return each["variable"] == "x2" && each["function"] == "pow5"; }));
}

TEST(Dump, ShowsTheChosenStage) {
    EXPECT_THAT(
        cli({"dump", oldLog(), "--stage", "8"}).out,
        ContainsRegex(
            "record map is in memory at %227 +; fetchAlbedo texture_param.ps.hlsl:6 < main texture_param.ps.hlsl:13"));
    EXPECT_THAT(cli({"dump", oldLog()}).out, ContainsRegex("record map is %238 +; main texture_param.ps.hlsl:13"));
}

TEST(BadInput, GivesOneMessageAndStatusTwo) {
    const std::string shader = dataPath("hlsl/texture_param.ps.hlsl");
    const std::string module = readBytes(dataPath("spirv/texture_param.glslang.spv"));
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{scratchFile("cut.spv", module.substr(0, 3000))}, "cut.spv: this cannot be read as SPIR-V: it is cut short"},
        {{scratchFile("odd.spv", module.substr(0, 1001))}, "odd.spv: this cannot be read as SPIR-V: it is cut short"},
        {{scratchFile("cut.log", readBytes(oldLog()).substr(0, 900))}, "cut.log: this pass log is cut short"},
        {{scratchFile("cut.ps.hlsl", readBytes(shader).substr(0, 370))}, "cut.ps.hlsl:13: "},
        {{scratchFile("empty.hlsl", "")}, "empty.hlsl: the file is empty"},
        {{scratchFile("image.spv", readBytes(projectPath("resources/icons/passlens.png")))},
         "image.spv: this is binary data"},
        {{scratchFile("notes.hlsl", "Buy milk.\n")}, "notes.hlsl: this does not look like a shader"},
        {{scratchFile("typo.spvasm", "OpCapability Shader\nOpNonsense\n")},
         "typo.spvasm: this cannot be read as SPIR-V: line 2"},
        {{scratchPath("absent.hlsl")}, "absent.hlsl: there is no such file"},
        {{scratchFile("lost.ps.hlsl", "#include \"gone.h\"\n" + readBytes(shader))}, "gone.h"},
        {{shader, "-E", "mian"}, "there is no entry point 'mian'; name one with -E: main"},
        {{shader, "--passes", "ccp no-such-pass"}, "unknown pass 'no-such-pass'"},
        {{shader, "--spirv-opt", "/nowhere/spirv-opt"}, "there is no such program"},
    };
    for (auto [arguments, words] : cases) {
        arguments.insert(arguments.begin(), "report");
        const Result result = cli(arguments);
        EXPECT_EQ(result.status, 2) << words;
        EXPECT_EQ(result.out, "");
        EXPECT_THAT(result.err, AllOf(StartsWith("passlens: "), HasSubstr(words), Not(HasSubstr("\npasslens: "))));
    }
    EXPECT_EQ(cli({"dump", oldLog(), "--stage", "31"}).status, 2);
    EXPECT_EQ(cli({"report", "--nonsense"}).status, 2);
}

TEST(Convert, WritesTheModuleAndListsWhatItDrops) {
    const std::string output = scratchPath("wide é.spvasm");
    const Result result = cli(
        {"convert", dataPath("llvm/wide_constants.vulkan.ll"), "--passes", "optimize", "--to", "spirv", "-o", output});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, ContainsRegex("wide_constants.hlsl:[0-9]+: dropped 'big' of 'main': .*Int64"));
    EXPECT_THAT(readBytes(output), HasSubstr("DebugLocalVariable"));
}

TEST(Repair, ListsEachChangeAndNeverReplacesItsInput) {
    const std::string content = readBytes(dataPath("spirv/texture_param.glslang.opt-2025.1.spv"));
    const std::string input = scratchFile("old.spv", content);
    const Result result =
        cli({"repair", input, "-o", scratchPath("new.spv"), "--format", "json", "--fail-on", "error"});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(json::parse(result.out)["stages"].back()["edits"].dump(), HasSubstr(R"("variable":"map")"));
    EXPECT_EQ(cli({"report", "--fail-on", "error", scratchPath("new.spv")}).status, 0);
    EXPECT_EQ(cli({"repair", input, "-o", input}).status, 2);
    EXPECT_TRUE(readBytes(input) == content);
}

TEST(Step, JsonHasAnEntryForEachChangeOfLineOrStack) {
    const std::string values = scratchFile("values.json", R"({"input": {"uv": [0.25, 0.5]}})");
    const json run = json::parse(
        cli({"step", dataPath("hlsl/texture_param.ps.hlsl"), "--stage", "0", "--values", values, "--format", "json"})
            .out);
    std::vector<int> lines;
    for (const json& step : run["steps"])
        lines.push_back(step["stack"][0]["line"]);
    EXPECT_THAT(lines, ElementsAre(12, 13, 7, 13, 14));
    EXPECT_EQ(run["steps"][0]["variables"].at("scaled.x"), nullptr);
    EXPECT_EQ(run["steps"][2]["variables"]["uv.y"], 1.0);
    EXPECT_EQ(run["steps"][2]["stack"][1]["function"], "main");
    EXPECT_EQ(run["ending"], "returned");
}

TEST(Step, RefusesWhatItCannotHonour) {
    const std::string input = dataPath("spirv/texture_param.dxc-O3.spv");
    EXPECT_THAT(cli({"step", input, "--values", scratchFile("slip.json", R"({"input.vu": [1, 2]})")}).err,
                HasSubstr("slip.json: the shader has no input 'input.vu[0]'; it has "));
    EXPECT_THAT(cli({"step", input, "--values", scratchFile("broken.json", "{")}).err,
                HasSubstr("broken.json: this is not JSON"));
    EXPECT_THAT(cli({"step", input, "--debugger", "pix"}).err, HasSubstr("PIX debugs DXIL"));
    EXPECT_EQ(cli({"step", dataPath("llvm/pointers.ll")}).status, 2);
}

TEST(Step, ChoosesAnInvocationAndMarksWhatIsNotModelled) {
    const std::string input = scratchFile("tile.comp", R"(#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint scale; uint sum; uint stale; };
shared uint unwritten;
void main() {
    uint lanes = subgroupInclusiveAdd(scale);
    uint old = unwritten;
    if (gl_LocalInvocationIndex == 6) { sum = lanes; stale = old; }
})");
    std::vector<std::string> command{"step",  input,      "--stage",     "0", "--target-env", "vulkan1.1",
                                     "--set", "scale=10", "--wave-size", "4", "--invocation", "6"};
    EXPECT_THAT(cli(command).out, AllOf(HasSubstr("lane 2 of a wave of 4"), HasSubstr("old=0 (not modelled)"),
                                        HasSubstr("rests on shared memory that nothing wrote")));
    command.insert(command.end(), {"--format", "json"});
    const json run = json::parse(cli(command).out);
    EXPECT_EQ(run["outputs"], json({{"sum", 30}, {"stale", nullptr}}));
    EXPECT_EQ(run["not_modelled"]["stale"]["reason"], "unwritten-shared-memory");
    EXPECT_EQ(run["steps"].back()["variables"].at("old"), nullptr);
    EXPECT_EQ(run["steps"].back()["not_modelled"]["old"]["value"], 0);
    EXPECT_THAT(cli({"step", input, "--target-env", "vulkan1.1", "--invocation", "16"}).err,
                HasSubstr("has 16 invocations"));
    EXPECT_THAT(cli({"step", input, "--target-env", "vulkan1.1", "--set", "scael=1"}).err,
                HasSubstr("no input 'scael'"));
    EXPECT_THAT(cli({"step", input, "--set", "scale"}).err, HasSubstr("is not a name and a number"));
}

TEST(Report, DeepSaysHowToSeeWhatItFinds) {
    const Result result = cli({"report", "--deep", dataPath("spirv/control_flow.dxc-O3.spv")});
    EXPECT_THAT(result.out, AllOf(HasSubstr("[debugger-mismatch]"),
                                  HasSubstr("To see it: step --stage 0 --seed 0 --debugger renderdoc"),
                                  HasSubstr("Ran with seeds")));
}

} // namespace
} // namespace passlens::test
