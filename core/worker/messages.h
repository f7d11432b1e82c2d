// What PassLens asks of its worker, and what the worker answers.
#pragma once

#include "core/model/executable.h"
#include "core/model/request.h"
#include "core/model/trace.h"

#include <variant>

namespace passlens {

struct Job {
    Request request;
    std::string scratchFolder; ///< Owned by the caller, so that it is removed however the worker ends.
    bool validate = true;
    enum class Purpose : std::uint8_t {
        Trace,
        Watch,      ///< The same for someone who is waiting, so a large module has a `Preview`.
        Strip,      ///< The passes are given stage 0 without its debug info.
        Finish,     ///< Only the last stage matters.
        Flatten,    ///< The source with its includes and defines, as a `GeneratedFile`, and no compile.
        Preprocess, ///< The same after the compiler's own preprocessor.
    };
    Purpose purpose = Purpose::Trace;
    /// In place of a request: LLVM text to make into an `Executable` each, and the last stage of its pipeline.
    std::vector<std::string> modulesToLower;
    std::string finishedModule;
    std::string standardInput; ///< If the request's input is "-".
};

struct StageMessage {
    Stage::Kind kind = Stage::Kind::Pass;
    std::string pass;
    bool hasSnapshot = false; ///< False when the module is as it was.
    Snapshot snapshot;
    std::string failure;
    std::string failureOutput;
    std::string subject;
    bool isRealResult = false; ///< The compiler's own result after a replay; a stage only if the replay differs.
    Stage::Work work = Stage::Work::External;
    Edits edits;
};

/// The module that a recompile should reproduce.
struct LoadedModule {
    Snapshot snapshot;
};

/// Stage 0, before it has been validated.
struct Preview {
    Snapshot snapshot;
};

struct LogText {
    std::string text;
};

/// Sent before each step that might crash, so that the crash can be named.
struct Activity {
    std::string description; ///< "compiling with glslang"
    std::string pass;        ///< Set while a pass runs inside the worker, and is to blame for a crash.
    bool isReading = false;  ///< A module, and so perhaps validating it.
};

inline Activity reading(std::string_view what) {
    return {concat("reading ", what), {}, true};
}

/// What was found when a saved trace was made. It follows that trace's stages.
struct SavedResults {
    std::string text;
};

/// The worker has read or run this file. The path is absolute.
struct FileRead {
    std::string path;
};

struct Finished {};

using Message = std::variant<RunInfo, StageMessage, LoadedModule, LogText, Activity, InputError, GeneratedFile,
                             Executable, SavedResults, Preview, FileRead, Finished>;

std::string encode(const Job& job);
Job decodeJob(std::string_view bytes);
std::string encode(const Message& message);
/// Removes a message from the front of `bytes` if all of it is there.
std::optional<Message> takeMessage(std::string_view& bytes);

} // namespace passlens
