// A trace as one file: the modules of its stages, and all that was found. docs/reports.md has the format.
#pragma once

#include "core/model/trace.h"

#include <functional>

namespace passlens {

inline constexpr std::string_view kTraceExtension = ".passlens";
/// What makes a folder a bundle.
inline constexpr std::string_view kBundleTrace = "trace.passlens";

std::string encodeTrace(const Trace& trace);
std::string encodeFindings(const std::vector<Finding>& findings);
/// Throws a `FormatError`.
std::vector<Finding> decodeFindings(std::string_view bytes);
bool isSavedTrace(std::string_view text);

struct SavedModule {
    Stage::Kind kind = Stage::Kind::Pass;
    std::string pass;
    Module module; ///< With no listing where the module is as it was.
};

/// Gives each stage's module to `visit`, with a function that restores what its snapshot cannot read from it. Returns
/// the rest, for `restoreResults`. Both throw a `FormatError`.
std::string decodeTrace(std::string_view text,
                        const std::function<void(const SavedModule&, const std::function<void(Snapshot&)>&)>& visit);
/// Adds what was found then to a trace that has the saved stages.
void restoreResults(std::string_view results, Trace& trace);

} // namespace passlens
