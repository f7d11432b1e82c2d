#include "core/pipeline/worker/pass_list.h"

#include "core/pipeline/dxc_arguments.h"
#include "core/pipeline/files.h"

#include <algorithm>

namespace passlens {

std::vector<std::string> optimiserFlags(const std::string& passes) {
    std::string spaced = passes;
    std::ranges::replace(spaced, ',', ' ');
    std::vector<std::string> flags;
    for (const std::string& word : splitCommandLine(spaced)) {
        if (word == "legalize" || word == "optimize" || word == "size") {
            flags.emplace_back("--legalize-hlsl");
            if (word != "legalize")
                flags.emplace_back(word == "size" ? "-Os" : "-O");
        } else if (word == "-O" || word == "-Os" || word.starts_with("--")) {
            flags.push_back(word);
        } else if (word.starts_with('-')) {
            throw Refusal("--passes", concat("unknown pass '", word, "'"));
        } else if (word != "none") {
            flags.push_back("--" + word);
        }
    }
    std::erase(flags, "--print-all");
    std::erase(flags, "--skip-validation");
    return flags;
}

} // namespace passlens
