// Colours, marks and the code font, for light and dark themes.
#pragma once

#include "core/model/finding.h"

#include <QColor>
#include <QFont>

namespace passlens::ui {

enum class Theme : std::uint8_t { Light, Dark };

void applyTheme(Theme theme);
Theme currentTheme();

QFont codeFont(int zoom);

/// The same for a source line and for its instructions.
QColor lineTint(std::uint32_t line);
QColor mutedText();
QColor goodColour();
QColor severityColour(Severity severity);
/// A shape for each severity, so that colour is never the only signal.
QString severityMark(Severity severity);
/// From green at full coverage to red at none.
QColor coverageColour(double share);
QColor blend(const QColor& base, const QColor& over, double amount);
/// The first colour on a light theme, the second on a dark one.
QColor themed(QRgb light, QRgb dark);

} // namespace passlens::ui
