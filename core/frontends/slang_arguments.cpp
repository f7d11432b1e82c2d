#include "core/frontends/slang_arguments.h"

#include "core/frontends/option_words.h"
#include "core/model/keywords.h"
#include "core/support/files.h"

#include <algorithm>
#include <array>
#include <span>

namespace passlens {
namespace {

using Words = std::vector<std::string>;
using NamePair = std::pair<std::string_view, std::string_view>;

constexpr std::string_view kToOptimiser = "-Xspirv-opt";

constexpr auto kStages = std::to_array<NamePair>({{"vertex", "vs"},
                                                  {"fragment", "ps"},
                                                  {"pixel", "ps"},
                                                  {"compute", "cs"},
                                                  {"geometry", "gs"},
                                                  {"hull", "hs"},
                                                  {"domain", "ds"},
                                                  {"mesh", "ms"},
                                                  {"amplification", "as"},
                                                  {"raygeneration", "rgen"},
                                                  {"intersection", "rint"},
                                                  {"anyhit", "rahit"},
                                                  {"closesthit", "rchit"},
                                                  {"miss", "rmiss"},
                                                  {"callable", "rcall"}});

constexpr std::string_view kFlags =
    " -O -O0 -O1 -O2 -O3 -Onone -Odefault -Ohigh -Omaximal -matrix-layout-column-major -matrix-layout-row-major "
    "-fvk-use-scalar-layout -fvk-use-dx-layout -fvk-use-gl-layout -fvk-use-c-layout -fvk-invert-y "
    "-fvk-use-dx-position-w -fvk-use-entrypoint-name -fspv-reflect -enable-effect-annotations "
    "-default-image-format-unknown -disable-dynamic-dispatch -disable-specialization -minimum-slang-optimization "
    "-zero-initialize -ignore-capabilities -restrictive-capability-check -disable-short-circuit -unscoped-enum "
    "-disable-non-essential-validations -preserve-params -obfuscate -msvc-style-bitfield-packing -whole-program "
    "-experimental-feature -no-mangle -no-hlsl-binding -no-hlsl-pack-constant-buffer-elements -loop-inversion "
    "-allow-glsl -emit-spirv-via-glsl -spirv-unified-descriptor-heap-stride ";
constexpr std::string_view kTakeOne =
    " -profile -capability -lang -std -module-name -specialize -conformance -warnings-disable -fp-mode "
    "-floating-point-mode -denorm-mode-fp16 -denorm-mode-fp32 -denorm-mode-fp64 -bindless-space-index "
    "-spirv-resource-heap-stride -spirv-sampler-heap-stride ";
constexpr std::string_view kTakeTwo = " -fvk-b-shift -fvk-s-shift -fvk-t-shift -fvk-u-shift -fvk-bind-globals ";
constexpr std::string_view kDroppedWithValue =
    " -o -r -depfile -reflection-json -separate-debug-info-output -source-embed-style -source-embed-name "
    "-source-embed-language -line-directive-mode -warnings-as-errors -dump-intermediate-prefix -dump-ir-before "
    "-dump-ir-after -pass-through -file-system -diagnostic-color -load-repro -load-core-module -save-core-module ";
/// PassLens asks for debug info itself, and validates each stage.
constexpr std::string_view kIgnored =
    " -- -emit-spirv-directly -skip-spirv-validation -separate-debug-info -debug-info-include-source ";

// The two lists of Slang 2026's slang-glslang.cpp.
constexpr std::string_view kDefaultPasses =
    "wrap-opkill eliminate-dead-branches merge-return inline-entry-points-exhaustive eliminate-dead-functions "
    "eliminate-dead-code-aggressive private-to-local scalar-replacement=100 ccp simplify-instructions "
    "convert-local-access-chains eliminate-local-single-block eliminate-dead-code-aggressive vector-dce";
constexpr std::string_view kHighPasses =
    "wrap-opkill eliminate-dead-branches merge-return inline-entry-points-exhaustive eliminate-dead-functions "
    "eliminate-dead-code-aggressive private-to-local eliminate-local-single-block eliminate-local-single-store "
    "eliminate-dead-code-aggressive scalar-replacement=100 convert-local-access-chains eliminate-local-single-block "
    "eliminate-local-single-store eliminate-dead-code-aggressive compact-ids ssa-rewrite "
    "eliminate-dead-code-aggressive ccp eliminate-dead-code-aggressive loop-unroll eliminate-dead-branches "
    "redundancy-elimination combine-access-chains simplify-instructions scalar-replacement=100 "
    "convert-local-access-chains eliminate-local-single-block eliminate-local-single-store "
    "eliminate-dead-code-aggressive ssa-rewrite eliminate-dead-code-aggressive vector-dce eliminate-dead-inserts "
    "eliminate-dead-branches simplify-instructions if-conversion copy-propagate-arrays reduce-load-size "
    "eliminate-dead-code-aggressive merge-blocks redundancy-elimination eliminate-dead-branches merge-blocks "
    "simplify-instructions compact-ids";

class SlangCommand {
public:
    SlangCommand(std::span<const std::string> words, CompilerArguments::Origin origin, CompilerArguments& arguments)
        : words_(words), origin_(origin), arguments_(arguments) {}

