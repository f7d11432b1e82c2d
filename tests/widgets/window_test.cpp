#include "tests/widgets/window_fixture.h"

#include <QMenu>

namespace passlens::test {
namespace {

using namespace testing;

TEST_F(Window, AClickOnAnInstructionShowsItsLineChainAndVariables) {
    open(examplePath("nested_inline.ps.hlsl"));
    EXPECT_THAT(label("Tools"), HasSubstr("Compiled by glslang"));
    click("Passes", "redundancy-elimination");
    EXPECT_EQ(label("After title"), "After: 54 redundancy-elimination");
    click("After", "x2%", 1, 2); // The second copy of x * x; the first copy's result is used once before it.
    EXPECT_EQ(sourceLine(), "brdf.hlsli:9");
    EXPECT_THAT(rows("Inlined at"),
                ElementsAre("The same before and after", "pow5|9", "fresnel|15", "shade|12", "main|25"));
    EXPECT_THAT(rows("Variables"), IsSupersetOf({MatchesRegex(R"(x\|float\|%[0-9]+\|%[0-9]+)"),
                                                 MatchesRegex(R"(x2\|float\|not yet set\|not yet set)"),
                                                 MatchesRegex(R"(f0\|float3\|%[0-9]+\|✖ no record)")}));
    EXPECT_THAT(currentRow("Scopes"), StartsWith("block @9"));
    click("Inlined at", "main");
    EXPECT_EQ(sourceLine(), "nested_inline.ps.hlsl:25");
}

TEST_F(Window, TheBundledBugOpensAtItsFinding) {
    QTest::mouseClick(child<QAbstractButton>("texture_param.spirv-opt-2025.1.log"), Qt::LeftButton);
    waitForJob();
    click("Passes", "input");
    click("Findings", "'map'");
    EXPECT_THAT(currentRow("Passes"), HasSubstr("9  eliminate-local-single-store|✖1"));
    EXPECT_THAT(currentRow("After"), "map is %238");
    EXPECT_EQ(sourceLine(), "texture_param.ps.hlsl:13");
    EXPECT_EQ(source()->marksOf(13).finding, Severity::Error);
    EXPECT_THAT(rows("Inlined at"), ElementsAre("Before: 8 eliminate-local-single-block", "fetchAlbedo|6", "main|13",
                                                "After: 9 eliminate-local-single-store", "main|13"));
    EXPECT_THAT(currentRow("Variables"), AllOf(StartsWith("map|"), EndsWith("in wrong scope")));
    EXPECT_THAT(child<QTextBrowser>("Explanation")->toPlainText().toStdString(),
                AllOf(HasSubstr("A debugger"), HasSubstr("Before: fetchAlbedo, line 6. After: main, line 13.")));
}

TEST_F(Window, SourceLinesAndScopesSelectTheirInstructions) {
    open(dataPath("spirv/texture_param.dxc-O3.spv"));
    const QTextCursor line(source()->document()->findBlockByNumber(6));
    QTest::mouseClick(source()->viewport(), Qt::LeftButton, {}, source()->cursorRect(line).center());
    EXPECT_THAT(currentRow("After"), HasSubstr("OpLoad %linearSampler"));
    EXPECT_THAT(rows("Inlined at"), ElementsAre("fetchAlbedo|7:23", "main|13", "__dxc_setup (generated)|10"));
    click("Scopes", "block @11");
    EXPECT_EQ(sourceLine(), "texture_param.ps.hlsl:12");
}

TEST_F(Window, AVariableLeadsToThePassThatLostIt) {
    open(dataPath("logs/texture_param.spirv-opt-2025.4.log"));
    click("Passes", "input");
    auto* history = child<QTableView>("Variable history");
    reveal(history);
    int scaled = 0;
    while (scaled < history->model()->rowCount() &&
           history->model()->headerData(scaled, Qt::Vertical) != "scaled in main")
        ++scaled;
    click(history, history->model()->index(scaled, 0));
    EXPECT_THAT(currentRow("Variables"), StartsWith("scaled|float2"));
    EXPECT_THAT(label("Listing footer"), StartsWith("scaled:"));
    clickButton("Lost by");
    EXPECT_EQ(label("After title"), "After: 10 eliminate-dead-code-aggressive");
    EXPECT_EQ(currentRow("Variables"), "scaled|float2|%236|✖ not declared");
    EXPECT_EQ(history->currentIndex().data(), "▼ 0%");
}

TEST_F(Window, TheKeyboardWalksPassesChangesAndFindings) {
    open(examplePath("texture_param.spirv-opt-2025.1.log"));
    press("F8");
    EXPECT_EQ(currentRow("After"), "uv is %236");
    press("Shift+F6");
    EXPECT_EQ(label("After title"), "After: 8 eliminate-local-single-block");
    const Index firstChange = window.workspace().selection().row;
    press("F7");
    EXPECT_GT(window.workspace().selection().row, firstChange);
    press("Ctrl+F");
    QTest::keyClicks(child<QLineEdit>("Find text"), "OpImageSample");
    QTest::keyClick(child<QLineEdit>("Find text"), Qt::Key_Return);
    EXPECT_EQ(sourceLine(), "texture_param.ps.hlsl:7");
    child<QTableView>("After")->setFocus();
    press("Ctrl+C");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                HasSubstr("; fetchAlbedo texture_param.ps.hlsl:7 < main"));
    press("Ctrl+R");
    EXPECT_TRUE(find(child<QTableView>("After"), "DebugScope", 1).isValid());
    EXPECT_THAT(currentRow("After"), HasSubstr("OpImageSampleImplicitLod %v4float"));
}

TEST_F(Window, UnchangedPassesUnfoldAndFindingsFilter) {
    open(examplePath("texture_param.spirv-opt-2025.1.log"));
    click("Passes", "3 unchanged");
    EXPECT_THAT(rows("Passes"), Contains(HasSubstr("merge-return")));
    QTest::keyClicks(child<QLineEdit>("Finding filter"), "'input'");
    EXPECT_THAT(rows("Findings"), ElementsAre(HasSubstr("'input'")));
}

TEST_F(Window, BadInputKeepsWhatWasOpen) {
    open(dataPath("hlsl/texture_param.ps.hlsl"));
    const std::vector<std::string> passes = rows("Passes");
    open(scratchFile("<b>empty.spv", ""));
    EXPECT_THAT(label("Error"), HasSubstr("<b>empty.spv: the file is empty"));
    EXPECT_EQ(child<QLabel>("Error")->textFormat(), Qt::PlainText);
    for (const auto& [choice, words] :
         {std::pair("Passes choice", "unknown pass 'nonsense'"), {"Entry choice", "no entry point 'nonsense'"}}) {
        child<QComboBox>(choice)->setEditText("nonsense");
        QTest::keyClick(child<QComboBox>(choice)->lineEdit(), Qt::Key_Return);
        waitForJob();
        EXPECT_THAT(label("Error"), HasSubstr(words));
        EXPECT_EQ(rows("Passes"), passes);
    }
}

TEST_F(Window, ACompileErrorLinksToItsLineAndASaveMendsIt) {
    scratchFile("k.h", "\nstatic float k = oops;\n");
    open(scratchFile("a.ps.hlsl", "#include \"k.h\"\nfloat4 main() : SV_Target { return k; }"));
    EXPECT_THAT(child<QListWidget>("Compile errors")->item(0)->text().toStdString(), HasSubstr("k.h:2"));
    EXPECT_EQ(sourceLine(), "k.h:2");
    scratchFile("k.h", "\nstatic float k = 0.25;\n");
    waitUntil([this] { return window.workspace().isOpen() && !window.isBusy(); });
    EXPECT_FALSE(child<QLabel>("Error")->isVisible());
    click("Passes", "inline");
    ASSERT_THAT(label("After title"), HasSubstr("inline"));
    scratchFile("k.h", "\nstatic float k = 0.125;\n");
    waitUntil([this] {
        return contains(window.workspace().trace().stages[0].snapshot->module.listing, "0.125") && !window.isBusy();
    });
    EXPECT_THAT(label("After title"), HasSubstr("inline"));
}

TEST_F(Window, RepairingAndConvertingDoNotRunTheCompilerAgain) {
    window.open({.input = dataPath("hlsl/texture_param.ps.hlsl"), .dxc = recordedDxc()});
    waitForJob();
    const std::string runs = readBytes(scratchPath("dxc-arguments"));
    const std::size_t stages = window.workspace().trace().stages.size();
    const auto passesAddedBy = [&](const char* choice) {
        for (QAction* action : child<QMenu>("Convert")->actions())
            if (action->text().contains(choice))
                action->trigger();
        waitForJob();
        std::vector<std::string> passes;
        for (const Stage& stage : std::span(window.workspace().trace().stages).subspan(stages))
            passes.push_back(stage.pass);
        return passes;
    };
    EXPECT_THAT(passesAddedBy("Repair"), ElementsAre("repair"));
    EXPECT_THAT(passesAddedBy("OpLine"), ElementsAre("repair", "to-opline"));
    EXPECT_THAT(passesAddedBy("Repair"), ElementsAre("to-opline"));
    EXPECT_EQ(readBytes(scratchPath("dxc-arguments")), runs);
}

TEST_F(Window, StagesShowAsTheyArriveAndCancelKeepsThem) {
    window.open({.input = dataPath("hlsl/texture_param.ps.hlsl"), .spirvOpt = optimiserThatEndsWith("sleep 100")});
    waitUntil([this] { return window.workspace().isOpen() && window.workspace().trace().stages.back().number == 4; });
    EXPECT_TRUE(window.isBusy());
    EXPECT_EQ(label("After title"), "Stage 0 input");
    child<QAction>("Cancel")->trigger();
    waitForJob();
    EXPECT_THAT(label("Remarks"), StartsWith("Cancelled"));
    EXPECT_THAT(rows("Passes"), Contains(HasSubstr("inline")));
}

TEST_F(Window, ADroppedModuleIsOneClickFromItsPasses) {
    QMimeData dropped;
    dropped.setUrls({QUrl::fromLocalFile(QString::fromStdString(dataPath("spirv/texture_param.glslang.spv")))});
    QDragEnterEvent enter({}, Qt::CopyAction, &dropped, {}, {});
    QDropEvent drop({}, Qt::CopyAction, &dropped, {}, {});
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &drop);
    waitForJob();
    EXPECT_THAT(rows("Passes"), SizeIs(1));
    QTest::mouseClick(child<QAbstractButton>("Recompile"), Qt::LeftButton);
    waitForJob();
    EXPECT_THAT(label("Remarks"), HasSubstr("matches the loaded code"));
    EXPECT_THAT(rows("Passes"), Contains(HasSubstr("inline")));
}

