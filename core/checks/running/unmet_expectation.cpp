// A comment such as `// expect: gear == 1` does not hold when its line is reached.
#include "core/checks/running/stage_runs.h"
#include "core/debugger/debuggee.h"
#include "core/source/expectations.h"

#include <list>

namespace passlens {
namespace {

using stepper::Debuggee;
using stepper::Number;

bool holds(const Number& shown, std::string_view sign, const Number& wanted) {
    const bool isEqual = nearlyEqual(shown, wanted);
    if (sign == "==" || sign == "!=")
        return isEqual == (sign == "==");
    return isEqual ? sign.ends_with('=') : (shown.value() < wanted.value()) == sign.starts_with('<');
}

/// The scalars that the name stands for, in the innermost frame or else among the globals.
std::vector<DisplayedValue> valuesOf(const std::string& name, const stepper::StepState& state, const Types& types) {
    std::vector<DisplayedValue> values;
    for (const auto* variables :
         {state.frames.empty() ? &state.globals : &state.frames.front().variables, &state.globals}) {
        for (const stepper::VariableState& variable :
             values.empty() ? std::span(*variables) : std::span<const stepper::VariableState>())
            forEachScalar(types, variable, [&](const std::string& scalar, const DisplayedValue& value) {
                if (scalar == name || scalar.starts_with(name + '.') || scalar.starts_with(name + '['))
                    values.push_back(value);
            });
    }
    return values;
}

/// What is shown instead, and whether that is a value. Empty if the expectation holds.
std::pair<std::string, bool> examine(const Expectation& expectation, const std::vector<DisplayedValue>& values) {
    if (values.empty())
        return {"is not shown at all", false};
    if (const auto lacking = std::ranges::find_if_not(values, &DisplayedValue::hasValue); lacking != values.end())
        return {"is " + lacking->text(), false};
    std::vector<std::string> texts;
    std::size_t held = 0;
    for (std::size_t at = 0; at < values.size(); ++at) {
        const std::string& number = expectation.numbers[std::min(at, expectation.numbers.size() - 1)];
        const Number& shown = values[at].number;
        // A fraction or a negative number must not be rounded to fit an integer.
        const std::optional<Number> wanted =
            stepper::whyUnfit(number, shown.type).empty() ? stepper::parseNumber(number, shown.type) : std::nullopt;
        const Numeric wide{Numeric::Kind::Float, 64};
        held += static_cast<std::size_t>(wanted ? holds(shown, expectation.sign, *wanted)
                                                : holds(Number::of(wide, shown.value()), expectation.sign,
                                                        stepper::parseNumber(number, wide).value_or(Number{wide})));
        texts.push_back(values[at].text());
    }
    const bool isSameSize = expectation.numbers.size() == 1 || expectation.numbers.size() == values.size();
    if (isSameSize && (held == values.size() || (held > 0 && expectation.sign == "!=")))
        return {};
    return {texts.size() == 1 ? "shows " + texts.front() : concat("shows (", join(texts, ", "), ')'), true};
}

/// Whether the step comes back to its line from a call there, which is not reaching the line again.
bool resumes(std::span<const stepper::Step> steps, const stepper::Step& step) {
    const auto before = steps.first(&step - steps.data()) | std::views::reverse;
    const auto caller =
        std::ranges::find_if(before, [&](const stepper::Step& each) { return each.depth <= step.depth; });
    return caller != before.end() && caller->place == step.place;
}

Observation observe(const StageAnalysis& stage, const Expectation& expectation, Severity severity,
                    const std::string& fault) {
    Observation observation = observeAt(stage.snapshot, stage.source.inSnapshot(expectation.at), severity);
    Finding& finding = observation.finding;
    observation.identity = hashOf(finding.file, finding.line, expectation.text, severity);
    finding.variable = expectation.name.substr(0, expectation.name.find_first_of(".["));
    finding.message = concat(quote(expectation.text), " is expected at line ", finding.line, ", but ", fault);
    finding.detail = fault;
    finding.cause = concat("unmet-expectation-", nameOf(severity));
    return observation;
}

} // namespace

Observations checkUnmetExpectation(const CheckInput& input) {
    constexpr Index kMostVisits = 1000;
    const StageAnalysis& stage = input.now;
    std::list<Debuggee> runs;
    Observations found;
    for (const Expectation& expectation : expectationsIn(stage.source.tree())) {
        if (expectation.numbers.empty() || !std::ranges::all_of(expectation.numbers, [](const std::string& each) {
                return stepper::parseNumber(each, {Numeric::Kind::Float, 64}).has_value();
            })) {
            found.push_back(observe(stage, expectation, Severity::Warning, "that cannot be read"));
            found.back().finding.consequence = "It was not checked. Write a variable, a comparison and numbers, as in "
                                               "`// expect: hit.uv == (0.5, 1)`.";
            continue;
        }
        while (runs.size() < input.runs->runs.size())
            runs.emplace_back(input.runs->runnable, input.runs->runs[runs.size()].reference.inputs,
                              stepper::Debugger::Exact);
        const std::size_t earlier = found.size();
        Index visits = 0;
        stepper::Unmodelled unmodelled = stepper::Unmodelled::No;
        for (Debuggee& run : runs) {
            for (const stepper::Step& step : run.steps()) {
                const Position at = stage.source.inTree(step.at);
                if (at.file != expectation.at.file || at.line != expectation.at.line || resumes(run.steps(), step) ||
                    found.size() > earlier || ++visits > kMostVisits)
                    continue;
                const std::vector<DisplayedValue> values =
                    valuesOf(expectation.name, run.stateAt(step), stage.snapshot.types);
                if (const auto marked =
                        std::ranges::find(values, DisplayedValue::Kind::NotModelled, &DisplayedValue::kind);
                    marked != values.end()) {
                    unmodelled = marked->unmodelled;
                    continue;
                }
                const auto [fault, isValue] = examine(expectation, values);
                if (fault.empty())
                    continue;
                Finding& finding =
                    found
                        .emplace_back(observe(stage, expectation, isValue ? Severity::Error : Severity::Warning,
                                              concat(quote(expectation.name), ' ', fault)))
                        .finding;
                finding.instruction = step.instruction;
                finding.function =
                    stage.snapshot.functionNameOf(stage.snapshot.instructions[step.instruction].location.scope);
                finding.reproduction = reproductionOf(run.inputs, step.time, stepper::Debugger::Exact);
                finding.consequence =
                    "That is what a debugger which reads the debug info exactly shows, just before the line runs.";
            }
        }
        if (unmodelled != stepper::Unmodelled::No && found.size() == earlier) {
            found.push_back(
                observe(stage, expectation, Severity::Note, concat("its value rests on ", describe(unmodelled))));
            found.back().finding.consequence = "It was not checked there, since a GPU may have another value.";
        }
        if (visits == 0) {
            const bool isFirst = !input.runs->runs.front().history;
            found.push_back(
                observe(stage, expectation, isFirst ? Severity::Warning : Severity::Note, "no run stops at that line"));
            found.back().identity = hashOf(expectation.at.line, expectation.text);
            found.back().finding.consequence =
                "It was not checked. The line has no code, or these inputs do not reach it; give others with --values.";
        }
    }
    return found;
}

} // namespace passlens
