// What the module's types, constants and globals are, apart from their ids.
#pragma once

#include "core/formats/spirv/module.h"

namespace passlens::spirv {

class Values {
public:
    explicit Values(const Module& module);

    /// A digest of what a module-level id stands for; 0 for any other id.
    [[nodiscard]] Hash hashOfId(Id id) const { return id < hashes_.size() ? hashes_[id] : 0; }
    /// A digest of an instruction, in which ids defined inside functions all look alike.
    [[nodiscard]] Hash formOf(const Op& op) const;
    [[nodiscard]] Hash declarations() const { return declarations_; }
    [[nodiscard]] std::string_view debugName(Id id) const {
        return id < names_.size() ? names_[id] : std::string_view{};
    }

    /// 0 if the type holds anything opaque, a pointer or an array of unknown length.
    [[nodiscard]] std::int64_t scalarsIn(Id type) const { return type < scalars_.size() ? scalars_[type] : 0; }
    /// The width of a scalar type or of a vector's components; otherwise 0.
    [[nodiscard]] std::uint32_t scalarBits(Id type) const;
    /// Follows access chains from a pointer back to the variable or parameter, and says which scalars it reaches.
    [[nodiscard]] std::pair<Id, ScalarRange> target(Id pointer) const;
    /// "0.5", "(1, 0, 0)"
    [[nodiscard]] std::string constantText(Id id, int depth = 0) const;

private:
    [[nodiscard]] std::int64_t countScalars(const Op& type) const;

    const Module& module_;
    std::vector<Hash> hashes_;
    std::vector<std::int64_t> scalars_;
    std::vector<std::string_view> names_;
    Hash declarations_ = 0;
};

} // namespace passlens::spirv
