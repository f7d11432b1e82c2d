// Source text as numbered lines, and the files that `#line` directives name.
#pragma once

#include "core/model/snapshot.h"

namespace passlens {

/// What a `#line` names for code that has no source line.
inline constexpr std::string_view kGeneratedFile = "<generated>";

/// LF, CRLF and CR each end a line, as they do for the SPIR-V validator. Text that ends with one has an empty last
/// line.
std::vector<std::string_view> splitLines(std::string_view text);
/// Equal apart from line ends, a byte order mark and blank lines at the end.
bool sameText(std::string_view first, std::string_view second);
/// The index of the file with this path, however it is spelt.
Index findOrAddFile(std::vector<SourceFile>& files, std::string_view path);
/// Keeps the first text, and notes a second that differs.
void embedText(SourceFile& file, std::string text);
struct SourceLine {
    std::string path;
    std::uint32_t line = 0;
    bool operator==(const SourceLine&) const = default;
};

/// The text less its `#line` directives, and for each line that is left, what a directive right above it says.
std::pair<std::string, std::vector<SourceLine>> withoutLineDirectives(std::string_view text);
/// Preprocessed text holds several files. Gives each file that a directive names the lines that belong to it.
void rebuildRenumberedFiles(std::vector<SourceFile>& files);

} // namespace passlens
