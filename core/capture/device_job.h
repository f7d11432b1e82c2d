// A run's inputs in the form that `passlens-capture` gives to a Vulkan device. core/device/job.h describes it.
#pragma once

#include "core/debugger/watched_run.h"

#include <nlohmann/json_fwd.hpp>

namespace passlens::capture {

/// Gives one colour to each texture that has neither that nor an image.
void makeTexturesPlain(const Executable& executable, stepper::Inputs& inputs);
/// The "stage", and its "group" and "thread" or its "x" and "y".
nlohmann::json invocationOf(const Executable& executable, const stepper::Launch& launch);
/// Writes job.json and the files that it names. Throws a `UserError` for what no device can be given.
void writeDeviceJob(const stepper::Runnable& runnable, const stepper::Inputs& inputs, const std::string& folder);

} // namespace passlens::capture
