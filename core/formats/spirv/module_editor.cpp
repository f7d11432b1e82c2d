#include "core/formats/spirv/module_editor.h"

#include "core/formats/spirv/tools.h"

#include <algorithm>
#include <cstring>

namespace passlens::spirv {
namespace {

ModuleEditor::Section sectionOf(spv::Op code) {
    using enum spv::Op;
    switch (code) {
    case OpCapability:
        return ModuleEditor::Capabilities;
    case OpExtension:
        return ModuleEditor::Extensions;
    case OpExtInstImport:
        return ModuleEditor::Imports;
    case OpMemoryModel:
    case OpSamplerImageAddressingModeNV:
    case OpEntryPoint:
    case OpExecutionMode:
    case OpExecutionModeId:
        return ModuleEditor::Modes;
    case OpString:
    case OpSource:
    case OpSourceContinued:
    case OpSourceExtension:
        return ModuleEditor::Sources;
    case OpName:
    case OpMemberName:
        return ModuleEditor::Names;
    case OpModuleProcessed:
        return ModuleEditor::Processes;
    case OpDecorate:
    case OpMemberDecorate:
    case OpDecorationGroup:
    case OpGroupDecorate:
    case OpGroupMemberDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorateString:
        return ModuleEditor::Annotations;
    default:
        return ModuleEditor::Globals;
    }
}

/// Returns whether `op` is a marker.
bool applyMarker(const Module& module, const Op& op, Marks& marks) {
    const auto defined = [&module](Id id) { return module.definition(id) == nullptr ? 0 : id; };
    if (op.code == spv::Op::OpLine || op.code == spv::Op::OpNoLine) {
        marks.plain = {defined(op.word(1)), op.word(2), op.word(2), op.word(3), op.word(3)};
    } else if (op.debug == DebugOp::Line || op.debug == DebugOp::NoLine) {
        marks.debug = {defined(op.operand(DebugLine::Source)), module.number(op, DebugLine::LineStart),
                       module.number(op, DebugLine::LineEnd), module.number(op, DebugLine::ColumnStart),
                       module.number(op, DebugLine::ColumnEnd)};
    } else if (op.debug == DebugOp::Scope || op.debug == DebugOp::NoScope) {
        // Without its site, an inlined scope would claim to be the outermost frame.
        marks.site = defined(op.operand(DebugScope::InlinedAt));
        marks.scope = marks.site == op.operand(DebugScope::InlinedAt) ? defined(op.operand(DebugScope::Scope)) : 0;
    } else {
        return false;
    }
    return true;
}

/// Equal for two instructions that differ only in their result.
Words keyOf(const Entry& entry) {
    Words key = entry.words;
    key[key[1] == entry.result ? 1 : 2] = 0;
    return key;
}

bool mayBeShared(const Op& op) {
    using enum spv::Op;
    constexpr std::array kCodes{OpString,   OpTypeVoid,     OpTypeBool,      OpTypeInt,           OpTypeFloat, OpUndef,
                                OpConstant, OpConstantTrue, OpConstantFalse, OpConstantComposite, OpTypeVector};
    return std::ranges::count(kCodes, op.code) > 0 || op.debug == DebugOp::Expression ||
           op.debug == DebugOp::Operation || op.debug == DebugOp::InfoNone;
}

} // namespace

Entry makeEntry(spv::Op code, Id type, Id result, const Words& ids, const Words& literals,
                std::optional<std::string_view> text) {
    Entry entry{{static_cast<std::uint32_t>(code)}, {}, result};
    const auto use = [&entry](Id id) {
        entry.idWords.push_back(entry.words.size());
        entry.words.push_back(id);
    };
    if (type != 0)
        use(type);
    if (result != 0)
        entry.words.push_back(result);
    std::ranges::for_each(ids, use);
    entry.words.insert(entry.words.end(), literals.begin(), literals.end());
    if (text)
        std::ranges::copy(wordsOfString(*text), std::back_inserter(entry.words));
    entry.words.front() |= entry.words.size() << spv::WordCountShift;
    return entry;
}

ModuleEditor::ModuleEditor(const Module& module)
    : header_(module.words().begin(), module.words().begin() + kHeaderWords), bound_(module.idBound()) {
    std::set<Id> used;
    Marks marks;
    bool inCode = false;
    bool beforeFirstBlock = false;
    for (const Op& op : module.ops()) {
        used.insert(op.type);
        for (const std::uint16_t at : op.idWords) {
            bound_ = std::max(bound_, op.words[at] + 1); // A new id must not give a dangling one a meaning.
            if (sectionOf(op.code) != Names)
                used.insert(op.words[at]);
        }
        if (op.isDebug())
            (op.set == DebugSet::OpenCl ? openClImport_ : nonSemanticImport_) = op.word(3);
        if (applyMarker(module, op, marks))
            continue;
        inCode = inCode || op.code == spv::Op::OpFunction;
        if (op.code == spv::Op::OpLabel && !std::exchange(beforeFirstBlock, false))
            marks = {};
        beforeFirstBlock = beforeFirstBlock || op.code == spv::Op::OpFunction;
        Entry entry{{op.words.begin(), op.words.end()},
                    {op.idWords.begin(), op.idWords.end()},
                    op.result,
                    op.set,
                    op.debug,
                    marks,
                    &op};
        if (op.type != 0)
            entry.idWords.push_back(1);
        if (!inCode && mayBeShared(op))
            shared_.emplace(keyOf(entry), op.result);
        add(inCode ? Code : sectionOf(op.code), std::move(entry));
        if (!inCode || op.code == spv::Op::OpFunctionEnd)
            marks = {};
    }
    for (const Op& op : module.globals())
        if (!used.contains(op.result))
            idleFromTheStart_.insert(op.result);
}

Entries::iterator ModuleEditor::insert(Section section, Entries::iterator before, Entry entry) {
    const auto added = sections_.at(section).insert(before, std::move(entry));
    if (added->result != 0)
        definitions_[added->result] = &*added;
    return added;
}

void ModuleEditor::removeIf(const std::function<bool(const Entry&)>& matches) {
    std::set<Id> removed;
    for (Entries& section : sections_)
        section.remove_if([&](const Entry& entry) {
            const bool goes = matches(entry);
            if (goes && entry.result != 0)
                removed.insert(entry.result);
            return goes;
        });
    for (const Id id : removed)
        definitions_.erase(id);
    std::erase_if(shared_, [&](const auto& known) { return removed.contains(known.second); });
    for (const Section section : {Names, Annotations})
        sections_.at(section).remove_if([&](const Entry& entry) { return removed.contains(entry.word(1)); });
}

Entry* ModuleEditor::definition(Id id, DebugOp debug) const {
    Entry* const entry = definition(id);
    return entry != nullptr && entry->debug == debug ? entry : nullptr;
}

bool ModuleEditor::has(spv::Capability capability) const {
    return std::ranges::any_of(sections_[Capabilities], [capability](const Entry& entry) {
        return entry.word(1) == static_cast<std::uint32_t>(capability);
    });
}

void ModuleEditor::setName(Id id, std::string_view name) {
    add(Names, makeEntry(spv::Op::OpName, 0, 0, {id}, {}, name));
}

Id ModuleEditor::declare(spv::Op code, Id type, const Words& ids, const Words& literals) {
    Entry entry = makeEntry(code, type, bound_, ids, literals);
    const auto [known, isNew] = shared_.try_emplace(keyOf(entry), bound_);
    if (isNew)
        bound_ = add(Globals, std::move(entry)).result + 1;
    return known->second;
}

Id ModuleEditor::string(std::string_view text) {
    Entry entry = makeEntry(spv::Op::OpString, 0, bound_, {}, {}, text.substr(0, text.find('\0')));
    const auto [known, isNew] = shared_.try_emplace(keyOf(entry), bound_);
    // At the front, since OpSource may name it.
    if (isNew)
        bound_ =
            insert(Sources, std::ranges::find(sections_[Sources], spv::Op::OpSource, &Entry::code), std::move(entry))
                ->result +
            1;
    return known->second;
}

Id ModuleEditor::debugImport() {
    if (definition(nonSemanticImport_) == nullptr)
        nonSemanticImport_ =
            add(Imports, makeEntry(spv::Op::OpExtInstImport, 0, newId(), {}, {}, "NonSemantic.Shader.DebugInfo.100"))
                .result;
    return nonSemanticImport_;
}

Entry ModuleEditor::makeDebug(DebugOp op, const Words& operands, Id result) {
    const Id type = voidType();
    Words ids{debugImport(), static_cast<std::uint32_t>(op)};
    ids.insert(ids.end(), operands.begin(), operands.end());
    Entry entry = makeEntry(spv::Op::OpExtInst, type, result == 0 ? newId() : result, ids);
    std::erase(entry.idWords, kFirstExtendedOperand - 1);
    entry.set = DebugSet::NonSemantic;
    entry.debug = op;
    return entry;
}

Id ModuleEditor::sharedDebug(DebugOp op, const Words& operands) {
    Entry entry = makeDebug(op, operands);
    const auto [known, isNew] = shared_.try_emplace(keyOf(entry), entry.result);
    if (isNew)
        add(Globals, std::move(entry));
    else
        --bound_;
    return known->second;
}

Id ModuleEditor::opaqueType(std::string_view name, std::uint32_t bits) {
    return sharedDebug(DebugOp::TypeBasic, {string(name), number(bits), number(Encoding::Unspecified), number(0)});
}

std::string_view ModuleEditor::textOf(Id string) const {
    const Entry* entry = definition(string);
    return entry == nullptr || entry->code() != spv::Op::OpString ? std::string_view{} : entry->string(2);
}

std::uint32_t ModuleEditor::valueOf(Id constant) const {
    const Entry* entry = definition(constant);
    return entry == nullptr || entry->code() != spv::Op::OpConstant ? 0 : entry->word(3);
}

} // namespace passlens::spirv
