// DXC's calls and no-ops in the user's terms: operations by name, with resources and signature elements.
#pragma once

#include "core/formats/llvm/reader.h"

namespace llvm {
class CallInst;
class MDNode;
} // namespace llvm

namespace passlens::dxil {

class DxcConventions : public ir::Conventions {
public:
    explicit DxcConventions(const llvm::Module& module);

    [[nodiscard]] std::string decoded(const llvm::Instruction& instruction, const Namer& name) const override;
    [[nodiscard]] bool isPlumbing(const llvm::Instruction& instruction) const override;

private:
    /// Empty unless the value is a handle of a known resource.
    [[nodiscard]] std::string resourceOf(const llvm::Value* handle, const Namer& name) const;
    [[nodiscard]] std::string signatureElement(const llvm::CallInst& call, unsigned signature, const Namer& name) const;

    const llvm::MDNode* resources_ = nullptr;
    std::map<const void*, const llvm::MDNode*> signaturesOfFunction_;
};

} // namespace passlens::dxil
