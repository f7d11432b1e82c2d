// The readings that follow the path that ran: the exact one, and PIX's.
#include "core/debugger/debugger_model.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

using Binding = Record::Binding;
using Role = Instruction::Role;

/// A record holds from when it runs until another takes its place.
class ExactModel : public DebuggerModel {
public:
    explicit ExactModel(const StageAnalysis& stage)
        : DebuggerModel(stage), held_(stage.variables.instances.size()),
          instancesOfFunction_(stage.snapshot.functions.size()) {
        for (Index instance = 0; instance < count(held_); ++instance)
            instancesOfFunction_[stage.variables.instances[instance].function].push_back(instance);
    }

    void observe(Index instruction, Machine& machine) override {
        const Instruction& ran = stage().snapshot.instructions[instruction];
        if (instruction == stage().snapshot.functions[ran.function].begin)
            for (const Index instance : instancesOfFunction_[ran.function])
                held_[instance].clear();
        if (ran.role == Role::Record)
            bind(ran.detail, stage().variables.ofRecord[ran.detail], machine);
    }

    void enterShader() override { heldByCallers_.push_back(held_); }

    void leaveShader() override {
        held_ = std::move(heldByCallers_.back());
        heldByCallers_.pop_back();
    }

    void read(Index instance, Index /*instruction*/, Machine& machine, std::vector<DisplayedValue>& shown) override {
        shown = heldBy(instance);
        // Memory is read when it is looked at. Its record may have been replaced for some of its scalars.
        for (std::size_t at = 0; at < shown.size(); ++at) {
            const Index record = shown[at].record;
            if (record == kNone || shown[at].kind != DisplayedValue::Kind::Absent)
                continue;
            scratch_.resize(shown.size());
            decoder().read(record, machine, scratch_);
            for (const Index position : decoder().positionsOf(record))
                shown[position] = shown[position].record == record ? scratch_[position] : shown[position];
        }
        for (DisplayedValue& each : shown)
            each.mark(machine.invocation().unmodelled());
    }

protected:
    void bind(Index record, Index instance, Machine& machine) {
        const Record& source = stage().snapshot.records[record];
        if (instance == kNone || (source.isWholeLifetime && source.binding == Binding::Nothing))
            return;
        if (source.binding == Binding::Memory)
            point(record, heldBy(instance));
        else
            decoder().read(record, machine, heldBy(instance));
    }

private:
    void point(Index record, std::vector<DisplayedValue>& held) {
        for (const Index at : decoder().positionsOf(record))
            held[at] = {DisplayedValue::Kind::Absent, {}, record};
    }

    std::vector<DisplayedValue>& heldBy(Index instance) {
        std::vector<DisplayedValue>& held = held_[instance];
        if (!held.empty())
            return held;
        const Instance& whose = stage().variables.instances[instance];
        held.assign(decoder().sizeOf(whose.variable), {DisplayedValue::Kind::OptimisedOut});
        for (const Index record : whose.records)
            for (const Index at : decoder().positionsOf(record))
                held[at].kind = stage().snapshot.records[record].binding == Binding::Nothing
                                    ? held[at].kind
                                    : DisplayedValue::Kind::Unset;
        for (const Index record : whose.records)
            if (const Record& source = stage().snapshot.records[record];
                source.isWholeLifetime && source.binding == Binding::Memory)
                point(record, held);
        return held;
    }

    std::vector<std::vector<DisplayedValue>> held_; // Absent, with a record, stands for that record's memory.
    std::vector<std::vector<std::vector<DisplayedValue>>> heldByCallers_;
    std::vector<std::vector<Index>> instancesOfFunction_;
    std::vector<DisplayedValue> scratch_;
};

/// What DXC's `dxil-dbg-value-to-dbg-declare` makes of a module, which is what PIX debugs: each variable gets memory,
/// and each record becomes a store that follows its value.
class PixModel : public ExactModel {
public:
    explicit PixModel(const StageAnalysis& stage) : ExactModel(stage) {
        // Each store goes ahead of those made before it.
        for (Index record = count(stage.snapshot.records) - 1; record >= 0; --record) {
            const Record& source = stage.snapshot.records[record];
            if (!source.isWholeLifetime && source.binding != Binding::Nothing)
                ownerOfVariable_[source.variable] = stage.variables.ofRecord[record];
            if (!source.isWholeLifetime && source.value >= 0 &&
                stage.snapshot.instructions[source.value].role != Role::Parameter)
                recordsOfValue_[source.value].push_back(record);
        }
    }

    void observe(Index instruction, Machine& machine) override {
        const Snapshot& snapshot = stage().snapshot;
        if (snapshot.instructions[instruction].role != Role::Record ||
            snapshot.records[snapshot.instructions[instruction].detail].isWholeLifetime)
            ExactModel::observe(instruction, machine);
        if (const auto records = recordsOfValue_.find(instruction); records != recordsOfValue_.end())
            for (const Index record : records->second)
                bind(record, ownerOfVariable_[snapshot.records[record].variable], machine);
    }

