// What a debugger could say about variables at one instruction, in words.
#pragma once

#include "core/analysis/stage_pair.h"
#include "core/model/trace.h"

namespace passlens {

enum class Liveness : std::uint8_t { OutOfScope, Missing, Partial, Whole };

Liveness livenessAt(const StageAnalysis& stage, Index instance, Index instruction);

/// The first row of code where the variable loses something, else where most of it has a location, else anywhere in its
/// scope. kNone if there is none.
Index rowShowing(const StagePair& pair, Hash variable);

/// A variable, or a part of one.
struct VariableNode {
    std::string name;
    std::string type;
    Hash id = 0;
    std::array<std::string, 2> location; ///< "%57", "memory %12", "constant 0.5", "optimised out", "not yet set"
    bool lost = false;                   ///< Less of it has a location after than before.
    std::vector<VariableNode> parts;
};

struct FrameVariables {
    std::string function; ///< "Globals" for those.
    std::vector<VariableNode> variables;
};

/// The variables in scope on either side, innermost frame first.
std::vector<FrameVariables> variablesAt(const StagePair& pair, const Point& point);

/// The index of the stage at which a variable lost its location for the most telling reason, or kNone if it never did.
Index stageThatLost(const Trace& trace, Hash variable);

} // namespace passlens
