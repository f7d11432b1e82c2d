// Later versions of NonSemantic.Shader.DebugInfo as version 100, which is all that some debuggers know.
#include "core/formats/spirv/dialects.h"

namespace passlens::spirv {

void convertToVersion100(ModuleEditor& editor, Edits& edits) {
    constexpr std::uint32_t kLastOpcode = 108;
    constexpr std::size_t kOperandsOfBasicType = 4;
    for (Entry& import : editor[ModuleEditor::Imports])
        if (import.string(2).starts_with("NonSemantic.Shader.DebugInfo."))
            import.words =
                makeEntry(spv::Op::OpExtInstImport, 0, import.result, {}, {}, "NonSemantic.Shader.DebugInfo.100").words;
    std::map<Id, Id> replacements;
    std::vector<Id> newerTypes;
    for (Entry& entry : editor[ModuleEditor::Globals]) {
        if (entry.debug == DebugOp::EntryPoint)
            entry.truncate(kFirstExtendedOperand + DebugEntryPoint::WorkingFolder);
        // A float that is not IEEE 754's would be shown as one.
        const bool hasEncoding = entry.debug == DebugOp::TypeBasic && entry.operands().size() > kOperandsOfBasicType;
        if (hasEncoding || (entry.isDebug() && entry.word(kFirstExtendedOperand - 1) > kLastOpcode))
            newerTypes.push_back(entry.result);
    }
    for (const Id type : newerTypes) {
        const Entry& entry = *editor.definition(type);
        const std::string name(entry.debug == DebugOp::TypeBasic ? editor.textOf(entry.operand(DebugTypeBasic::Name))
                                                                 : "a long vector or a cooperative matrix");
        replacements[type] = editor.opaqueType(name);
        edits.push_back({Edit::Kind::Changed, concat("version 100 has no type for ", name, ", so it is opaque")});
    }
    editor.removeIf([&](const Entry& entry) { return replacements.contains(entry.result); });
    for (Entry& entry : editor[ModuleEditor::Globals])
        for (const std::uint16_t at : entry.idWords)
            if (replacements.contains(entry.words[at]))
                entry.words[at] = replacements.at(entry.words[at]);
}

} // namespace passlens::spirv
