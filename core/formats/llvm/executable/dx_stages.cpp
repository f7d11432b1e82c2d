// The operations of dx.op on a stage's inputs and outputs.
#include "core/exec/cooperation.h"
#include "core/formats/llvm/executable/dxil_shader.h"

namespace passlens::stepper {
namespace {

using enum Signatures::Kind;

/// The first three arguments are the element, the row and the column.
StoredScalar scalarIn(DxilShader& shader, const DxOperation& x, Signatures::Kind kind, Numeric type,
                      const Term& vertex) {
    return shader.signatures.scalarOf(shader.signatures.element(kind, x.literal(0), type), x[1], x[2], vertex);
}

std::optional<Term> load(DxilShader& shader, const DxOperation& x) {
    const Numeric type = x.results.empty() ? kUint : x.results.front();
    if (const std::optional<SignatureElement> element = systemValueReadBy(x.name)) {
        // A ray's matrices are kept by columns.
        const Term row = element->rows > 1 ? x[1] : Term{};
        return shader.signatures.scalarOf(*element, row, element->columns > 1 ? x[0] : Term{}).load(type);
    }
    if (x.name == "LoadInput" || x.name == "LoadOutputControlPoint")
        return scalarIn(shader, x, x.name == "LoadInput" ? Input : Output, type, x[3]).load(type);
    if (x.name == "LoadPatchConstant")
        return scalarIn(shader, x, PatchConstantOrPrimitive, type, {}).load(type);
    if (x.name != "AttributeAtVertex" && !x.name.starts_with("Eval"))
        return std::nullopt;
    // A pixel has one sample, at its centre.
    const Term input = scalarIn(shader, x, Input, type, {}).load(type);
    return x.name == "EvalSnapped" ? snapped(input, x[3], x[4]) : input;
}

bool store(DxilShader& shader, const DxOperation& x) {
    const bool isOfMesh = x.name == "StoreVertexOutput" || x.name == "StorePrimitiveOutput";
    if (!isOfMesh && x.name != "StoreOutput" && x.name != "StorePatchConstant")
        return false;
    Term vertex = isOfMesh ? x[4] : Term{};
    if (x.name == "StoreOutput" && shader.entry.kind == ShaderKind::Hull)
        vertex = shader.signatures.controlPoint();
    const Signatures::Kind kind = x.name.starts_with("StoreP") ? PatchConstantOrPrimitive : Output;
    scalarIn(shader, x, kind, x[3].type, vertex).store(x[3]);
    return true;
}

void storeCounts(Builder& builder, const DxOperation& x, std::initializer_list<const char*> names) {
    for (std::size_t at = 0; const char* name : names)
        builder.store(builder.outputNamed(name, kUint), x[at++]);
}

bool emit(DxilShader& shader, const DxOperation& x) {
    Builder& builder = shader.builder;
    if (x.name.ends_with("Stream")) {
        if (x.name.starts_with("Emit"))
            builder.emit({.code = Code::EmitVertex});
        if (contains(x.name, "Cut"))
            builder.emit({.code = Code::EndPrimitive});
    } else if (x.name == "SetMeshOutputCounts") {
        storeCounts(builder, x, {"vertexCount", "primitiveCount"});
    } else if (x.name == "EmitIndices") {
        const SignatureElement indices = shader.signatures.indices(x.has(3) ? 3 : 2);
        for (std::uint32_t corner = 0; corner < indices.columns; ++corner)
            shader.signatures.scalarOf(indices, {}, builder.constant(kUint, corner), x[0]).store(x[1 + corner]);
    } else if (x.name == "DispatchMesh" && x.pointee != nullptr) {
        groupBarrier(builder);
        storeCounts(builder, x, {"meshGroups.x", "meshGroups.y", "meshGroups.z"});
        const Index shape = shader.values.shapeOf(*x.pointee);
        builder.store(shader.payload(Object::Kind::Output, "payload", *x.pointee), builder.load(x[3], shape), shape);
    } else {
        return false;
    }
    return true;
}

} // namespace

Term snapped(const Term& input, const Term& across, const Term& down) {
    const auto inPixels = [](const Term& offset) {
        const Term unused = offset.like(offset.type.bits - 4); // Only the lowest four bits count.
        const Term sixteenths = ((offset.asSigned() << unused) >> unused).to(kFloat);
        return sixteenths / sixteenths.like(16);
    };
    return interpolatedAt(input, inPixels(across), inPixels(down));
}

std::optional<Terms> lowerDxStage(DxilShader& shader, const DxOperation& operation) {
    if (const std::optional<Term> input = load(shader, operation))
        return Terms{*input};
    if (store(shader, operation) || emit(shader, operation))
        return Terms{};
    if (operation.name == "GetMeshPayload")
        return Terms{operation.pointee == nullptr ? shader.builder.undefined(kAddress)
                                                  : shader.payload(Object::Kind::Input, "payload", *operation.pointee)};
    if (operation.name == "RenderTargetGetSampleCount")
        return Terms{shader.builder.constant(kUint, 1)};
    if (operation.name.ends_with("GetSamplePosition"))
        return Terms(2, shader.builder.constant(kFloat, 0));
    return std::nullopt;
}

} // namespace passlens::stepper
