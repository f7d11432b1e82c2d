// Finds the source files that a module names. A module may name anything, so a file must show that it belongs.
#pragma once

#include "core/model/snapshot.h"

#include <map>

namespace passlens {

/// Gives a module's files their text from disk, where they have none, and notes where the two differ.
class SourceLocator {
public:
    /// `folders` are "FOLDER" or "PREFIX=FOLDER". `mirrorRoot` is taken off the paths that start with it.
    SourceLocator(std::string workingFolder, std::string inputFolder, std::vector<std::string> folders,
                  std::string mirrorRoot);

    void locate(Snapshot& snapshot);

private:
    struct Found {
        std::string path;
        std::string text;
    };

    [[nodiscard]] std::vector<std::string> candidatesFor(const std::string& path, bool embedded) const;
    [[nodiscard]] Found search(const Snapshot& snapshot, Index file) const;

    std::string workingFolder_;
    std::string inputFolder_;
    std::vector<std::string> folders_;
    std::string mirrorRoot_;
    std::map<std::string, Found> found_;
};

} // namespace passlens
