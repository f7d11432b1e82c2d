#include "core/debugger/values/table_buffer.h"

#include "core/exec/memory.h"
#include "core/support/files.h"

namespace passlens::stepper {
namespace {

/// RenderDoc numbers the members that a module does not name, and the outer elements of an array of arrays.
std::optional<ShapePart> numberedMember(const Shapes& shapes, const ShapePart& part, std::string_view step) {
    const std::vector<ShapeMember>& fields = shapes[part.shape].fields;
    for (std::size_t at = 0; at < fields.size(); ++at)
        if (step == concat("._child", at))
            return memberOf(part, fields[at]);
    if (shapes[part.shape].kind == Shape::Kind::Array && step.starts_with("._"))
        return partAt(shapes, part, concat('[', step.substr(2), ']'));
    return std::nullopt;
}

} // namespace

TableBuffer::TableBuffer(const Table& source, const Runnable& runnable, const Inputs& inputs, InputPart buffer)
    : table(source), shapes(runnable.executable->shapes), object(*buffer.object), whole(std::move(buffer.part)),
      isGlsl(runnable.stage->snapshot.provenance.language == "GLSL"), isSpirv(runnable.stage->snapshot.isSpirv()),
      inputs_(inputs), binding_(std::move(buffer.binding)) {}

std::string TableBuffer::nameOf(const ShapePart& part) const {
    return nameWithin(object, binding_, part.suffix);
}

std::string TableBuffer::nameAt(std::uint64_t offset) const {
    return nameOf({.suffix = leafAt(shapes, whole.shape, offset).value_or(Leaf{}).suffix});
}

ShapePart TableBuffer::asShown(ShapePart part) const {
    while (shapes[part.shape].kind == Shape::Kind::Array && shapes[part.shape].length == 1)
        part = elementOf(shapes, part, 0);
    return part;
}

std::optional<ShapePart> TableBuffer::find(ShapePart from, std::string_view name) const {
    const std::string spelt = concat(name.empty() || name.starts_with('[') ? "" : ".", name);
    for (std::string_view path = spelt; !path.empty();) {
        // An array of arrays is written "grid.[1][2]".
        path.remove_prefix(path.starts_with(".[") ? 1 : 0);
        const std::string_view step = takeStep(path);
        if (!step.starts_with('['))
            from = asShown(from);
        std::optional<ShapePart> next = numberedMember(shapes, from, step);
        next = next ? next : partAt(shapes, from, step);
        if (!next)
            return std::nullopt;
        from = std::move(*next);
    }
    return from;
}

void TableBuffer::refuseName(std::size_t line, const ShapePart& within, std::string_view name) const {
    std::vector<std::string> members;
    for (const ShapeMember& field : shapes[unwrapped(shapes, within).shape].fields)
        members.push_back(field.name);
    table.refuse(line, concat('\'', name, "' is no part of '", nameOf(within), '\'',
                              members.empty() ? ", which has no named members in this module; export it as bytes"
                                              : ", whose members are " + join(members, ", ")));
}

bool TableBuffer::isMatrix(const ShapePart& part) const {
    const Shape& shape = shapes[part.shape];
    return shape.kind == Shape::Kind::Array && shape.length <= 4 && shapes[shape.element].kind == Shape::Kind::Vector &&
           shapes[shape.element].length <= 4;
}

std::vector<std::vector<std::uint64_t>> TableBuffer::rowsOf(std::size_t line, const ShapePart& matrix,
                                                            std::size_t columns, MatrixRows hint) const {
    const Shape& first = shapes[matrix.shape];
    const Shape& second = shapes[first.element];
    if (isGlsl)
        hint = MatrixRows::SecondIndex;
    else if (first.length != second.length)
        hint = columns == second.length ? MatrixRows::FirstIndex : MatrixRows::SecondIndex;
    if (hint == MatrixRows::Unknown)
        table.refuse(line, concat("the table does not say whether it is from Direct3D or from Vulkan, which shows '",
                                  nameOf(matrix), "' transposed; export it unchanged, or as bytes"));
    const Shape& down = hint == MatrixRows::FirstIndex ? first : second;
    const Shape& across = hint == MatrixRows::FirstIndex ? second : first;
    if (columns != across.length)
        table.refuse(line, concat('\'', nameOf(matrix), "' has ", counted(across.length, "column"), ", and the table ",
                                  columns));
    std::vector<std::vector<std::uint64_t>> rows(down.length);
    for (std::uint64_t row = 0; row < down.length; ++row)
        for (std::uint64_t column = 0; column < across.length; ++column)
            rows[row].push_back(matrix.offset + (row * down.stride) + (column * across.stride));
    return rows;
}

void TableBuffer::write(std::span<const TableCell> cells, Numeric type, Radix radix) {
    // No run follows a device address, so its text need not be understood.
    if (type == kAddress)
        return;
    for (const auto& [line, text, offset] : cells) {
        const std::uint64_t end = offset + type.bytes();
        if (end > Memory::kMostBytes)
            table.refuse(line, concat("this lies more than ", Memory::kMostBytes >> 20U, " MB into the buffer"));
        if (text.empty())
            table.refuse(line, concat("the cell for '", nameAt(offset), "' is empty"));
        if (const std::string cause = whyUnreadable(text, type, radix); !cause.empty())
            table.refuse(line, concat('\'', text, "', for '", nameAt(offset), "', ", cause));
        bytes_.resize(std::max<std::size_t>(bytes_.size(), end));
        isWritten_.resize(bytes_.size());
        if (isWritten_[offset])
            table.refuse(line, concat('\'', nameAt(offset), "' is given twice"));
        const std::uint64_t bits = bitsOf(text, type, radix);
        for (std::uint64_t byte = 0; byte < type.bytes(); ++byte) {
            bytes_[offset + byte] = static_cast<char>(bits >> (8 * byte));
            isWritten_[offset + byte] = true;
        }
    }
}

void TableBuffer::requireValues(const ShapePart& part, std::uint64_t end) const {
    const auto require = [&](Numeric type, std::uint64_t offset, auto) {
        if (offset >= end || type == kAddress || (offset < isWritten_.size() && isWritten_[offset]) ||
            inputs_.isSet(nameAt(offset)))
            return;
        table.refuse(table.heading.line, concat("this table has no ", table.listsMembers() ? "row" : "column", " for '",
                                                nameAt(offset), "'; add one, or give that value by name"));
    };
    forEachScalar(shapes, part.shape, require, part.offset);
}

std::string TableBuffer::takeBytes(std::uint64_t end) {
    if (end > Memory::kMostBytes)
        throw UserError(table.path, concat("this table fills more than ", Memory::kMostBytes >> 20U, " MB"));
    bytes_.resize(std::max<std::size_t>(bytes_.size(), end));
    return std::move(bytes_);
}

void requireEnoughBytes(const Shapes& shapes, Index shape, const BufferData& data) {
    const std::optional<ShapePart> array = openArrayOf(shapes, shape);
    const std::uint64_t needed = array ? array->offset : shapes[shape].bytes;
    if (data.bytes.size() < needed)
        throw UserError(data.path, concat("this file gives ", counted(count(data.bytes), "byte"),
                                          ", and the buffer has ", array ? "at least " : "", needed));
}

} // namespace passlens::stepper
