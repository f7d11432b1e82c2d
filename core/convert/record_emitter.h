// LLVM's debug records as DebugDeclare and DebugValue, without a capability or an instruction more.
#pragma once

#include "core/convert/description_emitter.h"
#include "core/convert/spirv_back_end.h"
#include "core/formats/llvm/debug_info_reader.h"

namespace passlens::convert {

class RecordEmitter {
public:
    RecordEmitter(spirv::ModuleEditor& editor, DescriptionEmitter& descriptions, Edits& edits);

    /// A location that cannot be expressed becomes "optimised out". Nothing for a record of padding.
    std::optional<spirv::Entry> emit(const TracedRecord& record);
    void addGlobals(const TracedCode& code);

private:
    /// Says why a location cannot be expressed.
    struct Inexpressible : std::runtime_error {
        using std::runtime_error::runtime_error;
    };

    spirv::Id valueOf(const TracedRecord& record, const llvm::DIType* pieceType);
    spirv::Id constant(const llvm::Constant& value);
    spirv::Id typeOf(const llvm::Type& type);
    spirv::Id globalNamed(const std::string& symbol);
    spirv::Words stepsOf(const llvm::DIExpression& expression);
    spirv::Id step(spirv::Operation operation, const std::vector<std::uint64_t>& arguments = {});

    spirv::ModuleEditor& editor_;
    DescriptionEmitter& descriptions_;
    Edits& edits_;
    std::map<std::string, spirv::Id, std::less<>> globals_;
    // Variables as the model has them, so that pieces are numbered as readers will number them.
    Snapshot model_;
    Origins origins_;
    ir::DebugInfoReader reader_{model_, origins_, false};
};

} // namespace passlens::convert
