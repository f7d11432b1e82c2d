// What the debugger and the other panels tell each other.
#pragma once

#include "core/exec/inputs.h"
#include "core/model/request.h"

#include <QObject>

#include <functional>
#include <set>

namespace passlens::ui {

class DebugState : public QObject {
    Q_OBJECT

public:
    using Line = std::pair<std::string, std::uint32_t>;

    std::set<Line> breakpoints;
    Line current; ///< The line that is about to run; line 0 if there is none.
    stepper::Inputs inputs;
    stepper::Inputs checkedInputs; ///< What those were when the deep checks ran.
    Request origin;                ///< What is open, since a capture has inputs of its own.
    /// The value of an expression such as "hit.depth", for a tooltip; empty if there is none.
    std::function<QString(const QString&)> valueOf;
    bool isStarting = false; ///< The selection is moving to the first stop of a run, and not by the user's hand.

    void toggleBreakpoint(const Line& line) {
        if (breakpoints.erase(line) == 0 && line.second != 0)
            breakpoints.insert(line);
        Q_EMIT marksChanged();
    }

Q_SIGNALS:
    void marksChanged();
    void reproduceRequested(passlens::Index finding);
    void deepChecksRequested();
};

} // namespace passlens::ui
