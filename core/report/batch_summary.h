// The ranked causes with which a report on many shaders opens, in each format.
#pragma once

#include "core/report/causes.h"

#include <functional>

namespace passlens {

/// "15 shaders have 358 findings from 10 causes. 1 was not inspected in full."
std::string batchVerdict(const std::vector<Digest>& digests, const std::vector<Cause>& causes);
std::string textSummary(const std::vector<Digest>& digests);
std::string markdownSummary(const std::vector<Digest>& digests);
/// A list.
std::string jsonSummary(const std::vector<Digest>& digests);
/// `linkTo` gives HTML.
std::string htmlSummary(const std::vector<Digest>& digests,
                        const std::function<std::string(const Cause::Occurrence&)>& linkTo);

} // namespace passlens
