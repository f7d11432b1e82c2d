// glslang, for HLSL and GLSL: the built-in one, or the user's program.
#include "core/formats/spirv/module.h"
#include "core/formats/spirv/tools.h"
#include "core/frontends/compile_log.h"
#include "core/frontends/compilers/front_end.h"
#include "core/frontends/glslang_options.h"
#include "core/frontends/source_mirror.h"
#include "core/frontends/target_environment.h"
#include "core/frontends/toolchain.h"
#include "core/model/keywords.h"
#include "core/source/syntax_tree.h"
#include "core/support/files.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <array>
#include <list>

#include <QRegularExpression>

namespace passlens {
namespace {

constexpr int kDefaultVersion = 100;
constexpr std::string_view kEnable16BitTypes = "-enable-16bit-types";

std::optional<EShLanguage> stageOf(const EntryPoint& entry) {
    struct Known {
        std::string_view name;
        EShLanguage stage;
        bool inHlsl;
    };
    constexpr auto kStages = std::to_array<Known>({
        {"vs", EShLangVertex, true},
        {"hs", EShLangTessControl, true},
        {"ds", EShLangTessEvaluation, true},
        {"gs", EShLangGeometry, true},
        {"ps", EShLangFragment, true},
        {"cs", EShLangCompute, true},
        {"ms", EShLangMesh, false},
        {"as", EShLangTask, false},
        {"rgen", EShLangRayGen, false},
        {"rint", EShLangIntersect, false},
        {"rahit", EShLangAnyHit, false},
        {"rchit", EShLangClosestHit, false},
        {"rmiss", EShLangMiss, false},
        {"rcall", EShLangCallable, false},
    });
    for (const Known& known : kStages)
        if (entry.profile.substr(0, entry.profile.find('_')) == known.name && (known.inHlsl || entry.isGlsl))
            return known.stage;
    return std::nullopt;
}

class Includer : public glslang::TShader::Includer {
public:
    explicit Includer(const CompilerArguments& arguments)
        : folders_(arguments.includeFolders), includers_{arguments.source} {}

    IncludeResult* includeLocal(const char* name, const char* /*includer*/, std::size_t depth) override {
        return include(name, false, depth);
    }
    IncludeResult* includeSystem(const char* name, const char* /*includer*/, std::size_t depth) override {
        return include(name, true, depth);
    }
    void releaseInclude(IncludeResult* /*result*/) override {}

private:
    IncludeResult* include(const char* name, bool isAngled, std::size_t depth) {
        includers_.resize(depth);
        const std::string path = includers_.emplace_back(findInclude(name, isAngled, includers_, folders_));
        if (path.empty())
            return nullptr;
        // glslang takes a result with no name as an error, and its text as the reason.
        // It goes on after one, and a file that includes itself twice would double the work at each level.
        isEndless_ = isEndless_ || depth > kDeepestIncludes;
        const std::string& text =
            texts_.emplace_back(isEndless_ ? "includes are nested without end" : readSourceVerbatim(path));
        return &results_.emplace_back(isEndless_ ? "" : path, text.data(), text.size(), nullptr);
    }

