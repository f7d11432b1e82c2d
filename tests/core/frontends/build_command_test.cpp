#include "core/frontends/build_command.h"
#include "core/support/child_process.h"
#include "tests/support/runs.h"
#include "tests/support/shader_generator.h"

namespace passlens::test {
namespace {

using namespace testing;

TEST(BuildCommand, HasThePassesThatItsProgramsRun) {
    for (const auto& [command, passes] :
         {std::pair("glslangValidator -V a.frag", "none"),
          {"glslang -V -Os -O a.frag", "-O -Os"},
          {"glslang -V -Os -Od a.frag", "none"},
          {"glslang -V -D -e main -S frag a.fx", "--legalize-hlsl"},
          {"glslang -V -Od a.hlsl", "none"},
          {"glslc -O -O0 a.frag", "none"},
          {"glslc -O -Os -x hlsl a.fx", "--legalize-hlsl -Os"},
          {R"(C:\SDK\glslc.EXE a.frag -o a.spv; C:\SDK\spirv-opt.exe a.spv -O -o b.spv && spirv-val b.spv)", "-O"},
          {"glslc a.frag -o - | spirv-opt - --loop-unroll-partial 2 --ssa-rewrite -o b.spv",
           "--loop-unroll-partial 2 --ssa-rewrite"},
          {"dxc -spirv -T ps_6_0 a.hlsl", ""},
          {"dxc -spirv -O0 -T ps_6_0 a.hlsl -Fo a.spv && spirv-opt -Os a.spv -o a.spv", "legalize -Os"}}) {
        const BuildCommand parsed = parseBuildCommand(command);
        EXPECT_EQ(parsed.passes, passes) << command;
        EXPECT_THAT(parsed.arguments.source, MatchesRegex("a.(frag|fx|hlsl)")) << command;
    }
}

TEST(BuildCommand, GlslangsAndGlslcsOptionsAreRead) {
    for (const std::string command :
         {"glslang -V -S comp --sep run -e main -DN=2 --D M --U M -Iinc --target-env spirv1.4 --target-env vulkan1.1 "
          "--shift-ubo-binding comp 4 1 cull.glsl --vn words -o out.h",
          "glslc -fshader-stage=compute -fentry-point=run -D N=2 -I inc --target-env=vulkan1.1 --target-spv=spv1.4 "
          "-fubo-binding-base compute 4 cull.glsl -MD -MF out.d"}) {
        const CompilerArguments arguments = parseBuildCommand(command).arguments;
        EXPECT_THAT((std::array{arguments.source, arguments.profile, arguments.entry, arguments.targetEnvironment}),
                    ElementsAre("cull.glsl", "cs_6_0", "run", MatchesRegex("vulkan1.1sp(ir)?v1.4")));
        EXPECT_THAT(arguments.defines, ElementsAre("N=2"));
        EXPECT_THAT(arguments.includeFolders, ElementsAre("inc"));
        EXPECT_THAT(arguments.other, Contains(HasSubstr("ubo-binding")));
    }
}

TEST(BuildCommand, RunsAsTheEngineDoesAndWritesNothing) {
    const std::string source = scratchFile(
        "a b.frag", "#version 450\nlayout(location = 0) out float o;\nvoid main() { float k = K; o = k; }\n");
    const std::string compile = concat("glslangValidator -V -DK=2.0 \"", source, "\" -o ", scratchPath("never.spv"));
    EXPECT_THAT(traceFor({.command = compile}).stages, SizeIs(1));
    const Trace trace =
        traceFor({.input = scratchFile("build.txt", compile + "\nspirv-opt --ssa-rewrite x.spv -o y.spv\n")});
    EXPECT_EQ(trace.stages.back().pass, "ssa-rewrite");
    EXPECT_EQ(trace.stages.back().number, 1);
    EXPECT_FALSE(isFile(scratchPath("never.spv")));
    EXPECT_THAT(errorFor({.command = "glslang -G " + source}), HasSubstr("OpenGL"));
}

TEST(BuildCommand, AStockGlslangCompilesInPlaceOfTheBuiltInOne) {
    const std::string program = projectPath(".deps/spirv/bin/glslang");
    if (!isFile(program))
        GTEST_SKIP() << "needs conda-forge's glslang";
    const std::string input = examplePath("nested_inline.ps.hlsl");
    const Trace stock = traceFor({.input = input, .glslang = program});
    EXPECT_EQ(stock.info.compiler.path, program);
    EXPECT_THAT(stock.info.compiler.version, MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));
    EXPECT_EQ(stock.stages.back().variableCoverage, traceOf(input).stages.back().variableCoverage);
    EXPECT_THAT(
        errorFor({.input = scratchFile("bad.frag", "#version 450\nvoid main() { x = 1; }\n"), .glslang = program}),
        AllOf(HasSubstr("bad.frag:2"), HasSubstr("undeclared")));
}

TEST(BuildCommand, WhatGlslangAndSpirvOptMadeMatchesItsRecompile) {
    const std::string tools = projectPath(".deps/spirv/bin/");
    if (!isFile(tools + "glslang"))
        GTEST_SKIP() << "needs conda-forge's glslang";
    const std::string module = scratchPath("a.spv");
    const std::string source = scratchFile("a.comp", generateShader(1).text);
    ASSERT_TRUE(runProgram(tools + "glslang", {"-V", "-gVS", source, "-o", module}, {}).succeeded());
    ASSERT_TRUE(runProgram(tools + "spirv-opt", {"-O", "--skip-validation", module, "-o", module}, {}).succeeded());
    EXPECT_EQ(traceFor({.input = module, .recompile = true}).matchesLoadedCode, true);
}

TEST(BuildCommand, GlslIsNotLegalised) {
    const std::string source =
        scratchFile("a.frag", "#version 450\nlayout(location = 0) out float o;\nvoid main() { o = 1; }\n");
    EXPECT_EQ(traceOf(source).stages.size(), traceOf(source, "-O").stages.size());
    EXPECT_LT(traceOf(source).stages.size(), traceOf(source, "--legalize-hlsl -O").stages.size());
}

} // namespace
} // namespace passlens::test
