#include "core/stepper/inputs.h"

#include "core/stepper/shapes.h"

#include <charconv>
#include <cmath>
#include <set>

namespace passlens::stepper {
namespace {

using Kind = Numeric::Kind;

/// Components become indexes, so that "uv.y" and "uv[1]" are one name.
std::string canonical(std::string_view name) {
    const std::size_t component = name.size() > 2 && name[name.size() - 2] == '.'
                                      ? std::string_view("xyzw").find(name.back())
                                      : std::string_view::npos;
    return component == std::string_view::npos ? std::string(name)
                                               : concat(name.substr(0, name.size() - 2), '[', component, ']');
}

std::string withoutIndexes(std::string_view name) {
    std::string pattern;
    for (const char character : canonical(name))
        if (!pattern.ends_with('[') || character == ']')
            pattern += character;
    return pattern;
}

/// The same on every system, unlike the standard library's, so that a seed in a bug report means the same inputs.
Hash digestOf(std::string_view name, std::uint32_t seed) {
    Hash digest = seed;
    for (const char character : name)
        digest = mix(digest, static_cast<unsigned char>(character));
    return digest;
}

} // namespace

std::optional<Number> parseNumber(std::string_view text, Numeric type) {
    text = trimmed(text);
    if (text == "true" || text == "false" || text == "True" || text == "False")
        return Number::of(type, text.size() == 4 ? 1 : 0);
    const auto parses = [&text](auto& value, auto... base) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
        return error == std::errc() && end == text.data() + text.size();
    };
    const bool isHexadecimal = text.starts_with("0x");
    text.remove_prefix(isHexadecimal ? 2 : 0);
    if (std::uint64_t whole = 0; (isHexadecimal || type.kind != Kind::Float) && parses(whole, isHexadecimal ? 16 : 10))
        return Number{type, truncated(whole, type.bits)};
    if (std::int64_t negative = 0; type.kind != Kind::Float && parses(negative))
        return Number{type, truncated(negative, type.bits)};
    double real = 0;
    return !isHexadecimal && parses(real) ? std::optional(Number::of(type, real)) : std::nullopt;
}

std::string nameWithin(const Object& object, std::string_view binding, std::string_view suffix) {
    return object.isAnonymous && binding.empty() && suffix.starts_with('.') ? std::string(suffix.substr(1))
                                                                            : concat(object.name, binding, suffix);
}

bool Inputs::set(std::string_view name, std::string_view value) {
    if (!parseNumber(value, kFloat))
        return false;
    values_[canonical(name)] = value;
    return true;
}

void Inputs::unset(std::string_view name) {
    values_.erase(canonical(name));
}

std::optional<Number> Inputs::given(std::string_view name, Numeric type) const {
    const auto found = values_.empty() ? values_.end() : values_.find(canonical(name));
    return found == values_.end() ? std::nullopt : parseNumber(found->second, type);
}

Number Inputs::seeded(std::string_view name, Numeric type) const {
    constexpr std::array<std::uint32_t, 6> kChoices{3, 2, 9, 1, 4, 17};
    const Hash digest = digestOf(name, seed);
    const bool isNegative = seed % 4 == 2 && type.kind != Kind::Unsigned && digest >> 62U == 0;
    if (type.kind == Kind::Float)
        return Number::of(type,
                          static_cast<double>(1 + (digest % 63)) / (seed % 4 == 2 ? 32 : 64) * (isNegative ? -1 : 1));
    if (type == kBool)
        return {type, digest % 2};
    // The first seed has no zeros, so that its loops run and its divisions are defined.
    const std::uint64_t size = (digest % kChoices.at(seed % kChoices.size())) + (seed == 0 || isNegative ? 1 : 0);
    return {type, truncated(isNegative ? 0 - size : size, type.bits)};
}

double Inputs::texel(std::string_view image, const std::array<double, 4>& at, std::uint32_t channel) const {
    if (const std::optional<Number> colour =
            values_.empty() ? std::nullopt : given(concat(image, '[', channel, ']'), kFloat))
        return colour->value();
    Hash digest = mix(digestOf(image, seed), channel);
    double angle = static_cast<double>(digest % 628) / 100;
    for (const double coordinate : at) {
        digest = mix(digest, 0);
        angle += coordinate * (1 + (static_cast<double>(digest % 16) / 8));
    }
    return 0.5 + (0.49 * std::sin(angle));
}

std::vector<std::string> Inputs::strangersTo(const Executable& executable) const {
    std::set<std::string> patterns;
    std::set<std::string> wholeBuffers;
    for (const Object& object : executable.objects) {
        if (object.kind == Object::Kind::Local || object.kind == Object::Kind::Output)
            continue;
        wholeBuffers.insert(object.name);
        for (const std::string& suffix : leafPatternsOf(executable.shapes, object.shape)) {
            patterns.insert(
                withoutIndexes(nameWithin(object, {}, suffix + (object.kind == Object::Kind::Image ? "[]" : ""))));
            patterns.insert(object.semantic + suffix);
        }
    }
    std::vector<std::string> strangers;
    for (const auto& [name, value] : values_)
        if (!patterns.contains(withoutIndexes(name)))
            strangers.push_back(name);
    for (const auto& [name, data] : buffers)
        if (!wholeBuffers.contains(name.substr(0, name.find('['))))
            strangers.push_back(name);
    return strangers;
}

} // namespace passlens::stepper
