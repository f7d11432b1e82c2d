#include "core/frontends/source_mirror.h"

#include "core/source/outline.h"
#include "core/support/files.h"

#include <algorithm>
#include <map>

namespace passlens {
namespace {

class Flattener {
public:
    explicit Flattener(const DxcArguments& arguments) : folders_(arguments.includeFolders) {}

    /// Conditions are left to the compiler, so a file goes wherever it is included, unless that is inside itself.
    void add(const std::string& path) {
        const SourceOutline source(readSource(path));
        const bool isOnce = contains(source.text(), "#pragma once");
        const std::string guard =
            concat("INCLUDED_", guards_.try_emplace(absolutePath(normalPath(path)), guards_.size()).first->second);
        open_.push_back(guard);
        includers_.push_back(path);
        text += isOnce ? concat("#ifndef ", guard, "\n#define ", guard, '\n') : "";
        for (std::uint32_t number = 1; number <= source.lineCount(); ++number) {
            const std::string_view line = source.line(number);
            const std::vector<std::string_view> words =
                source.isDirective(number) ? identifiersIn(line) : std::vector<std::string_view>{};
            const std::size_t begin = line.find_first_of("\"<") + 1;
            const std::string included =
                words.empty() || words.front() != "include" || begin == 0
                    ? ""
                    : findInclude(std::string(line.substr(begin, line.find_first_of("\">", begin) - begin)),
                                  line[begin - 1] == '<', includers_, folders_);
            if (included.empty())
                text += isOnce && contains(line, "#pragma once") ? "" : concat(line, '\n');
            else if (const auto known = guards_.find(absolutePath(normalPath(included)));
                     known == guards_.end() || std::ranges::count(open_, concat("INCLUDED_", known->second)) == 0)
                add(included);
            if (std::cmp_greater(text.size(), kLargestSourceBytes))
                throw UserError(path, concat("with its includes in place, the source is larger than the limit of ",
                                             kLargestSourceBytes >> 20, " MB"));
        }
        text += isOnce ? "#endif\n" : "";
        open_.pop_back();
        includers_.pop_back();
    }

    std::string text;

private:
    std::vector<std::string> folders_;
    std::map<std::string, std::size_t> guards_;
    std::vector<std::string> open_;
    std::vector<std::string> includers_;
};

} // namespace

std::string flattened(const DxcArguments& arguments) {
    Flattener flattener(arguments);
    flattener.add(arguments.source);
    std::string defines;
    for (const std::string& define : arguments.defines) {
        const std::size_t equals = define.find('=');
        defines += concat("#define ", define.substr(0, equals), ' ',
                          equals == std::string::npos ? "1" : define.substr(equals + 1), '\n');
    }
    // Nothing may come before GLSL's version.
    const std::size_t version = flattener.text.find("#version");
    return flattener.text.insert(version == std::string::npos ? 0 : flattener.text.find('\n', version) + 1, defines);
}

} // namespace passlens
