#include "tests/support/shader_generator.h"
#include "tests/support/stepping.h"

#include <QtGlobal>

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;
using stepper::DisplayedValue;

struct Probe {
    std::uint32_t line = 0;
    Hash place = 0; ///< The line, in one call.
    std::map<std::string, DisplayedValue> values;
};

/// Of every frame that the debugger lists.
std::vector<Probe> probesOf(const stepper::Runnable& runnable, std::uint32_t seed, const GeneratedShader& shader) {
    stepper::Inputs inputs;
    inputs.seed = seed;
    Debuggee run(runnable, inputs, Debugger::Exact);
    std::vector<Probe> probes;
    for (const stepper::Step& step : run.steps()) {
        if (!shader.probes.contains(step.at.line))
            continue;
        Probe& probe = probes.emplace_back(Probe{step.at.line, step.place, {}});
        for (const stepper::FrameState& frame : run.stateAt(step).frames)
            for (const stepper::VariableState& variable : frame.variables)
                forEachScalar(
                    run.snapshot().types, variable, [&](const std::string& name, const DisplayedValue& value) {
                        if (value.hasValue() && !value.isGarbage)
                            probe.values[concat(run.snapshot().functionNameOf(frame.frame.scope), ':', name)] = value;
                    });
    }
    return probes;
}

/// Returns how many values it has compared.
std::size_t expectSameValues(const Probe& probe, const Probe& truth) {
    std::size_t compared = 0;
    for (const auto& [name, value] : probe.values) {
        if (const auto right = truth.values.find(name); right != truth.values.end()) {
            EXPECT_TRUE(nearlyEqual(value.number, right->second.number))
                << name << " at line " << probe.line << " is " << right->second.text() << ", not " << value.text();
            ++compared;
        }
    }
    return compared;
}

/// Passes merge and split visits of one line in a row. Then only the first is compared.
std::size_t expectSameVisits(const std::vector<Probe>& probes, const std::vector<Probe>& truth) {
    std::size_t compared = 0;
    auto first = truth.begin();
    for (auto probe = probes.begin(); probe != probes.end();) {
        const auto isElsewhere = [place = probe->place](const Probe& each) { return each.place != place; };
        const auto end = std::find_if(probe, probes.end(), isElsewhere);
        const auto firstEnd = std::find_if(first, truth.end(), isElsewhere);
        // Code that was hoisted out of a branch makes a stop where the first stage has none.
        const auto visits =
            end - probe == firstEnd - first ? end - probe : std::min<std::ptrdiff_t>(firstEnd - first, 1);
        for (const auto last = probe + visits; probe != last; ++probe)
            compared += expectSameValues(*probe, *first++);
        std::tie(probe, first) = std::pair(end, firstEnd);
    }
    EXPECT_EQ(truth.end() - first, 0) << "visits are left from line " << first->line;
    return compared;
}

class GeneratedRepair : public TestWithParam<std::uint32_t> {};

TEST_P(GeneratedRepair, ShowsNoValueThatTheFirstStageDoesNot) {
    const GeneratedShader shader = generateShader(GetParam());
    SCOPED_TRACE(shader.text);
    const Inspection inspection =
        inspectionOf({.input = scratchFile("a.comp", shader.text), .conversion = {.repair = true}});
    const Index last = inspection.trace.lastStageIndex();
    EXPECT_EQ(inspection.analyses[last]->fingerprint.code, inspection.analyses[last - 1]->fingerprint.code);
    EXPECT_THAT(inspection.trace.stages[last].snapshot->defects, IsEmpty());
    Runnables runnables(inspection);
    const std::array stages{runnables[0], runnables[last]};
    EXPECT_THAT(inspection.trace.stages[last].edits, Contains(Field(&Edit::kind, Edit::Kind::Restored)));
    // These are not the seeds that the repair has tried.
    for (std::uint32_t seed = 1000; seed < 1008; ++seed) {
        SCOPED_TRACE(seed);
        EXPECT_GT(expectSameVisits(probesOf(stages[1], seed, shader), probesOf(stages[0], seed, shader)), 0U);
    }
}

INSTANTIATE_TEST_SUITE_P(, GeneratedRepair,
                         Range(0U, qEnvironmentVariableIsSet("PASSLENS_TEST_SEEDS")
                                       ? qEnvironmentVariableIntValue("PASSLENS_TEST_SEEDS") + 0U
                                       : 12U));

} // namespace
} // namespace passlens::test
