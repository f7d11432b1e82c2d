// Reports on a list of shaders, for the command line and the window.
#pragma once

#include "core/batch/baseline.h"
#include "core/batch/work_list.h"
#include "core/driver/driver.h"
#include "core/report/report_series.h"
#include "core/support/output_files.h"

namespace passlens::batch {

struct ReportOptions {
    std::string format = "text"; ///< Empty for no document.
    std::string output;          ///< Empty or "-" for standard output. For HTML of several, a folder or its index.
    Index jobs = 1;
    bool everyFinding = false;
    std::string baseline;
    std::string baselineOutput;
    std::vector<std::string> accepted; ///< For `baselineOutput`: "CHECK" or "CHECK:PASS".
    std::string traceOutput;           ///< For one input, where to save its trace.
    std::string shard;
    bool isGate = false; ///< A build depends on it, so there is a document even if its one input cannot be read.
};

struct Outcome {
    Digest digest;
    std::optional<InputError> error;
    bool isComplete = false;
};

/// Calls `listener` for each item, in order. Returns false if it was stopped; the document then has those that were
/// finished. Throws a `UserError` for what concerns them all.
bool report(const WorkList& list, const ReportOptions& options, OutputFiles& outputs, const std::stop_token& stop,
            const std::function<void(Index, const Outcome&)>& listener);
/// Other shards read theirs, so every item counts, read or not.
void protectInputs(const WorkList& list, OutputFiles& outputs);

} // namespace passlens::batch
