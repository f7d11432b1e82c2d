// A reduced module into a DXIL container and, on request, a PDB.
#pragma once

#include "core/formats/dxil/container.h"
#include "core/formats/llvm/module.h"

namespace passlens::dxil {

struct WriteOptions {
    /// The container that the module came from. Its signatures, reflection and other parts are carried over.
    const Container* original = nullptr;
    /// Then the part that drivers run is carried over too, with its hash, so a new PDB still matches the old shader.
    bool codeIsOriginal = false;
    bool embedsDebugInfo = true;
    std::string pdbName; ///< Asks for a PDB.
};

struct Written {
    std::string container;
    std::string bitcode; ///< The fullest that the container has.
    std::string pdb;
    bool keepsProgram = false; ///< The part that drivers run is the original's.
};

/// Uses up the module. The container is not signed: that is a validator's to do. Throws a `FormatError`.
Written writeContainer(ir::Module& module, const WriteOptions& options);
/// What a compiler has still to do before a driver could take this module; empty if nothing.
std::string workLeftIn(const ir::Module& module);

} // namespace passlens::dxil
