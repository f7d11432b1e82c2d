// Users' text into widgets, where it must stay text.
#pragma once

#include <QString>

#include <string_view>

class QLabel;
class QSplitter;
class QTreeView;
class QWidget;

namespace passlens::ui {

inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
/// Tooltips guess whether they are given markup, so they are always given it, escaped.
QString tooltip(const QString& text);
/// For tabs, menus and buttons, where '&' marks a shortcut.
QString withoutMnemonics(QString text);
QLabel* plainLabel(const QString& text = {});
/// A compact, read-only tree or list with the name by which tests and screen readers find it.
QTreeView* makeTree(const QString& name);
void setUpTree(QTreeView& tree, const QString& name);
/// The shares are those that suit a 1366 × 768 screen.
QSplitter* split(const char* name, Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts);

/// For screen readers, and for finding it.
void setName(QWidget& widget, const QString& name);

} // namespace passlens::ui
