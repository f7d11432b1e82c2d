#include "core/inputs/saved_trace.h"

#include "core/support/files.h"
#include "core/support/json_text.h"

#include <QByteArray>
#include <QtEndian>
#include <nlohmann/json.hpp>
#include <zlib.h>

#include <algorithm>
#include <map>

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
    // NOLINTBEGIN(readability-identifier-naming): the library's names.
    static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
    static void from_json(const json& in, std::optional<T>& value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
    }
    // NOLINTEND(readability-identifier-naming)
};

namespace passlens {

// NOLINTNEXTLINE(misc-use-internal-linkage): its serialisers must be found in its own namespace.
struct StoredFinding : Finding {
    Index step = 0; ///< The stored name of `stageIndex`.
};

// These names and the numbers of their enumerators are the stored format. Add to them, and change none.
#define PASSLENS_STORED NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT
// NOLINTBEGIN(misc-use-internal-linkage,readability-identifier-naming)
PASSLENS_STORED(Tool, name, version, path)
PASSLENS_STORED(Shortfall, kind, reason)
PASSLENS_STORED(RunInfo, input, kind, compiler, optimiser, validator, entry, profile, passes, remarks, locals, target,
                targetEnvironment, compilerArguments, permutation, isComparison, defines, shortfall)
PASSLENS_STORED(Place, scope, file, line, column)
PASSLENS_STORED(Reproduction, seed, time, debugger, inputs, steered, waveSize, seenIn)
PASSLENS_STORED(StoredFinding, check, severity, cause, priority, step, stage, pass, mayBeOlder, healedAt, file, line,
                column, function, variable, inlinedAt, before, after, message, consequence, detail, instruction,
                instructionBefore, variableId, reproduction, revision)
void to_json(nlohmann::json& out, const Finding& finding) {
    to_json(out, StoredFinding{finding, finding.stageIndex});
}
void from_json(const nlohmann::json& in, Finding& finding) {
    auto stored = in.get<StoredFinding>();
    stored.stageIndex = stored.step;
    finding = std::move(static_cast<Finding&>(stored));
}
PASSLENS_STORED(Edit, kind, reason, variable, function, file, line)
PASSLENS_STORED(Stage, kind, pass, failure, failureOutput, isRealResult, subject, work, edits, changed, lineCoverage,
                variableCoverage)
PASSLENS_STORED(SkippedCheck, check, reason)
PASSLENS_STORED(Runs, stage, seeds, unreached, lines, steered)
PASSLENS_STORED(Trace, info, stages, findings, skippedChecks, runs, matchesLoadedCode, complete, log, openingFinding)
PASSLENS_STORED(SourceFile, path, text, origin, unrenumberedText, differsFromDisk)
PASSLENS_STORED(Repeat, strideBits, times)
// NOLINTEND(misc-use-internal-linkage,readability-identifier-naming)
#undef PASSLENS_STORED

namespace {

using nlohmann::json;

constexpr std::string_view kFormat = "passlens-trace";
constexpr int kVersion = 1;
constexpr qsizetype kSizeBytes = 4;
constexpr std::size_t kLargestModuleBytes = std::size_t{512} << 20U;
constexpr std::size_t kLargestTraceBytes = std::size_t{4096} << 20U;

std::string packed(const std::string& bytes) {
    constexpr int kQuickest = 1;
    return bytes.empty() ? "" : qCompress(QByteArray::fromStdString(bytes), kQuickest).toBase64().toStdString();
}

/// What it claims to hold.
std::size_t sizeOf(const QByteArray& compressed) {
    return compressed.size() > kSizeBytes ? qFromBigEndian<quint32>(compressed.data()) : 0;
}

/// qUncompress would go past the size that is claimed.
std::string unpacked(const std::string& text) {
    const QByteArray compressed = QByteArray::fromBase64(QByteArray::fromStdString(text));
    std::string bytes(sizeOf(compressed), '\0');
    uLongf size = bytes.size();
    if (!text.empty() && (bytes.empty() ||
                          uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size,
                                     reinterpret_cast<const Bytef*>(compressed.data()) + kSizeBytes,
                                     compressed.size() - kSizeBytes) != Z_OK ||
                          size != bytes.size()))
        throw FormatError("one of its modules is damaged");
    return bytes;
}

void requireSaneSizes(const json& modules) {
    constexpr std::size_t kCharactersOfSize = 8;
    std::size_t total = 0;
    for (const json& module : modules) {
        for (const char* key : {"listing", "binary"}) {
            const std::size_t size = sizeOf(
                QByteArray::fromBase64(QByteArray::fromStdString(module.value(key, "").substr(0, kCharactersOfSize))));
            total += size;
            if (size > kLargestModuleBytes || total > kLargestTraceBytes)
                throw FormatError(concat("its modules would expand past the limit of ", kLargestModuleBytes >> 20U,
                                         " MB each and ", kLargestTraceBytes >> 20U, " MB in all"));
        }
    }
}

ModuleFormat formatOf(std::string_view extension) {
    for (const ModuleFormat format : {ModuleFormat::Spirv, ModuleFormat::DxilContainer})
        if (extension == extensionOf(format))
            return format;
    return ModuleFormat::LlvmText;
}

json moduleJson(const Snapshot& snapshot) {
    // LLVM's text has no place for DXC's layouts of split arrays.
    json strided = json::array();
    for (Index index = 0; index < count(snapshot.records); ++index)
        if (const Record& record = snapshot.records[index]; !record.piece.repeats.empty())
            strided.push_back({{"record", index}, {"repeats", record.piece.repeats}, {"scalars", record.valueScalars}});
    return {{"listing", packed(snapshot.module.listing)},
            {"binary", packed(snapshot.module.binary)},
            {"extension", extensionOf(snapshot.module.format)},
            {"mainFile", snapshot.pathOf(snapshot.provenance.mainFile)},
            {"strided", strided}};
}

void restoreSnapshot(const json& module, const std::vector<SourceFile>& files, Snapshot& snapshot) {
    for (const SourceFile& saved : files) {
        const auto file = std::ranges::find(snapshot.files, normalPath(saved.path),
                                            [](const SourceFile& each) { return normalPath(each.path); });
        if (file == snapshot.files.end())
            snapshot.files.push_back(saved);
        else if (!file->comesFromModule())
            *file = saved;
    }
    if (const auto main = std::ranges::find(snapshot.files, module.value("mainFile", ""), &SourceFile::path);
        main != snapshot.files.end())
        snapshot.provenance.mainFile = static_cast<Index>(main - snapshot.files.begin());
    for (const json& entry : module.value("strided", json::array())) {
        if (const auto index = entry.at("record").get<std::size_t>(); index < snapshot.records.size()) {
            snapshot.records[index].piece.repeats = entry.at("repeats");
            snapshot.records[index].valueScalars = entry.at("scalars");
        }
    }
}

/// A file may say anything, and the window follows these indexes.
bool fits(Finding& finding, const Trace& trace) {
    const auto isStage = [&](Index stageIndex) { return stageIndex >= 0 && stageIndex < count(trace.stages); };
    if (!isStage(finding.stageIndex) || !isStage(finding.healedAt.value_or(0)) || finding.severity > Severity::Note)
        return false;
    for (const auto& [instruction, stageIndex] :
         {std::pair(&finding.instruction, finding.stageIndex), {&finding.instructionBefore, finding.stageIndex - 1}})
        if (stageIndex < 0 || *instruction < 0 || *instruction >= count(trace.snapshotAt(stageIndex)->instructions))
            *instruction = kNone;
    return true;
}

/// The first traces hold ids that depend on the standard library that saved them, so those go by name.
void relinkVariable(Finding& finding, const std::vector<VariableHistory>& variables) {
    if (finding.variableId == 0 || std::ranges::count(variables, finding.variableId, &VariableHistory::id) > 0)
        return;
    const auto closenessOf = [&finding](const VariableHistory& each) {
        return std::tuple(each.name == finding.variable && each.function == finding.function,
                          each.inlinedAt == finding.inlinedAt, each.line <= finding.line ? each.line : 0);
    };
    if (const auto best = std::ranges::max_element(variables, {}, closenessOf);
        best != variables.end() && std::get<0>(closenessOf(*best)))
        finding.variableId = best->id;
}

/// The first traces have no `shortfall`, and say the same in words that can no longer change.
Shortfall shortfallInWords(const Trace& saved) {
    for (const std::string& remark : saved.info.remarks)
        if (remark.starts_with("The log is cut short"))
            return {Shortfall::Kind::InputCutShort, "the log is cut short"};
    const Stage& last = saved.stages.back();
    if (last.failure.starts_with("did not finish within") || last.failure.starts_with("ran out of memory"))
        return {Shortfall::Kind::PassHitLimit, concat(last.pass, ' ', last.failure)};
    return {};
}

[[noreturn]] void refuse(const json::exception& error) {
    throw FormatError(concat("it is damaged or cut short (", causeOf(error), ')'));
}

} // namespace

