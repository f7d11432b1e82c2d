// Holds toolchains, targets or modules against each other.
#pragma once

#include "core/analysis/comparison.h"
#include "core/batch/work_list.h"
#include "core/driver/driver.h"
#include "core/frontends/toolchain.h"

namespace passlens::batch {

/// How a side differs from the first. What is empty stays as it is there.
struct Configuration {
    std::string input;
    std::string target;
    std::optional<Toolchain> toolchain;

    [[nodiscard]] Request applyTo(Request request) const;
    /// Empty unless the user has given it a name.
    [[nodiscard]] std::string name() const { return toolchain ? toolchain->name : ""; }
};

struct ComparedRuns {
    Comparison comparison;
    std::vector<Inspection> sides;
};

/// The first configuration is usually empty. Throws a `UserError` if a side cannot be read.
ComparedRuns compareSides(const Request& request, const std::vector<Configuration>& configurations,
                          const std::stop_token& stop);
/// The last stages of the first two sides as a trace, so that the window can show them as Before and After.
Inspection asInspection(const ComparedRuns& runs);

/// Runs the pipeline and the checks for one side. Throws a `UserError` unless it ran to its end.
Inspection inspectSide(const Request& request, const std::stop_token& stop);

} // namespace passlens::batch
