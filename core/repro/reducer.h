// Cuts an input down to the smallest that still has the same finding: the same check, pass and cause.
#pragma once

#include "core/session/session.h"

#include <chrono>

namespace passlens::repro {

/// One file, and how to compile it.
struct Case {
    Request request; ///< Its input is the file's name.
    std::string text;
};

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

struct Reduction {
    Case smallest;
    Inspection inspection; ///< Of that, with the finding as its `openingFinding`.
    Progress first;
    Progress last;
    bool isAnonymous = false;
    bool wasStopped = false; ///< By the user or the budget, so that it may shrink further.
};

/// Blocks. Once stopped, it gives the best case so far. Throws a `Refusal`.
Reduction reduce(const Request& request, const ReduceOptions& options, const std::stop_token& stop,
                 const std::function<void(const Progress&)>& listener);
/// "cutting the source: 40 lines and 2 passes after 61 trials"
std::string describe(const Progress& progress);
/// "953 lines and 76 passes became 9 lines and 2 passes, in 180 trials."
std::string describe(const Reduction& reduction);

} // namespace passlens::repro
