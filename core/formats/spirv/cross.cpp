#include "core/formats/spirv/cross.h"

#include "core/formats/spirv/cross_compiler.h"
#include "core/formats/spirv/dialects.h"
#include "core/formats/spirv/source_text.h"
#include "core/source/lines.h"

#include <algorithm>

namespace passlens::spirv {
namespace {

/// "hit_normal_z" for "hit.normal.z".
std::string identifierFor(std::string_view piece) {
    std::string name;
    for (const char character : piece)
        if (std::isalnum(static_cast<unsigned char>(character)) != 0)
            name += character;
        else if (!name.empty() && !name.ends_with('_'))
            name += '_';
    return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

bool isPlainValue(const Module& module, const Op* op) {
    using enum spv::Op;
    const Op* type = op == nullptr || op->isConstant() || op->code == OpFunction || op->code == OpUndef
                         ? nullptr
                         : module.definition(op->type);
    return type != nullptr && (type->code == OpTypeBool || type->code == OpTypeInt || type->code == OpTypeFloat ||
                               type->code == OpTypeVector || type->code == OpTypeMatrix);
}

/// Each value and each piece of storage is called after the first variable that it stands for.
std::map<Id, std::string> namesOfValues(const Module& module, const Snapshot& snapshot) {
    std::map<Id, std::string> names;
    auto op = module.ops().begin();
    for (const Record& record : snapshot.records) {
        op = std::ranges::find(op, module.ops().end(), snapshot.instructions[record.instruction].text.offset,
                               [](const Op& each) { return each.text.offset; });
        if (record.variable != kNone && !snapshot.variables[record.variable].generated && record.value >= 0 &&
            record.expression.empty())
            names.emplace(op->operand(DebugRecord::Value), identifierFor(pieceName(snapshot, record)));
    }
    return names;
}

/// SPIRV-Cross folds a value into its user, and so onto that one's line. These must be statements of their own.
std::set<Id> valuesUsedOnOtherLines(const Module& module, ModuleEditor& editor) {
    std::set<Id> values;
    for (const Entry& entry : editor[ModuleEditor::Code]) {
        for (const std::uint16_t at : entry.idWords) {
            const Entry* value = editor.definition(entry.words[at]);
            if (value != nullptr && value->marks.plain.file != 0 && value->code() != spv::Op::OpLoad &&
                (value->marks.plain.file != entry.marks.plain.file ||
                 value->marks.plain.line != entry.marks.plain.line) &&
                isPlainValue(module, module.definition(value->result)))
                values.insert(value->result);
        }
    }
    return values;
}

/// A `#line` also numbers the lines after the next one. This restates it wherever that would be false, and leaves
/// out those that no code follows.
std::string withExactLines(std::string_view text, std::string_view language) {
    const std::string generated = concat("#line 1 \"", kGeneratedFile, '"');
    std::string result;
    std::string_view directive;
    bool renumbered = false;
    for (const std::string_view line : splitLines(trimmed(text))) {
        const std::string_view content = trimmed(line);
        if (content.starts_with("#line ")) {
            directive = contains(content, kGeneratedFile) ? std::string_view{} : content;
            continue;
        }
        const bool isCode = content.find_first_not_of("{};") != std::string_view::npos && content != "else";
        if (isCode && (!directive.empty() || renumbered))
            result += concat(directive.empty() ? generated : directive, '\n');
        if (isCode)
            renumbered = !directive.empty();
        result += concat(line, '\n');
        if (line == "}")
            directive = {};
    }
    // SPIRV-Cross leaves a path's backslashes as they are, and a preprocessor would read them as escapes.
    for (std::size_t at = 0; language != "glsl" && (at = result.find("#line ", at)) != std::string::npos; ++at)
        std::replace(result.begin() + static_cast<std::ptrdiff_t>(at),
                     result.begin() + static_cast<std::ptrdiff_t>(result.find('\n', at)), '\\', '/');
    return result;
}

} // namespace

std::string crossCompile(const Module& module, const Snapshot& snapshot, std::string_view language,
                         const std::string& entry) {
    ModuleEditor editor(module);
    const std::map<Id, std::string> names = namesOfValues(module, snapshot);
    editor.removeIf(
        [&](const Entry& entry) { return entry.code() == spv::Op::OpName && names.contains(entry.word(1)); });
    for (const auto& [id, name] : names)
        editor.setName(id, name);
    Edits ignored;
    convertToLines(editor, module, snapshot, ignored);
    removeSourceText(editor);

    std::set<Id> statements = valuesUsedOnOtherLines(module, editor);
    for (const auto& [id, name] : names)
        if (isPlainValue(module, module.definition(id)))
            statements.insert(id);
    // SPIRV-Cross ignores OpNoLine.
    if (snapshot.debugLevel != DebugLevel::None)
        for (Entry& entry : editor[ModuleEditor::Code])
            if (entry.marks.plain.file == 0 || entry.marks.plain.line == 0)
                entry.marks.plain = {editor.string(kGeneratedFile), 1, 1};
    try {
        return withExactLines(runSpirvCross(std::move(editor).write(), language, entry, statements), language);
    } catch (const std::runtime_error& error) {
        throw FormatError(error.what());
    }
}

} // namespace passlens::spirv
