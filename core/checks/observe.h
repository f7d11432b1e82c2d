// Helpers that fill in the where and the what of an observation, so that a check states only its rule and its words.
#pragma once

#include "core/checks/check.h"

namespace passlens {

#define CHECK(id, function, ...) Observations function(const CheckInput& input);
#include "core/checks/checks.def"
#undef CHECK

/// Causes that more than one check can see.
inline constexpr std::string_view kLostLocation = "lost-location";
inline constexpr std::string_view kLostVariable = "lost-variable";
inline constexpr std::string_view kRejectedPosition = "rejected-position";

Place placeOf(const Snapshot& snapshot, const Location& location);
/// The name in quotes.
std::string quote(std::string_view name);
/// "line 9", "lines 9 to 14"
std::string lineRange(std::uint32_t first, std::uint32_t last);

/// "line 9", or "shapes.glsl:9" unless it is in the same file as `other`. Both are the tree's.
std::string describeLine(const SyntaxTree& tree, const Position& at, const Position& other);

Observation observeAt(const Snapshot& snapshot, const Position& position, Severity severity);
/// For a record, this names its variable and the variable's function too.
Observation observeInstruction(const StageAnalysis& stage, Index instruction, Severity severity);
Observation observeVariable(const Snapshot& snapshot, Index variable, Severity severity);
/// At its name.
Observation observeDeclaration(const StageAnalysis& stage, const Declaration& declaration, Severity severity);
Observation observeDefect(const StageAnalysis& stage, const Defect& defect, Severity severity);

/// For a finding about a record: where it is now, and where the variable's record was at the stage before.
void compareWithEarlierRecord(const CheckInput& input, Finding& finding);

/// Producers list bit fields as whole members while the code packs them, so shapes and indexes say nothing there.
bool holdsBitFields(const StageAnalysis& stage, Index type, int depth = 0);
/// Whether a pass was meant to take debug info away.
bool stripsDebugInfo(const CheckInput& input);
/// Whether a surviving instruction has the same line, scope and inlined-at chain on both sides.
bool keepsItsPlace(const StageAnalysis& before, Index old, const StageAnalysis& now, Index instruction);
/// For `Observation::persists`: true while the instruction survives with the location that it has now.
std::function<bool(const StageAnalysis&)> whileItStaysPut(const StageAnalysis& stage, Index instruction);

} // namespace passlens
