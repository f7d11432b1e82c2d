#include "core/batch/folder_search.h"

#include "core/driver/pipeline.h"
#include "core/inputs/saved_trace.h"
#include "core/inputs/stage_files.h"
#include "core/model/keywords.h"
#include "core/source/entry_point.h"
#include "core/support/files.h"

#include <QRegularExpression>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>

namespace passlens::batch {
namespace {

namespace fs = std::filesystem;

std::string endingOf(const fs::path& path) {
    return lowered(path.extension().string()).erase(0, 1);
}

bool hasShaderEnding(const fs::path& path) {
    return isAmong(endingOf(path),
                   " hlsl slang fx usf glsl vert frag comp geom tesc tese mesh task rgen rint rahit rchit "
                   "rmiss rcall spv spvasm dxil cso ll bc passlens ");
}

/// PostScript, F# and C# have these too, so it takes an entry point to make such a file a shader.
bool hasSharedEnding(const fs::path& path) {
    return isAmong(endingOf(path), " vs ps fs cs gs hs ds vsh psh fsh csh compute ");
}

bool mayBeShader(const fs::path& path) {
    return hasShaderEnding(path) || hasSharedEnding(path);
}

bool isHidden(const fs::path& path) {
    return path.filename().string().starts_with('.');
}

/// In the order of their names' bytes, so that every machine has one order.
std::vector<fs::path> entriesOf(const fs::path& folder, std::error_code& error) {
    std::vector<fs::path> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
        entries.push_back(entry->path());
    std::ranges::sort(entries);
    return entries;
}

bool isBundle(const fs::path& folder, const std::vector<fs::path>& shaders) {
    const auto isInput = [](const fs::path& file) {
        return !isAmong(file.stem().string(), " before after ") && file.filename() != kBundleTrace;
    };
    return std::ranges::count_if(shaders, isInput) <= 1 &&
           std::ranges::all_of(std::array<std::string_view, 3>{kBundleTrace, "issue.md", "reproduce.sh"},
                               [&](std::string_view name) { return isFile((folder / name).string()); });
}

/// Permutations of one shader may record nothing that tells them from its stages, so the names must speak too.
bool isNamedLikeAStage(const StageFile& stage) {
    static const QRegularExpression kWord(
        R"((?<![a-z])(input|initial|original|start|first|before|after|front|fcgl|stage|pass|opt|legal|inline|dead|a?dce|)"
        R"(eliminate|ssa|sroa|scalar|mem2reg|s?ccp|fold|simplify|merge|loop|unroll|gvn|cse|inst|strip|redundan|dxil|lower))",
        QRegularExpression::CaseInsensitiveOption);
    return kWord.match(QString::fromStdString(stage.pass)).hasMatch();
}

bool isPipeline(const fs::path& folder, const std::vector<fs::path>& shaders) {
    const std::vector<StageFile> stages = stageFilesIn(folder.string());
    // The source that the stages were made from may lie beside them.
    std::set<std::string> others;
    for (const fs::path& file : shaders)
        others.insert(file.filename().string());
    for (const StageFile& stage : stages)
        others.erase(std::string(fileName(stage.path)));
    return stages.size() > 1 && std::ranges::any_of(stages, isNamedLikeAStage) &&
           holdsOnePipeline(folder.string(), std::move(others));
}

/// Empty for a module, and for a file that cannot be read, whose own report will say why.
std::vector<SourceText> sourcesOf(const std::string& path, const Request& common) try {
    return hasSourceEnding(path) ? readSourceTree(path, common.includeFolders) : std::vector<SourceText>{};
} catch (const UserError&) {
    return {};
}

class FolderSearch {
public:
    FolderSearch(std::string root, const Request& common, WorkList& list)
        : root_(std::move(root)), common_(common), list_(list) {}

