#include "core/repro/bundle.h"

#include "core/pipeline/files.h"
#include "core/repro/bundle_files.h"

#include <QDir>
#include <QTemporaryDir>

namespace passlens::repro {

void requireRoomForBundle(const std::string& folder) {
    const QDir target(QString::fromStdString(folder));
    if (QFileInfo::exists(target.path()) &&
        (!target.exists() || !target.isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot)))
        throw Refusal(folder, "this exists already, and a bundle needs a new or an empty folder");
    makeFolder(folderOf(QDir::cleanPath(target.absolutePath()).toStdString()));
}

void writeBundle(const Reduction& reduction, const std::string& folder) {
    const std::vector<BundleFile> files = bundleFiles(reduction);
    requireRoomForBundle(folder);
    const QString target = QDir::cleanPath(QDir(QString::fromStdString(folder)).absolutePath());
    QTemporaryDir draft(target + ".XXXXXX");
    if (!draft.isValid())
        throw Refusal(folder, "cannot be written: " + draft.errorString().toStdString());
    for (const BundleFile& file : files)
        writeFile(concat(draft.path().toStdString(), '/', file.name), file.content);
    QFile::setPermissions(draft.path(), QFile::permissions(folderOf(target.toStdString()).c_str()) &
                                            ~(QFile::WriteGroup | QFile::WriteOther));
    QDir().rmdir(target);
    if (!QDir().rename(draft.path(), target))
        throw Refusal(folder, "cannot be written");
    draft.setAutoRemove(false);
}

} // namespace passlens::repro
