// A local search on branch distance: how far each comparison is from the outcome that is wanted.
//
// Only the operations that lead to the conditions are evaluated, and not the shader. One input changes at a time. It is
// tried at the constants that those operations use, and then moved in doubling steps for as long as that helps. When no
// input helps, the search starts again from a seeded random point.
#include "core/exec/steering/condition_solver.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace passlens::stepper {
namespace {

using Code = Operation::Code;
using Node = ConditionTrace::Node;
using Condition = ConditionTrace::Condition;

constexpr std::size_t kMostInputs = 64; // One bit each.
constexpr std::size_t kMostConstants = 12;
constexpr std::int64_t kMostWork = 400'000;
constexpr int kMostRounds = 12;
constexpr double kFar = 1e12;
/// An input may be the length of a loop.
constexpr int kMostDoublings = 14;

class Solver {
public:
    Solver(const ConditionTrace& trace, std::size_t condition, std::span<const std::string> fixed = {})
        : trace_(trace), target_(trace.conditions[condition]) {
        target_.holds = !target_.holds;
        last_ = std::ranges::max(std::span(trace.conditions).first(condition + 1), {}, &Condition::node).node;
        findInputs(fixed);
        findSlice(condition);
        for (const Node& node : trace.nodes | std::views::take(last_ + 1))
            values_.push_back(node.bits);
        cost_ = measure();
    }

    std::vector<NamedNumber> solve() {
        for (int round = 0; round < kMostRounds && !isDone() && !inputs_.empty(); ++round) {
            const double before = cost_;
            for (std::size_t input = 0; input < inputs_.size() && !isDone(); ++input) {
                for (const Number& candidate : candidatesFor(input))
                    attempt(input, candidate);
                move(input);
            }
            if (cost_ > before - 0.01 && !isDone())
                scatter(round);
        }
        std::vector<NamedNumber> changes;
        for (std::size_t input = 0; input < best_.size(); ++input)
            if (const std::optional<Number>& number = best_[input])
                changes.push_back({trace_.inputs[inputs_[input]].name, *number});
        return changes;
    }

    [[nodiscard]] const std::vector<Index>& inputs() const { return inputs_; }

    std::int64_t work = 0;

private:
    [[nodiscard]] bool isDone() const { return bestCost_ == 0 || work > kMostWork; }

    /// Those nearest to the condition first.
    void findInputs(std::span<const std::string> fixed) {
        std::vector<bool> isSeen(target_.node + 1);
        std::vector<Index> queue{target_.node};
        for (std::size_t at = 0; at < queue.size(); ++at) {
            const Node& node = trace_.nodes[queue[at]];
            if (node.input != kNone && inputs_.size() < kMostInputs && std::ranges::count(inputs_, node.input) == 0 &&
                std::ranges::count(fixed, trace_.inputs[node.input].name) == 0)
                inputs_.push_back(node.input);
            if (node.operation.code == Code::Divide && node.operation.type == kUint && node.operands[1] != kNone)
                divisor_ = trace_.nodes[node.operands[1]].bits;
            for (const Index operand : node.operands) {
                if (operand == kNone || isSeen[operand])
                    continue;
                isSeen[operand] = true;
                queue.push_back(operand);
                const Node& each = trace_.nodes[operand];
                const bool isTelling = node.operation.code == Code::Equal || node.operation.code == Code::Less ||
                                       (each.input == kNone && each.operands[0] == kNone);
                if (const Number number{node.operation.from, each.bits}; isTelling && number.type != kBool &&
                                                                         constants_.size() < kMostConstants &&
                                                                         std::ranges::count(constants_, number) == 0)
                    constants_.push_back(number);
            }
        }
        current_.resize(inputs_.size());
        work += count(queue);
    }

