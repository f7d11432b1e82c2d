// An LLVM module, loaded without losing its debug info. LLVM aborts on bad input: use this in the worker only.
#pragma once

#include "core/model/snapshot.h"

#include <map>
#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class MDNode;
class Module;
struct SlotMapping;
class Type;
} // namespace llvm

namespace passlens::ir {

/// "22.1.8"
std::string llvmVersion();
bool isBitcode(std::string_view bytes);
bool looksLikeIr(std::string_view text);

class Module {
public:
    /// From bitcode or text, today's or LLVM 3.7's. Throws a `FormatError`. It shares its context with a `neighbour`,
    /// so that the two can share metadata.
    explicit Module(std::string_view content, const Module* neighbour = nullptr);
    /// As it was when `stored` was read from it.
    explicit Module(const passlens::Module& stored, const Module* neighbour = nullptr);
    ~Module();
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    [[nodiscard]] llvm::Module& get() const { return *module_; }
    /// LLVM 3.7 for DirectX, at any stage. Today's verifier does not speak for it.
    [[nodiscard]] bool isDxil() const { return isDxil_; }
    /// That, unless it was converted from a modern Clang's IR. DXC's conventions hold in it.
    [[nodiscard]] bool isFromDxc() const { return fromDxc_; }
    /// The dimensions of `dx.dbg.varlayout` for a variable and expression, outermost first. Empty if it has none.
    [[nodiscard]] std::vector<Repeat> layoutOf(const llvm::MDNode* variable, const llvm::MDNode* expression) const;
    /// That of each record in turn; empty if none has one.
    [[nodiscard]] std::vector<std::vector<Repeat>> layoutsInOrder() const;
    /// What a pointer parameter pointed to, counted from 0. Null unless this is old bitcode, or text that DXC
    /// wrote.
    [[nodiscard]] llvm::Type* pointeeOf(const llvm::Function& function, unsigned position) const;

    /// For a variable that has been cloned.
    void copyLayout(const llvm::MDNode* variable, const llvm::MDNode* copy);
    /// The data layout as the file has it, which LLVM may not have accepted.
    [[nodiscard]] std::string statedLayout() const;
    /// In today's form.
    [[nodiscard]] std::string bitcode() const;

private:
    void convertHiddenDeclares();
    void readPointees(std::string_view text, const llvm::SlotMapping& slots);

    std::shared_ptr<llvm::LLVMContext> context_;
    std::unique_ptr<llvm::Module> module_;
    std::map<std::pair<const llvm::MDNode*, const llvm::MDNode*>, std::vector<Repeat>> layouts_;
    std::map<std::pair<std::string, unsigned>, llvm::Type*> pointees_; // By function and position.
    std::string statedLayout_;
    bool isDxil_ = false;
    bool fromDxc_ = false;
};

} // namespace passlens::ir
