#include "core/reduce/reducer.h"
#include "core/reduce/substance.h"
#include "core/reduce/termination.h"
#include "tests/support/modules.h"

namespace passlens::test {
namespace {

using namespace testing;
using namespace repro;

Inspection inspected(const std::string& text, const std::string& passes = {}) {
    return std::get<Inspection>(inspect({.input = scratchFile("a.ps.hlsl", text), .passes = passes}));
}

Endlessness signsOf(std::string_view loop) {
    return endlessnessOf(
        inspected(concat("float4 main(float c : C) : SV_Target { float sum = c; ", loop, " return sum; }\n"), "none"),
        {});
}

TEST(Substance, IsOfOneVariableAndPiece) {
    const std::string shader = readSource(dataPath("reduce/drift.hlsl"));
    const Inspection whole = inspected(shader);
    const auto warning = std::ranges::find(whole.trace.findings, Severity::Warning, &Finding::severity);
    ASSERT_NE(warning, whole.trace.findings.end());
    const Substance substance(whole, *warning);
    const auto isKeptBy = [&](const std::string& text) {
        const Inspection other = inspected(text);
        EXPECT_THAT(found(other.trace, "variable-dropped"), Contains(Field(&Finding::severity, Severity::Warning)));
        return substance.findIn(other, [](std::string_view name) { return std::string(name); }) != kNone;
    };
    EXPECT_TRUE(isKeptBy(replaced(shader, "c.xyz * 3.0", "0")));
    std::string otherVariable = replaced(shader, "S s;", "S t;");
    while (contains(otherVariable, "s."))
        otherVariable = replaced(otherVariable, "s.", "t.");
    EXPECT_FALSE(isKeptBy(otherVariable));
    EXPECT_FALSE(isKeptBy(replaced(shader, "s.a *= c.w", "s.b *= c.w")));
}

TEST(Endlessness, SeesEachWayInWhichACutCanBreakALoop) {
    const Endlessness sound = signsOf("for (int i = 0; i < 4; ++i) sum += i;");
    EXPECT_FALSE(sound.exceeds({}));
    EXPECT_FALSE(signsOf("for (int i = 0;; ++i) { if (i > 3) break; }").exceeds(sound));
    for (const char* loop : {"for (int i = 0; i < 4;) sum += i;", "for (int i = 0;; ++i) sum += i;",
                             "for (int i = 0; i < 4; i += 0) sum += i;", "while (c > 1e30) sum += 1;",
                             "for (int i = 0; i < 4; ++i) while (c > 1e30) sum += 1;"})
        EXPECT_TRUE(signsOf(loop).exceeds(sound)) << loop;
}

TEST(Endlessness, NoReductionMakesAnEndlessLoop) {
    // The finding needs the loop, and would hold as well if the loop never ended.
    const std::string shader = scratchFile("a.ps.hlsl", R"(float4 main(float4 c : C) : SV_Target
{
    float4 sum = 0;
    for (int i = 0; i < 4; ++i)
        sum += c * i;
    return sum;
}
)");
    const Reduction reduction = reduce({.input = shader}, {.check = "location-changed"}, {}, [](const Progress&) {});
    EXPECT_THAT(reduction.smallest.text, HasSubstr("for ("));
    EXPECT_LT(reduction.smallest.text.size(), readBytes(shader).size());
    EXPECT_FALSE(endlessnessOf(reduction.inspection, {}).exceeds({})) << reduction.smallest.text;
}

} // namespace
} // namespace passlens::test
