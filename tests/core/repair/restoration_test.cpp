#include "core/formats/dxil/signing.h"
#include "tests/core/convert/conversions.h"
#include "tests/support/stepping.h"

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;

Inspection repairedCompute(std::string_view body, std::string_view declarations = {}) {
    return inspectionOf(
        {.input = scratchFile("a.comp", concat("#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                                               "layout(binding = 0) buffer Data { int data[8]; float level; }; ",
                                               declarations, "\nvoid main() {\n", body, "\n}\n")),
         .conversion = {.repair = true}});
}

/// At each stop on the line.
std::vector<std::string> shownAtLine(const Inspection& inspection, std::uint32_t line, const std::string& name,
                                     const std::vector<std::pair<std::string, std::string>>& values = {},
                                     Debugger debugger = Debugger::Exact) {
    Debuggee run(runnableOf(inspection), inputsOf(values), debugger);
    std::vector<std::string> texts;
    for (Index step = 0; step < count(run.steps()); ++step)
        if (run.steps()[step].at.line == line)
            texts.push_back(shownAt(run, step)[name]);
    return texts;
}

std::vector<Finding> lasting(const Trace& trace) {
    std::vector<Finding> findings = trace.findings;
    std::erase_if(findings,
                  [](const Finding& finding) { return finding.healedAt || finding.severity == Severity::Note; });
    return findings;
}

TEST(Restoration, TheReadmesExampleGetsItsFiveVariablesBack) {
    const Trace trace = deepTraceFor({.input = examplePath("nested_inline.ps.hlsl"), .conversion = {.repair = true}});
    std::set<std::string> restored;
    for (const Edit& edit : editsOf(trace, Edit::Kind::Restored))
        restored.insert(edit.variable);
    EXPECT_THAT(restored, IsSupersetOf({"a2", "f0", "roughness", "surface", "view"}));
    EXPECT_THAT(lasting(trace), IsEmpty());
    EXPECT_THAT(trace.stages.back().variableCoverage, Optional(Gt(0.95)));
    EXPECT_EQ(codeOf(resultOf(trace)), codeOf(*trace.stages[trace.stages.size() - 2].snapshot));
    EXPECT_THAT(found(traceOf(saved(trace)), "invalid-module"), IsEmpty());
}

TEST(Restoration, AFinishedModuleIsRecompiledAndKeepsItsOwnIds) {
    const std::string module = traceOf(examplePath("nested_inline.ps.hlsl")).stages.back().snapshot->module.binary;
    const Trace trace = converted(scratchFile("a.spv", module), {.repair = true});
    ASSERT_THAT(trace.stages, SizeIs(2));
    EXPECT_THAT(editsOf(trace, Edit::Kind::Restored), Contains(Field(&Edit::variable, "a2")));
    const auto codeLines = [](const Snapshot& snapshot) {
        std::vector<std::string> lines;
        for (const Instruction& instruction : snapshot.instructions)
            if (instruction.isExecutable())
                lines.emplace_back(
                    trimmed(snapshot.text(instruction.text).substr(0, snapshot.text(instruction.text).find('='))));
        return lines.front() + lines[lines.size() / 2];
    };
    EXPECT_EQ(codeLines(resultOf(trace)), codeLines(*trace.stages.front().snapshot));

    const Trace other =
        converted(scratchFile("b.spv", traceOf(examplePath("nested_inline.ps.hlsl"),
                                               "legalize,ccp,if-conversion,loop-unroll,eliminate-dead-members")
                                           .stages.back()
                                           .snapshot->module.binary),
                  {.repair = true});
    EXPECT_THAT(other.info.remarks, Contains(HasSubstr("to different code")));
}

TEST(Restoration, AValueThatIsOnlyAnOperandAwayGetsAnExpressionThatRenderDocNeverSees) {
    const Inspection inspection = repairedCompute(R"(int n = data[0];
        int next = n + 5;
        int back = 2 - n;
        ivec4 four = ivec4(gl_GlobalInvocationID, 1) * n;
        int third = four.z;
        data[1] = n + four[n & 3];)");
    const std::vector<std::pair<std::string, std::string>> values{{"data[0]", "7"}, {"gl_GlobalInvocationID.z", "3"}};
    for (const auto& [name, value] : {std::pair("next", "12"), {"back", "-5"}, {"third", "21"}}) {
        EXPECT_THAT(shownAtLine(inspection, 10, name, values), ElementsAre(value));
        EXPECT_THAT(shownAtLine(inspection, 10, name, values, Debugger::RenderDoc),
                    ElementsAre(AnyOf("not shown", "-858993460")))
            << name;
    }
}

