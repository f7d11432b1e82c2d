#include "core/frontends/compiler_arguments.h"
#include "tests/support/environment.h"

#include <random>

namespace passlens::test {
namespace {

using namespace testing;

TEST(CommandLine, SplitsAsUsersPasteIt) {
    EXPECT_THAT(splitCommandLine(R"(dxc -I "C:\My Game\" -DNAME=\"x\" shaders\a.hlsl ^
# a comment
  'b c' \
 last)"),
                ElementsAre("dxc", "-I", R"(C:\My Game\)", R"(-DNAME="x")", R"(shaders\a.hlsl)", "b c", "last"));
}

TEST(CommandLine, JoiningIsUndoneBySplitting) {
    std::mt19937 random(7);
    for (int round = 0; round < 200; ++round) {
        std::vector<std::string> words(1 + (random() % 4));
        for (std::string& word : words)
            while (random() % 5 != 0)
                word += std::string_view("ab -=/\"").at(random() % 7);
        EXPECT_EQ(splitCommandLine(joinCommandLine(words)), words);
    }
}

TEST(CompilerArguments, SortsOptionsByWhatTheyDo) {
    CompilerArguments arguments;
    arguments.parse(
        splitCommandLine(
            R"(C:\sdk\DXC.exe /Zi -Tps_6_6 /E Lit -D A=1 -DB -I inc\x -fvk-b-shift 1 0 -fspv-target-env=vulkan1.3 /Fo C:/out/a.spv src\a.hlsl)"),
        CompilerArguments::Origin::User);
    EXPECT_THAT(arguments,
                FieldsAre("src/a.hlsl", "Lit", "ps_6_6", "vulkan1.3", ElementsAre("inc/x"), ElementsAre("A=1", "B"),
                          ElementsAre("-Zi", "-fvk-b-shift", "1", "0"), ElementsAre("-Fo"), IsEmpty(), false, ""));
}

TEST(CompilerArguments, AModuleNamesNoFiles) {
    CompilerArguments arguments;
    arguments.parse(
        splitCommandLine(" -E main @evil.rsp -D A=b c -D A=b c -Fo my out.spv -ftime-trace=x.json -HV 2021"),
        CompilerArguments::Origin::Module);
    EXPECT_THAT(arguments, FieldsAre("", "main", "", "", IsEmpty(), ElementsAre("A=b c"), ElementsAre("-HV", "2021"),
                                     ElementsAre("-Fo", "-ftime-trace"), IsEmpty(), false, ""));
}

TEST(CompilerArguments, NoKeptOptionCanCarryAnOutputOption) {
    CompilerArguments arguments;
    arguments.parse({"-fvk-b-shift", "1", "0", "--Fo", "a", "/Fcb", "-Fre", "c", "-getprivate", "d"},
                    CompilerArguments::Origin::User);
    EXPECT_THAT(arguments.other, ElementsAre("-fvk-b-shift", "1", "0"));
    EXPECT_EQ(arguments.source, "");
}

} // namespace
} // namespace passlens::test