    void findSlice(std::size_t condition) {
        std::vector<std::uint64_t> dependsOn(last_ + 1);
        for (Index index = 0; index <= last_; ++index) {
            const Node& node = trace_.nodes[index];
            if (const auto input = node.input == kNone ? inputs_.end() : std::ranges::find(inputs_, node.input);
                input != inputs_.end())
                dependsOn[index] = std::uint64_t{1} << (input - inputs_.begin());
            for (const Index operand : node.operands)
                dependsOn[index] |= operand == kNone ? 0 : dependsOn[operand];
        }
        std::vector<bool> isNeeded(dependsOn.size());
        isNeeded[target_.node] = true;
        for (const Condition& earlier : std::span(trace_.conditions).first(condition))
            if (earlier.node != kNone && dependsOn[earlier.node] != 0)
                isNeeded[kept_.emplace_back(earlier).node] = true;
        slices_.resize(inputs_.size());
        for (Index index = last_; index >= 0; --index) {
            for (const Index operand : trace_.nodes[index].operands)
                if (operand != kNone && isNeeded[index])
                    isNeeded[operand] = true;
            for (std::uint64_t rest = isNeeded[index] ? dependsOn[index] : 0; rest != 0; rest &= rest - 1)
                slices_[std::countr_zero(rest)].push_back(index);
        }
        work += last_ / 4;
    }

    void set(std::size_t input, const std::optional<Number>& number) {
        current_[input] = number;
        for (const Index index : slices_[input] | std::views::reverse) {
            const Node& node = trace_.nodes[index];
            const auto operand = [&](std::size_t at) {
                return defined(node.operands.at(at) == kNone ? 0 : values_[node.operands.at(at)]);
            };
            if (node.input != kNone)
                values_[index] = number ? number->bits : node.bits;
            else
                values_[index] = evaluate(node.operation, operand(0), operand(1), operand(2)).bits;
        }
        work += count(slices_[input]) + count(kept_);
    }

    /// 0 if the node has this truth, and else at least 1.
    [[nodiscard]] double distance(Index index, bool wanted, int depth = 0) const {
        constexpr int kDeepest = 12;
        if (index == kNone || (values_[index] != 0) == wanted)
            return index == kNone && wanted ? kFar : 0;
        const auto& [operation, operands, bits, input] = trace_.nodes[index];
        if (operands[0] == kNone || depth > kDeepest)
            return input == kNone && operands[0] == kNone ? std::log1p(kFar) : 1;
        const auto numberAt = [&](std::size_t at) {
            return Number{operation.from, operands.at(at) == kNone ? 0 : values_[operands.at(at)]}.value();
        };
        const auto of = [&](std::size_t at, bool truth) { return distance(operands.at(at), truth, depth + 1); };
        if (operation.code == Code::Select)
            return std::min(of(0, true) + of(1, wanted), of(0, false) + of(2, wanted));
        if (operation.from != kBool && (operation.code == Code::Less || operation.code == Code::Equal)) {
            const double gap = std::abs(numberAt(0) - numberAt(1));
            return 1 + std::log1p(gap < kFar ? gap : kFar);
        }
        if (operation.from != kBool || operation.code == Code::Convert)
            return 1;
        if (operation.code == Code::And || operation.code == Code::Or)
            return wanted == (operation.code == Code::And) ? of(0, wanted) + of(1, wanted)
                                                           : std::min(of(0, wanted), of(1, wanted));
        return std::min(of(0, numberAt(0) == 0), operands[1] == kNone ? kFar : of(1, numberAt(1) == 0));
    }

    /// It also keeps the best point at which the condition has flipped.
    double measure() {
        constexpr double kWeight = 4;
        const double own = distance(target_.node, target_.holds);
        double cost = kWeight * own;
        for (const Condition& condition : kept_)
            cost += distance(condition.node, condition.holds);
        if (own == 0 && cost < bestCost_) {
            bestCost_ = cost;
            best_ = current_;
        }
        return cost;
    }

    bool attempt(std::size_t input, const Number& number) {
        if (isDone() || !std::isfinite(number.value()))
            return false;
        const std::optional<Number> before = current_[input];
        set(input, number);
        const double cost = measure();
        if (cost >= cost_) {
            set(input, before);
            return false;
        }
        cost_ = cost;
        return true;
    }

