#include "core/source/built_in_types.h"

#include "core/model/keywords.h"

namespace passlens {

std::optional<BuiltInType> builtInType(std::string_view name) {
    using enum Type::Encoding;
    BuiltInType type;
    const auto takeLength = [&] {
        if (name.empty() || name.back() < '1' || name.back() > '4')
            return false;
        type.lengths.insert(type.lengths.begin(), name.back() - '0');
        name.remove_suffix(1);
        return true;
    };
    if (takeLength() && name.ends_with('x')) {
        name.remove_suffix(1);
        if (!takeLength())
            return std::nullopt;
    }
    if (name.ends_with("mat") && type.lengths.size() == 1)
        type.lengths.push_back(type.lengths.front());
    if ((name.ends_with("vec") || name.ends_with("mat")) && type.lengths.empty())
        return std::nullopt;
    if (isAmong(name, " float half double min16float min10float float16_t float32_t float64_t vec mat dvec dmat f16vec "
                      "f32vec f64vec f16mat f32mat f64mat "))
        type.encoding = Float;
    else if (isAmong(name, " int min16int min12int int8_t int16_t int32_t int64_t ivec i8vec i16vec i32vec i64vec "))
        type.encoding = Signed;
    else if (isAmong(name, " uint dword min16uint uint8_t uint16_t uint32_t uint64_t uvec u8vec u16vec u32vec u64vec "))
        type.encoding = Unsigned;
    else if (isAmong(name, " bool bvec "))
        type.encoding = Boolean;
    else
        return std::nullopt;
    type.is64Bit = contains(name, "64") || isAmong(name, " double dvec dmat ");
    return type;
}

} // namespace passlens
