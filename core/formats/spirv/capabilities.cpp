#include "core/formats/spirv/capabilities.h"

#include "core/formats/spirv/repair.h"

#include <algorithm>
#include <array>

namespace passlens::spirv {
namespace {

struct WideType {
    std::string_view name;
    spv::Capability capability;
    spv::Op code;
    std::uint32_t bits;
};

constexpr std::array kWideTypes{
    WideType{"Int8", spv::Capability::Int8, spv::Op::OpTypeInt, 8},
    WideType{"Int16", spv::Capability::Int16, spv::Op::OpTypeInt, 16},
    WideType{"Int64", spv::Capability::Int64, spv::Op::OpTypeInt, 64},
    WideType{"Float16", spv::Capability::Float16, spv::Op::OpTypeFloat, 16},
    WideType{"Float64", spv::Capability::Float64, spv::Op::OpTypeFloat, 64},
};

bool declares(const Module& module, spv::Capability capability) {
    return std::ranges::any_of(module.globals(), [&](const Op& op) {
        return op.code == spv::Op::OpCapability && op.word(1) == static_cast<std::uint32_t>(capability);
    });
}

bool int64NeededWithoutAType(const Module& module) {
    const bool wideImage = std::ranges::any_of(module.globals(), [](const Op& op) {
        const auto format = static_cast<spv::ImageFormat>(op.word(8));
        return op.code == spv::Op::OpTypeImage &&
               (format == spv::ImageFormat::R64i || format == spv::ImageFormat::R64ui);
    });
    return wideImage || declares(module, spv::Capability::Int64Atomics) ||
           declares(module, spv::Capability::Int64ImageEXT);
}

bool onlyAnnotates(const Op& op) {
    return op.code == spv::Op::OpName || op.code == spv::Op::OpMemberName || op.code == spv::Op::OpDecorate ||
           op.code == spv::Op::OpMemberDecorate;
}

bool isPlainDeclaration(const Op& op) {
    const bool specialisable = op.code == spv::Op::OpSpecConstant; // Part of the interface, used or not.
    return op.code == spv::Op::OpUndef || op.isType() || (op.isConstant() && !specialisable);
}

/// What exists only for the debug info's sake.
struct DebugOnlyUse {
    std::set<Id> declarations;
    std::vector<const Op*> users;
};

DebugOnlyUse debugOnlyUseOf(const Module& module, const WideType& wide) {
    if (!declares(module, wide.capability) ||
        (wide.capability == spv::Capability::Int64 && int64NeededWithoutAType(module)))
        return {};
    DebugOnlyUse use;
    std::vector<bool> needsIt(module.idBound());
    const auto needs = [&](Id id) { return id < needsIt.size() && needsIt[id]; };
    for (const Op& op : module.ops()) {
        const bool isTheType = op.code == wide.code && op.word(2) == wide.bits;
        const bool usesIt =
            needs(op.type) || std::ranges::any_of(op.idWords, [&](std::uint16_t at) { return needs(op.words[at]); });
        if ((!isTheType && !usesIt) || onlyAnnotates(op))
            continue;
        if (op.isDebug()) {
            use.users.push_back(&op);
        } else if (isPlainDeclaration(op)) {
            needsIt[op.result] = true;
            use.declarations.insert(op.result);
        } else {
            return {}; // Real code needs it.
        }
    }
    return use;
}

} // namespace

std::vector<Defect> findDebugOnlyCapabilities(const Module& module) {
    std::vector<Defect> defects;
    for (const WideType& wide : kWideTypes)
        for (const Op* user : debugOnlyUseOf(module, wide).users)
            defects.push_back({Defect::Kind::DebugOnlyCapability, std::string(wide.name),
                               std::string(module.textOf(*user)), user->text});
    return defects;
}

void dropDebugOnlyCapabilities(ModuleEditor& editor, const Module& module) {
    constexpr std::size_t kGlobalsStorage = kFirstExtendedOperand + DebugGlobalVariable::Variable;
    for (const WideType& wide : kWideTypes) {
        const DebugOnlyUse use = debugOnlyUseOf(module, wide);
        if (use.users.empty())
            continue;
        for (const Op* user : use.users) {
            Entry* const entry = editor.definition(user->result);
            if (entry == nullptr)
                continue;
            if (entry->isRecord() && use.declarations.contains(entry->operand(DebugRecord::Value)))
                emptyRecord(editor, *entry);
            for (const std::uint16_t at : entry->idWords) {
                if (!use.declarations.contains(entry->words[at]))
                    continue;
                const std::int64_t value = module.integer(entry->words[at]).value_or(-1);
                const bool isStorage = entry->debug == DebugOp::GlobalVariable && at == kGlobalsStorage;
                entry->words[at] = isStorage || !std::in_range<std::uint32_t>(value)
                                       ? editor.sharedDebug(DebugOp::InfoNone, {})
                                       : editor.number(value);
            }
        }
        editor.removeIf([&](const Entry& entry) {
            return use.declarations.contains(entry.result) ||
                   (entry.code() == spv::Op::OpCapability &&
                    entry.word(1) == static_cast<std::uint32_t>(wide.capability));
        });
    }
}

std::string whyNoType(const ModuleEditor& editor, spv::Op code, std::uint32_t bits) {
    const auto* wide =
        std::ranges::find_if(kWideTypes, [&](const WideType& each) { return each.code == code && each.bits == bits; });
    if (wide == kWideTypes.end())
        return bits == 32 ? "" : concat("a type of ", bits, " bits");
    const bool implied = wide->capability == spv::Capability::Int64 && editor.has(spv::Capability::Int64Atomics);
    return implied || editor.has(wide->capability) ? "" : concat("the ", wide->name, " capability");
}

} // namespace passlens::spirv
