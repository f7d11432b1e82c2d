// What `passlens-capture` is to run: job.json and module.spv in a folder. core/capture/device_job.cpp writes them.
//
// "stage", "entry"       "cs", "vs" or "ps", and the entry point's name
// "groups"               The size of a dispatch
// "x", "y", "instance"   The pixel; or the vertex, in "x"
// "z", "w", "is_front"   What a pixel shader is to see of those
// "constants"            By slot: "bits" and "bytes"
// "buffers"              By slot: a file for each element of the binding. The last also serves any further ones
// "images"               The same with a "colour" and a "size", or "levels" of RGBA floats with a sampler's state
// "inputs"               Each with a "location", a "kind", and for each component its "bits", "ddx" and "ddy"
#pragma once

#include "core/support/files.h"

#include <nlohmann/json.hpp>

namespace passlens::device {

struct Job {
    std::string folder;
    nlohmann::json settings;

    [[nodiscard]] std::string file(const std::string& name) const { return peekBytes(concat(folder, '/', name)); }
    /// Null if the job has nothing for that slot.
    [[nodiscard]] nlohmann::json resource(const char* kind, const std::string& slot, std::size_t element) const {
        const nlohmann::json list = settings.value(kind, nlohmann::json::object()).value(slot, nlohmann::json::array());
        return list.empty() ? nlohmann::json() : list[std::min(element, list.size() - 1)];
    }
};

} // namespace passlens::device
