// Identity from the source: digests that are equal for the same thing in two snapshots, whatever its id or position.
#pragma once

#include "core/model/snapshot.h"

namespace passlens {

/// What makes two things the same.
enum class Identity : std::uint8_t {
    Exact,
    /// Names and lines alone. Two compilers differ in folders, columns, signatures, blocks and entry wrappers.
    ByName,
};

/// Equal-looking things share a key: two calls on one line, or two blocks that give no line.
class SourceKeys {
public:
    /// With the keys of the stage before, a variable stays itself when its line is corrected.
    explicit SourceKeys(const Snapshot& snapshot, const SourceKeys* earlier = nullptr,
                        Identity identity = Identity::Exact);

    [[nodiscard]] bool goByName() const { return identity_ == Identity::ByName; }
    [[nodiscard]] Hash file(Index index) const { return index == kNone ? 0 : files_[index]; }
    [[nodiscard]] Hash scope(Index index) const { return index == kNone ? 0 : scopes_[index]; }
    [[nodiscard]] Hash site(Index index) const { return index == kNone ? 0 : sites_[index]; }
    [[nodiscard]] Hash variable(Index index) const { return index == kNone ? 0 : variables_[index]; }
    [[nodiscard]] Hash line(const Position& position) const { return hashOf(file(position.file), position.line); }
    /// An instruction's line, columns, scope and inlined-at chain.
    [[nodiscard]] Hash location(Index instruction) const { return locations_[instruction]; }
    /// An instruction's form and that of everything before it that it depends on.
    [[nodiscard]] Hash computation(Index instruction) const { return computations_[instruction]; }

private:
    void addExactKeys(const Snapshot& snapshot);
    void addKeysByName(const Snapshot& snapshot);
    void keepVariableKeys(const SourceKeys& earlier);

    Identity identity_;
    std::vector<Hash> variableNames_, statedVariables_; // With the scope, and with the stated place too.
    std::vector<Hash> files_, scopes_, sites_, variables_, locations_, computations_;
};

/// Digests of a whole module that ignore ids and the order of functions.
struct Fingerprint {
    Hash code = 0;       ///< The instructions that run.
    Hash debugInfo = 0;  ///< Those with their locations, and the records.
    Hash everything = 0; ///< That and all declarations.
};

Fingerprint fingerprintOf(const Snapshot& snapshot, const SourceKeys& keys);

} // namespace passlens
