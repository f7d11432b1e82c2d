#include "app/terminal.h"

#include "core/report/summary.h"
#include "core/support/platform.h"

#include <iostream>

namespace passlens {

void ProgressLine::show(const std::string& text) {
    if (platform::standardErrorIsTerminal() && (std::exchange(isShown_, !text.empty()) || !text.empty()))
        std::cerr << "\r\x1b[K" << text << std::flush;
}

void ProgressLine::show(Index done, Index total) {
    show(total > 1
             ? progressOf(done, total, std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count())
             : "");
}

} // namespace passlens
