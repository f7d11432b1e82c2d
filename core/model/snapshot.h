// One module at one stage, in terms that belong to no format.
//
// Readers guarantee that every index is in range or kNone, and that scopes, inline sites and types held by value
// have no cycles. What they had to leave out to keep that promise is in `defects`.
#pragma once

#include "core/model/module.h"

#include <span>

namespace passlens {

/// Scopes, inline sites and types are followed this deep.
inline constexpr int kDeepestNesting = 1000;

struct Scope {
    enum class Kind : std::uint8_t { Unit, Container, Function, Block };
    Kind kind = Kind::Unit;
    std::string name;      ///< As the user wrote it.
    std::string signature; ///< Tells overloads and template instances apart.
    Index parent = kNone;
    Position declared;
    bool generated = false; ///< Made by the compiler, as an entry wrapper is.
};

/// One inlined call. Two calls on one line are two equal-looking sites.
struct InlineSite {
    Position call;
    Index scope = kNone;  ///< The caller's.
    Index parent = kNone; ///< Where the caller was inlined in its turn.
};

struct Variable {
    enum class Kind : std::uint8_t { Local, Parameter, Global, GlobalMadeLocal };
    Kind kind = Kind::Local;
    std::string name;
    Index type = kNone;
    Index scope = kNone;
    Position declared;
    bool generated = false;
    bool typeOmitted = false;       ///< The producer said that it has no type to give.
    bool livesInItsRecords = false; ///< Nothing else lists it, so it goes when they do.
    std::string storage;            ///< Where a global lives; empty once it is optimised out.
    Index codeType = kNone;         ///< Of that storage, in `Snapshot::codeTypes`.

    [[nodiscard]] bool isLocal() const { return kind == Kind::Local || kind == Kind::Parameter; }
};

struct Location {
    Position at;
    std::uint32_t endLine = 0;
    std::uint32_t endColumn = 0;
    Index scope = kNone;
    Index site = kNone;
    bool lineStated = false; ///< True for an explicit line 0 too.
};

/// A stretch of `Module::listing`.
struct TextSpan {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
};

/// An operand is the index of an instruction in the same function, or one of these.
inline constexpr Index kModuleValue = kNone; ///< A constant, a global or a function.
inline constexpr Index kUndefinedValue = -2;

struct Instruction {
    enum class Role : std::uint8_t {
        Header, ///< Opens or closes a function.
        Parameter,
        Label,
        Storage, ///< Reserves local memory.
        Phi,
        Merge,
        Jump,     ///< An unconditional branch, or the end of unreachable code.
        Plumbing, ///< The compiler's own, such as a lifetime marker. No location is expected of it.
        Code,
        Call,
        Record,
        FunctionLink, ///< Ties the function to its description.
    };
    Role role = Role::Code;
    Index opcode = kNone; ///< In `Snapshot::opcodes`.
    Index function = kNone;
    Index block = kNone;
    Index detail = kNone; ///< The callee of a call, the record of a record, the scope of a function link.
    Location location;
    TextSpan text;
    TextSpan boilerplate;  ///< The part of `text` that a narrow listing can do without, such as the result type.
    Index decoded = kNone; ///< In `Snapshot::decodedTexts`: what to show in place of `text`.
    Index firstOperand = 0;
    Index operandCount = 0;
    Hash operation = 0; ///< What it does and the type that it gives.
    Hash form = 0;      ///< That, its literals and the module values that it uses.

    /// Whether it does something that the source asked for, as a mere jump does not.
    [[nodiscard]] bool isExecutable() const { return role == Role::Code || role == Role::Call; }
    [[nodiscard]] bool isDebugOnly() const { return role == Role::Record || role == Role::FunctionLink; }
};

/// Instructions `begin` to `end`, the end excluded.
struct Block {
    Index begin = 0;
    Index end = 0;
    std::vector<Index> successors;
};

struct Function {
    std::string name;
    std::string entryName; ///< Empty unless it can be called from outside the module.
    Hash signature = 0;
    Index description = kNone; ///< Its scope.
    Index begin = 0;
    Index end = 0;
    Index firstBlock = 0;
    Index endBlock = 0;
};

/// An expression that takes some bits of a value, or that adds an integer to it or to its negation.
struct Derivation {
    std::uint32_t offsetBits = 0;
    std::uint32_t sizeBits = 0; ///< 0 for all of the value.
    bool negates = false;
    std::int64_t addend = 0;
    bool operator==(const Derivation&) const = default;
};

/// From here on, a piece of a variable is found in this place.
struct Record {
    enum class Binding : std::uint8_t { Nothing, Value, Constant, Memory };
    Index instruction = kNone;
    Index variable = kNone;
    Piece piece;
    Binding binding = Binding::Nothing;
    Index value = kModuleValue;    ///< The value, or the address for `Memory`.
    std::string valueText;         ///< "%57", "0.5"
    std::string expression;        ///< What is applied to the value, beyond a plain load or a piece.
    std::int64_t valueScalars = 0; ///< Of the value or of the memory; 0 when that says nothing about the piece.
    std::int64_t valueScalarBits = 0;
    std::int64_t valueMembers = 0; ///< If it is a struct.
    /// It speaks for the variable's whole life wherever it stands. Emptied, it does not end what other records say.
    bool isWholeLifetime = false;
    bool mayBePadding = false; ///< The format splits storage by bytes, and describes the gaps like the rest.
    Index codeType = kNone; ///< Of the value or of the memory, in `Snapshot::codeTypes`, if that is the piece as it is.
    std::optional<Derivation> derivation; ///< What `expression` comes to, if it is of that form.
};

/// An instruction that writes, or may write, local memory.
struct MemoryWrite {
    Index instruction = kNone;
    Index base = kNone;
    ScalarRange range; ///< Within the base; empty when it could be anywhere in it.
    Index value = kUndefinedValue;
};

/// Something wrong that only the format's reader or validator can see.
struct Defect {
    enum class Kind : std::uint8_t {
        Invalid,
        PositionRejected, ///< The validator holds a line or a column to lie beyond the embedded text.
        NeedsLaxerRules,  ///< Valid only before legalisation, or with laxer block layouts. That is no finding.
        BadOperand,
        DebugOnlyCapability,
        Malformed, ///< A description that its format does not allow.
    };
    Kind kind = Kind::Invalid;
    std::string message; ///< Free of ids, so that it reads the same at every stage.
    std::string detail;  ///< In the tool's own words.
    TextSpan text;       ///< The instruction at fault, which may stand outside any function.
    Index instruction = kNone;
    Index variable = kNone;
    bool expected = false;    ///< A state that the rest of the compiler is known to mend.
    bool hidesOthers = false; ///< The validator stopped here.

