// One variable in every lane of the wave.
#pragma once

#include "core/debugger/debuggee.h"

#include <QTreeWidget>

namespace passlens::ui {

class WaveView : public QTreeWidget {
    Q_OBJECT

public:
    WaveView();

    /// `path` is a variable or a part of one, in this frame from the innermost.
    void showWave(stepper::Debuggee& debuggee, Index step, int frame, const QString& path);

Q_SIGNALS:
    void invocationChosen(int index);
};

} // namespace passlens::ui
