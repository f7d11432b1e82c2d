// Ownership of SPIRV-Tools' C handles. Private to this layer.
#pragma once

#include "core/formats/spirv/module.h"

#include <spirv-tools/libspirv.h>

namespace passlens::spirv {

class ToolsContext {
public:
    explicit ToolsContext(spv_target_env environment = SPV_ENV_UNIVERSAL_1_6)
        : context_(spvContextCreate(environment)) {}
    ~ToolsContext() {
        spvDiagnosticDestroy(diagnostic_);
        spvContextDestroy(context_);
    }
    ToolsContext(const ToolsContext&) = delete;
    ToolsContext& operator=(const ToolsContext&) = delete;

    [[nodiscard]] spv_context get() const { return context_; }
    spv_diagnostic* diagnostic() { return &diagnostic_; }
    [[nodiscard]] std::string message() const {
        return diagnostic_ == nullptr ? "it is malformed" : std::string(trimmed(diagnostic_->error));
    }
    [[nodiscard]] spv_position_t position() const {
        return diagnostic_ == nullptr ? spv_position_t{} : diagnostic_->position;
    }

    /// Throws the diagnostic unless the call succeeded.
    void require(spv_result_t result) const;

private:
    spv_context context_;
    spv_diagnostic diagnostic_ = nullptr;
};

/// The environment that allows exactly the SPIR-V version in a header word.
spv_target_env universalEnvironment(std::uint32_t version);

} // namespace passlens::spirv
