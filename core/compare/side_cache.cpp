#include "core/compare/side_cache.h"

#include "core/driver/pipeline.h"
#include "core/inputs/saved_trace.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QFile>
#include <QStandardPaths>
#include <nlohmann/json.hpp>

namespace passlens::batch {
namespace {

using nlohmann::json;

class Digester {
public:
    void add(std::string_view bytes) {
        hash_.addData(QByteArray::number(bytes.size()) + ':');
        hash_.addData(QByteArray::fromRawData(bytes.data(), static_cast<qsizetype>(bytes.size())));
    }

    void add(const Snapshot& snapshot) {
        add(snapshot.module.binary);
        add(snapshot.module.listing);
        for (const SourceFile& file : snapshot.files)
            add(concat(file.path, '\n', file.differsFromDisk ? "differs\n" : "\n", file.text));
    }

    [[nodiscard]] std::string result() const { return hash_.result().toHex().toStdString(); }

private:
    QCryptographicHash hash_{QCryptographicHash::Sha256};
};

/// Another build may find other things.
const std::string& digestOfPassLens() {
    static const std::string kDigest = [] {
        Digester digester;
        for (const std::string& program : {QCoreApplication::applicationFilePath().toStdString(), workerPath()})
            digester.add(peekBytes(program));
        return digester.result();
    }();
    return kDigest;
}

/// Runs the toolchain without watching its passes. Empty if that did not go smoothly.
std::string keyOf(const Request& request, const std::stop_token& stop) {
    Digester digester;
    const std::optional<RunInfo> ran = runUnchecked(request, Pipeline::Mode::ResultOnly, stop, [&](const Stage& stage) {
        digester.add(stage.pass);
        if (stage.snapshot)
            digester.add(*stage.snapshot);
    });
    if (!ran)
        return {};
    const RunInfo& info = *ran;
    digester.add(digestOfPassLens());
    for (const std::string& option :
         {describe(info.compiler), describe(info.optimiser), info.passes, join(request.without, ","),
          request.targetEnvironment, info.targetEnvironment, join(info.compilerArguments, "\n"),
          join(request.checking.disabled, ","),
          concat(nameOf(info.locals), ' ', request.limits.secondsPerStep, ' ', request.limits.memoryMegabytes)})
        digester.add(option);
    return digester.result();
}

std::optional<SideResult> recall(const std::string& path) try {
    const json entry = json::from_cbor(peekBytes(path));
    const json::binary_t& findings = entry.at("findings").get_binary();
    return SideResult{{entry.at("first").at(0), entry.at("first").at(1)},
                      {entry.at("last").at(0), entry.at("last").at(1)},
                      decodeFindings(std::string(findings.begin(), findings.end()))};
} catch (const std::exception&) {
    return std::nullopt; // Missing or damaged, it is made again.
}

void remember(const std::string& path, const SideResult& result) try {
    const std::string findings = encodeFindings(result.findings);
    const std::vector<std::uint8_t> entry =
        json::to_cbor({{"first", json::array({result.first.lines, result.first.variables})},
                       {"last", json::array({result.last.lines, result.last.variables})},
                       {"findings", json::binary({findings.begin(), findings.end()})}});
    writeScratchFile(path, std::string(entry.begin(), entry.end()));
} catch (const UserError&) {
    return; // A cache that cannot be written costs time, and must not change the answer.
}

} // namespace

std::string defaultCacheFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation).toStdString() + "/PassLens/finished";
}

SideResult cachedResultOf(const Request& request, const TreeOptions& options, const std::stop_token& stop) {
    const std::string key = options.cacheFolder.empty() ? "" : keyOf(request, stop);
    const std::string path = concat(options.cacheFolder, '/', key);
    if (std::optional<SideResult> known = key.empty() ? std::nullopt : recall(path))
        return std::move(*known);
    const Inspection side = inspectSide(request, stop);
    SideResult result = resultOf(side.trace, *side.analyses.front(), *side.analyses.back());
    if (!key.empty() && result.gaveModule && result.notInspected.empty())
        remember(path, result);
    return result;
}

} // namespace passlens::batch
