#include "core/frontends/glslang/glslang_compiler.h"

#include "core/frontends/compile_log.h"
#include "core/frontends/target_environment.h"
#include "core/source/outline.h"
#include "core/support/files.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <array>
#include <list>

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
    explicit Includer(const DxcArguments& arguments)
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

void setTarget(glslang::TShader& shader, const std::string& environment, bool needsNewer) {
    const TargetEnvironment target =
        TargetEnvironment::parse(environment).value_or(needsNewer ? TargetEnvironment{2, 5} : TargetEnvironment{1, 3});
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
    Translation(const DxcArguments& arguments, const EntryPoint& entry)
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
        setTarget(shader, arguments.targetEnvironment, stage >= EShLangRayGen || contains(text_, "GL_EXT_ray_"));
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

} // namespace

Tool glslangTool() {
    const glslang::Version version = glslang::GetVersion();
    return {"glslang", concat(version.major, '.', version.minor, '.', version.patch), {}};
}

bool glslangSupports(const EntryPoint& entry) {
    return stageOf(entry).has_value();
}

std::vector<std::string> ignoredByGlslang(const DxcArguments& arguments) {
    std::vector<std::string> ignored = arguments.other;
    std::erase_if(ignored, [](const std::string& word) {
        return word == kEnable16BitTypes || word == "-Zpr" || word == "-Zpc" || word == "-Zi" ||
               word.starts_with("-fspv-debug=");
    });
    return ignored;
}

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
        const SourceOutline source(file.text);
        const bool hasTheError = !errors.empty() && fileName(errors.front().file) == fileName(file.path);
        for (const auto& [word, feature] : kFeatures) {
            if (hasTheError && mentions(source.statementsAround(errors.front().line), word))
                return concat("This shader needs DXC, because it uses ", feature);
            if (guess.empty() && mentions(source.code(), word))
                guess = concat("This shader may need DXC, because it uses ", feature);
        }
    }
    return guess;
}

FrontEndOutput compileWithGlslang(const DxcArguments& arguments, const EntryPoint& entry) {
    Translation translation(arguments, entry);
    glslang::TShader& shader = translation.shader;
    glslang::TProgram program;
    program.addShader(&shader);
    const bool compiled =
        shader.parse(GetDefaultResources(), kDefaultVersion, false, translation.messages, translation.includer) &&
        program.link(translation.messages) && program.mapIO();
    FrontEndOutput output;
    output.log = concat(shader.getInfoLog(), program.getInfoLog());
    // For HLSL this is only a warning, and the result is an empty shader.
    output.entryMissing = contains(output.log, "Entry point not found") || contains(output.log, "Missing entry point");
    if (!compiled || output.entryMissing)
        return output;
    glslang::SpvOptions options;
    options.generateDebugInfo = options.emitNonSemanticShaderDebugInfo = options.emitNonSemanticShaderDebugSource =
        true;
    options.disableOptimizer = true;
    spv::SpvBuildLogger logger;
    glslang::GlslangToSpv(*program.getIntermediate(shader.getStage()), output.words, &logger, &options);
    output.log += logger.getAllMessages();
    return output;
}

std::string preprocessWithGlslang(const DxcArguments& arguments, const EntryPoint& entry) {
    Translation translation(arguments, entry);
    std::string text;
    if (!translation.shader.preprocess(GetDefaultResources(), kDefaultVersion, ENoProfile, false, false,
                                       translation.messages, &text, translation.includer))
        throw UserError(compileError(arguments.source, glslangTool(), translation.shader.getInfoLog(), {}));
    // glslang prints the preamble's extension first, but nothing may come before GLSL's version.
    if (const std::size_t version = text.find("#version"); entry.isGlsl && version != std::string::npos) {
        const std::size_t size = text.find('\n', version) - version;
        const std::string line = text.substr(version, size);
        text.erase(version, size).insert(0, line + '\n');
    }
    return text;
}

} // namespace passlens
