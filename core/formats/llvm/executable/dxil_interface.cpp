#include "core/formats/llvm/executable/dxil_interface.h"

#include "core/exec/input_names.h"
#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/pointees.h"
#include "core/formats/llvm/values.h"

#include <llvm/IR/Module.h>

namespace passlens::stepper {
namespace {

using dxil::nodeAt;
using dxil::numberAt;
using Kind = Shape::Kind;
using Layout = DxilInterface::Layout;

constexpr std::uint64_t kRowBytes = 16;

/// Calls `visit(tag, position)` for a list of tags and values.
template <typename Visit>
void forEachTag(const llvm::MDNode* list, const Visit& visit) {
    for (unsigned at = 0; list != nullptr && at + 1 < list->getNumOperands(); at += 2)
        visit(numberAt(list, at), at + 1);
}

bool isSignedComponent(std::uint64_t type) {
    return type == 2 || type == 4 || type == 6;
}

Layout layoutOf(std::uint64_t resourceKind) {
    if (resourceKind == 11)
        return Layout::Words;
    if (resourceKind == 12)
        return Layout::Structured;
    return resourceKind == 13 ? Layout::Constants : Layout::Image;
}

const llvm::Type* typeOfSymbol(const llvm::MDNode& row) {
    const llvm::Type* type = ir::typedConstantOf(row.getOperand(1).get()).pointee;
    if (const auto* global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(dxil::valueAt(&row, 1)))
        type = global->getValueType();
    while (type != nullptr && type->isArrayTy())
        type = type->getArrayElementType();
    return type != nullptr && type->isStructTy() && type->getStructNumElements() > 0 ? type : nullptr;
}

/// A matrix of one register is laid out as a vector, so an array of vectors is then an array of matrices.
bool isMatrix(const llvm::Type& type, std::uint32_t registers) {
    return type.isStructTy() || (registers > 1 && type.isArrayTy() && type.getArrayElementType()->isVectorTy());
}

} // namespace

Numeric numericOf(const llvm::Type& type) {
    if (type.isPointerTy())
        return kAddress;
    if ((!type.isIntegerTy() && !type.isHalfTy() && !type.isFloatTy() && !type.isDoubleTy()) ||
        type.getScalarSizeInBits() > 64)
        throw Unsupported("a value of this type");
    return {type.isIntegerTy() ? Numeric::Kind::Unsigned : Numeric::Kind::Float,
            static_cast<std::uint8_t>(type.getScalarSizeInBits())};
}

// Without -enable-16bit-types, DXC's data layout gives a half four bytes.
DxilInterface::DxilInterface(const llvm::Module& module, std::string_view entry, Builder& builder)
    : builder_(builder),
      usesMinPrecision_(module.getDataLayout().getTypeAllocSize(llvm::Type::getHalfTy(module.getContext())) == 4) {
    const auto listOf = [&module](const char* name) {
        const llvm::NamedMDNode* list = module.getNamedMetadata(name);
        return list == nullptr ? std::vector<const llvm::MDNode*>{}
                               : std::vector<const llvm::MDNode*>(list->op_begin(), list->op_end());
    };
    for (const llvm::MDNode* list : listOf("dx.typeAnnotations"))
        for (unsigned at = 1; numberAt(list, 0) == 0 && dxil::valueAt(list, at) != nullptr; at += 2)
            annotations_[dxil::valueAt(list, at)->getType()] = nodeAt(list, at + 1);
    std::vector<const llvm::MDNode*> entries = listOf("dx.entryPoints");
    // A library's first row is about the library itself.
    std::erase_if(entries, [](const llvm::MDNode* each) { return dxil::valueAt(each, 0) == nullptr; });
    const auto named = std::ranges::find_if(entries, [entry](const llvm::MDNode* each) {
        return dxil::stringAt(each, 1) == entry || ir::plainName(dxil::stringAt(each, 1)) == entry;
    });
    if (!entries.empty())
        readEntryPoint(named == entries.end() ? *entries.front() : **named);
    for (const llvm::MDNode* classes : listOf("dx.resources"))
        for (unsigned resourceClass = 0; resourceClass < 4; ++resourceClass)
            for (unsigned at = 0; nodeAt(nodeAt(classes, resourceClass), at) != nullptr; ++at)
                if (const llvm::MDNode* row = nodeAt(nodeAt(classes, resourceClass), at); row->getNumOperands() > 6)
                    addResource(*row, resourceClass);
}

/// An entry point is (function, name, signatures, resources, tags).
void DxilInterface::readEntryPoint(const llvm::MDNode& entry) {
    constexpr std::uint64_t kNumThreadsTag = 4;
    constexpr std::uint64_t kMeshStateTag = 9;
    constexpr std::uint64_t kAmplificationStateTag = 10;
    entryName = dxil::valueAt(&entry, 0)->getName();
    signatures_ = nodeAt(&entry, 2);
    const llvm::MDNode* tags = nodeAt(&entry, 4);
    forEachTag(tags, [&](std::uint64_t tag, unsigned at) {
        const llvm::MDNode* size = tag == kNumThreadsTag ? nodeAt(tags, at) : nullptr;
        if (tag == kMeshStateTag || tag == kAmplificationStateTag)
            size = nodeAt(nodeAt(tags, at), 0);
        for (unsigned axis = 0; size != nullptr && axis < 3; ++axis)
            builder_.out.groupSize.at(axis) = builder_.constant(kUint, numberAt(size, axis)).place;
    });
}

Numeric DxilInterface::storedTypeOf(Numeric type) const {
    return usesMinPrecision_ && type.bits == 16 ? Numeric{type.kind, 32} : type;
}

/// A row is (id, symbol, name, space, first register, registers, kind or size, ..., tags).
void DxilInterface::addResource(const llvm::MDNode& row, std::uint64_t resourceClass) {
    Resource resource{dxil::stringAt(&row, 2),
                      resourceClass < 2 ? layoutOf(numberAt(&row, 6)) : Layout::Image,
                      resourceClass,
                      numberAt(&row, 0),
                      numberAt(&row, 3),
                      numberAt(&row, 4),
                      static_cast<std::uint32_t>(numberAt(&row, 5))};
    if (resource.name.empty())
        resource.name = concat("tubs"[resourceClass], resource.firstRegister);
    const llvm::MDNode* tags = nodeAt(&row, row.getNumOperands() - 1);
    forEachTag(tags, [&](std::uint64_t tag, unsigned at) {
        resource.stride = tag == 1 ? numberAt(tags, at) : resource.stride;
    });
    const llvm::Type* type = typeOfSymbol(row);
    Index shape = builder_.scalarShape(kAddress);
    if (resourceClass == 2) {
        resource.layout = Layout::Constants;
        shape = annotations_.contains(type)
                    ? shapeOfStruct(*type, Layout::Constants)
                    : builder_.sequenceShape(Kind::Array, builder_.scalarShape(kFloat), numberAt(&row, 6) / 4);
        // An array of constant buffers is named as a whole, and not by its one member.
        if (resource.bindings != 1 && builder_.shape(shape).fields.size() == 1)
            shape = builder_.shape(shape).fields.front().shape;
    } else if (resource.layout == Layout::Structured && type != nullptr) {
        const Member member = memberOf(annotations_.contains(type) ? nodeAt(annotations_[type], 1) : nullptr);
        resource.element = shapeOf(*type->getStructElementType(0), member, Layout::Structured);
        shape = builder_.sequenceShape(Kind::Array, resource.element, kOpenLength, resource.stride);
    } else if (resource.layout != Layout::Image) {
        shape = builder_.sequenceShape(Kind::Array, builder_.scalarShape(kUint), kOpenLength);
    }
    if (resource.bindings != 1)
        shape = builder_.sequenceShape(Kind::Bindings, shape, resource.bindings);
    resource.address =
        builder_.addObject({resource.layout == Layout::Image ? Object::Kind::Image : Object::Kind::Buffer,
                            resource.name,
                            {},
                            shape,
                            resourceClass == 2});
    resources.push_back(std::move(resource));
}

DxilInterface::Member DxilInterface::memberOf(const llvm::MDNode* annotation) {
    Member member;
    forEachTag(annotation, [&](std::uint64_t tag, unsigned at) {
        if (tag == 2) {
            member.rows = numberAt(nodeAt(annotation, at), 0);
            member.columns = numberAt(nodeAt(annotation, at), 1);
            member.isRowMajor = numberAt(nodeAt(annotation, at), 2) == 1;
        } else if (tag == 3) {
            member.offset = numberAt(annotation, at);
        } else if (tag == 6) {
            member.name = dxil::stringAt(annotation, at);
        } else if (tag == 7) {
            member.isSigned = isSignedComponent(numberAt(annotation, at));
        }
    });
    return member;
}

std::uint64_t DxilInterface::alignmentOf(Index shape) const {
    const Shape& whole = builder_.shape(shape);
    std::uint64_t alignment = whole.element == kNone ? 1 : alignmentOf(whole.element);
    for (const ShapeMember& field : whole.fields)
        alignment = std::max(alignment, alignmentOf(field.shape));
    return whole.kind == Kind::Scalar ? whole.bytes : alignment;
}

Index DxilInterface::shapeOf(const llvm::Type& type, const Member& member, Layout layout) {
    const auto strideOf = [&](std::uint64_t bytes, Index shape) {
        return llvm::alignTo(bytes, layout == Layout::Constants ? kRowBytes : alignmentOf(shape));
    };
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
Index DxilInterface::shapeOfStruct(const llvm::Type& type, Layout layout) {
    std::vector<ShapeMember> fields;
    std::uint64_t end = 0;
    for (unsigned at = 0; at < type.getStructNumElements(); ++at) {
        const Member member = memberOf(annotations_.contains(&type) ? nodeAt(annotations_[&type], at + 1) : nullptr);
        const Index shape = shapeOf(*type.getStructElementType(at), member, layout);
        const std::uint64_t offset =
            layout == Layout::Constants ? member.offset : llvm::alignTo(end, alignmentOf(shape));
        fields.push_back(
            {member.name.empty() ? concat("member", at) : member.name, static_cast<std::uint32_t>(offset), shape});
        end = offset + llvm::alignTo(builder_.shape(shape).bytes, alignmentOf(shape));
    }
    return builder_.structShape(std::move(fields));
}

/// An element is (id, semantic, type, kind, indexes, interpolation, rows, columns, ...).
Term DxilInterface::element(bool isOutput, std::uint64_t id, const Term& row, const Term& column, Numeric type) {
    const llvm::MDNode* element = nodeAt(nodeAt(signatures_, isOutput ? 1 : 0), id);
    if (element == nullptr)
        throw Unsupported("an input or output that no signature lists");
    const std::uint64_t rows = numberAt(element, 6);
    const std::uint64_t columns = numberAt(element, 7);
    const std::string key = concat(isOutput ? "output " : "input ", id);
    if (!objects_.contains(key)) {
        Index shape = builder_.scalarShape(
            {isSignedComponent(numberAt(element, 2)) ? Numeric::Kind::Signed : type.kind, type.bits});
        shape = columns > 1 ? builder_.sequenceShape(Kind::Vector, shape, columns) : shape;
        shape = rows > 1 ? builder_.sequenceShape(Kind::Array, shape, rows) : shape;
        const std::string semantic =
            canonicalSemantic(concat(dxil::stringAt(element, 1), numberAt(nodeAt(element, 4), 0)));
        objects_[key] =
            builder_.addObject({isOutput ? Object::Kind::Output : Object::Kind::Input, semantic, semantic, shape});
    }
    return builder_.offset(builder_.offset(objects_[key], row, columns * type.bytes(), rows), column, type.bytes(),
                           columns);
}

Term DxilInterface::systemValue(const std::string& semantic, std::uint32_t components) {
    const Index scalar = builder_.scalarShape(kUint);
    if (!objects_.contains(semantic))
        objects_[semantic] =
            builder_.addObject({Object::Kind::Input, semantic, semantic,
                                components == 1 ? scalar : builder_.sequenceShape(Kind::Vector, scalar, components)});
    return objects_[semantic];
}

const DxilInterface::Resource& DxilInterface::heapOf(std::uint64_t kind, std::uint32_t stride) {
    const Layout layout = layoutOf(kind);
    const auto [heap, isNew] =
        heaps_.try_emplace({static_cast<std::uint64_t>(layout), layout == Layout::Structured ? stride : 0},
                           Resource{.name = "ResourceDescriptorHeap", .layout = layout, .stride = stride});
    if (isNew) {
        const Index each =
            layout == Layout::Image
                ? builder_.scalarShape(kAddress)
                : builder_.sequenceShape(Kind::Array, builder_.scalarShape(layout == Layout::Words ? kUint : kFloat),
                                         kOpenLength);
        heap->second.address = builder_.addObject({layout == Layout::Image ? Object::Kind::Image : Object::Kind::Buffer,
                                                   heap->second.name,
                                                   {},
                                                   builder_.sequenceShape(Kind::Bindings, each, kOpenLength)});
    }
    return heap->second;
}

Term DxilInterface::counterOf(const Resource& resource) {
    const std::string name = resource.name + ".counter";
    if (!objects_.contains(name))
        objects_[name] = builder_.addObject({Object::Kind::Buffer, name, {}, builder_.scalarShape(kInt)});
    return objects_[name];
}

} // namespace passlens::stepper
