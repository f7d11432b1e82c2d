#include "core/repro/reducer.h"

#include "core/deep/deep_checks.h"
#include "core/pipeline/files.h"
#include "core/pipeline/worker_client.h"
#include "core/repro/anonymize.h"
#include "core/repro/module_text.h"
#include "core/source/lines.h"

#include <QTemporaryDir>

#include <algorithm>

namespace passlens::repro {
namespace {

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
std::string spellingOf(const Stage& stage) {
    const std::string name = concat(' ', stage.pass, ' ');
    if (stage.snapshot->binaryExtension == "spv")
        return stage.pass;
    if (contains(" inline function-attrs argpromotion ", name))
        return concat("cgscc(", stage.pass, ')');
    if (contains(" licm indvars loop-rotate loop-deletion loop-idiom loop-instsimplify loop-simplifycfg "
                 "loop-unroll-full simple-loop-unswitch ",
                 name))
        return concat(stage.pass == "licm" ? "function(loop-mssa(" : "function(loop(", stage.pass, "))");
    return stage.subject.empty() ? stage.pass : concat("function(", stage.pass, ')');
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
            throw Refusal(failure->error);
        const Trace original = std::move(std::get<Inspection>(result).trace);
        result = {};
        chooseFinding(original);
        best_ = caseOf(request, original);
        const std::string wholeText = best_.text;
        reduction_.first = {{}, 0, lineCount(), original.stages.back().number};
        tell("shortening the list of passes");
        shortenPasses(original);
        shrinkText();
        if (options_.anonymize)
            anonymize(original, wholeText);
        reduction_.smallest = best_;
        reduction_.last = progress_;
        return std::move(reduction_);
    }

private:
    [[nodiscard]] Index lineCount() const { return static_cast<Index>(std::ranges::count(best_.text, '\n')); }
    [[nodiscard]] bool isSource() const { return best_.request.input.starts_with("shader"); }
    [[nodiscard]] bool isSpirvText() const { return best_.request.input.ends_with(".spvasm"); }

    void tell(const std::string& activity) {
        progress_.activity = activity.empty() ? progress_.activity : activity;
        progress_.lines = lineCount();
        listener_(progress_);
    }

    [[nodiscard]] InspectionResult inspectFully(const Request& request, const std::stop_token& stop) const {
        InspectionResult result = inspect(request, stop);
        auto* inspection = std::get_if<Inspection>(&result);
        if (inspection == nullptr || inspection->trace.runs)
            return result;
        if (options_.check == "wrong-value" || options_.check == "debugger-mismatch")
            deep::checkByRunning(*inspection, request.limits, {}, stop);
        else if (std::ranges::count(kDeepChecks, options_.check) > 0)
            deep::runDeepChecks(*inspection, request, {}, stop);
        return result;
    }

    void chooseFinding(const Trace& trace) {
        std::set<std::string> others;
        for (const FindingGroup& group : trace.groups) {
            for (const Index index : group.findings) {
                const Finding& finding = trace.findings[index];
                others.insert(finding.check);
                if (wanted_.check.empty() && finding.check == options_.check &&
                    (options_.pass.empty() || finding.pass == options_.pass) &&
                    (options_.variable.empty() || finding.variable == options_.variable))
                    wanted_ = finding;
                if (finding.step == 0 && finding.severity == Severity::Error)
                    errorsOfInput_.insert(finding.check);
            }
        }
        if (!trace.complete && wanted_.check.empty())
            throw Refusal(trace.info.input, "the run ended before a finding was seen, so there is nothing to cut down");
        if (wanted_.check.empty())
            throw Refusal(trace.info.input,
                          concat("it has no such finding of ", options_.check, "; it has ",
                                 others.empty() ? "none at all" : join({others.begin(), others.end()}, ", ")));
    }

