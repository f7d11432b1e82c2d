#include "core/formats/llvm/cycles.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace passlens::ir {
namespace {

class Nodes {
public:
    explicit Nodes(const llvm::Module& module) {
        for (const llvm::NamedMDNode& named : module.named_metadata())
            for (const llvm::MDNode* node : named.operands())
                add(node);
        for (const llvm::GlobalObject& global : module.global_objects())
            addAttachments(global);
        for (const llvm::Function& function : module)
            for (const llvm::BasicBlock& block : function)
                for (const llvm::Instruction& instruction : block)
                    addUses(instruction);
        for (std::size_t next = 0; next < all.size(); ++next) // NOLINT(modernize-loop-convert): it grows.
            for (const llvm::MDOperand& operand : all[next]->operands())
                add(operand.get());
    }

    llvm::SetVector<const llvm::MDNode*> all;

private:
    void add(const llvm::Metadata* metadata) {
        if (const auto* node = llvm::dyn_cast_or_null<llvm::MDNode>(metadata))
            all.insert(node);
    }

    void addAttachments(const auto& owner) {
        llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attachments;
        owner.getAllMetadata(attachments);
        for (const auto& attachment : attachments)
            add(attachment.second);
    }

    void addUses(const llvm::Instruction& instruction) {
        addAttachments(instruction);
        for (const llvm::Value* operand : instruction.operand_values())
            if (const auto* wrapper = llvm::dyn_cast_or_null<llvm::MetadataAsValue>(operand))
                add(wrapper->getMetadata());
        for (const llvm::DbgRecord& record : instruction.getDbgRecordRange()) {
            add(record.getDebugLoc().getAsMDNode());
            const auto* variable = llvm::dyn_cast<llvm::DbgVariableRecord>(&record);
            add(variable == nullptr ? llvm::cast<llvm::DbgLabelRecord>(record).getRawLabel()
                                    : variable->getRawVariable());
        }
    }
};

const llvm::Metadata* nextInChain(const llvm::Metadata* node) {
    if (const auto* location = llvm::dyn_cast<llvm::DILocation>(node))
        return location->getRawInlinedAt();
    if (const auto* block = llvm::dyn_cast<llvm::DILexicalBlockBase>(node))
        return block->getRawScope();
    const auto* type = llvm::dyn_cast<llvm::DIDerivedType>(node);
    return type == nullptr ? nullptr : type->getRawBaseType();
}

std::string describeCycle(const llvm::Metadata* node) {
    if (const auto* location = llvm::dyn_cast<llvm::DILocation>(node))
        return concat("the location at source line ", location->getLine(), " is inlined at itself");
    if (const auto* block = llvm::dyn_cast<llvm::DILexicalBlock>(node))
        return concat("the block at source line ", block->getLine(), " lies inside itself");
    const auto* type = llvm::dyn_cast<llvm::DIDerivedType>(node);
    return type == nullptr ? "a block lies inside itself"
                           : concat("the type at source line ", type->getLine(), " is derived from itself");
}

} // namespace

void refuseEndlessChains(const llvm::Module& module) {
    llvm::DenseMap<const llvm::Metadata*, const llvm::Metadata*> firstReachedFrom;
    const Nodes nodes(module);
    for (const llvm::MDNode* start : nodes.all) {
        const llvm::Metadata* node = start;
        if (firstReachedFrom.contains(start))
            continue;
        while (node != nullptr && firstReachedFrom.try_emplace(node, start).second)
            node = nextInChain(node);
        if (node != nullptr && firstReachedFrom[node] == start)
            throw FormatError("its debug info has a cycle: " + describeCycle(node));
    }
}

} // namespace passlens::ir
