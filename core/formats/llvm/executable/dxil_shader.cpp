#include "core/formats/llvm/executable/dxil_shader.h"

#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/executable/high_level_names.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace passlens::stepper {
namespace {

/// Those of which even the interpreter's operations do not show it.
std::optional<Approximation::Kind> approximationOf(std::string_view name) {
    if (name.starts_with("Barrier") || name == "CheckAccessFullyMapped")
        return Approximation::Kind::Convergent;
    if (name.starts_with("Eval") || name == "AttributeAtVertex" || name == "GetDimensions" ||
        contains(name, "GetSample"))
        return Approximation::Kind::Pure;
    return std::nullopt;
}

bool hasCallOf(const llvm::Module& module, std::string_view ending) {
    return llvm::any_of(module, [ending](const llvm::Function& function) {
        return llvm::any_of(function.users(), [ending](const llvm::User* user) {
            return operationOrIntrinsicOf(user).ends_with(ending);
        });
    });
}

bool isHighLevel(const llvm::Module& described) {
    if (rowsOf(described, "dx.fnprops").empty())
        return false;
    // A version of 0.0 only turns the validator off.
    const std::vector<const llvm::MDNode*> versions = rowsOf(described, "dx.valver");
    if (!versions.empty() && dxil::numberAt(versions.front(), 0) == 1 && dxil::numberAt(versions.front(), 1) < 9)
        throw Unsupported("high-level IR for a validator before 1.9, whose DXC may number its intrinsics otherwise");
    return true;
}

} // namespace

std::uint64_t DxOperation::literal(std::size_t position) const {
    const Term term = (*this)[position];
    if (const std::optional<std::uint64_t> bits = term.builder->valueOf(term))
        return *bits;
    throw Unsupported(concat("dx.op ", name, " with a variable in place of a constant"));
}

bool DxOperation::has(std::size_t position) const {
    const Term term = (*this)[position];
    return term.place != term.builder->undefined(term.type).place;
}

Terms DxOperation::scalars(std::size_t first, std::size_t most) const {
    Terms terms;
    for (std::size_t at = first; at < arguments.size() && at - first < most && (most == SIZE_MAX || has(at)); ++at)
        std::ranges::copy(arguments[at], std::back_inserter(terms));
    return terms;
}

DxilShader::DxilShader(const llvm::Module& module, const llvm::Module& described, std::string_view entryName,
                       Builder& target)
    : builder(target), values(module, target, isHighLevel(described)), entries(entryPointsOf(described)),
      entry(findEntryPoint(entries, entryName)), annotations(described, target),
      resources(described, annotations, target), signatures(entry, target), handles(values, resources),
      commitsProceduralHits(hasCallOf(module, "CommitProceduralPrimitiveHit")) {
    builder.out.stage = stageOf(entry.kind);
    builder.out.waveSize = entry.waveSize;
    for (std::size_t axis = 0; axis < entry.groupSize.size(); ++axis)
        builder.out.groupSize.at(axis) = builder.constant(kUint, entry.groupSize.at(axis)).place;
}

void DxilShader::approximate(Approximation::Kind kind, const DxOperation& operation) {
    Approximation& whole = approximation ? *approximation : approximation.emplace(Approximation{.kind = kind});
    whole.kind = std::max(whole.kind, kind);
    whole.operation =
        hashOf(whole.operation, operation.name, operation.results.empty() ? 0 : operation.results[0].bits);
    for (const Term& term : operation.scalars(0))
        whole.operands.push_back({term.place, builder.scalarShape(term.type)});
}

Term DxilShader::addressIn(const llvm::Value* handle, const Term& index) {
    const ResourceType type = handles.typeOf(handle);
    if (type.layout() == Layout::Structured)
        return builder.offset(values.scalar(handle), index, type.stride);
    // An offset that is not aligned is rounded down, as DXC's SPIR-V does, so that a seeded one reads a whole number.
    const std::uint32_t unit = annotations.storedTypeOf(kHalf).bytes();
    return builder.offset(values.scalar(handle), index & index.like(-static_cast<double>(unit)), 1);
}

Index DxilShader::shapeOfPayload(llvm::Type& type) {
    const Shape plain = builder.shape(values.shapeOf(type));
    // DXC makes arrays of the vectors in a mesh's payload, so only that spelling is the same at every stage.
    if (plain.element != kNone)
        return builder.sequenceShape(entry.kind >= ShaderKind::Mesh ? Shape::Kind::Array : plain.kind,
                                     shapeOfPayload(partOf(type, 0)), plain.length, plain.stride);
    std::vector<ShapeMember> fields = plain.fields;
    for (unsigned at = 0; at < fields.size(); ++at) {
        const FieldAnnotation member = annotations.memberOf(type, at);
        fields[at].name = member.name.empty() ? concat("member", at) : member.name;
        fields[at].shape = shapeOfPayload(partOf(type, at));
    }
    return hasMembers(type) ? builder.structShape(std::move(fields)) : values.shapeOf(type);
}

Term DxilShader::payload(Object::Kind kind, const std::string& name, llvm::Type& type) {
    if (!payloads_.contains(name))
        payloads_[name] = builder.addObject({kind, name, {}, shapeOfPayload(type)});
    return payloads_[name];
}

Terms DxilShader::perform(const DxOperation& operation) {
    for (const auto lower :
         {lowerDxArithmetic, lowerDxStage, lowerDxCooperation, lowerDxRay, lowerDxImage, lowerDxBuffer}) {
        std::optional<Terms> terms = lower(*this, operation);
        if (!terms)
            continue;
        if (const auto kind = std::max(approximationOf(operation.name), builder.approximationNeeded()))
            approximate(*kind, operation);
        return std::move(*terms);
    }
    throw Unsupported(concat("dx.op ", operation.name));
}

Terms DxilShader::perform(const llvm::CallInst& call, std::string_view name) {
    if (name.starts_with("CreateHandle") || name == "AnnotateHandle")
        return {handles.create(call, name)};
    DxOperation operation{name};
    for (const llvm::Value* argument : llvm::drop_begin(call.args())) {
        operation.arguments.push_back(values.literalTerms(argument));
        if (operation.handle == nullptr && nameOf(*argument->getType()) == "dx.types.Handle")
            operation.handle = argument;
        if (argument->getType()->isPointerTy())
            operation.pointee = values.pointeeOf(argument);
    }
    if (call.getType()->isPointerTy())
        operation.pointee = values.pointeeOf(&call);
    for (const Term& result : call.getType()->isVoidTy() ? Terms{} : values.terms(&call))
        operation.results.push_back(result.type);
    if (llvm::all_of(call.users(), llvm::IsaPred<llvm::ExtractValueInst>)) {
        operation.usedResults = 0;
        for (const llvm::User* user : call.users())
            operation.usedResults |= 1U << (llvm::cast<llvm::ExtractValueInst>(user)->getIndices().front() % 32);
    }
    return perform(operation);
}

} // namespace passlens::stepper
