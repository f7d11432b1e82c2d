#include "core/support/scratch_folder.h"

#include "core/support/files.h"

#include <QSaveFile>
#include <QTemporaryDir>

namespace passlens {

ScratchFolder::ScratchFolder() {
    const auto lock = deferInterrupts();
    QTemporaryDir folder;
    if (!folder.isValid())
        throw UserError(QDir::tempPath().toStdString(),
                        "no temporary folder can be made here: " + folder.errorString().toStdString());
    folder.setAutoRemove(false);
    path_ = folder.path().toStdString();
    cleanup_.emplace([this] { remove(); });
}

ScratchFolder::~ScratchFolder() {
    remove();
}

void ScratchFolder::remove() const {
    // A child that has just been killed may finish one more write.
    constexpr int kAttempts = 5;
    for (int attempt = 0; attempt < kAttempts && !QDir(QString::fromStdString(path_)).removeRecursively(); ++attempt) {
    }
}

void writeScratchFile(const std::string& path, std::string_view content) {
    const auto lock = deferInterrupts();
    QSaveFile file(QString::fromStdString(path));
    const QByteArrayView bytes(content);
    if (!QDir().mkpath(QFileInfo(file.fileName()).path()) || !file.open(QIODevice::WriteOnly) ||
        file.write(bytes.data(), bytes.size()) != bytes.size() || !file.flush() || !file.commit())
        throw UserError(path, "cannot be written: " + file.errorString().toStdString());
}

} // namespace passlens
