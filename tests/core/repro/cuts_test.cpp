#include "core/repro/anonymize.h"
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

TEST(Anonymizer, KeepsSystemValuesThoughTheCompilerWouldNotMissThem) {
    std::string source = "float4 main(float4 secret : SV_POSITION, float b : SV_Secret) : SV_Target1;";
    Anonymizer(source).renameInSource(source, [](const std::string& /*text*/) { return Verdict::Keeps; });
    EXPECT_THAT(source,
                testing::MatchesRegex(R"(float4 main\(float4 n. : SV_POSITION, float n. : n.\) : SV_Target1;)"));
}

TEST(Anonymizer, DropsCommentsAndStringsAndKeepsLines) {
    EXPECT_EQ(Anonymizer::withoutProse("a; // one\nb; /* two\n*/ c(\"x // \\\" y\");\n"), "a; \nb;  \n c(\"\");\n");
}

} // namespace
} // namespace passlens::test
