// How long the real window takes to show things, painting included.
#pragma once

#include "core/model/request.h"

namespace passlens::benchmark {

/// Seconds from opening to the first instructions on screen.
double secondsToFirstScreen(const Request& request);
/// Prints the costs of loading, selecting and scrolling.
void measureWindow(const Request& request);

} // namespace passlens::benchmark
