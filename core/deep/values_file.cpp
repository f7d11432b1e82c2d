#include "core/deep/values_file.h"

#include "core/model/keywords.h"
#include "core/pipeline/files.h"
#include "core/pipeline/json_text.h"
#include "core/source/lines.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <set>

namespace passlens::deep {
namespace {

using nlohmann::json;

std::vector<std::string> cellsOf(std::string_view row, char separator) {
    std::vector<std::string> cells(1);
    bool isQuoted = false;
    for (const char character : row) {
        if (character == '"')
            isQuoted = !isQuoted;
        else if (character == separator && !isQuoted)
            cells.emplace_back();
        else
            cells.back() += character;
    }
    for (std::string& cell : cells)
        cell = std::string(trimmed(cell));
    while (cells.size() > 1 && cells.back().empty())
        cells.pop_back();
    return cells;
}

/// A constant buffer has a row for each member, with its components in one cell. Any other has a row for each element.
void readTable(stepper::Inputs& inputs, const std::string& name, const std::string& path) {
    const std::string text = readSource(path);
    const std::vector<std::string_view> rows = splitLines(text);
    const std::string first = lowered(rows.empty() ? "" : rows.front());
    const std::size_t mark = first.find_first_of(";\t");
    const char separator = mark == std::string::npos ? ',' : first[mark];
    const std::vector<std::string> heading = cellsOf(first, separator);
    const bool hasHeading = !stepper::parseNumber(heading.front(), kFloat);
    const bool listsMembers = heading.size() > 1 && heading[0] == "name" && heading[1] == "value";
    std::vector<std::string> scalars;
    for (std::size_t row = hasHeading ? 1 : 0; row < rows.size(); ++row) {
        std::vector<std::string> cells = cellsOf(rows[row], separator);
        const bool isBlank = cells.size() == 1 && cells.front().empty();
        if (listsMembers)
            cells = cellsOf(cells.size() > 1 ? cells[1] : "", ',');
        else if (heading.front() == "element")
            cells.erase(cells.begin());
        // A struct, an array or a matrix has a row of its own above those of its parts.
        if (isBlank || (listsMembers && !stepper::parseNumber(cells.front(), kFloat)))
            continue;
        for (std::string& cell : cells) {
            if (!stepper::parseNumber(cell, kFloat))
                throw Refusal(path, concat("line ", row + 1, " has '", cell, "', which is not a number"));
            scalars.push_back(std::move(cell));
        }
    }
    if (scalars.empty())
        throw Refusal(path, "this table has no numbers");
    inputs.buffers[name] = {{}, std::move(scalars)};
}

void addValues(stepper::Inputs& inputs, const std::string& name, const json& value, const std::string& path,
               std::vector<std::string>& read) {
    if (value.is_structured()) {
        for (const auto& item : value.items())
            addValues(inputs,
                      value.is_array() ? concat(name, '[', item.key(), ']')
                                       : concat(name, name.empty() ? "" : ".", item.key()),
                      item.value(), path, read);
    } else if (name == "seed" && value.is_number_unsigned()) {
        inputs.seed = value.get<std::uint32_t>();
    } else if (!inputs.set(name, value.is_string() ? value.get<std::string>() : value.dump())) {
        if (!value.is_string())
            throw Refusal(path, concat("'", name, "' is neither a number nor the name of a file"));
        read.push_back((std::filesystem::path(folderOf(path)) / value.get<std::string>()).string());
        readBuffer(inputs, name, read.back());
    }
}

} // namespace

void readBuffer(stepper::Inputs& inputs, const std::string& name, const std::string& path) {
    if (path.ends_with(".csv") || path.ends_with(".CSV"))
        readTable(inputs, name, path);
    else if (std::string bytes = readBytes(path); !bytes.empty())
        inputs.buffers[name] = {std::move(bytes), {}};
    else
        throw Refusal(path, "this buffer is empty");
}

stepper::Inputs readValues(const std::string& path, std::vector<std::string>& read) try {
    read.push_back(path);
    const json values = parseJson(readSource(path));
    if (!values.is_object())
        throw Refusal(path, R"(values are a JSON object, such as {"uv": [0.5, 0.25], "bones": "bones.csv"})");
    stepper::Inputs inputs;
    addValues(inputs, {}, values, path, read);
    return inputs;
} catch (const json::exception& error) {

    throw Refusal(path, concat("this is not JSON: ", causeOf(error)));
}

void requireKnownNames(const stepper::Inputs& inputs, const Executable& executable, const std::string& path) {
    const std::vector<std::string> strangers =
        executable.obstacle.empty() ? inputs.strangersTo(executable) : std::vector<std::string>{};
    if (strangers.empty())
        return;
    std::set<std::string> names;
    for (const Object& object : executable.objects) {
        if (object.kind == Object::Kind::Local || object.kind == Object::Kind::Output)
            continue;
        names.insert(object.name);
        for (const ShapeMember& field :
             object.isAnonymous ? executable.shapes[object.shape].fields : std::vector<ShapeMember>{})
            names.insert(field.name);
    }
    throw Refusal(path, concat("the shader has no input '", strangers.front(), "'; it has ",
                               names.empty() ? "none" : join({names.begin(), names.end()}, ", ")));
}

} // namespace passlens::deep
