#include "core/formats/spirv/source_text.h"

#include "core/source/lines.h"

#include <algorithm>

namespace passlens::spirv {
namespace {

/// Pieces short enough for any consumer, cut between characters.
std::vector<std::string_view> piecesOf(std::string_view text) {
    constexpr std::size_t kLongestString = 65'535;
    constexpr std::size_t kLongestCharacter = 4;
    std::vector<std::string_view> pieces;
    for (text = text.substr(0, text.find('\0')); !text.empty(); text.remove_prefix(pieces.back().size())) {
        std::size_t size = std::min(text.size(), kLongestString);
        while (size < text.size() && size > kLongestString - kLongestCharacter &&
               (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U)
            --size;
        pieces.push_back(text.substr(0, size));
    }
    return pieces;
}

/// Where a description's source, line and column start among its operands.
std::optional<std::size_t> positionOperand(const Entry& entry) {
    using enum DebugOp;
    switch (entry.set == DebugSet::NonSemantic ? entry.debug : NotDebug) {
    case LexicalBlock:
        return 0;
    case TypeTemplateParameterPack:
        return 1;
    case Typedef:
    case TypeEnum:
    case TypeComposite:
    case TypeMember:
    case TypeTemplateTemplateParameter:
    case GlobalVariable:
    case FunctionDeclaration:
    case Function:
    case LocalVariable:
        return 2;
    case TypeTemplateParameter:
        return 3;
    default:
        return std::nullopt;
    }
}

class Embedder {
public:
    Embedder(ModuleEditor& editor, const std::vector<SourceFile>& files, Edits& edits)
        : editor_(editor), files_(files), edits_(edits) {
        for (const Entry& entry : editor[ModuleEditor::Code])
            for (const LineMark& mark : {entry.marks.plain, entry.marks.debug})
                lastLine_[mark.file] = std::max(lastLine_[mark.file], mark.line);
    }

    void intoDebugSources() {
        Entries& globals = editor_[ModuleEditor::Globals];
        for (auto at = globals.begin(); at != globals.end(); ++at) {
            if (at->debug != DebugOp::Source || !editor_.textOf(at->operand(DebugSource::Text)).empty())
                continue;
            const Id path = at->operand(DebugSource::File);
            const std::vector<std::string_view> pieces =
                piecesFor(path, std::max(lastLine_[at->result], lastLine_[path]));
            if (pieces.empty())
                continue;
            const Entry old =
                std::exchange(*at, editor_.makeDebug(DebugOp::Source, {path, editor_.string(pieces[0])}, at->result));
            if (old.set == DebugSet::OpenCl) { // That set has no way to continue a text.
                at->set = old.set;
                at->words[3] = old.words[3];
                continue;
            }
            for (const std::string_view piece : std::span(pieces).subspan(1))
                at = editor_.insert(ModuleEditor::Globals, std::next(at),
                                    editor_.makeDebug(DebugOp::SourceContinued, {editor_.string(piece)}));
        }
    }

    void intoPlainSources() {
        constexpr std::size_t kFileWord = 3;
        Entries& sources = editor_[ModuleEditor::Sources];
        const auto language = static_cast<std::uint32_t>(languageOf(editor_));
        const auto first = std::ranges::find(sources, spv::Op::OpSource, &Entry::code);
        const std::uint32_t version = first == sources.end() ? 0 : first->word(2);
        for (const auto& [path, line] : lastLine_) {
            const auto namesIt = [path](const Entry& entry) {
                return entry.code() == spv::Op::OpSource && entry.word(kFileWord) == path;
            };
            const auto known = std::ranges::find_if(sources, namesIt);
            if (known != sources.end() && !known->string(kFileWord + 1).empty())
                continue;
            const std::vector<std::string_view> pieces = piecesFor(path, line);
            if (pieces.empty())
                continue;
            sources.remove_if(namesIt);
            editor_
                .add(ModuleEditor::Sources,
                     makeEntry(spv::Op::OpSource, 0, 0, {}, {language, version, path}, pieces[0]))
                .idWords = {kFileWord};
            for (const std::string_view piece : std::span(pieces).subspan(1))
                editor_.add(ModuleEditor::Sources, makeEntry(spv::Op::OpSourceContinued, 0, 0, {}, {}, piece));
        }
    }

private:
    std::vector<std::string_view> piecesFor(Id pathString, std::uint32_t lastLine) {
        const std::string path(editor_.textOf(pathString));
        const auto file = std::ranges::find_if(
            files_, [&path](const SourceFile& each) { return normalPath(each.path) == normalPath(path); });
        if (path.empty() || file == files_.end() || file->text.empty())
            return {};
        if (file->comesFromModule())
            return piecesOf(file->text);
        if (splitLines(file->text).size() < lastLine) {
            edits_.push_back(
                {Edit::Kind::Dropped,
                 "the file on disk ends before this line, so it is not what was compiled and is not embedded",
                 {},
                 {},
                 path,
                 lastLine});
            return {};
        }
        edits_.push_back({Edit::Kind::Changed, "the text of this file is embedded, from disk", {}, {}, path});
        return piecesOf(file->text);
    }

    ModuleEditor& editor_;
    const std::vector<SourceFile>& files_;
    Edits& edits_;
    std::map<Id, std::uint32_t> lastLine_;
};

} // namespace

std::map<Id, std::string> debugSourceTexts(ModuleEditor& editor) {
    std::map<Id, std::string> texts;
    Id current = 0;
    for (const Entry& entry : editor[ModuleEditor::Globals]) {
        if (entry.debug == DebugOp::Source && !editor.textOf(entry.operand(DebugSource::Text)).empty())
            texts[current = entry.result] = editor.textOf(entry.operand(DebugSource::Text));
        else if (entry.debug == DebugOp::SourceContinued && current != 0)
            texts[current] += editor.textOf(entry.operand(DebugSourceContinued::Text));
    }
    return texts;
}

spv::SourceLanguage languageOf(ModuleEditor& editor) {
    for (const Entry& entry : editor[ModuleEditor::Globals])
        if (entry.debug == DebugOp::CompilationUnit)
            return static_cast<spv::SourceLanguage>(
                entry.set == DebugSet::OpenCl ? entry.operand(DebugCompilationUnit::Language)
                                              : editor.valueOf(entry.operand(DebugCompilationUnit::Language)));
    const auto source = std::ranges::find(editor[ModuleEditor::Sources], spv::Op::OpSource, &Entry::code);
    return static_cast<spv::SourceLanguage>(source == editor[ModuleEditor::Sources].end() ? 0 : source->word(1));
}

void embedSources(ModuleEditor& editor, const std::vector<SourceFile>& files, Edits& edits) {
    Embedder embedder(editor, files, edits);
    if (std::ranges::count(editor[ModuleEditor::Globals], DebugOp::Source, &Entry::debug) > 0)
        embedder.intoDebugSources();
    else
        embedder.intoPlainSources();
}

void removeCommandLine(ModuleEditor& editor) {
    for (Entry& entry : editor[ModuleEditor::Globals])
        if (entry.debug == DebugOp::EntryPoint && entry.operand(DebugEntryPoint::WorkingFolder) != 0)
            for (const std::size_t operand : {DebugEntryPoint::Arguments, DebugEntryPoint::WorkingFolder})
                entry.setOperand(operand, editor.string(""));
}

void removeSourceText(ModuleEditor& editor) {
    editor.removeIf([](const Entry& entry) {
        return entry.code() == spv::Op::OpSourceContinued || entry.debug == DebugOp::SourceContinued;
    });
    for (Entry& entry : editor[ModuleEditor::Sources])
        if (entry.code() == spv::Op::OpSource)
            entry.truncate(4);
    for (Entry& entry : editor[ModuleEditor::Globals])
        if (entry.debug == DebugOp::Source)
            entry.truncate(kFirstExtendedOperand + DebugSource::Text);
}

void fitPositions(ModuleEditor& editor, Edits& edits) {
    const std::map<Id, std::string> texts = debugSourceTexts(editor);
    std::map<Id, std::vector<std::string_view>> linesOf;
    for (const auto& [source, text] : texts) {
        // Lines that directives have renumbered are right, whatever the validator makes of them.
        std::vector<SourceFile> alone{{{}, text, SourceFile::Origin::Embedded}};
        rebuildRenumberedFiles(alone);
        if (alone.front().origin == SourceFile::Origin::Embedded)
            linesOf[source] = splitLines(text);
    }
    const auto fit = [&](LineMark& mark) {
        const auto known = linesOf.find(mark.file);
        if (known == linesOf.end() || mark.line == 0)
            return;
        const std::vector<std::string_view>& lines = known->second;
        const auto fits = [&lines](std::uint32_t line, std::uint32_t column) {
            return line != 0 && line <= lines.size() && column <= lines[line - 1].size() + 1;
        };
        const auto drop = [&](std::string_view what) {
            edits.push_back({Edit::Kind::Dropped,
                             concat(what, " lies beyond the source text"),
                             {},
                             {},
                             std::string(editor.textOf(editor.definition(mark.file)->operand(DebugSource::File))),
                             mark.line});
        };
        if (!fits(mark.line, 0)) {
            drop("a position that");
            mark = {};
        } else if (!fits(mark.line, mark.column)) {
            drop(concat("column ", mark.column, ", which"));
            mark = {mark.file, mark.line, mark.line, 0, 0};
        } else if (!fits(mark.endLine, mark.endColumn)) {
            drop("the end of a range, which");
            mark = {mark.file, mark.line, mark.line, mark.column, mark.column};
        }
    };
    for (Entry& entry : editor[ModuleEditor::Code])
        fit(entry.marks.debug);
    for (Entry& entry : editor[ModuleEditor::Globals]) {
        const std::optional<std::size_t> at = positionOperand(entry);
        if (!at)
            continue;
        const std::uint32_t line = editor.valueOf(entry.operand(*at + 1));
        const std::uint32_t column = editor.valueOf(entry.operand(*at + 2));
        LineMark mark{entry.operand(*at), line, line, column, column};
        fit(mark);
        if (mark.line != line || mark.column != column) {
            entry.setOperand(*at + 1, editor.number(mark.line));
            entry.setOperand(*at + 2, editor.number(mark.column));
        }
    }
}

} // namespace passlens::spirv
