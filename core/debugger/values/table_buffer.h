// A buffer that is being filled from a table: what RenderDoc calls its members, and which of them have a value.
#pragma once

#include "core/debugger/values/table.h"
#include "core/debugger/values/table_numbers.h"
#include "core/debugger/watched_run.h"
#include "core/exec/input_names.h"

namespace passlens::stepper {

/// What a table's "row" of a matrix is. SPIR-V indexes a matrix by column and HLSL by row, so the matrix that a
/// Vulkan capture shows for an HLSL shader is the transpose of the one that a Direct3D capture shows.
enum class MatrixRows : std::uint8_t { FirstIndex, SecondIndex, Unknown };

/// What throws, throws a `UserError`.
class TableBuffer {
public:
    /// The first three must outlive this.
    TableBuffer(const Table& source, const Runnable& runnable, const Inputs& inputs, InputPart buffer);

    const Table& table;
    const Shapes& shapes;
    const Object& object;
    const ShapePart whole;
    const bool isGlsl;
    const bool isSpirv;

    [[nodiscard]] std::string nameOf(const ShapePart& part) const;
    /// The part of `from` that RenderDoc gives this name, such as "lights[2].colour".
    [[nodiscard]] std::optional<ShapePart> find(ShapePart from, std::string_view name) const;
    /// RenderDoc shows an array of one element as that element.
    [[nodiscard]] ShapePart asShown(ShapePart part) const;
    [[noreturn]] void refuseName(std::size_t line, const ShapePart& within, std::string_view name) const;

    /// Or an array of up to four vectors, which a shape does not tell from one.
    [[nodiscard]] bool isMatrix(const ShapePart& part) const;
    /// The offsets of a matrix's scalars, by the table's row and then its column. `hint` is what the table says of
    /// where it is from; it matters only for a square matrix that is not GLSL's.
    [[nodiscard]] std::vector<std::vector<std::uint64_t>> rowsOf(std::size_t line, const ShapePart& matrix,
                                                                 std::size_t columns, MatrixRows hint) const;

    /// No scalar may be written twice.
    void write(std::span<const TableCell> cells, Numeric type, Radix radix);
    /// Throws unless each scalar of `part` ahead of `end` is written, or is given by name.
    void requireValues(const ShapePart& part, std::uint64_t end = UINT64_MAX) const;
    /// The bytes up to `end`, or as far as they were written.
    [[nodiscard]] std::string takeBytes(std::uint64_t end = 0);

private:
    [[nodiscard]] std::string nameAt(std::uint64_t offset) const;

    const Inputs& inputs_;
    std::string binding_;
    std::string bytes_;
    std::vector<bool> isWritten_;
};

/// Throws unless the bytes cover a buffer of this shape, up to its open array.
void requireEnoughBytes(const Shapes& shapes, Index shape, const BufferData& data);

/// Each sets the bytes of `data`, from a table with a row for each member or for each element.
void placeMembers(TableBuffer& buffer, BufferData& data);
void placeElements(TableBuffer& buffer, BufferData& data);

} // namespace passlens::stepper
