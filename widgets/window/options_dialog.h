// The compile options that do not fit in the toolbar.
#pragma once

#include "core/model/request.h"

#include <optional>

class QWidget;

namespace passlens::ui {

/// Nothing if the user cancels.
std::optional<Request> editOptions(Request request, QWidget* parent);
/// Asks for a DXC command line and the folder that it runs in, and makes a request of it.
std::optional<Request> askForCommand(const Request& request, QWidget* parent);

} // namespace passlens::ui
