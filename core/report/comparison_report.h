// Comparisons as "text", "json" or "html".
#pragma once

#include "core/analysis/comparison.h"
#include "core/report/report.h"

namespace passlens {

/// With a `check`, it also says which side is the first to have it.
std::string comparisonReport(const Comparison& comparison, std::string_view format, const std::string& check = {});
std::string comparisonReport(const TreeComparison& tree, const std::vector<LeftOut>& leftOut, std::string_view format);
/// "The first with variable-dropped is spirv-opt 2025.4."
std::string describeFirstWith(const Comparison& comparison, const std::string& check);

} // namespace passlens
