#include "core/frontends/pass_list.h"

#include "core/frontends/slang_arguments.h"
#include "core/model/keywords.h"
#include "core/source/command_line.h"
#include "core/support/files.h"

#include <algorithm>
#include <map>

namespace passlens {
namespace {

constexpr std::string_view kConfigFlag = "-Oconfig=";

/// A comma separates passes, unless it is in quotes.
std::vector<std::string> wordsOf(std::string passes) {
    bool isQuoted = false;
    for (char& character : passes) {
        isQuoted = isQuoted != (character == '"' || character == '\'');
        character = character == ',' && !isQuoted ? ' ' : character;
    }
    return splitCommandLine(passes);
}

/// Reports print a pass's name, which is not always its flag.
std::string flagOf(const std::string& name) {
    static const std::map<std::string, std::string> kFlags{
        {"convert-to-half-pass", "convert-relaxed-to-half"},
        {"fix-for-funcall-param", "fix-func-call-param"},
        {"interp-fixup", "interpolate-fixup"},
        {"remove-unused-interface-variables-pass", "remove-unused-interface-variables"}};
    return "--" + (kFlags.contains(name) ? kFlags.at(name) : name);
}

void addFlags(const std::vector<std::string>& words, bool isConfigFile, std::vector<std::string>& flags) {
    // These only steer spirv-opt's own validation and printing. PassLens validates and reads each stage itself.
    constexpr std::string_view kNoEffect = " none print-all time-report skip-validation validate-after-all "
                                           "before-hlsl-legalization relax-logical-pointer relax-struct-store "
                                           "relax-block-layout scalar-block-layout workgroup-scalar-block-layout "
                                           "skip-block-layout ";
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        const std::string name = word.substr(word.starts_with("--") ? 2 : 0);
        if (isAmong(word, " legalize optimize size ")) {
            flags.emplace_back("--legalize-hlsl");
            if (word != "legalize")
                flags.emplace_back(word == "size" ? "-Os" : "-O");
        } else if (word == "-O" || word == "-Os") {
            flags.push_back(word);
        } else if (word.starts_with(kConfigFlag) && !isConfigFile) {
            addFlags(splitCommandLine(readSource(word.substr(kConfigFlag.size()))), true, flags);
        } else if (name.starts_with('-') || isAmong(name, " help version ")) {
            throw UserError("--passes", concat("unknown pass '", word, "'"));
        } else if (takesSeparateValue(word) && at + 1 < words.size()) {
            flags.push_back(concat("--", name, '=', words[++at]));
        } else if (!isAmong(name, kNoEffect)) {
            flags.push_back(flagOf(name));
        }
    }
}

} // namespace

bool takesSeparateValue(std::string_view flag) {
    constexpr std::string_view kTakeValue = " set-spec-const-default-value convert-to-sampled-image loop-fission "
                                            "loop-fusion loop-unroll-partial loop-peeling-threshold target-env ";
    return isAmong(flag.substr(flag.starts_with("--") ? 2 : 0), kTakeValue);
}

std::string passesFor(const std::string& passes, const Provenance& origin, const std::vector<std::string>& arguments) {
    const bool isSlangs = origin.producer == kSlang;
    if (isSlangs && isAmong(passes, " optimize legalize "))
        return passes == "optimize" ? slangPasses(arguments) : "none";
    if ((origin.language != "GLSL" && !isSlangs) || !isAmong(passes, " optimize size "))
        return passes;
    return passes == "size" ? "-Os" : "-O";
}

std::vector<std::string> optimiserFlags(const std::string& passes) {
    std::vector<std::string> flags;
    addFlags(wordsOf(passes), false, flags);
    return flags;
}

bool isPassNamed(std::string_view pass, std::string_view name) {
    const auto flag = [](std::string_view word) {
        return flagOf(std::string(word.substr(std::min(word.find_first_not_of('-'), word.size()))));
    };
    return flag(pass) == flag(name) || flag(pass.substr(0, pass.find('='))) == flag(name);
}

void requireAmongPasses(const std::vector<std::string>& without, const std::vector<std::string>& passes) {
    for (const std::string& name : without)
        if (std::ranges::none_of(passes, [&](const std::string& pass) { return isPassNamed(pass, name); }))
            throw UserError(
                "--without",
                concat("'", name, "' is not one of this pipeline's passes; a report with --format json lists them"));
}

} // namespace passlens
