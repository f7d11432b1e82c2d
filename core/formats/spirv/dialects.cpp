#include "core/formats/spirv/dialects.h"

#include "core/formats/spirv/capabilities.h"
#include "core/formats/spirv/source_text.h"

#include <algorithm>

namespace passlens::spirv {
namespace {

void removeDebugSets(ModuleEditor& editor, const Module& module) {
    dropDebugOnlyCapabilities(editor, module);
    editor.removeIf([](const Entry& entry) {
        return entry.isDebug() ||
               (entry.code() == spv::Op::OpExtInstImport && contains(entry.string(2), "DebugInfo.")) ||
               (entry.code() == spv::Op::OpModuleProcessed && entry.string(1) == kFromLlvmNote);
    });
    for (Entry& entry : editor[ModuleEditor::Code])
        entry.marks = {.plain = entry.marks.plain};
}

void nameStorage(ModuleEditor& editor) {
    std::set<Id> named;
    for (const Entry& entry : editor[ModuleEditor::Names])
        named.insert(entry.word(1));
    const auto name = [&](Id storage, const Entry* variable) {
        const Entry* target = editor.definition(storage);
        if (variable != nullptr && target != nullptr && !target->isDebug() &&
            (target->code() == spv::Op::OpVariable || target->code() == spv::Op::OpFunctionParameter) &&
            named.insert(storage).second)
            editor.setName(storage, editor.textOf(variable->operand(DebugLocalVariable::Name)));
    };
    for (const Entry& entry : editor[ModuleEditor::Globals])
        if (entry.debug == DebugOp::GlobalVariable)
            name(entry.operand(DebugGlobalVariable::Variable), &entry);
    for (const Entry& entry : editor[ModuleEditor::Code])
        if (entry.debug == DebugOp::Declare && entry.operand(DebugRecord::Indexes) == 0)
            name(entry.operand(DebugRecord::Value),
                 editor.definition(entry.operand(DebugRecord::Variable), DebugOp::LocalVariable));
}

} // namespace

void convertToLines(ModuleEditor& editor, const Module& module, const Snapshot& snapshot, Edits& edits) {
    for (Entry& entry : editor[ModuleEditor::Code]) {
        const LineMark& line = entry.marks.debug;
        if (const Entry* source = editor.definition(line.file, DebugOp::Source))
            entry.marks.plain = {source->operand(DebugSource::File), line.line, line.line, line.column, line.column};
    }
    nameStorage(editor);
    removeDebugSets(editor, module);
    std::vector<SourceFile> embedded = snapshot.files;
    std::erase_if(embedded, [](const SourceFile& file) { return !file.comesFromModule(); });
    embedSources(editor, embedded, edits);

    for (Index variable = 0; variable < count(snapshot.variables); ++variable)
        if (!snapshot.variables[variable].generated)
            edits.push_back(
                editOfVariable(snapshot, variable, Edit::Kind::Dropped, "OpLine cannot describe a variable"));
    for (const InlineSite& site : snapshot.sites) {
        edits.push_back(editAt(snapshot, site.call, Edit::Kind::Dropped, "OpLine cannot describe an inlined call"));
        edits.back().function = snapshot.functionNameOf(site.scope);
    }
}

void stripDebugInfo(ModuleEditor& editor, const Module& module) {
    removeDebugSets(editor, module);
    editor.removeIf([](const Entry& entry) {
        return entry.code() == spv::Op::OpSourceContinued || entry.code() == spv::Op::OpModuleProcessed;
    });
    for (Entry& entry : editor[ModuleEditor::Sources])
        if (entry.code() == spv::Op::OpSource)
            entry = makeEntry(spv::Op::OpSource, 0, 0, {}, {entry.word(1), entry.word(2)});
    for (const ModuleEditor::Section section : {ModuleEditor::Globals, ModuleEditor::Code})
        for (Entry& entry : editor[section])
            entry.marks = {};
    // Even a string that nothing used may be a path or a source text.
    std::set<Id> printed;
    for (const ModuleEditor::Section section : {ModuleEditor::Globals, ModuleEditor::Code})
        for (const Entry& entry : editor[section])
            for (const std::uint16_t at : entry.idWords)
                printed.insert(entry.words[at]);
    editor.removeIf(
        [&](const Entry& entry) { return entry.code() == spv::Op::OpString && !printed.contains(entry.result); });
}

} // namespace passlens::spirv
