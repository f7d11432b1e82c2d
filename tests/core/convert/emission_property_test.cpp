// Emitting and then reading gives the model back, less exactly the listed losses.
#include "tests/core/convert/conversions.h"

#include <map>
#include <random>

namespace passlens::test {
namespace {

using namespace testing;

/// A function of straight-line code in which every instruction and every record has a line of its own.
class RandomModule {
public:
    RandomModule(unsigned seed, bool forDxil) : random_(seed) {
        addScopes();
        for (int stageIndex = 0; stageIndex < 40; ++stageIndex)
            pick(3) == 0 ? addCode() : addRecord();
        addCode();
        text = concat(forDxil ? "target triple = \"dxil-pc-shadermodel6.3-library\"\ndefine void"
                              : "target triple = \"spirv64-unknown-unknown\"\ndefine spir_kernel void",
                      " @f0(ptr addrspace(1) %out, i32 %v0) !dbg !10 {\n", body_, "ret void\n}\n", kPreamble, nodes_);
    }

    std::string text;
    std::set<std::uint32_t> linesWithLists;
    std::set<std::uint32_t> linesWithProducts;
    std::set<std::uint32_t> linesWithDoubles;

private:
    static constexpr std::string_view kPreamble = R"(!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "random.cl", directory: "")
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!5 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, size: 96, elements: !{!DISubrange(count: 3)})
!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 128, elements: !{!7, !8})
!7 = !DIDerivedType(tag: DW_TAG_member, name: "first", scope: !6, baseType: !3, size: 32)
!8 = !DIDerivedType(tag: DW_TAG_member, name: "rest", scope: !6, baseType: !5, size: 96, offset: 32)
!9 = !DISubroutineType(types: !{null})
)";

    struct Context {
        std::string scope;
        std::string site;
    };

    unsigned pick(std::size_t choices) { return random_() % choices; }

    std::string node(const std::string& content) {
        nodes_ += concat('!', nextNode_, " = ", content, '\n');
        return concat('!', nextNode_++);
    }

    std::string locationIn(const Context& context) {
        return concat("!DILocation(line: ", ++line_, ", column: ", 1 + pick(9), ", scope: ", context.scope,
                      context.site.empty() ? "" : ", inlinedAt: ", context.site, ')');
    }

    void addScopes() {
        for (int function = 0; function < 4; ++function) {
            Context context{node(concat("distinct !DISubprogram(name: \"f", function, "\", file: !2, line: ", ++line_,
                                        ", type: !9, spFlags: DISPFlagDefinition, unit: !0)")),
                            {}};
            for (unsigned copies = function == 0 ? 1 : 1 + pick(2), earlier = contexts_.size(); copies > 0; --copies) {
                context.site = function == 0 ? "" : node("distinct " + locationIn(contexts_[pick(earlier)]));
                contexts_.push_back(context);
            }
            context.scope = node(concat("distinct !DILexicalBlock(scope: ", context.scope,
                                        ", file: !2, line: ", ++line_, ", column: 1)"));
            contexts_.push_back(context);
        }
    }

    void addCode() {
        const std::string location = node(locationIn(contexts_[pick(contexts_.size())]));
        body_ += concat("%v", values_, " = ", pick(2) == 0 ? "mul" : "xor", " i32 %v", values_ - 1, ", ",
                        3 + (2 * pick(99)), ", !dbg ", location, "\nstore volatile i32 %v", values_,
                        ", ptr addrspace(1) %out, !dbg ", location, '\n');
        ++values_;
    }

    void addRecord() {
        const Context& context = contexts_[pick(contexts_.size())];
        const unsigned type = 3 + pick(4);
        const std::string variable = node(concat("!DILocalVariable(name: \"x", nextNode_, "\", scope: ", context.scope,
                                                 ", file: !2, line: ", ++line_, ", type: !", type, ')'));
        const std::string location = node(locationIn(context));
        std::string value = pick(3) == 0 ? concat("i32 ", pick(1000)) : concat("i32 %v", pick(values_));
        std::vector<std::string> steps;
        const unsigned form = pick(8);
        if (type == 4) {
            value = "double 2.5";
            linesWithDoubles.insert(line_);
        } else if (form == 0) {
            value = "!DIArgList(i32 %v0, i32 %v0)";
            steps.emplace_back("DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value");
            linesWithLists.insert(line_);
        } else if (form == 1) {
            value = "i32 %v0";
            steps.emplace_back("DW_OP_constu, 3, DW_OP_mul, DW_OP_stack_value");
            linesWithProducts.insert(line_);
        } else if (form == 2) {
            value = "i32 %v0";
            steps.emplace_back("DW_OP_plus_uconst, 7, DW_OP_stack_value");
        } else if (form == 3) {
            value = "i32 poison";
        }
        if (type > 4)
            steps.push_back(concat("DW_OP_LLVM_fragment, ", 32 * pick(type - 2), ", 32"));
        body_ +=
            concat("#dbg_value(", value, ", ", variable, ", !DIExpression(", join(steps, ", "), "), ", location, ")\n");
    }

    std::mt19937 random_;
    std::vector<Context> contexts_;
    std::string body_;
    std::string nodes_;
    int nextNode_ = 10;
    std::uint32_t line_ = 0;
    std::size_t values_ = 1;
};

/// By line: the piece, its chain, and what it is bound to. A value is known by the line that computes it.
std::map<std::uint32_t, std::string> recordsOf(const Snapshot& snapshot, const std::set<std::uint32_t>& lost = {}) {
    std::map<std::uint32_t, std::string> records;
    for (const Record& record : snapshot.records) {
        const Location& at = snapshot.instructions[record.instruction].location;
        std::string binding = "nothing";
        if (record.binding != Record::Binding::Nothing && !lost.contains(at.at.line))
            binding = concat(record.value < 0 ? record.valueText
                                              : chainOf(snapshot, snapshot.instructions[record.value].location),
                             '|', record.expression);
        records[at.at.line] =
            concat(pieceName(snapshot, record), ':', at.at.column, " in ", chainOf(snapshot, at), " = ", binding);
    }
    return records;
}

class Emission : public TestWithParam<const char*> {};

TEST_P(Emission, ReadingGivesTheModelBackLessTheListedLosses) {
    const std::string target = GetParam();
    for (unsigned seed = 1; seed <= 12; ++seed) {
        SCOPED_TRACE(seed);
        const RandomModule module(seed, target == "dxil");
        const Trace trace = converted(scratchFile(concat("random", seed, ".ll"), module.text), {.to = target});
        std::set<std::uint32_t> expected = module.linesWithLists;
        expected.insert(module.linesWithProducts.begin(), module.linesWithProducts.end());
        if (target == "spirv")
            expected.insert(module.linesWithDoubles.begin(), module.linesWithDoubles.end());
        std::set<std::uint32_t> listed;
        for (const Edit& edit : editsOf(trace, Edit::Kind::Dropped))
            listed.insert(edit.line);
        EXPECT_EQ(listed, expected);

        const Snapshot& given = *trace.stages.front().snapshot;
        const Trace reloaded = traceOf(saved(trace, concat("result", seed)));
        ASSERT_THAT(given.records, Not(IsEmpty()));
        EXPECT_THAT(recordsOf(resultOf(reloaded)), ContainerEq(recordsOf(given, listed)));
        EXPECT_EQ(chainsOf(resultOf(reloaded)), chainsOf(given));
        EXPECT_THAT(errorsLeftIn(reloaded), IsEmpty());
    }
}

INSTANTIATE_TEST_SUITE_P(Targets, Emission, Values("spirv", "dxil"));

} // namespace
} // namespace passlens::test
