// A description has an operand or a place that its format does not allow.
#include "core/checks/observe.h"

namespace passlens {

Observations checkMalformedDescription(const CheckInput& input) {
    const StageAnalysis& stage = input.now;
    Observations found;
    for (const Defect& defect : stage.snapshot.defects) {
        if (defect.kind != Defect::Kind::Malformed)
            continue;
        Finding& finding = found.emplace_back(observeDefect(stage, defect, Severity::Error)).finding;
        finding.message = defect.message;
        // The validator has the same complaint, and does not say that the instruction is debug info.
        found.back().explains = [detail = defect.detail.substr(0, defect.detail.find(' '))](std::string_view check,
                                                                                            const Finding& other) {
            return check == "invalid-module" && contains(other.detail, detail + " = OpExtInst");
        };
        finding.consequence =
            "The debug info is invalid. A debugger may refuse the shader, crash, or misread what this describes.";
    }
    for (Index index = 0; index < count(stage.snapshot.variables); ++index) {
        const Variable& variable = stage.snapshot.variables[index];
        const std::vector<const Declaration*> candidates = variable.kind == Variable::Kind::Parameter
                                                               ? stage.source.candidatesFor(variable)
                                                               : std::vector<const Declaration*>{};
        if (candidates.size() != 1 || candidates.front()->kind != Declaration::Kind::Local ||
            candidates.front()->isUncertain || stage.source.functionOf(variable.scope)->hasGaps ||
            !stage.source.isEmbedded(stage.source.tree().positionOf(*candidates.front()).file))
            continue;
        Observation& observation = found.emplace_back(observeVariable(stage.snapshot, index, Severity::Error));
        observation.identity = stage.keys.variable(index);
        observation.finding.message =
            concat(quote(variable.name), " has an argument number, and the source declares it as a local");
        observation.finding.consequence =
            "A debugger will list it among the function's arguments, perhaps in place of a real one.";
    }
    return found;
}

} // namespace passlens
