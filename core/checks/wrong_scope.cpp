// A variable's scope is not the source's block, or two names that the source tells apart have become one.
#include "core/checks/observe.h"

namespace passlens {
namespace {

class ScopeFinder {
public:
    explicit ScopeFinder(const StageAnalysis& stage)
        : stage_(stage), snapshot_(stage.snapshot), source_(stage.source), tree_(source_.tree()) {}

    /// After a pass, only names are looked at: DXC merges them when it turns statics into locals.
    Observations find(bool isInput) && {
        // A pass may move code out of its block, so only a front end's output is held to that.
        const bool holdsToBlocks =
            isInput && (!looksOptimised(snapshot_) || contains(snapshot_.provenance.arguments + ' ', "-Od "));
        if (holdsToBlocks)
            code_ = std::make_unique<const CodeByLine>(snapshot_, source_);
        std::map<std::pair<Index, std::string_view>, const Declaration*> globals;
        for (const Variable& variable : snapshot_.variables) {
            if (variable.isLocal() && !holdsToBlocks)
                continue;
            const Declaration* const declaration = source_.declarationOf(variable);
            if (isInput && declaration == nullptr && !variable.isLocal() && variable.scope != kNone)
                examineHomeless(variable);
            if (declaration == nullptr || declaration->isUncertain ||
                !source_.isEmbedded(tree_.positionOf(*declaration).file))
                continue;
            if (!variable.isLocal() && variable.scope != kNone)
                examineNamesake(*globals.try_emplace({variable.scope, variable.name}, declaration).first->second,
                                *declaration);
            else if (holdsToBlocks && declaration->kind == Declaration::Kind::Local &&
                     !tree_.declarations[declaration->parent].hasGaps)
                examineExtent(variable, *declaration);
        }
        return std::move(found_);
    }

private:
    Finding& report(const Declaration& declaration, Severity severity, std::string_view cause) {
        Observation& observation = found_.emplace_back(observeDeclaration(stage_, declaration, severity));
        observation.finding.cause = cause;
        observation.persists = [](const StageAnalysis&) { return true; };
        return observation.finding;
    }

    void examineHomeless(const Variable& variable) {
        const Position at = source_.inTree(variable.declared);
        if (!source_.candidatesFor(variable).empty() || !source_.isEmbedded(at.file) ||
            snapshot_.functionScopeOf(variable.scope) != kNone)
            return;
        for (const Index each : tree_.named(variable.name)) {
            const Declaration& local = tree_.declarations[each];
            if (local.kind < Declaration::Kind::Parameter || local.isUncertain ||
                !tree_.linesOf(local.tokens).holds(at) || tree_.mentions(local.specifiers, "uniform") ||
                (variable.kind == Variable::Kind::Global && tree_.mentions(local.specifiers, "const")))
                continue;
            Finding& finding = report(local, Severity::Error, "local-in-unit");
            finding.message = concat(quote(local.name), " is a local of ", quote(finding.function),
                                     ", and its description has the whole compilation unit as its scope");
            finding.consequence = "A debugger will list it among the globals or not at all, and cannot tell one call's "
                                  "copy from another's.";
            return;
        }
    }

    void examineNamesake(const Declaration& first, const Declaration& second) {
        const std::string one = tree_.qualifiedName(first);
        const std::string other = tree_.qualifiedName(second);
        if (one == other)
            return;
        const bool isInOrder = first.nameToken < second.nameToken;
        Finding& finding = report(isInOrder ? second : first, Severity::Warning, "merged-names");
        finding.message = concat(quote(isInOrder ? one : other), " and ", quote(isInOrder ? other : one),
                                 " are both described as ", quote(first.name), ", in one scope");
        finding.consequence = "A debugger will show only one of the two, or both under one name.";
    }

    /// The instructions of the variable's own function on these lines.
    [[nodiscard]] std::vector<Index> ownCode(const Variable& variable, const LineRange& lines) const {
        std::vector<Index> code = code_->on(lines);
        std::erase_if(code, [&](Index each) {
            return snapshot_.functionScopeOf(snapshot_.instructions[each].location.scope) !=
                   snapshot_.functionScopeOf(variable.scope);
        });
        return code;
    }

    void examineExtent(const Variable& variable, const Declaration& declaration) {
        const auto knowsIt = [&](Index instruction) {
            return snapshot_.isWithin(snapshot_.instructions[instruction].location.scope, variable.scope);
        };
        for (const Index index : tree_.usesOf(declaration)) {
            const Use& use = tree_.uses[index];
            const Token& name = tree_.text.tokens[use.token];
            const std::vector<Index> code =
                ownCode(variable, tree_.linesOf(tree_.statements[use.statement].expression));
            if (name.isUncertain || name.isFromMacro || code.empty() || std::ranges::any_of(code, knowsIt))
                continue;
            Finding& finding = report(declaration, Severity::Warning, "narrow-scope");
            finding.instruction = code.front();
            finding.message = concat(quote(variable.name), " is used on line ", name.at.line,
                                     ", and the code of that line is outside its described scope");
            finding.consequence = "A debugger stopped there will not show it.";
            return;
        }
        // Before HLSL 2021, a loop's variable does live on.
        const bool mayLeak =
            tree_.text.tokens[declaration.tokens.begin - 1].text == "(" && snapshot_.provenance.language != "GLSL";
        if (mayLeak && (snapshot_.provenance.producer != "DXC" || contains(snapshot_.provenance.arguments, "-HV 201")))
            return;
        // The statement that follows the variable's block, if it has lines of its own.
        const Index end = declaration.scope.end;
        const TokenRange body = tree_.declarations[declaration.parent].body;
        if (end + 1 >= body.end || tree_.text.tokens[end].text == "}" || tree_.text.tokens[end].isUncertain)
            return;
        const Position& next = tree_.text.tokens[end].at;
        const std::vector<Index> code = next.line > tree_.text.tokens[end - 1].at.line
                                            ? ownCode(variable, {next.file, next.line, next.line})
                                            : std::vector<Index>{};
        if (code.empty() || !std::ranges::all_of(code, knowsIt))
            return;
        Finding& finding = report(declaration, Severity::Note, "wide-scope");
        finding.message =
            concat("the source's scope of ", quote(variable.name), " ends on line ", tree_.text.tokens[end - 1].at.line,
                   ", and its described scope goes on to line ", next.line);
        finding.consequence = "A debugger will go on listing it after its block, with its last value.";
    }

    const StageAnalysis& stage_;
    const Snapshot& snapshot_;
    const StageSource& source_;
    const SyntaxTree& tree_;
    std::unique_ptr<const CodeByLine> code_;
    Observations found_;
};

} // namespace

Observations checkWrongScope(const CheckInput& input) {
    return ScopeFinder(input.now).find(input.before == nullptr);
}

} // namespace passlens
