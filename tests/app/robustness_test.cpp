#include "tests/app/cli.h"
#include "tests/support/modules.h"

#include <QDir>
#include <QtEndian>

namespace passlens::test {
namespace {

using namespace testing;

/// With 2 GB of address space for each process, and 20 seconds of CPU.
Result capped(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"--as=2147483648", "--cpu=20", cliPath()});
    arguments.insert(arguments.end(), {"--memory-limit", "2000"});
    return execute("/usr/bin/prlimit", arguments);
}

/// Puts it through each command that walks its descriptions, and returns the report.
std::string survive(const std::string& path) {
    for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
             {"dump"}, {"step"}, {"report", "--format", "html"}, {"repair", "-o", scratchPath("repaired")}}) {
        std::vector<std::string> arguments = command;
        arguments.push_back(path);
        const Result result = capped(arguments);
        EXPECT_THAT(result.status, AnyOf(0, 2)) << command.front();
        EXPECT_THAT(result.err, Not(ContainsRegex("crashed|memory|alloc"))) << command.front();
    }
    const Result result = capped({"report", "--all", path});
    return result.out + result.err;
}

TEST(Damage, CyclesAreFindings) {
    const std::string use = "Scope %d_main\nLine 11\nValue %v %one";
    for (const auto& [body, declarations] :
         {std::pair<std::string, const char*>("Scope %in\nLine 13\n%s = OpFAdd %float %one %one",
                                              "%in = LexicalBlock %src 13 5 %out\n%out = LexicalBlock %src 13 5 %in"),
          {"Scope %d_helper %near\nLine 5\n%s = OpFAdd %float %one %one",
           "%near = InlinedAt 11 %d_main %far\n%far = InlinedAt 11 %d_main %near"},
          {use, "%t = TypeArray %t 2\n%v = LocalVariable \"x\" %t %src 11 11 %d_main 4"},
          {use, "%m = TypeMember \"m\" %t %src 0 0 0 32 3\n%t = TypeComposite \"T\" 1 %src 0 0 %unit \"T\" 32 3 %m\n%v "
                "= LocalVariable \"x\" %t %src 11 11 %d_main 4"}})
        EXPECT_THAT(survive(scratchFile("cycle.spvasm", shader(body, declarations))), HasSubstr("[dangling-reference]"))
            << declarations;
}

TEST(Damage, CyclesInLlvmIrAreRefused) {
    const std::string module = readBytes(dataPath("llvm/bad_clone.ll"));
    for (const char* location :
         {"distinct !DILocation(line: 3, scope: !5, inlinedAt: !12)",
          "!DILocation(line: 3, scope: !90)\n!90 = distinct !DILexicalBlock(scope: !90, file: !1, line: 3)",
          "!DILocation(line: 3, scope: !5)\n!types = !{!90}\n!90 = distinct !DIDerivedType(tag: DW_TAG_typedef, "
          "baseType: !90)"})
        EXPECT_THAT(
            survive(scratchFile("cycle.ll", replaced(module, "!DILocation(line: 3, column: 5, scope: !5)", location))),
            ContainsRegex("cycle.ll: .* has a cycle: the .* itself"))
            << location;
}

TEST(Damage, ABillionElementsCostNothing) {
    const std::string module = shader(
        "Scope %d_main\nLine 11\nValue %v %one %expression 999999999\n%s = OpFAdd %float %one %one\nLine 12\n%r = "
        "OpFAdd %float %s %one",
        "%expression = Expression\n%t = TypeArray %t_hit 1000000000\n%v = LocalVariable \"x\" %t %src 11 11 %d_main 4");
    EXPECT_THAT(survive(scratchFile("array.spvasm", module)), HasSubstr("[piece-outside-type]"));
    const std::string stored = replaced(
        shader("%huge = OpVariable %p_big Function\nScope %d_main\nLine 11\nDeclare %v %huge\n%s = OpLoad %big %huge",
               "%t = TypeArray %t_float 1000000000\n%v = LocalVariable \"x\" %t %src 11 11 %d_main 4"),
        "%src = ", "%big = OpTypeArray %float %u1000000000\n%p_big = OpTypePointer Function %big\n%src = ");
    EXPECT_THAT(survive(scratchFile("stored.spvasm", stored)), HasSubstr("stored.spvasm"));
}

