// RenderDoc's reading, which goes by the order of the module and by scopes, and never by the path that ran.
#include "core/debugger/debugger_model.h"
#include "core/debugger/value_lifetimes.h"
#include "core/source/lines.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

namespace passlens::stepper {
namespace {

using Role = Instruction::Role;

constexpr std::string_view kKnownDialect = "NonSemantic.Shader.DebugInfo.100";
/// The next one chooses among a variable's records anew.
constexpr std::string_view kLastOldVersion = "1.32";
constexpr const char* kForgets =
    "RenderDoc forgets a value after its last use and its scope's own last instruction, even in that scope's blocks";
constexpr const char* kLacksInputs =
    "RenderDoc looks for a local among its registers, and an input or a buffer is not there";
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
    RenderDocModel(const StageAnalysis& stage, bool isOld)
        : DebuggerModel(stage, stage.snapshot.provenance.target == "spirv"), snapshot_(stage.snapshot),
          isSpirv_(snapshot_.provenance.target == "spirv"), isOld_(isOld), lifetimes_(snapshot_) {
        std::map<Index, Index> endOfScope;
        const std::multimap<Index, Index> markers =
            isSpirv_ ? scopeMarkersOf(snapshot_) : std::multimap<Index, Index>{};
        auto marker = markers.begin();
        for (Index index = 0; index < count(snapshot_.instructions); ++index) {
            for (; marker != markers.end() && marker->first == index; ++marker) {
                takeWaiting(marker->second);
                endOfScope[marker->second] = index - 1;
            }
            const Instruction& instruction = snapshot_.instructions[index];
            endOfScope[instruction.location.scope] = index;
            const Index variable =
                instruction.role == Role::Record ? snapshot_.records[instruction.detail].variable : kNone;
            if (variable != kNone &&
                !file(instruction.detail, isSpirv_ ? instruction.location.scope : snapshot_.variables[variable].scope))
                wait(instruction.detail);
        }
        for (const auto& [place, mappings] : mappings_)
            for (const Mapping& mapping : mappings)
                lifetimes_.extend(snapshot_.records[mapping.record].value, endOfScope[place.second]);
    }

    void observe(Index instruction, Machine& /*machine*/) override { lifetimes_.observe(instruction); }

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
    [[nodiscard]] bool stopsAtRecords() const override { return isSpirv_; }

