#include "core/formats/spirv/reader.h"

#include "core/formats/spirv/capabilities.h"
#include "core/formats/spirv/function_reader.h"
#include "core/formats/spirv/tools.h"
#include "core/source/lines.h"

#include <algorithm>

namespace passlens::spirv {
namespace {

void describeModule(const Module& module, DebugInfoReader& descriptions, Snapshot& snapshot) {
    std::string dialect;
    for (const Op& op : module.globals()) {
        if (op.code == spv::Op::OpExtInstImport && contains(op.string(2), "DebugInfo."))
            dialect = op.string(2);
        else if (op.debug == DebugOp::CompilationUnit && snapshot.provenance.mainFile == kNone)
            snapshot.provenance.mainFile = descriptions.file(op, op.operand(DebugCompilationUnit::Source));
        else if (op.debug == DebugOp::BuildIdentifier)
            snapshot.descriptions.emplace_back("the build identifier");
        else if (op.debug == DebugOp::StoragePath)
            snapshot.descriptions.emplace_back("the path of the separate debug info");
        else if (op.debug == DebugOp::EntryPoint)
            snapshot.descriptions.push_back(
                concat("the entry point description of ",
                       snapshot.functionNameOf(descriptions.scope(op, op.operand(DebugEntryPoint::Function)))));
        snapshot.recordsMayPrecedePhis = snapshot.recordsMayPrecedePhis || op.set == DebugSet::OpenCl;
    }
    const bool hasFunctions = std::ranges::count(snapshot.scopes, Scope::Kind::Function, &Scope::kind) > 0;
    const bool hasLines =
        std::ranges::any_of(snapshot.instructions, [](const Instruction& each) { return each.location.at.line != 0; });
    if (hasFunctions)
        snapshot.debugLevel = DebugLevel::Full;
    else if (hasLines)
        snapshot.debugLevel = DebugLevel::Lines;
    snapshot.isNonSemantic = hasFunctions && dialect.starts_with("NonSemantic.");
    if (!hasFunctions)
        dialect = hasLines ? "lines only" : "no debug info";
    snapshot.format = concat("SPIR-V 1.", minorVersion(module.words()[1]), ", ", dialect);
}

} // namespace

Snapshot read(const Module& module, const std::optional<ValidationOptions>& validation, Origins* origins) {
    Snapshot snapshot;
    snapshot.provenance = provenanceOf(module);
    snapshot.provenance.target = "spirv";
    snapshot.memberDescription = "DebugTypeMember";
    snapshot.debugFlags = "-fspv-debug=vulkan-with-source (DXC), -gVS (glslang) or -g (Slang)";
    if (snapshot.provenance.producer == "DXC" || snapshot.provenance.producer == "glslang")
        snapshot.debugFlags =
            snapshot.provenance.producer == "DXC" ? "-fspv-debug=vulkan-with-source (DXC)" : "-gVS (glslang)";
    else if (snapshot.provenance.producer == "Slang")
        snapshot.debugFlags = "-g2 (Slang)";
    snapshot.module.listing = module.listing();
    snapshot.module.binary = bytesOf(module.words());
    const Values values(module);
    snapshot.declarations = values.declarations();
    Origins unwanted;
    DebugInfoReader descriptions(module, snapshot, origins == nullptr ? unwanted : *origins);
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
    snapshot.validator = {"SPIRV-Tools", toolsVersion(), {}};
    snapshot.module.validation = options;
    snapshot.module.validation.codeIsLegal = std::ranges::none_of(snapshot.defects, &Defect::isValidators);
    placeDefects(snapshot);
}

} // namespace passlens::spirv
