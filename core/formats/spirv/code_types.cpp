// The code's own types, for holding descriptions against.
#include "core/formats/spirv/debug_info_reader.h"

#include <map>

namespace passlens::spirv {

void DebugInfoReader::readCodeTypes() {
    using enum spv::Op;
    using Kind = Type::Kind;
    codeTypes_.assign(module_.globals().size(), kNone);
    std::map<std::pair<Id, std::size_t>, std::string_view> memberNames;
    for (const Op& op : module_.globals()) {
        Type built;
        if (op.code == OpMemberName)
            memberNames.try_emplace({op.word(1), op.word(2)}, op.string(3));
        if (op.code == OpTypeBool) {
            built = {.kind = Kind::Scalar, .name = "bool", .encoding = Type::Encoding::Boolean};
        } else if (op.code == OpTypeFloat) {
            built = {.kind = Kind::Scalar, .sizeBits = op.word(2), .encoding = Type::Encoding::Float};
        } else if (op.code == OpTypeInt) {
            built = {.kind = Kind::Scalar,
                     .sizeBits = op.word(2),
                     .encoding = op.word(3) == 0 ? Type::Encoding::Unsigned : Type::Encoding::Signed};
        } else if (op.code == OpTypeVector || op.code == OpTypeMatrix) {
            built = {.kind = op.code == OpTypeVector ? Kind::Vector : Kind::Matrix,
                     .element = codeType(op.word(2)),
                     .length = op.word(3)};
        } else if (op.code == OpTypeArray || op.code == OpTypeRuntimeArray) {
            const bool isFixed = module_.definition(op.word(3), OpConstant) != nullptr;
            built = {.kind = Kind::Array,
                     .element = codeType(op.word(2)),
                     .length = isFixed ? std::max<std::int64_t>(module_.integer(op.word(3)).value_or(0), 0) : 0};
        } else if (op.code == OpTypeStruct) {
            built.kind = Kind::Struct;
            for (std::size_t word = 2; word < op.words.size(); ++word) {
                const auto name = memberNames.find({op.result, word - 2});
                built.members.push_back(
                    {name == memberNames.end() ? "" : std::string(name->second), codeType(op.words[word])});
            }
        } else if (op.code == OpTypePointer) {
            built.kind = Kind::Pointer;
        } else {
            continue;
        }
        measure(built, snapshot_.codeTypes);
        codeTypes_[module_.indexOf(op)] = append(snapshot_.codeTypes, std::move(built));
    }
}

Index DebugInfoReader::codeType(Id type) const {
    const Op* const op = module_.definition(type);
    return op == nullptr || module_.indexOf(*op) >= count(codeTypes_) ? kNone : codeTypes_[module_.indexOf(*op)];
}

} // namespace passlens::spirv
