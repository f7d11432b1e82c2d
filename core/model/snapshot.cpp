#include "core/model/snapshot.h"

namespace passlens {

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
    if (piece.fit == ResolvedPiece::Fit::Inside)
        return variable.name + pieceSuffix(snapshot.types, variable.type, piece.range);
    std::string name = variable.name;
    for (const std::int64_t step : record.piece.path)
        name += step == kDynamicIndex ? "[?]" : concat('[', step, ']');
    if (record.piece.sizeBits != 0)
        name += concat(" bits ", record.piece.offsetBits, " to ", record.piece.offsetBits + record.piece.sizeBits - 1);
    return name;
}

} // namespace passlens
