#include "core/spirv/reader.h"

#include "core/source/lines.h"
#include "core/spirv/capabilities.h"
#include "core/spirv/function_reader.h"
#include "core/spirv/tools.h"

#include <algorithm>
#include <array>

namespace passlens::spirv {
namespace {

constexpr std::uint32_t kGlslangGenerator = 8;
constexpr std::uint32_t kShadercGenerator = 13;
constexpr std::uint32_t kDxcGenerator = 14;

std::string languageName(std::uint32_t language) {
    switch (static_cast<spv::SourceLanguage>(language)) {
    case spv::SourceLanguage::ESSL:
    case spv::SourceLanguage::GLSL:
        return "GLSL";
    case spv::SourceLanguage::HLSL:
        return "HLSL";
    default:
        return {};
    }
}

/// glslang records its options as steps such as "define-macro A=1": in comments at SPIR-V 1.0, later as instructions.
std::string glslangArguments(const Module& module) {
    constexpr std::array<std::string_view, 6> kProfiles{"vs", "hs", "ds", "gs", "ps", "cs"};
    constexpr std::string_view kComment = "// OpModuleProcessed ";
    std::vector<std::string_view> steps;
    std::string arguments;
    for (const Op& op : module.globals()) {
        if (op.code == spv::Op::OpModuleProcessed)
            steps.push_back(op.string(1));
        const std::string_view text = op.code == spv::Op::OpSource ? op.string(4) : module.string(op.result);
        if (text.starts_with(kComment))
            for (const std::string_view line : splitLines(text))
                if (line.starts_with(kComment))
                    steps.push_back(line.substr(kComment.size()));
        if (op.code == spv::Op::OpEntryPoint && arguments.empty() && op.word(1) < kProfiles.size())
            arguments = concat("-T ", kProfiles.at(op.word(1)), "_6_0 -E ", op.string(3));
    }
    for (const std::string_view step : steps) {
        const std::string_view value = step.substr(step.find(' ') + 1);
        if (step.starts_with("define-macro "))
            arguments += concat(" -D \"", value, '"');
        else if (step.starts_with("source-entrypoint "))
            arguments += concat(" -E ", value);
        else if (step.starts_with("target-env vulkan"))
            arguments += concat(" -fspv-target-env=", value);
    }
    return steps.empty() ? "" : arguments;
}

void describeModule(const Module& module, Descriptions& descriptions, Snapshot& snapshot) {
    std::string dialect;
    for (const Op& op : module.globals()) {
        if (op.code == spv::Op::OpExtInstImport && contains(op.string(2), "DebugInfo."))
            dialect = op.string(2);
        else if (op.debug == DebugOp::CompilationUnit && snapshot.provenance.mainFile == kNone)
            snapshot.provenance.mainFile = descriptions.file(op, op.operand(2));
        else if (op.debug == DebugOp::BuildIdentifier)
            snapshot.descriptions.emplace_back("the build identifier");
        else if (op.debug == DebugOp::StoragePath)
            snapshot.descriptions.emplace_back("the path of the separate debug info");
        else if (op.debug == DebugOp::EntryPoint)
            snapshot.descriptions.push_back(concat("the entry point description of ",
                                                   snapshot.functionNameOf(descriptions.scope(op, op.operand(0)))));
        snapshot.recordsMayPrecedePhis = snapshot.recordsMayPrecedePhis || op.set == DebugSet::OpenCl;
    }
    const bool hasFunctions = std::ranges::count(snapshot.scopes, Scope::Kind::Function, &Scope::kind) > 0;
    const bool hasLines =
        std::ranges::any_of(snapshot.instructions, [](const Instruction& each) { return each.location.at.line != 0; });
    if (hasFunctions)
        snapshot.debugLevel = DebugLevel::Full;
    else if (hasLines)
        snapshot.debugLevel = DebugLevel::Lines;
    if (!hasFunctions)
        dialect = hasLines ? "lines only" : "no debug info";
    snapshot.format = concat("SPIR-V 1.", minorVersion(module.words()[1]), ", ", dialect);
}

} // namespace

Provenance provenanceOf(const Module& module) {
    constexpr std::string_view kDxcOptions = "dxc-cl-option:";
    Provenance provenance;
    const std::uint32_t generator = module.words()[2] >> 16U;
    bool describesEntryPoint = false;
    for (const Op& op : module.globals()) {
        if (op.code == spv::Op::OpSource)
            provenance.language = languageName(op.word(1));
        else if (op.debug == DebugOp::CompilationUnit)
            provenance.language = languageName(module.number(op, 3));
        else if (op.debug == DebugOp::EntryPoint && !std::exchange(describesEntryPoint, true))
            provenance.arguments = trimmed(module.string(op.operand(3)));
        else if (op.code == spv::Op::OpModuleProcessed && op.string(1).starts_with(kDxcOptions))
            provenance.arguments = trimmed(op.string(1).substr(kDxcOptions.size()));
    }
    // Assembly and logs have lost the generator's number, so the arguments speak for it.
    const std::string fromGlslang = glslangArguments(module);
    if (generator == kDxcGenerator || contains(provenance.arguments, "-spirv")) {
        provenance.producer = "DXC";
    } else if (generator == kGlslangGenerator || generator == kShadercGenerator || !fromGlslang.empty()) {
        provenance.producer = "glslang";
        provenance.arguments = fromGlslang;
    }
    return provenance;
}

Snapshot read(const Module& module, const std::optional<ValidationOptions>& validation, Origins* origins) {
    Snapshot snapshot;
    snapshot.provenance = provenanceOf(module);
    snapshot.provenance.target = "spirv";
    snapshot.debugFlags = "-fspv-debug=vulkan-with-source (DXC), -gVS (glslang) or -g (Slang)";
    if (!snapshot.provenance.producer.empty())
        snapshot.debugFlags =
            snapshot.provenance.producer == "DXC" ? "-fspv-debug=vulkan-with-source (DXC)" : "-gVS (glslang)";
    snapshot.listing = module.listing();
    snapshot.binary = bytesOf(module.words());
    snapshot.binaryExtension = "spv";
    const Values values(module);
    snapshot.declarations = values.declarations();
    Origins unwanted;
    Descriptions descriptions(module, snapshot, origins == nullptr ? unwanted : *origins);
    readFunctions(module, values, descriptions, snapshot);
    describeModule(module, descriptions, snapshot);
    rebuildRenumberedFiles(snapshot.files);

    std::ranges::move(findDebugOnlyCapabilities(module), std::back_inserter(snapshot.defects));
    placeDefects(snapshot);
    if (validation)
        addValidation(snapshot, module, *validation);
    return snapshot;
}

void addValidation(Snapshot& snapshot, const Module& module, const ValidationOptions& options) {
    if (toolsAreOutdated()) {
        snapshot.notValidatedBecause =
            concat("the validator of SPIRV-Tools ", toolsVersion(), " rejects valid debug info");
        return;
    }
    std::ranges::move(validate(module, options), std::back_inserter(snapshot.defects));
    snapshot.validated = true;
    placeDefects(snapshot);
}

} // namespace passlens::spirv
