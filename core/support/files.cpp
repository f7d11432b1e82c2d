#include "core/support/files.h"

#include <QFileInfo>
#include <QStringDecoder>

#include <algorithm>
#include <filesystem>

namespace passlens {
namespace {

std::mutex logsMutex;
std::vector<ReadLog*> logs;
std::once_flag hasStandardInput;
std::string standardInput;

const std::string& readStandardInput() {
    std::call_once(hasStandardInput, [] {
        constexpr qint64 kChunkBytes = 1 << 20;
        QFile file;
        file.open(stdin, QIODevice::ReadOnly);
        for (QByteArray chunk; std::cmp_less_equal(standardInput.size(), kLargestInputBytes) &&
                               !(chunk = file.read(kChunkBytes)).isEmpty();)
            standardInput.append(chunk.constData(), chunk.size());
    });
    return standardInput;
}

std::string decode(std::string_view bytes, bool keepsCrLf) {
    const QByteArrayView view(bytes);
    const std::optional<QStringConverter::Encoding> encoding = QStringConverter::encodingForData(view);
    std::string text = encoding && encoding != QStringConverter::Utf8
                           ? QString(QStringDecoder(*encoding).decode(view)).toStdString()
                           : std::string(bytes.substr(encoding ? 3 : 0));
    // Engines that embed a shader as a C string write it out with its terminator.
    text.erase(text.find_last_not_of('\0') + 1);
    for (std::size_t at = 0; (at = text.find('\r', at)) != std::string::npos; ++at)
        if (text[at + 1] != '\n')
            text[at] = '\n';
    if (!keepsCrLf)
        std::erase(text, '\r');
    return text;
}

} // namespace

ReadLog::ReadLog() : ReadLog(nullptr) {}

ReadLog::ReadLog(std::function<void(const std::string&)> listener) : listener_(std::move(listener)) {
    const std::scoped_lock lock(logsMutex);
    logs.push_back(this);
}

ReadLog::~ReadLog() {
    const std::scoped_lock lock(logsMutex);
    std::erase(logs, this);
}

void ReadLog::add(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, isNew] = seen_.insert(absolutePath(path));
    if (isNew && listener_)
        listener_(*entry);
    else if (isNew)
        new_.push_back(*entry);
}

std::vector<std::string> ReadLog::takeNew() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(new_, {});
}

void noteRead(const std::string& path) {
    const std::scoped_lock lock(logsMutex);
    for (ReadLog* const log : logs)
        log->add(path);
}

void setStandardInput(std::string bytes) {
    std::call_once(hasStandardInput, [&bytes] { standardInput = std::move(bytes); });
}

bool isFile(const std::string& path) {
    return QFileInfo(QString::fromStdString(path)).isFile();
}

std::string peekBytes(const std::string& path, std::int64_t mostBytes) {
    const auto requireWithinLimit = [&](std::int64_t size) {
        if (size > mostBytes)
            throw UserError(path, concat("the file is larger than the limit of ", mostBytes >> 20, " MB"));
    };
    if (path == kStandardInput) {
        requireWithinLimit(std::ssize(readStandardInput()));
        return readStandardInput();
    }
    QFile file(QString::fromStdString(path));
    if (!file.exists())
        throw UserError(path, "there is no such file");
    if (!isFile(path))
        throw UserError(path, "this is not a regular file; to read from a pipe, give - as the input");
    requireWithinLimit(file.size());
    std::string bytes(file.size(), '\0');
    if (!file.open(QIODevice::ReadOnly) || file.read(bytes.data(), file.size()) != file.size())
        throw UserError(path, "cannot be read: " + file.errorString().toStdString());
    return bytes;
}

std::string readBytes(const std::string& path, std::int64_t mostBytes) {
    std::string bytes = peekBytes(path, mostBytes);
    // A shell may have opened a file as standard input.
    noteRead(path == kStandardInput ? "/dev/stdin" : path);
    return bytes;
}

std::string decodeText(std::string_view bytes) {
    return decode(bytes, false);
}

std::string readSource(const std::string& path) {
    return decode(readBytes(path, kLargestSourceBytes), false);
}

std::string readSourceVerbatim(const std::string& path) {
    return decode(readBytes(path, kLargestSourceBytes), true);
}

bool isAbsolute(const std::string& path) {
    return path.starts_with('/') || std::filesystem::path(path).is_absolute();
}

bool isBelowAny(const std::string& path, const std::vector<std::string>& folders) {
    const auto real = [](const std::string& given) {
        return QFileInfo(QString::fromStdString(given)).canonicalFilePath();
    };
    // A program that the desktop starts may work in the root, which is near everything.
    return std::ranges::any_of(folders, [&](const std::string& folder) {
        return !real(folder).isEmpty() && real(path).startsWith(real(folder) + u'/');
    });
}

std::string absolutePath(const std::string& path) {
    return QFileInfo(QString::fromStdString(path)).absoluteFilePath().toStdString();
}

std::string folderOf(const std::string& path) {
    return QFileInfo(QString::fromStdString(path)).path().toStdString();
}

} // namespace passlens
