#include "core/capture/questions.h"

#include "core/capture/capture.h"
#include "core/support/files.h"
#include "core/worker/worker.h"

#include <nlohmann/json.hpp>

namespace passlens::capture {

nlohmann::json ask(const Request& request, nlohmann::json job, const std::stop_token& stop) {
    job["capture"] = pathOf(request);
    AskRenderDoc::Result result;
    try {
        result = Worker({.limits = request.limits}, stop)
                     .run(AskRenderDoc{request.renderDoc,
                                       job.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)});
    } catch (const UserError& failure) {
        return {{"error", failure.error.message}};
    } catch (const WorkerFailure& failure) {
        if (failure.kind == WorkerFailure::Kind::Cancelled)
            throw UserError(request.input, "this was cancelled");
        return {{"error", failure.sentence()}};
    }
    nlohmann::json parsed = nlohmann::json::parse(result.answer, nullptr, false);
    if (!result.outcome.succeeded()) {
        parsed = parsed.is_object() ? parsed : nlohmann::json::object();
        parsed["error"] = "RenderDoc " + result.outcome.description;
        parsed["has_crashed"] = result.outcome.kind == Outcome::Kind::Crashed;
        return parsed;
    }
    if (result.answer.empty())
        throw UserError(request.input, "this needs RenderDoc, which was not found; put qrenderdoc on PATH, "
                                       "or name it, or a Python that has its module, with --renderdoc");
    // Python writes NaN and Infinity, which JSON lacks.
    return parsed.is_object() ? parsed : nlohmann::json{{"error", "RenderDoc gave a number that is not finite"}};
}

} // namespace passlens::capture
