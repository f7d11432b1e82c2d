#include "core/formats/llvm/debug_info_reader.h"

#include "core/model/keywords.h"
#include "core/source/lines.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include <array>
#include <llvm/IR/DerivedTypes.h>

namespace passlens::ir {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using Kind = Type::Kind;

constexpr Index kBeingRead = -2;
constexpr Index kWrongKind = -3;
constexpr std::string_view kLocalisedGlobal = "global.";

/// DXC describes the insides of its resource classes, which no code ever reads.
bool isResourceClass(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find('<'));
    const bool isTemplate = stem.size() < name.size();
    return (isTemplate && std::ranges::any_of(std::array{"Texture", "Buffer", "Stream", "Patch", "RayQuery", "Record"},
                                              [stem](const char* part) { return contains(stem, part); })) ||
           stem.ends_with("ByteAddressBuffer") || stem == "SamplerState" || stem == "SamplerComparisonState" ||
           stem == "RaytracingAccelerationStructure";
}

std::int64_t bitsOf(std::uint64_t bits) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(bits, std::uint64_t{1} << 40U));
}

std::vector<const llvm::DIDerivedType*> fieldsOf(const llvm::DICompositeType& type) {
    std::vector<const llvm::DIDerivedType*> fields;
    for (const llvm::MDOperand& element : itemsOf(type.getRawElements()))
        if (const auto* field = dyn_cast_or_null<llvm::DIDerivedType>(element.get());
            field != nullptr && !field->isStaticMember() &&
            (field->getTag() == llvm::dwarf::DW_TAG_member || field->getTag() == llvm::dwarf::DW_TAG_inheritance))
            fields.push_back(field);
    return fields;
}

bool holdsData(const llvm::DIDerivedType* field, int depth) {
    constexpr int kDeepestInheritance = 16;
    const auto* base = dyn_cast_or_null<llvm::DICompositeType>(
        withoutAliases(dyn_cast_or_null<llvm::DIType>(field->getRawBaseType())));
    return field->getTag() == llvm::dwarf::DW_TAG_member || depth == kDeepestInheritance ||
           (base != nullptr && llvm::any_of(fieldsOf(*base), [depth](const llvm::DIDerivedType* each) {
                return holdsData(each, depth + 1);
            }));
}

Type::Encoding encodingOf(const llvm::DIType& type) {
    const auto* basic = dyn_cast<llvm::DIBasicType>(&type);
    if (basic == nullptr || basic->getSignedness() == llvm::DIBasicType::Signedness::Signed)
        return Type::Encoding::Signed;
    if (basic->getEncoding() == llvm::dwarf::DW_ATE_boolean)
        return Type::Encoding::Boolean;
    if (basic->getEncoding() == llvm::dwarf::DW_ATE_float)
        return Type::Encoding::Float;
    return basic->getSignedness() ? Type::Encoding::Unsigned : Type::Encoding::Unknown;
}

} // namespace

std::span<const llvm::MDOperand> itemsOf(const llvm::Metadata* list) {
    const auto* tuple = dyn_cast_or_null<llvm::MDTuple>(list);
    return tuple == nullptr ? std::span<const llvm::MDOperand>() : std::span(tuple->op_begin(), tuple->op_end());
}

std::string pathOf(const llvm::DIFile* file) {
    if (file == nullptr)
        return {};
    const std::string name = file->getFilename().str();
    const bool standsAlone =
        file->getDirectory().empty() || file->getDirectory() == "." || name.starts_with('/') || contains(name, ":");
    return standsAlone ? name : concat(file->getDirectory().str(), '/', name);
}

bool isGenerated(const llvm::DISubprogram& function) {
    return function.isArtificial() || function.getName().empty() || function.getLine() == 0 ||
           function.getFilename().ends_with(">") || function.getName().starts_with("??__E") ||
           function.getName().starts_with("_GLOBAL__");
}

std::int64_t lengthOf(const llvm::Metadata* range) {
    const auto* bounds = dyn_cast_or_null<llvm::DISubrange>(range);
    const auto* length =
        bounds == nullptr ? nullptr : llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(bounds->getRawCountNode());
    return length == nullptr || length->isNegative() ? 0
                                                     : static_cast<std::int64_t>(length->getLimitedValue(INT32_MAX));
}

const llvm::DIType* withoutAliases(const llvm::DIType* type) {
    namespace dwarf = llvm::dwarf;
    constexpr std::array kAliases{dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type,
                                  dwarf::DW_TAG_restrict_type, dwarf::DW_TAG_atomic_type};
    for (int depth = 0; depth < kDeepestNesting && llvm::isa_and_nonnull<llvm::DIDerivedType>(type) &&
                        llvm::is_contained(kAliases, type->getTag());
         ++depth)
        type = dyn_cast_or_null<llvm::DIType>(llvm::cast<llvm::DIDerivedType>(type)->getRawBaseType());
    return type;
}

