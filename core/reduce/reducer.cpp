// Delta debugging. The input becomes a case: one file, and the options that compile it. Each trial changes the case a
// little and inspects it, and the change is kept if the finding's substance is still there and the shader is no more
// likely to be endless. The list of passes is shortened first, since that makes every later trial quicker; then the
// text, by each kind of cut in turn until none helps. An anonymous case is preprocessed before all that, and renamed
// after it.
#include "core/reduce/reducer.h"

#include "core/driver/driver.h"
#include "core/driver/pipeline.h"
#include "core/frontends/toolchain.h"
#include "core/reduce/case_values.h"
#include "core/reduce/substance.h"
#include "core/reduce/termination.h"
#include "core/source/lines.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"
#include "core/worker/worker.h"

#include <algorithm>
#include <filesystem>

namespace passlens::repro {
namespace {

std::string linesOf(const std::vector<std::string>& words) {
    return words.empty() ? "" : join(words, "\n") + '\n';
}

std::vector<std::string> wordsOf(const std::string& lines) {
    std::vector<std::string> words;
    for (const std::string_view line : splitLines(lines))
        if (!line.empty())
            words.emplace_back(line);
    return words;
}

std::string sizeOf(const Progress& size) {
    return concat(counted(size.lines, "line"), " and ", counted(size.passes, "pass", "passes"));
}

/// LLVM wants each pass inside an adaptor for what it runs on.
std::string spellingOf(const Stage& stage, bool isSpirv) {
    const std::string name = concat(' ', stage.pass, ' ');
    if (isSpirv)
        return stage.pass;
    if (contains(" inline function-attrs argpromotion ", name))
        return concat("cgscc(", stage.pass, ')');
    if (contains(" licm indvars loop-rotate loop-deletion loop-idiom loop-instsimplify loop-simplifycfg "
                 "loop-unroll-full simple-loop-unswitch ",
                 name))
        return concat(stage.pass == "licm" ? "function(loop-mssa(" : "function(loop(", stage.pass, "))");
    return stage.subject.empty() ? stage.pass : concat("function(", stage.pass, ')');
}

/// What the compiler made, as far as no name of the user's can change it.
std::multiset<std::string_view> codeOf(const Inspection& inspection) {
    const Snapshot& first = *inspection.trace.stages.front().snapshot;
    std::multiset<std::string_view> opcodes;
    for (const Instruction& instruction : first.instructions)
        if (instruction.role == Instruction::Role::Code)
            opcodes.insert(first.opcodes[instruction.opcode]);
    return opcodes;
}

class Reducer {
public:
    Reducer(const ReduceOptions& options, const std::stop_token& stop,
            const std::function<void(const Progress&)>& listener)
        : options_(options), stop_(stop), listener_(listener),
          deadline_(std::chrono::steady_clock::now() + options.budget) {}

    Reduction run(Request request) {
        request.conversion = {};
        tell("looking for the finding");
        InspectionResult result = inspectFully(request, stop_);
        if (const auto* failure = std::get_if<Failure>(&result))
            throw UserError(failure->error);
        const Inspection& whole = std::get<Inspection>(result);
        substance_ = Substance(whole, chosenFinding(whole.trace));
        endlessness_ = endlessnessOf(whole, request.limits);
        const Trace original = whole.trace;
        values_ = CaseValues(request, whole, substance_.finding(), stop_);
        result = {};
        std::vector<Case> starts = startingCases(request, original);
        // With seeded inputs first, since the user's data is best left out.
        for (std::size_t at = 0, seeded = starts.size(); at < seeded && !values_.lines().empty() && !options_.anonymize;
             ++at) {
            Case withValues = starts[at];
            withValues.values = values_.lines();
            starts.push_back(std::move(withValues));
        }
        best_ = starts.front();
        reduction_.first = {{}, 0, lineCount(), original.stages.back().number};
        tell("shortening the list of passes");
        if (std::ranges::none_of(starts, [&](const Case& start) { return startFrom(start, original); }))
            throw UserError(
                original.info.input,
                concat("its finding of ", options_.check, " does not show again from a copy of it",
                       lastError_ ? concat(" (", lastError_->message, ')') : "",
                       options_.anonymize && !values_.lines().empty()
                           ? "; it may need the values that were given or captured, and an anonymous bundle keeps none"
                           : "",
                       original.info.kind == RunInfo::InputKind::Log || original.info.isSaved
                           ? "; name the optimiser that caused it with --spirv-opt"
                           : ""));
        shrink(passList_, lineCuts, passListTest());
        shrinkValues(false);
        shrinkText();
        shrinkValues(true); // Whatever the budget, the user's data is not sent for nothing.
        if (options_.anonymize)
            anonymize(request, original, starts);
        reduction_.smallest = best_;
        reduction_.values = values_.inputsWith(best_.values);
        reduction_.last = progress_;
        return std::move(reduction_);
    }

private:
    [[nodiscard]] Index lineCount() const { return static_cast<Index>(std::ranges::count(best_.text, '\n')); }

