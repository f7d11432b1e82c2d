// A shader's files in the form that a compiler needs: copied to a scratch folder, or joined into one.
#pragma once

#include "core/frontends/compilation.h"

namespace passlens {

/// Writes the files below `root` under their own paths, makes that copy the working folder, and points the arguments at
/// it. No path can lead outside `root`. Absolute paths appear to the compiler with `root` before them.
void mirrorSourceTree(Compilation& compilation, const std::string& root);
/// The same if a file is UTF-16 or standard input, which a compiler's program may not read.
void mirrorIfUnreadable(Compilation& compilation, const std::string& root);
/// After a mirror, throws a `UserError` if an include could lead to a file of this machine's that is not below
/// `trusted`.
void requireOwnIncludes(const CompilerArguments& arguments, const std::string& module,
                        const std::vector<std::string>& trusted);
/// The source as one file, with its includes in their places and its defines at the top. Throws a `UserError`.
std::string flattened(const CompilerArguments& arguments);

/// Opens each file of a text that holds several.
inline constexpr std::string_view kFileMark = "// File: ";
/// The same with each include as a file of its own, in one folder, after the main file's text.
std::string packed(const CompilerArguments& arguments);

} // namespace passlens
