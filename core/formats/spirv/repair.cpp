#include "core/formats/spirv/repair.h"

#include "core/formats/spirv/restoration.h"

#include <algorithm>
#include <ranges>

namespace passlens::spirv {
namespace {

constexpr std::size_t kFirstIndexOperand = 3;

Id idOf(const void* origin) {
    return static_cast<const Op*>(origin)->result;
}

/// The first place after `at` where a NonSemantic instruction may stand.
Entries::iterator pastBlockOpening(Entries& code, Entries::iterator at) {
    auto last = at;
    for (++at; at != code.end() && (at->isDebug() || at->code() == spv::Op::OpPhi ||
                                    at->code() == spv::Op::OpVariable || at->code() == spv::Op::OpUndef);
         ++at)
        if (at->code() == spv::Op::OpPhi || at->code() == spv::Op::OpVariable)
            last = at;
    return std::next(last);
}

Entry copyOf(ModuleEditor& editor, const Entry& original) {
    Entry copy = original;
    copy.result = copy.words[2] = editor.newId();
    copy.origin = nullptr;
    return copy;
}

void keepOperands(Entry& entry, std::size_t operands) {
    entry.words.resize(kFirstExtendedOperand + operands);
    entry.words.front() = static_cast<std::uint32_t>(entry.code()) | (entry.words.size() << spv::WordCountShift);
    std::erase_if(entry.idWords, [&](std::size_t position) { return position >= entry.words.size(); });
}

void widenToVariable(ModuleEditor& editor, Entry& record) {
    keepOperands(record, kFirstIndexOperand);
    // A copy, since the expression may be shared, and is of the right debug set.
    if (const Entry* expression = editor.definition(record.operand(DebugRecord::Expression), DebugOp::Expression)) {
        Entry plain = copyOf(editor, *expression);
        keepOperands(plain, 0);
        record.setOperand(DebugRecord::Expression, editor.add(ModuleEditor::Globals, std::move(plain)).result);
    }
}

/// Such a record names no piece, so emptying it would not make it valid.
bool hasUndefinedIndex(const ModuleEditor& editor, const Entry& record) {
    return std::ranges::any_of(record.operands() | std::views::drop(kFirstIndexOperand),
                               [&](Id index) { return editor.definition(index) == nullptr; });
}

/// Copies a function's description and whatever lies in it, as far as the clone's code refers to it.
class DescriptionCloner {
public:
    DescriptionCloner(ModuleEditor& editor, Id original, Id own) : editor_(editor) {
        copies_[original] =
            own != 0 ? own : editor.add(ModuleEditor::Globals, copyOf(editor, *editor.definition(original))).result;
    }

