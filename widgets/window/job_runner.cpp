#include "widgets/window/job_runner.h"

#include "core/support/files.h"

namespace passlens::ui {

void JobRunner::start(const Request& request, std::shared_ptr<const Checkpoint> checkpoint) {
    const auto onProgress = [this, job = current_ + 1](Inspection inspection) {
        QMetaObject::invokeMethod(
            this,
            [this, job, shared = std::make_shared<const Inspection>(std::move(inspection))] { deliver(job, shared); });
    };
    startWork([request, onProgress, from = std::move(checkpoint)](
                  const std::stop_token& stop) { return inspect(request, stop, onProgress, from.get()); },
              true);
}

void JobRunner::startWork(const std::function<InspectionResult(const std::stop_token&)>& work, bool isAnother) {
    ++current_;
    delivered_ = !isAnother;
    const auto guardedWork = [work](const std::stop_token& stop) -> InspectionResult {
        try {
            return work(stop);
        } catch (const UserError& userError) {
            return Failure{userError.error, {}};
        }
    };
    background_.run(guardedWork, [this](InspectionResult result) { finish(std::move(result)); });
}

void JobRunner::deliver(int job, const std::shared_ptr<const Inspection>& inspection) {
    if (job == current_)
        Q_EMIT stagesArrived(inspection, !std::exchange(delivered_, true));
}

void JobRunner::finish(InspectionResult result) {
    if (auto* inspection = std::get_if<Inspection>(&result))
        deliver(current_, std::make_shared<const Inspection>(std::move(*inspection)));
    else
        Q_EMIT failed(std::get<Failure>(result));
    Q_EMIT finished();
}

} // namespace passlens::ui
