// Repairs and conversions, added as stages after those of the input.
#pragma once

#include "core/formats/dxil/container.h"
#include "core/formats/llvm/module.h"
#include "core/formats/spirv/validation.h"
#include "core/repair/record_history.h"
#include "core/worker/messages.h"

namespace passlens {

class Run;

/// LLVM IR or DXIL as it was loaded, which says more than the listing of its snapshot.
struct Program {
    std::unique_ptr<ir::Module> module;
    dxil::Sources sources;
    std::optional<dxil::Container> container; ///< The shader's own, not its PDB's.
    std::string file;                         ///< The bytes that it was loaded from, if they hold it whole.
    bool codeIsOriginal = true;
};

/// The stage that a conversion starts from, and what the stages before it know.
class ConversionInput {
public:
    explicit ConversionInput(const Conversion& conversion) : conversion_(conversion) {}

    /// Returns false for a stage after the one that was asked for.
    bool observe(const StageMessage& message);

    std::shared_ptr<const Snapshot> snapshot;
    convert::RecordHistory history; ///< Kept only for a repair.
    std::optional<Program> program; ///< Of the last stage.
    spirv::ValidationOptions validation;
    Index number = kNone;
    bool isLast = true;
    bool hasFailed = false;
    bool isConverting = false;

private:
    const Conversion& conversion_;
};

/// Throws a `UserError` for options that contradict each other.
void checkConversion(const Conversion& conversion);
/// Adds a stage, if need be, so that passes keep the variables that the conversion is to carry over.
void prepareForSpirv(Run& run, Program& program);
/// Throws a `UserError` if its input cannot be made into what was asked for.
void runConversion(Run& run, ConversionInput& conversionInput);

} // namespace passlens
