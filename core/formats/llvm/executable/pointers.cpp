#include "core/formats/llvm/executable/pointers.h"

#include "core/exec/formulas.h"
#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/executable/high_level_call.h"
#include "core/formats/llvm/executable/high_level_names.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace passlens::stepper {
namespace {

using llvm::dyn_cast;

/// With DXC's numbers. The first four that follow the default are of matrices.
enum class Subscript : std::uint8_t { Default, ColMat, RowMat, ColMatElement, RowMatElement, Double, CBuffer };

/// A buffer's `Load` of a struct gives a pointer too, and counts as the default.
std::optional<Subscript> subscriptOf(const llvm::Value* pointer) {
    const std::string_view group = highLevelGroupOf(pointer);
    const auto* call = dyn_cast<llvm::CallInst>(pointer);
    if (group == "subscript")
        return static_cast<Subscript>(dxil::numberOf(call->getArgOperand(0)));
    return operationOrIntrinsicOf(pointer) == "Load" ? std::optional(Subscript::Default) : std::nullopt;
}

bool isOfMatrix(std::optional<Subscript> subscript) {
    return subscript >= Subscript::ColMat && subscript <= Subscript::RowMatElement;
}

const llvm::Value* rootOf(const llvm::Value* pointer) {
    pointer = withoutCasts(pointer);
    for (int steps = 0; steps < kLongestChain && llvm::isa<llvm::GEPOperator>(pointer); ++steps)
        pointer = withoutCasts(llvm::cast<llvm::GEPOperator>(pointer)->getPointerOperand());
    return pointer;
}

bool isOnlyRead(const llvm::Value& pointer, int depth = 0) {
    return depth < kLongestChain &&
           llvm::all_of(
               pointer.uses(),
               [depth](const llvm::Use& use) {
                   const llvm::User* user = use.getUser();
                   const auto* call = dyn_cast<llvm::CallInst>(user);
                   const llvm::Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
                   if (llvm::isa<llvm::GEPOperator, llvm::CastInst>(user) || subscriptOf(user))
                       return isOnlyRead(*user, depth + 1);
                   if (callee != nullptr && !callee->isDeclaration() && use.getOperandNo() < callee->arg_size())
                       return isOnlyRead(*callee->getArg(use.getOperandNo()), depth + 1);
                   return llvm::isa<llvm::LoadInst, llvm::LifetimeIntrinsic>(user) ||
                          (llvm::isa<llvm::MemTransferInst>(user) && use.getOperandNo() == 1) ||
                          (highLevelGroupOf(user) == "matldst" && call->arg_size() == 2);
               });
}

} // namespace

bool Pointers::isPlain(const llvm::Value* pointer) const {
    const llvm::Value* root = rootOf(pointer);
    return !subscriptOf(root) && externalGlobalOf(root) == nullptr && !parameters_.isWrittenInPlace(root);
}

llvm::Type* Pointers::pointeeOf(const llvm::Value* pointer) const {
    pointer = withoutCasts(pointer);
    const auto* call = dyn_cast<llvm::CallInst>(pointer);
    if (subscriptOf(pointer) == Subscript::Default &&
        shader_.handles.typeOf(argumentOf(*call, 0)).layout() != Layout::Words)
        return &Handles::elementTypeOf(argumentOf(*call, 0));
    return values_.pointeeOf(pointer);
}

Pointers::Path Pointers::pathOf(const llvm::Value* pointer, llvm::Type* pointee) {
    pointer = withoutCasts(pointer);
    const auto* element = dyn_cast<llvm::GEPOperator>(pointer);
    if (element == nullptr)
        return {pointer, pointee};
    if (llvm::isa<llvm::GEPOperator>(rootOf(pointer)) || element->getNumIndices() == 0 ||
        dxil::numberOf(element->getOperand(1)) != 0)
        throw Unsupported("arithmetic on a pointer into a resource");
    Path path = pathOf(element->getPointerOperand(), element->getSourceElementType());
    for (const llvm::Value* index : llvm::drop_begin(element->indices()))
        path.steps.push_back(values_.literalTerms(index).at(0));
    return path;
}

