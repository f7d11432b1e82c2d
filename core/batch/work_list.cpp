#include "core/batch/work_list.h"

#include "core/model/keywords.h"
#include "core/pipeline/entry_point.h"
#include "core/pipeline/files.h"
#include "core/pipeline/json_text.h"
#include "core/pipeline/saved_trace.h"

#include <QDir>
#include <QRegularExpression>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace passlens::batch {
namespace {

using nlohmann::json;

constexpr std::size_t kMostItems = 1'000'000;

bool isShaderFile(const QFileInfo& file) {
    constexpr std::string_view kEndings = " hlsl fx usf glsl vert frag comp geom tesc tese mesh task rgen rint rahit "
                                          "rchit rmiss rcall spv spvasm dxil cso ll bc passlens ";
    return file.isFile() && isAmong(file.suffix().toLower().toStdString(), kEndings);
}

/// The stages of one pipeline, or a bundle.
bool isOneInput(const QDir& folder) {
    static const QRegularExpression kStageName(R"(^\d+-.+\.\w+$)");
    const auto isStage = [](const QFileInfo& file) { return kStageName.match(file.fileName()).hasMatch(); };
    const auto isSource = [](const QFileInfo& file) {
        return !QStringList{"spv", "spvasm", "dxil", "cso", "ll", "bc"}.contains(file.suffix().toLower());
    };
    const QFileInfoList files = folder.entryInfoList(QDir::Files);
    return folder.exists(QString::fromLatin1(kBundleTrace.data())) ||
           (std::ranges::any_of(files, isStage) && std::ranges::none_of(files, [&](const QFileInfo& file) {
                return isShaderFile(file) && isStage(file) == isSource(file);
            }));
}

bool isManifest(const std::string& path) {
    return isFile(path) && QString::fromStdString(path).endsWith(".json", Qt::CaseInsensitive);
}

void addInputs(const QDir& folder, std::vector<std::string>& paths) {
    // By bytes and not by locale, so that every machine has one order.
    QFileInfoList entries = folder.entryInfoList(QDir::Files | QDir::Dirs | QDir::NoDotAndDotDot, QDir::NoSort);
    std::ranges::sort(entries, {}, &QFileInfo::fileName);
    for (const QFileInfo& entry : entries) {
        if (entry.isDir() && !isOneInput(entry.filePath())) {
            if (!entry.isSymLink())
                addInputs(entry.filePath(), paths);
        } else if (entry.isDir() || isShaderFile(entry)) {
            paths.push_back(entry.filePath().toStdString());
        }
    }
}

/// Empty for a module, and for a file that cannot be read, whose own report will say why.
std::vector<SourceText> sourcesOf(const std::string& path, const Request& common) try {
    return hasSourceEnding(path) ? readSourceTree(path, common.includeFolders) : std::vector<SourceText>{};
} catch (const Refusal&) {
    return {};
}

/// Each entry point of a file is a shader, and a file that only serves those that include it is none.
void addFolder(const QDir& folder, const Request& common, std::vector<WorkItem>& items) {
    std::vector<std::string> paths;
    addInputs(folder, paths);
    std::set<std::string> included;
    std::vector<WorkItem> found;
    for (const std::string& path : paths) {
        const std::vector<SourceText> files = sourcesOf(path, common);
        for (std::size_t file = 1; file < files.size(); ++file)
            included.insert(absolutePath(files[file].path));
        std::vector<std::string> entries;
        if (!files.empty() && common.entry.empty() && common.profile.empty())
            entries = rivalEntryPoints(files);
        if (entries.empty())
            found.emplace_back(WorkItem{common, {}}).request.input = path;
        for (const std::string& entry : entries) {
            Request& request = found.emplace_back(WorkItem{common, entry}).request;
            std::tie(request.input, request.entry) = std::tie(path, entry);
        }
    }
    for (WorkItem& item : found) {
        const std::vector<SourceText> files = included.contains(absolutePath(item.request.input))
                                                  ? sourcesOf(item.request.input, common)
                                                  : std::vector<SourceText>{};
        if (files.empty() || !hasNoEntryPoint(files))
            items.push_back(std::move(item));
    }
}

/// It can name no program, since opening a file must not run one.
class Manifest {
public:
    Manifest(std::string path, std::vector<WorkItem>& items) : path_(std::move(path)), items_(items) {}

