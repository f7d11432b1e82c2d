#include "core/formats/dxil/value_table.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace passlens::dxil {
namespace {

namespace bitc = llvm::bitc;
using llvm::dyn_cast;

std::string printed(const auto& thing) {
    std::string text;
    llvm::raw_string_ostream(text) << thing;
    return text;
}

void appendAttribute(const llvm::Attribute& attribute, Fields& fields) {
    enum Form : std::uint8_t { Flag = 0, Number = 1, Key = 3, KeyAndValue = 4 };
    using llvm::Attribute;
    static const std::map<Attribute::AttrKind, unsigned> kFlags{
        {Attribute::AlwaysInline, bitc::ATTR_KIND_ALWAYS_INLINE},
        {Attribute::ByVal, bitc::ATTR_KIND_BY_VAL},
        {Attribute::InlineHint, bitc::ATTR_KIND_INLINE_HINT},
        {Attribute::InReg, bitc::ATTR_KIND_IN_REG},
        {Attribute::MinSize, bitc::ATTR_KIND_MIN_SIZE},
        {Attribute::NoAlias, bitc::ATTR_KIND_NO_ALIAS},
        {Attribute::NoDuplicate, bitc::ATTR_KIND_NO_DUPLICATE},
        {Attribute::NoInline, bitc::ATTR_KIND_NO_INLINE},
        {Attribute::NoReturn, bitc::ATTR_KIND_NO_RETURN},
        {Attribute::NoUnwind, bitc::ATTR_KIND_NO_UNWIND},
        {Attribute::OptimizeForSize, bitc::ATTR_KIND_OPTIMIZE_FOR_SIZE},
        {Attribute::ReadNone, bitc::ATTR_KIND_READ_NONE},
        {Attribute::ReadOnly, bitc::ATTR_KIND_READ_ONLY},
        {Attribute::SExt, bitc::ATTR_KIND_S_EXT},
        {Attribute::StructRet, bitc::ATTR_KIND_STRUCT_RET},
        {Attribute::ZExt, bitc::ATTR_KIND_Z_EXT},
        {Attribute::OptimizeNone, bitc::ATTR_KIND_OPTIMIZE_NONE},
        {Attribute::NonNull, bitc::ATTR_KIND_NON_NULL},
        {Attribute::Convergent, bitc::ATTR_KIND_CONVERGENT}};
    const auto add = [&fields](const Fields& more) { fields.insert(fields.end(), more.begin(), more.end()); };
    if (attribute.isStringAttribute()) {
        add({attribute.getValueAsString().empty() ? Key : KeyAndValue});
        add(fieldsOf(attribute.getKindAsString().str() + '\0'));
        if (!attribute.getValueAsString().empty())
            add(fieldsOf(attribute.getValueAsString().str() + '\0'));
    } else if (const Attribute::AttrKind kind = attribute.getKindAsEnum(); kFlags.contains(kind)) {
        add({Flag, kFlags.at(kind)});
    } else if (kind == Attribute::Alignment || kind == Attribute::Dereferenceable) {
        add({Number, kind == Attribute::Alignment ? bitc::ATTR_KIND_ALIGNMENT : bitc::ATTR_KIND_DEREFERENCEABLE,
             attribute.getValueAsInt()});
    } else if (kind == Attribute::Captures && llvm::capturesNothing(attribute.getCaptureInfo())) {
        add({Flag, bitc::ATTR_KIND_NO_CAPTURE});
    } else if (kind == Attribute::Memory) {
        const llvm::MemoryEffects effects = attribute.getMemoryEffects();
        if (effects.onlyReadsMemory())
            add({Flag, effects.doesNotAccessMemory() ? bitc::ATTR_KIND_READ_NONE : bitc::ATTR_KIND_READ_ONLY});
        if (effects.onlyAccessesArgPointees() && !effects.doesNotAccessMemory())
            add({Flag, bitc::ATTR_KIND_ARGMEMONLY});
    }
}

} // namespace

