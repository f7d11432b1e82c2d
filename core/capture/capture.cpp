#include "core/capture/capture.h"

#include "core/capture/questions.h"
#include "core/source/source_tree.h"
#include "core/support/files.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <set>

namespace passlens::capture {
namespace {

using nlohmann::json;

void refuseUnlessListed(const json& listing, const std::string& path) {
    const std::string renderDoc = "RenderDoc " + listing.value("version", "");
    if (listing.value("is_too_new", false))
        throw UserError(path, concat("this capture is too new for ", renderDoc,
                                     "; name the RenderDoc that made it with --renderdoc (", listing.value("error", ""),
                                     ')'));
    if (listing.contains("error"))
        throw UserError(path, concat("this capture cannot be read: ", listing.value("error", "")));
    if (const std::string api = listing.value("api", ""); api != "Vulkan" && api != "D3D12")
        throw UserError(path,
                        concat("this is a capture of ", api, ", and PassLens reads those of Vulkan and Direct3D 12"));
    if (listing.at("events").empty())
        throw UserError(
            path, concat(renderDoc, " finds no draw or dispatch in this capture; it may be cut short or damaged"));
}

std::shared_ptr<const Capture> read(const Request& request, const std::stop_token& stop) {
    const auto capture = std::make_shared<Capture>();
    const json listing = ask(request, {{"question", "shaders"}, {"folder", capture->folder.path()}}, stop);
    refuseUnlessListed(listing, request.input);
    capture->api = listing.at("api");
    capture->version = listing.at("version");
    std::map<std::int64_t, Event> byChunk;
    for (const json& listed : listing.at("events")) {
        Event& event = byChunk[listed.at("chunk")];
        event = {count(byChunk), listed.at("name")};
        for (const json& shader : listed.at("shaders"))
            event.shaders.push_back({shader.at("stage"), shader.at("entry"), shader.at("file")});
    }
    const json replayed = ask(request, {{"question", "numbers"}}, stop);
    capture->whyNotReplayed = replayed.value("error", "");
    for (const json& numbered : replayed.value("numbers", json::array()))
        if (const auto event = byChunk.find(numbered.at(1)); event != byChunk.end())
            capture->events.emplace_back(event->second).number = numbered.at(0);
    if (capture->events.empty() && capture->whyNotReplayed.empty())
        capture->whyNotReplayed = "its replay has no draw or dispatch";
    if (capture->events.empty())
        for (auto& [chunk, event] : byChunk)
            capture->events.push_back(std::move(event));
    return capture;
}

std::string numbersOf(const Capture& capture) {
    constexpr std::size_t kMostListed = 12;
    std::vector<std::string> numbers;
    for (const Event& event : capture.events)
        if (numbers.size() <= kMostListed)
            numbers.push_back(numbers.size() == kMostListed ? "…" : concat(event.number));
    return join(numbers, ", ") + ", which `passlens-cli events` lists";
}

} // namespace

std::string pathOf(const Request& request) {
    return pathBelow(absolutePath(request.workingFolder.empty() ? "." : request.workingFolder), request.input);
}

bool isCapture(const std::string& path) {
    std::string start(4, '\0');
    std::error_code absent;
    return std::filesystem::is_regular_file(path, absent) &&
           std::ifstream(path, std::ios::binary).read(start.data(), count(start)) && start == "RDOC";
}

std::shared_ptr<const Capture> readCapture(const Request& request, const std::stop_token& stop) {
    static std::mutex mutex;
    static std::pair<std::string, std::shared_ptr<const Capture>> last;
    const std::string path = pathOf(request);
    noteRead(path);
    std::error_code absent;
    const std::string key =
        concat(path, ' ', std::filesystem::file_size(path, absent), ' ',
               std::filesystem::last_write_time(path, absent).time_since_epoch().count(), ' ', request.renderDoc);
    const std::scoped_lock lock(mutex);
    if (last.first != key)
        last = {key, read(request, stop)};
    return last.second;
}

std::vector<EventShader> shadersFor(const Capture& capture, const Request& request) {
    if (request.event != kNone && std::ranges::count(capture.events, request.event, &Event::number) == 0)
        throw UserError(request.input,
                        concat("there is no draw or dispatch ", request.event, "; it has ", numbersOf(capture)));
    std::vector<EventShader> shaders;
    std::set<std::pair<std::string, std::string>> seen;
    for (const Event& event : capture.events)
        for (const Shader& shader : event.shaders)
            if ((request.event == kNone || event.number == request.event) &&
                (request.profile.empty() || request.profile.starts_with(shader.stage)) &&
                seen.emplace(shader.path, shader.entry).second)
                shaders.push_back({&event, &shader});
    if (shaders.empty())
        throw UserError(request.input, concat(request.event == kNone ? "this capture" : "that event",
                                              " has no shader for -T ", request.profile));
    return shaders;
}

EventShader chooseShader(const Capture& capture, const Request& request) {
    if (request.event == kNone && capture.events.size() > 1)
        throw UserError(request.input, concat("choose a draw or dispatch with --event; it has ", numbersOf(capture)));
    const std::vector<EventShader> shaders = shadersFor(capture, request);
    const auto pixel = std::ranges::find(shaders, "ps", [](const EventShader& each) { return each.shader->stage; });
    return pixel == shaders.end() ? shaders.back() : *pixel;
}

} // namespace passlens::capture
