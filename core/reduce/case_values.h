// The values of a capture or of the user's that a finding was seen with, as lines that can be cut.
#pragma once

#include "core/checks/inspector.h"
#include "core/exec/inputs.h"

#include <stop_token>

namespace passlens::repro {

class CaseValues {
public:
    CaseValues() = default;
    /// Blocks, and throws a `UserError`.
    CaseValues(const Request& request, const Inspection& inspection, const Finding& finding,
               const std::stop_token& stop);

    /// Each scalar that the finding's run read, as "NAME=VALUE", and each texture. Empty if all were seeded.
    [[nodiscard]] const std::string& lines() const { return lines_; }
    /// With some of those lines.
    [[nodiscard]] stepper::Inputs inputsWith(const std::string& lines) const;

private:
    stepper::Inputs given_;
    std::string lines_;
};

} // namespace passlens::repro
