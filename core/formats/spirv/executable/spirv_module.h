// A SPIR-V module on its way to an `Executable`: its instructions, and what each id has become.
#pragma once

#include "core/exec/image_operations.h"
#include "core/formats/spirv/executable/newer_enumerants.h"
#include "core/formats/spirv/module.h"

#include <set>

namespace passlens::stepper {

using spirv::Id;
using spv::Op;

struct SpirvInstruction {
    Op code = Op::OpNop;
    Id type = 0;
    Id result = 0;
    std::span<const std::uint32_t> operands; ///< What follows the type and the result.
    Index position = kNone;                  ///< In the snapshot, if it is there.
    std::string_view name;                   ///< Of its opcode, if it is in the snapshot.
    const spirv::Op* parsed = nullptr;

    /// Throws `Unsupported` past the end.
    std::uint32_t operator[](std::size_t at) const;
    [[nodiscard]] std::string text(std::size_t at) const;
};

class SpirvModule {
public:
    /// Reads the module, and sets up its constants and globals. Its entry point is the one of that name, or else the
    /// first. Throws `Unsupported`.
    SpirvModule(const Snapshot& snapshot, std::string_view entryName, Builder& target);

    Builder& builder;

    [[nodiscard]] const std::vector<SpirvInstruction>& instructions() const { return instructions_; }
    [[nodiscard]] Id entryFunction() const { return entryFunction_; }
    /// These throw `Unsupported` for an id that is undefined or beyond the interpreter.
    [[nodiscard]] const SpirvInstruction& definition(Id id) const;
    Index shapeOf(Id type);
    Operand value(Id id);
    Terms terms(Id id) { return builder.termsOf(value(id)); }
    Term scalar(Id id) { return terms(id).at(0); }
    Numeric numericOf(Id type) { return builder.shape(shapeOf(type)).numeric; }
    [[nodiscard]] std::uint64_t constantOf(Id id);
    /// Of a conversion: by its decoration, or else by the entry point's execution mode.
    spv::FPRoundingMode roundingOf(const SpirvInstruction& conversion);

    /// Gives the instruction's result these scalars.
    Operand define(const SpirvInstruction& instruction, std::span<const Term> terms);
    /// An address knows the layout that it leads into, which its type alone does not say.
    Operand defineAddress(const SpirvInstruction& instruction, const Term& address, Index pointee);
    Operand addVariable(const SpirvInstruction& variable);
    /// The address of a built-in input of this shape, which the module need not declare.
    Term addressOf(spv::BuiltIn builtIn, Index shape);
    /// The buffers of this layout in a descriptor heap, whose variable this is.
    Term buffersIn(Id heap, Index shape);
    /// The variable of this storage class that the function uses, itself or through its callees; 0 if there is none.
    [[nodiscard]] Id variableUsedBy(Id function, spv::StorageClass storage) const;
    [[nodiscard]] bool isCooperativeMatrix(Index shape) const { return cooperativeMatrices_.contains(shape); }
    [[nodiscard]] std::optional<std::uint32_t> decoration(Id id, spv::Decoration kind,
                                                          std::uint32_t member = kWhole) const;

    /// The name of the set of an extended instruction; empty for any other.
    [[nodiscard]] std::string_view setOf(const SpirvInstruction& instruction) const;
    [[nodiscard]] bool isDebug(const SpirvInstruction& instruction) const {
        return contains(setOf(instruction), "DebugInfo.");
    }

private:
    static constexpr std::uint32_t kWhole = UINT32_MAX;

    struct MatrixLayout {
        std::uint32_t stride = 0;
        bool isRowMajor = false;
        auto operator<=>(const MatrixLayout&) const = default;
    };

    void listInstructions(const Snapshot& snapshot);
    void chooseEntryPoint(std::string_view name);
    void declare(const SpirvInstruction& instruction);
    void applyDecorationGroup(const SpirvInstruction& application);
    void requireDefaultLength(Id length);
    void setWorkgroupSize();
    [[nodiscard]] std::string nameOfSpecialisation(Id constant, std::uint32_t number) const;
    void declareConstant(const SpirvInstruction& constant);
    void declareGlobalStorage(const SpirvInstruction& description);
    Index shapeOf(Id type, MatrixLayout layout, int depth);
    Index buildShape(const SpirvInstruction& type, MatrixLayout layout, int depth);
    Index buildStruct(const SpirvInstruction& type, int depth);
    Index shapeOfResource(Id type);
    Index shapeOfPointer(const SpirvInstruction& type, int depth);
    [[nodiscard]] Object::Kind kindOf(const SpirvInstruction& variable, spv::StorageClass storage) const;
    [[nodiscard]] std::string slotOf(Id variable, spv::StorageClass storage) const;
    Object objectFor(const SpirvInstruction& variable);
    void listRayShaders();
    [[nodiscard]] std::string nameOf(Id id, std::uint32_t member = kWhole) const;

    const spirv::Module parsed_;
    bool isHlsl_;
    std::vector<SpirvInstruction> instructions_;
    std::vector<Index> definitions_;
    std::vector<Operand> values_;
    Id entryFunction_ = 0;
    std::vector<const SpirvInstruction*> executionModes_; // Of the entry point.
    std::map<Id, std::string> sets_;
    std::map<Id, std::string> reasons_;
    std::map<std::pair<Id, std::uint32_t>, const SpirvInstruction*> names_;
    std::map<std::tuple<Id, std::uint32_t, spv::Decoration>, std::uint32_t> decorations_;
    std::map<std::pair<Id, MatrixLayout>, Index> shapes_;
    std::set<Index> cooperativeMatrices_;
    std::map<spv::BuiltIn, Term> builtIns_;
    std::map<std::pair<Id, Index>, Term> heapBuffers_;
};

// Each gives the scalars of the result, or nothing if the instruction is not of its kind.
std::optional<Terms> lowerArithmetic(SpirvModule& module, const SpirvInstruction& instruction);
std::optional<Terms> lowerComposite(SpirvModule& module, const SpirvInstruction& instruction);
std::optional<Terms> lowerImage(SpirvModule& module, const SpirvInstruction& instruction);
/// Atomics, barriers, derivatives and wave operations.
std::optional<Terms> lowerCooperation(SpirvModule& module, const SpirvInstruction& instruction);
std::optional<Terms> lowerCooperativeMatrix(SpirvModule& module, const SpirvInstruction& instruction);
/// `function` has the instruction.
std::optional<Terms> lowerRay(SpirvModule& module, const SpirvInstruction& instruction, Id function);
/// Loads, stores and pointers. It gives the result itself, since an address knows more than its scalar.
std::optional<Operand> lowerMemory(SpirvModule& module, const SpirvInstruction& instruction);
Terms lowerGlsl(SpirvModule& module, const SpirvInstruction& instruction);

/// What a load or a store through this pointer takes.
Term addressForAccess(SpirvModule& module, Id pointer);
/// For an operand of any image type, or a pointer to one.
ImageAccess accessTo(SpirvModule& module, Id image, Id coordinate, bool isProjective = false);

/// For the operands from `first` on.
Terms forEachComponent(SpirvModule& module, const SpirvInstruction& instruction, std::size_t first,
                       const std::function<Term(const Terms&)>& each);

} // namespace passlens::stepper
