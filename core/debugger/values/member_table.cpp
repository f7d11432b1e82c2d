// A table with a row for each member: "Name,Value,Byte Offset,Type".
//
// RenderDoc writes its tree of variables flat, with neither prefixes nor indents. A struct, an array or a matrix has a
// row with no value, and the rows of its parts follow. Elements and matrix rows repeat their parent's name, as in
// "lights[1]" and "mvp.row2", but a struct's members do not. So the structs that are open form a stack, and a row
// belongs to the innermost one that has such a member and has not had it yet.
#include "core/debugger/values/table_buffer.h"
#include "core/model/keywords.h"

#include <algorithm>
#include <map>
#include <set>

namespace passlens::stepper {
namespace {

class MemberTable {
public:
    explicit MemberTable(TableBuffer& buffer)
        : buffer_(buffer), table_(buffer.table), shapes_(buffer.shapes), open_{{buffer.whole}} {
        // DXIL wraps a `ConstantBuffer` in a cbuffer of its name, and only a Direct3D capture has a row for that.
        const std::vector<ShapeMember>& fields = shapes_[buffer.whole.shape].fields;
        if (fields.size() == 1 && fields.front().name == buffer.object.name)
            open_.push_back({memberOf(buffer.whole, fields.front())});
    }

    void place(BufferData& data) {
        for (const TableRow& row : table_.rows)
            read(row);
        // Hexadecimal takes a format that the user wrote, and then digits alone may be that too.
        const bool hasHexadecimal = std::ranges::any_of(
            members_, [](const Member& each) { return radixOf(each.cells, each.type) == Radix::Hexadecimal; });
        const std::uint64_t end =
            openArrayOf(shapes_, buffer_.whole.shape).value_or(ShapePart{.offset = UINT64_MAX}).offset;
        for (const auto& [type, cells] : members_) {
            if (cells.front().offset >= end)
                table_.refuse(cells.front().line, "an open array takes a table with a row for each element");
            const Radix radix = radixOf(cells, type);
            buffer_.write(cells, type,
                          radix == Radix::DecimalOrHexadecimal && !hasHexadecimal ? Radix::Decimal : radix);
        }
        buffer_.requireValues(buffer_.whole, end);
        data.bytes = buffer_.takeBytes();
        data.hasLength = false;
    }

private:
    struct Scope {
        ShapePart part;
        std::optional<std::uint64_t> statedOffset;
        std::uint64_t offsetInParent = 0;
    };

    struct Member {
        Numeric type;
        std::vector<TableCell> cells;
    };

    [[nodiscard]] std::string_view cell(const TableRow& row, std::string_view heading) const {
        const std::optional<std::size_t> column = table_.column(heading);
        return column ? std::string_view(row.cells[*column]) : std::string_view();
    }

    [[nodiscard]] std::optional<std::uint64_t> statedOffsetOf(const TableRow& row) const {
        const std::optional<Number> offset = parseNumber(cell(row, "byte offset"), kUint);
        return offset ? std::optional(offset->bits) : std::nullopt;
    }

    void read(const TableRow& row) {
        std::string_view name = cell(row, "name");
        const std::string_view value = cell(row, "value");
        if (name.empty() && cell(row, "type") == "Padding")
            return;
        if (name.empty())
            table_.refuse(row.line, "this row has no name");
        if (contains(cell(row, "byte offset"), "bits"))
            table_.refuse(row.line, concat('\'', name, "' is a bit field; export the buffer as bytes"));
        if (&row == table_.rows.data() && name == buffer_.object.name && value.empty() &&
            !buffer_.find(buffer_.whole, name))
            return;

        const std::string_view owner = name.substr(0, name.rfind(".row"));
        for (std::uint32_t index = 0; index < 4; ++index)
            if (name.substr(owner.size()) == concat(".row", index))
                if (const std::optional<ShapePart> matrix = findMatrix(owner)) {
                    readMatrixRow(row, *matrix, index);
                    return;
                }

        const ShapePart named = enter(row, name);
        const ShapePart part = buffer_.asShown(named);
        const Shape& shape = shapes_[part.shape];
        if (shape.kind == Shape::Kind::Scalar || shape.kind == Shape::Kind::Vector) {
            std::vector<std::uint64_t> offsets;
            const auto add = [&](auto, std::uint64_t offset, auto) { offsets.push_back(offset); };
            forEachScalar(shapes_, part.shape, add, part.offset);
            addValues(row, part, offsets);
        } else if (!value.empty()) {
            table_.refuse(row.line, concat('\'', name, "' has parts in the shader, and each needs a row of its own"));
        } else if (buffer_.isMatrix(part) && !cell(row, "type").ends_with(']')) {
            types_[part.suffix] = lowered(cell(row, "type"));
        } else if (shape.kind == Shape::Kind::Struct ||
                   (!name.ends_with(']') && !shapes_[open_.back().part.shape].fields.empty())) {
            open_.push_back({part, statedOffsetOf(row), part.offset - open_.back().part.offset});
        }
    }

