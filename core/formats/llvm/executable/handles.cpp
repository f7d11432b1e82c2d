#include "core/formats/llvm/executable/handles.h"

#include "core/formats/dxil/operation_names.h"
#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/executable/high_level_names.h"
#include "core/formats/llvm/values.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace passlens::stepper {
namespace {

using dxil::numberOf;
using llvm::dyn_cast;

constexpr const char* kUntold = "a handle whose resource cannot be told";

std::uint64_t fieldOf(const llvm::Value* structure, unsigned position) {
    const auto* constant = dyn_cast<llvm::Constant>(structure);
    return numberOf(constant == nullptr ? nullptr : constant->getAggregateElement(position));
}

bool isAnnotation(const llvm::Value* value) {
    return dxil::operationOf(value) == "AnnotateHandle" || highLevelGroupOf(value) == "annotatehandle";
}

/// A handle keeps its type through whatever chooses or passes it.
const llvm::CallInst* annotationOf(const llvm::Value* handle) {
    for (int steps = 0; steps < kLongestChain && !isAnnotation(handle); ++steps) {
        if (const auto* parameter = dyn_cast<llvm::Argument>(handle);
            parameter != nullptr && !valuesPassedFor(*parameter).empty())
            handle = valuesPassedFor(*parameter).front();
        else if (llvm::isa<llvm::PHINode, llvm::SelectInst>(handle))
            handle = llvm::cast<llvm::User>(handle)->getOperand(llvm::isa<llvm::SelectInst>(handle) ? 1 : 0);
    }
    return isAnnotation(handle) ? llvm::cast<llvm::CallInst>(handle) : nullptr;
}

ResourceType annotatedTypeOf(const llvm::CallInst& annotation) {
    constexpr std::uint64_t kUavBit = 1U << 12U;
    const llvm::Value* properties = argumentOf(annotation, 1);
    return {static_cast<ResourceKind>(fieldOf(properties, 0) & 0xffU), (fieldOf(properties, 0) & kUavBit) != 0,
            static_cast<std::uint32_t>(fieldOf(properties, 1))};
}

} // namespace

const llvm::Value* externalGlobalOf(const llvm::Value* pointer) {
    const auto* global = dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(pointer, kLongestChain));
    return global != nullptr && !global->hasInitializer() && global->getAddressSpace() == 0 ? global : nullptr;
}

const Resource* Handles::resourceOf(const llvm::Value* handle) const {
    const auto find = [this](const auto& matches) {
        const auto found = std::ranges::find_if(resources_.all(), matches);
        return found == resources_.all().end() ? nullptr : &*found;
    };
    for (int steps = 0; steps < kLongestChain; ++steps) {
        const auto* call = dyn_cast<llvm::CallInst>(handle);
        const std::string_view operation = dxil::operationOf(handle);
        if (operation == "CreateHandle")
            return find([&](const Resource& each) {
                return each.resourceClass == numberOf(argumentOf(*call, 0)) &&
                       each.id == numberOf(argumentOf(*call, 1));
            });
        if (operation == "CreateHandleFromBinding")
            return find([binding = argumentOf(*call, 0)](const Resource& each) {
                return each.firstRegister == fieldOf(binding, 0) && each.space == fieldOf(binding, 2) &&
                       each.resourceClass == fieldOf(binding, 3);
            });
        if (llvm::isa<llvm::GlobalVariable>(handle)) {
            const Resource* own = find([handle](const Resource& each) { return each.symbol == handle->getName(); });
            return own != nullptr ? own : find([name = ir::plainName(handle->getName())](const Resource& each) {
                return each.name == name || each.name + "_legacy" == name;
            });
        }
        if (isAnnotation(handle) || operation == "CreateHandleForLib" || highLevelGroupOf(handle) == "createhandle")
            handle = argumentOf(*call, 0);
        else if (llvm::isa<llvm::LoadInst, llvm::GEPOperator, llvm::BitCastOperator>(handle) ||
                 (!values_.isHighLevel && llvm::isa<llvm::PHINode, llvm::SelectInst>(handle)))
            handle = llvm::cast<llvm::User>(handle)->getOperand(llvm::isa<llvm::SelectInst>(handle) ? 1 : 0);
    }
    return nullptr;
}

