#include "app/commands.h"
#include "core/capture/capture.h"
#include "core/model/printable.h"
#include "core/report/json_writer.h"
#include "core/report/report.h"
#include "core/support/files.h"

#include <map>

namespace passlens {

int runEvents(const CommandOptions& options) {
    Request request = options.request;
    request.input = inputsOf(options).front();
    if (!capture::isCapture(request.input))
        throw UserError(request.input,
                        isFile(request.input) ? "this is not a RenderDoc capture" : "there is no such file");
    const std::shared_ptr<const capture::Capture> captured = capture::readCapture(request);
    std::string text =
        concat(request.input, ": a capture of ", captured->api, ", as RenderDoc ", captured->version, " reads it.\n");
    if (!captured->whyNotReplayed.empty())
        text +=
            concat("Events are numbered from 1, not by RenderDoc's event ids, since the capture does not replay here: ",
                   captured->whyNotReplayed, ".\n");
    std::map<std::string, Index> numberOfShader;
    Json events = Json::array();
    for (const capture::Event& event : captured->events) {
        Json shaders = Json::array();
        std::vector<std::string> names;
        for (const capture::Shader& shader : event.shaders) {
            const Index number = numberOfShader.try_emplace(shader.path, count(numberOfShader) + 1).first->second;
            shaders.push_back({{"stage", shader.stage}, {"entry", orNull(shader.entry)}, {"module", number}});
            names.push_back(
                concat(shader.stage, shader.entry.empty() ? "" : " ", shader.entry, " (module ", number, ')'));
        }
        events.push_back({{"event", event.number}, {"call", event.name}, {"shaders", std::move(shaders)}});
        text += concat("event ", event.number, ": ", event.name, " with ", join(names, ", "), '\n');
    }
    deliver(options, options.format == "json" ? serialise({{"schema", kSchemaVersion},
                                                           {"input", request.input},
                                                           {"api", captured->api},
                                                           {"renderdoc", captured->version},
                                                           {"not_replayed", orNull(captured->whyNotReplayed)},
                                                           {"events", events}})
                                              : printable(text));
    return kExitDone;
}

} // namespace passlens
