#include "core/frontends/glslang_options.h"

#include <algorithm>
#include <map>

namespace passlens {

std::vector<std::string> glslangOptions(const EntryPoint& entry, const std::vector<std::string>& other,
                                        const std::vector<std::string>& defines, std::uint32_t spirvMinor) {
    const std::map<std::string, std::string> stages{{"vs", "vert"}, {"hs", "tesc"}, {"ds", "tese"}, {"gs", "geom"},
                                                    {"ps", "frag"}, {"cs", "comp"}, {"ms", "mesh"}, {"as", "task"}};
    const std::string stage = entry.profile.substr(0, entry.profile.find('_'));
    std::vector<std::string> words{"-V",           "-gVS",
                                   "-Od",          "--quiet",
                                   "--amb",        "--aml",
                                   "--target-env", concat("spirv1.", spirvMinor),
                                   "-S",           stages.contains(stage) ? stages.at(stage) : stage};
    if (!entry.isGlsl)
        words.insert(words.end(), {"-D", "-e", entry.name});
    if (!entry.isGlsl && std::ranges::count(other, "-enable-16bit-types") > 0)
        words.emplace_back("--hlsl-enable-16bit-types");
    if (!entry.isGlsl && std::ranges::count(other, "-Zpr") > 0)
        words.emplace_back("-P#pragma pack_matrix(row_major)");
    for (const std::string& define : defines)
        words.push_back("-D" + define);
    return words;
}

} // namespace passlens
