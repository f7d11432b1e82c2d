// Works out the entry point and the shader stage when the user has not given them.
#pragma once

#include "core/source/source_tree.h"

namespace passlens {

struct EntryPoint {
    std::string name;
    std::string profile;
    std::vector<std::string> candidates; ///< The functions that look like entry points.
    bool isGlsl = false;
};

/// `files` starts with the main file. Throws a `UserError` that asks for -E or -T where the source is ambiguous.
EntryPoint chooseEntryPoint(const std::vector<SourceText>& files, const std::string& entry, const std::string& profile);
/// The entry points of a file that holds several shaders, and would be refused for that. Empty for any other.
std::vector<std::string> separateEntryPoints(const std::vector<SourceText>& files);
/// Whether the source only serves the files that include it.
bool hasNoEntryPoint(const std::vector<SourceText>& files);
/// The message for an entry point that the compiler did not find.
std::string missingEntryMessage(const EntryPoint& entry);

} // namespace passlens
