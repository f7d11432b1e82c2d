// Finds the source files that a module names. A module may name anything, so a file must show that it belongs.
#pragma once

#include "core/model/snapshot.h"

#include <map>

namespace passlens {

/// Gives a module's files their text from disk, where they have none, and notes where the two differ.
class SourceLocator {
public:
    std::string workingFolder; ///< Absolute. The other folders may lead from it.
    std::string inputFolder;
    std::vector<std::string> folders; ///< Each "FOLDER" or "PREFIX=FOLDER".
    std::string mirrorRoot;           ///< Is taken off the paths that start with it.

    /// Adds the files that it reads to `dependencies`.
    void locate(Snapshot& snapshot, std::vector<std::string>& dependencies);

private:
    struct Found {
        std::string path;
        std::string text;
    };

    [[nodiscard]] std::vector<std::string> candidatesFor(const std::string& path, bool embedded) const;
    [[nodiscard]] Found search(const Snapshot& snapshot, Index file, std::vector<std::string>& dependencies) const;

    std::map<std::string, Found> found_;
};

} // namespace passlens
