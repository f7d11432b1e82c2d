// Debian's RenderDoc, on captures that PassLens makes on lavapipe.
#include "core/debugger/recording.h"
#include "core/driver/start_debugging.h"
#include "core/reduce/bundle_files.h"
#include "tests/support/shader_generator.h"
#include "tests/support/stepping.h"

#include <QDirIterator>

#include <iostream>

namespace passlens::test {
namespace {

using namespace testing;
using namespace stepper;

class LiveRenderDoc : public Test {
protected:
    void SetUp() override {
        if (!hasRenderDoc())
            GTEST_SKIP() << "needs python3-renderdoc";
    }
};

/// In the dialect that RenderDoc reads.
Request requestFor(const std::string& path, const std::string& passes = {}) {
    return {.input = path, .passes = passes, .conversion = {.to = "spirv", .debugInfo = "nonsemantic"}};
}

std::unique_ptr<DebugSession> liveSession(const Inspection& inspection, const Inputs& inputs = {}) {
    return startDebugging(inspection, {.stageIndices = {kNone, inspection.trace.lastStageIndex()},
                                       .inputs = inputs,
                                       .debugger = Debugger::RenderDocLive,
                                       .choosesSeed = true});
}

/// What RenderDoc shows at the end must be what the exact reading does, so every input has reached it.
void expectSameAsExact(std::string_view name, std::string_view source, const Inputs& inputs, Index values) {
    const Inspection inspection = inspectionOf(requestFor(scratchFile(name, source), "none"));
    const std::unique_ptr<DebugSession> session = liveSession(inspection, inputs);
    Debuggee& live = *session->side(After);
    ASSERT_EQ(live.runnable.recording->whyNot, "");
    EXPECT_EQ(live.runnable.recording->departure, "");
    Debuggee exact(live.runnable, live.inputs, Debugger::Exact);
    const std::map<std::string, std::string> shown = shownLast(live);
    EXPECT_THAT(shown, SizeIs(values));
    for (const auto& [scalar, text] : shownLast(exact))
        EXPECT_NEAR(std::stod(shown.at(scalar)), std::stod(text), 1e-4) << scalar;
}

TEST_F(LiveRenderDoc, AThreadGetsItsBuffersAndConstants) {
    expectSameAsExact(
        "a.comp", R"(#version 450
        layout(local_size_x = 4, local_size_y = 2) in;
        layout(constant_id = 3) const int turns = 2;
        layout(set = 1, binding = 2) uniform Camera { mat2 view; } camera;
        layout(binding = 0) buffer Data { float data[]; } tables[2];
        layout(binding = 1, r32ui) uniform uimage2D counts;
        layout(push_constant) uniform Push { layout(offset = 8) uint start; };
        struct Pair { mat2 view; uint count; };
        void main() {
            uvec2 id = gl_GlobalInvocationID.xy;
            float far = tables[1].data[start + 9000] * turns;
            Pair pair = Pair(camera.view, imageLoad(counts, ivec2(id)).x);
            tables[0].data[id.x] = far + pair.count;
        })",
        inputsOf(
            {{"turns", "5"}, {"gl_GlobalInvocationID.x", "9"}, {"gl_GlobalInvocationID.y", "3"}, {"counts[0]", "7"}}),
        8);
}

TEST_F(LiveRenderDoc, AVertexGetsItsAttributes) {
    expectSameAsExact("a.vert", R"(#version 450
        layout(location = 0) in vec3 place;
        layout(location = 2) in ivec2 bones;
        layout(location = 3) in vec2 offsets;
        void main() {
            vec3 moved = place + vec3(offsets, bones.y);
            int numbers = gl_VertexIndex * 100 + gl_InstanceIndex;
            gl_Position = vec4(moved, numbers);
        })",
                      inputsOf({{"gl_VertexIndex", "12"}}), 4);
}

