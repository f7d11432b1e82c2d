// A SPIR-V binary split into instructions, with their text and a table of definitions.
#pragma once

#include "core/model/snapshot.h"

#include <spirv/unified1/spirv.hpp11>

#include <optional>

namespace passlens::spirv {

using Words = std::vector<std::uint32_t>;
using Id = std::uint32_t;

enum class DebugSet : std::uint8_t { None, NonSemantic, OpenCl };

/// The instruction numbers that both debug sets share, and those of NonSemantic.Shader.DebugInfo alone from 101.
enum class DebugOp : std::uint16_t {
    InfoNone = 0,
    CompilationUnit = 1,
    TypeBasic = 2,
    TypePointer = 3,
    TypeQualifier = 4,
    TypeArray = 5,
    TypeVector = 6,
    Typedef = 7,
    TypeFunction = 8,
    TypeEnum = 9,
    TypeComposite = 10,
    TypeMember = 11,
    TypeInheritance = 12,
    TypePtrToMember = 13,
    TypeTemplate = 14,
    TypeTemplateParameter = 15,
    TypeTemplateTemplateParameter = 16,
    TypeTemplateParameterPack = 17,
    GlobalVariable = 18,
    FunctionDeclaration = 19,
    Function = 20,
    LexicalBlock = 21,
    LexicalBlockDiscriminator = 22,
    Scope = 23,
    NoScope = 24,
    InlinedAt = 25,
    LocalVariable = 26,
    Declare = 28,
    Value = 29,
    Operation = 30,
    Expression = 31,
    Source = 35,
    FunctionDefinition = 101,
    SourceContinued = 102,
    Line = 103,
    NoLine = 104,
    BuildIdentifier = 105,
    StoragePath = 106,
    EntryPoint = 107,
    TypeMatrix = 108,
    TypeVectorId = 109,
    TypeCooperativeMatrix = 110,
    NotDebug = 0xffff,
};

inline constexpr std::size_t kHeaderWords = 5;
/// The word at which an extended instruction's own operands start.
inline constexpr std::size_t kFirstExtendedOperand = 5;

/// The text that starts at this word; empty past the end.
std::string_view stringAt(std::span<const std::uint32_t> words, std::size_t position);

struct Op {
    spv::Op code = spv::Op::OpNop;
    DebugSet set = DebugSet::None;
    DebugOp debug = DebugOp::NotDebug;
    Id type = 0;
    Id result = 0;
    std::span<const std::uint32_t> words;
    std::span<const std::uint16_t> idWords; ///< The positions in `words` of the ids that it uses, its type apart.
    TextSpan text;

    /// 0 past the end, so that a short instruction reads as having no such operand.
    [[nodiscard]] std::uint32_t word(std::size_t position) const {
        return position < words.size() ? words[position] : 0;
    }
    [[nodiscard]] std::uint32_t operand(std::size_t position) const { return word(kFirstExtendedOperand + position); }
    [[nodiscard]] std::size_t operandCount() const { return words.size() - kFirstExtendedOperand; }
    [[nodiscard]] std::string_view string(std::size_t position) const { return stringAt(words, position); }
    [[nodiscard]] bool isDebug() const { return set != DebugSet::None; }
    [[nodiscard]] bool isConstant() const;
    [[nodiscard]] bool isType() const;
};

class Module {
public:
    static constexpr Id kHighestId = 1U << 24U;

    /// `text` is used as the listing if it has one instruction to a line; otherwise the words are disassembled.
    explicit Module(Words words, std::string text = {});
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    [[nodiscard]] const Words& words() const { return words_; }
    [[nodiscard]] const std::string& listing() const { return listing_; }
    [[nodiscard]] const std::vector<Op>& ops() const { return ops_; }
    [[nodiscard]] std::span<const Op> globals() const { return std::span(ops_).first(globalCount_); }
    [[nodiscard]] Id idBound() const { return static_cast<Id>(definitions_.size()); }
    [[nodiscard]] Index indexOf(const Op& op) const { return static_cast<Index>(&op - ops_.data()); }
    [[nodiscard]] std::string_view textOf(const Op& op) const {
        return std::string_view(listing_).substr(op.text.offset, op.text.size);
    }

    /// Null if nothing defines `id`.
    [[nodiscard]] const Op* definition(Id id) const;
    [[nodiscard]] const Op* definition(Id id, spv::Op code) const;
    [[nodiscard]] const Op* definition(Id id, DebugOp debug) const;
    /// The listing's name for `id`, such as "%57".
    [[nodiscard]] std::string nameOf(Id id) const;
    /// The text of an OpString; empty for anything else.
    [[nodiscard]] std::string_view string(Id id) const;
    [[nodiscard]] std::optional<std::int64_t> integer(Id id) const;
    /// A debug instruction's number operand, which is a literal in one set and a constant in the other.
    [[nodiscard]] std::uint32_t number(const Op& op, std::size_t operand) const;
    /// The type that a pointer-typed value points to, or 0.
    [[nodiscard]] Id pointeeOf(Id value) const;
    /// Whether its debug info follows LLVM's conventions. See `kFromLlvmNote`.
    [[nodiscard]] bool isFromLlvm() const { return fromLlvm_; }
    /// Why the module looks cut short, or empty.
    [[nodiscard]] std::string incompleteness() const;

private:
    void parse();
    bool attachText();

    Words words_;
    std::string listing_;
    std::vector<Op> ops_;
    std::vector<std::uint16_t> idWords_;
    std::vector<Index> definitions_;
    std::size_t globalCount_ = 0;
    bool fromLlvm_ = false;
};

} // namespace passlens::spirv
