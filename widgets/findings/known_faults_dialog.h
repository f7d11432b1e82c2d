// The known faults of released compilers, each with a shader that can be opened.
#pragma once

#include <QDialog>

class QTextBrowser;
class QTreeWidget;

namespace passlens {
struct KnownFault;
}

namespace passlens::ui {

class KnownFaultsDialog : public QDialog {
    Q_OBJECT

public:
    explicit KnownFaultsDialog(QWidget* parent);

    /// An empty `id` chooses the first.
    void choose(const QString& id);

Q_SIGNALS:
    void shaderChosen(const passlens::KnownFault& fault);

private:
    [[nodiscard]] const KnownFault* current() const;

    QTreeWidget* list_;
    QTextBrowser* entry_;
};

} // namespace passlens::ui