StoredScalar Pointers::scalarInBuffer(Term address, Layout layout, llvm::Type& type, const Terms& steps) {
    Index part = shader_.annotations.shapeOf(type, {}, layout);
    const llvm::Type* whole = &type;
    std::uint64_t bytes = 0;
    const auto step = [&](const Term& index, std::uint64_t stride) {
        if (const std::optional<std::uint64_t> literal = builder_.valueOf(index))
            bytes += *literal * stride;
        else
            address = builder_.offset(address, index, stride);
    };
    for (const Term& index : steps) {
        const Shape shape = builder_.shape(part);
        const std::optional<std::uint64_t> literal = builder_.valueOf(index);
        part = shape.element;
        if (hasMembers(*whole)) {
            bytes += shape.fields.at(literal.value_or(UINT64_MAX)).offset;
            part = shape.fields.at(literal.value_or(UINT64_MAX)).shape;
        } else if (matrixOf(*whole)) {
            // The index counts in the order of memory.
            const Shape row = builder_.shape(shape.element);
            const std::uint32_t minor = shape.stride > row.stride ? row.length : shape.length;
            const Term length = index.like(minor);
            step(literal ? builder_.constant(kUint, *literal / minor) : index / length,
                 std::max(shape.stride, row.stride));
            step(literal ? builder_.constant(kUint, *literal % minor) : index.apply(Code::Remainder, length),
                 std::min(shape.stride, row.stride));
            part = row.element;
        } else {
            step(index, shape.stride);
        }
        whole = &partOf(*whole, literal.value_or(0));
    }
    return {builder_.offset(address, std::min<std::uint64_t>(bytes, INT32_MAX)), builder_.shape(part).numeric};
}

std::vector<StoredScalar> Pointers::scalarsInBuffer(const Term& address, llvm::Type& type) {
    std::vector<StoredScalar> scalars;
    forEachPath(builder_, type, {}, [&](const Terms& steps, Numeric /*scalar*/) {
        scalars.push_back(scalarInBuffer(address, Layout::Structured, type, steps));
    });
    return scalars;
}

/// A subscript lists the scalars that it selects, by their order in memory.
StoredScalar Pointers::scalarInMatrix(const llvm::CallInst& subscript, const Terms& steps, Numeric type) {
    Terms indexes;
    for (const llvm::Value* each : llvm::drop_begin(subscript.args(), 2))
        std::ranges::copy(values_.literalTerms(each), std::back_inserter(indexes));
    const std::optional<std::uint64_t> literal = steps.empty() ? 0 : builder_.valueOf(steps.front());
    const Term index = literal ? indexes.at(*literal) : pick(indexes, steps.front());
    const llvm::Value* matrix = argumentOf(subscript, 0);
    if (isPlain(matrix))
        return {builder_.offset(values_.scalar(matrix), index, shader_.annotations.storedTypeOf(type).bytes()), type};
    Path path = pathOf(matrix, pointeeOf(matrix));
    if (path.type == nullptr)
        throw Unsupported("a subscript of a matrix whose type cannot be told");
    path.steps.push_back(index);
    return scalarAt(path, path.steps, type);
}

StoredScalar Pointers::scalarAt(const Path& path, const Terms& steps, Numeric type) {
    if (parameters_.isWrittenInPlace(path.root))
        return parameters_.scalarOf(path.root, *path.type, steps);
    const std::optional<Subscript> subscript = subscriptOf(path.root);
    const auto* call = dyn_cast<llvm::CallInst>(path.root);
    if (isOfMatrix(subscript))
        return scalarInMatrix(*call, steps, type);
    if (subscript == Subscript::CBuffer)
        return scalarInBuffer(values_.scalar(argumentOf(*call, 0)), Layout::Constants, *path.type, steps);
    if (subscript != Subscript::Default)
        throw Unsupported("a global that is neither a resource nor in a constant buffer");
    return scalarInBuffer(shader_.addressIn(argumentOf(*call, 0), values_.scalar(argumentOf(*call, 1))),
                          Layout::Structured, *path.type, steps);
}

StoredScalar Pointers::scalarAt(const llvm::Value* pointer, llvm::Type& type) {
    if (isPlain(pointer))
        return {values_.scalar(pointer), numericOf(type)};
    const Path path = pathOf(pointer, &type);
    return scalarAt(path, path.steps, numericOf(type));
}

