#include "tests/support/modules.h"

namespace passlens::test {
namespace {

using namespace testing;

using Fit = ResolvedPiece::Fit;

class Pieces : public Test {
protected:
    // struct Hit { float depth; /* 32 bits of padding */ float2 uv; }
    std::shared_ptr<const Snapshot> snapshot = snapshotOf(
        shader("", "%t_hits = TypeArray %t_hit 3\n%hits = LocalVariable \"hits\" %t_hits %src 0 0 %d_main 4"));
    const Types& types = snapshot->types;
    Index hit = std::ranges::find(snapshot->variables, "hit", &Variable::name)->type;
    Index hits = snapshot->variables.back().type;
};

TEST_F(Pieces, PathsAndBitsNameTheSameScalars) {
    EXPECT_EQ(resolvePiece(types, hit, {{1, 1}}).range, (ScalarRange{2, 1}));
    EXPECT_EQ(resolvePiece(types, hit, {{}, 96, 32}).range, (ScalarRange{2, 1}));
    EXPECT_EQ(pieceSuffix(types, hit, {2, 1}), ".uv.y");
    EXPECT_EQ(pieceSuffix(types, hits, {4, 2}), "[1].uv");
    EXPECT_EQ(pieceSuffix(types, hits, {0, 6}), "[0..1]");
    EXPECT_EQ(typeName(types, hits), "Hit[3]");
}

TEST_F(Pieces, SaysWhatDoesNotFit) {
    EXPECT_EQ(resolvePiece(types, hit, {{2}}).fit, Fit::Outside);
    EXPECT_EQ(resolvePiece(types, hit, {{0, 1}}).fit, Fit::Outside);
    EXPECT_EQ(resolvePiece(types, hit, {{}, 112, 32}).fit, Fit::Outside);
    EXPECT_EQ(resolvePiece(types, hit, {{}, 32, 32}).fit, Fit::Padding);
    EXPECT_EQ(resolvePiece(types, hits, {{kDynamicIndex, 1}}).fit, Fit::Unknown);
}

TEST_F(Pieces, PartsTileTheirWhole) {
    for (Index type = 0; type < count(types); ++type) {
        std::int64_t next = 0;
        for (std::int64_t position = 0; position < partCount(types, type); ++position) {
            const Part part = partOf(types, type, position);
            EXPECT_EQ(std::exchange(next, part.range.end()), part.range.first);
            EXPECT_EQ(pieceSuffix(types, type, part.range), part.suffix);
        }
        EXPECT_EQ(std::max<std::int64_t>(next, 1), types[type].scalars);
    }
}

} // namespace
} // namespace passlens::test
