#include "core/formats/llvm/executable/entry_parameters.h"

#include "core/exec/input_names.h"
#include "core/formats/dxil/tuples.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <charconv>

namespace passlens::stepper {
namespace {

constexpr std::uint64_t kMostRows = 128;

bool haveSameForm(const llvm::Function& one, const llvm::Function& other) {
    const auto isPointer = [](const llvm::Argument& each) { return each.getType()->isPointerTy(); };
    return one.getReturnType()->isVoidTy() == other.getReturnType()->isVoidTy() &&
           std::ranges::equal(one.args(), other.args(), {}, isPointer, isPointer);
}

} // namespace

void forEachPath(Builder& builder, const llvm::Type& type, Terms path,
                 const std::function<void(const Terms& path, Numeric scalar)>& visit) {
    if (!hasMembers(type) && !type.isArrayTy() && partCountOf(type) == 0) {
        visit(path, numericOf(type));
        return;
    }
    if (partCountOf(type) > Builder::kMostScalarsInValue)
        throw Unsupported("a value of this size");
    path.emplace_back();
    for (std::uint64_t at = 0; at < partCountOf(type); ++at) {
        path.back() = builder.constant(kUint, at);
        forEachPath(builder, partOf(type, at), path, visit);
    }
}

EntryParameters::EntryParameters(DxilShader& shader, const llvm::Module& module, const ir::Module& described)
    : shader_(shader) {
    for (const std::string& symbol : {shader.entry.symbol, shader.entry.patchConstantFunction}) {
        const llvm::Function* function = module.getFunction(symbol);
        const llvm::Function* original = described.get().getFunction(symbol);
        if (shader.values.isHighLevel && !shader.entry.tracesRays() && function != nullptr && original != nullptr)
            bind(*function, *original, described);
    }
}

void EntryParameters::bind(const llvm::Function& function, const llvm::Function& original,
                           const ir::Module& described) {
    const llvm::MDNode* annotations = shader_.annotations.parametersOf(original);
    std::vector<Parameter> own;
    if (!original.getReturnType()->isVoidTy())
        own.push_back(parameterOf(original.getReturnType(), dxil::nodeAt(annotations, 0)));
    for (const llvm::Argument& argument : original.args())
        own.push_back(parameterOf(argument.getType()->isPointerTy() ? described.pointeeOf(original, argument.getArgNo())
                                                                    : argument.getType(),
                                  dxil::nodeAt(annotations, argument.getArgNo() + 1)));
    for (Parameter& parameter : own)
        parameter.isControlPoint = shader_.entry.kind == ShaderKind::Hull && function.getName() == shader_.entry.symbol;
    if (!haveSameForm(function, original)) {
        std::vector<Parameter> parts;
        for (const Parameter& whole : own) {
            if (whole.node == nullptr)
                parts.push_back(whole);
            if (const Parameter& flattened = whole.isStream() ? streams_[whole.qualifier] : whole;
                flattened.node != nullptr)
                flatten(flattened, *flattened.node, parts);
        }
        own = std::move(parts);
    } else if (!function.getReturnType()->isVoidTy()) {
        parameters_[&function] = own.front();
        own.erase(own.begin());
    }
    if (own.size() != function.arg_size())
        throw Unsupported("an entry point whose parameters are not those of its annotations");
    for (const llvm::Argument& argument : function.args()) {
        const Parameter& parameter = parameters_[&argument] = own[argument.getArgNo()];
        if (parameter.qualifier == Qualifier::InPayload)
            shader_.values.place(argument, shader_.payload(Object::Kind::Input, "payload", *parameter.type),
                                 *parameter.type);
        else if (argument.getType()->isPointerTy() && !isWrittenInPlace(&argument))
            shader_.values.allocate(argument, *parameter.type);
    }
}

EntryParameters::Parameter EntryParameters::parameterOf(llvm::Type* type, const llvm::MDNode* annotation) {
    if (type == nullptr || annotation == nullptr)
        throw Unsupported("an entry point whose parameters' types are not known");
    const auto qualifier = static_cast<Qualifier>(dxil::numberAt(annotation, 0));
    if (qualifier > Qualifier::InPayload)
        throw Unsupported("high-level IR of a node shader");
    Parameter parameter{qualifier, type};
    const FieldAnnotation field = fieldAnnotationOf(dxil::nodeAt(annotation, 1));
    if (parameter.isStream())
        streams_[qualifier] = {qualifier, &partOf(*type, 0),
                               &nodes_.emplace_back(nodeOf(partOf(*type, 0), field, {}, nullptr, 0))};
    else if (qualifier == Qualifier::OutIndices)
        parameter.node = &nodes_.emplace_back(
            Node{.element = shader_.signatures.indices(partCountOf(partOf(*type, 0))), .flattened = type});
    else if (qualifier != Qualifier::InPayload)
        parameter.node = &nodes_.emplace_back(nodeOf(*type, field, {}, nullptr, verticesOf(qualifier)));
    return parameter;
}

std::uint32_t EntryParameters::verticesOf(Qualifier qualifier) const {
    const EntryPoint& entry = shader_.entry;
    if (qualifier == Qualifier::OutVertices || (qualifier == Qualifier::OutputPatch && entry.kind == ShaderKind::Hull))
        return entry.outputVertices;
    if (qualifier == Qualifier::OutPrimitives)
        return entry.outputPrimitives;
    return qualifier > Qualifier::Inout ? entry.inputVertices : 0;
}

/// `lengths` are those of the arrays around it. A struct's semantic is `inherited` by its members, which count on.
EntryParameters::Node EntryParameters::nodeOf(llvm::Type& type, const FieldAnnotation& field,
                                              std::vector<std::uint64_t> lengths, Semantic* inherited,
                                              std::uint32_t vertices) {
    Semantic own{field.semantic.substr(0, field.semantic.find_last_not_of("0123456789") + 1)};
    std::from_chars(field.semantic.data() + own.name.size(), std::to_address(field.semantic.end()), own.index);
    if (inherited == nullptr && !own.name.empty())
        inherited = &own;
    Node node;
    node.isArrayOfTargets =
        type.isArrayTy() && inherited != nullptr && canonicalSemantic(inherited->name).starts_with("SV_TARGET");
    if (partCountOf(type) > kMostRows && (node.isArrayOfTargets || lengths.size() >= std::min(vertices, 1U)))
        throw Unsupported("an input or output of this size");
    if (type.isArrayTy() && !node.isArrayOfTargets) {
        lengths.push_back(partCountOf(type));
        const std::uint64_t first = inherited == nullptr ? 0 : inherited->index;
        node = nodeOf(partOf(type, 0), field, std::move(lengths), inherited, vertices);
        if (inherited != nullptr)
            inherited->index = first + ((inherited->index - first) * partCountOf(type));
        return node;
    }
    if (hasMembers(type) || node.isArrayOfTargets) {
        for (unsigned at = 0; at < partCountOf(type); ++at) {
            FieldAnnotation member = node.isArrayOfTargets ? field : shader_.annotations.memberOf(type, at);
            member.isFlat = member.isFlat || field.isFlat;
            node.members.push_back(nodeOf(partOf(type, at), member, lengths, inherited, vertices));
        }
        return node;
    }
    if (inherited == nullptr)
        throw Unsupported("an input or output without a semantic");
    const std::optional<MatrixType> matrix = matrixOf(type);
    Numeric scalar = numericOf(partCountOf(type) == 0 ? type : partOf(type, 0));
    scalar = scalar == kBool ? kUint : Numeric{field.isSigned ? Numeric::Kind::Signed : scalar.kind, scalar.bits};
    node.element = {.semantic = canonicalSemantic(concat(inherited->name, inherited->index)),
                    .type = scalar,
                    .vertices = vertices,
                    .isFlat = field.isFlat};
    node.element.columns = std::max<std::uint64_t>(partCountOf(type), 1);
    if (matrix) {
        node.element.rows = field.isRowMajor ? matrix->rows : matrix->columns;
        node.element.columns /= node.element.rows;
        node.columnMajor = field.isRowMajor ? std::nullopt : matrix;
    }
    inherited->index += node.element.rows;
    node.flattened = &type;
    for (std::size_t at = lengths.size(); at-- > 0;) {
        node.flattened = llvm::ArrayType::get(node.flattened, lengths[at]);
        node.element.rows *= at == 0 && vertices > 0 ? 1 : lengths[at];
    }
    return node;
}

void EntryParameters::flatten(const Parameter& whole, const Node& node, std::vector<Parameter>& parts) {
    if (node.flattened != nullptr)
        parts.push_back({whole.qualifier, node.flattened, &node, whole.isControlPoint});
    // Targets come out last first.
    for (std::size_t at = 0; at < node.members.size(); ++at)
        flatten(whole, node.members[node.isArrayOfTargets ? node.members.size() - 1 - at : at], parts);
}

StoredScalar EntryParameters::scalarOf(const Parameter& parameter, const llvm::Type& type, const Terms& path,
                                       bool isOutput) {
    Builder& builder = shader_.builder;
    const Node* node = parameter.node;
    const llvm::Type* whole = &type;
    Term row = builder.constant(kUint, 0);
    Term column = row;
    Term vertex;
    for (const Term& step : path) {
        const std::uint64_t literal = builder.valueOf(step).value_or(UINT64_MAX);
        if (hasMembers(*whole) || node->isArrayOfTargets)
            node = &node->members.at(literal);
        else if (!whole->isArrayTy())
            column = step;
        else if (&step == path.data() && parameter.qualifier > Qualifier::Inout && !parameter.isStream())
            vertex = step;
        else
            row = (row * row.like(static_cast<double>(partCountOf(*whole)))) + step.to(kUint);
        if (matrixOf(*whole)) {
            while (node->members.size() == 1)
                node = node->members.data();
            const Term columns = row.like(node->element.columns);
            row = (row * row.like(static_cast<double>(partCountOf(*whole)) / node->element.columns)) +
                  (step.to(kUint) / columns);
            column = step.to(kUint).apply(Code::Remainder, columns);
        }
        whole = &partOf(*whole, literal);
    }
    // A struct of one member looks the same before and after it is replaced by that member.
    while (node->members.size() == 1)
        node = node->members.data();
    SignatureElement element = node->element;
    element.isOutput =
        isOutput || (parameter.qualifier == Qualifier::OutputPatch && shader_.entry.kind == ShaderKind::Hull);
    if (isOutput && parameter.isControlPoint) {
        element.vertices = shader_.entry.outputVertices;
        vertex = shader_.signatures.controlPoint();
    }
    return shader_.signatures.scalarOf(isOutput ? element : systemValueOf(element.semantic).value_or(element), row,
                                       column, vertex);
}

StoredScalar EntryParameters::scalarOf(const llvm::Value* pointer, const llvm::Type& type, const Terms& path) {
    return scalarOf(parameters_.at(pointer), type, path, true);
}

bool EntryParameters::isWrittenInPlace(const llvm::Value* pointer) const {
    const auto found = parameters_.find(pointer);
    return found != parameters_.end() && found->second.qualifier >= Qualifier::OutIndices &&
           found->second.qualifier <= Qualifier::OutPrimitives;
}

Terms EntryParameters::read(const Parameter& parameter) {
    Terms terms;
    forEachPath(shader_.builder, *parameter.type, {}, [&](const Terms& path, Numeric scalar) {
        terms.push_back(scalarOf(parameter, *parameter.type, path, false).load(scalar));
    });
    return terms;
}

void EntryParameters::write(const Parameter& parameter, const Terms& terms) {
    std::size_t at = 0;
    forEachPath(shader_.builder, *parameter.type, {}, [&](const Terms& path, Numeric /*scalar*/) {
        scalarOf(parameter, *parameter.type, path, true).store(terms.at(at++));
    });
}

void EntryParameters::writeVertex(const llvm::Value* stream, const Terms& terms, bool isWhole) {
    const auto own = parameters_.find(stream);
    if (own == parameters_.end() && streams_.size() != 1)
        throw Unsupported("one of several streams, in another function than the entry point");
    const Parameter& vertex = own == parameters_.end() ? streams_.begin()->second : streams_.at(own->second.qualifier);
    std::vector<Parameter> parts(isWhole ? 1 : 0, vertex);
    if (!isWhole)
        flatten(vertex, *vertex.node, parts);
    std::span<const Term> rest = terms;
    for (const Parameter& part : parts) {
        write(part, {rest.begin(), rest.end()});
        rest = rest.subspan(shader_.builder.shape(shader_.values.shapeOf(*part.type)).scalars);
    }
}

// A matrix that is passed or returned as a value is row-major, whatever it is in the signature.

void EntryParameters::enter(const llvm::Argument& argument) {
    const auto found = parameters_.find(&argument);
    if (found == parameters_.end() || found->second.qualifier == Qualifier::Out || found->second.isStream() ||
        found->second.qualifier >= Qualifier::OutIndices)
        return;
    Builder& builder = shader_.builder;
    const Operand own = shader_.values.value(argument);
    Terms terms = read(found->second);
    if (argument.getType()->isPointerTy()) {
        builder.store(shader_.values.scalar(&argument), {builder.gather(terms), own.pointee}, own.pointee);
        return;
    }
    if (const std::optional<MatrixType>& matrix = found->second.node->columnMajor)
        terms = transposed(terms, matrix->columns, matrix->rows);
    for (Term& term : terms) // A struct's boolean member is passed as it is stored.
        term = term.to(shader_.values.scalar(&argument).type);
    builder.assign(own, terms);
}

void EntryParameters::leave(const llvm::ReturnInst& exit) {
    Builder& builder = shader_.builder;
    if (const auto result = parameters_.find(exit.getFunction()); result != parameters_.end()) {
        const Terms terms = shader_.values.terms(exit.getReturnValue());
        const std::optional<MatrixType>& matrix = result->second.node->columnMajor;
        write(result->second, matrix ? transposed(terms, matrix->rows, matrix->columns) : terms);
    }
    for (const llvm::Argument& argument : exit.getFunction()->args()) {
        const auto found = parameters_.find(&argument);
        if (found == parameters_.end() ||
            (found->second.qualifier != Qualifier::Out && found->second.qualifier != Qualifier::Inout))
            continue;
        const Index shape = shader_.values.value(argument).pointee;
        write(found->second, builder.termsOf(builder.load(shader_.values.scalar(&argument), shape)));
    }
}

} // namespace passlens::stepper
