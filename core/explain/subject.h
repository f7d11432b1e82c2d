// What a question is about, in terms that hold at every stage.
#pragma once

#include "core/explain/answer.h"

namespace passlens::explain {

/// The variable in one call of the line's function.
struct Copy {
    Hash path = 0;
    std::string inlinedAt;
    Hash instance = 0;           ///< 0 for a global.
    std::vector<bool> wanted;    ///< For each scalar: it has been asked for, and has a value by then.
    bool isUnsetAtFirst = false; ///< At one of the line's stops it has no value yet, as at the start of a `for`.
};

struct Subject {
    Question question;
    Hash line = 0;
    std::string name;       ///< Of the variable, without its members.
    Index variable = kNone; ///< At the first stage.
    std::vector<Copy> copies;
    std::optional<Verdict> verdict; ///< Where the first stage settles it.
};

/// Moves the line down to the next with code, as a debugger moves a breakpoint. `isUnoptimised` says that the stage can
/// be believed about what has a value. Throws a `UserError` for a question that the source cannot be asked.
Subject subjectOf(const StageAnalysis& first, bool isUnoptimised, Question question, const std::string& input);

/// Where a debugger that steps through a frame arrives at a line.
std::vector<CodeRun> stopsOn(const StageAnalysis& stage, Index frame, Hash line);

} // namespace passlens::explain
