#include "tests/fuzz/targets.h"
#include "tests/support/environment.h"

#include <filesystem>
#include <random>

namespace passlens::test {
namespace {

class Parser : public testing::TestWithParam<const fuzz::Target*> {};

TEST_P(Parser, AcceptsItsSeedsAndSurvivesTheirDamage) {
    const fuzz::Target& target = *GetParam();
    const std::vector<std::string> files = target.seedFiles();
    ASSERT_FALSE(files.empty());
    for (const std::string& file : files)
        EXPECT_TRUE(target.accepts(readBytes(file))) << file;
    for (unsigned seed = 0; seed < 150; ++seed) {
        std::mt19937 random(seed);
        std::string bytes = readBytes(files[random() % files.size()]);
        for (unsigned damage = 0; damage <= seed % 3; ++damage) {
            if (target.name == "spirv")
                bytes = fuzz::damagedSpirv(bytes, random());
            else
                bytes[random() % bytes.size()] = bytes[random() % bytes.size()];
        }
        bytes.resize(seed % 10 == 0 ? random() % bytes.size() : bytes.size());
        EXPECT_NO_THROW(std::ignore = target.accepts(bytes)) << "seed " << seed;
    }
}

TEST(Parsers, SurviveWhatOnceCrashedThem) {
    for (const auto& entry : std::filesystem::directory_iterator(dataPath("damaged"))) {
        const std::string name = entry.path().filename();
        const auto target = std::ranges::find(fuzz::allTargets(), name.substr(0, name.find('-')), &fuzz::Target::name);
        ASSERT_NE(target, fuzz::allTargets().end()) << name;
        EXPECT_NO_THROW(std::ignore = target->accepts(readBytes(entry.path()))) << name;
    }
}

std::vector<const fuzz::Target*> targets() {
    std::vector<const fuzz::Target*> all;
    for (const fuzz::Target& target : fuzz::allTargets())
        all.push_back(&target);
    return all;
}

INSTANTIATE_TEST_SUITE_P(Each, Parser, testing::ValuesIn(targets()),
                         [](const auto& each) { return std::string(each.param->name); });

} // namespace
} // namespace passlens::test
