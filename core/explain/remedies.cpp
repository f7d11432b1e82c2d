// The search for passes to leave out is greedy. The pass that loses the variable goes, the pipeline is run again, and
// so on until the variable is kept; then each pass is put back if the variable stays with it.
#include "core/explain/remedies.h"

#include "core/driver/driver.h"
#include "core/driver/pipeline.h"
#include "core/explain/commands.h"
#include "core/explain/verdicts.h"

#include <algorithm>

namespace passlens::explain {
namespace {

constexpr std::size_t kMostPassesLeftOut = 4;

Index instructionsOf(const Snapshot& snapshot) {
    const std::vector<bool> reachable = reachableFunctions(snapshot);
    return static_cast<Index>(std::ranges::count_if(snapshot.instructions, [&](const Instruction& each) {
        return reachable[each.function] && (each.isExecutable() || each.role == Instruction::Role::Phi);
    }));
}

bool isRejected(const Snapshot& snapshot) {
    return std::ranges::any_of(snapshot.defects, [](const Defect& defect) {
        return defect.kind == Defect::Kind::Invalid || defect.kind == Defect::Kind::NeedsLaxerRules;
    });
}

class RemedyFinder {
public:
    RemedyFinder(const Inspection& inspection, const Subject& subject, const Request& request,
                 const std::stop_token& stop)
        : inspection_(inspection), info_(inspection.trace.info), last_(inspection.analyses.back()->snapshot),
          subject_(subject), request_(request), stop_(stop) {}

    std::optional<Remedy> repair(const Request& asked) {
        Request request = request_;
        if (std::exchange(request.conversion.repair, true) || info_.isSaved)
            return std::nullopt;
        const InspectionResult result = inspect(request, stop_, {}, inspection_.checkpoint.get());
        const auto* const repaired = std::get_if<Inspection>(&result);
        if (repaired == nullptr || !repaired->trace.generated || !shows(*repaired, request))
            return std::nullopt;
        request = asked;
        request.conversion.repair = true;
        return Remedy{Remedy::Kind::Repair, "repair the debug info", repairCommand(asked, repaired->trace), 0, request};
    }

    std::optional<Remedy> leaveOutPasses() {
        if (!info_.optimiser.ran() || info_.target == "dxil")
            return std::nullopt;
        Request request = request_;
        const std::size_t given = request.without.size();
        for (std::optional<Inspection> trial = inspection_; trial && !keeps(*trial);) {
            const std::string pass = passThatLoses(*trial);
            if (pass.empty() || request.without.size() == given + kMostPassesLeftOut ||
                std::ranges::count(request.without, pass) > 0)
                return std::nullopt;
            request.without.push_back(pass);
            trial = run(request, Pipeline::Mode::EveryStage, false);
            if (trial)
                passes_ = passesOf(trial->trace);
        }
        for (std::size_t at = request.without.size(); at-- > given + 1;) {
            Request fewer = request;
            fewer.without.erase(fewer.without.begin() + static_cast<std::ptrdiff_t>(at) - 1);
            if (const std::optional<Inspection> trial = run(fewer, Pipeline::Mode::EveryStage, false);
                trial && keeps(*trial))
                std::tie(request, passes_) = std::pair(fewer, passesOf(trial->trace));
        }
        if (request.without.size() == given)
            return std::nullopt;
        return confirm(
            Remedy::Kind::Without,
            "leave out " +
                join({request.without.begin() + static_cast<std::ptrdiff_t>(given), request.without.end()}, " and "),
            request);
    }

    /// The mildest that works.
    std::optional<Remedy> changeFlags() {
        std::vector<std::pair<std::string, Request>> choices;
        const auto add = [&](const std::string& summary, const std::vector<std::string>& flags,
                             const std::string& passes) {
            Request& request = choices.emplace_back(summary, request_).second;
            request.compilerArguments.insert(request.compilerArguments.end(), flags.begin(), flags.end());
            request.passes = passes;
            request.without.clear();
        };
        if (info_.compiler.ran() && info_.target == "dxil") {
            for (const std::vector<std::string>& flags :
                 {std::vector<std::string>{"-opt-disable", "gvn"}, {"-O1"}, {"-Od"}})
                add("compile with " + join(flags, " "), flags, request_.passes);
        } else if (info_.compiler.ran()) {
            if (last_.provenance.producer != "Slang") // Its output is legal as it is.
                add(info_.optimiser.name == "DXC" ? "compile with -O0" : "only legalise", {}, "legalize");
            add("run no passes", {}, "none");
        }
        for (const auto& [summary, request] : choices) {
            passes_ = {request.passes == "legalize" ? "--legalize-hlsl" : ""};
            std::erase(passes_, "");
            if (std::optional<Remedy> remedy = confirm(Remedy::Kind::Flags, summary, request))
                return remedy;
        }
        return std::nullopt;
    }

private:
    static std::vector<std::string> passesOf(const Trace& trace) {
        std::vector<std::string> passes;
        for (const Stage& stage : trace.stages)
            if (stage.kind == Stage::Kind::Pass)
                passes.push_back(stage.pass);
        return passes;
    }

