#include "core/worker/operations/conversion.h"

#include "core/convert/ir_to_spirv.h"
#include "core/formats/dxil/container_writer.h"
#include "core/formats/dxil/lowering.h"
#include "core/formats/dxil/reader.h"
#include "core/formats/llvm/passes.h"
#include "core/formats/llvm/records.h"
#include "core/formats/spirv/cross.h"
#include "core/formats/spirv/dialects.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/source_text.h"
#include "core/formats/spirv/tools.h"
#include "core/repair/repair.h"
#include "core/support/files.h"
#include "core/worker/operations/run.h"

#include <algorithm>

namespace passlens {
namespace {

using Work = Stage::Work;

class Converter {
public:
    Converter(Run& run, ConversionInput& conversionInput)
        : run_(run), wanted_(run.request.conversion), input_(conversionInput) {}

    void convert() {
        if (input_.snapshot->isSpirv())
            convertSpirv(spirv::wordsFromBytes(input_.snapshot->binary));
        else
            convertIr();
    }

private:
    [[nodiscard]] const Snapshot& current() const { return *input_.snapshot; }
    [[noreturn]] void refuse(std::string_view cause) const { throw UserError(run_.info.input, cause); }
    /// From here a crash is a finding about this stage.
    void start(const std::string& pass) { run_.send(Activity{"running " + pass, pass_ = pass}); }

    void addStage(Work work, Edits edits, const std::function<Snapshot()>& read) {
        run_.send(reading("the output of " + pass_));
        tidy(edits);
        run_.stages().addRead(
            {.pass = pass_, .hasSnapshot = true, .snapshot = read(), .work = work, .edits = std::move(edits)});
    }

    void addStage(Work work, Edits edits, const spirv::Words& words) {
        addStage(work, std::move(edits), [&] {
            Snapshot snapshot =
                spirv::read(spirv::Module(words), run_.validates() ? std::optional(input_.validation) : std::nullopt);
            if (snapshot.validated)
                run_.info.validator = {"SPIRV-Tools", spirv::toolsVersion(), {}};
            return snapshot;
        });
    }

    void addStage(Work work, Edits edits, const Program& program) {
        addStage(work, std::move(edits),
                 [&] { return dxil::read(*program.module, run_.validates(), program.sources); });
    }

    /// The files whose text may go into the output.
    [[nodiscard]] std::vector<SourceFile> embeddableFiles() const {
        std::vector<SourceFile> files = current().files;
        std::erase_if(files, [this](const SourceFile& file) {
            return file.text.empty() || wanted_.source == Conversion::Source::Omit ||
                   (!file.comesFromModule() && wanted_.source != Conversion::Source::Embed &&
                    !hasSourceEnding(file.diskPath));
        });
        return files;
    }

    void change(spirv::Words& words, const std::string& pass, Work work,
                const std::function<void(spirv::ModuleEditor&, const spirv::Module&, Edits&)>& edit) {
        start(pass);
        const spirv::Module module(words);
        spirv::ModuleEditor editor(module);
        Edits edits;
        edit(editor, module, edits);
        spirv::fitPositions(editor, edits);
        words = std::move(editor).write();
        addStage(work, std::move(edits), words);
    }

    void changeDialect(spirv::Words& words) {
        const bool isNonSemantic = current().isNonSemantic;
        const DebugLevel level = current().debugLevel;
        if (wanted_.debugInfo == "none")
            change(words, "strip-debug-info", Work::Removes,
                   [](auto& editor, auto& module, auto&) { spirv::stripDebugInfo(editor, module); });
        else if (wanted_.debugInfo == "opline" && level == DebugLevel::Full)
            change(words, "to-opline", Work::Removes, [this](auto& editor, auto& module, auto& edits) {
                spirv::convertToLines(editor, module, current(), edits);
            });
        else if (wanted_.debugInfo == "nonsemantic" && level != DebugLevel::None && !isNonSemantic)
            change(words, "to-nonsemantic", Work::Converts,
                   [this](auto& editor, auto&, auto& edits) { spirv::convertToNonSemantic(editor, current(), edits); });
    }

