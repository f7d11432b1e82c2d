// The witness is the source's own constructor: each argument is one element, and the code that computes it has a
// position within that argument. So a piece's value says which element it is.
#include "core/checks/transposed_matrix.h"

#include "core/checks/observe.h"
#include "core/source/built_in_types.h"

namespace passlens {
namespace {

/// The first token of each argument of `T(…)` or `{…}`, and last the closing bracket.
std::vector<Index> argumentsOf(const SyntaxTree& tree, const Declaration& matrix) {
    const std::vector<Token>& tokens = tree.text.tokens;
    const Index open =
        matrix.initialiser.begin +
        static_cast<Index>(!matrix.initialiser.empty() && tokens[matrix.initialiser.begin].text == matrix.type);
    if (open >= matrix.initialiser.end || tokens[open].partner != matrix.initialiser.end - 1)
        return {};
    std::vector<Index> starts{open + 1};
    for (Index at = open + 1; at < tokens[open].partner; at = std::max(at, tokens[at].partner) + 1)
        if (tokens[at].text == ",")
            starts.push_back(at + 1);
    starts.push_back(tokens[open].partner);
    return std::ranges::any_of(tree.tokensOf(matrix.initialiser), &Token::isFromMacro) ? std::vector<Index>{} : starts;
}

/// kNone if it is in none.
Index argumentAt(const SyntaxTree& tree, const std::vector<Index>& starts, const Position& at) {
    const auto next = std::ranges::upper_bound(starts, std::pair(at.line, at.column), {}, [&](Index token) {
        return std::pair(tree.text.tokens[token].at.line, tree.text.tokens[token].at.column);
    });
    return next == starts.end() || at.column == 0 || at.file != tree.text.tokens[starts.front()].at.file
               ? kNone
               : static_cast<Index>(next - starts.begin()) - 1;
}

} // namespace

Observations findTransposedMatrices(const StageAnalysis& stage) {
    const Snapshot& snapshot = stage.snapshot;
    const SyntaxTree& tree = stage.source.tree();
    Observations found;
    for (const Instance& instance : stage.variables.instances) {
        const Variable& variable = snapshot.variables[instance.variable];
        const bool hasPieces =
            instance.records.size() > 1 && variable.type != kNone && snapshot.types[variable.type].members.size() > 3;
        const Declaration* const matrix = hasPieces ? stage.source.declarationOf(variable) : nullptr;
        const std::optional<BuiltInType> type =
            matrix == nullptr || !matrix->lengths.empty() ? std::nullopt : builtInType(matrix->type);
        if (!type || type->lengths.size() != 2 || !stage.source.isEmbedded(tree.positionOf(*matrix).file))
            continue;
        const auto [rows, columns] = std::pair(type->lengths[0], type->lengths[1]);
        const std::vector<Member>& members = snapshot.types[variable.type].members;
        const std::vector<Index> starts = argumentsOf(tree, *matrix);
        if (count(starts) != (rows * columns) + 1 || count(members) != rows * columns)
            continue;
        std::set<std::pair<std::int64_t, Index>> pairs; // The piece, and the argument that gave its value.
        for (const Index index : instance.records) {
            const Record& record = snapshot.records[index];
            const ScalarRange piece = resolvePiece(snapshot.types, variable.type, record.piece).range;
            if (record.binding == Record::Binding::Value && record.value >= 0 && piece.size == 1)
                pairs.emplace(
                    piece.first,
                    argumentAt(tree, starts, stage.source.inTree(snapshot.instructions[record.value].location.at)));
        }
        const auto isTransposed = [&](const auto& pair) {
            return pair.first == (pair.second % columns * rows) + (pair.second / columns);
        };
        // A pass may give equal arguments one value, so some pairs prove nothing. None may fit the description, though.
        std::erase_if(pairs, [&](const auto& pair) {
            return pair.second == kNone || (pair.first == pair.second) == isTransposed(pair);
        });
        if (pairs.size() <
                (count(instance.slots) == rows * columns && std::ranges::all_of(instance.slots, &Slot::hasLocation)
                     ? 1U
                     : 2U) ||
            !std::ranges::all_of(pairs, isTransposed))
            continue;
        Observation& observation = found.emplace_back(observeDeclaration(stage, *matrix, Severity::Error));
        Finding& finding = observation.finding;
        finding.cause = "transposed-matrix";
        finding.message =
            concat("the pieces of ", quote(variable.name), " are numbered by columns, and its type has them by rows: ",
                   quote(concat(variable.name, '.', members[pairs.begin()->first].name)), " is given the value of ",
                   quote(concat(variable.name, '.', members[pairs.begin()->second].name)));
        finding.consequence = "A debugger will show the matrix with its elements in the wrong places. Declaring it "
                              "row_major avoids that.";
        observation.persists = [name = variable.name](const StageAnalysis& later) {
            return std::ranges::count(later.snapshot.variables, name, &Variable::name) > 0;
        };
    }
    return found;
}

} // namespace passlens
