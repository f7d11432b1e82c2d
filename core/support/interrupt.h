// Ctrl+C and its kin: a tidy stop for the commands that can make one, and no litter from the rest.
#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <stop_token>

namespace passlens {

/// From now on an interrupt runs every `InterruptCleanup`, the newest first, and ends the program with `exitStatus`.
void handleInterrupts(int exitStatus);

/// An interrupt waits until this is released. Hold it from making a thing until its cleanup is registered.
[[nodiscard]] std::unique_lock<std::recursive_mutex> deferInterrupts();

/// What to undo if the program is interrupted while this lives. It runs on another thread.
class InterruptCleanup {
public:
    explicit InterruptCleanup(std::function<void()> undo);
    ~InterruptCleanup();
    InterruptCleanup(const InterruptCleanup&) = delete;
    InterruptCleanup& operator=(const InterruptCleanup&) = delete;

private:
    std::list<std::function<void()>>::iterator entry_;
};

/// While this lives, the first interrupt only requests a stop, and it takes a second to end the program.
class GracefulStop {
public:
    GracefulStop();
    ~GracefulStop();
    GracefulStop(const GracefulStop&) = delete;
    GracefulStop& operator=(const GracefulStop&) = delete;

    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
};

} // namespace passlens