    [[nodiscard]] Number valueOf(std::size_t input) const {
        return current_[input].value_or(trace_.inputs[inputs_[input]].number);
    }

    /// Those beside a constant come ahead of it, since a run at the very edge would hang on rounding.
    [[nodiscard]] std::vector<Number> candidatesFor(std::size_t input) const {
        const Number now = valueOf(input);
        std::vector<Number> candidates;
        const auto offer = [&](const Number& number) {
            if (number != now && std::ranges::count(candidates, number) == 0)
                candidates.push_back(number);
        };
        for (const Number& constant : constants_) {
            const double value = constant.value();
            const double margin = now.isFloat() ? std::max(std::abs(value) / 8, 1.0 / 1024) : 1;
            for (const double near : {value + margin, value - margin, value})
                offer(Number::of(now.type, near));
            if (!now.isFloat() && constant.type.bits == now.type.bits)
                offer({now.type, constant.bits});
            // The same thread of another workgroup.
            if (now.type == kUint && divisor_ > 1)
                offer({kUint, truncated((constant.bits * divisor_) + (now.bits % divisor_), kUint.bits)});
        }
        for (const double plain : {0.0, 1.0, -1.0, 2.0, -now.value(), 4.0, 16.0, 64.0, -64.0, 256.0, 1.0 / 64})
            offer(Number::of(now.type, plain));
        return candidates;
    }

    void move(std::size_t input) {
        const double least = valueOf(input).isFloat() ? 1.0 / 64 : 1;
        for (bool hasMoved = true; hasMoved;) {
            hasMoved = false;
            for (int doublings = 0; doublings < kMostDoublings; ++doublings)
                for (const double step : {std::ldexp(least, doublings), -std::ldexp(least, doublings)})
                    hasMoved =
                        attempt(input, Number::of(valueOf(input).type, valueOf(input).value() + step)) || hasMoved;
        }
    }

    void scatter(int round) {
        for (std::size_t input = 0; input < inputs_.size(); ++input) {
            const Hash digest = hashOf(round, input, target_.operation);
            const std::vector<Number> candidates = candidatesFor(input);
            const bool stays = candidates.empty() || digest % std::max<std::size_t>(inputs_.size() / 4, 2) != 0;
            set(input, stays ? std::nullopt : std::optional(candidates[(digest >> 32U) % candidates.size()]));
        }
        cost_ = measure();
    }

    const ConditionTrace& trace_;
    Condition target_;
    Index last_ = kNone; // Of the nodes that it and the earlier conditions use.
    std::vector<Condition> kept_;
    std::vector<Index> inputs_;
    std::vector<Number> constants_;
    std::uint64_t divisor_ = 0;
    std::vector<std::vector<Index>> slices_; // By input: the nodes that depend on it, the last first.
    std::vector<std::uint64_t> values_;
    std::vector<std::optional<Number>> current_;
    std::vector<std::optional<Number>> best_;
    double cost_ = 0;
    double bestCost_ = INFINITY;
};

} // namespace

std::vector<NamedNumber> flipCondition(const ConditionTrace& trace, std::size_t condition,
                                       std::span<const std::string> fixed, std::int64_t& work) {
    Solver solver(trace, condition, fixed);
    std::vector<NamedNumber> changes = solver.solve();
    work += solver.work;
    return changes;
}

std::vector<NamedNumber> varyCondition(const ConditionTrace& trace, std::size_t condition, Hash salt) {
    constexpr std::uint64_t kRange = 128;
    const Solver solver(trace, condition);
    std::vector<NamedNumber> changes;
    for (const Index input : solver.inputs())
        if (const auto& [name, number] = trace.inputs[input];
            !number.isFloat() && !name.starts_with(semantic::kDispatchId))
            changes.push_back({name, {number.type, truncated(hashOf(salt, name) % kRange, number.type.bits)}});
    return changes;
}

} // namespace passlens::stepper
