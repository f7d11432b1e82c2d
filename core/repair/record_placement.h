// The fewest new records that give a variable its wanted locations, in the exact reading and in RenderDoc's.
//
// The exact reading follows the path that runs, so what a record says at a stop is a reaching-definitions problem, in
// which each wanted location is a definition too. RenderDoc goes by the order of the module and by scopes, and shares
// one list between all inlined copies, so its reading is followed in one pass over all of them. Wherever either reading
// is not the wanted one, a record goes just ahead of the stop, in the stop's own scope, where it wins in both.
//
// RenderDoc evaluates no expression, and would show the bare operand. A record that has one therefore goes into a
// lexical block without code, which RenderDoc never enters.
#pragma once

#include "core/repair/wanted_locations.h"

namespace passlens::convert {

struct VariableToPlace {
    Index variable = kNone; ///< In the later stage, or past its own for one that is to be imported.
    const Types& types;
    Index type = kNone;
    std::span<const WantedInstance> instances; ///< All that one function has.
};

/// Returns whether any record is only there for RenderDoc.
bool placeRecords(const StageAnalysis& stage, const VariableToPlace& variable, stepper::RecordDecoder& decoder,
                  Sources& sources, RepairPlan& plan);

} // namespace passlens::convert
