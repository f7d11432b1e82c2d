#include "core/support/interrupt.h"

#include "core/support/platform.h"

#include <cstdio>
#include <cstdlib>

namespace passlens {
namespace {

struct Handlers {
    std::recursive_mutex mutex;
    std::list<std::function<void()>> cleanups;
    std::stop_source* graceful = nullptr;
};

Handlers& handlers() {
    static auto& all = *new Handlers; // Never destroyed, since a signal may come while the program ends.
    return all;
}

} // namespace

void handleInterrupts(int exitStatus) {
    platform::onInterrupt([exitStatus] {
        const auto lock = deferInterrupts();
        if (handlers().graceful != nullptr && handlers().graceful->request_stop())
            return;
        for (const std::function<void()>& undo : handlers().cleanups)
            undo();
        std::fputs("passlens: interrupted\n", stderr);
        std::_Exit(exitStatus);
    });
}

std::unique_lock<std::recursive_mutex> deferInterrupts() {
    return std::unique_lock(handlers().mutex);
}

InterruptCleanup::InterruptCleanup(std::function<void()> undo) {
    const auto lock = deferInterrupts();
    entry_ = handlers().cleanups.insert(handlers().cleanups.begin(), std::move(undo));
}

InterruptCleanup::~InterruptCleanup() {
    const auto lock = deferInterrupts();
    handlers().cleanups.erase(entry_);
}

GracefulStop::GracefulStop() {
    const auto lock = deferInterrupts();
    handlers().graceful = &source_;
}

GracefulStop::~GracefulStop() {
    const auto lock = deferInterrupts();
    handlers().graceful = nullptr;
}

} // namespace passlens
