// Compilers get what the user gave, and verdicts say only what is true.
#include "tests/app/cli.h"

#include <QtEndian>

#include <set>

namespace passlens::test {
namespace {

using namespace testing;

constexpr std::string_view kLevelOfDetail =
    "#version 450\nlayout(location=0) out float o;\n#ifndef LOD\n#define LOD 0\n#endif\n"
    "void main() { float k = LOD;\n  o = k; }\n";

std::string stockTool(std::string_view name) {
    const std::string path = projectPath(concat(".deps/spirv/bin/", name));
    return isFile(path) ? path : "";
}

TEST(Compiling, EveryIncludingFilesFolderComesBeforeThoseOfI) {
    scratchFile("src/m.frag", "#version 450\n#include \"lib/a.h\"\n#include \"other.h\"\n#include <angled.h>\n"
                              "layout(location=0) out vec3 o;\nvoid main() { o = vec3(K, J, A); }\n");
    scratchFile("src/lib/a.h", "#include \"config.h\"\n");
    for (const auto& [path, text] : {std::pair("src/config.h", "K 1"),
                                     {"first/config.h", "K 2"},
                                     {"first/other.h", "J 10"},
                                     {"second/other.h", "J 20"},
                                     {"src/angled.h", "A 100"},
                                     {"second/angled.h", "A 200"}})
        scratchFile(path, concat("#define ", text, '\n'));
    EXPECT_EQ(jsonHere({"step", "src/m.frag", "-I", "first", "-I", "second"})["outputs"],
              (json{{"o.x", 1}, {"o.y", 10}, {"o.z", 200}}));
}

TEST(Compiling, TheLastDefinitionOfAMacroWins) {
    scratchFile("def.frag", kLevelOfDetail);
    scratchFile(
        "m.json",
        R"({"defaults": {"defines": {"LOD": 1}}, "shaders": [{"input": "def.frag", "permutations": [{"defines": ["LOD=2"]}]}]})");
    EXPECT_EQ(jsonHere({"report", "m.json"})["reports"][0]["defines"], json::array({"LOD=2"}));
    EXPECT_EQ(
        jsonHere({"step", "def.frag", "-X", "/DLOD=5", "-D", "LOD=3", "-D", "LOD=4", "-D", "LOD=3"})["outputs"]["o"],
        3);
}

TEST(Compiling, ADefineAmongTheArgumentsCountsWhereItStands) {
    scratchFile("def.frag", kLevelOfDetail);
    EXPECT_EQ(jsonHere({"step", "def.frag", "-D", "LOD=2", "-X", "-DLOD=3"})["outputs"]["o"], 3);
    scratchFile("m.json",
                R"([{"input": "def.frag", "defines": ["LOD=2"], "permutations": [{"arguments": ["-D", "LOD=3"]}]}])");
    EXPECT_EQ(jsonHere({"report", "m.json"})["reports"][0]["defines"], json::array({"LOD=3"}));
}

TEST(Compiling, GlslangPacksMatricesAsAskedAndStepSaysWhatItIgnored) {
    scratchFile("m.hlsl", "cbuffer C { float2x2 m; };\nfloat main() : SV_Target { return m[0][1]; }\n");
    constexpr std::array<float, 8> kRegisters{1, 2, 0, 0, 3, 4, 0, 0};
    scratchFile("c.bin", std::string_view(reinterpret_cast<const char*>(kRegisters.data()), sizeof kRegisters));
    scratchFile("c.json", R"({"C": "c.bin"})");
    EXPECT_EQ(jsonHere({"step", "m.hlsl", "--values", "c.json"})["outputs"].front(), 3);
    EXPECT_EQ(jsonHere({"step", "m.hlsl", "--values", "c.json", "-X", "/Zpr"})["outputs"].front(), 2);
    EXPECT_THAT(cliHere({"step", "m.hlsl", "-X", "/Gis"}).out, HasSubstr("ignored them: -Gis"));
}

TEST(Recompile, AnOlderGlslangsOptionsAreNotPartOfTheSource) {
    EXPECT_THAT(cli({"report", dataPath("spirv/text_shifted.glslang-15.1.spv"), "--recompile"}).out,
                HasSubstr("Recompiled from"));
}

TEST(Compiling, TheTargetEnvironmentIsHonouredOrRefused) {
    scratchFile("def.frag", kLevelOfDetail);
    for (const auto& [environment, version] : {std::pair("spv1.0", "1.0"),
                                               {"spv1.2", "1.2"},
                                               {"spv1.6", "1.6"},
                                               {"vulkan1.0", "1.0"},
                                               {"vulkan1.1spv1.4", "1.4"},
                                               {"vulkan1.1spirv1.4", "1.4"},
                                               {"vulkan1.3", "1.6"}}) {
        const json report = jsonHere({"report", "def.frag", "--passes", "ccp", "--target-env", environment});
        EXPECT_THAT(report["format"].get<std::string>(), StartsWith(concat("SPIR-V ", version))) << environment;
        EXPECT_EQ(report["verdict"], "No faults found.") << environment;
    }
    for (const char* environment : {"opengl4.5", "vulkan1.1x"})
        EXPECT_THAT(cliHere({"report", "def.frag", "--target-env", environment}).err, HasSubstr(environment));
    EXPECT_THAT(cli({"report", dataPath("spirv/nested_inline.dxc-O3.spv"), "--target-env", "vulkan1.0"}).err,
                HasSubstr("too new for --target-env vulkan1.0"));
}

TEST(Compiling, SpirvOptsOwnOptionsAndEveryPrintedNameRun) {
    scratchFile("a.ps.hlsl", kFaultyShader);
    const auto passesOf = [](const std::string& input, const std::string& list) {
        std::vector<std::string> passes;
        for (const json report = jsonHere({"report", input, "--passes=" + list}); const json& stage : report["stages"])
            if (stage["index"] > 0)
                passes.push_back(stage["pass"]);
        return passes;
    };
    for (const char* list : {"optimize", "size", "fix-func-call-param,convert-relaxed-to-half"}) {
        const std::vector<std::string> printed = passesOf("a.ps.hlsl", list);
        EXPECT_EQ(passesOf("a.ps.hlsl", join(printed, ",")), printed);
    }
    scratchFile("passes.cfg", "# Comment\n--ccp\n\n--loop-unroll-partial 2\n");
    EXPECT_THAT(passesOf("a.ps.hlsl", "--scalar-block-layout --max-id-bound=5000000 -Oconfig=passes.cfg merge-return"),
                ElementsAre("ccp", "loop-unroll", "merge-return"));
    const std::vector<std::string> llvm = passesOf(dataPath("llvm/pruned.ll"), "optimize");
    EXPECT_THAT(passesOf(dataPath("llvm/pruned.ll"), join(llvm, ",") + ",licm,inline"), Not(IsEmpty()));
}

TEST(Recompile, StockGlslangsOutputRecompilesAndIsNamed) {
    if (stockTool("glslang").empty())
        GTEST_SKIP() << "needs glslang's program";
    const std::string source = scratchFile("def.frag", kLevelOfDetail);
    for (const char* option : {"-DLOD=3", "--spirv-val", "-l"}) {
        execute(stockTool("glslang"), {"-V", "-gVS", option, source, "-o", scratchPath("def.spv")});
        execute(stockTool("spirv-dis"), {scratchPath("def.spv"), "-o", scratchPath("def.spvasm")});
        for (const char* module : {"def.spv", "def.spvasm"}) {
            EXPECT_THAT(cliHere({"report", module}).out, HasSubstr("(glslang's output)")) << option;
            EXPECT_EQ(jsonHere({"report", module, "--recompile", "--passes", "none"})["matches_loaded_code"], true)
                << option;
        }
    }
}

TEST(Recompile, SlashOptionsStayApartAndSlangIsNotDxc) {
    const std::string dxc = recordedDxc();
    EXPECT_EQ(
        cliHere({"convert", dataPath("spirv/texture_param.dxc-fcgl.spv"), "--to", "spirv", "-o", "a.spvasm"}).status,
        0);
    const std::string listing = readBytes(scratchPath("a.spvasm"));
    scratchFile("slash.spvasm", replaced(listing, " -spirv", " -spirv /D FOO=1 /Od /Zpr"));
    cliHere({"report", "slash.spvasm", "--recompile", "--dxc", dxc});
    EXPECT_THAT(readBytes(scratchPath("dxc-arguments")), AllOf(HasSubstr("\n-D\nFOO=1\n"), HasSubstr("\n-Od\n-Zpr\n")));
    scratchFile("slang.spvasm", replaced(listing, "Google spiregg", "Khronos Slang Compiler"));
    EXPECT_THAT(cliHere({"report", "slang.spvasm"}).out, HasSubstr("(Slang's output)"));
    scratchFile("unknown.spvasm",
                replaced(listing.substr(listing.find("OpCapability")), " -spirv", " -emit-spirv-directly"));
    EXPECT_THAT(cliHere({"report", "unknown.spvasm"}).out,
                AllOf(HasSubstr("Loaded as it is"), Not(HasSubstr("DXC's output"))));
}

TEST(Forms, AModuleOpensAsAListOfNumbersAndFromStandardInput) {
    const std::string bytes = readBytes(dataPath("spirv/texture_param.glslang.opt-2025.1.spv"));
    const auto listed = [&bytes](std::size_t size, const char* prefix, int base) {
        std::string text;
        for (std::size_t at = 0; at < bytes.size(); at += size)
            text += concat(prefix,
                           QByteArray::number(size == 1 ? static_cast<unsigned char>(bytes[at])
                                                        : qFromLittleEndian<quint32>(&bytes[at]),
                                              base)
                               .toStdString(),
                           at % 32 == 0 ? ",\r\n" : ", ");
        return text;
    };
    const std::string expected = cliHere({"report", "-"}, bytes).out;
    EXPECT_THAT(expected, AllOf(StartsWith("-: "), HasSubstr("[variable-out-of-scope]")));
    for (const std::string& text :
         {"\t// 1116.6.0\n" + listed(4, "0x", 16), listed(4, "", 10),
          concat("#pragma once\nconst uint32_t shader[] = {\n", listed(4, "0x", 16), "};\n"),
          concat("#if 0\n; SPIR-V\nOpCapability Shader {\n#endif\nconst unsigned char g_main[] = {",
                 listed(1, "0x", 16), "};\nint size = 1;")})
        EXPECT_EQ(cliHere({"report", "-"}, text).out, expected) << text.substr(0, 40);
    const std::string array = concat("uint32_t a[] = {", listed(4, "0x", 16), "};\n");
    EXPECT_THAT(cliHere({"report", "-"}, array + array).err, HasSubstr("several modules"));
    EXPECT_THAT(cliHere({"report", "-"}, array.substr(0, 1000) + ", oops};").err,
                HasSubstr("'oops' among a module's numbers"));
}

TEST(Forms, SourceMayEndInANulOrComeFromStandardInput) {
    scratchFile("a.ps.hlsl", concat(kFaultyShader, '\0'));
    EXPECT_THAT(cliHere({"report", "a.ps.hlsl"}).out, HasSubstr("[line-outside-function]"));
    EXPECT_THAT(cliHere({"report", "-", "--deep"}, std::string(kFaultyShader)).out,
                AllOf(HasSubstr("[line-outside-function]"), Not(HasSubstr("did not finish"))));
}

TEST(Forms, APdbInThePrivatePartIsRead) {
    EXPECT_EQ(jsonHere({"report", scratchFile("a.dxil", readBytes(dataPath("dxil/split/private.dxil")))})["locals"],
              "present");
}

TEST(EntryPoint, OfAModuleIsChosenWithE) {
    const std::string module = dataPath("running/two.spvasm");
    EXPECT_THAT(cli({"step", module, "-E", "nosuch"}).err,
                HasSubstr("there is no entry point 'nosuch'; it has first, other"));
    EXPECT_THAT(cli({"step", module, "-E", "other"}).out, HasSubstr("99"));
    EXPECT_THAT(cli({"convert", module, "-E", "other", "--to", "glsl", "-o", "-"}).out, HasSubstr("99u"));
    EXPECT_THAT(cli({"convert", module, "--to", "glsl", "-o", "-"}).out,
                AllOf(HasSubstr("main()"), Not(HasSubstr("99u"))));
}

TEST(Verdict, ValidatedMeansThatSpirvValAcceptsIt) {
    if (stockTool("spirv-val").empty())
        GTEST_SKIP() << "needs SPIRV-Tools' programs";
    std::set<bool> outcomes;
    for (const char* name : {"text_shifted.glslang-15.1", "texture_param.glslang", "texture_param.dxc-fcgl",
                             "texture_param.glslang.opt-2025.1", "nested_inline.dxc-O3", "nested_inline.glslang"}) {
        const std::string path = dataPath(concat("spirv/", name, ".spv"));
        const bool saysValidated = contains(cli({"report", path}).out, "validated");
        EXPECT_TRUE(!saysValidated || execute(stockTool("spirv-val"), {path}).status == 0) << name;
        outcomes.insert(saysValidated);
    }
    EXPECT_THAT(outcomes, SizeIs(2));
    EXPECT_EQ(cli({"report", dataPath("spirv/text_shifted.glslang-15.1.spv"), "--fail-on", "error"}).status, 1);
}

TEST(Verdict, AShaderWithNoLocalsGetsNoAdviceOnKeepingThem) {
    scratchFile(
        "a.frag",
        "#version 450\nlayout(location=0) out vec4 o;\nvoid main() { if (o.x > 0) return; else o = vec4(1); }\n");
    EXPECT_THAT(cliHere({"report", "a.frag", "--passes", "none"}).out,
                AllOf(HasSubstr("No faults"), Not(HasSubstr("-Od"))));
}

} // namespace
} // namespace passlens::test