    std::vector<Index> recordsAt(Index instance, Index instruction) override {
        std::vector<Index> records = DebuggerModel::recordsAt(instance, instruction);
        if (!whyNotShown(instance, instruction, kNone).empty())
            std::ranges::fill(records, kNone);
        return records;
    }

    [[nodiscard]] std::string whyNotShown(Index instance, Index /*instruction*/, Index /*right*/) const override {
        const Instance& whose = stage().variables.instances[instance];
        const auto survives = [this](Index record) { return stage().snapshot.records[record].value >= 0; };
        if (!ownerOfVariable_.contains(whose.variable) || std::ranges::any_of(whose.records, [this](Index record) {
                return stage().snapshot.records[record].isWholeLifetime;
            }))
            return {};
        if (ownerOfVariable_.at(whose.variable) != instance)
            return "PIX's pass declares a variable in the first of its inlined copies alone";
        return std::ranges::any_of(whose.records, survives)
                   ? ""
                   : "it is only ever a constant, and PIX's pass stores no constants";
    }

    [[nodiscard]] std::string whyItDiffers(Index /*instruction*/, Index chosen, Index right) const override {
        if (stage().variables.ofRecord[chosen] != stage().variables.ofRecord[right])
            return "PIX's pass gives all inlined copies of a variable one place";
        return chosen < right && stage().snapshot.records[right].value < 0
                   ? "PIX's pass stores no constants, so the value before lingers"
                   : "PIX's pass stores a value where it is computed, and not where its record stands";
    }

private:
    std::unordered_map<Index, std::vector<Index>> recordsOfValue_;
    std::unordered_map<Index, Index> ownerOfVariable_;
};

/// A debugger that does not know the dialect has no line to stop at and no variable to show.
class UnreadDialectModel : public DebuggerModel {
public:
    using DebuggerModel::DebuggerModel;

    [[nodiscard]] Location locationOf(Index /*instruction*/) const override { return {}; }

    void read(Index instance, Index /*instruction*/, Machine& /*machine*/,
              std::vector<DisplayedValue>& shown) override {
        shown.assign(decoder().sizeOf(stage().variables.instances[instance].variable), {});
    }

    std::vector<Index> recordsAt(Index instance, Index instruction) override {
        std::vector<Index> records = DebuggerModel::recordsAt(instance, instruction);
        std::ranges::fill(records, kNone);
        return records;
    }
};

} // namespace

std::string_view nameOf(Debugger debugger) {
    return std::array{"exact", "renderdoc", "pix", "renderdoc-live"}.at(static_cast<std::size_t>(debugger));
}

Debugger debuggerNamed(std::string_view name) {
    const auto* const found = std::ranges::find_if(kDebuggers, [name](Debugger each) { return nameOf(each) == name; });
    return found == kDebuggers.end() ? Debugger::Exact : *found;
}

std::string_view titleOf(Debugger debugger) {
    return std::array{"the debug info", "RenderDoc", "PIX", "RenderDoc"}.at(static_cast<std::size_t>(debugger));
}

std::string_view describe(Debugger debugger) {
    return std::array{"a debugger that follows the debug info exactly", "a model of RenderDoc, October 2024 (369520d)",
                      "a model of PIX, by DXC 1.9.2607's passes", "the installed RenderDoc"}
        .at(static_cast<std::size_t>(debugger));
}

bool reads(Debugger debugger, const Snapshot& snapshot) {
    if (debugger == Debugger::RenderDocLive)
        return snapshot.isSpirv();
    return debugger != Debugger::Pix || snapshot.provenance.target == "dxil";
}

std::string whyUnread(Debugger debugger, const Snapshot& snapshot) {
    if (!reads(debugger, snapshot))
        return debugger == Debugger::Pix ? "PIX debugs DXIL, and this is SPIR-V"
                                         : "PassLens can use the installed RenderDoc for SPIR-V only";
    return debugger == Debugger::RenderDoc ? whyRenderDocIgnores(snapshot) : "";
}

std::vector<Index> DebuggerModel::recordsAt(Index instance, Index instruction) {
    const Instance& whose = stage_.variables.instances[instance];
    std::vector<Index> records(decoder_.sizeOf(whose.variable), kNone);
    for (const Slot& slot : whose.slots)
        for (std::int64_t at = slot.range.first; at < std::min<std::int64_t>(slot.range.end(), count(records)); ++at)
            if (const PieceState state = slot.at(instruction); state.kind != PieceState::Kind::NotYetSet)
                records[at] = state.record;
    return records;
}

std::unique_ptr<DebuggerModel> makeDebuggerModel(Debugger debugger, const StageAnalysis& stage) {
    if (!whyUnread(debugger, stage.snapshot).empty())
        return std::make_unique<UnreadDialectModel>(stage);
    if (debugger == Debugger::RenderDoc || debugger == Debugger::RenderDocLive)
        return makeRenderDocModel(stage);
    return debugger == Debugger::Pix ? std::make_unique<PixModel>(stage) : std::make_unique<ExactModel>(stage);
}

} // namespace passlens::stepper
