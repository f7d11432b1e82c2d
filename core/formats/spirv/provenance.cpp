#include "core/formats/spirv/provenance.h"

#include "core/model/keywords.h"
#include "core/source/command_line.h"
#include "core/source/lines.h"

#include <algorithm>
#include <array>
#include <map>

namespace passlens::spirv {
namespace {

/// From the registry in SPIRV-Headers' spir-v.xml.
struct Generator {
    std::uint32_t id;
    std::string_view registeredName;
    std::string_view producer;
};
constexpr auto kGenerators = std::to_array<Generator>({
    {8, "Glslang Reference Front End", "glslang"},
    {13, "Shaderc over Glslang", "glslang"},
    {14, "spiregg", "DXC"},
    {40, "Slang Compiler", "Slang"},
});
/// The id of no tool, the assembler's and the linker's say nothing of the compiler.
constexpr std::array<std::uint32_t, 3> kSilentGenerators{0, 7, 17};

/// Empty for a compiler that PassLens does not know, and absent if the module does not say.
std::optional<std::string_view> producerByGenerator(const Module& module) {
    constexpr std::size_t kHeaderCommentBytes = 256;
    const std::uint32_t id = module.words()[2] >> 16U;
    const bool isSilent = std::ranges::count(kSilentGenerators, id) > 0;
    // Assembling loses the id, but a disassembler has named the generator in its opening comment.
    std::string_view comment = std::string_view(module.listing()).substr(0, kHeaderCommentBytes);
    comment = comment.substr(std::min(comment.find("; Generator:"), comment.size()));
    comment = comment.substr(0, comment.find('\n'));
    for (const Generator& generator : kGenerators)
        if (generator.id == id || (isSilent && (contains(comment, generator.registeredName) ||
                                                contains(comment, concat("Unknown(", generator.id, ')')))))
            return generator.producer;
    return isSilent ? std::nullopt : std::optional(std::string_view());
}

std::string languageName(std::uint32_t language) {
    switch (static_cast<spv::SourceLanguage>(language)) {
    case spv::SourceLanguage::ESSL:
    case spv::SourceLanguage::GLSL:
        return "GLSL";
    case spv::SourceLanguage::HLSL:
        return "HLSL";
    default:
        return {};
    }
}

/// glslang records its options as steps such as "define-macro A=1": in comments at SPIR-V 1.0, later as instructions.
std::vector<std::string> glslangSteps(const Module& module) {
    constexpr std::string_view kComment = "// OpModuleProcessed ";
    std::vector<std::string> steps;
    for (const Op& op : module.globals()) {
        if (op.code == spv::Op::OpModuleProcessed)
            steps.emplace_back(op.string(1));
        const std::string_view text = op.code == spv::Op::OpSource ? op.string(4) : module.string(op.result);
        if (text.starts_with(kComment))
            for (const std::string_view line : splitLines(text))
                if (line.starts_with(kComment))
                    steps.emplace_back(line.substr(kComment.size()));
    }
    return steps;
}

/// The same steps from the command line in a DebugEntryPoint, which is all that glslang 16 records at SPIR-V 1.0.
std::vector<std::string> stepsOfCommandLine(const std::vector<std::string>& words) {
    std::vector<std::string> steps;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string word = words[at].starts_with("--") ? lowered(words[at]) : words[at];
        const std::string next = at + 1 < words.size() ? words[at + 1] : "";
        if (isAmong(word, " --define-macro --d "))
            steps.push_back("define-macro " + next);
        else if (isAmong(word, " --undef-macro --u "))
            steps.push_back("undef-macro " + next);
        else if (isAmong(word, " --source-entrypoint --sep "))
            steps.push_back("source-entrypoint " + next);
        else if (word == "--target-env")
            steps.push_back("target-env " + next);
        else if (word == "--hlsl-enable-16bit-types")
            steps.emplace_back("enable-16bit-types");
        else if (word.size() > 2 && (word.starts_with("-D") || word.starts_with("-U")))
            steps.push_back((word[1] == 'D' ? "define-macro " : "undef-macro ") + word.substr(2));
        else if (word.size() > 2 && word.starts_with("-I"))
            steps.push_back("include-folder " + word.substr(2));
    }
    return steps;
}

std::string_view profileOf(spv::ExecutionModel model) {
    using enum spv::ExecutionModel;
    static const std::map<spv::ExecutionModel, std::string_view> kStages{{Vertex, "vs"},
                                                                         {TessellationControl, "hs"},
                                                                         {TessellationEvaluation, "ds"},
                                                                         {Geometry, "gs"},
                                                                         {Fragment, "ps"},
                                                                         {GLCompute, "cs"},
                                                                         {MeshEXT, "ms"},
                                                                         {MeshNV, "ms"},
                                                                         {TaskEXT, "as"},
                                                                         {TaskNV, "as"},
                                                                         {RayGenerationKHR, "rgen"},
                                                                         {IntersectionKHR, "rint"},
                                                                         {AnyHitKHR, "rahit"},
                                                                         {ClosestHitKHR, "rchit"},
                                                                         {MissKHR, "rmiss"},
                                                                         {CallableKHR, "rcall"}};
    return kStages.contains(model) ? kStages.at(model) : "";
}

/// In DXC's spelling. The module itself gives the stage and the entry point, so there always are some.
std::string glslangArguments(const Module& module, const std::vector<std::string>& steps) {
    std::vector<std::string> words;
    if (const auto entry = std::ranges::find(module.globals(), spv::Op::OpEntryPoint, &Op::code);
        entry != module.globals().end())
        words = {"-T", concat(profileOf(static_cast<spv::ExecutionModel>(entry->word(1))), "_6_0"), "-E",
                 std::string(entry->string(3))};
    std::string vulkan = "vulkan1.0";
    std::string spirv;
    for (const std::string& step : steps) {
        const std::string name = step.substr(0, step.find(' '));
        const std::string value = step.substr(step.find(' ') + 1);
        static const std::map<std::string, std::string> kOptions{
            {"define-macro", "-D"}, {"undef-macro", "-U"}, {"source-entrypoint", "-E"}, {"include-folder", "-I"}};
        if (kOptions.contains(name))
            words.insert(words.end(), {kOptions.at(name), value});
        else if (name == "enable-16bit-types")
            words.emplace_back("-enable-16bit-types");
        else if (name == "target-env" && value.starts_with("vulkan"))
            vulkan = value;
        else if (name == "target-env" && value.starts_with("spirv"))
            spirv = value;
    }
    words.push_back(concat("-fspv-target-env=", vulkan, spirv));
    return joinCommandLine(words);
}

} // namespace

