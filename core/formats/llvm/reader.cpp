#include "core/formats/llvm/reader.h"

#include "core/formats/llvm/function_reader.h"
#include "core/formats/llvm/values.h"
#include "core/source/lines.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <set>

namespace passlens::ir {
namespace {

using llvm::dyn_cast_or_null;

constexpr std::size_t kMostComplaints = 100;
constexpr std::size_t kLongestDetail = 600;

void readGlobals(const llvm::Module& module, DebugInfoReader& descriptions, Snapshot& snapshot) {
    Values values;
    std::map<const llvm::Metadata*, std::string> storage;
    for (const llvm::GlobalVariable& global : module.globals()) {
        snapshot.declarations += hashOf(values.hashOfValue(&global), values.hashOfType(global.getValueType()),
                                        global.getLinkage(), global.isConstant());
        if (const auto* link =
                dyn_cast_or_null<llvm::DIGlobalVariableExpression>(global.getMetadata(llvm::LLVMContext::MD_dbg)))
            storage[link->getRawVariable()] = constantText(&global);
    }
    for (const llvm::Function& function : module)
        snapshot.declarations += hashOf(values.hashOfValue(&function), function.getLinkage(),
                                        function.getAttributes().getFnAttrs().getAsString());
    const llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
    for (unsigned position = 0; units != nullptr && position < units->getNumOperands(); ++position) {
        const auto* unit = dyn_cast_or_null<llvm::DICompileUnit>(units->getOperand(position));
        for (const llvm::MDOperand& item : itemsOf(unit == nullptr ? nullptr : unit->getRawGlobalVariables())) {
            const auto* link = dyn_cast_or_null<llvm::DIGlobalVariableExpression>(item.get());
            if (const auto* global =
                    dyn_cast_or_null<llvm::DIGlobalVariable>(link == nullptr ? item.get() : link->getRawVariable()))
                descriptions.addGlobal(*global, storage[global]);
        }
    }
}

/// Locals that have no record are listed by their function, if it was optimised.
void readRetainedVariables(const llvm::Module& module, DebugInfoReader& descriptions, Snapshot& snapshot) {
    std::set<const llvm::Metadata*> seen;
    std::vector<const llvm::DISubprogram*> subprograms;
    for (const llvm::Function& function : module) {
        for (const llvm::BasicBlock& block : function) {
            for (const llvm::Instruction& instruction : block) {
                const auto* location = dyn_cast_or_null<llvm::DILocation>(instruction.getDebugLoc().getAsMDNode());
                for (; location != nullptr && seen.insert(location).second;
                     location = dyn_cast_or_null<llvm::DILocation>(location->getRawInlinedAt())) {
                    const llvm::Metadata* scope = location->getRawScope();
                    while (scope != nullptr && seen.insert(scope).second) {
                        if (const auto* subprogram = llvm::dyn_cast<llvm::DISubprogram>(scope))
                            subprograms.push_back(subprogram);
                        scope = llvm::isa<llvm::DILexicalBlockBase>(scope)
                                    ? llvm::cast<llvm::DILexicalBlockBase>(scope)->getRawScope()
                                    : nullptr;
                    }
                }
            }
        }
    }
    for (const llvm::DISubprogram* subprogram : subprograms)
        for (const llvm::MDOperand& item : itemsOf(subprogram->getRawRetainedNodes()))
            if (llvm::isa_and_nonnull<llvm::DILocalVariable>(item.get()))
                snapshot.variables[descriptions.variable(item.get())].livesInItsRecords = false;
}

/// The verifier prints each complaint on a line, followed by the values and nodes that it is about.
void verifyInto(const llvm::Module& module, const Listing& listing, Snapshot& snapshot) {
    std::string report;
    llvm::raw_string_ostream out(report);
    bool brokenDebugInfo = false;
    llvm::verifyModule(module, &out, &brokenDebugInfo);
    std::vector<Defect> found;
    for (const std::string_view line : splitLines(report)) {
        const bool isComplaint = !line.empty() && !contains(" <%@[", line.substr(0, 1)) && !contains(line, " = ") &&
                                 !contains(line, " @") && !contains(line, " %") && !line.starts_with("!DI") &&
                                 !line.starts_with("!{");
        if (isComplaint && found.size() == kMostComplaints)
            break;
        if (isComplaint)
            found.emplace_back().message = line;
        if (found.empty() || line.empty())
            continue;
        Defect& defect = found.back();
        if (defect.detail.size() < kLongestDetail)
            defect.detail += concat(line.substr(0, kLongestDetail), '\n');
        const llvm::Function* function = line.starts_with("ptr @") ? module.getFunction(line.substr(5)) : nullptr;
        if (const std::size_t at =
                line.starts_with("  ") ? listing.text.find(concat(trimmed(line), '\n')) : std::string::npos;
            defect.text.size == 0 && at != std::string::npos)
            defect.text = listing.lineAt(at + 1);
        else if (defect.text.size == 0 && function != nullptr && !function->isDeclaration())
            defect.text = listing.spanOf(function);
    }
    std::ranges::move(found, std::back_inserter(snapshot.defects));
}

} // namespace

Snapshot read(const Module& module, bool verify, const Conventions& conventions, Snapshot snapshot, Origins* origins) {
    Listing listing(module.get());
    Origins unwanted;
    DebugInfoReader descriptions(snapshot, origins == nullptr ? unwanted : *origins, module.isFromDxc());
    readGlobals(module.get(), descriptions, snapshot);
    readFunctions(module, listing, conventions, descriptions, snapshot);
    readRetainedVariables(module.get(), descriptions, snapshot);
    if (module.isDxil())
        snapshot.notValidatedBecause = "LLVM 22's verifier does not speak for DXC's IR";
    else if (verify)
        verifyInto(module.get(), listing, snapshot);
    if (verify && !module.isDxil())
        snapshot.validator = {"LLVM", llvmVersion(), {}};
    snapshot.debugLevel = snapshot.scopes.empty() ? DebugLevel::None : DebugLevel::Full;
    if (snapshot.format.empty())
        snapshot.format = concat("LLVM IR", module.get().getTargetTriple().empty() ? "" : " for ",
                                 module.get().getTargetTriple().str());
    if (snapshot.debugFlags.empty())
        snapshot.debugFlags = "-g (Clang)";
    snapshot.module.listing = std::move(listing.text);
    snapshot.memberDescription = "DIDerivedType";
    snapshot.module.format = ModuleFormat::LlvmText;
    snapshot.module.ir.statedLayout = module.statedLayout();
    snapshot.module.ir.layouts = module.layoutsInOrder();
    rebuildRenumberedFiles(snapshot.files);
    placeDefects(snapshot);
    return snapshot;
}

} // namespace passlens::ir
