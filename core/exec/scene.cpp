// The seeded scene is two octahedra around the origin, each an instance, with half of their faces left out. The inner
// one is not opaque. Faces look inward, at the seeded origins of rays. For odd seeds, a box is a procedural primitive.
#include "core/exec/scene.h"

#include "core/exec/input_names.h"

#include <algorithm>

namespace passlens::stepper::ray {
namespace {

using Vector = std::array<double, 3>;
using Corners = std::array<Vector, 3>;

constexpr std::uint32_t kFrontFaceKind = 0xfe;
constexpr std::uint32_t kBackFaceKind = 0xff;

Vector operator-(const Vector& one, const Vector& other) {
    return {one[0] - other[0], one[1] - other[1], one[2] - other[2]};
}

Vector cross(const Vector& one, const Vector& other) {
    return {(one[1] * other[2]) - (one[2] * other[1]), (one[2] * other[0]) - (one[0] * other[2]),
            (one[0] * other[1]) - (one[1] * other[0])};
}

double dot(const Vector& one, const Vector& other) {
    return (one[0] * other[0]) + (one[1] * other[1]) + (one[2] * other[2]);
}

Vector vectorAt(const State& state, std::size_t field) {
    return {state.real(field), state.real(field + 1), state.real(field + 2)};
}

/// The ray as an instance sees it. Instances are moved, and neither turned nor scaled.
State inInstance(State hit, std::uint32_t instance, const Vector& centre) {
    hit.words[InstanceIndex] = hit.words[InstanceId] = instance;
    for (std::size_t axis = 0; axis < centre.size(); ++axis) {
        hit.setReal(ObjectOrigin + axis, hit.real(WorldOrigin + axis) - centre.at(axis));
        hit.words.at(ObjectDirection + axis) = hit.words.at(WorldDirection + axis);
        hit.setReal(ObjectToWorld + (4 * axis), 1);
        hit.setReal(WorldToObject + (4 * axis), 1);
        hit.setReal(ObjectToWorld + 9 + axis, centre.at(axis));
        hit.setReal(WorldToObject + 9 + axis, 0 - centre.at(axis));
    }
    return hit;
}

void setCorners(State& hit, const Corners& corners) {
    for (std::size_t at = 0; at < 9; ++at)
        hit.setReal(Vertices + at, corners.at(at / 3).at(at % 3));
}

/// By Cramer's rule. A face is in front where its corners run clockwise in a left-handed frame.
std::optional<State> meetTriangle(State hit, const Corners& corners) {
    const Vector direction = vectorAt(hit, ObjectDirection);
    const Vector fromCorner = vectorAt(hit, ObjectOrigin) - corners[0];
    const Vector first = corners[1] - corners[0];
    const Vector second = corners[2] - corners[0];
    const double determinant = dot(first, cross(direction, second));
    const double u = dot(fromCorner, cross(direction, second)) / determinant;
    const double v = dot(direction, cross(fromCorner, first)) / determinant;
    const double t = dot(second, cross(fromCorner, first)) / determinant;
    if (!(u >= 0 && v >= 0 && u + v <= 1 && t > hit.real(TMin) && t < hit.real(T)))
        return std::nullopt;
    hit.words[Primitive] = Triangle;
    hit.words[IsFrontFace] = determinant > 0 ? 1 : 0;
    hit.setReal(T, t);
    hit.setReal(Barycentrics, u);
    hit.setReal(Barycentrics + 1, v);
    setCorners(hit, corners);
    return hit;
}

bool meetsBox(const State& ray, double reach) {
    double entry = ray.real(TMin);
    double exit = ray.real(T);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double low = (-reach - ray.real(ObjectOrigin + axis)) / ray.real(ObjectDirection + axis);
        const double high = (reach - ray.real(ObjectOrigin + axis)) / ray.real(ObjectDirection + axis);
        entry = std::max(entry, std::min(low, high));
        exit = std::min(exit, std::max(low, high));
    }
    return entry <= exit;
}

std::vector<State> seededHits(const State& ray, const std::string& scene, const Inputs& inputs, bool canIntersect) {
    std::vector<State> hits;
    for (std::uint32_t instance = 0; instance < 2; ++instance) {
        const Hash digest = mix(inputs.digestOf(scene), instance);
        const auto shift = [digest](unsigned bit) { return static_cast<double>(digest >> bit & 15U) / 32; };
        State placed = inInstance(ray, instance, {shift(8), shift(12), shift(16)});
        placed.words[IsOpaque] = instance;
        const double radius = 4.0 * (instance + 1);
        for (std::uint32_t face = 0; face < 8; ++face) {
            const auto reach = [&](unsigned axis) { return (face >> axis & 1U) == 0 ? radius : -radius; };
            Corners corners{{{reach(0), 0, 0}, {0, reach(1), 0}, {0, 0, reach(2)}}};
            if (reach(0) * reach(1) * reach(2) > 0)
                std::swap(corners[1], corners[2]);
            placed.words[PrimitiveIndex] = face;
            if (const auto hit = (digest >> face & 1U) == 0 ? std::nullopt : meetTriangle(placed, corners))
                hits.push_back(*hit);
        }
    }
    std::ranges::stable_sort(hits, {}, [](const State& hit) { return hit.real(T); });
    State box = inInstance(ray, 2, {});
    box.words[Primitive] = Procedural;
    if (canIntersect && inputs.seed % 2 == 1 && meetsBox(box, 2))
        hits.insert(hits.begin(), box);
    return hits;
}

std::vector<State> givenHit(const State& ray, const std::string& prefix, const Inputs& inputs,
                            std::vector<NamedNumber>& inputsRead) {
    const auto part = [&](std::string_view name, std::optional<double> otherwise = {}) {
        const Numeric type = std::ranges::find(kHitParts, name, [](const auto& each) { return each.first; })->second;
        const std::string whole = concat(prefix, name);
        const Number number =
            inputs.given(whole, type).value_or(otherwise ? Number::of(type, *otherwise) : inputs.seeded(whole, type));
        return static_cast<std::uint32_t>(inputsRead.emplace_back(NamedNumber{whole, number}).number.bits);
    };
    if (part("found", 1) == 0)
        return {};
    State hit = inInstance(ray, 0, {});
    hit.words[T] = part("t", ray.real(TMin) + std::min(1.0, (ray.real(T) - ray.real(TMin)) / 2));
    hit.words[Barycentrics] = part("barycentrics.x", 0.25);
    hit.words[Barycentrics + 1] = part("barycentrics.y", 0.5);
    hit.words[PrimitiveIndex] = part("primitiveIndex");
    hit.words[GeometryIndex] = part("geometryIndex", 0);
    hit.words[InstanceIndex] = part("instanceIndex");
    hit.words[InstanceId] = part("instanceId", hit.words[InstanceIndex]);
    hit.words[IsFrontFace] = part("frontFace", 1);
    hit.words[IsOpaque] = part("opaque", 1);
    hit.words[Primitive] = part("procedural", 0) != 0 ? Procedural : Triangle;
    setCorners(hit, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}});
    return hit.real(T) >= ray.real(TMin) && hit.real(T) <= ray.real(T) ? std::vector{hit} : std::vector<State>{};
}

} // namespace

