#include "core/report/stock_arguments.h"

#include <algorithm>
#include <map>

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
    const std::map<std::string, std::string> stages{{"vs", "vert"}, {"hs", "tesc"}, {"ds", "tese"}, {"gs", "geom"},
                                                    {"ps", "frag"}, {"cs", "comp"}, {"ms", "mesh"}, {"as", "task"}};
    const std::string stage = info.profile.substr(0, info.profile.find('_'));
    const auto has = [&info](std::string_view argument) {
        return std::ranges::count(info.compilerArguments, argument) > 0;
    };
    Arguments words{"-V",           "-gVS",
                    "-Od",          "--quiet",
                    "--amb",        "--aml",
                    "--target-env", concat("spirv1.", static_cast<int>(first.module.binary.at(5))),
                    "-S",           stages.contains(stage) ? stages.at(stage) : stage};
    if (first.provenance.language == "GLSL")
        return words + definesOf(info);
    words = words + Arguments{"-D", "-e", info.entry};
    if (has("-enable-16bit-types"))
        words.emplace_back("--hlsl-enable-16bit-types");
    if (has("-Zpr"))
        words.emplace_back("-P#pragma pack_matrix(row_major)");
    return words + definesOf(info);
}

} // namespace passlens
