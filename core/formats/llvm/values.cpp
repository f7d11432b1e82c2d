#include "core/formats/llvm/values.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <array>
#include <charconv>

namespace passlens::ir {
namespace {

using llvm::dyn_cast;

constexpr unsigned kMostConstantParts = 16;

/// The length and element of an array or vector; no element for anything else.
std::pair<std::uint64_t, llvm::Type*> sequenceOf(const llvm::Type* type) {
    if (const auto* vector = dyn_cast<llvm::FixedVectorType>(type))
        return {vector->getNumElements(), vector->getElementType()};
    if (type->isArrayTy())
        return {type->getArrayNumElements(), type->getArrayElementType()};
    return {0, nullptr};
}

/// How many scalars of `type` lie before the byte at `offset`.
std::int64_t scalarsBefore(llvm::Type* type, std::uint64_t offset, const llvm::DataLayout& layout) {
    if (const auto [length, element] = sequenceOf(type); element != nullptr) {
        const std::uint64_t stride = std::max<std::uint64_t>(layout.getTypeAllocSize(element), 1);
        return (static_cast<std::int64_t>(offset / stride) * scalarsIn(element)) +
               scalarsBefore(element, offset % stride, layout);
    }
    auto* structure = dyn_cast<llvm::StructType>(type);
    if (structure == nullptr || structure->getNumElements() == 0)
        return 0;
    const llvm::StructLayout* members = layout.getStructLayout(structure);
    const unsigned holder = members->getElementContainingOffset(offset);
    std::int64_t before =
        scalarsBefore(structure->getElementType(holder), offset - members->getElementOffset(holder), layout);
    for (unsigned member = 0; member < holder; ++member)
        before += scalarsIn(structure->getElementType(member));
    return before;
}

} // namespace

Hash Values::hashOfType(const llvm::Type* type) {
    if (const auto found = known_.find(type); found != known_.end())
        return found->second;
    Hash digest = hashOf(type->getTypeID(), type->isIntegerTy() ? type->getIntegerBitWidth() : 0,
                         sequenceOf(type).first, type->isPointerTy() ? type->getPointerAddressSpace() : 0);
    for (const llvm::Type* inner : type->subtypes())
        digest = mix(digest, hashOfType(inner));
    return known_[type] = digest;
}

Hash Values::hashOfValue(const llvm::Value* value) {
    if (!llvm::isa<llvm::Constant>(value))
        return 0;
    if (const auto found = known_.find(value); found != known_.end())
        return found->second;
    Hash digest = hashOf(value->getValueID(), hashOfType(value->getType()));
    if (llvm::isa<llvm::GlobalValue>(value))
        return known_[value] = hashOf(std::string_view(value->getName()));
    if (const auto* integer = dyn_cast<llvm::ConstantInt>(value))
        digest = mix(digest, integer->getLimitedValue());
    else if (const auto* real = dyn_cast<llvm::ConstantFP>(value))
        digest = mix(digest, real->getValueAPF().bitcastToAPInt().getLimitedValue());
    else if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(value))
        digest = hashOf(digest, std::string_view(data->getRawDataValues()));
    for (const llvm::Value* operand : llvm::cast<llvm::User>(value)->operand_values())
        digest = mix(digest, hashOfValue(operand));
    return known_[value] = digest;
}

Hash Values::operationOf(const llvm::Instruction& instruction) {
    Hash digest = hashOf(instruction.getOpcode(), hashOfType(instruction.getType()));
    if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
        digest = mix(digest, hashOfValue(call->getCalledOperand()));
        // DXC's operations share a few functions, and say what they are in their first argument.
        if (call->arg_size() > 0 && call->getCalledOperand()->getName().starts_with("dx."))
            digest = mix(digest, hashOfValue(call->getArgOperand(0)));
    } else if (const auto* allocation = dyn_cast<llvm::AllocaInst>(&instruction)) {
        digest = mix(digest, hashOfType(allocation->getAllocatedType()));
    }
    return digest;
}

