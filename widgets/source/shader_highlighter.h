// Syntax colours for HLSL and GLSL.
#pragma once

#include <QSyntaxHighlighter>

namespace passlens::ui {

class ShaderHighlighter : public QSyntaxHighlighter {
    Q_OBJECT

public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override;
};

} // namespace passlens::ui