TEST(Restoration, AStaleRecordIsEndedThoughNoRunReachesIt) {
    const Inspection inspection = repairedCompute(R"(int x = data[0];
        data[1] = x;
        if (data[2] == 123456789) {
            x = x * data[3];
            data[4] = 1;
        })");
    EXPECT_THAT(shownAtLine(inspection, 9, "x", {{"data[0]", "3"}, {"data[2]", "123456789"}, {"data[3]", "5"}}),
                ElementsAre("optimised out"));
}

TEST(Restoration, ValuesThatOnlyLookAlikeAreNotConfused) {
    // One lane alone gets its own value from a reduction, and the same from shared memory after a barrier.
    const Inspection inspection = repairedCompute(R"(int own = data[0];
        int sum = subgroupAdd(own);
        int early = tile[1];
        data[1] = own + early;
        barrier();
        int late = tile[1];
        precise float rounded = (level + 8388608.0) - 8388608.0;
        data[2] = int(level);
        for (int i = 0; i < data[3]; ++i)
            data[4] += 1;
        for (int j = 0, k = 0; j < 2 * data[3]; j += 2, ++k)
            data[5] += 1;)",
                                                  "shared int tile[2];");
    const std::vector<std::pair<std::string, std::string>> values{{"data[3]", "2"}};
    for (const char* name : {"late", "rounded"})
        EXPECT_THAT(shownAtLine(inspection, 12, name, values), ElementsAre(Not(MatchesRegex("[-0-9.]+")))) << name;
    EXPECT_THAT(shownAtLine(inspection, 16, "k", values), AnyOf(ElementsAre("0", "1"), Each("optimised out")));
    for (const Record& record : resultOf(inspection.trace).records)
        if (const Snapshot& result = resultOf(inspection.trace);
            result.variables[record.variable].name == "sum" && record.value >= 0) {
            EXPECT_THAT(std::string(result.text(result.instructions[record.value].text)),
                        HasSubstr("OpGroupNonUniformIAdd"));
        }
}

TEST(Restoration, AMembersDescriptionGetsItsOwnFile) {
    const Trace trace = converted(dataPath("missed/members_in_wrong_file/faulty.spv"), {.repair = true});
    EXPECT_THAT(found(trace, "declared-in-wrong-file"), Not(IsEmpty()));
    EXPECT_THAT(traceOf(saved(trace)).findings, IsEmpty());
}

TEST(Restoration, DxilGetsItsVariablesBackAndKeepsItsHash) {
    if (realDxc().empty())
        GTEST_SKIP() << "needs DXC: set PASSLENS_TEST_DXC";
    const Request request{.input = examplePath("control_flow.cs.hlsl"), .target = "dxil", .dxc = realDxc()};
    std::string container = traceFor(request).stages.back().snapshot->module.ir.container;
    dxil::sign(container); // PassLens compiles without the validator, which would have done that.
    const Trace trace =
        traceFor({.input = scratchFile("a.dxil", container), .dxc = realDxc(), .conversion = {.repair = true}});
    EXPECT_THAT(editsOf(trace, Edit::Kind::Restored), Contains(Field(&Edit::variable, "mask")));
    EXPECT_THAT(editsOf(trace, Edit::Kind::Dropped), Contains(Field(&Edit::variable, "last")));
    EXPECT_THAT(generatedFileOf(trace), HasSubstr(container.substr(container.find("HASH"), 28)));
    EXPECT_TRUE(dxil::isSigned(generatedFileOf(trace)));
}

TEST(Restoration, DxilGetsBackWhatWasLostBeforeItWasLowered) {
    if (realDxc().empty())
        GTEST_SKIP() << "needs DXC: set PASSLENS_TEST_DXC";
    const std::string handle = scratchFile("handle.ps.hlsl", R"(Texture2D<float> heights;
float heightAt(Texture2D<float> map, int2 at) {
    return map.Load(int3(at, 0));
}
float main(int2 at : POSITION) : SV_Target {
    return heightAt(heights, at);
})");
    for (const auto& [input, variable] :
         {std::pair(examplePath("nested_inline.ps.hlsl"), "surface"), {handle, "map"}}) {
        const Trace trace =
            deepTraceFor({.input = input, .target = "dxil", .dxc = realDxc(), .conversion = {.repair = true}});
        EXPECT_THAT(variablesOf(withSeverity(found(trace, "variable-dropped"), Severity::Warning)), Contains(variable));
        EXPECT_THAT(lasting(trace), IsEmpty()) << input;
    }
}

} // namespace
} // namespace passlens::test