Fields fieldsOf(std::string_view text) {
    const llvm::ArrayRef<std::uint8_t> bytes = llvm::arrayRefFromStringRef(text);
    return {bytes.begin(), bytes.end()};
}

std::uint64_t signedField(std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    return value >= 0 ? bits << 1U : (-bits << 1U) | 1U;
}

void refuseAsTooNew(std::string_view what) {
    throw FormatError(concat("it has ", trimmed(what), ", which cannot be written as DXIL"));
}

std::uint64_t castCode(unsigned opcode) {
    using llvm::Instruction;
    constexpr std::array kCasts{Instruction::Trunc,        Instruction::ZExt,     Instruction::SExt,
                                Instruction::FPToUI,       Instruction::FPToSI,   Instruction::UIToFP,
                                Instruction::SIToFP,       Instruction::FPTrunc,  Instruction::FPExt,
                                Instruction::PtrToInt,     Instruction::IntToPtr, Instruction::BitCast,
                                Instruction::AddrSpaceCast};
    const auto* found = std::ranges::find(kCasts, opcode);
    if (found == kCasts.end())
        refuseAsTooNew(Instruction::getOpcodeName(opcode));
    return found - kCasts.begin();
}

ValueTable::ValueTable(const llvm::Module& module, PointerTypes& pointers) : pointers_(pointers) {
    for (const llvm::GlobalVariable& global : module.globals())
        globals_.emplace(&global, globals_.size());
    for (const llvm::Function& function : module)
        globals_.emplace(&function, globals_.size());
    if (const llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
        list != nullptr && list->getValueType()->isArrayTy())
        constructorEntry_ = list->getValueType()->getArrayElementType();
}

llvm::Type* ValueTable::pointeeOfMember(const llvm::Type* aggregate, unsigned member) const {
    llvm::LLVMContext& context = aggregate->getContext();
    if (aggregate == constructorEntry_ && member == 1)
        return llvm::FunctionType::get(llvm::Type::getVoidTy(context), false);
    return llvm::Type::getInt8Ty(context);
}

std::uint64_t ValueTable::addType(BitRecord record) {
    const auto [known, isNew] = typeIds_.try_emplace(record, typeCount);
    if (isNew) {
        types.push_back(std::move(record));
        ++typeCount;
    }
    return known->second;
}

std::uint64_t ValueTable::addNamedType(llvm::Type* modern, const std::string& name, BitRecord record) {
    if (!name.empty())
        types.push_back({bitc::TYPE_CODE_STRUCT_NAME, fieldsOf(name)});
    types.push_back(std::move(record));
    return namedTypes_[modern] = typeCount++;
}

std::uint64_t ValueTable::type(llvm::Type* modern, llvm::Type* pointee) {
    using llvm::Type;
    static const std::map<Type::TypeID, unsigned> kPlain{
        {Type::VoidTyID, bitc::TYPE_CODE_VOID},   {Type::HalfTyID, bitc::TYPE_CODE_HALF},
        {Type::FloatTyID, bitc::TYPE_CODE_FLOAT}, {Type::DoubleTyID, bitc::TYPE_CODE_DOUBLE},
        {Type::LabelTyID, bitc::TYPE_CODE_LABEL}, {Type::MetadataTyID, bitc::TYPE_CODE_METADATA}};
    if (const auto known = namedTypes_.find(modern); known != namedTypes_.end())
        return known->second;
    if (kPlain.contains(modern->getTypeID()))
        return addType({kPlain.at(modern->getTypeID()), {}});
    if (modern->isIntegerTy())
        return addType({bitc::TYPE_CODE_INTEGER, {modern->getIntegerBitWidth()}});
    if (modern->isPointerTy())
        return addType({bitc::TYPE_CODE_POINTER,
                        {type(pointee == nullptr ? Type::getInt8Ty(modern->getContext()) : pointee),
                         modern->getPointerAddressSpace()}});
    if (modern->isArrayTy())
        return addType({bitc::TYPE_CODE_ARRAY, {modern->getArrayNumElements(), type(modern->getArrayElementType())}});
    if (const auto* vector = dyn_cast<llvm::FixedVectorType>(modern))
        return addType({bitc::TYPE_CODE_VECTOR, {vector->getNumElements(), type(vector->getElementType())}});
    // A resource's handle, which DXIL too keeps in a struct of one pointer.
    if (modern->isTargetExtTy())
        return addNamedType(modern, printed(*modern),
                            {bitc::TYPE_CODE_STRUCT_NAMED, {0, type(llvm::PointerType::get(modern->getContext(), 0))}});
    const auto* structure = dyn_cast<llvm::StructType>(modern);
    if (structure == nullptr && !modern->isFunctionTy())
        refuseAsTooNew("the type " + printed(*modern));
    Fields fields{
        static_cast<std::uint64_t>(structure == nullptr ? modern->isFunctionVarArg() : structure->isPacked())};
    for (const auto [member, inner] : llvm::enumerate(modern->subtypes()))
        fields.push_back(type(inner, pointeeOfMember(modern, member)));
    if (structure == nullptr || structure->isLiteral())
        return addType({structure == nullptr ? bitc::TYPE_CODE_FUNCTION : bitc::TYPE_CODE_STRUCT_ANON, fields});
    return addNamedType(modern, structure->getName().str(),
                        {structure->isOpaque() ? bitc::TYPE_CODE_OPAQUE : bitc::TYPE_CODE_STRUCT_NAMED, fields});
}

