// A word that is missing from these lists is renamed, which may lose a finding but never shows a name.
#include "core/reduce/vocabulary.h"

#include "core/model/keywords.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace passlens::repro {
namespace {

bool isWordByte(unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte >= 128;
}

bool matches(const QRegularExpression& pattern, std::string_view word) {
    return pattern.match(QString::fromLatin1(word.data(), static_cast<qsizetype>(word.size()))).hasMatch();
}

/// glslang takes any name in their place, and then the case would not compile with DXC.
bool isSystemValue(std::string_view word) {
    constexpr std::string_view kNames =
        " target depth depthgreaterequal depthlessequal position coverage innercoverage stencilref clipdistance "
        "culldistance vertexid instanceid primitiveid isfrontface sampleindex viewid barycentrics shadingrate "
        "rendertargetarrayindex viewportarrayindex dispatchthreadid groupid groupindex groupthreadid gsinstanceid "
        "domainlocation outputcontrolpointid tessfactor insidetessfactor cullprimitive startvertexlocation "
        "startinstancelocation ";
    const std::string name = lowered(word.substr(0, word.find_last_not_of("0123456789") + 1));
    return name.starts_with("sv_") && isAmong(name.substr(3), kNames);
}

constexpr std::string_view kDxilWords =
    " dx op hl types Handle ResRet CBufRet ResBind ResourceProperties Dimensions SamplePos fouri32 twoi32 i32c "
    "splitdouble alignment legacy hostlayout struct class source contents defines mainFileName args version valver "
    "shaderModel resources typeAnnotations entryPoints viewIdState fnprops subobjects rootSignature counters temp "
    "precise nonuniform controlflow hints dbg varlayout attribute break cond noop nothing preserve value a "
    "unary binary tertiary quaternary unaryBits isSpecialFloat binaryWithTwoOuts binaryWithCarryOrBorrow dot2 dot3 "
    "dot4 dot2AddHalf dot4AddPacked loadInput storeOutput createHandle createHandleForLib createHandleFromBinding "
    "createHandleFromHeap annotateHandle cbufferLoad cbufferLoadLegacy sample sampleBias sampleLevel sampleGrad "
    "sampleCmp sampleCmpLevel sampleCmpLevelZero textureLoad textureStore textureGather textureGatherCmp bufferLoad "
    "bufferStore bufferUpdateCounter rawBufferLoad rawBufferStore checkAccessFullyMapped getDimensions atomicBinOp "
    "atomicCompareExchange barrier calculateLOD discard evalSnapped evalSampleIndex evalCentroid sampleIndex coverage "
    "innerCoverage threadId groupId threadIdInGroup flattenedThreadIdInGroup emitStream cutStream emitThenCutStream "
    "gsInstanceID makeDouble splitDouble loadOutputControlPoint loadPatchConstant storePatchConstant domainLocation "
    "outputControlPointID primitiveID viewID waveIsFirstLane waveGetLaneIndex waveGetLaneCount waveAnyTrue waveAllTrue "
    "waveActiveAllEqual waveActiveBallot waveReadLaneAt waveReadLaneFirst waveActiveOp waveActiveBit wavePrefixOp "
    "waveAllOp waveMatch waveMultiPrefixOp quadReadLaneAt quadOp legacyF32ToF16 legacyF16ToF32 instanceID "
    "instanceIndex hitKind rayFlags dispatchRaysIndex dispatchRaysDimensions worldRayOrigin worldRayDirection "
    "objectRayOrigin objectRayDirection objectToWorld worldToObject rayTMin rayTCurrent ignoreHit "
    "acceptHitAndEndSearch traceRay reportHit callShader primitiveIndex geometryIndex allocateRayQuery "
    "setMeshOutputCounts emitIndices getMeshPayload storeVertexOutput storePrimitiveOutput dispatchMesh isHelperLane "
    "pack4x8 unpack4x8 rn ro nd matldst matinit subscript cast init cb createhandle annotatehandle ";

constexpr std::string_view kLlvmWords =
    " llvm dbg cu declare value label assign module flags ident used compiler global_ctors global_dtors loop unroll "
    "disable enable full count mustprogress vectorize lifetime start end memcpy memmove memset assume expect trap "
    "donothing experimental convergence entry anchor noalias scope decl abs fabs sqrt sin cos tan asin acos atan atan2 "
    "sinh cosh tanh pow powi exp exp2 exp10 log log2 log10 fma fmuladd floor ceil trunc round roundeven rint nearbyint "
    "copysign minnum maxnum minimum maximum smin smax umin umax ctpop ctlz cttz bitreverse bswap fshl fshr sadd uadd "
    "ssub usub smul umul with overflow sat is fpclass vector reduce add mul fadd fmul and or xor "
    "spv spirv hlsl resource getpointer handlefrombinding handlefromimplicitbinding counterhandlefrombinding "
    "counterhandlefromimplicitbinding updatecounter load store input output typedbuffer rawbuffer cbufferrow thread "
    "group id in flattened memory sync dot fdot sdot udot lerp frac rsqrt saturate normalize cross clamp nclamp sclamp "
    "uclamp sign step all any wave Image SignedImage Sampler VulkanBuffer Layout Padding Decorations RawBuffer "
    "TypedBuffer CBuffer Texture shader numthreads wavesize src global ";

/// Of target triples and of the attributes that front ends write.
constexpr std::string_view kTargetWords =
    " dxil ms unknown pc linux gnu windows msvc apple macosx x86_64 aarch64 amdgcn amd amdhsa amdpal spirv32 spirv64 "
    "compute pixel vertex geometry hull domain mesh amplification library frame pointer none no trapping math infs "
    "nans signed zeros fp approx func unsafe stack protector buffer size denormal denorm mode ftz ieee true false ";

} // namespace