    void read(Request common) try {
        const json file = parseJson(readSource(path_));
        const json& shaders = file.is_array() || !file.contains("shaders") ? file : file["shaders"];
        if (!shaders.is_array() || shaders.empty())
            throw Refusal(
                path_,
                R"(a manifest lists its shaders, as in {"shaders": [{"input": "a.hlsl", "profile": "ps_6_6"}]})");
        // The worker starts in the manifest's folder, and the user's own paths lead from theirs.
        for (std::vector<std::string>* paths : {&common.includeFolders, &common.pdbs})
            std::ranges::transform(*paths, paths->begin(), absolutePath);
        for (std::string* program : {&common.dxc, &common.spirvOpt})
            *program = fileName(*program) == *program ? *program : absolutePath(*program);
        common.workingFolder = folderOf(path_);
        if (file.is_object() && file.contains("defaults"))
            apply(file["defaults"], common);
        for (const json& shader : shaders) {
            where_ = concat("shader ", &shader - &shaders.front() + 1, ": ");
            addShader(shader.is_string() ? json{{"input", shader}} : shader, common);
        }
    } catch (const json::exception& error) {
        throw Refusal(path_, concat(where_, "this is not a valid manifest: ", causeOf(error)));
    }

private:
    void addShader(const json& shader, Request request) {
        apply(shader, request);
        if (request.input.empty() && request.command.empty())
            throw Refusal(path_, where_ + R"(it has neither "input" nor "command")");
        const json permutations = shader.value("permutations", json::array());
        if (permutations.empty())
            items_.push_back({request, shader.value("name", "")});
        for (const json& permutation : permutations) {
            WorkItem& item = items_.emplace_back(WorkItem{request, {}});
            apply(permutation, item.request);
            const std::vector<std::string> own(item.request.defines.begin() + count(request.defines),
                                               item.request.defines.end());
            item.permutation = permutation.value("name", own.empty() ? concat(&permutation - &permutations.front() + 1)
                                                                     : join(own, " "));
        }
        if (items_.size() > kMostItems)
            throw Refusal(path_, concat("it has more than the limit of ", kMostItems, " shaders and permutations"));
    }

    void apply(const json& options, Request& request) const {
        static const std::map<std::string, std::string Request::*> kTexts{{"input", &Request::input},
                                                                          {"entry", &Request::entry},
                                                                          {"profile", &Request::profile},
                                                                          {"target", &Request::target},
                                                                          {"target_env", &Request::targetEnvironment},
                                                                          {"passes", &Request::passes},
                                                                          {"command", &Request::command}};
        static const std::map<std::string, std::vector<std::string> Request::*> kLists{
            {"include", &Request::includeFolders},
            {"defines", &Request::defines},
            {"arguments", &Request::compilerArguments},
            {"pdb", &Request::pdbs}};
        for (const auto& [key, value] : options.get<json::object_t>()) {
            if (kTexts.contains(key)) {
                request.*kTexts.at(key) = value.get<std::string>();
            } else if (kLists.contains(key)) {
                for (const auto& item : value.items()) {
                    const std::string text = item.value().is_string() || !value.is_object()
                                                 ? item.value().get<std::string>()
                                                 : item.value().dump();
                    (request.*kLists.at(key)).push_back(value.is_object() ? concat(item.key(), '=', text) : text);
                }
            } else if (key != "name" && key != "permutations") {
                throw Refusal(path_,
                              concat(where_, '"', key,
                                     "\" is no option; there are input, entry, profile, defines, include, arguments, "
                                     "command, target, target_env, passes, pdb, name and permutations"));
            }
        }
        std::ranges::replace(request.input, '\\', '/');
    }

    std::string path_;
    std::string where_;
    std::vector<WorkItem>& items_;
};

} // namespace

std::string WorkItem::name() const {
    return concat(request.input.empty() ? request.command : request.input,
                  permutation.empty() ? "" : concat(" [", permutation, ']'));
}

bool isBatch(const std::string& path) {
    const QDir folder(QString::fromStdString(path));
    return isManifest(path) || (!path.empty() && folder.exists() && !isOneInput(folder));
}

WorkList listWork(const std::vector<std::string>& inputs, const Request& common) {
    WorkList list{{}, inputs.size() > 1};
    for (const std::string& input : inputs) {
        const std::size_t before = list.items.size();
        if (!isBatch(input)) {
            list.items.push_back({common, {}});
            list.items.back().request.input = input;
            continue;
        }
        list.isSeveral = true;
        if (isManifest(input))
            Manifest(input, list.items).read(common);
        else
            addFolder(QDir(QString::fromStdString(input)), common, list.items);
        if (list.items.size() == before)
            throw Refusal(input, "this folder has no shaders, and no modules named like 001-pass.ext");
    }
    return list;
}

void keepShard(WorkList& list, const std::string& shard) {
    static const QRegularExpression kShard(R"(^(\d{1,6})/(\d{1,6})$)");
    const QRegularExpressionMatch match = kShard.match(QString::fromStdString(shard));
    const int part = match.captured(1).toInt();
    const int parts = match.captured(2).toInt();
    if (part < 1 || part > parts)
        throw Refusal("--shard",
                      concat("'", shard, "' is not a part of a whole; give one such as 2/8, counting from 1"));
    std::map<std::string, Index> numbers;
    for (const WorkItem& item : list.items)
        numbers.try_emplace(item.request.input + item.request.command, count(numbers));
    std::erase_if(list.items, [&](const WorkItem& item) {
        return numbers[item.request.input + item.request.command] % parts != part - 1;
    });
    list.isSeveral = true;
}

} // namespace passlens::batch
