// The validator has a complaint that the stage before lacked.
#include "core/checks/observe.h"

#include <algorithm>

namespace passlens {

Observations checkInvalidModule(const CheckInput& input) {
    const bool mayHaveBeenHidden =
        input.before != nullptr && std::ranges::any_of(input.before->snapshot.defects, &Defect::hidesOthers);
    Observations found;
    for (const Defect& defect : input.now.snapshot.defects) {
        if (defect.kind != Defect::Kind::Invalid)
            continue;
        Observation& observation =
            found.emplace_back(observeDefect(input.now, defect, defect.expected ? Severity::Note : Severity::Error));
        Finding& finding = observation.finding;
        observation.identity = hashOf(defect.message);
        finding.cause = "invalid-module: " + defect.message;
        finding.message = "the validator rejects the module: " + defect.message;
        finding.consequence = defect.expected
                                  ? "Front-end output is like this until the compiler's later steps mend it."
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
