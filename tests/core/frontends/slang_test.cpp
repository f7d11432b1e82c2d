// With what slangc has written for tests/data/slang, and with the real one that PASSLENS_TEST_SLANGC names.
#include "core/frontends/build_command.h"
#include "core/frontends/slang_arguments.h"
#include "core/source/lexer.h"
#include "core/source/source_tree.h"
#include "tests/support/stepping.h"

#include <QString>

namespace passlens::test {
namespace {

using namespace testing;

/// It lists its arguments in "slangc-arguments".
std::string recordedSlangc(const std::string& finished = "lit.O1.spv") {
    return scratchProgram("slangc",
                          concat("[ \"$1\" = -v ] && echo 2026.16 >&2 && exit\necho \"$*\" >>'",
                                 scratchPath("slangc-arguments"), "'\nfor out; do :; done\ncase \"$*\" in\n*-O0*) cp '",
                                 dataPath("slang/lit.O0.spv"), "' \"$out\";;\n*) cp '", dataPath("slang/" + finished),
                                 "' \"$out\";;\nesac"));
}

Request lit(const std::string& slangc) {
    return {.input = dataPath("slang/lit.slang"), .defines = {"STRENGTH=2"}, .slangc = slangc};
}

TEST(Slang, ItsCommandLineIsReadAndNothingThatWritesOrLoadsIsPassedOn) {
    const BuildCommand command = parseBuildCommand(
        "slangc.exe shaders\\a.slang -profile spirv_1_4 -matrix-layout-column-major -target spirv -o a.spv -entry hit "
        "-stage closesthit -DA=1 -I inc -O2 -g -depfile a.d -dxc-path /evil -fvk-t-shift 4 all -r other.slang-module "
        "-Xspirv-opt... --strip-nonsemantic -Oconfig=x -X. -Xdxc -Zi");
    const CompilerArguments& arguments = command.arguments;
    EXPECT_THAT((std::array{arguments.source, arguments.entry, arguments.profile}),
                ElementsAre("shaders/a.slang", "hit", "rchit_6_6"));
    EXPECT_EQ(join(arguments.other, " "),
              "-profile spirv_1_4 -matrix-layout-column-major -O2 -fvk-t-shift 4 all -Xspirv-opt --strip-nonsemantic");
    EXPECT_THAT(arguments.dropped, IsSupersetOf({"-o", "-depfile", "-dxc-path", "-r"}));
    EXPECT_THAT(slangPasses(arguments.other),
                AllOf(HasSubstr("loop-unroll"), EndsWith("compact-ids --strip-nonsemantic")));
    EXPECT_EQ(parseBuildCommand("slangc a.slang -O0 -o a.spv && spirv-opt -Os a.spv -o a.spv").passes, "none -Os");
    EXPECT_THAT(errorFor({.command = "slangc a.slang -target metal"}), HasSubstr("compiles to metal"));
}

TEST(Slang, ImportsNameFiles) {
    EXPECT_THAT(importsIn(LexedFile("import a.b_c;\n// import no;\n__include \"d.slang\";\nint import = 1;")),
                ElementsAre("a/b_c.slang", "a/b-c.slang", "d.slang"));
}

TEST(Slang, ItsUnoptimisedOutputIsStageZeroAndItsPassesFollow) {
    const Inspection inspection = inspectionOf(lit(recordedSlangc()));
    const Trace& trace = inspection.trace;
    EXPECT_EQ(trace.info.compiler.version, "2026.16");
    EXPECT_EQ(trace.stages.back().pass, "vector-dce");
    EXPECT_THAT(trace.info.dependencies, Contains(EndsWith("light-model.slang")));
    EXPECT_THAT(readBytes(scratchPath("slangc-arguments")),
                AllOf(HasSubstr("-g2 -O0 -DSTRENGTH=2"), HasSubstr("lit.slang -entry shade -stage compute")));
    const stepper::Inputs inputs = inputsOf({{"SV_DISPATCHTHREADID.x", "1"}, {"results[1]", "4"}});
    EXPECT_THAT(outputsOf({runnableOf(inspection, 0), runnableOf(inspection)}, inputs),
                ElementsAre(Pair("results[1]", "34.0")));
}

TEST(Slang, WhereTheReplayEndsOtherwiseTheRealResultIsLast) {
    const Trace trace = traceFor(lit(recordedSlangc("lit.dbg.spv")));
    EXPECT_TRUE(trace.stages.back().isRealResult);
    EXPECT_THAT(trace.info.remarks, Contains(HasSubstr("does not end exactly as the real compile")));
}

TEST(Slang, AModuleIsRecompiledAndWithoutSlangcThatIsSaid) {
    EXPECT_EQ(traceFor({.input = dataPath("slang/lit.O1.spv"), .slangc = recordedSlangc(), .recompile = true})
                  .matchesLoadedCode,
              true);
    EXPECT_THAT(readBytes(scratchPath("slangc-arguments")), HasSubstr("-DSTRENGTH=2"));
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", "/nowhere");
    qunsetenv("VULKAN_SDK");
    EXPECT_THAT(errorFor(lit({})), AllOf(HasSubstr("needs slangc"), Not(HasSubstr("DXC"))));
    qputenv("PATH", path);
}

TEST(Slang, ASeparateDebugFileIsFoundByItsBuildIdentifier) {
    EXPECT_EQ(traceOf(dataPath("slang/lit.spv")).stages[0].snapshot->debugLevel, DebugLevel::Full);
    const std::string alone = scratchFile("game.spv", readBytes(dataPath("slang/lit.spv")));
    EXPECT_EQ(traceOf(alone).info.locals, Locals::PdbMissing);
    scratchFile("game.dbg.spv", readBytes(dataPath("slang/lit.O1.spv")));
    EXPECT_EQ(traceOf(alone).info.locals, Locals::PdbMismatched);
    EXPECT_EQ(traceFor({.input = alone, .pdbs = {dataPath("slang")}}).info.locals, Locals::Present);
}

TEST(Slang, TheRealOneIsReplayedExactlyAtEachLevel) {
    const std::string slangc = qEnvironmentVariable("PASSLENS_TEST_SLANGC").toStdString();
    if (slangc.empty())
        GTEST_SKIP() << "PASSLENS_TEST_SLANGC does not name a slangc";
    for (const auto& [level, stages] : {std::pair("-O0", 0), {"-O1", 14}, {"-O3", 46}}) {
        Request request = lit(slangc);
        request.compilerArguments = {level};
        EXPECT_EQ(traceFor(request).stages.back().number, stages) << level;
    }
    EXPECT_THAT(errorFor({.input = dataPath("slang/lit.slang"), .slangc = slangc}),
                AllOf(HasSubstr("lit.slang:9"), HasSubstr("undefined identifier")));
}

} // namespace
} // namespace passlens::test