    /// Source with its includes and defines in it or, where there is none, stage 0 as text.
    [[nodiscard]] static Case caseOf(const Request& request, const Trace& trace) {
        const RunInfo& info = trace.info;
        const Snapshot& first = *trace.stages.front().snapshot;
        Case made{{.passes = info.passes, .limits = request.limits}, first.listing + '\n'};
        made.request.spirvOpt =
            fileName(request.spirvOpt) == request.spirvOpt ? request.spirvOpt : absolutePath(request.spirvOpt);
        if (!info.compiler.ran() || info.isSaved) {
            made.request.input = first.binaryExtension == "spv" ? "input.spvasm" : "input.ll";
            made.text.insert(0, first.binaryExtension == "spv" && !made.text.starts_with("; SPIR-V")
                                    ? concat("; SPIR-V\n; Version: 1.", static_cast<int>(first.binary.at(5)), '\n')
                                    : "");
            return made;
        }
        Product source = flatten(request);
        made.request.input = "shader." + source.extension;
        made.text = std::move(source.content);
        made.request.entry = info.entry;
        made.request.profile = info.profile;
        made.request.target = info.target;
        made.request.dxc = info.compiler.path.empty() ? kNoDxc : info.compiler.path;
        made.request.compilerArguments = info.compilerArguments;
        made.request.targetEnvironment =
            info.targetEnvironment.empty() && !info.compiler.path.empty() ? "vulkan1.0" : info.targetEnvironment;
        return made;
    }

    /// If it has the finding, it becomes the best case. What must be done is not cut short.
    Verdict tryCase(Case candidate, bool mustBeDone = false) {
        if (!mustBeDone && (stop_.stop_requested() || std::chrono::steady_clock::now() > deadline_)) {
            reduction_.wasStopped = true;
            return Verdict::Stop;
        }
        // Each round of cuts offers many of the last round's again.
        const Hash trial = hashOf(candidate.text, candidate.request.passes, candidate.request.entry,
                                  join(candidate.request.compilerArguments, "\n"));
        if (!mustBeDone && lost_.contains(trial))
            return Verdict::Loses;
        Request request = candidate.request;
        request.workingFolder = folder_.path().toStdString();
        writeFile(concat(request.workingFolder, '/', request.input), candidate.text);
        InspectionResult result = inspectFully(request, mustBeDone ? std::stop_token() : stop_);
        ++progress_.trials;
        auto* inspection = std::get_if<Inspection>(&result);
        lastError_ = inspection == nullptr ? std::get<Failure>(result).error.message : "";
        const Index finding = inspection == nullptr ? kNone : findingIn(inspection->trace);
        if (finding != kNone) {
            best_ = std::move(candidate);
            inspection->trace.openingFinding = finding;
            progress_.passes = inspection->trace.stages.back().number;
            reduction_.inspection = std::move(*inspection);
        } else {
            lost_.insert(trial);
        }
        tell({});
        return finding == kNone ? Verdict::Loses : Verdict::Keeps;
    }

    /// A cut that makes the input faulty in a new way would excuse the pass.
    [[nodiscard]] Index findingIn(const Trace& trace) const {
        Index found = kNone;
        for (Index index = count(trace.findings) - 1; index >= 0; --index) {
            const Finding& finding = trace.findings[index];
            if (std::tie(finding.check, finding.pass, finding.cause, finding.severity) ==
                std::tie(wanted_.check, wanted_.pass, wanted_.cause, wanted_.severity))
                found = index;
            else if (finding.step == 0 && finding.severity == Severity::Error &&
                     !errorsOfInput_.contains(finding.check))
                return kNone;
        }
        return trace.complete ? found : kNone;
    }

    Judge judgeOf(const std::function<void(Case&, const std::string&)>& put, bool mustBeDone = false) {
        return [this, put, mustBeDone](const std::string& text) {
            Case candidate = best_;
            put(candidate, text);
            return tryCase(std::move(candidate), mustBeDone);
        };
    }
    Judge textJudge(bool mustBeDone = false) {
        return judgeOf([](Case& candidate, const std::string& text) { candidate.text = text; }, mustBeDone);
    }
    Judge passJudge(bool mustBeDone = false) {
        return judgeOf(
            [](Case& candidate, const std::string& lines) {
                candidate.request.passes = lines.empty() ? "none" : join(wordsOf(lines), ",");
            },
            mustBeDone);
    }

    /// Some of SPIRV-Tools' passes have no flag, and are left out as it refuses them.
    bool tryPasses(std::vector<std::string> names) {
        while (passJudge(true)(names.empty() ? "" : join(names, "\n") + '\n') != Verdict::Keeps)
            if (std::erase_if(names, [this](const std::string& name) {
                    return contains(lastError_, concat("unknown pass '", name, '\''));
                }) == 0)
                return false;
        passList_ = names.empty() ? "" : join(names, "\n") + '\n';
        return true;
    }

