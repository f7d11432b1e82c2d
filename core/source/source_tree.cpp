#include "core/source/source_tree.h"

#include "core/model/keywords.h"
#include "core/source/lexer.h"
#include "core/support/files.h"

#include <QDir>

#include <algorithm>
#include <ranges>
#include <set>

namespace passlens {
namespace {

constexpr std::size_t kMostIncludes = 10'000;

} // namespace

std::string spellingOnDisk(const std::string& path) {
    if (QFileInfo::exists(QString::fromStdString(path)))
        return path;
    const std::string folder = folderOf(path) == path ? "" : spellingOnDisk(folderOf(path));
    if (folder.empty())
        return {};
    const QString wanted = QString::fromStdString(std::string(fileName(path)));
    for (const QString& name : QDir(QString::fromStdString(folder)).entryList(QDir::Files | QDir::Dirs, QDir::Name))
        if (name.compare(wanted, Qt::CaseInsensitive) == 0)
            return pathBelow(folder, name.toStdString());
    return {};
}

bool hasSourceEnding(const std::string& path) {
    constexpr std::string_view kEndings =
        " hlsl hlsli fx fxh usf ush cginc compute shader slang slangh metal glsl glsli glslh vert frag comp geom tesc "
        "tese mesh task rgen rint rahit rchit rmiss rcall vs ps fs cs gs hs ds vsh psh fsh csh cl clcpp cu c cc cpp "
        "cxx h hh hpp inc inl ";
    const QFileInfo real(QFileInfo(QString::fromStdString(path)).canonicalFilePath());
    return isAmong(real.suffix().toLower().toStdString(), kEndings);
}

std::string pathBelow(const std::string& folder, const std::string& path) {
    return normalPath(isAbsolute(path) ? path : concat(folder, '/', path));
}

std::string findInclude(const std::string& name, bool isAngled, const std::vector<std::string>& includers,
                        const std::vector<std::string>& folders) {
    std::vector<std::string> searched;
    std::ranges::transform(std::views::reverse(includers), std::back_inserter(searched), folderOf);
    searched.insert(isAngled ? searched.begin() : searched.end(), folders.begin(), folders.end());
    for (const std::string& folder : searched)
        if (const std::string path = pathBelow(folder, normalPath(name)); isFile(path))
            return path;
    for (const std::string& folder : searched)
        if (const std::string path = spellingOnDisk(pathBelow(folder, normalPath(name))); isFile(path))
            return path;
    return {};
}

std::vector<std::string> importsIn(const LexedFile& file) {
    std::vector<std::string> names;
    const std::vector<Token>& tokens = file.tokens;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (!isAmong(tokens[at].text, " import __import __include implementing "))
            continue;
        std::string name;
        for (++at; at < tokens.size() && (tokens[at].kind != Token::Kind::Punctuator || tokens[at].text == "."); ++at)
            name += tokens[at].text == "." ? "/" : tokens[at].text;
        std::erase(name, '"');
        if (name.empty() || at == tokens.size() || tokens[at].text != ";")
            continue;
        name += name.ends_with(".slang") ? "" : ".slang";
        names.push_back(name);
        // Slang also looks for a file that has hyphens for the module's underscores.
        if (std::ranges::replace(name, '_', '-'); name != names.back())
            names.push_back(name);
    }
    return names;
}

std::vector<SourceText> readSourceTree(const std::string& mainPath, const std::vector<std::string>& folders) {
    std::vector<SourceText> files;
    std::vector<std::string> includers;
    std::set<std::string> seen{absolutePath(mainPath)};
    const auto add = [&](const auto& self, const std::string& path) -> void {
        if (files.size() > kMostIncludes || includers.size() > kDeepestIncludes)
            throw UserError(mainPath, files.size() > kMostIncludes
                                          ? "it includes more than the limit of 10,000 files"
                                          : "its includes are nested deeper than the limit of 200");
        const LexedFile lexed(readSourceVerbatim(path));
        const Index file = append(files, {path, lexed.text});
        includers.push_back(path);
        for (const Directive& directive : lexed.directives) {
            const std::string name(directive.included);
            const std::string found = name.empty() ? "" : findInclude(name, directive.isAngled, includers, folders);
            if (!found.empty() && seen.insert(absolutePath(found)).second)
                self(self, found);
            else if (found.empty() && files[file].missingInclude.empty())
                files[file].missingInclude = name;
        }
        for (const std::string& name : importsIn(lexed))
            if (const std::string found = findInclude(name, false, includers, folders);
                !found.empty() && seen.insert(absolutePath(found)).second)
                self(self, found);
        includers.pop_back();
    };
    add(add, mainPath);
    return files;
}

} // namespace passlens