std::string encodeTrace(const Trace& trace) {
    json modules = json::array();
    std::map<std::string, SourceFile> files;
    std::shared_ptr<const Snapshot> previous;
    for (Index stageIndex = 0; stageIndex < count(trace.stages); ++stageIndex) {
        const std::shared_ptr<const Snapshot> snapshot = trace.snapshotAt(stageIndex);
        modules.push_back(std::exchange(previous, snapshot) != snapshot ? moduleJson(*snapshot) : json::object());
        for (const SourceFile& file : snapshot->files)
            if (!file.text.empty())
                files.try_emplace(file.path, file);
    }
    json sources = json::array();
    for (const auto& [path, file] : files)
        sources.push_back(file);
    const auto text = [](const json& part) { return part.dump(-1, ' ', false, json::error_handler_t::replace); };
    return concat(R"({"format": ")", kFormat, R"(", "version": )", kVersion, ",\n\"trace\": ", text(trace),
                  ",\n\"sources\": ", text(sources), ",\n\"modules\": ", text(modules), "}\n");
}

std::string encodeFindings(const std::vector<Finding>& findings) {
    const std::vector<std::uint8_t> bytes = json::to_cbor(findings);
    return {bytes.begin(), bytes.end()};
}

std::vector<Finding> decodeFindings(std::string_view bytes) try {
    return json::from_cbor(bytes);
} catch (const json::exception& error) {
    refuse(error);
}

