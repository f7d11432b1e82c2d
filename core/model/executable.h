// What a stage's code does, as operations on single numbers that belong to no format.
//
// A value is a run of registers, one for each scalar. Functions do not recurse, so every register and every piece of
// memory has one place in an invocation.
#pragma once

#include "core/model/basics.h"
#include "core/model/numeric.h"

#include <array>

namespace passlens {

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
    Index pointee = kNone; ///< Of a buffer device address. It may come later, and may contain the address.
};

/// The length of an array that the shader leaves open.
inline constexpr std::uint32_t kOpenLength = 65'536;

/// A variable or a resource.
struct Object {
    enum class Kind : std::uint8_t {
        Local,
        Shared,
        Input,
        Output,
        Payload, ///< Both an input and an output of the entry point.
        Buffer,
        Image, ///< Or a sampler, or an acceleration structure: its address is its handle.
    };
    Kind kind = Kind::Local;
    std::string name;
    std::string semantic; ///< In upper case, with its index: "TEXCOORD0".
    Index shape = kNone;
    bool isAnonymous = false; ///< The source names its members directly, as it does those of a cbuffer.
    bool hasDefault = false;  ///< It is not seeded: unless the user sets it, it holds `defaultBits`.
    std::uint64_t defaultBits = 0;
    bool isFlat = false; ///< An input that is the same in every pixel of a primitive.
    bool isAccelerationStructure = false;
    Index rayField = kNone; ///< The `ray::Field` that an input holds in a shader that a ray has called.
    std::string slot;       ///< Where an application binds it: "set0_binding1", "location2", "constant7" or "push".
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

        // On image `a`, with the registers of `image_operand` from `b`.
        Sample,        ///< Channel `detail`.
        Fetch,         ///< The same, at whole coordinates.
        Write,         ///< The same place gets `c`.
        LevelOfDetail, ///< For the gradients in the six registers from `c`.
        ImageSize,     ///< At level `b`, a single register. `detail` is an `ImageExtent`.

        // These are described in cooperation.h.
        Lane,           ///< `detail` is a `LaneQuery`.
        Shuffle,        ///< `a` in lane `b`.
        QuadRead,       ///< `a` in lane `b` of the quad.
        Derivative,     ///< Of `a`. `detail` has the bits of `derivative_flag`.
        Match,          ///< Word `detail` of the mask of the lanes whose `a` has the bits of this lane's `b`.
        Reduce,         ///< `a`, by the code `detail`, in the lanes of the four words from `b`; `c` if there is none.
        WaveBarrier,    ///< Orders the accesses of one wave.
        GroupBarrier,   ///< Waits for the workgroup, ahead of its whole instruction.
        Atomic,         ///< The rest of its instruction is indivisible.
        LoopMerge,      ///< Block b heads a loop that lanes leave together, at block `detail`.
        MarkUnmodelled, ///< `a`, for the reason `detail`.
        EmitVertex,
        EndPrimitive,

        // These are described in ray_operations.h. `a` names a query, and `ray_operand` has the registers from `b`.
        BeginRay,
        Proceed,
        CommitHit, ///< A procedural one has its distance in `b`.
        EndRay,
        RayField,   ///< Field `detail`, of the committed hit if `b`, and else of the candidate.
        TraceRay,   ///< With the payload of shape `detail` at address `c`.
        CallShader, ///< The same, for callable shader `a`.
        ReportHit,  ///< At distance `a`, of kind `b`, with attributes as a payload is given.

        Jump,      ///< To instruction `detail`, from block b.
        JumpIf,    ///< The same, if `a`.
        Call,      ///< To instruction `detail`. Its result, of c registers, goes to `result`.
        Return,    ///< With `detail` registers from `a`.
        EnterIf,   ///< If `a`, runs the function at `detail`, which nothing calls, and goes on from here.
        IgnoreHit, ///< Leaves an any-hit shader.
        Terminate, ///< Leaves the shader from any depth. An any-hit shader accepts its hit, and ends the search.
        DiscardIf, ///< If `a`. With a `detail` of 1, it goes on as a helper lane.
        Stop,      ///< Unless `a`, for the reason `Executable::reasons[detail]`.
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

enum class LaneQuery : std::uint8_t { Index, Count, IsHelper };

namespace derivative_flag {
inline constexpr std::uint32_t kAlongY = 1;
inline constexpr std::uint32_t kIsFine = 2;
/// It only chooses a level of a texture, and so is 0 unless a texture has levels.
inline constexpr std::uint32_t kIsForLevel = 4;
} // namespace derivative_flag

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

enum class ShaderStage : std::uint8_t {
    Compute,
    Task,
    Mesh,
    TessellationControl,
    Vertex,
    TessellationEvaluation,
    Geometry,
    Pixel,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
};

/// An entry point that a ray, or another shader, can call.
struct RayShader {
    ShaderStage stage = ShaderStage::Miss;
    Index entry = kNone;      ///< An instruction.
    Index payload = kNone;    ///< An object, which the caller's is copied to and from.
    Index attributes = kNone; ///< An object.
};

/// How a debugger of SPIR-V knows an instruction.
struct InstructionOrigin {
    Index ordinal = 0; ///< Among all of the module's, markers and globals included.
    std::uint32_t result = 0;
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
    /// In tessellation control, the first is the number of output control points.
    std::array<Register, 3> groupSize{};
    ShaderStage stage = ShaderStage::Compute;
    std::uint32_t waveSize = 0;                ///< The one that the shader asks for, if any.
    bool hasSquareQuads = false;               ///< A workgroup's quads are 2 by 2 invocations, and not 4 in a row.
    bool hasDeviceAddresses = false;           ///< A 64-bit integer may be one.
    std::vector<RayShader> rayShaders;         ///< In the order of the module.
    std::vector<Approximation> approximations; ///< In the order of their instructions.
    std::vector<InstructionOrigin> origins;    ///< For each instruction of SPIR-V.
};

} // namespace passlens
