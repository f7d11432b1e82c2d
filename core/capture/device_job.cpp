#include "core/capture/device_job.h"

#include "core/support/files.h"
#include "core/support/scratch_folder.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace passlens::capture {
namespace {

using nlohmann::json;
using namespace stepper;

/// Of an array of resources, so many get content of their own. No seeded index is higher.
constexpr std::uint32_t kOwnElements = 18;
/// Of an open array that is seeded, so many elements are filled, and any other that the invocation reads.
constexpr std::uint64_t kFilledElements = 256;
constexpr std::uint64_t kLargestBuffer = std::uint64_t{256} << 20U;
constexpr double kLargestTarget = 4096;

/// The suffix of each: empty for a single resource, or "[2]".
std::vector<std::string> elementsOf(const Executable& executable, const Object& object) {
    const Shape& shape = executable.shapes[object.shape];
    std::vector<std::string> suffixes(shape.kind == Shape::Kind::Bindings ? std::min(shape.length, kOwnElements) : 1);
    for (std::size_t at = 0; shape.kind == Shape::Kind::Bindings && at < suffixes.size(); ++at)
        suffixes[at] = concat('[', at, ']');
    return suffixes;
}

class JobWriter {
public:
    JobWriter(const Runnable& runnable, const Inputs& inputs, std::string folder)
        : executable_(*runnable.executable), inputs_(inputs), folder_(std::move(folder)),
          machine_(executable_, inputs, {.cache = runnable.groupRuns.get()}), launch_(machine_.launch()),
          memory_(executable_, inputs, launch_, launch_.chosen()) {
        while (machine_.isRunning())
            machine_.step();
    }

    json write() {
        job_ = invocationOf(executable_, launch_);
        for (std::uint32_t index = 0; index < executable_.objects.size(); ++index) {
            const Object& object = executable_.objects[index];
            const std::vector<std::string> elements = elementsOf(executable_, object);
            for (std::uint32_t element = 0; element < elements.size() && !object.slot.empty(); ++element) {
                if (object.kind == Object::Kind::Buffer)
                    job_["buffers"][object.slot].push_back(
                        writeBuffer({index, element}, object.name + elements[element]));
                else if (object.kind == Object::Kind::Image)
                    job_["images"][object.slot].push_back(writeImage(object.name + elements[element]));
            }
            if (object.kind == Object::Kind::Input)
                addInput(index);
        }
        return job_;
    }

private:
    std::string writeFile(std::string_view content) {
        std::string name = concat(files_++, ".bin");
        writeScratchFile(concat(folder_, '/', name), content);
        return name;
    }

    std::string writeBuffer(Address address, const std::string& name) {
        const Object& object = executable_.objects[address.object];
        Index shape = object.shape;
        while (executable_.shapes[shape].kind == Shape::Kind::Bindings)
            shape = executable_.shapes[shape].element;
        const std::optional<ShapePart> array = openArrayOf(executable_.shapes, shape);
        const bool isMeasured =
            inputs_.buffers.contains(name) ||
            std::ranges::count(executable_.operations, Operation::Code::Length, &Operation::code) > 0;
        std::uint64_t size = isMeasured ? memory_.bytesAfter(address) : executable_.shapes[shape].bytes;
        size = std::min(size, kLargestBuffer);
        std::uint64_t filled = size;
        if (array && !inputs_.buffers.contains(name))
            filled = std::min(size, array->offset + (kFilledElements * executable_.shapes[array->shape].stride));
        std::string bytes(std::max<std::uint64_t>(size, 4), '\0');
        const auto fill = [&](std::uint64_t offset, Numeric type) {
            if (offset + type.bytes() > size)
                return;
            const std::uint64_t bits = memory_.load(address, offset, type).bits;
            std::memcpy(&bytes[offset], &bits, type.bytes());
        };
        // Scalar by scalar is slow, and of a buffer that is given, it is needed only where its values are used.
        if (const auto given = inputs_.buffers.find(name); given != inputs_.buffers.end()) {
            given->second.bytes.copy(bytes.data(), bytes.size());
            filled = std::min<std::uint64_t>(filled, kOpenLength);
        }
        for (std::uint64_t offset = 0; offset < filled;) {
            const std::optional<Leaf> leaf = leafAt(executable_.shapes, shape, offset);
            if (leaf)
                fill(leaf->offset, leaf->type);
            offset = leaf ? leaf->offset + leaf->type.bytes() : offset + 1;
        }
        for (const NamedNumber& read : machine_.inputsRead())
            if (const std::optional<InputPart> input = findInput(executable_, read.name);
                input && input->object == &object && object.name + input->binding == name)
                fill(input->part.offset, read.number.type);
        return writeFile(bytes);
    }

    json writeImage(const std::string& name) {
        json image{{"size", kImageSize}};
        for (int channel = 0; channel < 4; ++channel)
            image["colour"].push_back(
                inputs_.given(concat(name, '[', channel, ']'), kFloat).value_or(Number{}).value());
        const auto given = inputs_.textures.find(name);
        if (given == inputs_.textures.end())
            return image;
        const Texture& texture = *given->second;
        for (const auto& [size, texels] : texture.levels)
            image["levels"].push_back(
                {{"size", size},
                 {"file", writeFile({reinterpret_cast<const char*>(texels.data()), texels.size() * sizeof(float)})}});
        image.update({{"integer_scale", texture.integerScale},
                      {"is_linear", texture.isLinear},
                      {"wrap", texture.wrap},
                      {"comparison", texture.comparison}});
        return image;
    }

