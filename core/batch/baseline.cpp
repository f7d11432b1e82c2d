#include "core/batch/baseline.h"

#include "core/analysis/finding_match.h"
#include "core/frontends/build_command.h"
#include "core/support/files.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace passlens::batch {
namespace {

/// One spelling, from the working folder if it lies below that.
std::string plainPath(const std::string& path) {
    const std::string here = absolutePath(".") + '/';
    std::string plain = normalPath(path);
    plain.erase(0, plain.starts_with(here) ? here.size() : 0);
    return plain.ends_with('/') ? plain.substr(0, plain.size() - 1) : plain;
}

std::string sourceOf(const Request& request) try {
    return plainPath(request.input.empty() ? parseBuildCommand(request.command).arguments.source : request.input);
} catch (const UserError&) {
    return request.command; // Its own report will say what is wrong.
}

/// "", "a/" and "a/b/" for "a/b/c".
std::vector<std::string> leadingFoldersOf(const std::string& path) {
    std::vector<std::string> folders{""};
    for (std::size_t slash = 0; (slash = path.find('/', slash)) != std::string::npos;)
        folders.push_back(path.substr(0, ++slash));
    return folders;
}

/// Whether two paths that end alike are two shaders of one tree, rather than one shader in two copies of the tree.
bool areNeighbours(const std::string& now, const std::string& then, bool areWholeTrees) {
    std::error_code missing;
    if (!isFile(then) || std::filesystem::equivalent(now, then, missing))
        return false;
    if (isAbsolute(then) && !isAbsolute(now))
        return false; // The working folder is the new copy.
    const bool shareTopFolder = !isAbsolute(now) && now.substr(0, now.find('/')) == then.substr(0, then.find('/'));
    return shareTopFolder || (!areWholeTrees && fileName(folderOf(now)) != fileName(folderOf(then)));
}

/// A default name is the entry point, which is compared anyway, or the defines, which may come in any order.
std::multiset<std::string> wordsOfName(const RunInfo& info) {
    const std::vector<std::string> words = splitCommandLine(info.permutation == info.entry ? "" : info.permutation);
    return {words.begin(), words.end()};
}

} // namespace

Baseline::Baseline(const std::string& path, const WorkList& list) {
    BaselineFile file = parseBaseline(path, readBytes(path));
    accepted_ = std::move(file.accepted);
    for (Report& report : file.shaders)
        reportsByPath_[plainPath(report.info.input)].push_back(std::move(report));
    chooseMove(list);
    std::map<std::array<std::string, 4>, Index> seen;
    for (const WorkItem& item : list.items)
        earlierTwins_.push_back(
            seen[{sourceOf(item.request), item.permutation, item.request.entry, item.request.profile}]++);
}

void Baseline::chooseMove(const WorkList& list) {
    std::multimap<std::string, std::string> foldersByTail;
    for (const auto& [path, reports] : reportsByPath_)
        for (const std::string& folder : leadingFoldersOf(path))
            foldersByTail.emplace(path.substr(folder.size()), folder);
    const auto holdsAll = [this](const std::string& folder) {
        return reportsByPath_.begin()->first.starts_with(folder) && reportsByPath_.rbegin()->first.starts_with(folder);
    };
    std::map<Move, Index> votes;
    std::set<std::string> voted;
    for (const WorkItem& item : list.items) {
        const std::string path = sourceOf(item.request);
        if (reportsByPath_.contains(path))
            return; // Nothing has moved.
        if (!voted.insert(path).second)
            continue;
        // Folders below the one that was named, or in a manifest, are part of a shader's name.
        const bool isInManifest = !item.request.workingFolder.empty() && !isAbsolute(path);
        const std::string root =
            isInManifest ? "" : plainPath(item.searchedFolder.empty() ? path : item.searchedFolder);
        // A build script names its tree by an absolute path, which differs from one checkout to the next.
        const bool namesCheckout = isAbsolute(item.searchedFolder);
        for (const std::string& folder : leadingFoldersOf(path)) {
            if (!folder.empty() && !(root + '/').starts_with(folder))
                break;
            const std::string onDisk = (std::filesystem::path(item.request.workingFolder) / path).string();
            const std::string tail = path.substr(folder.size());
            for (auto [then, end] = foldersByTail.equal_range(tail); then != end; ++then)
                if (!areNeighbours(onDisk, then->second + tail, namesCheckout && holdsAll(then->second)))
                    ++votes[{folder, then->second}];
        }
    }
    // Of moves that explain as many shaders, the one that keeps the most of each path. A true tie is no answer.
    const auto meritOf = [](const auto& vote) { return std::pair(vote.second, -count(vote.first.first)); };
    const auto best = std::ranges::max_element(votes, {}, meritOf);
    if (best != votes.end() && std::ranges::count(votes, meritOf(*best), meritOf) == 1)
        move_ = best->first;
}

