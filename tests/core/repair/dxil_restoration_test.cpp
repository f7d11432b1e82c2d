// Repairs of two hand-written stages, the second as an optimiser would have left the first.
#include "tests/core/convert/conversions.h"
#include "tests/support/dxil_text.h"
#include "tests/support/stepping.h"

#include <filesystem>

namespace passlens::test {
namespace {

using namespace testing;

Trace repairOf(const std::vector<std::string>& stages) {
    std::string last;
    for (std::size_t stage = 0; stage < stages.size(); ++stage)
        last = scratchFile(concat("stages/00", stage, "-pass.ll"), stages[stage]);
    return converted(std::filesystem::path(last).parent_path().string(), {.repair = true});
}

/// "a = %v" for each record of the result.
std::vector<std::string> recordsOf(const Trace& trace) {
    const Snapshot& result = resultOf(trace);
    std::vector<std::string> records;
    records.reserve(result.records.size());
    for (const Record& record : result.records)
        records.push_back(concat(pieceName(result, record), " = ",
                                 record.binding == Record::Binding::Nothing ? "nothing" : record.valueText));
    return records;
}

TEST(DxilRestoration, ShiftsAndMasksAreFollowedThroughTheirRewriting) {
    const Trace trace = repairOf({dxilShader(R"(
        2: %twice = mul i32 %x, 2
        2: %odd = add i32 %twice, 1
        2: a = i32 %odd
        3: %high = lshr i32 %y, 24
        3: %byte = and i32 %high, 255
        3: %tile = udiv i32 %byte, 4
        3: b = i32 %tile
        4: %low = and i32 %x, 511
        4: %field = shl i32 %low, 4
        4: c = i32 %field
        5: keep %odd
        5: keep %tile
        5: keep %field)"),
                                  dxilShader(R"(
        2: %shifted = shl i32 %x, 1
        2: %first = or i32 %shifted, 1
        3: %second = lshr i32 %y, 26
        4: %moved = shl i32 %x, 4
        4: %third = and i32 %moved, 8176
        5: keep %first
        5: keep %second
        5: keep %third)")});
    EXPECT_THAT(recordsOf(trace), ElementsAre("a = %first", "b = %second", "c = %third"));
}

TEST(DxilRestoration, BitsThatMayOverlapAreNoSum) {
    const Trace trace = repairOf({dxilShader(R"(
        2: %sum = add i32 %x, 1
        2: a = i32 %sum
        3: %odd = or i32 %x, 1
        3: b = i32 %odd
        4: keep %odd)"),
                                  dxilShader("3: %odd = or i32 %x, 1\n4: keep %odd")});
    EXPECT_THAT(recordsOf(trace), ElementsAre("b = %odd"));
}

TEST(DxilRestoration, ALoopIsFollowedThoughItsConditionIsRewritten) {
    const std::string loop = R"(
        2: br label %top
        top:
        %mask = phi i32 [ %x, %entry ], [ %rest, %top ]
        %turns = phi i32 [ 0, %entry ], [ %next, %top ]
        3: %negated = sub i32 0, %mask
        3: %bit = and i32 %mask, %negated
        3: %rest = xor i32 %mask, %bit
        4: %next = add i32 %turns, 1
        5: %done = CONDITION
        5: br i1 %done, label %end, label %top
        end:
        RECORD
        7: keep %next)";
    const Trace trace = repairOf(
        {dxilShader(replaced(replaced(loop, "CONDITION", "icmp eq i32 %rest, 0"), "RECORD", "6: a = i32 %next")),
         dxilShader(replaced(replaced(loop, "CONDITION", "icmp eq i32 %mask, %bit"), "RECORD", ""))});
    EXPECT_THAT(recordsOf(trace), ElementsAre("a = %next"));
}

TEST(DxilRestoration, TheUnsetPartsOfAMatrixAreLeftAsTheyAre) {
    const std::string matrix = replaced(dxilShader("2: a = <2 x i32> <i32 1, i32 undef>\n3: keep %x"),
                                        R"(name: "a", scope: !10, file: !7, line: 2, type: !8))",
                                        R"(name: "a", scope: !10, file: !7, line: 2, type: !20)
!20 = !DICompositeType(tag: DW_TAG_class_type, name: "matrix<unsigned int, 1, 2>", size: 64, elements: !{!21, !22})
!21 = !DIDerivedType(tag: DW_TAG_member, name: "_11", scope: !20, baseType: !8, size: 32)
!22 = !DIDerivedType(tag: DW_TAG_member, name: "_12", scope: !20, baseType: !8, size: 32, offset: 32))");
    const Trace trace = repairOf({replaced(matrix, "  ret void", "  %unused = add i32 %x, 1\n  ret void"), matrix});
    EXPECT_THAT(recordsOf(trace), ElementsAre(StartsWith("a = (1,")));
    EXPECT_THAT(found(trace, "variable-dropped"), IsEmpty());
}

} // namespace
} // namespace passlens::test
