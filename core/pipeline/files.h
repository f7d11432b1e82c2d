// Reading and writing whole files. Paths and text are UTF-8.
#pragma once

#include "core/model/trace.h"

class QSaveFile;

namespace passlens {

inline constexpr std::int64_t kLargestInputBytes = std::int64_t{1} << 30;
inline constexpr std::int64_t kLargestSourceBytes = std::int64_t{64} << 20;

/// Thrown wherever an input turns out to be unusable, and caught where the worker reports it.
struct Refusal : std::exception {
    explicit Refusal(InputError reason) : error(std::move(reason)) {}
    Refusal(std::string_view path, std::string_view cause) : error{concat(path, ": ", cause), {}, {}} {}
    [[nodiscard]] const char* what() const noexcept override { return error.message.c_str(); }

    InputError error;
};

/// A file that is written in parts and appears whole, or standard output for "" and "-". Throws a `Refusal`.
class OutputStream {
public:
    explicit OutputStream(std::string path);
    ~OutputStream();
    OutputStream(const OutputStream&) = delete;
    OutputStream& operator=(const OutputStream&) = delete;

    void write(std::string_view content);
    void commit();

private:
    void require(bool hasSucceeded) const;

    std::string path_;
    std::unique_ptr<QSaveFile> file_;
};

bool isFile(const std::string& path);
/// With those above it. Throws a `Refusal`.
void makeFolder(const std::string& path);
/// Throws a `Refusal` if `path` is one of the files that `inputs` name.
void refuseInput(const std::string& path, const std::vector<std::string>& inputs);
/// Throws a `Refusal`.
std::string readBytes(const std::string& path, std::int64_t mostBytes = kLargestInputBytes);
/// Honours a byte order mark, and gives UTF-8 with LF line ends.
std::string decodeText(std::string_view bytes);
std::string readSource(const std::string& path);
/// Replaces the file whole or not at all. Throws a `Refusal`.
void writeFile(const std::string& path, std::string_view content);
/// Refuses, as `writeFile` does, when `path` is one of the files that `inputs` name.
void writeOutput(const std::string& path, std::string_view content, const std::vector<std::string>& inputs);
/// In the form that the path's ending asks for, and with its PDB, if it has one. Refuses as `writeOutput` does.
void saveProductAs(const Product& product, const std::string& path, const std::string& pdbPath,
                   const std::vector<std::string>& inputs);
bool isAbsolute(const std::string& path);
/// Whether the file, with its links followed, lies in or below one of `folders`.
bool isBelowAny(const std::string& path, const std::vector<std::string>& folders);
std::string absolutePath(const std::string& path);
std::string folderOf(const std::string& path);

} // namespace passlens
