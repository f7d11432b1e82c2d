#include "tests/fuzz/targets.h"

#include "core/batch/baseline.h"
#include "core/batch/work_list.h"
#include "core/debugger/debuggee.h"
#include "core/debugger/values/texture_file.h"
#include "core/debugger/values/values_file.h"
#include "core/formats/dxil/container.h"
#include "core/formats/llvm/legacy_form.h"
#include "core/formats/spirv/assembly_text.h"
#include "core/formats/spirv/executable/lowering.h"
#include "core/formats/spirv/print_all_stream.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/tools.h"
#include "core/frontends/compiler_arguments.h"
#include "core/inputs/saved_trace.h"
#include "core/reduce/cuts.h"
#include "core/report/html_report.h"
#include "core/report/report.h"
#include "core/source/expectations.h"
#include "core/support/files.h"

#include <QTemporaryDir>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace passlens::fuzz {
namespace {

std::string saved(std::string_view name, std::string_view bytes) {
    static const QTemporaryDir kFolder;
    std::string path = concat(kFolder.path().toStdString(), '/', name);
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
}

/// All that follows reading happens outside the worker, where a crash would take the window with it.
/// Each input takes one of the slow ways, always the same.
void show(const Inspection& inspection, std::string_view bytes) {
    textReport(inspection.trace, true);
    if (const Hash way = hashOf(bytes) % 16; way == 0)
        jsonDump(inspection.trace, inspection.trace.lastStageIndex());
    else if (way == 1)
        jsonReport(inspection.trace);
    else if (way < 5)
        htmlReport(inspection);
}

void addStage(Inspector& inspector, bool isFirst, Snapshot snapshot) {
    inspector.add({.kind = isFirst ? Stage::Kind::Input : Stage::Kind::Pass,
                   .pass = "pass",
                   .snapshot = std::make_shared<const Snapshot>(std::move(snapshot))});
}

void parseSpirv(std::string_view bytes) {
    const spirv::Module module(spirv::wordsFromBytes(bytes));
    if (hashOf(bytes) % 4 == 1 && module.listing() != spirv::disassemble(module.words()))
        throw std::logic_error("the quick listing is not the disassembler's");
    Inspector inspector;
    addStage(inspector, true, spirv::read(module, std::nullopt));
    const Inspection inspection = inspector.inspection();
    show(inspection, bytes);
    const auto executable =
        std::make_shared<const Executable>(stepper::lowerSpirv(inspection.analyses.front()->snapshot));
    if (!executable->whyNot.empty())
        return;
    stepper::Debuggee debuggee({inspection.analyses.front(), executable}, {},
                               bytes.size() % 8 == 0 ? stepper::Debugger::Exact : stepper::Debugger::RenderDoc);
    if (!debuggee.steps().empty())
        debuggee.stateAt(count(debuggee.steps()) / 2);
}

void parseLog(std::string_view bytes) {
    const std::string text = decodeText(bytes);
    Inspector inspector;
    std::string last;
    spirv::PrintAllStream stream([&](const std::string&, const std::string& module) {
        if (!last.empty() && spirv::equalApartFromMarkerIds(last, module))
            return;
        const spirv::Words words =
            spirv::assemble(module, spirv::statedVersion(module).value_or(spirv::versionWord(3)));
        addStage(inspector, last.empty(), spirv::read(spirv::Module(words, module), std::nullopt));
        last = module + '\n';
    });
    for (std::size_t at = 0, step = 1 + (text.size() % 4099); at < text.size(); at += step)
        stream.feed(std::string_view(text).substr(at, step));
    stream.finish();
    if (last.empty())
        throw FormatError("it has no module");
    show(inspector.inspection(), bytes);
}

void parseContainer(std::string_view bytes) {
    const dxil::Container container(bytes);
    std::ignore = std::tuple(container.pdbName(), container.hash(), container.hashCoversSource());
    CompilerArguments().parse(container.sources().arguments, CompilerArguments::Origin::Module);
    for (const char* part : {"DXIL", "ILDB", "STAT"})
        if (container.has(part))
            ir::withDeclaresHidden(container.bitcode(part));
}

void parseTrace(std::string_view bytes) {
    Inspector inspector;
    bool isFirst = true;
    const std::string results =
        decodeTrace(decodeText(bytes), [&](const SavedModule& saved, const std::function<void(Snapshot&)>& restore) {
            const Module& module = saved.module;
            if (module.listing.empty()) {
                inspector.add({.kind = saved.kind});
                return;
            }
            Snapshot snapshot =
                spirv::read(spirv::Module(spirv::wordsFromBytes(module.binary), module.listing), std::nullopt);
            restore(snapshot);
            addStage(inspector, std::exchange(isFirst, false), std::move(snapshot));
        });
    Inspection inspection = inspector.inspection();
    restoreResults(results, inspection.trace);
    show(inspection, bytes);
}

void parseManifest(std::string_view bytes) {
    const std::string path = saved("input.json", bytes);
    if (contains(bytes, "findings")) {
        Trace trace;
        batch::Baseline(path, {.items = {batch::WorkItem{}}}).applyTo(trace, 0);
        return;
    }
    for (const batch::WorkItem& item : batch::listWork({path}, {}).items)
        CompilerArguments().parse(splitCommandLine(item.request.command), CompilerArguments::Origin::Module);
}

void parseValues(std::string_view bytes) {
    stepper::Inputs inputs;
    if (bytes.starts_with('{'))
        stepper::readValues(saved("values.json", bytes));
    else
        stepper::readBuffer(inputs, "buffer", saved("buffer.csv", bytes));
}

void parseImage(std::string_view bytes) {
    stepper::readTexture({{{saved(bytes.starts_with("v/1") ? "image.exr" : "image.png", bytes)}}});
}

void parseText(std::string_view bytes) {
    const std::string text = decodeText(bytes);
    const auto file = std::make_shared<const LexedFile>(text);
    const SyntaxTree tree({.files = {{"a.h", file}}, .hasAllDefines = text.size() % 2 == 0});
    expectationsIn(tree);
    for (const Declaration& declaration : tree.declarations)
        std::ignore = std::tuple(tree.headingOf(declaration), tree.qualifiedName(declaration),
                                 tree.tokensOf(declaration.initialiser), tree.functionAt(tree.positionOf(declaration)),
                                 tree.linesOf(declaration.scope));
    for (const Statement& statement : tree.statements)
        std::ignore = std::pair(tree.linesOf(statement.tokens), tree.linesOf(statement.expression));
    if (text.size() < 2000)
        for (const repro::CutFinder& finder : repro::sourceCuts("main"))
            finder(text);
    if (ir::isLegacyText(text))
        ir::modernisedText(text);
}

} // namespace

