// Answers a question about one variable on one line, for `passlens-cli why` and for the window.
#pragma once

#include "core/explain/answer.h"

#include <stop_token>

namespace passlens::explain {

/// Blocks, and throws a `UserError`. A finished module is recompiled if that gives the same code.
Answer answer(const Request& request, const Question& question, const std::stop_token& stop = {});

/// `wraps` breaks its paragraphs to the width of a terminal.
std::string textOf(const Answer& answer, bool wraps = true);
std::string jsonOf(const Answer& answer);

} // namespace passlens::explain
