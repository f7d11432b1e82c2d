#include "core/checks/check.h"

#include <algorithm>
#include <array>

namespace passlens {

std::span<const Check> allChecks() {
    using enum Check::When;
    using enum Check::Needs;
    static constexpr std::array kChecks{
        Check{"pass-crashed", AfterFailure, Nothing, checkPassCrashed},
        Check{"round-trip-loss", AfterReload, Lines, checkRoundTripLoss},
        Check{"dangling-reference", EveryStage, Lines, checkDanglingReference},
        Check{"misplaced-record", EveryStage, Scopes, checkMisplacedRecord},
        Check{"wrong-inlined-at", AfterPass, Scopes, checkWrongInlinedAt},
        Check{"foreign-scope", EveryStage, Scopes, checkForeignScope},
        Check{"location-changed", AfterPass, Lines, checkLocationChanged},
        Check{"variable-out-of-scope", EveryStage, Scopes, checkVariableOutOfScope},
        Check{"piece-outside-type", EveryStage, Scopes, checkPieceOutsideType},
        Check{"declared-in-wrong-file", EveryStage, ScopesAndEmbeddedText, checkDeclaredInWrongFile},
        Check{"position-outside-source", EveryStage, EmbeddedText, checkPositionOutsideSource},
        Check{"debug-only-capability", EveryStage, Scopes, checkDebugOnlyCapability},
        Check{"invalid-module", EveryStage, Validator, checkInvalidModule},
        Check{"variable-dropped", AfterPass, Scopes, checkVariableDropped},
        Check{"description-dropped", AfterPass, Lines, checkDescriptionDropped},
        Check{"line-outside-function", EveryStage, ScopesAndText, checkLineOutsideFunction},
        Check{"missing-location", EveryStage, Lines, checkMissingLocation},
        Check{"twin-variables", EveryStage, Scopes, checkTwinVariables},
        Check{"declaration-mismatch", EveryStage, ScopesAndEmbeddedText, checkDeclarationMismatch},
        Check{"source-mismatch", EveryStage, Lines, checkSourceMismatch},
        Check{"incomplete-type", EveryStage, Scopes, checkIncompleteType},
    };
    return kChecks;
}

std::string obstacleTo(const Check& check, const Snapshot& snapshot) {
    using enum Check::Needs;
    if (check.needs == Nothing)
        return {};
    if (check.needs == Validator)
        return snapshot.validated ? "" : snapshot.notValidatedBecause;
    if (snapshot.debugLevel == DebugLevel::None && snapshot.variables.empty())
        return "the module has no debug info";
    if (check.needs != Lines && check.needs != EmbeddedText && snapshot.debugLevel == DebugLevel::Lines)
        return "the module has lines only";
    if ((check.needs == EmbeddedText || check.needs == ScopesAndEmbeddedText) &&
        std::ranges::none_of(snapshot.files, &SourceFile::comesFromModule))
        return "the module embeds no source text";
    if (check.needs == ScopesAndText &&
        std::ranges::all_of(snapshot.files, [](const SourceFile& file) { return file.text.empty(); }))
        return "no source text was found";
    return {};
}

} // namespace passlens
