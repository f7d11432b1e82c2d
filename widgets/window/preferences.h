// Everything that the window remembers, in one place.
#pragma once

#include "widgets/common/appearance.h"

#include <QStringList>

class QMainWindow;

namespace passlens::ui::preferences {

/// The window's size, and every splitter that has a name.
void saveLayout(const QMainWindow& window);
void restoreLayout(QMainWindow& window);
/// Where the panels stand for a task. Empty until the user has had that layout.
QByteArray dockState(int task);
void setDockState(int task, const QByteArray& state);
/// Whether the window opens in the layout for that.
bool comparesInstructions();
void setComparesInstructions(bool compares);

QStringList recentFiles();
void addRecentFile(const QString& path);

Theme theme();
void setTheme(Theme theme);
int zoom();
void setZoom(int zoom);

} // namespace passlens::ui::preferences
