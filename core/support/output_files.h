// The one way by which a command's results reach the disk.
//
// Each file is written beside its place under a temporary name, and `commit` moves them all into place or none. No
// output may be a file that this process or its workers read while the object lives, nor another output. A device or
// a pipe cannot be replaced, so it is written through.
#pragma once

#include "core/model/trace.h"

#include <memory>

namespace passlens {

/// Any thread may use it. Every member throws a `UserError`.
class OutputFiles {
public:
    enum class Folders : std::uint8_t { MustExist, Make };

    /// `inputs` were read before it was made.
    explicit OutputFiles(const std::vector<std::string>& inputs = {});
    /// Without `commit`, everything is left as it was.
    ~OutputFiles();
    OutputFiles(const OutputFiles&) = delete;
    OutputFiles& operator=(const OutputFiles&) = delete;

    /// For an input that has not been read, or not yet.
    void protect(const std::string& input);
    /// Claims a path, so that a bad one is refused before the work. "" and "-" are standard output.
    Index open(const std::string& path, Folders folders = Folders::MustExist);
    /// Appends. What goes to a device or a pipe goes at once.
    void write(Index output, std::string_view content);
    /// Leaves that path as it was.
    void withdraw(Index output);
    /// A whole file. What goes to a device or a pipe waits for `commit`.
    void add(const std::string& path, std::string_view content, Folders folders = Folders::MustExist);
    /// In the form that the path's ending asks for, and with its PDB, if it has one.
    void add(const std::string& path, const GeneratedFile& generated, const std::string& pdbPath);
    void commit();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace passlens
