// What the commands of passlens-cli do, once their arguments are parsed.
#pragma once

#include "core/checks/inspector.h"
#include "core/pipeline/toolchain.h"
#include "core/stepper/inputs.h"

namespace passlens {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFindings = 1;
inline constexpr int kExitBadInput = 2;

struct CommandOptions {
    Request request;
    std::string toolchain;
    std::vector<std::string> inputs;
    std::string format = "text";
    std::string output;
    std::string pdbOutput;
    std::string traceOutput;
    std::string failOn;
    std::string stage = "last";
    bool everyFinding = false;

    bool deep = false;
    std::string debugger = "exact";
    std::string values;
    std::optional<std::uint32_t> seed;

    Index jobs = 1;
    std::string shard;
    std::string baseline;
    std::vector<std::string> disabledChecks;

    std::vector<std::pair<std::string, std::string>> rivals; ///< "name", "spirv-opt", "dxc" or "target", and its value.
    std::optional<double> mostDrop;
    std::string cache;

    std::string check;
    std::string pass;
    std::string variable;
    bool anonymize = false;
    int budget = 300;
};

int runDump(const CommandOptions& options);
int runStep(const CommandOptions& options);
/// For repair too.
int runConvert(CommandOptions options);
// These are in batch_commands.cpp.
int runReport(const CommandOptions& options);
int runCompare(const CommandOptions& options);
int runReduce(const CommandOptions& options);
int runToolchain(const std::string& action, const Toolchain& toolchain);

// What the commands share.
void printError(const InputError& error);
/// With --command, the input may be left to the command.
std::vector<std::string> inputsOf(const CommandOptions& options);
/// Adds the files that were read to `read`, and prints the error if it fails.
std::optional<Inspection> inspectAloud(const CommandOptions& options, std::vector<std::string>& read);
/// kNone for the last.
Index stageNumberOf(const CommandOptions& options);
Index stepNumbered(Index number, const Trace& trace);
/// Adds the files that it reads to `read`.
stepper::Inputs valuesOf(const CommandOptions& options, std::vector<std::string>& read);
/// To -o, unless that is one of `read`, or to standard output.
void deliver(const CommandOptions& options, const std::string& text, const std::vector<std::string>& read);
bool fails(Severity severity, const std::string& failOn);

} // namespace passlens
