#include "widgets/window/job_runner.h"

namespace passlens::ui {

void JobRunner::start(const Request& request) {
    const auto onProgress = [this, job = current_ + 1](Inspection inspection) {
        QMetaObject::invokeMethod(
            this,
            [this, job, shared = std::make_shared<const Inspection>(std::move(inspection))] { deliver(job, shared); });
    };
    startWork([request, onProgress](const std::stop_token& stop) { return inspect(request, stop, onProgress); }, true);
}

void JobRunner::startWork(std::function<InspectionResult(const std::stop_token&)> work, bool isAnother) {
    cancel();
    const int job = ++current_;
    delivered_ = !isAnother;
    threads_[job] = std::jthread([this, job, work = std::move(work)](const std::stop_token& stop) {
        QMetaObject::invokeMethod(
            this, [this, job, result = std::make_shared<InspectionResult>(work(stop))] { finish(job, result); });
    });
}

void JobRunner::cancel() {
    if (isBusy())
        threads_[current_].request_stop();
}

void JobRunner::deliver(int job, const std::shared_ptr<const Inspection>& inspection) {
    if (job == current_)
        Q_EMIT stagesArrived(inspection, !std::exchange(delivered_, true));
}

void JobRunner::finish(int job, const std::shared_ptr<InspectionResult>& result) {
    threads_.erase(job);
    if (job != current_)
        return;
    if (const auto* inspection = std::get_if<Inspection>(result.get()))
        deliver(job, std::shared_ptr<const Inspection>(result, inspection));
    else
        Q_EMIT failed(std::get<Failure>(*result));
    Q_EMIT finished();
}

} // namespace passlens::ui