    std::vector<std::string> folders_;
    std::vector<std::string> includers_;
    std::list<std::string> texts_;
    std::list<IncludeResult> results_;
    bool isEndless_ = false;
};

TargetEnvironment targetOf(const CompilerArguments& arguments, EShLanguage stage, std::string_view source) {
    const bool needsNewer = stage >= EShLangRayGen || contains(source, "GL_EXT_ray_");
    return TargetEnvironment::parse(arguments.targetEnvironment)
        .value_or(needsNewer ? TargetEnvironment{2, 5} : TargetEnvironment{1, 3});
}

void setTarget(glslang::TShader& shader, const TargetEnvironment& target) {
    // For plain SPIR-V, the oldest Vulkan that has it says what the source may use.
    constexpr std::array<std::uint32_t, 7> kVulkanOfSpirv{0, 1, 1, 1, 1, 2, 3};
    const std::uint32_t vulkan = target.vulkanMinor.value_or(kVulkanOfSpirv.at(target.spirvMinor));
    shader.setEnvClient(glslang::EShClientVulkan,
                        static_cast<glslang::EShTargetClientVersion>(glslang::EShTargetVulkan_1_0 | vulkan << 12U));
    shader.setEnvTarget(glslang::EShTargetSpv, static_cast<glslang::EShTargetLanguageVersion>(
                                                   glslang::EShTargetSpv_1_0 | target.spirvMinor << 8U));
}

/// A shader that is set up for glslang, with the texts that it points to.
class Translation {
public:
    Translation(const CompilerArguments& arguments, const EntryPoint& entry)
        : shader(stageOf(entry).value_or(EShLangFragment)), includer(arguments),
          text_(readSourceVerbatim(arguments.source)), content_(text_.c_str()), name_(arguments.source.c_str()) {
        glslang::InitializeProcess();
        const EShLanguage stage = shader.getStage();
        if (entry.isGlsl && contains(text_, "#include"))
            preamble_ = "#extension GL_GOOGLE_include_directive : enable\n";
        if (!entry.isGlsl && arguments.has("-Zpr"))
            preamble_ += "#pragma pack_matrix(row_major)\n";
        std::vector<std::string> recorded;
        for (const std::string& define : arguments.defines) {
            const std::size_t equals = define.find('=');
            preamble_ += concat("#define ", define.substr(0, equals), ' ',
                                equals == std::string::npos ? "1" : define.substr(equals + 1), '\n');
            recorded.push_back("define-macro " + define);
        }
        shader.setStringsWithLengthsAndNames(&content_, nullptr, &name_, 1);
        shader.setPreamble(preamble_.c_str());
        shader.addProcesses(recorded);
        shader.setEntryPoint(entry.name.c_str());
        shader.setDebugInfo(true);
        shader.setAutoMapBindings(true);
        shader.setAutoMapLocations(true);
        shader.setEnvInput(entry.isGlsl ? glslang::EShSourceGlsl : glslang::EShSourceHlsl, stage,
                           glslang::EShClientVulkan, kDefaultVersion);
        setTarget(shader, targetOf(arguments, stage, text_));
        unsigned flags = EShMsgSpvRules | EShMsgVulkanRules | EShMsgDebugInfo;
        if (!entry.isGlsl)
            flags |= EShMsgReadHlsl | EShMsgHlslOffsets | EShMsgHlslLegalization |
                     (arguments.has(kEnable16BitTypes) ? EShMsgHlslEnable16BitTypes : EShMsgDefault);
        messages = static_cast<EShMessages>(flags);
    }

