// Arithmetic and control flow. What touches memory is in invocation_memory.cpp.
#include "core/exec/invocation.h"

#include <algorithm>
#include <cmath>

namespace passlens::stepper {
namespace {

using Code = Operation::Code;
using Kind = Ending::Kind;

bool rounds(const Operation& operation) {
    return operation.type.kind == Numeric::Kind::Float &&
           (operation.code <= Code::Divide ||
            (operation.code >= Code::Sqrt && operation.code <= Code::Atanh && operation.code != Code::Exponent));
}

bool asksIfHelper(const Operation& operation) {
    return operation.code == Code::Lane && static_cast<LaneQuery>(operation.detail) == LaneQuery::IsHelper;
}

} // namespace

bool readsOtherLanes(const Operation& operation, const Inputs& inputs) {
    if (operation.code == Code::Derivative && (operation.detail & derivative_flag::kIsForLevel) != 0)
        return std::ranges::any_of(inputs.textures, [](const auto& each) { return each.second->levels.size() > 1; });
    return operation.code >= Code::Shuffle && operation.code <= Code::Reduce;
}

Invocation::Invocation(const Setting& setting, std::uint32_t index, Observer observer)
    : executable_(setting.executable), inputs_(setting.inputs), launch_(setting.launch),
      neighbours_(setting.neighbours), index_(index), observer_(std::move(observer)),
      memory_(executable_, inputs_, launch_, index), registers_(executable_.registerCount + 1),
      rays_(executable_, inputs_, memory_, registers_), next_(executable_.entry),
      jitter_(setting.jitter == 0 ? 0 : hashOf(setting.jitter, index) | 1U), isHelper_(launch_.startsAsHelper(index)) {
    if (!executable_.whyNot.empty()) {
        end(Kind::Unsupported, executable_.whyNot);
        return;
    }
    if (setting.order != nullptr)
        progress_.emplace(*setting.order);
    for (const Constant& constant : executable_.constants)
        registers_[constant.place] = constant.isDefined ? defined(constant.bits) : kUndefined;
    setUpGlobals();
}

void Invocation::setUpGlobals() {
    for (const Operation& operation : std::span(executable_.operations).first(executable_.starts.front()))
        if (!perform(operation))
            break;
}

void Invocation::step() {
    for (const Operation& operation : beginStep())
        if (!perform(operation))
            break;
    endStep();
}

std::span<const Operation> Invocation::beginStep() {
    if (next_ < 0 || next_ >= count(executable_.results)) {
        end(Kind::Unsupported, "a block that does not end");
        return {};
    }
    current_ = next_++;
    isAtomic_ = false;
    const Operation* const all = executable_.operations.data();
    return {resumed_ != nullptr ? resumed_ : all + executable_.starts[current_],
            all + executable_.starts[current_ + 1]};
}

void Invocation::endStep() {
    turn_ = resumed_ == nullptr ? 0 : turn_;
    if (++time_ >= kMostSteps && isRunning())
        end(Kind::StepLimit);
}

bool Invocation::end(Ending::Kind kind, std::string detail) {
    ending_ = {kind, std::move(detail), current_};
    return false;
}

bool Invocation::perform(const Operation& operation) {
    try {
        const bool goesOn = dispatch(operation);
        if (observer_)
            observer_(operation, *this);
        return goesOn && isRunning();
    } catch (const OutOfBounds& fault) {
        return end(Kind::OutOfBounds, fault.what());
    }
}

bool Invocation::dispatch(const Operation& operation) {
    const Code code = operation.code;
    if (code <= Code::CopyIfFrom)
        compute(operation);
    else if (code <= Code::Length)
        access(operation);
    else if (code <= Code::ImageSize)
        useImage(operation);
    else if (code <= Code::EndPrimitive)
        cooperate(operation);
    else
        return transfer(operation);
    return true;
}

void Invocation::compute(const Operation& operation) {
    const auto& [code, type, from, result, a, b, c, detail] = operation;
    if (code >= Code::Copy) {
        for (Register at = 0; at < detail && (code == Code::Copy || cameFrom_ == b); ++at)
            registers_[result + at] = registers_[a + at].isDefined() ? registers_[a + at] : kUndefined;
        return;
    }
    Cell& target = registers_[result];
    target = evaluate(operation, registers_[a], registers_[b], registers_[code >= Code::Offset ? 0 : c]);
    if (jitter_ != 0 && rounds(operation) && std::isnormal(Number{type, target.bits}.value()))
        target.bits += ((jitter_ = mix(jitter_, 1) | 1U) >> 8U) % 5 - 2;
}

void Invocation::cooperate(const Operation& operation) {
    Cell& target = registers_[operation.result];
    switch (operation.code) {
    case Code::Lane:
        target = defined(
            std::array{index_ % launch_.waveSize(), launch_.waveSize(), isHelper_ ? 1U : 0U}.at(operation.detail));
        return;
    case Code::Atomic:
        isAtomic_ = true;
        return;
    case Code::MarkUnmodelled:
        target = registers_[operation.a];
        target.mark(static_cast<Unmodelled>(operation.detail));
        return;
    case Code::EmitVertex:
        memory_.emitVertex();
        return;
    case Code::EndPrimitive:
        memory_.endPrimitive();
        return;
    default:
        if (operation.code <= Code::Reduce)
            target = neighbours_ != nullptr && readsOtherLanes(operation, inputs_) ? neighbours_->resultFor(*this)
                                                                                   : defined(0);
    }
}

bool Invocation::transfer(const Operation& operation) {
    const Code code = operation.code;
    const Cell& condition = registers_[operation.a];
    const bool isResumed = std::exchange(resumed_, nullptr) != nullptr;
    if (code <= Code::ReportHit) {
        const RayShader* const shader = rays_.perform(operation, isResumed);
        if (shader == nullptr)
            return true;
        setUpGlobals();
        return call(operation, shader->entry);
    }
    if (code == Code::JumpIf || code == Code::DiscardIf || code == Code::EnterIf) {
        if (!condition.isDefined())
            return end(Kind::Undefined, "a branch depends on a value that is undefined");
        unmodelled_ = std::max(unmodelled_, condition.unmodelled);
        if (condition.bits == 0 || isResumed)
            return true;
    }
    if (code == Code::DiscardIf)
        return discard(operation);
    if (code == Code::Stop)
        return condition.bits != 0 || end(Kind::Unsupported, executable_.reasons[operation.detail]);
    if (code == Code::Call || code == Code::EnterIf)
        return call(operation, static_cast<Index>(operation.detail));
    if (code != Code::Jump && code != Code::JumpIf)
        return leave(operation);
    cameFrom_ = operation.b;
    next_ = static_cast<Index>(operation.detail);
    if (progress_)
        progress_->jump(next_);
    return false;
}

/// A helper lane has nothing more to show, unless the shader asks whether it is one. Its neighbours still need it.
bool Invocation::discard(const Operation& operation) {
    const bool servesOthers = neighbours_ != nullptr && neighbours_->commonMemory() != nullptr;
    isHelper_ = true;
    return (operation.detail != 0 && (servesOthers || std::ranges::any_of(executable_.operations, asksIfHelper))) ||
           end(Kind::Discarded);
}

bool Invocation::call(const Operation& operation, Index target) {
    for (std::size_t at = frames_.size(); operation.code == Code::Call && at > 0 && !callsShader(at - 1); --at)
        if (frames_[at - 1].operation->detail == operation.detail)
            return end(Kind::Unsupported, "recursion");
    if (progress_)
        progress_->call(current_, turn_);
    calls_.push_back(current_);
    frames_.push_back({&operation, turn_});
    cameFrom_ = 0;
    next_ = target;
    return false;
}

/// A shader goes back to the operation that called it, and a function to the next instruction.
bool Invocation::leave(const Operation& operation) {
    while (!frames_.empty()) {
        const Frame frame = frames_.back();
        const bool isShader = callsShader(frames_.size() - 1);
        next_ = calls_.back() + (isShader ? 0 : 1);
        calls_.pop_back();
        frames_.pop_back();
        if (progress_)
            progress_->leave();
        if (isShader) {
            if (frame.operation->code != Code::EnterIf)
                rays_.leaveShader(operation.code);
            resumed_ = frame.operation;
            turn_ = frame.turn + 1;
            return false;
        }
        if (operation.code == Code::Return) {
            compute({.code = Code::Copy,
                     .result = frame.operation->result,
                     .a = operation.a,
                     .detail = std::min(operation.detail, frame.operation->c)});
            return false;
        }
    }
    return end(isHelper_ ? Kind::Discarded : Kind::Returned);
}

} // namespace passlens::stepper
