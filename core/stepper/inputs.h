// What an invocation is given. Everything is seeded by source name and element, unless the user has set it.
#pragma once

#include "core/stepper/numbers.h"

#include <map>
#include <optional>

namespace passlens::stepper {

/// The whole content of a buffer.
struct BufferData {
    std::string bytes;                ///< In the module's own layout.
    std::vector<std::string> scalars; ///< Or in order of declaration, whatever the layout.
    bool operator==(const BufferData&) const = default;
};

class Inputs {
public:
    std::uint32_t seed = 0;
    std::map<std::string, BufferData, std::less<>> buffers;

    /// `name` is one scalar, as in "bones[1].weight", "uv.x" or "uv[0]". Returns false if `value` is no number.
    bool set(std::string_view name, std::string_view value);
    void unset(std::string_view name);
    /// What the user has set, as a number of this type.
    [[nodiscard]] std::optional<Number> given(std::string_view name, Numeric type) const;
    /// Floats are sixty-fourths between 0 and 1, and integers are small. Some seeds have negative numbers too.
    [[nodiscard]] Number seeded(std::string_view name, Numeric type) const;
    /// A smooth function of the coordinates, between 0 and 1, that differs from image to image.
    [[nodiscard]] double texel(std::string_view image, const std::array<double, 4>& at, std::uint32_t channel) const;
    /// The names that have been set and that the executable does not have.
    [[nodiscard]] std::vector<std::string> strangersTo(const Executable& executable) const;

    bool operator==(const Inputs&) const = default;

private:
    std::map<std::string, std::string, std::less<>> values_;
};

/// Empty if the text is no number. "true", "false" and "0x1f" are numbers.
std::optional<Number> parseNumber(std::string_view text, Numeric type);
/// "bones[1]" and ".weight" give "bones[1].weight"; a cbuffer's own name is left out.
std::string nameWithin(const Object& object, std::string_view binding, std::string_view suffix);

} // namespace passlens::stepper
