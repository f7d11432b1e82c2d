#include "core/formats/spirv/executable/spirv_module.h"

#include "core/formats/spirv/tools.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>

namespace passlens::stepper {
namespace {

std::optional<ShaderStage> stageOf(const SpirvInstruction& entryPoint) {
    using Model = spv::ExecutionModel;
    using enum ShaderStage;
    static const std::map<Model, ShaderStage> kStages{{Model::GLCompute, Compute},
                                                      {Model::TaskEXT, Task},
                                                      {Model::TaskNV, Task},
                                                      {Model::MeshEXT, Mesh},
                                                      {Model::MeshNV, Mesh},
                                                      {Model::TessellationControl, TessellationControl},
                                                      {Model::Vertex, Vertex},
                                                      {Model::TessellationEvaluation, TessellationEvaluation},
                                                      {Model::Geometry, Geometry},
                                                      {Model::Fragment, Pixel},
                                                      {Model::RayGenerationKHR, RayGeneration},
                                                      {Model::IntersectionKHR, Intersection},
                                                      {Model::AnyHitKHR, AnyHit},
                                                      {Model::ClosestHitKHR, ClosestHit},
                                                      {Model::MissKHR, Miss},
                                                      {Model::CallableKHR, Callable}};
    const auto stage = kStages.find(static_cast<Model>(entryPoint[0]));
    return stage == kStages.end() ? std::nullopt : std::optional(stage->second);
}

} // namespace

std::uint32_t SpirvInstruction::operator[](std::size_t at) const {
    if (at >= operands.size())
        throw Unsupported("an instruction that is cut short");
    return operands[at];
}

std::string SpirvInstruction::text(std::size_t at) const {
    const auto rest = operands.subspan(std::min(at, operands.size()));
    const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
    return std::string(bytes.substr(0, bytes.find('\0')));
}

SpirvModule::SpirvModule(const Snapshot& snapshot, std::string_view entryName, Builder& target)
    : builder(target), parsed_(spirv::wordsFromBytes(snapshot.module.binary), snapshot.module.listing),
      isHlsl_(snapshot.provenance.language == "HLSL" || snapshot.provenance.producer == "Slang") {
    listInstructions(snapshot);
    chooseEntryPoint(entryName);
    for (const SpirvInstruction& instruction : instructions_) {
        if (instruction.code == Op::OpFunction)
            break;
        // What cannot be declared ends only a run that uses it.
        try {
            declare(instruction);
        } catch (const Unsupported& lack) {
            reasons_[instruction.result] = lack.what();
        } catch (const std::out_of_range&) {
            reasons_[instruction.result] = "a declaration whose operands do not fit its type";
        }
    }
    setWorkgroupSize();
    listRayShaders();
}

void SpirvModule::chooseEntryPoint(std::string_view name) {
    auto entry = std::ranges::find_if(instructions_, [name](const SpirvInstruction& each) {
        return each.code == Op::OpEntryPoint && each.text(2) == name;
    });
    if (entry == instructions_.end())
        entry = std::ranges::find(instructions_, Op::OpEntryPoint, &SpirvInstruction::code);
    if (entry == instructions_.end())
        throw Unsupported("a module without an entry point");
    const std::optional<ShaderStage> stage = stageOf(*entry);
    if (!stage)
        throw Unsupported("OpenCL kernels");
    builder.out.stage = *stage;
    entryFunction_ = (*entry)[1];
    for (const SpirvInstruction& mode : instructions_)
        if ((mode.code == Op::OpExecutionMode || mode.code == Op::OpExecutionModeId) && mode[0] == entryFunction_)
            executionModes_.push_back(&mode);
}

/// A constant that is decorated as `WorkgroupSize` takes precedence over `LocalSize` and `LocalSizeId`.
void SpirvModule::setWorkgroupSize() {
    Terms size;
    for (const SpirvInstruction* mode : executionModes_) {
        const auto kind = static_cast<spv::ExecutionMode>((*mode)[1]);
        if (kind == spv::ExecutionMode::LocalSize)
            size = {builder.constant(kUint, (*mode)[2]), builder.constant(kUint, (*mode)[3]),
                    builder.constant(kUint, (*mode)[4])};
        else if (kind == spv::ExecutionMode::LocalSizeId)
            size = {scalar((*mode)[2]), scalar((*mode)[3]), scalar((*mode)[4])};
        else if (kind == spv::ExecutionMode::OutputVertices && builder.out.stage == ShaderStage::TessellationControl)
            size = {builder.constant(kUint, (*mode)[2])};
        else if (kind == spv::ExecutionMode::DerivativeGroupQuadsNV)
            builder.out.hasSquareQuads = true;
    }
    for (const SpirvInstruction& constant : instructions_)
        if (constant.code >= Op::OpConstantComposite && constant.code <= Op::OpSpecConstantOp &&
            decoration(constant.result, spv::Decoration::BuiltIn) ==
                static_cast<std::uint32_t>(spv::BuiltIn::WorkgroupSize))
            size = terms(constant.result);
    for (std::size_t axis = 0; axis < std::min(size.size(), builder.out.groupSize.size()); ++axis)
        builder.out.groupSize.at(axis) = size[axis].place;
}

Id SpirvModule::variableUsedBy(Id function, spv::StorageClass storage) const {
    std::set<Id> seen{function};
    for (std::vector<Id> pending{function}; !pending.empty();) {
        const auto body = std::span(instructions_).subspan(&definition(pending.back()) - instructions_.data());
        pending.pop_back();
        for (auto user = body.begin(); user != body.end() && user->code != Op::OpFunctionEnd; ++user) {
            for (const std::size_t word : user->parsed->idWords) {
                const Id id = user->parsed->words[word];
                if (id >= definitions_.size() || definitions_[id] == kNone || isDebug(*user))
                    continue;
                const SpirvInstruction& used = definition(id);
                if (used.code == Op::OpVariable && static_cast<spv::StorageClass>(used[0]) == storage)
                    return id;
                if (used.code == Op::OpFunction && seen.insert(id).second)
                    pending.push_back(id);
            }
        }
    }
    return 0;
}

void SpirvModule::listRayShaders() {
    using enum spv::StorageClass;
    for (const SpirvInstruction& entry : instructions_) {
        const ShaderStage stage =
            entry.code == Op::OpEntryPoint ? stageOf(entry).value_or(ShaderStage::Compute) : ShaderStage::Compute;
        if (stage < ShaderStage::Intersection)
            continue;
        const auto objectIn = [&](spv::StorageClass storage) {
            const Id variable = variableUsedBy(entry[1], storage);
            return variable == 0 ? kNone : static_cast<Index>(Address::of(constantOf(variable)).object);
        };
        builder.out.rayShaders.push_back(
            {stage, definition(entry[1]).position,
             objectIn(stage == ShaderStage::Callable ? IncomingCallableDataKHR : IncomingRayPayloadKHR),
             objectIn(HitAttributeKHR)});
    }
}

spv::FPRoundingMode SpirvModule::roundingOf(const SpirvInstruction& conversion) {
    if (const std::optional<std::uint32_t> mode = decoration(conversion.result, spv::Decoration::FPRoundingMode))
        return static_cast<spv::FPRoundingMode>(*mode);
    const bool truncates = std::ranges::any_of(executionModes_, [&](const SpirvInstruction* mode) {
        return static_cast<spv::ExecutionMode>((*mode)[1]) == spv::ExecutionMode::RoundingModeRTZ &&
               (*mode)[2] == numericOf(conversion.type).bits;
    });
    return truncates ? spv::FPRoundingMode::RTZ : spv::FPRoundingMode::RTE;
}

void SpirvModule::listInstructions(const Snapshot& snapshot) {
    Index position = 0;
    bool inFunction = false;
    definitions_.assign(parsed_.idBound(), kNone);
    for (const spirv::Op& op : parsed_.ops()) {
        SpirvInstruction instruction{
            op.code, op.type, op.result,
            op.words.subspan(1 + static_cast<std::size_t>(op.type != 0) + static_cast<std::size_t>(op.result != 0))};
        instruction.parsed = &op;
        if (op.code == Op::OpExtInstImport)
            sets_[op.result] = op.string(2);
        inFunction = inFunction || op.code == Op::OpFunction;
        if (inFunction && !op.isInSnapshot())
            continue;
        if (inFunction && position < count(snapshot.instructions))
            instruction.name = snapshot.opcodes[snapshot.instructions[position].opcode];
        if (inFunction) {
            instruction.position = position++;
            builder.out.origins.push_back({parsed_.indexOf(op), op.result});
        }
        inFunction = inFunction && op.code != Op::OpFunctionEnd;
        definitions_[op.result] = append(instructions_, instruction);
    }
    if (position != count(snapshot.instructions))
        throw Unsupported("a damaged module");
    definitions_[0] = kNone;
    values_.resize(definitions_.size());
}

std::string_view SpirvModule::setOf(const SpirvInstruction& instruction) const {
    const bool isExtended = instruction.code == Op::OpExtInst || instruction.code == spirv::kExtInstWithForwardRefs;
    const auto set = isExtended ? sets_.find(instruction[0]) : sets_.end();
    return set == sets_.end() ? std::string_view() : set->second;
}

const SpirvInstruction& SpirvModule::definition(Id id) const {
    if (id >= definitions_.size() || definitions_[id] == kNone)
        throw Unsupported("an operand that is not defined");
    return instructions_[definitions_[id]];
}

void SpirvModule::declare(const SpirvInstruction& instruction) {
    const Op code = instruction.code;
    const std::size_t member = code == Op::OpMemberName || code == Op::OpMemberDecorate ? 1 : 0;
    const std::uint32_t part = member == 1 ? instruction[1] : kWhole;
    if (code == Op::OpName || code == Op::OpMemberName)
        names_[{instruction[0], part}] = &instruction;
    else if (code == Op::OpDecorate || code == Op::OpMemberDecorate)
        decorations_[{instruction[0], part, static_cast<spv::Decoration>(instruction[1 + member])}] =
            instruction.operands.back();
    else if (code == Op::OpGroupDecorate || code == Op::OpGroupMemberDecorate)
        applyDecorationGroup(instruction);
    else if (code == Op::OpTypeArray)
        requireDefaultLength(instruction[1]);
    else if (code == Op::OpMemoryModel)
        builder.out.hasDeviceAddresses =
            static_cast<spv::AddressingModel>(instruction[0]) == spv::AddressingModel::PhysicalStorageBuffer64;
    else if (code == Op::OpVariable || code == newer::kUntypedVariable)
        addVariable(instruction);
    else if (isDebug(instruction) && instruction[1] == NonSemanticShaderDebugInfo100DebugGlobalVariable)
        declareGlobalStorage(instruction);
    else if (instruction.type != 0 && setOf(instruction).empty())
        declareConstant(instruction);
}

void SpirvModule::applyDecorationGroup(const SpirvInstruction& application) {
    const bool isOfMembers = application.code == Op::OpGroupMemberDecorate;
    const Id group = application[0];
    for (auto each = decorations_.lower_bound({group, kWhole, {}});
         each != decorations_.end() && std::get<0>(each->first) == group; ++each)
        for (std::size_t at = 1; at < application.operands.size(); at += isOfMembers ? 2 : 1)
            decorations_[{application[at], isOfMembers ? application[at + 1] : kWhole, std::get<2>(each->first)}] =
                each->second;
}

/// Memory is laid out for the defaults. A shorter array fits in that, and a longer one does not.
void SpirvModule::requireDefaultLength(Id length) {
    if (definition(length).code == Op::OpConstant)
        return;
    const Term now = scalar(length).asUnsigned();
    builder.stopUnless(~(builder.constant(now.type, constantOf(length)) < now),
                       "a value for a specialisation constant that makes an array longer; set its default with "
                       "--passes \"--set-spec-const-default-value=ID:VALUE\"");
}

/// glslang declares a constant again for each use in a workgroup size, and names one at most.
std::string SpirvModule::nameOfSpecialisation(Id constant, std::uint32_t number) const {
    std::string name = nameOf(constant);
    for (auto each = decorations_.begin(); name.empty() && each != decorations_.end(); ++each)
        if (std::get<2>(each->first) == spv::Decoration::SpecId && each->second == number)
            name = nameOf(std::get<0>(each->first));
    return name.empty() ? concat("constant", number) : name;
}

void SpirvModule::declareGlobalStorage(const SpirvInstruction& description) {
    const SpirvInstruction& storage = definition(description[9]);
    if (storage.code == Op::OpVariable && static_cast<spv::StorageClass>(storage[0]) == spv::StorageClass::Private)
        builder.out.globals.push_back({definition(description[2]).text(0), value(storage.result)});
}

void SpirvModule::declareConstant(const SpirvInstruction& constant) {
    const Op code = constant.code;
    const Index shape = shapeOf(constant.type);
    const Numeric type = builder.shape(shape).numeric;
    if (code == Op::OpConstantComposite || code == Op::OpSpecConstantComposite || code == Op::OpSpecConstantOp) {
        const SpirvInstruction inner =
            code == Op::OpSpecConstantOp
                ? SpirvInstruction{static_cast<Op>(constant[0]), constant.type, constant.result,
                                   constant.operands.subspan(1)}
                : SpirvInstruction{Op::OpCompositeConstruct, constant.type, constant.result, constant.operands};
        std::optional<Terms> terms = lowerCooperativeMatrix(*this, inner);
        terms = terms ? terms : lowerComposite(*this, inner);
        terms = terms ? terms : lowerArithmetic(*this, inner);
        define(constant, terms.value_or(Terms{}));
        return;
    }
    if (code == newer::kConstantReplicate || code == newer::kSpecConstantReplicate) {
        define(constant,
               lowerComposite(*this, {newer::kConstructReplicate, constant.type, constant.result, constant.operands})
                   .value_or(Terms{}));
        return;
    }
    if (code == Op::OpConstantNull || code == Op::OpUndef) {
        const std::size_t scalars = builder.termsOf(value(constant.result)).size();
        define(constant, Terms(scalars, code == Op::OpUndef ? builder.undefined(type) : builder.constant(type, 0)));
        return;
    }
    std::uint64_t bits = code == Op::OpConstantTrue || code == Op::OpSpecConstantTrue ? 1 : 0;
    if (builder.shape(shape).kind != Shape::Kind::Scalar || type == kAddress ||
        (code > Op::OpSpecConstant || code < Op::OpConstantTrue))
        throw Unsupported(concat("constants of opcode ", static_cast<unsigned>(code)));
    if (code == Op::OpConstant || code == Op::OpSpecConstant)
        bits = constant[0] | (type.bits > 32 ? std::uint64_t{constant[1]} << 32U : 0);
    Term term = builder.constant(type, bits);
    if (const std::optional<std::uint32_t> number = decoration(constant.result, spv::Decoration::SpecId)) {
        term = builder.load(builder.addObject({.kind = Object::Kind::Input,
                                               .name = nameOfSpecialisation(constant.result, *number),
                                               .shape = shape,
                                               .hasDefault = true,
                                               .defaultBits = truncated(bits, type.bits),
                                               .slot = concat("constant", *number)}),
                            type);
        builder.assume(term, bits);
    }
    values_[constant.result] = {term.place, shape};
}

Operand SpirvModule::value(Id id) {
    const SpirvInstruction& instruction = definition(id);
    if (values_[id].shape != kNone)
        return values_[id];
    if (const auto whyNot = reasons_.find(id); whyNot != reasons_.end())
        throw Unsupported(whyNot->second);
    Operand operand = builder.allocate(shapeOf(instruction.type));
    if (const SpirvInstruction& type = definition(instruction.type); type.code == Op::OpTypePointer)
        operand.pointee = shapeOf(type[1]);
    return values_[id] = operand;
}

std::uint64_t SpirvModule::constantOf(Id id) {
    if (const std::optional<std::uint64_t> bits = builder.valueOf(scalar(id)))
        return *bits;
    throw Unsupported("an operand that should be a constant and is not");
}

Operand SpirvModule::define(const SpirvInstruction& instruction, std::span<const Term> terms) {
    if (instruction.result == 0 || definition(instruction.type).code == Op::OpTypeVoid)
        return {};
    builder.assign(value(instruction.result), terms);
    return value(instruction.result);
}

Operand SpirvModule::defineAddress(const SpirvInstruction& instruction, const Term& address, Index pointee) {
    define(instruction, {&address, 1});
    values_[instruction.result].pointee = pointee;
    return values_[instruction.result];
}

Operand SpirvModule::addVariable(const SpirvInstruction& variable) {
    Object object = objectFor(variable);
    const Index shape = object.shape;
    const bool isInput = object.kind == Object::Kind::Input;
    const Term address = builder.addObject(std::move(object));
    if (const std::optional<std::uint32_t> builtIn = decoration(variable.result, spv::Decoration::BuiltIn);
        builtIn && isInput)
        builtIns_.emplace(static_cast<spv::BuiltIn>(*builtIn), address);
    if (variable.position != kNone)
        builder.emit({.code = Code::Forget, .a = address.place});
    if (const std::size_t initialiser = variable.code == Op::OpVariable ? 1 : 2; variable.operands.size() > initialiser)
        builder.store(address, value(variable[initialiser]), shape);
    return values_[variable.result] = {address.place, builder.scalarShape(kAddress), shape};
}

std::optional<std::uint32_t> SpirvModule::decoration(Id id, spv::Decoration kind, std::uint32_t member) const {
    const auto found = decorations_.find({id, member, kind});
    return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

std::string SpirvModule::nameOf(Id id, std::uint32_t member) const {
    const auto found = names_.find({id, member});
    return found == names_.end() ? "" : found->second->text(member == kWhole ? 1 : 2);
}

} // namespace passlens::stepper
