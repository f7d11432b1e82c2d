// A module into another format: the interpreter's, source text, bitcode, DXIL or SPIR-V.
#include "core/convert/ir_to_spirv.h"
#include "core/formats/dxil/container_writer.h"
#include "core/formats/dxil/lowering.h"
#include "core/formats/dxil/signing.h"
#include "core/formats/llvm/executable/lowering.h"
#include "core/formats/llvm/passes.h"
#include "core/formats/llvm/records.h"
#include "core/formats/spirv/cross.h"
#include "core/formats/spirv/executable/lowering.h"
#include "core/formats/spirv/tools.h"
#include "core/worker/operations/own_stage.h"
#include "core/worker/operations/perform.h"

#include <algorithm>

namespace passlens {
namespace {

using Work = Stage::Work;

void setSources(const WriteDxil& operation, ir::Module& module, IrSideData& side, Edits& edits) {
    const Snapshot& snapshot = *operation.snapshot;
    const bool omits = operation.conversion.source == Conversion::Source::Omit;
    const bool hasOwn = std::ranges::any_of(snapshot.files, &SourceFile::comesFromModule) && module.isDxil();
    if (snapshot.debugLevel == DebugLevel::None || (hasOwn && side.sources.files.empty() && !omits))
        return;
    if (!hasOwn || omits)
        side.sources.files = operation.files;
    for (const SourceFile& file : side.sources.files)
        if (!file.comesFromModule())
            edits.push_back({Edit::Kind::Changed, "the text of this file is embedded, from disk", {}, {}, file.path});
    dxil::setSources(module, std::exchange(side.sources, {}));
}

} // namespace

Executable perform(const Lower& operation, const WorkerContext& /*context*/) try {
    if (operation.snapshot->isSpirv())
        return stepper::lowerSpirv(*operation.snapshot, operation.entry);
    return stepper::lowerIr(ir::Module(operation.snapshot->module), ir::Module(operation.described), operation.entry);
} catch (const FormatError& error) {
    return {.whyNot = concat("a module that LLVM cannot read back (", error.what(), ')')};
}

std::string perform(const CrossCompile& operation, const WorkerContext& context) {
    context.send(Activity{"running SPIRV-Cross"});
    const spirv::Module module(spirv::wordsFromBytes(operation.snapshot->module.binary));
    return spirv::crossCompile(module, *operation.snapshot, operation.language, operation.entry);
}

std::string perform(const WriteBitcode& operation, const WorkerContext& /*context*/) {
    return ir::Module(operation.module).bitcode();
}

GeneratedFile perform(const WriteDxil& operation, const WorkerContext& context) {
    const Conversion& wanted = operation.conversion;
    ir::Module module(operation.snapshot->module);
    IrSideData side = operation.snapshot->module.ir;
    const std::string workLeft = dxil::workLeftIn(module);
    OwnStage lowering(context, "lower-debug-info",
                      wanted.source == Conversion::Source::Omit ? Work::Removes : Work::Converts);
    dxil::reduceDebugInfo(module, lowering.edits);
    setSources(operation, module, side, lowering.edits);
    lowering.send(module, side);

    OwnStage writing(context, "write-dxil", wanted.debugInfo == "none" ? Work::Removes : Work::Converts);
    const auto original = side.container.empty() ? nullptr : std::make_unique<dxil::Container>(side.container);
    dxil::Written written =
        dxil::writeContainer(module, {original.get(), side.codeIsOriginal, wanted.debugInfo != "none", wanted.pdbName});
    const bool staysSigned = written.keepsProgram && dxil::isSigned(side.container);
    if (staysSigned)
        dxil::sign(written.container);
    writing.send([&] {
        Snapshot snapshot = context.readIr(written.bitcode);
        snapshot.module.binary = written.container;
        snapshot.module.format = ModuleFormat::DxilContainer;
        return snapshot;
    });
    if (!staysSigned)
        context.remark(workLeft.empty()
                           ? "The code is lowered to dx.op calls already. The container is not signed: run it through "
                             "DXC's validator before a driver gets it."
                           : concat("This is not a runnable shader yet. A compiler has still to ", workLeft, "."));
    if (original && !side.codeIsOriginal)
        context.remark(
            "The container's signatures and reflection are the input's, though passes have changed its code.");
    return {"dxil", written.container, "bc", written.bitcode, written.pdb};
}

std::string perform(const FindPassesBeforeBackEnd& operation, const WorkerContext& /*context*/) {
    const ir::Module module(operation.module);
    convert::requireSpirvTarget(module.get());
    ir::requireValidCode(module);
    return convert::passesBeforeBackEnd(module.get());
}

Done perform(const RunSpirvBackEnd& operation, const WorkerContext& context) {
    constexpr const char* kPass = "spirv-back-end";
    const Conversion& wanted = operation.conversion;
    const ir::Module module(operation.module);
    convert::requireSpirvTarget(module.get());
    const ValidationOptions validation = operation.targetEnvironment.empty()
                                             ? ValidationOptions{convert::environmentOf(module.get())}
                                             : validationFor({.targetEnvironment = operation.targetEnvironment}, false);
    OwnStage stage(context, kPass,
                   wanted.debugInfo == "none" || wanted.source == Conversion::Source::Omit ? Work::Removes
                                                                                           : Work::Converts);
    ir::simplifyRecords(module.get(), stage.edits);
    try {
        const convert::TracedCode code = convert::runBackEnd(module.get());
        const spirv::Words words = wanted.debugInfo == "none"
                                       ? code.words
                                       : convert::emitDebugInfo(code, operation.files, wanted.voidAsNone, stage.edits);
        stage.send([&] { return context.read(spirv::Module(words), validation); });
    } catch (const convert::BackEndError& error) {
        context.send(NewStage{{Stage::Kind::Failed, kPass, {}, "refused the module", error.what()}});
    }
    return {};
}

} // namespace passlens
