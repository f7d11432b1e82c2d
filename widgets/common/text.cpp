#include "widgets/common/text.h"

#include <QHeaderView>
#include <QLabel>
#include <QSplitter>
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

void setName(QWidget& widget, const QString& name) {
    widget.setObjectName(name);
    widget.setAccessibleName(name);
}

void setUpTree(QTreeView& tree, const QString& name) {
    constexpr int kIndentation = 11;
    setName(tree, name);
    tree.setUniformRowHeights(true);
    tree.setAllColumnsShowFocus(true);
    tree.setEditTriggers(QAbstractItemView::NoEditTriggers);
    tree.setIndentation(kIndentation);
    tree.header()->setTextElideMode(Qt::ElideRight);
    tree.header()->setMinimumSectionSize(kIndentation * 2);
}

QTreeView* makeTree(const QString& name) {
    auto* tree = new QTreeView;
    setUpTree(*tree, name);
    return tree;
}

QSplitter* split(const char* name, Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts) {
    constexpr int kScale = 100; // Far above any minimum size, so that only the proportions count.
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    QList<int> sizes;
    for (const auto& [widget, share] : parts) {
        splitter->addWidget(widget);
        sizes << share * kScale;
    }
    splitter->setSizes(sizes);
    return splitter;
}

} // namespace passlens::ui
