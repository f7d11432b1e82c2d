#include "core/formats/dxil/lowering.h"

#include "core/formats/llvm/debug_info_reader.h"
#include "core/formats/llvm/records.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace passlens::dxil {
namespace {

namespace dwarf = llvm::dwarf;

/// Why 3.7 cannot say this; empty if it can.
std::string whyInexpressible(const llvm::DbgVariableRecord& record) {
    if (record.hasArgList())
        return "it is computed from several values, and LLVM 3.7 has no argument lists";
    for (const llvm::DIExpression::ExprOperand& step : record.getExpression()->expr_ops())
        if (!llvm::is_contained<std::uint64_t>(
                {dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, dwarf::DW_OP_stack_value, dwarf::DW_OP_LLVM_fragment},
                step.getOp()))
            return concat("its expression needs ", dwarf::OperationEncodingString(step.getOp()).str(),
                          ", which LLVM 3.7 does not have");
    const llvm::Value* value = record.getVariableLocationOp(0);
    return value != nullptr && value->getType()->getScalarType()->isBFloatTy() ? "LLVM 3.7 has no bfloat" : "";
}

/// In 3.7 a piece must lie inside its variable, and must not be all of it.
void fitPiece(llvm::DbgVariableRecord& record, Edits& edits) {
    const auto piece = record.getExpression()->getFragmentInfo();
    const std::optional<std::uint64_t> size = record.getVariable()->getSizeInBits();
    if (!piece || !size)
        return;
    if (piece->endInBits() > *size) {
        edits.push_back(ir::editOf(*record.getVariable(), record.getDebugLoc(), Edit::Kind::Dropped,
                                   "a piece that lies outside it"));
        record.eraseFromParent();
    } else if (piece->SizeInBits == *size) {
        record.setExpression(
            llvm::DIExpression::get(record.getContext(), record.getExpression()->getElements().drop_back(3)));
    }
}

/// What a global is, if 3.7 can name it: its storage, or an integer.
llvm::Constant* valueOf(const llvm::DIGlobalVariableExpression& link, llvm::GlobalVariable* storage) {
    // The loader leaves what is no expression in that place, for an address inside another global.
    const auto* stated = llvm::dyn_cast_or_null<llvm::DIExpression>(link.getRawExpression());
    const llvm::DIExpression* expression = stated == nullptr ? nullptr : ir::withoutAddressSpace(*stated);
    const auto* type = llvm::dyn_cast_or_null<llvm::DIBasicType>(ir::withoutAliases(link.getVariable()->getType()));
    if (expression == nullptr || expression->getNumElements() == 0)
        return storage;
    if (!expression->isConstant() || expression->isFragment() || type == nullptr || type->getSizeInBits() == 0)
        return nullptr;
    return llvm::ConstantInt::get(link.getContext(),
                                  llvm::APInt(type->getSizeInBits(), expression->getElement(1), false, true));
}

std::map<const llvm::DIGlobalVariableExpression*, llvm::GlobalVariable*> storageOfGlobals(llvm::Module& module) {
    std::map<const llvm::DIGlobalVariableExpression*, llvm::GlobalVariable*> storage;
    for (const llvm::DICompileUnit* unit : module.debug_compile_units())
        for (const llvm::MDOperand& item : ir::itemsOf(unit->getRawGlobalVariables()))
            if (const auto* link = llvm::dyn_cast_or_null<llvm::DIGlobalVariableExpression>(item.get()))
                storage.emplace(link, nullptr);
    for (llvm::GlobalVariable& global : module.globals()) {
        llvm::SmallVector<llvm::DIGlobalVariableExpression*> links;
        global.getDebugInfo(links);
        for (const llvm::DIGlobalVariableExpression* link : links)
            storage[link] = &global;
    }
    return storage;
}

void listLostDescriptions(llvm::Module& module, Edits& edits) {
    for (const auto& [link, storage] : storageOfGlobals(module))
        if (const auto* expression = llvm::dyn_cast_or_null<llvm::DIExpression>(link->getRawExpression());
            valueOf(*link, storage) == nullptr &&
            (storage != nullptr || (expression != nullptr && expression->isConstant())))
            edits.push_back(ir::editOf(*link->getVariable(), nullptr, Edit::Kind::Dropped,
                                       "LLVM 3.7 gives a global no expression, and no storage in pieces"));
    llvm::DebugInfoFinder finder;
    finder.processModule(module);
    for (const llvm::DIType* type : finder.types()) {
        const auto* array =
            type->getTag() == dwarf::DW_TAG_array_type ? llvm::dyn_cast<llvm::DICompositeType>(type) : nullptr;
        const auto isVariable = [](const llvm::DINode* range) {
            return !llvm::isa<llvm::DISubrange>(range) ||
                   llvm::isa_and_nonnull<llvm::MDNode>(llvm::cast<llvm::DISubrange>(range)->getRawCountNode());
        };
        if (type->getTag() == dwarf::DW_TAG_atomic_type ||
            (array != nullptr && llvm::any_of(array->getElements(), isVariable)))
            edits.push_back({Edit::Kind::Dropped,
                             array == nullptr ? "the atomic qualifier of a type: LLVM 3.7 does not have it"
                                              : "the length of an array: it is not a constant",
                             {},
                             {},
                             ir::pathOf(type->getFile()),
                             type->getLine()});
    }
}

llvm::DIExpression* spell(const llvm::DIExpression& expression) {
    llvm::SmallVector<std::uint64_t> elements;
    for (const llvm::DIExpression::ExprOperand& step : expression.expr_ops()) {
        if (step.getOp() == dwarf::DW_OP_LLVM_fragment)
            elements.append({dwarf::DW_OP_bit_piece, step.getArg(0), step.getArg(1)});
        else if (step.getOp() == dwarf::DW_OP_plus_uconst)
            elements.append({dwarf::DW_OP_plus, step.getArg(0)});
        else if (step.getOp() == dwarf::DW_OP_deref)
            elements.push_back(dwarf::DW_OP_deref);
    }
    return llvm::DIExpression::get(expression.getContext(), elements);
}

void spellAsCall(const ir::Module& module, llvm::DbgVariableRecord& record) {
    llvm::IRBuilder<> builder(record.getContext());
    const auto wrapped = [&builder](llvm::Metadata* node) {
        return llvm::MetadataAsValue::get(builder.getContext(), node);
    };
    std::vector<llvm::Value*> arguments{wrapped(record.getRawLocation()), wrapped(record.getVariable()),
                                        wrapped(spell(*record.getExpression()))};
    if (!record.isDbgDeclare())
        arguments.insert(arguments.begin() + 1, builder.getInt64(0));
    const auto types = llvm::map_to_vector(arguments, [](const llvm::Value* argument) { return argument->getType(); });
    llvm::FunctionCallee callee =
        module.get().getOrInsertFunction(record.isDbgDeclare() ? "llvm.dbg.declare" : "llvm.dbg.value",
                                         llvm::FunctionType::get(builder.getVoidTy(), types, false));
    llvm::cast<llvm::Function>(callee.getCallee())->setDoesNotThrow();
    llvm::cast<llvm::Function>(callee.getCallee())->setDoesNotAccessMemory();
    llvm::CallInst* const call = llvm::CallInst::Create(callee, arguments);
    call->setDebugLoc(record.getDebugLoc());
    if (const std::vector<Repeat> repeats = module.layoutOf(record.getVariable(), record.getExpression());
        !repeats.empty() && record.isDbgDeclare()) {
        const auto number = [&builder](std::uint64_t value) {
            return llvm::ConstantAsMetadata::get(builder.getInt32(value));
        };
        std::vector<llvm::Metadata*> layout{
            number(record.getFragment().value_or(llvm::DbgVariableFragmentInfo{0, 0}).OffsetInBits)};
        for (const Repeat& repeat : repeats)
            layout.insert(layout.end(), {number(repeat.strideBits), number(repeat.times)});
        call->setMetadata("dx.dbg.varlayout", llvm::MDTuple::get(builder.getContext(), layout));
    }
    llvm::BasicBlock::iterator next = record.getMarker()->MarkedInstr->getIterator();
    record.eraseFromParent();
    next.setHeadBit(true); // Ahead of the records that are still to be spelt, which would otherwise come before it.
    call->insertBefore(*next->getParent(), next);
}

} // namespace