bool Target::accepts(std::string_view bytes) const try {
    parse(bytes);
    return true;
} catch (const FormatError&) {
    return false;
} catch (const UserError&) {
    return false;
}

std::vector<std::string> Target::seedFiles() const {
    std::vector<std::string> files;
    for (const char* folder : {"/tests/data", "/resources/examples"})
        for (const auto& entry : std::filesystem::recursive_directory_iterator(concat(PASSLENS_SOURCE_DIR, folder)))
            if (std::ranges::any_of(seeds,
                                    [&](std::string_view ending) { return entry.path().string().ends_with(ending); }))
                files.push_back(entry.path().string());
    std::ranges::sort(files);
    return files;
}

std::span<const Target> allTargets() {
    static const std::vector<Target> kTargets{{"spirv", parseSpirv, {".spv"}},
                                              {"log", parseLog, {"short.log"}},
                                              {"container", parseContainer, {".dxil"}},
                                              {"pdb", parseContainer, {".pdb"}},
                                              {"trace", parseTrace, {".passlens"}},
                                              {"manifest", parseManifest, {"manifest.json", "baseline.json"}},
                                              {"values", parseValues, {"values.json", ".csv"}},
                                              {"image", parseImage, {".png", ".exr", ".hdr"}},
                                              {"text", parseText, {".hlsl", ".hlsli", "fcgl.ll"}}};
    return kTargets;
}

} // namespace passlens::fuzz
