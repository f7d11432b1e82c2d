// A SPIR-V binary split into instructions, with their text and a table of definitions.
#pragma once

#include "core/formats/spirv/debug_operands.h"
#include "core/model/snapshot.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.hpp11>

#include <optional>

namespace passlens::spirv {

using Words = std::vector<std::uint32_t>;
using Id = std::uint32_t;

enum class DebugSet : std::uint8_t { None, NonSemantic, OpenCl };

/// The instruction numbers that both debug sets share, and those of NonSemantic.Shader.DebugInfo alone from 101.
enum class DebugOp : std::uint16_t {
    InfoNone = NonSemanticShaderDebugInfo100DebugInfoNone,
    CompilationUnit = NonSemanticShaderDebugInfo100DebugCompilationUnit,
    TypeBasic = NonSemanticShaderDebugInfo100DebugTypeBasic,
    TypePointer = NonSemanticShaderDebugInfo100DebugTypePointer,
    TypeQualifier = NonSemanticShaderDebugInfo100DebugTypeQualifier,
    TypeArray = NonSemanticShaderDebugInfo100DebugTypeArray,
    TypeVector = NonSemanticShaderDebugInfo100DebugTypeVector,
    Typedef = NonSemanticShaderDebugInfo100DebugTypedef,
    TypeFunction = NonSemanticShaderDebugInfo100DebugTypeFunction,
    TypeEnum = NonSemanticShaderDebugInfo100DebugTypeEnum,
    TypeComposite = NonSemanticShaderDebugInfo100DebugTypeComposite,
    TypeMember = NonSemanticShaderDebugInfo100DebugTypeMember,
    TypeInheritance = NonSemanticShaderDebugInfo100DebugTypeInheritance,
    TypePtrToMember = NonSemanticShaderDebugInfo100DebugTypePtrToMember,
    TypeTemplate = NonSemanticShaderDebugInfo100DebugTypeTemplate,
    TypeTemplateParameter = NonSemanticShaderDebugInfo100DebugTypeTemplateParameter,
    TypeTemplateTemplateParameter = NonSemanticShaderDebugInfo100DebugTypeTemplateTemplateParameter,
    TypeTemplateParameterPack = NonSemanticShaderDebugInfo100DebugTypeTemplateParameterPack,
    GlobalVariable = NonSemanticShaderDebugInfo100DebugGlobalVariable,
    FunctionDeclaration = NonSemanticShaderDebugInfo100DebugFunctionDeclaration,
    Function = NonSemanticShaderDebugInfo100DebugFunction,
    LexicalBlock = NonSemanticShaderDebugInfo100DebugLexicalBlock,
    LexicalBlockDiscriminator = NonSemanticShaderDebugInfo100DebugLexicalBlockDiscriminator,
    Scope = NonSemanticShaderDebugInfo100DebugScope,
    NoScope = NonSemanticShaderDebugInfo100DebugNoScope,
    InlinedAt = NonSemanticShaderDebugInfo100DebugInlinedAt,
    LocalVariable = NonSemanticShaderDebugInfo100DebugLocalVariable,
    Declare = NonSemanticShaderDebugInfo100DebugDeclare,
    Value = NonSemanticShaderDebugInfo100DebugValue,
    Operation = NonSemanticShaderDebugInfo100DebugOperation,
    Expression = NonSemanticShaderDebugInfo100DebugExpression,
    Source = NonSemanticShaderDebugInfo100DebugSource,
    FunctionDefinition = NonSemanticShaderDebugInfo100DebugFunctionDefinition,
    SourceContinued = NonSemanticShaderDebugInfo100DebugSourceContinued,
    Line = NonSemanticShaderDebugInfo100DebugLine,
    NoLine = NonSemanticShaderDebugInfo100DebugNoLine,
    BuildIdentifier = NonSemanticShaderDebugInfo100DebugBuildIdentifier,
    StoragePath = NonSemanticShaderDebugInfo100DebugStoragePath,
    EntryPoint = NonSemanticShaderDebugInfo100DebugEntryPoint,
    TypeMatrix = NonSemanticShaderDebugInfo100DebugTypeMatrix,
    // Version 101 adds these two, and older headers lack them.
    TypeVectorId = 109,
    TypeCooperativeMatrix = 110,
    NotDebug = 0xffff,
};

/// Whether it only sets the line or the scope of what follows.
constexpr bool isMarker(DebugOp op) {
    return op == DebugOp::Line || op == DebugOp::NoLine || op == DebugOp::Scope || op == DebugOp::NoScope;
}

/// Older headers lack it.
inline constexpr auto kExtInstWithForwardRefs = static_cast<spv::Op>(4433);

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
    /// If it stands in a function: markers and descriptions are left out, and records and function links are not.
    [[nodiscard]] bool isInSnapshot() const {
        return isDebug() ? debug == DebugOp::Declare || debug == DebugOp::Value || debug == DebugOp::FunctionDefinition
                         : code != spv::Op::OpLine && code != spv::Op::OpNoLine;
    }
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
    /// The undefined id that stands wherever a debug instruction had the id 0, which no parser accepts. Usually 0.
    [[nodiscard]] Id idForZero() const { return idForZero_; }
    /// Why the module looks cut short, or empty.
    [[nodiscard]] std::string incompleteness() const;

private:
    void parse();
    void replaceZeroIds();
    bool attachText();

    Words words_;
    std::string listing_;
    std::vector<Op> ops_;
    std::vector<std::uint16_t> idWords_;
    std::vector<Index> definitions_;
    std::size_t globalCount_ = 0;
    Id idForZero_ = 0;
    bool fromLlvm_ = false;
};

} // namespace passlens::spirv
