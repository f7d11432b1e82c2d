// What DXC means by LLVM's types.
#pragma once

#include "core/exec/builder.h"

namespace llvm {
class Type;
} // namespace llvm

namespace passlens::stepper {

/// Throws `Unsupported` for what is no number or pointer.
Numeric numericOf(const llvm::Type& type);

/// Its value is a flat run of scalars, in whichever order the operations on it say.
struct MatrixType {
    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    llvm::Type* scalar = nullptr;
    bool isBool = false; ///< Its scalars count as the 32 bits that they have in memory.
};

std::optional<MatrixType> matrixOf(const llvm::Type& type);
/// The scalars of a matrix, from row-major into column-major order.
Terms transposed(const Terms& terms, std::uint32_t rows, std::uint32_t columns);

/// The members, elements or components of a type, with a matrix as its scalars. Resources and scalars have none.
std::uint64_t partCountOf(const llvm::Type& type);
llvm::Type& partOf(const llvm::Type& type, std::uint64_t index);
/// A struct of the source's, as opposed to a matrix or a resource.
bool hasMembers(const llvm::Type& type);

/// Empty unless it is a named struct. "Texture2D<float>", without its "class.".
std::string_view nameOf(const llvm::Type& type);
/// A texture, buffer, sampler or acceleration structure. Its value is the resource's address, as a handle's is.
bool isResource(const llvm::Type& type);
bool holdsAddress(const llvm::Type& type);

} // namespace passlens::stepper