TEST(Damage, AnIdBoundOfFourBillionIsAFinding) {
    std::string module = readBytes(dataPath("spirv/texture_param.glslang.spv"));
    qToLittleEndian<quint32>(4'000'000'000U, module.data() + 12);
    EXPECT_THAT(survive(scratchFile("bound.spv", module)), HasSubstr("[invalid-module]"));
    EXPECT_THAT(capped({"report", scratchFile("id.spvasm", shader("%4000000000 = OpFAdd %float %one %one"))}).err,
                HasSubstr("the limit is 16777216"));
}

TEST(Damage, AZlibBombInATraceIsRefused) {
    json trace = json::parse(readBytes(dataPath("traces/version1.passlens")));
    QByteArray bomb = qCompress(QByteArray(1 << 24, ' '));
    for (const auto& [claim, message] : {std::pair(4'000'000'000U, "past the limit of 512 MB"), {100U, "damaged"}}) {
        qToBigEndian<quint32>(claim, bomb.data());
        trace["modules"][0]["listing"] = bomb.toBase64().toStdString();
        EXPECT_THAT(capped({"report", scratchFile("bomb.passlens", trace.dump())}).err,
                    AllOf(HasSubstr("bomb.passlens"), HasSubstr(message)));
    }
}

TEST(Damage, DeepJsonIsRefused) {
    const std::string deep = concat("{\"shaders\": ", std::string(200'000, '['), std::string(200'000, ']'), '}');
    const std::string path = scratchFile("deep.json", deep);
    for (const Result& result : {capped({"report", path}), capped({"report", oldLog(), "--baseline", path}),
                                 capped({"step", oldLog(), "--values", path})})
        EXPECT_THAT(result.err, AllOf(HasSubstr("deep.json"), HasSubstr("nested more than 64 deep")));
}

TEST(Damage, RecursiveIncludesAreRefused) {
    for (const char* header : {"#include \"a.h\"\n", "#include \"a.h\"\n#include \"a.h\"\n"}) {
        scratchFile("a.h", header);
        const Result result =
            capped({"report", scratchFile("a.ps.hlsl", "#include \"a.h\"\nfloat4 main() : SV_Target { return 1; }\n")});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, AllOf(HasSubstr("a.h"), HasSubstr("nested")));
    }
}

TEST(Mishap, AWriteThatFailsLeavesTheOldFileAndNothingElse) {
    const std::string output = scratchFile("out/result", "as it was");
    const std::string module = dataPath("spirv/nested_inline.glslang.spv");
    for (std::vector<std::string> command :
         std::vector<std::vector<std::string>>{{"report", "--format", "html"}, {"dump"}, {"repair"}}) {
        command.insert(command.begin(), {"--fsize=2000", cliPath()});
        command.insert(command.end(), {module, "-o", output});
        const Result result = execute("/usr/bin/prlimit", command);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr("result: cannot be written"));
        EXPECT_EQ(readBytes(output), "as it was");
    }
    EXPECT_EQ(execute("/usr/bin/prlimit", {"--fsize=4000", cliPath(), "reduce", dataPath("llvm/bad_clone.ll"),
                                           "--check", "foreign-scope", "-o", scratchPath("out/bundle")})
                  .status,
              2);
    EXPECT_EQ(QDir(QString::fromStdString(folderOf(output)))
                  .entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot),
              QStringList("result"));
}

TEST(Mishap, NoLibraryIsLoadedFromTheShadersFolder) {
    const std::string shader = scratchFile("tree/a.ps.hlsl", readBytes(dataPath("hlsl/texture_param.ps.hlsl")));
    scratchFile("tree/libc.so.6", "This would stop any program that took it for a library.");
    QProcess process;
    process.setWorkingDirectory(QString::fromStdString(folderOf(shader)));
    startProgram(process, cliPath(), {"report", "a.ps.hlsl", "--format", "json"});
    const Result result = resultOf(process);
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, AllOf(HasSubstr("inline-entry-points-exhaustive"), Not(HasSubstr("pass-crashed"))));
}

TEST(Mishap, AKilledWorkerIsReportedAndLeavesNoChild) {
    const std::string pidFile = scratchPath("pid");
    const std::string optimiser =
        optimiserThatEndsWith(concat("echo $$ >'", pidFile, "'; sleep 1; kill -9 $PPID; exec sleep 100"));
    const Result result = cli({"report", dataPath("hlsl/texture_param.ps.hlsl"), "--spirv-opt", optimiser});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.out, HasSubstr("worker was killed from outside (Killed)"));
    EXPECT_TRUE(hasEnded(pidFile));
}

TEST(Mishap, AnInputThatIsDeletedMeanwhileIsStillReported) {
    const std::string shaderPath = scratchFile("a.ps.hlsl", readBytes(dataPath("hlsl/texture_param.ps.hlsl")));
    const Result result =
        cli({"report", shaderPath, "--spirv-opt", optimiserThatEndsWith(concat("rm '", shaderPath, "'; exit 1"))});
    EXPECT_FALSE(isFile(shaderPath));
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, HasSubstr("[pass-crashed]"));
}

} // namespace
} // namespace passlens::test
