// Holds each entry of docs/known-faults.md to what its compiler does.
#include "core/checks/check.h"
#include "core/report/known_faults.h"
#include "tests/app/cli.h"

#include <set>

namespace passlens::test {
namespace {

std::vector<std::string> knownFaultIds() {
    std::vector<std::string> ids;
    std::ranges::transform(knownFaults(), std::back_inserter(ids), &KnownFault::id);
    return ids;
}

class KnownFaultEntry : public testing::TestWithParam<std::string> {};

TEST_P(KnownFaultEntry, IsFoundAndLinkedAndItsRepairWorks) {
    const KnownFault& fault = *knownFaultNamed(GetParam());
    std::vector<std::string> arguments = fault.arguments;
    arguments.insert(arguments.begin(), "report");
    if (fault.arguments.front() == "--command") {
        const bool isSlang = fault.tool == "Slang";
        const std::string program = isSlang ? qEnvironmentVariable("PASSLENS_TEST_SLANGC").toStdString() : realDxc();
        if (program.empty())
            GTEST_SKIP() << (isSlang ? "PASSLENS_TEST_SLANGC does not name a slangc"
                                     : "PASSLENS_TEST_DXC does not name a DXC");
        arguments.insert(arguments.end(), {isSlang ? "--slangc" : "--dxc", program});
    }
    const bool isRepairable = fault.remedy.starts_with("`repair` ");
    if (isRepairable)
        arguments.emplace_back("--repair");
    for (const KnownFault::File& file : fault.files)
        scratchFile(file.name, file.text);
    const json report = jsonHere(arguments);
    Index linked = 0;
    for (const json& finding : report["findings"]) {
        if (finding["known_fault"] != fault.id)
            continue;
        ++linked;
        EXPECT_EQ(finding["check"], fault.check);
        EXPECT_TRUE(!isRepairable || finding["healed_at"].is_number()) << finding["message"];
    }
    EXPECT_GT(linked, 0) << report["findings"].dump(1);
}

INSTANTIATE_TEST_SUITE_P(KnownFaults, KnownFaultEntry, testing::ValuesIn(knownFaultIds()),
                         [](const testing::TestParamInfo<std::string>& each) {
                             std::string name = each.param;
                             std::ranges::replace(name, '-', '_');
                             return name;
                         });

TEST(KnownFaultPage, EveryEntryIsWhole) {
    std::set<std::string> ids;
    for (const KnownFault& fault : knownFaults()) {
        SCOPED_TRACE(fault.id);
        EXPECT_TRUE(ids.insert(fault.id).second);
        EXPECT_NE(findCheck(fault.check), nullptr);
        EXPECT_FALSE(fault.title.empty() || fault.remedy.empty() || fault.passes.empty());
        EXPECT_THAT(fault.markdown, testing::HasSubstr("**Tried with:**"));
        ASSERT_FALSE(fault.files.empty());
        EXPECT_THAT(fault.files.front().name, testing::StartsWith("fault."));
        EXPECT_THAT(fault.files.front().text, testing::HasSubstr("main("));
    }
    EXPECT_GE(ids.size(), 30U);
}

TEST(KnownFaultPage, AReportNamesTheCommandThatShowsTheEntry) {
    scratchFile("a.ps.hlsl", kFaultyShader);
    EXPECT_THAT(cliHere({"report", "a.ps.hlsl"}).out, testing::HasSubstr("known-faults parameter-has-callers-line"));
    EXPECT_THAT(cli({"known-faults"}).out, testing::HasSubstr("parameter-has-callers-line: The record"));
    EXPECT_THAT(cli({"known-faults", "parameter-has-callers-line"}).out, testing::HasSubstr("float fog("));
    EXPECT_EQ(cli({"known-faults", "no-such"}).status, 2);
}

} // namespace
} // namespace passlens::test
