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

spirv::Words repairSpirv(const Repair& operation, Edits& edits) {
    const Snapshot& snapshot = *operation.snapshot;
    const RepairPlan& plan = operation.plan;
    const auto earlier = plan.newVariables.empty()
                             ? nullptr
                             : std::make_unique<spirv::Module>(spirv::wordsFromBytes(operation.earlier.binary),
                                                               operation.earlier.listing);
    const spirv::Module module(spirv::wordsFromBytes(snapshot.module.binary));
    Origins origins;
    accountForMarkers(module, spirv::read(module, std::nullopt, &origins), edits);
    spirv::ModuleEditor editor(module);
    spirv::applyRepairs(editor, module, snapshot, origins, plan, earlier.get());
    spirv::repairDescriptions(editor, snapshot, origins, edits);
    spirv::replaceUndefinedPointers(editor, module, edits);
    spirv::fitPositions(editor, edits);
    if (edits.empty() && plan.newRecords.empty() && plan.records.empty())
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
    else if (kind == ToNonSemantic && snapshot->isNonSemantic)
        spirv::convertToVersion100(editor, stage.edits);
    else if (kind == ToNonSemantic)
        spirv::convertToNonSemantic(editor, *snapshot, stage.edits);
    else if (kind == EmbedSource)
        spirv::embedSources(editor, files, stage.edits);
    else
        spirv::removeSourceText(editor);
    if (kind == RemoveSource)
        spirv::removeCommandLine(editor);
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

Repair::Result perform(Repair operation, const WorkerContext& context) {
    const Snapshot& snapshot = *operation.snapshot;
    const RepairPlan& plan = operation.plan;
    context.startPass(std::string(kRepairPass));
    Edits edits = std::move(operation.plan.edits);
    if (snapshot.isSpirv()) {
        const spirv::Words words = repairSpirv(operation, edits);
        context.startReading("the output of repair");
        return {context.read(spirv::Module(words), snapshot.module.validation), std::move(edits)};
    }
    ir::Module module(snapshot.module);
    Origins origins;
    const Snapshot again = ir::read(module, false, {}, {}, &origins);
    const auto sizesOf = [](const Snapshot& each) {
        return std::array{each.instructions.size(), each.scopes.size(), each.sites.size(), each.variables.size()};
    };
    if (sizesOf(again) != sizesOf(snapshot))
        throw FormatError("it does not read back as it was printed");
    const auto earlier = plan.newVariables.empty() ? nullptr : std::make_unique<ir::Module>(operation.earlier, &module);
    ir::applyRepairs(module, snapshot, std::move(origins), plan, earlier.get());
    IrSideData side = snapshot.module.ir;
    if (!edits.empty() || !plan.newRecords.empty() || !plan.records.empty())
        side.original = {};
    context.startReading("the output of repair");
    return {context.read(module, std::move(side)), std::move(edits)};
}

Done perform(const EditModule& operation, const WorkerContext& context) {
    (operation.snapshot->isSpirv() ? editSpirv : editIr)(operation, context);
    return {};
}

} // namespace passlens
