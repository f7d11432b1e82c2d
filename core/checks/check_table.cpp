#include "core/checks/check.h"

#include <algorithm>
#include <array>

namespace passlens {

std::span<const Check> allChecks() {
    using enum Check::When;
    using enum Check::Needs;
    static constexpr std::array kChecks{
        Check{"pass-crashed", AfterFailure, Nothing, checkPassCrashed, "The pass finishes and gives a module."},
        Check{"round-trip-loss", AfterReload, Lines, checkRoundTripLoss,
              "Loading and saving a module leaves its locations as they are."},
        Check{"dangling-reference", EveryStage, Lines, checkDanglingReference,
              "Every debug operand is defined and of the right kind, and a record's value dominates it."},
        Check{"misplaced-record", EveryStage, Scopes, checkMisplacedRecord,
              "Records stand where the format allows them."},
        Check{"wrong-inlined-at", AfterPass, Scopes, checkWrongInlinedAt,
              "Inlined code has its old chain plus the call, and the caller's scope resumes after it."},
        Check{"foreign-scope", EveryStage, Scopes, checkForeignScope,
              "The outermost frame of each location is the function that holds it."},
        Check{"location-changed", AfterPass, Lines, checkLocationChanged,
              "An instruction that a pass leaves alone keeps its line and its scope."},
        Check{"variable-out-of-scope", EveryStage, Scopes, checkVariableOutOfScope,
              "A variable's records have the scope of the variable's own function."},
        Check{"piece-outside-type", EveryStage, Scopes, checkPieceOutsideType,
              "A record describes a part of its variable, with a value of that part's shape."},
        Check{"declared-in-wrong-file", EveryStage, ScopesAndEmbeddedText, checkDeclaredInWrongFile,
              "A member's description names the file that declares it."},
        Check{"position-outside-source", EveryStage, EmbeddedText, checkPositionOutsideSource,
              "Lines and columns lie within the embedded source text."},
        Check{"debug-only-capability", EveryStage, Scopes, checkDebugOnlyCapability,
              "Debug info needs no capability that the code does not."},
        Check{"invalid-module", EveryStage, Validator, checkInvalidModule, "The validator accepts the module."},
        Check{"variable-dropped", AfterPass, Scopes, checkVariableDropped,
              "A variable keeps its location for as long as its value is computed."},
        Check{"description-dropped", AfterPass, Lines, checkDescriptionDropped,
              "Descriptions stay for as long as code of theirs does."},
        Check{"line-outside-function", EveryStage, ScopesAndText, checkLineOutsideFunction,
              "A line lies within the function of its scope."},
        Check{"missing-location", EveryStage, Lines, checkMissingLocation, "Executable code has a line and a scope."},
        Check{"twin-variables", EveryStage, Scopes, checkTwinVariables, "One scope has one variable of each name."},
        Check{"declaration-mismatch", EveryStage, ScopesAndEmbeddedText, checkDeclarationMismatch,
              "A declaration's line is the one that declares it."},
        Check{"source-mismatch", EveryStage, Lines, checkSourceMismatch,
              "Each file that locations name has one text, which is the one that was compiled."},
        Check{"incomplete-type", EveryStage, Scopes, checkIncompleteType, "Every variable and pointer has a type."},
        Check{kWrongValue, OnRun, Nothing, nullptr, "A variable shows the value that it has at that line, or none."},
        Check{kDebugChangesCode, OnRerun, Nothing, nullptr,
              "The passes give the same code with debug info as without."},
        Check{kNondeterministic, OnRerun, Nothing, nullptr, "The same input gives the same debug info every time."},
        Check{kDebuggerMismatch, OnRun, Nothing, nullptr,
              "The debugger shows the value that the debug info gives on the path that ran."},
    };
    return kChecks;
}

const Check* findCheck(std::string_view id) {
    const auto found = std::ranges::find(allChecks(), id, &Check::id);
    return found == allChecks().end() ? nullptr : &*found;
}

bool isDeepCheck(std::string_view id) {
    const Check* const check = findCheck(id);
    return check != nullptr && check->isDeep();
}

std::string whyNotChecked(const Check& check, const Snapshot& snapshot) {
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
