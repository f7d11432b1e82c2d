#include "core/convert/spirv_back_end.h"

#include "core/formats/llvm/records.h"
#include "core/formats/spirv/tools.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace passlens::convert {
namespace {

/// A marker is an OpLine whose operands are a value or 0, a number in one of these tables, and the table.
enum Table : std::uint8_t { Locations, Records, Functions };

struct Tables {
    std::vector<const llvm::DILocation*> locations{nullptr};
    std::vector<TracedRecord> records{{}};
    std::vector<const llvm::DISubprogram*> functions;
    std::map<const llvm::Function*, Index> numberOfFunction;
};

TracedRecord traced(const llvm::DbgVariableRecord& record) {
    TracedRecord result{TracedRecord::Holds::Value, record.isDbgDeclare(), record.getVariable(), record.getExpression(),
                        record.getDebugLoc().get()};
    if (record.isKillLocation() || record.getVariableLocationOp(0) == nullptr)
        result.holds = TracedRecord::Holds::Nothing;
    else if (record.hasArgList())
        result.holds = TracedRecord::Holds::SeveralValues;
    else
        result.constant = llvm::dyn_cast<llvm::Constant>(record.getVariableLocationOp(0));
    if (result.constant != nullptr)
        result.holds = TracedRecord::Holds::Constant;
    return result;
}

/// Runs after the back end's passes on the IR, which keep debug info up to date as any pass does.
class SwapForStandIns : public llvm::FunctionPass {
public:
    explicit SwapForStandIns(Tables& tables) : FunctionPass(id), tables_(tables) {}

    bool runOnFunction(llvm::Function& function) override {
        llvm::LLVMContext& context = function.getContext();
        tables_.numberOfFunction[&function] =
            append<const llvm::DISubprogram*>(tables_.functions, function.getSubprogram());
        function.setSubprogram(nullptr);
        auto* scope = llvm::DISubprogram::getDistinct(context, nullptr, "", "", nullptr, 0, nullptr, 0, nullptr, 0, 0,
                                                      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagZero, nullptr);
        auto* variable = llvm::DILocalVariable::getDistinct(context, scope, "", nullptr, 0, nullptr, 0,
                                                            llvm::DINode::FlagZero, 0, nullptr);
        const auto standIn = [&](Index number) { return llvm::DILocation::get(context, number, 0, scope); };
        for (llvm::DbgVariableRecord* record : ir::recordsOf(function)) {
            const Index number = append(tables_.records, traced(*record));
            llvm::Value* const value = tables_.records.back().holds == TracedRecord::Holds::Value
                                           ? record->getVariableLocationOp(0)
                                           : llvm::ConstantInt::getFalse(context);
            llvm::DbgVariableRecord::createDbgVariableRecord(value, variable, llvm::DIExpression::get(context, {}),
                                                             standIn(number), *record);
            record->eraseFromParent();
        }
        for (llvm::Instruction& instruction : llvm::instructions(function))
            instruction.setDebugLoc(
                standIn(append<const llvm::DILocation*>(tables_.locations, instruction.getDebugLoc().get())));
        return true;
    }

private:
    static inline char id = 0;
    Tables& tables_;
};

class InsertMarkers : public llvm::MachineFunctionPass {
public:
    explicit InsertMarkers(const Tables& tables) : MachineFunctionPass(id), tables_(tables) {}

    bool runOnMachineFunction(llvm::MachineFunction& function) override {
        const llvm::TargetInstrInfo& info = *function.getSubtarget().getInstrInfo();
        unsigned opLine = 0;
        while (info.getName(opLine) != "OpLine")
            ++opLine;
        const auto mark = [&](llvm::MachineInstr& before, const llvm::MachineOperand* value, unsigned number,
                              Table table) {
            const llvm::MachineInstrBuilder marker = llvm::BuildMI(*before.getParent(), before, {}, info.get(opLine));
            (value == nullptr ? marker.addImm(0) : marker.addReg(value->getReg())).addImm(number).addImm(table);
        };
        for (llvm::MachineBasicBlock& block : function) {
            // The printer relies on the function's heading and on phis standing together.
            auto start = block.begin();
            for (llvm::MachineInstr& instruction : block)
                if (const llvm::StringRef name = info.getName(instruction.getOpcode());
                    instruction.isPHI() || name == "OpFunction" || name == "OpFunctionParameter")
                    start = std::next(instruction.getIterator());
            unsigned active = 0;
            for (llvm::MachineInstr& instruction : llvm::make_early_inc_range(llvm::make_range(start, block.end()))) {
                const unsigned number = instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0;
                if (instruction.isDebugValue()) {
                    // An expression here would mean that the value was replaced by a relative.
                    const llvm::MachineOperand& value = instruction.getDebugOperand(0);
                    const bool isKept = value.isReg() && value.getReg().isVirtual() &&
                                        instruction.getDebugExpression()->getNumElements() == 0;
                    mark(instruction, isKept ? &value : nullptr, number, Records);
                    instruction.eraseFromParent();
                } else if (std::exchange(active, number) != number) {
                    mark(instruction, nullptr, number, Locations);
                }
            }
            if (block.isEntryBlock() && !block.empty())
                mark(block.back(), nullptr, tables_.numberOfFunction.at(&function.getFunction()), Functions);
        }
        return true;
    }

private:
    static inline char id = 0;
    const Tables& tables_;
};

class Pipeline : public llvm::legacy::PassManager {
public:
    explicit Pipeline(Tables& tables) : tables_(tables) {}

