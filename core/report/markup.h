// Users' text into HTML, Markdown and shell scripts, where it must stay text.
#pragma once

#include "core/model/basics.h"

#include <optional>

namespace passlens {

/// For content and for quoted attributes.
std::string html(std::string_view text);
/// A whole page, with its style. It loads nothing and runs nothing.
std::string htmlPage(std::string_view title, std::string_view body);
/// The cells are HTML.
std::string htmlRow(const std::vector<std::string>& cells, std::string_view attributes = {});
std::string htmlTable(const std::vector<std::string>& headings, std::string_view rows);
/// A percentage on a bar of its length.
std::string htmlShare(const std::optional<double>& share);

/// On one line, for a paragraph or a table's cell.
std::string markdown(std::string_view text);
std::string markdownBlock(std::string_view text, std::string_view language = {});

/// One word for a POSIX shell.
std::string shellWord(std::string_view word);

} // namespace passlens
