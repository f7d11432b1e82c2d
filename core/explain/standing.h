// How one stage stands with the subject of a question.
#pragma once

#include "core/explain/subject.h"

namespace passlens::explain {

/// One copy at one stage, with no run.
struct Standing {
    Index instance = kNone;
    Index stops = 0;
    std::vector<bool> missing; ///< Those of the wanted scalars that the debug info lacks at one of the stops.
    bool hasAny = false;       ///< The debugger has one of them at one of the stops.
    std::string whyMissing;    ///< Empty if the debug info has them all.
    std::string whyHidden;     ///< Why the debugger does not show one that the debug info has.
    bool showsGarbage = false; ///< In place of one that it lacks.
    bool showsAnother = false; ///< Likewise, some other record's value.

    [[nodiscard]] bool isWhole() const { return whyMissing.empty() && whyHidden.empty(); }
};

std::vector<Standing> standingsAt(const StageAnalysis& stage, const Subject& subject, stepper::Debugger debugger);

} // namespace passlens::explain