std::vector<State> candidatesFor(const State& ray, const std::string& scene, const Inputs& inputs, bool canIntersect,
                                 std::vector<NamedNumber>& inputsRead) {
    const std::string prefix = scene + ".hit.";
    const bool isGiven =
        std::ranges::any_of(kHitParts, [&](const auto& part) { return inputs.isSet(concat(prefix, part.first)); });
    std::vector<State> hits =
        isGiven ? givenHit(ray, prefix, inputs, inputsRead) : seededHits(ray, scene, inputs, canIntersect);
    for (State& hit : hits) {
        hit.words[HitKind] = hit.words[IsFrontFace] != 0 ? kFrontFaceKind : kBackFaceKind;
        if (ray.has(ForceOpaque) || ray.has(ForceNonOpaque))
            hit.words[IsOpaque] = ray.has(ForceOpaque) ? 1 : 0;
    }
    std::erase_if(hits, [&](const State& hit) {
        const bool isCulled =
            hit.words[Primitive] == Procedural
                ? ray.has(SkipProcedural)
                : ray.has(SkipTriangles) || ray.has(hit.words[IsFrontFace] != 0 ? CullFrontFaces : CullBackFaces);
        return isCulled || ray.words[CullMask] % 256 == 0 ||
               ray.has(hit.words[IsOpaque] != 0 ? CullOpaque : CullNonOpaque);
    });
    return hits;
}

} // namespace passlens::stepper::ray