Provenance provenanceOf(const Module& module) {
    constexpr std::string_view kDxcOptions = "dxc-cl-option:";
    Provenance provenance;
    std::string_view signature;
    bool describesEntryPoint = false;
    for (const Op& op : module.globals()) {
        if (op.code == spv::Op::OpSource) {
            provenance.language = languageName(op.word(1));
        } else if (op.debug == DebugOp::CompilationUnit) {
            provenance.language = languageName(module.number(op, DebugCompilationUnit::Language));
        } else if (op.debug == DebugOp::EntryPoint && !std::exchange(describesEntryPoint, true)) {
            signature = module.string(op.operand(DebugEntryPoint::Signature));
            provenance.arguments = trimmed(module.string(op.operand(DebugEntryPoint::Arguments)));
        } else if (op.code == spv::Op::OpModuleProcessed && op.string(1).starts_with(kDxcOptions)) {
            provenance.arguments = trimmed(op.string(1).substr(kDxcOptions.size()));
        }
    }
    const std::vector<std::string> words = splitCommandLine(provenance.arguments);
    std::vector<std::string> steps = glslangSteps(module);
    // Logs have lost the generator, so there what the compiler says of itself has to do.
    if (const std::optional<std::string_view> producer = producerByGenerator(module))
        provenance.producer = *producer;
    else if (std::ranges::any_of(words, [](const std::string& word) { return isAmong(word, " -spirv /spirv "); }))
        provenance.producer = "DXC";
    else if (signature == "slangc")
        provenance.producer = "Slang";
    else if (signature == "glslang" ||
             std::ranges::any_of(steps, [](const std::string& step) { return step.starts_with("client "); }))
        provenance.producer = "glslang";
    if (provenance.producer == "glslang") {
        // The recorded steps come last and win, since a command line has lost its quotes.
        const std::vector<std::string> fromCommand = stepsOfCommandLine(words);
        steps.insert(steps.begin(), fromCommand.begin(), fromCommand.end());
        provenance.arguments = glslangArguments(module, steps);
    }
    return provenance;
}

} // namespace passlens::spirv
