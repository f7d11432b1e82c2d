// Gives a shader's inputs and outputs the names of the source, which compilers replace with semantics.
#pragma once

#include "core/analysis/stage_analysis.h"
#include "core/exec/input_names.h"
#include "core/model/executable.h"

#include <map>

namespace passlens::stepper {

class SourceNames {
public:
    /// From the entry point's heading in the stage's source text. Without text, semantics stand in for names.
    /// The entry point is the one of that name, or else the first.
    SourceNames(const StageAnalysis& stage, std::string_view entryName);

    void applyTo(Executable& executable) const;

private:
    void add(const SyntaxTree& tree, const Declaration& variable, const std::string& name, bool isOutput, int depth);

    std::array<std::map<std::string, std::string>, 2> names_; // Of inputs and of outputs, by semantic.
    int visits_ = 0;
};

} // namespace passlens::stepper
