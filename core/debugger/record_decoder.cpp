#include "core/debugger/record_decoder.h"

#include <algorithm>
#include <numeric>

namespace passlens::stepper {
namespace {

using Kind = DisplayedValue::Kind;
using enum Numeric::Kind;

std::optional<Numeric> numericOf(const Type& type, std::int64_t bits) {
    if (type.encoding == Type::Encoding::Boolean)
        return kBool;
    const bool isFloat = type.encoding == Type::Encoding::Float;
    if (type.encoding == Type::Encoding::Unknown || bits < 1 || bits > 64 ||
        (isFloat && bits != 16 && bits != 32 && bits != 64))
        return std::nullopt;
    const Numeric::Kind integer = type.encoding == Type::Encoding::Signed ? Signed : Unsigned;
    return Numeric{isFloat ? Float : integer, static_cast<std::uint8_t>(bits)};
}

/// A location is bits, and the variable's type says what they mean.
void show(DisplayedValue& shown, const Cell& cell, Numeric held, const std::optional<Numeric>& wanted) {
    const bool reinterprets = wanted && (held.kind == Float) != (wanted->kind == Float);
    if (!cell.isDefined())
        shown.kind = cell.state == Cell::State::NotRun ? Kind::NotRun : Kind::Unset;
    else
        shown.kind =
            !wanted || held == kAddress || (reinterprets && held.bits != wanted->bits) ? Kind::Unreadable : Kind::Value;
    if (!shown.hasValue() || !wanted)
        return;
    if (*wanted == kBool)
        shown.number = {kBool, cell.bits != 0 ? 1U : 0U};
    else if (wanted->kind == Float)
        shown.number = {{Float, held.bits}, cell.bits}; // A minimum precision may be held in more bits.
    else
        shown.number = {
            *wanted, truncated(wanted->kind == Signed && held != kBool ? signExtended(cell.bits, held.bits) : cell.bits,
                               wanted->bits)};
    shown.mark(cell.unmodelled);
}

} // namespace

void DisplayedValue::mark(Unmodelled reason) {
    if (reason == Unmodelled::No || kind < Kind::Value)
        return;
    kind = Kind::NotModelled;
    unmodelled = std::max(unmodelled, reason);
}

std::string DisplayedValue::text() const {
    if (kind == Kind::NotModelled)
        return number.text() + " (not modelled)";
    constexpr auto kWords =
        std::to_array<const char*>({"not shown", "not yet set", "optimised out", "no number", "an error"});
    return hasValue() ? number.text() : kWords.at(static_cast<std::size_t>(kind));
}

Index variableOf(const Snapshot& snapshot, const GlobalStorage& storage) {
    Index found = kNone;
    for (Index variable = 0; variable < count(snapshot.variables); ++variable) {
        const Variable& each = snapshot.variables[variable];
        if (each.kind == Variable::Kind::Global && each.name == storage.name && std::exchange(found, variable) != kNone)
            return kNone; // Two of one name cannot be told apart.
    }
    return found;
}

void RecordDecoder::addScalars(Index type, std::int64_t memberBits, std::vector<SourceScalar>& scalars) const {
    const Types& types = snapshot_.types;
    const std::int64_t parts = partCount(types, type);
    if (parts == 0 && type != kNone && types[type].kind == Type::Kind::Scalar) {
        const bool isBitField =
            memberBits > 0 && memberBits < types[type].sizeBits && types[type].encoding != Type::Encoding::Float;
        scalars.push_back({numericOf(types[type], isBitField ? memberBits : types[type].sizeBits), isBitField});
    } else if (parts == 0) {
        scalars.resize(scalars.size() + std::min(passlens::scalarsOf(types, type), kMostScalars));
    }
    for (std::int64_t at = 0; at < parts && count(scalars) < kMostScalars; ++at)
        addScalars(partOf(types, type, at).type, types[type].members.empty() ? 0 : types[type].members[at].sizeBits,
                   scalars);
}

const std::vector<RecordDecoder::SourceScalar>& RecordDecoder::scalarsOf(Index type) {
    const auto [known, isNew] = scalarsOfType_.try_emplace(type);
    if (isNew)
        addScalars(type, 0, known->second);
    return known->second;
}

const RecordDecoder::Target& RecordDecoder::targetOf(Index record) {
    Target& target = targets_[record];
    const Record& source = snapshot_.records[record];
    if (std::exchange(target.isKnown, true) || source.variable == kNone)
        return target;
    Piece piece = source.piece;
    if (literal_) {
        piece.offsetBits = piece.sizeBits = 0;
        std::ranges::replace(piece.path, kDynamicIndex, 0);
    }
    const Index type = snapshot_.variables[source.variable].type;
    const std::vector<SourceScalar>& scalars = scalarsOf(type);
    for (const ScalarRange& chunk : chunksOf(snapshot_.types, type, piece))
        for (std::int64_t at = chunk.first; at < std::min<std::int64_t>(chunk.end(), count(scalars)); ++at)
            target.positions.push_back(static_cast<Index>(at));
    const std::optional<Numeric> first =
        target.positions.empty() ? std::nullopt : scalars[target.positions.front()].type;
    const bool isPartOfScalar =
        first && piece.sizeBits != 0 && std::cmp_less(piece.sizeBits, first->bits) && first->kind != Float;
    target.isReadable = resolvePiece(snapshot_.types, type, piece).fit == ResolvedPiece::Fit::Inside &&
                        !isPartOfScalar && (literal_ || source.expression.empty() || source.derivation);
    return target;
}

bool RecordDecoder::fetch(const Operand& operand, bool isMemory, Machine& machine) {
    const Shapes& shapes = machine.executable().shapes;
    const Index shape = isMemory ? operand.pointee : operand.shape;
    if (operand.shape == kNone || shape == kNone || shapes[shape].scalars > kOpenLength)
        return false;
    types_.clear();
    forEachScalar(shapes, shape, [this](Numeric type, auto, auto) { types_.push_back(type); });
    hasStatus_ = !isMemory && shapes[shape].fields.size() == 5 && types_.size() == 5;
    isVector_ = shapes[shape].kind == Shape::Kind::Vector;
    const Cell* const first = machine.cells(operand.first);
    if (!isMemory || !first->isDefined()) {
        cells_.assign(types_.size(), *first);
        std::copy_n(first, isMemory ? 0 : types_.size(), cells_.begin());
    } else {
        cells_.resize(types_.size());
        if (!machine.peek(Address::of(first->bits), shape, cells_.data()))
            return false;
    }
    for (Cell& cell : cells_)
        cell.mark(machine.invocation().unmodelled());
    return true;
}

bool RecordDecoder::derive(const Derivation& derivation) {
    if (types_.empty())
        return false;
    const unsigned bits = types_.front().bits;
    if (derivation.sizeBits == 0) {
        const std::uint64_t value = derivation.negates ? 0 - cells_.front().bits : cells_.front().bits;
        cells_.front().bits = truncated(value + derivation.addend, bits);
        return types_.size() == 1 && types_.front().kind != Float;
    }
    const std::size_t first = derivation.offsetBits / bits;
    const std::size_t size = derivation.sizeBits / bits;
    if (derivation.offsetBits % bits != 0 || derivation.sizeBits % bits != 0 || first + size > cells_.size() ||
        std::ranges::count(types_, types_.front()) != count(types_))
        return false;
    cells_.erase(cells_.begin(), cells_.begin() + first);
    cells_.resize(size);
    types_.resize(size);
    return true;
}

void RecordDecoder::distribute(const std::vector<SourceScalar>& scalars, const std::vector<Index>& positions,
                               std::vector<DisplayedValue>& variable) const {
    const bool hasBitFields = std::ranges::any_of(positions, [&](Index at) { return scalars[at].isBitField; });
    const bool isCutShort =
        !positions.empty() && positions.back() + 1 == kMostScalars && cells_.size() > positions.size();
    if (cells_.size() == positions.size() || isCutShort ||
        (literal_ && isVector_ && positions.size() < cells_.size()) ||
        (hasStatus_ && positions.size() < cells_.size() && !hasBitFields)) {
        for (std::size_t at = 0; at < positions.size(); ++at)
            show(variable[positions[at]], cells_[at], types_[at], scalars[positions[at]].type);
        return;
    }
    // Otherwise only scalars that are packed into the value's own, one after another, can be told.
    std::vector<std::pair<std::size_t, unsigned>> places;
    std::size_t cell = 0;
    unsigned bit = 0;
    for (const Index at : positions) {
        const unsigned bits = scalars[at].type.value_or(Numeric{Unsigned, 255}).bits;
        if (cell < cells_.size() && bit > 0 &&
            (bit + bits > types_[cell].bits || (hasBitFields && !scalars[at].isBitField))) {
            ++cell;
            bit = 0;
        }
        if (cell >= cells_.size() || bits > types_[cell].bits || (bits == 1 && !hasBitFields))
            return;
        places.emplace_back(cell, bit);
        bit += bits;
    }
    if (cell + 1 != cells_.size() || (!hasBitFields && bit != types_[cell].bits))
        return;
    for (std::size_t at = 0; at < positions.size(); ++at) {
        const std::optional<Numeric>& type = scalars[positions[at]].type;
        const Numeric held{Unsigned, type.value_or(kUint).bits};
        const auto& [from, shift] = places[at];
        show(variable[positions[at]],
             {truncated(cells_[from].bits >> shift, held.bits), cells_[from].state, cells_[from].unmodelled}, held,
             type);
    }
}

void RecordDecoder::read(Index record, Machine& machine, std::vector<DisplayedValue>& variable) {
    const Record& source = snapshot_.records[record];
    const Target& target = targetOf(record);
    const bool isEmpty = source.binding == Record::Binding::Nothing;
    for (const Index at : target.positions)
        variable[at] = {isEmpty ? Kind::OptimisedOut : Kind::Unreadable, {}, record};
    if (!isEmpty && target.isReadable &&
        fetch(machine.executable().results[source.instruction], source.binding == Record::Binding::Memory, machine) &&
        (literal_ || !source.derivation || derive(*source.derivation)))
        distribute(scalarsOf(snapshot_.variables[source.variable].type), target.positions, variable);
}

std::vector<DisplayedValue> RecordDecoder::readGlobal(Index variable, const Operand& address, Machine& machine) {
    std::vector<DisplayedValue> shown(sizeOf(variable), {Kind::Unreadable});
    std::vector<Index> positions(shown.size());
    std::iota(positions.begin(), positions.end(), 0);
    if (fetch(address, true, machine))
        distribute(scalarsOf(snapshot_.variables[variable].type), positions, shown);
    return shown;
}

DisplayedValue RecordDecoder::asScalarOf(Index variable, Index scalar, const Number& held) {
    DisplayedValue shown;
    show(shown, defined(held.bits), held.type, scalarsOf(snapshot_.variables[variable].type)[scalar].type);
    return shown;
}

void RecordDecoder::fillWithGarbage(Index record, std::vector<DisplayedValue>& variable) {
    const std::vector<SourceScalar>& scalars = scalarsOf(snapshot_.variables[snapshot_.records[record].variable].type);
    for (const Index at : positionsOf(record)) {
        const Numeric type = scalars[at].type.value_or(kUint);
        show(variable[at], defined(truncated(0xccccccccccccccccU, type.bits)), type, scalars[at].type);
        variable[at].isGarbage = true;
    }
}

} // namespace passlens::stepper
