#include "core/convert/description_emitter.h"

#include "core/formats/llvm/debug_info_reader.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace passlens::convert {
namespace {

using llvm::dyn_cast;
using spirv::DebugOp;
using spirv::Id;

spv::SourceLanguage languageOf(const llvm::DICompileUnit& unit, bool isHlsl) {
    const unsigned language = unit.getSourceLanguage().hasVersionedName() ? 0 : unit.getSourceLanguage().getName();
    if (language == llvm::dwarf::DW_LANG_OpenCL)
        return spv::SourceLanguage::OpenCL_C;
    if (language == llvm::dwarf::DW_LANG_OpenCL_CPP)
        return spv::SourceLanguage::CPP_for_OpenCL;
    // Clang calls HLSL C++ unless it writes DWARF 5.
    return isHlsl || language == llvm::dwarf::DW_LANG_HLSL ? spv::SourceLanguage::HLSL : spv::SourceLanguage::Unknown;
}

} // namespace

std::uint32_t DescriptionEmitter::flagsOf(llvm::DINode::DIFlags flags) {
    using llvm::DINode;
    constexpr auto kCounterparts = std::to_array<std::pair<DINode::DIFlags, std::uint32_t>>({
        {DINode::FlagPrivate, spirv::kFlagPrivate},
        {DINode::FlagProtected, spirv::kFlagProtected},
        {DINode::FlagFwdDecl, spirv::kFlagForwardDeclared},
        {DINode::FlagArtificial, spirv::kFlagArtificial},
        {DINode::FlagExplicit, spirv::kFlagExplicit},
        {DINode::FlagPrototyped, spirv::kFlagPrototyped},
        {DINode::FlagObjectPointer, spirv::kFlagObjectPointer},
        {DINode::FlagStaticMember, spirv::kFlagStaticMember},
        {DINode::FlagLValueReference, spirv::kFlagLValueReference},
        {DINode::FlagRValueReference, spirv::kFlagRValueReference},
        {DINode::FlagEnumClass, spirv::kFlagEnumClass},
        {DINode::FlagTypePassByValue, spirv::kFlagPassByValue},
        {DINode::FlagTypePassByReference, spirv::kFlagPassByReference},
    });
    std::uint32_t result = 0;
    for (const auto& [theirs, ours] : kCounterparts)
        result |= (flags & theirs) != 0 ? ours : 0;
    return result;
}

Id DescriptionEmitter::source(const llvm::DIFile* file) {
    const std::string path = ir::pathOf(file == nullptr ? firstUnit_.getFile() : file);
    Id& id = sources_[normalPath(path)];
    if (id == 0)
        id = editor_.addDebug(DebugOp::Source, {editor_.string(path)});
    return id;
}

Id DescriptionEmitter::scope(const llvm::DIScope* node) {
    if (const auto* otherFile = llvm::dyn_cast_or_null<llvm::DILexicalBlockFile>(node))
        return scope(otherFile->getScope());
    if (const auto* owner = llvm::dyn_cast_or_null<llvm::DICompositeType>(node))
        return editor_.definition(type(owner), DebugOp::TypeComposite) != nullptr ? type(owner) : parentOfType(*owner);
    if (!llvm::isa_and_nonnull<llvm::DICompileUnit, llvm::DILocalScope, llvm::DINamespace>(node))
        return scope(&firstUnit_);
    if (const auto found = known_.find(node); found != known_.end())
        return found->second;
    const Id id = known_[node] = editor_.newId();
    if (const auto* unit = dyn_cast<llvm::DICompileUnit>(node))
        return add(id, DebugOp::CompilationUnit,
                   {number(1), number(4), source(unit->getFile()), number(languageOf(*unit, options_.isHlsl))});
    if (const auto* block = dyn_cast<llvm::DILexicalBlock>(node))
        return add(
            id, DebugOp::LexicalBlock,
            {source(block->getFile()), number(block->getLine()), number(block->getColumn()), scope(block->getScope())});
    if (llvm::isa<llvm::DINamespace>(node))
        return add(id, DebugOp::LexicalBlock,
                   {source(nullptr), number(0), number(0), scope(node->getScope()), editor_.string(node->getName())});
    const auto& function = *llvm::cast<llvm::DISubprogram>(node);
    describeFunction(function, function.getLinkageName(), ir::isGenerated(function), id);
    for (const llvm::DINode* retained : function.getRetainedNodes())
        if (const auto* local = llvm::dyn_cast_or_null<llvm::DILocalVariable>(retained))
            variable(*local);
    return id;
}

