// The operators of DXC's high-level IR, which it has only for matrices, and the intrinsics that need a matrix's shape.
// A value is row-major, except between a cast and the load or store that it serves.
#include "core/exec/formulas.h"
#include "core/formats/llvm/executable/high_level_call.h"

#include <llvm/IR/Instructions.h>

namespace passlens::stepper {
namespace {

// With DXC's numbers.
enum class Cast : std::uint8_t {
    Default,
    UnsignedToUnsigned,
    FromUnsigned,
    ToUnsigned,
    ColMatrixToVector,
    RowMatrixToVector,
    ColMatrixToRowMatrix,
    RowMatrixToColMatrix,
};
enum class Unary : std::uint8_t { PostInc = 1, PostDec, PreInc, PreDec, Plus, Minus, Not, LogicalNot };

struct Binary {
    Code code = Code::Equal;
    unsigned relation = 0; ///< Of a comparison, as `compare` takes it.
    bool isUnsigned = false;
};

constexpr std::uint64_t kLogicalAnd = 17;
constexpr std::uint64_t kLogicalOr = 18;
/// In order of DXC's numbers, from 1.
constexpr auto kBinary = std::to_array<Binary>({
    {Code::Multiply},
    {Code::Divide},
    {Code::Remainder},
    {Code::Add},
    {Code::Subtract},
    {Code::ShiftLeft},
    {Code::ShiftRight},
    {.relation = 4},
    {.relation = 2},
    {.relation = 5},
    {.relation = 3},
    {.relation = 1},
    {.relation = 6},
    {Code::And},
    {Code::Xor},
    {Code::Or},
    {Code::And},
    {Code::Or},
    {.code = Code::Divide, .isUnsigned = true},
    {.code = Code::Remainder, .isUnsigned = true},
    {.code = Code::ShiftRight, .isUnsigned = true},
    {.relation = 4, .isUnsigned = true},
    {.relation = 2, .isUnsigned = true},
    {.relation = 5, .isUnsigned = true},
    {.relation = 3, .isUnsigned = true},
});

bool isFloat(const Term& x) {
    return x.type.kind == Numeric::Kind::Float;
}

/// A boolean matrix's scalars are 0 or 1, whatever its memory held.
Terms operandOf(const HighLevelCall& x, unsigned position) {
    Terms terms = x[position];
    if (const std::optional<MatrixType> matrix = matrixOf(x.typeOf(position)); matrix && matrix->isBool)
        std::ranges::transform(terms, terms.begin(), isNonzero);
    return terms;
}

Terms cast(const HighLevelCall& x) {
    const auto kind = static_cast<Cast>(x.opcode);
    const std::optional<MatrixType> from = matrixOf(x.typeOf(0));
    const std::optional<MatrixType> to = matrixOf(*x.call.getType());
    if (kind > Cast::RowMatrixToColMatrix || (kind >= Cast::ColMatrixToVector && !from))
        throw Unsupported(concat("dx.hl.cast ", x.opcode));
    Terms source = operandOf(x, 0);
    if (from && kind >= Cast::ColMatrixToRowMatrix)
        source = kind == Cast::RowMatrixToColMatrix ? transposed(source, from->rows, from->columns)
                                                    : transposed(source, from->columns, from->rows);
    // An input that is passed by value is in its signature's order only once it is cast.
    if (from && kind == Cast::ColMatrixToVector && llvm::isa<llvm::Argument>(x.argument(0)))
        source = transposed(source, from->rows, from->columns);
    Terms terms;
    for (Numeric type : x.results()) {
        const std::size_t at = terms.size();
        const std::size_t kept = from && to ? (at / to->columns * from->columns) + (at % to->columns) : at;
        Term term = source.at(source.size() == 1 ? 0 : kept);
        if (!isFloat(term) && term.type != kBool && kind != Cast::FromUnsigned && kind != Cast::UnsignedToUnsigned)
            term = term.asSigned();
        const bool isBool = type == kBool || (to && to->isBool);
        if (isFloat(term) && type.kind != Numeric::Kind::Float && kind != Cast::ToUnsigned &&
            kind != Cast::UnsignedToUnsigned)
            type.kind = Numeric::Kind::Signed;
        terms.push_back(isBool ? isNonzero(term) : term.to(type));
    }
    return terms;
}

Term unary(Unary kind, const Term& x) {
    switch (kind) {
    case Unary::PostInc:
    case Unary::PreInc:
        return x + x.like(1);
    case Unary::PostDec:
    case Unary::PreDec:
        return x - x.like(1);
    case Unary::Plus:
        return x;
    case Unary::Minus:
        return x.like(0) - x;
    case Unary::Not:
        return ~x;
    case Unary::LogicalNot:
        return ~isNonzero(x);
    }
    throw Unsupported("this operator on a matrix");
}

Term binary(std::uint64_t opcode, const Term& x, const Term& y) {
    const Binary& kind = kBinary.at(opcode - 1);
    if (opcode == kLogicalAnd || opcode == kLogicalOr)
        return isNonzero(x).apply(kind.code, isNonzero(y));
    const Term left = isFloat(x) || kind.isUnsigned ? x : x.asSigned();
    return kind.relation != 0 ? compare(kind.relation, left, y) : left.apply(kind.code, y);
}

/// A vector is a row on the left and a column on the right.
Terms product(const HighLevelCall& x) {
    const Terms left = x[0];
    const Terms right = x[1];
    if (partCountOf(x.typeOf(0)) == 0 || partCountOf(x.typeOf(1)) == 0)
        return forEachComponent({left, right}, [](const Terms& each) { return each[0] * each[1]; });
    const std::optional<MatrixType> matrix = matrixOf(x.typeOf(0));
    const std::size_t inner = matrix ? matrix->columns : left.size();
    const std::size_t columns = right.size() / inner;
    Terms terms;
    for (std::size_t row = 0; row < left.size(); row += inner) {
        for (std::size_t column = 0; column < columns; ++column) {
            Term sum = left[row] * right[column];
            for (std::size_t at = 1; at < inner; ++at)
                sum = (left[row + at] * right[(at * columns) + column]) + sum;
            terms.push_back(sum);
        }
    }
    return terms;
}

/// By expansion along the first row.
Term determinant(const Terms& matrix, std::size_t size) {
    Term sum = matrix.at(0);
    for (std::size_t column = 0; column < size && size > 1; ++column) {
        Terms minor;
        for (std::size_t at = size; at < matrix.size(); ++at)
            if (at % size != column)
                minor.push_back(matrix[at]);
        const Term term = matrix[column] * determinant(minor, size - 1);
        sum = column == 0 ? term : sum.apply(column % 2 == 0 ? Code::Add : Code::Subtract, term);
    }
    return sum;
}

Terms loadOrStore(const HighLevelCall& x) {
    // Once matrices are lowered, the value is a vector and only the pointer is a matrix's.
    llvm::Type& own = x.size() == 1 ? *x.call.getType() : x.typeOf(1);
    llvm::Type& type = own.getScalarType()->isIntegerTy(1) ? *own.getWithNewBitWidth(32) : own;
    if (x.size() == 1)
        return forEachComponent({x.pointers.load(x.argument(0), type)},
                                [&](const Terms& each) { return &type == &own ? each[0] : isNonzero(each[0]); });
    x.pointers.store(x.argument(0), type, forEachComponent({x[1]}, [&](const Terms& each) {
                         return &type == &own ? each[0] : each[0].to(kUint);
                     }));
    return x[1];
}

} // namespace

std::optional<Terms> lowerMatrixOperation(const HighLevelCall& x, std::string_view group) {
    if (group == "matldst")
        return loadOrStore(x);
    if (group == "cast")
        return cast(x);
    if (group == "init") {
        Terms terms;
        for (const Terms& argument : x.arguments())
            std::ranges::copy(argument, std::back_inserter(terms));
        return terms;
    }
    if (group == "unop")
        return forEachComponent({operandOf(x, 0)},
                                [&](const Terms& each) { return unary(static_cast<Unary>(x.opcode), each[0]); });
    if (group == "binop")
        return forEachComponent({operandOf(x, 0), operandOf(x, 1)},
                                [&](const Terms& each) { return binary(x.opcode, each[0], each[1]); });
    if (group == "select" || x.name == "select")
        return forEachComponent(x.arguments(),
                                [](const Terms& each) { return each[0].choose(each.at(1), each.at(2)); });
    if (x.name == "mul" || x.name == "umul")
        return product(x);
    if (x.name != "transpose" && x.name != "determinant")
        return std::nullopt;
    const std::optional<MatrixType> matrix = matrixOf(x.typeOf(0));
    if (!matrix)
        return std::nullopt;
    return x.name == "transpose" ? transposed(x[0], matrix->rows, matrix->columns)
                                 : Terms{determinant(x[0], matrix->columns)};
}

} // namespace passlens::stepper
