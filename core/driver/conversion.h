// Repairs and conversions, added as stages after those of a pipeline.
#pragma once

#include "core/checks/inspector.h"
#include "core/driver/pipeline.h"

namespace passlens {

/// Throws a `UserError` for options that contradict each other.
void checkConversion(const Conversion& conversion);
/// `stages` are the pipeline's so far. Empty if a step failed, which is then the last stage. Blocks, and
/// throws a `UserError` or a `WorkerFailure`.
std::optional<GeneratedFile> runConversion(Pipeline& pipeline, const Inspection& stages, const std::stop_token& stop);

struct CrossSource {
    std::string text;
    std::string whyNot; ///< Why there is no text.
};

/// One stage as "hlsl", "glsl" or "msl". Blocks.
CrossSource crossSourceOf(const SharedSnapshot& snapshot, const std::string& language,
                          const std::stop_token& stop = {});

} // namespace passlens
