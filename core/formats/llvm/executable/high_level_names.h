// The names of the operations in DXC's high-level IR.
#pragma once

#include <cstdint>
#include <string_view>

namespace llvm {
class CallInst;
class Value;
} // namespace llvm

namespace passlens::stepper {

/// "op", "cast" or "subscript" for a call of dx.hl; empty for anything else.
std::string_view highLevelGroupOf(const llvm::Value* value);
/// HLSL's name for an operation of the group "op". Some have a variant for unsigned operands: "umax". Empty if unknown.
std::string_view intrinsicName(std::uint64_t number);
/// The name of a call of dx.op, or of a high-level intrinsic; empty for anything else.
std::string_view operationOrIntrinsicOf(const llvm::Value* value);
/// Of dx.op or dx.hl, counted from after the opcode.
const llvm::Value* argumentOf(const llvm::CallInst& call, unsigned position);

} // namespace passlens::stepper
