// A SPIR-V module that is being changed.
//
// Line and scope markers are resolved onto the instructions that they cover, so those can be moved, added and removed
// freely. Writing puts markers where the format allows them, and debug instructions in an order that is valid.
#pragma once

#include "core/formats/spirv/debug_enums.h"
#include "core/formats/spirv/module.h"

#include <array>
#include <functional>
#include <list>
#include <map>
#include <set>
#include <unordered_map>

namespace passlens::spirv {

struct LineMark {
    Id file = 0; ///< A DebugSource or, for OpLine, an OpString. 0 for no line.
    std::uint32_t line = 0;
    std::uint32_t endLine = 0;
    std::uint32_t column = 0;
    std::uint32_t endColumn = 0;
    bool operator==(const LineMark&) const = default;
};

struct Marks {
    LineMark plain; ///< OpLine
    LineMark debug; ///< DebugLine
    Id scope = 0;
    Id site = 0;
};

struct Entry {
    Words words;
    std::vector<std::uint16_t> idWords; ///< The positions in `words` of the ids that it uses, its type included.
    Id result = 0;
    DebugSet set = DebugSet::None;
    DebugOp debug = DebugOp::NotDebug;
    Marks marks;
    const Op* origin = nullptr;

    [[nodiscard]] spv::Op code() const { return static_cast<spv::Op>(words.front() & spv::OpCodeMask); }
    [[nodiscard]] bool isDebug() const { return set != DebugSet::None; }
    [[nodiscard]] bool isRecord() const { return debug == DebugOp::Declare || debug == DebugOp::Value; }
    [[nodiscard]] bool isMerge() const { return code() == spv::Op::OpSelectionMerge || code() == spv::Op::OpLoopMerge; }
    [[nodiscard]] std::uint32_t word(std::size_t position) const {
        return position < words.size() ? words[position] : 0;
    }
    [[nodiscard]] std::uint32_t operand(std::size_t position) const { return word(kFirstExtendedOperand + position); }
    [[nodiscard]] Words operands() const { return {words.begin() + kFirstExtendedOperand, words.end()}; }
    /// To so many words.
    void truncate(std::size_t size) {
        words.resize(std::min(size, words.size()));
        words.front() = (words.front() & spv::OpCodeMask) | (words.size() << spv::WordCountShift);
        std::erase_if(idWords, [size](std::uint16_t at) { return at >= size; });
    }
    void setOperand(std::size_t position, Id id) { words.at(kFirstExtendedOperand + position) = id; }
    [[nodiscard]] std::string_view string(std::size_t position) const { return stringAt(words, position); }
};

using Entries = std::list<Entry>;

/// `ids` follow the result, then `literals`, then `text`.
Entry makeEntry(spv::Op code, Id type, Id result, const Words& ids, const Words& literals = {},
                std::optional<std::string_view> text = {});

class ModuleEditor {
public:
    enum Section : std::uint8_t {
        Capabilities,
        Extensions,
        Imports,
        Modes,
        Sources,
        Names,
        Processes,
        Annotations,
        Globals,
        Code,
        SectionCount
    };

    /// `module` must outlive this.
    explicit ModuleEditor(const Module& module);

    Entries& operator[](Section section) { return sections_.at(section); }
    Entry& add(Section section, Entry entry) { return *insert(section, sections_.at(section).end(), std::move(entry)); }
    Entries::iterator insert(Section section, Entries::iterator before, Entry entry);
    /// Names and decorations of what is removed go with it.
    void removeIf(const std::function<bool(const Entry&)>& matches);
    /// Null if nothing defines `id`.
    [[nodiscard]] Entry* definition(Id id) const { return definitions_.contains(id) ? definitions_.at(id) : nullptr; }
    [[nodiscard]] Entry* definition(Id id, DebugOp debug) const;

    Id newId() { return bound_++; }
    [[nodiscard]] std::uint32_t version() const { return header_[1]; }
    [[nodiscard]] bool has(spv::Capability capability) const;
    void setName(Id id, std::string_view name);

    /// These give what the module has already, if it has it.
    Id declare(spv::Op code, Id type, const Words& ids, const Words& literals = {});
    Id string(std::string_view text);
    /// Unsigned and of 32 bits, as the debug set wants its numbers.
    template <typename Number>
    Id number(Number value) {
        return declare(spv::Op::OpConstant, unsignedType(), {}, {static_cast<std::uint32_t>(value)});
    }
    Id unsignedType() { return declare(spv::Op::OpTypeInt, 0, {}, {32, 0}); }
    Id voidType() { return declare(spv::Op::OpTypeVoid, 0, {}); }
    /// What a record names to say that there is no value.
    Id nothing() { return declare(spv::Op::OpUndef, unsignedType(), {}); }
    /// For a NonSemantic instruction whose identity does not matter.
    Id sharedDebug(DebugOp op, const Words& operands);
    /// A type that says only that there is one. Validators of every age accept it.
    Id opaqueType(std::string_view name, std::uint32_t bits = 0);

    /// A NonSemantic instruction. Without a `result`, it gets a new one.
    Entry makeDebug(DebugOp op, const Words& operands, Id result = 0);
    Id addDebug(DebugOp op, const Words& operands, Id result = 0) {
        return add(Globals, makeDebug(op, operands, result)).result;
    }
    [[nodiscard]] std::string_view textOf(Id string) const;
    [[nodiscard]] std::uint32_t valueOf(Id constant) const;

    /// Strings, types and constants that have lost their last user are left out. In draft_writer.cpp.
    Words write() &&;

private:
    Id debugImport();
    void writeMarkers();
    void orderDescriptions();
    void removeOrphans();
    void settleExtensions();
    [[nodiscard]] std::set<Id> usedIds() const;

    Words header_;
    Id bound_ = 0;
    std::array<Entries, SectionCount> sections_;
    std::unordered_map<Id, Entry*> definitions_;
    std::map<Words, Id> shared_;
    std::set<Id> idleFromTheStart_;
    Id nonSemanticImport_ = 0;
    Id openClImport_ = 0;
};

} // namespace passlens::spirv
