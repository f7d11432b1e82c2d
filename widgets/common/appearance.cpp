#include "widgets/common/appearance.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>

#include <algorithm>

namespace passlens::ui {

void applyTheme(Theme theme) {
    const bool dark = theme == Theme::Dark;
    QApplication::setStyle("Fusion");
    QPalette palette(QColor(dark ? 0x33373e : 0xf1f2f4), QColor(dark ? 0x2b2e34 : 0xf1f2f4));
    const auto set = [&](std::initializer_list<QPalette::ColorRole> roles, QRgb light, QRgb onDark) {
        for (const QPalette::ColorRole role : roles)
            palette.setColor(role, QColor(dark ? onDark : light));
    };
    set({QPalette::Base, QPalette::ToolTipBase}, 0xffffff, 0x1e2025);
    set({QPalette::AlternateBase}, 0xf4f5f7, 0x26292f);
    set({QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}, 0x1c1e21, 0xe2e4e8);
    set({QPalette::PlaceholderText}, 0x686e78, 0x9299a5);
    set({QPalette::Highlight}, 0x2f6fce, 0x3566b0);
    set({QPalette::HighlightedText}, 0xffffff, 0xffffff);
    set({QPalette::Link}, 0x1a5fc4, 0x7db1ff);
    for (const QPalette::ColorRole role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText})
        palette.setColor(QPalette::Disabled, role, QColor(dark ? 0x737983 : 0x9aa0a8));
    palette.setColor(QPalette::Disabled, QPalette::Base, palette.window().color());
    QApplication::setPalette(palette);
}

Theme currentTheme() {
    return QApplication::palette().base().color().lightnessF() < 0.5 ? Theme::Dark : Theme::Light;
}

QColor themed(QRgb light, QRgb dark) {
    return {currentTheme() == Theme::Dark ? dark : light};
}

QFont codeFont(int zoom) {
    constexpr int kSmallest = 5;
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setStyleHint(QFont::Monospace);
    font.setPointSize(std::max(kSmallest, QApplication::font().pointSize() + zoom));
    return font;
}

QColor blend(const QColor& base, const QColor& over, double amount) {
    const auto part = [amount](int from, int to) { return static_cast<int>(from + ((to - from) * amount)); };
    return {part(base.red(), over.red()), part(base.green(), over.green()), part(base.blue(), over.blue())};
}

QColor lineTint(std::uint32_t line) {
    constexpr std::uint32_t kGoldenAngle = 137; // Keeps neighbouring lines far apart in hue.
    const QColor hue = QColor::fromHsv(static_cast<int>(line * kGoldenAngle % 360), 200, 230);
    return blend(QApplication::palette().base().color(), hue, 0.13);
}

QColor mutedText() {
    return QApplication::palette().placeholderText().color();
}

QColor goodColour() {
    return themed(0x1e7d3c, 0x62c983);
}

QColor severityColour(Severity severity) {
    if (severity == Severity::Error)
        return themed(0xc62828, 0xff7b72);
    return severity == Severity::Warning ? themed(0xa86500, 0xf0b548) : themed(0x4a6fa5, 0x8fb4ea);
}

QString severityMark(Severity severity) {
    if (severity == Severity::Error)
        return QStringLiteral("✖");
    return severity == Severity::Warning ? QStringLiteral("▲") : QStringLiteral("◇");
}

QColor coverageColour(double share) {
    const QColor hue = QColor::fromHsv(static_cast<int>(std::clamp(share * share, 0.0, 1.0) * 130), 190, 215);
    return blend(QApplication::palette().base().color(), hue, 0.42);
}

} // namespace passlens::ui
