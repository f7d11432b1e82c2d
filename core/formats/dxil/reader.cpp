#include "core/formats/dxil/reader.h"

#include "core/formats/dxil/conventions.h"
#include "core/source/command_line.h"
#include "core/source/lines.h"

#include <llvm/IR/Module.h>

namespace passlens::dxil {
namespace {

std::vector<std::vector<std::string>> stringTuples(const llvm::Module& module, llvm::StringRef name) {
    std::vector<std::vector<std::string>> tuples;
    const llvm::NamedMDNode* list = module.getNamedMetadata(name);
    for (unsigned position = 0; list != nullptr && position < list->getNumOperands(); ++position) {
        std::vector<std::string>& strings = tuples.emplace_back();
        for (const llvm::MDOperand& operand : list->getOperand(position)->operands())
            if (const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(operand.get()))
                strings.push_back(text->getString().str());
    }
    return tuples;
}

EmbeddedSources embeddedSources(const llvm::Module& module) {
    EmbeddedSources sources;
    for (std::vector<std::string>& file : stringTuples(module, "dx.source.contents")) {
        if (file.size() != 2 || file[1].empty())
            continue;
        const Index index = findOrAddFile(sources.files, file[0]);
        embedText(sources.files[index], std::move(file[1]));
    }
    for (const std::vector<std::string>& arguments : stringTuples(module, "dx.source.args"))
        sources.arguments = arguments;
    return sources;
}

} // namespace

Snapshot read(const ir::Module& module, bool verify, const EmbeddedSources& sources) {
    if (!module.isDxil())
        return ir::read(module, verify);
    EmbeddedSources own = sources.files.empty() ? embeddedSources(module.get()) : sources;
    Snapshot snapshot;
    snapshot.provenance = {module.isFromDxc() ? "DXC" : "", "HLSL", joinCommandLine(own.arguments),
                           own.files.empty() ? kNone : 0, "dxil"};
    snapshot.files = std::move(own.files);
    snapshot.isHighLevel = module.get().getNamedMetadata("dx.fnprops") != nullptr;
    snapshot.format = snapshot.isHighLevel ? "DXC's high-level IR" : "DXIL";
    snapshot.debugFlags = "-Zi -Qembed_debug (DXC)";
    return ir::read(module, verify, DxcConventions(module.get()), std::move(snapshot));
}

} // namespace passlens::dxil
