// Cooperative matrices. Every lane holds the whole of one, so only what goes by a lane's own elements is not modelled.
#include "core/exec/cooperation.h"
#include "core/exec/formulas.h"
#include "core/formats/spirv/executable/spirv_module.h"

namespace passlens::stepper {
namespace {

std::uint64_t columnsOf(SpirvModule& module, Id value) {
    return std::max<std::uint64_t>(module.constantOf(module.definition(module.definition(value).type)[3]), 1);
}

/// The layout is the operand at `at`. The stride follows it, and counts what the pointer points to.
Terms addressesOf(SpirvModule& module, const SpirvInstruction& instruction, Id matrix, std::size_t at) {
    Builder& builder = module.builder;
    const Terms elements = module.terms(matrix);
    const std::uint64_t columns = columnsOf(module, matrix);
    const bool isByRows = module.constantOf(instruction[at]) == 0;
    const Index pointee = module.value(instruction[0]).pointee;
    const Term stride = module.scalar(instruction[at + 1]);
    const Term start = addressForAccess(module, instruction[0]);
    Terms addresses;
    for (std::uint64_t element = 0; element < elements.size(); ++element) {
        const std::uint64_t row = element / columns;
        const std::uint64_t column = element % columns;
        const std::uint32_t bytes = elements[element].type.bytes();
        const Term line = builder.offset(
            start, stride, (isByRows ? row : column) * (pointee == kNone ? bytes : builder.shape(pointee).bytes));
        addresses.push_back(builder.offset(line, (isByRows ? column : row) * bytes));
    }
    return addresses;
}

Terms multiplyAdd(SpirvModule& module, const SpirvInstruction& instruction) {
    constexpr std::uint32_t kSaturates = 0x10;
    const std::uint32_t flags = instruction.operands.size() > 3 ? instruction[3] : 0;
    if ((flags & kSaturates) != 0)
        throw Unsupported("a product of cooperative matrices that saturates");
    const Numeric type = module.numericOf(instruction.type);
    std::array<Terms, 3> x;
    for (std::size_t at = 0; at < x.size(); ++at)
        for (const Term& term : module.terms(instruction[at]))
            x.at(at).push_back(
                term.type.kind == Numeric::Kind::Float
                    ? term.to(type)
                    : term.as((flags >> at & 1U) != 0 ? Numeric::Kind::Signed : Numeric::Kind::Unsigned).to(type));
    const std::uint64_t inner = columnsOf(module, instruction[0]);
    const std::uint64_t columns = columnsOf(module, instruction.result);
    Terms sums = x[2];
    for (std::size_t element = 0; element < sums.size(); ++element)
        for (std::size_t at = 0; at < inner; ++at)
            sums[element] = x[0].at((element / columns * inner) + at)
                                .apply(Code::MultiplyAdd, x[1].at((at * columns) + (element % columns)), sums[element]);
    return sums;
}

} // namespace

std::optional<Terms> lowerCooperativeMatrix(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    const Op code = instruction.code;
    const auto byLane = [](Terms terms) {
        for (Term& term : terms)
            term = unmodelled(term, Unmodelled::MatrixDistribution);
        return terms;
    };
    if (code == newer::kCooperativeMatrixLength)
        return byLane({builder.constant(kUint, builder.shape(module.shapeOf(instruction[0])).scalars)});
    if (code == Op::OpCompositeConstruct && module.isCooperativeMatrix(module.shapeOf(instruction.type)))
        return Terms(module.terms(instruction.result).size(), module.scalar(instruction[0]));
    if ((code == Op::OpCompositeExtract || code == Op::OpCompositeInsert) &&
        module.isCooperativeMatrix(module.value(instruction[code == Op::OpCompositeInsert ? 1 : 0]).shape))
        return byLane(lowerComposite(module, instruction).value_or(Terms{}));
    if (instruction.name == "OpCooperativeMatrixMulAddKHR")
        return multiplyAdd(module, instruction);
    if (instruction.name == "OpCooperativeMatrixLoadKHR") {
        Terms terms = addressesOf(module, instruction, instruction.result, 1);
        for (Term& term : terms)
            term = builder.load(term, module.numericOf(instruction.type));
        return terms;
    }
    if (instruction.name != "OpCooperativeMatrixStoreKHR")
        return std::nullopt;
    const Terms elements = module.terms(instruction[1]);
    for (std::size_t at = 0; const Term& address : addressesOf(module, instruction, instruction[1], 2))
        builder.store(address, elements[at++]);
    return Terms{};
}

} // namespace passlens::stepper
