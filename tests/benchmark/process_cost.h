// What a program costs, with all that it starts. Linux only.
#pragma once

#include <QStringList>

namespace passlens::benchmark {

struct Cost {
    double seconds = 0;
    double cpuSeconds = 0;
    double megabytes = 0; ///< The most that its processes held at one time. Shared pages count for each.
};

/// With its output discarded. A program that stays, as the window does, is ended once its children have.
Cost measure(const QStringList& command, bool stays = false);
/// Of each member by itself, but the highest memory.
Cost medianOf(std::vector<Cost> costs);

} // namespace passlens::benchmark
