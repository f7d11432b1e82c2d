// A description gives another line or file than the source's declaration has.
#include "core/checks/declared_in_wrong_file.h"
#include "core/checks/observe.h"

namespace passlens {
namespace {

using Candidates = std::vector<const Declaration*>;

class MismatchFinder {
public:
    explicit MismatchFinder(const StageAnalysis& stage)
        : stage_(stage), snapshot_(stage.snapshot), source_(stage.source), tree_(source_.tree()) {}

    Observations find() && {
        for (Index index = 0; index < count(snapshot_.variables); ++index)
            examineVariable(index);
        for (Index index = 0; index < count(snapshot_.scopes); ++index)
            examineFunction(index);
        for (const Type& type : snapshot_.types)
            if (const Declaration* const declaration = source_.declarationOf(type);
                declaration != nullptr && !declaration->isTemplate)
                examineType(type, *declaration);
        return std::move(found_);
    }

private:
    /// Whether the source is sure enough about that line to contradict anyone.
    [[nodiscard]] bool isKnown(const Position& stated) const {
        const Position at = source_.inTree(stated);
        const LexedFile* const file = source_.lexed(stated.file);
        return stated.line != 0 && source_.isEmbedded(at.file) && !tree_.isUncertain(at) && !tree_.hasMacro(at) &&
               (file == nullptr ? tree_.hasTokens(at)
                                : at.line <= file->lineCount() && file->directiveAt(at.line) == nullptr);
    }

    /// Any line of the declaration will do and, for a parameter or a buffer's member, any of what holds it.
    [[nodiscard]] bool mayBeAt(const Declaration& declaration, const Position& at) const {
        const Declaration* const parent =
            declaration.parent == kNone ? nullptr : &tree_.declarations[declaration.parent];
        const bool isInHeading = declaration.kind == Declaration::Kind::Parameter && tree_.headingOf(*parent).holds(at);
        const bool isInBuffer =
            parent != nullptr && parent->kind == Declaration::Kind::Buffer && tree_.linesOf(parent->tokens).holds(at);
        const LineRange own = declaration.kind == Declaration::Kind::Function ? tree_.headingOf(declaration)
                                                                              : tree_.linesOf(declaration.tokens);
        const Token& name = tree_.text.tokens[declaration.nameToken];
        return own.holds(at) || isInHeading || isInBuffer || declaration.isUncertain || name.isFromMacro ||
               !source_.isEmbedded(name.at.file);
    }

    /// Null unless it is at none of them.
    Finding* examine(const std::string& subject, const Position& stated, const Candidates& candidates,
                     Severity severity, Hash identity, std::optional<DeclarationRepair> correction = {}) {
        const Position at = source_.inTree(stated);
        if (candidates.empty() || !isKnown(stated) ||
            std::ranges::any_of(candidates, [&](const Declaration* each) { return mayBeAt(*each, at); }))
            return nullptr;
        const Declaration* const nearest = std::ranges::min(candidates, {}, [&](const Declaration* each) {
            return std::pair(tree_.positionOf(*each).file != at.file, at.line - tree_.positionOf(*each).line);
        });
        const Position& declared = tree_.positionOf(*nearest);
        Observation& observation = found_.emplace_back(observeAt(snapshot_, stated, severity));
        observation.identity = identity;
        if (correction && candidates.size() == 1 && source_.inSnapshot(declared).file != kNone) {
            correction->stated = stated;
            correction->declared = {source_.inSnapshot(declared).file, declared.line};
            observation.corrections = {*correction};
        }
        Finding& finding = observation.finding;
        finding.revision = 3;
        finding.cause = severity == Severity::Note ? "place-of-global" : "";
        finding.message = concat(subject, " is declared at ", describeLine(tree_, declared, at),
                                 ", but its description says ", describeLine(tree_, at, declared));
        finding.consequence =
            severity == Severity::Note
                ? "A tool that goes to its declaration will open the wrong place. No value is affected."
                : "A debugger will go to the wrong line for it, and one that hides variables until their declaration "
                  "will show it too early or too late.";
        return &finding;
    }

