#include "core/frontends/toolchain.h"
#include "core/report/report.h"
#include "tests/support/runs.h"

#include <QStringEncoder>

#include <thread>

namespace passlens::test {
namespace {

using namespace testing;

constexpr std::string_view kPixelShader =
    "float4 main(float2 uv : TEXCOORD0) : SV_Target\n{\n    float k = uv.x * SCALE;\n    return k;\n}\n";

std::string textureParam() {
    return dataPath("hlsl/texture_param.ps.hlsl");
}

TEST(Pipeline, ACrashIsAFindingAndKeepsTheStagesBefore) {
    const Trace trace = traceFor({.input = textureParam(), .spirvOpt = optimiserThatEndsWith("kill -SEGV $$")});
    ASSERT_THAT(found(trace, "pass-crashed"),
                ElementsAre(Field(&Finding::message, "eliminate-dead-functions crashed (Segmentation fault)")));
    EXPECT_EQ(found(trace, "pass-crashed")[0].stage, 5);
    EXPECT_EQ(trace.stages[trace.lastStageIndex()].pass, "inline-entry-points-exhaustive");
    EXPECT_EQ(trace.info.optimiser.version, "2099.1");
}

TEST(Pipeline, AFailureKeepsTheToolsOwnWords) {
    EXPECT_THAT(found(traceFor({.input = textureParam(),
                                .spirvOpt = optimiserThatEndsWith("echo 'error: ID overflow' >&2; exit 1")}),
                      "pass-crashed"),
                ElementsAre(Field(&Finding::detail, "error: ID overflow")));
}

TEST(Pipeline, AHangIsAFinding) {
    const Trace trace = traceFor(
        {.input = textureParam(), .spirvOpt = optimiserThatEndsWith("sleep 100"), .limits = {.secondsPerStep = 2}});
    EXPECT_THAT(found(trace, "pass-crashed"),
                ElementsAre(Field(&Finding::message, HasSubstr("did not finish within 2 seconds"))));
}

TEST(Pipeline, CancelKeepsWhatArrivedAndEndsTheChild) {
    const std::string pidFile = scratchPath("pid");
    std::stop_source stop;
    const Request request{.input = textureParam(),
                          .spirvOpt = optimiserThatEndsWith(concat("echo $$ >'", pidFile, ".new'; mv '", pidFile,
                                                                   ".new' '", pidFile, "'; exec sleep 100"))};
    const InspectionResult result = inspect(request, stop.get_token(), [&](const Inspection&) {
        while (!isFile(pidFile))
            std::this_thread::yield();
        stop.request_stop();
    });
    const Trace& trace = std::get<Inspection>(result).trace;
    EXPECT_FALSE(trace.complete);
    EXPECT_THAT(trace.info.remarks, Contains(StartsWith("Cancelled")));
    EXPECT_THAT(found(trace, "pass-crashed"), IsEmpty());
    // Once it is killed it has no executable, whether or not anything has reaped it. A survivor times the test out.
    const std::string process = concat("/proc/", trimmed(readBytes(pidFile)), "/exe");
    while (isFile(process))
        std::this_thread::yield();
}

TEST(Pipeline, TakesPresetsAndFreeLists) {
    EXPECT_THAT(traceOf(textureParam(), "none").stages, SizeIs(1));
    EXPECT_THAT(traceOf(dataPath("spirv/texture_param.glslang.spv")).stages, SizeIs(1));
    EXPECT_EQ(traceOf(textureParam(), "size").stages.back().pass, "cfg-cleanup");
    EXPECT_THAT(traceOf(textureParam(), "--inline-entry-points-exhaustive, ccp").stages,
                ElementsAre(Field(&Stage::pass, "input"), Field(&Stage::pass, "inline-entry-points-exhaustive"),
                            Field(&Stage::pass, "ccp")));
}

TEST(Pipeline, StrippingOnPurposeIsNoFault) {
    EXPECT_THAT(traceOf(textureParam(), "strip-nonsemantic strip-debug").findings,
                Each(AllOf(Field(&Finding::stageIndex, 0), Field(&Finding::severity, Severity::Note))));
}

TEST(Inputs, AModuleWithoutDebugInfoNamesTheFlags) {
    std::string bare = traceOf(textureParam(), "strip-nonsemantic strip-debug").stages.back().snapshot->module.binary;
    bare.replace(8, 4, 4, '\0'); // Its generator.
    EXPECT_THAT(traceOf(scratchFile("bare.spv", bare)).info.remarks,
                ElementsAre(AllOf(HasSubstr("-fspv-debug=vulkan-with-source"), HasSubstr("-gVS"))));
}

TEST(Inputs, AStageMayBeNamedByCustom) {
    const std::string silent = "void main(float2 uv : TEXCOORD0) { clip(uv.x); }\n";
    for (const char* name : {"CutoutPS.hlsl", "cutout_ps.hlsl", "PSCutout.hlsl", "ps_cutout.hlsl"})
        EXPECT_EQ(traceOf(scratchFile(name, silent), "none").info.profile, "ps_6_6") << name;
    for (const char* name : {"FPS.hlsl", "Maps.hlsl", "PSSM.hlsl"})
        EXPECT_THAT(errorFor({.input = scratchFile(name, silent)}), HasSubstr("stage of 'main' is not clear")) << name;
    EXPECT_EQ(traceOf(scratchFile("BlurCS.hlsl", "float4 main() : SV_Target { return 1; }\n"), "none").info.profile,
              "ps_6_6");
}

TEST(Inputs, AMissingIncludeIsNamedBeforeWhatItHides) {
    for (const char* name : {"wrapper.hlsl", "wrapper.ps.hlsl"})
        for (const char* rest : {"", "float twice(float x) { return 2 * x; }\n"})
            EXPECT_THAT(errorFor({.input = scratchFile(name, concat("#include \"body.hlsli\"\n", rest))}),
                        AllOf(HasSubstr("body.hlsli"), HasSubstr("with -I")));
}

TEST(Inputs, AnIncludeMayBeSpeltAsOnWindows) {
    scratchFile("Common/Scale.hlsli", "#define SCALE 2\n");
    const std::string path = scratchFile("a.hlsl", concat("#include \"common\\SCALE.hlsli\"\n", kPixelShader));
    EXPECT_THAT(traceOf(path, "none").info.dependencies, Contains(scratchPath("Common/Scale.hlsli")));
}

TEST(Inputs, DxcIsCalledForOnlyByTheStatementThatFailed) {
    const std::string mistake = "float4 main() : SV_Target { return mistyped; }\n";
    EXPECT_THAT(errorFor({.input = scratchFile("a.hlsl", mistake)}), Not(HasSubstr("DXC")));
    EXPECT_THAT(errorFor({.input = scratchFile("b.hlsl", mistake + "enum Kind { One };\n")}),
                HasSubstr("may need DXC, because it uses enums"));
    EXPECT_THAT(errorFor({.input = scratchFile("c.hlsl", "enum Kind { One };\n" + mistake)}),
                HasSubstr("needs DXC, because it uses enums"));
}

TEST(Inputs, AreToldApartByContent) {
    EXPECT_EQ(traceOf(scratchFile("module.hlsl", readBytes(dataPath("spirv/texture_param.glslang.spv")))).info.kind,
              RunInfo::InputKind::Module);
    EXPECT_EQ(traceOf(scratchFile("source.spv", readBytes(textureParam())), "none").info.profile, "ps_6_6");
    EXPECT_EQ(
        traceOf(
            scratchFile("glsl.frag",
                        "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { float k = 2; c = vec4(k); }\n"))
            .variables.at(0)
            .name,
        "k");
}

TEST(Inputs, ALogThatIsCutShortAccusesNobody) {
    const std::string log = readBytes(examplePath("texture_param.spirv-opt-2025.1.log"));
    const Trace trace =
        traceOf(scratchFile("cut.log", log.substr(0, log.find("; IR before pass scalar-replacement") + 3000)));
    EXPECT_EQ(trace.stages.back().number, 9);
    EXPECT_THAT(trace.info.remarks, ElementsAre(HasSubstr("cut short")));
    EXPECT_THAT(variablesOf(withSeverity(trace.findings, Severity::Error)), ElementsAre("map", "uv"));
    EXPECT_THAT(found(traceOf(scratchFile("crash.log", log.substr(0, log.find("; IR before pass scalar-replacement")) +
                                                           "Segmentation fault\n")),
                      "pass-crashed"),
                SizeIs(1));
}

TEST(Inputs, GiveTheSameResultHoweverTheyWereSaved) {
    for (const std::string& path : {dataPath("hlsl/reduction.cs.hlsl"), dataPath("spirv/debug_only_int64.spvasm"),
                                    examplePath("texture_param.spirv-opt-2025.1.log")}) {
        const QString windowsText = QString::fromStdString(readBytes(path)).replace("\n", "\r\n");
        for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE}) {
            const QByteArray bytes = QStringEncoder(encoding, QStringConverter::Flag::WriteBom).encode(windowsText);
            const std::string copy =
                scratchFile("größe 1/" + QString::fromStdString(std::string(fileName(path))).toUpper().toStdString(),
                            bytes.toStdString());
            EXPECT_EQ(summaries(traceOf(copy).findings), summaries(traceOf(path).findings)) << path;
        }
    }
}

