// A shader's files: finding its includes, and copying them to where a compiler can read them.
#pragma once

#include "core/model/snapshot.h"
#include "core/pipeline/dxc_arguments.h"

#include <map>

namespace passlens {

struct SourceText {
    std::string path;
    std::string text;
};

/// The path of an include, searched for beside `includer` and then in `folders`; empty if there is none.
std::string findInclude(const std::string& name, const std::string& includer, const std::vector<std::string>& folders);
/// The main file, then everything that its `#include` lines lead to, whether or not they are compiled.
std::vector<SourceText> readSourceTree(const std::string& mainPath, const std::vector<std::string>& folders);

/// Writes `files` below `root` under their own paths, makes that copy the working folder, and points `arguments` at
/// it. No path can lead outside `root`. Absolute paths appear to the compiler with `root` before them.
void mirrorSourceTree(const std::vector<SourceText>& files, const std::string& root, DxcArguments& arguments);
/// The source as one file, with its includes in their places and its defines at the top. Throws a `Refusal`.
std::string flattened(const DxcArguments& arguments);

/// Gives a module's files their text from disk, where they have none, and notes where the two differ.
class SourceLocator {
public:
    /// `folders` are "FOLDER" or "PREFIX=FOLDER". `mirrorRoot` is taken off the paths that start with it.
    SourceLocator(std::string workingFolder, std::string inputFolder, std::vector<std::string> folders,
                  std::string mirrorRoot);

    void locate(std::vector<SourceFile>& files);

private:
    [[nodiscard]] std::vector<std::string> candidatesFor(const std::string& path, bool embedded) const;

    std::string workingFolder_;
    std::string inputFolder_;
    std::vector<std::string> folders_;
    std::string mirrorRoot_;
    std::map<std::string, SourceText> found_;
};

} // namespace passlens
