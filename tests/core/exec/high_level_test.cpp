// DXC's high-level IR, against what HLSL says of each operation.
#include "tests/core/exec/dxil_runs.h"

namespace passlens::test {
namespace {

using namespace testing;

struct HighLevelShader {
    std::string parameters = "<4 x float>* %out";
    /// Of the parameters: (qualifier, field annotation, indexes).
    std::string annotations = R"(!{i32 1, !{i32 4, !"R"}, !{}})";
    std::string body;
    std::string declarations;
    std::string structs; ///< Their annotations.
    std::string resources = "!{}";
    std::string properties = "i32 1"; ///< A vertex shader's.

    /// With opaque pointers, one declaration serves every overload.
    [[nodiscard]] std::string text() const {
        std::string groups;
        for (const char* group :
             {"op", "cast", "init", "binop", "unop", "subscript", "matldst", "createhandle", "annotatehandle"})
            groups += concat("declare void @dx.hl.", group, "()\n");
        return concat(R"(target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64"
target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
%class.matrix.float.2.2 = type { [2 x <2 x float>] }
%class.matrix.float.2.3 = type { [2 x <3 x float>] }
%class.matrix.float.3.2 = type { [3 x <2 x float>] }
%class.matrix.int.2.2 = type { [2 x <2 x i32>] }
%class.matrix.bool.2.2 = type { [2 x <2 x i1>] }
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
)",
                      groups, declarations, "\ndefine void @main(", parameters, ") {\n", body, R"(
ret void
}
!dx.entryPoints = !{!1}
!dx.fnprops = !{!2}
!dx.typeAnnotations = !{!3, !4}
!1 = !{ptr @main, !"main", null, )",
                      resources, ", null}\n!2 = !{ptr @main, ", properties, "}\n!3 = !{i32 0", structs,
                      "}\n!4 = !{i32 1, ptr @main, !{!{i32 1, !{}, !{}}, ", annotations, "}}\n");
    }
};

std::string floats(const std::vector<double>& numbers) {
    std::vector<std::string> parts;
    parts.reserve(numbers.size());
    for (const double number : numbers)
        parts.push_back("float " + std::to_string(number));
    return join(parts, ", ");
}

std::string vectorOf(const std::vector<double>& numbers) {
    return concat('<', numbers.size(), " x float> <", floats(numbers), '>');
}

/// The outputs in order of their names, which for a vector is w, x, y, z.
std::vector<std::string> valuesOf(const HighLevelShader& shader, const stepper::Inputs& inputs = {}) {
    std::vector<std::string> values;
    for (const auto& [name, value] : outputsOf(executableOfIr(shader.text()), inputs))
        values.push_back(value);
    return values;
}

std::vector<std::string> resultOf(const std::string& type, int intrinsic, const std::string& arguments) {
    return valuesOf({.parameters = type + "* %out",
                     .body = concat("%r = call ", type, " @dx.hl.op(i32 ", intrinsic, ", ", arguments, ")\nstore ",
                                    type, " %r, ptr %out")});
}

TEST(HighLevelIntrinsics, FollowTheFormulasOfDxilgen) {
    const std::string pair = "<2 x float>";
    EXPECT_THAT(resultOf("float", 157, floats({2, 6, 0.25})), ElementsAre("3.0"));              // lerp
    EXPECT_THAT(resultOf("float", 189, floats({2, 6, 3})), ElementsAre("0.15625"));             // smoothstep
    EXPECT_THAT(resultOf("float", 148, floats({-7, 2})), ElementsAre("-1.0"));                  // fmod
    EXPECT_THAT(resultOf("float", 117, floats({-1, -1})), ElementsAre(StartsWith("-2.35619"))); // atan2
    EXPECT_THAT(resultOf("float", 174, floats({-3, 2})), ElementsAre("9.0"));                   // pow
    EXPECT_THAT(resultOf("float", 174, floats({-3, 4})), ElementsAre("nan"));
    EXPECT_THAT(resultOf("float", 156, vectorOf({3, 4})), ElementsAre("5.0"));                  // length
    EXPECT_THAT(resultOf("<3 x float>", 124, vectorOf({1, 2, 3}) + ", " + vectorOf({4, 5, 7})), // cross
                ElementsAre("-1.0", "5.0", "-3.0"));
    EXPECT_THAT(resultOf(pair, 178, vectorOf({1, -2}) + ", " + vectorOf({0, 1})), ElementsAre("1.0", "2.0")); // reflect
    EXPECT_THAT(resultOf("i32", 163, "i32 -1, i32 2"), ElementsAre("2"));                                     // max
    EXPECT_THAT(resultOf("i32", 352, "i32 -1, i32 2"), ElementsAre("4294967295"));                            // umax
    EXPECT_THAT(resultOf("i32", 144, "i32 -8"), ElementsAre("2"));  // firstbithigh
    EXPECT_THAT(resultOf("i32", 350, "i32 -8"), ElementsAre("31")); // ufirstbithigh
}

