#include "widgets/window/file_watcher.h"

#include <QFileInfo>

namespace passlens::ui {
namespace {

/// Editors save in several steps.
constexpr std::chrono::milliseconds kSettlingTime{200};

std::pair<QDateTime, qint64> stampOf(const QString& path) {
    const QFileInfo file(path);
    return {file.lastModified(), file.size()};
}

} // namespace

FileWatcher::FileWatcher() {
    settle_.setSingleShot(true);
    settle_.setInterval(kSettlingTime);
    // An editor that saves by renaming ends the watch on the file, so its folder is watched too.
    connect(&watcher_, &QFileSystemWatcher::fileChanged, &settle_, qOverload<>(&QTimer::start));
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
        if (!settle_.isActive())
            settle_.start();
    });
    connect(&settle_, &QTimer::timeout, this, &FileWatcher::compare);
}

void FileWatcher::watch(const std::vector<std::string>& paths) {
    if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
        watcher_.removePaths(watched);
    const auto earlier = std::exchange(stamps_, {});
    for (const std::string& path : paths) {
        const QFileInfo file(QString::fromStdString(path));
        stamps_[file.absoluteFilePath()] = earlier.value(file.absoluteFilePath(), stampOf(file.absoluteFilePath()));
        if (file.exists())
            watcher_.addPaths({file.absoluteFilePath(), file.absolutePath()});
    }
    settle_.start(); // A save may have come while the job ran.
}

void FileWatcher::compare() {
    bool differs = false;
    for (auto entry = stamps_.begin(); entry != stamps_.end(); ++entry)
        if (QFileInfo::exists(entry.key()))
            differs = std::exchange(entry.value(), stampOf(entry.key())) != stampOf(entry.key()) || differs;
    if (differs)
        Q_EMIT changed();
}

} // namespace passlens::ui
