// What a ray meets: the hit that the user gives, or else a small seeded scene.
#pragma once

#include "core/exec/inputs.h"

namespace passlens::stepper::ray {

/// The 32-bit words of a `State`. Vectors have three, and matrices four columns of three.
enum Field : std::uint8_t {
    Flags = 0,
    CullMask = Flags + 1,
    TMin = CullMask + 1,
    WorldOrigin = TMin + 1,
    WorldDirection = WorldOrigin + 3,
    T = WorldDirection + 3, ///< Of the hit, or else the ray's greatest.
    Primitive = T + 1,      ///< A `PrimitiveKind`. What is ahead of it describes the ray.
    HitKind = Primitive + 1,
    IsFrontFace = HitKind + 1,
    IsOpaque = IsFrontFace + 1,
    Barycentrics = IsOpaque + 1,
    PrimitiveIndex = Barycentrics + 2,
    GeometryIndex = PrimitiveIndex + 1,
    InstanceIndex = GeometryIndex + 1,
    InstanceId = InstanceIndex + 1,
    HitGroupOffset = InstanceId + 1,
    ObjectOrigin = HitGroupOffset + 1,
    ObjectDirection = ObjectOrigin + 3,
    ObjectToWorld = ObjectDirection + 3,
    WorldToObject = ObjectToWorld + 12,
    Vertices = WorldToObject + 12,
    FieldCount = Vertices + 9,
};

/// As both formats number the kinds of a committed hit. A candidate's is 1 less.
enum PrimitiveKind : std::uint8_t { NoPrimitive, Triangle, Procedural };

enum Flag : std::uint16_t {
    ForceOpaque = 0x1,
    ForceNonOpaque = 0x2,
    EndOnFirstHit = 0x4,
    SkipClosestHit = 0x8,
    CullBackFaces = 0x10,
    CullFrontFaces = 0x20,
    CullOpaque = 0x40,
    CullNonOpaque = 0x80,
    SkipTriangles = 0x100,
    SkipProcedural = 0x200,
};

struct State {
    std::array<std::uint32_t, FieldCount> words{};

    [[nodiscard]] double real(std::size_t field) const { return Number{kFloat, words.at(field)}.value(); }
    void setReal(std::size_t field, double value) { words.at(field) = Number::of(kFloat, value).bits; }
    [[nodiscard]] bool has(Flag flag) const { return (words[Flags] & flag) != 0; }
};

/// Those that the ray's flags and range allow, the nearest first. The seeded scene has a procedural primitive only if
/// the shader can intersect one. The parts of a given hit are added to `inputsRead`.
std::vector<State> candidatesFor(const State& ray, const std::string& scene, const Inputs& inputs, bool canIntersect,
                                 std::vector<NamedNumber>& inputsRead);

} // namespace passlens::stepper::ray
