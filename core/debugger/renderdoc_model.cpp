// RenderDoc's reading, which goes by the order of the module and by scopes, and never by the path that ran.
#include "core/debugger/debugger_model.h"
#include "core/source/lines.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace passlens::stepper {
namespace {

using Role = Instruction::Role;

constexpr std::string_view kKnownDialect = "NonSemantic.Shader.DebugInfo.100";
constexpr std::string_view kPassesOver =
    "RenderDoc passes over about half of the records that stand ahead of their variable's scope";

/// The first operand of each instruction of this name in a stretch of SPIR-V assembly.
std::vector<std::string_view> operandsOfEach(std::string_view name, std::string_view assembly) {
    std::vector<std::string_view> operands;
    for (std::string_view line : splitLines(assembly)) {
        line = line.substr(0, line.find(';'));
        const std::size_t start = line.find(name);
        if (start == 0 || start == std::string_view::npos || !trimmed(line.substr(start - 1, 1)).empty())
            continue;
        const std::string_view rest = trimmed(line.substr(start + name.size()));
        operands.push_back(rest.substr(0, rest.find_first_of(" \t")));
    }
    return operands;
}

/// The scopes of the `DebugScope`s just ahead of each instruction. A snapshot has only what they resolve to, and
/// RenderDoc acts on each of them. One that no instruction is in is kNone.
std::multimap<Index, Index> scopeMarkersOf(const Snapshot& snapshot) {
    std::vector<std::pair<Index, std::string_view>> named;
    std::map<std::string_view, Index> scopes;
    for (Index index = 1; index < count(snapshot.instructions); ++index) {
        const TextSpan before = snapshot.instructions[index - 1].text;
        const Instruction& instruction = snapshot.instructions[index];
        const std::uint32_t start = std::min(before.offset + before.size, instruction.text.offset);
        const std::vector<std::string_view> names =
            operandsOfEach("DebugScope", snapshot.text({start, instruction.text.offset - start}));
        for (const std::string_view name : names)
            named.emplace_back(index, name);
        if (!names.empty() && instruction.location.scope != kNone)
            scopes.emplace(names.back(), instruction.location.scope);
    }
    std::multimap<Index, Index> markers;
    for (const auto& [index, name] : named)
        markers.emplace(index, scopes.contains(name) ? scopes[name] : kNone);
    return markers;
}

class RenderDocModel : public DebuggerModel {
public:
    explicit RenderDocModel(const StageAnalysis& stage)
        : DebuggerModel(stage, stage.snapshot.provenance.target == "spirv"), snapshot_(stage.snapshot),
          isSpirv_(snapshot_.provenance.target == "spirv") {
        const std::multimap<Index, Index> markers =
            isSpirv_ ? scopeMarkersOf(snapshot_) : std::multimap<Index, Index>{};
        auto marker = markers.begin();
        for (Index index = 0; index < count(snapshot_.instructions); ++index) {
            for (; marker != markers.end() && marker->first == index; ++marker)
                takeWaiting(marker->second);
            const Instruction& instruction = snapshot_.instructions[index];
            const Index variable =
                instruction.role == Role::Record ? snapshot_.records[instruction.detail].variable : kNone;
            if (variable != kNone &&
                !file(instruction.detail, isSpirv_ ? instruction.location.scope : snapshot_.variables[variable].scope))
                wait(instruction.detail);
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

    void read(Index instance, Index instruction, Machine& machine, std::vector<DisplayedValue>& shown) override {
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

    std::vector<Index> recordsAt(Index instance, Index instruction) override {
        choose(stage().variables.instances[instance].variable, instruction, scratch_);
        const auto records = scratch_ | std::views::transform(&DisplayedValue::record);
        return {records.begin(), records.end()};
    }

    [[nodiscard]] std::string whyNotShown(Index instance, Index instruction, Index right) const override {
        if (passedOver_.contains(right))
            return std::string(kPassesOver);
        if (!snapshot_.records[right].expression.empty())
            return "its record has an expression, and RenderDoc evaluates none";
        const auto above = [&](Index record) { return snapshot_.records[record].instruction < instruction; };
        return std::ranges::any_of(stage().variables.instances[instance].records, above)
                   ? "its records are in scopes that are not active here, and RenderDoc files a record under the scope "
                     "that it stands in"
                   : "its records stand further down the module, and RenderDoc counts only those above";
    }

    [[nodiscard]] std::string whyItDiffers(Index instruction, Index chosen, Index right) const override {
        const Index rightAt = snapshot_.records[right].instruction;
        if (chosen == right)
            return "RenderDoc reads a record's value anew at each stop, and evaluates no expression";
        if (passedOver_.contains(right))
            return std::string(kPassesOver);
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

    bool file(Index record, Index scope) {
        const Record& source = snapshot_.records[record];
        if (!snapshot_.isWithin(scope, snapshot_.variables[source.variable].scope))
            return false;
        // A record that has waited keeps its own place, but a scope's list is read only up to its first later record.
        Index& latest = latestInScope_[scope];
        latest = std::max(latest, source.instruction);
        mappings_[{source.variable, scope}].push_back({latest, record});
        return true;
    }

    /// It replaces the waiting records whose pieces are inside its own.
    void wait(Index record) {
        const Record& source = snapshot_.records[record];
        std::erase_if(waiting_, [&](Index earlier) {
            const Record& other = snapshot_.records[earlier];
            return other.variable == source.variable &&
                   std::ranges::mismatch(source.piece.path, other.piece.path).in1 == source.piece.path.end();
        });
        waiting_.push_back(record);
    }

    /// RenderDoc moves the last record into the place of each one that it takes, and goes on past that place.
    void takeWaiting(Index scope) {
        for (std::size_t at = 0; at < waiting_.size(); ++at) {
            if (!file(waiting_[at], scope))
                continue;
            if (at + 1 < waiting_.size() &&
                snapshot_.isWithin(scope, snapshot_.variables[snapshot_.records[waiting_.back()].variable].scope))
                passedOver_.insert(waiting_.back());
            waiting_[at] = waiting_.back();
            waiting_.pop_back();
        }
    }

    /// Sets the record of each scalar, and lists those records in `chosen_`.
    void choose(Index variable, Index instruction, std::vector<DisplayedValue>& shown) {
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
    std::map<Index, Index> latestInScope_;
    std::vector<Index> waiting_; // Records that stand outside their variable's scope.
    std::set<Index> passedOver_;
    std::vector<Index> chosen_;
    std::vector<DisplayedValue> scratch_;
};

} // namespace

std::string whyRenderDocIgnores(const Snapshot& snapshot) {
    if (snapshot.provenance.target != "spirv")
        return {};
    // Imports stand ahead of any string, and so of any source text that might look like one.
    const std::string_view imports =
        std::string_view(snapshot.module.listing).substr(0, snapshot.module.listing.find("= OpString"));
    for (std::string_view set : operandsOfEach("OpExtInstImport", imports)) {
        set = set.size() < 2 ? set : set.substr(1, set.size() - 2);
        if (set == "OpenCL.DebugInfo.100" || set == "DebugInfo")
            return concat("The modelled RenderDoc does not read ", set, ", and refuses to debug a module that has it");
        if (set.starts_with("NonSemantic.Shader.DebugInfo.") && set != kKnownDialect)
            return concat("The modelled RenderDoc reads only ", kKnownDialect, " and ignores this module's ", set,
                          ", so it shows none of the lines or variables that are described there");
    }
    return {};
}

std::unique_ptr<DebuggerModel> makeRenderDocModel(const StageAnalysis& stage) {
    return std::make_unique<RenderDocModel>(stage);
}

} // namespace passlens::stepper
