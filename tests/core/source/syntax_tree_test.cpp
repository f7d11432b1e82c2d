#include "core/source/syntax_tree.h"

#include "core/driver/pipeline.h"
#include "core/source/expectations.h"
#include "tests/support/environment.h"

#include <random>

namespace passlens::test {
namespace {

using namespace testing;

std::unique_ptr<SyntaxTree> treeOf(const std::vector<std::pair<std::string, std::string>>& files,
                                   bool hasAllDefines = true, const std::vector<std::string>& defines = {}) {
    TranslationUnit unit{.defines = defines, .hasAllDefines = hasAllDefines};
    for (const auto& [path, text] : files)
        unit.files.push_back({path, std::make_shared<const LexedFile>(text)});
    return std::make_unique<SyntaxTree>(std::move(unit));
}

/// "local float x @3", with a question mark if it is uncertain.
std::vector<std::string> declarationsOf(const SyntaxTree& tree) {
    constexpr std::array kKinds{"namespace", "struct", "buffer",    "alias", "function",
                                "global",    "member", "parameter", "local"};
    std::vector<std::string> all;
    all.reserve(tree.declarations.size());
    for (const Declaration& each : tree.declarations)
        all.push_back(concat(kKinds.at(static_cast<std::size_t>(each.kind)), ' ', each.type,
                             each.type.empty() ? "" : " ", tree.qualifiedName(each), " @", tree.positionOf(each).line,
                             each.isUncertain ? "?" : ""));
    return all;
}

std::string tokensOf(const SyntaxTree& tree) {
    std::string text;
    for (const Token& token : tree.text.tokens)
        text += concat(token.text, ' ');
    return text;
}

TEST(SyntaxTree, FindsHlslsDeclarations) {
    const auto tree = treeOf({{"a.hlsl", R"(cbuffer C : register(b0) { float k : packoffset(c0); };
static const float2 kTable[] = { float2(0, 1), float2(1, 0) }, other;
namespace Near { struct S : Base { uint bits : 3; float get() { return 1; } }; } // void no() {
template <typename T> T twice(T v) { return v + v; }
[numthreads(1, 1, 1)]
void main(StructuredBuffer<vector<float, 2>> b, int p[2] = { 1, 2 })
{ for (int i = 0; i < 2; ++i) { /* } */ Near::S s; } }
float last() : SV_Target { return 0; })"}});
    EXPECT_THAT(declarationsOf(*tree),
                ElementsAre("buffer C @1", "member float k @1", "global float2 kTable @2", "global float2 other @2",
                            "namespace Near @3", "struct Near::S @3", "member uint Near::S::bits @3",
                            "function float Near::S::get @3", "function T twice @4", "parameter T v @4",
                            "function void main @6", "parameter StructuredBuffer b @6", "parameter int p @6",
                            "local int i @7", "local S s @7", "function float last @8"));
    EXPECT_THAT(tree->skipped, IsEmpty());
    EXPECT_TRUE(tree->declarations[6].isBitField);
    EXPECT_EQ(tree->declarations[14].typeDeclaration, 5);
    EXPECT_EQ(tree->declarations[15].semantic, "SV_Target");
    EXPECT_EQ(tree->definition("S.get", {0, 3}), &tree->declarations[7]);
    EXPECT_EQ(tree->functionAt({0, 5}), &tree->declarations[10]);
    EXPECT_EQ(tree->definition("main", {0, 8}), nullptr);
}

TEST(SyntaxTree, FindsGlslsAndSlangsDeclarations) {
    const auto glsl = treeOf({{"a.frag", R"(#version 450
precision highp float; layout(early_fragment_tests) in;
layout(std430, binding = 0) readonly buffer Sink { vec4 rows[]; } sink;
uniform Loose { float gain; };
void main() { float[2] pair = float[](1, 2); })"}});
    EXPECT_THAT(declarationsOf(*glsl),
                ElementsAre("buffer Sink @3", "member vec4 rows @3", "global Sink sink @3", "buffer Loose @4",
                            "member float gain @4", "function void main @5", "local float pair @5"));
    EXPECT_THAT(glsl->declarations.back().lengths, ElementsAre(2));
    const auto slang = treeOf({{"a.slang", R"(import lights;
interface ILight { float3 shade(); }
struct Sun : ILight { float3 hue; __init(float3 h) { hue = h; } }
float3 sum<T : ILight>(T light) { let hue = light.shade(); var twice : float3 = hue * 2; return twice; })"}});
    EXPECT_THAT(declarationsOf(*slang),
                IsSupersetOf({"member float3 Sun::hue @3", "parameter float3 h @3", "function float3 sum @4",
                              "local let hue @4", "local var twice @4"}));
    EXPECT_THAT(slang->skipped, IsEmpty());
}

TEST(SyntaxTree, ANameMeansItsInnermostDeclaration) {
    const auto tree = treeOf({{"a.hlsl", R"(namespace A { static float x; }
static float x;
void f() {
    x = 1;
    { float x = 2;
      x += A::x; }
    s.x = x;
})"}});
    std::vector<std::string> uses;
    for (const Use& use : tree->uses)
        uses.push_back(concat(tree->text.tokens[use.token].at.line, "rau"[static_cast<int>(use.kind)],
                              tree->positionOf(tree->declarations[use.declaration]).line));
    EXPECT_THAT(uses, ElementsAre("4a2", "6u5", "6r1", "7r2"));
}

TEST(SyntaxTree, FollowsIncludesMacrosAndLineDirectives) {
    const auto tree = treeOf(
        {{"src/a.hlsl", "#include \"../lib/b.h\"\n#include <b.h>\nDECLARE(gain)\n#line 40 \"c.h\"\nREAL last;"},
         {"lib/b.h",
          "#ifndef __B__\r\n#define __B__\r\n#define DECLARE(n) \\\r\n  float n##_raw;\r\nint fromB;\r\n#endif"}},
        false, {"REAL=half"});
    EXPECT_THAT(declarationsOf(*tree),
                ElementsAre("global int fromB @5", "global float gain_raw @3", "global half last @40"));
    EXPECT_EQ(tree->unit.files[tree->positionOf(tree->declarations.back()).file].path, "c.h");
}

TEST(SyntaxTree, WhatRestsOnAnUnknownMacroIsUncertain) {
    const std::string text = "#if FAST\nint a;\n#else\nint b;\n#endif\n#if 0 && FAST\nint c;\n#endif\n#if "
                             "__SHADER_TARGET_MINOR > 2\nint d;\n#endif\n";
    EXPECT_THAT(declarationsOf(*treeOf({{"a", text}}, false)),
                ElementsAre("global int a @2?", "global int b @4?", "global int d @10?"));
    EXPECT_THAT(declarationsOf(*treeOf({{"a", text}})), ElementsAre("global int b @4", "global int d @10?"));
    EXPECT_THAT(declarationsOf(*treeOf({{"a", "#include \"gone.h\"\n" + text}})), Contains("global int b @5?"));
    // Two arms that each open a brace cannot both be read.
    EXPECT_THAT(declarationsOf(*treeOf(
                    {{"a", "void f()\n#if A\n{ if (k) {\n#else\n{ if (!k) {\n#endif\n} }\nint after;"}}, false)),
                ElementsAre("function void f @1", "global int after @8"));
}

TEST(SyntaxTree, WhatItCannotParseIsSkippedAndMarked) {
    const auto tree = treeOf({{"a", "void f() {\nEACH(i) { g(i); }\nint kept;\n}\n@ nonsense ;\nint after;"}});
    EXPECT_THAT(declarationsOf(*tree), ElementsAre("function void f @1", "local int kept @3", "global int after @6"));
    EXPECT_TRUE(tree->declarations.front().hasGaps);
    EXPECT_THAT(tree->uncertainLines(), ElementsAre(Position{0, 2}, Position{0, 5}));
}

TEST(SyntaxTree, EndlessExpansionAndNestingAreCutShort) {
    std::string bomb = "#define M0 x x\n";
    for (int level = 1; level < 40; ++level)
        bomb += concat("#define M", level, " M", level - 1, " M", level - 1, '\n');
    EXPECT_TRUE(treeOf({{"a", bomb + "M39"}})->text.isCutShort);
    EXPECT_TRUE(treeOf({{"a", "#include \"a\"\n"}})->text.isCutShort);
    EXPECT_THAT(treeOf({{"a", "void f() " + std::string(5000, '{') + std::string(5000, '}')}})->skipped,
                Not(IsEmpty()));
}

TEST(SyntaxTree, PreprocessesAsGlslangDoes) {
    std::mt19937 random(13);
    const auto pick = [&](std::initializer_list<const char*> choices) {
        return std::string(choices.begin()[random() % choices.size()]);
    };
    const auto term = [&] {
        return pick({"A", "B", "2", "0", "defined(A)", "defined C", "!B", "(A + 1)", "-1", "PLUS(A, 1)"});
    };
    std::string text =
        "#define PLUS(a, b) (a + b)\n#define JOIN(a, b) a##b\n#define SELF SELF + 1\n#define CALL(f) f(A, B)\n";
    for (int block = 0; block < 150; ++block)
        text += concat("#undef A\n#undef B\n#define A ", random() % 3, "\n#define B ", pick({"A", "1", "0"}), '\n',
                       pick({"#undef C\n", "#define C\n"}), "#if ", term(),
                       pick({" && ", " || ", " == ", " < ", " - ", " * "}), term(), '\n',
                       pick({"JOIN(x, 1)", "PLUS(PLUS(1, B), (u, v))", "CALL(PLUS)"}), ";\n", "#elif ", term(), '\n',
                       pick({"SELF", "PLUS", "A B"}), ";\n#else\nn", block, ";\n#endif\n");
    const std::string real =
        expandSource({.input = scratchFile("a.hlsl", text), .profile = "ps_6_0"}, ExpandSource::Form::Preprocessed)
            .content;
    EXPECT_EQ(tokensOf(*treeOf({{"a", text}})), tokensOf(*treeOf({{"b", real}})));
}

TEST(SyntaxTree, AnyTokensGiveRangesThatLieInsideTheText) {
    const std::vector<std::string> pieces{"{",          "}",
                                          "(",          ")",
                                          "[",          "]",
                                          "<",          ">",
                                          ";",          ",",
                                          "=",          ":",
                                          "::",         ".",
                                          "a",          "b",
                                          "1",          "float",
                                          "struct",     "namespace",
                                          "cbuffer",    "if",
                                          "else",       "for",
                                          "do",         "case",
                                          "template",   "operator",
                                          "typedef",    "const",
                                          "\n#if A\n",  "\n#else\n",
                                          "\n#endif\n", "\n#define a(b) b##\n",
                                          "\n"};
    std::mt19937 random(4);
    std::size_t declarations = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        std::string text = trial % 2 == 0 ? "void f() { " : "";
        for (std::size_t size = random() % 40; size > 0; --size)
            text += pieces[random() % pieces.size()] + ' ';
        const auto tree = treeOf({{"a", text + "}"}}, false);
        declarations += tree->declarations.size();
        for (const Declaration& each : tree->declarations)
            ASSERT_TRUE(each.tokens.holds(each.nameToken) && each.tokens.end <= count(tree->text.tokens)) << text;
        for (const Statement& each : tree->statements)
            ASSERT_LE(std::max(each.tokens.end, each.expression.end), count(tree->text.tokens)) << text;
    }
    EXPECT_GT(declarations, 1000U);
}

TEST(Expectations, AreReadFromComments) {
    const auto tree = treeOf({{"a", "a; // expect: hit.uv[1] >= -0.5f && n == (1, 2u)\n// expect: k != true\n\nb; // "
                                    "expect: nonsense\n#if 0\n// expect: no == 1\n#endif"}});
    std::vector<std::string> read;
    for (const Expectation& each : expectationsIn(*tree))
        read.push_back(concat(each.at.line, ':', each.name, each.sign, join(each.numbers, "|")));
    EXPECT_THAT(read, ElementsAre("1:hit.uv[1]>=-0.5", "1:n==1|2", "4:k!=true", "4:nonsense"));
}

} // namespace
} // namespace passlens::test
