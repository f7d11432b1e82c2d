#include "core/analysis/rewritten_arithmetic.h"

#include <map>
#include <sstream>

namespace passlens {
namespace {

enum class Arithmetic : std::uint8_t { None, Product, Other };

Arithmetic arithmeticOf(const Snapshot& snapshot, Index instruction) {
    static const std::map<std::string_view, Arithmetic> kKinds{
        {"mul", Arithmetic::Product},    {"fmul", Arithmetic::Product},    {"add", Arithmetic::Other},
        {"fadd", Arithmetic::Other},     {"sub", Arithmetic::Other},       {"fsub", Arithmetic::Other},
        {"fdiv", Arithmetic::Other},     {"fneg", Arithmetic::Other},      {"shl", Arithmetic::Other},
        {"OpIMul", Arithmetic::Product}, {"OpFMul", Arithmetic::Product},  {"OpIAdd", Arithmetic::Other},
        {"OpFAdd", Arithmetic::Other},   {"OpISub", Arithmetic::Other},    {"OpFSub", Arithmetic::Other},
        {"OpFDiv", Arithmetic::Other},   {"OpFNegate", Arithmetic::Other}, {"OpSNegate", Arithmetic::Other}};
    const Index opcode = snapshot.instructions[instruction].opcode;
    const auto kind = opcode == kNone ? kKinds.end() : kKinds.find(snapshot.opcodes[opcode]);
    return kind == kKinds.end() ? Arithmetic::None : kind->second;
}

/// In LLVM's text, whether it applies a number to one other value, and that number is not the one that changes nothing.
bool changesItsOperand(const Snapshot& snapshot, Index instruction) {
    static const std::map<std::string_view, double> kNeutral{{"add", 0},  {"fadd", 0}, {"sub", 0},  {"fsub", 0},
                                                             {"shl", 0},  {"lshr", 0}, {"ashr", 0}, {"mul", 1},
                                                             {"fmul", 1}, {"udiv", 1}, {"sdiv", 1}, {"fdiv", 1}};
    const auto kind = kNeutral.find(snapshot.opcodes[snapshot.instructions[instruction].opcode]);
    if (kind == kNeutral.end())
        return false;
    std::istringstream words(std::string(snapshot.text(snapshot.instructions[instruction].text)));
    bool isVector = false;
    for (std::string word; words >> word && !word.starts_with('!');) {
        isVector = isVector || word.starts_with('<');
        // A float is written in hexadecimal only if it has no short form, as 0 and 1 have. A half always is.
        if (word.starts_with("0x"))
            return !isVector && !word.starts_with("0xH");
        if (double number = 0; !isVector && std::istringstream(word) >> number)
            return number != kind->second;
    }
    return false;
}

struct Input {
    Index uses = 0;
    bool hasConstantFactor = false; ///< Which may be zero.
};

/// By instruction.
using Inputs = std::map<Index, Input>;

/// Nothing for an expression that is too large to follow.
std::optional<Inputs> inputsOf(const Snapshot& snapshot, Index value) {
    constexpr int kMostSteps = 512;
    Inputs inputs;
    std::vector<std::pair<Index, bool>> pending{{value, false}};
    for (int steps = 0; !pending.empty(); ++steps) {
        const auto [next, hasConstantFactor] = pending.back();
        pending.pop_back();
        if (steps == kMostSteps || next == kUndefinedValue)
            return std::nullopt;
        if (next == kModuleValue)
            continue;
        const Arithmetic kind = arithmeticOf(snapshot, next);
        if (kind == Arithmetic::None) {
            inputs[next] = {inputs[next].uses + 1, hasConstantFactor};
            continue;
        }
        const std::span<const Index> operands = snapshot.operandsOf(next);
        const bool scales = kind == Arithmetic::Product && std::ranges::count(operands, kModuleValue) > 0;
        for (const Index operand : operands)
            pending.emplace_back(operand, hasConstantFactor || scales);
    }
    return inputs;
}

/// In terms of the stage after. Nothing unless the value is arithmetic, and each input is still there and read.
std::optional<Inputs> survivingInputsOf(const Snapshot& before, const Matching& matching,
                                        const std::vector<bool>& isReadNow, Index value) {
    const std::optional<Inputs> inputs = inputsOf(before, value);
    if (!inputs || inputs->contains(value))
        return std::nullopt;
    Inputs survivors;
    for (const auto& [instruction, input] : *inputs) {
        if (matching.after[instruction] == kNone || !isReadNow[matching.after[instruction]])
            return std::nullopt;
        survivors.emplace(matching.after[instruction], input);
    }
    return survivors;
}

/// `wanted` is in terms of `now`, as are the candidate and the instruction that uses it, if one is known.
bool differs(const StageAnalysis& now, const Inputs& wanted, Index candidate, Index user) {
    const std::optional<Inputs> found = inputsOf(now.snapshot, candidate);
    if (!found ||
        std::ranges::any_of(*found, [&](const auto& input) { return now.matching.before[input.first] == kNone; }))
        return false;
    if (std::ranges::any_of(*found, [&](const auto& input) { return !wanted.contains(input.first); }))
        return true;
    // What was multiplied by zero would not turn up in the user's other operand.
    const Inputs around = user == kNone ? Inputs{} : inputsOf(now.snapshot, user).value_or(Inputs{});
    return std::ranges::any_of(wanted, [&](const auto& entry) {
        const auto& [instruction, input] = entry;
        return input.uses == 1 && !found->contains(instruction) &&
               (!input.hasConstantFactor || around.contains(instruction));
    });
}

} // namespace

bool isRewrittenAway(const StageAnalysis& before, const StageAnalysis& now, const std::vector<bool>& isReadNow,
                     Index value) {
    const Matching& matching = now.matching;
    const std::optional<Inputs> wanted = survivingInputsOf(before.snapshot, matching, isReadNow, value);
    const Index survivor = matching.after[value];
    const auto isOwnOperand = [&](Index standIn) {
        return standIn >= 0 && matching.before[standIn] != kNone &&
               std::ranges::count(before.snapshot.operandsOf(value), matching.before[standIn]) > 0;
    };
    if (survivor == kNone)
        return std::ranges::all_of(std::ranges::equal_range(matching.replacements, value, {}, &Replacement::value),
                                   [&](const Replacement& each) {
                                       return (isOwnOperand(each.standIn) &&
                                               changesItsOperand(before.snapshot, value)) ||
                                              (wanted && differs(now, *wanted, each.standIn, each.user));
                                   });
    if (!wanted || !differs(now, *wanted, survivor, kNone))
        return false;
    // The components of one vector look alike, so the match may be with the wrong one.
    const Block& block = now.snapshot.blocks[now.snapshot.instructions[survivor].block];
    for (Index other = block.begin; other < block.end; ++other)
        if (now.snapshot.instructions[other].form == now.snapshot.instructions[survivor].form &&
            now.keys.location(other) == now.keys.location(survivor) && !differs(now, *wanted, other, kNone))
            return false;
    return true;
}

} // namespace passlens