Id DescriptionEmitter::describeFunction(const llvm::DISubprogram& node, std::string_view symbol, bool generated,
                                        Id id) {
    const bool standsAlone = node.getScope() == nullptr || llvm::isa<llvm::DIFile>(node.getScope());
    const std::uint32_t flags = flagsOf(node.getFlags()) | (generated ? spirv::kFlagArtificial : 0) |
                                (node.isLocalToUnit() ? spirv::kFlagIsLocal : 0) |
                                (node.isDefinition() ? spirv::kFlagIsDefinition : 0) |
                                (node.isOptimized() ? spirv::kFlagOptimised : 0);
    return add(id, DebugOp::Function,
               {editor_.string(node.getName().empty() ? node.getLinkageName() : node.getName()),
                functionType(node.getType()), source(node.getFile()), number(node.getLine()), number(0),
                scope(standsAlone ? node.getUnit() : node.getScope()), editor_.string(symbol), number(flags),
                number(node.getScopeLine())});
}

Id DescriptionEmitter::wrapperOf(const llvm::DISubprogram& inner, std::string_view symbol) {
    return describeFunction(inner, symbol, true, editor_.newId());
}

Id DescriptionEmitter::site(const llvm::DILocation& call) {
    if (const auto found = known_.find(&call); found != known_.end())
        return found->second;
    const Id id = known_[&call] = editor_.newId();
    spirv::Words operands{number(call.getLine()), scope(call.getScope())};
    // A site has no file but that of its scope.
    if (const Id file = source(call.getFile());
        file != source(call.getScope()->getNonLexicalBlockFileScope()->getFile()))
        operands[1] =
            editor_.sharedDebug(DebugOp::LexicalBlock, {file, number(call.getLine()), number(0), operands[1]});
    if (call.getInlinedAt() != nullptr)
        operands.push_back(site(*call.getInlinedAt()));
    return add(id, DebugOp::InlinedAt, operands);
}

spirv::Marks DescriptionEmitter::marksOf(const llvm::DILocation& location) {
    return {{},
            {source(location.getFile()), location.getLine(), location.getLine(), location.getColumn(),
             location.getColumn()},
            scope(location.getScope()),
            location.getInlinedAt() == nullptr ? 0 : site(*location.getInlinedAt())};
}

Id DescriptionEmitter::variable(const llvm::DILocalVariable& node) {
    const Id parent = scope(node.getScope()); // First, since a function brings its variables with it.
    if (const auto found = known_.find(&node); found != known_.end())
        return found->second;
    const Id id = known_[&node] = editor_.newId();
    spirv::Words operands{editor_.string(node.getName()),
                          type(node.getType()),
                          source(node.getFile()),
                          number(node.getLine()),
                          number(0),
                          parent,
                          number(flagsOf(node.getFlags()) | spirv::kFlagIsLocal)};
    if (node.isParameter())
        operands.push_back(number(node.getArg()));
    return add(id, DebugOp::LocalVariable, operands);
}

void DescriptionEmitter::addGlobal(const llvm::DIGlobalVariable& node, Id storage) {
    const std::uint32_t flags =
        (node.isLocalToUnit() ? spirv::kFlagIsLocal : 0) | (node.isDefinition() ? spirv::kFlagIsDefinition : 0);
    editor_.addDebug(DebugOp::GlobalVariable,
                     {editor_.string(node.getName()), type(node.getType()), source(node.getFile()),
                      number(node.getLine()), number(0), scope(node.getScope()), editor_.string(node.getLinkageName()),
                      storage == 0 ? editor_.sharedDebug(DebugOp::InfoNone, {}) : storage, number(flags)});
}

} // namespace passlens::convert
