#include "core/formats/dxil/metadata_table.h"

#include "core/formats/llvm/debug_info_reader.h"
#include "core/formats/llvm/pointees.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include <set>

namespace passlens::dxil {
namespace {

namespace bitc = llvm::bitc;
namespace dwarf = llvm::dwarf;
using llvm::dyn_cast;

using Layout = MetadataTable::Layout;

constexpr std::uint64_t kNothing = 0;
constexpr std::uint64_t kTagAutoVariable = 0x100;
constexpr std::uint64_t kTagArgumentVariable = 0x101;

std::uint64_t flag(bool value) {
    return value ? 1 : 0;
}

std::uint64_t knownFlags(llvm::DINode::DIFlags flags) {
    return static_cast<std::uint64_t>(flags) & 0x7fffU;
}

/// Unlike `signedField`, this complements a negative number.
std::uint64_t rotated(std::int64_t value) {
    const std::uint64_t shifted = static_cast<std::uint64_t>(value) << 1U;
    return value < 0 ? ~shifted : shifted;
}

/// The node to write in place of this one.
const llvm::Metadata* standInFor(const llvm::Metadata* node) {
    for (int depth = 0; node != nullptr && depth < kDeepestNesting; ++depth) {
        if (const auto* link = dyn_cast<llvm::DIGlobalVariableExpression>(node))
            node = link->getRawVariable();
        else if (const auto* derived = dyn_cast<llvm::DIDerivedType>(node);
                 derived != nullptr && derived->getTag() == dwarf::DW_TAG_atomic_type)
            node = derived->getRawBaseType();
        else if (const auto* range = dyn_cast<llvm::DISubrangeType>(node))
            node = range->getRawBaseType();
        else if (const auto* common = dyn_cast<llvm::DICommonBlock>(node))
            node = common->getRawScope();
        else
            return llvm::isa<llvm::DILabel, llvm::DIAssignID, llvm::DIMacroNode, llvm::GenericDINode,
                             llvm::DIObjCProperty>(node)
                       ? nullptr
                       : node;
    }
    return nullptr;
}

/// Null if none is left.
template <typename Keep>
const llvm::Metadata* filtered(const llvm::MDNode& owner, const llvm::Metadata* list, Keep keep) {
    std::vector<llvm::Metadata*> kept;
    for (const llvm::MDOperand& item : ir::itemsOf(list))
        if (keep(item.get()))
            kept.push_back(item.get());
    return kept.empty() ? nullptr : llvm::MDTuple::get(owner.getContext(), kept);
}

Layout layoutOfType(const llvm::DIType& type) {
    const std::uint64_t distinct = flag(type.isDistinct());
    if (const auto* signature = dyn_cast<llvm::DISubroutineType>(&type))
        return {bitc::METADATA_SUBROUTINE_TYPE, {distinct, knownFlags(type.getFlags()), signature->getRawTypeArray()}};
    const auto* derived = dyn_cast<llvm::DIDerivedType>(&type);
    const auto* composite = dyn_cast<llvm::DICompositeType>(&type);
    if (derived == nullptr && composite == nullptr) {
        const auto* basic = dyn_cast<llvm::DIBasicType>(&type);
        return {bitc::METADATA_BASIC_TYPE,
                {distinct, basic == nullptr ? dwarf::DW_TAG_unspecified_type : type.getTag(), type.getRawName(),
                 type.getSizeInBits(), type.getAlignInBits(), basic == nullptr ? kNothing : basic->getEncoding()}};
    }
    Layout layout{derived == nullptr ? bitc::METADATA_COMPOSITE_TYPE : bitc::METADATA_DERIVED_TYPE,
                  {distinct, type.getTag(), type.getRawName(), type.getRawFile(), type.getLine(), type.getRawScope(),
                   derived == nullptr ? composite->getRawBaseType() : derived->getRawBaseType(), type.getSizeInBits(),
                   type.getAlignInBits(), type.getOffsetInBits(), knownFlags(type.getFlags())}};
    if (composite != nullptr)
        layout.fields.insert(layout.fields.end(),
                             {composite->getRawElements(), composite->getRuntimeLang(), composite->getRawVTableHolder(),
                              composite->getRawTemplateParams(), composite->getRawIdentifier()});
    else // Bit fields and base classes have found other uses for this field since.
        layout.fields.emplace_back(
            type.isBitField() || type.getTag() == dwarf::DW_TAG_inheritance ? nullptr : derived->getRawExtraData());
    return layout;
}

Layout layoutOfPart(const llvm::MDNode& node) {
    const std::uint64_t distinct = flag(node.isDistinct());
    if (const auto* range = dyn_cast<llvm::DISubrange>(&node)) {
        const auto* length = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(range->getRawCountNode());
        const auto* lower = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(range->getRawLowerBound());
        return {bitc::METADATA_SUBRANGE,
                {distinct, length == nullptr ? UINT64_MAX : static_cast<std::uint64_t>(length->getSExtValue()),
                 rotated(lower == nullptr ? 0 : lower->getSExtValue())}};
    }
    if (llvm::isa<llvm::DIGenericSubrange>(node))
        return {bitc::METADATA_SUBRANGE, {distinct, UINT64_MAX, kNothing}};
    if (const auto* choice = dyn_cast<llvm::DIEnumerator>(&node)) {
        const llvm::APInt value =
            choice->isUnsigned() ? choice->getValue().zextOrTrunc(64) : choice->getValue().sextOrTrunc(64);
        return {bitc::METADATA_ENUMERATOR, {distinct, rotated(value.getSExtValue()), choice->getRawName()}};
    }
    if (const auto* parameter = dyn_cast<llvm::DITemplateTypeParameter>(&node))
        return {bitc::METADATA_TEMPLATE_TYPE, {distinct, parameter->getRawName(), parameter->getRawType()}};
    if (const auto* parameter = dyn_cast<llvm::DITemplateValueParameter>(&node))
        return {
            bitc::METADATA_TEMPLATE_VALUE,
            {distinct, parameter->getTag(), parameter->getRawName(), parameter->getRawType(), parameter->getValue()}};
    if (const auto* import = dyn_cast<llvm::DIImportedEntity>(&node))
        return {bitc::METADATA_IMPORTED_ENTITY,
                {distinct, import->getTag(), import->getRawScope(), import->getRawEntity(), import->getLine(),
                 import->getRawName()}};
    if (const auto* local = dyn_cast<llvm::DILocalVariable>(&node)) {
        // DXC tags a global that it has made local as an argument, and gives it no number.
        const bool isArgument = local->isParameter() || local->getName().starts_with("global.");
        return {bitc::METADATA_LOCAL_VAR,
                {distinct, isArgument ? kTagArgumentVariable : kTagAutoVariable, local->getRawScope(),
                 local->getRawName(), local->getRawFile(), local->getLine(), local->getRawType(), local->getArg(),
                 knownFlags(local->getFlags())}};
    }
    // A location alone names its scope by the plain number, which is one less than a reference.
    if (const auto* location = dyn_cast<llvm::DILocation>(&node))
        return {bitc::METADATA_LOCATION,
                {distinct, location->getLine(), location->getColumn(), location->getRawScope(),
                 location->getRawInlinedAt()}};
    Layout layout{bitc::METADATA_EXPRESSION, {distinct}};
    for (const std::uint64_t element : llvm::cast<llvm::DIExpression>(node).getElements())
        layout.fields.emplace_back(element);
    return layout;
}

} // namespace

Layout MetadataTable::layoutOfScope(const llvm::MDNode& node) {
    const std::uint64_t distinct = flag(node.isDistinct());
    llvm::Constant* const value = links_.described.contains(&node) ? links_.described.at(&node) : nullptr;
    const llvm::Metadata* described = value == nullptr ? nullptr : llvm::ConstantAsMetadata::get(value);
    if (const auto* file = dyn_cast<llvm::DIFile>(&node))
        return {bitc::METADATA_FILE, {distinct, file->getRawFilename(), file->getRawDirectory()}};
    if (const auto* unit = dyn_cast<llvm::DICompileUnit>(&node)) {
        std::set<const llvm::Metadata*> seen; // A global in pieces is listed once for each.
        const llvm::DISourceLanguageName language = unit->getSourceLanguage();
        return {bitc::METADATA_COMPILE_UNIT,
                {flag(true),
                 language.hasVersionedName() ? std::uint64_t{dwarf::DW_LANG_C_plus_plus} : language.getName(),
                 unit->getRawFile(), unit->getRawProducer(), flag(unit->isOptimized()), unit->getRawFlags(),
                 unit->getRuntimeVersion(), unit->getRawSplitDebugFilename(),
                 unit->getEmissionKind() == llvm::DICompileUnit::FullDebug ? 1U : 2U, unit->getRawEnumTypes(),
                 unit->getRawRetainedTypes(),
                 links_.subprogramsOfUnit.contains(unit) ? links_.subprogramsOfUnit.at(unit) : nullptr,
                 filtered(node, unit->getRawGlobalVariables(),
                          [&seen](const llvm::Metadata* each) { return seen.insert(standInFor(each)).second; }),
                 unit->getRawImportedEntities(), unit->getDWOId()}};
    }
    if (const auto* function = dyn_cast<llvm::DISubprogram>(&node))
        return {bitc::METADATA_SUBPROGRAM,
                {kNothing, function->getRawScope(), function->getRawName(), function->getRawLinkageName(),
                 function->getRawFile(), function->getLine(), function->getRawType(), flag(function->isLocalToUnit()),
                 flag(function->isDefinition()), function->getScopeLine(), function->getRawContainingType(),
                 function->getVirtuality(), function->getVirtualIndex(), knownFlags(function->getFlags()),
                 flag(function->isOptimized()), described, function->getRawTemplateParams(),
                 function->getRawDeclaration(),
                 filtered(node, function->getRawRetainedNodes(), llvm::IsaAndPresentPred<llvm::DILocalVariable>)}};
    if (const auto* global = dyn_cast<llvm::DIGlobalVariable>(&node))
        return {bitc::METADATA_GLOBAL_VAR,
                {kNothing, global->getRawScope(), global->getRawName(), global->getRawLinkageName(),
                 global->getRawFile(), global->getLine(), global->getRawType(), flag(global->isLocalToUnit()),
                 flag(global->isDefinition()), described, global->getRawStaticDataMemberDeclaration()}};
    if (const auto* block = dyn_cast<llvm::DILexicalBlock>(&node))
        return {bitc::METADATA_LEXICAL_BLOCK,
                {distinct, block->getRawScope(), block->getRawFile(), block->getLine(), block->getColumn()}};
    if (const auto* block = dyn_cast<llvm::DILexicalBlockFile>(&node))
        return {bitc::METADATA_LEXICAL_BLOCK_FILE,
                {distinct, block->getRawScope(), block->getRawFile(), block->getDiscriminator()}};
    if (const auto* space = dyn_cast<llvm::DINamespace>(&node))
        return {bitc::METADATA_NAMESPACE, {distinct, space->getRawScope(), kNothing, space->getRawName(), kNothing}};
    const auto& module = llvm::cast<llvm::DIModule>(node);
    return {bitc::METADATA_MODULE,
            {distinct, module.getRawScope(), module.getRawName(), module.getRawConfigurationMacros(),
             module.getRawIncludePath(), kNothing}};
}

Layout MetadataTable::layoutOf(const llvm::Metadata& node) {
    if (const auto* text = dyn_cast<llvm::MDString>(&node))
        return {bitc::METADATA_STRING_OLD, {text->bytes_begin(), text->bytes_end()}};
    ir::TypedConstant constant = ir::typedConstantOf(&node);
    if (const auto* plain = dyn_cast<llvm::ConstantAsMetadata>(&node))
        constant.pointer = plain->getValue();
    if (constant.pointer != nullptr) {
        const TypedValue value = values_.constant(*constant.pointer, constant.pointee);
        return {bitc::METADATA_VALUE, {value.type, value.id}};
    }
    if (const auto* tuple = dyn_cast<llvm::MDTuple>(&node)) {
        Layout layout{tuple->isDistinct() ? bitc::METADATA_DISTINCT_NODE : bitc::METADATA_NODE, {}};
        for (const llvm::MDOperand& operand : tuple->operands())
            layout.fields.emplace_back(operand.get());
        return layout;
    }
    if (const auto* type = dyn_cast<llvm::DIType>(&node))
        return layoutOfType(*type);
    const auto& other = llvm::cast<llvm::MDNode>(node);
    return llvm::isa<llvm::DIScope, llvm::DIGlobalVariable>(other) ? layoutOfScope(other) : layoutOfPart(other);
}

/// Operands come first, as strings must, wherever no cycle prevents it.
std::uint64_t MetadataTable::reference(const llvm::Metadata* node) {
    struct Visit {
        const llvm::Metadata* node;
        Layout layout;
        std::size_t next = 0;
    };
    std::vector<Visit> stack;
    const auto visit = [&](const llvm::Metadata* each) {
        if (each != nullptr && references_.try_emplace(each, 0).second)
            stack.push_back({each, layoutOf(*each)});
    };
    node = standInFor(node);
    for (visit(node); !stack.empty();) {
        if (Visit& top = stack.back(); top.next < top.layout.fields.size()) {
            Field& field = top.layout.fields[top.next++];
            field.node = standInFor(field.node);
            visit(field.node);
        } else {
            references_[top.node] = 1 + append(order_, std::move(top.layout));
            stack.pop_back();
        }
    }
    return node == nullptr ? 0 : references_.at(node);
}

std::vector<BitRecord> MetadataTable::records() {
    std::vector<BitRecord> records;
    for (const Layout& layout : order_) {
        BitRecord& record = records.emplace_back(layout.code);
        for (const Field& field : layout.fields)
            record.fields.push_back(field.node == nullptr ? field.number : references_.at(field.node));
        if (layout.code == bitc::METADATA_LOCATION)
            --record.fields[3];
    }
    return records;
}

} // namespace passlens::dxil