std::vector<std::string_view> wordsIn(std::string_view text) {
    std::vector<std::string_view> words;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t begin = at;
        while (at < text.size() && isWordByte(text[at]))
            ++at;
        if (at > begin)
            words.push_back(text.substr(begin, at - begin));
    }
    return words;
}

bool isNumber(std::string_view word) {
    static const QRegularExpression kNumber(R"(\A(0[xX][0-9a-fA-F]+|\d+([eE]\d*)?)[uUlLfFhHsS]{0,3}\z)");
    return !word.empty() && std::isdigit(static_cast<unsigned char>(word.front())) != 0 && matches(kNumber, word);
}

bool isReservedWord(std::string_view word) {
    constexpr std::string_view kWords =
        " main void struct cbuffer return if else for while do switch case default break continue discard const static "
        "in out inout true false unsigned signed long short char uniform register this __dxc_setup gl_PerVertex "
        "gl_Position gl_PointSize gl_ClipDistance gl_CullDistance gl_FragCoord gl_FragDepth ";
    constexpr std::string_view kScalars = " bool int uint half float double vec ivec uvec bvec mat ";
    const std::string_view stem = word.substr(0, word.find_first_of("1234"));
    const std::string_view shape = word.substr(stem.size());
    const bool isType =
        shape.size() == 1 || (shape.size() == 3 && shape[1] == 'x' && contains("1234", shape.substr(2)));
    return isAmong(word, kWords) || isSystemValue(word) ||
           (isAmong(stem, kScalars) && (isType || (shape.empty() && !stem.ends_with("vec") && stem != "mat")));
}

bool isDirectiveName(std::string_view word) {
    return isAmong(word, " define undef if ifdef ifndef elif else endif include pragma line error version extension ");
}

bool isAttributeName(std::string_view word) {
    return isAmong(word, " numthreads unroll loop fastopt allow_uav_condition branch flatten forcecase call noinline "
                         "dont_unroll dont_flatten earlydepthstencil domain partitioning outputtopology "
                         "outputcontrolpoints patchconstantfunc maxtessfactor maxvertexcount instance shader WaveSize "
                         "RootSignature vk ");
}

bool isSettingName(std::string_view word) {
    return isAmong(word, " core es enable require pack_matrix row_major column_major optimize debug on off vulkan rich "
                         "with source file line tool KHR ftz preserve any internal external alpha decl all ") ||
           isSpirvExtension(word);
}

bool isRegisterName(std::string_view word) {
    const std::string_view kind = word.substr(0, word.find_last_not_of("0123456789") + 1);
    return kind != word && isAmong(kind, " b c s t u space ");
}

bool isSwizzle(std::string_view word) {
    static const QRegularExpression kSwizzle(R"(\A([xyzw]{1,4}|[rgba]{1,4}|[stpq]{1,4}|(_m?[0-4]{2}){1,4})\z)");
    return matches(kSwizzle, word);
}

bool isInValidationOption(std::string_view text, std::string_view word) {
    const auto at = static_cast<std::size_t>(word.data() - text.data());
    const std::size_t begin = text.find_last_of(" \n", at) + 1;
    return text[begin] == '-' && isAmong(text.substr(begin, text.find_first_of(" \n", at) - begin),
                                         " -spirv -fcgl -fvk-use-dx-layout -fvk-use-gl-layout -fvk-use-scalar-layout ");
}

bool hasFormatPrefix(std::string_view name) {
    return std::ranges::any_of(std::array{"llvm.", "dx.", "spirv.", "hlsl.", "src.", "global."},
                               [name](const char* prefix) { return name.starts_with(prefix); });
}

bool isFormatWord(std::string_view word) {
    static const QRegularExpression kTypeOrVersion(
        R"(\A((v\d+)?(i|f|bf|p)\d+|(dxilv|spirv|vulkan|shadermodel|fp)\d+)\z)");
    return isAmong(word, kDxilWords) || isAmong(word, kLlvmWords) || isAmong(word, kTargetWords) ||
           matches(kTypeOrVersion, word);
}

bool isMetadataKind(std::string_view name) {
    return isAmong(name, " dbg tbaa tbaa.struct prof fpmath range nonnull noundef align alias.scope noalias "
                         "invariant.load dereferenceable unpredictable DIAssignID ");
}

bool isMetadataKey(std::string_view text) {
    return std::ranges::count(
               std::to_array<std::string_view>({"Debug Info Version", "Dwarf Version", "typed pointer", "wchar_size",
                                                "frame-pointer", "branch_weights", "debug-info-assignment-tracking",
                                                "ps", "vs", "cs", "gs", "hs", "ds", "ms", "as", "lib"}),
               text) > 0;
}

bool isSpirvExtension(std::string_view name) {
    static const QRegularExpression kName(
        R"(\A(SPV_(KHR|EXT|GOOGLE|NV|NVX|AMD|AMDX|ARM|INTEL|QCOM)_[a-z0-9_]+|GLSL\.std\.450|OpenCL\.std|)"
        R"((OpenCL\.|NonSemantic\.Shader\.)?DebugInfo(\.\d+)?|NonSemantic\.Debug(Printf|Break))\z)");
    return matches(kName, name);
}

} // namespace passlens::repro
