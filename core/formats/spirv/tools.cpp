#include "core/formats/spirv/tools.h"

#include "core/formats/spirv/tools_context.h"

#include <spirv-tools/optimizer.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <ostream>
#include <regex>

namespace passlens::spirv {
namespace {

constexpr std::string_view kLittleEndianMagic = "\x03\x02\x23\x07";
constexpr std::string_view kBigEndianMagic = "\x07\x23\x02\x03";

bool takeFlag(std::vector<std::string>& flags, std::string_view flag) {
    return std::erase(flags, flag) > 0;
}

} // namespace

spv_target_env universalEnvironment(std::uint32_t version) {
    constexpr std::array kEnvironments{SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2,
                                       SPV_ENV_UNIVERSAL_1_3, SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5,
                                       SPV_ENV_UNIVERSAL_1_6};
    return kEnvironments.at(std::min(minorVersion(version), kNewestMinorVersion));
}

std::string toolsVersion() {
    const std::string_view version = spvSoftwareVersionString();
    return std::string(version.substr(version.starts_with('v') ? 1 : 0));
}

bool toolsAreOutdated() {
    return toolsVersion() < "2025";
}

void ToolsContext::require(spv_result_t result) const {
    if (result == SPV_SUCCESS)
        return;
    static const std::regex kUnknown(
        R"(^Invalid (opcode|Opcode name|extended instruction|[\w -]+ operand:|capability)|unknown extended instruction)");
    std::string cause = message();
    if (std::regex_search(cause, kUnknown))
        cause += concat(" (SPIRV-Tools ", toolsVersion(), " does not know it",
                        toolsAreOutdated() ? "; build PassLens with 2025.1 or later)" : ")");
    const bool inText = diagnostic_ != nullptr && diagnostic_->isTextSource;
    throw FormatError(inText ? concat("line ", position().line + 1, ": ", cause) : cause);
}

std::string_view opcodeName(std::uint32_t opcode) {
    return spvOpcodeString(opcode);
}

bool isTargetEnvironment(const std::string& name) {
    spv_target_env environment{};
    spv_target_env ofPrefix{};
    // The library takes any text that starts with a name.
    return spvParseTargetEnv(name.c_str(), &environment) &&
           (!spvParseTargetEnv(name.substr(0, name.size() - 1).c_str(), &ofPrefix) || ofPrefix != environment);
}

std::uint32_t newestMinorVersionOf(const std::string& environment) {
    spv_target_env parsed = SPV_ENV_UNIVERSAL_1_6;
    spvParseTargetEnv(environment.c_str(), &parsed);
    // The assembler writes an environment's newest version into the header.
    ToolsContext context(parsed);
    spv_binary binary = nullptr;
    constexpr std::string_view kSmallest = "OpCapability Shader";
    context.require(spvTextToBinary(context.get(), kSmallest.data(), kSmallest.size(), &binary, context.diagnostic()));
    const std::uint32_t minor = minorVersion(binary->code[1]);
    spvBinaryDestroy(binary);
    return minor;
}

bool hasMagicNumber(std::string_view bytes) {
    return bytes.starts_with(kLittleEndianMagic) || bytes.starts_with(kBigEndianMagic);
}

Words wordsFromBytes(std::string_view bytes) {
    if (bytes.size() < kHeaderWords * sizeof(std::uint32_t) || bytes.size() % sizeof(std::uint32_t) != 0)
        throw FormatError(concat("it is cut short: ", bytes.size(), " bytes are not a header and whole 32-bit words"));
    Words words(bytes.size() / sizeof(std::uint32_t));
    std::memcpy(words.data(), bytes.data(), bytes.size());
    if (words.front() != spv::MagicNumber)
        for (std::uint32_t& word : words)
            word = word >> 24U | (word >> 8U & 0xff00U) | (word << 8U & 0xff0000U) | word << 24U;
    return words;
}

Words wordsOfString(std::string_view text) {
    Words words((text.size() / sizeof(std::uint32_t)) + 1);
    std::ranges::copy(text, reinterpret_cast<char*>(words.data()));
    return words;
}

std::string bytesOf(const Words& words) {
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint32_t)};
}

bool isWellFormed(const Words& words) {
    ToolsContext context;
    return spvBinaryParse(context.get(), nullptr, words.data(), words.size(), nullptr, nullptr, context.diagnostic()) ==
           SPV_SUCCESS;
}

Words assemble(std::string_view text, std::uint32_t version) {
    ToolsContext context;
    spv_binary binary = nullptr;
    context.require(spvTextToBinaryWithOptions(context.get(), text.data(), text.size(),
                                               SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &binary,
                                               context.diagnostic()));
    Words words(binary->code, binary->code + binary->wordCount);
    spvBinaryDestroy(binary);
    words[1] = version;
    return words;
}

std::string disassemble(const Words& words) {
    ToolsContext context;
    spv_text text = nullptr;
    context.require(spvBinaryToText(context.get(), words.data(), words.size(), SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                                    &text, context.diagnostic()));
    std::string listing(text->str, text->length);
    spvTextDestroy(text);
    return listing;
}

std::optional<Words> optimise(const Words& words, const std::vector<std::string>& flags, std::ostream& out) {
    std::vector<std::string> passes = flags;
    spv_target_env environment = SPV_ENV_UNIVERSAL_1_6; // As in spirv-opt.
    constexpr std::string_view kEnvironmentFlag = "--target-env=";
    std::erase_if(passes, [&](const std::string& flag) {
        return flag.starts_with(kEnvironmentFlag) &&
               spvParseTargetEnv(flag.c_str() + kEnvironmentFlag.size(), &environment);
    });
    const bool printsAll = takeFlag(passes, "--print-all");
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    options.set_preserve_bindings(takeFlag(passes, "--preserve-bindings"));
    options.set_preserve_spec_constants(takeFlag(passes, "--preserve-spec-constants"));
    [[maybe_unused]] const bool preserveInterface = takeFlag(passes, "--preserve-interface");

    spvtools::Optimizer optimiser(environment);
    optimiser.SetMessageConsumer(
        [&out](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
            out << (level <= SPV_MSG_ERROR ? "error: " : "warning: ") << message << '\n' << std::flush;
        });
    for (const std::string& pass : passes) {
        constexpr std::string_view kIdBoundFlag = "--max-id-bound=";
        if (pass.starts_with(kIdBoundFlag)) {
            options.set_max_id_bound(std::strtoul(pass.c_str() + kIdBoundFlag.size(), nullptr, 10));
#ifdef PASSLENS_HAVE_PRESERVE_INTERFACE
        } else if (pass == "--dedupe-interlock-invocation") { // --legalize-hlsl runs it, and it has no flag.
            optimiser.RegisterPass(spvtools::CreateInvocationInterlockPlacementPass());
        } else if (!optimiser.RegisterPassFromFlag(pass, preserveInterface)) {
#else
        } else if (!optimiser.RegisterPassFromFlag(pass)) {
#endif
            return std::nullopt;
        }
    }
    optimiser.SetPrintAll(printsAll ? &out : nullptr);
    Words result;
    return optimiser.Run(words.data(), words.size(), &result, options) ? std::optional(std::move(result))
                                                                       : std::nullopt;
}

} // namespace passlens::spirv
