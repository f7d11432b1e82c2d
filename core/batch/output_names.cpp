#include "core/batch/output_names.h"

#include "core/model/keywords.h"
#include "core/support/files.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace passlens::batch {
namespace {

/// A manifest's words may be anything.
std::string asPartOfName(std::string text) {
    std::ranges::replace_if(text, [](char each) { return contains(R"(/\:*?"<>| ,)", {&each, 1}); }, '_');
    return text.empty() ? text : '.' + text;
}

} // namespace

std::vector<std::string> outputNamesOf(const WorkList& list) {
    namespace fs = std::filesystem;
    std::vector<fs::path> paths;
    fs::path shared;
    for (const WorkItem& item : list.items) {
        const std::string& input = item.request.input;
        const fs::path& path = paths.emplace_back(normalPath(
            absolutePath((fs::path(item.request.workingFolder) / (input.empty() ? "shader" : input)).string())));
        const fs::path folder =
            item.searchedFolder.empty() ? path.parent_path() : fs::path(normalPath(absolutePath(item.searchedFolder)));
        shared = paths.size() == 1 ? folder : shared;
        while (shared.has_relative_path() && *folder.lexically_relative(shared).begin() == "..")
            shared = shared.parent_path();
    }
    std::vector<std::string> names;
    std::map<std::string, Index> uses;
    for (std::size_t at = 0; at < paths.size(); ++at)
        ++uses[names.emplace_back(paths[at].lexically_relative(shared).generic_string() +
                                  asPartOfName(list.items[at].permutation))];
    std::map<std::string, Index> taken;
    for (std::size_t at = 0; at < names.size(); ++at) {
        names[at] += uses[names[at]] > 1 ? asPartOfName(list.items[at].request.entry) : "";
        if (const Index number = ++taken[names[at]]; number > 1)
            names[at] += concat('.', number);
    }
    return names;
}

std::string withExtension(const std::string& name, const std::string& extension) {
    const std::string ending = lowered(std::filesystem::path(name).extension().string());
    const bool isModule =
        ending == '.' + extension || (extension == "dxil" && isAmong(ending, " .cso .dxbc .dxo .bin "));
    return isModule ? name : concat(name, '.', extension);
}

} // namespace passlens::batch
