// The small vocabulary that every layer shares: table indexes, hashes and string building.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace passlens {

/// A position in one of a snapshot's tables. It means nothing in another snapshot.
using Index = std::int32_t;
inline constexpr Index kNone = -1;

template <typename Container>
Index count(const Container& container) {
    return static_cast<Index>(container.size());
}

/// Appends `item` and returns its index.
template <typename T>
Index append(std::vector<T>& table, T item) {
    table.push_back(std::move(item));
    return count(table) - 1;
}

/// A digest of content, never of ids, so it can be compared between snapshots.
using Hash = std::uint64_t;

constexpr Hash mix(Hash seed, Hash value) {
    Hash mixed = (seed ^ (seed >> 29U)) * 0xbf58476d1ce4e5b9ULL + value + 0x9e3779b97f4a7c15ULL;
    mixed = (mixed ^ (mixed >> 32U)) * 0x94d049bb133111ebULL;
    return mixed ^ (mixed >> 31U);
}

/// Unlike `std::hash`, the same with every standard library, since saved traces hold hashes.
Hash hashOfText(std::string_view text);

template <typename... Parts>
Hash hashOf(const Parts&... parts) {
    Hash seed = 1;
    const auto add = [&seed]<typename Part>(const Part& part) {
        if constexpr (std::is_convertible_v<Part, std::string_view>)
            seed = mix(seed, hashOfText(part));
        else
            seed = mix(seed, static_cast<Hash>(part));
    };
    (add(parts), ...);
    return seed;
}

/// Joins strings and integers into one string.
template <typename... Parts>
std::string concat(const Parts&... parts) {
    std::string text;
    const auto add = [&text]<typename Part>(const Part& part) {
        if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>)
            text += std::to_string(part);
        else
            text += part;
    };
    (add(parts), ...);
    return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// "1 error", "2 errors".
std::string counted(std::int64_t number, std::string_view singular, std::string_view plural = {});
std::string_view trimmed(std::string_view text);
inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}
/// The last component of a path written with either kind of slash.
std::string_view fileName(std::string_view path);
/// One spelling for paths that differ only in slashes, "." and "..".
std::string normalPath(std::string_view path);

} // namespace passlens
