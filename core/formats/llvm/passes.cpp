#include "core/formats/llvm/passes.h"

#include "core/formats/llvm/repair.h"
#include "core/formats/llvm/values.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <llvm/ADT/StringExtras.h>

namespace passlens::ir {
namespace {

Hash address(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Passes that touch only debug info claim to have changed nothing, so the function itself is looked at. Addresses do
/// for that, at a fraction of the cost of printing.
Hash stateOf(const llvm::Function& function) {
    Hash state = hashOf(address(function.getAttributes().getRawPointer()), function.getLinkage(),
                        address(function.getMetadata(llvm::LLVMContext::MD_dbg)));
    for (const llvm::BasicBlock& block : function) {
        for (const llvm::Instruction& instruction : block) {
            state = hashOf(state, address(&instruction), instruction.getOpcode(),
                           address(instruction.getDebugLoc().getAsMDNode()));
            for (const llvm::Value* operand : instruction.operand_values())
                state = mix(state, address(operand));
            for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
                state = hashOf(state, address(record.getRawLocation()), address(record.getRawVariable()),
                               address(record.getRawExpression()), address(record.getDebugLoc().getAsMDNode()));
        }
    }
    return state;
}

class ChangeDetector {
public:
    explicit ChangeDetector(const llvm::Module& module) : module_(module) { moduleChanged(); }

    bool functionChanged(const llvm::Function& function) {
        const Hash state = stateOf(function);
        return std::exchange(states_[&function], state) != state;
    }

    bool moduleChanged() {
        Hash outline = module_.size();
        for (const llvm::GlobalVariable& global : module_.globals())
            outline = hashOf(outline, address(&global), global.getLinkage(), global.isConstant());
        bool changed = std::exchange(outline_, outline) != outline;
        for (const llvm::Function& function : module_)
            changed = functionChanged(function) || changed;
        return changed;
    }

private:
    const llvm::Module& module_;
    std::unordered_map<const llvm::Function*, Hash> states_;
    Hash outline_ = 0;
};

struct ClonePass : llvm::PassInfoMixin<ClonePass> {
    Module& module;
    std::shared_ptr<const std::string> symbol;

    llvm::PreservedAnalyses run(llvm::Module& /*module*/, llvm::ModuleAnalysisManager& /*analyses*/) const {
        cloneFunction(module, *symbol);
        return llvm::PreservedAnalyses::none();
    }
};

const llvm::Function* functionOf(const llvm::Any& unit) {
    if (const auto* const* loop = llvm::any_cast<const llvm::Loop*>(&unit))
        return (*loop)->getHeader()->getParent();
    const auto* const* function = llvm::any_cast<const llvm::Function*>(&unit);
    return function == nullptr ? nullptr : *function;
}

bool onlyRunsOthers(llvm::StringRef pass) {
    return llvm::isSpecialPass(pass, {"PassManager", "PassAdaptor", "AnalysisManagerProxy", "DevirtSCCRepeatedPass",
                                      "ModuleInlinerWrapperPass"});
}

/// As `opt` does, so that cost models and target passes are the same. Null for DXIL, which has no back end here.
std::unique_ptr<llvm::TargetMachine> machineFor(const llvm::Module& module) {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    std::string ignored;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), ignored);
    return std::unique_ptr<llvm::TargetMachine>(
        target == nullptr ? nullptr : target->createTargetMachine(module.getTargetTriple(), "", "", {}, std::nullopt));
}

} // namespace

void requireValidCode(const Module& module) {
    std::string complaints;
    llvm::raw_string_ostream out(complaints);
    if (bool brokenDebugInfo = false; llvm::verifyModule(module.get(), &out, &brokenDebugInfo))
        throw FormatError("LLVM cannot run passes on code that it finds invalid: " +
                          complaints.substr(0, complaints.find('\n')));
}

void runPasses(Module& module, const std::string& pipeline, const PassListener& listener,
               const std::vector<std::string>& without) {
    requireValidCode(module);
    ChangeDetector detector(module.get());
    llvm::PassInstrumentationCallbacks callbacks;
    llvm::OptNoneInstrumentation optNone(false);
    optNone.registerCallbacks(callbacks);
    const auto nameOf = [&callbacks](llvm::StringRef pass) {
        return (callbacks.getPassNameForClassName(pass).empty() ? pass : callbacks.getPassNameForClassName(pass)).str();
    };
    const auto after = [&](llvm::StringRef pass, const llvm::Function* function) {
        if (!onlyRunsOthers(pass) &&
            (function == nullptr ? detector.moduleChanged() : detector.functionChanged(*function)))
            listener.changed(nameOf(pass), function == nullptr ? ""
                                                               : plainName(function->getSubprogram() == nullptr
                                                                               ? function->getName()
                                                                               : function->getSubprogram()->getName()));
    };
    callbacks.registerShouldRunOptionalPassCallback(
        [&](llvm::StringRef pass, const llvm::Any&) { return !llvm::is_contained(without, nameOf(pass)); });
    callbacks.registerBeforeNonSkippedPassCallback([&](llvm::StringRef pass, const llvm::Any&) {
        if (!onlyRunsOthers(pass))
            listener.starting(nameOf(pass));
    });
    callbacks.registerAfterPassCallback([&](llvm::StringRef pass, const llvm::Any& unit,
                                            const llvm::PreservedAnalyses&) { after(pass, functionOf(unit)); });
    callbacks.registerAfterPassInvalidatedCallback(
        [&](llvm::StringRef pass, const llvm::PreservedAnalyses&) { after(pass, nullptr); });

    const std::unique_ptr<llvm::TargetMachine> machine = machineFor(module.get());
    llvm::PassBuilder builder(machine.get(), {}, std::nullopt, &callbacks);
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager callGraph;
    llvm::ModuleAnalysisManager modules;
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(callGraph);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, callGraph, modules);
    std::vector<std::pair<std::string, std::shared_ptr<std::string>>> clones;
    callbacks.addClassToPassName(ClonePass::name(), "clone-function");
    builder.registerPipelineParsingCallback(
        [&](llvm::StringRef name, llvm::ModulePassManager& manager, auto /*inner*/) {
            if (!name.consume_front("clone-function="))
                return false;
            manager.addPass(ClonePass{{}, module, clones.emplace_back(name, std::make_shared<std::string>()).second});
            return true;
        });
    llvm::ModulePassManager passes;
    if (llvm::Error whole = builder.parsePassPipeline(passes, pipeline)) {
        // LLVM takes a list to be all of its first pass's kind. One that is copied from a report mixes kinds.
        const std::string cause = llvm::toString(std::move(whole));
        passes = llvm::ModulePassManager();
        for (const llvm::StringRef pass : llvm::split(pipeline, ','))
            if (llvm::Error error = builder.parsePassPipeline(passes, pass)) {
                const std::string own = llvm::toString(std::move(error));
                throw FormatError(contains(pipeline, "(") ? cause : own);
            }
    }
    std::string printed;
    llvm::raw_string_ostream out(printed);
    passes.printPipeline(out, [&](llvm::StringRef pass) { return callbacks.getPassNameForClassName(pass); });
    llvm::SmallVector<llvm::StringRef> names;
    llvm::SplitString(printed, names, ",()<>");
    for (const std::string& name : without)
        if (!llvm::is_contained(names, name))
            throw FormatError(concat("--without names '", name, "', which is not one of this pipeline's passes"));
    // Only now, since an exception must not pass through LLVM.
    for (const auto& [name, symbol] : clones)
        *symbol = symbolOf(module, name);
    listener.ready();
    passes.run(module.get(), modules);
}

} // namespace passlens::ir
