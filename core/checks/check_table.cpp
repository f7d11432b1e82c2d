#include "core/checks/observe.h"

#include <algorithm>
#include <array>

namespace passlens {

std::span<const Check> allChecks() {
    using enum Check::When;
    using enum Check::Need;
    using enum Check::IfHealed;
    static constexpr std::array kChecks{
#define CHECK(id, function, loss, ...) Check{id, function, __VA_ARGS__},
#include "core/checks/checks.def"
#undef CHECK
    };
    return kChecks;
}

const Check* findCheck(std::string_view id) {
    const auto found = std::ranges::find(allChecks(), id, &Check::id);
    return found == allChecks().end() ? nullptr : &*found;
}

Checking::Depth depthFor(std::string_view id) {
    const Check* const check = findCheck(id);
    if (check == nullptr || !check->isDeep())
        return Checking::Depth::Static;
    return check->when != Check::When::OnRerun ? Checking::Depth::Runs : Checking::Depth::Reruns;
}

UnmetNeeds unmetNeedsOf(const Snapshot& snapshot) {
    UnmetNeeds unmet;
    if (!snapshot.validator.ran())
        unmet[Check::Validator] = snapshot.notValidatedBecause;
    if (snapshot.debugLevel == DebugLevel::None && snapshot.variables.empty())
        unmet[Check::Lines] = unmet[Check::Scopes] = "the module has no debug info";
    if (snapshot.debugLevel == DebugLevel::Lines)
        unmet[Check::Scopes] = "the module has lines only";
    if (std::ranges::none_of(snapshot.files, &SourceFile::comesFromModule))
        unmet[Check::EmbeddedText] = "the module embeds no source text";
    if (std::ranges::all_of(snapshot.files, [](const SourceFile& file) { return file.text.empty(); }))
        unmet[Check::Text] = "no source text was found";
    return unmet;
}

std::string whyNotChecked(const Check& check, const UnmetNeeds& unmet) {
    const auto first = std::ranges::find_if(unmet, [&](const auto& each) { return (check.needs & each.first) != 0; });
    return first == unmet.end() ? "" : first->second;
}

} // namespace passlens
