#include "core/model/types.h"

#include <algorithm>
#include <map>

namespace passlens {
namespace {

using Kind = Type::Kind;
using Fit = ResolvedPiece::Fit;

/// Counts saturate here, so that arrays of huge arrays cannot overflow.
constexpr std::int64_t kMostScalars = std::int64_t{1} << 40;

bool isSequence(const Type& type) {
    return type.kind == Kind::Vector || type.kind == Kind::Matrix || type.kind == Kind::Array;
}

/// A vector's padding comes after its last component, and an array's after each element.
std::int64_t strideOf(const Types& types, const Type& type) {
    if (type.kind == Kind::Vector && type.element != kNone)
        return std::max(type.strideBits, types[type.element].sizeBits);
    return type.length > 0 ? type.sizeBits / type.length : 0;
}

std::int64_t partHolding(const Types& types, Index type, std::int64_t scalar) {
    if (isSequence(types[type]))
        return std::min(scalar / scalarsOf(types, types[type].element), partCount(types, type) - 1);
    std::int64_t position = 0;
    for (const Member& member : types[type].members) {
        scalar -= scalarsOf(types, member.type);
        if (scalar < 0)
            break;
        ++position;
    }
    return std::min(position, partCount(types, type) - 1);
}

/// The number of scalars of `type` that start below `bit`, or -1 when the layout is not given.
std::int64_t scalarsBelow(const Types& types, Index index, std::int64_t bit) {
    if (bit <= 0)
        return 0;
    if (index == kNone)
        return 1;
    const Type& type = types[index];
    if (isSequence(type)) {
        const std::int64_t stride = strideOf(types, type);
        if (stride == 0)
            return -1;
        if (bit / stride >= type.length)
            return type.scalars;
        const std::int64_t rest = scalarsBelow(types, type.element, bit % stride);
        return rest < 0 ? -1 : (bit / stride * scalarsOf(types, type.element)) + rest;
    }
    std::int64_t below = type.members.empty() ? 1 : 0;
    for (const Member& member : type.members) {
        const std::int64_t inside =
            member.sizeBits == 0 ? -1 : scalarsBelow(types, member.type, bit - member.offsetBits);
        if (inside < 0)
            return -1;
        below += inside;
    }
    return below;
}

/// Whether `bit` lies in a scalar of `type` rather than between two.
bool holdsData(const Types& types, Index index, std::int64_t bit) {
    if (index == kNone)
        return true;
    const Type& type = types[index];
    if (const std::int64_t stride = isSequence(type) ? strideOf(types, type) : 0; stride > 0)
        return bit / stride < type.length && holdsData(types, type.element, bit % stride);
    if (type.members.empty())
        return type.sizeBits == 0 || bit < type.sizeBits;
    return std::ranges::any_of(type.members, [&](const Member& member) {
        const std::int64_t inside = bit - member.offsetBits;
        return inside >= 0 && inside < member.sizeBits && holdsData(types, member.type, inside);
    });
}

ResolvedPiece narrowToBits(const Types& types, ResolvedPiece whole, const Piece& piece) {
    if (whole.type == kNone || types[whole.type].sizeBits == 0)
        return {Fit::Unknown, whole.range, whole.type};
    const std::int64_t endBit = piece.offsetBits + piece.sizeBits;
    if (endBit > types[whole.type].sizeBits)
        return {Fit::Outside, whole.range, whole.type};
    const std::int64_t first = scalarsBelow(types, whole.type, piece.offsetBits);
    const std::int64_t end = scalarsBelow(types, whole.type, endBit);
    if (first < 0 || end < 0)
        return {Fit::Unknown, whole.range, whole.type};
    if (first < end)
        return {Fit::Inside, {whole.range.first + first, end - first}, kNone};
    if (!holdsData(types, whole.type, piece.offsetBits))
        return {Fit::Padding, whole.range, whole.type};
    return {Fit::Unknown, {whole.range.first + first - 1, 1}, kNone}; // The upper bits of one scalar.
}

} // namespace

std::int64_t scalarsOf(const Types& types, Index type) {
    return type == kNone ? 1 : types[type].scalars;
}

std::string typeName(const Types& types, Index type) {
    return type == kNone ? "void" : types[type].name;
}

std::string typeNameIn(std::string_view language, const Types& types, Index type) {
    static const std::map<std::string_view, std::string_view> kPrefixes{
        {"float", ""},      {"double", "d"},      {"int", "i"},       {"uint", "u"},
        {"bool", "b"},      {"float16_t", "f16"}, {"int8_t", "i8"},   {"uint8_t", "u8"},
        {"int16_t", "i16"}, {"uint16_t", "u16"},  {"int64_t", "i64"}, {"uint64_t", "u64"}};
    if (language != "GLSL" || type == kNone || !isSequence(types[type]) || types[type].element == kNone)
        return typeName(types, type);
    const Type& whole = types[type];
    const Type& element = types[whole.element];
    if (whole.kind == Kind::Array) {
        const std::string inner = typeNameIn(language, types, whole.element);
        return inner.substr(0, inner.find('[')) + whole.name.substr(std::min(whole.name.find('['), whole.name.size()));
    }
    const auto prefix = kPrefixes.find(typeName(types, whole.kind == Kind::Vector ? whole.element : element.element));
    if (prefix == kPrefixes.end())
        return whole.name;
    if (whole.kind == Kind::Vector)
        return concat(prefix->second, "vec", whole.length);
    return concat(prefix->second, "mat", whole.length,
                  whole.length == element.length ? "" : concat('x', element.length));
}

void measure(Type& type, const Types& types) {
    const auto isExact = [&](Index inner) { return inner != kNone && types[inner].exact; };
    type.scalars = 1;
    type.exact = type.kind == Kind::Scalar;
    if (isSequence(type)) {
        const std::int64_t each = scalarsOf(types, type.element);
        const std::int64_t length = std::max<std::int64_t>(type.length, 1);
        type.scalars = length > kMostScalars / each ? kMostScalars : length * each;
        type.exact = type.length > 0 && isExact(type.element);
    } else if (!type.members.empty()) {
        type.scalars = 0;
        type.exact = true;
        for (const Member& member : type.members) {
            type.scalars = std::min(kMostScalars, type.scalars + scalarsOf(types, member.type));
            type.exact = type.exact && isExact(member.type);
        }
    }
    type.exact = type.exact && type.scalars < kMostScalars;
}

std::int64_t partCount(const Types& types, Index type) {
    if (type == kNone || types[type].scalars >= kMostScalars)
        return 0;
    return isSequence(types[type]) ? types[type].length : count(types[type].members);
}

Part partOf(const Types& types, Index type, std::int64_t position) {
    const Type& whole = types[type];
    if (isSequence(whole)) {
        const std::int64_t each = scalarsOf(types, whole.element);
        const bool lettered = whole.kind == Kind::Vector && whole.length <= 4;
        return {lettered ? concat('.', "xyzw"[position]) : concat('[', position, ']'),
                whole.element,
                {position * each, each}};
    }
    std::int64_t first = 0;
    for (std::int64_t earlier = 0; earlier < position; ++earlier)
        first += scalarsOf(types, whole.members[earlier].type);
    const Member& member = whole.members[position];
    return {member.name.empty() ? "" : "." + member.name, member.type, {first, scalarsOf(types, member.type)}};
}

ResolvedPiece resolvePiece(const Types& types, Index type, const Piece& piece) {
    ResolvedPiece resolved{Fit::Inside, {0, scalarsOf(types, type)}, type};
    for (const std::int64_t step : piece.path) {
        const std::int64_t parts = partCount(types, resolved.type);
        const bool isScalar = resolved.type != kNone && types[resolved.type].kind == Kind::Scalar;
        if (isScalar && step == 0)
            continue; // One-element vectors and matrices are described as scalars.
        if (step == kDynamicIndex || (parts == 0 && !isScalar))
            return {Fit::Unknown, resolved.range, resolved.type};
        if (step < 0 || step >= parts)
            return {Fit::Outside, resolved.range, resolved.type};
        const Part part = partOf(types, resolved.type, step);
        resolved = {Fit::Inside, {resolved.range.first + part.range.first, part.range.size}, part.type};
    }
    return piece.sizeBits == 0 ? resolved : narrowToBits(types, resolved, piece);
}

std::optional<std::vector<std::int64_t>> pathTo(const Types& types, Index type, const Piece& bits) {
    const ResolvedPiece piece = resolvePiece(types, type, bits);
    if (piece.fit != Fit::Inside)
        return std::nullopt;
    std::vector<std::int64_t> path;
    ScalarRange range = piece.range;
    std::int64_t offset = bits.offsetBits;
    // Down to a part of the same size too, so that a scalar is not taken for the struct that holds nothing else.
    while (partCount(types, type) > 0) {
        const std::int64_t position = partHolding(types, type, range.first);
        const Part part = partOf(types, type, position);
        if (!part.range.covers(range))
            break;
        offset -= isSequence(types[type]) ? position * strideOf(types, types[type])
                                          : types[type].members[position].offsetBits;
        path.push_back(position);
        range.first -= part.range.first;
        type = part.type;
    }
    const bool isWhole = type != kNone && offset == 0 && range.size == types[type].scalars &&
                         (range.size > 1 || bits.sizeBits == types[type].sizeBits || types[type].sizeBits == 0);
    return isWhole ? std::optional(path) : std::nullopt;
}

std::optional<Piece> bitsAt(const Types& types, Index type, const std::vector<std::int64_t>& path) {
    const ScalarRange range = resolvePiece(types, type, {path}).range;
    if (range.size == scalarsOf(types, type))
        return Piece{};
    Piece bits;
    Index part = type;
    for (const std::int64_t position : path) {
        const Type& whole = types[part];
        part = partOf(types, part, position).type;
        if (part == kNone)
            return std::nullopt;
        bits.offsetBits += isSequence(whole) ? position * strideOf(types, whole) : whole.members[position].offsetBits;
        bits.sizeBits = isSequence(whole) ? types[part].sizeBits : whole.members[position].sizeBits;
    }
    const ResolvedPiece check = resolvePiece(types, type, bits);
    return check.fit == Fit::Inside && check.range == range ? std::optional(bits) : std::nullopt;
}

std::vector<ScalarRange> chunksOf(const Types& types, Index type, const Piece& piece) {
    constexpr std::size_t kMostChunks = 65'536;
    std::vector<std::int64_t> offsets{piece.offsetBits};
    for (const Repeat& repeat : piece.repeats) {
        std::vector<std::int64_t> finer;
        for (const std::int64_t offset : offsets)
            for (std::int64_t time = 0; time < repeat.times && finer.size() < kMostChunks; ++time)
                finer.push_back(offset + (time * repeat.strideBits));
        offsets = std::move(finer);
    }
    std::vector<ScalarRange> chunks;
    for (const std::int64_t offset : offsets)
        if (const ResolvedPiece chunk = resolvePiece(types, type, {piece.path, offset, piece.sizeBits, {}});
            chunk.fit == Fit::Inside || chunk.fit == Fit::Unknown)
            chunks.push_back(chunk.range);
    return chunks;
}

std::string pieceSuffix(const Types& types, Index type, ScalarRange range) {
    std::string suffix;
    while (range.size < scalarsOf(types, type) && partCount(types, type) > 0) {
        const std::int64_t first = partHolding(types, type, range.first);
        const std::int64_t last = partHolding(types, type, range.end() - 1);
        const Part part = partOf(types, type, first);
        if (first != last) {
            if (types[type].kind == Kind::Vector && types[type].length <= 4)
                return concat(suffix, '.', std::string_view("xyzw").substr(first, last - first + 1));
            if (isSequence(types[type]))
                return concat(suffix, '[', first, "..", last, ']');
            return concat(suffix, ".{", types[type].members[first].name, last == first + 1 ? ", " : "..",
                          types[type].members[last].name, '}');
        }
        suffix += part.suffix;
        range.first -= part.range.first;
        type = part.type;
    }
    return suffix;
}

} // namespace passlens
