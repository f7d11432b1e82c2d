#include "core/spirv/capabilities.h"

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

void findFor(const Module& module, const WideType& wide, std::vector<Defect>& defects) {
    std::vector<bool> needsIt(module.idBound());
    const auto needs = [&](Id id) { return id < needsIt.size() && needsIt[id]; };
    std::vector<Defect> found;
    for (const Op& op : module.ops()) {
        const bool isTheType = op.code == wide.code && op.word(2) == wide.bits;
        const bool usesIt =
            needs(op.type) || std::ranges::any_of(op.idWords, [&](std::uint16_t at) { return needs(op.words[at]); });
        if ((!isTheType && !usesIt) || onlyAnnotates(op))
            continue;
        if (op.isDebug()) {
            Defect& defect = found.emplace_back();
            defect.kind = Defect::Kind::DebugOnlyCapability;
            defect.message = wide.name;
            defect.detail = module.textOf(op);
            defect.text = op.text;
        } else if (isPlainDeclaration(op)) {
            needsIt[op.result] = true;
        } else {
            return; // Real code needs it.
        }
    }
    defects.insert(defects.end(), found.begin(), found.end());
}

} // namespace

std::vector<Defect> findDebugOnlyCapabilities(const Module& module) {
    std::vector<Defect> defects;
    for (const WideType& wide : kWideTypes)
        if (declares(module, wide.capability) &&
            !(wide.capability == spv::Capability::Int64 && int64NeededWithoutAType(module)))
            findFor(module, wide, defects);
    return defects;
}

} // namespace passlens::spirv