ResourceType Handles::typeOf(const llvm::Value* handle) const {
    if (const Resource* resource = resourceOf(handle))
        return *resource;
    if (const llvm::CallInst* annotation = annotationOf(handle))
        return annotatedTypeOf(*annotation);
    throw Unsupported(kUntold);
}

llvm::Type& Handles::elementTypeOf(const llvm::Value* handle) {
    const llvm::CallInst* annotation = annotationOf(handle);
    const llvm::Type* type = annotation == nullptr ? nullptr : argumentOf(*annotation, 2)->getType();
    if (type == nullptr || type->getNumContainedTypes() == 0)
        throw Unsupported(kUntold);
    return *type->getContainedType(0);
}

Term Handles::fromHeap(const ResourceType& type, const Term& index) {
    return values_.builder.binding(resources_.heapOf(type), index.asUnsigned().to(kUint), 0);
}

Term Handles::ofGlobal(const llvm::Value* pointer) {
    const Resource* resource = externalGlobalOf(pointer) == nullptr ? nullptr : resourceOf(pointer);
    if (resource == nullptr)
        return values_.builder.undefined(kAddress);
    // Arrays of arrays take one index.
    std::optional<Term> index;
    for (const auto* element = dyn_cast<llvm::GEPOperator>(withoutCasts(pointer)); element != nullptr;
         element = dyn_cast<llvm::GEPOperator>(withoutCasts(element->getPointerOperand()))) {
        for (auto step = std::next(llvm::gep_type_begin(element)); step != llvm::gep_type_end(element); ++step) {
            if (step.isStruct())
                throw Unsupported("a resource that is chosen in this way");
            Term own = values_.scalar(step.getOperand()).to(kUint);
            for (const llvm::Type* inner = step.getIndexedType(); inner->isArrayTy();
                 inner = inner->getArrayElementType())
                own = own * own.like(static_cast<double>(inner->getArrayNumElements()));
            index = index ? *index + own : own;
        }
    }
    return index ? values_.builder.binding(resource->address, *index, resource->bindings) : resource->address;
}

Term Handles::create(const llvm::CallInst& call, std::string_view name) {
    const llvm::Value* first = argumentOf(call, 0);
    if (name == "AnnotateHandle" && dxil::operationOf(first) == "CreateHandleFromHeap")
        return fromHeap(annotatedTypeOf(call), values_.scalar(first));
    if (name == "CreateHandleFromHeap" || name == "AnnotateHandle")
        return values_.scalar(first); // Until it is annotated, a handle from the heap is its index.
    if (name == "CreateHandleForLib") {
        const auto* load = dyn_cast<llvm::LoadInst>(first);
        return load != nullptr && externalGlobalOf(load->getPointerOperand()) != nullptr
                   ? ofGlobal(load->getPointerOperand())
                   : values_.scalar(first);
    }
    // The finished shader lists only what it uses, and an earlier stage may make handles that nothing will.
    const Resource* resource = resourceOf(&call);
    if (resource == nullptr)
        return values_.builder.undefined(kAddress);
    const Term index = values_.scalar(argumentOf(call, name == "CreateHandle" ? 2 : 1));
    return values_.builder.binding(resource->address, index - index.like(static_cast<double>(resource->firstRegister)),
                                   resource->bindings);
}

Term Handles::counterOf(const llvm::Value* handle) {
    if (const Resource* resource = resourceOf(handle))
        return resources_.counterOf(resource->name);
    const ResourceType type = typeOf(handle);
    const llvm::CallInst* annotation = annotationOf(handle);
    if (dxil::operationOf(argumentOf(*annotation, 0)) == "CreateHandleFromHeap")
        return resources_.counterOf(Resources::kHeapName);
    // A function may be given any buffer of its type.
    Term counter = values_.builder.undefined(kAddress);
    for (const Resource& each : resources_.all())
        if (each.isUav && each.kind == type.kind && each.stride == type.stride)
            counter = values_.scalar(handle).equals(each.address).choose(resources_.counterOf(each.name), counter);
    return counter;
}

} // namespace passlens::stepper
