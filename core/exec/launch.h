// The invocations that start together, as a workgroup or as one wave, and what tells each from the others.
//
// The user's inputs describe one of them, the anchor. The ids of the others follow from its ids, and in a pixel shader
// their inputs lie on a plane through its inputs.
#pragma once

#include "core/exec/inputs.h"
#include "core/exec/shapes.h"

namespace passlens::stepper {

inline constexpr std::uint32_t kDefaultWaveSize = 32;
inline constexpr std::uint32_t kLargestWaveSize = 128;

class Launch {
public:
    using Ids = std::array<std::uint64_t, 3>;

    /// Both must outlive this. Ids that the user has not set follow from those that are set, or else from the seed.
    Launch(const Executable& executable, const Inputs& inputs, const Ids& groupSize);

    [[nodiscard]] bool isWorkgroup() const { return executable_.stage <= ShaderStage::TessellationControl; }
    [[nodiscard]] std::uint32_t size() const { return size_; }
    [[nodiscard]] std::uint32_t waveSize() const { return waveSize_; }
    [[nodiscard]] const Ids& groupSize() const { return groupSize_; }
    /// Of the anchor: a pixel's centre, or the number of a vertex.
    [[nodiscard]] const std::array<double, 2>& position() const { return position_; }
    [[nodiscard]] std::array<double, 2> positionOf(std::uint32_t invocation) const {
        return {position_[0] + offsetOf(invocation)[0], position_[1] + offsetOf(invocation)[1]};
    }
    /// The one that is watched.
    [[nodiscard]] std::uint32_t chosen() const { return std::min(inputs_.invocation.value_or(anchor_), size_ - 1); }
    /// The user has set an id or the position, so that no search may choose another invocation.
    [[nodiscard]] bool isChosenByUser() const { return isChosenByUser_; }
    /// A pixel that the primitive does not cover, and that runs only for its quad's derivatives.
    [[nodiscard]] bool startsAsHelper(std::uint32_t invocation) const;
    [[nodiscard]] Ids globalIdOf(std::uint32_t invocation) const;
    /// "thread (3, 1, 0)", "pixel (10, 7)", "vertex 5"
    [[nodiscard]] std::string describe(std::uint32_t invocation) const;

    /// A scalar of an input of the stage. `given` is what the user has set for the anchor.
    [[nodiscard]] Number inputOf(std::uint32_t invocation, const Object& object, const Leaf& leaf,
                                 const std::string& name, const std::optional<Number>& given) const;

private:
    std::optional<Number> given(std::string_view semantic, std::string_view suffix, Numeric type = kUint);
    void placeInWorkgroup();
    void placeInWave();
    [[nodiscard]] bool hasSquareQuads() const;
    [[nodiscard]] Ids localIdOf(std::uint32_t invocation) const;
    /// In pixels, from the anchor.
    [[nodiscard]] std::array<int, 2> offsetOf(std::uint32_t invocation) const;
    [[nodiscard]] std::optional<double> systemValueOf(std::uint32_t invocation, std::string_view semantic,
                                                      std::size_t component) const;
    [[nodiscard]] std::optional<double> waveValueOf(std::uint32_t invocation, std::string_view semantic,
                                                    std::size_t component) const;
    [[nodiscard]] double gradientOf(std::string_view axis, const Object& object, const Leaf& leaf,
                                    const std::string& name) const;

    const Executable& executable_;
    const Inputs& inputs_;
    Ids groupSize_{};
    Ids groupId_{};
    Ids groupCount_{};
    std::array<double, 2> position_{}; // Of the anchor: a pixel's centre, or the number of a vertex or a ray.
    std::uint32_t size_ = 1;
    std::uint32_t waveSize_ = kDefaultWaveSize;
    std::uint32_t anchor_ = 0;
    bool isChosenByUser_ = false;
};

} // namespace passlens::stepper
