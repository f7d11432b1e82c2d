// The interpreter against one that we did not write.
#include "core/exec/shapes.h"
#include "tests/core/exec/lavapipe.h"
#include "tests/support/stepping.h"

#include <cstring>
#include <random>

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Number;

constexpr std::uint32_t kInvocations = 8;
constexpr std::uint32_t kGroupSize = 4;

/// Each invocation has one `Item`, and writes nothing else.
constexpr std::string_view kPrelude = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
layout(local_size_x = 4) in;
spirv_instruction(id = 116) vec4 quantizeToF16(vec4 x);
spirv_instruction(id = 138) ivec4 sRem(ivec4 x, ivec4 y);
spirv_instruction(id = 140) vec4 fRem(vec4 x, vec4 y);
spirv_instruction(set = "GLSL.std.450", id = 79) vec4 nMin(vec4 x, vec4 y);
spirv_instruction(set = "GLSL.std.450", id = 80) vec4 nMax(vec4 x, vec4 y);
spirv_instruction(set = "GLSL.std.450", id = 81) vec4 nClamp(vec4 x, vec4 low, vec4 high);
layout(constant_id = 0) const int kCount = 3;
struct Item { vec4 a; vec4 b; vec4 c; ivec4 i; ivec4 j; mat3 m; vec4 reals[96]; ivec4 wholes[80]; };
layout(std430, row_major, binding = 0) buffer Data { Item items[]; } data;
struct Pair { int key; vec2 at; int list[4]; };
shared int scratch[kCount + 1];
#define ITEM data.items[gl_GlobalInvocationID.x]
int blend(inout int total, int x, out Pair pair) {
    pair.key = x; pair.at = vec2(x & 7, 0.5);
    for (int n = 0; n <= kCount; ++n) pair.list[n] = x * n;
    if (x % 3 == 0) return total;
    total += x;
    return total ^ x;
}
void main() {
    vec4 a = ITEM.a, b = ITEM.b, c = ITEM.c;
    ivec4 i = ITEM.i, j = ITEM.j, wholePart;
    uvec4 u = uvec4(i), v = uvec4(j), high, low;
    vec4 p = abs(a) + 0.25, realPart;
    mat3 m = ITEM.m + mat3(8.0);
    Pair pair = Pair(0, vec2(0), int[4](1, 2, 3, 4));
)";

constexpr std::string_view kReals =
    "round(a * 1.01); roundEven(a * 2); trunc(a); abs(a); sign(a); floor(a); ceil(a); fract(a); radians(a); "
    "degrees(a); sin(a); cos(a); tan(a / 3); "
    "asin(a / 3); acos(a / 3); atan(a); sinh(a); cosh(a); tanh(a); asinh(a); acosh(p + 1); atanh(a / 3); atan(a, b); "
    "pow(p, b); exp(a); log(p); exp2(a); "
    "log2(p); sqrt(p); inversesqrt(p); vec4(determinant(m)); vec4(inverse(m)[1], 0); modf(a, realPart) + 4 * realPart; "
    "min(a, b); max(a, b); clamp(a, -0.5, 1); "
    "mix(a, b, c); mix(a, b, lessThan(a, c)); step(a, b); smoothstep(-1, 1.5, a); fma(a, b, c); frexp(a, wholePart) + "
    "4 * wholePart; ldexp(a, j & 3); "
    "unpackSnorm4x8(u.x); unpackUnorm4x8(u.y); vec4(unpackSnorm2x16(u.x), unpackUnorm2x16(u.y)); "
    "unpackHalf2x16(packHalf2x16(a.xy)).xyxy; "
    "vec4(length(a), distance(a, b), dot(a, b), 0); vec4(cross(a.xyz, b.xyz), 0); normalize(a); faceforward(a, b, c); "
    "reflect(a, b); "
    "refract(normalize(a), normalize(b), 0.8); mod(a, p); -a / p; vec4(m * a.xyz, 0); vec4(a.xyz * m, 0); vec4((m * "
    "transpose(m))[2], 0); "
    "outerProduct(a, b.xy)[1]; vec4(ITEM.m[i.x & 1], a[j.y & 3]); vec4(i); vec4(u >> 8); vec4(dvec4(a) * 0.1lf); "
    "vec4(f16vec4(a) * f16vec4(b)); "
    "vec4(packDouble2x32(unpackDouble2x32(double(a.x)))); vec4(isnan(a)) + vec4(isinf(a)); "
    "mix(vec4(1e20), a, step(b, b)); mix(a, vec4(1e20), step(p, -p)); fRem(a, p); nMin(sqrt(a), b); nMax(b, sqrt(a)); "
    "nClamp(sqrt(a), b, b + 1); exp(a * 20); log(p * 1e30); length(a.x * 1e30); ldexp(dvec4(a) / 4, (j & 1) + 1023) / "
    "1e308lf; "
    "exp(f16vec4(a)); frexp(dvec4(a) * 1e300lf, wholePart) + wholePart; inverse(mat2(m))[0].xyxy; "
    "determinant(mat4(m)); refract(normalize(a), normalize(b), 1.9); smoothstep(b, b + p, a)";

