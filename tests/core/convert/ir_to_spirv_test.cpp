#include "core/analysis/stage_pair.h"
#include "tests/core/convert/conversions.h"

namespace passlens::test {
namespace {

using namespace testing;

Trace toSpirv(std::string_view name, const std::string& passes = {}) {
    return converted(dataPath(concat("llvm/", name)), {.to = "spirv"}, passes);
}

class IrToSpirv : public TestWithParam<std::tuple<const char*, const char*>> {
protected:
    const std::string input = dataPath(concat("llvm/", std::get<0>(GetParam())));
    const std::string passes = std::get<1>(GetParam());
    const Trace trace = converted(input, {.to = "spirv"}, passes);
};

TEST_P(IrToSpirv, TheSavedModuleIsValidAndHasNoError) {
    const Trace reloaded = traceOf(saved(trace));
    EXPECT_TRUE(resultOf(reloaded).validator.ran());
    EXPECT_THAT(resultOf(reloaded).format, HasSubstr("NonSemantic.Shader.DebugInfo.100"));
    EXPECT_THAT(errorsLeftIn(reloaded), IsEmpty());
    EXPECT_THAT(resultOf(reloaded).files, Contains(Property(&SourceFile::comesFromModule, true)));
}

TEST_P(IrToSpirv, DebugInfoChangesNeitherCodeNorCapabilities) {
    const Trace plain = converted(input, {.to = "spirv", .debugInfo = "none"}, passes);
    EXPECT_EQ(resultOf(plain).debugLevel, DebugLevel::None);
    EXPECT_EQ(codeOf(resultOf(trace)), codeOf(resultOf(plain)));
    EXPECT_EQ(linesWith(resultOf(trace).module.listing, "OpCapability"),
              linesWith(resultOf(plain).module.listing, "OpCapability"));
}

TEST_P(IrToSpirv, LinesAndEveryVariableThatIsNotListedArrive) {
    const Snapshot given = inputOf(trace, "spirv-back-end");
    const auto linesOf = [](const Snapshot& snapshot) {
        std::set<std::string> lines;
        for (const std::string& chain : chainsOf(snapshot))
            lines.insert(chain.substr(0, chain.find(" < ")));
        return lines;
    };
    const std::set<std::string> arrived = linesOf(resultOf(trace));
    const std::set<std::string> lines = linesOf(given);
    EXPECT_GE(100 * std::ranges::count_if(lines, [&](const std::string& line) { return arrived.contains(line); }),
              95 * count(lines));
    std::set<std::string> variables = locatedVariablesOf(resultOf(trace));
    for (const Edit& edit : editsOf(trace, Edit::Kind::Dropped))
        variables.insert(edit.variable);
    EXPECT_THAT(variables, IsSupersetOf(locatedVariablesOf(given)));
}

INSTANTIATE_TEST_SUITE_P(Corpus, IrToSpirv,
                         Combine(Values("pointers.ll", "wide_constants.vulkan.ll", "shapes.vulkan.ll"),
                                 Values("none", "optimize")));

TEST(WideConstants, ThoseThatNeedACapabilityAreDroppedAndListed) {
    const Trace trace = toSpirv("wide_constants.vulkan.ll", "optimize");
    EXPECT_THAT(resultOf(trace).module.listing, Not(ContainsRegex("OpCapability (Int64|Float64)")));
    EXPECT_THAT(locatedVariablesOf(resultOf(trace)),
                AllOf(IsSupersetOf({"ready", "small"}), Not(Contains("big")), Not(Contains("exact"))));
    EXPECT_THAT(editsOf(trace, Edit::Kind::Dropped),
                IsSupersetOf({AllOf(Field(&Edit::variable, "big"), Field(&Edit::reason, HasSubstr("Int64"))),
                              AllOf(Field(&Edit::variable, "exact"), Field(&Edit::reason, HasSubstr("Float64")))}));
}

TEST(Pointers, EachHasTheStorageClassOfItsOwnAddressSpace) {
    const Trace trace = toSpirv("pointers.ll");
    std::set<std::string> storageClasses;
    for (const std::string& line : linesWith(resultOf(trace).module.listing, "DebugTypePointer")) {
        std::istringstream operands(line.substr(line.find("DebugTypePointer")));
        std::string word;
        operands >> word >> word >> word;
        const std::string constant = linesWith(resultOf(trace).module.listing, word + " = OpConstant").at(0);
        storageClasses.insert(constant.substr(constant.rfind(' ') + 1));
    }
    EXPECT_THAT(storageClasses, IsSupersetOf({"4", "5"})); // Workgroup and CrossWorkgroup.
}

TEST(Pointers, VoidIsDebugInfoNoneOnlyOnRequest) {
    EXPECT_THAT(found(traceOf(saved(toSpirv("pointers.ll"))), "incomplete-type"), IsEmpty());
    const Trace asNone = converted(dataPath("llvm/pointers.ll"), {.to = "spirv", .voidAsNone = true});
    EXPECT_THAT(found(traceOf(saved(asNone)), "incomplete-type"), Not(IsEmpty()));
}

TEST(BackEnd, ThePassesThatItNeedsAreStages) {
    EXPECT_THAT(toSpirv("shapes.vulkan.ll").stages, Contains(Field(&Stage::pass, HasSubstr("inline"))));
}

TEST(BackEnd, ItsTwoSidesAreAlignedBySource) {
    const auto inspection = std::get<Inspection>(inspect(
        {.input = dataPath("llvm/wide_constants.vulkan.ll"), .passes = "optimize", .conversion = {.to = "spirv"}}));
    const StagePair pair(inspection.analyses[count(inspection.analyses) - 2], inspection.analyses.back(), true, false);
    const Snapshot& before = pair.side(Before)->snapshot;
    const Point generated = pair.pointAt(pair.rowOf(Before, instructionAt(before, "%mul.i")));
    ASSERT_NE(generated[After], kNone);
    EXPECT_THAT(
        std::string(resultOf(inspection.trace).text(resultOf(inspection.trace).instructions[generated[After]].text)),
        HasSubstr("OpFMul"));
}

TEST(BackEnd, ItsFailureIsAFindingAndNothingIsWritten) {
    const Trace trace = converted(scratchFile("jump.ll", R"(target triple = "spirv64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %out, x86_fp80 %wide) {
  %wider = fpext x86_fp80 %wide to fp128
  %both = call fp128 @llvm.ldexp.f128.i32(fp128 %wider, i32 2)
  call void @llvm.eh.sjlj.longjmp(ptr null)
  store fp128 %both, ptr addrspace(1) %out
  ret void
})"),
                                  {.to = "spirv"});
    EXPECT_THAT(found(trace, "pass-crashed"), ElementsAre(Field(&Finding::pass, "spirv-back-end")));
    EXPECT_FALSE(trace.generated.has_value());
}

TEST(BackEnd, DxilIsRefusedWithTheWayOut) {
    EXPECT_THAT(errorFor({.input = dataPath("dxil/discard.O3.dxil"), .conversion = {.to = "spirv"}}),
                HasSubstr("--target spirv"));
}

} // namespace
} // namespace passlens::test