    [[nodiscard]] bool isValidators() const { return kind < Kind::BadOperand; }
};

enum class DebugLevel : std::uint8_t { None, Lines, Full };

/// What a module says about how it was made.
struct Provenance {
    std::string producer;
    std::string language;  ///< "HLSL", "GLSL" or empty.
    std::string arguments; ///< In DXC's spelling, whichever compiler it was.
    Index mainFile = kNone;
    std::string target; ///< "spirv" or "dxil"
    std::vector<std::string> defines;
    bool hasAllDefines = false; ///< The compiler was given no others.
};

struct Snapshot {
    Module module;
    bool isHighLevel = false;   ///< DXC's IR, before it has become DXIL.
    bool isNonSemantic = false; ///< Its debug info is in a NonSemantic.Shader.DebugInfo set.
    std::string format;         ///< For people to read, such as "SPIR-V 1.3, NonSemantic.Shader.DebugInfo.100".
    DebugLevel debugLevel = DebugLevel::None;
    bool recordsMayPrecedePhis = false;
    Tool validator; ///< If one ran.
    std::string notValidatedBecause = "the validator could not be run";
    std::string debugFlags;                        ///< How to get full debug info from its compiler.
    std::string memberDescription = "description"; ///< What the format calls that of a member.
    Provenance provenance;
    /// Facts that describe the whole module, such as "the build identifier".
    std::vector<std::string> descriptions;

    std::vector<SourceFile> files;
    Types types;
    Types codeTypes; ///< The code's own, with whatever names it gives their members.
    std::vector<Scope> scopes;
    std::vector<InlineSite> sites;
    std::vector<Variable> variables;

    std::vector<Function> functions;
    std::vector<Block> blocks;
    std::vector<Instruction> instructions; ///< Of all functions in module order, without line and scope markers.
    std::vector<Index> operands;
    std::vector<std::string> opcodes;
    std::vector<std::string> decodedTexts;
    std::vector<Record> records;
    std::vector<MemoryWrite> writes;
    std::vector<Defect> defects;

    Hash declarations = 0; ///< Of everything outside functions, in any order.

    [[nodiscard]] bool isSpirv() const { return module.format == ModuleFormat::Spirv; }
    [[nodiscard]] std::string_view text(TextSpan span) const {
        return std::string_view(module.listing).substr(span.offset, span.size);
    }
    [[nodiscard]] std::span<const Index> operandsOf(Index instruction) const {
        return std::span(operands).subspan(instructions[instruction].firstOperand,
                                           instructions[instruction].operandCount);
    }
    [[nodiscard]] std::string pathOf(Index file) const { return file == kNone ? std::string() : files[file].path; }
    /// The function that `scope` is or lies in, or kNone.
    [[nodiscard]] Index functionScopeOf(Index scope) const;
    [[nodiscard]] std::string functionNameOf(Index scope) const;
    /// Whether `scope` lies in a function that the compiler made.
    [[nodiscard]] bool isGenerated(Index scope) const;
    [[nodiscard]] bool isWithin(Index scope, Index ancestor) const;
    /// Whether a debugger that gives the instruction this location can stop at it.
    [[nodiscard]] bool canStopAt(const Instruction& instruction, const Location& location) const {
        return (instruction.isExecutable() || instruction.role == Instruction::Role::Jump) && location.at.line != 0 &&
               !isGenerated(location.scope);
    }
};

/// For readers: ties each defect to the instruction at fault or, for a marker, to the first one that it applies to.
void placeDefects(Snapshot& snapshot);

struct StackFrame {
    Index scope = kNone; ///< kNone where a line comes with no scope.
    Position at;
};

/// From the innermost frame out. Empty where there is neither line nor scope.
std::vector<StackFrame> stackOf(const Snapshot& snapshot, const Location& location);
/// The variable's name with the piece that `record` describes, such as "surface.normal".
std::string pieceName(const Snapshot& snapshot, const Record& record);

} // namespace passlens
