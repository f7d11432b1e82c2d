#include "core/exec/launch.h"

#include "core/exec/input_names.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace passlens::stepper {
namespace {

using namespace semantic;

constexpr double kSeededScreenSize = 64;
constexpr std::uint32_t kWidestTile = 8; // A wave of pixels is a rectangle of quads.

/// They hold at a stage that has lost the variable, too.
const std::map<std::string_view, std::string_view> kGlslNames{{kDispatchId, "gl_GlobalInvocationID"},
                                                              {kGroupId, "gl_WorkGroupID"},
                                                              {kLocalId, "gl_LocalInvocationID"},
                                                              {kLocalIndex, "gl_LocalInvocationIndex"},
                                                              {kGroupCount, "gl_NumWorkGroups"},
                                                              {kControlPoint, "gl_InvocationID"},
                                                              {kPosition, "gl_FragCoord"},
                                                              {kVertexId, "gl_VertexIndex"},
                                                              {kLaunchId, "gl_LaunchIDEXT"},
                                                              {kLaneIndex, "gl_SubgroupInvocationID"},
                                                              {kLaneCount, "gl_SubgroupSize"},
                                                              {kWaveIndex, "gl_SubgroupID"}};

std::string suffixOf(std::size_t axis) {
    return concat('.', "xyz"[axis]);
}

std::uint32_t remainderOf(double number, std::uint32_t divisor) {
    const double rest = std::isfinite(number) ? std::fmod(std::floor(number), divisor) : 0;
    return static_cast<std::uint32_t>(rest < 0 ? rest + divisor : rest);
}

/// The place of an invocation in a rectangle that is filled with quads, row by row.
std::array<std::uint64_t, 2> placeAmongQuads(std::uint32_t invocation, std::uint64_t width) {
    const std::uint32_t quad = invocation / 4;
    return {(quad % (width / 2) * 2) + (invocation % 2), (quad / (width / 2) * 2) + (invocation / 2 % 2)};
}

std::uint64_t indexAmongQuads(std::uint64_t x, std::uint64_t y, std::uint64_t width) {
    return (((y / 2 * (width / 2)) + (x / 2)) * 4) + (y % 2 * 2) + (x % 2);
}

} // namespace

Launch::Launch(const Executable& executable, const Inputs& inputs, const Ids& groupSize)
    : executable_(executable), inputs_(inputs) {
    std::ranges::transform(groupSize, groupSize_.begin(), [](auto size) { return std::max<std::uint64_t>(size, 1); });
    const std::uint64_t givenSize = given(kLaneCount, {}).value_or(Number{}).bits;
    for (const std::uint64_t size : {std::uint64_t{executable.waveSize}, givenSize, std::uint64_t{inputs.waveSize}})
        if (std::has_single_bit(size) && size <= kLargestWaveSize)
            waveSize_ = std::max<std::uint32_t>(size, executable.stage == ShaderStage::Pixel ? 4 : 1);
    isChosenByUser_ = inputs.invocation.has_value();
    if (isWorkgroup())
        placeInWorkgroup();
    else
        placeInWave();
}

std::optional<Number> Launch::given(std::string_view semantic, std::string_view suffix, Numeric type) {
    if (inputs_.values().empty())
        return std::nullopt;
    std::vector<std::string_view> names;
    for (const Executable* stage : {&executable_, inputs_.reference.get()})
        for (std::size_t at = 0; stage != nullptr && at < stage->objects.size(); ++at)
            if (const Object& object = stage->objects[at]; object.semantic == semantic && isInput(object))
                names.emplace_back(object.name);
    names.insert(names.end(), {semantic, kGlslNames.at(semantic)});
    for (const std::string_view name : names) {
        if (const std::optional<Number> number = inputs_.given(concat(name, suffix), type)) {
            isChosenByUser_ = isChosenByUser_ || std::ranges::none_of(inputs_.steered, [&](const auto& each) {
                                  return each.first == concat(name, suffix);
                              });
            return number;
        }
    }
    return std::nullopt;
}

bool Launch::hasSquareQuads() const {
    return executable_.hasSquareQuads && groupSize_[0] % 2 == 0 && groupSize_[1] % 2 == 0;
}

