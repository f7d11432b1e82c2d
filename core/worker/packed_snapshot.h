// A snapshot in a small part of its memory, for as long as nobody looks at it.
#pragma once

#include "core/model/snapshot.h"

#include <functional>

namespace passlens {

/// The function holds the snapshot compressed, and gives it back.
std::function<Snapshot()> packSnapshot(const Snapshot& snapshot);

} // namespace passlens
