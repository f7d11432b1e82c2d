// A panel that can be moved, floated and closed. Its own controls sit in its title bar, where they cost no height.
#pragma once

#include <QDockWidget>

namespace passlens::ui {

class Dock : public QDockWidget {
public:
    Dock(const QString& title, QWidget* panel, QWidget* controls, QWidget* parent);
};

} // namespace passlens::ui
