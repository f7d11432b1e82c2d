#include "core/analysis/instruction_text.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/tools.h"
#include "tests/support/modules.h"

#include <random>

namespace passlens::test {
namespace {

using namespace testing;

std::string stackAt(const Snapshot& snapshot, std::string_view start) {
    return describeStack(snapshot, snapshot.instructions[instructionAt(snapshot, start)].location);
}

TEST(Reader, MarkersEndWithTheirBlock) {
    const auto snapshot = snapshotOf(shader(R"(
        Scope %d_helper %at11
        Line 5
        %1 = OpFMul %float %one %one
        NoLine
        %2 = OpFMul %float %1 %1
        Line 6
        OpBranch %next
        %next = OpLabel
        %3 = OpFMul %float %2 %2)"));
    EXPECT_THAT(snapshot->defects, IsEmpty());
    EXPECT_EQ(stackAt(*snapshot, "%1 "), "helper test.hlsl:5 < main test.hlsl:11");
    EXPECT_EQ(stackAt(*snapshot, "%2 "), "helper < main test.hlsl:11");
    EXPECT_EQ(stackAt(*snapshot, "%3 "), "");
}

TEST(Reader, ReadsVersion101AndJoinsContinuedSource) {
    std::string text = replaced(shader(""), "DebugInfo.100", "DebugInfo.101");
    text = replaced(text, "%path %text\n", "%path %text\n%more = OpExtInst %void %debug DebugSourceContinued %path\n");
    const auto snapshot = snapshotOf(text, false);
    EXPECT_EQ(snapshot->debugLevel, DebugLevel::Full);
    EXPECT_EQ(snapshot->files[0].text, concat(kSource, "test.hlsl"));
}

TEST(Reader, ReadsFragmentsAndLoads) {
    const auto snapshot = snapshotOf(
        shader("%slot = OpVariable %p_float Function\nScope %d_main\nValue %hit %slot %e_part",
               "%deref = Operation 0\n%fragment = Operation 9 96 32\n%e_part = Expression %deref %fragment"));
    EXPECT_EQ(InstructionText(*snapshot).named(snapshot->records[0].instruction, InstructionText::Length::Short),
              "hit.uv.y is in memory at %slot");
}

TEST(Reader, BreaksCyclesAndSaysSo) {
    const auto snapshot = snapshotOf(shader("Scope %loop %again\n%1 = OpFMul %float %one %one", R"(
        %loop = LexicalBlock %src 13 5 %loop
        %again = InlinedAt 11 %d_main %again
        %m_self = TypeMember "self" %t_self %src 0 0 0 32 3
        %t_self = TypeComposite "Self" 1 %src 0 0 %unit "Self" 32 3 %m_self)"),
                                     false);
    EXPECT_THAT(snapshot->defects, AllOf(SizeIs(3), Each(Field(&Defect::message, HasSubstr("contains itself")))));
    EXPECT_THAT(stackOf(*snapshot, snapshot->instructions[instructionAt(*snapshot, "%1 ")].location), SizeIs(2));
}

TEST(Reader, ValidatesAModuleThatEmbedsNoText) {
    const auto snapshot =
        snapshotOf(replaced(shader("Scope %d_main\nLine 11\n%1 = OpIMul %float %one %one"), "%path %text", "%path"));
    ASSERT_THAT(snapshot->defects, SizeIs(1));
    EXPECT_EQ(snapshot->defects[0].instruction, instructionAt(*snapshot, "%1 "));
}

TEST(Reader, NamesTheToolsThatDoNotKnowAWord) {
    const auto namesThem = ThrowsMessage<FormatError>(HasSubstr("SPIRV-Tools " + spirv::toolsVersion()));
    for (const char* text : {"OpCapability FromTheFuture", "OpFromTheFuture"})
        EXPECT_THAT([text] { spirv::assemble(text, spirv::versionWord(0)); }, namesThem) << text;
    spirv::Words words = spirv::assemble("OpCapability Shader", spirv::versionWord(0));
    words.back() = 65'000;
    EXPECT_THAT([&] { const spirv::Module module(words); }, namesThem);
}

TEST(Reader, TakesEitherByteOrder) {
    std::string bytes = readBytes(dataPath("spirv/texture_param.glslang.spv"));
    const spirv::Words words = spirv::wordsFromBytes(bytes);
    for (auto word = bytes.begin(); word != bytes.end(); word += 4)
        std::reverse(word, word + 4);
    EXPECT_EQ(spirv::wordsFromBytes(bytes), words);
}

TEST(Reader, NoCutIsTakenForAWholeModule) {
    const spirv::Words words = spirv::wordsFromBytes(readBytes(dataPath("spirv/texture_param.glslang.spv")));
    for (auto end = words.begin() + spirv::kHeaderWords; end != words.end(); ++end) {
        std::string reason;
        try {
            reason = spirv::Module(spirv::Words(words.begin(), end)).incompleteness();
        } catch (const FormatError& error) {
            reason = error.what();
        }
        ASSERT_NE(reason, "") << "cut after word " << end - words.begin();
    }
}

TEST(Reader, DamagedIdsGiveAModelThatEveryCheckCanWalk) {
    std::mt19937 random(1);
    const spirv::Module original(spirv::wordsFromBytes(readBytes(dataPath("spirv/control_flow.dxc-O3.spv"))));
    const auto intact = std::make_shared<const Snapshot>(spirv::read(original, std::nullopt));
    int withFindings = 0;
    for (int round = 0; round < 150; ++round) {
        spirv::Words words = original.words();
        for (int damage = 0; damage < 12; ++damage)
            if (const spirv::Op& op = original.ops()[random() % original.ops().size()]; !op.idWords.empty())
                words[op.words.data() - original.words().data() + op.idWords.back() -
                      (op.isDebug() ? random() % op.idWords.size() / 2 : 0)] = 1 + (random() % original.idBound());
        try {
            Inspector inspector;
            inspector.add({Stage::Kind::Input, "input", intact});
            inspector.add({Stage::Kind::Pass, "damage",
                           std::make_shared<const Snapshot>(spirv::read(spirv::Module(words), std::nullopt))});
            withFindings += static_cast<int>(!found(inspector.inspection().trace, "dangling-reference").empty());
        } catch (const FormatError&) {
            continue; // Refusing it is fine too.
        }
    }
    EXPECT_GT(withFindings, 50);
}

} // namespace
} // namespace passlens::test