constexpr std::string_view kWholes =
    "abs(i); sign(i); min(i, j); max(i, j); clamp(i, -9, 99); min(u, v); max(u, v); clamp(u, 9u, 999u); findLSB(i); "
    "findMSB(i); findMSB(u); bitCount(i); "
    "bitfieldReverse(i); bitfieldExtract(i, 3, 7); bitfieldExtract(u, 5, 27); bitfieldInsert(i, j, 4, 9); i / (j | 1); "
    "u / (v | 1); abs(i) % (abs(j) + 1); "
    "u % (v | 1); i >> (j & 31); u >> (v & 31); i << (j & 31); ~i; -i; uaddCarry(u, v, high) + high; usubBorrow(u, v, "
    "high) * 2 + high; "
    "(umulExtended(u, v, high, low), high ^ low); (imulExtended(i, j, wholePart, j), wholePart); a * 9; p * 9; "
    "floatBitsToInt(a); "
    "uvec4(packSnorm4x8(a / 1.01), packUnorm4x8(a / 1.01), packSnorm2x16(a.xy / 1.01), packUnorm2x16(b.xy / 1.01)); "
    "lessThan(i, j); greaterThanEqual(u, v); "
    "notEqual(a, b); bvec4(any(lessThan(a, b)), all(lessThan(a, p)), a == b, i != j); i64vec4(i) * i64vec4(j) >> 9; "
    "u64vec4(u) * 77ul / 5ul >> 3; "
    "i16vec4(i) * i16vec4(j); u8vec4(u) + u8vec4(200); i8vec4(i) >> 2; data.items.length(); "
    "ivec4(atomicAdd(ITEM.j.x, 3), atomicMin(ITEM.j.y, 0), atomicExchange(ITEM.j.z, 5), atomicCompSwap(ITEM.j.z, 5, "
    "6)); "
    "(scratch[gl_LocalInvocationIndex] = i.x, atomicXor(scratch[gl_LocalInvocationIndex], j.y), "
    "scratch[gl_LocalInvocationID.x]); "
    "uvec4(gl_WorkGroupID.x, gl_LocalInvocationID.x, gl_LocalInvocationIndex, gl_WorkGroupSize.x); "
    "gl_NumWorkGroups.xyzz; floatBitsToInt(quantizeToF16(a * 3)); floatBitsToInt(quantizeToF16(a * 1e-5)) << 1; "
    "floatBitsToInt(quantizeToF16(a * 1e9)); sRem(i, j | 1); "
    "floatBitsToInt(vec4((i64vec4(i & 255) + 256l << 54) + (1l << 38) + 1l)); floatBitsToInt(vec4(u64vec4(u) << 32 | "
    "1ul)); "
    "bitfieldExtract(i, 0, 32); bitfieldExtract(i, j.x & 15, j.y & 15); bitfieldInsert(i, j, 0, 32); "
    "bitfieldInsert(i, j, j.x & 15, j.y & 15); abs(i16vec4(i)); sign(i64vec4(i)); i16vec4(i) / i16vec4(j | 1); "
    "unpack16(i.x).xyxy; unpack8(u.x); unpack32(pack64(u.xy) >> 7).xyxy; int64_t(dvec4(a).x * 1e15lf) >> 20";

