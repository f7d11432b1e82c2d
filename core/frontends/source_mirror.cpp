#include "core/frontends/source_mirror.h"

#include "core/source/lexer.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace passlens {
namespace {

/// Deep enough for any run of ".." in a real path to stay inside the mirror.
constexpr std::string_view kMirrorWorkingFolder = "/w/w/w/w/w/w/w/w/w/w/w/w/w/w/w/w";

} // namespace

void mirrorSourceTree(Compilation& compilation, const std::string& root) {
    const auto& [files, arguments] = std::tie(compilation.files, compilation.arguments);
    const auto copyOf = [&root](const std::string& path) {
        return root + pathBelow(std::string(kMirrorWorkingFolder), normalPath(path));
    };
    const auto asSeen = [&](const std::string& path) { return isAbsolute(path) ? copyOf(path) : normalPath(path); };
    std::vector<std::string> folders;
    for (const std::string& folder : arguments.includeFolders)
        folders.push_back(asSeen(folder));
    for (const SourceText& file : files) {
        writeScratchFile(copyOf(file.path), file.text);
        // Not every compiler records its -I options, so any folder on the way to a file may have been one.
        for (std::string folder = folderOf(normalPath(file.path)); folder != folderOf(folder);
             folder = folderOf(folder))
            if (std::ranges::count(folders, asSeen(folder)) == 0)
                folders.push_back(asSeen(folder));
    }
    // Headers that hold only macros may not have been embedded.
    for (const std::string& folder : arguments.includeFolders)
        folders.push_back(absolutePath(folder));
    arguments.includeFolders = folders;
    arguments.source = asSeen(files.front().path);
    compilation.mirrorRoot = root;
    compilation.mirrorFolder = copyOf(".");
    QDir().mkpath(QString::fromStdString(copyOf(".")));
    QDir::setCurrent(QString::fromStdString(copyOf(".")));
}

void mirrorIfUnreadable(Compilation& compilation, const std::string& root) {
    const auto needsCopy = [](const SourceText& file) {
        return file.path == kStandardInput || contains(readBytes(file.path), std::string_view("\0", 1));
    };
    if (compilation.mirrorRoot.empty() && std::ranges::any_of(compilation.files, needsCopy))
        mirrorSourceTree(compilation, root);
}

void requireOwnIncludes(const CompilerArguments& arguments, const std::string& module,
                        const std::vector<std::string>& trusted) {
    static const QRegularExpression kInclude(R"(#(?:\s|/\*.*?\*/)*include\b\s*(["<][^">\n]+)?)",
                                             QRegularExpression::DotMatchesEverythingOption);
    std::vector<std::string> folders = arguments.includeFolders;
    folders.push_back(folderOf(arguments.source));
    std::vector<std::string> pending{arguments.source};
    for (std::set<std::string> seen; !pending.empty();) {
        const std::string path = std::move(pending.back());
        pending.pop_back();
        const QString text = QString::fromStdString(readSource(path)).remove("\\\n");
        std::vector<std::string> names = importsIn(LexedFile(text.toStdString()));
        for (const QRegularExpressionMatch& include : kInclude.globalMatch(text)) {
            const std::string& name = names.emplace_back(normalPath(include.captured(1).mid(1).toStdString()));
            const qsizetype lineStart = text.lastIndexOf(u'\n', include.capturedStart()) + 1;
            if (name.empty() && !QStringView(text).sliced(lineStart).trimmed().startsWith(u"//"))
                throw UserError(module, "its source has an #include that only the compiler can follow, and that could "
                                        "read any file; save the source and open that");
        }
        for (const std::string& name : names) {
            // Compilers differ in where they look first, so every candidate counts.
            folders.push_back(folderOf(path));
            for (const std::string& folder : folders) {
                const std::string found = spellingOnDisk(pathBelow(folder, name));
                if (!isFile(found) || !seen.insert(absolutePath(found)).second)
                    continue;
                if (!isBelowAny(found, trusted))
                    throw UserError(module,
                                    concat("its source includes ", found,
                                           ", which it does not embed; to let that be read, name its folder with -I"));
                pending.push_back(found);
            }
            folders.pop_back();
        }
    }
}

} // namespace passlens
