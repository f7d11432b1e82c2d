// Finding the programs that PassLens can use in place of its built-in ones.
#pragma once

#include "core/model/request.h"
#include "core/model/snapshot.h"

namespace passlens {

/// What is empty is left to the request.
struct Toolchain {
    std::string name;
    std::string dxc;
    std::string spirvOpt;
    std::string glslang;
    std::string slangc;

    void applyTo(Request& request) const;
    /// "--dxc none --spirv-opt /bin/spirv-opt"
    [[nodiscard]] std::string options() const;
};

/// Gives `request` the programs that `other` names.
void copyPrograms(const Request& other, Request& request);
/// Makes a request compile with what has compiled before.
void useCompiler(const Tool& compiler, Request& request);

/// The user's named list, in the order in which they were added.
std::vector<Toolchain> savedToolchains();
/// These throw a `UserError`. Saving replaces one of the same name.
Toolchain toolchainNamed(const std::string& name);
void saveToolchain(Toolchain toolchain);
void forgetToolchain(const std::string& name);

/// The user's saved choice of DXC: a path, "none", or empty to search.
std::string savedDxc();
void saveDxc(const std::string& choice);
/// The same for slangc, which cannot be "none".
std::string savedSlangc();
void saveSlangc(const std::string& choice);

/// The folders in which the user has had PDBs looked for.
std::vector<std::string> savedPdbFolders();
void savePdbFolder(const std::string& folder);

/// The absolute path of a program given by path or by name. Throws a `UserError` if it cannot be run.
std::string namedProgram(const std::string& name);
/// Tries `choice`, the saved choice, PATH and VULKAN_SDK. Empty if there is none, or the choice is "none".
std::string findDxc(const std::string& choice);
std::string findSlangc(const std::string& choice);

} // namespace passlens