void reduceDebugInfo(ir::Module& module, Edits& edits) {
    ir::simplifyRecords(module.get(), edits);
    for (llvm::Function& function : module.get()) {
        for (llvm::DbgVariableRecord* record : ir::recordsOf(function)) {
            const std::string whyNot = whyInexpressible(*record);
            if (!whyNot.empty() && !record->isKillLocation())
                edits.push_back(ir::editOf(*record->getVariable(), record->getDebugLoc(), Edit::Kind::Dropped, whyNot));
            if (!whyNot.empty())
                ir::emptyRecord(*record);
        }
        // DXC's own pieces stay as they are, right or wrong.
        for (llvm::DbgVariableRecord* record :
             module.isFromDxc() ? std::vector<llvm::DbgVariableRecord*>{} : ir::recordsOf(function))
            fitPiece(*record, edits);
    }
    if (!module.isFromDxc())
        listLostDescriptions(module.get(), edits);
}

void setSources(ir::Module& module, const EmbeddedSources& sources) {
    llvm::LLVMContext& context = module.get().getContext();
    const auto set = [&](std::string_view name, const std::vector<std::vector<std::string>>& tuples) {
        llvm::NamedMDNode* const list = module.get().getOrInsertNamedMetadata(name);
        list->clearOperands();
        for (const std::vector<std::string>& strings : tuples)
            list->addOperand(llvm::MDTuple::get(
                context, llvm::map_to_vector(strings, [&](const std::string& text) -> llvm::Metadata* {
                    return llvm::MDString::get(context, text);
                })));
    };
    std::vector<std::vector<std::string>> contents;
    for (const SourceFile& file : sources.files)
        contents.push_back({file.path, file.unrenumberedText.empty() ? file.text : file.unrenumberedText});
    std::vector<std::string> defines;
    for (std::size_t word = 0; word + 1 < sources.arguments.size(); ++word)
        if (sources.arguments[word] == "-D")
            defines.push_back(sources.arguments[word + 1]);
    // Blank, as DXC leaves them in a PDB.
    set("dx.source.contents", contents.empty() ? decltype(contents){{"", ""}} : contents);
    set("dx.source.defines", {defines});
    set("dx.source.mainFileName", {{contents.empty() ? "" : contents.front().front()}});
    set("dx.source.args", {sources.arguments});
}

