#include "core/formats/spirv/module.h"

#include "core/formats/spirv/assembly_text.h"
#include "core/formats/spirv/debug_enums.h"
#include "core/formats/spirv/quick_listing.h"
#include "core/formats/spirv/tools.h"
#include "core/formats/spirv/tools_context.h"

#include <algorithm>
#include <cstring>

namespace passlens::spirv {
namespace {

constexpr std::size_t kUsualWords = 4;

bool isIdOperand(spv_operand_type_t type) {
    return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID ||
           type == SPV_OPERAND_TYPE_SCOPE_ID;
}

struct ParseState {
    std::span<const std::uint32_t> rest;
    std::vector<Op>& ops;
    std::vector<std::uint16_t>& idWords;
    std::vector<std::pair<Id, DebugSet>> debugImports;
};

spv_result_t addInstruction(void* data, const spv_parsed_instruction_t* parsed) {
    ParseState& state = *static_cast<ParseState*>(data);
    Op op;
    op.code = static_cast<spv::Op>(parsed->opcode);
    op.type = parsed->type_id;
    op.result = parsed->result_id;
    op.words = state.rest.first(parsed->num_words);
    state.rest = state.rest.subspan(parsed->num_words);

    const std::size_t firstId = state.idWords.size();
    for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands))
        if (isIdOperand(operand.type))
            state.idWords.push_back(operand.offset);
    op.idWords = std::span(state.idWords).subspan(firstId);

    if (op.code == spv::Op::OpExtInstImport && op.string(2).starts_with("NonSemantic.Shader.DebugInfo."))
        state.debugImports.emplace_back(op.result, DebugSet::NonSemantic);
    else if (op.code == spv::Op::OpExtInstImport && op.string(2) == "OpenCL.DebugInfo.100")
        state.debugImports.emplace_back(op.result, DebugSet::OpenCl);
    if (parsed->ext_inst_type != SPV_EXT_INST_TYPE_NONE && op.words.size() >= kFirstExtendedOperand) {
        const auto import = std::ranges::find(state.debugImports, op.word(3), &std::pair<Id, DebugSet>::first);
        if (import != state.debugImports.end()) {
            op.set = import->second;
            op.debug = static_cast<DebugOp>(op.word(4));
        }
    }
    state.ops.push_back(op);
    return SPV_SUCCESS;
}

bool endsMidInstruction(const Words& words) {
    std::size_t at = kHeaderWords;
    while (at < words.size() && (words[at] >> spv::WordCountShift) != 0)
        at += words[at] >> spv::WordCountShift;
    return at > words.size();
}

} // namespace

std::string_view stringAt(std::span<const std::uint32_t> words, std::size_t position) {
    if (position >= words.size())
        return {};
    const auto* characters = reinterpret_cast<const char*>(words.data() + position);
    return {characters, strnlen(characters, (words.size() - position) * sizeof(std::uint32_t))};
}

bool Op::isConstant() const {
    const std::string_view name = opcodeName(static_cast<std::uint32_t>(code));
    return name.starts_with("Constant") || name.starts_with("SpecConstant");
}

bool Op::isType() const {
    return opcodeName(static_cast<std::uint32_t>(code)).starts_with("Type");
}

Module::Module(Words words, std::string text) : words_(std::move(words)), listing_(std::move(text)) {
    try {
        parse();
    } catch (const FormatError&) {
        replaceZeroIds();
        if (idForZero_ == 0)
            throw;
        parse();
    }
    if (!listing_.empty() && attachText())
        return;
    listing_ = quickListing(*this, ops_);
    if (!listing_.empty())
        return;
    listing_ = disassemble(words_);
    if (!attachText())
        throw FormatError("its disassembly does not have one line for each instruction");
}

void Module::replaceZeroIds() {
    constexpr std::size_t kBound = 3;
    std::vector<Id> sets; // All of whose operands are ids.
    for (std::size_t at = kHeaderWords, size = 0; at < words_.size(); at += size) {
        size = words_[at] >> spv::WordCountShift;
        if (size == 0 || at + size > words_.size() || words_[kBound] == 0 || words_[kBound] > kHighestId)
            return;
        const std::span words = std::span(words_).subspan(at, size);
        const auto code = static_cast<spv::Op>(words.front() & spv::OpCodeMask);
        if (code == spv::Op::OpExtInstImport && stringAt(words, 2).starts_with("NonSemantic.Shader.DebugInfo."))
            sets.push_back(words[1]);
        if ((code != spv::Op::OpExtInst && code != kExtInstWithForwardRefs) || size < kFirstExtendedOperand ||
            std::ranges::count(sets, words[3]) == 0)
            continue;
        for (Id& operand : words.subspan(kFirstExtendedOperand))
            if (operand == 0)
                operand = idForZero_ = idForZero_ == 0 ? words_[kBound]++ : idForZero_;
    }
}

