#include "core/reduce/case_values.h"

#include "core/driver/run_inputs.h"
#include "core/driver/runnables.h"
#include "core/source/lines.h"

namespace passlens::repro {

CaseValues::CaseValues(const Request& request, const Inspection& inspection, const Finding& finding,
                       const std::stop_token& stop) {
    if (!finding.reproduction)
        return;
    const stepper::Runnable first =
        Runnables(inspection, request.limits, stop).first(inspection.trace.lastStageIndex());
    std::vector<std::string> remarks;
    given_ = inputsFor(request, first, remarks, stop);
    if (given_.values().empty() && given_.buffers.empty() && given_.textures.empty())
        return;
    stepper::Inputs inputs = given_;
    inputs.seed = finding.reproduction->seed;
    for (const auto& [name, value] : finding.reproduction->steered)
        inputs.set(name, value);
    stepper::Machine machine(*first.executable, inputs);
    while (machine.isRunning())
        machine.step();
    // What chooses the invocation, or gives a slope, is set and yet never read.
    std::map<std::string, std::string> scalars;
    for (const auto& [name, text] : inputs.values())
        if (const std::optional<stepper::InputScalar> scalar = stepper::findScalar(*first.executable, name))
            scalars[scalar->name] = text;
    for (const auto& [name, number] : machine.inputsRead())
        scalars[name] = number.text();
    for (const auto& [name, text] : scalars)
        lines_ += concat(name, '=', text, '\n');
    for (const auto& [name, texture] : inputs.textures)
        lines_ += name + '\n';
}

stepper::Inputs CaseValues::inputsWith(const std::string& lines) const {
    stepper::Inputs inputs;
    inputs.seed = given_.seed;
    inputs.waveSize = given_.waveSize;
    for (const std::string_view line : splitLines(lines)) {
        if (const auto texture = given_.textures.find(line); texture != given_.textures.end())
            inputs.textures.insert(*texture);
        else if (const std::size_t sign = line.rfind('='); sign != std::string_view::npos)
            inputs.set(line.substr(0, sign), line.substr(sign + 1));
    }
    return inputs;
}

} // namespace passlens::repro
