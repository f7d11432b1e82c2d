// What a module's integer constants are when nothing specialises it.
#pragma once

#include "core/formats/spirv/module.h"

#include <unordered_map>

namespace passlens::spirv {

class DefaultValues {
public:
    explicit DefaultValues(const Module& module);

    /// Of a constant, a specialisation constant or an `OpSpecConstantOp`. Empty if the specification gives it none.
    [[nodiscard]] std::optional<std::int64_t> integer(Id id) const;

private:
    /// An integer or a boolean, sign-extended from its width.
    struct Scalar {
        std::int64_t value = 0;
        std::uint32_t width = 0;
    };
    /// A scalar, or the constituents of a composite. Neither, for what is undefined or is no integer.
    struct Value {
        std::optional<Scalar> scalar;
        std::vector<Index> parts;
    };

    static std::optional<std::int64_t> compute(spv::Op code, const Scalar& x, const Scalar& y);

    [[nodiscard]] Index valueOf(Id id) const;
    [[nodiscard]] Index partOf(Index whole, std::uint32_t position) const;
    Index addScalar(Id type, std::optional<std::int64_t> value);
    Index addComposite(std::vector<Index> parts);
    Index evaluate(const Op& op);
    Index evaluateOperation(const Op& op);
    Index applyToComponents(spv::Op code, Id type, std::span<const Index> operands);
    Index inserted(Index part, Index whole, std::span<const std::uint32_t> path);

    const Module& module_;
    std::vector<Value> values_{1}; // The first is the unknown value.
    std::unordered_map<Id, Index> valueOfId_;
};

} // namespace passlens::spirv
