#include "core/formats/llvm/record_reader.h"

#include "core/formats/llvm/values.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

namespace passlens::ir {
namespace {

namespace dwarf = llvm::dwarf;

std::vector<const llvm::Value*> valuesIn(const llvm::Metadata* location) {
    std::vector<const llvm::Value*> values;
    if (const auto* single = llvm::dyn_cast_or_null<llvm::ValueAsMetadata>(location))
        values.push_back(single->getValue());
    if (const auto* list = llvm::dyn_cast_or_null<llvm::DIArgList>(location))
        for (const llvm::ValueAsMetadata* each : list->getArgs())
            values.push_back(each->getValue());
    if (std::ranges::any_of(values, llvm::IsaPred<llvm::UndefValue>))
        values.clear();
    return values;
}

/// Moves a fragment into the piece and spells out the rest. Returns whether the expression starts with a load.
bool applyExpression(const llvm::DIExpression& expression, Record& record) {
    std::vector<std::string> steps;
    bool loads = false;
    for (const llvm::DIExpression::ExprOperand& step : expression.expr_ops()) {
        if (step.getOp() == dwarf::DW_OP_LLVM_fragment) {
            record.piece.offsetBits = static_cast<std::uint32_t>(step.getArg(0));
            record.piece.sizeBits = static_cast<std::uint32_t>(step.getArg(1));
        } else if (step.getOp() == dwarf::DW_OP_xderef && steps.size() >= 2 && steps.back() == "swap") {
            steps.resize(steps.size() - 2); // This only names the address space.
        } else if (step.getOp() == dwarf::DW_OP_deref && steps.empty() && !loads) {
            loads = true;
        } else if (step.getOp() != dwarf::DW_OP_stack_value) {
            llvm::StringRef name = dwarf::OperationEncodingString(step.getOp());
            name.consume_front("DW_OP_");
            name.consume_front("LLVM_");
            name.consume_back("_uconst");
            steps.push_back(name.str());
            for (unsigned argument = 0; argument < step.getNumArgs(); ++argument)
                steps.back() += concat(' ', static_cast<std::int64_t>(step.getArg(argument)));
        }
    }
    record.expression = join(steps, ", ");
    return loads;
}

/// A location is a run of bits, so a scalar of any width will do, and so will storage with padding.
void describeShape(const llvm::Value& value, const Snapshot& snapshot, Record& record) {
    if (record.variable == kNone || !record.expression.empty())
        return;
    const Types& types = snapshot.types;
    const ResolvedPiece piece = resolvePiece(types, snapshot.variables[record.variable].type, record.piece);
    if (const auto* allocation = llvm::dyn_cast<llvm::AllocaInst>(&value);
        allocation != nullptr && record.binding == Record::Binding::Memory) {
        const std::int64_t expected =
            piece.range.size * count(chunksOf(types, snapshot.variables[record.variable].type, record.piece));
        record.valueScalars = scalarsIn(allocation->getAllocatedType()) == expected ? piece.range.size : 0;
    } else if (value.getType()->isVectorTy()) {
        const std::int64_t slotBits =
            record.piece.sizeBits != 0 || piece.type == kNone ? record.piece.sizeBits : types[piece.type].sizeBits;
        if (scalarsIn(value.getType()) * value.getType()->getScalarSizeInBits() > slotBits &&
            scalarsIn(value.getType()) > piece.range.size) {
            record.valueScalars = scalarsIn(value.getType());
            record.valueScalarBits = value.getType()->getScalarSizeInBits();
        }
    }
}

} // namespace

ReadRecord readRecord(const llvm::DbgVariableRecord& source, const Module& module, DebugInfoReader& descriptions,
                      const Snapshot& snapshot, const Conventions::Namer& name) {
    ReadRecord result;
    auto& [record, operands] = result;
    record.variable = descriptions.variable(source.getRawVariable());
    const auto* expression = llvm::dyn_cast_or_null<llvm::DIExpression>(source.getRawExpression());
    if (expression == nullptr || !expression->isValid()) {
        descriptions.report("location", "has an expression that is not well formed");
        return result;
    }
    const bool loads = applyExpression(*expression, record);
    bool inMemory = loads || source.isDbgDeclare();
    record.piece.repeats =
        source.isDbgDeclare() ? module.layoutOf(source.getRawVariable(), expression) : std::vector<Repeat>{};
    operands = valuesIn(source.getRawLocation());
    // An assignment whose value is unknown is still in memory, as long as the store that it belongs to is there.
    if (operands.empty() && source.isDbgAssign() && llvm::isa_and_nonnull<llvm::DIAssignID>(source.getRawAssignID()) &&
        !llvm::at::getAssignmentInsts(&source).empty()) {
        operands = valuesIn(source.getRawAddress());
        inMemory = true;
    }
    record.isWholeLifetime = source.isDbgDeclare();
    record.mayBePadding = !module.isFromDxc();
    if (operands.empty())
        return result;

    std::vector<std::string> names;
    std::ranges::transform(operands, std::back_inserter(names), name);
    record.valueText = join(names, ", ");
    record.binding = std::ranges::all_of(operands, llvm::IsaPred<llvm::Constant>) ? Record::Binding::Constant
                                                                                  : Record::Binding::Value;
    if (inMemory && operands.front()->getType()->isPointerTy())
        record.binding = Record::Binding::Memory;
    // A value is only a run of bits, which a pass may give any type, but storage has the front end's.
    if (const auto* storage = llvm::dyn_cast<llvm::AllocaInst>(operands.front());
        storage != nullptr && source.isDbgDeclare() && record.piece == Piece{} && record.expression.empty() && !loads)
        record.codeType = descriptions.codeType(storage->getAllocatedType());
    if (operands.size() == 1)
        describeShape(*operands.front(), snapshot, record);
    return result;
}

} // namespace passlens::ir
