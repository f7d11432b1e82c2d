// Reading whole files. Paths are UTF-8.
#pragma once

#include "core/model/printable.h"
#include "core/model/trace.h"

#include <functional>
#include <mutex>
#include <set>

namespace passlens {

inline constexpr std::int64_t kLargestInputBytes = std::int64_t{1} << 30;
inline constexpr std::int64_t kLargestSourceBytes = std::int64_t{64} << 20;
/// In place of a path.
inline constexpr std::string_view kStandardInput = "-";

/// Thrown wherever an input turns out to be unusable, and caught where the worker reports it.
struct UserError : std::exception {
    explicit UserError(InputError reason) : error(std::move(reason)) {}
    UserError(std::string_view path, std::string_view cause) : error{concat(onOneLine(path), ": ", cause), {}, {}} {}
    [[nodiscard]] const char* what() const noexcept override { return error.message.c_str(); }

    InputError error;
};

/// Learns of every file that any thread reads while it lives.
class ReadLog {
public:
    ReadLog();
    /// `listener` is called once for each file, on the thread that reads it.
    explicit ReadLog(std::function<void(const std::string&)> listener);
    ~ReadLog();
    ReadLog(const ReadLog&) = delete;
    ReadLog& operator=(const ReadLog&) = delete;

    void add(const std::string& path);
    /// The absolute paths that have come since the last call.
    std::vector<std::string> takeNew();

private:
    std::function<void(const std::string&)> listener_;
    std::mutex mutex_;
    std::set<std::string> seen_;
    std::vector<std::string> new_;
};

/// Tells every `ReadLog` of a file that another process has read or run for this one.
void noteRead(const std::string& path);
/// For the worker, which is handed what its parent was given.
void setStandardInput(std::string bytes);

bool isFile(const std::string& path);
// These throw a `UserError`.
std::string readBytes(const std::string& path, std::int64_t mostBytes = kLargestInputBytes);
/// For a file that is only looked into during a search, and so is no input.
std::string peekBytes(const std::string& path, std::int64_t mostBytes = kLargestInputBytes);
/// As `decodeText` gives it.
std::string readSource(const std::string& path);
/// The same with its CRLFs, for text that goes into a module.
std::string readSourceVerbatim(const std::string& path);

/// With LF line ends and no closing NUL. Text with a byte order mark becomes UTF-8, and any other keeps its bytes.
std::string decodeText(std::string_view bytes);
bool isAbsolute(const std::string& path);
/// Whether the file, with its links followed, lies in or below one of `folders`.
bool isBelowAny(const std::string& path, const std::vector<std::string>& folders);
std::string absolutePath(const std::string& path);
std::string folderOf(const std::string& path);

} // namespace passlens