    void add(llvm::Pass* pass) override {
        if (pass->getPassName() == "IRTranslator")
            PassManager::add(new SwapForStandIns(tables_));
        else if (pass->getPassName() == "SPIRV Assembly Printer")
            PassManager::add(new InsertMarkers(tables_));
        PassManager::add(pass);
    }

private:
    Tables& tables_;
};

void takeOutMarkers(const spirv::Words& marked, const Tables& tables, TracedCode& code) {
    code.words.assign(marked.begin(), marked.begin() + spirv::kHeaderWords);
    Index position = 0;
    Index function = 0;
    const llvm::DILocation* active = nullptr;
    for (auto rest = std::span(marked).subspan(spirv::kHeaderWords); !rest.empty();) {
        const std::size_t size = rest.front() >> spv::WordCountShift;
        if (size == 0 || size > rest.size())
            throw BackEndError("it wrote a damaged instruction");
        const std::span<const std::uint32_t> words = std::exchange(rest, rest.subspan(size)).first(size);
        const auto opcode = static_cast<spv::Op>(words.front() & spv::OpCodeMask);
        if (opcode != spv::Op::OpLine) {
            if (opcode == spv::Op::OpLabel || opcode == spv::Op::OpFunctionEnd)
                active = nullptr;
            if (opcode == spv::Op::OpFunction)
                function = position;
            if (active != nullptr)
                code.locations.emplace(position, active);
            code.words.insert(code.words.end(), words.begin(), words.end());
            ++position;
        } else if (words[3] == Locations) {
            active = words[2] < tables.locations.size() ? tables.locations[words[2]] : nullptr;
        } else if (words[3] == Records && words[2] != 0) {
            code.recordsBefore.emplace(position, tables.records.at(words[2]))->second.value = words[1];
        } else if (words[3] == Functions && tables.functions.at(words[2]) != nullptr) {
            code.functions.emplace(function, tables.functions[words[2]]);
        }
    }
}

void collectErrors(const llvm::DiagnosticInfo* diagnostic, void* errors) {
    llvm::raw_string_ostream out(*static_cast<std::string*>(errors));
    llvm::DiagnosticPrinterRawOStream printer(out);
    if (diagnostic->getSeverity() == llvm::DS_Error)
        diagnostic->print(printer);
}

} // namespace

void requireSpirvTarget(llvm::Module& module) {
    llvm::Triple triple = module.getTargetTriple();
    if (triple.isSPIR() || triple.empty())
        module.setTargetTriple(
            llvm::Triple(triple.isArch32Bit() ? "spirv32-unknown-unknown" : "spirv64-unknown-unknown"));
    else if (!triple.isSPIRV())
        throw FormatError(concat("this IR is for ", triple.str(),
                                 ", and LLVM's SPIR-V back end takes only IR that was compiled for a spirv target"));
}

std::string passesBeforeBackEnd(const llvm::Module& module) {
    std::vector<std::string> entries;
    for (const llvm::Function& function : module)
        if (function.hasFnAttribute("hlsl.shader"))
            entries.push_back("preserve-gv=" + function.getName().str());
    if (!module.getTargetTriple().isSPIRVLogical())
        return {};
    // The back end would remove dead code unseen. As a pass of its own, that is a stage, and records are salvaged.
    return concat("always-inline,", entries.empty() ? "" : concat("internalize<", join(entries, ";"), ">,"),
                  "globaldce,function(sroa),globalopt,function(dce)");
}

std::string environmentOf(const llvm::Module& module) {
    const std::string system = module.getTargetTriple().getOSName().str();
    return system.starts_with("vulkan1") && spirv::isTargetEnvironment(system) ? system : "";
}

TracedCode runBackEnd(llvm::Module& module) {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    std::string errors;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), errors);
    if (target == nullptr)
        throw BackEndError(errors);
    const std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
        module.getTargetTriple(), "", "", {}, std::nullopt, std::nullopt, llvm::CodeGenOptLevel::None));
    module.setDataLayout(machine->createDataLayout());

    TracedCode code;
    code.isHlsl = module.getTargetTriple().isSPIRVLogical();
    code.units.assign(module.debug_compile_units_begin(), module.debug_compile_units_end());
    for (const llvm::GlobalVariable& global : module.globals()) {
        llvm::SmallVector<llvm::DIGlobalVariableExpression*> links;
        global.getDebugInfo(links);
        for (const llvm::DIGlobalVariableExpression* link : links)
            code.symbolsOfGlobals.emplace(link, global.getName());
    }
    if (llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu"))
        units->eraseFromParent();

    Tables tables;
    llvm::SmallString<0> binary;
    llvm::raw_svector_ostream out(binary);
    Pipeline pipeline(tables);
    pipeline.add(new llvm::TargetLibraryInfoWrapperPass(module.getTargetTriple()));
    if (machine->addPassesToEmitFile(pipeline, out, nullptr, llvm::CodeGenFileType::ObjectFile))
        throw BackEndError("it cannot write a binary");
    module.getContext().setDiagnosticHandlerCallBack(collectErrors, &errors);
    pipeline.run(module);
    module.getContext().setDiagnosticHandlerCallBack(nullptr);
    if (!errors.empty())
        throw BackEndError(errors);
    takeOutMarkers(spirv::wordsFromBytes(binary.str()), tables, code);
    return code;
}

} // namespace passlens::convert
