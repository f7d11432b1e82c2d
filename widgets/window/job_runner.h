// Runs inspections off the window's thread. Jobs are numbered, and what an outdated one sends is dropped.
#pragma once

#include "core/driver/driver.h"

#include "widgets/common/background.h"

namespace passlens::ui {

class JobRunner : public QObject {
    Q_OBJECT

public:
    /// Abandons the job before.
    void start(const Request& request, std::shared_ptr<const Checkpoint> checkpoint);
    /// Unless it `isAnother` trace, the result arrives as more stages of the open one do. A `UserError` fails it.
    void startWork(const std::function<InspectionResult(const std::stop_token&)>& work, bool isAnother);
    /// The job ends with the stages that it has.
    void cancel() { background_.stop(); }
    [[nodiscard]] bool isBusy() const { return background_.isBusy(); }

Q_SIGNALS:
    /// `isFirst` for a job's first stages.
    void stagesArrived(const std::shared_ptr<const passlens::Inspection>& inspection, bool isFirst);
    void failed(const passlens::Failure& failure);
    void finished();

private:
    void deliver(int job, const std::shared_ptr<const Inspection>& inspection);
    void finish(InspectionResult result);

    int current_ = 0;
    bool delivered_ = false;
    Background background_;
};

} // namespace passlens::ui
