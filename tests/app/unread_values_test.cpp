#include "tests/app/cli.h"

namespace passlens::test {
namespace {

TEST(UnreadValues, AVariableThatOnlyFeedsItselfIsNoLoss) {
    for (const char* update : {"acc += c.z;", "acc = acc * 0.5 + c.z;", "acc++;"}) {
        scratchFile("a.frag", concat("#version 450\nlayout(location=0) in vec4 c; layout(location=0) out vec4 o;\n"
                                     "void main() {\n  float acc = 0.0;\n  for (int i = 0; i < int(c.y); i++)\n    ",
                                     update, "\n  o = c;\n}\n"));
        const Result result = cliHere({"report", "a.frag", "--fail-on", "warning"});
        EXPECT_EQ(result.status, 0) << result.out;
        EXPECT_THAT(result.out, testing::HasSubstr("optimised out"));
    }
}

} // namespace
} // namespace passlens::test
