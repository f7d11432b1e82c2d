#include "core/report/step_report.h"

#include "core/report/json_writer.h"
#include "core/report/report.h"
#include "core/report/summary.h"
#include "core/source/lines.h"

#include <cmath>
#include <set>

namespace passlens {
namespace {

using stepper::DisplayedValue;
using stepper::Number;

/// JSON has no number for an infinity or a NaN, so those are strings.
Json numberJson(const Number& number) {
    return std::isfinite(number.value()) ? Json::parse(number.text()) : Json(number.text());
}

/// Those of the innermost frame, and the globals.
void forEachShown(const Snapshot& snapshot, const stepper::StepState& state,
                  const std::function<void(const std::string&, const DisplayedValue&)>& visit) {
    for (const auto* variables : {&state.globals, &state.frames.front().variables})
        for (const stepper::VariableState& variable : *variables)
            forEachScalar(snapshot.types, variable, visit);
}

/// Empty if no other invocation ran.
std::string neighboursOf(const stepper::Debuggee& debuggee) {
    const stepper::Launch& launch = debuggee.launch();
    if (!debuggee.hasNeighbours())
        return {};
    return wrapped(concat("This is ", launch.describe(launch.chosen()), ": lane ", launch.chosen() % launch.waveSize(),
                          " of a wave of ", launch.waveSize(),
                          launch.isWorkgroup() ? concat(", in a workgroup of ", launch.size()) : "", '.'),
                   "");
}

std::string explanationOf(const std::set<stepper::Unmodelled>& reasons) {
    std::vector<std::string> phrases;
    for (const stepper::Unmodelled reason : reasons)
        if (reason != stepper::Unmodelled::No)
            phrases.emplace_back(describe(reason));
    return phrases.empty() ? ""
                           : wrapped(concat("Each value marked as not modelled rests on ", join(phrases, ", or on "),
                                            ". A GPU may have another value."),
                                     "");
}

Json unmodelledJson(const Number& number, stepper::Unmodelled reason) {
    return {{"value", numberJson(number)}, {"reason", nameOf(reason)}};
}

std::string introductionOf(const stepper::Debuggee& debuggee) {
    if (const std::string reason = whyUnread(debuggee.debugger, debuggee.snapshot()); !reason.empty())
        return '\n' + wrapped(reason + '.', "");
    return debuggee.steps().empty()
               ? "\nNo code has a line, so there is nowhere to stop.\n"
               : "Each line is shown just before it runs; below it are the variables that have changed.\n\n";
}

} // namespace

std::string textSteps(const Trace& trace, Index stageIndex, stepper::Debuggee& debuggee) {
    const Snapshot& snapshot = debuggee.snapshot();
    std::vector<std::string> values;
    for (const auto& [name, number] : debuggee.inputsRead())
        values.push_back(concat(name, '=', number.text()));
    std::string text = concat(
        trace.info.input, ", ", describe(trace.stages[stageIndex]), ", as ", describeDebugger(debuggee), " shows it.\n",
        toolsOf(trace), '\n', wrapped(join(trace.info.remarks, " "), ""),
        wrapped(concat("Inputs, with seed ", debuggee.inputs.seed, ": ", values.empty() ? "none" : join(values, ", ")),
                ""),
        neighboursOf(debuggee), introductionOf(debuggee));
    std::vector<std::pair<Index, std::map<std::string, std::string>>> known; // By depth: a function and its variables.
    std::map<Index, std::vector<std::string_view>> linesOfFile;
    bool hasGarbage = false;
    std::set<stepper::Unmodelled> reasons;
    for (Index index = 0; index < count(debuggee.steps()); ++index) {
        const stepper::StepState state = debuggee.stateAt(index);
        const auto [scope, at] = state.frames.front().frame;
        const std::string indent(2 * std::ranges::count_if(state.frames,
                                                           [&](const auto& each) {
                                                               return &each != state.frames.data() &&
                                                                      !snapshot.isGenerated(each.frame.scope);
                                                           }),
                                 ' ');
        if (!linesOfFile.contains(at.file) && at.file != kNone)
            linesOfFile[at.file] = splitLines(snapshot.files[at.file].text);
        const std::vector<std::string_view>& lines = linesOfFile[at.file];
        text += concat(indent, fileName(snapshot.pathOf(at.file)), ':', at.line, scope == kNone ? "" : " in ",
                       snapshot.functionNameOf(scope),
                       at.line <= lines.size() ? concat(" | ", trimmed(lines[at.line - 1])) : "", '\n');
        known.resize(state.frames.size());
        if (std::exchange(known.back().first, snapshot.functionScopeOf(scope)) != known.back().first)
            known.back().second.clear();
        values.clear();
        forEachShown(snapshot, state, [&](const std::string& name, const DisplayedValue& shown) {
            const std::string now = shown.kind >= DisplayedValue::Kind::NotRun ? shown.text() : "";
            if (std::exchange(known.back().second[name], now) != now)
                values.push_back(shown.kind >= DisplayedValue::Kind::Value
                                     ? concat(name, '=', now, shown.isGarbage ? " (optimised out)" : "")
                                     : concat(name, ": ", shown.text()));
            reasons.insert(shown.unmodelled);
            hasGarbage = hasGarbage || (shown.hasValue() && shown.isGarbage);
        });
        text += wrapped(join(values, ", "), indent + "    ");
    }
    if (hasGarbage)
        text += '\n' + wrapped(concat(stepper::kRenderDocGarbage, '.'), "");
    values.clear();
    for (const auto& [name, output] : debuggee.outputs()) {
        values.push_back(concat(name, '=', output.text()));
        reasons.insert(output.unmodelled);
    }
    return printable(concat(
        text, "\nThe run ",
        debuggee.ending().isComplete() ? "is over: " : "ended early: ", describe(debuggee.ending(), snapshot), ".\n",
        wrapped("Outputs: " + (values.empty() ? "none" : join(values, ", ")), ""), explanationOf(reasons)));
}

std::string jsonSteps(const Trace& trace, Index stageIndex, stepper::Debuggee& debuggee) {
    const Snapshot& snapshot = debuggee.snapshot();
    Json steps = Json::array();
    for (Index index = 0; index < count(debuggee.steps()); ++index) {
        const stepper::StepState state = debuggee.stateAt(index);
        Json stack = Json::array();
        for (const stepper::FrameState& frame : state.frames)
            stack.push_back(frameJson(snapshot, frame.frame));
        Json variables = Json::object();
        Json unmodelled = Json::object();
        forEachShown(snapshot, state, [&](const std::string& name, const DisplayedValue& shown) {
            variables[name] = shown.hasValue() ? numberJson(shown.number) : Json();
            if (shown.kind == DisplayedValue::Kind::NotModelled)
                unmodelled[name] = unmodelledJson(shown.number, shown.unmodelled);
        });
        steps.push_back({{"stack", std::move(stack)}, {"variables", std::move(variables)}});
        if (!unmodelled.empty())
            steps.back()["not_modelled"] = std::move(unmodelled);
    }
    nlohmann::json inputs = nlohmann::json::object();
    for (const auto& [name, number] : debuggee.inputsRead())
        inputs[name] = numberJson(number);
    nlohmann::json outputs = nlohmann::json::object();
    nlohmann::json unmodelled = nlohmann::json::object();
    for (const auto& [name, output] : debuggee.outputs()) {
        const bool isModelled = output.unmodelled == stepper::Unmodelled::No;
        outputs[name] = output.number && isModelled ? numberJson(*output.number) : Json();
        if (output.number && !isModelled)
            unmodelled[name] = unmodelledJson(*output.number, output.unmodelled);
    }
    const stepper::Launch& launch = debuggee.launch();
    const std::string unread = whyUnread(debuggee.debugger, snapshot);
    return serialise(
        {{"schema", kSchemaVersion},
         {"input", trace.info.input},
         {"stage", trace.stages[stageIndex].number},
         {"pass", trace.stages[stageIndex].pass},
         {"tools", toolsOf(trace)},
         {"remarks", trace.info.remarks},
         {"debugger", nameOf(debuggee.debugger)},
         {"model", debuggee.debugger == stepper::Debugger::Exact ? Json() : Json(describeDebugger(debuggee))},
         {"not_read", unread.empty() ? Json() : Json(unread)},
         {"seed", debuggee.inputs.seed},
         {"invocation",
          {{"index", launch.chosen()},
           {"name", launch.describe(launch.chosen())},
           {"count", launch.size()},
           {"lane", launch.chosen() % launch.waveSize()},
           {"wave_size", launch.waveSize()}}},
         {"inputs", inputs},
         {"steps", std::move(steps)},
         {"ending", nameOf(debuggee.ending().kind)},
         {"reason", describe(debuggee.ending(), snapshot)},
         {"outputs", outputs},
         {"not_modelled", unmodelled}});
}

} // namespace passlens
