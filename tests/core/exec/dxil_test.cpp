// DXIL's operations and layouts against DXC's description of them.
#include "tests/core/exec/dxil_runs.h"

#include <random>

namespace passlens::test {
namespace {

using namespace testing;

constexpr std::string_view kMinPrecision = "i1:32-i8:32-i16:32-i32:32-i64:64-f16:32";
constexpr std::string_view kNative16 = "i1:32-i8:8-i16:16-i32:32-i64:64-f16:16";

OutputTexts run(const std::string& text, const stepper::Inputs& inputs = {}, std::string_view entry = {}) {
    return outputsOf(executableOfIr(text, entry), inputs);
}

/// A shader with one output, R0. Resources go in !20, and their annotations in !21.
std::string shaderOf(std::string_view body, std::string_view rest, std::string_view layout = kMinPrecision) {
    return concat("target datalayout = \"e-m:e-p:32:32-", layout, R"(-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
)",
                  rest, "\ndefine void @main() {\n", body, R"(
  ret void
}
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
!dx.entryPoints = !{!1}
!1 = !{void ()* @main, !"main", !2, null, null}
!2 = !{null, !3, null}
!3 = !{!4}
!4 = !{i32 0, !"R", i8 0, i8 0, !5, i8 0, i32 1, i8 1, i32 0, i8 0, null}
!5 = !{i32 0}
!llvm.dbg.cu = !{!6}
!6 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !7, emissionKind: 1)
!7 = !DIFile(filename: "test.hlsl", directory: "")
)");
}

std::string outputOf(std::string_view type, std::string_view value) {
    return concat("\ncall void @dx.op.storeOutput(i32 5, i32 0, i32 0, i8 0, ", type, ' ', value, ')');
}

std::string outputDeclaration(std::string_view type) {
    return concat("\ndeclare void @dx.op.storeOutput(i32, i32, i32, i8, ", type, ")\n");
}

/// The result of an operation, or with `whole` as its type, one member of it. The first argument is the opcode.
std::string resultOf(std::string_view type, const std::vector<std::string>& arguments, std::string_view whole = {},
                     int member = 0) {
    std::vector<std::string> types;
    types.reserve(arguments.size());
    for (const std::string& argument : arguments)
        types.push_back(argument.substr(0, argument.starts_with('<') ? argument.find('>') + 1 : argument.find(' ')));
    const std::string_view returned = whole.empty() ? type : whole;
    const std::string body =
        concat("%r = call ", returned, " @dx.op.tested(", join(arguments, ", "), ")\n",
               whole.empty() ? outputOf(type, "%r")
                             : concat("%m = extractvalue ", whole, " %r, ", member, outputOf(type, "%m")));
    return run(shaderOf(
        body, concat("declare ", returned, " @dx.op.tested(", join(types, ", "), ')', outputDeclaration(type))))["R0"];
}

std::string onWords(const std::vector<std::uint32_t>& words, std::string_view whole = {}, int member = 0) {
    std::vector<std::string> arguments;
    arguments.reserve(words.size());
    for (const std::uint32_t word : words)
        arguments.push_back(concat("i32 ", static_cast<std::int32_t>(word)));
    return resultOf("i32", arguments, whole, member);
}

TEST(DxOperations, BitFieldsTakeFiveBitsOfTheirWidthAndOffset) {
    std::mt19937 random(2);
    for (int trial = 0; trial < 100; ++trial) {
        const std::uint32_t width = trial == 0 ? 32 : random() % 70;
        const std::uint32_t offset = random() % 70;
        const std::uint32_t x = random();
        const std::uint32_t base = random();
        std::uint32_t plain = 0;
        std::uint32_t extended = 0;
        std::uint32_t inserted = base;
        for (std::uint32_t bit = 0; bit < 32 && width % 32 != 0; ++bit) {
            const std::uint32_t from = (offset % 32) + bit;
            extended |= (x >> std::min({from, (offset % 32) + (width % 32) - 1, 31U}) & 1U) << bit;
            if (bit < width % 32 && from < 32) {
                plain |= (x >> from & 1U) << bit;
                inserted = (inserted & ~(1U << from)) | (x >> bit & 1U) << from;
            }
        }
        SCOPED_TRACE(concat(width, " bits at ", offset));
        ASSERT_EQ(onWords({51, width, offset, x}), concat(extended));
        ASSERT_EQ(onWords({52, width, offset, x}), concat(plain));
        ASSERT_EQ(onWords({53, width, offset, x, base}), concat(inserted));
    }
}