TEST_F(LiveRenderDoc, APixelGetsItsInputsSlopesAndTextures) {
    Inputs inputs = inputsOf({{"gl_FragCoord.x", "33.5"}});
    inputs.textures["ramp"] =
        std::make_shared<const Texture>(Texture{{{{2, 1, 1}, {0, 0, 0, 0, 1, 2, 3, 4}}}, 1, false});
    expectSameAsExact("a.frag", R"(#version 450
        layout(location = 0) in vec2 uv;
        layout(location = 1) flat in int layer;
        layout(location = 0) out vec4 colour;
        layout(binding = 0) uniform sampler2D ramp;
        layout(binding = 1) uniform textureCube sky;
        layout(binding = 2) uniform sampler smoothly;
        void main() {
            vec2 slopes = vec2(dFdxFine(uv.x), dFdyFine(uv.y)) * layer;
            vec4 where = gl_FragCoord * (gl_FrontFacing ? 1 : -1);
            float given = texture(ramp, vec2(0.75, uv.y)).z;
            float plain = texture(samplerCube(sky, smoothly), vec3(uv, 1)).y;
            colour = where + slopes.xyxy + given + plain;
        })",
                      inputs, 8);
}

TEST_F(LiveRenderDoc, AMismatchIsSeenAndItsBundleHoldsTheCapture) {
    Request request{.input = dataPath("verdicts/inner_block.cs.hlsl"), .checking = {Checking::Depth::Runs}};
    const auto mismatches = [&] { return found(traceFor(request), "debugger-mismatch"); };
    EXPECT_THAT(mismatches(), AllOf(Not(IsEmpty()), Each(Field(&Finding::consequence, HasSubstr("predicted")))));
    request.checking.asksRenderDoc = true;
    EXPECT_THAT(mismatches(), AllOf(Not(IsEmpty()), Each(Field(&Finding::message, HasSubstr("seen in RenderDoc 1.")))));
    const std::vector<repro::BundleFile> files = bundleFiles(
        repro::reduce(request, {.check = "debugger-mismatch", .budget = {}}, {}, [](const repro::Progress&) {}));
    const auto capture = std::ranges::find(files, "capture.rdc", &repro::BundleFile::name);
    ASSERT_NE(capture, files.end());
    EXPECT_EQ(traceOf(scratchFile("capture.rdc", capture->content)).stages[0].snapshot->debugLevel, DebugLevel::Full);
}

TEST_F(LiveRenderDoc, ACrashOfItsDebuggerIsAFindingAndOneOfItsReplayIsNot) {
    const auto traceWith = [](const std::string& program) {
        // spirv-opt says that a struct is optimised out with an undefined pointer, which RenderDoc 1.24 follows.
        return traceFor({.input = dataPath("hlsl/aggregates.vs.hlsl"),
                         .renderDoc = program,
                         .checking = {.depth = Checking::Depth::Runs, .asksRenderDoc = true}});
    };
    const auto isCrash = Field(&Finding::message, HasSubstr("RenderDoc crashes"));
    EXPECT_THAT(traceWith({}).findings, Contains(isCrash));
    const Trace broken = traceWith(scratchProgram("python", "kill -SEGV $$"));
    EXPECT_THAT(broken.findings, Not(Contains(isCrash)));
    EXPECT_THAT(broken.info.remarks, Contains(HasSubstr("could not debug it: RenderDoc crashed")));
}

TEST_F(LiveRenderDoc, WhatItComputesOtherwiseIsNoMismatch) {
    Request request = requestFor(scratchFile("a.comp", R"(#version 450
        layout(local_size_x = 2) in;
        layout(binding = 0) buffer Data { uint data[]; };
        shared uint ids[2];
        void main() {
            ids[gl_LocalInvocationIndex] = gl_LocalInvocationIndex + 5;
            barrier();
            uint others = ids[1 - gl_LocalInvocationIndex];
            data[gl_LocalInvocationIndex] = others;
        })"),
                                 "none");
    request.checking = {.depth = Checking::Depth::Runs, .asksRenderDoc = true};
    const Trace trace = traceFor(request);
    EXPECT_THAT(found(trace, "debugger-mismatch"), IsEmpty());
    EXPECT_THAT(trace.info.remarks, Contains(HasSubstr("compute different values at a.comp:8")));
}

