#include "widgets/common/text.h"

#include <QHeaderView>
#include <QLabel>
#include <QSplitter>
#include <QTreeView>

namespace passlens::ui {
namespace {

/// A title that does not fit loses whole words.
class WordElidingHeader : public QHeaderView {
public:
    explicit WordElidingHeader(QWidget* parent) : QHeaderView(Qt::Horizontal, parent) {
        setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
        setStretchLastSection(true);
    }

protected:
    void initStyleOptionForIndex(QStyleOptionHeader* option, int section) const override {
        QHeaderView::initStyleOptionForIndex(option, section);
        const int room = sectionSize(section) - style()->pixelMetric(QStyle::PM_HeaderMargin);
        QString& text = option->text;
        while (fontMetrics().horizontalAdvance(text) > room && text.contains(u' '))
            text = text.left(text.lastIndexOf(u' ')) + "…";
    }
};

} // namespace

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
    tree.setHeader(new WordElidingHeader(&tree));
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
