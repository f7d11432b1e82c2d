// The state of one job in the worker, and the steps that its kinds of input share.
#pragma once

#include "core/formats/spirv/validation.h"
#include "core/frontends/source_mirror.h"
#include "core/inputs/modules/input_kind.h"
#include "core/source/entry_point.h"
#include "core/support/child_process.h"
#include "core/worker/operations/conversion.h"
#include "core/worker/operations/stage_reader.h"

namespace passlens {

/// The stage that stands for passes that could not be shown one by one.
inline constexpr std::string_view kAllDxcPasses = "DXC's passes";

class Run {
public:
    Run(Job job, Channel channel);

    const Request request;
    const Job::Purpose purpose;
    RunInfo info;
    ConversionInput conversionInput{request.conversion}; ///< Kept up only when a conversion is wanted.

    void send(const Message& message) const { channel_(message); }
    [[nodiscard]] std::string scratchPath(std::string_view name) const { return concat(scratchFolder_, '/', name); }
    [[nodiscard]] std::string mirrorRoot() const { return scratchPath("sources"); }
    void remark(std::string text) { info.remarks.push_back(std::move(text)); }

    /// Reads stage 0. The snapshot is valid until a later stage is added.
    const Snapshot& begin(const spirv::Module& module, spirv::ValidationOptions validation);
    /// The same for any format. `parser` reads the stages that are added as text.
    Snapshot& begin(Snapshot input, StageReader::Parser parser = {});
    [[nodiscard]] bool validates() const { return validate_; }
    [[nodiscard]] StageReader& stages() { return *stages_; }
    /// Runs `info.passes` on stage 0 with the built-in optimiser or the named one.
    void optimise(const spirv::Words& words);

    struct Ending {
        Outcome outcome;
        bool printedStages = false;
        std::string unfinishedPass;
        std::string lastWords;
    };
    /// Runs a program that prints its stages.
    Ending follow(const std::string& program, const std::vector<std::string>& arguments);
    /// For a program that did not succeed. Its pass is blamed, unless it was killed from outside.
    void addFailure(const std::string& pass, const Outcome& outcome, const std::string& lastWords);
    /// Adds a failed stage unless all went well.
    void conclude(const Ending& ending);
    /// Sends what is still held back, the stages of any conversion, and `info` in its final form.
    void finish();

private:
    const Channel channel_;
    const std::string scratchFolder_;
    const bool validate_;
    const std::string spirvOpt_;
    const std::string workingFolder_;
    std::unique_ptr<StageReader> stages_;
};

/// Throws a `UserError`, before any stage has been sent, if the input is unusable.
void runJob(Job job, const Channel& channel);
/// Sends an `Executable` for each of the job's modules.
void lowerModules(const Job& job, const Channel& channel);
/// A DXIL container, a PDB, or LLVM IR.
void inspectIr(Run& run, const Input& input);
/// The same by itself, as a stage of a folder is.
Snapshot readIr(Run& run, const Input& input);
/// Each pass that changes the module is a stage.
void runLlvmPasses(Run& run, Program& program, const std::string& pipeline);
/// Shows DXC's DXIL pipeline for this command, which names no output.
void replayDxilPasses(Run& run, std::vector<std::string> command, const EntryPoint& entry);
/// Throws a `UserError` with DXC's errors unless it ended well and wrote `output`.
void requireCompiled(const Run& run, const Outcome& outcome, const EntryPoint& entry, const std::string& output);
void inspectSource(Run& run, DxcArguments arguments);
/// Compiles what `loaded` embeds, with the compiler that made it.
void recompile(Run& run, const Snapshot& loaded);
/// Why `loaded` cannot be recompiled; empty if it can.
std::string whyNotRecompilable(const Snapshot& loaded);
spirv::ValidationOptions validationFor(const DxcArguments& arguments, bool compiledByDxc);

} // namespace passlens
