#include "core/formats/spirv/values.h"

#include <algorithm>
#include <ranges>

namespace passlens::spirv {
namespace {

constexpr std::size_t kLongestPointerChain = 256;
constexpr std::size_t kMostConstantParts = 16;

bool isDecoration(const Op& op) {
    return op.code == spv::Op::OpDecorate || op.code == spv::Op::OpMemberDecorate;
}

} // namespace

Values::Values(const Module& module)
    : module_(module), hashes_(module.idBound()), scalars_(module.idBound()), names_(module.idBound()) {
    std::vector<Hash> decorations(module.idBound());
    for (const Op& op : module.globals()) {
        if (op.code == spv::Op::OpName && op.word(1) < names_.size())
            names_[op.word(1)] = op.string(2);
        if (isDecoration(op) && op.word(1) < decorations.size())
            decorations[op.word(1)] += formOf(op);
        if (op.result == 0)
            continue;
        hashes_[op.result] = mix(formOf(op), decorations[op.result]);
        if (op.code == spv::Op::OpVariable && decorations[op.result] == 0)
            hashes_[op.result] = hashOf(hashes_[op.result], names_[op.result]);
        scalars_[op.result] = countScalars(op);
    }
    for (const Op& op : module.ops())
        if (op.code == spv::Op::OpFunction)
            hashes_[op.result] = hashOf(hashOfId(op.word(4)), names_[op.result]);
    for (const Op& op : module.globals())
        if (op.code != spv::Op::OpLine && op.code != spv::Op::OpNoLine)
            declarations_ += formOf(op);
}

Hash Values::formOf(const Op& op) const {
    Hash form = hashOf(op.code, hashOfId(op.type));
    auto nextId = op.idWords.begin();
    const std::size_t firstOperand =
        1 + static_cast<std::size_t>(op.type != 0) + static_cast<std::size_t>(op.result != 0);
    for (std::size_t position = firstOperand; position < op.words.size(); ++position) {
        const bool isId = nextId != op.idWords.end() && *nextId == position;
        if (isId)
            ++nextId;
        form = mix(form, isId ? hashOfId(op.words[position]) : op.words[position]);
    }
    return form;
}

std::int64_t Values::countScalars(const Op& type) const {
    std::int64_t scalars = 0;
    switch (type.code) {
    case spv::Op::OpTypeBool:
    case spv::Op::OpTypeInt:
    case spv::Op::OpTypeFloat:
        return 1;
    case spv::Op::OpTypeVector:
    case spv::Op::OpTypeMatrix:
        scalars = scalarsIn(type.word(2)) * std::min<std::int64_t>(type.word(3), kMostValueScalars);
        break;
    case spv::Op::OpTypeArray:
        scalars = scalarsIn(type.word(2)) *
                  std::clamp<std::int64_t>(module_.integer(type.word(3)).value_or(0), 0, kMostValueScalars);
        break;
    case spv::Op::OpTypeStruct:
        for (const Id member : type.words.subspan(2)) {
            if (scalarsIn(member) == 0)
                return 0;
            scalars += scalarsIn(member);
        }
        break;
    default:
        break;
    }
    return scalars < kMostValueScalars ? scalars : 0;
}

std::uint32_t Values::scalarBits(Id type) const {
    if (const Op* vector = module_.definition(type, spv::Op::OpTypeVector))
        type = vector->word(2);
    const Op* scalar = module_.definition(type);
    return scalar != nullptr && (scalar->code == spv::Op::OpTypeInt || scalar->code == spv::Op::OpTypeFloat)
               ? scalar->word(2)
               : 0;
}

std::pair<Id, ScalarRange> Values::target(Id pointer) const {
    std::vector<const Op*> chains;
    for (const Op* op = module_.definition(pointer); op != nullptr && chains.size() < kLongestPointerChain;
         op = module_.definition(pointer)) {
        if (op->code != spv::Op::OpAccessChain && op->code != spv::Op::OpInBoundsAccessChain &&
            op->code != spv::Op::OpCopyObject)
            break;
        chains.push_back(op);
        pointer = op->word(3);
    }
    Id type = module_.pointeeOf(pointer);
    ScalarRange range{0, scalarsIn(type)};
    for (const Op* chain : std::views::reverse(chains)) {
        for (const Id indexId : chain->words.subspan(4)) {
            const std::int64_t index = module_.integer(indexId).value_or(-1);
            const Op* whole = module_.definition(type);
            if (range.size == 0 || whole == nullptr || index < 0 || index >= range.size)
                return {pointer, range};
            const bool isStruct = whole->code == spv::Op::OpTypeStruct;
            type = whole->word(isStruct ? 2 + index : 2);
            if (isStruct) {
                for (std::int64_t earlier = 0; earlier < index; ++earlier)
                    range.first += scalarsIn(whole->word(2 + earlier));
            } else {
                range.first += index * scalarsIn(type);
            }
            range.size = scalarsIn(type);
        }
    }
    return {pointer, range};
}

std::string Values::constantText(Id id, int depth) const {
    const Op* op = module_.definition(id);
    switch (op == nullptr ? spv::Op::OpNop : op->code) {
    case spv::Op::OpConstantTrue:
        return "true";
    case spv::Op::OpConstantFalse:
        return "false";
    case spv::Op::OpConstantNull:
        return "0";
    case spv::Op::OpConstant:
        return std::string(module_.textOf(*op).substr(module_.textOf(*op).find_last_of(" \t") + 1));
    case spv::Op::OpConstantComposite: {
        if (depth > 1 || op->words.size() - 3 > kMostConstantParts)
            break;
        std::vector<std::string> parts;
        for (const Id part : op->words.subspan(3))
            parts.push_back(constantText(part, depth + 1));
        return concat('(', join(parts, ", "), ')');
    }
    default:
        break;
    }
    return module_.nameOf(id);
}

} // namespace passlens::spirv
