// The findings of an earlier JSON report, which are no longer news.
#pragma once

#include "core/model/trace.h"

#include <map>

namespace passlens::batch {

class Baseline {
public:
    /// Throws a `Refusal`.
    explicit Baseline(const std::string& path);

    /// Marks the findings that it has too, and leaves them out of the groups.
    void applyTo(Trace& trace, bool isOnlyInput) const;

private:
    std::multimap<std::pair<std::string, std::string>, std::vector<Finding>> reports_; // By input and permutation.
};

} // namespace passlens::batch
