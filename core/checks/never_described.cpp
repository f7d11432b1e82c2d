// The source has it and live code uses it, yet the debug info has no description of it.
#include "core/checks/observe.h"
#include "core/model/keywords.h"

#include <unordered_set>

namespace passlens {
namespace {

using Kind = Declaration::Kind;

class GapFinder {
public:
    explicit GapFinder(const StageAnalysis& stage)
        : stage_(stage), snapshot_(stage.snapshot), source_(stage.source), tree_(source_.tree()),
          code_(snapshot_, source_), isOptimised_(looksOptimised(snapshot_)) {
        for (const Variable& variable : snapshot_.variables) {
            // The pieces of a split global have its name and a suffix.
            const std::string_view name = std::string_view(variable.name).substr(0, variable.name.find_first_of(".["));
            described_.insert(hashOf(variable.isLocal() ? unqualified(snapshot_.functionNameOf(variable.scope)) : "",
                                     unqualified(name)));
            // glslang describes some HLSL globals as locals of the first function that uses them.
            if (variable.isLocal() && source_.candidatesFor(variable).empty())
                described_.insert(hashOf("", unqualified(name)));
            for (const Member& member : variable.isLocal() || variable.type == kNone
                                            ? std::span<const Member>()
                                            : snapshot_.types[variable.type].members)
                blockMembers_.insert(member.name);
        }
        for (Index scope = 0; scope < count(snapshot_.scopes); ++scope)
            functions_.insert(source_.functionOf(scope));
    }

    Observations find() && {
        for (const Declaration& declaration : tree_.declarations)
            if (declaration.isVariable() && !declaration.isUncertain &&
                source_.isEmbedded(tree_.positionOf(declaration).file))
                examineVariable(declaration);
        const std::vector<bool> reachable = reachableFunctions(snapshot_);
        for (Index function = 0; function < count(snapshot_.functions); ++function)
            if (reachable[function] && snapshot_.functions[function].description == kNone)
                examineFunction(snapshot_.functions[function]);
        for (const Inclusion& inclusion : tree_.text.inclusions)
            examineInclusion(inclusion);
        return std::move(found_);
    }

private:
    /// The first that is certainly compiled, on a line with code of its own function. Null if there is none.
    [[nodiscard]] const Use* liveUseOf(const Declaration& declaration, bool mustRead) const {
        for (const Index index : tree_.usesOf(declaration)) {
            const Use& use = tree_.uses[index];
            const Declaration* const owner = &tree_.declarations[tree_.statements[use.statement].owner];
            if (!tree_.text.tokens[use.token].isUncertain && (!mustRead || use.kind != Use::Kind::Assigned) &&
                !owner->hasGaps && std::ranges::any_of(code_.of(use), [&](Index each) {
                    return source_.functionOf(snapshot_.instructions[each].location.scope) == owner;
                }))
                return &use;
        }
        return nullptr;
    }

    void examineVariable(const Declaration& declaration) {
        const Declaration* const parent =
            declaration.parent == kNone ? nullptr : &tree_.declarations[declaration.parent];
        const auto has = [&](std::string_view word) { return tree_.mentions(declaration.specifiers, word); };
        const bool isLocal = declaration.kind >= Kind::Parameter;
        const bool isInBuffer =
            declaration.kind == Kind::Member && parent->kind == Kind::Buffer && !parent->hasInstance;
        if ((declaration.kind == Kind::Member && !isInBuffer) || declaration.name.starts_with("gl_") ||
            declaration.type == "string" || described_.contains(hashOf("", declaration.name)) ||
            (isLocal ? !functions_.contains(parent) || described_.contains(hashOf(parent->name, declaration.name))
                     : blockMembers_.contains(std::string(declaration.name)) ||
                           (isInBuffer && described_.contains(hashOf("", parent->name)))))
            return;
        // A constant needs no storage, and an optimiser rightly removes what only the shader itself can see.
        const bool isGlsl = snapshot_.provenance.language == "GLSL";
        const bool isPrivate = isGlsl ? !isInBuffer && !has("uniform") && !has("buffer") && !has("in") && !has("out")
                                      : has("static") || has("groupshared");
        if (!isLocal && ((has("const") && (isGlsl || has("static"))) || (isPrivate && isOptimised_)))
            return;
        const bool isOutput = declaration.kind == Kind::Parameter && has("out") && !tree_.usesOf(declaration).empty();
        const Use* const use = liveUseOf(declaration, isLocal && !isOutput);
        if (use == nullptr)
            return;
        const bool isEntrysOutput =
            isOutput && std::ranges::count(snapshot_.functions, parent->name, &Function::entryName) > 0;
        const bool mayBeOptimisedOut = isOptimised_ && isLocal && !isEntrysOutput;
        Observation& observation = found_.emplace_back(
            observeDeclaration(stage_, declaration, mayBeOptimisedOut ? Severity::Note : Severity::Warning));
        Finding& finding = observation.finding;
        finding.cause = concat("undescribed-", isLocal ? "local" : "global", mayBeOptimisedOut ? "-optimised" : "");
        finding.message = concat(isLocal ? concat(quote(declaration.name), " of ", quote(parent->name))
                                         : "global " + quote(declaration.name),
                                 " has no description, though the code of ",
                                 describeLine(tree_, tree_.text.tokens[use->token].at, tree_.positionOf(declaration)),
                                 use->kind == Use::Kind::Read ? " reads it" : " writes it");
        finding.consequence = mayBeOptimisedOut ? "A debugger will not list it. The module is optimised, so a pass may "
                                                  "have removed it; --recompile shows which."
                                                : "A debugger will not list it at all.";
        observation.persists = [name = finding.variable](const StageAnalysis& later) {
            return std::ranges::count(later.snapshot.variables, name, &Variable::name) == 0;
        };
    }

