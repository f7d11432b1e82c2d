// Small modules written in a shorthand, and traces made from them without a worker.
#pragma once

#include "core/checks/inspector.h"
#include "tests/support/environment.h"

namespace passlens::test {

/// The source of every `shader`.
inline constexpr std::string_view kSource = R"(#define TWICE(v) ((v) + (v))
static float gain = 2.0;
float helper(float a)
{
    float b = a * a;
    return b;
}

void main()
{
    float x = helper(1.0);
    float2 pair = float2(x, x);
    { float inner = x; }
    float y = helper(x) + helper(x);
    Hit hit;
}
)";

/// A module whose `main` has this body. It declares the scopes %d_main, %d_block and %d_helper, the variables %x,
/// %pair, %inner, %y, %hit, %a and %b, and %at11, a call of helper on line 11.
///
/// In the shorthand, a line that does not start with "Op" after its result is a debug instruction without "Debug".
/// Its numbers and strings may be written in place. "Line 5" gives only the line, and records need no expression.
std::string shader(std::string_view body, std::string_view declarations = {}, std::string_view functions = {});

/// From SPIR-V assembly or LLVM text.
std::shared_ptr<const Snapshot> snapshotOf(const std::string& assembly, bool validate = true);
/// The first is the input, and each other the output of "pass1", "pass2" and so on.
Inspection inspectStages(const std::vector<std::string>& assemblies, Stage::Kind kind = Stage::Kind::Pass);
/// The findings of one check.
std::vector<Finding> found(const Trace& trace, std::string_view check);
std::vector<Finding> foundIn(const std::vector<std::string>& assemblies, std::string_view check);
/// "error variable-dropped @2 x: message", for comparing and for readable failures.
std::vector<std::string> summaries(const std::vector<Finding>& findings);
std::vector<std::string> variablesOf(const std::vector<Finding>& findings);
inline LineRange linesOfFunctionAt(const StageAnalysis& stage, const Position& at) {
    return stage.source.tree().linesOf(stage.source.tree().functionAt(stage.source.inTree(at))->tokens);
}
/// The index of the first instruction whose text starts like this.
Index instructionAt(const Snapshot& snapshot, std::string_view start);

} // namespace passlens::test

namespace passlens {

void PrintTo(const Finding& finding, std::ostream* out); // NOLINT(readability-identifier-naming): GoogleTest's name.

} // namespace passlens
