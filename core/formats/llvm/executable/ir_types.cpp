#include "core/formats/llvm/executable/ir_types.h"

#include "core/model/keywords.h"

#include <llvm/IR/DerivedTypes.h>

namespace passlens::stepper {

Numeric numericOf(const llvm::Type& type) {
    if (type.isPointerTy() || isResource(type))
        return kAddress;
    if ((!type.isIntegerTy() && !type.isHalfTy() && !type.isFloatTy() && !type.isDoubleTy()) ||
        type.getScalarSizeInBits() > 64)
        throw Unsupported("a value of this type");
    return {type.isIntegerTy() ? Numeric::Kind::Unsigned : Numeric::Kind::Float,
            static_cast<std::uint8_t>(type.getScalarSizeInBits())};
}

std::string_view nameOf(const llvm::Type& type) {
    const auto* structure = llvm::dyn_cast<llvm::StructType>(&type);
    if (structure == nullptr || !structure->hasName())
        return {};
    std::string_view name(structure->getName().data(), structure->getName().size());
    for (const std::string_view prefix : {"class.", "struct."})
        name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    return name;
}

std::optional<MatrixType> matrixOf(const llvm::Type& type) {
    const std::string_view name = nameOf(type);
    if (!name.starts_with("matrix.") || type.getStructNumElements() != 1 || !type.getContainedType(0)->isArrayTy())
        return std::nullopt;
    const llvm::Type& rows = *type.getContainedType(0);
    const auto* row = llvm::dyn_cast<llvm::FixedVectorType>(rows.getArrayElementType());
    if (row == nullptr || rows.getArrayNumElements() - 1 >= 4 || row->getNumElements() > 4)
        return std::nullopt;
    const bool isBool = row->getElementType()->isIntegerTy(1);
    return MatrixType{static_cast<std::uint32_t>(rows.getArrayNumElements()), row->getNumElements(),
                      isBool ? llvm::Type::getInt32Ty(type.getContext()) : row->getElementType(), isBool};
}

Terms transposed(const Terms& terms, std::uint32_t rows, std::uint32_t columns) {
    Terms result;
    for (std::size_t column = 0; column < columns; ++column)
        for (std::size_t row = 0; row < rows; ++row)
            result.push_back(terms.at((row * columns) + column));
    return result;
}

bool isResource(const llvm::Type& type) {
    std::string_view name = nameOf(type);
    name = name.substr(0, name.find_first_of("<."));
    for (const std::string_view prefix : {"RW", "RasterizerOrdered", "Append", "Consume", "Feedback"})
        name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    // Only those without a template's arguments could be the user's own, and HLSL reserves their names.
    return contains(nameOf(type), "<")
               ? !contains(nameOf(type), ">::") &&
                     isAmong(name, " Buffer StructuredBuffer ConstantBuffer TextureBuffer Texture1D Texture1DArray "
                                   "Texture2D Texture2DArray Texture2DMS Texture2DMSArray Texture3D TextureCube "
                                   "TextureCubeArray ")
               : isAmong(name, " ByteAddressBuffer SamplerState SamplerComparisonState "
                               "RaytracingAccelerationStructure ");
}

bool holdsAddress(const llvm::Type& type) {
    return type.isPointerTy() || isResource(type) ||
           std::ranges::any_of(type.subtypes(), [](const llvm::Type* part) { return holdsAddress(*part); });
}

bool hasMembers(const llvm::Type& type) {
    return type.isStructTy() && !matrixOf(type) && !isResource(type);
}

std::uint64_t partCountOf(const llvm::Type& type) {
    if (const std::optional<MatrixType> matrix = matrixOf(type))
        return std::uint64_t{matrix->rows} * matrix->columns;
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
        return vector->getNumElements();
    if (type.isArrayTy())
        return type.getArrayNumElements();
    return hasMembers(type) ? type.getStructNumElements() : 0;
}

llvm::Type& partOf(const llvm::Type& type, std::uint64_t index) {
    if (const std::optional<MatrixType> matrix = matrixOf(type))
        return *matrix->scalar;
    if (hasMembers(type) ? index >= type.getStructNumElements() : !type.isArrayTy() && !type.isVectorTy())
        throw Unsupported("an index that is outside its composite");
    return *type.getContainedType(type.isStructTy() ? index : 0);
}

} // namespace passlens::stepper
