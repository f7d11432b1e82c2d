// The real window, for tests.
#pragma once

#include "tests/support/modules.h"
#include "widgets/source/source_panel.h"
#include "widgets/source/source_view.h"
#include "widgets/window/main_window.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QTableView>
#include <QTest>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTreeView>

namespace passlens::test {

inline constexpr int kPatienceMilliseconds = 60'000;

/// Drives the real window by mouse and keyboard, and reads what its views show.
class Window : public testing::Test {
protected:
    void SetUp() override {
        window.showNormal();
        window.resize(1366, 768);
        window.activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&window));
        for (const QAbstractItemView* view : {tree("Passes"), tree("Findings"), child<QAbstractItemView>("After"),
                                              child<QAbstractItemView>("Variable history")})
            new QAbstractItemModelTester(view->model(), QAbstractItemModelTester::FailureReportingMode::Fatal, &window);
    }

    template <typename Widget>
    Widget* child(const QString& name) {
        auto* widget = window.findChild<Widget*>(name);
        if (widget == nullptr)
            throw std::runtime_error("the window has no " + name.toStdString());
        return widget;
    }

    QAbstractItemView* tree(const QString& name) { return child<QTreeView>(name); }
    std::string label(const QString& name) { return child<QLabel>(name)->text().toStdString(); }
    ui::SourceView* source() { return child<ui::SourcePanel>("Source")->currentView(); }
    std::string sourceLine() { return concat(fileName(source()->path()), ':', source()->selectedLine()); }

    static void waitUntil(const std::function<bool()>& condition) {
        ASSERT_TRUE(QTest::qWaitFor(condition, kPatienceMilliseconds));
    }
    void waitForJob() {
        waitUntil([this] { return !window.isBusy(); });
    }

    void open(const std::string& path) {
        window.openFile(QString::fromStdString(path));
        waitForJob();
    }

    static QModelIndex find(const QAbstractItemView* view, const QString& text, int column = 0, int skip = 0) {
        const QModelIndexList matches =
            view->model()->match(view->model()->index(0, column), Qt::DisplayRole, text, skip + 1,
                                 Qt::MatchContains | Qt::MatchRecursive | Qt::MatchCaseSensitive);
        if (matches.size() <= skip)
            throw std::runtime_error("no row shows " + text.toStdString());
        return matches[skip];
    }

    /// Brings the widget's panel to the front, as a user would have to, and lets every layout settle.
    void reveal(QWidget* widget) {
        for (QWidget* each = widget; each != nullptr; each = each->parentWidget()) {
            if (auto* dock = qobject_cast<QDockWidget*>(each)) {
                if (dock->isHidden() && dock->objectName() == "Instructions panel")
                    press("Ctrl+2");
                dock->show();
                dock->raise();
            }
        }
        constexpr int kDeepestLayout = 8; // Each round asks the next layout up.
        for (int round = 0; round < kDeepestLayout; ++round)
            QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    }

    void clickButton(const QString& name) {
        auto* button = child<QAbstractButton>(name);
        reveal(button);
        ASSERT_TRUE(button->isVisible()) << name.toStdString();
        QTest::mouseClick(button, Qt::LeftButton);
    }

    void click(QAbstractItemView* view, const QModelIndex& index) {
        reveal(view);
        view->scrollTo(index);
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                          view->visualRect(index).intersected(view->viewport()->rect()).center());
    }

    void click(const QString& view, const QString& text, int column = 0, int skip = 0) {
        reveal(child<QAbstractItemView>(view));
        click(child<QAbstractItemView>(view), find(child<QAbstractItemView>(view), text, column, skip));
    }
    void press(const char* keys) { QTest::keySequence(&window, QKeySequence(keys)); }

    static std::string rowText(const QModelIndex& index) {
        QStringList cells;
        for (int column = 0; index.siblingAtColumn(column).isValid(); ++column)
            if (const QString cell = index.siblingAtColumn(column).data().toString().trimmed(); !cell.isEmpty())
                cells << cell;
        return cells.join('|').toStdString();
    }

    std::string currentRow(const QString& view) {
        reveal(child<QAbstractItemView>(view));
        return rowText(child<QAbstractItemView>(view)->currentIndex());
    }

    std::vector<std::string> rows(const QString& view, const QModelIndex& parent = {}) {
        std::vector<std::string> texts;
        reveal(tree(view));
        const QAbstractItemModel* model = tree(view)->model();
        for (int row = 0; row < model->rowCount(parent); ++row) {
            texts.push_back(rowText(model->index(row, 0, parent)));
            std::ranges::move(rows(view, model->index(row, 0, parent)), std::back_inserter(texts));
        }
        return texts;
    }

    ui::MainWindow window;
};

} // namespace passlens::test
