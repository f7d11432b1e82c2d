#include "widgets/window/preferences.h"

#include <QFileInfo>
#include <QMainWindow>
#include <QSettings>
#include <QSplitter>

namespace passlens::ui::preferences {
namespace {

constexpr qsizetype kMostRecentFiles = 8;

struct Settings : QSettings {
    Settings() : QSettings("PassLens", "PassLens") { beginGroup("window"); }
};

} // namespace

void saveLayout(const QMainWindow& window) {
    Settings settings;
    settings.setValue("geometry", window.saveGeometry());
    for (const QSplitter* splitter : window.findChildren<QSplitter*>())
        if (!splitter->objectName().isEmpty())
            settings.setValue(splitter->objectName(), splitter->saveState());
}

void restoreLayout(QMainWindow& window) {
    const Settings settings;
    window.restoreGeometry(settings.value("geometry").toByteArray());
    for (QSplitter* splitter : window.findChildren<QSplitter*>())
        if (!splitter->objectName().isEmpty())
            splitter->restoreState(settings.value(splitter->objectName()).toByteArray());
}

QByteArray dockState(int task) {
    return Settings().value(QString("docks%1").arg(task)).toByteArray();
}

void setDockState(int task, const QByteArray& state) {
    Settings().setValue(QString("docks%1").arg(task), state);
}

bool comparesInstructions() {
    return Settings().value("comparesInstructions").toBool();
}

void setComparesInstructions(bool compares) {
    Settings().setValue("comparesInstructions", compares);
}

QStringList recentFiles() {
    return Settings().value("recentFiles").toStringList();
}

void addRecentFile(const QString& path) {
    QStringList files = recentFiles();
    files.prepend(QFileInfo(path).absoluteFilePath());
    files.removeDuplicates();
    Settings().setValue("recentFiles", files.mid(0, kMostRecentFiles));
}

Theme theme() {
    const QVariant saved = Settings().value("dark");
    if (!saved.isValid())
        return currentTheme(); // The desktop's.
    return saved.toBool() ? Theme::Dark : Theme::Light;
}

void setTheme(Theme theme) {
    Settings().setValue("dark", theme == Theme::Dark);
}

int zoom() {
    return Settings().value("zoom").toInt();
}

void setZoom(int zoom) {
    Settings().setValue("zoom", zoom);
}

} // namespace passlens::ui::preferences
