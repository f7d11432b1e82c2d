#include "widgets/window/job_runner.h"

#include "core/deep/deep_checks.h"

namespace passlens::ui {

void JobRunner::start(const Request& request) {
    cancel();
    const int job = ++current_;
    delivered_ = false;
    threads_[job] = std::jthread([this, job, request](const std::stop_token& stop) {
        const auto onProgress = [this, job](Inspection inspection) {
            QMetaObject::invokeMethod(this,
                                      [this, job, shared = std::make_shared<const Inspection>(std::move(inspection))] {
                                          deliver(job, shared);
                                      });
        };
        auto result = std::make_shared<InspectionResult>(inspect(request, stop, onProgress));
        QMetaObject::invokeMethod(this, [this, job, result] { finish(job, result); });
    });
}

void JobRunner::startDeepChecks(std::shared_ptr<const Inspection> inspection, const Request& request,
                                const stepper::Inputs& inputs) {
    cancel();
    const int job = ++current_;
    delivered_ = true;
    threads_[job] =
        std::jthread([this, job, request, inputs, inspection = std::move(inspection)](const std::stop_token& stop) {
            Inspection checked = *inspection;
            deep::runDeepChecks(checked, request, inputs, stop);
            auto result = std::make_shared<InspectionResult>(stop.stop_requested() ? *inspection : checked);
            QMetaObject::invokeMethod(this, [this, job, result] { finish(job, result); });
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
