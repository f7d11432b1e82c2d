#include "core/exec/invocation_ids.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

struct BuiltIn {
    std::string_view semantic;
    std::string_view glslName; ///< It holds at a stage that has lost the variable, too.
};

constexpr BuiltIn kGlobalId{"SV_DISPATCHTHREADID", "gl_GlobalInvocationID"};
constexpr BuiltIn kGroupId{"SV_GROUPID", "gl_WorkGroupID"};
constexpr BuiltIn kLocalId{"SV_GROUPTHREADID", "gl_LocalInvocationID"};
constexpr BuiltIn kLocalIndex{"SV_GROUPINDEX", "gl_LocalInvocationIndex"};
constexpr BuiltIn kGroupCount{kNumWorkgroups, "gl_NumWorkGroups"};

std::optional<std::uint64_t> givenFor(const BuiltIn& builtIn, std::string_view suffix, const Inputs& inputs,
                                      const Executable& executable) {
    std::vector<std::string_view> names;
    for (const Object& object : executable.objects)
        if (object.semantic == builtIn.semantic)
            names.emplace_back(object.name);
    names.insert(names.end(), {builtIn.semantic, builtIn.glslName});
    for (const std::string_view name : names)
        if (const std::optional<Number> number = inputs.given(concat(name, suffix), kUint))
            return number->bits;
    return std::nullopt;
}

} // namespace

void completeInvocationIds(Inputs& inputs, const Executable& executable,
                           const std::array<std::uint32_t, 3>& groupSize) {
    const auto given = [&](const BuiltIn& builtIn, std::string_view suffix) {
        return givenFor(builtIn, suffix, inputs, executable);
    };
    const auto settle = [&](const BuiltIn& builtIn, std::string_view suffix, std::uint64_t otherwise) {
        const std::uint64_t id = given(builtIn, suffix).value_or(truncated(otherwise, 32));
        inputs.set(concat(builtIn.semantic, suffix), concat(id));
        return id;
    };
    const std::optional<std::uint64_t> givenIndex = given(kLocalIndex, {});
    std::uint64_t index = 0;
    std::uint64_t stride = 1;
    for (std::size_t axis = 0; axis < groupSize.size(); ++axis) {
        const std::string suffix = concat('.', "xyz"[axis]);
        const std::uint64_t size = std::max(groupSize.at(axis), 1U);
        const std::optional<std::uint64_t> global = given(kGlobalId, suffix);
        const std::optional<std::uint64_t> groups = given(kGroupCount, suffix);
        const std::uint64_t start =
            global.value_or(axis > 0 && size == 1 ? 0 : inputs.seeded(concat(kGlobalId.semantic, suffix), kUint).bits);
        const std::uint64_t group =
            settle(kGroupId, suffix, groups && *groups > 0 && !global ? start / size % *groups : start / size);
        const std::uint64_t local =
            settle(kLocalId, suffix, (givenIndex && !global ? *givenIndex / stride : start) % size);
        settle(kGlobalId, suffix, (group * size) + local);
        settle(kGroupCount, suffix, group + 1);
        index += local * stride;
        stride *= size; // Two sizes cannot overflow it, and the last product is not used.
    }
    settle(kLocalIndex, {}, index);
}

} // namespace passlens::stepper
