// The question why a debugger shows what it does for one variable on one line, and its answer.
#pragma once

#include "core/debugger/debugger_model.h"
#include "core/model/request.h"

namespace passlens::explain {

struct Question {
    std::string file; ///< Empty for the main file. The end of a path will do.
    std::uint32_t line = 0;
    std::string variable; ///< "s.a", "lights[2].color.rgb"
    stepper::Debugger debugger = stepper::Debugger::Exact;
};

enum class State : std::uint8_t { Shown, PartlyShown, Lost, Wrong, NotYetSet, OutOfScope, NeverDescribed };

/// "partly-shown"
inline std::string_view nameOf(State state) {
    return std::array{"shown", "partly-shown", "lost", "wrong", "not-yet-set", "out-of-scope", "never-described"}.at(
        static_cast<std::size_t>(state));
}

struct Verdict {
    State state = State::Shown;
    std::optional<Index> stage; ///< The number of the stage at fault, if one is.
    std::string pass;
    std::string explanation;
    std::string inlinedAt;   ///< The calls that lead to the line, if it is in a function that is called.
    bool isMismatch = false; ///< What the debugger shows is not what the debug info says.
};

/// It has been tried, and has worked.
struct Remedy {
    enum class Kind : std::uint8_t { Repair, Without, Flags };
    Kind kind = Kind::Repair;
    std::string summary; ///< "leave out ccp"
    std::string command;
    Index extraInstructions = 0;
    Request request; ///< What shows its result in PassLens.
};

struct Answer {
    std::string input;
    Question question; ///< With the file's whole path, and the line at which a debugger stops.
    Verdict verdict;   ///< Of all copies together.
    std::vector<Verdict> copies;
    std::vector<Remedy> remedies; ///< The cheapest first.
    std::vector<std::string> remarks;
    bool isRecompiled = false;
};

} // namespace passlens::explain
