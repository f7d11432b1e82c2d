#include "core/formats/spirv/assembly_text.h"
#include "core/formats/spirv/print_all_stream.h"
#include "tests/support/environment.h"

#include <random>

namespace passlens::test {
namespace {

using namespace testing;

using Modules = std::vector<std::pair<std::string, std::string>>;

Modules split(std::string_view log, const std::function<std::size_t()>& chunkSize) {
    Modules modules;
    spirv::PrintAllStream stream(
        [&](const std::string& pass, std::string text) { modules.emplace_back(pass, std::move(text)); });
    while (!log.empty()) {
        const std::string_view chunk = log.substr(0, chunkSize());
        stream.feed(chunk);
        log.remove_prefix(chunk.size());
    }
    stream.finish();
    return modules;
}

Modules split(std::string_view log) {
    return split(log, [log] { return log.size(); });
}

TEST(PrintAllStream, AModuleBelongsToThePassBeforeItsHeading) {
    EXPECT_THAT(split("noise\n; IR before pass a\nOpNop\n\nwarning: x\n; IR after last pass\nOpKill\n\n; IR before "
                      "pass b\nOpUndef\n\n"),
                ElementsAre(Pair("", "OpNop\n"), Pair("a", "OpKill\n"), Pair("", "OpUndef\n")));
}

TEST(PrintAllStream, SourceTextCannotEndAModule) {
    const std::string module = "OpSource \"a \\\" b\n\n; IR before pass fake\n\"\n";
    EXPECT_THAT(split("; IR before pass a\n" + module + "\n"), ElementsAre(Pair("", module)));
}

TEST(PrintAllStream, BlamesNeitherPassAloneAcrossAGap) {
    EXPECT_EQ(split("; IR before pass a\nOpNop\n\nwarning: line 0: Disassembly failed before pass b\n; IR after last "
                    "pass\nOpNop\n\n")
                  .back()
                  .first,
              "a or b");
}

TEST(PrintAllStream, ChunksAndCutsNeverChangeAModule) {
    const std::string log = readBytes(examplePath("texture_param.spirv-opt-2025.1.log"));
    const Modules whole = split(log);
    ASSERT_THAT(whole, SizeIs(31));
    std::mt19937 random(2);
    EXPECT_EQ(split(log, [&] { return 1 + (random() % 300); }), whole);
    EXPECT_EQ(split(trimmed(log)), whole);
    std::vector<std::size_t> cuts;
    for (std::size_t at = log.find("OpFunctionEnd\n"); cuts.size() < 20; at = log.find("OpFunctionEnd\n", at + 1))
        cuts.insert(cuts.end(), {at + 14, random() % log.size()});
    for (const std::size_t cut : cuts) {
        const Modules start = split(std::string_view(log).substr(0, cut));
        EXPECT_TRUE(std::equal(start.begin(), start.end(), whole.begin())) << "cut at " << cut;
    }
}

TEST(AssemblyText, OnlyMarkerIdsAreIgnored) {
    EXPECT_TRUE(spirv::equalApartFromMarkerIds("%7 = OpExtInst %void %1 DebugScope %4\n",
                                               "%99 = OpExtInst %void %1 DebugScope %4\n"));
    EXPECT_FALSE(spirv::equalApartFromMarkerIds("%7 = OpExtInst %void %1 DebugScope %4\n",
                                                "%7 = OpExtInst %void %1 DebugScope %5\n"));
    EXPECT_FALSE(spirv::equalApartFromMarkerIds("%7 = OpExtInst %void %1 DebugInlinedAt %4\n",
                                                "%9 = OpExtInst %void %1 DebugInlinedAt %4\n"));
}

} // namespace
} // namespace passlens::test
