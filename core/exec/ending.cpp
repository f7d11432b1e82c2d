#include "core/exec/ending.h"

#include <array>

namespace passlens::stepper {

using Kind = Ending::Kind;

std::string_view nameOf(Ending::Kind kind) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"running", "returned", "discarded", "unsupported", "out-of-bounds", "undefined", "step-limit"});
    return kNames.at(static_cast<std::size_t>(kind));
}

std::string describe(const Ending& ending) {
    if (ending.kind == Kind::Unsupported)
        return concat("the interpreter does not support ", ending.detail);
    if (ending.kind == Kind::StepLimit && ending.detail.empty())
        return concat("the limit of ", kMostSteps, " instructions was reached");
    if (ending.isComplete())
        return ending.kind == Kind::Returned ? "the shader returned" : "the pixel was discarded";
    return ending.detail;
}

} // namespace passlens::stepper
