#include "core/driver/conversion.h"

#include "core/debugger/debugger_model.h"
#include "core/driver/repairing.h"
#include "core/support/files.h"

#include <algorithm>

namespace passlens {
namespace {

using enum EditModule::Kind;
using Generated = std::optional<GeneratedFile>;

class Converter {
public:
    explicit Converter(Pipeline& pipeline)
        : pipeline_(pipeline), worker_(pipeline.worker), wanted_(pipeline.state.request.conversion),
          current_(pipeline.state.last) {}

    Generated convert() { return current_->isSpirv() ? convertSpirv() : convertIr(); }

private:
    [[nodiscard]] UserError refusal(std::string_view cause) const { return {pipeline_.state.info.input, cause}; }

    void edit(EditModule::Kind kind) {
        worker_.run(EditModule{current_, kind, kind == EmbedSource ? embeddableFiles() : std::vector<SourceFile>{}});
    }

    /// The files whose text may go into the output.
    [[nodiscard]] std::vector<SourceFile> embeddableFiles() const {
        std::vector<SourceFile> files = current_->files;
        std::erase_if(files, [this](const SourceFile& file) {
            return file.text.empty() || wanted_.source == Conversion::Source::Omit ||
                   (!file.comesFromModule() && wanted_.source != Conversion::Source::Embed &&
                    !hasSourceEnding(file.diskPath));
        });
        return files;
    }

    [[nodiscard]] bool hasLaterVersion() const {
        return current_->isNonSemantic && !whyUnread(stepper::Debugger::RenderDoc, *current_).empty();
    }

    Generated convertSpirv() {
        if (wanted_.to == "dxil" || wanted_.to == "llvm")
            throw refusal(concat("SPIR-V cannot be converted to ", wanted_.to == "dxil" ? "DXIL" : "LLVM IR",
                                 "; convert it --to hlsl, and compile that"));
        const DebugLevel level = current_->debugLevel;
        if (wanted_.debugInfo == "none")
            edit(Strip);
        else if (wanted_.debugInfo == "opline" && level == DebugLevel::Full)
            edit(KeepLinesOnly);
        else if (wanted_.debugInfo == "nonsemantic" && level != DebugLevel::None &&
                 (!current_->isNonSemantic || hasLaterVersion()))
            edit(ToNonSemantic);
        if (wanted_.source == Conversion::Source::Embed && current_->debugLevel != DebugLevel::None)
            edit(EmbedSource);
        else if (wanted_.source == Conversion::Source::Omit &&
                 (hasLaterVersion() || std::ranges::any_of(current_->files, &SourceFile::comesFromModule)))
            edit(RemoveSource);
        return spirvResult();
    }

    GeneratedFile spirvResult() try {
        if (!wanted_.isToSource())
            return {"spv", current_->module.binary, "spvasm", current_->module.listing};
        return {wanted_.to == "msl" ? "metal" : wanted_.to,
                worker_.run(CrossCompile{current_, wanted_.to, pipeline_.state.info.entry})};
    } catch (const FormatError& error) {
        throw refusal(concat("SPIRV-Cross cannot convert this: ", error.what()));
    }

    Generated convertIr() {
        const IrSideData& side = current_->module.ir;
        const bool isDxil = current_->provenance.target == "dxil";
        const bool keepsItAll = wanted_.to.empty() && wanted_.debugInfo.empty() && wanted_.pdbName.empty() &&
                                wanted_.source == Conversion::Source::Default && !side.original.empty();
        if (keepsItAll && side.container.starts_with("DXBC"))
            return GeneratedFile{"dxil", side.container};
        if (keepsItAll && side.container.empty() && side.original.starts_with("BC\xC0\xDE"))
            return GeneratedFile{"bc", side.original, "ll", current_->module.listing};
        if (keepsItAll && side.container.empty() && !pipeline_.state.info.compiler.ran())
            return GeneratedFile{"ll", side.original, "bc", worker_.run(WriteBitcode{current_->module})};
        if (wanted_.isThroughSpirv() && isDxil)
            throw refusal(wanted_.isToSource()
                              ? "SPIRV-Cross takes SPIR-V, and this is DXIL"
                              : "DXIL cannot be converted to SPIR-V; compile its source with --target spirv");
        if (wanted_.isThroughSpirv())
            return throughBackEnd();
        const bool isToDxil = wanted_.to == "dxil" ||
                              (wanted_.to.empty() && isDxil && (!side.container.empty() || !current_->isHighLevel));
        if (wanted_.debugInfo == "opline")
            edit(KeepLinesOnly);
        else if (wanted_.debugInfo == "none" && (!isToDxil || wanted_.pdbName.empty()))
            edit(Strip);
        if (isToDxil)
            return worker_.run(WriteDxil{current_, wanted_, embeddableFiles()});
        return GeneratedFile{"ll", current_->module.listing, "bc", worker_.run(WriteBitcode{current_->module})};
    }

    Generated throughBackEnd() {
        const std::string passes = worker_.run(FindPassesBeforeBackEnd{current_->module});
        edit(DropAddressSpaces);
        if (!passes.empty())
            pipeline_.runPasses(passes);
        worker_.run(
            RunSpirvBackEnd{current_->module, wanted_, embeddableFiles(), pipeline_.state.request.targetEnvironment});
        if (pipeline_.state.hasFailed)
            return std::nullopt;
        if (wanted_.debugInfo == "opline" && current_->debugLevel == DebugLevel::Full)
            edit(KeepLinesOnly);
        return spirvResult();
    }

    Pipeline& pipeline_;
    Worker& worker_;
    const Conversion& wanted_;
    const SharedSnapshot& current_; // Follows the stages as they are added.
};

} // namespace

void checkConversion(const Conversion& conversion) {
    if (!conversion.pdbName.empty() && !conversion.to.empty() && conversion.to != "dxil")
        throw UserError("--write-pdb", "only DXIL has a PDB");
    if (conversion.source == Conversion::Source::Embed && conversion.debugInfo == "none" && conversion.pdbName.empty())
        throw UserError("--embed-source", "source text is debug info, and --debug-info none asks for none");
}

Generated runConversion(Pipeline& pipeline, const Inspection& stages, const std::stop_token& stop) try {
    if (pipeline.state.request.conversion.repair)
        addRepairStage(pipeline, stages, stop);
    return Converter(pipeline).convert();
} catch (const FormatError& error) {
    throw UserError(pipeline.state.info.input, concat("this cannot be converted: ", error.what()));
}

CrossSource crossSourceOf(const SharedSnapshot& snapshot, const std::string& language,
                          const std::stop_token& stop) try {
    CrossSource result;
    PipelineState state{.request = {.conversion = {.to = language}}, .info = {"This stage"}, .last = snapshot};
    Pipeline pipeline(state, stop, [&result](const Stage& stage) {
        if (stage.kind == Stage::Kind::Failed)
            result.whyNot = concat(stage.pass, ' ', stage.failure, ": ", stage.failureOutput);
    });
    pipeline.worker.options.validates = false;
    result.text = Converter(pipeline).convert().value_or(GeneratedFile{}).content;
    return result;
} catch (const WorkerFailure& failure) {
    return {{}, failure.sentence()};
} catch (const std::exception& error) {
    return {{}, error.what()};
}

} // namespace passlens
