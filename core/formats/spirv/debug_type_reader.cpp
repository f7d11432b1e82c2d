#include "core/formats/spirv/debug_info_reader.h"

#include <algorithm>

namespace passlens::spirv {
namespace {

using Kind = Type::Kind;

constexpr std::int64_t kLargestSizeBits = std::int64_t{1} << 40;
constexpr std::size_t kLongestTypeName = 200;

Type::Encoding encodingOf(std::uint32_t number) {
    using enum Type::Encoding;
    constexpr std::array kEncodings{Unknown, Unknown, Boolean, Float, Signed, Signed, Unsigned, Unsigned};
    return number < kEncodings.size() ? kEncodings.at(number) : Unknown;
}

} // namespace

Index DebugInfoReader::addType(Type type) {
    measure(type, snapshot_.types);
    if (type.name.size() > kLongestTypeName)
        type.name = type.name.substr(0, kLongestTypeName) + "...";
    return append(snapshot_.types, std::move(type));
}

Index DebugInfoReader::buildType(const Op& op) {
    Type built;
    switch (op.debug) {
    case DebugOp::TypeBasic:
        built.kind = static_cast<Encoding>(module_.number(op, DebugTypeBasic::Encoding)) == Encoding::Unspecified
                         ? Kind::Opaque
                         : Kind::Scalar;
        built.name = module_.string(op.operand(DebugTypeBasic::Name));
        built.sizeBits = module_.integer(op.operand(DebugTypeBasic::Size)).value_or(0);
        built.encoding = encodingOf(module_.number(op, DebugTypeBasic::Encoding));
        return addType(built);
    case DebugOp::TypeEnum:
        built.kind = Kind::Scalar;
        built.encoding = Type::Encoding::Signed;
        built.name = module_.string(op.operand(DebugTypeEnum::Name));
        built.sizeBits = module_.integer(op.operand(DebugTypeEnum::Size)).value_or(0);
        return addType(built);
    case DebugOp::TypeQualifier:
        return type(op, op.operand(DebugTypeDerived::Base));
    case DebugOp::Typedef: {
        const Index base = type(op, op.operand(DebugTypedef::Base));
        built = base == kNone ? Type{} : snapshot_.types[base];
        built.name = module_.string(op.operand(DebugTypedef::Name));
        return addType(built);
    }
    case DebugOp::TypePointer:
        return buildPointer(op);
    case DebugOp::TypeArray:
    case DebugOp::TypeVector:
    case DebugOp::TypeVectorId:
    case DebugOp::TypeMatrix:
        return buildSequence(op);
    case DebugOp::TypeComposite:
        return buildComposite(op);
    case DebugOp::TypeTemplate:
        return buildTemplate(op);
    case DebugOp::TypeFunction:
    case DebugOp::TypePtrToMember:
    case DebugOp::TypeTemplateParameter:
    case DebugOp::TypeTemplateTemplateParameter:
    case DebugOp::TypeTemplateParameterPack:
    case DebugOp::TypeCooperativeMatrix:
        built.name = op.debug == DebugOp::TypeCooperativeMatrix ? "cooperative matrix" : "(opaque)";
        return addType(built);
    default:
        return op.code == spv::Op::OpTypeVoid ? kNone : kWrongKind;
    }
}

/// Only a pointer may lead back to a type that is being read, so its target is named and not followed.
Index DebugInfoReader::buildPointer(const Op& op) {
    Type built;
    built.kind = Kind::Pointer;
    const Op* target = module_.definition(op.operand(DebugTypeDerived::Base));
    for (int steps = 0; steps < 8 && target != nullptr &&
                        (target->debug == DebugOp::TypeQualifier || target->debug == DebugOp::TypeTemplate);
         ++steps)
        target = module_.definition(target->operand(DebugTypeDerived::Base));
    if (target != nullptr && (target->debug == DebugOp::TypeComposite || target->debug == DebugOp::Typedef)) {
        Type named;
        named.name = module_.string(target->operand(DebugTypeComposite::Name));
        built.element = addType(named);
    } else if (target != nullptr && target->code == spv::Op::OpTypeVoid) {
        Type nothing;
        nothing.name = "void";
        built.element = addType(nothing);
    } else {
        built.element = type(op, op.operand(DebugTypeDerived::Base));
        built.targetOmitted = target != nullptr && target->debug == DebugOp::InfoNone;
    }
    built.name = typeName(snapshot_.types, built.element) + "*";
    return addType(built);
}

Index DebugInfoReader::buildSequence(const Op& op) {
    Index element = type(op, op.operand(DebugTypeDerived::Base));
    const std::string elementName = typeName(snapshot_.types, element);
    const auto wrap = [&](Kind kind, std::int64_t length, std::string name) {
        Type built;
        built.kind = kind;
        built.name = std::move(name);
        built.element = element;
        built.length = std::max<std::int64_t>(length, 0);
        const std::int64_t each = element == kNone ? 0 : snapshot_.types[element].sizeBits;
        // An array's elements may be padded, and the stride is not given, so only the others have a known size.
        built.sizeBits =
            kind != Kind::Array && each > 0 && built.length < kLargestSizeBits / each ? each * built.length : 0;
        return addType(built);
    };
    if (op.debug != DebugOp::TypeArray) {
        const std::uint32_t length = module_.number(op, DebugTypeDerived::Count);
        if (op.debug != DebugOp::TypeMatrix)
            return wrap(Kind::Vector, length, concat(elementName, length));
        if (element == kNone)
            return wrap(Kind::Matrix, length, "matrix");
        const Type column = snapshot_.types[element];
        return wrap(Kind::Matrix, length,
                    concat(typeName(snapshot_.types, column.element), length, 'x', column.length));
    }
    const std::size_t nameEnd = std::min(elementName.find('['), elementName.size());
    std::string dimensions = elementName.substr(nameEnd);
    for (std::size_t operand = op.operandCount() - 1; operand >= 1 && operand < op.operandCount(); --operand) {
        const std::int64_t length = defaults_.integer(op.operand(operand)).value_or(0);
        dimensions.insert(0, length > 0 ? concat('[', length, ']') : "[]");
        element = wrap(Kind::Array, length, elementName.substr(0, nameEnd) + dimensions);
    }
    return element;
}

Index DebugInfoReader::buildComposite(const Op& op) {
    const std::size_t shift = op.set == DebugSet::OpenCl ? 1 : 0; // That set also names the member's owner.
    Type built;
    built.name = module_.string(op.operand(DebugTypeComposite::Name));
    if (built.name.starts_with('@'))
        built.name.erase(0, 1);
    built.declared = position(op, DebugTypeComposite::Source);
    built.sizeBits = module_.integer(op.operand(DebugTypeComposite::Size)).value_or(0);
    for (std::size_t operand = DebugTypeComposite::Members; operand < op.operandCount(); ++operand) {
        const Op* part = module_.definition(op.operand(operand));
        Member member;
        std::size_t offsetOperand = 0;
        if (part == nullptr) {
            reportOperand(op, "member", op.operand(operand), {});
            continue;
        }
        if (part->debug == DebugOp::TypeMember &&
            (module_.number(*part, DebugTypeMember::Flags + shift) & kFlagStaticMember) == 0) {
            member.name = module_.string(part->operand(DebugTypeMember::Name));
            member.type = type(*part, part->operand(DebugTypeMember::Type));
            member.declared = position(*part, DebugTypeMember::Source);
            offsetOperand = DebugTypeMember::Offset + shift;
        } else if (part->debug == DebugOp::TypeInheritance) {
            member.type = type(*part, part->operand(DebugTypeInheritance::Parent + shift));
            offsetOperand = DebugTypeInheritance::Offset + shift;
        } else {
            continue; // A method.
        }
        member.offsetBits = module_.integer(part->operand(offsetOperand)).value_or(0);
        member.sizeBits = module_.integer(part->operand(offsetOperand + 1)).value_or(0);
        built.members.push_back(std::move(member));
    }
    if (static_cast<CompositeTag>(module_.number(op, DebugTypeComposite::Tag)) == CompositeTag::Union)
        built.members.clear(); // Overlapping members have no order of scalars.
    built.kind = built.members.empty() ? Kind::Opaque : Kind::Struct;
    return addType(std::move(built));
}

Index DebugInfoReader::buildTemplate(const Op& op) {
    if (module_.definition(op.operand(DebugTypeTemplate::Target), DebugOp::Function) != nullptr)
        return kNone;
    const Index target = type(op, op.operand(DebugTypeTemplate::Target));
    std::vector<std::string> arguments;
    for (std::size_t operand = 1; operand < op.operandCount(); ++operand)
        if (const Op* parameter = module_.definition(op.operand(operand), DebugOp::TypeTemplateParameter))
            arguments.push_back(typeName(snapshot_.types,
                                         type(*parameter, parameter->operand(DebugTypeTemplateParameter::ActualType))));
    Type built = target == kNone ? Type{} : snapshot_.types[target];
    built.name += concat('<', join(arguments, ", "), '>');
    return addType(std::move(built));
}

std::string DebugInfoReader::signatureOf(const Op& function) {
    const Op* signature = module_.definition(function.operand(DebugFunction::Type), DebugOp::TypeFunction);
    if (signature == nullptr && module_.definition(function.operand(DebugFunction::Type), DebugOp::InfoNone) == nullptr)
        reportOperand(function, "type", function.operand(DebugFunction::Type), "a function type");
    std::vector<std::string> names;
    for (std::size_t operand = 1; signature != nullptr && operand < signature->operandCount(); ++operand)
        names.push_back(typeName(snapshot_.types, type(*signature, signature->operand(operand))));
    // A pass may specialise a length, and it is still the same function. GLSL has no templates to tell apart by one.
    if (snapshot_.provenance.language == "GLSL")
        for (std::string& name : names)
            if (contains(name, "["))
                name = name.substr(0, name.find('[')) + "[]";
    return names == std::vector<std::string>{"void"} ? "" : join(names, ", ");
}

} // namespace passlens::spirv
