#include "core/debugger/source_names.h"

#include <algorithm>

namespace passlens::stepper {

SourceNames::SourceNames(const StageAnalysis& stage, std::string_view entryName) {
    const Snapshot& snapshot = stage.snapshot;
    auto entry = std::ranges::find(snapshot.functions, entryName, &Function::entryName);
    if (entryName.empty() || entry == snapshot.functions.end())
        entry = std::ranges::find_if(snapshot.functions, [](const Function& each) { return !each.entryName.empty(); });
    const SyntaxTree& tree = stage.source.tree();
    for (const Index each :
         entry == snapshot.functions.end() ? std::span<const Index>() : tree.named(entry->entryName)) {
        const Declaration& function = tree.declarations[each];
        if (!function.isDefinedFunction())
            continue;
        for (const Index child : function.children) {
            const Declaration& parameter = tree.declarations[child];
            const bool isOutput = tree.mentions(parameter.specifiers, "out");
            if (parameter.kind == Declaration::Kind::Parameter &&
                (!isOutput || tree.mentions(parameter.specifiers, "in")))
                add(tree, parameter, std::string(parameter.name), false, 0);
            if (parameter.kind == Declaration::Kind::Parameter &&
                (isOutput || tree.mentions(parameter.specifiers, "inout")))
                add(tree, parameter, std::string(parameter.name), true, 0);
        }
        add(tree, function, "return", true, 0);
        return;
    }
}

void SourceNames::add(const SyntaxTree& tree, const Declaration& variable, const std::string& name, bool isOutput,
                      int depth) {
    constexpr int kDeepestStruct = 8;
    constexpr int kMostVisits = 10'000;
    const Declaration* const type =
        variable.typeDeclaration == kNone ? nullptr : &tree.declarations[variable.typeDeclaration];
    if (type == nullptr || type->kind != Declaration::Kind::Struct) {
        if (!variable.semantic.empty())
            names_.at(isOutput ? 1 : 0).emplace(canonicalSemantic(variable.semantic), name);
        return;
    }
    for (const Index child : type->children)
        if (const Declaration& member = tree.declarations[child];
            member.kind == Declaration::Kind::Member && depth < kDeepestStruct && ++visits_ < kMostVisits)
            add(tree, member, concat(name, '.', member.name), isOutput, depth + 1);
}

void SourceNames::applyTo(Executable& executable) const {
    for (Object& object : executable.objects) {
        if (object.kind != Object::Kind::Input && object.kind != Object::Kind::Output)
            continue;
        for (const auto& [semantic, name] : names_.at(object.kind == Object::Kind::Input ? 0 : 1)) {
            if (object.semantic == semantic || (object.semantic.empty() && object.name == name)) {
                object.name = name;
                object.semantic = semantic;
            }
        }
    }
}

} // namespace passlens::stepper
