#include "core/formats/spirv/assembly_text.h"
#include "core/formats/spirv/print_all_stream.h"
#include "core/formats/spirv/quick_listing.h"
#include "core/formats/spirv/tools.h"
#include "core/support/child_process.h"
#include "core/worker/worker.h"
#include "tests/support/runs.h"

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace passlens::test {
namespace {

std::vector<std::string> everySpirvModule() {
    std::vector<std::string> paths;
    for (const auto& entry : std::filesystem::directory_iterator(dataPath("spirv")))
        if (entry.path().extension() == ".spv")
            paths.push_back(entry.path());
    return paths;
}

TEST(QuickListing, IsTheDisassemblersText) {
    for (const std::string& path : everySpirvModule()) {
        const spirv::Module module(spirv::wordsFromBytes(readBytes(path)));
        std::vector<spirv::Op> ops = module.ops();
        EXPECT_TRUE(spirv::quickListing(module, ops) == spirv::disassemble(module.words())) << path;
    }
}

TEST(QuickListing, NumbersRepeatedNamesAsTheDisassemblerDoes) {
    constexpr std::array kNames{"a", "a_0", "a_1", "a.0", "a_0_0", "", "_", "float", "é"};
    std::mt19937 random(1);
    for (unsigned round = 0; round < propertyCases(50); ++round) {
        std::string names;
        std::string declarations = "%1 = OpTypeFloat 32\n";
        for (int id = 2; id < 20; ++id) {
            names += concat("OpName %", 2 + (random() % 18), " \"", kNames.at(random() % kNames.size()), "\"\n");
            declarations += concat('%', id, " = OpUndef %1\n");
        }
        const spirv::Module module(
            spirv::assemble(concat("OpMemoryModel Logical GLSL450\n", names, declarations), spirv::versionWord(3)));
        std::vector<spirv::Op> ops = module.ops();
        EXPECT_EQ(spirv::quickListing(module, ops), spirv::disassemble(module.words()));
    }
}

TEST(QuickListing, GivesWayWhereANameIsANumber) {
    const std::string text =
        spirv::Module(spirv::wordsFromBytes(readBytes(dataPath("spirv/texture_param.glslang.spv")))).listing();
    const spirv::Module module(
        spirv::assemble(replaced(text, "OpName %scaled \"scaled\"", "OpName %scaled \"150\""), spirv::versionWord(3)));
    std::vector<spirv::Op> ops = module.ops();
    EXPECT_EQ(spirv::quickListing(module, ops), "");
    EXPECT_TRUE(module.listing() == spirv::disassemble(module.words()));
}

/// The worker takes each stage as words. Here the same optimiser prints them, as spirv-opt does.
TEST(PackedStages, AreThoseThatTheOptimiserPrints) {
    for (const std::string& path : everySpirvModule()) {
        if (contains(path, "O3"))
            continue;
        std::ostringstream log;
        spirv::optimise(spirv::wordsFromBytes(readBytes(path)), {"--legalize-hlsl", "-O", "--print-all"}, log);
        std::vector<std::pair<std::string, std::string>> printed;
        spirv::PrintAllStream stream([&](const std::string& pass, std::string text) {
            if (!pass.empty())
                printed.emplace_back(pass, std::move(text));
        });
        stream.feed(log.str());
        const Trace trace = traceOf(path, "--legalize-hlsl -O");
        ASSERT_EQ(trace.stages.back().number, count(printed)) << path;
        for (Index number = 1; number <= count(printed); ++number) {
            const Stage& stage = trace.stages[trace.indexOfStage(number)];
            const std::string& listing = stage.snapshot->module.listing;
            EXPECT_EQ(stage.pass, printed[number - 1].first);
            // Until a pass changes something, a stage is the input as it was before loading.
            if (stage.snapshot != trace.stages.front().snapshot) {
                ASSERT_TRUE(spirv::equalApartFromMarkerIds(listing.substr(listing.find("OpCapability")),
                                                           printed[number - 1].second))
                    << path << ", stage " << number;
            }
        }
    }
}

/// Were the hook bypassed, stages would come as text: right, three times slower, and unseen by the test above.
TEST(PackedStages, ComeAsWordsWhereTheOptimiserIsASharedLibrary) {
    std::ifstream maps("/proc/self/maps");
    if (!contains(std::string(std::istreambuf_iterator<char>(maps), {}), "libSPIRV-Tools-opt.so"))
        GTEST_SKIP() << "SPIRV-Tools is not a shared ELF library here";
    const std::string printed = runProgram(folderOf(workerPath()) + "/passlens-optimiser",
                                           {"--merge-return", "--ccp", "--print-all",
                                            dataPath("spirv/texture_param.glslang.spv"), "-o", scratchPath("out.spv")},
                                           {})
                                    .output;
    EXPECT_TRUE(contains(printed, "; IR before pass merge-return\nOpWords\n")) << printed.substr(0, 200);
    EXPECT_FALSE(contains(printed, "OpCapability"));
}

} // namespace
} // namespace passlens::test