    void tell(const std::string& activity) {
        progress_.activity = activity.empty() ? progress_.activity : activity;
        progress_.lines = lineCount();
        listener_(progress_);
    }

    [[nodiscard]] InspectionResult inspectFully(Request request, const std::stop_token& stop) const {
        request.checking.depth = depthFor(options_.check);
        return inspect(request, stop);
    }

    [[nodiscard]] const Finding& chosenFinding(const Trace& trace) const {
        std::set<std::string> others;
        for (const FindingGroup& group : trace.groups) {
            for (const Index index : group.findings) {
                const Finding& finding = trace.findings[index];
                if (finding.check == options_.check && (options_.pass.empty() || finding.pass == options_.pass) &&
                    (options_.variable.empty() || finding.variable == options_.variable))
                    return finding;
                others.insert(finding.check);
            }
        }
        if (!trace.complete)
            throw UserError(trace.info.input,
                            "the run ended before a finding was seen, so there is nothing to cut down");
        throw UserError(trace.info.input,
                        concat("it has no such finding of ", options_.check, "; it has ",
                               others.empty() ? "none at all" : join({others.begin(), others.end()}, ", ")));
    }

    /// The input in the forms to try: source where there is any, and otherwise stage 0 as text.
    [[nodiscard]] std::vector<Case> startingCases(const Request& request, const Trace& trace) const {
        const RunInfo& info = trace.info;
        const Snapshot& first = *trace.stages.front().snapshot;
        Case module{{.passes = info.passes, .without = request.without, .limits = request.limits},
                    first.module.listing + '\n'};
        module.request.renderDoc = request.renderDoc;
        module.request.checking.asksRenderDoc = request.checking.asksRenderDoc;
        module.request.spirvOpt =
            fileName(request.spirvOpt) == request.spirvOpt ? request.spirvOpt : absolutePath(request.spirvOpt);
        module.request.input = first.isSpirv() ? "input.spvasm" : "input.ll";
        if (module.isSpirv() && !module.text.starts_with("; SPIR-V"))
            module.text.insert(0, concat("; SPIR-V\n; Version: 1.", static_cast<int>(first.module.binary.at(5)), '\n'));
        if (!info.compiler.ran() || info.isSaved)
            return {module};

        GeneratedFile generated = expandSource(request, options_.anonymize ? ExpandSource::Form::Preprocessed
                                                                           : ExpandSource::Form::Flattened);
        Case source{module.request, std::move(generated.content)};
        source.request.input = "shader." + generated.extension;
        source.request.entry = info.entry;
        source.request.profile = info.profile;
        source.request.target = info.target;
        useCompiler(info.compiler, source.request);
        source.request.compilerArguments = info.compilerArguments;
        source.request.targetEnvironment =
            info.targetEnvironment.empty() && info.compiler.name == "DXC" ? "vulkan1.0" : info.targetEnvironment;
        // Modules of Slang may not go into one file.
        if (!options_.anonymize && info.compiler.name == kSlang)
            return {source, module};
        if (!options_.anonymize)
            return {source, {source.request, expandSource(request, ExpandSource::Form::Packed).content, true}};
        // A finding may depend on a #line, or on a macro, which is left only in the module's embedded text.
        return {{source.request, withoutLineDirectives(source.text)}, source, module};
    }

    InspectionResult inspectCase(const Case& candidate, const ScratchFolder& folder, const std::stop_token& stop) {
        Request request = candidate.request;
        request.workingFolder = folder.path();
        request.checking.values = std::make_shared<const stepper::Inputs>(values_.inputsWith(candidate.values));
        // An include of an earlier trial's must not stand in for one that this has lost.
        for (const auto& stale : std::filesystem::directory_iterator(folder.path()))
            std::filesystem::remove(stale);
        for (const auto& [name, text] : candidate.files())
            writeScratchFile(concat(request.workingFolder, '/', name), text);
        ++progress_.trials;
        return inspectFully(request, stop);
    }

    [[nodiscard]] Index findingIn(const Inspection& inspection) const {
        return substance_.findIn(inspection, [this](std::string_view name) { return anonymizer_.originalOf(name); });
    }

    void keep(Case candidate, Inspection inspection, Index finding) {
        best_ = std::move(candidate);
        inspection.trace.openingFinding = finding;
        progress_.passes = inspection.trace.stages.back().number;
        reduction_.inspection = std::move(inspection);
    }

