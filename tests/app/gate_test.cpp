// Exit status 0 under --fail-on or --baseline means that everything was inspected, and passed.
#include "tests/app/cli.h"

#include <filesystem>
#include <set>

namespace passlens::test {
namespace {

using namespace testing;
namespace fs = std::filesystem;

std::vector<std::string> valuesOf(const json& list, const char* key) {
    std::vector<std::string> values;
    for (const json& entry : list)
        values.push_back(entry[key].is_null() ? "" : entry[key].get<std::string>());
    return values;
}

/// Each function calls the one before it `calls` times.
std::string chainOfCalls(int functions, int calls) {
    std::string text = "float f0(float x)\n{\n    return x * 2;\n}\n";
    for (int function = 1; function < functions; ++function)
        text += concat("float f", function, "(float x)\n{\n    return x",
                       join(std::vector(calls + 1, std::string()), concat(" + f", function - 1, "(x)")), ";\n}\n");
    return concat(text, "float4 main(float x : X) : SV_Target\n{\n    return f", functions - 1, "(x);\n}\n");
}

TEST(Gate, WhatWasNotInspectedFailsAndEveryFormatSaysWhy) {
    const std::string log = readBytes(oldLog());
    const std::vector<std::pair<std::vector<std::string>, std::string>> inputs{
        {{scratchFile("alone.dxil", readBytes(dataPath("dxil/split/by_name.dxil")))}, "the PDB is missing"},
        {{dataPath("dxil/split/no_debug.dxil")}, "there is no debug info"},
        {{scratchFile("cut.log", log.substr(0, log.find("; IR before pass private-to-local") - 900))},
         "the log is cut short"},
        {{dataPath("hlsl/texture_param.ps.hlsl"), "--spirv-opt", optimiserThatEndsWith("kill -9 $$")},
         "was killed from outside"},
        {{scratchFile("empty.spv", "")}, "the file is empty"}};
    for (const auto& [input, reason] : inputs) {
        for (const char* format : {"text", "json", "html", "markdown", "sarif"}) {
            std::vector<std::string> arguments{"report", "--fail-on", "error", "--format", format};
            arguments.insert(arguments.end(), input.begin(), input.end());
            const Result result = cli(arguments);
            EXPECT_EQ(result.status, 2) << reason;
            EXPECT_THAT(result.out,
                        AllOf(HasSubstr(reason), Not(HasSubstr("No faults found")), Not(HasSubstr("[pass-crashed]"))))
                << format;
        }
    }
    EXPECT_EQ(jsonHere({"report", "cut.log"})["complete"], false);
    cliHere({"report", "cut.log", "--save-trace", "cut.passlens"});
    scratchFile("older.passlens", replaced(readBytes(scratchPath("cut.passlens")), "\"shortfall\"", "\"unknown\""));
    for (const char* saved : {"cut.passlens", "older.passlens"})
        EXPECT_EQ(cliHere({"report", saved, "--fail-on", "error"}).status, 2) << saved;
    EXPECT_EQ(cliHere({"report", "alone.dxil"}).status, 0);
    EXPECT_EQ(cliHere({"compare", "alone.dxil", "alone.dxil", "--max-drop", "5"}).status, 2);
}

TEST(Gate, APassThatRunsOutOfTimeCannotBeAcceptedByABaseline) {
    std::vector<std::string> command{"report",      dataPath("hlsl/texture_param.ps.hlsl"), "--timeout", "1",
                                     "--spirv-opt", optimiserThatEndsWith("exec sleep 100")};
    scratchFile("known.json", jsonHere(command).dump());
    command.insert(command.end(), {"--baseline", "known.json"});
    EXPECT_EQ(cliHere(command).status, 2);
}

TEST(Limits, TooManyCallPathsAreNamedAndDeepCallsAreNoFault) {
    scratchFile("fan.ps.hlsl", chainOfCalls(21, 2));
    const Result fan = cliHere({"report", "fan.ps.hlsl", "--passes", "none"});
    EXPECT_EQ(fan.status, 2);
    EXPECT_THAT(fan.out, AllOf(HasSubstr("limit of 500,000 call paths"), Not(HasSubstr("No faults found"))));
    scratchFile("deep.ps.hlsl", chainOfCalls(260, 1));
    const json deep = jsonHere({"report", "deep.ps.hlsl", "--passes", "inline-entry-points-exhaustive"});
    EXPECT_EQ(deep["not_inspected"], nullptr);
    EXPECT_THAT(valuesOf(deep["findings"], "severity"), Not(Contains("error")));
    scratchFile("deeper.ps.hlsl", chainOfCalls(1010, 1));
    EXPECT_THAT(cliHere({"report", "deeper.ps.hlsl", "--passes", "none"}).out, HasSubstr("limit of 1,000"));
}

TEST(Limits, TooManyPermutationsOrIncludesAreRefused) {
    scratchFile("m.json", concat(R"([{"input": "a.hlsl", "permutations": [)",
                                 join(std::vector<std::string>(1'000'001, "{}"), ","), "]}]"));
    EXPECT_THAT(cliHere({"report", "m.json"}).err, HasSubstr("limit of 1000000 shaders"));
    std::string includes;
    for (int header = 0; header < 10'001; ++header) {
        fs::create_symlink("empty.h", scratchPath(concat(header, ".h")));
        includes += concat("#include \"", header, ".h\"\n");
    }
    scratchFile("empty.h", "\n");
    scratchFile("a.ps.hlsl", concat(includes, kSoundShader));
    EXPECT_THAT(cliHere({"report", "a.ps.hlsl"}).err, HasSubstr("limit of 10,000 files"));
}

TEST(Manifest, WhatCouldBeMisreadIsRefused) {
    for (const auto& [text, cause] :
         {std::pair(R"({"shaders": ["a.hlsl"], "default": {"defines": ["A"]}})", "\"default\" is no part"),
          {R"([{"input": "a.hlsl", "defines": ["A"], "defines": ["B"]}])", "\"defines\" stands twice"},
          {R"([{"input": "a.hlsl", "defines": {"A": null}}])", "\"defines\" cannot hold"},
          {R"({"defaults": {"permutations": [{}]}, "shaders": ["a.hlsl"]})", "belongs to a shader"},
          {R"([{"input": "a.hlsl", "permutations": {"low": {}}}])", "\"permutations\" is a list"}})
        EXPECT_THAT(cli({"report", scratchFile("m.json", text)}).err, HasSubstr(cause));
}

TEST(Folder, IsOneInputOnlyBeyondDoubt) {
    const auto inputsIn = [](const char* folder) { return valuesOf(jsonHere({"report", folder})["reports"], "input"); };
    scratchFile("saved/a.hlsl", kSoundShader);
    scratchFile("saved/trace.passlens", readBytes(dataPath("traces/version1.passlens")));
    EXPECT_THAT(inputsIn("saved"), ElementsAre("saved/a.hlsl", "shader.hlsl"));
    scratchFile("numbered/01-sky.spv", readBytes(dataPath("spirv/texture_param.glslang.spv")));
    scratchFile("numbered/02-water.spv", readBytes(dataPath("spirv/nested_inline.glslang.spv")));
    EXPECT_THAT(inputsIn("numbered"), SizeIs(2));
    EXPECT_THAT(cliHere({"dump", "numbered"}).err, HasSubstr("this is not a pipeline"));
    scratchFile("notes/a.hlsl", kSoundShader);
    scratchFile("notes/2024-notes.txt", "Nothing yet.\n");
    EXPECT_THAT(inputsIn("notes"), ElementsAre("notes/a.hlsl"));
    scratchFile("permutations/000-high.spv", readBytes(dataPath("spirv/texture_param.glslang.spv")));
    scratchFile("permutations/001-low.spv", readBytes(dataPath("spirv/texture_param.glslang.opt-2025.1.spv")));
    EXPECT_THAT(inputsIn("permutations"), SizeIs(2));
    for (const char* name : {"bundle/issue.md", "bundle/reproduce.sh", "bundle/shader.hlsl", "bundle/out/after.spvasm"})
        scratchFile(name, "text");
    scratchFile("bundle/trace.passlens", readBytes(dataPath("traces/version1.passlens")));
    EXPECT_EQ(jsonHere({"report", "bundle"})["input"], "shader.hlsl");
    scratchFile("stages/0-first.spv", readBytes(dataPath("spirv/texture_param.glslang.spv")));
    scratchFile("stages/1-mine.spv", readBytes(dataPath("spirv/texture_param.glslang.opt-2025.1.spv")));
    scratchFile("stages/2024-notes.txt", "Nothing yet.\n");
    EXPECT_THAT(valuesOf(jsonHere({"report", "stages"})["stages"], "pass"), ElementsAre("input", "mine"));
}

TEST(Folder, EveryFileIsInspectedOrListedAsLeftOut) {
    for (const char* name : {"tree/a.ps", "tree/b.psh", "tree/c.shader", "elsewhere/d.hlsl"})
        scratchFile(name, kSoundShader);
    scratchFile("tree/tool.fs", "let twice x = 2 * x\n");
    fs::create_directory_symlink("../elsewhere", scratchPath("tree/linked"));
    fs::create_directory_symlink(".", scratchPath("tree/loop"));
    EXPECT_EQ(cliHere({"report", "tree", "--fail-on", "error"}).status, 0);
    fs::copy_file(scratchPath("tree/a.ps"), scratchPath("tree/") + "caf\xE9.hlsl");
    const json batch = jsonHere({"report", "tree"});
    EXPECT_THAT(valuesOf(batch["reports"], "input"), ElementsAre("tree/a.ps", "tree/b.psh", "tree/linked/d.hlsl"));
    EXPECT_THAT(valuesOf(batch["left_out"], "path"),
                UnorderedElementsAre("tree/c.shader", "tree/tool.fs", "tree/loop", StartsWith("tree/caf")));
    for (const char* format : {"text", "markdown", "sarif"}) {
        const Result result = cliHere({"report", "tree", "--fail-on", "error", "--format", format});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.out, HasSubstr("Left out, because its name is not UTF-8")) << format;
    }
    fs::remove_all(scratchPath("tree"));
}

TEST(Folder, AnEntryPointIsFoundAmongHundredsOfFunctions) {
    std::string library;
    for (int function = 0; function < 300; ++function)
        library += concat("float h", function, "(float x) { return x; }\n");
    scratchFile("tree/mesh.hlsl", library + R"(struct In { float3 pos : POSITION; };
struct Out { float4 pos : SV_Position; };
Out VSMain(In i) { Out o; o.pos = float4(i.pos, 1); return o; }
float4 PSMain(Out i) : SV_Target { return i.pos; })");
    EXPECT_THAT(valuesOf(jsonHere({"report", "tree", "--passes", "none"})["reports"], "entry"),
                ElementsAre("VSMain", "PSMain"));
}

TEST(Batch, AnInterruptedDocumentSaysSoAsTextAndMarkdown) {
    const std::string interrupts = scratchProgram("dxc", "kill -INT $(cut -d ' ' -f 4 /proc/$PPID/stat); sleep 100");
    for (const char* format : {"text", "markdown"})
        EXPECT_THAT(cli({"report", oldLog(), dataPath("hlsl/texture_param.ps.hlsl"), "--dxc", interrupts, "--jobs", "1",
                         "--format", format})
                        .out,
                    AllOf(HasSubstr("1 error"), HasSubstr("Incomplete: the run was interrupted")));
}

TEST(Sarif, HasWhatCodeScanningAsksFor) {
    const json run = json::parse(cli({"report", oldLog(), "--shard", "1/4", "--format", "sarif"}).out)["runs"][0];
    EXPECT_EQ(run["automationDetails"]["id"], "passlens/shard/1/4/");
    for (const json& rule : run["tool"]["driver"]["rules"]) {
        EXPECT_THAT(rule["fullDescription"]["text"].get<std::string>(), SizeIs(AllOf(Gt(60U), Le(1024U))))
            << rule["id"];
        EXPECT_THAT(rule["help"]["text"].get<std::string>(), HasSubstr("What to do.")) << rule["id"];
    }
}

TEST(CompareTree, GivesAFolderTheVerdictOfItsFile) {
    if (oldSpirvOpt("2025.4").empty())
        GTEST_SKIP() << "needs spirv-opt 2025.4";
    scratchFile("blur/a.cs.hlsl", readBytes(dataPath("hlsl/stale_sum.cs.hlsl")));
    scratchFile("fetch/a.ps.hlsl", kFaultyShader);
    const std::string current = projectPath(".deps/spirv/bin/spirv-opt");
    for (const std::vector<std::string>& options :
         std::vector<std::vector<std::string>>{{"blur", "blur/a.cs.hlsl", "--deep", "--fail-on", "error"},
                                               {"fetch", "fetch/a.ps.hlsl", "--fail-on", "warning"}}) {
        for (const std::string& input : {options[0], options[1]}) {
            std::vector<std::string> command{
                "compare", input, "--spirv-opt", oldSpirvOpt("2025.4"), "--against-spirv-opt", current};
            command.insert(command.end(), options.begin() + 2, options.end());
            EXPECT_EQ(cliHere(command).status, 1) << input;
        }
    }
}

TEST(CompareTree, ItsCacheNeverChangesAnAnswer) {
    if (oldSpirvOpt("2025.1").empty())
        GTEST_SKIP() << "needs spirv-opt 2025.1";
    scratchFile("tree/a.ps.hlsl", "#include \"body.h\"\n");
    scratchFile("headers/body.h", kFaultyShader);
    const std::string wrapper = scratchProgram("wrapper", concat("exec '", scratchPath("target"), "' \"$@\""));
    std::set<std::string> answers;
    const auto expectSameAnswer = [&] {
        std::vector<std::string> command{"compare", "tree",    "-I",   "headers", "--against-spirv-opt",
                                         wrapper,   "--cache", "cache"};
        const json cached = jsonHere(command);
        EXPECT_EQ(jsonHere(command), cached);
        command.back() = "none";
        EXPECT_EQ(jsonHere(command), cached);
        answers.insert(cached.dump());
    };
    fs::create_symlink(projectPath(".deps/spirv/bin/spirv-opt"), scratchPath("target"));
    expectSameAnswer();
    fs::remove(scratchPath("target"));
    fs::create_symlink(oldSpirvOpt("2025.1"), scratchPath("target"));
    expectSameAnswer();
    scratchFile("tree/body.h", kSoundShader);
    expectSameAnswer();
    EXPECT_THAT(answers, SizeIs(3));
}

} // namespace
} // namespace passlens::test