    glslang::TShader shader;
    Includer includer;
    EShMessages messages = EShMsgDefault;

private:
    const std::string text_;
    const char* const content_;
    const char* const name_;
    std::string preamble_;
};

std::optional<Tool> find(const Request& request, const EntryPoint& /*entry*/, const std::string& /*producer*/) {
    static const QRegularExpression kVersion(R"(Glslang Version: \d+:(\S+))");
    if (!request.glslang.empty()) {
        const std::string program = namedProgram(request.glslang);
        const QString stated =
            kVersion.match(QString::fromStdString(runProgram(program, {"--version"}, request.limits).output))
                .captured(1);
        return Tool{"glslang", stated.isEmpty() ? "(unknown version)" : stated.toStdString(), program};
    }
    const glslang::Version version = glslang::GetVersion();
    return Tool{"glslang", concat(version.major, '.', version.minor, '.', version.patch), {}};
}

void prepare(Compilation& compilation, const Request& request, const WorkerContext& context) {
    if (compilation.target == "dxil")
        throw UserError(request.input, compilation.entry.isGlsl ? "GLSL cannot be compiled to DXIL"
                                                                : concat("compiling to DXIL needs DXC; ", kWhereDxcIs));
    compilation.target = "spirv";
    if (!request.glslang.empty())
        mirrorIfUnreadable(compilation, context.scratchPath("sources"));
    else if (!request.command.empty() && request.dxc != kNoDxc && compilation.arguments.compiler != "glslang")
        context.remark(
            "The command is for DXC, which was not found, so this is the built-in glslang's output and not DXC's.");
    std::vector<std::string> ignored = compilation.arguments.other;
    std::erase_if(ignored, [](const std::string& word) {
        return word == kEnable16BitTypes || word == "-Zpr" || word == "-Zpc" || word == "-Zi" ||
               word.starts_with("-fspv-debug=");
    });
    if (!ignored.empty())
        context.remark(concat("glslang has no counterpart for these, and ignored them: ", joinCommandLine(ignored)));
}

/// What to do about the errors in the log, if they may not be the shader's own. Empty otherwise.
std::string whyDxcMayHelp(const std::vector<SourceText>& files, const std::string& log) {
    constexpr auto kFeatures = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"template", "templates"},
        {"enum", "enums"},
        {"operator", "operator overloading"},
        {"RaytracingAccelerationStructure", "ray tracing"},
        {"RayQuery", "ray queries"},
        {"ResourceDescriptorHeap", "descriptor heaps"},
        {"SamplerDescriptorHeap", "descriptor heaps"},
        {"float16_t", "16-bit types"},
        {"uint16_t", "16-bit types"},
        {"int64_t", "64-bit integers"},
        {"uint64_t", "64-bit integers"},
        {"select", "HLSL 2021's select"},
        {"using", "using declarations"},
    });
    const std::vector<Diagnostic> errors = errorsInLog(log);
    std::string guess = contains(log, "no matching overloaded function") || contains(log, "unimplemented")
                            ? "glslang knows only part of HLSL, so DXC may accept this"
                            : "";
    for (const SourceText& file : files) {
        const std::unique_ptr<const SyntaxTree> source = parseVerbatim(file.text);
        const TokenRange all{0, count(source->text.tokens)};
        const bool hasTheError = !errors.empty() && fileName(errors.front().file) == fileName(file.path);
        for (const auto& [word, feature] : kFeatures) {
            if (hasTheError && source->mentions(source->statementsAround({0, errors.front().line}), word))
                return concat("This shader needs DXC, because it uses ", feature);
            if (guess.empty() && source->mentions(all, word))
                guess = concat("This shader may need DXC, because it uses ", feature);
        }
    }
    return guess;
}

void requireSupported(const Compilation& compilation) {
    const auto& [arguments, entry] = std::tie(compilation.arguments, compilation.entry);
    if (!stageOf(entry)) {
        const bool known =
            entry.profile.starts_with("lib_") || entry.profile.starts_with("ms_") || entry.profile.starts_with("as_");
        throw UserError(compilation.input,
                        known ? concat("this shader needs DXC, because the built-in glslang has no ", entry.profile,
                                       "; ", kWhereDxcIs)
                              : concat("'", entry.profile, "' is not a profile; give one such as ps_6_6"));
    }
    if (!arguments.targetEnvironment.empty() && !TargetEnvironment::parse(arguments.targetEnvironment))
        throw UserError(compilation.input,
                        concat("the built-in glslang cannot compile for '", arguments.targetEnvironment,
                               "'; give an environment such as vulkan1.2 or spv1.4"));
}

