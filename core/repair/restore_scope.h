// Gives records and code back their scopes, lines and inlined-at chains.
#pragma once

#include "core/model/edit.h"
#include "core/repair/record_history.h"

#include <set>

namespace passlens::convert {

/// For the last stage of `history`. A record whose home is not certain is left alone, as are the `settled` ones.
void planScopeRestoration(const RecordHistory& history, const std::set<Index>& settled, RepairPlan& repairs);

} // namespace passlens::convert
