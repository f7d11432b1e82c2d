// Two compilers give the same outputs, and show different values for one variable at one line.
//
// Compilers differ in when, within a statement or a few, a variable takes its next value. So a scalar is reported
// only if the first stops at a line show two values, neither of which the other side ever gives it.
#include "core/checks/running/stage_runs.h"
#include "core/debugger/debuggee.h"

namespace passlens {
namespace {

using stepper::Debuggee;
using stepper::Number;

struct Scalar {
    std::string name;
    bool isModelled = true;
    std::vector<Number> everShown;
    std::map<std::pair<std::string, std::uint32_t>, std::pair<Number, const stepper::Step*>> firstAtLine;
};

/// By function, variable, number of scalars and position among them, since each compiler spells elements its own way.
using Scalars = std::map<std::tuple<std::string, std::string, std::size_t, std::size_t>, Scalar>;

Scalars scalarsOf(Debuggee& run) {
    constexpr std::size_t kMostSteps = 2000;
    const Snapshot& snapshot = run.snapshot();
    Scalars scalars;
    if (run.steps().size() > kMostSteps)
        return scalars;
    for (const stepper::Step& step : run.steps()) {
        const stepper::StepState state = run.stateAt(step);
        for (const stepper::VariableState& variable :
             state.frames.empty() ? std::span<const stepper::VariableState>() : state.frames.front().variables) {
            const std::string function(unqualified(snapshot.functionNameOf(state.frames.front().frame.scope)));
            std::size_t position = 0;
            forEachScalar(snapshot.types, variable, [&](const std::string& name, const DisplayedValue& value) {
                Scalar& scalar = scalars[{function, variable.name, variable.scalars.size(), position++}];
                scalar.isModelled = scalar.isModelled && value.kind != DisplayedValue::Kind::NotModelled;
                if (!value.hasValue())
                    return;
                scalar.name = name;
                if (scalar.everShown.empty() || scalar.everShown.back() != value.number)
                    scalar.everShown.push_back(value.number);
                scalar.firstAtLine.try_emplace({std::string(fileName(snapshot.pathOf(step.at.file))), step.at.line},
                                               value.number, &step);
            });
        }
    }
    std::erase_if(scalars, [](const auto& each) { return !each.second.isModelled; });
    return scalars;
}

/// One compiler may hold a bool as an integer, or a half as a float.
bool everShows(const Scalar& scalar, const Number& number) {
    return std::ranges::any_of(scalar.everShown, [&](const Number& each) {
        const Number& narrow = each.type.bits < number.type.bits ? each : number;
        const Number& wide = &narrow == &each ? number : each;
        return nearlyEqual(narrow, narrow.type == wide.type ? wide : Number::of(narrow.type, wide.value()));
    });
}

} // namespace

Observations checkFrontEndsDisagree(const CheckInput& input) {
    const auto& [theirLabel, ownLabel] = input.runs->labels;
    Observations found;
    for (const StageRuns::Run& run : input.runs->runs) {
        Debuggee theirRun(run.reference.runnable, run.reference.inputs, stepper::Debugger::Exact);
        Debuggee ownRun(input.runs->runnable, run.reference.inputs, stepper::Debugger::Exact);
        const Scalars theirs = scalarsOf(theirRun);
        for (const auto& [key, own] : scalarsOf(ownRun)) {
            const auto other = theirs.find(key);
            for (const auto& [line, shown] : own.firstAtLine) {
                if (other == theirs.end() || !other->second.firstAtLine.contains(line))
                    continue;
                const auto& [number, step] = shown;
                const Number& theirNumber = other->second.firstAtLine.at(line).first;
                if (everShows(other->second, number) || everShows(own, theirNumber))
                    continue;
                Observation& observation = found.emplace_back(
                    observeAt(input.now.snapshot, {step->at.file, step->at.line}, Severity::Warning));
                Finding& finding = observation.finding;
                std::tie(finding.function, finding.variable, std::ignore, std::ignore) = key;
                observation.identity = hashOf(finding.function, finding.variable);
                finding.message = concat("at line ", line.second, ", ", quote(own.name), " shows ", number.text(),
                                         " with ", ownLabel, " and ", theirNumber.text(), " with ", theirLabel);
                finding.consequence = concat("With seed ", run.reference.inputs.seed,
                                             " both give the same outputs, so the debug info of one of them is wrong. "
                                             "This alone does not say which.");
                break;
            }
        }
    }
    return found;
}

} // namespace passlens
