#include "core/reduce/bundle.h"

#include "core/reduce/bundle_files.h"
#include "core/support/files.h"
#include "core/support/output_files.h"

#include <QDir>

namespace passlens::repro {

void requireRoomForBundle(const std::string& folder) {
    const QDir target(QString::fromStdString(folder));
    if (QFileInfo::exists(target.path()) &&
        (!target.exists() || !target.isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot)))
        throw UserError(folder, "this exists already, and a bundle needs a new or an empty folder");
    // A path that cannot be written is found out now, and not after minutes of work.
    OutputFiles().open(folder + "/issue.md", OutputFiles::Folders::Make);
}

void writeBundle(const Reduction& reduction, const std::string& folder) {
    const std::vector<BundleFile> files = bundleFiles(reduction);
    requireRoomForBundle(folder);
    OutputFiles outputs;
    for (const BundleFile& file : files)
        outputs.add(concat(folder, '/', file.name), file.content, OutputFiles::Folders::Make);
    outputs.commit();
}

} // namespace passlens::repro
