#include "core/analysis/stage_source.h"

#include <algorithm>

namespace passlens {
namespace {

using Kind = Declaration::Kind;

/// As the compiler read it. Empty for a file that is only a part of another's text.
const std::string& ownTextOf(const SourceFile& file) {
    return file.origin == SourceFile::Origin::Rebuilt || !file.unrenumberedText.empty() ? file.unrenumberedText
                                                                                        : file.text;
}

Index indexIn(const SyntaxTree& tree, const SourceFile& file) {
    const auto found = std::ranges::find_if(tree.unit.files, [&](const TranslationUnit::File& each) {
        return each.path == file.path ||
               (fileName(each.path) == fileName(file.path) && normalPath(each.path) == normalPath(file.path));
    });
    return found == tree.unit.files.end() ? kNone : static_cast<Index>(found - tree.unit.files.begin());
}

std::shared_ptr<const SyntaxTree> treeOf(const Snapshot& snapshot, std::shared_ptr<const SyntaxTree> earlier) {
    if (earlier && std::ranges::all_of(snapshot.files, [&](const SourceFile& file) {
            const Index known = indexIn(*earlier, file);
            return ownTextOf(file).empty() || (known != kNone && earlier->unit.files[known].lexed &&
                                               earlier->unit.files[known].lexed->text == ownTextOf(file));
        }))
        return earlier;
    TranslationUnit unit{.defines = snapshot.provenance.defines, .hasAllDefines = snapshot.provenance.hasAllDefines};
    for (const SourceFile& file : snapshot.files)
        unit.files.push_back(
            {file.path, ownTextOf(file).empty() ? nullptr : std::make_shared<const LexedFile>(ownTextOf(file))});
    if (const Index main = snapshot.provenance.mainFile; main != kNone)
        std::swap(unit.files.front(), unit.files[main]);
    else
        unit.hasAllDefines = false;
    return std::make_shared<const SyntaxTree>(std::move(unit));
}

/// The one that stands at this place or, failing that, the only one.
const Declaration* choose(const SyntaxTree& tree, std::vector<const Declaration*> candidates, const Position& at) {
    if (candidates.size() > 1)
        std::erase_if(candidates, [&](const Declaration* each) { return !tree.headingOf(*each).holds(at); });
    return candidates.size() == 1 ? candidates.front() : nullptr;
}

} // namespace

StageSource::StageSource(const Snapshot& snapshot, const StageSource* earlier)
    : snapshot_(snapshot), tree_(treeOf(snapshot, earlier == nullptr ? nullptr : earlier->tree_)) {
    for (const SourceFile& file : snapshot.files)
        inTree_.push_back(indexIn(*tree_, file));
    for (const Scope& scope : snapshot.scopes) {
        std::vector<const Declaration*> candidates;
        for (const Index each : scope.kind == Scope::Kind::Function && !scope.generated
                                    ? tree_->named(unqualified(scope.name))
                                    : std::span<const Index>())
            if (tree_->declarations[each].isDefinedFunction())
                candidates.push_back(&tree_->declarations[each]);
        const Position at = inTree(scope.declared);
        // An overload may be in text that is missing.
        const bool mayBeAnother = tree_->text.lacksText && (at.file == kNone || !tree_->hasTokens(at));
        functions_.push_back(mayBeAnother ? nullptr : choose(*tree_, std::move(candidates), at));
    }
}

Position StageSource::inSnapshot(const Position& at) const {
    const auto found = at.file == kNone ? inTree_.end() : std::ranges::find(inTree_, at.file);
    return {found == inTree_.end() ? kNone : static_cast<Index>(found - inTree_.begin()), at.line, at.column};
}

bool StageSource::isEmbedded(Index treeFile) const {
    const Index file = inSnapshot({treeFile}).file;
    return file != kNone && snapshot_.files[file].comesFromModule();
}

const LexedFile* StageSource::lexed(Index file) const {
    const bool hasOwn = file != kNone && inTree_[file] != kNone && !snapshot_.files[file].text.empty() &&
                        &ownTextOf(snapshot_.files[file]) == &snapshot_.files[file].text;
    return hasOwn ? tree_->unit.files[inTree_[file]].lexed.get() : nullptr;
}

const Declaration* StageSource::functionOf(Index scope) const {
    const Index function = snapshot_.functionScopeOf(scope);
    return function == kNone ? nullptr : functions_[function];
}

std::vector<const Declaration*> StageSource::candidatesFor(const Variable& variable) const {
    const Declaration* const function = variable.isLocal() ? functionOf(variable.scope) : nullptr;
    std::vector<const Declaration*> candidates;
    if (variable.generated || (variable.isLocal() && (function == nullptr || function->children.empty())))
        return candidates;
    std::span<const Index> namesakes = tree_->named(variable.name);
    if (function != nullptr) // Every function may have an `i`.
        namesakes = {std::ranges::lower_bound(namesakes, function->children.front()),
                     std::ranges::upper_bound(namesakes, function->children.back())};
    for (const Index index : namesakes) {
        const Declaration& each = tree_->declarations[index];
        const Declaration* const parent = each.parent == kNone ? nullptr : &tree_->declarations[each.parent];
        if (variable.isLocal()) {
            if (parent == function && each.isVariable())
                candidates.push_back(&each);
            continue;
        }
        const bool isStatic =
            (each.kind == Kind::Local || each.kind == Kind::Member) && tree_->mentions(each.specifiers, "static");
        const bool isGlobal = each.kind == Kind::Global || (each.kind == Kind::Buffer && !each.hasInstance) ||
                              (each.kind == Kind::Member && parent->kind == Kind::Buffer && !parent->hasInstance);
        if (isGlobal || isStatic)
            candidates.push_back(&each);
    }
    return candidates;
}

const Declaration* StageSource::declarationOf(const Variable& variable) const {
    return choose(*tree_, candidatesFor(variable), inTree(variable.declared));
}

const Declaration* StageSource::declarationOf(const Type& type) const {
    std::vector<const Declaration*> candidates;
    for (const Index each :
         type.kind == Type::Kind::Struct ? tree_->named(unqualified(type.name)) : std::span<const Index>())
        if (const Declaration& declaration = tree_->declarations[each];
            declaration.kind < Kind::Function && declaration.kind != Kind::Namespace)
            candidates.push_back(&declaration);
    return candidates.size() == 1 && candidates.front()->kind != Kind::Alias && !type.name.empty() ? candidates.front()
                                                                                                   : nullptr;
}

CodeByLine::CodeByLine(const Snapshot& snapshot, const StageSource& source) : tree_(source.tree()) {
    const std::vector<bool> reachable = reachableFunctions(snapshot);
    for (Index index = 0; index < count(snapshot.instructions); ++index)
        if (const Instruction& instruction = snapshot.instructions[index];
            instruction.isExecutable() && reachable[instruction.function] && instruction.location.at.line != 0)
            code_.emplace_back(source.inTree(instruction.location.at).file, instruction.location.at.line, index);
    std::ranges::sort(code_);
}

std::vector<Index> CodeByLine::on(const LineRange& lines) const {
    std::vector<Index> instructions;
    for (auto each = std::ranges::lower_bound(code_, std::tuple(lines.file, lines.first, Index{0}));
         lines.file != kNone && each != code_.end() && lines.holds({std::get<0>(*each), std::get<1>(*each)}); ++each)
        instructions.push_back(std::get<2>(*each));
    return instructions;
}

std::vector<bool> reachableFunctions(const Snapshot& snapshot) {
    std::vector<Index> pending;
    for (Index function = 0; function < count(snapshot.functions); ++function)
        if (!snapshot.functions[function].entryName.empty())
            pending.push_back(function);
    std::vector<bool> reachable(snapshot.functions.size(), pending.empty());
    while (!pending.empty()) {
        const Index function = pending.back();
        pending.pop_back();
        if (reachable[function])
            continue;
        reachable[function] = true;
        for (Index index = snapshot.functions[function].begin; index < snapshot.functions[function].end; ++index)
            if (const Instruction& call = snapshot.instructions[index];
                call.role == Instruction::Role::Call && call.detail != kNone)
                pending.push_back(call.detail);
    }
    return reachable;
}

bool looksOptimised(const Snapshot& snapshot) {
    using Role = Instruction::Role;
    const auto isPromoted = [&](const Record& record) {
        return record.binding == Record::Binding::Value && record.value >= 0 &&
               snapshot.instructions[record.value].role != Role::Parameter;
    };
    const auto isInlined = [](const Instruction& instruction) { return instruction.location.site != kNone; };
    const auto isLeftAlone = [](const Instruction& instruction) {
        return instruction.role == Role::Storage || instruction.role == Role::Parameter;
    };
    return !snapshot.isHighLevel && (std::ranges::any_of(snapshot.records, isPromoted) ||
                                     std::ranges::any_of(snapshot.instructions, isInlined) ||
                                     std::ranges::none_of(snapshot.instructions, isLeftAlone));
}

} // namespace passlens
