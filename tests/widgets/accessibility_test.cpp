#include "tests/widgets/window_fixture.h"

#include <QAccessible>
#include <QDialog>
#include <QMenu>
#include <QMenuBar>
#include <QSpinBox>
#include <QTabBar>
#include <QToolButton>

namespace passlens::test {
namespace {

using namespace testing;

/// Parts of another control, which speaks and takes keys for them.
bool isPart(const QWidget* widget) {
    const QWidget* parent = widget->parentWidget();
    return qobject_cast<const QComboBox*>(parent) != nullptr ||
           qobject_cast<const QAbstractSpinBox*>(parent) != nullptr ||
           qobject_cast<const QTabBar*>(parent) != nullptr || qobject_cast<const QLineEdit*>(parent) != nullptr ||
           qobject_cast<const QAbstractItemView*>(parent) != nullptr || widget->objectName().startsWith("qt_") ||
           widget->window()->windowType() == Qt::Popup;
}

std::vector<std::string> faultsIn(const QWidget& top) {
    std::vector<std::string> faults;
    for (QWidget* widget : top.findChildren<QWidget*>()) {
        const bool isControl = widget->inherits("QAbstractButton") || widget->inherits("QComboBox") ||
                               widget->inherits("QLineEdit") || widget->inherits("QAbstractSpinBox") ||
                               widget->inherits("QAbstractScrollArea");
        if (!isControl || isPart(widget))
            continue;
        // A combo box gives its current text as its name, which does not say what it chooses.
        const QString name = widget->inherits("QComboBox")
                                 ? widget->accessibleName()
                                 : QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
        const std::string which =
            concat(widget->metaObject()->className(), " '", (widget->objectName() + '/' + name).toStdString(), "' in ",
                   widget->parent()->metaObject()->className());
        const bool waitsForItsText = widget->isHidden() && widget->inherits("QAbstractButton") && name.isEmpty();
        if (std::ranges::none_of(name, [](QChar each) { return each.isLetter(); }) && !waitsForItsText)
            faults.push_back(which + " has no name");
        const auto* button = qobject_cast<QToolButton*>(widget);
        const bool isInAMenu = button != nullptr && button->defaultAction() != nullptr &&
                               qobject_cast<QMenu*>(button->defaultAction()->parent()) != nullptr;
        if ((widget->focusPolicy() & Qt::TabFocus) == 0 && !isInAMenu)
            faults.push_back(which + " cannot be reached with Tab");
        if (const auto* view = qobject_cast<QAbstractItemView*>(widget); view != nullptr && view->tabKeyNavigation())
            faults.push_back(which + " keeps Tab to itself");
    }
    return faults;
}

TEST_F(Window, EveryControlHasANameAndTakesTheKeyboard) {
    open(dataPath("llvm/bad_clone.ll"));
    press("Ctrl+B");
    window.findChild<QAction*>("Report on many shaders")->trigger();
    ASSERT_EQ(window.findChildren<QDialog*>().size(), 2);
    open(dataPath("hlsl/texture_param.ps.hlsl"));
    EXPECT_THAT(faultsIn(window), IsEmpty());
    for (const char* action : {"Compile options", "Paste a compiler's command line"}) {
        QMetaObject::invokeMethod(
            &window,
            [] {
                EXPECT_THAT(faultsIn(*QApplication::activeModalWidget()), IsEmpty());
                QApplication::activeModalWidget()->close();
            },
            Qt::QueuedConnection);
        window.findChild<QAction*>(action)->trigger();
    }
}

TEST_F(Window, EveryMenuOpensWithItsOwnKey) {
    std::set<QString> keys;
    for (const QAction* menu : window.menuBar()->actions())
        EXPECT_TRUE(keys.insert(QKeySequence::mnemonic(menu->text()).toString()).second) << menu->text().toStdString();
    EXPECT_FALSE(keys.contains({}));
}

} // namespace
} // namespace passlens::test