    void convertSpirv(spirv::Words words) {
        if (wanted_.to == "dxil" || wanted_.to == "llvm")
            refuse(concat("SPIR-V cannot be converted to ", wanted_.to == "dxil" ? "DXIL" : "LLVM IR",
                          "; convert it --to hlsl, and compile that"));
        if (wanted_.repair) {
            start("repair");
            Edits edits;
            words = convert::repair(spirv::Module(words), input_.history, edits);
            addStage(Work::Repairs, std::move(edits), words);
        }
        changeDialect(words);
        if (wanted_.source == Conversion::Source::Embed && current().debugLevel != DebugLevel::None)
            change(words, "embed-source", Work::Converts,
                   [this](auto& editor, auto&, auto& edits) { spirv::embedSources(editor, embeddableFiles(), edits); });
        else if (wanted_.source == Conversion::Source::Omit &&
                 std::ranges::any_of(current().files, &SourceFile::comesFromModule))
            change(words, "remove-source", Work::Removes,
                   [](auto& editor, auto&, auto&) { spirv::removeSourceText(editor); });
        deliver(words);
    }

    void deliver(const spirv::Words& words) {
        const spirv::Module module(words);
        if (!wanted_.isToSource()) {
            run_.send(GeneratedFile{"spv", spirv::bytesOf(words), "spvasm", module.listing()});
            return;
        }
        run_.send(Activity{"running SPIRV-Cross"});
        try {
            run_.send(GeneratedFile{wanted_.to == "msl" ? "metal" : wanted_.to,
                                    spirv::crossCompile(module, current(), wanted_.to, run_.info.entry)});
        } catch (const FormatError& error) {
            refuse(concat("SPIRV-Cross cannot convert this: ", error.what()));
        }
    }

    void convertIr() {
        Program program = input_.program && input_.isLast
                              ? std::move(*input_.program)
                              : Program{std::make_unique<ir::Module>(current().listing), {}, {}, {}, false};
        if (wanted_.repair) {
            start("repair");
            Edits edits;
            convert::repair(*program.module, input_.history, edits);
            if (!edits.empty())
                program.file.clear();
            addStage(Work::Repairs, std::move(edits), program);
        }
        const bool staysDxil =
            wanted_.to.empty() && program.module->isDxil() && (program.container || !current().isHighLevel);
        if (wanted_.to.empty() && wanted_.debugInfo.empty() && wanted_.pdbName.empty() &&
            wanted_.source == Conversion::Source::Default && !program.file.empty())
            deliverUnchanged(program);
        else if (wanted_.to == "dxil" || staysDxil)
            toDxil(program);
        else if (wanted_.to == "llvm" || wanted_.to.empty())
            toLlvm(program);
        else
            toSpirv(program);
    }

    void deliverUnchanged(const Program& program) {
        if (program.container)
            run_.send(GeneratedFile{"dxil", program.file});
        else if (ir::isBitcode(program.file))
            run_.send(GeneratedFile{"bc", program.file, "ll", current().listing});
        else
            run_.send(GeneratedFile{"ll", program.file, "bc", program.module->bitcode()});
    }

    void reduceLevel(Program& program, bool mayStrip) {
        Edits edits;
        if (wanted_.debugInfo == "opline") {
            start("remove-variables");
            ir::removeVariables(program.module->get(), edits);
        } else if (wanted_.debugInfo == "none" && mayStrip) {
            start("strip-debug-info");
            ir::stripDebugInfo(program.module->get());
            program.sources = {};
        } else {
            return;
        }
        addStage(Work::Removes, std::move(edits), program);
    }

    void toLlvm(Program& program) {
        reduceLevel(program, true);
        run_.send(GeneratedFile{"ll", current().listing, "bc", program.module->bitcode()});
    }

    void setSources(Program& program, Edits& edits) {
        const bool hasOwn =
            std::ranges::any_of(current().files, &SourceFile::comesFromModule) && program.module->isDxil();
        if (current().debugLevel == DebugLevel::None ||
            (hasOwn && program.sources.files.empty() && wanted_.source != Conversion::Source::Omit))
            return;
        if (!hasOwn || wanted_.source == Conversion::Source::Omit)
            program.sources.files = embeddableFiles();
        for (const SourceFile& file : program.sources.files)
            if (!file.comesFromModule())
                edits.push_back(
                    {Edit::Kind::Changed, "the text of this file is embedded, from disk", {}, {}, file.path});
        dxil::setSources(*program.module, std::exchange(program.sources, {}));
    }

