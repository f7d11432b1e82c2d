// Reports on traces, and dumps of single stages.
#pragma once

#include "core/model/printable.h"
#include "core/model/trace.h"

namespace passlens {

struct UnreadableInput {
    std::string input;
    std::string permutation;
    InputError error;
};

/// A file or a folder that a search came across and did not report on.
struct LeftOut {
    std::string path;
    std::string reason;
    bool mayHideShader = false; ///< It is named like one, or is a folder that could not be searched.
};

/// The verdict, then one entry for each cause. With `everyFinding`, each finding of a cause is listed too.
std::string textReport(const Trace& trace, bool everyFinding = false);
/// After a conversion or repair: what each of its stages changed and dropped, and the findings that are left.
std::string conversionReport(const Trace& trace);
std::string jsonReport(const Trace& trace);
/// For one of several inputs.
std::string jsonReport(const UnreadableInput& input);
/// For pasting into an issue.
std::string markdownReport(const Trace& trace);

std::string textDump(const Trace& trace, Index stageIndex);
std::string jsonDump(const Trace& trace, Index stageIndex);

/// The numbered source line with a caret under the column, as a compiler quotes it. Empty if there is no such line.
std::string quoteLine(std::string_view text, std::uint32_t line, std::uint32_t column);
/// Broken at spaces to the width of a terminal, with each line indented.
std::string wrapped(std::string_view paragraph, std::string_view indent);

} // namespace passlens
