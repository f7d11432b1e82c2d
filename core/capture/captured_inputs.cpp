#include "core/capture/captured_inputs.h"

#include "core/capture/capture.h"
#include "core/capture/questions.h"
#include "core/debugger/values/values_file.h"
#include "core/support/files.h"

#include <nlohmann/json.hpp>

#include <set>

namespace passlens::capture {
namespace {

using nlohmann::json;
using namespace stepper;

class Placer {
public:
    Placer(Inputs& inputs, const Executable& executable, std::string folder)
        : inputs_(inputs), users_(inputs), executable_(executable), folder_(std::move(folder)) {}

    void place(const json& answer) {
        const json buffers = answer.value("buffers", json::array());
        const json textures = answer.value("textures", json::array());
        for (const Object& object : executable_.objects) {
            for (const json& buffer : buffers)
                if (object.kind == Object::Kind::Buffer && buffer.at("slot") == object.slot)
                    placeBuffer(object, buffer);
            for (const json& texture : textures)
                if (object.kind == Object::Kind::Image && texture.at("slot") == object.slot)
                    placeTexture(object, texture);
            for (const std::string axis : {"", "ddx.", "ddy."})
                if (const json::json_pointer path("/numbers/" + axis +
                                                  (object.slot.empty() ? object.semantic : object.slot));
                    object.kind == Object::Kind::Input && answer.contains(path))
                    placeNumbers(object, axis, answer[path]);
        }
    }

    /// What the shader can read, and neither the capture nor the user gives.
    [[nodiscard]] std::vector<std::string> seeded() const {
        std::set<std::string> names;
        for (const Object& object : executable_.objects)
            if (!object.slot.empty() && isInput(object) && !placed_.contains(&object) && !isUsers(object.name))
                names.insert(object.name);
        return {names.begin(), names.end()};
    }

private:
    [[nodiscard]] bool isUsers(const std::string& name) const {
        return users_.buffers.contains(name) || users_.textures.contains(name) || users_.isSet(name) ||
               users_.isSet(name + "[0]");
    }

    [[nodiscard]] std::string nameOf(const Object& object, const json& resource) const {
        return executable_.shapes[object.shape].kind == Shape::Kind::Bindings
                   ? concat(object.name, '[', resource.at("element").get<std::uint32_t>(), ']')
                   : object.name;
    }

    void placeBuffer(const Object& object, const json& buffer) {
        const std::string name = nameOf(object, buffer);
        const std::optional<InputPart> found = findBuffer(executable_, name);
        if (!found || found->object != &object || isUsers(name))
            return;
        BufferData& data = inputs_.buffers[name] = {.bytes = peekBytes(buffer.at("file")), .path = name};
        // A range may be shorter than its block, where the shader does not read the rest.
        const std::optional<ShapePart> array = openArrayOf(executable_.shapes, found->part.shape);
        data.bytes.resize(std::max<std::size_t>(data.bytes.size(),
                                                array ? array->offset : executable_.shapes[found->part.shape].bytes));
        placed_.insert(&object);
    }

    void placeTexture(const Object& object, const json& texture) {
        const std::string name = nameOf(object, texture);
        if (isUsers(name) || !findInput(executable_, name))
            return;
        const std::string path = folder_ + "/texture.json";
        writeScratchFile(path, json{{"texture", texture.at("texture")}}.dump());
        inputs_.textures[name] = readValues(path).textures.at("texture");
        placed_.insert(&object);
    }

    void placeNumbers(const Object& object, const std::string& axis, const json& numbers) {
        const Shape& shape = executable_.shapes[object.shape];
        const bool isScalar = shape.kind == Shape::Kind::Scalar;
        for (std::size_t at = 0; at < std::min<std::size_t>(numbers.size(), shape.scalars); ++at) {
            const std::string suffix = isScalar ? "" : concat('[', at, ']');
            const std::string name = axis + object.name + suffix;
            const std::string text = numbers[at].is_string() ? numbers[at].get<std::string>() : numbers[at].dump();
            if (const std::optional<InputScalar> scalar = findScalar(executable_, name);
                scalar && whyUnfit(text, scalar->type).empty() && !users_.isSet(name) &&
                !users_.isSet(axis + object.semantic + suffix)) {
                inputs_.set(name, text);
                placed_.insert(&object);
            }
        }
    }

    Inputs& inputs_;
    const Inputs users_;
    const Executable& executable_;
    std::string folder_;
    std::set<const Object*> placed_;
};

/// The vertex or the pixel that the user has chosen, if any.
void addChoice(json& job, const Inputs& inputs, const Executable& executable) {
    const Launch launch = launchOf(executable, inputs);
    if (!launch.isChosenByUser())
        return;
    job["x"] = launch.position()[0];
    job["y"] = launch.position()[1];
}

} // namespace

std::vector<std::string> addCapturedInputs(Inputs& inputs, const Request& request, const Executable& executable,
                                           const std::stop_token& stop) {
    const std::shared_ptr<const Capture> capture = readCapture(request, stop);
    const auto [event, shader] = chooseShader(*capture, request);
    if (!capture->whyNotReplayed.empty() || capture->api != "Vulkan")
        return {concat("Inputs are generated from a seed, because ",
                       capture->api == "Vulkan" ? "the capture does not replay here."
                                                : "real inputs are read only from Vulkan captures.")};
    const ScratchFolder folder;
    json job{{"question", "resources"},
             {"event", event->number},
             {"stage", shader->stage},
             {"folder", folder.path()},
             {"slots", json::array()}};
    for (const Object& object : executable.objects)
        job["slots"].push_back(object.slot);
    std::vector<json> answers{ask(request, job, stop)};
    // Apart, since RenderDoc's debugger gives these, and may crash.
    if (shader->stage == "vs" || shader->stage == "ps") {
        job["question"] = "invocation";
        addChoice(job, inputs, executable);
        answers.push_back(ask(request, job, stop));
    } else if (const Launch launch = launchOf(executable, inputs); launch.isWorkgroup() && !launch.isChosenByUser()) {
        for (const char axis : {'x', 'y', 'z'})
            inputs.set(concat(semantic::kDispatchId, '.', axis), "0");
    }
    Placer placer(inputs, executable, folder.path());
    std::set<std::string> remarks;
    for (const json& answer : answers) {
        placer.place(answer);
        for (const json& remark : answer.value("remarks", json::array()))
            remarks.insert(remark.get<std::string>() + '.');
        if (answer.contains("error"))
            remarks.insert(concat("Not all inputs could be read from the capture: ", answer.value("error", ""), '.'));
    }
    const std::vector<std::string> seeded = placer.seeded();
    std::vector<std::string> sentences{concat(
        "Inputs are those of event ", event->number,
        seeded.empty() ? "." : concat(", except these, which are generated from a seed: ", join(seeded, ", "), '.'))};
    sentences.insert(sentences.end(), remarks.begin(), remarks.end());
    return sentences;
}

} // namespace passlens::capture
