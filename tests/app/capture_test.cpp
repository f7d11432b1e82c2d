// Real captures, which Debian's RenderDoc makes of lavapipe.
#include "tests/app/cli.h"

#include <QCoreApplication>
#include <QProcess>
#include <nlohmann/json.hpp>

#include <cstring>

namespace passlens::test {
namespace {

using namespace testing;
using nlohmann::json;

constexpr std::string_view kGears = R"(#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { int data[]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    int gear = 1;
    data[8 + id] = gear * data[id];
    gear = 2;
    data[12 + id] = gear * data[id];
    gear = 1;
    data[id] = gear + data[id] + data.length();
})";

class Captures : public Test {
protected:
    void SetUp() override {
        if (!isFile(program_) || !hasRenderDoc())
            GTEST_SKIP() << "needs librenderdoc-dev and python3-renderdoc";
    }

    static std::string compiled(const std::string& name, std::string_view source, const std::string& passes) {
        const std::string module = scratchPath(name + ".spv");
        EXPECT_EQ(cli({"convert", scratchFile(name, source), "--passes", passes, "--to", "spirv", "-o", module}).status,
                  0);
        return module;
    }

    [[nodiscard]] std::string capture(const std::string& module, const std::string& vertex = {}) const {
        const std::array<std::int32_t, 64> buffer{3, 10, 20, 30};
        QProcess process;
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1");
        process.setProcessEnvironment(environment);
        QStringList words;
        for (const std::string& word :
             {module, scratchFile("buffer", {reinterpret_cast<const char*>(buffer.data()), sizeof buffer}),
              scratchPath("my främe"), vertex})
            if (!word.empty())
                words << QString::fromStdString(word);
        process.start(QString::fromStdString(program_), words);
        EXPECT_TRUE(process.waitForFinished(-1) && process.exitCode() == 0)
            << process.readAllStandardError().toStdString();
        return scratchPath("my främe_capture.rdc");
    }

    template <typename Number>
    static Number fromDevice(std::size_t index) {
        Number number{};
        std::memcpy(&number, &readBytes(scratchPath("my främe.bin")).at(4 * index), sizeof number);
        return number;
    }

private:
    std::string program_ = QCoreApplication::applicationDirPath().toStdString() + "/passlens-test-capture";
};

TEST_F(Captures, ADispatchStepsToWhatTheDeviceGaveAndItsPassIsBlamed) {
    const std::string path = capture(compiled("gears.comp", kGears, "optimize"));
    const Result stepped =
        cliHere({"step", std::string(fileName(path)), "--set", "SV_DISPATCHTHREADID.x=2", "--format", "json"});
    ASSERT_EQ(stepped.status, 0) << stepped.err;
    EXPECT_EQ(
        json::parse(stepped.out)["outputs"],
        json({{"data[10]", fromDevice<int>(10)}, {"data[14]", fromDevice<int>(14)}, {"data[2]", fromDevice<int>(2)}}));
    EXPECT_EQ(fromDevice<int>(2), 85);
    EXPECT_THAT(cli({"report", path, "--recompile", "--deep"}).out,
                AllOf(HasSubstr("matches the loaded code"), HasSubstr("Inputs are those of event"),
                      HasSubstr("[wrong-value]"), HasSubstr("caused by redundancy-elimination"),
                      HasSubstr("data[0]=3")));
    EXPECT_THAT(cli({"why", path, "--line", "11", "--variable", "gear", "--debugger", "renderdoc-live"}).out,
                AllOf(HasSubstr("is wrong"), HasSubstr("redundancy-elimination")));
    const json live = json::parse(cli({"step", path, "--debugger", "renderdoc-live", "--format", "json"}).out);
    EXPECT_EQ(live["steps"].back()["variables"]["gear"], 2);
    EXPECT_EQ(cli({"repair", path, "-o", scratchPath("repaired.spv")}).status, 0);
    EXPECT_THAT(cli({"repair", path, "-o", path}).err, HasSubstr("input"));
}