std::uint64_t ValueTable::typeOf(const llvm::Value& value) {
    if (const auto* function = dyn_cast<llvm::Function>(&value))
        return addType({bitc::TYPE_CODE_POINTER, {signatureOf(*function), 0}});
    return type(value.getType(), value.getType()->isPointerTy() ? pointers_.pointeeOf(value) : nullptr);
}

std::uint64_t ValueTable::signatureOf(const llvm::Function& function) {
    llvm::Type* const result = function.getReturnType();
    Fields fields{static_cast<std::uint64_t>(function.isVarArg()),
                  type(result, result->isPointerTy() ? pointers_.pointeeOfResult(function) : nullptr)};
    for (const llvm::Argument& argument : function.args())
        fields.push_back(typeOf(argument));
    return addType({bitc::TYPE_CODE_FUNCTION, fields});
}

TypedValue ValueTable::addConstant(std::uint64_t type, BitRecord record) {
    const auto [known, isNew] = constantIds_.try_emplace({type, record}, size());
    if (isNew)
        constants.emplace_back(type, std::move(record));
    return {known->second, type};
}

TypedValue ValueTable::constant(const llvm::Constant& value, llvm::Type* pointee) {
    if (llvm::isa<llvm::UndefValue>(value) || value.isNullValue())
        return addConstant(type(value.getType(), pointee),
                           {value.isNullValue() ? bitc::CST_CODE_NULL : bitc::CST_CODE_UNDEF, {}});
    if (pointee == nullptr || !value.getType()->isPointerTy() || typeOf(value) == type(value.getType(), pointee))
        return naturalConstant(value);
    return convertPointer(value, pointee);
}

/// Today's LLVM folds both of these away: the address of a first element, and a cast.
TypedValue ValueTable::convertPointer(const llvm::Constant& value, llvm::Type* pointee) {
    const std::uint64_t wanted = type(value.getType(), pointee);
    if (const auto* moved = dyn_cast<llvm::AddrSpaceCastOperator>(&value)) {
        const TypedValue inner = constant(*llvm::cast<llvm::Constant>(moved->getPointerOperand()), pointee);
        return addConstant(wanted, {bitc::CST_CODE_CE_CAST, {bitc::CAST_ADDRSPACECAST, inner.type, inner.id}});
    }
    const TypedValue whole = naturalConstant(value);
    llvm::Type* inner = pointers_.pointeeOf(value);
    int depth = 0;
    for (; inner != pointee && inner->getNumContainedTypes() > 0 && (inner->isAggregateType() || inner->isVectorTy());
         ++depth)
        inner = inner->getContainedType(0);
    if (inner != pointee || depth == 0)
        return addConstant(wanted, {bitc::CST_CODE_CE_CAST, {bitc::CAST_BITCAST, whole.type, whole.id}});
    const TypedValue zero = constant(*llvm::Constant::getNullValue(llvm::Type::getInt32Ty(value.getContext())));
    Fields fields{type(pointers_.pointeeOf(value)), whole.type, whole.id};
    for (; depth >= 0; --depth)
        fields.insert(fields.end(), {zero.type, zero.id});
    return addConstant(wanted, {bitc::CST_CODE_CE_INBOUNDS_GEP, fields});
}

