// DXIL's metadata is tuples, read by position. Whatever is missing reads as null, empty or `kUnknown`.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Metadata.h>

namespace passlens::dxil {

inline constexpr std::uint64_t kUnknown = UINT64_MAX;

inline const llvm::Metadata* at(const llvm::MDNode* node, std::uint64_t position) {
    return node != nullptr && position < node->getNumOperands() ? node->getOperand(position).get() : nullptr;
}

inline const llvm::MDNode* nodeAt(const llvm::MDNode* node, std::uint64_t position) {
    return llvm::dyn_cast_or_null<llvm::MDNode>(at(node, position));
}

inline std::string stringAt(const llvm::MDNode* node, unsigned position) {
    const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(at(node, position));
    return text == nullptr ? "" : text->getString().str();
}

inline const llvm::Value* valueAt(const llvm::MDNode* node, std::uint64_t position) {
    const auto* wrapper = llvm::dyn_cast_or_null<llvm::ValueAsMetadata>(at(node, position));
    return wrapper == nullptr ? nullptr : wrapper->getValue();
}

inline std::uint64_t numberOf(const llvm::Value* value) {
    const auto* integer = llvm::dyn_cast_or_null<llvm::ConstantInt>(value);
    return integer == nullptr ? kUnknown : integer->getLimitedValue();
}

inline std::uint64_t numberAt(const llvm::MDNode* node, std::uint64_t position) {
    return numberOf(valueAt(node, position));
}

/// Calls `visit(tag, position)` for a list of tags and values.
template <typename Visit>
void forEachTag(const llvm::MDNode* list, const Visit& visit) {
    for (unsigned position = 0; list != nullptr && position + 1 < list->getNumOperands(); position += 2)
        visit(numberAt(list, position), position + 1);
}

} // namespace passlens::dxil
