#include "core/pipeline/toolchain.h"

#include "core/pipeline/files.h"
#include "core/pipeline/request.h"

#include <QFileInfo>
#include <QSettings>
#include <QStandardPaths>

namespace passlens {
namespace {

constexpr const char* kProduct = "PassLens";
constexpr const char* kPdbKey = "toolchain/pdbFolders";
constexpr const char* kDxcKey = "toolchain/dxc";

} // namespace

std::string savedDxc() {
    return QSettings(kProduct, kProduct).value(kDxcKey).toString().toStdString();
}

void saveDxc(const std::string& choice) {
    QSettings(kProduct, kProduct).setValue(kDxcKey, QString::fromStdString(choice));
}

std::vector<std::string> savedPdbFolders() {
    std::vector<std::string> folders;
    for (const QString& folder : QSettings(kProduct, kProduct).value(kPdbKey).toStringList())
        folders.push_back(folder.toStdString());
    return folders;
}

void savePdbFolder(const std::string& folder) {
    QSettings settings(kProduct, kProduct);
    QStringList folders = settings.value(kPdbKey).toStringList() << QString::fromStdString(folder);
    folders.removeDuplicates();
    settings.setValue(kPdbKey, folders);
}

std::string namedProgram(const std::string& name) {
    const QString wanted = QString::fromStdString(fileName(name) == name ? name : absolutePath(name));
    const QString found = QStandardPaths::findExecutable(wanted);
    if (found.isEmpty())
        throw Refusal(name,
                      QFileInfo::exists(wanted) ? "this is not a program that can be run" : "there is no such program");
    return found.toStdString();
}

std::string findDxc(const std::string& choice) {
    const std::string named = choice.empty() ? savedDxc() : choice;
    if (!named.empty())
        return named == kNoDxc ? "" : namedProgram(named);
    QString found = QStandardPaths::findExecutable("dxc");
    if (const QString sdk = qEnvironmentVariable("VULKAN_SDK"); found.isEmpty() && !sdk.isEmpty())
        found = QStandardPaths::findExecutable("dxc", {sdk + "/bin", sdk + "/Bin"});
    return found.toStdString();
}

} // namespace passlens
