#include "core/exec/ray_tracer.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

using Code = Operation::Code;

std::vector<Numeric> scalarsOf(const Shapes& shapes, Index shape) {
    std::vector<Numeric> types;
    if (shape != kNone)
        forEachScalar(shapes, shape, [&](Numeric type, auto, auto) { types.push_back(type); });
    return types;
}

std::vector<Cell> barycentricsOf(const ray::State& hit) {
    return {defined(hit.words[ray::Barycentrics]), defined(hit.words[ray::Barycentrics + 1])};
}

} // namespace

bool RayTracer::Traversal::proceed() {
    while (!candidates.empty()) {
        candidate = candidates.back();
        candidates.pop_back();
        if (candidate.words[ray::Primitive] == ray::Procedural) {
            candidate.words[ray::T] = committed.words[ray::T];
            return true;
        }
        if (candidate.real(ray::T) > committed.real(ray::T))
            continue;
        if (candidate.words[ray::IsOpaque] == 0)
            return true;
        commit();
    }
    return false;
}

void RayTracer::Traversal::commit() {
    committed = candidate;
    if (committed.has(ray::EndOnFirstHit))
        candidates.clear();
}

RayTracer::Traversal RayTracer::begin(const Operation& operation) {
    Traversal traversal{.basis = defined(0)};
    const Cell* const operands = &registers_[operation.b];
    for (std::size_t at = 0; at <= ray_operand::Scene; ++at) {
        if (!operands[at].isDefined())
            throw OutOfBounds("a ray depends on a value that is undefined");
        traversal.basis.mark(operands[at].unmodelled);
        traversal.committed.words.at(at) = at == ray_operand::Scene ? 0 : operands[at].bits;
    }
    const bool canIntersect =
        operation.code == Code::TraceRay
            ? std::ranges::count(executable_.rayShaders, ShaderStage::Intersection, &RayShader::stage) > 0
            : operation.detail != 0;
    std::vector<NamedNumber> read;
    traversal.candidates =
        candidatesFor(traversal.committed, memory_.nameOfResource(Address::of(operands[ray_operand::Scene].bits)),
                      inputs_, canIntersect, read);
    std::ranges::reverse(traversal.candidates);
    for (NamedNumber& input : read)
        memory_.noteRead(std::move(input));
    return traversal;
}

void RayTracer::query(const Operation& operation) {
    Traversal& traversal = queries_[mix(registers_[operation.a].bits, calls_.size())];
    const Cell& operand = registers_[operation.b];
    Cell result = traversal.basis;
    switch (operation.code) {
    case Code::BeginRay:
        traversal = begin(operation);
        return;
    case Code::EndRay:
        traversal.candidates.clear();
        return;
    case Code::CommitHit:
        if (traversal.candidate.words[ray::Primitive] == ray::Procedural && operation.detail != 0) {
            traversal.candidate.words[ray::T] = operand.bits;
            traversal.basis.mark(operand.unmodelled);
        }
        traversal.commit();
        return;
    case Code::Proceed:
        result.bits = traversal.proceed() ? 1 : 0;
        break;
    default:
        result.bits = (operand.bits != 0 ? traversal.committed : traversal.candidate).words.at(operation.detail);
    }
    registers_[operation.result] = result;
}

RayTracer::Argument RayTracer::argumentOf(const Operation& operation) const {
    return {Address::of(registers_[operation.c].bits), static_cast<Index>(operation.detail)};
}

std::vector<Cell> RayTracer::read(const Argument& argument) {
    std::vector<Cell> cells(argument.shape == kNone ? 0 : executable_.shapes[argument.shape].scalars);
    if (!cells.empty())
        memory_.load(argument.address, argument.shape, cells.data());
    return cells;
}

void RayTracer::markPayload(const Argument& payload) {
    std::vector<Cell> cells = read(payload);
    for (Cell& cell : cells)
        cell = {cell.bits, Cell::State::Defined, Unmodelled::MissingShader};
    if (!cells.empty())
        memory_.store(payload.address, payload.shape, cells.data());
}

const RayShader* RayTracer::enter(ShaderStage stage, std::uint64_t index, const Argument& payload) {
    const Shapes& shapes = executable_.shapes;
    std::vector<const RayShader*> fitting;
    for (const RayShader& shader : executable_.rayShaders)
        if (shader.stage == stage &&
            (shader.payload == kNone ||
             std::ranges::equal(scalarsOf(shapes, executable_.objects[shader.payload].shape),
                                scalarsOf(shapes, payload.shape), {}, &Numeric::bits, &Numeric::bits)))
            fitting.push_back(&shader);
    if (fitting.empty() || calls_.size() >= kDeepestRecursion + (stage == ShaderStage::AnyHit ? 1 : 0))
        return nullptr;
    const RayShader* const shader = fitting[index < fitting.size() ? index : 0];
    const std::vector<Cell> cells = shader->payload == kNone ? std::vector<Cell>{} : read(payload);
    calls_.push_back({shader, payload, registers_});
    memory_.pushLocals();
    if (!cells.empty())
        memory_.store({static_cast<std::uint32_t>(shader->payload)}, executable_.objects[shader->payload].shape,
                      cells.data());
    return shader;
}

void RayTracer::leaveShader(Code how) {
    Call call = std::move(calls_.back());
    calls_.pop_back();
    const Index payload = call.shader->payload;
    const std::vector<Cell> cells =
        payload == kNone ? std::vector<Cell>{}
                         : read({{static_cast<std::uint32_t>(payload)}, executable_.objects[payload].shape});
    memory_.popLocals();
    registers_ = std::move(call.registers);
    if (!cells.empty())
        memory_.store(call.payload.address, call.payload.shape, cells.data());
    lastExit_ = how;
}

