#include "widgets/window/dock.h"

#include "widgets/common/text.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QStyle>
#include <QToolButton>

namespace passlens::ui {

Dock::Dock(const QString& title, QWidget* panel, QWidget* controls, QWidget* parent) : QDockWidget(title, parent) {
    constexpr QSize kIconSize{10, 10};
    setObjectName(title + " panel");
    toggleViewAction()->setObjectName(objectName());
    setWidget(panel);
    auto* bar = new QWidget;
    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins(4, 1, 0, 1);
    layout->setSpacing(2);
    QLabel* label = plainLabel(title);
    connect(this, &QWidget::windowTitleChanged, label, &QLabel::setText);
    layout->addWidget(label);
    layout->addStretch();
    if (controls != nullptr)
        layout->addWidget(controls);
    const auto addButton = [&](QStyle::StandardPixmap icon, const QString& name) {
        auto* button = new QToolButton;
        setName(*button, name);
        button->setToolTip(name);
        button->setIcon(style()->standardIcon(icon));
        button->setIconSize(kIconSize);
        button->setAutoRaise(true);
        layout->addWidget(button);
        return button;
    };
    connect(addButton(QStyle::SP_TitleBarNormalButton, tr("Float or dock %1").arg(title)), &QToolButton::clicked, this,
            [this] { setFloating(!isFloating()); });
    connect(addButton(QStyle::SP_TitleBarCloseButton, tr("Close %1").arg(title)), &QToolButton::clicked, this,
            &QWidget::close);
    setTitleBarWidget(bar);
}

} // namespace passlens::ui
