// A table with a row for each element: "Element, pos.x, pos.y", or a mesh's "VTX, IDX, pos.x, pos.y".
//
// The rows are those of the array that ends the buffer; what stands ahead of it is not in the table. A buffer with no
// such array is one element. Headings may start with a stem: the array's name in GLSL, the name that RenderDoc makes up
// for the array that SPIR-V wraps a structured buffer in, or none in Direct3D. A matrix has a heading for each column,
// and its rows are the lines of the cell. In a buffer that RenderDoc pages, they are further cells instead.
//
// A buffer that is viewed with no format is rows of hexadecimal words, under "data.x" to "data.w": its bytes.
#include "core/debugger/values/table_buffer.h"
#include "core/model/keywords.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

constexpr std::string_view kComponents = "xyzw";
constexpr std::string_view kPastTheEnd = "---";

/// The table's columns for one scalar, vector or matrix.
struct Member {
    ShapePart part;
    /// For each column, its position in the table and its component.
    std::vector<std::pair<std::size_t, std::size_t>> columns;
    /// By row and component. Only a matrix has several rows.
    std::vector<std::vector<std::uint64_t>> offsets;
    std::vector<TableCell> cells;
};

/// "pos" and 1 for "pos.y".
std::pair<std::string_view, std::size_t> splitComponent(std::string_view name) {
    const bool hasOne = name.size() == 1 || (name.size() > 1 && name[name.size() - 2] == '.');
    const std::size_t component = hasOne ? kComponents.find(name.back()) : std::string_view::npos;
    if (component == std::string_view::npos)
        return {name, component};
    return {name.substr(0, name.size() - std::min<std::size_t>(name.size(), 2)), component};
}

std::optional<std::string_view> withoutStem(std::string_view name, std::string_view stem) {
    if (stem.empty())
        return name;
    if (name == stem)
        return "";
    return name.starts_with(concat(stem, '.')) ? std::optional(name.substr(stem.size() + 1)) : std::nullopt;
}

class ElementTable {
public:
    explicit ElementTable(TableBuffer& buffer)
        : buffer_(buffer), table_(buffer.table), shapes_(buffer.shapes), heading_(table_.heading.cells),
          isMesh_(table_.column("vtx") && table_.column("idx")), numbers_(table_.column(isMesh_ ? "idx" : "element")) {
        for (std::size_t column = 0; column < heading_.size(); ++column) {
            if (column == numbers_ || (isMesh_ && column == table_.column("vtx")))
                continue;
            if (heading_[column].empty())
                table_.refuse(table_.heading.line, concat("column ", column + 1, " has no name"));
            columns_.push_back(column);
        }
        if (columns_.empty())
            table_.refuse(table_.heading.line, "this table has no column of values");
        orderRows();
    }

    void place(BufferData& data) {
        const std::optional<std::string> stranger = matchColumns();
        if (placeWords(data, !stranger))
            return;
        if (stranger)
            buffer_.refuseName(table_.heading.line, element_, *stranger);
        // The buffer may end within its last element.
        if (rows_.size() > 1 && std::ranges::count(rows_.back()->cells, kPastTheEnd) > 0)
            rows_.pop_back();
        const std::uint64_t stride = array_ ? shapes_[array_->shape].stride : 0;
        const std::uint64_t length = array_ ? shapes_[array_->shape].length : 1;
        if (length != kOpenLength && rows_.size() != length)
            table_.refuse(rows_[std::min<std::size_t>(length, rows_.size() - 1)]->line,
                          concat('\'', buffer_.nameOf(array_.value_or(buffer_.whole)), "' takes ",
                                 counted(static_cast<std::int64_t>(length), "row"), ", and the table has ",
                                 rows_.size()));
        for (Member& member : members_)
            layOut(member);
        for (std::size_t index = 0; index < rows_.size(); ++index)
            readRow(*rows_[index], index * stride);
        for (const Member& member : members_) {
            const Numeric type = shapes_[member.part.shape].numeric;
            buffer_.write(member.cells, type, radixOf(member.cells, type));
        }
        for (std::size_t index = 0; index < rows_.size(); ++index)
            buffer_.requireValues({element_.shape, element_.offset + (index * stride)});
        data.begin = element_.offset;
        data.bytes = buffer_.takeBytes(element_.offset + (rows_.size() * stride));
    }

private:
    /// Every element from 0 on must be there once. A mesh repeats a vertex for each index that names it.
    void orderRows() {
        std::vector<std::pair<std::uint64_t, const TableRow*>> numbered;
        for (const TableRow& row : table_.rows) {
            const std::string text = numbers_ ? row.cells[*numbers_] : concat(numbered.size());
            if (!numbers_ && row.followsBlank)
                table_.refuse(row.line - 1, "this row is empty, and no Element column says whether it counts");
            if (isMesh_ && text == "--") // A strip restarts.
                continue;
            if (text.empty() || text.size() > 9 || text.find_first_not_of("0123456789") != std::string::npos)
                table_.refuse(row.line, concat('\'', text, "' is not the number of an element"));
            numbered.emplace_back(std::stoul(text), &row);
        }
        std::ranges::stable_sort(numbered, {}, [](const auto& each) { return each.first; });
        for (const auto& [number, row] : numbered) {
            const auto isRepeated = [&, again = row](std::size_t at) {
                return again->cells[at] == rows_.back()->cells[at];
            };
            if (number > rows_.size())
                table_.refuse(row->line, concat("this is element ", number, ", and no row has element ", rows_.size()));
            if (number == rows_.size())
                rows_.push_back(row);
            else if (!isMesh_ || !std::ranges::all_of(columns_, isRepeated))
                table_.refuse(row->line, concat("element ", number, " is also at line ", rows_.back()->line));
        }
        if (rows_.empty())
            table_.refuse(table_.heading.line, "this table has no vertices");
    }

