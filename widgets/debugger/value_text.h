// A debugger's values as the text of a cell.
#pragma once

#include "core/debugger/record_decoder.h"

#include <QString>

namespace passlens::ui {

/// One scalar in full, or several in short.
QString summaryOf(std::span<const stepper::DisplayedValue> scalars);
/// The same, with what any of them rests on that is not modelled.
QString tooltipOf(std::span<const stepper::DisplayedValue> scalars);

} // namespace passlens::ui
