// RenderDoc's reading, which goes by the order of the module and by scopes, and never by the path that ran.
#include "core/stepper/eyes.h"

#include <algorithm>
#include <ranges>

namespace passlens::stepper {
namespace {

using Role = Instruction::Role;

class RenderDocEyes : public Eyes {
public:
    explicit RenderDocEyes(const StageAnalysis& stage)
        : Eyes(stage, stage.snapshot.provenance.target == "spirv"), snapshot_(stage.snapshot),
          isSpirv_(snapshot_.provenance.target == "spirv") {
        std::vector<Index> waiting;
        Index active = kNone;
        for (Index index = 0; index < count(snapshot_.instructions); ++index) {
            const Instruction& instruction = snapshot_.instructions[index];
            const bool scopeChanges = std::exchange(active, instruction.location.scope) != instruction.location.scope;
            if (scopeChanges && active != kNone)
                std::erase_if(waiting, [&](Index record) { return file(record, active, index - 1); });
            const Index variable =
                instruction.role == Role::Record ? snapshot_.records[instruction.detail].variable : kNone;
            if (variable != kNone &&
                !file(instruction.detail, isSpirv_ ? active : snapshot_.variables[variable].scope, index))
                waiting.push_back(instruction.detail);
        }
    }

    [[nodiscard]] Location locationOf(Index instruction) const override {
        Location location = snapshot_.instructions[instruction].location;
        if (!isSpirv_ || snapshot_.debugLevel != DebugLevel::Full)
            return location;
        if (location.scope == kNone)
            return {};
        // A line outlasts its block. Within a block, the lack of one was stated.
        const Index block = snapshot_.instructions[instruction].block;
        for (Index earlier = instruction - 1; !location.lineStated && earlier >= 0; --earlier)
            if (const Instruction& other = snapshot_.instructions[earlier]; other.location.lineStated)
                return {other.block == block ? Position{} : other.location.at, 0, 0, location.scope, location.site};
        return location;
    }

    [[nodiscard]] bool showsCallers() const override { return false; }

    void read(Index instance, Index instruction, Machine& machine, std::vector<Shown>& shown) override {
        choose(stage().variables.instances[instance].variable, instruction, shown);
        scratch_.resize(shown.size());
        for (const Index record : chosen_) {
            decoder().read(record, machine, scratch_);
            if (isSpirv_ && snapshot_.records[record].binding == Record::Binding::Nothing)
                decoder().fillWithGarbage(record, scratch_);
            for (const Index at : decoder().positionsOf(record))
                shown[at] = shown[at].record == record ? scratch_[at] : shown[at];
        }
    }

    std::string whyNotShown(Index instance, Index instruction) override {
        const Instance& whose = stage().variables.instances[instance];
        choose(whose.variable, instruction, scratch_);
        if (std::ranges::any_of(chosen_, [this](Index record) {
                return snapshot_.records[record].binding != Record::Binding::Nothing;
            }))
            return {};
        if (!chosen_.empty())
            return concat("the last record above it says that it is optimised out",
                          isSpirv_ ? ", which RenderDoc shows as 0xCC bytes" : "");
        if (std::string reason = Eyes::whyNotShown(instance, instruction); !reason.empty())
            return reason;
        const auto above = [&](Index record) { return snapshot_.records[record].instruction < instruction; };
        return std::ranges::any_of(whose.records, above)
                   ? "its records are in scopes that are not active here, and RenderDoc files a record under the scope "
                     "that it stands in"
                   : "its records stand further down the module, and RenderDoc counts only those above";
    }

    [[nodiscard]] std::string whyItDiffers(Index instruction, Index chosen, Index right) const override {
        const Index rightAt = snapshot_.records[right].instruction;
        if (chosen == right)
            return "RenderDoc reads a record's value anew at each stop, and evaluates no expression";
        if (stage().variables.ofRecord[chosen] != stage().variables.ofRecord[right])
            return "RenderDoc keeps one list of records for all inlined copies, so it shows another call's value";
        if (rightAt > instruction)
            return "RenderDoc counts only the records above an instruction, so one late in a loop does not apply at "
                   "its top";
        if (isSpirv_ && !snapshot_.isWithin(snapshot_.instructions[instruction].location.scope,
                                            snapshot_.instructions[rightAt].location.scope))
            return "RenderDoc files a record under the block that it stands in, so the old value is back once that "
                   "block ends";
        return snapshot_.records[chosen].instruction > rightAt
                   ? "RenderDoc takes the last record above an instruction, and not the last that ran"
                   : "RenderDoc lets a record in an inner block beat a later one in an outer block";
    }

private:
    struct Mapping {
        Index after = 0; ///< An instruction.
        Index record = kNone;
    };

    bool file(Index record, Index scope, Index after) {
        const Index variable = snapshot_.records[record].variable;
        const bool fits = snapshot_.isWithin(scope, snapshot_.variables[variable].scope);
        if (fits)
            mappings_[{variable, scope}].push_back({after, record});
        return fits;
    }

    /// Sets the record of each scalar, and lists those records in `chosen_`.
    void choose(Index variable, Index instruction, std::vector<Shown>& shown) {
        shown.assign(decoder().sizeOf(variable), {});
        chosen_.clear();
        std::size_t open = shown.size();
        for (Index scope = snapshot_.instructions[instruction].location.scope; scope != kNone && open > 0;
             scope = snapshot_.scopes[scope].parent) {
            const auto filed = mappings_.find({variable, scope});
            if (filed == mappings_.end())
                continue;
            for (auto at = std::ranges::lower_bound(filed->second, instruction, {}, &Mapping::after);
                 at != filed->second.begin() && open > 0;) {
                const Index record = (--at)->record;
                const std::size_t before = open;
                for (const Index position : decoder().positionsOf(record))
                    if (shown[position].record == kNone) {
                        shown[position].record = record;
                        --open;
                    }
                if (open != before)
                    chosen_.push_back(record);
            }
        }
    }

    const Snapshot& snapshot_;
    bool isSpirv_;
    std::map<std::pair<Index, Index>, std::vector<Mapping>> mappings_; // By variable and scope.
    std::vector<Index> chosen_;
    std::vector<Shown> scratch_;
};

} // namespace

std::unique_ptr<Eyes> makeRenderDocEyes(const StageAnalysis& stage) {
    return std::make_unique<RenderDocEyes>(stage);
}

} // namespace passlens::stepper