    /// If it has the finding, it becomes the best case. What must be done is not cut short.
    Verdict tryCase(Case candidate, bool mustBeDone = false) {
        if (!mustBeDone && (stop_.stop_requested() || std::chrono::steady_clock::now() > deadline_)) {
            reduction_.wasStopped = true;
            return Verdict::Stop;
        }
        // Each round of cuts offers many of the last round's again.
        const Hash trial = hashOf(candidate.text, candidate.values, candidate.request.passes, candidate.request.entry,
                                  join(candidate.request.compilerArguments, "\n"));
        if (!mustBeDone && lost_.contains(trial))
            return Verdict::Loses;
        InspectionResult result = inspectCase(candidate, folder_, mustBeDone ? std::stop_token() : stop_);
        auto* inspection = std::get_if<Inspection>(&result);
        lastError_ = inspection == nullptr ? std::optional(std::get<Failure>(result).error) : std::nullopt;
        const Index finding = inspection == nullptr ? kNone : findingIn(*inspection);
        // What must be done changes names and options, and never the code.
        const Endlessness endlessness = finding == kNone || mustBeDone || candidate.text == best_.text
                                            ? endlessness_
                                            : endlessnessOf(*inspection, candidate.request.limits);
        const bool keeps = finding != kNone && !endlessness.exceeds(endlessness_);
        if (keeps) {
            keep(std::move(candidate), std::move(*inspection), finding);
            endlessness_ = endlessness;
        } else {
            lost_.insert(trial);
        }
        tell({});
        return keeps ? Verdict::Keeps : Verdict::Loses;
    }

    InterestingnessTest interestingnessOf(const std::function<void(Case&, const std::string&)>& put,
                                          bool mustBeDone = false) {
        return [this, put, mustBeDone](const std::string& text) {
            Case candidate = best_;
            put(candidate, text);
            return tryCase(std::move(candidate), mustBeDone);
        };
    }
    InterestingnessTest textTest() {
        return interestingnessOf([](Case& candidate, const std::string& text) { candidate.text = text; });
    }
    InterestingnessTest passListTest(bool mustBeDone = false) {
        return interestingnessOf(
            [](Case& candidate, const std::string& lines) {
                candidate.request.passes = lines.empty() ? "none" : join(wordsOf(lines), ",");
                candidate.request.without.clear();
            },
            mustBeDone);
    }

    /// Whether the pipeline starts at all, whatever it finds.
    bool canRun(std::span<const std::string> passes) {
        Case probe = best_;
        probe.request.without.clear();
        probe.request.passes = passes.empty() ? "none" : join({passes.begin(), passes.end()}, ",");
        return std::holds_alternative<Inspection>(inspectCase(probe, folder_, {}));
    }

    /// An optimiser may print the name of a pass that it has no flag for.
    void findRefused(std::span<const std::string> passes, std::set<std::string>& refused) {
        if (passes.empty() || canRun(passes))
            return;
        if (passes.size() == 1) {
            refused.insert(passes.front());
            return;
        }
        findRefused(passes.first(passes.size() / 2), refused);
        findRefused(passes.subspan(passes.size() / 2), refused);
    }

    bool tryPasses(std::vector<std::string> names) {
        bool keeps = passListTest(true)(linesOf(names)) == Verdict::Keeps;
        if (!keeps && lastError_ && canRun({})) {
            const std::set<std::string> distinct(names.begin(), names.end());
            std::set<std::string> refused;
            findRefused(std::vector(distinct.begin(), distinct.end()), refused);
            keeps = std::erase_if(names, [&](const std::string& name) { return refused.contains(name); }) > 0 &&
                    passListTest(true)(linesOf(names)) == Verdict::Keeps;
        }
        passList_ = keeps ? linesOf(names) : "";
        return keeps;
    }

    /// Makes `start` the best case, with the passes up to the blamed one, if it has the finding.
    bool startFrom(const Case& start, const Trace& original) {
        best_ = start;
        const Finding& wanted = substance_.finding();
        std::array<std::vector<std::string>, 2> lists; // Those that changed something, and all.
        const Index last =
            std::min(wanted.stageIndex + (wanted.pass == kReloadPass ? 1 : 0), count(original.stages) - 1);
        for (Index index = 1; index <= last; ++index) {
            const Stage& stage = original.stages[index];
            for (std::size_t all = stage.changed || index == last ? 0 : 1; all < 2 && stage.kind != Stage::Kind::Reload;
                 ++all)
                lists.at(all).push_back(spellingOf(stage, original.snapshotAt(index)->isSpirv()));
        }
        return tryPasses(lists[0]) || (lists[0] != lists[1] && tryPasses(lists[1])) ||
               tryCase(best_, true) == Verdict::Keeps;
    }

