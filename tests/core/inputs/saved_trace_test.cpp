#include "tests/support/environment.h"
#include "tests/support/runs.h"

namespace passlens::test {
namespace {

using namespace testing;

/// Saved traces hold these, so a change needs a migration.
TEST(Hashes, AreTheSameOnEverySystem) {
    EXPECT_EQ(hashOfText(""), 0U);
    EXPECT_EQ(hashOfText("fetchAlbedo"), mix(mix(11, 0x626c416863746566), 0x6f6465));
}

TEST(SavedTrace, AFindingOfVersion1StillLeadsToItsVariable) {
    const Trace trace = traceOf(dataPath("traces/version1.passlens"));
    const Finding& finding = trace.findings.at(trace.openingFinding);
    EXPECT_THAT(trace.variables,
                Contains(AllOf(Field(&VariableHistory::id, finding.variableId), Field(&VariableHistory::name, "n2"))));
}

} // namespace
} // namespace passlens::test
