// OpenCL.DebugInfo.100 and OpLine into NonSemantic.Shader.DebugInfo.100.
#include "core/formats/spirv/dialects.h"

#include "core/formats/spirv/repair.h"
#include "core/formats/spirv/source_text.h"

#include <spirv/unified1/OpenCLDebugInfo100.h>

#include <algorithm>

namespace passlens::spirv {
namespace {

constexpr auto kOnlyInOpenCl = static_cast<DebugOp>(OpenCLDebugInfo100DebugModuleINTEL);

/// The two sets differ in how they hold numbers, and in a few operands.
class Translator {
public:
    explicit Translator(ModuleEditor& editor) : editor_(editor) {}

    void run() {
        for (const ModuleEditor::Section section : {ModuleEditor::Globals, ModuleEditor::Code})
            for (Entry& entry : editor_[section])
                if (entry.set == DebugSet::OpenCl && entry.debug != kOnlyInOpenCl)
                    translate(entry);
        editor_.removeIf([](const Entry& entry) {
            return entry.set == DebugSet::OpenCl ||
                   (entry.code() == spv::Op::OpExtInstImport && entry.string(2) == "OpenCL.DebugInfo.100");
        });
        for (Entry& entry : editor_[ModuleEditor::Globals])
            if (entry.debug == DebugOp::TypeComposite)
                leaveOutMethods(entry);
    }

    std::map<Id, Id> descriptionOfFunction;

private:
    void translate(Entry& entry) {
        Words operands;
        for (std::size_t at = kFirstExtendedOperand; at < entry.words.size(); ++at)
            operands.push_back(std::ranges::count(entry.idWords, at) > 0 ? entry.words[at]
                                                                         : editor_.number(entry.words[at]));
        const auto take = [&operands](std::size_t position) {
            const Id id = position < operands.size() ? operands[position] : 0;
            if (id != 0)
                operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(position));
            return id;
        };
        DebugOp op = entry.debug;
        if (op == DebugOp::TypeBasic) {
            operands.push_back(editor_.number(0));
        } else if (op == DebugOp::TypeMember) {
            take(5);
        } else if (op == DebugOp::Function) {
            descriptionOfFunction.emplace(take(9), entry.result);
        } else if (const Entry* base = op == DebugOp::TypeInheritance
                                           ? editor_.definition(entry.operand(DebugTypeInheritance::Parent + 1))
                                           : nullptr) {
            // Validators reject this set's own form of it, so a base class becomes a member with no name.
            const Entry* composite = base->debug == DebugOp::TypeTemplate
                                         ? editor_.definition(base->operand(DebugTypeTemplate::Target))
                                         : base;
            op = DebugOp::TypeMember;
            operands = {editor_.string(""),
                        base->result,
                        composite == nullptr ? 0 : composite->operand(DebugTypeComposite::Source),
                        editor_.number(0),
                        editor_.number(0),
                        entry.operand(DebugTypeInheritance::Offset + 1),
                        entry.operand(DebugTypeInheritance::Size + 1),
                        editor_.number(entry.operand(DebugTypeInheritance::Flags + 1))};
        }
        const Marks marks = entry.marks;
        entry = editor_.makeDebug(op, operands, entry.result);
        entry.marks = marks;
    }

    /// A method names its class as its parent. Listing it there too would be a cycle, which needs an extension.
    void leaveOutMethods(Entry& composite) {
        constexpr std::ptrdiff_t kFirstMember = 9;
        Words operands = composite.operands();
        if (count(operands) <= kFirstMember)
            return;
        operands.erase(std::remove_if(operands.begin() + kFirstMember, operands.end(),
                                      [this](Id id) { return editor_.definition(id, DebugOp::Function) != nullptr; }),
                       operands.end());
        composite = editor_.makeDebug(DebugOp::TypeComposite, operands, composite.result);
    }

    ModuleEditor& editor_;
};

class Converter {
public:
    Converter(ModuleEditor& editor, const Snapshot& snapshot, Edits& edits)
        : editor_(editor), snapshot_(snapshot), edits_(edits) {
        for (const Entry& entry : editor[ModuleEditor::Globals])
            if (entry.debug == DebugOp::Source)
                sourceOfPath_.emplace(normalPath(editor.textOf(entry.operand(DebugSource::File))), entry.result);
    }

