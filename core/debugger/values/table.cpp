// RenderDoc's tables are CSV with two departures. A space follows each comma, also ahead of a quote. And up to
// version 1.36 the cell of a matrix has several lines and no quotes, so a line end does not always end a row: a row
// goes on until it has as many cells as the heading, and then takes each further line that has no separator.
#include "core/debugger/values/table.h"

#include "core/exec/inputs.h"
#include "core/model/keywords.h"
#include "core/support/files.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

constexpr std::size_t kMostTitleLines = 10;

/// Reads one line at a time, or several where a cell is in quotes.
class RowReader {
public:
    explicit RowReader(std::string_view text) : rest_(text) {}

    char separator = ',';
    bool endsInQuotes = false;

    [[nodiscard]] bool isDone() const { return rest_.empty(); }

    /// A heading has no numbers, so its commas are never decimal ones.
    TableRow nextAsHeading() {
        const std::string_view line = rest_.substr(0, rest_.find('\n'));
        const std::size_t mark = line.find_first_of(contains(line, ",") ? ";" : ";\t");
        separator = mark == std::string_view::npos ? ',' : line[mark];
        return next();
    }

    TableRow next() {
        TableRow row{++line_, {{}}};
        bool isQuoted = false;
        for (; !rest_.empty() && (isQuoted || rest_.front() != '\n'); rest_.remove_prefix(1)) {
            const char character = rest_.front();
            line_ += character == '\n' ? 1 : 0;
            if (character == separator && !isQuoted) {
                row.cells.emplace_back();
            } else if (character != '"' || !(isQuoted || trimmed(row.cells.back()).empty())) {
                row.cells.back() += character;
            } else {
                // The space keeps what follows a closing quote from joining the number within.
                row.cells.back() += ' ';
                isQuoted = !isQuoted;
            }
        }
        rest_.remove_prefix(rest_.empty() ? 0 : 1);
        endsInQuotes = isQuoted;
        for (std::string& cell : row.cells)
            cell = std::string(trimmed(cell));
        return row;
    }

private:
    std::string_view rest_;
    std::size_t line_ = 0;
};

bool isBlank(const TableRow& row) {
    return std::ranges::all_of(row.cells, &std::string::empty);
}

bool hasNumber(const TableRow& row) {
    return std::ranges::any_of(row.cells, [](const std::string& cell) {
        return cell.find_first_of("0123456789") != std::string::npos && parseNumber(cell, kFloat);
    });
}

/// Leaves `reader` past the heading, if there is one. A title may stand above it, but no values.
std::optional<TableRow> findExportHeading(RowReader& reader) {
    RowReader ahead = reader;
    for (std::size_t line = 0; line < kMostTitleLines && !ahead.isDone(); ++line) {
        const Table table{.heading = ahead.nextAsHeading()};
        if (hasNumber(table.heading))
            break;
        if (table.heading.cells.size() > 1 &&
            (table.column("element") || table.column("vtx") || table.listsMembers())) {
            reader = ahead;
            return table.heading;
        }
    }
    return std::nullopt;
}

void dropEmptyEnd(TableRow& row, std::size_t keep) {
    while (row.cells.size() > keep && row.cells.back().empty())
        row.cells.pop_back();
}

void continueRow(TableRow& row, TableRow line) {
    row.cells.back() += '\n' + line.cells.front();
    std::move(line.cells.begin() + 1, line.cells.end(), std::back_inserter(row.cells));
}

} // namespace

std::optional<std::size_t> Table::column(std::string_view name) const {
    const auto found = std::ranges::find(heading.cells, name, lowered);
    return found == heading.cells.end() ? std::nullopt : std::optional(found - heading.cells.begin());
}

bool Table::listsMembers() const {
    return column("name") && column("value") && !column("element") && !column("vtx");
}

void Table::refuse(std::size_t line, std::string_view cause) const {
    throw UserError(path, concat("line ", line, ": ", cause));
}

void Table::refuseWidth(const TableRow& row) const {
    refuse(row.line, concat("this row does not have the heading's ", counted(count(heading.cells), "cell"),
                            "; a cell is missing, or a comma in one is not in quotes"));
}

bool hasExportHeading(std::string_view text) {
    RowReader reader(text);
    return findExportHeading(reader).has_value();
}

Table parseTable(std::string_view text, const std::string& path) {
    RowReader reader(text);
    Table table{path, findExportHeading(reader).value_or(TableRow{})};
    while (isBlank(table.heading) && !reader.isDone())
        table.heading = reader.nextAsHeading();
    if (hasNumber(table.heading))
        table.refuse(table.heading.line, "a table starts with a heading that names its columns, such as 'Element, "
                                         "pos.x, pos.y'; a file of raw bytes ends in .bin");
    dropEmptyEnd(table.heading, 1);
    const std::size_t width = table.heading.cells.size();
    const bool hasMatrixCells = width > 1 && !table.listsMembers();
    for (bool wasBlank = false; !reader.isDone();) {
        TableRow row = reader.next();
        if (reader.endsInQuotes)
            table.refuse(row.line, "a quote is never closed");
        row.followsBlank = std::exchange(wasBlank, isBlank(row));
        if (wasBlank)
            continue;
        if (hasMatrixCells && !table.rows.empty() && (table.rows.back().cells.size() < width || row.cells.size() == 1))
            continueRow(table.rows.back(), std::move(row));
        else
            table.rows.push_back(std::move(row));
    }
    for (TableRow& row : table.rows) {
        dropEmptyEnd(row, width);
        const bool isJoined =
            std::ranges::any_of(row.cells, [](const std::string& cell) { return contains(cell, "\n"); });
        if (row.cells.size() < width || (row.cells.size() > width && (isJoined || table.listsMembers())))
            table.refuseWidth(row);
    }
    if (table.rows.empty())
        throw UserError(path, "this table has no numbers");
    return table;
}

std::vector<std::string_view> splitAt(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
        end = std::min(text.find(separator, begin), text.size());
        parts.push_back(trimmed(text.substr(begin, end - begin)));
    }
    return parts;
}

} // namespace passlens::stepper
