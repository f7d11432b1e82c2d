#include "core/debugger/values/values_file.h"

#include "core/debugger/values/table.h"
#include "core/debugger/values/texture_file.h"
#include "core/model/keywords.h"
#include "core/support/files.h"
#include "core/support/json_text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

namespace passlens::stepper {
namespace {

using nlohmann::json;

const std::vector<std::string> kWraps{"repeat", "mirror", "clamp", "border"};
const std::vector<std::string> kComparisons{"<=", "<", ">=", ">"};

/// A table that was taken for bytes would give numbers too, so text is a table unless its name says otherwise.
bool isTable(const std::string& path, std::string_view bytes) {
    constexpr std::size_t kSampleBytes = 4096;
    const std::string extension = lowered(std::filesystem::path(path).extension().string());
    const std::string text = decodeText(bytes.substr(0, kSampleBytes));
    const auto isPrintable = [](char each) { return (each >= ' ' && each <= '~') || each == '\n' || each == '\t'; };
    return isAmong(extension, " .csv .tsv .txt ") || hasExportHeading(text) ||
           (extension != ".bin" && text.find_first_of(",\n") != std::string::npos &&
            std::ranges::all_of(text, isPrintable));
}

std::string besideValues(const Inputs& inputs, const std::string& path) {
    return (std::filesystem::path(folderOf(inputs.path)) / path).string();
}

bool namesImages(const json& value) {
    return value.is_string() ? isImageFile(value.get<std::string>())
                             : value.is_array() && !value.empty() && std::ranges::all_of(value, namesImages);
}

bool describesTexture(const json& value) {
    return value.is_object() &&
           std::ranges::any_of(std::array{"file", "layers", "slices", "levels"},
                               [&](const char* key) { return value.contains(key) && namesImages(value[key]); });
}

void addTexture(Inputs& inputs, const std::string& name, const json& description) {
    const auto pathsIn = [&](const json& value) {
        std::vector<std::string> paths;
        for (const json& each : value) {
            if (!each.is_string())
                throw UserError(inputs.path, concat("the images of '", name, "' are nested too deeply"));
            paths.push_back(besideValues(inputs, each.get<std::string>()));
        }
        return paths;
    };
    const auto choiceOf = [&](const std::string& key, const std::vector<std::string>& words) {
        const auto word = std::ranges::find_if(
            words, [&](const std::string& each) { return !description.contains(key) || description[key] == each; });
        if (word == words.end())
            throw UserError(inputs.path, concat("the ", key, " of '", name, "' must be one of ", join(words, ", ")));
        return word - words.begin();
    };
    TextureFiles files;
    for (const auto& [key, value] : description.items()) {
        if (isAmong(key, " file layers slices levels ") && namesImages(value) && files.levels.empty())
            for (const json& level : key == "levels" ? value : json::array({value}))
                files.levels.push_back(pathsIn(level));
        else if (key == "levels" && value.is_number_unsigned() && value != 0)
            files.mostLevels = value.get<std::size_t>();
        else if (key == "srgb" && value.is_boolean())
            files.isSrgb = value.get<bool>();
        else if (!isAmong(key, " filter wrap compare "))
            throw UserError(inputs.path,
                            concat("the texture '", name, "' cannot take this '", key,
                                   "'; it takes one of file, layers, slices and levels, with srgb, filter, "
                                   "wrap, compare and a number of levels"));
    }
    files.isVolume = description.contains("slices");
    Texture texture = readTexture(files);
    texture.isLinear = choiceOf("filter", {"linear", "nearest"}) == 0;
    texture.wrap = static_cast<Texture::Wrap>(choiceOf("wrap", kWraps));
    texture.comparison = static_cast<Texture::Comparison>(choiceOf("compare", kComparisons));
    inputs.textures[name] = std::make_shared<const Texture>(std::move(texture));
}

void addValues(Inputs& inputs, const std::string& name, const json& value) {
    if (inputs.textures.contains(name))
        throw UserError(inputs.path, concat('\'', name, "' is given twice"));
    if (describesTexture(value)) {
        addTexture(inputs, name, value);
        return;
    }
    if (value.is_structured() && !value.empty()) {
        for (const auto& item : value.items())
            addValues(inputs, value.is_array() ? concat(name, '[', item.key(), ']') : concat(name, '.', item.key()),
                      item.value());
        return;
    }
    if (inputs.isSet(name) || inputs.buffers.contains(name))
        throw UserError(inputs.path, concat('\'', name, "' is given twice"));
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (inputs.set(name, text))
        return;
    if (!value.is_string() || text.empty())
        throw UserError(inputs.path, concat('\'', name, "' is neither a number nor the name of a file"));
    readBuffer(inputs, name, besideValues(inputs, text));
}

} // namespace

void readBuffer(Inputs& inputs, const std::string& name, const std::string& path) {
    if (isImageFile(path)) {
        inputs.textures[name] = std::make_shared<const Texture>(readTexture({{{path}}}));
        return;
    }
    BufferData data{.bytes = readBytes(path), .path = path};
    if (data.bytes.empty())
        throw UserError(path, "this buffer is empty");
    if (isTable(path, data.bytes)) {
        data.bytes = {};
        data.table = std::make_shared<const std::string>(readSource(path));
        parseTable(*data.table, path); // What is wrong for any shader is said before one is compiled.
    }
    inputs.buffers[name] = std::move(data);
}

std::vector<std::pair<std::string, std::string>> valuesFiles(const Inputs& inputs) {
    std::vector<std::pair<std::string, std::string>> files{{"values.json", ""}};
    json values = json::object();
    for (const auto& [name, text] : inputs.values())
        values[name] = json::accept(text) ? json::parse(text) : json(text);
    for (const auto& [name, texture] : inputs.textures) {
        json levels = json::array();
        for (const TextureLevel& level : texture->levels) {
            levels.emplace_back();
            for (std::int64_t layer = 0; layer < level.size[2]; ++layer)
                levels.back().push_back(
                    files.emplace_back(concat("texture", files.size(), ".exr"), exrOf(level, layer)).first);
        }
        // The layers of a volume halve with its levels, and those are averaged again.
        const bool isVolume = levels.front().size() != levels.back().size();
        values[name] = isVolume || levels.size() == 1
                           ? json{{isVolume ? "slices" : "layers", levels.front()}, {"levels", levels.size()}}
                           : json{{"levels", levels}};
        values[name].update({{"filter", texture->isLinear ? "linear" : "nearest"},
                             {"wrap", kWraps.at(static_cast<std::size_t>(texture->wrap))},
                             {"compare", kComparisons.at(static_cast<std::size_t>(texture->comparison))}});
    }
    files.front().second = values.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
    return files;
}

Inputs readValues(const std::string& path) try {
    const std::string text = readSource(path);
    const json values = parseJson(text);
    if (!values.is_object())
        throw UserError(path, R"(values are a JSON object, such as {"uv": [0.5, 0.25], "bones": "bones.csv"})");
    Inputs inputs;
    inputs.path = path;
    for (const auto& item : values.items())
        addValues(inputs, item.key(), item.value());
    for (const auto& [name, number] : inputs.values())
        if (name == "seed" && whyUnfit(number, kUint).empty())
            inputs.seedInFile = inputs.seed = inputs.given(name, kUint).value_or(Number{}).bits;
    return inputs;
} catch (const json::exception& error) {
    throw UserError(path, concat("this is not JSON: ", causeOf(error)));
}

} // namespace passlens::stepper