    /// Tries each way of reading the headings. If none fits, returns the first heading that the best one fails at.
    std::optional<std::string> matchColumns() {
        std::optional<ShapePart> array = openArrayOf(shapes_, buffer_.whole.shape);
        const bool isOpen = array.has_value();
        // RenderDoc takes a block's only member for the array, whatever its length.
        const std::vector<ShapeMember>& fields = shapes_[buffer_.whole.shape].fields;
        if (!isOpen && fields.size() == 1 && shapes_[fields.front().shape].kind == Shape::Kind::Array)
            array = memberOf(buffer_.whole, fields.front());

        std::vector<std::pair<std::optional<ShapePart>, std::string>> readings;
        const std::string& first = heading_[columns_.front()];
        if (array && !array->suffix.empty())
            readings.emplace_back(array, array->suffix.substr(1));
        // A lone "x" would otherwise be taken for the component of a vector.
        if (array && (array->suffix.empty() || shapes_[shapes_[array->shape].element].kind == Shape::Kind::Struct))
            readings.emplace_back(array, "");
        if (array && (array->suffix.empty() || first.starts_with("_child")))
            readings.emplace_back(array, first.substr(0, first.find('.')));

        // Only the lines of its cells tell a block with one matrix from one with an array of vectors.
        if (!isOpen)
            readings.emplace(contains(rows_.front()->cells[columns_.front()], "\n") ? readings.begin() : readings.end(),
                             std::nullopt, "");

        std::size_t mostMatched = 0;
        std::optional<ShapePart> best;
        for (const auto& [rows, stem] : readings) {
            array_ = rows;
            stem_ = stem;
            element_ = rows ? elementOf(shapes_, *rows, 0) : buffer_.whole;
            members_.clear();
            std::size_t matched = 0;
            while (matched < columns_.size() && addColumn(columns_[matched]))
                ++matched;
            if (matched == columns_.size())
                return std::nullopt;
            if (!best || matched > mostMatched) {
                mostMatched = matched;
                best = element_;
            }
        }
        element_ = best.value_or(buffer_.whole);
        return heading_[columns_[mostMatched]];
    }

    bool addColumn(std::size_t column) {
        const std::optional<std::string_view> name = withoutStem(heading_[column], stem_);
        if (!name)
            return false;
        const auto shownAs = [&](std::string_view path) {
            const std::optional<ShapePart> part = buffer_.find(element_, path);
            return part ? std::optional(buffer_.asShown(unwrapped(shapes_, *part))) : std::nullopt;
        };
        auto [owner, component] = splitComponent(*name);
        std::optional<ShapePart> part = component == std::string_view::npos ? std::nullopt : shownAs(owner);
        if (!part || (shapes_[part->shape].kind != Shape::Kind::Vector && !buffer_.isMatrix(*part))) {
            part = shownAs(*name);
            component = 0;
            // What has one column has no component in its heading.
            const auto hasOneColumn = [&](const Shape& shape) {
                return shape.kind == Shape::Kind::Scalar || (shape.kind == Shape::Kind::Vector && shape.length == 1);
            };
            if (!part || !hasOneColumn(shapes_[buffer_.isMatrix(*part) ? shapes_[part->shape].element : part->shape]))
                return false;
        } else if (!buffer_.isMatrix(*part) && component >= shapes_[part->shape].length) {
            return false;
        }
        const auto known =
            std::ranges::find(members_, part->suffix, [](const Member& each) { return each.part.suffix; });
        (known == members_.end() ? members_.emplace_back(Member{*part}) : *known)
            .columns.emplace_back(column, component);
        return true;
    }

