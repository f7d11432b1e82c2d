// What the commands of passlens-cli do, once their arguments are parsed.
#pragma once

#include "core/checks/inspector.h"
#include "core/exec/inputs.h"
#include "core/frontends/toolchain.h"
#include "core/support/output_files.h"

namespace passlens {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFindings = 1;
inline constexpr int kExitBadInput = 2;

struct CommandOptions {
    OutputFiles* outputs = nullptr; ///< Made before the first file is read.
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
    std::vector<std::string> settings; ///< "NAME=VALUE"
    std::uint32_t waveSize = 0;
    std::optional<std::uint32_t> invocation;

    Index jobs = 1;
    std::string shard;
    std::string baseline;
    std::string baselineOutput;
    std::vector<std::string> accepted;
    std::vector<std::string> disabledChecks;

    std::vector<std::pair<std::string, std::string>>
        configurations; ///< "name", "spirv-opt", "dxc" or "target", and its value.
    std::optional<double> mostDrop;
    std::string cache;

    std::string check;
    std::string pass;
    std::string variable;
    std::string line;
    bool anonymize = false;
    int budget = 300;
};

int runEvents(const CommandOptions& options);
int runDump(const CommandOptions& options);
int runStep(const CommandOptions& options);
int runWhy(const CommandOptions& options);
// These are in repair_command.cpp.
/// For the repair of one input too.
int runConvert(CommandOptions options);
int runRepairOfMany(CommandOptions options);
// These are in batch_commands.cpp.
int runReport(const CommandOptions& options);
int runCompare(const CommandOptions& options);
int runReduce(const CommandOptions& options);
/// An empty `id` lists them all.
int runKnownFaults(const std::string& id);
int runToolchain(const std::string& action, const Toolchain& toolchain);

// What the commands share.
void printError(const InputError& error);
/// With --command, the input may be left to the command.
std::vector<std::string> inputsOf(const CommandOptions& options);
/// Prints the error if it fails.
std::optional<Inspection> inspectAloud(const CommandOptions& options);
/// kNone for the last.
Index stageNumberOf(const CommandOptions& options);
Index indexOfStageNumbered(Index number, const Trace& trace);
stepper::Inputs valuesOf(const CommandOptions& options);
/// To -o, or to standard output.
void deliver(const CommandOptions& options, const std::string& text);
/// Whether a build depends on the exit status. It is then 0 only for what was inspected.
bool isGate(const CommandOptions& options);
/// Fails a gate, and says so, unless `gap` is empty.
int statusOfGap(const CommandOptions& options, const std::string& name, const std::string& gap);
bool fails(Severity severity, const std::string& failOn);

} // namespace passlens
