#include "core/checks/catalogue.h"

#include "core/checks/check.h"

#include <map>

namespace passlens {

std::vector<std::string_view> allCheckIds() {
    std::vector<std::string_view> ids;
    for (const Check& check : allChecks())
        ids.push_back(check.id);
    ids.insert(ids.end(), kDeepChecks.begin(), kDeepChecks.end());
    return ids;
}

std::string_view expectationOf(std::string_view check) {
    static const std::map<std::string_view, std::string_view> kExpectations{
        {"pass-crashed", "The pass finishes and gives a module."},
        {"round-trip-loss", "Loading and saving a module leaves its locations as they are."},
        {"dangling-reference",
         "Every debug operand is defined and of the right kind, and a record's value dominates it."},
        {"misplaced-record", "Records stand where the format allows them."},
        {"wrong-inlined-at", "Inlined code has its old chain plus the call, and the caller's scope resumes after it."},
        {"foreign-scope", "The outermost frame of each location is the function that holds it."},
        {"location-changed", "An instruction that a pass leaves alone keeps its line and its scope."},
        {"variable-out-of-scope", "A variable's records have the scope of the variable's own function."},
        {"piece-outside-type", "A record describes a part of its variable, with a value of that part's shape."},
        {"declared-in-wrong-file", "A member's description names the file that declares it."},
        {"position-outside-source", "Lines and columns lie within the embedded source text."},
        {"debug-only-capability", "Debug info needs no capability that the code does not."},
        {"invalid-module", "The validator accepts the module."},
        {"variable-dropped", "A variable keeps its location for as long as its value is computed."},
        {"description-dropped", "Descriptions stay for as long as code of theirs does."},
        {"line-outside-function", "A line lies within the function of its scope."},
        {"missing-location", "Executable code has a line and a scope."},
        {"twin-variables", "One scope has one variable of each name."},
        {"declaration-mismatch", "A declaration's line is the one that declares it."},
        {"source-mismatch", "Each file that locations name has one text, which is the one that was compiled."},
        {"incomplete-type", "Every variable and pointer has a type."},
        {"wrong-value", "A variable shows the value that it has at that line, or none."},
        {"debug-changes-code", "The passes give the same code with debug info as without."},
        {"nondeterministic", "The same input gives the same debug info every time."},
        {"debugger-mismatch", "The debugger shows the value that the debug info gives on the path that ran."}};
    return kExpectations.contains(check) ? kExpectations.at(check) : "";
}

} // namespace passlens
