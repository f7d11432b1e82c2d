// The rows and cells of a table that RenderDoc exported, or that a spreadsheet saved again.
#pragma once

#include "core/model/basics.h"

#include <optional>

namespace passlens::stepper {

struct TableRow {
    std::size_t line = 0;           ///< The one that it starts on.
    std::vector<std::string> cells; ///< Trimmed. That of a matrix has a line for each of its rows.
    bool followsBlank = false;
};

struct Table {
    std::string path;
    TableRow heading;
    /// Never empty. None has fewer cells than the heading, and only one of elements may have more.
    std::vector<TableRow> rows;

    /// The first column with this heading, which is in lower case.
    [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
    /// A constant buffer has a row for each member. Any other has one for each element.
    [[nodiscard]] bool listsMembers() const;
    /// Throws a `UserError`.
    [[noreturn]] void refuse(std::size_t line, std::string_view cause) const;
    [[noreturn]] void refuseWidth(const TableRow& row) const;
};

/// Whether the text has one of RenderDoc's headings near its top.
bool hasExportHeading(std::string_view text);
/// Throws a `UserError`.
Table parseTable(std::string_view text, const std::string& path);
/// Without the space around each.
std::vector<std::string_view> splitAt(std::string_view text, char separator);

} // namespace passlens::stepper