    void shortenPasses(const Trace& original) {
        std::array<std::vector<std::string>, 2> lists; // Those that changed something, and all.
        const Index last = std::min(wanted_.step + (wanted_.pass == kReloadPass ? 1 : 0), count(original.stages) - 1);
        for (const Stage& stage : std::span(original.stages).subspan(1, last))
            for (std::size_t all = stage.changed || &stage == &original.stages[last] ? 0 : 1;
                 all < 2 && stage.kind != Stage::Kind::Reload; ++all)
                lists.at(all).push_back(spellingOf(stage));
        if (!tryPasses(lists[0]) && (lists[0] == lists[1] || !tryPasses(lists[1])) &&
            tryCase(best_, true) != Verdict::Keeps)
            throw Refusal(original.info.input,
                          concat("its finding of ", wanted_.check, " does not show again from one file",
                                 lastError_.empty() ? "" : concat(" (", lastError_, ')'),
                                 original.info.kind == RunInfo::InputKind::Log || original.info.isSaved
                                     ? "; name the optimiser that caused it with --spirv-opt"
                                     : ""));
        shrink(passList_, lineCuts, passJudge());
    }

    void shrinkArguments(bool mustBeDone) {
        std::string lines =
            best_.request.compilerArguments.empty() ? "" : join(best_.request.compilerArguments, "\n") + '\n';
        shrink(lines, lineCuts,
               judgeOf([](Case& candidate,
                          const std::string& text) { candidate.request.compilerArguments = wordsOf(text); },
                       mustBeDone));
    }

    void shrinkText() {
        tell(isSource() ? "cutting the source" : "cutting the module");
        const std::vector<CutFinder> finders = isSource() ? sourceCuts(best_.request.entry) : moduleCuts(isSpirvText());
        // A cut that makes the text no shorter could go on for ever.
        std::string text = best_.text;
        for (std::size_t size = SIZE_MAX; std::exchange(size, text.size()) > text.size();)
            for (const CutFinder& finder : finders)
                shrink(text, finder, textJudge());
        if (isSource())
            shrink(text, layoutCuts, textJudge());
        shrink(passList_, lineCuts, passJudge());
        shrinkArguments(false);
    }

    void anonymize(const Trace& original, const std::string& wholeText) {
        tell("renaming");
        Anonymizer anonymizer(wholeText);
        Case candidate = best_;
        const std::string header =
            isSpirvText() ? candidate.text.substr(0, candidate.text.find('\n', candidate.text.find("; Version")) + 1)
                          : "";
        candidate.text = isSource() ? Anonymizer::withoutProse(candidate.text)
                                    : header + anonymizer.renamedModule(candidate.text, isSpirvText());
        if (isSource() && !candidate.request.entry.empty()) {
            Cut toMain;
            for (const std::string_view word : identifiersIn(candidate.text))
                if (word == candidate.request.entry || word == "main")
                    toMain.push_back(
                        replacing(candidate.text, word, word == candidate.request.entry ? "main" : "other_main"));
            candidate.text = applied(candidate.text, toMain);
            candidate.request.entry = "main";
        }
        if (tryCase(candidate, true) != Verdict::Keeps)
            throw Refusal(original.info.input, "the finding does not hold without its names and comments, so no bundle "
                                               "was written; leave out --anonymize");
        if (isSource()) {
            shrinkArguments(true);
            anonymizer.renameInSource(candidate.text, textJudge(true));
            for (const Variable& variable : reduction_.inspection.trace.stages.front().snapshot->variables)
                if (!variable.generated && !variable.name.empty() && !isLanguageWord(variable.name) &&
                    mentions(wholeText, variable.name) && mentions(best_.text, variable.name))
                    throw Refusal(original.info.input, concat("the finding does not hold once '", variable.name,
                                                              "' is renamed, so no bundle was written"));
        }
        reduction_.isAnonymous = true;
    }

    const ReduceOptions& options_;
    const std::stop_token& stop_;
    const std::function<void(const Progress&)>& listener_;
    const std::chrono::steady_clock::time_point deadline_;
    const QTemporaryDir folder_;
    Finding wanted_;
    std::set<std::string> errorsOfInput_;
    Case best_;
    std::string passList_; // One to a line. Empty if they cannot be listed.
    std::string lastError_;
    std::set<Hash> lost_;
    Progress progress_;
    Reduction reduction_;
};

} // namespace

Reduction reduce(const Request& request, const ReduceOptions& options, const std::stop_token& stop,
                 const std::function<void(const Progress&)>& listener) {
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