    void examineVariable(Index index) {
        const Variable& variable = snapshot_.variables[index];
        const Declaration* const function = variable.isLocal() ? source_.functionOf(variable.scope) : nullptr;
        // An optimiser describes a global anew as it makes it local, and a parameter may have a prototype's line.
        if (variable.kind == Variable::Kind::GlobalMadeLocal || (function != nullptr && function->hasGaps) ||
            (variable.kind == Variable::Kind::Parameter && function != nullptr &&
             isAtPrototype(function->name, variable.declared)))
            return;
        if (Finding* finding =
                examine(quote(variable.name), variable.declared, source_.candidatesFor(variable),
                        variable.isLocal() ? Severity::Warning : Severity::Note, stage_.keys.variable(index),
                        DeclarationRepair{DeclarationRepair::Kind::Variable, variable.name})) {
            finding->variable = variable.name;
            finding->function = snapshot_.functionNameOf(variable.scope);
        }
    }

    [[nodiscard]] bool isAtPrototype(std::string_view name, const Position& stated) const {
        return std::ranges::any_of(tree_.named(name), [&](Index each) {
            return tree_.headingOf(tree_.declarations[each]).holds(source_.inTree(stated));
        });
    }

    void examineFunction(Index index) {
        const Scope& scope = snapshot_.scopes[index];
        Candidates candidates;
        for (const Index each : scope.kind == Scope::Kind::Function && !scope.generated
                                    ? tree_.named(unqualified(scope.name))
                                    : std::span<const Index>())
            if (tree_.declarations[each].kind == Declaration::Kind::Function)
                candidates.push_back(&tree_.declarations[each]);
        if (Finding* finding = examine(concat("function ", quote(scope.name)), scope.declared, candidates,
                                       Severity::Warning, stage_.keys.scope(index)))
            finding->function = scope.name;
    }

    void examineType(const Type& type, const Declaration& declaration) {
        const auto note = [&](const std::string& subject, const Position& stated, const Declaration& declared,
                              std::string name, const DeclarationRepair& correction) {
            if (Finding* finding = examine(subject, stated, {&declared}, Severity::Note, hashOf(name), correction))
                finding->variable = std::move(name);
        };
        note(concat("type ", quote(type.name)), type.declared, declaration, type.name,
             {DeclarationRepair::Kind::Type, type.name});
        for (const Member& member : type.members)
            for (const Index each : tree_.named(member.name))
                if (const Declaration& declared = tree_.declarations[each];
                    declared.parent != kNone && &tree_.declarations[declared.parent] == &declaration &&
                    declared.kind == Declaration::Kind::Member &&
                    !tree_.linesOf(declaration.tokens).holds(source_.inTree(member.declared)) &&
                    fileThatDeclares(stage_, type, member) == kNone)
                    note(concat("member ", quote(member.name), " of ", quote(type.name)), member.declared, declared,
                         concat(type.name, '.', member.name), {DeclarationRepair::Kind::Member, member.name});
    }

    const StageAnalysis& stage_;
    const Snapshot& snapshot_;
    const StageSource& source_;
    const SyntaxTree& tree_;
    Observations found_;
};

/// A compiler that misplaces one global misplaces them all, in every module.
void foldNotes(Observations& found) {
    constexpr std::size_t kMostNames = 12;
    const auto notes = std::ranges::stable_partition(
        found, [](const Observation& each) { return each.finding.severity != Severity::Note; });
    if (notes.empty())
        return;
    std::vector<std::string> others;
    for (const Observation& each : notes.next()) {
        if (const std::string name = quote(each.finding.variable);
            std::ranges::count(others, name) == 0 && others.size() <= kMostNames)
            others.push_back(others.size() == kMostNames ? "more" : name);
        std::ranges::copy(each.corrections, std::back_inserter(notes.front().corrections));
    }
    notes.front().identity = 0;
    notes.front().finding.message += others.empty() ? "" : "; also misplaced: " + join(others, ", ");
    found.erase(notes.begin() + 1, notes.end());
}

} // namespace

Observations checkDeclarationMismatch(const CheckInput& input) {
    Observations found = MismatchFinder(input.now).find();
    foldNotes(found);
    return found;
}

} // namespace passlens
