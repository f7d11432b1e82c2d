#include "core/worker/cross_source.h"

#include "core/support/files.h"
#include "core/support/scratch_folder.h"
#include "core/worker/worker_client.h"

namespace passlens {

CrossSource crossSourceOf(const Snapshot& snapshot, const std::string& language, const std::stop_token& stop) try {
    const ScratchFolder folder;
    const Request request{.input = concat(folder.path(), "/stage.", extensionOf(snapshot.moduleFormat)),
                          .conversion = {.to = language}};
    writeScratchFile(request.input, snapshot.binary.empty() ? snapshot.listing : snapshot.binary);
    CrossSource result;
    std::string activity;
    const auto receive = [&](Message message) {
        if (auto* generated = std::get_if<GeneratedFile>(&message))
            result.text = std::move(generated->content);
        else if (const auto* error = std::get_if<InputError>(&message))
            result.whyNot =
                error->message.substr(error->message.starts_with(request.input) ? request.input.size() + 2 : 0);
        else if (const auto* stage = std::get_if<StageMessage>(&message);
                 stage != nullptr && stage->kind == Stage::Kind::Failed)
            result.whyNot = concat(stage->pass, ' ', stage->failure, ": ", stage->failureOutput);
        else if (const auto* next = std::get_if<Activity>(&message))
            activity = next->description;
    };
    if (const std::optional<WorkerFailure> trouble =
            runWorker({.request = request, .validate = false}, stop, receive, [] {}))
        result.whyNot = concat("PassLens's worker ", trouble->description, " while ", activity);
    return result;
} catch (const UserError& userError) {
    return {{}, userError.error.message};
}

} // namespace passlens