    void read(Index instance, Index instruction, Machine& machine, std::vector<DisplayedValue>& shown) override {
        choose(stage().variables.instances[instance].variable, instruction, shown);
        scratch_.resize(shown.size());
        for (const Index record : chosen_) {
            decoder().read(record, machine, scratch_);
            if (isSpirv_ && snapshot_.records[record].binding == Record::Binding::Nothing)
                decoder().fillWithGarbage(record, scratch_);
            if (const char* const reason = isSpirv_ ? whyUnheld(snapshot_.records[record], machine) : nullptr)
                std::ranges::fill(
                    scratch_,
                    DisplayedValue{.kind = DisplayedValue::Kind::NotRun, .record = record, .whyUnheld = reason});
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
        if (isOld_ && snapshot_.records[chosen].piece != snapshot_.records[right].piece)
            return "this version of RenderDoc passes over the record of a piece where one of a larger piece is in "
                   "scope";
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
        Index place = 0; ///< Among those of its scope, whatever their variables.
    };

    [[nodiscard]] const char* whyUnheld(const Record& record, const Machine& machine) const {
        if (record.value >= 0 || record.binding != Record::Binding::Memory)
            return lifetimes_.isForgotten(record.value) ? kForgets : nullptr;
        const std::vector<Object>& objects = machine.executable().objects;
        const std::uint32_t object =
            Address::of(machine.cells(machine.executable().results[record.instruction].first)->bits).object;
        return object < objects.size() &&
                       (objects[object].kind == Object::Kind::Input || objects[object].kind == Object::Kind::Buffer)
                   ? kLacksInputs
                   : nullptr;
    }

    bool file(Index record, Index scope) {
        const Record& source = snapshot_.records[record];
        if (!snapshot_.isWithin(scope, snapshot_.variables[source.variable].scope))
            return false;
        // A record that has waited keeps its own place, but a scope's list is read only up to its first later record.
        Index& latest = latestInScope_[scope];
        latest = std::max(latest, source.instruction);
        mappings_[{source.variable, scope}].push_back({latest, record, filedInScope_[scope]++});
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

    /// The old versions go outwards, and drop a record that one already taken covers. They also drop one that a later
    /// record of its own or an outer scope covers, if that stands further down its scope's list. They keep indexes in
    /// reverse, so one path covers another that ends with it.
    [[nodiscard]] std::vector<Index> takenByOldVersions(Index variable, Index instruction) const {
        std::vector<Mapping> inScope;
        std::vector<std::size_t> startOfScope; // For each of those.
        for (Index scope = snapshot_.instructions[instruction].location.scope; scope != kNone;
             scope = snapshot_.scopes[scope].parent) {
            if (const auto filed = mappings_.find({variable, scope}); filed != mappings_.end()) {
                const std::size_t start = inScope.size();
                inScope.insert(inScope.end(), filed->second.begin(),
                               std::ranges::upper_bound(filed->second, instruction, {}, &Mapping::after));
                startOfScope.resize(inScope.size(), start);
            }
        }
        const auto pathOf = [this](Index record) { return std::views::reverse(snapshot_.records[record].piece.path); };
        const auto covers = [&](Index one, Index other) {
            return pathOf(one).size() <= pathOf(other).size() &&
                   std::ranges::equal(pathOf(one), pathOf(other) | std::views::take(pathOf(one).size()));
        };
        std::vector<Index> taken;
        for (std::size_t at = 0; at < inScope.size(); ++at) {
            const Mapping& own = inScope[at];
            const auto replaces = [&](const Mapping& later) {
                return later.place > own.place && later.record > own.record && covers(later.record, own.record);
            };
            if (std::ranges::none_of(std::span(inScope).subspan(startOfScope[at]), replaces) &&
                std::ranges::none_of(taken, [&](Index earlier) { return covers(earlier, own.record); }))
                taken.push_back(own.record);
        }
        std::ranges::stable_sort(taken, std::greater(), [&](Index record) { return pathOf(record).size(); });
        return taken;
    }

    /// Sets the record of each scalar, and lists those records in `chosen_`.
    void choose(Index variable, Index instruction, std::vector<DisplayedValue>& shown) {
        shown.assign(decoder().sizeOf(variable), {});
        chosen_.clear();
        std::size_t open = shown.size();
        const auto take = [&](Index record) {
            const std::size_t before = open;
            for (const Index position : decoder().positionsOf(record))
                if (shown[position].record == kNone) {
                    shown[position].record = record;
                    --open;
                }
            if (open != before)
                chosen_.push_back(record);
        };
        if (isOld_) {
            std::ranges::for_each(takenByOldVersions(variable, instruction), take);
            return;
        }
        for (Index scope = snapshot_.instructions[instruction].location.scope; scope != kNone && open > 0;
             scope = snapshot_.scopes[scope].parent) {
            const auto filed = mappings_.find({variable, scope});
            if (filed == mappings_.end())
                continue;
            for (auto at = std::ranges::upper_bound(filed->second, instruction, {}, &Mapping::after);
                 at != filed->second.begin() && open > 0;)
                take((--at)->record);
        }
    }

    const Snapshot& snapshot_;
    bool isSpirv_;
    bool isOld_;
    ValueLifetimes lifetimes_;
    std::map<std::pair<Index, Index>, std::vector<Mapping>> mappings_; // By variable and scope.
    std::map<Index, Index> latestInScope_;
    std::map<Index, Index> filedInScope_;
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
                          ", so it shows none of the lines or variables that are described there; convert it with "
                          "--debug-info nonsemantic");
    }
    return {};
}

std::unique_ptr<DebuggerModel> makeRenderDocModel(const StageAnalysis& stage, std::string_view version) {
    return std::make_unique<RenderDocModel>(stage,
                                            version.size() == kLastOldVersion.size() && version <= kLastOldVersion);
}

} // namespace passlens::stepper
