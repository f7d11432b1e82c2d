// What the commands of passlens-cli do, once their arguments are parsed.
#pragma once

#include "core/pipeline/request.h"

#include <optional>

namespace passlens {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFindings = 1;
inline constexpr int kExitBadInput = 2;

struct CommandOptions {
    Request request;
    std::vector<std::string> inputs;
    std::string format = "text";
    std::string output;
    std::string pdbOutput;
    std::string failOn = "never";
    std::string stage = "last";
    bool everyFinding = false;
    bool deep = false;
    std::string debugger = "exact";
    std::string values;
    std::optional<std::uint32_t> seed;
};

int runReport(const CommandOptions& options);
int runDump(const CommandOptions& options);
int runStep(const CommandOptions& options);
/// For repair too.
int runConvert(CommandOptions options);

} // namespace passlens
