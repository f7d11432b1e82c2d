#include "core/reduce/anonymize.h"
#include "tests/support/environment.h"

#include <random>

namespace passlens::test {
namespace {

using namespace repro;

TEST(Shrink, LeavesExactlyTheLinesThatAreNeeded) {
    for (unsigned seed = 0; seed < 50; ++seed) {
        std::mt19937 random(seed);
        std::string text;
        std::vector<std::string> needed;
        for (int line = 0, lines = 1 + static_cast<int>(random() % 60); line < lines; ++line) {
            text += concat('<', line, ">\n");
            if (random() % 8 == 0)
                needed.push_back(concat('<', line, ">\n"));
        }
        shrink(text, lineCuts, [&](const std::string& candidate) {
            return std::ranges::all_of(needed, [&](const std::string& line) { return contains(candidate, line); })
                       ? Verdict::Keeps
                       : Verdict::Loses;
        });
        EXPECT_EQ(text, join(needed, "")) << "seed " << seed;
    }
}

TEST(SourceCuts, StayInsideAnyDamagedSource) {
    const std::string whole = readSource(examplePath("control_flow.cs.hlsl"));
    for (unsigned seed = 0; seed < 60; ++seed) {
        std::mt19937 random(seed);
        std::string text = whole;
        for (int damage = 0; damage < 6; ++damage)
            text.erase(random() % text.size(), random() % 20);
        for (const CutFinder& find : sourceCuts("main"))
            for (const Cut& cut : find(text))
                for (const Splice& splice : cut)
                    ASSERT_TRUE(splice.begin <= splice.end && splice.end <= text.size()) << "seed " << seed;
    }
}

/// For a compiler that misses no word.
std::string renamed(const std::string& source) {
    std::string last;
    Anonymizer().renameSource({{}, source}, [&last](const Case& candidate) {
        last = candidate.text;
        return TrialResult::Keeps;
    });
    return last;
}

TEST(Anonymizer, KeepsTheLanguagesWordsThoughTheCompilerWouldNotMissThem) {
    EXPECT_EQ(renamed("float4 a : SV_Target1; b : SV_Secret : register(t0); [loop] c[loop].xy;"),
              "float4 n1 : SV_Target1; n2 : n3 : register(t0); [loop] n4[n5].xy;");
}

TEST(Anonymizer, EmptiesStringsAndRenamesTheFileOfALineDirective) {
    EXPECT_EQ(renamed("#line 3 \"/a/1234/b.usf\"\nline(\"x // \\\" y\");\n"), "#line 3 \"n1\"\nn2(\"\");\n");
}

} // namespace
} // namespace passlens::test
