#include "core/formats/llvm/executable/high_level_call.h"

#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/executable/high_level_names.h"

#include <llvm/IR/Instructions.h>

namespace passlens::stepper {
namespace {

constexpr std::uint64_t kHandleToResourceCast = 8;

/// A handle from the heap is its index, until a cast says what it is.
Term resourceOfHandle(const HighLevelCall& x) {
    if (highLevelGroupOf(x.argument(0)) == "annotatehandle")
        return x[0].at(0);
    const llvm::Type& type = *x.call.getType();
    const std::string_view name = nameOf(type).substr(0, nameOf(type).find('<'));
    ResourceType resource;
    if (name.ends_with("StructuredBuffer"))
        resource = {ResourceKind::StructuredBuffer, false,
                    static_cast<std::uint32_t>(x.shader.values.strideOf(*type.getContainedType(0)))};
    else if (name.ends_with("ByteAddressBuffer") || name == "ConstantBuffer")
        resource.kind = name == "ConstantBuffer" ? ResourceKind::CBuffer : ResourceKind::RawBuffer;
    return x.shader.handles.fromHeap(resource, x[0].at(0));
}

Term handleOf(const HighLevelCall& x) {
    if (!x.typeOf(0).isPointerTy())
        return x[0].at(0);
    const Term first = x.shader.handles.ofGlobal(x.argument(0));
    return x.size() > 1 && dxil::numberOf(x.argument(1)) != 0 ? x.builder.binding(first, x[1].at(0), 0) : first;
}

} // namespace

HighLevelCall::HighLevelCall(DxilShader& shader, Pointers& pointers, const llvm::CallInst& call)
    : shader(shader), builder(shader.builder), pointers(pointers), call(call),
      opcode(dxil::numberOf(call.getArgOperand(0))),
      name(highLevelGroupOf(&call) == "op" ? intrinsicName(opcode) : "") {}

unsigned HighLevelCall::size() const {
    return call.arg_size() - 1;
}

const llvm::Value* HighLevelCall::argument(unsigned position) const {
    return argumentOf(call, position);
}

llvm::Type& HighLevelCall::typeOf(unsigned position) const {
    return *argument(position)->getType();
}

Terms HighLevelCall::operator[](unsigned position) const {
    return shader.values.literalTerms(argument(position));
}

std::vector<Terms> HighLevelCall::arguments() const {
    std::vector<Terms> all;
    for (unsigned position = 0; position < size(); ++position)
        all.push_back((*this)[position]);
    return all;
}

std::vector<Numeric> HighLevelCall::results() const {
    std::vector<Numeric> types;
    for (const Term& term : call.getType()->isVoidTy() ? Terms{} : shader.values.terms(&call))
        types.push_back(term.type);
    return types;
}

Terms HighLevelCall::dx(std::string_view operation, std::vector<Terms> arguments, std::vector<Numeric> results) const {
    if (results.empty() && !arguments.empty())
        results.assign(arguments[0].size(), arguments[0].at(0).type);
    return shader.perform({operation, std::move(arguments), std::move(results)});
}

Terms HighLevelCall::dxOnResource(std::string_view operation, const Terms& scalars,
                                  std::vector<Numeric> results) const {
    std::vector<Terms> arguments{(*this)[0]};
    for (const Term& scalar : scalars)
        arguments.push_back({scalar});
    return shader.perform({operation, std::move(arguments), std::move(results), argument(0)});
}

Terms HighLevelCall::valuesOf(unsigned first, unsigned end) const {
    Terms terms;
    for (unsigned at = first; at < end; ++at) {
        llvm::Type* type = typeOf(at).isPointerTy() ? pointers.pointeeOf(argument(at)) : nullptr;
        if (type == nullptr && typeOf(at).isPointerTy())
            throw Unsupported("an argument whose type cannot be told");
        std::ranges::copy(type == nullptr ? (*this)[at] : pointers.load(argument(at), *type),
                          std::back_inserter(terms));
    }
    return terms;
}

Terms HighLevelCall::dxWithPayload(std::string_view operation) const {
    DxOperation own{.name = operation, .results = results(), .pointee = pointers.pointeeOf(argument(size() - 1))};
    for (const Term& scalar : valuesOf(0, size() - 1))
        own.arguments.push_back({scalar});
    if (!pointers.isPlain(argument(size() - 1)))
        throw Unsupported("a payload that is in a resource");
    own.arguments.push_back((*this)[size() - 1]);
    return shader.perform(own);
}

void HighLevelCall::give(unsigned position, Terms terms) const {
    llvm::Type* type = pointers.pointeeOf(argument(position));
    if (type == nullptr)
        throw Unsupported("an out parameter whose type cannot be told");
    for (Term& term : terms)
        term = term.to(numericOf(partCountOf(*type) == 0 ? *type : partOf(*type, 0)));
    pointers.store(argument(position), *type, terms);
}

Term isNonzero(const Term& x) {
    return x.type == kBool ? x : ~x.equals(x.like(0));
}

std::optional<Terms> lowerHighLevel(DxilShader& shader, Pointers& pointers, EntryParameters& parameters,
                                    const llvm::CallInst& call) {
    const HighLevelCall x(shader, pointers, call);
    const std::string_view group = highLevelGroupOf(&call);
    if (call.getType()->isPointerTy() && !pointers.isPlain(&call))
        return std::nullopt;
    if (group == "createhandle")
        return Terms{handleOf(x)};
    if (group == "annotatehandle" || x.name == "CreateResourceFromHeap" || x.name == "NonUniformResourceIndex")
        return x[0];
    if (group == "cast" && x.opcode == kHandleToResourceCast)
        return Terms{resourceOfHandle(x)};
    std::optional<Terms> terms = lowerMatrixOperation(x, group);
    for (const auto lower : {lowerMathIntrinsic, lowerCooperativeIntrinsic, lowerRayIntrinsic, lowerResourceMethod})
        if (!terms && !x.name.empty())
            terms = lower(x);
    terms = terms ? terms : lowerOutputIntrinsic(x, parameters);
    if (!terms)
        throw Unsupported(x.name.empty() ? concat("dx.hl.", group, ' ', x.opcode) : concat("HLSL's ", x.name));
    // Booleans have 32 bits in a matrix.
    const std::vector<Numeric> results = x.results();
    for (std::size_t at = 0; at < std::min(terms->size(), results.size()); ++at)
        (*terms)[at] = (*terms)[at].type == kBool ? (*terms)[at].to(results[at]) : (*terms)[at];
    return terms;
}

} // namespace passlens::stepper
