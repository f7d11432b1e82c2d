// What Debian's RenderDoc shows, on lavapipe, before and after a repair.
#include "core/source/lines.h"
#include "tests/support/runs.h"

#include <QCoreApplication>
#include <QProcess>

namespace passlens::test {
namespace {

using namespace testing;

constexpr const char* kPython = "/usr/bin/python3";
constexpr std::string_view kCrash = "a crash";

std::string captureProgram() {
    return QCoreApplication::applicationDirPath().toStdString() + "/passlens-test-capture";
}

std::string outputOf(const std::string& program, const std::vector<std::string>& arguments) {
    QProcess process;
    QStringList words;
    std::ranges::transform(arguments, std::back_inserter(words), &QString::fromStdString);
    process.start(QString::fromStdString(program), words);
    process.waitForFinished(-1);
    if (process.exitStatus() == QProcess::CrashExit)
        return std::string(kCrash);
    EXPECT_EQ(process.exitCode(), 0) << process.readAllStandardError().toStdString();
    return process.readAllStandardOutput().toStdString();
}

/// At the last instruction of each visit of the line.
std::vector<std::string> shownByRenderDoc(const Snapshot& module, std::uint32_t line) {
    const std::array<std::int32_t, 64> buffer{3, 10};
    qputenv("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1");
    outputOf(captureProgram(), {scratchFile("a.spv", module.module.binary),
                                scratchFile("buffer", {reinterpret_cast<const char*>(buffer.data()), sizeof buffer}),
                                scratchPath("frame")});
    qunsetenv("ENABLE_VULKAN_RENDERDOC_CAPTURE");
    const std::string listing =
        outputOf(kPython, {projectPath("tests/renderdoc/list_variables.py"), scratchPath("frame_capture.rdc")});
    if (listing == kCrash)
        return {listing};
    std::vector<std::string> visits;
    bool wasOnLine = false;
    for (const std::string_view stop : splitLines(listing)) {
        const bool isOnLine = stop.starts_with(concat(line, ' '));
        if (!std::exchange(wasOnLine, isOnLine) && isOnLine)
            visits.emplace_back();
        if (isOnLine)
            visits.back() = stop;
    }
    return visits;
}

struct Story {
    const char* name;
    std::string_view code; ///< From line 3 on.
    std::uint32_t line;
    std::string_view right; ///< At the line's last visit.
};

constexpr std::array kStories{Story{"ARepeatedConstant", R"(void main() {
        int gear = 1;
        data[2] = gear * data[0];
        gear = 2;
        data[3] = gear * data[0];
        gear = 1;
        data[4] = gear + data[1];
    })",
                                    9, " gear=1 "},
                              Story{"ASecondInlinedCopy", R"(int blend(int base, int step) {
        int twice = step * 2;
        int sum = base + twice;
        return sum * base;
    }
    void main() {
        int a = data[0];
        int b = data[1];
        data[2] = blend(a, a) + blend(b, b) + blend(b + 1, a);
    })",
                                    6, " twice=6 "},
                              Story{"AStructWrittenMemberByMember", R"(struct Ray { ivec2 from; int reach; };
    void main() {
        Ray ray;
        ray.from = ivec2(data[0], data[1]);
        ray.reach = data[0] * 5;
        ray.from *= ray.reach;
        data[2] = ray.from.x + ray.from.y + ray.reach;
    })",
                                    7, " ray.from=3,10 "},
                              Story{"AStructOfScalarsWrittenMemberByMember", R"(struct Pair { int a; int b; };
    void main() {
        Pair s;
        s.a = data[0] + 1;
        s.b = data[1] * s.a;
        s.a = s.b - 2;
        data[2] = s.a * s.b;
    })",
                                    7, " s.a=4 "}};

class RealRenderDoc : public TestWithParam<Story> {};

TEST_P(RealRenderDoc, ShowsTheRightValueOnlyAfterARepair) {
    if (!isFile(captureProgram()) || QProcess::execute(kPython, {"-c", "import renderdoc"}) != 0)
        GTEST_SKIP() << "needs librenderdoc-dev and python3-renderdoc";
    const auto& [name, code, line, right] = GetParam();
    const Trace trace =
        traceFor({.input = scratchFile(
                      "a.comp", concat("#version 450\nlayout(binding = 0) buffer Data { int data[8]; };\n", code)),
                  .conversion = {.repair = true}});
    const auto shownAtStage = [&](Index stage) {
        const std::vector<std::string> visits = shownByRenderDoc(*trace.stages[stage].snapshot, GetParam().line);
        return visits.empty() ? "no stop" : visits.back();
    };
    // The listing does not open a struct that is whole in memory.
    EXPECT_THAT(shownAtStage(0), HasSubstr(contains(right, ".") ? right.substr(0, right.find('.')) : right));
    EXPECT_THAT(shownAtStage(trace.lastStageIndex() - 1), AllOf(Ne("no stop"), Not(HasSubstr(right))));
    EXPECT_THAT(shownAtStage(trace.lastStageIndex()), HasSubstr(right));
}

INSTANTIATE_TEST_SUITE_P(, RealRenderDoc, ValuesIn(kStories), [](const auto& each) { return each.param.name; });

} // namespace
} // namespace passlens::test
