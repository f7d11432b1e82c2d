#include "core/frontends/toolchain.h"

#include "core/model/request.h"
#include "core/support/files.h"

#include <QFileInfo>
#include <QSettings>
#include <QStandardPaths>

#include <algorithm>

namespace passlens {
namespace {

constexpr const char* kProduct = "PassLens";
constexpr const char* kPdbKey = "toolchain/pdbFolders";
constexpr const char* kDxcKey = "toolchain/dxc";

constexpr const char* kNamedKey = "toolchain/named";

void storeToolchains(const std::vector<Toolchain>& toolchains) {
    QStringList fields;
    for (const Toolchain& each : toolchains)
        for (const std::string& field : {each.name, each.dxc, each.spirvOpt})
            fields << QString::fromStdString(field);
    QSettings(kProduct, kProduct).setValue(kNamedKey, fields);
}

} // namespace

void Toolchain::applyTo(Request& request) const {
    request.dxc = dxc.empty() ? request.dxc : dxc;
    request.spirvOpt = spirvOpt.empty() && (name.empty() || dxc.empty()) ? request.spirvOpt : spirvOpt;
}

std::vector<Toolchain> savedToolchains() {
    const QStringList fields = QSettings(kProduct, kProduct).value(kNamedKey).toStringList();
    std::vector<Toolchain> toolchains;
    for (qsizetype at = 0; at + 2 < fields.size(); at += 3)
        toolchains.push_back({fields[at].toStdString(), fields[at + 1].toStdString(), fields[at + 2].toStdString()});
    return toolchains;
}

Toolchain toolchainNamed(const std::string& name) {
    std::vector<std::string> names;
    for (const Toolchain& each : savedToolchains()) {
        if (each.name == name)
            return each;
        names.push_back(each.name);
    }
    throw UserError(name, names.empty() ? "no toolchain has a name yet; give one with `passlens-cli toolchain add`"
                                        : "there is no such toolchain; there are " + join(names, ", "));
}

void saveToolchain(Toolchain toolchain) {
    if (toolchain.name.empty() || (toolchain.dxc.empty() && toolchain.spirvOpt.empty()))
        throw UserError("toolchain add",
                        "give a name, and --dxc or --spirv-opt; `--dxc none` alone names the built-in tools");
    for (std::string* program : {&toolchain.dxc, &toolchain.spirvOpt})
        *program = program->empty() || *program == kNoDxc ? *program : namedProgram(*program);
    std::vector<Toolchain> toolchains = savedToolchains();
    const auto same = std::ranges::find(toolchains, toolchain.name, &Toolchain::name);
    (same == toolchains.end() ? toolchains.emplace_back() : *same) = toolchain;
    storeToolchains(toolchains);
}

void forgetToolchain(const std::string& name) {
    std::vector<Toolchain> toolchains = savedToolchains();
    std::erase_if(toolchains, [&](const Toolchain& each) { return each.name == name; });
    storeToolchains(toolchains);
}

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
        throw UserError(name, QFileInfo::exists(wanted) ? "this is not a program that can be run"
                                                        : "there is no such program");
    noteRead(found.toStdString());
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
