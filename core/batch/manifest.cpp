#include "core/batch/manifest.h"

#include "core/frontends/compiler_arguments.h"
#include "core/model/keywords.h"
#include "core/support/files.h"
#include "core/support/json_text.h"

#include <algorithm>
#include <map>

namespace passlens::batch {
namespace {

using nlohmann::json;

constexpr std::size_t kMostItems = 1'000'000;

/// It can name no program, since opening a file must not run one.
class Manifest {
public:
    Manifest(std::string path, std::vector<WorkItem>& items) : path_(std::move(path)), items_(items) {}

    void read(Request common) try {
        static const json kNothing;
        const json file = parseJson(readSource(path_));
        const json& shaders = file.is_array() || !file.contains("shaders") ? file : file["shaders"];
        if (!shaders.is_array() || shaders.empty())
            throw UserError(
                path_,
                R"(a manifest lists its shaders, as in {"shaders": [{"input": "a.hlsl", "profile": "ps_6_6"}]})");
        // The worker starts in the manifest's folder, and the user's own paths lead from theirs.
        for (std::vector<std::string>* paths : {&common.includeFolders, &common.pdbs})
            std::ranges::transform(*paths, paths->begin(), absolutePath);
        for (std::string* program : {&common.dxc, &common.glslang, &common.slangc, &common.spirvOpt})
            *program = fileName(*program) == *program ? *program : absolutePath(*program);
        common.workingFolder = folderOf(path_);
        for (const auto& [key, value] : file.is_object() ? file.items() : kNothing.items()) {
            if (key == "defaults")
                apply(value, common, {});
            else if (key != "shaders" && key != "$schema")
                throw UserError(path_,
                                concat('"', key, R"(" is no part of a manifest, which has "defaults" and "shaders")"));
        }
        requireWithinLimit(shaders);
        for (const json& shader : shaders) {
            where_ = concat("shader ", &shader - &shaders.front() + 1, ": ");
            addShader(shader.is_string() ? json{{"input", shader}} : shader, common);
        }
    } catch (const json::exception& error) {
        throw UserError(path_, concat(where_, "this is not a valid manifest: ", causeOf(error)));
    }

private:
    void requireWithinLimit(const json& shaders) const {
        std::size_t total = 0;
        for (const json& shader : shaders)
            total += std::max<std::size_t>(shader.contains("permutations") ? shader["permutations"].size() : 0, 1);
        if (total > kMostItems)
            throw UserError(path_, concat("it has more than the limit of ", kMostItems, " shaders and permutations"));
    }

    void addShader(const json& shader, Request request) {
        apply(shader, request, " name permutations ");
        if (request.input.empty() && request.command.empty())
            throw UserError(path_, where_ + R"(it has neither "input" nor "command")");
        const json permutations = shader.value("permutations", json::array());
        if (!permutations.is_array())
            throw UserError(
                path_,
                where_ + R"("permutations" is a list, as in [{"defines": {"LOD": 1}}, {"defines": {"LOD": 2}}])");
        if (permutations.empty())
            items_.push_back({request, shader.value("name", "")});
        for (const json& permutation : permutations) {
            WorkItem& item = items_.emplace_back(WorkItem{request, {}});
            apply(permutation, item.request, " name ");
            const std::vector<std::string> own(item.request.defines.begin() + count(request.defines),
                                               item.request.defines.end());
            item.permutation = permutation.value("name", own.empty() ? concat(&permutation - &permutations.front() + 1)
                                                                     : join(own, " "));
        }
    }

    /// `others` are the keys that belong at this level and are no options.
    void apply(const json& options, Request& request, std::string_view others) const {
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
                    if (value.is_object() &&
                        (key != "defines" || item.value().is_null() || item.value().is_structured()))
                        throw UserError(path_, concat(where_, '"', key, "\" cannot hold ", value.dump(),
                                                      "; give a list of strings"));
                    const std::string text = item.value().is_string() || !value.is_object()
                                                 ? item.value().get<std::string>()
                                                 : item.value().dump();
                    if (key == "arguments")
                        addCompilerArgument(request, text);
                    else
                        (request.*kLists.at(key)).push_back(value.is_object() ? concat(item.key(), '=', text) : text);
                }
            } else if (key == "name" || key == "permutations") {
                if (!isAmong(key, others))
                    throw UserError(path_, concat(where_, '"', key, "\" belongs to a shader, and has no meaning here"));
            } else {
                throw UserError(
                    path_,
                    concat(where_, '"', key,
                           "\" is not a known key; the keys are input, entry, profile, defines, include, arguments, "
                           "command, target, target_env, passes, pdb, name and permutations"));
            }
        }
        std::ranges::replace(request.input, '\\', '/');
        for (std::vector<std::string>* paths : {&request.includeFolders, &request.pdbs})
            for (std::string& path : *paths)
                std::ranges::replace(path, '\\', '/');
        if (request.input == kStandardInput)
            request.input.insert(0, "./");
    }

    std::string path_;
    std::string where_;
    std::vector<WorkItem>& items_;
};

} // namespace

bool isManifest(const std::string& path) {
    return isFile(path) && lowered(path).ends_with(".json");
}

void addManifest(const std::string& path, const Request& common, WorkList& list) {
    Manifest(path, list.items).read(common);
}

} // namespace passlens::batch
