// The file of a baseline: the short one that people review, or a whole JSON report. docs/reports.md has the format.
#pragma once

#include "core/model/trace.h"

namespace passlens::batch {

/// Findings that are no news in any shader.
struct AcceptedCause {
    std::string check;
    std::string pass;   ///< Empty for any.
    std::string reason; ///< The reviewer's own words.
};
using AcceptedCauses = std::vector<AcceptedCause>;

bool isAccepted(const Finding& finding, const AcceptedCauses& causes);

struct BaselineFile {
    struct Shader {
        RunInfo info;
        bool isReadable = false;
        Index checksRevision = 1; ///< The first records no target, defines or arguments.
        std::vector<Finding> findings;
    };

    AcceptedCauses accepted;
    std::vector<Shader> shaders;
};

// These throw a `UserError`.
BaselineFile parseBaseline(const std::string& path, std::string_view bytes);
/// Those that the file at `output` has now, the `inherited`, and the `asked`, which are "CHECK" or "CHECK:PASS".
AcceptedCauses causesToAccept(const std::string& output, const AcceptedCauses& inherited,
                              const std::vector<std::string>& asked);

/// One shader's lines. They have no line numbers, so that an edit which changes no finding changes none of them.
std::string baselineEntry(const Trace& trace, const AcceptedCauses& accepted);
std::string baselineText(const AcceptedCauses& accepted, const std::vector<std::string>& entries);

} // namespace passlens::batch