void Module::parse() {
    ops_.clear();
    idWords_.clear();
    if (endsMidInstruction(words_))
        throw FormatError("it is cut short, in the middle of an instruction");
    ops_.reserve(words_.size() / kUsualWords);
    idWords_.reserve(words_.size()); // Never grows past this, so the spans into it stay valid.
    ParseState state{std::span(words_).subspan(kHeaderWords), ops_, idWords_, {}};
    ToolsContext context;
    context.require(spvBinaryParse(context.get(), &state, words_.data(), words_.size(), nullptr, addInstruction,
                                   context.diagnostic()));

    const Id highest = ops_.empty() ? 0 : std::ranges::max(ops_, {}, &Op::result).result;
    if (highest > kHighestId)
        throw FormatError(concat("it uses the id ", highest, ", and the limit is ", kHighestId));
    definitions_.assign(highest + 1, kNone);
    for (const Op& op : ops_)
        if (op.result != 0)
            definitions_[op.result] = indexOf(op);
    globalCount_ = std::ranges::find(ops_, spv::Op::OpFunction, &Op::code) - ops_.begin();
    fromLlvm_ = std::ranges::any_of(
        globals(), [](const Op& op) { return op.code == spv::Op::OpModuleProcessed && op.string(1) == kFromLlvmNote; });
}

bool Module::attachText() {
    const std::vector<TextSpan> lines = instructionLines(listing_);
    if (lines.size() != ops_.size())
        return false;
    for (std::size_t index = 0; index < lines.size(); ++index)
        ops_[index].text = lines[index];
    return true;
}

const Op* Module::definition(Id id) const {
    return id < definitions_.size() && definitions_[id] != kNone ? &ops_[definitions_[id]] : nullptr;
}

const Op* Module::definition(Id id, spv::Op code) const {
    const Op* op = definition(id);
    return op != nullptr && op->code == code ? op : nullptr;
}

const Op* Module::definition(Id id, DebugOp debug) const {
    const Op* op = definition(id);
    return op != nullptr && op->debug == debug ? op : nullptr;
}

std::string Module::nameOf(Id id) const {
    const Op* op = definition(id);
    return op == nullptr ? concat('%', id) : std::string(textOf(*op).substr(0, textOf(*op).find_first_of(" \t=")));
}

std::string_view Module::string(Id id) const {
    const Op* op = definition(id, spv::Op::OpString);
    return op == nullptr ? std::string_view{} : op->string(2);
}

std::optional<std::int64_t> Module::integer(Id id) const {
    const Op* constant = definition(id);
    const Op* type = constant == nullptr ? nullptr : definition(constant->type, spv::Op::OpTypeInt);
    if (type == nullptr || (constant->code != spv::Op::OpConstant && constant->code != spv::Op::OpConstantNull))
        return std::nullopt;
    if (type->word(2) > 32)
        return static_cast<std::int64_t>(std::uint64_t{constant->word(4)} << 32U | constant->word(3));
    const bool isSigned = type->word(3) != 0;
    return isSigned ? std::int64_t{static_cast<std::int32_t>(constant->word(3))} : std::int64_t{constant->word(3)};
}

std::uint32_t Module::number(const Op& op, std::size_t operand) const {
    return op.set == DebugSet::OpenCl ? op.operand(operand)
                                      : static_cast<std::uint32_t>(integer(op.operand(operand)).value_or(0));
}

Id Module::pointeeOf(Id value) const {
    const Op* op = definition(value);
    const Op* pointer = op == nullptr ? nullptr : definition(op->type, spv::Op::OpTypePointer);
    return pointer == nullptr ? 0 : pointer->word(3);
}

std::string Module::incompleteness() const {
    Index openFunctions = 0;
    for (const Op& op : ops_) {
        openFunctions +=
            static_cast<Index>(op.code == spv::Op::OpFunction) - static_cast<Index>(op.code == spv::Op::OpFunctionEnd);
        if (op.code == spv::Op::OpEntryPoint && definition(op.word(2)) == nullptr)
            return concat("it ends before the code of its entry point '", op.string(3), "'");
    }
    if (openFunctions > 0)
        return "it ends in the middle of a function";
    if (globalCount_ == ops_.size())
        return "it ends before any function";
    const bool callsNothing = std::ranges::any_of(
        ops_, [this](const Op& op) { return op.code == spv::Op::OpFunctionCall && definition(op.word(3)) == nullptr; });
    return callsNothing ? "it ends before a function that it calls" : "";
}

} // namespace passlens::spirv
