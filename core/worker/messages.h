// What passes between PassLens and its worker.
#pragma once

#include "core/worker/operations.h"

namespace passlens {

/// These hold for every operation.
struct WorkerOptions {
    std::string workingFolder;
    Limits limits;
    bool validates = true;
    bool checksBlockLayout = true;
    bool previews = false; ///< Someone is waiting, so a large input has a `Preview`.
};

struct WorkerCall {
    WorkerOperation operation;
    WorkerOptions options;
    std::string scratchFolder; ///< Owned by the caller, so that it is removed however the worker ends.
};

struct NewStage {
    Stage stage;
    std::optional<Snapshot> snapshot; ///< Absent when the module is as it was.
};

/// Stage 0, before it has been validated.
struct Preview {
    Snapshot snapshot;
};

struct OptimiserChosen {
    Tool tool;
};

/// From here on, the optimiser cannot refuse its input.
struct PassesStarted {};

struct LogText {
    std::string text;
};

struct Remark {
    std::string text;
};

/// The worker has read or run this file. The path is absolute.
struct FileRead {
    std::string path;
};

using WorkerEvent = std::variant<NewStage, Preview, OptimiserChosen, PassesStarted, LogText, Remark, FileRead>;

/// Sent before anything that might crash, so that the crash can be named.
struct Activity {
    std::string description; ///< "compiling with glslang"
    std::string pass;        ///< Set while a pass runs inside the worker, and is to blame for a crash.
    bool isReading = false;  ///< A module, and so perhaps validating it.
};

/// A `FormatError` on its way to the caller.
struct Unreadable {
    std::string cause;
};

/// Each of the last three ends an operation.
using Message = std::variant<WorkerEvent, Activity, Reply, InputError, Unreadable>;

/// Both open with their length, as a `std::size_t`.
std::string encode(const WorkerCall& call);
std::string encode(const Message& message);
/// Of what follows that length.
WorkerCall decodeCall(std::string_view bytes);
/// Removes a message from the front of `bytes` if all of it is there.
std::optional<Message> takeMessage(std::string_view& bytes);

/// With no length in front.
std::string encode(const Snapshot& snapshot);
Snapshot decodeSnapshot(std::string_view bytes);

} // namespace passlens