TEST_F(Window, DxilHasTheSamePanels) {
    open(dataPath("dxil/aggregates.O3.dxil"));
    click("After", "StoreOutput TEXCOORD0.x", 1);
    EXPECT_EQ(sourceLine(), "aggregates.vs.hlsl:27");
    EXPECT_THAT(rows("Variables"), IsSupersetOf({".x|float|memory %corners.0[2]", ".y|float|memory %corners.1[0]"}));
    EXPECT_THAT(rows("Variables"), Contains(StartsWith("totalWeight|float|%")).Times(1));
    press("Ctrl+R");
    EXPECT_THAT(currentRow("After"), HasSubstr("@dx.op.storeOutput"));
}

TEST_F(Window, AsksForAMissingPdbAndOutlivesBrokenBitcode) {
    open(scratchFile("alone.cso", readBytes(dataPath("dxil/split/by_name.dxil"))));
    EXPECT_EQ(label("Verdict"), "No locals: the PDB is missing.");
    EXPECT_TRUE(child<QAbstractButton>("Find the PDB")->isVisible());
    open(scratchFile("cut.bc", readBytes(dataPath("dxil/replay/000-input.bc")).substr(0, 2000)));
    EXPECT_THAT(label("Error"), HasSubstr("cut.bc: "));
    open(dataPath("dxil/split/slim.pdb"));
    EXPECT_THAT(source()->toPlainText().toStdString(), HasSubstr("main("));
    EXPECT_TRUE(child<QAbstractButton>("Recompile")->isVisible());
}