std::vector<const llvm::DIDerivedType*> dataMembersOf(const llvm::DICompositeType& type) {
    std::vector<const llvm::DIDerivedType*> members;
    for (const llvm::DIDerivedType* member : fieldsOf(type))
        // An empty base class shares its place with what follows.
        if (member->getTag() == llvm::dwarf::DW_TAG_member || holdsData(member, 0))
            members.push_back(member);
    return members;
}

std::int64_t sizeOfMember(const llvm::DIDerivedType& member) {
    const llvm::DIType* type = withoutAliases(dyn_cast_or_null<llvm::DIType>(member.getRawBaseType()));
    return bitsOf(member.getSizeInBits() != 0 || type == nullptr ? member.getSizeInBits() : type->getSizeInBits());
}

void DebugInfoReader::report(std::string_view role, std::string_view fault) {
    Defect& defect = snapshot_.defects.emplace_back();
    defect.kind = Defect::Kind::BadOperand;
    defect.text = user;
    defect.message = concat("a ", role, " operand ", fault);
}

template <typename Build>
Index DebugInfoReader::resolve(const llvm::Metadata* node, std::string_view role, Build build) {
    if (node == nullptr)
        return kNone;
    const auto [entry, isNew] = known_[role].try_emplace(node, kBeingRead);
    Index& result = entry->second;
    if (isNew && depth_ < kDeepestNesting) {
        ++depth_;
        result = build();
        --depth_;
    }
    if (result >= kNone)
        return result;
    report(role, result == kWrongKind ? concat("is not a ", role) : "contains itself, or is nested too deeply");
    return kNone;
}

Index DebugInfoReader::file(const llvm::Metadata* node) {
    const auto* described = dyn_cast_or_null<llvm::DIFile>(node);
    if (described == nullptr)
        return kNone;
    const auto [entry, isNew] = files_.try_emplace(node, kNone);
    if (isNew) {
        entry->second = findOrAddFile(snapshot_.files, pathOf(described));
        if (SourceFile& source = snapshot_.files[entry->second]; !described->getSource().value_or("").empty())
            embedText(source, described->getSource().value_or("").str());
    }
    return entry->second;
}

Index DebugInfoReader::scope(const llvm::Metadata* node) {
    return resolve(node, "scope", [&]() -> Index {
        Scope built;
        if (const auto* function = dyn_cast<llvm::DISubprogram>(node)) {
            built.kind = Scope::Kind::Function;
            built.name = function->getName();
            built.signature = function->getLinkageName();
            built.declared = {file(function->getRawFile()), function->getLine(), 0};
            built.generated = isGenerated(*function);
            if (built.name.empty())
                built.name = function->getLinkageName();
        } else if (const auto* block = dyn_cast<llvm::DILexicalBlock>(node)) {
            built.kind = Scope::Kind::Block;
            built.declared = {file(block->getRawFile()), block->getLine(), block->getColumn()};
            built.parent = scope(block->getRawScope());
        } else if (const auto* otherFile = dyn_cast<llvm::DILexicalBlockFile>(node)) {
            return scope(otherFile->getRawScope());
        } else {
            return kWrongKind;
        }
        origins_.scopes.push_back(node);
        return append(snapshot_.scopes, std::move(built));
    });
}

Location DebugInfoReader::location(const llvm::Metadata* node) {
    const auto* described = dyn_cast_or_null<llvm::DILocation>(node);
    if (described == nullptr)
        return {};
    Location built;
    const auto* holder = dyn_cast_or_null<llvm::DIScope>(described->getRawScope());
    built.at = {holder == nullptr ? kNone : file(holder->getRawFile()), described->getLine(), described->getColumn()};
    built.scope = scope(described->getRawScope());
    built.site = built.scope == kNone ? kNone : site(described->getRawInlinedAt());
    built.lineStated = true;
    return built;
}

Index DebugInfoReader::site(const llvm::Metadata* node) {
    return resolve(node, "call site", [&]() -> Index {
        if (!llvm::isa<llvm::DILocation>(node))
            return kWrongKind;
        const Location call = location(node);
        origins_.sites.push_back(node);
        return append(snapshot_.sites, InlineSite{call.at, call.scope, call.site});
    });
}

