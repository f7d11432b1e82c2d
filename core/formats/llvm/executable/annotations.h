// DXC's annotations of types and functions, and the layouts in buffers that follow from them.
#pragma once

#include "core/formats/llvm/executable/ir_types.h"

namespace llvm {
class MDNode;
class Module;
class Value;
} // namespace llvm

namespace passlens::stepper {

enum class Layout : std::uint8_t { Image, Words, Structured, Constants };

/// Of a constant buffer.
inline constexpr std::uint32_t kRowBytes = 16;

inline constexpr std::uint64_t kConstantInterpolation = 1;

/// Of a member or a parameter.
struct FieldAnnotation {
    std::string name;
    std::string semantic;
    std::uint64_t offset = 0;
    bool isSigned = false;
    bool isFlat = false;
    std::uint32_t rows = 0; ///< Of a matrix.
    std::uint32_t columns = 0;
    bool isRowMajor = false;
};

FieldAnnotation fieldAnnotationOf(const llvm::MDNode* annotation);
/// `type` is one of DXIL's component types.
bool isSignedComponent(std::uint64_t type);
std::vector<const llvm::MDNode*> rowsOf(const llvm::Module& module, const char* name);

class Annotations {
public:
    Annotations(const llvm::Module& module, Builder& builder);

    [[nodiscard]] bool describes(const llvm::Type& type) const { return structs_.contains(keyOf(type)); }
    [[nodiscard]] FieldAnnotation memberOf(const llvm::Type& type, unsigned position) const;
    /// The result and then each parameter, as (qualifier, field annotation, semantic indexes).
    [[nodiscard]] const llvm::MDNode* parametersOf(const llvm::Value& function) const;

    /// What a buffer holds for a number of this type: 32 bits for a minimum precision.
    [[nodiscard]] Numeric storedTypeOf(Numeric type) const;
    /// A matrix is an array of its rows, with the strides of its orientation.
    Index shapeOf(const llvm::Type& type, const FieldAnnotation& member, Layout layout);

private:
    /// Its name, which is the same at every stage.
    static std::string_view keyOf(const llvm::Type& type);
    Index shapeOfStruct(const llvm::Type& type, Layout layout);
    [[nodiscard]] std::uint64_t alignmentOf(Index shape) const;

    Builder& builder_;
    bool usesMinPrecision_;
    std::map<std::string_view, const llvm::MDNode*> structs_;
    std::map<const llvm::Value*, const llvm::MDNode*> functions_;
    std::map<std::pair<const llvm::Type*, Layout>, Index> shapes_;
};

} // namespace passlens::stepper
