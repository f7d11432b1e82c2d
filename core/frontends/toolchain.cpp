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
constexpr const char* kSlangcKey = "toolchain/slangc";
// Each has three fields for a toolchain, of which the first is its name.
constexpr const char* kNamedKey = "toolchain/named";
constexpr const char* kNamedCompilersKey = "toolchain/namedCompilers";

void storeToolchains(const std::vector<Toolchain>& toolchains) {
    QStringList fields;
    QStringList compilers;
    for (const Toolchain& each : toolchains) {
        for (const std::string& field : {each.name, each.dxc, each.spirvOpt})
            fields << QString::fromStdString(field);
        for (const std::string& field : {each.name, each.glslang, each.slangc})
            compilers << QString::fromStdString(field);
    }
    QSettings settings(kProduct, kProduct);
    settings.setValue(kNamedKey, fields);
    settings.setValue(kNamedCompilersKey, compilers);
}

std::string findInSdk(const QString& name) {
    QString found = QStandardPaths::findExecutable(name);
    if (const QString sdk = qEnvironmentVariable("VULKAN_SDK"); found.isEmpty() && !sdk.isEmpty())
        found = QStandardPaths::findExecutable(name, {sdk + "/bin", sdk + "/Bin"});
    return found.toStdString();
}

} // namespace

void Toolchain::applyTo(Request& request) const {
    const bool hasCompiler = !dxc.empty() || !glslang.empty() || !slangc.empty();
    if (hasCompiler)
        std::tie(request.dxc, request.glslang) = std::tie(dxc, glslang);
    request.slangc = slangc.empty() ? request.slangc : slangc;
    request.spirvOpt = spirvOpt.empty() && (name.empty() || !hasCompiler) ? request.spirvOpt : spirvOpt;
}

std::string Toolchain::options() const {
    std::vector<std::string> parts;
    for (const auto& [option, program] :
         {std::pair("--dxc ", &dxc), {"--glslang ", &glslang}, {"--slangc ", &slangc}, {"--spirv-opt ", &spirvOpt}})
        if (!program->empty())
            parts.push_back(option + *program);
    return join(parts, "  ");
}

void copyPrograms(const Request& other, Request& request) {
    for (const auto program : {&Request::dxc, &Request::glslang, &Request::slangc, &Request::spirvOpt})
        request.*program = other.*program;
}

void useCompiler(const Tool& compiler, Request& request) {
    const auto ifItIs = [&](std::string_view name) { return compiler.name == name ? compiler.path : ""; };
    request.dxc = compiler.name == "glslang" ? std::string(kNoDxc) : ifItIs("DXC");
    request.glslang = ifItIs("glslang");
    request.slangc = ifItIs("Slang");
}

std::vector<Toolchain> savedToolchains() {
    const QSettings settings(kProduct, kProduct);
    const QStringList fields = settings.value(kNamedKey).toStringList();
    const QStringList compilers = settings.value(kNamedCompilersKey).toStringList();
    std::vector<Toolchain> toolchains;
    for (qsizetype at = 0; at + 2 < fields.size(); at += 3)
        toolchains.push_back({fields[at].toStdString(), fields[at + 1].toStdString(), fields[at + 2].toStdString(),
                              compilers.value(at + 1).toStdString(), compilers.value(at + 2).toStdString()});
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
    if (toolchain.name.empty() || toolchain.options().empty())
        throw UserError("toolchain add", "give a name, and --dxc, --glslang, --slangc or --spirv-opt; `--dxc none` "
                                         "alone names the built-in tools");
    for (std::string* program : {&toolchain.dxc, &toolchain.glslang, &toolchain.slangc, &toolchain.spirvOpt})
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

std::string savedSlangc() {
    return QSettings(kProduct, kProduct).value(kSlangcKey).toString().toStdString();
}

void saveSlangc(const std::string& choice) {
    QSettings(kProduct, kProduct).setValue(kSlangcKey, QString::fromStdString(choice));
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
    return findInSdk("dxc");
}

std::string findSlangc(const std::string& choice) {
    const std::string named = choice.empty() ? savedSlangc() : choice;
    return named.empty() ? findInSdk("slangc") : namedProgram(named);
}

} // namespace passlens
