#include "core/source/lines.h"
#include "core/source/outline.h"
#include "tests/support/environment.h"

namespace passlens::test {
namespace {

using namespace testing;

SourceFile file(std::string path, std::string text = {}) {
    const auto origin = text.empty() ? SourceFile::Origin::Missing : SourceFile::Origin::Embedded;
    return {std::move(path), std::move(text), origin};
}

TEST(Lines, EveryLineEndCounts) {
    EXPECT_THAT(splitLines("a\r\nb\rc\n"), ElementsAre("a", "b", "c", ""));
    EXPECT_TRUE(sameText("\xEF\xBB\xBFx\r\ny\r\n", "x\ny"));
    EXPECT_FALSE(sameText("x\n\ny", "x\ny"));
}

TEST(Lines, RebuildsTheFilesThatDirectivesName) {
    std::vector files{
        file("all.hlsl", "#line 3 \"lib\\\\a.h\"\nthird\n#line 1 \"main.usf\"\nfirst\n#line 5 \"lib/a.h\"\nfifth"),
        file("lib/a.h"), file("main.usf")};
    rebuildRenumberedFiles(files);
    EXPECT_EQ(files[1].text, "\n\nthird\n\nfifth\n");
    EXPECT_EQ(files[1].origin, SourceFile::Origin::Rebuilt);
    EXPECT_EQ(files[2].text, "first\n");
    EXPECT_THAT(files[0].unrenumberedText, StartsWith("#line 3"));
}

TEST(Lines, OldGlslNumbersTheDirectiveItself) {
    std::vector files{file("a.frag", "#version 140\n#line 2\nthird")};
    rebuildRenumberedFiles(files);
    EXPECT_EQ(splitLines(files[0].text)[2], "third");
}

TEST(Outline, FindsFunctionsAmongEverythingElse) {
    const SourceOutline outline(R"(cbuffer C : register(b0) { float k; };
static const float2 kTable[] = { float2(0, 1), float2(1, 0) };
struct S { float get() { return 1; } }; // void no() {
[numthreads(1, 1, 1)]
void main(int p[2] = { 1, 2 })
#if A
{ if (k) {
#else
{ if (!k) {
#endif
/* } */ } }
float last() : SV_Target { return 0; })");
    ASSERT_THAT(outline.functions(),
                ElementsAre(Field(&SourceFunction::name, "get"), Field(&SourceFunction::name, "main"),
                            Field(&SourceFunction::name, "last")));
    EXPECT_EQ(outline.functions()[1].firstLine, 4U);
    EXPECT_EQ(outline.functions()[1].lastLine, 11U);
    EXPECT_EQ(outline.definition("S.get", 3), outline.functions().data());
    EXPECT_EQ(outline.definition("main", 12), nullptr);
}

} // namespace
} // namespace passlens::test
