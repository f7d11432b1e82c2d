#include "core/inputs/source_locator.h"

#include "core/source/lines.h"
#include "core/source/source_tree.h"
#include "core/source/syntax_tree.h"
#include "core/support/files.h"

#include <QString>

#include <algorithm>

namespace passlens {
namespace {

/// How well a text fits what a module says is declared in it.
struct Fit {
    Index names = 0;
    Index mentioned = 0;
    Index functions = 0;
    Index definedThere = 0; ///< At the stated line.
};

Fit fitOf(const Snapshot& snapshot, Index file, const std::string& text) {
    const SyntaxTree tree({.files = {{"", std::make_shared<const LexedFile>(text)}}});
    const std::vector<std::string_view> all = identifiersIn(text);
    const std::set words(all.begin(), all.end());
    Fit fit;
    const auto add = [&](const auto& thing) {
        const bool isHere = thing.declared.file == file && !thing.generated && !thing.name.empty();
        fit.names += static_cast<Index>(isHere);
        fit.mentioned += static_cast<Index>(isHere && words.contains(unqualified(thing.name)));
        return isHere;
    };
    std::ranges::for_each(snapshot.variables, add);
    for (const Scope& scope : snapshot.scopes) {
        if (scope.kind != Scope::Kind::Function || !add(scope))
            continue;
        ++fit.functions;
        fit.definedThere += static_cast<Index>(tree.definition(scope.name, {0, scope.declared.line}) != nullptr);
    }
    return fit;
}

/// Source near the module may have been edited since. Anything else must have the module's functions at their lines.
bool belongs(const Fit& fit, bool isSource, bool isNear) {
    if (isSource && isNear)
        return 2 * fit.mentioned >= fit.names;
    return (isSource || isNear) && fit.definedThere > 0 && 2 * fit.definedThere >= fit.functions &&
           2 * fit.mentioned >= fit.names;
}

void addTails(const std::string& folder, const std::string& path, std::vector<std::string>& candidates) {
    candidates.push_back(concat(folder, '/', path));
    for (std::size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1))
        candidates.push_back(folder + path.substr(slash));
}

} // namespace

std::vector<std::string> SourceLocator::candidatesFor(const std::string& path, bool embedded) const {
    std::vector<std::string> candidates{pathBelow(inputFolder, path)};
    if (!embedded)
        candidates.push_back(path); // A stray file of that name in the working folder is no evidence of a mismatch.
    const QString spelt = QString::fromStdString(path);
    const bool isFromWindows = spelt.mid(1, 2) == ":/";
    for (const std::string& mapping : folders) {
        const std::size_t equals = mapping.find('=');
        const QString prefix = QString::fromStdString(normalPath(mapping.substr(0, equals)));
        if (equals == std::string::npos)
            addTails(mapping, path, candidates);
        else if (spelt.startsWith(prefix, isFromWindows ? Qt::CaseInsensitive : Qt::CaseSensitive))
            candidates.push_back(concat(mapping.substr(equals + 1), '/', spelt.mid(prefix.size()).toStdString()));
    }
    // A module from another system was probably copied along with its source.
    if (isFromWindows && !embedded)
        addTails(inputFolder, path, candidates);
    return candidates;
}

SourceLocator::Found SourceLocator::search(const Snapshot& snapshot, Index file,
                                           std::vector<std::string>& dependencies) const {
    const bool embedded = snapshot.files[file].comesFromModule();
    std::vector<std::string> near{workingFolder, pathBelow(workingFolder, inputFolder)};
    for (const std::string& mapping : folders)
        near.push_back(pathBelow(workingFolder, mapping.substr(mapping.find('=') + 1)));
    for (const std::string& candidate : candidatesFor(normalPath(snapshot.files[file].path), embedded)) {
        const std::string path = pathBelow(workingFolder, candidate);
        try {
            std::string text = readSourceVerbatim(path);
            if (std::ranges::count(dependencies, absolutePath(path)) == 0)
                dependencies.push_back(absolutePath(path));
            // The disk's text of an embedded file is only compared, and never shown.
            if (embedded || belongs(fitOf(snapshot, file, text), hasSourceEnding(path), isBelowAny(path, near)))
                return {normalPath(candidate), std::move(text)};
        } catch (const UserError&) {
            continue; // A file that cannot be read counts as absent.
        }
    }
    return {};
}

void SourceLocator::locate(Snapshot& snapshot, std::vector<std::string>& dependencies) {
    for (Index index = 0; index < count(snapshot.files); ++index) {
        SourceFile& file = snapshot.files[index];
        if (!mirrorRoot.empty() && file.path.starts_with(mirrorRoot + '/'))
            file.path.erase(0, mirrorRoot.size());
        // A later stage that has lost the text is judged afresh.
        const auto [entry, isNew] = found_.try_emplace(concat(file.comesFromModule() ? '+' : '-', file.path));
        if (isNew)
            entry->second = search(snapshot, index, dependencies);
        const Found& disk = entry->second;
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