    void toDxil(Program& program) {
        reduceLevel(program, wanted_.pdbName.empty());
        const std::string workLeft = dxil::workLeftIn(*program.module);
        Edits edits;
        start("lower-debug-info");
        dxil::reduceDebugInfo(*program.module, edits);
        setSources(program, edits);
        addStage(wanted_.source == Conversion::Source::Omit ? Work::Removes : Work::Converts, std::move(edits),
                 program);

        start("write-dxil");
        const dxil::Container* original = program.container ? &*program.container : nullptr;
        const dxil::Written written = dxil::writeContainer(
            *program.module, {original, program.codeIsOriginal, wanted_.debugInfo != "none", wanted_.pdbName});
        addStage(wanted_.debugInfo == "none" ? Work::Removes : Work::Converts, {}, [&] {
            Snapshot snapshot = dxil::read(ir::Module(written.bitcode), false);
            snapshot.binary = written.container;
            snapshot.moduleFormat = ModuleFormat::DxilContainer;
            return snapshot;
        });
        run_.remark(workLeft.empty()
                        ? "The code is lowered to dx.op calls already. The container is not signed: run it through "
                          "DXC's validator before a driver gets it."
                        : concat("This is not a runnable shader yet. A compiler has still to ", workLeft, "."));
        if (original != nullptr && !program.codeIsOriginal)
            run_.remark(
                "The container's signatures and reflection are the input's, though passes have changed its code.");
        run_.send(GeneratedFile{"dxil", written.container, "bc", written.bitcode, written.pdb});
    }

    void toSpirv(Program& program) {
        if (program.module->isDxil())
            refuse(wanted_.isToSource() ? "SPIRV-Cross takes SPIR-V, and this is DXIL"
                                        : "DXIL cannot be converted to SPIR-V; compile its source with --target spirv");
        llvm::Module& module = program.module->get();
        convert::requireSpirvTarget(module);
        ir::requireValidCode(*program.module);
        prepareForSpirv(run_, program);
        if (const std::string passes = convert::passesBeforeBackEnd(module); !passes.empty())
            runLlvmPasses(run_, program, passes);

        start("spirv-back-end");
        input_.validation = {
            run_.request.targetEnvironment.empty()
                ? convert::environmentOf(module)
                : validationFor({.targetEnvironment = run_.request.targetEnvironment}, false).environment};
        Edits edits;
        ir::simplifyRecords(module, edits);
        try {
            const convert::TracedCode code = convert::runBackEnd(module);
            spirv::Words words = code.words;
            if (wanted_.debugInfo != "none")
                words = convert::emitDebugInfo(code, embeddableFiles(), wanted_.voidAsNone, edits);
            const bool removes = wanted_.debugInfo == "none" || wanted_.source == Conversion::Source::Omit;
            addStage(removes ? Work::Removes : Work::Converts, std::move(edits), words);
            if (wanted_.debugInfo == "opline")
                changeDialect(words);
            deliver(words);
        } catch (const convert::BackEndError& error) {
            run_.stages().addFailure(pass_, "refused the module", error.what());
        }
    }

    Run& run_;
    const Conversion& wanted_;
    ConversionInput& input_;
    std::string pass_;
};

} // namespace

bool ConversionInput::observe(const StageMessage& message) {
    if (number == conversion_.stage && number != kNone && !isConverting) {
        isLast = false;
        return false;
    }
    number += message.kind == Stage::Kind::Reload ? 0 : 1;
    hasFailed = hasFailed || message.kind == Stage::Kind::Failed;
    if (message.hasSnapshot) {
        snapshot = std::make_shared<const Snapshot>(message.snapshot);
        if (conversion_.repair && !isConverting)
            history.add(snapshot);
    }
    return true;
}

void checkConversion(const Conversion& conversion) {
    if (!conversion.pdbName.empty() && !conversion.to.empty() && conversion.to != "dxil")
        throw UserError("--write-pdb", "only DXIL has a PDB");
    if (conversion.source == Conversion::Source::Embed && conversion.debugInfo == "none" && conversion.pdbName.empty())
        throw UserError("--embed-source", "source text is debug info, and --debug-info none asks for none");
}

void prepareForSpirv(Run& run, Program& program) {
    if (!ir::dropAddressSpaces(program.module->get()))
        return;
    run.stages().addRead({.pass = "drop-address-spaces",
                          .hasSnapshot = true,
                          .snapshot = dxil::read(*program.module, run.validates()),
                          .work = Work::Converts,
                          .edits = {{Edit::Kind::Changed,
                                     "records no longer name address spaces, since SROA cannot split one that does"}}});
}

void runConversion(Run& run, ConversionInput& conversionInput) {
    if (conversionInput.hasFailed)
        return;
    if (run.request.conversion.stage > conversionInput.number)
        throw UserError(run.info.input, concat("there is no stage ", run.request.conversion.stage, "; the last is ",
                                               conversionInput.number));
    conversionInput.isConverting = true;
    try {
        Converter(run, conversionInput).convert();
    } catch (const FormatError& error) {
        throw UserError(run.info.input, concat("this cannot be converted: ", error.what()));
    }
    run.send(Activity{"finishing"});
    run.send(run.info);
}

} // namespace passlens
