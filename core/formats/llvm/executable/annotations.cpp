#include "core/formats/llvm/executable/annotations.h"

#include "core/formats/dxil/tuples.h"

#include <llvm/IR/Module.h>

namespace passlens::stepper {
namespace {

using dxil::forEachTag;
using dxil::nodeAt;
using dxil::numberAt;
using Kind = Shape::Kind;

/// A matrix of one register is laid out as a vector, so an array of vectors is then an array of matrices.
bool isMatrix(const llvm::Type& type, std::uint32_t registers) {
    return type.isStructTy() || (registers > 1 && type.isArrayTy() && type.getArrayElementType()->isVectorTy());
}

} // namespace

bool isSignedComponent(std::uint64_t type) {
    return type == 2 || type == 4 || type == 6;
}

std::vector<const llvm::MDNode*> rowsOf(const llvm::Module& module, const char* name) {
    const llvm::NamedMDNode* list = module.getNamedMetadata(name);
    return list == nullptr ? std::vector<const llvm::MDNode*>{}
                           : std::vector<const llvm::MDNode*>(list->op_begin(), list->op_end());
}

// Without -enable-16bit-types, DXC's data layout gives a half four bytes.
Annotations::Annotations(const llvm::Module& module, Builder& builder)
    : builder_(builder),
      usesMinPrecision_(module.getDataLayout().getTypeAllocSize(llvm::Type::getHalfTy(module.getContext())) == 4) {
    for (const llvm::MDNode* list : rowsOf(module, "dx.typeAnnotations")) {
        for (unsigned at = 1; dxil::valueAt(list, at) != nullptr; at += 2) {
            const llvm::Value& subject = *dxil::valueAt(list, at);
            if (numberAt(list, 0) == 0)
                structs_[keyOf(*subject.getType())] = nodeAt(list, at + 1);
            else
                functions_[&subject] = nodeAt(list, at + 1);
        }
    }
}

std::string_view Annotations::keyOf(const llvm::Type& type) {
    return nameOf(type).empty() ? "" : type.getStructName();
}

FieldAnnotation Annotations::memberOf(const llvm::Type& type, unsigned position) const {
    // A pass that rewrites a struct numbers the new one.
    const std::string_view key = keyOf(type);
    const auto found = structs_.find(structs_.contains(key) ? key : key.substr(0, key.find_last_not_of("0123456789")));
    return fieldAnnotationOf(found == structs_.end() ? nullptr : nodeAt(found->second, position + 1));
}

const llvm::MDNode* Annotations::parametersOf(const llvm::Value& function) const {
    const auto found = functions_.find(&function);
    return found == functions_.end() ? nullptr : found->second;
}

Numeric Annotations::storedTypeOf(Numeric type) const {
    return usesMinPrecision_ && type.bits == 16 ? Numeric{type.kind, 32} : type;
}

FieldAnnotation fieldAnnotationOf(const llvm::MDNode* annotation) {
    FieldAnnotation member;
    forEachTag(annotation, [&](std::uint64_t tag, unsigned at) {
        if (tag == 2) {
            member.rows = numberAt(nodeAt(annotation, at), 0);
            member.columns = numberAt(nodeAt(annotation, at), 1);
            member.isRowMajor = numberAt(nodeAt(annotation, at), 2) == 1;
        } else if (tag == 3) {
            member.offset = numberAt(annotation, at);
        } else if (tag == 4) {
            member.semantic = dxil::stringAt(annotation, at);
        } else if (tag == 5) {
            member.isFlat = numberAt(annotation, at) == kConstantInterpolation;
        } else if (tag == 6) {
            member.name = dxil::stringAt(annotation, at);
        } else if (tag == 7) {
            member.isSigned = isSignedComponent(numberAt(annotation, at));
        }
    });
    return member;
}

std::uint64_t Annotations::alignmentOf(Index shape) const {
    const Shape& whole = builder_.shape(shape);
    std::uint64_t alignment = whole.element == kNone ? 1 : alignmentOf(whole.element);
    for (const ShapeMember& field : whole.fields)
        alignment = std::max(alignment, alignmentOf(field.shape));
    return whole.kind == Kind::Scalar ? whole.bytes : alignment;
}

Index Annotations::shapeOf(const llvm::Type& type, const FieldAnnotation& member, Layout layout) {
    const auto strideOf = [&](std::uint64_t bytes, Index shape) {
        return llvm::alignTo(bytes, layout == Layout::Constants ? kRowBytes : alignmentOf(shape));
    };
    if (const std::optional<MatrixType> matrix = member.rows == 0 ? matrixOf(type) : std::nullopt)
        return shapeOf(type, {.rows = matrix->rows, .columns = matrix->columns}, layout);
    if (member.rows != 0 && isMatrix(type, member.isRowMajor ? member.rows : member.columns)) {
        const llvm::Type* inner = &type;
        while (inner->getNumContainedTypes() > 0)
            inner = inner->getContainedType(0);
        const Index scalar = shapeOf(*inner, member, layout);
        const std::uint64_t bytes = builder_.shape(scalar).bytes;
        const std::uint64_t major = strideOf(bytes * (member.isRowMajor ? member.columns : member.rows), scalar);
        return builder_.sequenceShape(
            Kind::Array,
            builder_.sequenceShape(Kind::Vector, scalar, member.columns, member.isRowMajor ? bytes : major),
            member.rows, member.isRowMajor ? major : bytes);
    }
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
        return builder_.sequenceShape(Kind::Vector, shapeOf(*vector->getElementType(), member, layout),
                                      vector->getNumElements());
    if (type.isArrayTy()) {
        const Index element = shapeOf(*type.getArrayElementType(), member, layout);
        return builder_.sequenceShape(Kind::Array, element, type.getArrayNumElements(),
                                      strideOf(builder_.shape(element).bytes, element));
    }
    if (type.isStructTy())
        return shapeOfStruct(type, layout);
    const Numeric numeric = type.isIntegerTy(1) ? kUint : storedTypeOf(numericOf(type));
    return builder_.scalarShape({member.isSigned ? Numeric::Kind::Signed : numeric.kind, numeric.bits});
}

/// Annotations give offsets for constant buffers alone. A structured buffer is laid out as in C.
Index Annotations::shapeOfStruct(const llvm::Type& type, Layout layout) {
    if (const auto known = shapes_.find({&type, layout}); known != shapes_.end())
        return known->second;
    std::vector<ShapeMember> fields;
    std::uint64_t end = 0;
    for (unsigned at = 0; at < type.getStructNumElements(); ++at) {
        const FieldAnnotation member = memberOf(type, at);
        const Index shape = shapeOf(*type.getStructElementType(at), member, layout);
        const std::uint64_t offset =
            layout == Layout::Constants ? member.offset : llvm::alignTo(end, alignmentOf(shape));
        fields.push_back(
            {member.name.empty() ? concat("member", at) : member.name, static_cast<std::uint32_t>(offset), shape});
        end = offset + llvm::alignTo(builder_.shape(shape).bytes, alignmentOf(shape));
    }
    return shapes_[{&type, layout}] = builder_.structShape(std::move(fields));
}

} // namespace passlens::stepper
