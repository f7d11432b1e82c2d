// The installed RenderDoc's reading, played back beside a run. The model of RenderDoc only suggests the reasons.
#include "core/debugger/debugger_model.h"
#include "core/debugger/recording.h"
#include "core/exec/shapes.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

using Kind = DisplayedValue::Kind;

/// The scalars that a path such as ".from[1]" selects. A component may be named either way.
std::optional<ScalarRange> rangeOf(const Types& types, Index type, std::string_view path) {
    ScalarRange range{0, scalarsOf(types, type)};
    while (!path.empty()) {
        const std::string_view step = takeStep(path);
        const std::int64_t parts = partCount(types, type);
        std::int64_t position = indexIn(step).value_or(0);
        while (!indexIn(step) && position < parts && partOf(types, type, position).suffix != step)
            ++position;
        if (position >= parts)
            return std::nullopt;
        const Part part = partOf(types, type, position);
        range = {range.first + part.range.first, part.range.size};
        type = part.type;
    }
    return range;
}

class RecordedModel : public DebuggerModel {
public:
    RecordedModel(const StageAnalysis& stage, const Recording& recording)
        : DebuggerModel(stage), recording_(recording), model_(makeRenderDocModel(stage, recording.version)) {}

    [[nodiscard]] Location locationOf(Index instruction) const override {
        const auto line = recording_.lines.find(instruction);
        Location location = model_->locationOf(instruction);
        if (line == recording_.lines.end() || line->second == 0)
            return {};
        if (location.at.file == kNone && location.scope != kNone)
            location.at.file = stage().snapshot.scopes[location.scope].declared.file;
        location.at.line = line->second;
        return location;
    }

    [[nodiscard]] bool showsCallers() const override { return false; }
    [[nodiscard]] bool stopsAtRecords() const override { return true; }

    void observe(Index instruction, Machine& machine) override { model_->observe(instruction, machine); }

    void read(Index instance, Index instruction, Machine& machine, std::vector<DisplayedValue>& shown) override {
        const Index variable = stage().variables.instances[instance].variable;
        shown = hasNamesake(variable, instruction)
                    ? std::vector<DisplayedValue>(decoder().sizeOf(variable), {Kind::Unreadable})
                    : readGlobal(variable, {}, machine);
        // Where the model shows the same, it knows which record that is.
        model_->read(instance, instruction, machine, modelled_);
        for (std::size_t at = 0; at < shown.size(); ++at) {
            const DisplayedValue& modelled = modelled_[at];
            if (shown[at].kind == modelled.kind &&
                (!modelled.hasValue() || nearlyEqual(shown[at].number, modelled.number)))
                std::tie(shown[at].record, shown[at].isGarbage, shown[at].whyUnheld) =
                    std::tie(modelled.record, modelled.isGarbage, modelled.whyUnheld);
        }
    }

    std::vector<DisplayedValue> readGlobal(Index variable, const Operand& /*address*/, Machine& machine) override {
        for (; next_ < recording_.changes.size() && recording_.changes[next_].time <= machine.time(); ++next_) {
            const Recording::Change& change = recording_.changes[next_];
            if (change.scalars)
                listed_[change.name] = &*change.scalars;
            else
                listed_.erase(change.name);
        }
        const Variable& whole = stage().snapshot.variables[variable];
        std::vector<DisplayedValue> shown(decoder().sizeOf(variable));
        // A part comes after its whole, and so wins.
        for (auto each = listed_.lower_bound(whole.name);
             machine.time() <= recording_.followsUntil && each != listed_.end() && each->first.starts_with(whole.name);
             ++each) {
            const std::string_view path = std::string_view(each->first).substr(whole.name.size());
            if (path.empty() || path.starts_with('.') || path.starts_with('['))
                if (const std::optional<ScalarRange> range = rangeOf(stage().snapshot.types, whole.type, path))
                    show(variable, *range, *each->second, shown);
        }
        return shown;
    }

    [[nodiscard]] std::string whyItDiffers(Index instruction, Index chosen, Index right) const override {
        return chosen == kNone ? recording_.title() + " departs from the model of RenderDoc here"
                               : model_->whyItDiffers(instruction, chosen, right);
    }

private:
    /// RenderDoc lists both under one name, in an order that differs between versions.
    [[nodiscard]] bool hasNamesake(Index variable, Index instruction) const {
        const Snapshot& snapshot = stage().snapshot;
        const Variable& own = snapshot.variables[variable];
        return std::ranges::any_of(snapshot.variables, [&](const Variable& other) {
            return &other != &own && other.name == own.name &&
                   snapshot.isWithin(snapshot.instructions[instruction].location.scope, other.scope);
        });
    }

    void show(Index variable, ScalarRange range, const std::vector<Number>& numbers,
              std::vector<DisplayedValue>& shown) {
        for (std::int64_t at = range.first; at < std::min<std::int64_t>(range.end(), count(shown)); ++at) {
            if (count(numbers) == range.size)
                shown[at] = decoder().asScalarOf(variable, static_cast<Index>(at), numbers[at - range.first]);
            else
                shown[at] = {numbers.empty() ? Kind::NotRun : Kind::Unreadable};
        }
    }

    const Recording& recording_;
    std::unique_ptr<DebuggerModel> model_;
    std::size_t next_ = 0;
    std::map<std::string, const std::vector<Number>*> listed_;
    std::vector<DisplayedValue> modelled_;
};

} // namespace

std::unique_ptr<DebuggerModel> makeRecordedModel(const StageAnalysis& stage, const Recording& recording) {
    return std::make_unique<RecordedModel>(stage, recording);
}

} // namespace passlens::stepper