TEST(DxOperations, OnIntegers) {
    constexpr std::string_view kPair = "{ i32, i32 }";
    EXPECT_EQ(onWords({33, 0x10000000}), "3");                       // FirstbitHi
    EXPECT_EQ(onWords({34, 0xefffffff}), "3");                       // FirstbitSHi
    EXPECT_EQ(onWords({41, 0xfffffffe, 3}, kPair, 0), "4294967295"); // IMul
    EXPECT_EQ(onWords({42, 0xfffffffe, 3}, kPair, 0), "2");          // UMul
    EXPECT_EQ(onWords({42, 0xfffffffe, 3}, kPair, 1), "4294967290");
    EXPECT_EQ(onWords({43, 17, 5}, kPair, 1), "2"); // UDiv
    EXPECT_EQ(onWords({43, 17, 0}, kPair, 0), "4294967295");
    EXPECT_EQ(resultOf("i1", {"i32 44", "i32 -1", "i32 1"}, "{ i32, i1 }", 1), "true");  // UAddc
    EXPECT_EQ(resultOf("i1", {"i32 45", "i32 -1", "i32 1"}, "{ i32, i1 }", 1), "false"); // USubb
    EXPECT_EQ(onWords({50, 0x00ff0102, 0x77010502, 100}), "358");                        // Msad
    EXPECT_EQ(resultOf("i32", {"i32 309", "<2 x i32> <i32 6, i32 3>"}), "2");            // VectorReduceAnd
    EXPECT_EQ(resultOf("i32", {"i32 310", "<2 x i32> <i32 6, i32 3>"}), "7");            // VectorReduceOr
}

TEST(DxOperations, PackAndUnpackBytesInEachMode) {
    const auto packed = [](const std::string& mode) {
        return resultOf("i32", {"i32 220", mode, "i32 1", "i32 -2", "i32 300", "i32 -300"});
    };
    EXPECT_EQ(packed("i8 0"), concat(0xd42cfe01U));
    EXPECT_EQ(packed("i8 1"), concat(0x00ff0001U));
    EXPECT_EQ(packed("i8 2"), concat(0x807ffe01U));
    EXPECT_EQ(resultOf("i32", {"i32 219", "i8 0", "i32 65025"}, "{ i32, i32, i32, i32 }", 1), "254");
    EXPECT_EQ(resultOf("i16", {"i32 219", "i8 1", "i32 65025"}, "{ i16, i16, i16, i16 }", 1), "65534");
}

TEST(DxOperations, OnFloats) {
    EXPECT_EQ(resultOf("i1", {"i32 11", "float 1.0"}), "true"); // IsNormal
    for (const std::string odd :
         {"float 0.0", "float 0x37D0000000000000", "float 0x7FF0000000000000", "float 0x7FF8000000000000"})
        EXPECT_EQ(resultOf("i1", {"i32 11", odd}), "false") << odd;
    EXPECT_EQ(resultOf("float", {"i32 22", "float -1.25"}), "0.75"); // Frc
    EXPECT_EQ(resultOf("float", {"i32 22", "float 0xBD00000000000000"}), "0.99999994");
    EXPECT_EQ(resultOf("float", {"i32 46", "float 4097.0", "float 4097.0", "float -16785408.0"}), "0.0"); // FMad
    EXPECT_EQ(resultOf("i32", {"i32 130", "float 2049.5"}), concat(0x6800)); // LegacyF32ToF16
    EXPECT_EQ(resultOf("i32", {"i32 130", "float -1.0e6"}), concat(0xfbff));
    EXPECT_EQ(resultOf("i32", {"i32 130", "float 0x7FF0000000000000"}), concat(0x7c00));
}

TEST(DxilLayout, AMinimumPrecisionHasAWholeSlotOfAConstantBuffer) {
    const stepper::Debuggee debuggee(runnableOf(inspectionOf({.input = dataPath("running/min16.ll")})),
                                     inputsOf({{"tint.x", "0.25"}, {"tint.y", "0.75"}}), stepper::Debugger::Exact);
    EXPECT_THAT(outputsOf(debuggee), ElementsAre(Pair("SV_TARGET0.x", "0.25"), Pair("SV_TARGET0.y", "0.75")));
}

/// Reads `last.y` from a buffer of one float4 and then `last`, a vector of two that is declared as `declared`.
std::string constantOf(std::string_view layout, std::string_view declared, int componentType, const std::string& loaded,
                       std::size_t slots, const std::string& value) {
    const std::string row = concat("{ ", join(std::vector(slots, loaded), ", "), " }");
    const std::string body =
        concat("%h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)\n", "%r = call ",
               row, " @dx.op.cbufferLoadLegacy(i32 59, %dx.types.Handle %h, i32 1)\n", "%m = extractvalue ", row,
               " %r, 1", outputOf(loaded, "%m"));
    const std::string rest =
        concat("%C = type { <4 x float>, <2 x ", declared, "> }\ndeclare ", row,
               " @dx.op.cbufferLoadLegacy(i32, %dx.types.Handle, i32)", outputDeclaration(loaded), R"(
!dx.resources = !{!20}
!dx.typeAnnotations = !{!21}
!20 = !{null, null, !22, null}
!22 = !{!23}
!23 = !{i32 0, %C* undef, !"C", i32 0, i32 0, i32 1, i32 32, null}
!21 = !{i32 0, %C undef, !24}
!24 = !{i32 32, !25, !26}
!25 = !{i32 6, !"first", i32 3, i32 0, i32 7, i32 9}
!26 = !{i32 6, !"last", i32 3, i32 16, i32 7, i32 )",
               componentType, '}');
    return run(shaderOf(body, rest, layout), inputsOf({{"last.y", value}}))["R0"];
}