    void shrinkArguments(bool mustBeDone) {
        std::string lines = linesOf(best_.request.compilerArguments);
        const InterestingnessTest interestingness = interestingnessOf(
            [](Case& candidate, const std::string& text) { candidate.request.compilerArguments = wordsOf(text); },
            mustBeDone);
        // An option's value can go only after the option.
        while (shrink(lines, lineCuts, interestingness)) {
        }
    }

    void shrinkValues(bool mustBeDone) {
        std::string lines = best_.values;
        shrink(
            lines, lineCuts,
            interestingnessOf([](Case& candidate, const std::string& text) { candidate.values = text; }, mustBeDone));
    }

    void shrinkText() {
        tell(best_.isSource() ? "cutting the source" : "cutting the module");
        const std::vector<CutFinder> finders =
            best_.isSource() ? sourceCuts(best_.request.entry) : moduleCuts(best_.isSpirv());
        // A cut that makes the text no shorter could go on for ever.
        std::string text = best_.text;
        for (std::size_t size = SIZE_MAX; std::exchange(size, text.size()) > text.size();)
            for (const CutFinder& finder : finders)
                shrink(text, finder, textTest());
        if (best_.isSource())
            shrink(text, layoutCuts, textTest());
        shrink(passList_, lineCuts, passListTest());
        shrinkArguments(false);
    }

    TrialResult tryRenamedSource(const Case& candidate) {
        InspectionResult result = inspectCase(candidate, folder_, {});
        // A crash or a limit says something about a word only if it happens again.
        if (const auto* failure = std::get_if<Failure>(&result);
            failure != nullptr && failure->error.diagnostics.empty())
            result = inspectCase(candidate, folder_, {});
        tell({});
        auto* inspection = std::get_if<Inspection>(&result);
        if (inspection == nullptr || codeOf(*inspection) != codeOf(reduction_.inspection))
            return TrialResult::Rejected;
        const Index finding = findingIn(*inspection);
        if (finding == kNone)
            return TrialResult::Loses;
        keep(candidate, std::move(*inspection), finding);
        return TrialResult::Keeps;
    }

    void anonymize(const Request& request, const Trace& original, const std::vector<Case>& starts) {
        tell("renaming");
        Secrets secrets;
        secrets.addInput(request, original);
        for (const Case& start : starts)
            secrets.addText(start.text);
        anonymizer_ = Anonymizer(secrets.words);
        shrinkArguments(true);
        const bool survives =
            best_.isSource()
                ? anonymizer_.renameSource(best_, [this](const Case& candidate) { return tryRenamedSource(candidate); })
                : tryCase({best_.request, anonymizer_.renamedModule(best_.text, best_.isSpirv())}, true) ==
                      Verdict::Keeps;
        const ScratchFolder emptyFolder;
        InspectionResult again = inspectCase(best_, emptyFolder, {});
        auto* control = std::get_if<Inspection>(&again);
        const Index finding = survives && control != nullptr ? findingIn(*control) : kNone;
        if (finding == kNone)
            throw UserError(original.info.input,
                            "the finding does not hold without its names and comments, so no bundle "
                            "was written; leave out --anonymize");
        if (const std::optional<Leak> leak =
                findLeak(best_, *control->trace.stages.front().snapshot, secrets, anonymizer_.compilersWords()))
            throw UserError(original.info.input, concat("'", leak->secret,
                                                        "' cannot be renamed without losing the "
                                                        "finding, so no bundle was written"));
        control->trace.openingFinding = finding;
        reduction_.anonymity = {std::move(secrets), best_, std::move(*control)};
    }

    const ReduceOptions& options_;
    const std::stop_token& stop_;
    const std::function<void(const Progress&)>& listener_;
    const std::chrono::steady_clock::time_point deadline_;
    const ScratchFolder folder_;
    Substance substance_;
    Endlessness endlessness_; // Of the best case.
    CaseValues values_;
    Anonymizer anonymizer_;
    Case best_;
    std::string passList_; // One to a line. Empty if they cannot be listed.
    std::optional<InputError> lastError_;
    std::set<Hash> lost_;
    Progress progress_;
    Reduction reduction_;
};

} // namespace

Reduction reduce(const Request& request, const ReduceOptions& options, const std::stop_token& stop,
                 const std::function<void(const Progress&)>& listener) {
    const WorkerReuse reuse;
    return Reducer(options, stop, listener).run(request);
}

std::string describe(const Progress& progress) {
    return progress.activity +
           (progress.trials == 0 ? "" : concat(": ", sizeOf(progress), " after ", counted(progress.trials, "trial")));
}

std::string describe(const Reduction& reduction) {
    return concat(sizeOf(reduction.first), " became ", sizeOf(reduction.last), ", in ",
                  counted(reduction.last.trials, "trial"), '.',
                  reduction.wasStopped ? " It was stopped early, and may shrink further." : "");
}

} // namespace passlens::repro
