#include "tests/support/environment.h"
#include "tests/support/modules.h"

namespace passlens::test {
namespace {

using namespace testing;

/// `Disc.radius` is said to be on line 3 of `source`, which is %src, %shapes or %other.
std::string discIn(std::string_view source, std::string_view shapes, std::string_view other = "float unrelated;") {
    const std::string texts =
        concat("%shapes_name = OpString \"shapes.h\"\n%shapes_text = OpString \"", shapes,
               "\"\n%other_name = OpString \"other.h\"\n%other_text = OpString \"", other, "\"\n");
    std::string module =
        shader("Scope %d_main\nLine 11\nValue %v %one",
               concat("%shapes = Source %shapes_name %shapes_text\n%other = Source %other_name %other_text\n",
                      "%m = TypeMember \"radius\" %t_float ", source, " 3 1 0 32 3\n",
                      "%t = TypeComposite \"Disc\" 1 %src 0 0 %unit \"Disc\" 32 3 %m\n%v = LocalVariable \"x\" %t %src "
                      "11 11 %d_main 4"));
    return module.insert(module.rfind('\n', module.find(" = OpString")) + 1, texts);
}

constexpr std::string_view kDisc = "struct Disc\n{\n    float radius;\n};";

TEST(DeclaredInWrongFile, NamesBothFilesAndReplacesItsSymptom) {
    for (const char* source : {"%src", "%other"}) {
        const Trace trace = inspectStages({discIn(source, kDisc)}).trace;
        EXPECT_THAT(found(trace, "declared-in-wrong-file"),
                    ElementsAre(Field(&Finding::message,
                                      StartsWith("member 'radius' of 'Disc' is declared in shapes.h:3, but"))));
        EXPECT_THAT(found(trace, "position-outside-source"), IsEmpty());
        EXPECT_THAT(found(trace, "invalid-module"), IsEmpty());
    }
}

TEST(DeclaredInWrongFile, BlamesThePassThatChangesTheFile) {
    EXPECT_THAT(foundIn({discIn("%shapes", kDisc), discIn("%src", kDisc)}, "declared-in-wrong-file"),
                ElementsAre(Field(&Finding::pass, "pass1")));
}

TEST(DeclaredInWrongFile, IsQuietUnlessOnlyTheOtherFileDefinesTheType) {
    for (const std::string& module :
         {discIn("%shapes", kDisc), discIn("%other", kDisc, "// A twin.\nstruct Disc {\n    MEMBERS\n};"),
          discIn("%src", "struct Ring\n{\n    float radius;\n};"), discIn("%src", "Disc disc;\n\nfloat radius;"),
          discIn("%src", "/* struct Disc\n{\n    float radius; */")})
        EXPECT_THAT(foundIn({module}, "declared-in-wrong-file"), IsEmpty());
}

} // namespace
} // namespace passlens::test
