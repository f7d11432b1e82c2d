// Finds the PDB of a stripped shader, and makes sure that it is the right one.
#pragma once

#include "core/formats/dxil/container.h"

#include <optional>

namespace passlens {

struct PdbSearch {
    std::optional<dxil::Container> pdb;
    std::string path;  ///< Of `pdb` or, if there is none, of a file that had the right name and is not it.
    std::string fault; ///< What is wrong with that file.
};

/// `places` are files and folders. The shader's own folder and the user's saved ones are searched after them, first by
/// name and by hash, then by looking into every PDB.
PdbSearch findPdb(const dxil::Container& shader, const std::string& shaderPath, const std::vector<std::string>& places);

} // namespace passlens