void Launch::placeInWorkgroup() {
    const auto id = [this](std::string_view semantic, std::string_view suffix) {
        const std::optional<Number> number = given(semantic, suffix);
        return number ? std::optional(number->bits) : std::nullopt;
    };
    size_ = static_cast<std::uint32_t>(std::min(
        static_cast<double>(groupSize_[0]) * static_cast<double>(groupSize_[1]) * static_cast<double>(groupSize_[2]),
        static_cast<double>(UINT32_MAX)));
    std::optional<std::uint64_t> index = id(kLocalIndex, {});
    index = index ? index : id(kControlPoint, {});
    if (const auto lane = id(kLaneIndex, {}), wave = id(kWaveIndex, {}); !index && (lane || wave))
        index = (wave.value_or(0) * waveSize_) + lane.value_or(0);
    Ids local{};
    std::uint64_t stride = 1;
    for (std::size_t axis = 0; axis < local.size(); ++axis) {
        const std::string suffix = suffixOf(axis);
        const std::uint64_t size = groupSize_.at(axis);
        const std::optional<std::uint64_t> global = id(kDispatchId, suffix);
        const std::optional<std::uint64_t> groups = id(kGroupCount, suffix);
        const std::uint64_t start =
            global.value_or(axis > 0 && size == 1 ? 0 : inputs_.seeded(concat(kDispatchId, suffix), kUint).bits);
        groupId_.at(axis) =
            id(kGroupId, suffix).value_or(groups && *groups > 0 && !global ? start / size % *groups : start / size);
        local.at(axis) = id(kLocalId, suffix).value_or(index && !global ? *index / stride : start) % size;
        groupCount_.at(axis) = groups.value_or(groupId_.at(axis) + 1);
        stride *= size; // Two sizes cannot overflow it, and the last product is not used.
    }
    const std::uint64_t row = local[1] + (local[2] * groupSize_[1]);
    anchor_ = hasSquareQuads() ? indexAmongQuads(local[0], row, groupSize_[0]) : local[0] + (row * groupSize_[0]);
}

void Launch::placeInWave() {
    size_ = waveSize_;
    if (executable_.stage == ShaderStage::Pixel) {
        for (std::size_t axis = 0; axis < position_.size(); ++axis) {
            const double seeded = inputs_.seeded(concat(kPosition, suffixOf(axis)), kFloat).value();
            const std::optional<Number> place = given(kPosition, suffixOf(axis), kFloat);
            position_.at(axis) =
                place ? place->value() : remainderOf(seeded * kSeededScreenSize, kSeededScreenSize) + 0.5;
        }
        const std::uint32_t width = std::min(waveSize_ / 2, kWidestTile);
        anchor_ =
            indexAmongQuads(remainderOf(position_[0], width), remainderOf(position_[1], waveSize_ / width), width);
    } else if (executable_.stage == ShaderStage::Vertex || executable_.stage == ShaderStage::RayGeneration) {
        const bool isVertex = executable_.stage == ShaderStage::Vertex;
        const std::string_view semantic = isVertex ? kVertexId : kLaunchId;
        position_[0] = given(semantic, isVertex ? "" : ".x").value_or(inputs_.seeded(semantic, kUint)).value();
        anchor_ = remainderOf(position_[0], waveSize_);
    }
}

Launch::Ids Launch::localIdOf(std::uint32_t invocation) const {
    const std::uint64_t width = groupSize_[0];
    const auto [x, row] = hasSquareQuads() ? placeAmongQuads(invocation, width)
                                           : std::array<std::uint64_t, 2>{invocation % width, invocation / width};
    return {x, row % groupSize_[1], row / groupSize_[1]};
}

Launch::Ids Launch::globalIdOf(std::uint32_t invocation) const {
    Ids ids = localIdOf(invocation);
    for (std::size_t axis = 0; axis < ids.size(); ++axis)
        ids.at(axis) = truncated(ids.at(axis) + (groupId_.at(axis) * groupSize_.at(axis)), 32);
    return ids;
}

std::array<int, 2> Launch::offsetOf(std::uint32_t invocation) const {
    if (executable_.stage != ShaderStage::Pixel)
        return {static_cast<int>(invocation - anchor_), 0};
    const std::uint32_t width = std::min(waveSize_ / 2, kWidestTile);
    const auto [x, y] = placeAmongQuads(invocation, width);
    const auto [anchorX, anchorY] = placeAmongQuads(anchor_, width);
    return {static_cast<int>(x - anchorX), static_cast<int>(y - anchorY)};
}

bool Launch::startsAsHelper(std::uint32_t invocation) const {
    return executable_.stage == ShaderStage::Pixel && invocation / 4 == anchor_ / 4 &&
           inputs_.given(concat("quad.covered[", invocation % 4, ']'), kBool) == Number{kBool, 0};
}

std::string Launch::describe(std::uint32_t invocation) const {
    const auto whole = [&](std::size_t axis) {
        return Number::of(kInt, std::floor(position_.at(axis)) + offsetOf(invocation).at(axis)).text();
    };
    const auto [x, y, z] = localIdOf(invocation);
    switch (executable_.stage) {
    case ShaderStage::TessellationControl:
        return concat("control point ", x);
    case ShaderStage::Pixel:
        return concat("pixel (", whole(0), ", ", whole(1), ')');
    case ShaderStage::Vertex:
        return "vertex " + whole(0);
    default:
        return isWorkgroup() ? concat("thread (", x, ", ", y, ", ", z, ')') : concat("lane ", invocation);
    }
}