std::string everyOperation() {
    std::string source(kPrelude);
    for (auto [list, target] : {std::pair(kReals, "reals[%] = vec4("), {kWholes, "wholes[%] = ivec4("}}) {
        for (int slot = 0; !list.empty(); ++slot) {
            const std::string_view expression = list.substr(0, list.find(';'));
            source += concat("ITEM.", replaced(target, "%", concat(slot)), '(', expression, "));\n");
            list.remove_prefix(std::min(list.size(), expression.size() + 1));
        }
    }
    return source + "}\n";
}

/// Branches depend on integers alone, so that rounding cannot part the two.
class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    std::string shader() {
        const std::string body = statements(8, 3, false);
        return concat(kPrelude, body,
                      "ITEM.wholes[0] = i; ITEM.wholes[1] = ivec4(pair.key, pair.list[1], pair.list[3], 0); "
                      "ITEM.reals[0] = a;\n}\n");
    }

private:
    unsigned pick(unsigned choices) { return random_() % choices; }
    std::string place() { return concat("i.", "xyzw"[pick(4)]); }

    std::string whole(int depth) {
        if (depth == 0) {
            const std::array leaves{place(), concat(pick(40)), concat("j.", "xyzw"[pick(4)]), std::string("pair.key")};
            return leaves.at(pick(leaves.size()));
        }
        const std::string left = whole(depth - 1);
        const std::string right = whole(depth - 1);
        const std::array forms{concat('(', left, " + ", right, ')'),
                               concat('(', left, " * ", right, ')'),
                               concat('(', left, " ^ ", right, ')'),
                               concat('(', left, " >> (", right, " & 7))"),
                               concat("min(", left, ", ", right, ')'),
                               concat("pair.list[", left, " & 3]"),
                               concat("j[", left, " & 3]"),
                               concat('(', left, " < ", right, " ? 5 : ", right, ')')};
        return forms.at(pick(forms.size()));
    }

    std::string statements(unsigned number, int depth, bool inLoop) {
        std::string text;
        while (number-- > 0) {
            const std::string value = whole(2);
            const std::string target = place();
            const unsigned form = pick(depth == 0 ? 5 : 9);
            const std::string first = form < 5 ? "" : statements(2, depth - 1, inLoop || form == 6 || form == 7);
            const std::string second = form == 5 || form == 8 ? statements(1, depth - 1, inLoop) : "";
            const std::array forms{
                concat(target, " = ", value, ';'),
                concat("{ int total = j.x; int got = blend(total, abs(", value, " & 255), pair); ", target,
                       " += got - total; }"),
                concat("a = a.yzwx * 0.5 + b * float(", value, " & 3) + pair.at.xyxy;"),
                concat("pair.list[", target, " & 3] = ", value, ';'),
                concat("if ((", value, " & 3) == 0) ", inLoop ? "continue;" : "i = i.wxyz;"),
                concat("if ((", value, " & 1) == 0 && ", target, " != 3) {\n", first, "} else {\n", second, '}'),
                concat("for (int n = ", value, " & 3; n < 5; ++n) {\n", first, "if (", target, " > n * 999) break; }"),
                concat("{ int left = 3; do {\n", first, "} while (--left > 0); }"),
                concat("switch (", value, " & 3) { case 0: {\n", first, "} case 2: {\n", second,
                       "break; } default: ", target, " -= 1; }")};
            text += forms.at(form) + '\n';
        }
        return text;
    }

    std::mt19937 random_;
};

/// Calls `visit` with the name, the type and the place of each scalar that the buffer holds.
void forEachLeaf(const Executable& executable, const Object& object, std::size_t bytes,
                 const std::function<void(const std::string&, Numeric, std::size_t)>& visit) {
    for (std::size_t byte = 0; byte < bytes; byte += 4)
        if (const std::optional<stepper::Leaf> leaf = stepper::leafAt(executable.shapes, object.shape, byte))
            visit(stepper::nameWithin(object, {}, leaf->suffix), leaf->type, byte);
}

