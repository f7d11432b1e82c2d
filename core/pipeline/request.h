// What to inspect and how: the input options of the command line and of the window.
#pragma once

#include "core/model/basics.h"

namespace passlens {

inline constexpr std::string_view kNoDxc = "none";

struct Limits {
    std::int32_t secondsPerStep = 60;    ///< For one compile or one pass.
    std::int32_t memoryMegabytes = 8192; ///< Address space of each child process; 0 for no limit.
    bool operator==(const Limits&) const = default;
};

/// An empty string leaves the choice to PassLens.
struct Request {
    std::string input;
    std::string entry;
    std::string profile;
    std::vector<std::string> includeFolders;
    std::vector<std::string> defines;
    std::string target;
    std::string targetEnvironment;
    std::vector<std::string> compilerArguments;
    std::string command;       ///< A DXC command line, or "@file".
    std::string workingFolder; ///< Where relative paths start, if not in the current folder.
    std::string passes;
    std::string spirvOpt;
    std::string dxc;
    std::vector<std::string> sourceFolders; ///< Each "FOLDER" or "PREFIX=FOLDER".
    std::vector<std::string> pdbs;          ///< Files, or folders to search.
    bool recompile = false;
    Limits limits;
    bool operator==(const Request&) const = default;
};

} // namespace passlens
