#include "core/frontends/build_command.h"

#include "core/frontends/option_words.h"
#include "core/frontends/pass_list.h"
#include "core/frontends/slang_arguments.h"
#include "core/model/keywords.h"
#include "core/support/files.h"

#include <algorithm>
#include <map>
#include <span>

namespace passlens {
namespace {

using Words = std::vector<std::string>;

std::string programNamedBy(std::string word) {
    std::ranges::replace(word, '\\', '/');
    const std::string name = lowered(fileName(word));
    return name.substr(0, name.size() - (name.ends_with(".exe") ? 4 : 0));
}

bool isGlslang(const std::string& program) {
    return isAmong(program, " glslang glslangvalidator glslc ");
}

/// Empty if the word names no stage.
std::string profileOf(const std::string& stage) {
    static const std::map<std::string, std::string> kProfiles{
        {"vert", "vs"},     {"vertex", "vs"},  {"tesc", "hs"},     {"tesscontrol", "hs"}, {"tese", "ds"},
        {"tesseval", "ds"}, {"geom", "gs"},    {"geometry", "gs"}, {"frag", "ps"},        {"fragment", "ps"},
        {"comp", "cs"},     {"compute", "cs"}, {"mesh", "ms"},     {"task", "as"}};
    if (isAmong(stage, " rgen rint rahit rchit rmiss rcall "))
        return stage + "_6_0";
    return kProfiles.contains(stage) ? kProfiles.at(stage) + "_6_0" : "";
}

/// Reads glslang's options and glslc's, which do not clash but for `-S` and `-x`.
class GlslangCommand {
public:
    GlslangCommand(std::span<const std::string> words, bool isGlslc) : words_(words), isGlslc_(isGlslc) {}

    BuildCommand read() && {
        while (!words_.empty()) {
            std::string word = words_.take({});
            if (word.starts_with('-') && word.size() > 1) {
                readOption(word);
            } else {
                std::ranges::replace(word, '\\', '/');
                arguments_.source = word;
            }
        }
        arguments_.entry = sourceEntry_.empty() ? arguments_.entry : sourceEntry_;
        arguments_.targetEnvironment = vulkan_ + spirv_;
        const bool isHlsl = isHlsl_ || lowered(arguments_.source).ends_with(".hlsl");
        if (isHlsl && (isGlslc_ || !isUnoptimised_))
            passes_.insert(passes_.begin(), "--legalize-hlsl");
        arguments_.compiler = "glslang";
        return {std::move(arguments_), isUnoptimised_ && !isGlslc_ ? "" : join(passes_, " ")};
    }

private:
    void readOption(const std::string& word) {
        const std::size_t sign = word.starts_with("--") || word.starts_with("-f") ? word.find('=') : std::string::npos;
        const std::string name = word.starts_with("--") ? lowered(word.substr(0, sign)) : word.substr(0, sign);
        const auto value = [&] { return sign == std::string::npos ? words_.take(word) : word.substr(sign + 1); };
        if (word == "-D" && !isGlslc_)
            isHlsl_ = true;
        else if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I"))
            arguments_.parse({word.substr(0, 2), words_.joinedValue(word)}, CompilerArguments::Origin::User);
        else if (isAmong(name, " --d --define-macro --u --undef-macro "))
            arguments_.parse({name[2] == 'd' ? "-D" : "-U", value()}, CompilerArguments::Origin::User);
        else if (name == "-fshader-stage" || (name == "-S" && !isGlslc_))
            arguments_.profile = profileOf(value());
        else if (isAmong(name, " -e --entry-point -fentry-point "))
            arguments_.entry = value();
        else if (isAmong(name, " --sep --source-entrypoint "))
            sourceEntry_ = value();
        else if (isAmong(name, " --target-env --target-spv "))
            setTarget(value());
        else if (word.starts_with("-x") && isGlslc_)
            isHlsl_ = words_.joinedValue(word) == "hlsl";
        else if (isAmong(name, " -O -Os -O0 -Od "))
            setLevel(name);
        else if (isAmong(name, " --hlsl-enable-16bit-types -fhlsl-16bit-types "))
            arguments_.other.emplace_back("-enable-16bit-types");
        else
            readOther(word, name);
    }

    void setTarget(const std::string& target) {
        if (target.starts_with("opengl"))
            throw UserError("--command", "this compiles for OpenGL, and PassLens compiles for Vulkan alone");
        if (target.starts_with("vulkan"))
            vulkan_ = target == "vulkan" ? "vulkan1.0" : target;
        else
            spirv_ = target;
    }

