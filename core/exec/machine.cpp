#include "core/exec/machine.h"

#include "core/exec/invocation_ids.h"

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

/// A buffer of words may hold floats.
bool agree(const Number& one, const Number& other) {
    const Number first{kFloat, one.bits};
    const Number second{kFloat, other.bits};
    return nearlyEqual(one, other) ||
           (one.type == kUint && std::abs(first.value()) > 1e-3 && nearlyEqual(first, second));
}

} // namespace

std::string_view nameOf(Ending::Kind kind) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"running", "returned", "discarded", "unsupported", "out-of-bounds", "undefined", "step-limit"});
    return kNames.at(static_cast<std::size_t>(kind));
}

std::string describe(const Ending& ending) {
    if (ending.kind == Kind::Unsupported)
        return concat("the interpreter does not support ", ending.detail);
    if (ending.kind == Kind::StepLimit)
        return concat("the limit of ", Machine::kMostSteps, " instructions was reached");
    if (ending.isComplete())
        return ending.kind == Kind::Returned ? "the shader returned" : "the pixel was discarded";
    return ending.detail;
}

std::string differenceBetween(const Outputs& expected, const Outputs& actual) {
    for (const auto& [name, output] : expected) {
        const auto other = actual.find(name);
        if (!output.number || (other == actual.end() && output.isUnchanged))
            continue;
        const std::optional<Number> number = other == actual.end() ? std::nullopt : other->second.number;
        if (!number || !agree(*output.number, *number))
            return concat(name, " is ", number ? number->text() : "not set", ", not ", output.number->text());
    }
    // Where the first run left an output unset, a pass may put anything.
    return {};
}

Machine::Machine(const Executable& executable, Inputs inputs, std::uint32_t jitter)
    : executable_(executable), inputs_(std::move(inputs)), memory_(executable, inputs_),
      registers_(executable.registerCount + 1), next_(executable.entry), jitter_(jitter) {
    if (!executable.whyNot.empty()) {
        end(Kind::Unsupported, executable.whyNot);
        return;
    }
    for (const Constant& constant : executable.constants)
        registers_[constant.place] = constant.isDefined ? defined(constant.bits) : kUndefined;
    run(0, executable.starts.front());
    std::array<std::uint32_t, 3> groupSize{};
    std::ranges::transform(executable.groupSize, groupSize.begin(),
                           [this](Register size) { return static_cast<std::uint32_t>(registers_[size].bits); });
    completeInvocationIds(inputs_, executable, groupSize);
}

void Machine::step() {
    if (next_ < 0 || next_ >= count(executable_.results)) {
        end(Kind::Unsupported, "a block that does not end");
        return;
    }
    current_ = next_++;
    run(executable_.starts[current_], executable_.starts[current_ + 1]);
    if (++time_ >= kMostSteps && isRunning())
        end(Kind::StepLimit);
}

void Machine::run(std::uint32_t begin, std::uint32_t end) {
    try {
        while (begin < end && perform(executable_.operations[begin]))
            ++begin;
    } catch (const OutOfBounds& fault) {
        this->end(Kind::OutOfBounds, fault.what());
    }
}

bool Machine::end(Ending::Kind kind, std::string detail) {
    ending_ = {kind, std::move(detail), current_};
    return false;
}

Address Machine::addressIn(Register place) const {
    if (!registers_[place].isDefined())
        throw OutOfBounds("an address depends on a value that is undefined");
    return Address::of(registers_[place].bits);
}

bool Machine::perform(const Operation& operation) {
    const auto& [code, type, from, result, a, b, c, detail] = operation;
    Cell& target = registers_[result];
    if (code <= Code::Binding) {
        target = evaluate(operation, registers_[a], registers_[b], registers_[code >= Code::Offset ? 0 : c]);
        if (jitter_ != 0 && rounds(operation) && std::isnormal(Number{type, target.bits}.value()))
            target.bits += ((jitter_ = mix(jitter_, 1) | 1U) >> 8U) % 5 - 2;
        return true;
    }
    switch (code) {
    case Code::Copy:
    case Code::CopyIfFrom:
        for (Register at = 0; at < detail && (code == Code::Copy || cameFrom_ == b); ++at)
            registers_[result + at] = registers_[a + at].isDefined() ? registers_[a + at] : kUndefined;
        return true;
    case Code::Load:
        memory_.load(addressIn(a), static_cast<Index>(detail), &target);
        return true;
    case Code::Store:
        memory_.store(addressIn(a), static_cast<Index>(detail), &registers_[b]);
        return true;
    case Code::Forget:
        memory_.forget(addressIn(a));
        return true;
    case Code::CopyBytes:
        memory_.copy(addressIn(a), addressIn(b), registers_[c].bits);
        return true;
    case Code::Length:
        target = defined((memory_.bytesAfter(addressIn(a)) + detail - 1) / std::max(detail, 1U));
        return true;
    case Code::Sample:
    case Code::Fetch:
    case Code::Write:
        target = memory_.texel(operation, addressIn(a), &registers_[b], registers_[c]);
        return true;
    default:
        return transfer(operation);
    }
}

bool Machine::transfer(const Operation& operation) {
    const auto& [code, type, from, result, a, b, c, detail] = operation;
    if (code == Code::JumpIf || code == Code::DiscardIf) {
        if (!registers_[a].isDefined())
            return end(Kind::Undefined, "a branch depends on a value that is undefined");
        if (registers_[a].bits == 0)
            return true;
    }
    if (code == Code::DiscardIf)
        return end(Kind::Discarded);
    if (code == Code::Stop)
        return registers_[a].bits != 0 || end(Kind::Unsupported, executable_.reasons[detail]);
    if (code == Code::Return && calls_.empty())
        return end(Kind::Returned);
    if (code == Code::Return) {
        perform({.code = Code::Copy,
                 .result = callOperations_.back()->result,
                 .a = a,
                 .detail = std::min(detail, callOperations_.back()->c)});
        next_ = calls_.back() + 1;
        calls_.pop_back();
        callOperations_.pop_back();
        return false;
    }
    if (code == Code::Call) {
        if (std::ranges::count(callOperations_, detail, &Operation::detail) > 0)
            return end(Kind::Unsupported, "recursion");
        calls_.push_back(current_);
        callOperations_.push_back(&operation);
    }
    cameFrom_ = b;
    next_ = static_cast<Index>(detail);
    return false;
}

} // namespace passlens::stepper
