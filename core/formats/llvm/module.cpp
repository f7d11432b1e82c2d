#include "core/formats/llvm/module.h"

#include "core/formats/llvm/cycles.h"
#include "core/formats/llvm/legacy_form.h"
#include "core/formats/llvm/pointees.h"
#include "core/formats/llvm/records.h"
#include "core/source/lines.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/AsmParser/SlotMapping.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>

#include <array>

namespace passlens::ir {
namespace {

/// Otherwise one complaint of the verifier strips all debug info, and any other aborts.
void keepInvalidDebugInfo() {
    static const bool kDone =
        llvm::cl::ParseCommandLineOptions(2, std::array{"passlens", "-disable-auto-upgrade-debug-info"}.data());
    static_cast<void>(kDone);
}

template <typename Node>
Node* metadataArgument(const llvm::CallInst& call, unsigned position) {
    const auto* wrapper =
        position < call.arg_size() ? llvm::dyn_cast<llvm::MetadataAsValue>(call.getArgOperand(position)) : nullptr;
    return wrapper == nullptr ? nullptr : llvm::dyn_cast<Node>(wrapper->getMetadata());
}

} // namespace

std::string llvmVersion() {
    return LLVM_VERSION_STRING;
}

bool isBitcode(std::string_view bytes) {
    return bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\xDE\xC0\x17\x0B");
}

bool looksLikeIr(std::string_view text) {
    return std::ranges::any_of(splitLines(text), [](std::string_view whole) {
        const std::string_view line = trimmed(whole);
        return (line.starts_with("define ") && contains(line, " @")) ||
               std::ranges::any_of(std::array{"target datalayout = \"", "target triple = \"",
                                              "; ModuleID = ", "source_filename = \"", "!llvm.dbg.cu = "},
                                   [line](std::string_view start) { return line.starts_with(start); });
    });
}

Module::Module(std::string_view content, const Module* neighbour)
    : context_(neighbour == nullptr ? std::make_shared<llvm::LLVMContext>() : neighbour->context_) {
    keepInvalidDebugInfo();
    // DXC aligns bytes to 32 bits, which today's LLVM refuses.
    const auto acceptableLayout = [this](llvm::StringRef /*triple*/,
                                         llvm::StringRef layout) -> std::optional<std::string> {
        constexpr llvm::StringRef kWideBytes = "-i8:32";
        const std::size_t at = layout.find(kWideBytes);
        if (at == llvm::StringRef::npos)
            return std::nullopt;
        statedLayout_ = layout;
        return layout.str().replace(at, kWideBytes.size(), "-i8:8");
    };
    if (isBitcode(content)) {
        const std::string bytes = withDeclaresHidden(content);
        llvm::ParserCallbacks callbacks(acceptableLayout);
        rememberPointees(callbacks);
        auto loaded = llvm::parseBitcodeFile(llvm::MemoryBufferRef(bytes, ""), *context_, callbacks);
        if (!loaded)
            throw FormatError(llvm::toString(loaded.takeError()));
        module_ = std::move(*loaded);
    } else {
        const std::string text = isLegacyText(content) ? modernisedText(content) : std::string(content);
        llvm::SMDiagnostic error;
        llvm::SlotMapping slots;
        module_ = std::make_unique<llvm::Module>("", *context_);
        if (llvm::parseAssemblyInto(llvm::MemoryBufferRef(text, ""), module_.get(), nullptr, error, &slots,
                                    acceptableLayout))
            throw FormatError(concat("line ", error.getLineNo(), ": ", error.getMessage().str()));
        if (module_->getTargetTriple().str() == kDxcTriple)
            readPointees(text, slots);
    }
    isDxil_ = module_->getTargetTriple().str() == kDxcTriple;
    fromDxc_ = isDxil_ && module_->getNamedMetadata(kConvertedMark) == nullptr;
    refuseEndlessChains(*module_);
    convertHiddenDeclares();
    forgetPointeesInDebugInfo(*module_);
}

Module::Module(const passlens::Module& stored, const Module* neighbour)
    : Module(stored.ir.original.empty() ? stored.listing : stored.ir.original, neighbour) {
    if (!stored.ir.statedLayout.empty())
        statedLayout_ = stored.ir.statedLayout;
    auto layout = stored.ir.layouts.begin();
    for (llvm::Function& function : *module_)
        for (const llvm::DbgVariableRecord* record : recordsOf(function))
            if (layout != stored.ir.layouts.end())
                layouts_.try_emplace({record->getRawVariable(), record->getRawExpression()}, *layout++);
}

Module::~Module() = default;

void Module::readPointees(std::string_view text, const llvm::SlotMapping& slots) {
    // The text has its definitions in the module's order.
    auto function = module_->begin();
    for (const std::string_view line : splitLines(text)) {
        if (!line.starts_with("define "))
            continue;
        function = std::find_if_not(function, module_->end(), std::mem_fn(&llvm::Function::isDeclaration));
        if (function == module_->end())
            return;
        for (unsigned position = 0; const std::string& pointee : pointeesInDefinition(line)) {
            llvm::SMDiagnostic error;
            pointees_[{function->getName().str(), position++}] =
                pointee.empty() ? nullptr : llvm::parseType(pointee, error, *module_, &slots);
        }
        ++function;
    }
}

llvm::Type* Module::pointeeOf(const llvm::Function& function, unsigned position) const {
    const auto found = pointees_.find({function.getName().str(), position});
    return found == pointees_.end() ? pointeeIn(function, position + 1) : found->second;
}

std::vector<std::vector<Repeat>> Module::layoutsInOrder() const {
    std::vector<std::vector<Repeat>> layouts;
    for (llvm::Function& function : *module_)
        for (const llvm::DbgVariableRecord* record :
             layouts_.empty() ? decltype(recordsOf(function))() : recordsOf(function))
            layouts.push_back(layoutOf(record->getRawVariable(), record->getRawExpression()));
    return layouts;
}

void Module::convertHiddenDeclares() {
    llvm::Function* const hidden = module_->getFunction(kHiddenDeclare);
    if (hidden == nullptr)
        return;
    for (llvm::User* user : llvm::make_early_inc_range(hidden->users())) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(user);
        if (call == nullptr || call->arg_size() != 3)
            throw FormatError("llvm.dbg.declare is used other than in a call with three arguments");
        auto* variable = metadataArgument<llvm::MDNode>(*call, 1);
        auto* expression = metadataArgument<llvm::MDNode>(*call, 2);
        // The start, then a stride and a count for each dimension.
        if (const llvm::MDNode* layout = call->getMetadata("dx.dbg.varlayout")) {
            std::vector<Repeat>& repeats = layouts_[{variable, expression}] = {};
            for (unsigned operand = 1; operand + 1 < layout->getNumOperands(); operand += 2) {
                const auto* stride = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(layout->getOperand(operand));
                const auto* times =
                    llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(layout->getOperand(operand + 1));
                if (stride != nullptr && times != nullptr)
                    repeats.push_back({static_cast<std::uint32_t>(stride->getLimitedValue()),
                                       static_cast<std::uint32_t>(times->getLimitedValue())});
            }
        }
        call->getParent()->insertDbgRecordBefore(llvm::DbgVariableRecord::createUnresolvedDbgVariableRecord(
                                                     llvm::DbgVariableRecord::LocationType::Declare,
                                                     metadataArgument<llvm::Metadata>(*call, 0), variable, expression,
                                                     nullptr, nullptr, nullptr, call->getDebugLoc().getAsMDNode()),
                                                 call->getIterator());
        call->eraseFromParent();
    }
    hidden->eraseFromParent();
}

void Module::copyLayout(const llvm::MDNode* variable, const llvm::MDNode* copy) {
    for (auto known = layouts_.lower_bound({variable, nullptr});
         known != layouts_.end() && known->first.first == variable; ++known)
        layouts_.emplace(std::pair(copy, known->first.second), known->second);
}

std::string Module::statedLayout() const {
    return statedLayout_.empty() ? module_->getDataLayoutStr() : statedLayout_;
}

std::string Module::bitcode() const {
    std::string bytes;
    llvm::raw_string_ostream out(bytes);
    llvm::WriteBitcodeToFile(*module_, out);
    return bytes;
}

std::vector<Repeat> Module::layoutOf(const llvm::MDNode* variable, const llvm::MDNode* expression) const {
    const auto found = layouts_.find({variable, expression});
    return found == layouts_.end() ? std::vector<Repeat>{} : found->second;
}

} // namespace passlens::ir
