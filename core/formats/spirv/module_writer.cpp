#include "core/formats/spirv/module_editor.h"

#include "core/formats/spirv/tools.h"

#include <algorithm>
#include <ranges>

namespace passlens::spirv {
namespace {

constexpr std::string_view kNonSemanticExtension = "SPV_KHR_non_semantic_info";
constexpr std::string_view kForwardExtension = "SPV_KHR_relaxed_extended_instruction";

bool isExtended(const Entry& entry) {
    return entry.code() == spv::Op::OpExtInst || entry.code() == kExtInstWithForwardRefs;
}

/// No NonSemantic instruction may stand before one of these.
bool opensBlock(const Entry& entry) {
    return entry.code() == spv::Op::OpPhi || entry.code() == spv::Op::OpVariable;
}

bool servesOnlyItsUsers(const Entry& entry) {
    const std::string_view name = opcodeName(static_cast<std::uint32_t>(entry.code()));
    return entry.result != 0 && (name == "String" || name == "Undef" || name == "ExtInstImport" ||
                                 name.starts_with("Type") || name.starts_with("Constant"));
}

} // namespace

void ModuleEditor::writeMarkers() {
    for (const Section section : {Globals, Code}) {
        Entries& entries = sections_.at(section);
        Marks active;
        bool inBlock = false;
        bool afterMerge = false;
        for (auto at = entries.begin(); at != entries.end(); ++at) {
            const spv::Op code = at->code();
            if (code == spv::Op::OpLabel || code == spv::Op::OpFunctionEnd) {
                // RenderDoc carries a line over into the next block, so the lack of one is stated there too.
                const LineMark carried{0, active.debug == LineMark{} ? 0U : 1U};
                if (inBlock)
                    active = {.debug = code == spv::Op::OpLabel ? carried : LineMark{}};
                inBlock = code == spv::Op::OpLabel;
                continue;
            }
            if (std::exchange(afterMerge, at->isMerge()))
                continue;
            Marks wanted = (afterMerge && std::next(at) != entries.end() ? std::next(at) : at)->marks;
            for (LineMark* mark : {&wanted.plain, &wanted.debug})
                if (mark->file == 0 || (mark == &wanted.debug && mark->line == 0))
                    *mark = {};
            if (const LineMark& line = wanted.plain; std::exchange(active.plain, line) != line)
                insert(section, at,
                       line.file == 0 ? makeEntry(spv::Op::OpNoLine, 0, 0, {})
                                      : makeEntry(spv::Op::OpLine, 0, 0, {line.file}, {line.line, line.column}));
            const bool isOpenCl = definition(openClImport_) != nullptr;
            if (!inBlock || (opensBlock(*at) && !isOpenCl))
                continue;
            if (active.scope != wanted.scope || (wanted.scope != 0 && active.site != wanted.site)) {
                Words operands{wanted.scope, wanted.site};
                operands.erase(std::ranges::find(operands, 0), operands.end());
                const Id import = std::exchange(nonSemanticImport_, isOpenCl ? openClImport_ : nonSemanticImport_);
                insert(section, at, makeDebug(operands.empty() ? DebugOp::NoScope : DebugOp::Scope, operands));
                nonSemanticImport_ = isOpenCl ? import : nonSemanticImport_;
                active.scope = wanted.scope;
                active.site = wanted.site;
            }
            if (const LineMark& line = wanted.debug; std::exchange(active.debug, line) != line)
                insert(section, at,
                       line.file == 0 ? makeDebug(DebugOp::NoLine, {})
                                      : makeDebug(DebugOp::Line, {line.file, number(line.line), number(line.endLine),
                                                                  number(line.column), number(line.endColumn)}));
        }
        if (section == Globals && active.plain.file != 0)
            add(section, makeEntry(spv::Op::OpNoLine, 0, 0, {}));
    }
}

/// Each NonSemantic description goes after all that it names, so that only a true cycle refers forward.
void ModuleEditor::orderDescriptions() {
    Entries& globals = sections_[Globals];
    Entries waiting;
    std::unordered_map<Id, Entries::iterator> unvisited;
    for (auto at = globals.begin(); at != globals.end();) {
        const auto entry = at++;
        if (isExtended(*entry)) {
            unvisited.emplace(entry->result, entry);
            waiting.splice(waiting.end(), globals, entry);
        }
    }
    std::set<Id> open;
    const std::function<void(Entries::iterator)> place = [&](Entries::iterator entry) {
        unvisited.erase(entry->result);
        open.insert(entry->result);
        bool refersForward = false;
        for (const std::uint16_t at : entry->set == DebugSet::OpenCl ? std::vector<std::uint16_t>{} : entry->idWords) {
            if (const auto needed = unvisited.find(entry->words[at]); needed != unvisited.end())
                place(needed->second);
            refersForward = refersForward || open.contains(entry->words[at]);
        }
        open.erase(entry->result);
        if (entry->set == DebugSet::NonSemantic)
            entry->words.front() =
                (entry->words.front() & ~spv::OpCodeMask) |
                static_cast<std::uint32_t>(refersForward ? kExtInstWithForwardRefs : spv::Op::OpExtInst);
        auto end = std::next(entry);
        while (end != waiting.end() && end->debug == DebugOp::SourceContinued)
            ++end;
        globals.splice(globals.end(), waiting, entry, entry->debug == DebugOp::Source ? end : std::next(entry));
    };
    while (!waiting.empty())
        place(waiting.begin());
}

std::set<Id> ModuleEditor::usedIds() const {
    std::set<Id> used;
    for (const Entries& section : sections_)
        for (const Entry& entry : section)
            for (const std::uint16_t at : entry.idWords)
                if (&section != &sections_[Names])
                    used.insert(entry.words[at]);
    return used;
}

void ModuleEditor::removeOrphans() {
    for (std::size_t before = 0; std::exchange(before, definitions_.size()) != definitions_.size();) {
        const std::set<Id> used = usedIds();
        std::set<Id> orphans;
        for (const Section section : {Imports, Sources, Globals})
            for (const Entry& entry : sections_.at(section))
                if (!used.contains(entry.result) && !idleFromTheStart_.contains(entry.result) &&
                    servesOnlyItsUsers(entry))
                    orphans.insert(entry.result);
        removeIf([&](const Entry& entry) { return orphans.contains(entry.result); });
    }
}

void ModuleEditor::settleExtensions() {
    const auto settle = [this](std::string_view name, bool needed, bool mayStay) {
        Entries& extensions = sections_[Extensions];
        const auto isIt = [name](const Entry& entry) { return entry.string(1) == name; };
        if (needed && std::ranges::none_of(extensions, isIt))
            add(Extensions, makeEntry(spv::Op::OpExtension, 0, 0, {}, {}, name));
        else if (!needed && !mayStay)
            extensions.remove_if(isIt);
    };
    const bool nonSemantic = std::ranges::any_of(
        sections_[Imports], [](const Entry& entry) { return entry.string(2).starts_with("NonSemantic."); });
    settle(kNonSemanticExtension, nonSemantic && minorVersion(version()) < 6, nonSemantic);
    const auto refersForward = [](const Entry& entry) { return entry.code() == kExtInstWithForwardRefs; };
    settle(kForwardExtension,
           std::ranges::any_of(sections_[Globals], refersForward) ||
               std::ranges::any_of(sections_[Code], refersForward),
           false);
}

Words ModuleEditor::write() && {
    writeMarkers();
    orderDescriptions();
    removeOrphans();
    settleExtensions();
    Words words = header_;
    words[3] = bound_;
    for (const Entry& entry : sections_ | std::views::join)
        words.insert(words.end(), entry.words.begin(), entry.words.end());
    return words;
}

} // namespace passlens::spirv