TEST(HighLevelIntrinsics, GiveResultsThroughPointers) {
    EXPECT_THAT(valuesOf({.parameters = "<2 x float>* %out", .body = R"(
%exponent = getelementptr <2 x float>, ptr %out, i32 0, i32 1
%mantissa = call float @dx.hl.op(i32 150, float 12.0, ptr %exponent)
store float %mantissa, ptr %out)"}),
                ElementsAre("0.75", "4.0"));
}

/// After `body`, `%r` is a float2x2 in row-major order. This gives its scalars in that order.
std::vector<std::string> matrixAfter(const std::string& body) {
    std::vector<std::string> values = valuesOf(
        {.body = concat("%wide = call %class.matrix.float.2.3 @dx.hl.init(i32 0, ", floats({1, 2, 3, 4, 5, 6}),
                        ")\n%m = call %class.matrix.float.2.2 @dx.hl.init(i32 0, ", floats({1, 2, -3, 0}), ")\n", body,
                        "\n%v = call <4 x float> @dx.hl.cast(i32 0, %class.matrix.float.2.2 %r)\n",
                        "store <4 x float> %v, ptr %out")});
    std::ranges::rotate(values, values.begin() + (values.empty() ? 0 : 1));
    return values;
}

TEST(HighLevelMatrices, AreMultipliedAndCutAsRows) {
    EXPECT_THAT(matrixAfter(R"(%tall = call %class.matrix.float.3.2 @dx.hl.op(i32 215, %class.matrix.float.2.3 %wide)
%r = call %class.matrix.float.2.2 @dx.hl.op(i32 167, %class.matrix.float.2.3 %wide, %class.matrix.float.3.2 %tall))"),
                ElementsAre("14.0", "32.0", "32.0", "77.0"));
    EXPECT_THAT(matrixAfter("%r = call %class.matrix.float.2.2 @dx.hl.cast(i32 0, %class.matrix.float.2.3 %wide)"),
                ElementsAre("1.0", "2.0", "4.0", "5.0"));
    EXPECT_THAT(matrixAfter(R"(%d = call float @dx.hl.op(i32 132, %class.matrix.float.2.2 %m)
%r = call %class.matrix.float.2.2 @dx.hl.cast(i32 0, float %d))"),
                Each("6.0"));
}

TEST(HighLevelMatrices, KeepSignsAndTruthThroughOperators) {
    EXPECT_THAT(matrixAfter(R"(%i = call %class.matrix.int.2.2 @dx.hl.cast(i32 0, %class.matrix.float.2.2 %m)
%n = call %class.matrix.int.2.2 @dx.hl.unop(i32 6, %class.matrix.int.2.2 %i)
%less = call %class.matrix.bool.2.2 @dx.hl.binop(i32 8, %class.matrix.int.2.2 %i, %class.matrix.int.2.2 %n)
%r = call %class.matrix.float.2.2 @dx.hl.cast(i32 0, %class.matrix.bool.2.2 %less))"),
                ElementsAre("0.0", "0.0", "1.0", "0.0"));
}

TEST(HighLevelMatrices, OfBooleansKeepTheirSizeOnceTheyAreLowered) {
    EXPECT_THAT(matrixAfter(R"(%variable = alloca %class.matrix.bool.2.2
call void @dx.hl.matldst(i32 3, ptr %variable, <4 x i1> <i1 false, i1 true, i1 false, i1 true>)
%loaded = call %class.matrix.bool.2.2 @dx.hl.matldst(i32 2, ptr %variable)
%r = call %class.matrix.float.2.2 @dx.hl.cast(i32 0, %class.matrix.bool.2.2 %loaded))"),
                ElementsAre("0.0", "1.0", "0.0", "1.0"));
}

TEST(HighLevelMatrices, ARowOfAColumnMajorVariableIsScattered) {
    EXPECT_THAT(matrixAfter(R"(%variable = alloca %class.matrix.float.2.2
%columns = call %class.matrix.float.2.2 @dx.hl.cast(i32 7, %class.matrix.float.2.2 %m)
call void @dx.hl.matldst(i32 1, ptr %variable, %class.matrix.float.2.2 %columns)
%row = call ptr @dx.hl.subscript(i32 1, ptr %variable, i32 1, i32 3)
store <2 x float> <float 8.0, float 9.0>, ptr %row
%loaded = call %class.matrix.float.2.2 @dx.hl.matldst(i32 0, ptr %variable)
%r = call %class.matrix.float.2.2 @dx.hl.cast(i32 6, %class.matrix.float.2.2 %loaded))"),
                ElementsAre("1.0", "2.0", "8.0", "9.0"));
}

constexpr std::string_view kItem = "%struct.Item = type { <3 x float>, [2 x float], %class.matrix.float.2.2 }\n";
constexpr std::string_view kItemAnnotation = R"(, %struct.Item undef, !{i32 72, !{i32 6, !"at", i32 3, i32 0}, )"
                                             R"(!{i32 6, !"steps", i32 3, i32 16}, )"
                                             R"(!{i32 6, !"turn", i32 2, !{i32 2, i32 2, i32 2}, i32 3, i32 48}})";

TEST(HighLevelBuffers, ACopyOfAStructChangesItsLayout) {
    const HighLevelShader shader{
        .body = R"(%local = alloca %struct.Item
%raw = call %dx.types.Handle @dx.hl.createhandle(i32 0, ptr @Frame, i32 0)
%handle = call %dx.types.Handle @dx.hl.annotatehandle(i32 14, %dx.types.Handle %raw, { i32, i32 } { i32 13, i32 72 }, %Frame undef)
%frame = call ptr @dx.hl.subscript(i32 6, %dx.types.Handle %handle, i32 0)
%item = getelementptr %Frame, ptr %frame, i32 0, i32 0
call void @llvm.memcpy.p0.p0.i64(ptr %local, ptr %item, i64 36, i1 false)
%items = load %"class.RWStructuredBuffer<Item>", ptr @items
%own = call %dx.types.Handle @dx.hl.createhandle(i32 0, %"class.RWStructuredBuffer<Item>" %items)
%buffer = call %dx.types.Handle @dx.hl.annotatehandle(i32 14, %dx.types.Handle %own, { i32, i32 } { i32 4108, i32 36 }, %"class.RWStructuredBuffer<Item>" undef)
%element = call ptr @dx.hl.subscript(i32 0, %dx.types.Handle %buffer, i32 2)
call void @llvm.memcpy.p0.p0.i64(ptr %element, ptr %local, i64 36, i1 false))",
        .declarations = concat(kItem, R"(%Frame = type { %struct.Item }
%"class.RWStructuredBuffer<Item>" = type { %struct.Item }
@Frame = external constant %Frame
@items = external global %"class.RWStructuredBuffer<Item>")"),
        .structs = concat(kItemAnnotation, R"(, %Frame undef, !{i32 72, !{i32 6, !"item", i32 3, i32 0}})"),
        .resources = R"(!{null, !{!{i32 0, ptr @items, !"items", i32 0, i32 0, i32 1, i32 12, !{i32 1, i32 36}}}, )"
                     R"(!{!{i32 0, ptr @Frame, !"Frame", i32 0, i32 0, i32 1, i32 72, null}}, null})"};
    EXPECT_THAT(outputsOf(executableOfIr(shader.text()),
                          inputsOf({{"item.at.z", "1"}, {"item.steps[1]", "2"}, {"item.turn[0].y", "3"}})),
                IsSupersetOf({Pair("items[2].at.z", "1.0"), Pair("items[2].steps[1]", "2.0"),
                              Pair("items[2].turn[0].y", "3.0")}));
}

