#include "core/formats/llvm/executable/resources.h"

#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/pointees.h"

#include <llvm/IR/Module.h>

namespace passlens::stepper {
namespace {

using dxil::forEachTag;
using dxil::nodeAt;
using dxil::numberAt;
using Kind = Shape::Kind;

const llvm::Type* typeOfSymbol(const llvm::MDNode& row) {
    const llvm::Type* type = ir::typedConstantOf(row.getOperand(1).get()).pointee;
    if (const auto* global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(dxil::valueAt(&row, 1)))
        type = global->getValueType();
    while (type != nullptr && type->isArrayTy())
        type = type->getArrayElementType();
    return type != nullptr && type->isStructTy() && type->getStructNumElements() > 0 ? type : nullptr;
}

} // namespace

Layout ResourceType::layout() const {
    if (kind == ResourceKind::RawBuffer)
        return Layout::Words;
    if (kind == ResourceKind::StructuredBuffer)
        return Layout::Structured;
    return kind == ResourceKind::CBuffer ? Layout::Constants : Layout::Image;
}

ImageDimension ResourceType::dimension() const {
    using enum ResourceKind;
    if (kind == Texture3D || isCube())
        return isCube() ? ImageDimension::Cube : ImageDimension::ThreeD;
    return kind == Texture1D || kind == Texture1DArray || kind >= TypedBuffer ? ImageDimension::OneD
                                                                              : ImageDimension::TwoD;
}

Resources::Resources(const llvm::Module& module, Annotations& annotations, Builder& builder)
    : builder_(builder), annotations_(annotations) {
    std::vector<const llvm::MDNode*> lists = rowsOf(module, "dx.resources");
    // The front end lists them only in its one row of entry points.
    if (const auto entries = rowsOf(module, "dx.entryPoints"); lists.empty() && !entries.empty())
        lists.push_back(nodeAt(entries.front(), 3));
    for (const llvm::MDNode* classes : lists)
        for (unsigned resourceClass = 0; resourceClass < 4; ++resourceClass)
            for (unsigned at = 0; nodeAt(nodeAt(classes, resourceClass), at) != nullptr; ++at)
                if (const llvm::MDNode* row = nodeAt(nodeAt(classes, resourceClass), at); row->getNumOperands() > 6)
                    add(*row, resourceClass);
}

/// A row is (id, symbol, name, space, first register, registers, kind or size, ..., tags).
void Resources::add(const llvm::MDNode& row, std::uint64_t resourceClass) {
    const auto listed = static_cast<ResourceKind>(numberAt(&row, 6) & 0xffU);
    const std::array kinds{listed, listed, ResourceKind::CBuffer, ResourceKind::Sampler};
    Resource resource{{kinds.at(resourceClass), resourceClass == 1},
                      dxil::stringAt(&row, 2),
                      resourceClass,
                      numberAt(&row, 0),
                      numberAt(&row, 3),
                      numberAt(&row, 4),
                      static_cast<std::uint32_t>(numberAt(&row, 5))};
    if (resource.name.empty())
        resource.name = concat("tubs"[resourceClass], resource.firstRegister);
    if (const auto* symbol = llvm::dyn_cast_or_null<llvm::GlobalVariable>(dxil::valueAt(&row, 1)))
        resource.symbol = symbol->getName();
    const llvm::MDNode* tags = nodeAt(&row, row.getNumOperands() - 1);
    forEachTag(tags, [&](std::uint64_t tag, unsigned at) {
        resource.stride = tag == 1 ? numberAt(tags, at) : resource.stride;
    });
    const llvm::Type* type = typeOfSymbol(row);
    Index shape = builder_.scalarShape(kAddress);
    if (resourceClass == 2) {
        shape = type != nullptr && annotations_.describes(*type)
                    ? annotations_.shapeOf(*type, {}, Layout::Constants)
                    : builder_.sequenceShape(Kind::Array, builder_.scalarShape(kFloat), numberAt(&row, 6) / 4);
        // An array of constant buffers is named as a whole, and not by its one member.
        if (resource.bindings != 1 && builder_.shape(shape).fields.size() == 1)
            shape = builder_.shape(shape).fields.front().shape;
    } else if (resource.layout() == Layout::Structured && type != nullptr) {
        resource.element =
            annotations_.shapeOf(*type->getStructElementType(0), annotations_.memberOf(*type, 0), Layout::Structured);
        shape = builder_.sequenceShape(Kind::Array, resource.element, kOpenLength, resource.stride);
    } else if (resource.layout() != Layout::Image) {
        shape = builder_.sequenceShape(Kind::Array, builder_.scalarShape(kUint), kOpenLength);
    }
    if (resource.bindings != 1)
        shape = builder_.sequenceShape(Kind::Bindings, shape, resource.bindings);
    resource.address =
        builder_.addObject({resource.layout() == Layout::Image ? Object::Kind::Image : Object::Kind::Buffer,
                            resource.name,
                            {},
                            shape,
                            resourceClass == 2});
    builder_.out.objects.back().isAccelerationStructure = resource.kind == ResourceKind::RTAccelerationStructure;
    all_.push_back(std::move(resource));
}

Term Resources::heapOf(const ResourceType& type) {
    const Layout layout = type.layout();
    const auto [heap, isNew] = heaps_.try_emplace({layout, layout == Layout::Structured ? type.stride : 0});
    if (isNew) {
        const Index each =
            layout == Layout::Image
                ? builder_.scalarShape(kAddress)
                : builder_.sequenceShape(Kind::Array, builder_.scalarShape(layout == Layout::Words ? kUint : kFloat),
                                         kOpenLength);
        heap->second = builder_.addObject({layout == Layout::Image ? Object::Kind::Image : Object::Kind::Buffer,
                                           std::string(kHeapName),
                                           {},
                                           builder_.sequenceShape(Kind::Bindings, each, kOpenLength)});
        builder_.out.objects.back().isAccelerationStructure = layout == Layout::Image;
    }
    return heap->second;
}

Term Resources::counterOf(std::string_view resource) {
    const std::string name = concat(resource, ".counter");
    if (!counters_.contains(name))
        counters_[name] = builder_.addObject({Object::Kind::Buffer, name, {}, builder_.scalarShape(kInt)});
    return counters_[name];
}

} // namespace passlens::stepper