/// Counts each scalar for which either has a number, at each stop up to which both compute the same.
void tally(const Request& request, std::map<std::string, Index>& counts) {
    const InspectionResult result = inspect(request);
    const auto* const inspection = std::get_if<Inspection>(&result);
    if (inspection == nullptr || !inspection->analyses.back()->snapshot.isNonSemantic)
        return;
    const std::unique_ptr<DebugSession> session = liveSession(*inspection);
    Debuggee& live = *session->side(After);
    const Recording& recording = *live.runnable.recording;
    ++counts["shaders: " + (recording.whyNot.empty() ? "debugged" : recording.whyNot)];
    Runnable versioned = live.runnable;
    if (qEnvironmentVariableIsSet("PASSLENS_TEST_NEWEST_MODEL"))
        versioned.recording = nullptr;
    Debuggee model(versioned, live.inputs, Debugger::RenderDoc);
    for (Index step = 0;
         recording.whyNot.empty() && step < count(live.steps()) && live.steps()[step].time <= recording.agreesUntil;
         ++step) {
        std::map<std::string, DisplayedValue> modelled;
        const auto visit = [&](const StepState& state, const auto& each) {
            for (const VariableState& variable : state.frames.front().variables)
                forEachScalar(live.snapshot().types, variable, each);
        };
        visit(model.stateAt(live.steps()[step]),
              [&](const std::string& name, const DisplayedValue& value) { modelled[name] = value; });
        visit(live.stateAt(step), [&](const std::string& name, const DisplayedValue& real) {
            const DisplayedValue& ours = modelled[name];
            if ((!real.hasValue() && !ours.hasValue()) || ours.kind == DisplayedValue::Kind::Unset ||
                real.kind == DisplayedValue::Kind::Unreadable)
                return;
            const auto kindOf = [](const DisplayedValue& each) { return each.hasValue() ? "a number" : each.text(); };
            const bool agree = real.hasValue() && ours.hasValue() && nearlyEqual(real.number, ours.number);
            const std::string kind = concat("values: the model has ", kindOf(ours), ", and RenderDoc ", kindOf(real));
            if (++counts[agree ? "values: agree" : kind]; !agree && qEnvironmentVariableIsSet("PASSLENS_TEST_SHADERS"))
                std::cout << request.input << ':' << live.steps()[step].at.line << ' ' << name << ' ' << ours.text()
                          << " | " << real.text() << '\n';
        });
    }
}

TEST_F(LiveRenderDoc, TheModelAgreesWithIt) {
    std::map<std::string, Index> counts;
    // RenderDoc 1.24 crashes on many as spirv-opt leaves them, and on none that is repaired.
    for (unsigned seed = 0; seed < propertyCases(3); ++seed) {
        Request request = requestFor(scratchFile(concat(seed, ".comp"), generateShader(seed).text));
        tally(request, counts);
        request.conversion.repair = true;
        tally(request, counts);
    }
    const QString folder = qEnvironmentVariable("PASSLENS_TEST_SHADERS", examplePath("").c_str());
    for (QDirIterator each(folder, {"*.hlsl", "*.spv", "*.comp", "*.frag", "*.vert"}, QDir::Files,
                           QDirIterator::Subdirectories);
         each.hasNext();)
        tally(requestFor(each.next().toStdString()), counts);
    Index all = 0;
    for (const auto& [kind, number] : counts) {
        std::cout << number << '\t' << kind << '\n';
        all += kind.starts_with("values") ? number : 0;
    }
    EXPECT_GT(all, 1000);
    EXPECT_GE(counts["values: agree"], all * 0.98);
}

} // namespace
} // namespace passlens::test
