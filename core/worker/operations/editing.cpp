// Changes to a module's debug info that keep its format.
#include "core/formats/llvm/reader.h"
#include "core/formats/llvm/records.h"
#include "core/formats/llvm/repair.h"
#include "core/formats/spirv/capabilities.h"
#include "core/formats/spirv/dialects.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/repair.h"
#include "core/formats/spirv/source_text.h"
#include "core/formats/spirv/tools.h"
#include "core/worker/operations/own_stage.h"
#include "core/worker/operations/perform.h"

namespace passlens {
namespace {

using Work = Stage::Work;
using enum EditModule::Kind;

/// `snapshot` must have been read from `module` itself, whose listing tells the markers apart.
void accountForMarkers(const spirv::Module& module, const Snapshot& snapshot, Edits& edits) {
    for (const Defect& defect : snapshot.defects)
        if (defect.kind == Defect::Kind::BadOperand && defect.instruction != kNone &&
            spirv::isDanglingMarker(module, defect.text))
            edits.push_back(editAt(snapshot, snapshot.instructions[defect.instruction].location.at, Edit::Kind::Dropped,
                                   defect.message));
}

spirv::Words repairSpirv(const Snapshot& snapshot, const RepairPlan& plan, Edits& edits) {
    const spirv::Module module(spirv::wordsFromBytes(snapshot.module.binary));
    Origins origins;
    accountForMarkers(module, spirv::read(module, std::nullopt, &origins), edits);
    spirv::ModuleEditor editor(module);
    spirv::applyRepairs(editor, snapshot, origins, plan);
    spirv::repairDescriptions(editor, snapshot, origins, edits);
    spirv::fitPositions(editor, edits);
    if (edits.empty())
        return module.words();
    // Anew, since a record that has been copied needs its capability too.
    const spirv::Module repaired(std::move(editor).write());
    spirv::ModuleEditor trimmed(repaired);
    spirv::dropDebugOnlyCapabilities(trimmed, repaired);
    return std::move(trimmed).write();
}

void editSpirv(const EditModule& operation, const WorkerContext& context) {
    static constexpr std::array kPasses{"strip-debug-info", "to-opline", "to-nonsemantic", "embed-source",
                                        "remove-source"};
    const auto& [snapshot, kind, files] = operation;
    OwnStage stage(context, kPasses.at(static_cast<std::size_t>(kind)),
                   kind == ToNonSemantic || kind == EmbedSource ? Work::Converts : Work::Removes);
    const spirv::Module module(spirv::wordsFromBytes(snapshot->module.binary));
    spirv::ModuleEditor editor(module);
    if (kind == Strip)
        spirv::stripDebugInfo(editor, module);
    else if (kind == KeepLinesOnly)
        spirv::convertToLines(editor, module, *snapshot, stage.edits);
    else if (kind == ToNonSemantic)
        spirv::convertToNonSemantic(editor, *snapshot, stage.edits);
    else if (kind == EmbedSource)
        spirv::embedSources(editor, files, stage.edits);
    else
        spirv::removeSourceText(editor);
    spirv::fitPositions(editor, stage.edits);
    const spirv::Words words = std::move(editor).write();
    stage.send([&] { return context.read(spirv::Module(words), snapshot->module.validation); });
}

void editIr(const EditModule& operation, const WorkerContext& context) {
    const ir::Module module(operation.snapshot->module);
    IrSideData side = operation.snapshot->module.ir;
    if (operation.kind == KeepLinesOnly) {
        OwnStage stage(context, "remove-variables", Work::Removes);
        ir::removeVariables(module.get(), stage.edits);
        stage.send(module, side);
    } else if (operation.kind == Strip) {
        OwnStage stage(context, "strip-debug-info", Work::Removes);
        ir::stripDebugInfo(module.get());
        side.sources = {};
        stage.send(module, side);
    } else if (operation.kind == DropAddressSpaces && ir::dropAddressSpaces(module.get())) {
        OwnStage stage(context, "drop-address-spaces", Work::Converts);
        stage.edits = {
            {Edit::Kind::Changed, "records no longer name address spaces, since SROA cannot split one that does"}};
        stage.send(module, side);
    }
}

} // namespace

Done perform(Repair operation, const WorkerContext& context) {
    const Snapshot& snapshot = *operation.snapshot;
    OwnStage stage(context, "repair", Work::Repairs);
    stage.edits = std::move(operation.plan.edits);
    if (snapshot.isSpirv()) {
        const spirv::Words words = repairSpirv(snapshot, operation.plan, stage.edits);
        stage.send([&] { return context.read(spirv::Module(words), snapshot.module.validation); });
        return {};
    }
    ir::Module module(snapshot.module);
    Origins origins;
    const Snapshot again = ir::read(module, false, {}, {}, &origins);
    const auto sizesOf = [](const Snapshot& each) {
        return std::array{each.instructions.size(), each.scopes.size(), each.sites.size(), each.variables.size()};
    };
    if (sizesOf(again) != sizesOf(snapshot))
        throw FormatError("it does not read back as it was printed");
    ir::applyRepairs(module, snapshot, origins, operation.plan);
    if (stage.edits.empty())
        stage.send([&] { return context.read(module, snapshot.module.ir); });
    else
        stage.send(module, snapshot.module.ir);
    return {};
}

Done perform(const EditModule& operation, const WorkerContext& context) {
    (operation.snapshot->isSpirv() ? editSpirv : editIr)(operation, context);
    return {};
}

} // namespace passlens
