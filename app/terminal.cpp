#include "app/terminal.h"

#include "core/pipeline/platform.h"
#include "core/report/summary.h"

#include <atomic>
#include <csignal>
#include <iostream>

namespace passlens {
namespace {

std::atomic<bool> interrupted;

void onSignal(int signal) {
    interrupted = true;
    std::signal(signal, SIG_DFL);
}

} // namespace

Interrupt::Interrupt()
    : watcher_([this](const std::stop_token& done) {
          constexpr std::chrono::milliseconds kPoll{10};
          while (!done.stop_requested() && !interrupted)
              std::this_thread::sleep_for(kPoll);
          source_.request_stop();
      }) {
    for (const int signal : {SIGINT, SIGTERM})
        std::signal(signal, onSignal);
}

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