    void examineFunction(const Function& function) {
        const Index own = stage_.frames.ofInstruction[std::max(function.end - 2, function.begin)];
        const std::span<const Index> declared = tree_.named(unqualified(function.name));
        const auto isItsScope = [&](const Scope& scope) {
            return scope.kind == Scope::Kind::Function && unqualified(scope.name) == unqualified(function.name);
        };
        const bool isDescribed = own != kNone && stage_.frames.all[own].site == kNone &&
                                 isItsScope(snapshot_.scopes[stage_.frames.all[own].scope]);
        // An entry wrapper has the name of the function that it calls, and needs no description.
        if (function.name.empty() ||
            (!isDescribed && (std::ranges::any_of(snapshot_.scopes, isItsScope) || declared.size() != 1 ||
                              !tree_.declarations[declared.front()].isDefinedFunction())))
            return;
        Observation& observation = found_.emplace_back(
            isDescribed
                ? observeAt(snapshot_, snapshot_.scopes[stage_.frames.all[own].scope].declared, Severity::Warning)
                : observeDeclaration(stage_, tree_.declarations[declared.front()], Severity::Warning));
        Finding& finding = observation.finding;
        observation.identity = hashOf(function.name, function.signature);
        observation.persists = [name = function.name](const StageAnalysis& later) {
            return std::ranges::any_of(later.snapshot.functions, [&](const Function& each) {
                return each.name == name && each.description == kNone;
            });
        };
        finding.function = unqualified(function.name);
        finding.instruction = function.begin;
        finding.cause = "undescribed-function";
        finding.message =
            concat("function ", quote(finding.function),
                   isDescribed ? " has a description, and nothing links its code to that" : " has no description");
        finding.consequence =
            "A debugger that finds functions by that link will show no name, source or arguments for its frame.";
    }

    void examineInclusion(const Inclusion& inclusion) {
        if (!source_.isEmbedded(inclusion.at.file))
            return;
        // One that has code is a source-mismatch.
        for (const SourceFile& file : snapshot_.files) {
            const auto hasCode = [&](const Position& line) { return &snapshot_.files[line.file] == &file; };
            if (lowered(fileName(file.path)) == lowered(fileName(inclusion.name)) &&
                (file.comesFromModule() || std::ranges::any_of(stage_.linesWithCode, hasCode)))
                return;
        }
        Observation& observation =
            found_.emplace_back(observeAt(snapshot_, source_.inSnapshot(inclusion.at), Severity::Warning));
        observation.identity = hashOf(inclusion.name);
        observation.finding.cause = "unembedded-include";
        observation.finding.message = concat(quote(inclusion.name), " is included, and its text is not embedded");
        observation.finding.consequence =
            "A debugger cannot show it, and cannot edit and recompile the shader from the module's own source.";
    }

    const StageAnalysis& stage_;
    const Snapshot& snapshot_;
    const StageSource& source_;
    const SyntaxTree& tree_;
    const CodeByLine code_;
    const bool isOptimised_;
    std::unordered_set<Hash> described_; // By function and name.
    std::unordered_set<std::string> blockMembers_;
    std::unordered_set<const Declaration*> functions_; // Those that are described.
    Observations found_;
};

} // namespace

Observations checkNeverDescribed(const CheckInput& input) {
    return GapFinder(input.now).find();
}

} // namespace passlens
