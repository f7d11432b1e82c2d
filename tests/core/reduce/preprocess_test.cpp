#include "core/driver/driver.h"
#include "core/driver/pipeline.h"
#include "tests/support/environment.h"

namespace passlens::test {
namespace {

using namespace testing;

GeneratedFile preprocess(const Request& request) {
    return expandSource(request, ExpandSource::Form::Preprocessed);
}

TEST(Preprocess, PastesTokensAndFollowsIncludesAndDefines) {
    scratchFile("inc/names.h", "#define JOIN(a, b) a##b // remark\n");
    const GeneratedFile source = preprocess({.input = scratchFile("a.ps.hlsl", R"(#include "names.h"
#if LEVEL > 1
float4 main() : SV_Target { float JOIN(left, Right) = LEVEL; return leftRight; }
#else
skipped
#endif
)"),
                                             .includeFolders = {scratchPath("inc")},
                                             .defines = {"LEVEL=7"}});
    EXPECT_EQ(source.extension, "hlsl");
    EXPECT_THAT(source.content,
                AllOf(HasSubstr("float leftRight = 7;"), Not(ContainsRegex("JOIN|LEVEL|remark|skipped|#include"))));
}

TEST(Preprocess, GivesGlslThatCompilesAndKnowsTheCompilersOwnMacros) {
    scratchFile("output.glsl", "layout(location = 0) out vec4 o;\n");
    const GeneratedFile source = preprocess({.input = scratchFile("a.frag", R"(// remark
#version 450
#include "output.glsl"
#ifdef VULKAN
void main() { o = vec4(1); }
#endif
)")});
    EXPECT_THAT(source.content, AllOf(StartsWith("#version 450\n"), HasSubstr("void main()")));
    EXPECT_TRUE(std::holds_alternative<Inspection>(inspect({.input = scratchFile("b.frag", source.content)})));
}

TEST(Preprocess, AsksDxcWhenItIsTheCompiler) {
    const std::string dxc =
        scratchProgram("dxc", R"(for last; do :; done; [ "$1" = --version ] || echo "$*" >"$last")");
    const std::string shader = scratchFile("a.ps.hlsl", "float4 main() : SV_Target { return LEVEL; }\n");
    EXPECT_THAT(
        preprocess({.input = shader, .defines = {"LEVEL=7"}, .dxc = dxc}).content,
        AllOf(HasSubstr("-T ps_"), HasSubstr("-spirv"), HasSubstr("-D LEVEL=7"), HasSubstr(shader + " -P -Fi ")));
}

TEST(Preprocess, RefusesAnErrorAndAModule) {
    EXPECT_THROW(preprocess({.input = scratchFile("a.frag", "#version 450\n#error no\nvoid main() {}\n")}), UserError);
    EXPECT_THROW(preprocess({.input = dataPath("llvm/bad_clone.ll")}), UserError);
}

} // namespace
} // namespace passlens::test