    void addInput(std::uint32_t index) {
        const Object& object = executable_.objects[index];
        const Shape& shape = executable_.shapes[object.shape];
        const auto bitsAt = [&](std::uint64_t offset) { return memory_.load({index}, offset, shape.numeric).bits; };
        constexpr std::string_view kLocation = "location";
        if (object.hasDefault) {
            job_["constants"][object.slot] = {{"bits", bitsAt(0)},
                                              {"bytes", shape.numeric == kBool ? 4 : shape.numeric.bytes()}};
        } else if (object.slot.starts_with(kLocation)) {
            std::uint32_t location = std::stoul(object.slot.substr(kLocation.size()));
            addLocations(index, {object.shape}, location);
        } else if (object.semantic == "SV_INSTANCEID") {
            job_["instance"] = bitsAt(0);
        } else if (object.semantic == "SV_ISFRONTFACE") {
            job_["is_front"] = bitsAt(0) != 0;
        } else if (object.semantic == semantic::kPosition && shape.scalars == 4) {
            job_["z"] = Number{kFloat, bitsAt(8)}.value();
            job_["w"] = Number{kFloat, bitsAt(12)}.value();
        } else if (object.semantic == semantic::kGroupCount) {
            job_["groups"] = {bitsAt(0), bitsAt(4), bitsAt(8)};
        }
    }

    /// Each scalar or vector takes one. In a pixel shader, the quad's other pixels give its slopes.
    void addLocations(std::uint32_t index, const ShapePart& part, std::uint32_t& location) {
        const Shape& shape = executable_.shapes[part.shape];
        for (const ShapeMember& field : shape.fields)
            addLocations(index, memberOf(part, field), location);
        for (std::uint32_t at = 0; shape.kind == Shape::Kind::Array && at < shape.length; ++at)
            addLocations(index, elementOf(executable_.shapes, part, at), location);
        if (shape.kind != Shape::Kind::Scalar && shape.kind != Shape::Kind::Vector)
            return;
        json input{{"location", location++}};
        forEachScalar(executable_.shapes, part.shape, [&](Numeric type, std::uint64_t offset, auto) {
            if (type.bits != 32)
                throw UserError("RenderDoc", "PassLens gives a device only inputs of 32 bits");
            const auto valueIn = [&](std::uint32_t lane) {
                return Number{
                    type, Memory(executable_, inputs_, launch_, lane).load({index}, part.offset + offset, type).bits};
            };
            const std::uint32_t own = launch_.chosen();
            input["kind"] = type.kind;
            input["bits"].push_back(valueIn(own).bits);
            for (const auto& [axis, bit] : {std::pair("ddx", 1U), {"ddy", 2U}})
                input[axis].push_back(executable_.stage == ShaderStage::Pixel
                                          ? valueIn(own | bit).value() - valueIn(own & ~bit).value()
                                          : 0);
        });
        job_["inputs"].push_back(std::move(input));
    }

    const Executable& executable_;
    const Inputs& inputs_;
    std::string folder_;
    Machine machine_;
    const Launch& launch_;
    Memory memory_;
    json job_;
    int files_ = 0;
};

} // namespace

void makeTexturesPlain(const Executable& executable, Inputs& inputs) {
    for (const Object& object : executable.objects)
        for (const std::string& element : object.kind == Object::Kind::Image && !object.slot.empty()
                                              ? elementsOf(executable, object)
                                              : std::vector<std::string>{})
            for (int channel = 0; channel < 4 && !inputs.textures.contains(object.name + element); ++channel)
                if (const std::string name = concat(object.name, element, '[', channel, ']'); !inputs.isSet(name))
                    inputs.steer(name,
                                 Number::of(kFloat, channel == 3 ? 1 : std::abs(inputs.seeded(name, kFloat).value())));
}

json invocationOf(const Executable& executable, const Launch& launch) {
    if (executable.stage != ShaderStage::Compute) {
        const std::array<double, 2> place = launch.positionOf(launch.chosen());
        return {{"stage", executable.stage == ShaderStage::Pixel ? "ps" : "vs"},
                {"x", std::floor(place[0])},
                {"y", std::floor(place[1])}};
    }
    json job{{"stage", "cs"}};
    const Launch::Ids id = launch.globalIdOf(launch.chosen());
    for (std::size_t axis = 0; axis < id.size(); ++axis) {
        job["group"].push_back(id.at(axis) / launch.groupSize().at(axis));
        job["thread"].push_back(id.at(axis) % launch.groupSize().at(axis));
        job["groups"].push_back((id.at(axis) / launch.groupSize().at(axis)) + 1);
    }
    return job;
}

void writeDeviceJob(const Runnable& runnable, const Inputs& inputs, const std::string& folder) try {
    const Executable& executable = *runnable.executable;
    const Snapshot& snapshot = runnable.stage->snapshot;
    if (executable.hasDeviceAddresses)
        throw UserError(
            "RenderDoc",
            "it uses buffer device addresses, and those that PassLens generates are not valid on a real device");
    json job = JobWriter(runnable, inputs, folder).write();
    for (const char* axis : {"x", "y"})
        if (const double place = job.value(axis, 0.0);
            place < 0 || (executable.stage == ShaderStage::Pixel && place >= kLargestTarget - 1))
            throw UserError("RenderDoc", "the pixel lies outside the largest target that every device has");
    job["entry"] = snapshot.functions[snapshot.instructions[executable.entry].function].entryName;
    writeScratchFile(folder + "/module.spv", snapshot.module.binary);
    writeScratchFile(folder + "/job.json", job.dump(-1, ' ', false, json::error_handler_t::replace));
} catch (const OutOfBounds& error) {
    throw UserError("RenderDoc", error.what());
}

} // namespace passlens::capture
