// The sentences that every kind of report, and the window, say about a trace as a whole.
#pragma once

#include "core/model/trace.h"

namespace passlens {

/// "1 error, 2 warnings. The error is caused by ccp (stage 19)." Counts causes, not findings.
std::string verdictOf(const Trace& trace);
/// "Compiled by glslang 16.6.0 (built in), optimised by ..."
std::string toolsOf(const Trace& trace);
/// How to see passes when none ran; otherwise empty.
std::string nextStepOf(const Trace& trace);
/// The finding's pass, or "debugger" if that misreads what the pass did rightly.
std::string passToBlame(const Finding& finding);
/// "gone from stage 14"; empty if the finding lasts to the end.
std::string healingOf(const Finding& finding, const Trace& trace);
/// One sentence for each reason why checks could not run.
std::vector<std::string> skippedChecksOf(const Trace& trace);
/// Which seeds were run, and which lines none reached. Empty without deep checks.
std::string reachOf(const Trace& trace);
/// The command and the inputs that show a finding. Empty unless a run found it.
std::string howToSee(const Finding& finding);
/// "12 of 500, about 3 min left"
std::string progressOf(Index done, Index total, double seconds);
/// "87%", or "n/a"
std::string percent(const std::optional<double>& share);

} // namespace passlens
