// When variable-dropped may say that a value is still computed.
#include "tests/support/dxil_text.h"
#include "tests/support/modules.h"

namespace passlens::test {
namespace {

using namespace testing;

std::vector<std::string> accusedOf(const std::string& before, const std::string& after) {
    std::vector<Finding> findings = foundIn({before, after}, "variable-dropped");
    EXPECT_THAT(findings, Not(IsEmpty()));
    std::erase_if(findings, [](const Finding& finding) { return finding.severity != Severity::Warning; });
    return variablesOf(findings);
}

std::vector<std::string> accusedIn(std::string_view before, std::string_view after) {
    return accusedOf(dxilShader(before), dxilShader(after));
}

TEST(VariableDropped, IsANoteForAProductWhoseFactorIsTakenOut) {
    EXPECT_THAT(accusedIn(R"(
        2: %k = and i32 %x, 7
        2: %p = mul i32 %x, %k
        2: a = i32 %p
        3: %q = mul i32 %y, %k
        3: b = i32 %q
        4: %sum = add i32 %p, %q
        5: keep %sum)",
                          R"(
        2: %k = and i32 %x, 7
        4: %sum = add i32 %x, %y
        4: %product = mul i32 %sum, %k
        5: keep %product)"),
                IsEmpty());
}

TEST(VariableDropped, IsANoteForAnInstructionThatIsReusedForAnotherValue) {
    const std::string before = R"(
        2: %k = and i32 %x, 7
        2: %p = mul i32 %x, %y
        2: a = i32 %p
        3: %q = mul i32 %p, %k
        4: keep %q)";
    const std::string dropped = replaced(before, "2: a = i32 %p", "");
    EXPECT_THAT(accusedIn(before, replaced(replaced(dropped, "%x, %y", "%x, %k"), "%p, %k", "%p, %y")), IsEmpty());
    EXPECT_THAT(accusedIn(before, replaced(dropped, "%x, %y", "%y, %x")), ElementsAre("a"));
}

TEST(VariableDropped, AnOperandStandsForAValueOnlyIfTheConstantChangedNothing) {
    const std::string before = "2: %p = add i32 %x, NUMBER\n2: a = i32 %p\n3: %q = mul i32 %p, 24\n4: keep %q";
    EXPECT_THAT(
        accusedIn(replaced(before, "NUMBER", "8"), "3: %q = mul i32 %x, 24\n3: %r = add i32 %q, 192\n4: keep %r"),
        IsEmpty());
    EXPECT_THAT(accusedIn(replaced(before, "NUMBER", "0"), "3: %q = mul i32 %x, 24\n4: keep %q"), ElementsAre("a"));
}

TEST(VariableDropped, WarnsWhereArithmeticIsReplacedByAnEqualValue) {
    const std::string rest = "\n2: a = i32 %p\n3: keep %p\n4: keep %y";
    const std::string simplified = "3: keep %x\n4: keep %y";
    EXPECT_THAT(accusedIn("2: %s = add i32 %x, %y\n2: %p = sub i32 %s, %y" + rest, simplified), ElementsAre("a"));
    EXPECT_THAT(accusedIn("2: %s = mul i32 %y, 0\n2: %p = add i32 %s, %x" + rest, simplified), ElementsAre("a"));
    EXPECT_THAT(accusedIn("2: %p = mul i32 %x, 2" + rest, "2: %q = shl i32 %x, 1\n3: keep %q\n4: keep %y"),
                ElementsAre("a"));
}

TEST(VariableDropped, IsANoteForADeadValueBesideOneThatLooksLikeIt) {
    EXPECT_THAT(accusedIn(R"(
        2: %first = and i32 %x, 7
        2: %second = and i32 %y, 7
        2: a = i32 %first
        3: keep %second)",
                          "2: %second = and i32 %y, 7\n3: keep %second"),
                IsEmpty());
}

TEST(VariableDropped, AsksTheSourceWhetherAMemberOfAnInputIsRead) {
    const std::string before = R"(define float @main(ptr %input) !dbg !3 {
    #dbg_declare(ptr %input, !5, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !7)
    #dbg_declare(ptr %input, !5, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !7)
  %loaded = load float, ptr %input, !dbg !8
  ret float %loaded, !dbg !8
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_HLSL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.hlsl", directory: "", source: "struct In { float used; float spare; };\0Afloat main(In input) {\0A    return input.used;\0A}\0A")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 2, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "input", arg: 1, scope: !3, file: !1, line: 2, type: !9)
!6 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!7 = !DILocation(line: 2, scope: !3)
!8 = !DILocation(line: 3, scope: !3)
!9 = !DICompositeType(tag: DW_TAG_structure_type, name: "In", file: !1, line: 1, size: 64, elements: !{!10, !11})
!10 = !DIDerivedType(tag: DW_TAG_member, name: "used", scope: !9, file: !1, line: 1, baseType: !6, size: 32)
!11 = !DIDerivedType(tag: DW_TAG_member, name: "spare", scope: !9, file: !1, line: 1, baseType: !6, size: 32, offset: 32)
)";
    const auto without = [&](std::string_view offset) {
        return replaced(
            before, concat("#dbg_declare(ptr %input, !5, !DIExpression(DW_OP_LLVM_fragment, ", offset, ", 32), !7)"),
            "");
    };
    EXPECT_THAT(accusedOf(before, without("32")), IsEmpty());
    EXPECT_THAT(accusedOf(before, without("0")), ElementsAre("input"));
}

} // namespace
} // namespace passlens::test
