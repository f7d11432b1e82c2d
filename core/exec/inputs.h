// What an invocation is given. Everything is seeded by source name and element, unless the user has set it.
#pragma once

#include "core/exec/numbers.h"
#include "core/exec/texture.h"

#include <map>
#include <memory>
#include <optional>
#include <ranges>

namespace passlens::stepper {

/// The content of a buffer, laid out as `Inputs::reference` has it or, without one, as the module that runs does.
struct BufferData {
    std::string bytes;
    std::uint64_t begin = 0; ///< The bytes ahead of this are not given.
    bool hasLength = true;   ///< The bytes say where an open array ends.
    std::string path;
    /// The text of the table that `stepper::placeValues` makes the bytes from. Null for a raw file.
    std::shared_ptr<const std::string> table;
    bool operator==(const BufferData&) const = default;
};

struct GivenValue {
    std::string name; ///< As the user spelt it.
    std::string text;
    bool operator==(const GivenValue&) const = default;
};

class Inputs {
public:
    std::uint32_t seed = 0;
    std::map<std::string, BufferData, std::less<>> buffers;
    std::map<std::string, std::shared_ptr<const Texture>, std::less<>> textures;
    std::uint32_t waveSize = 0; ///< 0 for the shader's own, or else 32.
    /// Which invocation of the workgroup or wave is watched, in place of the one that the ids or the position choose.
    std::optional<std::uint32_t> invocation;
    /// Those of the values that a search has set, and not the user.
    std::vector<std::pair<std::string, std::string>> steered;
    std::string path; ///< Of the values file, if there is one.
    /// What that file's "seed" made of `seed`, until it is known whether the shader has an input of this name.
    std::optional<std::uint32_t> seedInFile;
    /// The stage whose names and layouts the values are in. Later ones may have lost or moved members.
    std::shared_ptr<const Executable> reference;

    /// `name` is one scalar, as in "bones[1].weight", "uv.x" or "uv[0]". Returns false if `value` is no number.
    bool set(std::string_view name, std::string_view value);
    void steer(const std::string& name, const Number& number);
    void unset(std::string_view name);
    [[nodiscard]] bool isSet(std::string_view name) const;
    [[nodiscard]] auto values() const { return std::views::values(values_); }
    /// What the user has set, as a number of this type.
    [[nodiscard]] std::optional<Number> given(std::string_view name, Numeric type) const;
    /// Floats are sixty-fourths between 0 and 1, and integers are small. Some seeds have negative numbers too.
    [[nodiscard]] Number seeded(std::string_view name, Numeric type) const;
    [[nodiscard]] Number givenOrSeeded(std::string_view name, Numeric type) const {
        const std::optional<Number> number = given(name, type);
        return number ? *number : seeded(name, type);
    }
    /// The same on every system, so that a seed in a bug report means the same inputs.
    [[nodiscard]] Hash digestOf(std::string_view name) const;
    /// The names that have been set and that the executable does not have.
    [[nodiscard]] std::vector<std::string> strangersTo(const Executable& executable) const;

    bool operator==(const Inputs&) const = default;

private:
    std::map<std::string, GivenValue, std::less<>> values_;
};

/// Empty if the text is no number. "true", "false" and "0x1f" are numbers.
std::optional<Number> parseNumber(std::string_view text, Numeric type);
/// Why the type cannot hold this number, as in "is out of range for a 16-bit float". Empty if it can.
std::string whyUnfit(std::string_view text, Numeric type);

} // namespace passlens::stepper
