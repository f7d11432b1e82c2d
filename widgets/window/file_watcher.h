// Notices when the files behind a trace are saved.
#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QMap>
#include <QTimer>

namespace passlens::ui {

class FileWatcher : public QObject {
    Q_OBJECT

public:
    FileWatcher();

    /// Replaces the files that are watched.
    void watch(const std::vector<std::string>& paths);

Q_SIGNALS:
    void changed();

private:
    void compare();

    QFileSystemWatcher watcher_;
    QTimer settle_;
    QMap<QString, std::pair<QDateTime, qint64>> stamps_;
};

} // namespace passlens::ui
