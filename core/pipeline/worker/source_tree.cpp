#include "core/pipeline/worker/source_tree.h"

#include "core/pipeline/files.h"
#include "core/source/lines.h"

#include <QDir>

#include <algorithm>
#include <set>

namespace passlens {
namespace {

constexpr std::size_t kMostSourceFiles = 10'000;
/// Deep enough for any run of ".." in a real path to stay inside the mirror.
constexpr std::string_view kMirrorWorkingFolder = "/w/w/w/w/w/w/w/w/w/w/w/w/w/w/w/w";

std::string includedName(std::string_view line) {
    line = trimmed(line);
    if (!line.starts_with('#') || !trimmed(line.substr(1)).starts_with("include"))
        return {};
    const std::size_t open = line.find_first_of("\"<");
    const std::size_t close = line.find_first_of("\">", open + 1);
    return open == std::string_view::npos || close == std::string_view::npos
               ? ""
               : std::string(line.substr(open + 1, close - open - 1));
}

std::string below(const std::string& folder, const std::string& path) {
    return normalPath(path.starts_with('/') ? path : concat(folder, '/', path));
}

} // namespace

std::string findInclude(const std::string& name, const std::string& includer, const std::vector<std::string>& folders) {
    std::vector<std::string> searched{folderOf(includer)};
    searched.insert(searched.end(), folders.begin(), folders.end());
    for (const std::string& folder : searched)
        if (const std::string path = below(folder, normalPath(name)); isFile(path))
            return path;
    return {};
}

std::vector<SourceText> readSourceTree(const std::string& mainPath, const std::vector<std::string>& folders) {
    std::vector<SourceText> files{{mainPath, readSource(mainPath)}};
    std::vector<std::string> searched = folders;
    searched.push_back(folderOf(mainPath));
    std::set<std::string> seen{absolutePath(mainPath)};
    for (std::size_t next = 0; next < files.size() && files.size() < kMostSourceFiles; ++next) {
        const SourceText includer = files[next];
        for (const std::string_view line : splitLines(includer.text)) {
            const std::string name = includedName(line);
            const std::string path = name.empty() ? "" : findInclude(name, includer.path, searched);
            if (!path.empty() && seen.insert(absolutePath(path)).second)
                files.push_back({path, readSource(path)});
        }
    }
    return files;
}

void mirrorSourceTree(const std::vector<SourceText>& files, const std::string& root, DxcArguments& arguments) {
    const auto copyOf = [&root](const std::string& path) {
        return root + below(std::string(kMirrorWorkingFolder), normalPath(path));
    };
    const auto asSeen = [&](const std::string& path) {
        return path.starts_with('/') ? copyOf(path) : normalPath(path);
    };
    std::vector<std::string> folders;
    for (const std::string& folder : arguments.includeFolders)
        folders.push_back(asSeen(folder));
    for (const SourceText& file : files) {
        QDir().mkpath(QString::fromStdString(folderOf(copyOf(file.path))));
        writeFile(copyOf(file.path), file.text);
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
    QDir().mkpath(QString::fromStdString(copyOf(".")));
    QDir::setCurrent(QString::fromStdString(copyOf(".")));
}

SourceLocator::SourceLocator(std::string workingFolder, std::string inputFolder, std::vector<std::string> folders,
                             std::string mirrorRoot)
    : workingFolder_(std::move(workingFolder)), inputFolder_(std::move(inputFolder)), folders_(std::move(folders)),
      mirrorRoot_(std::move(mirrorRoot)) {}

std::vector<std::string> SourceLocator::candidatesFor(const std::string& path, bool embedded) const {
    std::vector<std::string> candidates{below(inputFolder_, path)};
    if (!embedded)
        candidates.push_back(path); // A stray file of that name in the working folder is no evidence of a mismatch.
    for (const std::string& mapping : folders_) {
        if (const std::size_t equals = mapping.find('='); equals != std::string::npos) {
            if (const std::string prefix = normalPath(mapping.substr(0, equals)); path.starts_with(prefix))
                candidates.push_back(concat(mapping.substr(equals + 1), '/', path.substr(prefix.size())));
            continue;
        }
        // The longest tail of the path that exists there.
        candidates.push_back(concat(mapping, '/', path));
        for (std::size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1))
            candidates.push_back(mapping + path.substr(slash));
    }
    return candidates;
}

void SourceLocator::locate(std::vector<SourceFile>& files) {
    for (SourceFile& file : files) {
        if (file.path.starts_with(mirrorRoot_ + '/'))
            file.path.erase(0, mirrorRoot_.size());
        const auto [entry, isNew] = found_.try_emplace(file.path);
        SourceText& disk = entry->second;
        for (const std::string& candidate :
             isNew ? candidatesFor(normalPath(file.path), file.comesFromModule()) : std::vector<std::string>{}) {
            const std::string path = below(workingFolder_, candidate);
            if (!disk.path.empty() || !isFile(path))
                continue;
            try {
                disk = {normalPath(candidate), readSource(path)};
            } catch (const Refusal&) {
                disk = {}; // A file that cannot be read counts as absent.
            }
        }
        if (disk.path.empty())
            continue;
        file.diskPath = disk.path;
        if (file.origin == SourceFile::Origin::Missing) {
            file.text = disk.text;
            file.origin = SourceFile::Origin::Disk;
        } else if (file.origin == SourceFile::Origin::Embedded) {
            file.differsFromDisk = !sameText(file.text, disk.text) && !sameText(decodeText(file.text), disk.text);
        }
    }
}

} // namespace passlens