Index DebugInfoReader::variable(const llvm::Metadata* node) {
    return resolve(node, "variable", [&]() -> Index {
        const auto* local = dyn_cast<llvm::DILocalVariable>(node);
        if (local == nullptr)
            return kWrongKind;
        Variable built;
        built.kind = local->isParameter() ? Variable::Kind::Parameter : Variable::Kind::Local;
        built.name = local->getName();
        built.type = type(local->getRawType());
        built.typeOmitted = local->getRawType() == nullptr;
        built.scope = scope(local->getRawScope());
        built.declared = {file(local->getRawFile()), local->getLine(), 0};
        built.generated =
            (local->isArtificial() && built.name != "this") || built.name.empty() || snapshot_.isGenerated(built.scope);
        built.livesInItsRecords = true;
        if (fromDxc_ && built.name.starts_with(kLocalisedGlobal)) {
            built.kind = Variable::Kind::GlobalMadeLocal;
            built.name.erase(0, kLocalisedGlobal.size());
        }
        origins_.variables.push_back(node);
        return append(snapshot_.variables, std::move(built));
    });
}

void DebugInfoReader::addGlobal(const llvm::DIGlobalVariable& global, std::string storage) {
    Variable built;
    built.kind = Variable::Kind::Global;
    built.name = global.getName();
    built.type = type(global.getRawType());
    built.declared = {file(global.getRawFile()), global.getLine(), 0};
    built.storage = std::move(storage);
    // A piece of a global that DXC has split is typed as a member of the whole.
    if (const auto* member = dyn_cast_or_null<llvm::DIDerivedType>(global.getRawType());
        member != nullptr && member->getTag() == llvm::dwarf::DW_TAG_member) {
        const ResolvedPiece piece = resolvePiece(
            snapshot_.types, built.type, {{}, bitsOf(member->getOffsetInBits()), bitsOf(member->getSizeInBits()), {}});
        if (piece.fit == ResolvedPiece::Fit::Inside)
            built.name =
                built.name.substr(0, built.name.find('.')) + pieceSuffix(snapshot_.types, built.type, piece.range);
    }
    origins_.variables.push_back(&global);
    snapshot_.variables.push_back(std::move(built));
}

/// A struct is left opaque, since padding and calling conventions reshape it.
Index DebugInfoReader::codeType(const llvm::Type* type) {
    if (const auto known = codeTypes_.find(type); known != codeTypes_.end())
        return known->second;
    Type built;
    if (type->isFloatingPointTy() || type->isIntegerTy()) {
        built = {.kind = Kind::Scalar,
                 .sizeBits = type->getScalarSizeInBits(),
                 .encoding = type->isIntegerTy() ? Type::Encoding::Signed : Type::Encoding::Float};
    } else if (const auto* vector = dyn_cast<llvm::FixedVectorType>(type)) {
        built = {
            .kind = Kind::Vector, .element = codeType(vector->getElementType()), .length = vector->getNumElements()};
    } else if (type->isArrayTy() && depth_ < kDeepestNesting) {
        ++depth_;
        built = {.kind = Kind::Array,
                 .element = codeType(type->getArrayElementType()),
                 .length = bitsOf(type->getArrayNumElements())};
        --depth_;
    }
    measure(built, snapshot_.codeTypes);
    return codeTypes_[type] = append(snapshot_.codeTypes, std::move(built));
}

Index DebugInfoReader::addType(Type built) {
    measure(built, snapshot_.types);
    return append(snapshot_.types, std::move(built));
}

Index DebugInfoReader::type(const llvm::Metadata* node) {
    return resolve(node, "type", [&] {
        return llvm::isa<llvm::DIType>(node) ? buildType(*llvm::cast<llvm::DIType>(node)) : kWrongKind;
    });
}

