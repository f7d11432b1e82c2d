#include "core/analysis/variable_view.h"
#include "tests/support/modules.h"

#include <random>
#include <set>

namespace passlens::test {
namespace {

using namespace testing;

/// Where `path`, such as {"hit", ".uv"}, is just before an instruction.
std::string whereIs(const std::vector<std::string>& path, std::string_view instruction, const std::string& assembly) {
    const Inspection inspection = inspectStages({assembly});
    const StagePair pair(nullptr, inspection.analyses[0], true, false);
    std::vector<VariableNode> nodes =
        variablesAt(pair, {kNone, instructionAt(pair.side(After)->snapshot, instruction)}).at(0).variables;
    std::string location;
    for (const std::string& name : path) {
        const auto node = std::ranges::find(nodes, name, &VariableNode::name);
        if (node == nodes.end())
            return "out of scope";
        location = node->location[After];
        nodes = std::vector(node->parts);
    }
    return location;
}

TEST(Locations, FollowRecordsPieceByPiece) {
    const std::string text = shader(R"(
        Scope %d_main
        %1 = OpCompositeConstruct %float2 %one %one
        Value %hit %1 1
        Value %hit %half 0
        %2 = OpFMul %float %one %one
        Value %hit %undefined 1 0
        %3 = OpFMul %float %2 %2)");
    EXPECT_EQ(whereIs({"hit"}, "%1 ", text), "not yet set");
    EXPECT_EQ(whereIs({"hit", ".depth"}, "%2 ", text), "constant 0.5");
    EXPECT_EQ(whereIs({"hit", ".uv"}, "%2 ", text), "%1");
    EXPECT_EQ(whereIs({"hit", ".uv", ".x"}, "%3 ", text), "optimised out");
    EXPECT_EQ(whereIs({"hit", ".uv", ".y"}, "%3 ", text), "%1 .y");
    EXPECT_EQ(whereIs({"hit"}, "%3 ", text), "2 of 3 located");
    EXPECT_EQ(whereIs({"x"}, "%3 ", text), "no record");
    EXPECT_EQ(whereIs({"inner"}, "%3 ", text), "out of scope");
}

TEST(Locations, MemoryIsNotSetUntilItIsWritten) {
    const std::string text = shader(R"(
        %slot = OpVariable %p_float2 Function
        Scope %d_main
        Declare %pair %slot
        %1 = OpAccessChain %p_float %slot %u1
        OpStore %1 %one
        %2 = OpFMul %float %one %one)");
    EXPECT_EQ(whereIs({"pair"}, "OpStore", text), "not yet set");
    EXPECT_EQ(whereIs({"pair", ".x"}, "%2 ", text), "not yet set");
    EXPECT_EQ(whereIs({"pair", ".y"}, "%2 ", text), "memory %slot .y");
}

/// Blocks that branch at random, some of them with a record of x.
std::string randomFlow(std::mt19937& random, std::uint32_t blocks) {
    std::string body = "OpBranch %b0\n";
    for (std::uint32_t block = 0; block < blocks; ++block) {
        body += concat("%b", block, " = OpLabel\nScope %d_main\n%v", block, " = OpFMul %float %one %one\n");
        if (random() % 3 == 0)
            body += concat("Value %x %v", block, '\n');
        body += concat("OpBranchConditional %yes %b", random() % (blocks + 1), " %b",
                       random() % 2 == 0 ? block + 1 : random() % (blocks + 1), '\n');
    }
    return shader(concat(body, "%b", blocks, " = OpLabel"));
}

/// For each block, the records that can be the last to have run on entering it, by walking every path.
std::vector<std::set<Index>> reachingRecords(const Snapshot& snapshot, Index avoided = kNone) {
    std::vector<std::set<Index>> reaching(snapshot.blocks.size());
    std::vector<std::pair<Index, Index>> pending{{0, kNone}};
    while (!pending.empty()) {
        auto [block, record] = pending.back();
        pending.pop_back();
        if (block == avoided || !reaching[block].insert(record).second)
            continue;
        for (Index index = snapshot.blocks[block].begin; index < snapshot.blocks[block].end; ++index)
            if (snapshot.instructions[index].role == Instruction::Role::Record)
                record = snapshot.instructions[index].detail;
        for (const Index next : snapshot.blocks[block].successors)
            pending.emplace_back(next, record);
    }
    return reaching;
}

TEST(Locations, AgreeWithWalkingEveryPath) {
    std::mt19937 random(3);
    for (int round = 0; round < 200; ++round) {
        const StageAnalysis stage(snapshotOf(randomFlow(random, 2 + (random() % 9)), false), nullptr);
        const auto reaching = reachingRecords(stage.snapshot);
        for (Index block = 1; block + 1 < count(reaching) && !stage.snapshot.records.empty(); ++block) {
            std::set<Index> records = reaching[block];
            const bool maybeUnset = records.erase(kNone) > 0;
            const PieceState state = stage.variables.instances[stage.variables.ofRecord[0]].slots[0].at(
                stage.snapshot.blocks[block].begin + 1);
            ASSERT_EQ(state.located(), !records.empty()) << "round " << round;
            if (records.empty())
                continue;
            EXPECT_TRUE(records.contains(state.record));
            EXPECT_EQ(state.dependsOnPath, records.size() > 1);
            EXPECT_EQ(state.somePathsOnly, maybeUnset);
        }
    }
}

/// What `rowShowing` promises, by asking at every row.
Index rowShowingByAsking(const StagePair& pair, Hash variable) {
    std::vector<std::tuple<bool, Liveness, Liveness>> shown;
    for (const Row& row : pair.rows()) {
        std::array liveness{Liveness::OutOfScope, Liveness::OutOfScope};
        for (const Side side : kSides)
            if (const StageAnalysis& stage = *pair.side(side);
                row.instructions[side] != kNone && stage.snapshot.instructions[row.instructions[side]].isExecutable())
                liveness[side] = livenessAt(stage, stage.findInstance(variable), row.instructions[side]);
        if (row.instructions[After] != kNone && liveness[Before] > Liveness::Missing &&
            liveness[After] < liveness[Before])
            return count(shown);
        shown.emplace_back(false, liveness[After], liveness[Before]);
    }
    return static_cast<Index>(std::ranges::max_element(shown) - shown.begin());
}

TEST(Locations, TheRowThatShowsAVariableIsTheBestOfAll) {
    std::mt19937 random(5);
    for (int trial = 0; trial < 100; ++trial) {
        const auto before = std::make_shared<const StageAnalysis>(snapshotOf(randomFlow(random, 8), false), nullptr);
        const auto after =
            std::make_shared<const StageAnalysis>(snapshotOf(randomFlow(random, 8), false), before.get());
        const StagePair pair(before, after, true, false);
        const auto x = std::ranges::find(after->variables.instances, "x", [&](const Instance& instance) {
            return after->snapshot.variables[instance.variable].name;
        });
        const Hash id = after->instanceId(static_cast<Index>(x - after->variables.instances.begin()));
        ASSERT_EQ(rowShowing(pair, id), rowShowingByAsking(pair, id)) << "trial " << trial;
    }
}

TEST(ControlFlow, ADominatorIsOnEveryPath) {
    std::mt19937 random(4);
    for (int round = 0; round < 100; ++round) {
        const auto snapshot = snapshotOf(randomFlow(random, 2 + (random() % 9)), false);
        const ControlFlow flow(*snapshot);
        for (Index dominator = 0; dominator < count(snapshot->blocks); ++dominator) {
            const auto without = reachingRecords(*snapshot, dominator);
            for (Index block = 0; block < count(without) && flow.rank(dominator) != kNone; ++block)
                ASSERT_TRUE(flow.rank(block) == kNone || flow.dominates(dominator, block) == without[block].empty())
                    << "round " << round;
        }
    }
}

} // namespace
} // namespace passlens::test
