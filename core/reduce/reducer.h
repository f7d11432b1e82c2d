// Cuts an input down to the smallest that still has the same finding.
#pragma once

#include "core/driver/driver.h"
#include "core/exec/inputs.h"
#include "core/reduce/leak_check.h"

#include <chrono>

namespace passlens::repro {

struct ReduceOptions {
    std::string check;
    std::string pass;     ///< Chooses among the check's findings, if it is set.
    std::string variable; ///< So does this.
    bool anonymize = false;
    std::chrono::seconds budget{300};
};

struct Progress {
    std::string activity;
    Index trials = 0;
    Index lines = 0;
    Index passes = 0;
};

/// What the bundle of an anonymous case is held against.
struct Anonymity {
    Secrets secrets;
    Case controlCase;   ///< The smallest case, as it was when it was found to hold none of them.
    Inspection control; ///< Of that alone.
};

struct Reduction {
    Case smallest;
    Inspection inspection;  ///< Of that, with the finding as its `openingFinding`.
    stepper::Inputs values; ///< Those that it needs; any other input is seeded.
    Progress first;
    Progress last;
    std::optional<Anonymity> anonymity;
    bool wasStopped = false; ///< By the user or the budget, so that it may shrink further.
};

/// Blocks. Once stopped, it gives the best case so far. Throws a `UserError`.
Reduction reduce(const Request& request, const ReduceOptions& options, const std::stop_token& stop,
                 const std::function<void(const Progress&)>& listener);
/// "cutting the source: 40 lines and 2 passes after 61 trials"
std::string describe(const Progress& progress);
/// "953 lines and 76 passes became 9 lines and 2 passes, in 180 trials."
std::string describe(const Reduction& reduction);

} // namespace passlens::repro
