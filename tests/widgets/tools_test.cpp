#include "core/inputs/saved_trace.h"
#include "tests/widgets/window_fixture.h"

#include <QTreeWidget>

namespace passlens::test {
namespace {

using namespace testing;

TEST(ClosingTheWindow, InTheMiddleOfAJobLeavesNoProcess) {
    const std::string pidFile = scratchPath("pid");
    {
        ui::MainWindow window;
        window.show();
        window.open({.input = dataPath("hlsl/texture_param.ps.hlsl"),
                     .spirvOpt = optimiserThatEndsWith(concat("echo $$ >'", pidFile, "'; exec sleep 100"))});
        ASSERT_TRUE(QTest::qWaitFor(
            [&] { return window.workspace().isOpen() && isFile(pidFile) && !readBytes(pidFile).empty(); },
            kPatienceMilliseconds));
        window.close();
    }
    EXPECT_TRUE(hasEnded(pidFile));
}

TEST_F(Window, ComparesTwoModulesAsBeforeAndAfter) {
    open(dataPath("spirv/texture_param.glslang.spv"));
    window.compareWith({dataPath("spirv/texture_param.glslang.opt-2025.1.spv"), {}, {}});
    waitForJob();
    EXPECT_THAT(rows("Passes"), ElementsAre(HasSubstr("texture_param.glslang.spv"), HasSubstr("opt-2025.1.spv")));
    EXPECT_THAT(rows("Findings"), Contains(HasSubstr("came: parameter 'map'")));
    EXPECT_EQ(window.workspace().selection().stageIndex, 1);
}

TEST_F(Window, AComparisonOfTwoFormatsPairsTheirCodeVariablesAndSteps) {
    open(dataPath("dxil/nested_inline.O3.dxil"));
    window.compareWith({dataPath("spirv/nested_inline.dxc-O3.spv"), {}, {}});
    waitForJob();
    const Trace& trace = window.workspace().trace();
    const auto halfway = std::ranges::find(trace.variables, "halfway", &VariableHistory::name);
    ASSERT_NE(halfway, trace.variables.end());
    EXPECT_THAT(halfway->coverage, ElementsAre(Gt(0), Gt(0)));

    const StagePair& pair = window.workspace().pair();
    const auto pairsLine11 = [&](const Row& row) {
        return std::ranges::all_of(kSides, [&](Side side) {
            const Index at = row.instructions[side];
            return at != kNone && pair.side(side)->snapshot.instructions[at].isExecutable() &&
                   pair.side(side)->snapshot.instructions[at].location.at.line == 11;
        });
    };
    const auto row = std::ranges::find_if(pair.rows(), pairsLine11);
    ASSERT_NE(row, pair.rows().end());
    window.workspace().selectRow(static_cast<Index>(row - pair.rows().begin()));
    EXPECT_THAT(rows("Variables"), Contains(StartsWith("halfway|")).Times(1));
    EXPECT_THAT(rows("Variables"), Contains("surface|Surface|in pieces|in pieces"));

    std::array<std::set<Hash>, 2> paths; // The debugger pairs its steps by these.
    for (const Side side : kSides)
        for (const CallPath& path : pair.side(side)->calls.paths())
            paths[side].insert(path.id);
    EXPECT_THAT(paths[After], IsSupersetOf(paths[Before]));
}

TEST_F(Window, OpensAFolderAsASortableBatchWhoseRowsOpen) {
    scratchFile("tree/a.spv", readBytes(dataPath("spirv/texture_param.glslang.spv")));
    scratchFile("tree/b.ll", readBytes(dataPath("llvm/bad_clone.ll")));
    scratchFile("tree/c.spv", "");
    open(scratchPath("tree"));
    waitUntil([this] { return contains(label("Batch status"), "3 of 3 done"); });
    EXPECT_THAT(rows("Batch results"),
                UnorderedElementsAre(StartsWith("b.ll|1|"), StartsWith("a.spv|0|"), HasSubstr("Not read")));
    EXPECT_THAT(rows("Batch results").front(), StartsWith("b.ll"));
    EXPECT_THAT(rows("Batch causes"), IsSupersetOf({HasSubstr("foreign-scope, present before any pass, in 1 shader"),
                                                    HasSubstr("What to do: ")}));
    child<QTreeWidget>("Batch results")->sortByColumn(0, Qt::AscendingOrder);
    EXPECT_THAT(rows("Batch results").front(), StartsWith("a.spv"));
    click("Batch results", "b.ll");
    QTest::keyClick(tree("Batch results"), Qt::Key_Return);
    EXPECT_THAT(rows("Batch results"), SizeIs(3));
    waitForJob();
    EXPECT_THAT(rows("Findings"), Contains(HasSubstr("share one description")));
}

TEST_F(Window, CutsTheSelectedFindingDownAndOpensTheBundleAtIt) {
    open(dataPath("llvm/bad_clone.ll"));
    press("Ctrl+B");
    child<QLineEdit>("Bundle folder")->setText(QString::fromStdString(scratchPath("bundle")));
    child<QAbstractButton>("Anonymize")->click();
    QTest::keyClick(child<QLineEdit>("Bundle folder"), Qt::Key_Return);
    waitUntil([this] { return child<QAbstractButton>("Open the bundle")->isEnabled(); });
    EXPECT_TRUE(isFile(concat(scratchPath("bundle/"), kBundleTrace)));
    child<QAbstractButton>("Open the bundle")->click();
    waitForJob();
    EXPECT_THAT(currentRow("Findings"), HasSubstr("the functions 'n1' and"));
}

} // namespace
} // namespace passlens::test
