#include "core/formats/spirv/validation.h"

#include "core/formats/spirv/tools.h"
#include "core/formats/spirv/tools_context.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <array>
#include <regex>

namespace passlens::spirv {
namespace {

constexpr std::size_t kLongestMessage = 400;

enum class SourceText : std::uint8_t { Kept, Emptied };
enum class Rules : std::uint8_t { Final, BeforeLegalisation };

/// The validator stops at its first complaint. Two common ones can be taken out of its way: positions beyond the source
/// text, by emptying that, and forward references. Both are reported apart.
struct PreparedModule {
    Words words;
    std::vector<const Op*> origins; ///< For each instruction of `words`.
    const Op* forwardReference = nullptr;
};

bool refersForward(const Module& module, const Op& op) {
    return op.set == DebugSet::NonSemantic && op.code == spv::Op::OpExtInst &&
           std::ranges::any_of(op.idWords, [&](std::uint16_t at) {
               const Op* target = module.definition(op.words[at]);
               return target != nullptr && target->isDebug() && target > &op;
           });
}

/// `origin` is null for an instruction that the module does not have.
void emit(PreparedModule& prepared, std::uint32_t opcode, std::span<const std::uint32_t> operands, const Op* origin) {
    prepared.words.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift | opcode);
    prepared.words.insert(prepared.words.end(), operands.begin(), operands.end());
    prepared.origins.push_back(origin);
}

PreparedModule prepare(const Module& module, SourceText text) {
    constexpr std::size_t kBoundWord = 3;
    PreparedModule prepared;
    const auto forward =
        std::ranges::find_if(module.globals(), [&](const Op& op) { return refersForward(module, op); });
    prepared.forwardReference = forward == module.globals().end() ? nullptr : &*forward;
    prepared.words.reserve(module.words().size());
    prepared.words.assign(module.words().begin(), module.words().begin() + kHeaderWords);
    bool needsExtension = prepared.forwardReference != nullptr;
    Id emptyText = 0;
    for (const Op& op : module.ops()) {
        const auto opcode = static_cast<std::uint32_t>(op.code);
        if (op.code != spv::Op::OpCapability && std::exchange(needsExtension, false))
            emit(prepared, static_cast<std::uint32_t>(spv::Op::OpExtension),
                 wordsOfString("SPV_KHR_relaxed_extended_instruction"), nullptr);
        if (op.code == spv::Op::OpString && emptyText == 0 && prepared.words[kBoundWord] >= module.idBound()) {
            emptyText = prepared.words[kBoundWord]++;
            emit(prepared, opcode, std::array{emptyText, 0U}, nullptr);
        }
        // Empty rather than absent: the validator throws when it wants to quote a source that has no text operand.
        if (op.debug == DebugOp::Source && emptyText != 0 &&
            (op.operandCount() == 1 ||
             (text == SourceText::Emptied &&
              module.definition(op.operand(DebugSource::Text), spv::Op::OpString) != nullptr)))
            emit(prepared, opcode,
                 std::array{op.word(1), op.word(2), op.word(3), op.word(4), op.operand(DebugSource::File), emptyText},
                 &op);
        else if (prepared.forwardReference != nullptr && module.indexOf(op) < count(module.globals()) &&
                 refersForward(module, op))
            emit(prepared, static_cast<std::uint32_t>(kExtInstWithForwardRefs), op.words.subspan(1), &op);
        else if (op.debug != DebugOp::SourceContinued || text == SourceText::Kept)
            emit(prepared, opcode, op.words.subspan(1), &op);
    }
    return prepared;
}

struct Complaint {
    std::string text;
    const Op* op = nullptr;
};

std::optional<Complaint> runValidator(const PreparedModule& prepared, const ValidationOptions& options,
                                      Rules rules = Rules::BeforeLegalisation) {
    using Layout = ValidationOptions::Layout;
    spv_target_env environment = universalEnvironment(prepared.words[1]);
    if (!options.environment.empty())
        spvParseTargetEnv(options.environment.c_str(), &environment);
    spvtools::ValidatorOptions settings;
    settings.SetBeforeHlslLegalization(rules == Rules::BeforeLegalisation);
    settings.SetSkipBlockLayout(options.layout == Layout::Unchecked && rules != Rules::Final);
    settings.SetRelaxBlockLayout(options.layout == Layout::Relaxed);
    settings.SetScalarBlockLayout(options.layout == Layout::Scalar);
    settings.SetFriendlyNames(false);
    ToolsContext context(environment);
    spv_const_binary_t binary{prepared.words.data(), prepared.words.size()};
    if (spvValidateWithOptions(context.get(), settings, &binary, context.diagnostic()) == SPV_SUCCESS)
        return std::nullopt;
    const std::size_t number = context.position().index;
    const std::string message = context.message();
    return Complaint{
        std::string(trimmed(message.substr(0, message.find("\n  --> ")))), // What follows quotes the source.
        number >= 1 && number <= prepared.origins.size() ? prepared.origins[number - 1] : nullptr};
}

bool blamesTheVersion(const Complaint& complaint) {
    return std::ranges::any_of(std::array{"version", "SPIR-V 1.", "interface", "extension"},
                               [&](const char* word) { return contains(complaint.text, word); });
}

/// Tries every version, and leaves the best in `prepared`. Returns what is still wrong there.
std::optional<Complaint> validateAtBestVersion(PreparedModule& prepared, const ValidationOptions& options) {
    std::optional<Complaint> best;
    std::uint32_t bestVersion = versionWord(kNewestMinorVersion);
    for (std::uint32_t minor = 0; minor <= kNewestMinorVersion; ++minor) {
        prepared.words[1] = versionWord(minor);
        const std::optional<Complaint> complaint = runValidator(prepared, options);
        if (!complaint)
            return std::nullopt;
        if (!best && !blamesTheVersion(*complaint)) {
            best = complaint;
            bestVersion = prepared.words[1];
        }
    }
    prepared.words[1] = bestVersion;
    return best;
}

std::string withoutIds(const std::string& complaint) {
    static const std::regex kId(R"('?\d+\[%[^\]]*\]'?|%\w+|<\d+>|(?:<id>|\bid|\bID):? '?\d+\b(?!\[)'?)");
    const std::string firstLine = complaint.substr(0, std::min(complaint.find('\n'), kLongestMessage));
    return std::string(trimmed(std::regex_replace(firstLine, kId, "(id)")));
}

} // namespace