TEST(Inputs, TheStageComesFromTheSourceWhenTheNameIsSilent) {
    const auto profileOf = [](std::string_view source) {
        return traceOf(scratchFile("shader.hlsl", source), "none").info.profile;
    };
    EXPECT_EQ(profileOf(readBytes(dataPath("hlsl/aggregates.vs.hlsl"))), "vs_6_6");
    EXPECT_EQ(profileOf("[numthreads(1,1,1)] void Tick() {}"), "cs_6_6");
    EXPECT_EQ(profileOf("struct O { float4 c : SV_TARGET0; }; void main(float4 p : SV_Position, out O o) { o.c = p; }"),
              "ps_6_6");
    EXPECT_THAT(errorFor({.input = scratchFile("vague.hlsl", "float4 main() : OUT { return 0; }")}), HasSubstr("-T"));
}

TEST(Inputs, IncludesAndDefinesReachTheCompiler) {
    scratchFile("lib/scale.h", "#define SCALE FACTOR\n");
    const Trace trace = traceFor({.input = scratchFile("a.ps.hlsl", concat("#include <scale.h>\n", kPixelShader)),
                                  .includeFolders = {scratchPath("lib")},
                                  .defines = {"FACTOR=7.5"}});
    EXPECT_THAT(trace.stages.back().snapshot->module.listing, HasSubstr("OpConstant %float 7.5"));
    EXPECT_THAT(trace.info.dependencies, Contains(scratchPath("lib/scale.h")));
}