TEST_F(Captures, DrawsAreListedAndEachShaderIsReportedOnce) {
    const std::string vertex = compiled("cover.vert", R"(#version 450
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2;
    gl_Position = vec4(uv * 2 - 1, 0, 1);
})",
                                        "none");
    const std::string path = capture(compiled("shade.frag", R"(#version 450
layout(location = 0) in vec2 uv;
layout(binding = 0) buffer Data { int scale; float o[]; };
void main() {
    float slope = dFdxFine(uv.x * uv.y);
    o[8 + int(gl_FragCoord.y) * 4 + int(gl_FragCoord.x)] = scale * uv.x + slope;
})",
                                              "none"),
                                     vertex);
    const json events = json::parse(cli({"events", path, "--format", "json"}).out)["events"];
    ASSERT_THAT(events, SizeIs(2));
    EXPECT_EQ(events[0]["call"], "vkCmdDraw");
    EXPECT_EQ(events[0]["shaders"], events[1]["shaders"]);
    EXPECT_THAT(json::parse(cli({"report", path, "--format", "json"}).out)["reports"], SizeIs(2));
    EXPECT_THAT(cli({"step", path}).err, HasSubstr("choose a draw or dispatch with --event"));
    EXPECT_THAT(cli({"step", path, "--event", "999"}).err, HasSubstr("there is no draw or dispatch 999"));
    const std::string event = events[1]["event"].dump();
    const json pixel = json::parse(cli({"step", path, "--event", event, "--set", "gl_FragCoord.x=3.5", "--set",
                                        "gl_FragCoord.y=1.5", "--format", "json"})
                                       .out);
    ASSERT_TRUE(pixel["outputs"].contains("o[15]")) << pixel["remarks"];
    EXPECT_NEAR(pixel["outputs"]["o[15]"].get<double>(), fromDevice<float>(16), 1e-5) << pixel["remarks"];
    EXPECT_EQ(
        json::parse(cli({"step", path, "--event", event, "-T", "vs", "--set", "gl_VertexIndex=2", "--format", "json"})
                        .out)["outputs"]["uv.y"],
        2);
}

TEST_F(Captures, ABundleKeepsOnlyTheValuesThatItsFindingNeeds) {
    // No seed, and no search, comes upon three such numbers.
    const std::string guarded = replaced(
        std::string(kGears), "    int gear = 1;",
        "    if (uint(data[1] * data[2] * data[3]) * 2654435761u != 6000u * 2654435761u) return;\n    int gear = 1;");
    const std::string path = capture(compiled("gears.comp", guarded, "optimize"));
    const std::vector<std::string> command{"reduce", path, "--recompile", "--check", "wrong-value"};
    const auto reduce = [&](std::vector<std::string> more) {
        more.insert(more.begin(), command.begin(), command.end());
        return cli(more);
    };
    const Result result = reduce({"-o", scratchPath("bug")});
    ASSERT_EQ(result.status, 0) << result.err;
    const json values = json::parse(readBytes(scratchPath("bug/values.json")));
    EXPECT_THAT(values.size(), AllOf(Ge(1), Le(3))) << values;
    const std::string passes = jsonHere({"report", "bug"})["passes"];
    EXPECT_THAT(cli({"report", scratchPath("bug/shader.glsl"), "--passes=" + passes, "--deep", "--values",
                     scratchPath("bug/values.json")})
                    .out,
                HasSubstr("[wrong-value]"));
    EXPECT_THAT(reduce({"--anonymize", "-o", scratchPath("anonymous")}).err,
                HasSubstr("an anonymous bundle keeps none"));
}

TEST_F(Captures, OneThatCannotBeReadSaysWhy) {
    std::string bytes = readBytes(capture(compiled("gears.comp", kGears, "none")));
    for (const std::size_t size : {std::size_t{4}, std::size_t{40}, bytes.size() / 2}) {
        const Result result = cli({"report", scratchFile("cut.RDC", bytes.substr(0, size))});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err,
                    AllOf(HasSubstr("cut.RDC: "), AnyOf(HasSubstr("cannot be read"), HasSubstr("cut short"))));
    }
    bytes[9] = '\x7f';
    EXPECT_THAT(cli({"report", scratchFile("new.rdc", bytes)}).err, HasSubstr("too new for RenderDoc 1."));
}

TEST(CaptureTools, ARenderDocThatIsMissingCrashesOrHangsIsNamed) {
    const std::string path = scratchFile("frame.rdc", "RDOC....");
    const auto errorWith = [&](std::string_view script) {
        return cli({"report", path, "--timeout", "1", "--renderdoc", scratchProgram("python", script)}).err;
    };
    EXPECT_THAT(errorWith(R"sh(echo '{"lacks_module": true}' > "$(dirname "$1")/answer.json")sh"),
                HasSubstr("needs RenderDoc, which was not found"));
    EXPECT_THAT(errorWith("kill -SEGV $$"), HasSubstr("frame.rdc: this capture cannot be read: RenderDoc crashed"));
    EXPECT_THAT(errorWith("exec sleep 60"), HasSubstr("RenderDoc did not finish"));
    EXPECT_THAT(cli({"report", dataPath("spirv/texture_param.dxc-O3.spv"), "--event", "3"}).err,
                HasSubstr("not a RenderDoc capture"));
}

} // namespace
} // namespace passlens::test
