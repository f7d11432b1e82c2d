// From a request to a checked trace. The one entry to the core for the window and the command line.
#pragma once

#include "core/checks/inspector.h"
#include "core/model/request.h"

#include <stop_token>
#include <variant>

namespace passlens {

struct Failure {
    InputError error;
    RunInfo info; ///< As far as it is known; its dependencies are the files whose change might mend the error.
};

using InspectionResult = std::variant<Inspection, Failure>;

/// Is given the trace so far: as soon as stage 0 is there, and then a few times a second.
using ProgressListener = std::function<void(Inspection)>;

/// Blocks. Once cancelled, it returns the stages so far, or a failure if there are none.
///
/// With a listener, the result has a `checkpoint`. Given that, a request that differs only in its conversion goes on
/// from there, and runs no compiler or optimiser again.
InspectionResult inspect(const Request& request, const std::stop_token& stop = {},
                         const ProgressListener& listener = {}, const Checkpoint* checkpoint = nullptr);

/// The same findings and figures in far less memory, for a report that shows no module. Stages between the first and
/// the last may have no snapshot and no analysis.
InspectionResult inspectBriefly(const Request& request, const std::stop_token& stop);

/// The last part of `inspect`, for a trace that has had only the static checks. `request` is the one that gave it, with
/// more `checking`. Blocks, and throws a `UserError` for values that do not fit.
void checkFurther(Inspection& inspection, const Request& request, const std::stop_token& stop = {});

/// Runs the first stage of each that can be run and the last of `second`, and adds to `second` where they show a
/// variable differently, or why they could not be held together. `labels` are what the two are called. Blocks.
void checkAgainstEachOther(const Inspection& first, Inspection& second, const std::array<std::string, 2>& labels,
                           const Request& request, const std::stop_token& stop);

} // namespace passlens
