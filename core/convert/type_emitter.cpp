// Where validators are stricter than the specification, these follow the validators.
#include "core/convert/description_emitter.h"

#include "core/formats/llvm/debug_info_reader.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace passlens::convert {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using spirv::DebugOp;
using spirv::Id;

std::optional<spirv::Encoding> encodingOf(unsigned encoding) {
    using enum spirv::Encoding;
    static const std::map<unsigned, spirv::Encoding> kEncodings{{dwarf::DW_ATE_address, Address},
                                                                {dwarf::DW_ATE_boolean, Boolean},
                                                                {dwarf::DW_ATE_float, Float},
                                                                {dwarf::DW_ATE_signed, Signed},
                                                                {dwarf::DW_ATE_signed_char, SignedChar},
                                                                {dwarf::DW_ATE_unsigned, Unsigned},
                                                                {dwarf::DW_ATE_UTF, Unsigned},
                                                                {dwarf::DW_ATE_unsigned_char, UnsignedChar}};
    return kEncodings.contains(encoding) ? std::optional(kEncodings.at(encoding)) : std::nullopt;
}

std::optional<spirv::Qualifier> qualifierOf(unsigned tag) {
    using enum spirv::Qualifier;
    static const std::map<unsigned, spirv::Qualifier> kQualifiers{{dwarf::DW_TAG_const_type, Const},
                                                                  {dwarf::DW_TAG_volatile_type, Volatile},
                                                                  {dwarf::DW_TAG_restrict_type, Restrict},
                                                                  {dwarf::DW_TAG_atomic_type, Atomic}};
    return kQualifiers.contains(tag) ? std::optional(kQualifiers.at(tag)) : std::nullopt;
}

} // namespace

std::optional<spv::StorageClass> storageClassOf(unsigned addressSpace) {
    using enum spv::StorageClass;
    constexpr std::array kClasses{Function,        CrossWorkgroup, UniformConstant, Workgroup,   Generic,
                                  DeviceOnlyINTEL, HostOnlyINTEL,  Input,           Output,      CodeSectionINTEL,
                                  Private,         StorageBuffer,  Uniform,         PushConstant};
    return addressSpace < kClasses.size() ? std::optional(kClasses.at(addressSpace)) : std::nullopt;
}

void DescriptionEmitter::drop(const llvm::DIType& node, std::string_view what, std::string_view reason) {
    edits_.push_back(
        {Edit::Kind::Dropped,
         concat(what, node.getName().empty() ? "" : concat(" '", node.getName().str(), '\''), ": ", reason),
         {},
         {},
         ir::pathOf(node.getFile()),
         node.getLine()});
}

Id DescriptionEmitter::opaque(const llvm::DIType& node, std::string_view reason) {
    if (!reason.empty())
        drop(node, "the insides of the type", reason);
    return editor_.opaqueType(node.getName(),
                              std::in_range<std::uint32_t>(node.getSizeInBits()) ? node.getSizeInBits() : 0);
}

Id DescriptionEmitter::type(const llvm::DIType* node) {
    if (node == nullptr)
        return editor_.opaqueType("void");
    if (const auto found = known_.find(node); found != known_.end())
        return found->second;
    const auto* composite = dyn_cast<llvm::DICompositeType>(node);
    Id id = 0;
    if (!std::in_range<std::uint32_t>(node->getSizeInBits()))
        id = opaque(*node, "its size in bits does not fit in 32");
    else if (const auto* derived = dyn_cast<llvm::DIDerivedType>(node))
        id = derivedType(*derived);
    else if (const auto* signature = dyn_cast<llvm::DISubroutineType>(node))
        id = functionType(signature);
    else if (composite == nullptr)
        id = basicType(*node);
    else if (node->getTag() == dwarf::DW_TAG_array_type)
        id = sequenceType(*composite);
    else
        id = node->getTag() == dwarf::DW_TAG_enumeration_type ? enumType(*composite) : compositeType(*composite);
    return known_[node] = id;
}