TEST(DxilLayout, ConstantsOfEveryWidthAreFoundByName) {
    for (const char* declared : {"float", "half"})
        EXPECT_EQ(constantOf(kMinPrecision, declared, 8, "half", 4, "0.75"), "0.75") << declared;
    for (const char* declared : {"i32", "i16"})
        EXPECT_EQ(constantOf(kMinPrecision, declared, 2, "i16", 4, "-2"), "65534") << declared;
    EXPECT_EQ(constantOf(kNative16, "half", 8, "half", 8, "0.75"), "0.75");
    EXPECT_EQ(constantOf(kNative16, "i16", 3, "i16", 8, "40000"), "40000");
    EXPECT_EQ(constantOf(kMinPrecision, "double", 10, "double", 2, "0.1"), "0.1");
    EXPECT_EQ(constantOf(kMinPrecision, "i64", 7, "i64", 2, "99999999999"), "99999999999");
}

// Before shader model 6.2, the operation itself narrows and widens.
TEST(DxilLayout, AMinimumPrecisionHasFourBytesOfAStructuredBuffer) {
    const std::string text = shaderOf(R"(
%h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
%r = call { half, half, half, half, i32 } @dx.op.bufferLoad.f16(i32 68, %dx.types.Handle %h, i32 0, i32 0)
%y = extractvalue { half, half, half, half, i32 } %r, 1
call void @dx.op.bufferStore.f16(i32 69, %dx.types.Handle %h, i32 1, i32 0, half %y, half %y, half undef, half undef, i8 3)
call void @dx.op.bufferStore.i16(i32 69, %dx.types.Handle %h, i32 1, i32 8, i16 -2, i16 undef, i16 undef, i16 undef, i8 1)
call void @dx.op.bufferStore.i16(i32 69, %dx.types.Handle %h, i32 1, i32 12, i16 -2, i16 undef, i16 undef, i16 undef, i8 1))",
                                      R"(%S = type { <2 x float>, i32, i32 }
%B = type { %S }
declare { half, half, half, half, i32 } @dx.op.bufferLoad.f16(i32, %dx.types.Handle, i32, i32)
declare void @dx.op.bufferStore.f16(i32, %dx.types.Handle, i32, i32, half, half, half, half, i8)
declare void @dx.op.bufferStore.i16(i32, %dx.types.Handle, i32, i32, i16, i16, i16, i16, i8)
!dx.resources = !{!20}
!dx.typeAnnotations = !{!21}
!20 = !{null, !22, null, null}
!22 = !{!23}
!23 = !{i32 0, %B* undef, !"items", i32 0, i32 0, i32 1, i32 12, i1 false, i1 false, i1 false, !28}
!28 = !{i32 1, i32 16}
!21 = !{i32 0, %S undef, !24}
!24 = !{i32 16, !25, !26, !27}
!25 = !{i32 6, !"at", i32 3, i32 0, i32 7, i32 8}
!26 = !{i32 6, !"delta", i32 3, i32 8, i32 7, i32 2}
!27 = !{i32 6, !"mask", i32 3, i32 12, i32 7, i32 3})");
    EXPECT_THAT(run(text, inputsOf({{"items[0].at.y", "0.75"}})),
                ElementsAre(Pair("items[1].at.x", "0.75"), Pair("items[1].at.y", "0.75"), Pair("items[1].delta", "-2"),
                            Pair("items[1].mask", "65534")));
}

TEST(DxilLibrary, StartsAtTheNamedEntryPointWithItsOwnSize) {
    const std::string body = "%id = call i32 @dx.op.threadIdInGroup(i32 95, i32 0)" + outputOf("i32", "%id");
    std::string text = shaderOf(body, concat("declare i32 @dx.op.threadIdInGroup(i32, i32)", outputDeclaration("i32"),
                                             "define void @other() {\n", body, R"(
ret void
}
!10 = !{null, !"", null, null, null}
!11 = !{void ()* @other, !"other", !2, null, !12}
!12 = !{i32 4, !13}
!13 = !{i32 8, i32 1, i32 1})"));
    text = replaced(text, "!{!1}", "!{!10, !1, !11}");
    const stepper::Inputs inputs = inputsOf({{"SV_DISPATCHTHREADID.x", "13"}});
    EXPECT_EQ(run(text, inputs, "main")["R0"], "0");
    EXPECT_EQ(run(text, inputs)["R0"], "5"); // The first in the module.
    EXPECT_EQ(run(text, inputs, "other")["R0"], "5");
    // An amplification shader's size is the first part of its state.
    EXPECT_EQ(run(replaced(text, "!{i32 4, !13}", "!{i32 10, !14}\n!14 = !{!13, i32 4}"), inputs, "other")["R0"], "5");
}

} // namespace
} // namespace passlens::test