TEST(Source, ComesFromTheModuleThenDiskThenAMappedFolder) {
    const std::string withText = shader("Scope %d_main\nLine 11");
    const std::string input =
        scratchFile("out/module.spvasm", replaced(replaced(withText, "%path %text", "%path"), "test.hlsl",
                                                  R"(C:\\game\\shaders\\test.hlsl)"));
    EXPECT_THAT(traceOf(input).info.remarks, Contains(HasSubstr("--source-map")));
    scratchFile("tree/shaders/test.hlsl", kSource);
    for (const std::string& mapping : {scratchPath("tree"), "C:\\game=" + scratchPath("tree")})
        EXPECT_EQ(traceFor({.input = input, .sourceFolders = {mapping}}).stages[0].snapshot->files[0].text, kSource);

    const std::string embedded = scratchFile("tree/shaders/module.spvasm", withText);
    EXPECT_THAT(found(traceOf(embedded), "source-mismatch"), IsEmpty());
    scratchFile("tree/shaders/test.hlsl", concat("// edited\n", kSource));
    EXPECT_THAT(found(traceOf(embedded), "source-mismatch"),
                ElementsAre(Field(&Finding::message, "test.hlsl differs from the file on disk")));
    EXPECT_EQ(traceOf(embedded).stages[0].snapshot->files[0].text, kSource);
}

TEST(Dxc, ItsOwnPassesAreShownAndItIsNamed) {
    const Trace trace = traceFor({.input = textureParam(), .dxc = recordedDxc()});
    EXPECT_EQ(trace.stages.back().number, 82);
    EXPECT_THAT(textReport(trace), HasSubstr("Compiled by DXC 1.9.2607.0"));
    EXPECT_THAT(readBytes(scratchPath("dxc-arguments")),
                AllOf(HasSubstr("-Vd\n"), HasSubstr("-fspv-debug=vulkan-with-source\n")));
    EXPECT_THAT(found(trace, "description-dropped"), IsEmpty());
}

TEST(Dxc, IsFoundOnThePathAndNeverReplacedOnceNamed) {
    EXPECT_THAT(errorFor({.input = textureParam(), .dxc = "/nowhere/dxc"}), "/nowhere/dxc: there is no such program");
    saveDxc({});
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", QByteArray::fromStdString(folderOf(recordedDxc())) + ':' + path);
    EXPECT_EQ(traceOf(textureParam(), "none").info.compiler.name, "DXC");
    EXPECT_EQ(traceFor({.input = textureParam(), .passes = "none", .dxc = "none"}).info.compiler.name, "glslang");
    qputenv("PATH", path);
}

