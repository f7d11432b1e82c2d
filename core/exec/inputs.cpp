#include "core/exec/inputs.h"

#include "core/exec/input_names.h"
#include "core/model/keywords.h"

#include <charconv>
#include <cmath>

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

template <typename T, typename... Base>
std::optional<T> parsed(std::string_view text, Base... base) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// A number as it is written, before it has a type.
struct Literal {
    double real = 0;
    std::optional<std::uint64_t> magnitude; ///< Of a whole number that is known to its last digit.
    bool isBits = false;                    ///< Hexadecimal gives the bits of any type.
};

std::optional<Literal> literalOf(std::string_view spelling) {
    constexpr double kLargestExact = 0x1p53;
    const std::string lower = lowered(trimmed(spelling));
    std::string_view text = lower;
    if (text == "true" || text == "false")
        return text == "true" ? Literal{1, 1} : Literal{0, 0};
    if (text.starts_with("0x")) {
        const std::optional<std::uint64_t> bits = parsed<std::uint64_t>(text.substr(2), 16);
        return bits ? std::optional(Literal{0, bits, true}) : std::nullopt;
    }
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    const std::optional<double> real = parsed<double>(text);
    if (!real)
        return std::nullopt;
    Literal literal{*real, parsed<std::uint64_t>(text.substr(text.starts_with('-') ? 1 : 0))};
    if (!literal.magnitude && std::trunc(*real) == *real && std::abs(*real) < kLargestExact)
        literal.magnitude = static_cast<std::uint64_t>(std::abs(*real));
    return literal;
}

std::string nameOf(Numeric type) {
    if (type == kBool)
        return "a boolean";
    return concat(type.bits == 8 ? "an " : "a ", type.bits, type.kind == Kind::Unsigned ? "-bit unsigned " : "-bit ",
                  type.kind == Kind::Float ? "float" : "integer");
}

} // namespace

std::optional<Number> parseNumber(std::string_view text, Numeric type) {
    const std::optional<Literal> literal = literalOf(text);
    if (!literal)
        return std::nullopt;
    if (!literal->magnitude || (type.kind == Kind::Float && !literal->isBits))
        return Number::of(type, literal->real);
    return Number{type, truncated(literal->real < 0 ? 0 - *literal->magnitude : *literal->magnitude, type.bits)};
}

std::string whyUnfit(std::string_view text, Numeric type) {
    const std::optional<Literal> literal = literalOf(text);
    if (!literal)
        return "is not a number";
    const bool isNegative = literal->real < 0;
    bool fits = false;
    if (type.kind == Kind::Float && !literal->isBits)
        fits = !std::isfinite(literal->real) || std::isfinite(Number::of(type, literal->real).value());
    else if (literal->magnitude && type.kind == Kind::Signed && !literal->isBits)
        fits = *literal->magnitude - (isNegative ? 1 : 0) <= truncated(UINT64_MAX, type.bits - 1);
    else if (literal->magnitude)
        fits = !isNegative && *literal->magnitude <= truncated(UINT64_MAX, type.bits);
    else if (std::trunc(literal->real) != literal->real)
        return concat("is not a whole number, as ", nameOf(type), " needs");
    return fits ? "" : concat("is out of range for ", nameOf(type));
}

bool Inputs::set(std::string_view name, std::string_view value) {
    if (!parseNumber(value, kFloat))
        return false;
    values_[canonical(name)] = {std::string(name), std::string(value)};
    return true;
}

void Inputs::steer(const std::string& name, const Number& number) {
    std::erase_if(steered, [&](const auto& each) { return canonical(each.first) == canonical(name); });
    set(name, steered.emplace_back(name, number.text()).second);
}

void Inputs::unset(std::string_view name) {
    values_.erase(canonical(name));
}

bool Inputs::isSet(std::string_view name) const {
    return values_.contains(canonical(name));
}

std::optional<Number> Inputs::given(std::string_view name, Numeric type) const {
    const auto found = values_.empty() ? values_.end() : values_.find(canonical(name));
    return found == values_.end() ? std::nullopt : parseNumber(found->second.text, type);
}

Number Inputs::seeded(std::string_view name, Numeric type) const {
    constexpr std::array<std::uint32_t, 6> kChoices{3, 2, 9, 1, 4, 17};
    const Hash digest = digestOf(name);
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

Hash Inputs::digestOf(std::string_view name) const {
    Hash digest = seed;
    for (const char character : name)
        digest = mix(digest, static_cast<unsigned char>(character));
    return digest;
}

std::vector<std::string> Inputs::strangersTo(const Executable& executable) const {
    std::vector<std::string> strangers;
    for (const GivenValue& value : values())
        if (!findScalar(executable, value.name) && !(seedInFile && value.name == "seed"))
            strangers.push_back(value.name);
    for (const auto& [name, data] : buffers)
        if (!findBuffer(executable, name))
            strangers.push_back(name);
    for (const auto& [name, texture] : textures)
        if (const std::optional<InputPart> image = findInput(executable, name);
            !image || image->object->kind != Object::Kind::Image)
            strangers.push_back(name);
    return strangers;
}

} // namespace passlens::stepper