    /// The last holds in glslc. glslang runs both -O and -Os, and -Od wins over them.
    void setLevel(const std::string& level) {
        if (isGlslc_)
            passes_.clear();
        isUnoptimised_ = isUnoptimised_ || level == "-Od";
        if (isAmong(level, " -O -Os ") && std::ranges::count(passes_, level) == 0)
            passes_.insert(level == "-O" ? passes_.begin() : passes_.end(), level);
    }

    /// What changes the code is kept, so that the result can name it as ignored.
    void readOther(const std::string& word, const std::string& name) {
        if (isAmong(name, " -o --vn --variable-name --depfile -MF -MT ")) {
            arguments_.dropped.push_back(name);
            words_.take(word);
            return;
        }
        if (word.starts_with("-G"))
            setTarget("opengl");
        const bool changesNothing =
            word.starts_with("-V") || word.starts_with("-g") || word.starts_with("-mfmt") ||
            isAmong(name, " -c -C -H -l -M -MD -MM -s -S -t -w -Werror -x --quiet --spirv-val --amb --aml "
                          "--auto-map-bindings --auto-map-locations -fauto-bind-uniforms -fauto-map-locations "
                          "--enhanced-msgs --error-column --absolute-path ");
        if (!changesNothing)
            arguments_.other.push_back(word);
        if (isAmong(word, " -P --P --preamble-text --glsl-version --client --uniform-base -flimit-file "))
            arguments_.other.push_back(words_.take(word));
        // Those for bindings take a stage, numbers and registers, as many as there are.
        const auto isOperand = [](const std::string& each) {
            return !each.starts_with('-') && each.find_first_of("./\\") == std::string::npos;
        };
        while (!changesNothing && !words_.empty() && isOperand(words_.front()) && !isFile(words_.front()))
            arguments_.other.push_back(words_.take(word));
    }

    OptionWords words_;
    bool isGlslc_;
    CompilerArguments arguments_;
    std::string sourceEntry_;
    std::string vulkan_ = "vulkan1.0";
    std::string spirv_;
    Words passes_;
    bool isHlsl_ = false;
    bool isUnoptimised_ = false;
};

/// Its flags, less the files that it reads and writes.
Words passesOf(std::span<const std::string> words) {
    Words flags;
    for (std::size_t at = 0; at < words.size() && !isAmong(words[at], " && ; | "); ++at) {
        if (words[at] == "-o")
            ++at;
        else if (words[at] != "-" &&
                 (words[at].starts_with('-') || (!flags.empty() && takesSeparateValue(words[at - 1]))))
            flags.push_back(words[at]);
    }
    return flags;
}

} // namespace

bool startsWithCompiler(std::string_view text) {
    const Words words = splitCommandLine(text);
    return !words.empty() && (isGlslang(programNamedBy(words.front())) || programNamedBy(words.front()) == "slangc");
}

BuildCommand parseBuildCommand(const std::string& command) {
    const bool isInFile = command.starts_with('@') && isFile(command.substr(1));
    Words words = splitCommandLine(isInFile ? readSource(command.substr(1)) : command);
    const auto optimiser = std::ranges::find(words, "spirv-opt", programNamedBy);
    const Words following = optimiser == words.end() ? Words{} : passesOf({optimiser + 1, words.end()});
    if (optimiser != words.end() && optimiser != words.begin() && std::prev(optimiser)->ends_with(';'))
        std::prev(optimiser)->pop_back();
    words.erase(std::find_if(words.begin(), optimiser, [](const std::string& word) { return isAmong(word, " && | "); }),
                words.end());
    std::erase(words, "");
    const std::string program = words.empty() ? "" : programNamedBy(words.front());
    BuildCommand parsed;
    if (isGlslang(program)) {
        parsed = GlslangCommand(std::span(words).subspan(1), program == "glslc").read();
    } else if (program == "slangc") {
        parsed.arguments.compiler = kSlang;
        parsed.arguments.parse({words.begin() + 1, words.end()}, CompilerArguments::Origin::User);
        if (!following.empty())
            parsed.passes = slangPasses(parsed.arguments.other);
    } else {
        parsed.arguments.parse(words, CompilerArguments::Origin::User);
        if (!following.empty())
            parsed.passes = parsed.arguments.has("-O0") || parsed.arguments.has("-Od") ? "legalize" : "optimize";
    }
    if (isInFile)
        parsed.arguments.responseFiles.insert(parsed.arguments.responseFiles.begin(), command.substr(1));
    parsed.passes = trimmed(concat(parsed.passes, ' ', joinCommandLine(following)));
    if (isGlslang(program) && parsed.passes.empty())
        parsed.passes = "none";
    return parsed;
}

} // namespace passlens
