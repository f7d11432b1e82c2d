// Source-level types, and the pieces of a variable that a record can describe.
//
// Formats name a piece by an index path or by bits. Both resolve to a range of the type's scalars in declaration
// order, so everything after this file handles one kind of piece.
#pragma once

#include "core/model/basics.h"

#include <optional>

namespace passlens {

/// Lines and columns count from 1; 0 is unknown.
struct Position {
    Index file = kNone;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    bool operator==(const Position&) const = default;
};

struct Member {
    std::string name;
    Index type = kNone;
    std::int64_t offsetBits = 0;
    std::int64_t sizeBits = 0;
    Position declared;
};

struct Type {
    enum class Kind : std::uint8_t { Opaque, Scalar, Vector, Matrix, Array, Struct, Pointer };
    Kind kind = Kind::Opaque;
    std::string name;
    Position declared;
    std::int64_t sizeBits = 0;   ///< 0 when the producer gave none.
    Index element = kNone;       ///< Of a vector, matrix, array or pointer. None for `void*`.
    std::int64_t length = 0;     ///< 0 for an array whose length is not a constant.
    std::int64_t strideBits = 0; ///< Of a vector whose components have gaps between them.
    std::vector<Member> members;
    std::int64_t scalars = 1;   ///< Anything opaque counts as one.
    bool exact = false;         ///< Nothing inside is opaque or of unknown length, so `scalars` can be relied on.
    bool targetOmitted = false; ///< A pointer for which the producer said that it has no target type to give.
    enum class Encoding : std::uint8_t { Unknown, Boolean, Signed, Unsigned, Float };
    Encoding encoding = Encoding::Unknown; ///< Of a scalar.
};

using Types = std::vector<Type>;

/// A value of the code with this many scalars says nothing about the shape of a piece.
inline constexpr std::int64_t kMostValueScalars = std::int64_t{1} << 31;

/// Fills in `scalars` and `exact`. The types inside `type` must be complete.
void measure(Type& type, const Types& types);
std::int64_t scalarsOf(const Types& types, Index type);
std::string typeName(const Types& types, Index type);
/// As source in this language spells it: "vec3" in GLSL, for what debug info calls "float3".
std::string typeNameIn(std::string_view language, const Types& types, Index type);

struct ScalarRange {
    std::int64_t first = 0;
    std::int64_t size = 0;
    [[nodiscard]] std::int64_t end() const { return first + size; }
    [[nodiscard]] bool overlaps(const ScalarRange& other) const { return first < other.end() && other.first < end(); }
    [[nodiscard]] bool covers(const ScalarRange& other) const { return first <= other.first && other.end() <= end(); }
    bool operator==(const ScalarRange&) const = default;
};

inline constexpr std::int64_t kDynamicIndex = INT64_MIN;

/// One dimension of a piece that recurs, as one member does in each element of an array.
struct Repeat {
    std::int64_t strideBits = 0;
    std::int64_t times = 0;
    bool operator==(const Repeat&) const = default;
};

/// A part of a variable as its record states it: `path` first, then the bits. Empty means all of it.
struct Piece {
    std::vector<std::int64_t> path;
    std::int64_t offsetBits = 0;
    std::int64_t sizeBits = 0;
    std::vector<Repeat> repeats; ///< Outermost first. The bits above are then the first chunk.
    bool operator==(const Piece&) const = default;
};

struct ResolvedPiece {
    enum class Fit : std::uint8_t { Inside, Unknown, Outside, Padding };
    Fit fit = Fit::Inside;
    ScalarRange range;  ///< With `Unknown`, the smallest part known to hold the piece.
    Index type = kNone; ///< The piece's type, or the type that it leaves. None for bits that span several parts.
};

ResolvedPiece resolvePiece(const Types& types, Index type, const Piece& piece);

/// The indexes that select exactly these bits, if they are one member, element or component.
std::optional<std::vector<std::int64_t>> pathTo(const Types& types, Index type, const Piece& bits);

/// The bits that these indexes select, unless the type's layout does not say.
std::optional<Piece> bitsAt(const Types& types, Index type, const std::vector<std::int64_t>& path);

/// The scalars of each chunk that lies inside the type, in the order in which the location holds them.
std::vector<ScalarRange> chunksOf(const Types& types, Index type, const Piece& piece);

/// A member, element or component of a type. The range is relative to that type.
struct Part {
    std::string suffix; ///< ".normal", "[2]", ".z"
    Index type = kNone;
    ScalarRange range;
};

std::int64_t partCount(const Types& types, Index type);
Part partOf(const Types& types, Index type, std::int64_t position);
/// What follows the variable's name to spell `range`: ".normal.z", ".uv.xy", ".{albedo..normal}". Empty for the whole.
std::string pieceSuffix(const Types& types, Index type, ScalarRange range);

} // namespace passlens