void expectSameBuffers(const stepper::Runnable& runnable, unsigned seed) {
    const Executable& executable = *runnable.executable;
    const Object& object = *std::ranges::find(executable.objects, Object::Kind::Buffer, &Object::kind);
    std::mt19937 random(seed);
    std::string before(
        std::size_t{kInvocations} * executable.shapes[executable.shapes[object.shape].fields.at(0).shape].stride, '\0');
    forEachLeaf(executable, object, before.size(), [&](const std::string&, Numeric type, std::size_t byte) {
        const std::uint32_t whole = random() % 2 == 0 ? (random() % 20) - 4 : random();
        const std::uint64_t bits =
            type == kFloat ? Number::of(type, (static_cast<double>(random() % 256) - 127.5) / 64).bits : whole;
        std::memcpy(&before[byte], &bits, 4);
    });
    const std::optional<std::string> after =
        runOnLavapipe(runnable.stage->snapshot.module.binary, before, kInvocations / kGroupSize);
    if (!after)
        GTEST_SKIP() << "needs mesa-vulkan-drivers";
    ASSERT_FALSE(*after == before);

    stepper::Outputs outputs;
    for (std::uint32_t invocation = 0; invocation < kInvocations; ++invocation) {
        stepper::Inputs inputs;
        inputs.buffers[object.name].bytes = before;
        inputs.set("SV_DISPATCHTHREADID.x", concat(invocation));
        inputs.set("gl_NumWorkGroups.x", concat(kInvocations / kGroupSize));
        const stepper::Debuggee run(runnable, inputs, stepper::Debugger::Exact);
        ASSERT_TRUE(run.ending().isComplete()) << describe(run.ending(), run.snapshot());
        outputs.insert(run.outputs().begin(), run.outputs().end());
    }
    std::vector<std::string> differences;
    forEachLeaf(executable, object, before.size(), [&](const std::string& name, Numeric type, std::size_t byte) {
        Number theirs{type};
        Number ours{type};
        std::memcpy(&theirs.bits, &(*after)[byte], 4);
        std::memcpy(&ours.bits, &before[byte], 4);
        ours = outputs.contains(name) ? outputs[name].number.value_or(Number{}) : ours;
        // Lavapipe approximates the inverse trigonometric functions to about a thousandth.
        if (type == kFloat
                ? !(std::abs(ours.value() - theirs.value()) <= 1e-3 * std::max(1.0, std::abs(theirs.value())))
                : ours != theirs)
            differences.push_back(concat(name, " is ", ours.text(), ", not ", theirs.text()));
    });
    EXPECT_THAT(differences, IsEmpty());
}

void expectSameAtBothEnds(const std::string& input, unsigned seed, const std::string& environment = {}) {
    const Inspection inspection =
        inspectionOf({.input = input, .targetEnvironment = environment, .passes = "optimize"});
    for (const Index step : {0, inspection.trace.lastStageIndex()})
        expectSameBuffers(runnableOf(inspection, step), seed);
}

TEST(Lavapipe, AgreesOnTheCorpus) {
    expectSameAtBothEnds(examplePath("control_flow.cs.hlsl"), 1);
    expectSameBuffers(runnableOf(inspectionOf({.input = dataPath("spirv/control_flow.dxc-O3.spv")})), 2);
}

TEST(Lavapipe, AgreesOnEveryOperation) {
    expectSameAtBothEnds(scratchFile("operations.comp", everyOperation()), 3);
}

// glslang writes the WorkgroupSize built-in for the first environment, and LocalSizeId for the second.
TEST(Lavapipe, AgreesOnSpecialisedSizesAndLengths) {
    const std::string source =
        replaced(std::string(kPrelude), "local_size_x = 4", "local_size_x = 4, local_size_x_id = 1") + R"(
    int list[kCount * 3 % 7 + (kCount > 2 ? 4 : 1)], each[gl_WorkGroupSize.x << 1];
    for (int n = 0; n < list.length(); ++n) list[n] = i.x + n;
    ITEM.wholes[0] = ivec4(gl_WorkGroupID.x, gl_LocalInvocationID.x, gl_LocalInvocationIndex, gl_NumWorkGroups.x);
    ITEM.wholes[1] = ivec4(list.length(), each.length(), list[list.length() - 1], 0);
})";
    for (const std::string environment : {"vulkan1.1", "vulkan1.3"})
        expectSameAtBothEnds(scratchFile("specialised.comp", source), 4, environment);
}

TEST(Lavapipe, AgreesOnGeneratedShaders) {
    for (unsigned seed = 1; seed <= 6; ++seed) {
        SCOPED_TRACE(seed);
        expectSameAtBothEnds(scratchFile(concat("generated", seed, ".comp"), Generator(seed).shader()), seed);
    }
}

} // namespace
} // namespace passlens::test