bool isSavedTrace(std::string_view text) {
    constexpr std::size_t kOpening = 64;
    return trimmed(text).starts_with('{') && contains(text.substr(0, kOpening), kFormat);
}

std::string
decodeTrace(std::string_view text,
            const std::function<void(const SavedModule&, const std::function<void(Snapshot&)>&)>& visit) try {
    const json file = parseJson(text);
    if (file.at("version").get<int>() > kVersion)
        throw FormatError(concat("it is of version ", file.at("version").dump(),
                                 ", from a newer PassLens; this one reads up to ", kVersion));
    const auto stages = file.at("trace").at("stages").get<std::vector<Stage>>();
    const auto sources = file.at("sources").get<std::vector<SourceFile>>();
    if (stages.empty() || file.at("modules").at(0).value("listing", "").empty())
        throw FormatError("it has no stage");
    requireSaneSizes(file.at("modules"));
    for (std::size_t stageIndex = 0; stageIndex < stages.size(); ++stageIndex) {
        const json& module = file.at("modules").at(stageIndex);
        visit({std::min(stages[stageIndex].kind, Stage::Kind::Failed),
               stages[stageIndex].pass,
               {formatOf(module.value("extension", "")), unpacked(module.value("listing", "")),
                unpacked(module.value("binary", ""))}},
              [&](Snapshot& snapshot) { restoreSnapshot(module, sources, snapshot); });
    }
    return json(file.at("trace").get<Trace>()).dump();
} catch (const json::exception& error) {
    refuse(error);
}

void restoreResults(std::string_view results, Trace& trace) try {
    auto saved = json::parse(results).get<Trace>();
    if (saved.stages.size() != trace.stages.size())
        throw FormatError("its stages do not read back as they were saved");
    for (std::size_t stageIndex = 0; stageIndex < saved.stages.size(); ++stageIndex) {
        Stage& stage = saved.stages[stageIndex];
        const Stage& read = trace.stages[stageIndex];
        std::tie(stage.kind, stage.snapshot, stage.number, stage.variableInstances) =
            std::tie(read.kind, read.snapshot, read.number, read.variableInstances);
    }
    for (Finding& finding : saved.findings) {
        if (!fits(finding, trace))
            throw FormatError("one of its findings is of no stage");
        relinkVariable(finding, trace.variables);
    }
    if (saved.openingFinding < 0 || saved.openingFinding >= count(saved.findings))
        saved.openingFinding = kNone;
    saved.groups = groupByCause(saved.findings);
    saved.restoreSnapshot = std::move(trace.restoreSnapshot);
    saved.variables = std::move(trace.variables);
    saved.info.dependencies = std::move(trace.info.dependencies);
    saved.info.locals = std::min(saved.info.locals, Locals::SlimPdb);
    saved.info.entry = trace.info.entry.empty() ? saved.info.entry : trace.info.entry;
    if (saved.info.shortfall.kind == Shortfall::Kind::None)
        saved.info.shortfall = shortfallInWords(saved);
    saved.info.isSaved = true;
    trace = std::move(saved);
} catch (const json::exception& error) {
    refuse(error);
}

} // namespace passlens