    /// Without the checks.
    [[nodiscard]] std::optional<Inspection> run(Request request, Pipeline::Mode mode, bool validates) const {
        request.conversion = {};
        Inspection stages;
        const std::optional<RunInfo> info = runUnchecked(
            request, mode, stop_, [&stages](Stage stage) { addUnchecked(stages, std::move(stage)); }, validates);
        stages.trace.info = info.value_or(RunInfo{});
        return info ? std::optional(std::move(stages)) : std::nullopt;
    }

    /// A copy that has no code left on the line is not missed while another has.
    static bool areWhole(const std::vector<Standing>& standings) {
        return std::ranges::any_of(standings, &Standing::isWhole) &&
               std::ranges::all_of(standings, [](const Standing& each) { return each.isWhole() || each.stops == 0; });
    }

    [[nodiscard]] bool keeps(const Inspection& stages) const {
        return areWhole(standingsAt(*stages.analyses.back(), subject_, stepper::Debugger::Exact));
    }

    /// In the debugger that was asked about, and with no wrong value.
    [[nodiscard]] bool shows(const Inspection& stages, const Request& request) const {
        std::vector<std::string> ignored;
        return areWhole(standingsAt(*stages.analyses.back(), subject_, subject_.question.debugger)) &&
               std::ranges::count(verdictsOn(stages, subject_, request, ignored, stop_), State::Wrong,
                                  &Verdict::state) == 0;
    }

    [[nodiscard]] std::string passThatLoses(const Inspection& stages) const {
        const std::vector<Standing> standings =
            standingsAt(*stages.analyses.back(), subject_, stepper::Debugger::Exact);
        const auto lacking = std::ranges::min_element(
            standings, {}, [](const Standing& each) { return std::pair(each.isWhole(), each.stops == 0); });
        const Stage& stage =
            stages.trace
                .stages[stageThatLost(stages.analyses, subject_, static_cast<Index>(lacking - standings.begin()))];
        return stage.kind == Stage::Kind::Pass && stage.work == Stage::Work::External ? stage.pass : "";
    }

    [[nodiscard]] std::optional<Remedy> confirm(Remedy::Kind kind, const std::string& summary,
                                                const Request& request) const {
        const std::optional<Inspection> result = run(request, Pipeline::Mode::ResultOnly, true);
        if (!result)
            return std::nullopt;
        const Snapshot& made = result->analyses.back()->snapshot;
        // The first compile's stages say what is right.
        Inspection both = inspection_;
        addUnchecked(both, {.snapshot = result->analyses.back()->shared});
        if ((isRejected(made) && !isRejected(last_)) || !shows(both, request))
            return std::nullopt;
        return Remedy{kind, summary, stockCommand(request, result->trace, passes_),
                      instructionsOf(made) - instructionsOf(last_), request};
    }

    const Inspection& inspection_;
    const RunInfo& info_;
    const Snapshot& last_;
    const Subject& subject_;
    const Request& request_;
    const std::stop_token& stop_;
    std::vector<std::string> passes_; // Of the trial at hand.
};

} // namespace

std::vector<Remedy> findRemedies(const Inspection& inspection, const Subject& subject, const Request& request,
                                 const Request& asked, const std::stop_token& stop) {
    RemedyFinder finder(inspection, subject, request, stop);
    if (std::optional<Remedy> repair = finder.repair(asked))
        return {std::move(*repair)};
    std::vector<Remedy> remedies;
    const RunInfo& info = inspection.trace.info;
    if (info.isSaved || info.kind == RunInfo::InputKind::Log)
        return remedies;
    for (const std::optional<Remedy>& remedy : {finder.leaveOutPasses(), finder.changeFlags()})
        if (remedy)
            remedies.push_back(*remedy);
    std::ranges::stable_sort(remedies, {}, &Remedy::extraInstructions);
    return remedies;
}

} // namespace passlens::explain
