#include "core/formats/llvm/records.h"

#include "core/formats/llvm/debug_info_reader.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace passlens::ir {
namespace {

namespace dwarf = llvm::dwarf;

bool pushesNumber(std::uint64_t operation) {
    return operation == dwarf::DW_OP_constu || (operation >= dwarf::DW_OP_lit0 && operation <= dwarf::DW_OP_lit31);
}

llvm::DIExpression* pieceOnly(const llvm::DIExpression& expression, llvm::SmallVector<std::uint64_t> before = {}) {
    if (const auto fragment = expression.getFragmentInfo())
        before.append({dwarf::DW_OP_LLVM_fragment, fragment->OffsetInBits, fragment->SizeInBits});
    return llvm::DIExpression::get(expression.getContext(), before);
}

llvm::DbgVariableRecord* replaceByValue(llvm::DbgVariableRecord& record, llvm::Metadata* location,
                                        llvm::DIExpression* expression) {
    auto* value = new llvm::DbgVariableRecord(location, record.getVariable(), expression, record.getDebugLoc().get());
    value->insertBefore(&record);
    record.eraseFromParent();
    return value;
}

/// While its store survives, the memory is right even after writes that no record tells of.
llvm::DbgVariableRecord* resolveAssignment(llvm::DbgVariableRecord& record) {
    const bool inMemory = !record.isKillAddress() && !llvm::at::getAssignmentInsts(&record).empty();
    if (!inMemory)
        return replaceByValue(record, record.getRawLocation(), record.getExpression());
    llvm::SmallVector<std::uint64_t> load(record.getAddressExpression()->getElements());
    load.push_back(dwarf::DW_OP_deref);
    return replaceByValue(record, record.getRawAddress(), pieceOnly(*record.getExpression(), load));
}

void simplify(llvm::DbgVariableRecord* record) {
    if (record->isDbgAssign())
        record = resolveAssignment(*record);
    record->setExpression(withoutAddressSpace(*record->getExpression()));
    const auto single = llvm::DIExpression::convertToNonVariadicExpression(record->getExpression());
    if (record->hasArgList() && record->getNumVariableLocationOps() == 1 && single)
        replaceByValue(*record, llvm::ValueAsMetadata::get(record->getVariableLocationOp(0)),
                       llvm::DIExpression::get((*single)->getContext(), (*single)->getElements()));
}

bool isWellFormed(const llvm::DbgVariableRecord& record) {
    const auto* expression = llvm::dyn_cast_or_null<llvm::DIExpression>(record.getRawExpression());
    return llvm::isa_and_nonnull<llvm::DILocalVariable>(record.getRawVariable()) && expression != nullptr &&
           expression->isValid() && llvm::isa_and_nonnull<llvm::DILocation>(record.getDebugLoc().getAsMDNode());
}

} // namespace

llvm::DIExpression* withoutAddressSpace(const llvm::DIExpression& expression) {
    std::vector<llvm::DIExpression::ExprOperand> steps;
    for (const llvm::DIExpression::ExprOperand& step : expression.expr_ops()) {
        if (step.getOp() == dwarf::DW_OP_xderef && steps.size() >= 2 && steps.back().getOp() == dwarf::DW_OP_swap &&
            pushesNumber(steps[steps.size() - 2].getOp()))
            steps.resize(steps.size() - 2);
        else
            steps.push_back(step);
    }
    llvm::SmallVector<std::uint64_t> elements;
    for (const llvm::DIExpression::ExprOperand& step : steps)
        step.appendToVector(elements);
    return llvm::DIExpression::get(expression.getContext(), elements);
}

std::vector<llvm::DbgVariableRecord*> recordsOf(llvm::Function& function) {
    std::vector<llvm::DbgVariableRecord*> records;
    for (llvm::Instruction& instruction : llvm::instructions(function))
        for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
            records.push_back(&record);
    return records;
}

Edit editOf(const llvm::DIVariable& variable, const llvm::DILocation* location, Edit::Kind kind, std::string reason) {
    const auto* scope = llvm::dyn_cast_or_null<llvm::DILocalScope>(variable.getRawScope());
    const bool located = location != nullptr && location->getLine() != 0;
    return {kind,
            std::move(reason),
            variable.getName().str(),
            scope == nullptr ? "" : scope->getSubprogram()->getName().str(),
            pathOf(located ? location->getFile() : variable.getFile()),
            located ? location->getLine() : variable.getLine()};
}

bool dropAddressSpaces(llvm::Module& module) {
    bool changed = false;
    for (llvm::Function& function : module) {
        for (llvm::DbgVariableRecord* record : recordsOf(function)) {
            if (!isWellFormed(*record) || withoutAddressSpace(*record->getExpression()) == record->getExpression())
                continue;
            record->setExpression(withoutAddressSpace(*record->getExpression()));
            changed = true;
        }
    }
    return changed;
}

void simplifyRecords(llvm::Module& module, Edits& edits) {
    for (llvm::Function& function : module) {
        for (llvm::DbgVariableRecord* record : recordsOf(function)) {
            if (isWellFormed(*record)) {
                simplify(record);
                continue;
            }
            const auto* variable = llvm::dyn_cast_or_null<llvm::DILocalVariable>(record->getRawVariable());
            const std::string reason = "a record that is not well formed";
            edits.push_back(variable == nullptr ? Edit{Edit::Kind::Dropped, reason}
                                                : editOf(*variable, nullptr, Edit::Kind::Dropped, reason));
            record->eraseFromParent();
        }
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            instruction.setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);
            for (llvm::DbgRecord& record : llvm::make_early_inc_range(instruction.getDbgRecordRange())) {
                if (const auto* label = llvm::dyn_cast<llvm::DbgLabelRecord>(&record)) {
                    const llvm::DILabel& named = *label->getLabel();
                    edits.push_back({Edit::Kind::Dropped,
                                     concat("the label '", named.getName().str(), "': the target has no labels"),
                                     {},
                                     named.getScope()->getSubprogram()->getName().str(),
                                     pathOf(named.getFile()),
                                     named.getLine()});
                    record.eraseFromParent();
                }
            }
        }
    }
}

void emptyRecord(llvm::DbgVariableRecord& record) {
    llvm::LLVMContext& context = record.getContext();
    const auto* expression = llvm::dyn_cast_or_null<llvm::DIExpression>(record.getRawExpression());
    replaceByValue(record, llvm::ValueAsMetadata::get(llvm::UndefValue::get(llvm::Type::getInt1Ty(context))),
                   expression != nullptr && expression->isValid() ? pieceOnly(*expression)
                                                                  : llvm::DIExpression::get(context, {}));
}

void removeVariables(llvm::Module& module, Edits& edits) {
    simplifyRecords(module, edits);
    for (llvm::Function& function : module) {
        for (llvm::DbgVariableRecord* record : recordsOf(function)) {
            edits.push_back(editOf(*record->getVariable(), nullptr, Edit::Kind::Dropped, "only lines were asked for"));
            record->eraseFromParent();
        }
    }
}

void stripDebugInfo(llvm::Module& module) {
    llvm::StripDebugInfo(module);
    for (llvm::NamedMDNode& named : llvm::make_early_inc_range(module.named_metadata()))
        if (named.getName().starts_with("dx.source."))
            named.eraseFromParent();
}

} // namespace passlens::ir