Hash Values::formOf(const llvm::Instruction& instruction, Hash operation) {
    Hash digest = operation;
    for (const llvm::Value* operand : instruction.operand_values())
        digest = mix(digest, hashOfValue(operand));
    const auto addAll = [&digest](const auto& literals) {
        for (const auto literal : literals)
            digest = hashOf(digest, literal);
    };
    if (const auto* comparison = dyn_cast<llvm::CmpInst>(&instruction))
        digest = hashOf(digest, comparison->getPredicate());
    else if (const auto* extraction = dyn_cast<llvm::ExtractValueInst>(&instruction))
        addAll(extraction->indices());
    else if (const auto* insertion = dyn_cast<llvm::InsertValueInst>(&instruction))
        addAll(insertion->indices());
    else if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction))
        addAll(shuffle->getShuffleMask());
    return digest;
}

std::int64_t scalarsIn(const llvm::Type* type) {
    if (type->isIntegerTy() || type->isFloatingPointTy())
        return 1;
    if (const auto [length, element] = sequenceOf(type); element != nullptr)
        return std::min(scalarsIn(element) *
                            static_cast<std::int64_t>(std::min<std::uint64_t>(length, kMostValueScalars)),
                        kMostValueScalars);
    // The results of dx.op calls stand for vectors, and carry a status besides.
    const auto* structure = dyn_cast<llvm::StructType>(type);
    if (structure == nullptr || (structure->hasName() && structure->getName().starts_with("dx.types.")))
        return 0;
    std::int64_t scalars = 0;
    for (const llvm::Type* member : structure->elements()) {
        const std::int64_t inside = scalarsIn(member);
        if (inside == 0)
            return 0;
        scalars += inside;
    }
    return std::min(scalars, kMostValueScalars);
}

std::pair<const llvm::Value*, ScalarRange> targetOf(const llvm::Value* pointer, llvm::Type* type,
                                                    const llvm::DataLayout& layout) {
    llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
    const auto* allocation =
        dyn_cast<llvm::AllocaInst>(pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
    if (allocation == nullptr || type == nullptr || scalarsIn(allocation->getAllocatedType()) == 0 ||
        offset.isNegative() || offset.uge(layout.getTypeAllocSize(allocation->getAllocatedType())))
        return {llvm::getUnderlyingObject(pointer), {}};
    // A wide integer may be stored over several scalars, so the size goes by the last byte.
    llvm::Type* whole = allocation->getAllocatedType();
    const std::uint64_t lastByte =
        std::min<std::uint64_t>(offset.getLimitedValue() + layout.getTypeStoreSize(type).getKnownMinValue(),
                                layout.getTypeAllocSize(whole)) -
        1;
    const std::int64_t first = scalarsBefore(whole, offset.getLimitedValue(), layout);
    return {allocation, {first, scalarsBefore(whole, lastByte, layout) + 1 - first}};
}

std::string constantText(const llvm::Value* constant) {
    if (llvm::isa<llvm::UndefValue>(constant))
        return "undef";
    if (llvm::isa<llvm::GlobalValue>(constant))
        return '@' + plainName(constant->getName());
    if (const auto [length, element] = sequenceOf(constant->getType());
        element != nullptr && length <= kMostConstantParts && !llvm::isa<llvm::ConstantExpr>(constant)) {
        std::vector<std::string> parts;
        for (unsigned part = 0; part < length; ++part)
            parts.push_back(constantText(llvm::cast<llvm::Constant>(constant)->getAggregateElement(part)));
        return concat('(', join(parts, ", "), ')');
    }
    if (const auto* real = dyn_cast<llvm::ConstantFP>(constant);
        real != nullptr && real->getType()->getScalarSizeInBits() <= 64) {
        std::array<char, 32> digits{};
        const double value = real->getValueAPF().convertToDouble();
        const auto end = real->getType()->isDoubleTy()
                             ? std::to_chars(digits.begin(), digits.end(), value)
                             : std::to_chars(digits.begin(), digits.end(), static_cast<float>(value));
        return {digits.data(), end.ptr};
    }
    std::string text;
    llvm::raw_string_ostream out(text);
    constant->printAsOperand(out, false);
    return text;
}

std::string plainName(std::string_view symbol) {
    return std::string(symbol.starts_with("\1?") ? symbol.substr(2, symbol.find('@') - 2) : symbol);
}

} // namespace passlens::ir
