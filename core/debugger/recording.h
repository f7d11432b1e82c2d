// What the installed RenderDoc showed as it stepped through one invocation, timed by PassLens's own run of the same.
#pragma once

#include "core/exec/invocation.h"

#include <memory>

namespace passlens::stepper {

struct Recording {
    /// A variable, or a part of one such as "ray.from[1]".
    struct Change {
        Time time = 0;
        std::string name;
        /// Absent once it is no longer listed, and empty while RenderDoc shows an error for it.
        std::optional<std::vector<Number>> scalars;
    };

    std::string version;                        ///< "1.24"
    std::string whyNot;                         ///< Why there is nothing else, as in "RenderDoc debugs no mesh shader".
    bool hasCrashed = false;                    ///< That is because its debugger did.
    std::shared_ptr<const std::string> capture; ///< If PassLens made it.
    std::string invocation;                     ///< "thread (1, 0, 0) of group (2, 0, 0)"
    std::map<Index, std::uint32_t> lines;       ///< Of the instructions that it stepped to.
    std::vector<Change> changes;                ///< In order of time.
    /// Up to then it computed PassLens's numbers. What it shows later may differ through no fault of its reading.
    Time agreesUntil = INT32_MAX;
    Time followsUntil = INT32_MAX; ///< Up to then it took PassLens's path.
    std::string departure;         ///< A sentence on those two, if either ends early.

    /// "RenderDoc 1.24"
    [[nodiscard]] std::string title() const { return concat("RenderDoc", version.empty() ? "" : " ", version); }
};

} // namespace passlens::stepper