spirv::Words compileWithProgram(const Compilation& compilation, const WorkerContext& context) {
    const auto& [arguments, entry] = std::tie(compilation.arguments, compilation.entry);
    const std::string& source = compilation.files.front().text;
    const TargetEnvironment target = targetOf(arguments, stageOf(entry).value_or(EShLangFragment), source);
    std::vector<std::string> words = glslangOptions(entry, arguments.other, arguments.defines, target.spirvMinor);
    if (target.vulkanMinor)
        words.insert(words.end(), {"--target-env", concat("vulkan1.", *target.vulkanMinor)});
    if (entry.isGlsl && contains(source, "#include") && !contains(source, "_include"))
        words.emplace_back("-P#extension GL_GOOGLE_include_directive : enable");
    for (const std::string& folder : arguments.includeFolders)
        words.push_back("-I" + folder);
    words.push_back(arguments.sourceAsWord());
    return spirv::wordsFromBytes(spirvFromProgram(compilation, std::move(words), context));
}

spirv::Words compileHere(const Compilation& compilation, const WorkerContext& context) {
    const auto& [arguments, entry] = std::tie(compilation.arguments, compilation.entry);
    Translation translation(arguments, entry);
    glslang::TShader& shader = translation.shader;
    glslang::TProgram program;
    program.addShader(&shader);
    const bool compiled =
        shader.parse(GetDefaultResources(), kDefaultVersion, false, translation.messages, translation.includer) &&
        program.link(translation.messages) && program.mapIO();
    const std::string log = concat(shader.getInfoLog(), program.getInfoLog());
    if (!compiled && contains(log, "Could not process include directive"))
        throw UserError(compileError(compilation.input, compilation.compiler, log, "Add the include's folder with -I"));
    // For HLSL this is only a warning, and the result is an empty shader.
    if (contains(log, "Entry point not found") || contains(log, "Missing entry point"))
        throw UserError(compilation.input, missingEntryMessage(entry));
    if (!compiled) {
        const std::string reason = entry.isGlsl ? "" : whyDxcMayHelp(compilation.files, log);
        throw UserError(compileError(compilation.input, compilation.compiler, log,
                                     reason.empty() ? "" : concat(reason, "; ", kWhereDxcIs)));
    }
    glslang::SpvOptions options;
    options.generateDebugInfo = options.emitNonSemanticShaderDebugInfo = options.emitNonSemanticShaderDebugSource =
        true;
    options.disableOptimizer = true;
    spv::SpvBuildLogger logger;
    spirv::Words words;
    glslang::GlslangToSpv(*program.getIntermediate(shader.getStage()), words, &logger, &options);
    context.send(LogText{log + logger.getAllMessages()});
    return words;
}

/// With full debug info and embedded source, and no pass run.
Snapshot compile(const Compile& operation, const WorkerContext& context) {
    const Compilation& compilation = operation.compilation;
    const auto& [arguments, entry] = std::tie(compilation.arguments, compilation.entry);
    requireSupported(compilation);
    spirv::Words words = (compilation.compiler.path.empty() ? compileHere : compileWithProgram)(compilation, context);
    ValidationOptions validation = validationFor(arguments, false);
    validation.beforeLegalisation = !entry.isGlsl;
    validation.versionGuessed = arguments.targetEnvironment.empty();
    return context.readInput(spirv::Module(std::move(words)), validation);
}

std::string preprocess(const Compilation& compilation, const WorkerContext& /*context*/) {
    const auto& [arguments, entry] = std::tie(compilation.arguments, compilation.entry);
    requireSupported(compilation);
    Translation translation(arguments, entry);
    std::string text;
    if (!translation.shader.preprocess(GetDefaultResources(), kDefaultVersion, ENoProfile, false, false,
                                       translation.messages, &text, translation.includer))
        throw UserError(compileError(arguments.source, compilation.compiler, translation.shader.getInfoLog(), {}));
    // glslang prints the preamble's extension first, but nothing may come before GLSL's version.
    if (const std::size_t version = text.find("#version"); entry.isGlsl && version != std::string::npos) {
        const std::size_t size = text.find('\n', version) - version;
        const std::string line = text.substr(version, size);
        text.erase(version, size).insert(0, line + '\n');
    }
    return text;
}

} // namespace

FrontEnd glslangFrontEnd() {
    return {"glslang", find, prepare, preprocess, compile};
}

} // namespace passlens
