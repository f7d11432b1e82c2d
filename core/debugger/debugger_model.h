// Whose reading of the debug info is shown: the exact one, or a model of a real debugger's.
#pragma once

#include "core/analysis/stage_analysis.h"
#include "core/debugger/record_decoder.h"

namespace passlens::stepper {

enum class Debugger : std::uint8_t { Exact, RenderDoc, Pix, RenderDocLive };
inline constexpr std::array kDebuggers{Debugger::Exact, Debugger::RenderDoc, Debugger::Pix, Debugger::RenderDocLive};

struct Recording;

/// "renderdoc"
std::string_view nameOf(Debugger debugger);
Debugger debuggerNamed(std::string_view name);
/// "RenderDoc"
std::string_view titleOf(Debugger debugger);
/// "a model of RenderDoc, October 2024 (369520d)"
std::string_view describe(Debugger debugger);
/// PIX reads DXIL only, and the installed RenderDoc is given only SPIR-V.
bool reads(Debugger debugger, const Snapshot& snapshot);
/// Why it would take nothing from the module's debug info, as a sentence without its full stop; empty if it reads it.
std::string whyUnread(Debugger debugger, const Snapshot& snapshot);

/// What RenderDoc has for a variable of SPIR-V that is optimised out.
inline constexpr std::string_view kRenderDocGarbage =
    "RenderDoc fills a value that is optimised out with 0xCC bytes, so that a float reads -107374176 (0xCCCCCCCC)";

class DebuggerModel {
public:
    explicit DebuggerModel(const StageAnalysis& stage, bool literal = false)
        : stage_(stage), decoder_(stage.snapshot, literal) {}
    virtual ~DebuggerModel() = default;
    DebuggerModel(const DebuggerModel&) = delete;
    DebuggerModel& operator=(const DebuggerModel&) = delete;

    /// Where it says that an instruction is.
    [[nodiscard]] virtual Location locationOf(Index instruction) const {
        return stage_.snapshot.instructions[instruction].location;
    }
    [[nodiscard]] virtual bool showsCallers() const { return true; }
    /// Whether it also stops on a line that has nothing but a `DebugValue`.
    [[nodiscard]] virtual bool stopsAtRecords() const { return false; }
    /// Is told of each instruction once it has run.
    virtual void observe(Index /*instruction*/, Machine& /*machine*/) {}
    /// Around the run of a shader that a ray calls, which has variables of its own.
    virtual void enterShader() {}
    virtual void leaveShader() {}
    /// The scalars of a variable instance, just before `instruction` runs.
    virtual void read(Index instance, Index instruction, Machine& machine, std::vector<DisplayedValue>& shown) = 0;
    virtual std::vector<DisplayedValue> readGlobal(Index variable, const Operand& address, Machine& machine) {
        return decoder_.readGlobal(variable, address, machine);
    }

    /// For each scalar of an instance that is in scope there, the record that it follows, whatever the inputs, or
    /// kNone.
    virtual std::vector<Index> recordsAt(Index instance, Index instruction);
    /// Why it follows no record with a value for a scalar that has one.
    [[nodiscard]] virtual std::string whyNotShown(Index /*instance*/, Index /*instruction*/, Index /*right*/) const {
        return {};
    }
    /// Why it follows the record `chosen` at this instruction, where `right` applies.
    [[nodiscard]] virtual std::string whyItDiffers(Index /*instruction*/, Index /*chosen*/, Index /*right*/) const {
        return {};
    }

    RecordDecoder& decoder() { return decoder_; }

protected:
    [[nodiscard]] const StageAnalysis& stage() const { return stage_; }

private:
    const StageAnalysis& stage_;
    RecordDecoder decoder_;
};

/// With no run to record, the installed RenderDoc is stood in for by its model.
std::unique_ptr<DebuggerModel> makeDebuggerModel(Debugger debugger, const StageAnalysis& stage);
// These are in renderdoc_model.cpp.
std::string whyRenderDocIgnores(const Snapshot& snapshot);
/// Of a `version` such as "1.24", or else of the commit that `describe` names.
std::unique_ptr<DebuggerModel> makeRenderDocModel(const StageAnalysis& stage, std::string_view version = {});
/// For a run on the inputs of the recording, which must outlive it.
std::unique_ptr<DebuggerModel> makeRecordedModel(const StageAnalysis& stage, const Recording& recording);

} // namespace passlens::stepper
