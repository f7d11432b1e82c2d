#include "core/pipeline/files.h"

#include <QDir>
#include <QFileInfo>
#include <QSaveFile>
#include <QStringDecoder>

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace passlens {

OutputStream::OutputStream(std::string path) : path_(std::move(path)) {
    if (path_.empty() || path_ == "-")
        return;
    file_ = std::make_unique<QSaveFile>(QString::fromStdString(path_));
    require(file_->open(QIODevice::WriteOnly));
}

OutputStream::~OutputStream() = default;

void OutputStream::require(bool hasSucceeded) const {
    if (!hasSucceeded)
        throw file_ == nullptr ? Refusal("standard output", "cannot be written")
                               : Refusal(path_, "cannot be written: " + file_->errorString().toStdString());
}

void OutputStream::write(std::string_view content) {
    const QByteArrayView bytes(content);
    require(file_ == nullptr ? (std::cout << content << std::flush).good()
                             : file_->write(bytes.data(), bytes.size()) == bytes.size());
}

void OutputStream::commit() {
    require(file_ == nullptr || (file_->flush() && file_->commit()));
}

void makeFolder(const std::string& path) {
    if (!QDir().mkpath(QString::fromStdString(path)))
        throw Refusal(path, "this folder cannot be made");
}

void refuseInput(const std::string& path, const std::vector<std::string>& inputs) {
    std::error_code missing;
    for (const std::string& input : inputs)
        if (std::filesystem::equivalent(path, input, missing))
            throw Refusal(path, "this is an input, and will not be overwritten");
}

bool isFile(const std::string& path) {
    return QFileInfo(QString::fromStdString(path)).isFile();
}

std::string readBytes(const std::string& path, std::int64_t mostBytes) {
    QFile file(QString::fromStdString(path));
    if (!file.exists())
        throw Refusal(path, "there is no such file");
    if (!isFile(path))
        throw Refusal(path, "this is not a regular file");
    if (file.size() > mostBytes)
        throw Refusal(path, concat("the file is larger than the limit of ", mostBytes >> 20, " MB"));
    std::string bytes(file.size(), '\0');
    if (!file.open(QIODevice::ReadOnly) || file.read(bytes.data(), file.size()) != file.size())
        throw Refusal(path, "cannot be read: " + file.errorString().toStdString());
    return bytes;
}

std::string decodeText(std::string_view bytes) {
    const QByteArrayView view(bytes);
    QString text =
        QStringDecoder(QStringConverter::encodingForData(view).value_or(QStringConverter::Utf8)).decode(view);
    return text.replace(QLatin1String("\r\n"), QLatin1String("\n")).replace(u'\r', u'\n').toStdString();
}

std::string readSource(const std::string& path) {
    return decodeText(readBytes(path, kLargestSourceBytes));
}

void writeFile(const std::string& path, std::string_view content) {
    OutputStream file(path);
    file.write(content);
    file.commit();
}

void writeOutput(const std::string& path, std::string_view content, const std::vector<std::string>& inputs) {
    refuseInput(path, inputs);
    writeFile(path, content);
}

void saveProductAs(const Product& product, const std::string& path, const std::string& pdbPath,
                   const std::vector<std::string>& inputs) {
    const bool asOther =
        !product.otherExtension.empty() &&
        QFileInfo(QString::fromStdString(path)).suffix().toLower().toStdString() == product.otherExtension;
    refuseInput(path, inputs);
    if (!product.pdb.empty() && absolutePath(pdbPath) == absolutePath(path))
        throw Refusal(path, "the shader and its PDB cannot be one file");
    if (!product.pdb.empty())
        writeOutput(pdbPath, product.pdb, inputs);
    writeFile(path, asOther ? product.otherContent : product.content);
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
