#include "core/inputs/modules/pdb_search.h"

#include "core/frontends/toolchain.h"
#include "core/support/files.h"

#include <QDirIterator>

namespace passlens {
namespace {

constexpr int kMostFilesLookedInto = 5000;

/// `expected` says that the file has a claim to be the PDB, so that its not being so is worth telling.
bool tryBytes(const dxil::Container& shader, std::string_view bytes, const std::string& path, bool expected,
              PdbSearch& search) {
    std::string fault;
    try {
        if (!dxil::isPdb(bytes) && !dxil::isContainer(bytes))
            throw FormatError("it is not a PDB");
        dxil::Container pdb(bytes);
        const bool isSame =
            shader.hash().empty() ? expected && pdb.pdbName() == shader.pdbName() : pdb.hash() == shader.hash();
        if (isSame && (pdb.has("ILDB") || pdb.has("SRCI"))) {
            search = {std::move(pdb), path, {}};
            return true;
        }
        fault = isSame ? "it holds no debug info"
                       : concat("it is for the shader with hash ", pdb.hash(), ", and this one has ", shader.hash());
    } catch (const FormatError& error) {
        fault = error.what();
    }
    if (expected && search.path.empty())
        search = {std::nullopt, path, fault};
    return false;
}

bool tryFile(const dxil::Container& shader, const std::string& path, bool expected, PdbSearch& search) {
    return isFile(path) && tryBytes(shader, expected ? readBytes(path) : peekBytes(path), path, expected, search);
}

} // namespace

PdbSearch findPdb(const dxil::Container& shader, const std::string& shaderPath,
                  const std::vector<std::string>& places) {
    PdbSearch search;
    std::vector<std::string> folders;
    for (const std::string& place : places) {
        if (QFileInfo(QString::fromStdString(place)).isDir())
            folders.push_back(place);
        else if (!isFile(place))
            throw UserError(place, "there is no such PDB or folder");
        else if (tryFile(shader, place, true, search))
            return search;
    }
    if (!search.path.empty())
        return search; // The user named this one, and no other is put in its place.
    // -Qpdb_in_private puts it here. Engines keep data of their own in that part too.
    if (shader.has("PRIV") && tryBytes(shader, shader.parts().at("PRIV"), shaderPath, false, search))
        return search;
    folders.push_back(folderOf(shaderPath));
    std::ranges::move(savedPdbFolders(), std::back_inserter(folders));
    const std::string written = normalPath(shader.pdbName());
    for (const std::string& folder : folders)
        for (const std::string& name : {written, std::string(fileName(written)), shader.hash() + ".pdb"})
            if (tryFile(shader, concat(folder, '/', name), true, search))
                return search;
    int left = shader.hash().empty() ? 0 : kMostFilesLookedInto;
    for (const std::string& folder : folders)
        for (QDirIterator files(QString::fromStdString(folder), {"*.pdb"}, QDir::Files); files.hasNext() && left-- > 0;)
            if (tryFile(shader, files.next().toStdString(), false, search))
                return search;
    return search;
}

} // namespace passlens