Id DescriptionEmitter::basicType(const llvm::DIType& node) {
    const auto* basic = dyn_cast<llvm::DIBasicType>(&node);
    const std::optional<spirv::Encoding> encoding = encodingOf(basic == nullptr ? 0 : basic->getEncoding());
    if (!encoding)
        return opaque(node, node.getTag() == dwarf::DW_TAG_unspecified_type ? "" : "SPIR-V has no such encoding");
    return editor_.sharedDebug(DebugOp::TypeBasic, {editor_.string(node.getName()), number(node.getSizeInBits()),
                                                    number(*encoding), number(0)});
}

Id DescriptionEmitter::derivedType(const llvm::DIDerivedType& node) {
    const unsigned tag = node.getTag();
    const llvm::DIType* base = node.getBaseType();
    if (const std::optional<spirv::Qualifier> qualifier = qualifierOf(tag))
        return editor_.sharedDebug(DebugOp::TypeQualifier, {type(base), number(*qualifier)});
    if (tag == dwarf::DW_TAG_ptr_to_member_type)
        return editor_.sharedDebug(DebugOp::TypePtrToMember, {type(base), type(node.getClassType())});
    if (tag == dwarf::DW_TAG_pointer_type || tag == dwarf::DW_TAG_reference_type ||
        tag == dwarf::DW_TAG_rvalue_reference_type) {
        const std::optional<spv::StorageClass> storage = storageClassOf(node.getDWARFAddressSpace().value_or(0));
        if (!storage)
            return opaque(node, "its address space is no storage class");
        const std::uint32_t flags = flagsOf(node.getFlags()) |
                                    (tag == dwarf::DW_TAG_reference_type ? spirv::kFlagLValueReference : 0) |
                                    (tag == dwarf::DW_TAG_rvalue_reference_type ? spirv::kFlagRValueReference : 0);
        const Id target =
            base == nullptr && options_.voidAsNone ? editor_.sharedDebug(DebugOp::InfoNone, {}) : type(base);
        return editor_.sharedDebug(DebugOp::TypePointer, {target, number(*storage), number(flags)});
    }
    Id meant = type(base);
    if (const spirv::Entry* alias = editor_.definition(meant, DebugOp::Typedef))
        meant = alias->operand(spirv::DebugTypedef::Base);
    if (tag == dwarf::DW_TAG_typedef && editor_.definition(meant, DebugOp::TypeBasic) != nullptr)
        return editor_.sharedDebug(DebugOp::Typedef, {editor_.string(node.getName()), meant, source(node.getFile()),
                                                      number(node.getLine()), number(0), parentOfType(node)});
    const bool namesIt = llvm::isa_and_nonnull<llvm::DICompositeType>(base) && base->getName() == node.getName();
    if (tag == dwarf::DW_TAG_typedef && !namesIt)
        drop(node, "the alias", "validators allow one only for a scalar, so the type goes by its own name");
    return type(base);
}

Id DescriptionEmitter::sequenceType(const llvm::DICompositeType& node) {
    spirv::Words operands{type(node.getBaseType())};
    for (const llvm::DINode* range : node.getElements()) {
        const std::int64_t length = ir::lengthOf(range);
        if (const auto* bounds = dyn_cast_or_null<llvm::DISubrange>(range);
            bounds != nullptr && llvm::isa_and_nonnull<llvm::MDNode>(bounds->getRawCountNode()))
            drop(node, "the length of an array", "it is not a constant");
        operands.push_back(number(length));
    }
    if (operands.size() == 1)
        operands.push_back(number(0));
    Id element = operands.front();
    if (const spirv::Entry* alias = editor_.definition(element, DebugOp::Typedef))
        element = alias->operand(spirv::DebugTypedef::Base);
    const std::uint32_t length = editor_.valueOf(operands[1]);
    if (node.isVector() && length >= 1 && length <= 4 && editor_.definition(element, DebugOp::TypeBasic) != nullptr)
        return editor_.sharedDebug(DebugOp::TypeVector, {element, operands[1]});
    return editor_.sharedDebug(DebugOp::TypeArray, operands);
}

