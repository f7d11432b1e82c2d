// The input options that the window and every command share.
#pragma once

#include "core/model/request.h"

namespace CLI {
class App;
}

namespace passlens {

/// Adds all but the input itself.
void addInputOptions(CLI::App& app, Request& request, std::string& toolchain);

void addConversionOptions(CLI::App& app, Conversion& conversion);

} // namespace passlens
