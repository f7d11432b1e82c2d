// The parameters of an entry point in DXC's high-level IR, as the signature elements that dxilgen makes of them.
//
// A parameter may be a struct with a semantic on each member, and DXC's scalar replacement later gives each of those a
// parameter of its own. Both forms are told from the front end's annotations. A pointer gets a variable, which a
// debugger can read whole: it is filled when the function is entered, and written out when it returns.
#pragma once

#include "core/formats/llvm/executable/dxil_shader.h"
#include "core/formats/llvm/module.h"

#include <list>

namespace llvm {
class ReturnInst;
} // namespace llvm

namespace passlens::stepper {

/// Calls `visit` for each scalar of a type, with the indexes that lead to it added to `path`.
void forEachPath(Builder& builder, const llvm::Type& type, Terms path,
                 const std::function<void(const Terms& path, Numeric scalar)>& visit);

class EntryParameters {
public:
    /// Does nothing unless the shader is high-level IR.
    EntryParameters(DxilShader& shader, const llvm::Module& module, const ir::Module& described);

    void enter(const llvm::Argument& argument);
    void leave(const llvm::ReturnInst& exit);

    /// Sets the outputs of a geometry shader to a vertex, which is given whole or as its flattened members.
    void writeVertex(const llvm::Value* stream, const Terms& terms, bool isWhole);

    /// Whether it is an output of a mesh shader. Every invocation writes a part of those, so they get no variable.
    [[nodiscard]] bool isWrittenInPlace(const llvm::Value* pointer) const;
    /// The scalar of such an output that `path` selects in `type`.
    StoredScalar scalarOf(const llvm::Value* pointer, const llvm::Type& type, const Terms& path);

private:
    /// With DXC's numbers.
    enum class Qualifier : std::uint8_t {
        In,
        Out,
        Inout,
        InputPatch,
        OutputPatch,
        OutStream0,
        OutStream1,
        OutStream2,
        OutStream3,
        InputPrimitive,
        OutIndices,
        OutVertices,
        OutPrimitives,
        InPayload,
    };

    /// A signature element, or a struct of them. Arrays do not count, since they only add rows.
    struct Node {
        std::vector<Node> members;
        bool isArrayOfTargets = false; ///< That one kind of array has an element for each of its own.
        SignatureElement element;
        std::optional<MatrixType> columnMajor;
        llvm::Type* flattened = nullptr; ///< What it is once it has a parameter of its own.
    };

    struct Semantic {
        std::string name;
        std::uint64_t index = 0; ///< Of the next row.
    };

    struct Parameter {
        Qualifier qualifier = Qualifier::In;
        llvm::Type* type = nullptr;  ///< For a pointer, what it points to.
        const Node* node = nullptr;  ///< Null for what is in no signature.
        bool isControlPoint = false; ///< An output of a hull shader's entry point.

        [[nodiscard]] bool isStream() const {
            return qualifier >= Qualifier::OutStream0 && qualifier <= Qualifier::OutStream3;
        }
    };

    void bind(const llvm::Function& function, const llvm::Function& original, const ir::Module& described);
    [[nodiscard]] std::uint32_t verticesOf(Qualifier qualifier) const;
    Parameter parameterOf(llvm::Type* type, const llvm::MDNode* annotation);
    Node nodeOf(llvm::Type& type, const FieldAnnotation& field, std::vector<std::uint64_t> lengths, Semantic* inherited,
                std::uint32_t vertices);
    static void flatten(const Parameter& whole, const Node& node, std::vector<Parameter>& parts);
    StoredScalar scalarOf(const Parameter& parameter, const llvm::Type& type, const Terms& path, bool isOutput);
    Terms read(const Parameter& parameter);
    void write(const Parameter& parameter, const Terms& terms);

    DxilShader& shader_;
    std::list<Node> nodes_;
    std::map<Qualifier, Parameter> streams_;                       // Their vertices.
    std::unordered_map<const llvm::Value*, Parameter> parameters_; // A function stands for its result.
};

} // namespace passlens::stepper