    void run() {
        search(root_);
        // Links come last, so that a folder that both lead to goes by its own name.
        for (; !links_.empty(); links_.pop_front())
            enter(links_.front());
        for (WorkItem& item : found_) {
            const std::string& path = item.request.input;
            const std::vector<SourceText> files =
                included_.contains(absolutePath(path)) ? sourcesOf(path, common_) : std::vector<SourceText>{};
            if (!files.empty() && hasNoEntryPoint(files))
                others_.push_back({path, {}});
            else
                list_.items.push_back(std::move(item));
        }
        // A header has been inspected as a part of the shaders that include it.
        for (LeftOut& other : others_)
            if (!included_.contains(absolutePath(other.path)))
                list_.leftOut.push_back(std::move(other));
    }

private:
    void leaveOut(const fs::path& path, std::string reason, bool mayHideShader = false) {
        others_.push_back({path.string(), std::move(reason), mayHideShader});
    }

    void enter(const fs::path& folder) {
        std::error_code ignored;
        const fs::path real = fs::canonical(folder, ignored);
        if (visited_.contains(real))
            leaveOut(folder, "it is a link to a folder that is searched already");
        else if (isBelowAny(root_, {real.string()}) || real == real.root_path())
            leaveOut(folder, "it is a link to a folder above the one that was named");
        else if (isOneInput(folder.string()) && visited_.insert(real).second)
            add(folder.string(), {});
        else
            search(folder);
    }

    void search(const fs::path& folder) {
        std::error_code error;
        visited_.insert(fs::canonical(folder, error));
        const std::vector<fs::path> entries = entriesOf(folder, error);
        if (error)
            leaveOut(folder, concat("it cannot be searched (", error.message(), ')'), true);
        for (const fs::path& entry : entries) {
            const bool isFolder = fs::is_directory(entry, error);
            if (isHidden(entry))
                leaveOut(entry, "it is hidden");
            else if (QString::fromStdString(entry.string()).toStdString() != entry.string())
                leaveOut(entry, "its name is not UTF-8", isFolder || mayBeShader(entry));
            else if (isFolder && fs::is_symlink(entry, error))
                links_.push_back(entry);
            else if (isFolder)
                enter(entry);
            else if (!fs::is_regular_file(entry, error))
                leaveOut(entry, "it is a broken link, a device or a pipe", hasShaderEnding(entry));
            else if (mayBeShader(entry))
                addFile(entry);
            else
                leaveOut(entry, hasSourceEnding(entry.string())
                                    ? "no shader includes it, and PassLens compiles such a file only if it is named"
                                    : "its ending is not a shader's");
        }
    }

    /// Each entry point of a file is a shader.
    void addFile(const fs::path& file) {
        const std::vector<SourceText> files = sourcesOf(file.string(), common_);
        if (hasSharedEnding(file) && !files.empty() && hasNoEntryPoint(files)) {
            leaveOut(file, "no entry point was found in it");
            return;
        }
        for (std::size_t include = 1; include < files.size(); ++include)
            included_.insert(absolutePath(files[include].path));
        std::vector<std::string> entries;
        if (!files.empty() && common_.entry.empty() && common_.profile.empty())
            entries = separateEntryPoints(files);
        if (entries.empty())
            add(file.string(), {});
        for (const std::string& entry : entries)
            add(file.string(), entry);
    }

    void add(const std::string& path, const std::string& entry) {
        Request& request = found_.emplace_back(WorkItem{common_, entry, root_}).request;
        request.input = path;
        request.entry = entry.empty() ? request.entry : entry;
    }

    const std::string root_;
    const Request& common_;
    WorkList& list_;
    std::vector<WorkItem> found_;
    std::vector<LeftOut> others_;
    std::deque<fs::path> links_;
    std::set<fs::path> visited_;
    std::set<std::string> included_;
};

} // namespace

bool isOneInput(const std::string& folder) {
    std::error_code ignored;
    std::vector<fs::path> shaders = entriesOf(folder, ignored);
    std::erase_if(shaders, isHidden);
    std::vector<fs::path> folders = shaders;
    std::erase_if(folders, [&](const fs::path& entry) { return !fs::is_directory(entry, ignored); });
    std::erase_if(shaders, std::not_fn(mayBeShader));
    // A bundle's script puts its results in "out".
    const bool hasOnlyResults = folders.size() == 1 && folders.front().filename() == "out";
    return ((folders.empty() || hasOnlyResults) && isBundle(folder, shaders)) ||
           (folders.empty() && isPipeline(folder, shaders));
}

void addFolder(const std::string& folder, const Request& common, WorkList& list) {
    FolderSearch(folder, common, list).run();
}

} // namespace passlens::batch