const llvm::CallInst* Pointers::texelOf(const llvm::Value* pointer) const {
    const std::optional<Subscript> subscript = subscriptOf(rootOf(pointer));
    const auto* call = dyn_cast<llvm::CallInst>(rootOf(pointer));
    return (subscript == Subscript::Default || subscript == Subscript::Double) &&
                   shader_.handles.typeOf(argumentOf(*call, 0)).layout() == Layout::Image
               ? call
               : nullptr;
}

Terms Pointers::load(const llvm::Value* pointer, llvm::Type& type) {
    if (isPlain(pointer))
        return builder_.termsOf(builder_.load(values_.scalar(pointer), values_.shapeOf(type)));
    Terms terms;
    if (externalGlobalOf(pointer) != nullptr && holdsAddress(type) && !hasMembers(type)) {
        const Term first = shader_.handles.ofGlobal(pointer);
        forEachPath(builder_, type, {}, [&](const Terms& /*steps*/, Numeric /*scalar*/) {
            terms.push_back(terms.empty() ? first : builder_.binding(first, builder_.constant(kUint, terms.size()), 0));
        });
        return terms;
    }
    const Path path = pathOf(pointer, &type);
    if (const llvm::CallInst* texel = texelOf(pointer)) {
        terms = HighLevelCall(shader_, *this, *texel).loadTexel(*path.type);
        return path.steps.empty() ? terms : Terms{pick(terms, path.steps.front())};
    }
    forEachPath(builder_, type, path.steps, [&](const Terms& steps, Numeric scalar) {
        terms.push_back(scalarAt(path, steps, scalar).load(scalar));
    });
    return terms;
}

void Pointers::store(const llvm::Value* pointer, llvm::Type& type, const Terms& terms) {
    if (isPlain(pointer)) {
        const Operand value = builder_.allocate(values_.shapeOf(type));
        builder_.assign(value, terms);
        builder_.store(values_.scalar(pointer), value, value.shape);
        return;
    }
    const Path path = pathOf(pointer, &type);
    if (const llvm::CallInst* texel = texelOf(pointer)) {
        HighLevelCall subscript(shader_, *this, *texel);
        subscript.storeTexel(
            path.steps.empty() ? terms : replaced(subscript.loadTexel(*path.type), path.steps.front(), terms.at(0)));
        return;
    }
    std::size_t at = 0;
    forEachPath(builder_, type, path.steps,
                [&](const Terms& steps, Numeric scalar) { scalarAt(path, steps, scalar).store(terms.at(at++)); });
}

void Pointers::store(const llvm::Value* pointer, const llvm::Value& value) {
    if (isPlain(pointer))
        builder_.store(values_.scalar(pointer), values_.value(value), values_.value(value).shape);
    else
        store(pointer, *value.getType(), values_.terms(&value));
}

void Pointers::copy(const llvm::Value* target, const llvm::Value* source, const llvm::Value* bytes) {
    llvm::Type* type = pointeeOf(target);
    llvm::Type* const other = pointeeOf(source);
    // One side may point to its first member, or to the whole of which the other is the first.
    if (type == nullptr || (other != nullptr && values_.strideOf(*other) == dxil::numberOf(bytes)))
        type = other;
    if (isPlain(target) && isPlain(source) && (type == nullptr || !holdsAddress(*type))) {
        builder_.emit({.code = Code::CopyBytes,
                       .a = values_.scalar(target).place,
                       .b = values_.scalar(source).place,
                       .c = values_.scalar(bytes).place});
        return;
    }
    if (type == nullptr || (!holdsAddress(*type) && values_.strideOf(*type) != dxil::numberOf(bytes)))
        throw Unsupported("a copy of part of a resource's element");
    store(target, *type, load(source, *type));
}

Operand Pointers::passed(const llvm::Value& value, const llvm::Argument* parameter) {
    if (!value.getType()->isPointerTy() || isPlain(&value))
        return values_.value(value);
    llvm::Type* type = pointeeOf(&value);
    if (type == nullptr || (parameter != nullptr && !isOnlyRead(*parameter)))
        throw Unsupported("a function that may write to a resource through a pointer");
    const Operand copy = builder_.allocate(values_.shapeOf(*type));
    const Term address = builder_.addObject({Object::Kind::Local, {}, {}, copy.shape});
    builder_.assign(copy, load(&value, *type));
    builder_.store(address, copy, copy.shape);
    return {address.place, builder_.scalarShape(kAddress)};
}

} // namespace passlens::stepper
