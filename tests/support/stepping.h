// Runs of stages, and shaders that show what debuggers get wrong.
#pragma once

#include "core/debugger/debuggee.h"
#include "core/driver/driver.h"
#include "core/driver/runnables.h"
#include "tests/support/runs.h"

namespace passlens::test {

inline Inspection inspectionOf(const Request& request) {
    InspectionResult result = inspect(request);
    if (const auto* failure = std::get_if<Failure>(&result))
        throw std::runtime_error(failure->error.message);
    return std::move(std::get<Inspection>(result));
}

inline stepper::Runnable runnableOf(const Inspection& inspection, Index step = kNone) {
    step = step == kNone ? inspection.trace.lastStageIndex() : step;
    return Runnables(inspection)[step];
}

inline Trace deepTraceFor(Request request) {
    request.checking.depth = Checking::Depth::Reruns;
    return traceFor(request);
}

inline void checkByRunning(Inspection& inspection) {
    checkFurther(inspection, {.checking = {Checking::Depth::Runs}});
}

inline stepper::Inputs inputsOf(const std::vector<std::pair<std::string, std::string>>& values) {
    stepper::Inputs inputs;
    for (const auto& [name, value] : values)
        EXPECT_TRUE(inputs.set(name, value)) << name;
    return inputs;
}

inline std::map<std::string, std::string> outputsOf(const stepper::Debuggee& debuggee) {
    std::map<std::string, std::string> texts;
    for (const auto& [name, output] : debuggee.outputs())
        texts[name] = output.text();
    return texts;
}

/// What the innermost frame shows at a step, by the names of its scalars.
inline std::map<std::string, std::string> shownAt(stepper::Debuggee& debuggee, Index step) {
    std::map<std::string, std::string> shown;
    const stepper::StepState state = debuggee.stateAt(step);
    for (const auto* variables : {&state.globals, &state.frames.front().variables})
        for (const stepper::VariableState& variable : *variables)
            forEachScalar(
                debuggee.snapshot().types, variable,
                [&](const std::string& name, const stepper::DisplayedValue& value) { shown[name] = value.text(); });
    return shown;
}

/// What the last step shows.
inline std::map<std::string, std::string> shownLast(stepper::Debuggee& debuggee) {
    return shownAt(debuggee, count(debuggee.steps()) - 1);
}

/// GLSL, after its `#version`, at its first stage and at its last.
inline std::array<stepper::Runnable, 2> bothEndsOf(std::string_view name, std::string_view source) {
    const Inspection inspection = inspectionOf({.input = scratchFile(name, concat("#version 460\n", source)),
                                                .targetEnvironment = "vulkan1.2",
                                                .passes = "optimize"});
    return {runnableOf(inspection, 0), runnableOf(inspection)};
}

/// The outputs of a run that must end properly, and alike at both stages.
inline std::map<std::string, std::string> outputsOf(const std::array<stepper::Runnable, 2>& ends,
                                                    const stepper::Inputs& inputs = {}) {
    const stepper::Debuggee first(ends[0], inputs, stepper::Debugger::Exact);
    const stepper::Debuggee last(ends[1], inputs, stepper::Debugger::Exact);
    EXPECT_TRUE(first.ending().isComplete()) << describe(first.ending(), first.snapshot());
    EXPECT_EQ(differenceBetween(first.outputs(), last.outputs()), "");
    return outputsOf(first);
}

/// A correct module, and the line at which RenderDoc shows a variable wrongly.
struct Misreading {
    std::string_view body;
    std::string_view declarations;
    std::string_view variable;
    std::uint32_t line = 0;
    std::string_view shown;
    std::string_view right;
    std::string_view reason;
};

inline constexpr std::array kMisreadings{Misreading{R"(
        Scope %d_main
        Line 11
        Value %x %one
        Scope %d_block
        Line 13
        %p = OpFAdd %float %one %one
        Value %x %p
        Scope %d_main
        Line 14
        %q = OpFMul %float %p %p)",
                                                    "", "x", 14, "1.0", "2.0", "once that block ends"},
                                         Misreading{R"(
        OpSelectionMerge %join None
        OpBranchConditional %yes %then %else
        %then = OpLabel
        Scope %d_main
        Line 11
        Value %x %one
        OpBranch %join
        %else = OpLabel
        Scope %d_main
        Line 12
        Value %x %half
        OpBranch %join
        %join = OpLabel
        Scope %d_main
        Line 14
        %q = OpFMul %float %one %one)",
                                                    "", "x", 14, "0.5", "1.0", "not the last that ran"},
                                         Misreading{R"(
        Scope %d_main
        Line 11
        Value %x %half
        OpBranch %top
        %top = OpLabel
        %n = OpPhi %float %half %entry %next %late
        OpLoopMerge %end %late None
        OpBranch %body
        %body = OpLabel
        Scope %d_main
        Line 12
        %more = OpFOrdLessThan %bool %n %one
        OpBranchConditional %more %late %end
        %late = OpLabel
        Scope %d_main
        Line 14
        %next = OpFAdd %float %n %one
        Value %x %next
        OpBranch %top
        %end = OpLabel)",
                                                    "", "x", 12, "0.5", "1.5", "late in a loop"},
                                         Misreading{R"(
        Scope %d_helper %at11
        Line 5
        Value %b %one
        %p = OpFMul %float %one %one
        Scope %d_helper %at14
        Value %b %half
        Scope %d_helper %at11
        Line 6
        %q = OpFAdd %float %p %p
        Scope %d_helper %at14
        %r = OpFAdd %float %half %half)",
                                                    "%at14 = InlinedAt 14 %d_main", "b", 6, "0.5", "1.0",
                                                    "all inlined copies"}};

} // namespace passlens::test
