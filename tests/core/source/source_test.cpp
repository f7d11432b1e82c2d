#include "core/source/lines.h"
#include "core/source/syntax_tree.h"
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

} // namespace
} // namespace passlens::test
