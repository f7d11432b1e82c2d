#include "core/batch/batch_report.h"

#include "core/batch/in_order.h"
#include "core/deep/deep_checks.h"
#include "core/deep/values_file.h"
#include "core/pipeline/files.h"
#include "core/pipeline/saved_trace.h"

#include <algorithm>
#include <filesystem>

namespace passlens::batch {
namespace {

struct Finished {
    Outcome outcome;
    std::string piece;
    std::vector<std::string> read;
};

class Reporter {
public:
    Reporter(const WorkList& list, const ReportOptions& options)
        : list_(list), options_(options), path_(documentPath()),
          series_(options.format, list.isSeveral, options.everyFinding,
                  std::filesystem::path(path_).stem().string() + "-pages"),
          baseline_(options.baseline.empty() ? std::nullopt : std::optional(Baseline(options.baseline))) {
        refuseInput(path_, options.spared);
        refuseInput(path_, {options.baseline});
        for (const WorkItem& item : list.items)
            refuseInput(path_, {(std::filesystem::path(item.request.workingFolder) / item.request.input).string()});
        if (series_.hasPages())
            makeFolder(folderOf(path_));
        if (!options.format.empty())
            document_.emplace(path_);
    }

    [[nodiscard]] Finished inspectItem(const WorkItem& item, const std::stop_token& stop) const {
        InspectionResult result = inspect(item.request, stop);
        if (const auto* failure = std::get_if<Failure>(&result)) {
            InputError error = failure->error;
            if (list_.isSeveral && (!item.permutation.empty() || !contains(error.message, item.request.input)))
                error.message.insert(0, item.name() + ": ");
            return {{{item.name(), error.message}, error},
                    series_.pieceOf(UnreadableInput{item.request.input, item.permutation, error}),
                    failure->info.dependencies};
        }
        auto& inspection = std::get<Inspection>(result);
        Trace& trace = inspection.trace;
        if (!options_.valuesFile.empty() && !list_.isSeveral)
            deep::requireKnownNames(options_.inputs,
                                    *deep::Runnables(inspection, {0}, item.request.limits, stop)[0].executable,
                                    options_.valuesFile);
        if (options_.deep && !trace.runs)
            deep::runDeepChecks(inspection, item.request, options_.inputs, stop);
        trace.info.permutation = item.permutation;
        disableChecks(trace, options_.disabledChecks);
        if (!options_.traceOutput.empty() && !stop.stop_requested())
            writeOutput(options_.traceOutput, encodeTrace(trace), trace.info.dependencies);
        if (baseline_)
            baseline_->applyTo(trace, !list_.isSeveral);
        return {{digestOf(item.name(), trace), {}, trace.complete},
                document_ ? series_.pieceOf(inspection) : "",
                trace.info.dependencies};
    }

    void add(const Finished& finished) {
        refuseInput(path_, finished.read);
        if (!document_ || (finished.outcome.error && !list_.isSeveral))
            return;
        document_->write(std::exchange(hasBegun_, true) ? "" : series_.opening());
        document_->write(series_.add(finished.piece, finished.outcome.digest));
        if (!series_.hasPages() || finished.outcome.error)
            return;
        const std::string page = concat(folderOf(path_), '/', series_.lastPage());
        makeFolder(folderOf(page));
        writeFile(page, finished.piece);
    }

    void finish(bool isComplete) {
        if (!document_ || (!hasBegun_ && !list_.isSeveral))
            return;
        document_->write(concat(hasBegun_ ? "" : series_.opening(), series_.ending(isComplete)));
        document_->commit();
    }

private:
    [[nodiscard]] std::string documentPath() const {
        const std::string& output = options_.output;
        if (options_.format != "html" || !list_.isSeveral)
            return output;
        if (output.empty() || output == "-")
            throw Refusal("--format html",
                          "several shaders give an index and a page for each, so name a folder with -o");
        return output.ends_with(".html") ? output : output + "/index.html";
    }

    const WorkList& list_;
    const ReportOptions& options_;
    const std::string path_;
    ReportSeries series_;
    const std::optional<Baseline> baseline_;
    std::optional<OutputStream> document_;
    bool hasBegun_ = false;
};

} // namespace

void disableChecks(Trace& trace, const std::vector<std::string>& checks) {
    if (checks.empty())
        return;
    std::erase_if(trace.findings,
                  [&](const Finding& finding) { return std::ranges::count(checks, finding.check) > 0; });
    std::erase_if(trace.skippedChecks,
                  [&](const SkippedCheck& skipped) { return std::ranges::count(checks, skipped.check) > 0; });
    for (const std::string& check : checks)
        trace.skippedChecks.push_back({check, "it is switched off"});
    trace.openingFinding = kNone;
    trace.groups = groupByCause(trace.findings);
}

bool report(const WorkList& list, const ReportOptions& options, const std::stop_token& stop,
            const std::function<void(Index, const Outcome&)>& listener) {
    if (list.isSeveral && !options.traceOutput.empty())
        throw Refusal("--save-trace", "a trace is of one input");
    Reporter reporter(list, options);
    const bool isComplete = forEachInOrder(
        count(list.items), options.jobs, stop,
        [&](Index index, const std::stop_token& own) { return reporter.inspectItem(list.items[index], own); },
        [&](Index index, const Finished& finished) {
            listener(index, finished.outcome);
            reporter.add(finished);
        });
    reporter.finish(isComplete);
    return isComplete;
}

} // namespace passlens::batch