    /// Whether the table was the buffer's bytes.
    bool placeWords(BufferData& data, bool namesMatch) {
        constexpr std::array<std::string_view, 4> kWords{"data.x", "data.y", "data.z", "data.w"};
        const auto headingOf = [&](std::size_t column) { return std::string_view(heading_[column]); };
        if (isMesh_ || !(std::ranges::equal(columns_, kWords, {}, headingOf) ||
                         (columns_.size() == 1 && headingOf(columns_.front()) == "data")))
            return false;
        std::vector<TableCell> words;
        for (const TableRow* row : rows_) {
            if (row->cells.size() != heading_.size())
                return false;
            for (const std::size_t column : columns_)
                words.push_back({row->line, row->cells[column], 4 * words.size()});
        }
        while (words.size() > 1 && words.back().text == kPastTheEnd)
            words.pop_back();
        const Radix radix = radixOf(words, kUint);
        const Shape& array = shapes_[openArrayOf(shapes_, buffer_.whole.shape).value_or(buffer_.whole).shape];
        const bool isOfWords = element_.offset == 0 && array.kind == Shape::Kind::Array && array.stride == 4 &&
                               shapes_[array.element].kind == Shape::Kind::Scalar && array.numeric == kUint;
        if (namesMatch && radix == Radix::Hexadecimal && element_.offset != 0)
            table_.refuse(table_.heading.line, "'data' may be the member or the whole buffer; export it as bytes");
        // Decimal takes a format, which may be any unless the shader has words too.
        if (radix != Radix::Hexadecimal && !isOfWords)
            return false;
        buffer_.write(words, kUint, radix);
        data.bytes = buffer_.takeBytes();
        requireEnoughBytes(shapes_, buffer_.whole.shape, data);
        return true;
    }

    [[nodiscard]] MatrixRows matrixRows() const {
        // What RenderDoc calls the wrapper that DXC, glslang and Slang make.
        if (isAmong(stem_, " _child0 _data @data __member0 "))
            return MatrixRows::SecondIndex;
        if (!buffer_.isSpirv)
            return MatrixRows::FirstIndex;
        if (!array_)
            return MatrixRows::Unknown;
        if (!array_->suffix.empty())
            return stem_.empty() ? MatrixRows::Unknown : MatrixRows::SecondIndex;
        // In Direct3D, an element that is no struct goes by its type.
        const bool isType =
            stem_.size() > 3 && isAmong(std::string_view(stem_).substr(stem_.size() - 3), " 2x2 3x3 4x4 ");
        return stem_.empty() || isType ? MatrixRows::FirstIndex : MatrixRows::Unknown;
    }

    void layOut(Member& member) const {
        const std::size_t line = table_.heading.line;
        if (buffer_.isMatrix(member.part)) {
            member.offsets = buffer_.rowsOf(line, member.part, member.columns.size(), matrixRows());
        } else {
            const auto add = [&](auto, std::uint64_t offset, auto) { member.offsets.back().push_back(offset); };
            member.offsets.emplace_back();
            forEachScalar(shapes_, member.part.shape, add, member.part.offset);
        }
        for (const auto& [column, component] : member.columns)
            if (component >= member.offsets.front().size())
                table_.refuse(line,
                              concat('\'', buffer_.nameOf(member.part), "' has no column '", heading_[column], '\''));
    }

    void readRow(const TableRow& row, std::uint64_t base) {
        if (row.cells.size() != heading_.size()) {
            readFlatRow(row, base);
            return;
        }
        for (Member& member : members_) {
            for (const auto& [column, component] : member.columns) {
                const std::vector<std::string_view> lines = splitAt(row.cells[column], '\n');
                if (lines.size() != member.offsets.size())
                    table_.refuse(row.line, concat("the cell for '", heading_[column], "' takes ",
                                                   counted(count(member.offsets), "line"), ", and has ", lines.size()));
                for (std::size_t at = 0; at < lines.size(); ++at)
                    member.cells.push_back({row.line, lines[at], base + member.offsets[at][component]});
            }
        }
    }

    /// Each matrix has a cell for each scalar, row after row. That is certain only with the columns as exported.
    void readFlatRow(const TableRow& row, std::uint64_t base) {
        std::size_t next = 1;
        std::size_t nextColumn = 1;
        for (Member& member : members_) {
            for (std::size_t at = 0; at < member.offsets.front().size(); ++at)
                if (at == member.columns.size() || member.columns[at] != std::pair(nextColumn++, at))
                    table_.refuseWidth(row);
            for (const std::vector<std::uint64_t>& offsets : member.offsets) {
                for (const std::uint64_t offset : offsets) {
                    if (next == row.cells.size())
                        table_.refuseWidth(row);
                    member.cells.push_back({row.line, row.cells[next++], base + offset});
                }
            }
        }
        if (next != row.cells.size())
            table_.refuseWidth(row);
    }

    TableBuffer& buffer_;
    const Table& table_;
    const Shapes& shapes_;
    const std::vector<std::string>& heading_;
    const bool isMesh_;
    const std::optional<std::size_t> numbers_; // The column that says which element a row is.
    std::vector<std::size_t> columns_;         // Those with values.
    std::vector<const TableRow*> rows_;        // By element.

    // How the headings are read.
    std::optional<ShapePart> array_;
    ShapePart element_; // The first.
    std::string stem_;
    std::vector<Member> members_;
};

} // namespace

void placeElements(TableBuffer& buffer, BufferData& data) {
    ElementTable(buffer).place(data);
}

} // namespace passlens::stepper