Id DescriptionEmitter::enumType(const llvm::DICompositeType& node) {
    if (node.getSizeInBits() == 0)
        return opaque(node, {});
    spirv::Words operands{editor_.string(node.getName()),
                          node.getBaseType() == nullptr ? editor_.sharedDebug(DebugOp::InfoNone, {})
                                                        : type(node.getBaseType()),
                          source(node.getFile()),
                          number(node.getLine()),
                          number(0),
                          parentOfType(node),
                          number(node.getSizeInBits()),
                          number(flagsOf(node.getFlags()))};
    for (const llvm::DINode* element : node.getElements()) {
        const auto* choice = dyn_cast_or_null<llvm::DIEnumerator>(element);
        if (choice == nullptr)
            continue;
        const llvm::APInt& value = choice->getValue();
        if (value.isIntN(32) || (node.getSizeInBits() <= 32 && value.isSignedIntN(32)))
            operands.insert(
                operands.end(),
                {number((choice->isUnsigned() ? value.zextOrTrunc(32) : value.sextOrTrunc(32)).getZExtValue()),
                 editor_.string(choice->getName())});
        else
            drop(node, concat("'", choice->getName().str(), "' of the enum"), "its value does not fit in 32 bits");
    }
    return editor_.addDebug(DebugOp::TypeEnum, operands);
}

Id DescriptionEmitter::compositeType(const llvm::DICompositeType& node) {
    const Id id = known_[&node] = editor_.newId(); // A member may point back here.
    spirv::CompositeTag tag = spirv::CompositeTag::Structure;
    if (node.getTag() == dwarf::DW_TAG_class_type || node.getTag() == dwarf::DW_TAG_union_type)
        tag = node.getTag() == dwarf::DW_TAG_class_type ? spirv::CompositeTag::Class : spirv::CompositeTag::Union;
    spirv::Words operands{editor_.string(node.getName()),
                          number(tag),
                          source(node.getFile()),
                          number(node.getLine()),
                          number(0),
                          parentOfType(node),
                          editor_.string(node.getIdentifier()),
                          node.isForwardDecl() ? editor_.sharedDebug(DebugOp::InfoNone, {})
                                               : number(node.getSizeInBits()),
                          number(flagsOf(node.getFlags()))};
    // A base class is a member with no name, since validators reject DebugTypeInheritance.
    for (const llvm::DIDerivedType* member : ir::dataMembersOf(node))
        operands.push_back(editor_.addDebug(DebugOp::TypeMember,
                                            {editor_.string(member->getName()), type(member->getBaseType()),
                                             source(member->getFile() == nullptr ? node.getFile() : member->getFile()),
                                             number(member->getLine()), number(0), number(member->getOffsetInBits()),
                                             number(ir::sizeOfMember(*member)), number(flagsOf(member->getFlags()))}));
    return add(id, DebugOp::TypeComposite, operands);
}

Id DescriptionEmitter::functionType(const llvm::DISubroutineType* node) {
    spirv::Words operands{number(node == nullptr ? 0 : flagsOf(node->getFlags()))};
    for (const llvm::DIType* each : node == nullptr ? llvm::DITypeRefArray() : node->getTypeArray())
        if (each != nullptr || operands.size() == 1) // A later null stands for "...".
            operands.push_back(each == nullptr ? editor_.voidType() : type(each));
    if (operands.size() == 1)
        operands.push_back(editor_.voidType());
    return editor_.sharedDebug(DebugOp::TypeFunction, operands);
}

/// Only a namespace or the unit. A class or function that both holds the type and uses it would be a cycle.
Id DescriptionEmitter::parentOfType(const llvm::DIType& node) {
    const llvm::DIScope* parent = node.getScope();
    for (int depth = 0; depth < kDeepestNesting && llvm::isa_and_nonnull<llvm::DIType, llvm::DILocalScope>(parent);
         ++depth)
        parent = parent->getScope();
    return scope(llvm::isa_and_nonnull<llvm::DINamespace>(parent) ? parent : nullptr);
}

} // namespace passlens::convert
