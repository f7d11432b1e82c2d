#include "core/formats/dxil/conventions.h"

#include "core/formats/dxil/operation_names.h"
#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/values.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace passlens::dxil {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

const llvm::Value* argument(const llvm::CallInst& call, unsigned position) {
    return position < call.arg_size() ? call.getArgOperand(position) : nullptr;
}

/// Before lowering, a callee's name is mangled or spells out its whole type. Empty where the name reads well as it is.
std::string readableCallee(const llvm::CallInst& call) {
    const std::string_view name = call.getCalledOperand()->getName();
    if (name.starts_with("dx.hl."))
        return std::string(name.substr(0, name.find('.', std::string_view("dx.hl.").size())));
    return ir::plainName(name) == name ? std::string(operationOf(&call)) : "call " + ir::plainName(name);
}

bool loadsFrom(const llvm::Value* value, llvm::StringRef global) {
    const auto* load = dyn_cast<llvm::LoadInst>(value);
    return load != nullptr && load->getPointerOperand()->stripInBoundsConstantOffsets()->getName().starts_with(global);
}

/// The rows of a resource list are (id, symbol, name, space, first register, registers, ...).
std::string resourceWhere(const llvm::MDNode* list, const std::function<bool(const llvm::MDNode*)>& matches) {
    for (unsigned row = 0; list != nullptr && row < list->getNumOperands(); ++row)
        if (matches(nodeAt(list, row)))
            return stringAt(nodeAt(list, row), 2);
    return {};
}

} // namespace

DxcConventions::DxcConventions(const llvm::Module& module) {
    if (const llvm::NamedMDNode* resources = module.getNamedMetadata("dx.resources");
        resources != nullptr && resources->getNumOperands() > 0)
        resources_ = resources->getOperand(0);
    if (const llvm::NamedMDNode* entries = module.getNamedMetadata("dx.entryPoints"))
        for (const llvm::MDNode* entry : entries->operands())
            signaturesOfFunction_[valueAt(entry, 0)] = nodeAt(entry, 2);
}

std::string DxcConventions::resourceOf(const llvm::Value* handle, const Namer& name) const {
    if (operationOf(handle) == "AnnotateHandle")
        handle = argument(*llvm::cast<llvm::CallInst>(handle), 1);
    const std::string_view operation = operationOf(handle);
    const auto* call = dyn_cast_or_null<llvm::CallInst>(handle);
    if (operation == "CreateHandleForLib") {
        const auto* load = dyn_cast_or_null<llvm::LoadInst>(argument(*call, 1));
        return load == nullptr ? "" : ir::plainName(load->getPointerOperand()->stripInBoundsOffsets()->getName());
    }
    const llvm::MDNode* row = nullptr;
    std::string resource;
    const llvm::Value* index = nullptr;
    if (operation == "CreateHandle") {
        index = argument(*call, 3);
        resource = resourceWhere(nodeAt(resources_, numberOf(argument(*call, 1))), [&](const llvm::MDNode* each) {
            return numberAt(row = each, 0) == numberOf(argument(*call, 2));
        });
    } else if (const auto* binding = operation == "CreateHandleFromBinding"
                                         ? dyn_cast_or_null<llvm::Constant>(argument(*call, 1))
                                         : nullptr) {
        // A binding is (first register, last register, space, class).
        const auto field = [binding](unsigned position) { return numberOf(binding->getAggregateElement(position)); };
        index = argument(*call, 2);
        resource = resourceWhere(nodeAt(resources_, field(3)), [&](const llvm::MDNode* each) {
            return numberAt(row = each, 3) == field(2) && numberAt(each, 4) == field(0);
        });
    }
    if (resource.empty() || index == nullptr || numberAt(row, 5) == 1)
        return resource;
    const std::uint64_t first = numberAt(row, 4);
    return numberOf(index) == kUnknown ? concat(resource, '[', name(index), first == 0 ? "" : concat(" - ", first), ']')
                                       : concat(resource, '[', numberOf(index) - first, ']');
}

/// The call's arguments are (operation, element, row, column); an element is (id, semantic, type, kind, indexes, ...).
std::string DxcConventions::signatureElement(const llvm::CallInst& call, unsigned signature, const Namer& name) const {
    const auto signatures = signaturesOfFunction_.find(call.getFunction());
    const llvm::MDNode* element = signatures == signaturesOfFunction_.end()
                                      ? nullptr
                                      : nodeAt(nodeAt(signatures->second, signature), numberOf(argument(call, 1)));
    const std::uint64_t column = numberOf(argument(call, 3));
    if (element == nullptr || column > 3)
        return {};
    const std::uint64_t index = numberAt(nodeAt(element, 4), numberOf(argument(call, 2)));
    return concat(stringAt(element, 1), index == kUnknown ? concat('[', name(argument(call, 2)), ']') : concat(index),
                  '.', "xyzw"[column]);
}

std::string DxcConventions::decoded(const llvm::Instruction& instruction, const Namer& name) const {
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    if (loadsFrom(&instruction, "dx.nothing") || (call != nullptr && call->getCalledOperand()->getName() == "dx.noop"))
        return "no-op, for a debugger to stop at";
    if (const auto* select = dyn_cast<llvm::SelectInst>(&instruction))
        if (const auto* condition = dyn_cast<llvm::TruncInst>(select->getCondition());
            condition != nullptr && loadsFrom(condition->getOperand(0), "dx.preserve.value"))
            return concat("copy of ", name(select->getFalseValue()), ", kept for a debugger");
    const std::string operation = call == nullptr ? "" : readableCallee(*call);
    if (operation.empty())
        return {};
    if (const std::string resource = resourceOf(call, name); !resource.empty())
        return concat(operation, ' ', resource);
    std::vector<std::string> arguments;
    unsigned first = operationOf(call).empty() ? 0 : 1;
    if (operation == "LoadInput" || operation == "StoreOutput") {
        if (const std::string element = signatureElement(*call, operation == "LoadInput" ? 0 : 1, name);
            !element.empty()) {
            arguments.push_back(element);
            first = 4;
        }
    }
    for (unsigned position = first; position < call->arg_size(); ++position) {
        const std::string resource = resourceOf(argument(*call, position), name);
        arguments.push_back(resource.empty() ? name(argument(*call, position)) : resource);
    }
    while (!arguments.empty() && arguments.back() == "undef")
        arguments.pop_back();
    return std::string(trimmed(concat(operation, ' ', join(arguments, ", "))));
}

bool DxcConventions::isPlumbing(const llvm::Instruction& instruction) const {
    const std::string_view operation = operationOf(&instruction);
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    const auto* load = dyn_cast<llvm::LoadInst>(&instruction);
    const bool readsSystemValue =
        call != nullptr && !operation.empty() && std::ranges::all_of(call->args(), llvm::IsaPred<llvm::Constant>);
    return readsSystemValue || contains(operation, "Handle") ||
           (call != nullptr && call->getCalledOperand()->getName().contains("handle")) ||
           (load != nullptr && llvm::isa<llvm::GlobalVariable>(load->getPointerOperand()) &&
            load->getType()->isStructTy());
}

} // namespace passlens::dxil
