// Holds the values that were read against a shader's inputs.
#include "core/debugger/values/table_buffer.h"
#include "core/debugger/values/values_file.h"
#include "core/support/files.h"

#include <algorithm>
#include <set>

namespace passlens::stepper {
namespace {

std::string inputNamesOf(const Executable& executable) {
    std::set<std::string> names;
    for (const Object& object : executable.objects) {
        if (!isInput(object))
            continue;
        const Shape& shape = executable.shapes[object.shape];
        names.insert(object.name + (shape.kind == Shape::Kind::Bindings ? "[N]" : ""));
        for (const ShapeMember& field : shape.fields)
            if (object.isAnonymous && !field.name.empty())
                names.insert(field.name);
    }
    return names.empty() ? "none" : join({names.begin(), names.end()}, ", ");
}

std::string whyStranger(const Executable& executable, const std::string& name, bool isFile) {
    const std::optional<InputPart> found = findInput(executable, name);
    if (found && found->object->kind == Object::Kind::Image)
        return concat('\'', name,
                      "' is a texture or a typed buffer, which takes one colour, such as [1, 0, 0, 1], or a PNG, EXR "
                      "or HDR file");
    if (found && isFile && found->object->kind == Object::Kind::Buffer)
        return concat('\'', name, "' is part of a buffer; give the file to '", found->object->name, found->binding,
                      '\'');
    if (found && isFile)
        return concat('\'', name, "' is no buffer, so it takes numbers and not a file");
    if (found)
        return concat('\'', name, "' has several parts, and is given one number");
    const std::size_t last = name.find_last_of('[');
    if (last != std::string::npos && indexIn(std::string_view(name).substr(last)))
        if (const std::optional<InputPart> whole = findInput(executable, name.substr(0, last)))
            if (const Shape& shape = executable.shapes[whole->part.shape]; shape.element != kNone)
                return concat("the shader has no input '", name, "', since '", name.substr(0, last), "' has ",
                              counted(shape.length, "element"));
    return concat("the shader has no input '", name, "'; it has ", inputNamesOf(executable));
}

void requireFittingValues(const Inputs& inputs, const Executable& executable, const std::string& path) {
    std::map<std::string, std::string> spellings;
    for (const auto& [name, text] : inputs.values()) {
        const std::optional<InputScalar> scalar = findScalar(executable, name);
        if (!scalar)
            continue;
        if (const std::string cause = whyUnfit(text, scalar->type); !cause.empty())
            throw UserError(path, concat(text, ", for '", name, "', ", cause));
        if (const auto [other, isNew] = spellings.emplace(scalar->name, name); !isNew)
            throw UserError(path, concat('\'', name, "' is given twice, also as '", other->second, '\''));
    }
}

void placeBuffer(BufferData& data, const InputPart& buffer, const Runnable& runnable, const Inputs& inputs) {
    if (data.table == nullptr) {
        requireEnoughBytes(runnable.executable->shapes, buffer.part.shape, data);
        return;
    }
    data = {.path = data.path, .table = data.table};
    const Table table = parseTable(*data.table, data.path);
    TableBuffer target(table, runnable, inputs, buffer);
    if (!target.isSpirv && buffer.object->name == "ResourceDescriptorHeap")
        throw UserError(data.path, "DXIL has no members or types for a buffer in the heap; export it as bytes");
    if (table.listsMembers())
        placeMembers(target, data);
    else
        placeElements(target, data);
}

} // namespace

void requireKnownNames(const Inputs& inputs, const Executable& executable, const std::string& path) {
    if (!executable.whyNot.empty())
        return;
    if (const std::vector<std::string> strangers = inputs.strangersTo(executable); !strangers.empty())
        throw UserError(path,
                        inputs.textures.contains(strangers.front()) && findInput(executable, strangers.front())
                            ? concat('\'', strangers.front(), "' is no texture, and is given an image")
                            : whyStranger(executable, strangers.front(), inputs.buffers.contains(strangers.front())));
    requireFittingValues(inputs, executable, path);
}

void placeValues(Inputs& inputs, const Runnable& runnable) {
    const Executable& executable = *runnable.executable;
    if (!executable.whyNot.empty())
        throw UserError(inputs.path.empty() ? "values" : inputs.path,
                        "the shader cannot be run: the interpreter does not support " + executable.whyNot);
    if (const std::optional<std::uint32_t> seed = std::exchange(inputs.seedInFile, {})) {
        if (!findScalar(executable, "seed"))
            inputs.unset("seed");
        else if (inputs.seed == *seed)
            inputs.seed = 0;
    }
    requireFittingValues(inputs, executable, inputs.path);
    for (auto& [name, data] : inputs.buffers)
        if (const std::optional<InputPart> buffer = findBuffer(executable, name))
            placeBuffer(data, *buffer, runnable, inputs);
    inputs.reference = runnable.executable;
}

void requireKeptNames(const Inputs& inputs, const Executable& later) {
    const std::vector<std::string> lost = inputs.strangersTo(later);
    if (lost.empty() || inputs.reference == nullptr)
        return;
    // An input that is merely gone needs no value. One that has taken its place would get none.
    for (const Object& object : later.objects) {
        const auto isSame = [&](const Object& other) {
            return other.name == object.name || (!other.semantic.empty() && other.semantic == object.semantic);
        };
        if (isInput(object) && object.kind != Object::Kind::Shared &&
            std::ranges::none_of(inputs.reference->objects, isSame) && !findInput(*inputs.reference, object.name))
            throw UserError(inputs.path,
                            concat("this stage has no input '", lost.front(), "', and a pass may have renamed it to '",
                                   object.name, "'; choose an earlier stage"));
    }
}

} // namespace passlens::stepper
