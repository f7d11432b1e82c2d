// What a stage's code does, as operations on single numbers that belong to no format.
//
// A value is a run of registers, one for each scalar. Shaders do not recurse, so every register and every piece of
// memory has one place for the whole run.
#pragma once

#include "core/model/basics.h"

#include <array>

namespace passlens {

struct Numeric {
    enum class Kind : std::uint8_t { Unsigned, Signed, Float, Address };
    Kind kind = Kind::Unsigned;
    std::uint8_t bits = 32; ///< A boolean is unsigned and has 1.
    bool operator==(const Numeric&) const = default;

    [[nodiscard]] std::uint32_t bytes() const { return (bits + 7U) / 8U; }
};

inline constexpr Numeric kBool{Numeric::Kind::Unsigned, 1};
inline constexpr Numeric kUint{Numeric::Kind::Unsigned, 32};
inline constexpr Numeric kInt{Numeric::Kind::Signed, 32};
inline constexpr Numeric kHalf{Numeric::Kind::Float, 16};
inline constexpr Numeric kFloat{Numeric::Kind::Float, 32};
inline constexpr Numeric kAddress{Numeric::Kind::Address, 64};

struct ShapeMember {
    std::string name;
    std::uint32_t offset = 0;
    Index shape = kNone;
};

/// A type with its layout in memory. Its parts come before it in `Executable::shapes`.
struct Shape {
    enum class Kind : std::uint8_t {
        Scalar,
        Vector,
        Array,
        Struct,
        Bindings, ///< An array of resources, each with memory of its own.
    };
    Kind kind = Kind::Scalar;
    Numeric numeric;
    Index element = kNone;
    std::uint32_t length = 0;
    std::uint32_t stride = 0;
    std::vector<ShapeMember> fields;
    std::uint64_t bytes = 0;
    std::uint64_t scalars = 0;
};

/// The length of an array that the shader leaves open.
inline constexpr std::uint32_t kOpenLength = 65'536;

/// A variable or a resource.
struct Object {
    enum class Kind : std::uint8_t { Local, Shared, Input, Output, Buffer, Image };
    Kind kind = Kind::Local;
    std::string name;
    std::string semantic; ///< In upper case, with its index: "TEXCOORD0".
    Index shape = kNone;
    bool isAnonymous = false; ///< The source names its members directly, as it does those of a cbuffer.
    bool hasDefault = false;  ///< It is not seeded: unless the user sets it, it holds `defaultBits`.
    std::uint64_t defaultBits = 0;
};

using Register = std::uint32_t;

struct Operation {
    enum class Code : std::uint8_t {
        // result = f(a, b, c), with operands of type `from`. Signedness comes from the type.
        Add,
        Subtract,
        Multiply,
        MultiplyHigh,
        MultiplyAdd,
        Divide,
        Remainder,
        Min,
        Max,
        Equal,
        Less,
        And,
        Or,
        Xor,
        ShiftLeft,
        ShiftRight,
        CountBits,
        ReverseBits,
        LowestBit,
        HighestBit,
        Floor,
        Truncate,
        RoundToEven,
        Sqrt,
        Exp,
        Log,
        Exp2,
        Log2,
        Power,
        Scale, ///< `a` times 2 to the power of `b`, with no overflow on the way.
        Exponent,
        Sin,
        Cos,
        Tan,
        Asin,
        Acos,
        Atan2,
        Sinh,
        Cosh,
        Tanh,
        Asinh,
        Acosh,
        Atanh,
        Convert,
        Select,
        Offset,  ///< Address `a` plus index `b` times the number c. An index of `detail` or more is out of bounds.
        Binding, ///< The same, in an array of resources.

        Copy,       ///< `detail` registers.
        CopyIfFrom, ///< The same, if the last jump came from block b.
        Load,       ///< Of shape `detail`, from address `a`.
        Store,      ///< Of shape `detail`, to address `a`, from `b`.
        Forget,     ///< The object at `a` is as if it had never been written.
        CopyBytes,  ///< To `a`, from `b`, `c` of them.
        Length,     ///< Of the open array at `a`, whose stride is `detail`.
        Sample,     ///< Channel `detail` of image `a`, at the four coordinates from `b`.
        Fetch,      ///< The same, at whole coordinates.
        Write,      ///< The same place gets `c`.

        Jump,   ///< To instruction `detail`, from block b.
        JumpIf, ///< The same, if `a`.
        Call,   ///< To instruction `detail`. Its result, of c registers, goes to `result`.
        Return, ///< With `detail` registers from `a`.
        DiscardIf,
        Stop, ///< Unless `a`, for the reason `Executable::reasons[detail]`.
    };
    Code code = Code::Stop;
    Numeric type;
    Numeric from;
    Register result = 0;
    Register a = 0;
    Register b = 0;
    Register c = 0;
    std::uint32_t detail = 0;
};

struct Operand {
    Register first = 0;
    Index shape = kNone;   ///< kNone for a value that cannot be had.
    Index pointee = kNone; ///< Of an address, where it is known.
};

struct Constant {
    Register place = 0;
    bool isDefined = true;
    std::uint64_t bits = 0;
};

struct GlobalStorage {
    std::string name;
    Operand address;
};

/// An instruction whose operations only stand in for what it does, so that they prove nothing about its result.
struct Approximation {
    enum class Kind : std::uint8_t {
        Pure,       ///< The result depends on the operands and on the memory that is read, as a sample's does.
        Convergent, ///< It depends on other invocations too, or waits for them.
        Unknown,    ///< It may also write to whatever its operands point to.
    };
    Index instruction = kNone;
    Kind kind = Kind::Unknown;
    Hash operation = 0;
    std::vector<Operand> operands;
};

struct Executable {
    std::string whyNot; ///< Why it cannot be run at all; empty if it can.
    std::vector<Shape> shapes;
    std::vector<Object> objects;
    std::vector<Constant> constants;
    std::vector<Operation> operations;
    std::vector<std::string> reasons;
    Register registerCount = 1; ///< Register 0 is a constant zero, for operands that an operation does not have.

    /// Where the operations of each of the snapshot's instructions start, and one more for their end. Those before
    /// the first set up globals.
    std::vector<std::uint32_t> starts;
    std::vector<Operand> results; ///< For each instruction. That of a record is what it names.
    std::vector<GlobalStorage> globals;
    Index entry = kNone; ///< An instruction.
    /// Read once the globals are set up, since specialisation constants may decide it. A size of 0 counts as 1.
    std::array<Register, 3> groupSize{};
    std::vector<Approximation> approximations; ///< In the order of their instructions.
};

} // namespace passlens