TEST(HighLevelBuffers, ATextureKeepsItsIdentityInAStructThatIsPassed) {
    const HighLevelShader shader{
        .parameters = "float* %out",
        .body = R"(%first = alloca %struct.Material
%second = alloca %struct.Material
%global = getelementptr [3 x %"class.Texture2D<float>"], ptr @maps, i32 0, i32 2
%map = load %"class.Texture2D<float>", ptr %global
store %"class.Texture2D<float>" %map, ptr %first
%gain = getelementptr %struct.Material, ptr %first, i32 0, i32 1
store float 4.0, ptr %gain
call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 8, i1 false)
%r = call float @shade(ptr %second)
store float %r, ptr %out)",
        .declarations = R"(%"class.Texture2D<float>" = type { float }
%struct.Material = type { %"class.Texture2D<float>", float }
@maps = external global [3 x %"class.Texture2D<float>"]
define float @shade(ptr %material) {
%map = load %"class.Texture2D<float>", ptr %material
%raw = call %dx.types.Handle @dx.hl.createhandle(i32 0, %"class.Texture2D<float>" %map)
%handle = call %dx.types.Handle @dx.hl.annotatehandle(i32 14, %dx.types.Handle %raw, { i32, i32 } { i32 2, i32 265 }, %"class.Texture2D<float>" undef)
%texel = call ptr @dx.hl.subscript(i32 0, %dx.types.Handle %handle, <2 x i32> <i32 1, i32 2>)
%red = load float, ptr %texel
%member = getelementptr %struct.Material, ptr %material, i32 0, i32 1
%gain = load float, ptr %member
%r = fmul float %red, %gain
ret float %r
})",
        .resources = R"(!{!{!{i32 0, ptr @maps, !"maps", i32 0, i32 0, i32 3, i32 2, null}}, null, null, null})"};
    EXPECT_THAT(valuesOf(shader, inputsOf({{"maps[2][0]", "0.5"}})), ElementsAre("2.0"));
}

