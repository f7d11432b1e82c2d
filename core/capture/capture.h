// A RenderDoc capture: its draws and dispatches, and their shaders. All throw a `UserError`.
#pragma once

#include "core/model/request.h"
#include "core/support/scratch_folder.h"

#include <stop_token>

namespace passlens::capture {

struct Shader {
    std::string stage; ///< As a profile starts: "vs", "ps".
    std::string entry;
    std::string path; ///< Equal shaders have one.
};

struct Event {
    Index number = 0;
    std::string name; ///< "vkCmdDrawIndexed"
    std::vector<Shader> shaders;
};

struct Capture {
    std::string api;
    std::string version; ///< Of the RenderDoc that read it.
    std::vector<Event> events;
    /// Empty if it replays. Otherwise events are numbered from 1, and not as RenderDoc numbers them.
    std::string whyNotReplayed;
    ScratchFolder folder; ///< It has the shaders' files.
};

/// Of its input, absolute.
std::string pathOf(const Request& request);
/// By its first bytes.
bool isCapture(const std::string& path);
/// That of `request.input`. It blocks, unless this is the one that was read last.
std::shared_ptr<const Capture> readCapture(const Request& request, const std::stop_token& stop = {});

struct EventShader {
    const Event* event = nullptr;
    const Shader* shader = nullptr;

    /// "event 12, ps"
    [[nodiscard]] std::string name() const { return concat("event ", event->number, ", ", shader->stage); }
};

/// Each distinct shader that the request's event and profile allow, with the first event that uses it. Never empty.
std::vector<EventShader> shadersFor(const Capture& capture, const Request& request);
/// Of a draw's, the pixel shader, unless the profile says otherwise.
EventShader chooseShader(const Capture& capture, const Request& request);

} // namespace passlens::capture
