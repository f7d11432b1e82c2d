// Ray queries, and pipelines whose shaders share a module.
#include "tests/support/stepping.h"

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;

std::array<stepper::Runnable, 2> queryShader(std::string_view onCandidate) {
    return bothEndsOf("query.comp", concat(R"(#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing_position_fetch : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Data { vec3 origin; vec3 direction; uint kind; float t; uint primitive; float error; };
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 255, origin, 0.0, direction, 1000.0);
    while (rayQueryProceedEXT(query)) { )",
                                           onCandidate, R"( }
    kind = rayQueryGetIntersectionTypeEXT(query, true);
    if (kind == 0) return;
    t = rayQueryGetIntersectionTEXT(query, true);
    primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    vec3 corners[3];
    rayQueryGetIntersectionTriangleVertexPositionsEXT(query, true, corners);
    vec2 b = rayQueryGetIntersectionBarycentricsEXT(query, true);
    vec3 onTriangle = corners[0] * (1 - b.x - b.y) + corners[1] * b.x + corners[2] * b.y;
    error = 1 + distance(rayQueryGetIntersectionObjectToWorldEXT(query, true) * vec4(onTriangle, 1), origin + t * direction);
})"));
}

TEST(RayQuery, MeetsTheSeededSceneWhereItsTriangleIs) {
    const auto shader = queryShader("rayQueryConfirmIntersectionEXT(query);");
    int hits = 0;
    for (stepper::Inputs inputs; inputs.seed < 40; ++inputs.seed) {
        const auto outputs = outputsOf(shader, inputs);
        if (outputs.at("kind") == "0")
            continue;
        ++hits;
        EXPECT_NEAR(std::stod(outputs.at("error")), 1, 1e-4) << inputs.seed;
    }
    EXPECT_THAT(hits, AllOf(Gt(10), Lt(40)));
}

TEST(RayQuery, MeetsTheHitThatTheUserGives) {
    stepper::Inputs inputs = inputsOf({{"scene.hit.t", "12.5"}, {"scene.hit.primitiveIndex", "77"}});
    const auto shader = queryShader(
        "if (rayQueryGetIntersectionTypeEXT(query, false) == 1) rayQueryGenerateIntersectionEXT(query, 3.0);");
    EXPECT_THAT(inputs.strangersTo(*shader[0].executable), IsEmpty());
    EXPECT_THAT(outputsOf(shader, inputs),
                IsSupersetOf({Pair("kind", "1"), Pair("t", "12.5"), Pair("primitive", "77")}));
    inputs.set("scene.hit.opaque", "false");
    EXPECT_THAT(outputsOf(shader, inputs), ElementsAre(Pair("kind", "0")));
    inputs.set("scene.hit.procedural", "true");
    EXPECT_THAT(outputsOf(shader, inputs), IsSupersetOf({Pair("kind", "2"), Pair("t", "3.0")}));
}

TEST(RayPipeline, APayloadThatNoShaderOfTheModuleFillsIsNotModelled) {
    const auto shader = bothEndsOf("alone.rgen", R"(#extension GL_EXT_ray_tracing : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Data { float shade; uint inside; };
layout(location = 0) rayPayloadEXT float payload;
void main() {
    traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0.0, vec3(1), 100.0, 0);
    shade = payload;
    inside = uint(all(lessThan(gl_LaunchIDEXT, gl_LaunchSizeEXT)));
})");
    EXPECT_THAT(outputsOf(shader), ElementsAre(Pair("inside", "1"), Pair("shade", EndsWith("(not modelled)"))));
}

/// Each shader of the pipeline appends a digit to the payload.
std::map<std::string, std::string> tracedWith(const std::vector<std::pair<std::string, std::string>>& values) {
    const Debuggee run(runnableOf(inspectionOf({.input = dataPath("running/ray_pipeline.spvasm")})), inputsOf(values),
                       Debugger::Exact);
    EXPECT_TRUE(run.ending().isComplete()) << describe(run.ending());
    return outputsOf(run);
}

TEST(RayPipeline, CallsTheShadersOfItsModule) {
    EXPECT_EQ(tracedWith({{"scene.hit.found", "false"}}).at("digits"), "1");
    EXPECT_EQ(tracedWith({{"scene.hit.primitiveIndex", "7"}, {"scene.hit.t", "2"}}).at("digits"), "7251");
    EXPECT_EQ(tracedWith({{"scene.hit.primitiveIndex", "7"}, {"scene.hit.t", "2"}, {"scene.hit.opaque", "false"}})
                  .at("digits"),
              "97251");
    EXPECT_EQ(tracedWith({{"scene.hit.primitiveIndex", "0"}, {"scene.hit.opaque", "false"}}).at("digits"), "91");
    EXPECT_EQ(tracedWith({{"scene.hit.primitiveIndex", "7"},
                          {"scene.hit.t", "2"},
                          {"scene.hit.opaque", "false"},
                          {"scene.hit.procedural", "true"}})
                  .at("digits"),
              "97451");
}

} // namespace
} // namespace passlens::test