TypedValue ValueTable::naturalConstant(const llvm::Constant& value) {
    const std::uint64_t own = typeOf(value);
    if (const auto global = globals_.find(&value); global != globals_.end())
        return {global->second, own};
    Fields fields;
    if (const auto* element = dyn_cast<llvm::GEPOperator>(&value)) {
        fields.push_back(type(element->getSourceElementType()));
        for (const llvm::Value* operand : element->operand_values()) {
            const TypedValue each = constant(*llvm::cast<llvm::Constant>(operand), element->getSourceElementType());
            fields.insert(fields.end(), {each.type, each.id});
        }
        return addConstant(
            own, {element->isInBounds() ? bitc::CST_CODE_CE_INBOUNDS_GEP : bitc::CST_CODE_CE_GEP_OLD, fields});
    }
    if (const auto* expression = dyn_cast<llvm::ConstantExpr>(&value); expression != nullptr && expression->isCast()) {
        const TypedValue inner = constant(*expression->getOperand(0));
        return addConstant(own, {bitc::CST_CODE_CE_CAST, {castCode(expression->getOpcode()), inner.type, inner.id}});
    }
    if (!llvm::isa<llvm::ConstantExpr>(value) &&
        (value.getType()->isAggregateType() || value.getType()->isVectorTy())) {
        for (unsigned member = 0; value.getAggregateElement(member) != nullptr; ++member)
            fields.push_back(constant(*value.getAggregateElement(member), pointeeOfMember(value.getType(), member)).id);
        return addConstant(own, {bitc::CST_CODE_AGGREGATE, fields});
    }
    if (const auto* real = dyn_cast<llvm::ConstantFP>(&value))
        return addConstant(own, {bitc::CST_CODE_FLOAT, {real->getValueAPF().bitcastToAPInt().getZExtValue()}});
    const auto* integer = dyn_cast<llvm::ConstantInt>(&value);
    if (integer == nullptr)
        refuseAsTooNew("the constant " + printed(value));
    if (integer->getBitWidth() <= 64)
        return addConstant(own, {bitc::CST_CODE_INTEGER, {signedField(integer->getSExtValue())}});
    for (const std::uint64_t word : llvm::ArrayRef(integer->getValue().getRawData(), integer->getValue().getNumWords()))
        fields.push_back(signedField(static_cast<std::int64_t>(word)));
    return addConstant(own, {bitc::CST_CODE_WIDE_INTEGER, fields});
}

std::uint64_t ValueTable::attributes(const llvm::AttributeList& list) {
    BitRecord groups{bitc::PARAMATTR_CODE_ENTRY, {}};
    for (const unsigned position : list.indexes()) {
        Fields group{position};
        for (const llvm::Attribute& attribute : list.getAttributes(position))
            appendAttribute(attribute, group);
        if (group.size() == 1)
            continue;
        const auto [known, isNew] = groupIds_.try_emplace(group, groupIds_.size() + 1);
        group.insert(group.begin(), known->second);
        if (isNew)
            attributeGroups.push_back({bitc::PARAMATTR_GRP_CODE_ENTRY, group});
        groups.fields.push_back(known->second);
    }
    if (groups.fields.empty())
        return 0;
    const auto known = std::ranges::find(attributeLists, groups);
    return 1 + (known == attributeLists.end() ? append(attributeLists, groups) : known - attributeLists.begin());
}

} // namespace passlens::dxil
