#include "core/report/known_faults.h"

#include "core/frontends/build_command.h"
#include "core/source/lines.h"

#include <algorithm>

namespace passlens {
namespace {

std::string between(std::string_view text, std::string_view opening, std::string_view closing) {
    const std::size_t at = text.find(opening);
    if (at == std::string_view::npos)
        return {};
    text.remove_prefix(at + opening.size());
    return std::string(text.substr(0, text.find(closing)));
}

/// Each stretch that `mark` opens, without the mark.
std::vector<std::string_view> sectionsOf(std::string_view text, std::string_view mark) {
    std::vector<std::string_view> sections;
    for (std::size_t at = text.find(mark); at != std::string_view::npos;) {
        const std::size_t start = at + mark.size();
        at = text.find(mark, start);
        sections.push_back(text.substr(start, at == std::string_view::npos ? at : at - start));
    }
    return sections;
}

/// "- **Remedy:** ...", on one line.
std::string itemOf(std::string_view entry, std::string_view label) {
    std::vector<std::string> lines;
    const std::string item = between(entry, concat("\n- **", label, ":** "), "\n- ");
    for (const std::string_view line : splitLines(trimmed(item)))
        lines.emplace_back(trimmed(line));
    return join(lines, " ");
}

KnownFault faultOf(std::string_view tool, std::string_view entry) {
    KnownFault fault{.id = std::string(entry.substr(0, entry.find('\n'))),
                     .title = between(entry, "\n**", ".**"),
                     .tool = std::string(tool),
                     .markdown = concat("### ", trimmed(entry), '\n'),
                     .remedy = itemOf(entry, "Remedy"),
                     .report = between(itemOf(entry, "Public report"), "<", ">")};
    std::erase(fault.title, '`');
    const std::string run = between(itemOf(entry, "Run"), "`passlens-cli report ", "`");
    fault.arguments = splitCommandLine(run);
    const std::string_view name = std::string_view(run).substr(run.find("fault."));
    // Every other stretch between fences is code. An included file is named in the text ahead of its own.
    const std::vector<std::string_view> fenced = sectionsOf(entry, "\n```");
    for (std::size_t at = 0; at < fenced.size(); at += 2)
        fault.files.push_back(
            {at == 0 ? std::string(name.substr(0, name.find_first_of(" \""))) : between(fenced[at - 1], "`", "`"),
             concat(fenced[at].substr(fenced[at].find('\n') + 1), '\n')});
    const std::string finding = itemOf(entry, "Finding");
    const std::vector<std::string_view> quoted = sectionsOf(finding, "`");
    fault.check = quoted.at(0);
    for (std::size_t at = 2; at < quoted.size(); at += 2)
        fault.passes.emplace_back(quoted[at]);
    fault.phrase = between(finding, "\"", "\"");
    return fault;
}

/// Whose code ran at the finding's stage, as the page names it.
std::string toolOf(const Finding& finding, const Trace& trace) {
    const Snapshot& first = *trace.stages.front().snapshot;
    const std::string& producer = first.provenance.producer;
    const Stage& stage = trace.stages[finding.stageIndex];
    if (finding.isMisreading() || stage.work != Stage::Work::External || trace.info.isComparison)
        return {};
    if (!first.isSpirv())
        return producer == "DXC" && (finding.stageIndex == 0 || trace.info.optimiser.name != "LLVM") ? "DXC for DXIL"
                                                                                                     : "";
    if (finding.stageIndex > 0)
        return "SPIRV-Tools";
    return producer == "DXC" ? "DXC for SPIR-V" : producer;
}

} // namespace

const std::vector<KnownFault>& knownFaults() {
    static const std::vector<KnownFault> kFaults = [] {
        const std::vector<std::pair<std::string_view, std::string_view>> pages{
#include "known_faults.inc"
        };
        std::vector<KnownFault> faults;
        for (const std::string_view part : sectionsOf(pages.front().second, "\n## "))
            for (const std::string_view entry : sectionsOf(part, "\n### "))
                faults.push_back(faultOf(part.substr(0, part.find('\n')), entry));
        return faults;
    }();
    return kFaults;
}

const KnownFault* knownFaultNamed(std::string_view id) {
    const auto found = std::ranges::find(knownFaults(), id, &KnownFault::id);
    return found == knownFaults().end() ? nullptr : &*found;
}

const KnownFault* knownFaultOf(const Finding& finding, const Trace& trace) {
    const std::string tool = toolOf(finding, trace);
    const std::string_view pass = std::string_view(finding.pass).substr(0, finding.pass.find('='));
    const auto found = std::ranges::find_if(knownFaults(), [&](const KnownFault& fault) {
        return fault.check == finding.check && std::ranges::count(fault.passes, pass) > 0 && fault.tool == tool &&
               contains(finding.message, fault.phrase);
    });
    return found == knownFaults().end() ? nullptr : &*found;
}

std::string referenceTo(const KnownFault& fault) {
    return "It resembles a known fault: passlens-cli known-faults " + fault.id;
}

std::string knownFaultReference(const Finding& finding, const Trace& trace) {
    const KnownFault* const fault = knownFaultOf(finding, trace);
    return fault == nullptr ? "" : referenceTo(*fault);
}

} // namespace passlens