std::optional<double> Launch::waveValueOf(std::uint32_t invocation, std::string_view semantic,
                                          std::size_t component) const {
    const std::uint32_t lane = invocation % waveSize_;
    const std::map<std::string_view, std::uint64_t> numbers{
        {kLaneIndex, lane},
        {kLaneCount, waveSize_},
        {kWaveIndex, invocation / waveSize_},
        {kWaveCount, (std::uint64_t{size_} + waveSize_ - 1) / waveSize_}};
    if (numbers.contains(semantic))
        return numbers.at(semantic);
    const std::map<std::string_view, std::pair<std::uint32_t, std::uint32_t>> ranges{
        {kEqualMask, {lane, lane + 1}},
        {kLessMask, {0, lane}},
        {kLessOrEqualMask, {0, lane + 1}},
        {kGreaterMask, {lane + 1, waveSize_}},
        {kGreaterOrEqualMask, {lane, waveSize_}}};
    if (!ranges.contains(semantic))
        return std::nullopt;
    std::uint32_t word = 0;
    for (std::uint32_t each = ranges.at(semantic).first; each < ranges.at(semantic).second; ++each)
        word |= each / 32 == component ? 1U << (each % 32) : 0;
    return word;
}

std::optional<double> Launch::systemValueOf(std::uint32_t invocation, std::string_view semantic,
                                            std::size_t component) const {
    if (semantic.starts_with("WAVE"))
        return waveValueOf(invocation, semantic, component);
    const ShaderStage stage = executable_.stage;
    if ((semantic == kPosition && stage == ShaderStage::Pixel && component < 2) ||
        (semantic == kVertexId && stage == ShaderStage::Vertex) ||
        (semantic == kLaunchId && stage == ShaderStage::RayGeneration && component == 0))
        return position_.at(component) + offsetOf(invocation).at(component);
    if ((semantic == kLaunchSize || semantic == kLaunchId) && component == 2)
        return semantic == kLaunchSize ? 1 : 0;
    if (semantic == kLaunchSize)
        return std::max(kSeededScreenSize, position_[0] + waveSize_);
    if (!isWorkgroup() || component > 2)
        return std::nullopt;
    const Ids local = localIdOf(invocation);
    if (semantic == kLocalIndex || semantic == kControlPoint)
        return truncated(local[0] + (groupSize_[0] * (local[1] + (groupSize_[1] * local[2]))), 32);
    if (semantic == kLocalId || semantic == kDispatchId)
        return (semantic == kLocalId ? local : globalIdOf(invocation)).at(component);
    if (semantic == kGroupId || semantic == kGroupCount)
        return (semantic == kGroupId ? groupId_ : groupCount_).at(component);
    return std::nullopt;
}

/// Seeded gradients are exact in binary and never 0, so that a normal that is made from them has a direction.
double Launch::gradientOf(std::string_view axis, const Object& object, const Leaf& leaf,
                          const std::string& name) const {
    constexpr double kUnit = 1.0 / 1024;
    for (const std::string& each : {name, object.semantic + leaf.suffix})
        if (const std::optional<Number> gradient = inputs_.given(concat(axis, each), kFloat))
            return gradient->value();
    const Hash digest = inputs_.digestOf(concat(axis, name));
    return static_cast<double>(1 + (digest % 15)) * (digest >> 63U == 0 ? kUnit : -kUnit);
}

Number Launch::inputOf(std::uint32_t invocation, const Object& object, const Leaf& leaf, const std::string& name,
                       const std::optional<Number>& given) const {
    if (given && invocation == anchor_)
        return *given;
    if (const std::optional<double> value = systemValueOf(invocation, object.semantic, leaf.offset / leaf.type.bytes()))
        return Number::of(leaf.type, *value);
    const Number atAnchor = given.value_or(inputs_.seeded(name, leaf.type));
    if (invocation == anchor_ || isWorkgroup() || object.isFlat)
        return atAnchor;
    if (executable_.stage != ShaderStage::Pixel)
        return object.semantic.starts_with("SV_") || object.semantic == kLaunchId
                   ? atAnchor
                   : inputs_.seeded(concat(name, '@', invocation), leaf.type);
    const auto [x, y] = offsetOf(invocation);
    return atAnchor.isFloat() ? Number::of(leaf.type, atAnchor.value() + (x * gradientOf("ddx.", object, leaf, name)) +
                                                          (y * gradientOf("ddy.", object, leaf, name)))
                              : atAnchor;
}

} // namespace passlens::stepper