TEST_F(Window, ThemeZoomAndRecentFilesAreRemembered) {
    open(dataPath("spirv/texture_param.glslang.spv"));
    const int size = source()->font().pointSize();
    child<QAction>("Dark theme")->trigger();
    child<QAction>("Zoom in")->trigger();
    window.close();
    QApplication::setPalette(QPalette(Qt::white));
    const ui::MainWindow second;
    EXPECT_LT(QApplication::palette().base().color().lightness(), 100);
    EXPECT_EQ(second.findChild<QTableView*>("After")->font().pointSize(), size + 1);
    EXPECT_THAT(second.findChildren<QAbstractButton*>().toVector(),
                Contains(ResultOf([](const QAbstractButton* button) { return button->text().toStdString(); },
                                  "texture_param.glslang.spv")));
}

TEST_F(Window, ARepairIsAStageWithItsChangesListed) {
    open(dataPath("spirv/texture_param.glslang.opt-2025.1.spv"));
    child<QAction>("Repair the debug info")->trigger();
    waitForJob();
    EXPECT_EQ(label("After title"), "After: 1 repair");
    EXPECT_THAT(rows("Changes"), Contains(AllOf(HasSubstr("map"), HasSubstr("fetchAlbedo"))));
    EXPECT_TRUE(child<QAction>("Save the result as")->isEnabled());
}

TEST_F(Window, AStageShownAsSourceIsLinkedToTheRealSource) {
    open(dataPath("spirv/texture_param.dxc-O3.spv"));
    press("Ctrl+2");
    child<QComboBox>("Show as")->setCurrentText("As GLSL");
    const auto view = [this] { return window.findChild<ui::SourceView*>("After as source"); };
    waitUntil([&] { return view() != nullptr && view()->find("texture("); });
    QTest::keyClick(view(), Qt::Key_Return);
    EXPECT_EQ(sourceLine(), "texture_param.ps.hlsl:7");
}

} // namespace
} // namespace passlens::test
