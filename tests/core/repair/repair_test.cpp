#include "tests/core/convert/conversions.h"

#include <random>
#include <regex>

namespace passlens::test {
namespace {

using namespace testing;

Trace repaired(const std::string& input, const std::string& passes = {}) {
    return converted(input, {.repair = true}, passes);
}

Trace repairedAssembly(const std::string& assembly) {
    return repaired(scratchFile("input.spvasm", assembly));
}

class Repair : public TestWithParam<const char*> {};

TEST_P(Repair, LeavesNoErrorAndTheSameCodeAndIsThenDone) {
    const Trace trace = repaired(dataPath(GetParam()));
    const Snapshot& before = *trace.stages.front().snapshot;
    EXPECT_THAT(withSeverity(trace.findings, Severity::Error), Not(IsEmpty()));
    EXPECT_THAT(trace.findings,
                Each(AnyOf(Field(&Finding::pass, Ne("repair")), Field(&Finding::severity, Severity::Note))));
    const Trace again = repaired(saved(trace));
    EXPECT_THAT(withSeverity(again.findings, Severity::Error), IsEmpty());
    EXPECT_EQ(codeOf(resultOf(again)), codeOf(before));
    EXPECT_THAT(again.stages.back().edits, IsEmpty());
    EXPECT_TRUE(generatedFileOf(again) == generatedFileOf(trace));

    std::set<std::string> kept = locatedVariablesOf(resultOf(again));
    for (const Edit& edit : editsOf(trace, Edit::Kind::Dropped))
        if (contains(edit.reason, "capability"))
            kept.insert(edit.variable);
    EXPECT_EQ(kept, locatedVariablesOf(before));
}

INSTANTIATE_TEST_SUITE_P(Corpus, Repair,
                         Values("spirv/texture_param.glslang.opt-2025.1.spv", "llvm/bad_clone.ll",
                                "spirv/debug_only_int64.spvasm", "spirv/nested_inline.dxc-O3.spv",
                                "dxil/reduction.O3.dxil"));

TEST(Repairs, AParameterGetsItsScopeLineAndChainBack) {
    for (const std::string& input :
         {dataPath("spirv/texture_param.glslang.opt-2025.1.spv"), examplePath("texture_param.spirv-opt-2025.1.log")})
        EXPECT_THAT(
            locatedPiecesOf(resultOf(repaired(input))),
            IsSupersetOf({StartsWith("map in fetchAlbedo:6 < main:13"), StartsWith("uv in fetchAlbedo:6 < main:13")}))
            << input;
}

TEST(Repairs, TheCallersLineOnAParameterIsMended) {
    const Trace trace = repaired(dataPath("spirv/texture_param.glslang.spv"), "optimize");
    EXPECT_THAT(found(trace, "line-outside-function"), Not(IsEmpty()));
    EXPECT_THAT(found(traceOf(saved(trace)), "line-outside-function"), IsEmpty());
}

TEST(Repairs, ACleanModuleComesBackByteForByte) {
    for (const char* name : {"spirv/texture_param.glslang.spv", "dxil/texture_param.O3.dxil", "llvm/pointers.ll"})
        EXPECT_TRUE(generatedFileOf(repaired(dataPath(name))) == readBytes(dataPath(name))) << name;
}

TEST(Repairs, ARecordThatCouldBeOfEitherCallIsLeftAndReported) {
    const Trace trace = repairedAssembly(shader(R"(
        Scope %d_main
        Line 14
        %p = OpFAdd %float %one %one
        %q = OpFAdd %float %p %one
        Value %a %p
        Scope %d_helper %first
        Line 5
        %r = OpFMul %float %p %p
        Scope %d_helper %second
        %s = OpFMul %float %q %q)",
                                                "%first = InlinedAt 14 %d_main\n%second = InlinedAt 14 %d_main"));
    EXPECT_THAT(errorsLeftIn(trace), ElementsAre(HasSubstr("variable-out-of-scope")));
    EXPECT_THAT(trace.stages.back().edits, IsEmpty());
}

TEST(Repairs, ARecordAheadOfItsValueFollowsIt) {
    const Trace trace = repairedAssembly(shader(R"(
        Scope %d_main
        Line 11
        Value %x %p
        %p = OpFAdd %float %one %one)"));
    EXPECT_THAT(errorsLeftIn(trace), IsEmpty());
    const Record& last = resultOf(trace).records.back();
    EXPECT_EQ(last.binding, Record::Binding::Value);
    EXPECT_EQ(last.instruction, last.value + 1);
}

TEST(Repairs, ARecordBeforeAPhiMovesPastIt) {
    const Trace trace = repairedAssembly(shader(R"(
        OpBranch %from
        %from = OpLabel
        OpBranch %join
        %join = OpLabel
        Scope %d_main
        Line 11
        Value %x %one
        %p = OpPhi %float %one %from)"));
    EXPECT_THAT(found(trace, "misplaced-record"), Not(IsEmpty()));
    EXPECT_THAT(errorsLeftIn(trace), IsEmpty());
    EXPECT_THAT(locatedVariablesOf(resultOf(trace)), ElementsAre("x"));
}

TEST(Repairs, ASpirvCloneGetsItsOwnFunctionAndVariables) {
    const Trace trace = repairedAssembly(shader("Scope %d_main\nFunctionDefinition %d_main %main\nLine 11", {}, R"(
        %clone = OpFunction %void None %action
        %start = OpLabel
        FunctionDefinition %d_main %clone
        Scope %d_block
        Line 13
        %p = OpFAdd %float %one %one
        Value %inner %p
        OpReturn
        OpFunctionEnd)"));
    EXPECT_THAT(found(trace, "foreign-scope"), Not(IsEmpty()));
    EXPECT_THAT(errorsLeftIn(trace), IsEmpty());
    const Snapshot& result = resultOf(trace);
    EXPECT_NE(result.functions.front().description, result.functions.back().description);
    EXPECT_EQ(result.functionScopeOf(result.variables[result.records.at(0).variable].scope),
              result.functions.back().description);
}

/// "pair.y" for each record that gives a location, and "no pair.y" for each that ends one.
std::vector<std::string> recordsIn(const Snapshot& snapshot) {
    std::vector<std::string> records;
    for (const Record& record : snapshot.records)
        records.push_back((record.binding == Record::Binding::Nothing ? "no " : "") + pieceName(snapshot, record));
    return records;
}

TEST(Repairs, APieceOutsideItsTypeGoesAndLeavesNothingStale) {
    const std::string_view declarations = "%gap = Operation 9 32 32\n%e_gap = Expression %gap\n"
                                          "%over = Operation 9 32 64\n%e_over = Expression %over";
    using Records = std::vector<std::string>;
    for (const auto& [record, left] : {std::pair("Value %pair %p 2", Records{"pair.y"}),
                                       {"Value %pair %later 2", {"pair.y"}},
                                       {"Value %hit %p %e_gap", {"pair.y"}},
                                       {"Value %pair %p", {"pair.y", "no pair"}},
                                       {"Value %pair %later", {"pair.y", "no pair"}},
                                       {"Value %pair %p %e_over", {"pair.y", "no pair"}}}) {
        SCOPED_TRACE(record);
        const Trace trace =
            repairedAssembly(shader(concat("Scope %d_main\nLine 12\n%p = OpFAdd %float %one %one\nValue %pair %p 1\n",
                                           record, "\n%later = OpFAdd %float %p %p"),
                                    declarations));
        EXPECT_THAT(found(trace, "piece-outside-type"), SizeIs(1));
        EXPECT_THAT(errorsLeftIn(trace), IsEmpty());
        EXPECT_THAT(editsOf(trace, Edit::Kind::Dropped), SizeIs(1));
        EXPECT_EQ(recordsIn(resultOf(trace)), left);
    }
}

TEST(Repairs, AnyFragmentThatIsMovedOutOfItsTypeIsMended) {
    const std::regex fragment(R"(DW_OP_LLVM_fragment, (\d+), (\d+))");
    std::mt19937 random(1);
    for (const Trace& sound : {traceOf(dataPath("llvm/shapes.dxil.ll"), "always-inline,function(sroa)"),
                               traceOf(dataPath("dxil/nested_inline.Od.dxil"))}) {
        const std::string& listing = resultOf(sound).module.listing;
        const std::vector<std::smatch> pieces(std::sregex_iterator(listing.begin(), listing.end(), fragment), {});
        ASSERT_THAT(pieces, Not(IsEmpty()));
        for (int trial = 0; trial < 4; ++trial) {
            const std::smatch& piece = pieces[random() % pieces.size()];
            const std::string moved = trial % 2 == 0 ? "4096, 32" : piece.str(1) + ", 4096";
            const Trace trace =
                repaired(scratchFile("moved.ll", concat(listing.substr(0, piece.position()), "DW_OP_LLVM_fragment, ",
                                                        moved, piece.suffix().str())));
            ASSERT_THAT(found(trace, "piece-outside-type"), SizeIs(1)) << moved;
            const Trace again = traceOf(saved(trace));
            EXPECT_THAT(errorsLeftIn(again), IsEmpty()) << moved;
            EXPECT_GE(locatedPiecesOf(resultOf(trace)).size(), locatedPiecesOf(resultOf(sound)).size() - 1);
            EXPECT_THAT(editsOf(trace, Edit::Kind::Dropped), SizeIs(1));
            EXPECT_EQ(codeOf(resultOf(trace)), codeOf(resultOf(sound)));
        }
    }
}

TEST(Repairs, UndefinedOperandsTakeOnlyWhatDependsOnThem) {
    const Trace trace = repairedAssembly(shader(R"(
        Scope %d_main
        Line 12
        %p = OpFAdd %float %one %one
        Value %pair %p %nowhere
        Value %pair %nowhere 1
        Scope %nowhere
        %q = OpFAdd %float %p %p)"));
    EXPECT_THAT(errorsLeftIn(trace), IsEmpty());
    EXPECT_THAT(recordsIn(resultOf(trace)), ElementsAre("no pair.y"));
    EXPECT_THAT(editsOf(trace, Edit::Kind::Dropped), Contains(Field(&Edit::reason, HasSubstr("of DebugScope"))));
}

TEST(CloneFunction, TheCopyHasADescriptionOfItsOwn) {
    const Trace trace = traceOf(saved(repaired(dataPath("llvm/bad_clone.ll"))), "clone-function=offset");
    const Snapshot& result = resultOf(trace);
    std::set<Index> descriptions;
    for (const Function& function : result.functions)
        descriptions.insert(function.description);
    EXPECT_EQ(result.functions.size(), trace.stages.front().snapshot->functions.size() + 1);
    EXPECT_EQ(descriptions.size(), result.functions.size());
    EXPECT_GT(result.records.size(), trace.stages.front().snapshot->records.size());
    EXPECT_THAT(errorsLeftIn(trace), IsEmpty());
}

TEST(CloneFunction, AnUnknownNameIsRefused) {
    EXPECT_THAT(errorFor({.input = dataPath("llvm/pointers.ll"), .passes = "clone-function=absent"}),
                HasSubstr("absent"));
}

} // namespace
} // namespace passlens::test
