// A snapshot's source as a syntax tree, and which declaration each description stands for.
#pragma once

#include "core/model/snapshot.h"
#include "core/source/syntax_tree.h"

namespace passlens {

/// Files have one index in the snapshot and another in the tree, which stages share.
class StageSource {
public:
    /// The earlier stage's tree is taken if it has the same text.
    StageSource(const Snapshot& snapshot, const StageSource* earlier);

    [[nodiscard]] const SyntaxTree& tree() const { return *tree_; }
    [[nodiscard]] Position inTree(const Position& at) const {
        return {at.file == kNone ? kNone : inTree_[at.file], at.line, at.column};
    }
    /// Its file is kNone if the snapshot does not have it.
    [[nodiscard]] Position inSnapshot(const Position& at) const;
    /// Whether the tree's text of this file of its own comes from the module. Text from disk may be out of date.
    [[nodiscard]] bool isEmbedded(Index treeFile) const;
    /// For a file of the snapshot. Null if it has no text, or `#line` has renumbered that.
    [[nodiscard]] const LexedFile* lexed(Index file) const;

    // These are null unless one declaration is clearly meant.
    [[nodiscard]] const Declaration* functionOf(Index scope) const;
    [[nodiscard]] const Declaration* declarationOf(const Variable& variable) const;
    [[nodiscard]] const Declaration* declarationOf(const Type& type) const;
    /// All that have the variable's name and could be it.
    [[nodiscard]] std::vector<const Declaration*> candidatesFor(const Variable& variable) const;

private:
    const Snapshot& snapshot_;
    std::shared_ptr<const SyntaxTree> tree_;
    std::vector<Index> inTree_;
    std::vector<const Declaration*> functions_; // By scope.
};

/// The executable instructions that an entry point reaches, by their lines in the tree.
class CodeByLine {
public:
    CodeByLine(const Snapshot& snapshot, const StageSource& source);

    [[nodiscard]] std::vector<Index> on(const LineRange& lines) const;
    /// On the lines of its statement's own expression.
    [[nodiscard]] std::vector<Index> of(const Use& use) const {
        return on(tree_.linesOf(tree_.statements[use.statement].expression));
    }

private:
    const SyntaxTree& tree_;
    std::vector<std::tuple<Index, std::uint32_t, Index>> code_; // File, line and instruction, sorted.
};

std::vector<bool> reachableFunctions(const Snapshot& snapshot);
/// Whether passes seem to have run. A front end keeps every local in memory, and inlines nothing.
bool looksOptimised(const Snapshot& snapshot);

} // namespace passlens
