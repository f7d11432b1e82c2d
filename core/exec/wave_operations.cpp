#include "core/exec/wave_operations.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

using Code = Operation::Code;
using Lanes = std::span<Invocation* const>;
using Mask = std::array<std::uint64_t, 4>;

Cell valueIn(Lanes lanes, std::uint64_t lane, Register place) {
    if (lane >= lanes.size() || lanes[lane] == nullptr)
        return placeholder(Unmodelled::InactiveLane);
    Cell cell = *lanes[lane]->cells(place);
    cell.mark(lanes[lane]->unmodelled());
    return cell.isDefined() ? cell : kUndefined;
}

Cell shuffle(const Operation& operation, Lanes lanes, std::size_t own) {
    const Cell& index = *lanes[own]->cells(operation.b);
    Cell result =
        valueIn(lanes, operation.code == Code::QuadRead ? (own / 4 * 4) + (index.bits % 4) : index.bits, operation.a);
    result.mark(index.unmodelled);
    return index.isDefined() ? result : kUndefined;
}

/// A coarse one is that of the quad's first row or column.
Cell derivative(const Operation& operation, Lanes lanes, std::size_t own) {
    const std::size_t step = (operation.detail & derivative_flag::kAlongY) != 0 ? 2 : 1;
    const std::size_t first = (operation.detail & derivative_flag::kIsFine) != 0 ? own & ~step : own / 4 * 4;
    return evaluate({Code::Subtract, operation.type, operation.type}, valueIn(lanes, first + step, operation.a),
                    valueIn(lanes, first, operation.a), defined(0));
}

Cell match(const Operation& operation, Lanes lanes, const Cell& wanted) {
    Cell word = wanted.isDefined() ? Cell{0, wanted.state, wanted.unmodelled} : kUndefined;
    for (std::size_t bit = 0, lane = std::size_t{operation.detail} * 32; bit < 32 && lane < lanes.size();
         ++bit, ++lane) {
        if (lanes[lane] == nullptr)
            continue;
        const Cell other = valueIn(lanes, lane, operation.a);
        if (!other.isDefined())
            return kUndefined;
        word.bits |= other.bits == wanted.bits ? std::uint64_t{1} << bit : 0;
        word.mark(other.unmodelled);
    }
    return word;
}

/// In the order of the lanes.
Cell reduce(const Operation& operation, Lanes lanes, const Mask& mask, const Cell& identity) {
    std::optional<Cell> sum;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        if (lanes[lane] == nullptr || (mask.at(lane / 32) >> (lane % 32) & 1U) == 0)
            continue;
        const Cell term = valueIn(lanes, lane, operation.a);
        sum = sum ? evaluate({static_cast<Code>(operation.detail), operation.type, operation.type}, *sum, term,
                             defined(0))
                  : term;
    }
    return sum.value_or(identity);
}

} // namespace

std::vector<Cell> performAcrossLanes(const Operation& operation, Lanes lanes) {
    // Helper lanes serve their quads alone. What they get from the wave is undefined, and must only let them go on.
    std::vector<Invocation*> covered(lanes.begin(), lanes.end());
    std::ranges::replace_if(
        covered, [](const Invocation* lane) { return lane != nullptr && lane->isHelper(); }, nullptr);
    const bool isOfQuad = operation.code == Code::QuadRead || operation.code == Code::Derivative;
    std::vector<Cell> results(lanes.size());
    std::optional<std::pair<Mask, Cell>> lastSum;
    for (std::size_t own = 0; own < lanes.size(); ++own) {
        if (lanes[own] == nullptr)
            continue;
        const bool isLeftOut = !isOfQuad && lanes[own]->isHelper();
        const Lanes others = isOfQuad || isLeftOut ? lanes : covered;
        const std::span<const Cell> second(lanes[own]->cells(operation.b), operation.code == Code::Reduce ? 4 : 1);
        Cell& result = results[own];
        if (operation.code == Code::Derivative) {
            result = derivative(operation, others, own);
        } else if (operation.code == Code::Match) {
            result = match(operation, others, second.front());
        } else if (operation.code != Code::Reduce) {
            result = shuffle(operation, others, own);
        } else {
            Mask mask{};
            std::ranges::transform(second, mask.begin(), &Cell::bits);
            result = lastSum && lastSum->first == mask && !isLeftOut
                         ? lastSum->second
                         : reduce(operation, others, mask, *lanes[own]->cells(operation.c));
            lastSum = isLeftOut ? lastSum : std::pair(mask, result);
            result.mark(std::ranges::max(second, {}, &Cell::unmodelled).unmodelled);
        }
        result.mark(isLeftOut ? Unmodelled::InactiveLane : Unmodelled::No);
    }
    return results;
}

} // namespace passlens::stepper
