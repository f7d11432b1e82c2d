#include "core/inputs/stage_files.h"

#include "core/model/keywords.h"
#include "core/support/files.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>
#include <map>

namespace passlens {
namespace {

/// A dump may have any ending, so failing a known one, it goes by how the file starts.
bool isModule(const std::string& path, const std::string& ending) {
    constexpr qint64 kOpeningBytes = 16;
    if (isAmong(ending, " spv spvasm dxil cso ll bc "))
        return true;
    QFile file(QString::fromStdString(path));
    const QByteArray opening = file.open(QIODevice::ReadOnly) ? file.read(kOpeningBytes).trimmed() : QByteArray();
    return std::ranges::any_of(std::array{"\x03\x02\x23\x07", "\x07\x23\x02\x03", "DXBC", "BC\xC0\xDE", "; SPIR-V",
                                          "OpCap", "; ModuleID", ";\n", "target ", "source_filename"},
                               [&](const char* start) { return opening.startsWith(start); });
}

} // namespace

std::vector<StageFile> stageFilesIn(const std::string& folder) {
    static const QRegularExpression kStageName(R"(^(\d+)-(.+)\.(\w+)$)");
    std::multimap<qulonglong, StageFile> byNumber;
    const QDir directory(QString::fromStdString(folder));
    for (const QString& name : directory.entryList(QDir::Files, QDir::Name)) {
        const QRegularExpressionMatch match = kStageName.match(name);
        const std::string path = directory.filePath(name).toStdString();
        if (match.hasMatch() && isModule(path, match.captured(3).toLower().toStdString()))
            byNumber.emplace(match.captured(1).toULongLong(), StageFile{match.captured(2).toStdString(), path});
    }
    std::vector<StageFile> stages;
    for (auto& [number, stage] : byNumber)
        stages.push_back(std::move(stage));
    return stages;
}

} // namespace passlens