TEST(Dxc, ShadersThatNeedItSaySo) {
    for (const char* name : {"hlsl/modern.cs.hlsl", "hlsl/raytrace.lib.hlsl"})
        EXPECT_THAT(errorFor({.input = dataPath(name)}), HasSubstr("needs DXC"));
}

TEST(Commands, NeverWriteWhereTheyPointOrRunWhatTheyName) {
    const std::string named = scratchProgram("engine/dxc", concat("touch '", scratchPath("ran"), "'"));
    const std::string command =
        concat('"', named, "\" -spirv /T ps_6_6 -Emain -HV 2021 -Fo ", scratchPath("victim.spv"),
               " /Fdvictim.pdb -MFvictim.d -external victim.dll ", textureParam());
    const Trace trace = traceFor({.command = "@" + scratchFile("my args.rsp", command), .dxc = recordedDxc()});
    EXPECT_EQ(trace.info.input, textureParam());
    EXPECT_THAT(readBytes(scratchPath("dxc-arguments")), AllOf(HasSubstr("-HV\n2021\n"), Not(HasSubstr("victim"))));
    EXPECT_THAT(trace.info.remarks, Contains(HasSubstr("-Fo -Fd -MF -external")));
    EXPECT_FALSE(isFile(scratchPath("ran")));
}

TEST(Commands, WorkWithoutDxcAndSaySo) {
    scratchFile("a.hlsl", kPixelShader);
    const Trace trace = traceOf(scratchFile("job.rsp", "-T ps_6_0 -D SCALE=3\n-Gis a.hlsl -Fo out.spv"));
    EXPECT_EQ(trace.info.compiler.name, "glslang");
    EXPECT_THAT(trace.info.remarks, IsSupersetOf({HasSubstr("not DXC's"), HasSubstr("ignored them: -Gis")}));
}

TEST(Recompile, SaysWhetherTheResultMatches) {
    const Request original{.input =
                               scratchFile("gone/a.ps.hlsl", concat("#include \"../lib/empty.h\"\n", kPixelShader)),
                           .defines = {"SCALE=(1 + 2)"}};
    scratchFile("lib/empty.h", "static const float kUnused = 1;\n");
    const std::string module = scratchFile("a.spv", traceFor(original).stages.back().snapshot->module.binary);
    ASSERT_EQ(std::remove(original.input.c_str()), 0);
    EXPECT_TRUE(traceOf(module).info.canRecompile);
    const Trace same = traceFor({.input = module, .recompile = true});
    EXPECT_EQ(same.matchesLoadedCode, true);
    EXPECT_EQ(same.stages[0].snapshot->pathOf(same.stages[0].snapshot->provenance.mainFile), original.input);
    EXPECT_EQ(traceFor({.input = module, .passes = "ccp", .recompile = true}).matchesLoadedCode, false);
    EXPECT_EQ(traceFor({.input = dataPath("spirv/nested_inline.glslang.spv"), .recompile = true}).matchesLoadedCode,
              true);
}

TEST(Recompile, UsesTheModulesCompilerWithoutItsOutputOptions) {
    const std::string module = dataPath("spirv/texture_param.dxc-O3.spv");
    EXPECT_THAT(errorFor({.input = module, .recompile = true}), HasSubstr("needs DXC"));
    EXPECT_EQ(traceFor({.input = module, .dxc = recordedDxc(), .recompile = true}).matchesLoadedCode, true);
    EXPECT_THAT(readBytes(scratchPath("dxc-arguments")), Not(HasSubstr("dxc-O3.spv")));
}

TEST(Recompile, KeepsEmbeddedPathsInsideItsOwnFolder) {
    const std::string victim = scratchFile("victim.ps.hlsl", kPixelShader);
    const std::string listing =
        traceFor({.input = victim, .defines = {"SCALE=2"}, .passes = "none"}).stages[0].snapshot->module.listing;
    scratchFile("victim.ps.hlsl", "precious");
    std::string upwards;
    for (int level = 0; level < 40; ++level)
        upwards += "../";
    for (const std::string& path : {victim, upwards + victim})
        inspect({.input = scratchFile("module.spvasm", replaced(listing, victim, path)), .recompile = true});
    EXPECT_EQ(readBytes(victim), "precious");
}

} // namespace
} // namespace passlens::test
