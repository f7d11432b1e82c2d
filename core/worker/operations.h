// What the worker can be asked to do. Each operation stands alone, and has the `Result` that it names.
#pragma once

#include "core/frontends/compilation.h"
#include "core/inputs/input.h"
#include "core/model/executable.h"
#include "core/model/trace.h"
#include "core/support/child_process.h"

#include <variant>

namespace passlens {

using SharedSnapshot = std::shared_ptr<const Snapshot>;

/// The result of an operation whose stages, which come as events, are all that it gives.
struct Done {};

/// How a run of passes ended. Its stages have come as events.
struct PassesEnded {
    Outcome outcome; ///< Its output is what was said after the last stage.
    bool printedStages = true;
    std::string unfinishedPass;
    bool endedInsideModule = false;
};

/// Checks the request's options, and reads its input or the source that its command names.
struct OpenInput {
    struct Result {
        Input input;
        std::string command; ///< The request's, or the input if that is a response file.
        CompilerArguments arguments;
        std::string passes; ///< Those that the command runs, unless they are the compiler's own.
    };
    Request request;
    std::string standardInput;
};

/// Reads an input that is one module.
struct LoadModule {
    struct Result {
        Snapshot snapshot;
        Locals locals = Locals::Present;
        std::string whyNoLocals;
        std::string aboutPdb;
        std::string whyNotRecompilable;
    };
    Input input;
    std::string targetEnvironment;
    bool findsPdb = false;
    std::vector<std::string> pdbs;
};

struct ReadModule {
    using Result = Snapshot;
    Module module;
};

/// Gives every stage of a saved `--print-all` log.
struct ReadPassLog {
    using Result = PassesEnded;
    Input input;
    std::string targetEnvironment;
};

/// Finds the includes, the entry point and the front end.
struct ResolveSource {
    using Result = Compilation;
    Request request;
    CompilerArguments arguments;
    SharedSnapshot embedding; ///< A module whose source and arguments take the place of the request's.
};

/// The source as one file, with its includes and defines in it.
struct ExpandSource {
    using Result = std::string;
    enum class Form : std::uint8_t {
        Flattened,
        Preprocessed, ///< By the compiler: no macro, condition or comment is left, but `#line` is.
        Packed,       ///< Each include stays a file of its own, behind a `kFileMark`.
    };
    Compilation compilation;
    Form form = Form::Flattened;
};

struct Compile {
    using Result = Snapshot;
    Compilation compilation;
    bool runsPasses = false; ///< The compiler's own, unwatched.
};

struct RunCompilersPasses {
    using Result = PassesEnded;
    Compilation compilation;
    Module frontEndOutput;
};

/// SPIRV-Tools' passes or LLVM's, as suits the module.
struct RunPasses {
    using Result = PassesEnded;
    Module module;
    std::string passes;
    std::vector<std::string> without;
    std::string spirvOpt;
    std::string targetEnvironment;
    bool stripsFirst = false;
    bool givesOnlyResult = false;
};

struct Lower {
    using Result = Executable;
    SharedSnapshot snapshot;
    Module described; ///< For DXIL, the stage with the metadata: DXC writes it only at the start and at the end.
    std::string entry;
};

/// Its result is no stage yet, since it may be only a trial.
struct Repair {
    struct Result {
        Snapshot snapshot;
        Edits edits; ///< The plan's, and those that only the format needs.
    };
    SharedSnapshot snapshot;
    RepairPlan plan;
    Module earlier; ///< What the plan's new variables are copied from.
};

struct EditModule {
    using Result = Done;
    enum class Kind : std::uint8_t {
        Strip,
        KeepLinesOnly,
        ToNonSemantic,
        EmbedSource,
        RemoveSource,
        DropAddressSpaces
    };
    SharedSnapshot snapshot;
    Kind kind = Kind::Strip;
    std::vector<SourceFile> files; ///< To embed.
};

struct CrossCompile {
    using Result = std::string;
    SharedSnapshot snapshot;
    std::string language;
    std::string entry;
};

struct WriteBitcode {
    using Result = std::string;
    Module module;
};

struct WriteDxil {
    using Result = GeneratedFile;
    SharedSnapshot snapshot;
    Conversion conversion;
    std::vector<SourceFile> files; ///< To embed.
};

/// The LLVM pipeline without which the SPIR-V back end fails on this module; empty if it needs none.
struct FindPassesBeforeBackEnd {
    using Result = std::string;
    Module module;
};

struct RunSpirvBackEnd {
    using Result = Done;
    Module module;
    Conversion conversion;
    std::vector<SourceFile> files; ///< To embed.
    std::string targetEnvironment;
};

/// Runs resources/renderdoc/ask_renderdoc.py in the user's RenderDoc. The job and the answer are JSON.
struct AskRenderDoc {
    struct Result {
        std::string answer; ///< Empty if there is no RenderDoc, or it did not get that far.
        Outcome outcome;
    };
    std::string program; ///< Empty to search for one.
    std::string job;
};

/// Runs `passlens-capture` on a folder that has its job.
struct MakeCapture {
    using Result = Outcome;
    std::string folder;
};

using WorkerOperation =
    std::variant<OpenInput, LoadModule, ReadModule, ReadPassLog, ResolveSource, ExpandSource, Compile,
                 RunCompilersPasses, RunPasses, Lower, Repair, EditModule, CrossCompile, WriteBitcode, WriteDxil,
                 FindPassesBeforeBackEnd, RunSpirvBackEnd, AskRenderDoc, MakeCapture>;
using Reply = std::variant<Done, PassesEnded, OpenInput::Result, LoadModule::Result, Snapshot, Compilation, Executable,
                           Repair::Result, GeneratedFile, AskRenderDoc::Result, Outcome, std::string>;

} // namespace passlens
