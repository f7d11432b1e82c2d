#include "core/report/known_faults.h"
#include "core/report/markup.h"
#include "core/report/report.h"
#include "core/report/summary.h"

namespace passlens {

std::string markdownReport(const Trace& trace) {
    constexpr Index kMostSubjects = 8;
    std::string text =
        concat("## Debug info of ", markdown(trace.info.input), "\n\n**", markdown(verdictOf(trace)), "**\n\n",
               markdown(concat(toolsOf(trace), ' ', trace.stages.front().snapshot->format, '.')), '\n');
    if (const Stage& last = trace.stages[trace.lastStageIndex()]; last.number > 0 && last.lineCoverage)
        text += concat("Coverage at the end: lines ", percent(last.lineCoverage), ", variables ",
                       percent(last.variableCoverage), ".\n");
    for (const std::string& remark : trace.info.remarks)
        text += markdown(remark) + '\n';
    for (const FindingGroup& group : trace.groups) {
        const Finding& finding = trace.findings[group.findings.front()];
        text += concat(
            "\n### ", nameOf(finding.severity), ": ", markdown(finding.message), "\n\n",
            finding.file.empty() ? "" : markdown(concat("In ", finding.file, ", line ", finding.line, ". ")),
            markdown(concat("This is ", blameFor(finding, trace),
                            group.healed ? ", and is " + healingOf(finding, trace) : "", " (", finding.check, "). ",
                            finding.consequence, ' ', howToSee(finding), ' ', knownFaultReference(finding, trace))),
            '\n');
        const SourceFile* source = trace.source(finding.file);
        for (const std::string& block :
             {source == nullptr ? "" : quoteLine(source->text, finding.line, finding.column), finding.detail})
            text += block.empty() ? "" : '\n' + markdownBlock(block);
        if (finding.before && finding.after)
            text += concat("\n| Before | After |\n| --- | --- |\n| ", markdown(describe(*finding.before)), " | ",
                           markdown(describe(*finding.after)), " |\n");
        if (group.findings.size() > 1)
            text += concat('\n', group.findings.size(),
                           " findings have this cause: ", markdown(subjectsOf(group, trace.findings, kMostSubjects)),
                           ".\n");
    }
    return text;
}

} // namespace passlens
