// DXIL containers, and the PDBs that hold one.
#pragma once

#include "core/model/snapshot.h"

#include <map>

namespace passlens::dxil {

inline constexpr std::size_t kDigestBytes = 16;

bool isContainer(std::string_view bytes);
bool isPdb(std::string_view bytes);

/// Every member throws a `FormatError` that says what is damaged.
class Container {
public:
    using Parts = std::map<std::string, std::string, std::less<>>;

    /// From a container or a PDB.
    explicit Container(std::string_view bytes);

    [[nodiscard]] const Parts& parts() const { return parts_; }
    [[nodiscard]] bool has(std::string_view part) const { return parts_.contains(part); }
    /// Of "DXIL", "ILDB" or "STAT".
    [[nodiscard]] std::string_view bitcode(std::string_view part) const;
    /// The name under which the compiler wrote the PDB; empty if it wrote none.
    [[nodiscard]] std::string pdbName() const;
    /// In hexadecimal; empty if there is none.
    [[nodiscard]] std::string hash() const;
    /// Whether the hash covers the source as well as the code (-Zss).
    [[nodiscard]] bool hashCoversSource() const;
    [[nodiscard]] EmbeddedSources sources() const;

private:
    Parts parts_;
};

} // namespace passlens::dxil
