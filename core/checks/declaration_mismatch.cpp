// A declared name is not on its stated line.
#include "core/checks/observe.h"

#include <algorithm>

namespace passlens {
namespace {

bool couldBeWritten(std::string_view name) {
    const std::vector<std::string_view> words = identifiersIn(name);
    return words.size() == 1 && words.front() == name && name != "this" && !name.starts_with('_') &&
           !name.starts_with("operator") && !name.starts_with("gl_");
}

/// Macros may come from the command line too, so a name in capitals counts as one.
bool usesMacro(const StageAnalysis& stage, std::string_view code) {
    return std::ranges::any_of(identifiersIn(code), [&](std::string_view word) {
        const std::size_t next = code.find_first_not_of(" \t", word.data() + word.size() - code.data());
        const bool isSemantic = trimmed(code.substr(0, word.data() - code.data())).ends_with(':');
        const bool inCapitals = word.size() > 2 && std::ranges::none_of(word, [](unsigned char letter) {
                                    return std::islower(letter) != 0;
                                });
        bool isMacro = inCapitals && (!isSemantic || (next != std::string_view::npos && code[next] == '('));
        for (Index file = 0; file < count(stage.snapshot.files); ++file)
            isMacro = isMacro || (stage.outline(file) != nullptr && stage.outline(file)->definesMacro(word));
        return isMacro;
    });
}

bool isElsewhere(const StageAnalysis& stage, std::string_view name, const Position& declared) {
    const SourceOutline* source = stage.outline(declared.file);
    if (source == nullptr || !stage.snapshot.files[declared.file].comesFromModule() || declared.line == 0 ||
        declared.line > source->lineCount() || !couldBeWritten(name) || source->isDirective(declared.line))
        return false;
    const SourceFunction* function = source->functionAt(declared.line);
    if (function != nullptr && declared.line <= function->braceLine &&
        (function->name == name || mentions(function->parameters, name)))
        return false;
    const std::string_view code = source->statementsAround(declared.line);
    return !mentions(code, name) && !usesMacro(stage, code);
}

void finish(Observation& observation, std::string_view name, Hash identity) {
    observation.identity = identity;
    observation.finding.message = concat(quote(name), " is said to be declared on line ", observation.finding.line,
                                         ", which does not mention it");
    observation.finding.consequence = "A debugger will go to the wrong line for it, and one that hides variables until "
                                      "their declaration will hide it for too long or too short.";
}

} // namespace

Observations checkDeclarationMismatch(const CheckInput& input) {
    const StageAnalysis& stage = input.now;
    const Snapshot& snapshot = stage.snapshot;
    Observations found;
    for (Index index = 0; index < count(snapshot.variables); ++index) {
        const Variable& variable = snapshot.variables[index];
        if (variable.isLocal() && !variable.generated && isElsewhere(stage, variable.name, variable.declared))
            finish(found.emplace_back(observeVariable(snapshot, index, Severity::Warning)), variable.name,
                   stage.keys.variable(index));
    }
    for (Index index = 0; index < count(snapshot.scopes); ++index) {
        const Scope& scope = snapshot.scopes[index];
        if (scope.kind != Scope::Kind::Function || scope.generated || contains(scope.name, "operator") ||
            !isElsewhere(stage, unqualified(scope.name), scope.declared))
            continue;
        finish(found.emplace_back(observeAt(snapshot, scope.declared, Severity::Warning)), scope.name,
               stage.keys.scope(index));
        found.back().finding.function = scope.name;
    }
    return found;
}

} // namespace passlens
