#include "tests/support/shader_generator.h"
#include "tests/support/stepping.h"

#include <QtGlobal>

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;
using stepper::DisplayedValue;

using Probe = std::pair<std::uint32_t, std::map<std::string, DisplayedValue>>;

/// Of every frame that the debugger lists.
std::vector<Probe> probesOf(const stepper::Runnable& runnable, std::uint32_t seed, Debugger debugger,
                            const GeneratedShader& shader) {
    stepper::Inputs inputs;
    inputs.seed = seed;
    Debuggee run(runnable, inputs, debugger);
    std::vector<Probe> probes;
    for (const stepper::Step& step : run.steps()) {
        if (!shader.probes.contains(step.at.line))
            continue;
        Probe& probe = probes.emplace_back(step.at.line, Probe::second_type{});
        for (const stepper::FrameState& frame : run.stateAt(step).frames)
            for (const stepper::VariableState& variable : frame.variables)
                forEachScalar(
                    run.snapshot().types, variable, [&](const std::string& name, const DisplayedValue& value) {
                        if (value.hasValue() && !value.isGarbage)
                            probe.second[concat(run.snapshot().functionNameOf(frame.frame.scope), ':', name)] = value;
                    });
    }
    return probes;
}

std::size_t rightValuesOf(const Probe& probe, const Probe& truth, bool mustAllBeRight) {
    std::size_t right = 0;
    for (const auto& [name, value] : probe.second) {
        const auto expected = truth.second.find(name);
        if (expected == truth.second.end())
            continue;
        if (nearlyEqual(value.number, expected->second.number))
            ++right;
        else if (mustAllBeRight)
            ADD_FAILURE() << name << " at line " << probe.first << " is " << expected->second.text() << ", not "
                          << value.text();
    }
    return right;
}

class GeneratedRepair : public TestWithParam<std::uint32_t> {};

TEST_P(GeneratedRepair, ShowsMoreAndNothingThatTheFirstStageDoesNot) {
    const GeneratedShader shader = generateShader(GetParam());
    SCOPED_TRACE(shader.text);
    const Inspection inspection =
        inspectionOf({.input = scratchFile("a.comp", shader.text), .conversion = {.repair = true}});
    const Index last = inspection.trace.lastStageIndex();
    EXPECT_EQ(inspection.analyses[last]->fingerprint.code, inspection.analyses[last - 1]->fingerprint.code);
    EXPECT_THAT(inspection.trace.stages[last].snapshot->defects, IsEmpty());
    Runnables runnables(inspection);
    const std::array stages{runnables[0], runnables[last - 1], runnables[last]};
    std::array<std::size_t, 2> shown{};
    // These are not the seeds that the repair has tried.
    for (std::uint32_t seed = 1000; seed < 1008; ++seed) {
        SCOPED_TRACE(seed);
        const std::vector<Probe> truth = probesOf(stages[0], seed, Debugger::Exact, shader);
        const std::vector<Probe> repaired = probesOf(stages[2], seed, Debugger::Exact, shader);
        const std::vector<Probe> optimised = probesOf(stages[1], seed, Debugger::Exact, shader);
        // Once a loop is unrolled, visits of one line in a row are one stop: the first.
        for (auto [probes, right] : {std::pair(&optimised, &shown[0]), {&repaired, &shown[1]}}) {
            auto first = truth.begin();
            for (auto probe = probes->begin(); probe != probes->end();) {
                const auto isElsewhere = [line = probe->first](const Probe& each) { return each.first != line; };
                const auto end = std::find_if(probe, probes->end(), isElsewhere);
                const auto firstEnd = std::find_if(first, truth.end(), isElsewhere);
                ASSERT_GE(firstEnd - first, end - probe) << "at line " << probe->first;
                for (const auto last = end - probe == firstEnd - first ? end : probe + 1; probe != last; ++probe)
                    *right += rightValuesOf(*probe, *first++, probes == &repaired);
                std::tie(probe, first) = std::pair(end, firstEnd);
            }
            ASSERT_EQ(first, truth.end());
        }
    }
    EXPECT_GT(shown[1], shown[0]);
}

INSTANTIATE_TEST_SUITE_P(, GeneratedRepair,
                         Range(0U, qEnvironmentVariableIsSet("PASSLENS_TEST_SEEDS")
                                       ? qEnvironmentVariableIntValue("PASSLENS_TEST_SEEDS") + 0U
                                       : 12U));

} // namespace
} // namespace passlens::test