Index DebugInfoReader::buildType(const llvm::DIType& node) {
    namespace dwarf = llvm::dwarf;
    Type built;
    built.name = node.getName();
    built.sizeBits = bitsOf(node.getSizeInBits());
    const auto* derived = dyn_cast<llvm::DIDerivedType>(&node);
    const auto* composite = dyn_cast<llvm::DICompositeType>(&node);
    if (node.getTag() == dwarf::DW_TAG_base_type || node.getTag() == dwarf::DW_TAG_enumeration_type) {
        built.kind = Kind::Scalar;
        built.encoding = encodingOf(node);
    } else if (composite != nullptr) {
        return node.getTag() == dwarf::DW_TAG_array_type ? buildArray(*composite) : buildStruct(*composite);
    } else if (derived != nullptr &&
               (node.getTag() == dwarf::DW_TAG_pointer_type || node.getTag() == dwarf::DW_TAG_reference_type)) {
        // Only a pointer may lead back to a type that is being read, so its target is named and not followed.
        const llvm::Metadata* target = derived->getRawBaseType();
        std::string stars = node.getTag() == dwarf::DW_TAG_pointer_type ? "*" : "&";
        for (int steps = 0; steps < kDeepestNesting && llvm::isa_and_nonnull<llvm::DIDerivedType>(target) &&
                            llvm::cast<llvm::DIType>(target)->getName().empty();
             ++steps) {
            stars.insert(0, llvm::cast<llvm::DIType>(target)->getTag() == dwarf::DW_TAG_pointer_type ? "*" : "");
            target = llvm::cast<llvm::DIDerivedType>(target)->getRawBaseType();
        }
        // DXC's references and `this` are the object itself: it is split into pieces like any other.
        if (fromDxc_ && target != nullptr)
            return type(derived->getRawBaseType());
        built.kind = Kind::Pointer;
        built.name =
            (llvm::isa_and_nonnull<llvm::DIType>(target) ? llvm::cast<llvm::DIType>(target)->getName().str() : "void") +
            stars;
    } else if (derived != nullptr) {
        const Index base = type(derived->getRawBaseType());
        if (node.getTag() != dwarf::DW_TAG_typedef || base == kNone)
            return base;
        built = snapshot_.types[base];
        built.name = node.getName();
    }
    return addType(std::move(built));
}

Index DebugInfoReader::buildArray(const llvm::DICompositeType& node) {
    Index element = type(node.getRawBaseType());
    const std::string elementName = typeName(snapshot_.types, element);
    const auto* ranges = dyn_cast_or_null<llvm::MDTuple>(node.getRawElements());
    std::string dimensions;
    for (unsigned position = ranges == nullptr ? 0 : ranges->getNumOperands(); position-- > 0;) {
        Type built;
        built.kind = node.isVector() ? Kind::Vector : Kind::Array;
        built.element = element;
        built.length = lengthOf(ranges->getOperand(position));
        dimensions.insert(0, built.length > 0 ? concat('[', built.length, ']') : "[]");
        built.name = node.isVector() ? concat(elementName, built.length) : elementName + dimensions;
        const std::int64_t each =
            element == kNone ? 0 : std::min<std::int64_t>(snapshot_.types[element].sizeBits, INT32_MAX);
        built.sizeBits = position == 0 ? bitsOf(node.getSizeInBits()) : each * built.length;
        element = addType(std::move(built));
    }
    return element;
}

Index DebugInfoReader::buildStruct(const llvm::DICompositeType& node) {
    Type built;
    built.name = node.getName().empty() ? "(unnamed)" : node.getName();
    if (fromDxc_ && isResourceClass(built.name))
        return addType(std::move(built));
    built.sizeBits = bitsOf(node.getSizeInBits());
    // A header that only declares types is no source file of the module's.
    const auto knownFile = [this, &built](const llvm::Metadata* described) {
        // DXC gives its own types the main file, and the line of their first use in any.
        if (fromDxc_ &&
            (contains(built.name, "<") || isAmong(built.name, " RayDesc BuiltInTriangleIntersectionAttributes ")))
            return kNone;
        const std::string path = normalPath(pathOf(dyn_cast_or_null<llvm::DIFile>(described)));
        const auto found =
            std::ranges::find(snapshot_.files, path, [](const SourceFile& each) { return normalPath(each.path); });
        return found == snapshot_.files.end() ? kNone : static_cast<Index>(found - snapshot_.files.begin());
    };
    built.declared = {knownFile(node.getRawFile()), node.getLine(), 0};
    if (node.getTag() != llvm::dwarf::DW_TAG_union_type) // Overlapping members have no order of scalars.
        for (const llvm::DIDerivedType* member : dataMembersOf(node))
            built.members.push_back(
                {member->getName().str(),
                 type(member->getRawBaseType()),
                 bitsOf(member->getOffsetInBits()),
                 sizeOfMember(*member),
                 {member->getRawFile() == node.getRawFile() ? built.declared.file : knownFile(member->getRawFile()),
                  member->getLine(), 0}});
    built.kind = built.members.empty() ? Kind::Opaque : Kind::Struct;
    // DXC's vectors are classes with a member for each component.
    if (fromDxc_ && built.name.starts_with("vector<") && !built.members.empty()) {
        built.kind = Kind::Vector;
        built.element = built.members.front().type;
        built.strideBits = built.members.size() > 1 ? built.members[1].offsetBits : 0; // min16float takes 32 bits.
        built.length = count(std::exchange(built.members, {}));
    }
    return addType(std::move(built));
}

} // namespace passlens::ir
