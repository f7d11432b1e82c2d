#include "core/batch/finished_module.h"

#include "core/checks/inspector.h"
#include "core/pipeline/files.h"
#include "core/pipeline/toolchain.h"
#include "core/pipeline/worker_client.h"

#include <QCryptographicHash>
#include <QDir>
#include <QStandardPaths>
#include <nlohmann/json.hpp>

#include <mutex>

namespace passlens::batch {
namespace {

using nlohmann::json;

std::string digestOf(std::string_view bytes) {
    return QCryptographicHash::hash(QByteArray::fromRawData(bytes.data(), static_cast<qsizetype>(bytes.size())),
                                    QCryptographicHash::Sha256)
        .toHex()
        .toStdString();
}

std::string digestOfFile(const QString& path) {
    QFile file(path);
    QCryptographicHash hash(QCryptographicHash::Sha256);
    return file.open(QIODevice::ReadOnly) && hash.addData(&file) ? hash.result().toHex().toStdString() : "";
}

/// A compiler is mostly the libraries beside it.
std::string digestOfProgram(const std::string& path) {
    static std::mutex mutex;
    static std::map<std::string, std::string> known;
    const std::scoped_lock lock(mutex);
    const auto [entry, isNew] = known.try_emplace(path);
    if (isNew && !path.empty()) {
        const QFileInfo program(QFileInfo(QString::fromStdString(path)).canonicalFilePath());
        entry->second = digestOfFile(program.filePath());
        for (const char* folder : {".", "../lib"})
            for (const QFileInfo& library :
                 QDir(program.dir().filePath(folder))
                     .entryInfoList({"*dxcompiler*", "*SPIRV-Tools*.so", "*SPIRV-Tools*.dll"},
                                    QDir::Files | QDir::NoSymLinks, QDir::Name))
                entry->second += digestOfFile(library.filePath());
    }
    return entry->second;
}

/// Of all that is known before compiling. The files that it then reads are listed in the entry.
std::string keyOf(const Request& request) {
    const std::string programs = digestOfProgram(workerPath()) + digestOfProgram(findDxc(request.dxc)) +
                                 digestOfProgram(request.spirvOpt.empty() ? "" : namedProgram(request.spirvOpt));
    const json options{request.input,
                       request.entry,
                       request.profile,
                       request.includeFolders,
                       request.defines,
                       request.target,
                       request.targetEnvironment,
                       request.compilerArguments,
                       request.command,
                       request.passes,
                       request.pdbs,
                       request.sourceFolders,
                       request.recompile,
                       request.conversion.repair,
                       request.conversion.to,
                       request.conversion.debugInfo};
    return digestOf(
        programs + options.dump(-1, ' ', false, json::error_handler_t::replace) +
        digestOfFile(
            QDir(QString::fromStdString(request.workingFolder)).filePath(QString::fromStdString(request.input))));
}

json digestsOf(const std::vector<std::string>& files, const Request& request) {
    json digests = json::array();
    for (const std::string& file : files)
        digests.push_back(
            digestOfFile(QDir(QString::fromStdString(request.workingFolder)).filePath(QString::fromStdString(file))));
    return digests;
}

std::optional<FinishedModule> recall(const std::string& path, const Request& request) try {
    const json entry = json::from_cbor(readBytes(path));
    if (entry.at("digests") != digestsOf(entry.at("files"), request))
        return std::nullopt;
    return FinishedModule{{}, {entry.at("lines"), entry.at("variables")}, entry.at("errors")};
} catch (const std::exception&) {
    return std::nullopt; // Missing or damaged, it is made again.
}

FinishedModule compile(const Request& request, RunInfo& info, const std::stop_token& stop) {
    FinishedModule finished;
    std::shared_ptr<const Snapshot> snapshot;
    const auto receive = [&](Message message) {
        auto* stage = std::get_if<StageMessage>(&message);
        if (stage != nullptr && stage->hasSnapshot)
            snapshot = std::make_shared<const Snapshot>(std::move(stage->snapshot));
        else if (stage != nullptr && stage->kind == Stage::Kind::Failed)
            finished.error = concat(stage->pass, ' ', stage->failure);
        else if (const auto* error = std::get_if<InputError>(&message))
            finished.error = error->message;
        else if (auto* latest = std::get_if<RunInfo>(&message))
            info = std::move(*latest);
    };
    if (const std::optional<std::string> trouble =
            runWorker({.request = request, .validate = false, .purpose = Job::Purpose::Finish}, stop, receive, [] {}))
        finished.error = "PassLens's worker " + *trouble;
    if (finished.error.empty() && (snapshot == nullptr || stop.stop_requested()))
        finished.error = "cancelled";
    if (!finished.error.empty())
        return finished;
    Inspector inspector;
    inspector.add({.kind = Stage::Kind::Input, .snapshot = snapshot});
    const Inspection inspection = inspector.inspection();
    finished.coverage = sourceCoverageOf(*inspection.analyses.front());
    for (const Finding& finding : inspection.trace.findings)
        if (finding.severity == Severity::Error)
            ++finished.errorsByCheck[finding.check];
    return finished;
}

} // namespace

std::string defaultCacheFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation).toStdString() + "/PassLens/finished";
}

FinishedModule finishedModuleOf(const Request& request, const std::string& cacheFolder, const std::stop_token& stop) {
    const std::string path = cacheFolder.empty() ? "" : concat(cacheFolder, '/', keyOf(request));
    if (std::optional<FinishedModule> known = isFile(path) ? recall(path, request) : std::nullopt)
        return std::move(*known);
    RunInfo info;
    FinishedModule finished = compile(request, info, stop);
    if (path.empty() || !finished.error.empty())
        return finished;
    const std::vector<std::uint8_t> entry = json::to_cbor({{"files", info.dependencies},
                                                           {"digests", digestsOf(info.dependencies, request)},
                                                           {"lines", finished.coverage.lines},
                                                           {"variables", finished.coverage.variables},
                                                           {"errors", finished.errorsByCheck}});
    makeFolder(cacheFolder);
    writeFile(path, std::string(entry.begin(), entry.end()));
    return finished;
}

} // namespace passlens::batch
