#include "core/exec/machine.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

std::shared_ptr<const GroupRun> groupRunOf(const Executable& executable, const Inputs& inputs, const Launch& launch,
                                           const RunOptions& options) {
    if (!needsNeighbours(executable, inputs))
        return nullptr;
    return options.cache != nullptr
               ? options.cache->runOf(executable, inputs, launch, options.jitter)
               : std::make_shared<GroupRun>(runTogether(executable, inputs, launch, options.jitter));
}

} // namespace

std::shared_ptr<const GroupRun> GroupRunCache::runOf(const Executable& executable, const Inputs& inputs,
                                                     const Launch& launch, std::uint32_t jitter) {
    constexpr std::size_t kMostEntries = 24;
    Entry wanted{&executable, inputs, jitter};
    wanted.inputs.invocation.reset();
    std::unique_lock lock(mutex_);
    for (const Entry& entry : entries_)
        if (entry.executable == &executable && entry.jitter == jitter && entry.inputs == wanted.inputs &&
            entry.run->received.contains(launch.chosen()))
            return entry.run;
    lock.unlock(); // Another thread may run other inputs meanwhile.
    wanted.run = std::make_shared<GroupRun>(runTogether(executable, inputs, launch, jitter));
    lock.lock();
    if (entries_.size() == kMostEntries)
        entries_.erase(entries_.begin());
    return entries_.emplace_back(std::move(wanted)).run;
}

Launch launchOf(const Executable& executable, const Inputs& inputs) {
    Launch::Ids size{};
    std::optional<Invocation> setUp;
    const Launch alone(executable, inputs, {});
    for (std::size_t axis = 0; axis < size.size() && executable.whyNot.empty(); ++axis) {
        const Register place = executable.groupSize.at(axis);
        const auto constant = std::ranges::find(executable.constants, place, &Constant::place);
        if (constant == executable.constants.end() && !setUp)
            setUp.emplace(Invocation::Setting{executable, inputs, alone}, 0);
        size.at(axis) = truncated(setUp ? setUp->cells(place)->bits : constant->bits, 32);
    }
    return {executable, inputs, size};
}

Machine::Machine(const Executable& executable, Inputs inputs, RunOptions options)
    : executable_(executable), inputs_(std::move(inputs)), launch_(launchOf(executable, inputs_)),
      group_(groupRunOf(executable, inputs_, launch_, options)),
      toReceive_(group_ == nullptr ? std::span<const Cell>() : group_->received.at(launch_.chosen())),
      order_(options.tracksPlace && executable.whyNot.empty() ? std::make_unique<BlockOrder>(executable) : nullptr),
      invocation_({executable, inputs_, launch_, options.jitter,
                   group_ == nullptr ? nullptr : static_cast<Neighbours*>(this), order_.get()},
                  launch_.chosen(), std::move(options.observer)) {}

void Machine::step() {
    invocation_.step();
    if (hasRunDry_ && group_->shortfall.kind != Ending::Kind::Running)
        invocation_.end(group_->shortfall.kind, group_->shortfall.detail);
    else if (hasRunDry_)
        invocation_.end(Ending::Kind::Unsupported, "an invocation that runs otherwise than it did in its workgroup");
}

void Machine::exchange(const Invocation& invocation, std::uint64_t /*place*/, bool isWrite, Cell& cell) {
    if (!isWrite)
        cell = resultFor(invocation);
}

Cell Machine::resultFor(const Invocation& /*invocation*/) {
    hasRunDry_ = toReceive_.empty();
    if (hasRunDry_)
        return kUndefined;
    const Cell cell = toReceive_.front();
    toReceive_ = toReceive_.subspan(1);
    return cell;
}

bool Machine::peek(Address address, Index shape, Cell* cells) {
    const bool isHandle =
        address.object < executable_.objects.size() && executable_.objects[address.object].kind == Object::Kind::Image;
    return (isHandle || !invocation_.isInCommonMemory(address)) && invocation_.memory().peek(address, shape, cells);
}

Outputs Machine::outputs() {
    Outputs outputs = invocation_.memory().outputs();
    for (auto& [name, output] : outputs)
        output.unmodelled = std::max(output.unmodelled, invocation_.unmodelled());
    return outputs;
}

} // namespace passlens::stepper