    Id operator()(Id id) {
        if (const auto [known, isNew] = copies_.try_emplace(id, id); !isNew)
            return known->second;
        const Entry* entry = editor_.definition(id);
        Words links;
        switch (entry == nullptr ? DebugOp::NotDebug : entry->debug) {
        case DebugOp::LexicalBlock:
            links = {3};
            break;
        case DebugOp::LexicalBlockDiscriminator:
            links = {2};
            break;
        case DebugOp::LocalVariable:
            links = {5};
            break;
        case DebugOp::InlinedAt:
            links = {1, 2};
            break;
        default:
            break;
        }
        std::erase_if(links, [&](std::uint32_t link) { return (*this)(entry->operand(link)) == entry->operand(link); });
        if (links.empty())
            return id;
        Entry copy = copyOf(editor_, *entry);
        for (const std::uint32_t link : links)
            copy.setOperand(link, (*this)(entry->operand(link)));
        return copies_[id] = editor_.add(ModuleEditor::Globals, std::move(copy)).result;
    }

private:
    ModuleEditor& editor_;
    std::map<Id, Id> copies_;
};

void giveOwnDescription(ModuleEditor& editor, Entries::iterator start, Id original, Id own) {
    DescriptionCloner cloned(editor, original, own);
    const auto end = std::ranges::find(start, editor[ModuleEditor::Code].end(), spv::Op::OpFunctionEnd, &Entry::code);
    // A variable without a record is still one of the clone's, and is optimised out.
    for (const Entry& entry : Entries(editor[ModuleEditor::Globals]))
        if (entry.debug == DebugOp::LocalVariable && own == 0)
            cloned(entry.result);
    bool linked = false;
    for (auto at = start; at != end; ++at) {
        at->marks.scope = cloned(at->marks.scope);
        at->marks.site = cloned(at->marks.site);
        if (at->isRecord() || at->debug == DebugOp::FunctionDefinition)
            at->setOperand(DebugFunctionDefinition::Function, cloned(at->operand(DebugFunctionDefinition::Function)));
        if (at->debug == DebugOp::FunctionDefinition) {
            at->setOperand(DebugFunctionDefinition::Definition, start->result);
            linked = true;
        }
    }
    if (Entry* description = editor.definition(cloned(original)); description->set == DebugSet::OpenCl)
        description->setOperand(DebugFunction::Function, start->result);
    else if (!linked)
        linkFunction(editor, std::ranges::find(start, end, spv::Op::OpLabel, &Entry::code), cloned(original),
                     start->result);
}

} // namespace

void linkFunction(ModuleEditor& editor, Entries::iterator label, Id description, Id function) {
    const auto place = pastBlockOpening(editor[ModuleEditor::Code], label);
    editor.insert(ModuleEditor::Code, place, editor.makeDebug(DebugOp::FunctionDefinition, {description, function}));
}

void emptyRecord(ModuleEditor& editor, Entry& record) {
    record.words[kFirstExtendedOperand - 1] = static_cast<std::uint32_t>(record.debug = DebugOp::Value);
    record.setOperand(DebugRecord::Value, editor.nothing());
    if (editor.definition(record.operand(DebugRecord::Expression), DebugOp::Expression) == nullptr)
        record.setOperand(DebugRecord::Expression, editor.sharedDebug(DebugOp::Expression, {}));
}

bool isDanglingMarker(const Module& module, TextSpan text) {
    const auto op = std::ranges::find(module.ops(), text.offset, [](const Op& each) { return each.text.offset; });
    return op != module.ops().end() && (op->debug == DebugOp::Scope || op->debug == DebugOp::Line) &&
           std::ranges::any_of(op->idWords, [&](std::size_t at) { return module.definition(op->word(at)) == nullptr; });
}

void settleRecords(ModuleEditor& editor) {
    Entries& code = editor[ModuleEditor::Code];
    const auto endsBlock = [](const Entry& entry) {
        return entry.code() == spv::Op::OpLabel || entry.code() == spv::Op::OpFunctionEnd;
    };
    const auto moveUp = [&code](Entries::iterator begin, Entries::iterator end, Entries::iterator place) {
        while (begin != end)
            if (const auto entry = begin++; entry->isDebug())
                code.splice(place, code, entry);
    };
    auto entryBlock = code.end();
    std::set<Id> repeated;
    bool linked = false;
    for (auto label = code.begin(); label != code.end(); ++label) {
        if (label->code() == spv::Op::OpFunction) {
            entryBlock = std::ranges::find(label, code.end(), spv::Op::OpLabel, &Entry::code);
            // OpenCL.DebugInfo.100 declares parameters ahead of the first block, where no marker can reach them.
            if (entryBlock != code.end())
                moveUp(label, entryBlock, pastBlockOpening(code, entryBlock));
            linked = false;
        }
        if (label->code() != spv::Op::OpLabel)
            continue;
        const auto end = std::find_if(std::next(label), code.end(), endsBlock);
        auto opening = label;
        auto closing = end;
        for (auto at = std::next(label); at != end; ++at) {
            if (at->code() == spv::Op::OpPhi || at->code() == spv::Op::OpVariable)
                opening = at;
            if (!at->isDebug() && (closing == end || !closing->isMerge()))
                closing = at;
        }
        moveUp(closing, end, closing);
        Entries early;
        for (auto at = label; at != opening;)
            if (const auto entry = at++; entry->set == DebugSet::NonSemantic)
                early.splice(early.end(), code, entry);
        code.splice(std::next(opening), early);
        for (auto at = std::next(label); at != end;) {
            const auto entry = at++;
            if (entry->debug == DebugOp::FunctionDefinition && std::exchange(linked, true))
                repeated.insert(entry->result);
            else if (entry->debug == DebugOp::FunctionDefinition && label != entryBlock)
                code.splice(pastBlockOpening(code, entryBlock), code, entry);
        }
    }
    editor.removeIf([&](const Entry& entry) { return repeated.contains(entry.result); });
}

void applyRepairs(ModuleEditor& editor, const Module& module, const Snapshot& snapshot, const Origins& origins,
                  const RepairPlan& repairs, const Module* earlier) {
    Entries& code = editor[ModuleEditor::Code];
    std::unordered_map<const void*, Entries::iterator> entryOf;
    for (auto at = code.begin(); at != code.end(); ++at)
        entryOf.emplace(at->origin, at);
    const auto instruction = [&](Index index) { return entryOf.at(origins.instructions[index]); };

    std::vector<Id> sites;
    std::ranges::transform(origins.sites, std::back_inserter(sites), idOf);
    for (const InlineSite& site : repairs.newSites) {
        Words operands{editor.number(site.call.line), idOf(origins.scopes[site.scope])};
        if (site.parent != kNone)
            operands.push_back(sites[site.parent]);
        sites.push_back(editor.addDebug(DebugOp::InlinedAt, operands));
    }
    PlanIds ids{{}, {}, sites, {}};
    for (Index index = 0; index < count(origins.instructions); ++index)
        ids.instructions.push_back(instruction(index));
    std::ranges::transform(origins.scopes, std::back_inserter(ids.scopes), idOf);
    std::ranges::transform(origins.variables, std::back_inserter(ids.variables), idOf);
    applyRestoration(editor, module, snapshot, std::move(ids), repairs, earlier);
    std::set<Id> removed;
    for (const RecordRepair& fix : repairs.records) {
        Entry& record = *instruction(fix.instruction);
        if (fix.action == RecordRepair::Action::Relocate) {
            const Location& at = fix.location;
            const Entry* source = editor.definition(
                editor.definition(record.operand(DebugRecord::Variable))->operand(DebugLocalVariable::Source),
                DebugOp::Source);
            LineMark line{0, at.at.line, std::max(at.at.line, at.endLine), at.at.column,
                          std::max(at.at.column, at.endColumn)};
            if (source != nullptr)
                line.file = record.set == DebugSet::OpenCl ? source->operand(DebugSource::File) : source->result;
            record.marks = {{}, {}, idOf(origins.scopes[at.scope]), at.site == kNone ? 0 : sites[at.site]};
            (record.set == DebugSet::OpenCl ? record.marks.plain : record.marks.debug) = line;
        } else if (fix.action == RecordRepair::Action::Remove || hasUndefinedIndex(editor, record)) {
            removed.insert(record.result);
        } else {
            if (fix.action == RecordRepair::Action::FollowValue) {
                auto place = std::next(instruction(fix.value));
                while (place->isRecord() && place->origin == nullptr) // Those that follow it keep their order.
                    ++place;
                editor.insert(ModuleEditor::Code, place, copyOf(editor, record));
            }
            if (fix.action == RecordRepair::Action::EmptyVariable)
                widenToVariable(editor, record);
            emptyRecord(editor, record);
        }
    }
    for (const CloneRepair& clone : repairs.clones) {
        const Function& function = snapshot.functions[clone.function];
        giveOwnDescription(editor, instruction(function.begin), idOf(origins.scopes[clone.scope]),
                           clone.hasOwn ? idOf(origins.scopes[function.description]) : 0);
    }
    editor.removeIf([&](const Entry& entry) { return removed.contains(entry.result); });
    settleRecords(editor);
}

void replaceUndefinedPointers(ModuleEditor& editor, const Module& module, Edits& edits) {
    Index replaced = 0;
    for (Entry& entry : editor[ModuleEditor::Code]) {
        const Id value = entry.debug == DebugOp::Value ? entry.operand(DebugRecord::Value) : 0;
        if (module.definition(value, spv::Op::OpUndef) == nullptr || module.pointeeOf(value) == 0)
            continue;
        emptyRecord(editor, entry);
        ++replaced;
    }
    if (replaced > 0)
        edits.push_back(
            {Edit::Kind::Changed,
             concat(counted(replaced, "record"), " said \"optimised out\" with an undefined pointer, on which "
                                                 "RenderDoc 1.24 crashes; an undefined value is now used instead")});
}

void repairDescriptions(ModuleEditor& editor, const Snapshot& snapshot, const Origins& origins, Edits& edits) {
    for (Index variable = 0; variable < count(snapshot.variables); ++variable) {
        Entry& entry = *editor.definition(idOf(origins.variables[variable]));
        if (entry.set != DebugSet::NonSemantic)
            continue;
        if (snapshot.variables[variable].type == kNone && !snapshot.variables[variable].typeOmitted) {
            entry.setOperand(DebugLocalVariable::Type, editor.opaqueType("(unknown)"));
            edits.push_back(
                editOfVariable(snapshot, variable, Edit::Kind::Changed, "its type was no type, and is now opaque"));
        }
        if (entry.debug == DebugOp::GlobalVariable &&
            editor.definition(entry.operand(DebugGlobalVariable::Variable)) == nullptr) {
            entry.setOperand(DebugGlobalVariable::Variable, editor.sharedDebug(DebugOp::InfoNone, {}));
            edits.push_back(editOfVariable(snapshot, variable, Edit::Kind::Changed,
                                           "its storage does not exist, so it is now optimised out"));
        }
    }
}

} // namespace passlens::spirv
