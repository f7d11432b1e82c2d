#include "widgets/common/text.h"

#include <QHeaderView>
#include <QLabel>
#include <QTreeView>

namespace passlens::ui {

QString tooltip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString withoutMnemonics(QString text) {
    return text.replace(u'&', QLatin1String("&&"));
}

QLabel* plainLabel(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QTreeView* makeTree(const QString& name) {
    constexpr int kIndentation = 11;
    auto* tree = new QTreeView;
    tree->setObjectName(name);
    tree->setAccessibleName(name);
    tree->setUniformRowHeights(true);
    tree->setAllColumnsShowFocus(true);
    tree->setEditTriggers(QAbstractItemView::NoEditTriggers);
    tree->setIndentation(kIndentation);
    tree->header()->setMinimumSectionSize(kIndentation * 2);
    return tree;
}

} // namespace passlens::ui
