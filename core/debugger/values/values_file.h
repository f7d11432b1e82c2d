// Inputs that the user gives: a JSON file of values, and the buffers that RenderDoc exports. All throw a `UserError`.
//
// Reading needs no shader. `placeValues` then holds what was read against one, and must come before any run.
#pragma once

#include "core/debugger/watched_run.h"

namespace passlens::stepper {

Inputs readValues(const std::string& path);
/// The file is a table, the buffer's bytes, or a texture's image.
void readBuffer(Inputs& inputs, const std::string& name, const std::string& path);

/// The files that `readValues` would read these scalars and textures from, by name. The first is values.json.
std::vector<std::pair<std::string, std::string>> valuesFiles(const Inputs& inputs);

/// A name that the shader does not have is a slip that would otherwise go unseen.
void requireKnownNames(const Inputs& inputs, const Executable& executable, const std::string& path);
/// Checks each value against its type and puts each table's cells where they belong, for this stage and all later
/// ones. Names that the shader lacks are left alone, since one file may serve several shaders.
void placeValues(Inputs& inputs, const Runnable& runnable);
/// A pass that strips or changes names would leave seeded values in place of the given ones.
void requireKeptNames(const Inputs& inputs, const Executable& later);

} // namespace passlens::stepper
