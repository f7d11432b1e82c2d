// The ray queries of one invocation, and the shaders that its rays call.
//
// Nothing says what the shader binding table holds. Index N means the Nth shader of its stage in the module that takes
// this payload, or else the first.
#pragma once

#include "core/exec/memory.h"
#include "core/exec/scene.h"

namespace passlens::stepper {

/// The registers of a ray, in order. Its first are the `ray::Field`s ahead of `Primitive`.
namespace ray_operand {
enum : std::uint8_t { Scene = ray::Primitive, HitGroup, MissIndex, Count };
} // namespace ray_operand

class RayTracer {
public:
    /// A ray that is traced from deeper than this calls no shader.
    static constexpr std::size_t kDeepestRecursion = 4;

    /// All must outlive this.
    RayTracer(const Executable& executable, const Inputs& inputs, Memory& memory, std::vector<Cell>& registers)
        : executable_(executable), inputs_(inputs), memory_(memory), registers_(registers) {}

    /// For an operation from `BeginRay` to `ReportHit`. If it gives a shader, that has been set up to run; after
    /// `leaveShader`, the operation must be performed again as `isResumed`.
    const RayShader* perform(const Operation& operation, bool isResumed);
    /// `how` is `Return`, `IgnoreHit` or `Terminate`.
    void leaveShader(Operation::Code how);

private:
    struct Traversal {
        std::vector<ray::State> candidates; ///< Those to come, the nearest last.
        ray::State candidate;
        ray::State committed;
        Cell basis = kUndefined; ///< As defined and as well modelled as the ray.

        bool proceed();
        void commit();
    };
    struct Argument {
        Address address;
        Index shape = kNone;
    };
    struct Trace {
        Traversal traversal;
        Argument payload;
        std::uint64_t hitGroup = 0;
        std::uint64_t missIndex = 0;
        std::vector<Cell> attributes; ///< Of the candidate.
        std::vector<Cell> committedAttributes;
        ShaderStage called = ShaderStage::RayGeneration;
    };
    struct Call {
        const RayShader* shader = nullptr;
        Argument payload;
        std::vector<Cell> registers;
    };

    Traversal begin(const Operation& operation);
    void query(const Operation& operation);
    const RayShader* trace(const Operation& operation, bool isResumed);
    const RayShader* reportHit(const Operation& operation, bool isResumed);
    /// Null if there is no such shader.
    const RayShader* enter(ShaderStage stage, std::uint64_t index, const Argument& payload);
    const RayShader* enterFor(Trace& trace, ShaderStage stage);
    void showHit(const ray::State& hit, Unmodelled unmodelled);
    void endCandidate(Trace& trace) const;
    std::vector<Cell> read(const Argument& argument);
    void markPayload(const Argument& payload);
    [[nodiscard]] Argument argumentOf(const Operation& operation) const;

    const Executable& executable_;
    const Inputs& inputs_;
    Memory& memory_;
    std::vector<Cell>& registers_;
    std::map<std::uint64_t, Traversal> queries_;
    std::vector<Trace> traces_;
    std::vector<Call> calls_;
    Operation::Code lastExit_ = Operation::Code::Return;
};

} // namespace passlens::stepper