    [[nodiscard]] std::optional<ShapePart> findMatrix(std::string_view name) const {
        for (const Scope& scope : std::views::reverse(open_))
            if (const auto part = buffer_.find(scope.part, name); part && buffer_.isMatrix(buffer_.asShown(*part)))
                return buffer_.asShown(*part);
        return std::nullopt;
    }

    /// Finds the row's part, and closes the structs that it lies outside of.
    ShapePart enter(const TableRow& row, std::string_view name) {
        std::vector<std::pair<std::size_t, ShapePart>> candidates;
        std::optional<ShapePart> repeated;
        for (std::size_t depth = open_.size(); depth-- > 0;) {
            const std::optional<ShapePart> part = buffer_.find(open_[depth].part, name);
            if (part && seen_.contains(part->suffix))
                repeated = part;
            else if (part)
                candidates.emplace_back(depth, *part);
        }
        if (candidates.empty() && repeated)
            table_.refuse(row.line, concat('\'', buffer_.nameOf(*repeated), "' is given twice"));
        if (candidates.empty())
            buffer_.refuseName(row.line, buffer_.whole, name);
        const auto& [depth, part] = candidates.front();
        if (candidates.size() > 1 && !agreesWithOffset(row, open_[depth], part))
            table_.refuse(row.line, concat('\'', name, "' stands where '", buffer_.nameOf(part),
                                           "' would, but has another offset; keep the rows in RenderDoc's order"));
        open_.resize(depth + 1);
        seen_.insert(part.suffix);
        return part;
    }

    /// Layouts differ between APIs, so offsets are used only to catch rows of one name that have changed places.
    [[nodiscard]] bool agreesWithOffset(const TableRow& row, const Scope& scope, const ShapePart& part) const {
        const std::optional<std::uint64_t> stated = statedOffsetOf(row);
        if (!stated || !scope.statedOffset)
            return true;
        // For a struct within a struct, RenderDoc leaves out the outer one's offset.
        const std::uint64_t base = *stated - (part.offset - scope.part.offset);
        return base == *scope.statedOffset || base == scope.offsetInParent;
    }

    void readMatrixRow(const TableRow& row, const ShapePart& matrix, std::uint32_t index) {
        // The type says along which of the table's directions memory runs, and the shape along which index.
        const Shape& shape = shapes_[matrix.shape];
        const bool isFirstDense = shape.stride < shapes_[shape.element].stride;
        const std::string& type = types_[matrix.suffix];
        MatrixRows hint = buffer_.isSpirv ? MatrixRows::Unknown : MatrixRows::FirstIndex;
        if (contains(type, "_major"))
            hint = contains(type, "column_major") == isFirstDense ? MatrixRows::FirstIndex : MatrixRows::SecondIndex;
        const auto rows = buffer_.rowsOf(row.line, matrix, splitAt(cell(row, "value"), ',').size(), hint);
        if (index >= rows.size())
            table_.refuse(row.line, concat('\'', buffer_.nameOf(matrix), "' has only ", counted(count(rows), "row")));
        addValues(row, matrix, rows[index]);
    }

    void addValues(const TableRow& row, const ShapePart& part, const std::vector<std::uint64_t>& offsets) {
        const Numeric type = shapes_[part.shape].numeric;
        const std::string_view value = cell(row, "value");
        const std::vector<std::string_view> texts = splitAt(value, ',');
        // RenderDoc puts a space after each comma, and a point in each float.
        const bool isTight = splitAt(value, ' ').size() < texts.size();
        const auto hasPoint = [](std::string_view text) { return contains(text, "."); };
        if (type.kind == Numeric::Kind::Float && isTight && !std::ranges::all_of(texts, hasPoint))
            table_.refuse(row.line, concat('\'', value, "', for '", buffer_.nameOf(part),
                                           "', may have decimal commas; write points, and ', ' between components"));
        if (texts.size() != offsets.size() || offsets.empty())
            table_.refuse(row.line, concat('\'', buffer_.nameOf(part), "' takes ", counted(count(offsets), "number"),
                                           ", and this row has ", value.empty() ? 0 : texts.size()));
        Member& member = members_.emplace_back(Member{type});
        for (std::size_t at = 0; at < texts.size(); ++at)
            member.cells.push_back({row.line, texts[at], offsets[at]});
    }

    TableBuffer& buffer_;
    const Table& table_;
    const Shapes& shapes_;
    std::vector<Scope> open_;
    std::set<std::string> seen_;
    std::map<std::string, std::string> types_; // Of matrices, as the table gives them.
    std::vector<Member> members_;
};

} // namespace

void placeMembers(TableBuffer& buffer, BufferData& data) {
    MemberTable(buffer).place(data);
}

} // namespace passlens::stepper
