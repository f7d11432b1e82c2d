// Inputs that the user gives: a JSON file of values, and the buffers that RenderDoc exports. All throw a `Refusal`.
#pragma once

#include "core/stepper/inputs.h"

namespace passlens::deep {

/// Adds the files that it reads to `read`.
stepper::Inputs readValues(const std::string& path, std::vector<std::string>& read);
/// A file that ends in .csv is a table, and any other is the buffer's bytes.
void readBuffer(stepper::Inputs& inputs, const std::string& name, const std::string& path);
/// A name that the shader does not have is a slip that would otherwise go unseen.
void requireKnownNames(const stepper::Inputs& inputs, const Executable& executable, const std::string& path);

} // namespace passlens::deep
