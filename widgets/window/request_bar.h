// The toolbar: entry point, target, passes and toolchain, and the progress of the job.
#pragma once

#include "core/model/request.h"
#include "core/model/trace.h"

#include <QToolBar>

class QComboBox;

namespace passlens::ui {

class RequestBar : public QToolBar {
    Q_OBJECT

public:
    RequestBar(QAction* open, QAction* options, QMenu* exports);

    /// `info` says what was chosen for the options that `request` leaves open.
    void showRequest(const Request& request, const RunInfo& info);
    void setBusy(bool busy);

Q_SIGNALS:
    void requestEdited(const passlens::Request& request);
    void cancelRequested();
    void failed(const QString& message);

private:
    QComboBox* addChoice(const QString& label, int characters, std::string Request::* option);
    void addMenuButton(QMenu* menu);
    void fillToolchainMenu(QMenu& menu);
    void change(std::string Request::* option, const std::string& value);

    Request request_;
    QComboBox* entry_ = nullptr;
    QComboBox* profile_ = nullptr;
    QComboBox* target_ = nullptr;
    QComboBox* passes_ = nullptr;
    QAction* progress_ = nullptr;
    QAction* cancel_ = nullptr;
};

} // namespace passlens::ui