void RayTracer::showHit(const ray::State& hit, Unmodelled unmodelled) {
    for (std::uint32_t index = 0; index < executable_.objects.size(); ++index) {
        const Object& object = executable_.objects[index];
        std::size_t field = object.rayField;
        if (object.rayField != kNone)
            forEachScalar(executable_.shapes, object.shape, [&](Numeric type, std::uint64_t offset, auto) {
                memory_.store({index}, offset, type,
                              {field < hit.words.size() ? hit.words.at(field++) : 0, Cell::State::Defined, unmodelled});
            });
    }
}

const RayShader* RayTracer::enterFor(Trace& trace, ShaderStage stage) {
    const RayShader* const shader =
        enter(stage, stage == ShaderStage::Miss ? trace.missIndex : trace.hitGroup, trace.payload);
    if (shader == nullptr)
        return nullptr;
    const bool isFinal = stage >= ShaderStage::ClosestHit;
    showHit(isFinal ? trace.traversal.committed : trace.traversal.candidate, trace.traversal.basis.unmodelled);
    if (shader->attributes != kNone && stage != ShaderStage::Intersection) {
        const Index shape = executable_.objects[shader->attributes].shape;
        std::vector<Cell> cells = isFinal ? trace.committedAttributes : trace.attributes;
        cells.resize(executable_.shapes[shape].scalars, kUndefined);
        for (Cell& cell : cells)
            cell.mark(trace.traversal.basis.unmodelled);
        memory_.store({static_cast<std::uint32_t>(shader->attributes)}, shape, cells.data());
    }
    return shader;
}

/// Takes the verdict of the any-hit shader that has just left.
void RayTracer::endCandidate(Trace& trace) const {
    if (lastExit_ == Code::IgnoreHit)
        return;
    trace.traversal.commit();
    trace.committedAttributes = trace.attributes;
    if (lastExit_ == Code::Terminate)
        trace.traversal.candidates.clear();
}

const RayShader* RayTracer::trace(const Operation& operation, bool isResumed) {
    if (!isResumed)
        traces_.push_back({begin(operation), argumentOf(operation),
                           registers_[operation.b + ray_operand::HitGroup].bits,
                           registers_[operation.b + ray_operand::MissIndex].bits});
    Trace& trace = traces_.back();
    Traversal& traversal = trace.traversal;
    if (trace.called == ShaderStage::AnyHit)
        endCandidate(trace);
    while (trace.called < ShaderStage::ClosestHit && traversal.proceed()) {
        const bool isTriangle = traversal.candidate.words[ray::Primitive] == ray::Triangle;
        trace.attributes = barycentricsOf(traversal.candidate);
        trace.called = isTriangle ? ShaderStage::AnyHit : ShaderStage::Intersection;
        if (const RayShader* const shader = enterFor(trace, trace.called))
            return shader;
        if (isTriangle)
            traversal.commit();
    }
    const std::uint32_t primitive = traversal.committed.words[ray::Primitive];
    if (trace.called < ShaderStage::ClosestHit &&
        (primitive == ray::NoPrimitive || !traversal.committed.has(ray::SkipClosestHit))) {
        if (primitive == ray::Triangle)
            trace.committedAttributes = barycentricsOf(traversal.committed);
        trace.called = primitive == ray::NoPrimitive ? ShaderStage::Miss : ShaderStage::ClosestHit;
        if (const RayShader* const shader = enterFor(trace, trace.called))
            return shader;
        markPayload(trace.payload);
    }
    traces_.pop_back();
    return nullptr;
}

const RayShader* RayTracer::reportHit(const Operation& operation, bool isResumed) {
    registers_[operation.result] = defined(1);
    if (calls_.empty() || traces_.empty())
        return nullptr;
    Trace& trace = traces_.back();
    ray::State& candidate = trace.traversal.candidate;
    if (!isResumed) {
        const Cell distance = registers_[operation.a];
        candidate.words[ray::T] = distance.bits;
        candidate.words[ray::HitKind] = registers_[operation.b].bits;
        trace.attributes = read(argumentOf(operation));
        trace.traversal.basis.mark(distance.unmodelled);
        const bool isInRange = distance.isDefined() && candidate.real(ray::T) >= candidate.real(ray::TMin) &&
                               candidate.real(ray::T) <= trace.traversal.committed.real(ray::T);
        lastExit_ = isInRange ? Code::Return : Code::IgnoreHit;
        // The payload is among the locals of the shader that traced the ray, below the intersection shader's.
        if (isInRange && candidate.words[ray::IsOpaque] == 0) {
            memory_.swapLocals();
            if (const RayShader* const shader = enterFor(trace, ShaderStage::AnyHit))
                return shader;
            memory_.swapLocals();
        }
    } else {
        memory_.swapLocals();
    }
    endCandidate(trace);
    registers_[operation.result] = {lastExit_ == Code::IgnoreHit ? 0U : 1U, Cell::State::Defined,
                                    trace.traversal.basis.unmodelled};
    candidate.words[ray::T] = trace.traversal.committed.words[ray::T];
    showHit(candidate, trace.traversal.basis.unmodelled);
    return nullptr;
}

const RayShader* RayTracer::perform(const Operation& operation, bool isResumed) {
    if (operation.code == Code::TraceRay)
        return trace(operation, isResumed);
    if (operation.code == Code::ReportHit)
        return reportHit(operation, isResumed);
    if (operation.code != Code::CallShader) {
        query(operation);
        return nullptr;
    }
    if (isResumed)
        return nullptr;
    const RayShader* const shader = enter(ShaderStage::Callable, registers_[operation.a].bits, argumentOf(operation));
    if (shader == nullptr)
        markPayload(argumentOf(operation));
    return shader;
}

} // namespace passlens::stepper
