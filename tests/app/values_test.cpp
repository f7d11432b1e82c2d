#include "tests/app/cli.h"

namespace passlens::test {
namespace {

using namespace testing;

std::string sample(std::string_view name) {
    return dataPath(concat("values/", name));
}

json stepped(std::string_view shader, std::string_view values, std::vector<std::string> more) {
    more.insert(more.begin(), {"step", sample(shader), "--values", sample(values), "--format", "json"});
    return json::parse(cli(more).out);
}

TEST(ValuesOption, StepGivesATableToALaterStage) {
    EXPECT_EQ(stepped("dead.frag", "dead.json", {"--passes", "size"})["outputs"]["o"], 2.0);
}

TEST(ValuesOption, TheSeedOptionWinsOverTheFilesSeed) {
    EXPECT_EQ(stepped("dead.frag", "seed.json", {})["seed"], 1234);
    EXPECT_EQ(stepped("dead.frag", "seed.json", {"--seed", "0"})["seed"], 0);
    const json run = stepped("seed.hlsl", "seed.json", {"--seed", "1234"});
    EXPECT_EQ(run["seed"], 1234);
    EXPECT_EQ(run["inputs"]["seed"], 1234);
}

TEST(ValuesOption, TheDeepChecksRunEveryStageWithTheSameTable) {
    const Result result =
        cli({"report", sample("dead.frag"), "--passes", "size", "--deep", "--values", sample("dead.json")});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, Not(HasSubstr("does not give the same results")));
}

TEST(ValuesOption, BothCommandsRefuseATableThatDoesNotFit) {
    for (std::vector<std::string> command : {std::vector<std::string>{"step"}, {"report", "--deep"}}) {
        command.insert(command.end(), {sample("buf.cs.hlsl"), "--values", sample("cb3.json")});
        const Result result = cli(command);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr("cb3.csv: line 2: 'n/a', for 'gain', is not a number"));
    }
}

} // namespace
} // namespace passlens::test
