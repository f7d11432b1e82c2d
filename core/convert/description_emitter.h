// LLVM's debug metadata as NonSemantic.Shader.DebugInfo.100: sources, types, scopes, inline sites and variables.
#pragma once

#include "core/formats/spirv/module_editor.h"
#include "core/model/edit.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace passlens::convert {

/// As LLVM's back end numbers its address spaces.
std::optional<spv::StorageClass> storageClassOf(unsigned addressSpace);

/// Each description is written when it is first asked for, and once.
class DescriptionEmitter {
public:
    struct Options {
        bool isHlsl = false;
        bool voidAsNone = false; ///< `void*` points to DebugInfoNone, and not to an opaque type called void.
    };

    DescriptionEmitter(spirv::ModuleEditor& editor, const llvm::DICompileUnit& firstUnit, Options options, Edits& edits)
        : editor_(editor), firstUnit_(firstUnit), options_(options), edits_(edits) {}

    spirv::Id scope(const llvm::DIScope* node);
    spirv::Id variable(const llvm::DILocalVariable& node);
    void addGlobal(const llvm::DIGlobalVariable& node, spirv::Id storage);
    /// A generated function for the entry point into which `inner` was inlined with no trace of the call.
    spirv::Id wrapperOf(const llvm::DISubprogram& inner, std::string_view symbol);
    spirv::Marks marksOf(const llvm::DILocation& location);
    /// In type_emitter.cpp.
    spirv::Id type(const llvm::DIType* node);

private:
    spirv::Id source(const llvm::DIFile* file);
    spirv::Id site(const llvm::DILocation& call);
    spirv::Id describeFunction(const llvm::DISubprogram& node, std::string_view symbol, bool generated, spirv::Id id);
    spirv::Id add(spirv::Id id, spirv::DebugOp op, const spirv::Words& operands) {
        return editor_.addDebug(op, operands, id);
    }
    spirv::Id number(auto value) { return editor_.number(value); }
    static std::uint32_t flagsOf(llvm::DINode::DIFlags flags);

    // These are in type_emitter.cpp.
    spirv::Id basicType(const llvm::DIType& node);
    spirv::Id derivedType(const llvm::DIDerivedType& node);
    spirv::Id sequenceType(const llvm::DICompositeType& node);
    spirv::Id enumType(const llvm::DICompositeType& node);
    spirv::Id compositeType(const llvm::DICompositeType& node);
    spirv::Id functionType(const llvm::DISubroutineType* node);
    spirv::Id parentOfType(const llvm::DIType& node);
    spirv::Id opaque(const llvm::DIType& node, std::string_view reason);
    void drop(const llvm::DIType& node, std::string_view what, std::string_view reason);

    spirv::ModuleEditor& editor_;
    const llvm::DICompileUnit& firstUnit_;
    Options options_;
    Edits& edits_;
    std::map<std::string, spirv::Id> sources_;
    std::unordered_map<const llvm::Metadata*, spirv::Id> known_;
};

} // namespace passlens::convert