    void read() {
        while (!words_.empty())
            if (const std::string word = words_.take({}); word.starts_with('-') && word.size() > 1)
                readOption(word);
            else if (origin_ == CompilerArguments::Origin::User)
                setSource(word);
    }

private:
    void setSource(std::string path) {
        if (std::exchange(hasSource_, true))
            throw UserError("--command", concat("this names both ", arguments_.source, " and ", path,
                                                "; PassLens compiles one file, which may import the others"));
        std::ranges::replace(path, '\\', '/');
        arguments_.source = std::move(path);
    }

    void readOption(const std::string& word) {
        Words& other = arguments_.other;
        if (word.starts_with("-D")) {
            arguments_.define(words_.joinedValue(word));
        } else if (word.starts_with("-I")) {
            std::ranges::replace(arguments_.includeFolders.emplace_back(words_.joinedValue(word)), '\\', '/');
        } else if (word == "-entry") {
            arguments_.entry = words_.take(word);
        } else if (word == "-stage") {
            const auto* const stage = std::ranges::find(kStages, words_.take(word), &NamePair::first);
            arguments_.profile = stage == kStages.end() ? "" : concat(stage->second, "_6_6");
        } else if (word == "-target") {
            if (const std::string target = words_.take(word); !target.starts_with("spirv"))
                throw UserError("--command", concat("this compiles to ", target, "; PassLens takes slangc's SPIR-V"));
        } else if (isAmong(word, kFlags) || word == "-force-glsl-scalar-layout") {
            other.push_back(isAmong(word, kFlags) ? word : "-fvk-use-scalar-layout");
        } else if (isAmong(word, kTakeOne) || isAmong(word, kTakeTwo)) {
            other.push_back(word);
            for (int values = isAmong(word, kTakeOne) ? 1 : 2; values > 0; --values)
                other.push_back(words_.take(word));
        } else if (word.starts_with("-X")) {
            readDownstream(word);
        } else if (!word.starts_with("-g") && !word.starts_with("-W") && !isAmong(word, kIgnored)) {
            arguments_.dropped.push_back(word);
            if (isAmong(word, kDroppedWithValue) || word.ends_with("-path"))
                words_.take(word);
        }
    }

    /// "-Xspirv-opt FLAG", or "-Xspirv-opt... FLAGS -X.".
    void readDownstream(const std::string& word) {
        const bool isList = word.ends_with("...");
        Words flags{words_.take(word)};
        while (isList && flags.back() != "-X." && !words_.empty())
            flags.push_back(words_.take(word));
        for (const std::string& flag : flags) {
            if (word.starts_with(kToOptimiser) && flag != "-X." && !flag.starts_with("-Oconfig"))
                arguments_.other.insert(arguments_.other.end(), {std::string(kToOptimiser), flag});
            else if (flag != "-X.")
                arguments_.dropped.push_back(concat(word, ' ', flag));
        }
    }

    OptionWords words_;
    CompilerArguments::Origin origin_;
    CompilerArguments& arguments_;
    bool hasSource_ = false;
};

} // namespace

void parseSlangArguments(const Words& words, CompilerArguments::Origin origin, CompilerArguments& arguments) {
    SlangCommand(words, origin, arguments).read();
}

std::string slangPasses(const Words& options) {
    Words passes{std::string(kDefaultPasses)};
    for (std::size_t at = 0; at < options.size(); ++at) {
        if (options[at] == kToOptimiser && at + 1 < options.size())
            passes.push_back(options[++at]);
        else if (isAmong(options[at], " -O0 -Onone "))
            passes.front() = "none";
        else if (options[at].starts_with("-O"))
            passes.front() = isAmong(options[at], " -O -O1 -Odefault ") ? kDefaultPasses : kHighPasses;
    }
    return join(passes, " ");
}

Words withoutSlangPasses(const Words& options) {
    Words kept;
    for (std::size_t at = 0; at < options.size(); ++at) {
        if (options[at] == kToOptimiser)
            ++at;
        else if (!options[at].starts_with("-O"))
            kept.push_back(options[at]);
    }
    kept.emplace_back("-O0");
    return kept;
}

Words slangEntryOptions(const std::string& entry, const std::string& profile) {
    if (entry.empty())
        return {};
    Words words{"-entry", entry};
    if (const auto* const stage = std::ranges::find(kStages, profile.substr(0, profile.find('_')), &NamePair::second);
        stage != kStages.end())
        words.insert(words.end(), {"-stage", std::string(stage->first)});
    return words;
}

} // namespace passlens
