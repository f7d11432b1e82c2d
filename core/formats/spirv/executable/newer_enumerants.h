// What the oldest SPIRV-Headers that PassLens builds with do not have yet.
#pragma once

#include <spirv/unified1/spirv.hpp11>

namespace passlens::stepper::newer {

inline constexpr auto kTypeUntypedPointer = static_cast<spv::Op>(4417);
inline constexpr auto kUntypedVariable = static_cast<spv::Op>(4418);
inline constexpr auto kTypeCooperativeMatrix = static_cast<spv::Op>(4456);
inline constexpr auto kCooperativeMatrixLength = static_cast<spv::Op>(4460);
inline constexpr auto kConstantReplicate = static_cast<spv::Op>(4461);
inline constexpr auto kSpecConstantReplicate = static_cast<spv::Op>(4462);
inline constexpr auto kConstructReplicate = static_cast<spv::Op>(4463);
inline constexpr auto kTypeBuffer = static_cast<spv::Op>(5115);

inline constexpr auto kSamplerHeap = static_cast<spv::BuiltIn>(5122);
inline constexpr auto kResourceHeap = static_cast<spv::BuiltIn>(5123);
inline constexpr auto kHitTriangleVertexPositions = static_cast<spv::BuiltIn>(5335);

} // namespace passlens::stepper::newer
