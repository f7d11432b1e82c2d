#include "core/report/stock_arguments.h"

#include "core/frontends/glslang_options.h"
#include "core/frontends/slang_arguments.h"

namespace passlens {
namespace {

Arguments definesOf(const RunInfo& info) {
    Arguments words;
    for (const std::string& define : info.defines)
        words.push_back("-D" + define);
    return words;
}

} // namespace

Arguments dxcArgumentsOf(const RunInfo& info) {
    Arguments words{"-T", info.profile};
    if (!info.entry.empty())
        words = words + Arguments{"-E", info.entry};
    words.emplace_back(info.target == "spirv" ? "-spirv" : "-Qembed_debug");
    if (info.target == "spirv" && !info.targetEnvironment.empty())
        words.push_back("-fspv-target-env=" + info.targetEnvironment);
    return words + info.compilerArguments + definesOf(info);
}

Arguments glslangArgumentsOf(const RunInfo& info, const Snapshot& first) {
    return glslangOptions({info.entry, info.profile, {}, first.provenance.language == "GLSL"}, info.compilerArguments,
                          info.defines, first.module.binary.at(5));
}

Arguments slangArgumentsOf(const RunInfo& info, const std::string& source) {
    return Arguments{"-target", "spirv", "-g2"} + withoutSlangPasses(info.compilerArguments) + definesOf(info) +
           Arguments{source} + slangEntryOptions(info.entry, info.profile);
}

} // namespace passlens
