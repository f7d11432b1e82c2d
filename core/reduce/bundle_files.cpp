#include "core/reduce/bundle_files.h"

#include "core/debugger/values/values_file.h"
#include "core/inputs/saved_trace.h"
#include "core/model/keywords.h"
#include "core/reduce/issue_text.h"
#include "core/reduce/stock_commands.h"
#include "core/report/html_report.h"
#include "core/report/markup.h"
#include "core/support/files.h"

#include <QRegularExpression>

namespace passlens::repro {
namespace {

/// What a tool says of itself, or PassLens of a tool, may have the folder that it lies in or was built in.
void removeFolders(std::string& text) {
    static const QRegularExpression kFolder(R"((?<![\w.<*/])(?:[A-Za-z]:)?(?:[/\\][^\s/\\:'"]+)+[/\\])");
    text = QString::fromStdString(text).remove(kFolder).toStdString();
}

void removeWhatDescribesTheMachine(Trace& trace) {
    trace.log.clear();
    for (Tool* tool : {&trace.info.compiler, &trace.info.optimiser})
        tool->path = tool->path.empty() ? "" : lowered(tool->name) + (tool->name == kSlang ? "c" : "");
    for (std::string& remark : trace.info.remarks)
        removeFolders(remark);
    for (Stage& stage : trace.stages)
        removeFolders(stage.failureOutput);
    for (Finding& finding : trace.findings)
        removeFolders(finding.detail);
}

std::vector<BundleFile> filesOf(const Case& smallest, Inspection inspection, bool isAnonymous) {
    Trace& trace = inspection.trace;
    if (isAnonymous)
        removeWhatDescribesTheMachine(trace);
    const std::string commands = stockCommands(smallest, trace);
    std::vector<BundleFile> files{{"reproduce.sh", commands},
                                  {"versions.txt", versionsOf(trace.info)},
                                  {"issue.md", issueText(smallest, inspection, commands)},
                                  {"report.html", htmlReport(inspection)},
                                  {std::string(kBundleTrace), encodeTrace(trace)}};
    for (auto& [name, text] : smallest.files())
        files.push_back({std::move(name), std::move(text)});
    const Index stageIndex = trace.findings[trace.openingFinding].stageIndex;
    for (const auto& [name, side] : {std::pair("before", stageIndex - 1), {"after", stageIndex}}) {
        if (side < 0 || trace.stages[side].kind == Stage::Kind::Failed)
            continue;
        const auto held = trace.snapshotAt(side);
        const Snapshot& snapshot = *held;
        files.push_back({concat(name, snapshot.isSpirv() ? ".spvasm" : ".ll"), snapshot.module.listing});
        if (!snapshot.module.binary.empty())
            files.push_back({concat(name, '.', extensionOf(snapshot.module.format)), snapshot.module.binary});
    }
    return files;
}

/// The values that the finding needs, and the capture in which RenderDoc showed it.
void addRunFiles(const Reduction& reduction, std::vector<BundleFile>& files) {
    const Trace& trace = reduction.inspection.trace;
    const std::optional<Reproduction>& run = trace.findings[trace.openingFinding].reproduction;
    std::string note;
    if (!reduction.values.values().empty() || !reduction.values.textures.empty()) {
        for (auto& [name, content] : valuesFiles(reduction.values))
            files.push_back({std::move(name), std::move(content)});
        note = "\nThe inputs that it needs are in values.json; any value will do for the others.\n";
    }
    if (run && run->capture) {
        files.push_back({"capture.rdc", *run->capture});
        note += concat("\nTo see it, open capture.rdc in ", markdown(run->seenIn),
                       ", choose its one draw or dispatch, and debug ", run->invocation, ".\n");
    }
    std::ranges::find(files, "issue.md", &BundleFile::name)->content += note;
}

} // namespace

std::vector<BundleFile> bundleFiles(const Reduction& reduction) {
    const std::optional<Anonymity>& anonymity = reduction.anonymity;
    std::vector<BundleFile> files = filesOf(reduction.smallest, reduction.inspection, anonymity.has_value());
    if (!anonymity) {
        addRunFiles(reduction, files);
        return files;
    }
    const std::vector<BundleFile> control = filesOf(anonymity->controlCase, anonymity->control, true);
    if (const std::optional<Leak> leak = findLeak(files, control, anonymity->secrets))
        throw UserError(leak->file, concat("after anonymizing, this file would still contain '", leak->secret,
                                           "', so no bundle was written"));
    return files;
}

} // namespace passlens::repro
