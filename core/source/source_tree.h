// A shader's files: the main one, and all that it includes.
#pragma once

#include "core/model/snapshot.h"

namespace passlens {

inline constexpr std::size_t kDeepestIncludes = 200;

class LexedFile;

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
/// The files that Slang's `import`, `__include` and `implementing` in a text may stand for, as `findInclude` takes
/// them.
std::vector<std::string> importsIn(const LexedFile& file);
/// The main file, then everything that its `#include` lines and imports lead to, whether or not they are compiled.
/// Throws a `UserError`.
std::vector<SourceText> readSourceTree(const std::string& mainPath, const std::vector<std::string>& folders);

/// Shaders that were written on Windows spell their includes in any case. Empty if nothing has this path.
std::string spellingOnDisk(const std::string& path);
/// `path` itself, if it is absolute.
std::string pathBelow(const std::string& folder, const std::string& path);

} // namespace passlens