    void convertLines() {
        for (Entry& entry : editor_[ModuleEditor::Globals])
            entry.marks = {};
        for (Entry& entry : editor_[ModuleEditor::Code]) {
            const LineMark plain = std::exchange(entry.marks.plain, {});
            if (entry.marks.debug.file == 0 && plain.file != 0 && plain.line != 0) {
                entry.marks.debug = plain;
                entry.marks.debug.file = sourceFor(plain.file);
            }
        }
    }

    /// Debuggers show no line where there is no scope, so each compiled function is described as what it is.
    void describeFunctions(std::map<Id, Id>& descriptions) {
        Entries& code = editor_[ModuleEditor::Code];
        Index function = kNone;
        for (auto start = code.begin(); start != code.end(); ++start) {
            if (start->code() != spv::Op::OpFunction)
                continue;
            const auto end = std::ranges::find(start, code.end(), spv::Op::OpFunctionEnd, &Entry::code);
            const auto located = std::find_if(start, end, [](const Entry& each) { return each.marks.debug.file != 0; });
            const std::string& name = snapshot_.functions.at(++function).name;
            if (located == end)
                continue;
            // Only a line that stands on the function itself is known to be that of its heading.
            const LineMark heading = located == start ? start->marks.debug : LineMark{located->marks.debug.file};
            const Id title = editor_.string(name.empty() ? "(unnamed)" : name);
            const Id result =
                start->word(1) == editor_.voidType() ? editor_.voidType() : editor_.opaqueType("(unknown)");
            const Id scope = editor_.addDebug(
                DebugOp::Function,
                {title, editor_.sharedDebug(DebugOp::TypeFunction, {editor_.number(0), result}), heading.file,
                 editor_.number(heading.line), editor_.number(heading.column), unit(heading.file), title,
                 editor_.number(kFlagIsDefinition), editor_.number(heading.line)});
            descriptions[start->result] = scope;
            std::for_each(start, end, [scope](Entry& each) { each.marks.scope = scope; });
        }
        if (!descriptions.empty())
            edits_.push_back({Edit::Kind::Changed, "each compiled function is described as one scope, because OpLine "
                                                   "says nothing of blocks, inlined calls or variables"});
    }

    void linkFunctions(const std::map<Id, Id>& descriptions) {
        Entries& code = editor_[ModuleEditor::Code];
        Id function = 0;
        for (auto at = code.begin(); at != code.end(); ++at) {
            if (at->code() == spv::Op::OpFunction)
                function = at->result;
            if (at->code() == spv::Op::OpLabel && descriptions.contains(function))
                linkFunction(editor_, at, descriptions.at(function), function);
            if (at->code() == spv::Op::OpLabel)
                function = 0;
        }
    }

private:
    Id sourceFor(Id path) {
        Id& source = sourceOfPath_[normalPath(editor_.textOf(path))];
        if (source == 0)
            source = editor_.addDebug(DebugOp::Source, {path});
        return source;
    }

    Id unit(Id fallback) {
        const Index main = snapshot_.provenance.mainFile;
        if (unit_ == 0)
            unit_ = editor_.addDebug(DebugOp::CompilationUnit,
                                     {editor_.number(1), editor_.number(4),
                                      main == kNone ? fallback : sourceFor(editor_.string(snapshot_.pathOf(main))),
                                      editor_.number(languageOf(editor_))});
        return unit_;
    }

    ModuleEditor& editor_;
    const Snapshot& snapshot_;
    Edits& edits_;
    std::map<std::string, Id> sourceOfPath_;
    Id unit_ = 0;
};

} // namespace

void convertToNonSemantic(ModuleEditor& editor, const Snapshot& snapshot, Edits& edits) {
    Translator translator(editor);
    translator.run();
    Converter converter(editor, snapshot, edits);
    converter.convertLines();
    if (snapshot.debugLevel == DebugLevel::Lines)
        converter.describeFunctions(translator.descriptionOfFunction);
    converter.linkFunctions(translator.descriptionOfFunction);
    settleRecords(editor);

    // The text moves to DebugSource, in the form in which line N is what a location means by line N.
    std::vector<SourceFile> embedded = snapshot.files;
    std::erase_if(embedded, [](const SourceFile& file) { return !file.comesFromModule(); });
    removeSourceText(editor);
    embedSources(editor, embedded, edits);
}

} // namespace passlens::spirv
