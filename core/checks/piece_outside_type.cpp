// A piece leaves its variable's type or lies in its padding, or the value's shape is not the piece's.
#include "core/checks/observe.h"

#include <algorithm>

namespace passlens {
namespace {

std::string shapeMismatch(const Types& types, const ResolvedPiece& piece, const Record& record) {
    // A later pass numbers pieces by the value's members, so the fault is here and not in that pass.
    const Index members =
        piece.fit == ResolvedPiece::Fit::Inside && piece.type != kNone ? count(types[piece.type].members) : 0;
    if (members > 0 && record.valueMembers > members)
        return concat("is described as ", types[piece.type].name, " with ", counted(members, "member"),
                      ", and its record gives it a struct with ", record.valueMembers);
    if (piece.fit != ResolvedPiece::Fit::Inside || record.valueScalars == 0 ||
        (piece.type != kNone && !types[piece.type].exact))
        return {};
    if (record.piece.sizeBits != 0)
        return record.valueScalars * record.valueScalarBits > record.piece.sizeBits
                   ? concat("has ", record.piece.sizeBits, " bits, and its record gives it a value of ",
                            record.valueScalars * record.valueScalarBits)
                   : "";
    if (piece.type == kNone)
        return {};
    const Type& type = types[piece.type];
    if (record.valueScalars != type.scalars)
        return concat("is described as ", type.name, ", and its record gives it a value of ",
                      counted(record.valueScalars, "component"));
    // Narrow types are often held in 32 bits, so only what is wider than that is certainly wrong.
    const Type& scalar = type.kind == Type::Kind::Vector ? types[type.element] : type;
    if (scalar.kind == Type::Kind::Scalar && scalar.sizeBits != 0 &&
        record.valueScalarBits > std::max<std::int64_t>(scalar.sizeBits, 32))
        return concat("is described as ", type.name, ", and its record gives it a ", record.valueScalarBits,
                      "-bit value");
    return {};
}

} // namespace

Observations checkPieceOutsideType(const CheckInput& input) {
    const Snapshot& snapshot = input.now.snapshot;
    Observations found;
    for (const Record& record : snapshot.records) {
        if (record.variable == kNone)
            continue;
        const Variable& variable = snapshot.variables[record.variable];
        const ResolvedPiece piece = resolvePiece(snapshot.types, variable.type, record.piece);
        std::string fault = shapeMismatch(snapshot.types, piece, record);
        if (piece.fit == ResolvedPiece::Fit::Outside)
            fault = concat("lies outside ", typeName(snapshot.types, piece.type));
        else if (piece.fit == ResolvedPiece::Fit::Padding && !record.mayBePadding)
            fault = concat("lies in the padding of ", typeName(snapshot.types, piece.type));
        if (fault.empty() || holdsBitFields(input.now, variable.type))
            continue;
        Observation& observation =
            found.emplace_back(observeInstruction(input.now, record.instruction, Severity::Error));
        // Once a variable's type and storage disagree, every piece that a later pass splits off disagrees too.
        observation.identity = input.now.keys.variable(record.variable);
        observation.finding.message = concat(quote(pieceName(snapshot, record)), ' ', fault);
        observation.finding.consequence =
            concat("A debugger will put the value into the wrong part of ", quote(variable.name), ", or read past it.");
    }
    return found;
}

} // namespace passlens
