// Repairs of folders of DXIL stages, which need no compiler.
#include "core/support/files.h"
#include "tests/core/convert/conversions.h"
#include "tests/support/dxil_text.h"
#include "tests/support/stepping.h"

#include <ranges>

namespace passlens::test {
namespace {

using namespace testing;

Trace repairOf(const std::vector<std::string>& stages) {
    for (std::size_t stage = 0; stage < stages.size(); ++stage)
        scratchFile(concat("stages/00", stage, "-pass.ll"), stages[stage]);
    return converted(scratchPath("stages"), {.repair = true});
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

TEST(DxilRestoration, WhatLeavesALoopIsFollowedThroughItsRotation) {
    const Trace trace = repairOf({dxilShader(R"(
        2: br label %top
        top:
        %i = phi i32 [ 0, %entry ], [ %step, %body ]
        %sum = phi i32 [ 1, %entry ], [ %more, %body ]
        3: c = i32 %sum
        3: %goes = icmp ult i32 %i, %x
        3: br i1 %goes, label %body, label %end
        body:
        4: %more = mul i32 %sum, %y
        4: c = i32 %more
        3: %step = add i32 %i, 1
        3: br label %top
        end:
        6: a = i32 %sum
        6: b = i32 %i
        7: keep %sum)"),
                                  dxilShader(R"(
        2: %skips = icmp eq i32 %x, 0
        2: br i1 %skips, label %end, label %body
        body:
        %i = phi i32 [ 0, %entry ], [ %step, %body ]
        %sum = phi i32 [ 1, %entry ], [ %more, %body ]
        4: %more = mul i32 %sum, %y
        3: %step = add i32 %i, 1
        3: %done = icmp uge i32 %step, %x
        3: br i1 %done, label %end, label %body
        end:
        %last = phi i32 [ 1, %entry ], [ %more, %body ]
        7: keep %last)")});
    // The test, now at the bottom, must not see what the last iteration began with.
    EXPECT_THAT(recordsOf(trace), UnorderedElementsAre("a = %last", "c = %sum", "c = %more", "c = %last"));
}

TEST(DxilRestoration, ACounterEndsAtItsBoundOnlyIfItStartsBelow) {
    const std::string loop = R"(
        2: br label %top
        top:
        %i = phi i32 [ START, %entry ], [ %step, %top ]
        COUNT
        4: keep %i
        3: %step = add i32 %i, 1
        3: %goes = icmp ult i32 %step, 40
        3: br i1 %goes, label %top, label %end
        end:
        RECORDS
        7: keep %y)";
    const auto restoredFrom = [&](std::string_view start) {
        const std::string started = replaced(loop, "START", start);
        const std::string counted =
            replaced(started, "COUNT", "%count = phi i32 [ 0, %entry ], [ %next, %top ]\n5: %next = add i32 %count, 3");
        return recordsOf(repairOf({dxilShader(replaced(counted, "RECORDS", "6: a = i32 %next\n6: b = i32 %step")),
                                   dxilShader(replaced(replaced(started, "COUNT", ""), "RECORDS", ""))}));
    };
    EXPECT_THAT(restoredFrom("10"), UnorderedElementsAre("a = 90", "b = 40"));
    EXPECT_THAT(restoredFrom("%x"), ElementsAre("b = %step"));
}

TEST(DxilRestoration, WorkThatSinksPastAJoinOrOutOfALoopIsTheSameValue) {
    const std::string shader = R"(
        2: br label %top
        top:
        %v = phi i32 [ %x, %entry ], [ %half, %top ]
        3: %half = lshr i32 %v, 1
        INSIDE
        5: %goes = icmp ugt i32 %half, 9
        5: br i1 %goes, label %top, label %end
        end:
        AFTER
        6: %odd = trunc i32 %y to i1
        CHOICE
        8: %word = zext i1 %either to i32
        RECORDS
        9: keep %word
        9: keep %scaled)";
    const auto stage = [&](std::string_view inside, std::string_view after, std::string_view choice,
                           std::string_view records) {
        return dxilShader(
            replaced(replaced(replaced(replaced(shader, "INSIDE", inside), "AFTER", after), "CHOICE", choice),
                     "RECORDS", records));
    };
    const std::string_view product = "4: %scaled = mul i32 %half, %y";
    const Trace trace = repairOf(
        {stage(product, "",
               "7: %p = icmp eq i32 %x, 0\n7: %q = icmp eq i32 %y, 0\n7: %either = select i1 %odd, i1 %p, i1 %q",
               "8: a = i32 %scaled\n8: b = i32 %word"),
         stage("", product, "7: %sunk = select i1 %odd, i32 %x, i32 %y\n7: %either = icmp eq i32 %sunk, 0", "")});
    EXPECT_THAT(recordsOf(trace), UnorderedElementsAre("a = %scaled", "b = %word"));
}

TEST(DxilRestoration, AResourceGetsItsHandle) {
    const Trace trace = repairOf(
        {dxilShader("2: t = %dx.types.Handle %out\n2: %unused = add i32 %x, 1\n3: keep %x"), dxilShader("3: keep %x")});
    EXPECT_THAT(recordsOf(trace), ElementsAre("t = %out"));
}

TEST(DxilRestoration, TheFrontEndsOutputAddsWhatNoLoweredStageHas) {
    const Trace replay = traceOf(dataPath("dxil/replay"));
    const auto without = [&](std::string_view pass, std::string_view name) {
        const Snapshot& stage = *std::ranges::find(replay.stages, pass, &Stage::pass)->snapshot;
        std::string listing = stage.module.listing;
        for (const Record& record : stage.records | std::views::reverse)
            if (const TextSpan text = stage.instructions[record.instruction].text;
                stage.variables[record.variable].name == name)
                listing.erase(text.offset, text.size);
        return listing;
    };
    scratchFile("stages/000-input.bc", readBytes(dataPath("dxil/replay/000-input.bc")));
    scratchFile("stages/001-lower.ll", without("hlsl-dxilfinalize", "scaled"));
    scratchFile("stages/002-emit.ll", without("hlsl-dxilemit", "scaled"));
    const Trace trace = converted(scratchPath("stages"), {.repair = true});
    EXPECT_THAT(locatedVariablesOf(inputOf(trace, "repair")), Not(AnyOf(Contains("scaled"), Contains("map"))));
    EXPECT_THAT(locatedVariablesOf(resultOf(trace)), IsSupersetOf({"scaled", "map"}));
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
