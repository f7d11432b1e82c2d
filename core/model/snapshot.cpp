#include "core/model/snapshot.h"

#include <algorithm>
#include <array>

namespace passlens {

std::string_view extensionOf(ModuleFormat format) {
    constexpr auto kExtensions = std::to_array<std::string_view>({"spv", "ll", "dxil"});
    return kExtensions.at(static_cast<std::size_t>(format));
}
namespace {

/// "[i].x" from the names of a recurring piece's first and last chunks, "[0].x" and "[2].x".
std::string withIndexLetters(std::string first, std::string_view last) {
    char letter = 'i';
    for (std::size_t at = first.find('['), other = last.find('[');
         at != std::string::npos && other != std::string_view::npos;
         at = first.find('[', at + 1), other = last.find('[', other + 1))
        if (const std::size_t size = first.find(']', at) - at; first.compare(at, size + 1, last, other, size + 1) != 0)
            first.replace(at + 1, size - 1, 1, letter++);
    return first;
}

} // namespace

Index Snapshot::functionScopeOf(Index scope) const {
    while (scope != kNone && scopes[scope].kind != Scope::Kind::Function)
        scope = scopes[scope].parent;
    return scope;
}

std::string Snapshot::functionNameOf(Index scope) const {
    const Index function = functionScopeOf(scope);
    return function == kNone ? std::string() : scopes[function].name;
}

bool Snapshot::isGenerated(Index scope) const {
    const Index function = functionScopeOf(scope);
    return function != kNone && scopes[function].generated;
}

bool Snapshot::isWithin(Index scope, Index ancestor) const {
    while (scope != kNone && scope != ancestor)
        scope = scopes[scope].parent;
    return scope != kNone;
}

void placeDefects(Snapshot& snapshot) {
    const std::vector<Instruction>& instructions = snapshot.instructions;
    for (Defect& defect : snapshot.defects) {
        const auto found = std::ranges::lower_bound(instructions, defect.text.offset, {},
                                                    [](const Instruction& each) { return each.text.offset; });
        if (found == instructions.end() || defect.text.offset < instructions.front().text.offset)
            continue;
        defect.instruction = static_cast<Index>(found - instructions.begin());
        if (found->role == Instruction::Role::Record && found->text.offset == defect.text.offset)
            defect.variable = snapshot.records[found->detail].variable;
    }
}

std::vector<StackFrame> stackOf(const Snapshot& snapshot, const Location& location) {
    if (location.scope == kNone && location.at.line == 0)
        return {};
    std::vector<StackFrame> stack{{location.scope, location.at}};
    for (Index site = location.site; site != kNone; site = snapshot.sites[site].parent)
        stack.push_back({snapshot.sites[site].scope, snapshot.sites[site].call});
    return stack;
}

std::string pieceName(const Snapshot& snapshot, const Record& record) {
    if (record.variable == kNone)
        return "(unknown variable)";
    const Variable& variable = snapshot.variables[record.variable];
    const ResolvedPiece piece = resolvePiece(snapshot.types, variable.type, record.piece);
    if (piece.fit == ResolvedPiece::Fit::Inside) {
        const std::string suffix = pieceSuffix(snapshot.types, variable.type, piece.range);
        const std::vector<ScalarRange> chunks = record.piece.repeats.empty()
                                                    ? std::vector<ScalarRange>{}
                                                    : chunksOf(snapshot.types, variable.type, record.piece);
        return variable.name +
               (chunks.empty() ? suffix
                               : withIndexLetters(suffix, pieceSuffix(snapshot.types, variable.type, chunks.back())));
    }
    std::string name = variable.name;
    for (const std::int64_t step : record.piece.path)
        name += step == kDynamicIndex ? "[?]" : concat('[', step, ']');
    if (record.piece.sizeBits != 0)
        name += concat(" bits ", record.piece.offsetBits, " to ", record.piece.offsetBits + record.piece.sizeBits - 1);
    return name;
}

} // namespace passlens
