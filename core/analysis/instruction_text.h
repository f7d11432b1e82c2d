// Instructions, records and call stacks in the user's terms.
#pragma once

#include "core/model/snapshot.h"

namespace passlens {

class InstructionText {
public:
    enum class Length : std::uint8_t { Full, Short };

    /// The snapshot must outlive this.
    explicit InstructionText(const Snapshot& snapshot);

    /// With source names before the ids that have one, as in "scaled%236". A record reads "scaled = %236".
    [[nodiscard]] std::string named(Index instruction, Length length) const;

private:
    const Snapshot& snapshot_;
    std::vector<Index> recordOfValue_;
};

/// "%57", "memory at %12", "constant 0.5" or "optimised out"
std::string describeBinding(const Record& record);
/// "pow5 brdf.hlsli:9:16 < fresnel brdf.hlsli:15", innermost first.
std::string describeStack(const Snapshot& snapshot, const Location& location);

} // namespace passlens