std::vector<Defect> validate(const Module& module, const ValidationOptions& options) {
    std::vector<Defect> defects;
    PreparedModule prepared = prepare(module, SourceText::Kept);
    if (prepared.forwardReference != nullptr) {
        Defect& defect = defects.emplace_back();
        defect.message = "a debug instruction refers to one further on, which needs OpExtInstWithForwardRefsKHR";
        defect.detail = module.textOf(*prepared.forwardReference);
        defect.text = prepared.forwardReference->text;
        defect.expected = options.beforeLegalisation;
    }
    const auto complaintAbout = [&options](PreparedModule& candidate) {
        const std::optional<Complaint> first = runValidator(candidate, options);
        return first && options.versionGuessed && blamesTheVersion(*first) ? validateAtBestVersion(candidate, options)
                                                                           : first;
    };
    if (!options.codeIsLegal && !runValidator(prepared, options, Rules::Final))
        return defects;
    // Nothing in a module says for certain that it has been legalised, or which layouts the device allows, so only the
    // laxer rules make a finding.
    std::optional<Complaint> complaint = complaintAbout(prepared);
    const bool hasOtherVersion = prepared.words[1] != module.words()[1];
    if (!complaint && !options.codeIsLegal && (!hasOtherVersion || runValidator(prepared, options, Rules::Final)))
        defects.push_back({Defect::Kind::NeedsLaxerRules});
    if (const Op* const op = complaint ? complaint->op : nullptr;
        complaint && op != nullptr && op->set == DebugSet::NonSemantic && op->debug != DebugOp::Source &&
        op->debug != DebugOp::SourceContinued) {
        PreparedModule withoutText = prepare(module, SourceText::Emptied);
        std::optional<Complaint> other = complaintAbout(withoutText);
        if (!other || other->text != complaint->text)
            defects.push_back({Defect::Kind::PositionRejected, {}, complaint->text, op->text});
        complaint = std::move(other);
    }
    if (complaint) {
        Defect& defect = defects.emplace_back();
        defect.message = withoutIds(complaint->text);
        defect.detail = complaint->text;
        defect.text = complaint->op == nullptr ? TextSpan{} : complaint->op->text;
        defect.expected = options.beforeLegalisation && (complaint->op == nullptr || !complaint->op->isDebug());
        defect.hidesOthers = true;
    }
    return defects;
}

std::uint32_t guessVersion(const Module& module) {
    PreparedModule prepared = prepare(module, SourceText::Emptied);
    validateAtBestVersion(prepared, {});
    return prepared.words[1];
}

} // namespace passlens::spirv
