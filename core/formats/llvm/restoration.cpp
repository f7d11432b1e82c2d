#include "core/formats/llvm/restoration.h"

#include "core/formats/llvm/reader.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace passlens::ir {
namespace {

/// Types are shared by the context. Whatever leads to a scope or a unit is copied, to lead to this module's.
void importVariables(const Module& module, const Module& earlier, const RepairPlan& repairs, Origins& origins) {
    Origins originals;
    read(earlier, false, {}, {}, &originals);
    llvm::ValueToValueMapTy copies;
    for (Index scope = 0; scope < count(repairs.scopeOfEarlier); ++scope)
        if (repairs.scopeOfEarlier[scope] != kNone)
            copies.MD()[objectAt<llvm::Metadata>(originals.scopes, scope)].reset(
                objectAt<llvm::Metadata>(origins.scopes, repairs.scopeOfEarlier[scope]));
    for (const auto [old, own] : llvm::zip(earlier.get().debug_compile_units(), module.get().debug_compile_units()))
        copies.MD()[old].reset(own);
    for (const ImportedVariable& variable : repairs.newVariables)
        origins.variables.push_back(
            llvm::MapMetadata(objectAt<llvm::Metadata>(originals.variables, variable.original), copies));
}

llvm::Value* valueOf(const RecordContent& content, const Origins& origins, llvm::LLVMContext& context) {
    if (content.kind == RecordContent::Kind::Value)
        return objectAt<llvm::Instruction>(origins.instructions, content.instruction);
    if (content.kind == RecordContent::Kind::Nothing)
        return llvm::UndefValue::get(llvm::Type::getInt1Ty(context));
    const llvm::APInt bits(content.type.bits, content.constant.front());
    if (content.type.kind != Numeric::Kind::Float)
        return llvm::ConstantInt::get(context, bits);
    const llvm::fltSemantics& wide =
        content.type.bits == 32 ? llvm::APFloat::IEEEsingle() : llvm::APFloat::IEEEdouble();
    return llvm::ConstantFP::get(context,
                                 llvm::APFloat(content.type.bits == 16 ? llvm::APFloat::IEEEhalf() : wide, bits));
}

} // namespace

void applyRestoration(Module& module, const Origins& given, const RepairPlan& repairs, const Module* earlier) {
    llvm::LLVMContext& context = module.get().getContext();
    Origins origins = given;
    if (!repairs.newVariables.empty())
        importVariables(module, *earlier, repairs, origins);
    const auto locationOf = [&](const Location& location) {
        return llvm::DILocation::get(context, location.at.line, location.at.column,
                                     objectAt<llvm::Metadata>(origins.scopes, location.scope),
                                     objectAt<llvm::Metadata>(origins.sites, location.site));
    };
    for (const LocationRepair& repair : repairs.locations)
        objectAt<llvm::Instruction>(origins.instructions, repair.instruction)->setDebugLoc(locationOf(repair.location));
    for (const auto& [before, location, variable, content] : repairs.newRecords) {
        llvm::SmallVector<std::uint64_t> piece;
        if (content.piece.sizeBits != 0)
            piece.append({llvm::dwarf::DW_OP_LLVM_fragment, static_cast<std::uint64_t>(content.piece.offsetBits),
                          static_cast<std::uint64_t>(content.piece.sizeBits)});
        llvm::DbgVariableRecord* const record =
            content.kind == RecordContent::Kind::Copy
                ? objectAt<llvm::DbgVariableRecord>(origins.instructions, content.instruction)->clone()
                : llvm::DbgVariableRecord::createDbgVariableRecord(
                      valueOf(content, origins, context),
                      llvm::cast<llvm::DILocalVariable>(objectAt<llvm::Metadata>(origins.variables, variable)),
                      llvm::DIExpression::get(context, piece), locationOf(location));
        record->setDebugLoc(locationOf(location));
        auto* const stop = objectAt<llvm::Instruction>(origins.instructions, before);
        stop->getParent()->insertDbgRecordBefore(record, stop->getIterator());
    }
}

} // namespace passlens::ir
