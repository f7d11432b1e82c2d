#include "core/batch/batch_report.h"

#include "core/batch/in_order.h"
#include "core/inputs/saved_trace.h"
#include "core/support/files.h"

#include <algorithm>
#include <filesystem>

namespace passlens::batch {
namespace {

using Folders = OutputFiles::Folders;

struct Finished {
    Outcome outcome;
    std::string piece;
    std::string savedTrace;
    std::string baselineEntry;
};

class Reporter {
public:
    Reporter(const WorkList& list, const ReportOptions& options, OutputFiles& outputs)
        : list_(list), options_(options), outputs_(outputs), isSeveral_(list.isSeveral || !options.shard.empty()),
          path_(documentPath()), series_(options.format, isSeveral_, options.everyFinding,
                                         std::filesystem::path(path_).stem().string() + "-pages"),
          baseline_(options.baseline.empty() ? std::nullopt : std::optional(Baseline(options.baseline, list))) {
        if (isSeveral_ && !options.traceOutput.empty())
            throw UserError("--save-trace", "a saved trace holds one shader, so name only one");
        protectInputs(list, outputs);
        if (!options.format.empty())
            document_ = outputs.open(path_, series_.hasPages() ? Folders::Make : Folders::MustExist);
        if (!options.traceOutput.empty())
            savedTrace_ = outputs.open(options.traceOutput);
        if (!options.baselineOutput.empty()) {
            baselineOutput_ = outputs.open(options.baselineOutput);
            accepted_ = causesToAccept(options.baselineOutput, baseline_ ? baseline_->accepted() : AcceptedCauses{},
                                       options.accepted);
        }
    }

    [[nodiscard]] Finished inspectItem(Index index, const std::stop_token& stop) const {
        const WorkItem& item = list_.items[index];
        Request request = item.request;
        request.checking.valuesAreShared = isSeveral_;
        InspectionResult result =
            options_.format == "html" || savedTrace_ != kNone ? inspect(request, stop) : inspectBriefly(request, stop);
        if (const auto* failure = std::get_if<Failure>(&result)) {
            InputError error = failure->error;
            if (isSeveral_ && (!item.permutation.empty() || !contains(error.message, item.request.input)))
                error.message.insert(0, item.name() + ": ");
            return {{{item.name(), error.message, false, error.message}, error},
                    series_.pieceOf(UnreadableInput{item.request.input, item.permutation, error})};
        }
        auto& inspection = std::get<Inspection>(result);
        Trace& trace = inspection.trace;
        trace.info.permutation = item.permutation;
        std::string savedTrace = savedTrace_ == kNone ? "" : encodeTrace(trace);
        if (baseline_)
            baseline_->applyTo(trace, index);
        return {{digestOf(item.name(), trace), {}, trace.complete},
                document_ == kNone ? "" : series_.pieceOf(inspection),
                std::move(savedTrace),
                baselineOutput_ == kNone ? "" : baselineEntry(trace, accepted_)};
    }

    void add(const Finished& finished) {
        if (!finished.baselineEntry.empty())
            baselineEntries_.push_back(finished.baselineEntry);
        if (document_ == kNone || (finished.outcome.error && !isSeveral_ && !options_.isGate))
            return;
        if (savedTrace_ != kNone && finished.savedTrace.empty())
            outputs_.withdraw(savedTrace_);
        else if (savedTrace_ != kNone)
            outputs_.write(savedTrace_, finished.savedTrace);
        outputs_.write(document_, std::exchange(hasBegun_, true) ? "" : series_.opening());
        outputs_.write(document_, series_.add(finished.piece, finished.outcome.digest));
        if (series_.hasPages() && !finished.outcome.error)
            outputs_.add(concat(folderOf(path_), '/', series_.lastPage()), finished.piece, Folders::Make);
    }

    void finish(bool isComplete) {
        if (document_ == kNone || (!hasBegun_ && !isSeveral_))
            return;
        if (baselineOutput_ != kNone && isComplete && !baselineEntries_.empty())
            outputs_.write(baselineOutput_, baselineText(accepted_, baselineEntries_));
        else if (baselineOutput_ != kNone)
            outputs_.withdraw(baselineOutput_); // A part must not replace the whole.
        outputs_.write(document_, concat(hasBegun_ ? "" : series_.opening(),
                                         series_.ending({isComplete, list_.leftOut, options_.shard})));
        outputs_.commit();
    }

private:
    [[nodiscard]] std::string documentPath() const {
        const std::string& output = options_.output;
        if (options_.format != "html" || !isSeveral_)
            return output;
        if (output.empty() || output == "-")
            throw UserError("--format html",
                            "several shaders give an index and a page for each, so name a folder with -o");
        return output.ends_with(".html") ? output : output + "/index.html";
    }

    const WorkList& list_;
    const ReportOptions& options_;
    OutputFiles& outputs_;
    const bool isSeveral_;
    const std::string path_;
    ReportSeries series_;
    const std::optional<Baseline> baseline_;
    Index document_ = kNone;
    Index savedTrace_ = kNone;
    Index baselineOutput_ = kNone;
    AcceptedCauses accepted_;
    std::vector<std::string> baselineEntries_;
    bool hasBegun_ = false;
};

} // namespace

void protectInputs(const WorkList& list, OutputFiles& outputs) {
    for (const WorkItem& item : list.items)
        outputs.protect((std::filesystem::path(item.request.workingFolder) / item.request.input).string());
}

bool report(const WorkList& list, const ReportOptions& options, OutputFiles& outputs, const std::stop_token& stop,
            const std::function<void(Index, const Outcome&)>& listener) {
    const std::vector<Index> items = itemsOfShard(list, options.shard);
    Reporter reporter(list, options, outputs);
    const bool isComplete = forEachInOrder(
        count(items), options.jobs, stop,
        [&](Index at, const std::stop_token& own) { return reporter.inspectItem(items[at], own); },
        [&](Index at, const Finished& finished) {
            listener(items[at], finished.outcome);
            reporter.add(finished);
        });
    reporter.finish(isComplete);
    return isComplete;
}

} // namespace passlens::batch
