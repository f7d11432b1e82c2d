// Textures from files. The expected numbers are worked out by hand from Vulkan's formulas.
#include "core/debugger/values/values_file.h"
#include "tests/support/stepping.h"

#include <stb_image_write.h>
#include <tinyexr.h>

namespace passlens::test {
namespace {

using namespace testing;

/// Grey, by rows from the top.
void writePng(std::string_view name, int width, const std::vector<std::uint8_t>& texels) {
    ASSERT_NE(stbi_write_png(scratchPath(name).c_str(), width, count(texels) / width, 1, texels.data(), 0), 0);
}

/// The four components of the expression, times 255.
std::vector<double> sampled(std::string_view type, std::string_view expression, std::string_view texture,
                            std::string_view more = {}) {
    writePng("four.png", 2, {0, 40, 80, 200});
    const auto shader = bothEndsOf("sample.frag", concat("layout(binding = 0) uniform ", type,
                                                         " image;\nlayout(location = 0) in vec2 uv;\nlayout(location = "
                                                         "0) out vec4 o;\nvoid main() { o = 255 * vec4(",
                                                         expression, "); }"));
    const stepper::Inputs inputs =
        stepper::readValues(scratchFile("values.json", concat(R"({"image": )", texture, more, '}')));
    requireKnownNames(inputs, *shader[0].executable, inputs.path);
    const auto outputs = outputsOf(shader, inputs);
    return {std::stod(outputs.at("o.x")), std::stod(outputs.at("o.y")), std::stod(outputs.at("o.z")),
            std::stod(outputs.at("o.w"))};
}

auto are(const std::vector<double>& numbers) {
    return Pointwise(DoubleNear(1e-3), numbers);
}

TEST(Texture, IsFilteredWrappedAndOffset) {
    constexpr std::string_view kPlaces =
        "textureLod(image, vec2(0.5, 0.25), 0).x, textureLod(image, vec2(1.125, 0.75), 0).x, "
        "textureLodOffset(image, vec2(0.25), 0, ivec2(0, 1)).x, texelFetch(image, ivec2(1, 0), 0).x";
    EXPECT_THAT(sampled("sampler2D", kPlaces, R"("four.png")"), are({20, 110, 80, 40}));
    EXPECT_THAT(sampled("sampler2D", kPlaces, R"({"file": "four.png", "wrap": "clamp"})"), are({20, 200, 80, 40}));
    EXPECT_THAT(sampled("sampler2D", kPlaces, R"({"file": "four.png", "wrap": "border"})"), are({20, 50, 80, 40}));
    EXPECT_THAT(sampled("sampler2D", kPlaces, R"({"file": "four.png", "filter": "nearest", "wrap": "mirror"})"),
                are({40, 200, 80, 40}));
    EXPECT_THAT(sampled("sampler2D", "textureGather(image, vec2(0.5))", R"("four.png")"), are({80, 200, 40, 0}));
}

TEST(Texture, HasLevelsThatTheQuadChoosesAmong) {
    constexpr std::string_view kLevels =
        "texture(image, uv).x, textureLod(image, uv, 0.5).x, "
        "textureGrad(image, uv, vec2(0.5, 0), vec2(0)).x, textureQueryLod(image, uv).y / 255";
    constexpr std::string_view kQuad = R"(, "uv": [0.25, 0.25], "ddx": {"uv": [0, 2]}, "ddy": {"uv": [0, 0]})";
    EXPECT_THAT(sampled("sampler2D", kLevels, R"("four.png")", kQuad), are({80, 40, 0, 2}));
    EXPECT_THAT(sampled("sampler2D", kLevels, R"({"file": "four.png", "levels": 1})", kQuad), are({0, 0, 0, 2}));
    writePng("one.png", 1, {10});
    EXPECT_THAT(sampled("sampler2D", kLevels, R"({"levels": ["four.png", "one.png"]})", kQuad), are({10, 5, 0, 2}));
    EXPECT_THAT(sampled("sampler2D",
                        "vec4(textureSize(image, 0), textureSize(image, 1).x, textureQueryLevels(image)) / 255",
                        R"("four.png")"),
                are({2, 2, 1, 2}));
}

TEST(Texture, HasLayersFacesAndSlices) {
    for (std::uint8_t face = 0; face < 6; ++face)
        writePng(concat(face, ".png"), 1, {static_cast<std::uint8_t>(10 * face)});
    EXPECT_THAT(
        sampled("samplerCube",
                "texture(image, vec3(-1, 0, 0)).x, texture(image, vec3(0, 2, 0)).x, texture(image, vec3(0, 0, -1)).x, "
                "texture(image, vec3(1, 0, 1)).x",
                R"({"layers": ["0.png", "1.png", "2.png", "3.png", "4.png", "5.png"]})"),
        are({10, 20, 50, 20}));
    EXPECT_THAT(sampled("sampler2DArray", "texture(image, vec3(uv, 0.75)).xxxx", R"({"layers": ["1.png", "3.png"]})"),
                are({30, 30, 30, 30}));
    EXPECT_THAT(sampled("sampler3D", "textureLod(image, vec3(uv, 0.5), 0).xxxx", R"({"slices": ["1.png", "3.png"]})"),
                are({20, 20, 20, 20}));
}

TEST(Texture, ComparesEachTexelAndKeepsIntegersAndFloats) {
    EXPECT_THAT(sampled("sampler2DShadow", "textureLod(image, vec3(0.5, 0.5, 0.1), 0)", R"("four.png")"),
                Each(DoubleNear(191.25, 1e-3)));
    EXPECT_THAT(sampled("usampler2D", "vec4(texelFetch(image, ivec2(1), 0).x) / 255", R"("four.png")"),
                Each(DoubleNear(200, 1e-3)));
    const std::array texel{-2.0F, 1000.0F, 0.5F, 3.0F};
    ASSERT_EQ(SaveEXR(texel.data(), 1, 1, 4, 0, scratchPath("Wide é.EXR").c_str(), nullptr), TINYEXR_SUCCESS);
    EXPECT_THAT(sampled("sampler2D", "texture(image, uv) / 255", R"("Wide é.EXR")"), are({-2, 1000, 0.5, 3}));
}

TEST(Texture, WhatCannotBeReadIsRefusedWithItsCause) {
    writePng("four.png", 2, {1, 2, 3, 4});
    writePng("one.png", 1, {1});
    scratchFile("cut.png", readBytes(scratchPath("four.png")).substr(0, 40));
    scratchFile("text.exr", "not an image");
    for (const auto& [texture, cause] :
         {std::pair(R"("cut.png")", "cut.png: this image cannot be read"),
          {R"("text.exr")", "text.exr: this OpenEXR image cannot be read"},
          {R"({"layers": ["four.png", "one.png"]})", "one.png: this image must be one of 2 that are 2 by 2"},
          {R"({"file": "one.png", "wrap": "around"})", "must be one of repeat, mirror, clamp, border"},
          {R"({"file": "one.png", "mips": 2})", "cannot take this 'mips'"}}) {
        try {
            stepper::readValues(scratchFile("values.json", concat(R"({"image": )", texture, '}')));
            ADD_FAILURE() << texture;
        } catch (const UserError& refusal) {
            EXPECT_THAT(refusal.error.message, HasSubstr(cause));
        }
    }
}

} // namespace
} // namespace passlens::test
