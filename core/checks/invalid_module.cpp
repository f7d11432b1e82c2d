// The validator has a complaint that the stage before lacked.
#include "core/checks/declared_in_wrong_file.h"
#include "core/checks/observe.h"

#include <algorithm>

namespace passlens {
namespace {

/// The positions fit the text as `#line` numbers it, but the validator counts the text's own lines.
Observation observeRejectedPosition(const StageAnalysis& stage, const Defect& defect) {
    Observation observation = observeAt(stage.snapshot, {}, Severity::Error);
    Finding& finding = observation.finding;
    finding.revision = 2;
    finding.message = "the validator rejects the module: a line or a column lies beyond the embedded source text";
    finding.cause = kRejectedPosition;
    finding.detail = defect.detail;
    finding.consequence = "The validator does not follow #line directives in embedded text, and a debugger that does "
                          "not either will show the wrong lines. Tools that validate will refuse the module.";
    observation.identity = hashOf(finding.message);
    return observation;
}

} // namespace

Observations checkInvalidModule(const CheckInput& input) {
    const bool mayHaveBeenHidden =
        input.before != nullptr && std::ranges::any_of(input.before->snapshot.defects, &Defect::hidesOthers);
    Observations found;
    for (const Defect& defect : input.now.snapshot.defects) {
        if (defect.kind == Defect::Kind::PositionRejected && !hasPositionOutsideSource(input.now))
            found.push_back(observeRejectedPosition(input.now, defect));
        if (defect.kind != Defect::Kind::Invalid)
            continue;
        Observation& observation =
            found.emplace_back(observeDefect(input.now, defect, defect.expected ? Severity::Note : Severity::Error));
        Finding& finding = observation.finding;
        observation.identity = hashOf(defect.message);
        finding.cause = "invalid-module: " + defect.message;
        finding.message = "the validator rejects the module: " + defect.message;
        finding.consequence = defect.expected
                                  ? "Front-end output is like this until the compiler's later passes make it valid."
                                  : "Drivers and debuggers may refuse an invalid module, crash on it, or misread it.";
        if (mayHaveBeenHidden && defect.hidesOthers) {
            finding.mayBeOlder = true;
            finding.consequence += " The validator stops at its first complaint and had another at the stage before, "
                                   "so this pass may be innocent.";
        }
    }
    return found;
}

} // namespace passlens
