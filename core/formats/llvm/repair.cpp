#include "core/formats/llvm/repair.h"

#include "core/formats/llvm/records.h"
#include "core/formats/llvm/restoration.h"
#include "core/formats/llvm/values.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace passlens::ir {
namespace {

void nameAfter(llvm::DISubprogram& description, const llvm::Function& function) {
    description.replaceLinkageName(llvm::MDString::get(function.getContext(), function.getName()));
}

void giveOwnDescription(Module& module, llvm::Function& function, llvm::DISubprogram* original, bool hasOwn) {
    // Units, types and the descriptions of inlined functions are shared. All that leads to the original is copied.
    const llvm::MetadataPredicate isShared = [original](const llvm::Metadata* node) {
        if (const auto* variable = llvm::dyn_cast<llvm::DILocalVariable>(node))
            node = variable->getScope();
        const auto* scope = llvm::dyn_cast<llvm::DILocalScope>(node);
        return scope != nullptr ? scope->getSubprogram() != original
                                : llvm::isa<llvm::DICompileUnit, llvm::DIType>(node);
    };
    llvm::ValueToValueMapTy copies;
    if (hasOwn)
        copies.MD()[original].reset(function.getSubprogram());
    const auto copy = [&]<typename Node>(Node* node) {
        return node == nullptr
                   ? nullptr
                   : llvm::cast<Node>(llvm::MapMetadata(node, copies, llvm::RF_None, nullptr, nullptr, &isShared));
    };
    function.setSubprogram(copy(original));
    if (!hasOwn)
        nameAfter(*function.getSubprogram(), function);
    for (llvm::DbgVariableRecord* record : recordsOf(function)) {
        module.copyLayout(record->getVariable(), copy(record->getVariable()));
        record->setVariable(copy(record->getVariable()));
    }
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        instruction.setDebugLoc(copy(instruction.getDebugLoc().get()));
        llvm::updateLoopMetadataDebugLocations(instruction, [&](llvm::Metadata* node) -> llvm::Metadata* {
            return llvm::isa_and_nonnull<llvm::DILocation>(node) ? copy(llvm::cast<llvm::DILocation>(node)) : node;
        });
        for (llvm::DbgRecord& record : instruction.getDbgRecordRange()) {
            record.setDebugLoc(copy(record.getDebugLoc().get()));
            if (auto* label = llvm::dyn_cast<llvm::DbgLabelRecord>(&record))
                label->setLabel(copy(label->getLabel()));
        }
    }
}

} // namespace

void applyRepairs(Module& module, const Snapshot& snapshot, Origins origins, const RepairPlan& repairs,
                  const Module* earlier) {
    llvm::LLVMContext& context = module.get().getContext();
    const auto scope = [&](Index index) { return objectAt<llvm::Metadata>(origins.scopes, index); };
    const auto site = [&](Index index) { return objectAt<llvm::Metadata>(origins.sites, index); };
    for (const InlineSite& added : repairs.newSites)
        origins.sites.push_back(static_cast<llvm::Metadata*>(llvm::DILocation::getDistinct(
            context, added.call.line, added.call.column, scope(added.scope), site(added.parent))));
    applyRestoration(module, origins, repairs, earlier);
    for (const RecordRepair& fix : repairs.records)
        if (const Location& at = fix.location; fix.action == RecordRepair::Action::Relocate)
            objectAt<llvm::DbgVariableRecord>(origins.instructions, fix.instruction)
                ->setDebugLoc(llvm::DILocation::get(context, at.at.line, at.at.column, scope(at.scope), site(at.site)));
    // Backwards, because a record that follows its value goes ahead of those that are there.
    for (const RecordRepair& fix : llvm::reverse(repairs.records)) {
        auto* record = objectAt<llvm::DbgVariableRecord>(origins.instructions, fix.instruction);
        if (fix.action == RecordRepair::Action::Remove) {
            record->eraseFromParent();
        } else if (fix.action != RecordRepair::Action::Relocate) {
            auto* value = objectAt<llvm::Instruction>(origins.instructions, fix.value);
            if (const auto place = value == nullptr ? std::nullopt : value->getInsertionPointAfterDef())
                (*place)->getParent()->insertDbgRecordBefore(record->clone(), *place);
            if (fix.action == RecordRepair::Action::EmptyVariable)
                record->setExpression(llvm::DIExpression::get(context, {}));
            emptyRecord(*record);
        }
    }
    for (const CloneRepair& clone : repairs.clones)
        giveOwnDescription(module,
                           *objectAt<llvm::Function>(origins.instructions, snapshot.functions[clone.function].begin),
                           llvm::cast<llvm::DISubprogram>(scope(clone.scope)), clone.hasOwn);
}

std::string symbolOf(const Module& module, const std::string& name) {
    std::vector<std::string> all;
    std::vector<std::string> named;
    for (const llvm::Function& function : module.get()) {
        if (function.isDeclaration())
            continue;
        const std::string& symbol = all.emplace_back(function.getName());
        if (symbol == name)
            return name;
        if (plainName(symbol) == name ||
            (function.getSubprogram() != nullptr && function.getSubprogram()->getName() == name))
            named.push_back(symbol);
    }
    if (named.size() != 1)
        throw FormatError(concat("clone-function: ", named.empty() ? "no function is" : "several functions are",
                                 " called '", name, "'; choose from ", join(named.empty() ? all : named, ", ")));
    return named.front();
}

void cloneFunction(Module& module, const std::string& symbol) {
    llvm::Function* const original = module.get().getFunction(symbol);
    if (original == nullptr)
        return; // An earlier pass has removed it.
    llvm::ValueToValueMapTy copies;
    llvm::Function* const clone = llvm::CloneFunction(original, copies);
    clone->setName(symbol + ".clone");
    clone->removeFnAttr("hlsl.shader"); // It is no second entry point.
    if (clone->getSubprogram() != nullptr)
        nameAfter(*clone->getSubprogram(), *clone);
    for (const auto [old, copied] : llvm::zip(recordsOf(*original), recordsOf(*clone)))
        module.copyLayout(old->getVariable(), copied->getVariable());
}

} // namespace passlens::ir
