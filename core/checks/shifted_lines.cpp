// All the lines of a function, or of a file, are off by the same number.
//
// The evidence is pairs of lines: one that the debug info states for a variable or a function, and those that the
// source allows for it. A shift is reported if no pair fits as it stands, and one shift makes them all fit.
#include "core/checks/observe.h"
#include "core/model/keywords.h"

namespace passlens {
namespace {

struct Anchor {
    const Declaration* declaration = nullptr;
    Position stated; ///< In the tree.
    std::vector<LineRange> allowed;

    [[nodiscard]] bool fits(std::int64_t shift) const {
        const Position moved{stated.file, static_cast<std::uint32_t>(stated.line - shift)};
        return std::ranges::any_of(allowed, [&](const LineRange& lines) { return lines.holds(moved); });
    }
};

/// 0 if there is none. It takes two declarations on two lines, since one may simply be misplaced.
std::int64_t commonShift(const SyntaxTree& tree, const std::vector<Anchor>& anchors) {
    const auto isIndependent = [&](const Anchor& each) {
        return each.declaration != anchors.front().declaration && each.stated.line != anchors.front().stated.line;
    };
    if (std::ranges::none_of(anchors, isIndependent) ||
        std::ranges::any_of(anchors, [](const Anchor& each) { return each.fits(0); }))
        return 0;
    for (const Anchor& anchor : {anchors.front(), anchors.back()}) {
        const std::int64_t shift = std::int64_t{anchor.stated.line} - tree.positionOf(*anchor.declaration).line;
        if (std::ranges::all_of(anchors, [shift](const Anchor& each) { return each.fits(shift); }))
            return shift;
    }
    return 0;
}

/// Null unless the name is its function's only one, and the source is sure of its line.
const Declaration* certainDeclarationOf(const StageAnalysis& stage, const Variable& variable) {
    const std::vector<const Declaration*> candidates =
        variable.isLocal() ? stage.source.candidatesFor(variable) : std::vector<const Declaration*>{};
    if (candidates.size() != 1)
        return nullptr;
    const Token& name = stage.source.tree().text.tokens[candidates.front()->nameToken];
    return name.isUncertain || name.isFromMacro || !stage.source.isEmbedded(name.at.file) ? nullptr
                                                                                          : candidates.front();
}

/// Some compilers place a variable where it is first used.
Anchor anchorOf(const StageAnalysis& stage, const Declaration& variable, const Position& stated) {
    const SyntaxTree& tree = stage.source.tree();
    const bool isParameter = variable.kind == Declaration::Kind::Parameter;
    Anchor anchor{&variable,
                  stage.source.inTree(stated),
                  {isParameter ? tree.headingOf(tree.declarations[variable.parent]) : tree.linesOf(variable.tokens)}};
    for (const Index use : tree.usesOf(variable))
        if (tree.uses[use].kind != Use::Kind::Read || variable.initialiser.empty())
            anchor.allowed.push_back(tree.linesOf(tree.statements[tree.uses[use].statement].expression));
    return anchor;
}

std::string howFar(std::int64_t shift) {
    return concat(counted(std::abs(shift), "line"), shift > 0 ? " too far down" : " too far up");
}

void finish(Observation& observation, const std::string& function) {
    Finding& finding = observation.finding;
    observation.identity = hashOf(finding.file, function);
    finding.consequence =
        "A debugger will highlight another line than the one that runs, and breakpoints will stop in the wrong place.";
    observation.explains = [file = finding.file, function](std::string_view check, const Finding& other) {
        const bool isHere = other.file == file && (function.empty() || other.function == function);
        return (isHere && isAmong(check, " declaration-mismatch line-outside-function position-outside-source "
                                         "wrong-scope never-updated ")) ||
               (function.empty() && other.cause == kRejectedPosition);
    };
}

/// At SPIR-V 1.0, glslang puts its options and a `#line 1` ahead of the text, which few readers follow.
void findPreludes(const StageAnalysis& stage, Observations& found) {
    for (Index file = 0; file < count(stage.snapshot.files); ++file) {
        const Index own = stage.source.inTree({file}).file;
        const LexedFile* const text = own == kNone ? nullptr : stage.source.tree().unit.files[own].lexed.get();
        if (text == nullptr || !stage.snapshot.files[file].comesFromModule() || text->directives.empty() ||
            text->comments.empty() || text->directives.front().keyword != "line" ||
            text->directives.front().nextToken != 0 || !text->comments.front().text.starts_with("OpModuleProcessed"))
            continue;
        const bool isRejected =
            std::ranges::count(stage.snapshot.defects, Defect::Kind::PositionRejected, &Defect::kind) > 0;
        Observation& observation = found.emplace_back(
            observeAt(stage.snapshot, {file, 1, 0}, isRejected ? Severity::Error : Severity::Warning));
        finish(observation, "");
        observation.explains = [](std::string_view, const Finding& other) { return other.cause == kRejectedPosition; };
        observation.finding.message = concat(
            counted(text->directives.front().line, "line"),
            " of the compiler's own stand ahead of the embedded text of ", fileName(stage.snapshot.files[file].path),
            ", and its line numbers do not count them", isRejected ? ", so the validator rejects the module" : "");
        observation.finding.consequence =
            "A debugger that does not follow #line in embedded text will highlight the wrong lines. glslang adds the "
            "extra lines for SPIR-V 1.0 only; compile with --target-env vulkan1.1 or later.";
    }
}

} // namespace

Observations checkShiftedLines(const CheckInput& input) {
    const StageAnalysis& stage = input.now;
    const Snapshot& snapshot = stage.snapshot;
    const SyntaxTree& tree = stage.source.tree();
    Observations found;
    findPreludes(stage, found);
    std::map<Index, std::vector<Anchor>> ofFile;
    std::map<Index, std::vector<Anchor>> ofFunction;
    for (const Variable& variable : snapshot.variables)
        if (const Declaration* declaration = certainDeclarationOf(stage, variable);
            declaration != nullptr && variable.declared.line != 0)
            ofFile[variable.declared.file].push_back(anchorOf(stage, *declaration, variable.declared));
    for (Index scope = 0; scope < count(snapshot.scopes); ++scope)
        if (const Declaration* function = stage.source.functionOf(scope);
            function != nullptr && snapshot.scopes[scope].kind == Scope::Kind::Function &&
            snapshot.scopes[scope].declared.line != 0)
            ofFile[snapshot.scopes[scope].declared.file].push_back(
                {function, stage.source.inTree(snapshot.scopes[scope].declared), {tree.headingOf(*function)}});
    std::set<std::pair<Index, std::uint32_t>> seen;
    for (const Record& record : snapshot.records) {
        const Position& at = snapshot.instructions[record.instruction].location.at;
        if (record.variable == kNone || at.line == 0 || !seen.emplace(record.variable, at.line).second)
            continue;
        const Variable& variable = snapshot.variables[record.variable];
        if (const Declaration* declaration = certainDeclarationOf(stage, variable);
            declaration != nullptr && declaration->kind == Declaration::Kind::Local)
            ofFunction[snapshot.functionScopeOf(variable.scope)].push_back(anchorOf(stage, *declaration, at));
    }
    for (const auto& [file, anchors] : ofFile) {
        const std::int64_t shift =
            stage.source.isEmbedded(stage.source.inTree({file}).file) ? commonShift(tree, anchors) : 0;
        if (shift == 0)
            continue;
        Observation& observation =
            found.emplace_back(observeDeclaration(stage, *anchors.front().declaration, Severity::Error));
        observation.finding.message =
            concat("the lines of ", fileName(snapshot.pathOf(file)), " are all ", howFar(shift),
                   ": the embedded text declares ", quote(anchors.front().declaration->name), " at line ",
                   observation.finding.line, ", and the debug info at line ", anchors.front().stated.line);
        finish(observation, "");
        std::erase_if(ofFunction, [&, shifted = file](const auto& each) {
            return snapshot.scopes[each.first].declared.file == shifted;
        });
    }
    for (const auto& [scope, anchors] : ofFunction) {
        const std::int64_t shift = commonShift(tree, anchors);
        if (shift == 0)
            continue;
        Observation& observation =
            found.emplace_back(observeDeclaration(stage, *anchors.front().declaration, Severity::Error));
        observation.finding.message =
            concat("the lines of ", quote(snapshot.scopes[scope].name), " are all ", howFar(shift),
                   ": the source declares ", quote(anchors.front().declaration->name), " at line ",
                   observation.finding.line, ", and its record has line ", anchors.front().stated.line);
        observation.finding.variable.clear();
        finish(observation, observation.finding.function = snapshot.scopes[scope].name);
    }
    return found;
}

} // namespace passlens
