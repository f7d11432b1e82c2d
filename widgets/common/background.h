// One piece of work at a time off the window's thread. Starting another abandons it.
#pragma once

#include <QObject>

#include <map>
#include <memory>
#include <thread>

namespace passlens::ui {

class Background : public QObject {
public:
    /// `work` takes a `std::stop_token`. `finish` gets its result on this object's thread, unless it was abandoned.
    template <typename Work, typename Finish>
    void run(const Work& work, const Finish& finish) {
        abandon();
        threads_[current_] = std::jthread([this, job = current_, work, finish](const std::stop_token& stop) {
            auto result = std::make_shared<decltype(work(stop))>(work(stop));
            QMetaObject::invokeMethod(this, [this, job, finish, result] {
                threads_.erase(job);
                if (job == current_)
                    finish(std::move(*result));
            });
        });
    }

    void abandon() {
        stop();
        ++current_;
    }

    /// Asks the work to end early, and still takes its result.
    void stop() {
        if (isBusy())
            threads_[current_].request_stop();
    }

    [[nodiscard]] bool isBusy() const { return threads_.contains(current_); }

private:
    int current_ = 0;
    std::map<int, std::jthread> threads_; // Destroying one stops it and waits for it.
};

} // namespace passlens::ui