TEST(HighLevelEntryPoint, HasTheSameSignatureBeforeAndAfterScalarReplacement) {
    // The struct's semantic counts on through its members, and a column-major matrix has a row for each column.
    HighLevelShader shader{.parameters = "%struct.Item* %in, float* %out",
                           .annotations = R"(!{i32 0, !{i32 4, !"Data2"}, !{}}, !{i32 1, !{i32 4, !"R"}, !{}})",
                           .body = R"(%step = getelementptr %struct.Item, ptr %in, i32 0, i32 1, i32 1
%turn = getelementptr %struct.Item, ptr %in, i32 0, i32 2
)",
                           .declarations = std::string(kItem),
                           .structs = std::string(kItemAnnotation)};
    const std::string sum = R"(%a = load float, ptr %step
%corner = call ptr @dx.hl.subscript(i32 3, ptr %turn, <1 x i32> <i32 2>)
%b = load float, ptr %corner
%r = fadd float %a, %b
store float %r, ptr %out)";
    shader.body += sum;
    const std::string frontEnd = shader.text();
    shader.parameters = "<3 x float> %at, ptr %steps, ptr %turn, ptr %out";
    shader.body = "%step = getelementptr [2 x float], ptr %steps, i32 0, i32 1\n" + sum;
    for (const std::string& text : {frontEnd, shader.text()})
        EXPECT_THAT(outputsOf(executableOfIr(text, {}, frontEnd), inputsOf({{"DATA3[1]", "1"}, {"DATA5[1].x", "2"}})),
                    ElementsAre(Pair("R0", "3.0")));
}

TEST(HighLevelEntryPoint, IsRefusedWhereIntrinsicsMayHaveOtherNumbers) {
    const std::string text = HighLevelShader{}.text() + "!dx.valver = !{!9}\n";
    EXPECT_THAT(executableOfIr(text + "!9 = !{i32 1, i32 8}").whyNot, HasSubstr("before 1.9"));
    EXPECT_EQ(executableOfIr(text + "!9 = !{i32 1, i32 9}").whyNot, "");
}

} // namespace
} // namespace passlens::test