const Baseline::Report* Baseline::reportFor(const RunInfo& info, Index item) const {
    const std::string path = plainPath(info.input);
    const auto reports =
        reportsByPath_.find(path.starts_with(move_.first) ? move_.second + path.substr(move_.first.size()) : path);
    if (reports == reportsByPath_.end())
        return nullptr;
    const auto optionsOf = [](const RunInfo& each) {
        return std::tie(each.target, each.targetEnvironment, each.defines, each.compilerArguments);
    };
    std::vector<const Report*> alike;
    for (const Report& report : reports->second) {
        const RunInfo& then = report.info;
        const bool isSame = report.isReadable ? wordsOfName(then) == wordsOfName(info) &&
                                                    (then.entry == info.entry || then.profile.empty()) &&
                                                    then.profile == info.profile &&
                                                    (report.checksRevision == 1 || optionsOf(then) == optionsOf(info))
                                              : then.permutation == info.permutation;
        if (isSame)
            alike.push_back(&report);
    }
    if (std::ranges::any_of(alike, [](const Report* report) { return report->checksRevision > 1; })) {
        std::erase_if(alike, [](const Report* report) { return !report->isReadable; });
        if (alike.size() == 1)
            return alike.front();
    }
    // What the report does not tell apart goes by its place in the list.
    return earlierTwins_[item] < count(alike) ? alike[earlierTwins_[item]] : nullptr;
}

void Baseline::applyTo(Trace& trace, Index item) const {
    const Report* const report = reportFor(trace.info, item);
    if (report == nullptr)
        trace.info.remarks.emplace_back("The baseline does not have this shader with these options.");
    // What is accepted everywhere must not use up an entry that another finding could have.
    std::vector<Finding> others;
    for (Finding& finding : trace.findings) {
        finding.isKnown = isAccepted(finding, accepted_);
        if (!finding.isKnown)
            others.push_back(finding);
    }
    std::set<std::string> newerChecks;
    if (report != nullptr) {
        const std::vector<Index> matches = matchFindings(report->findings, others);
        for (auto match = matches.begin(); Finding& finding : trace.findings) {
            if (finding.isKnown)
                continue;
            const bool couldNotBeFound = report->isReadable && finding.revision > report->checksRevision;
            finding.isKnown = *match != kNone || couldNotBeFound;
            ++match;
            if (couldNotBeFound)
                newerChecks.insert(finding.check);
        }
    }
    if (!newerChecks.empty())
        trace.info.remarks.push_back(concat("The baseline is from a PassLens that could not find this shader's ",
                                            join({newerChecks.begin(), newerChecks.end()}, " and "),
                                            " findings, so they do not count as new. Write it again to review them."));
    trace.knownFindings = static_cast<Index>(std::ranges::count(trace.findings, true, &Finding::isKnown));
    trace.groups = groupByCause(trace.findings);
}

} // namespace passlens::batch
