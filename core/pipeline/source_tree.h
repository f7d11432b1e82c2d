// A shader's files: finding its includes, and copying them to where a compiler can read them.
#pragma once

#include "core/model/snapshot.h"
#include "core/pipeline/dxc_arguments.h"

namespace passlens {

inline constexpr std::size_t kDeepestIncludes = 200;

struct SourceText {
    std::string path;
    std::string text;           ///< With its own line ends.
    std::string missingInclude; ///< The first that was not found.
};

/// A module may name any file on this machine, and only what looks like source is taken on trust.
bool hasSourceEnding(const std::string& path);
/// The path of an include; empty if there is none. As in DXC and glslang, a name in quotes is looked for beside each
/// of `includers`, from the last to the main file, and then in `folders`. One in angle brackets tries `folders` first.
std::string findInclude(const std::string& name, bool isAngled, const std::vector<std::string>& includers,
                        const std::vector<std::string>& folders);
/// The main file, then everything that its `#include` lines lead to, whether or not they are compiled.
/// Throws a `UserError`.
std::vector<SourceText> readSourceTree(const std::string& mainPath, const std::vector<std::string>& folders);

/// Writes `files` below `root` under their own paths, makes that copy the working folder, and points `arguments` at
/// it. No path can lead outside `root`. Absolute paths appear to the compiler with `root` before them.
void mirrorSourceTree(const std::vector<SourceText>& files, const std::string& root, DxcArguments& arguments);
/// After that, throws a `UserError` if an include could lead to a file of this machine's that is not below `trusted`.
void requireOwnIncludes(const DxcArguments& arguments, const std::string& module,
                        const std::vector<std::string>& trusted);
/// The source as one file, with its includes in their places and its defines at the top. Throws a `UserError`.
std::string flattened(const DxcArguments& arguments);

/// `path` itself, if it is absolute.
std::string pathBelow(const std::string& folder, const std::string& path);

} // namespace passlens