LegacyLinks spellDebugInfo(ir::Module& module) {
    LegacyLinks links;
    // The loader gives an old global two links, of which only one has its storage.
    for (const auto& [link, storage] : storageOfGlobals(module.get()))
        if (auto& described = links.described[link->getVariable()]; described == nullptr)
            described = valueOf(*link, storage);
    llvm::DebugInfoFinder finder;
    for (llvm::Function& function : module.get()) {
        if (llvm::DISubprogram* own = function.getSubprogram()) {
            links.described.emplace(own, &function);
            finder.processSubprogram(own);
        }
        for (const llvm::Instruction& instruction : llvm::instructions(function))
            finder.processInstruction(module.get(), instruction);
    }
    for (const llvm::DICompileUnit* unit : module.get().debug_compile_units()) {
        std::vector<llvm::Metadata*> definitions;
        for (llvm::DISubprogram* subprogram : finder.subprograms())
            if (subprogram->isDefinition() && subprogram->getUnit() == unit)
                definitions.push_back(subprogram);
        links.subprogramsOfUnit[unit] = llvm::MDTuple::get(unit->getContext(), definitions);
    }
    for (llvm::Function& function : module.get())
        for (llvm::DbgVariableRecord* record : ir::recordsOf(function))
            spellAsCall(module, *record);
    return links;
}

} // namespace passlens::dxil
