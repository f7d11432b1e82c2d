#include "core/frontends/source_mirror.h"

#include "core/model/keywords.h"
#include "core/source/syntax_tree.h"
#include "core/support/files.h"

#include <algorithm>
#include <map>

namespace passlens {
namespace {

class Flattener {
public:
    explicit Flattener(const CompilerArguments& arguments)
        : folders_(arguments.includeFolders), isSlang_(arguments.compiler == kSlang) {}

    /// Conditions are left to the compiler, so a file goes wherever it is included, unless that is inside itself.
    void add(const std::string& path) {
        const LexedFile source(readSource(path));
        const auto isPragmaOnce = [](const Directive& each) {
            return each.keyword == "pragma" && !each.operands.empty() && each.operands.front().text == "once";
        };
        const bool isOnce = std::ranges::any_of(source.directives, isPragmaOnce);
        const std::string guard =
            concat("INCLUDED_", guards_.try_emplace(absolutePath(normalPath(path)), guards_.size()).first->second);
        open_.push_back(guard);
        includers_.push_back(path);
        text += isOnce ? concat("#ifndef ", guard, "\n#define ", guard, '\n') : "";
        for (std::uint32_t number = 1; number <= source.lineCount(); ++number) {
            const std::string_view line = source.line(number);
            const Directive* const directive = source.directiveAt(number);
            const std::string included =
                directive == nullptr || directive->included.empty() || directive->line != number
                    ? ""
                    : findInclude(std::string(directive->included), directive->isAngled, includers_, folders_);
            if (addImport(line))
                continue;
            if (included.empty())
                text += directive != nullptr && isPragmaOnce(*directive) ? "" : concat(line, '\n');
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
    /// A module of Slang goes where it is first imported, and ceases to be one. False if the line is not about modules.
    bool addImport(std::string_view line) {
        if (!isSlang_)
            return false;
        const LexedFile lexed{std::string(line)};
        if (lexed.tokens.size() > 2 && isAmong(lexed.tokens[0].text, " module implementing ") &&
            lexed.tokens.back().text == ";")
            return true;
        std::string path;
        for (const std::string& name : importsIn(lexed))
            if (path.empty())
                path = findInclude(name, false, includers_, folders_);
        if (!path.empty() && !guards_.contains(absolutePath(normalPath(path))))
            add(path);
        return !path.empty();
    }

    std::vector<std::string> folders_;
    bool isSlang_;
    std::map<std::string, std::size_t> guards_;
    std::vector<std::string> open_;
    std::vector<std::string> includers_;
};

std::string withDefines(std::string text, const CompilerArguments& arguments) {
    std::string defines;
    for (const std::string& define : arguments.defines) {
        const std::size_t equals = define.find('=');
        defines += concat("#define ", define.substr(0, equals), ' ',
                          equals == std::string::npos ? "1" : define.substr(equals + 1), '\n');
    }
    // Nothing may come before GLSL's version.
    const std::size_t version = text.find("#version");
    return text.insert(version == std::string::npos ? 0 : text.find('\n', version) + 1, defines);
}

/// Includes are numbered, since two folders may each have a file of one name.
class Packer {
public:
    explicit Packer(const CompilerArguments& arguments) : folders_(arguments.includeFolders) {}

    std::string textOf(const std::string& path) {
        const LexedFile source(readSource(path));
        includers_.push_back(path);
        std::string text;
        for (std::uint32_t number = 1; number <= source.lineCount(); ++number) {
            const Directive* const directive = source.directiveAt(number);
            const std::string included =
                directive == nullptr || directive->included.empty()
                    ? ""
                    : findInclude(std::string(directive->included), directive->isAngled, includers_, folders_);
            text +=
                included.empty() ? concat(source.line(number), '\n') : concat("#include \"", nameOf(included), "\"\n");
        }
        includers_.pop_back();
        return text;
    }

    std::string includes;

private:
    std::string nameOf(const std::string& path) {
        const auto [entry, isNew] =
            names_.try_emplace(absolutePath(normalPath(path)), concat("include", names_.size() + 1, ".h"));
        if (isNew) {
            const std::string text = textOf(path);
            includes += concat(kFileMark, entry->second, '\n', text);
        }
        return entry->second;
    }

    std::vector<std::string> folders_;
    std::map<std::string, std::string> names_;
    std::vector<std::string> includers_;
};

} // namespace

std::string flattened(const CompilerArguments& arguments) {
    Flattener flattener(arguments);
    flattener.add(arguments.source);
    return withDefines(std::move(flattener.text), arguments);
}

std::string packed(const CompilerArguments& arguments) {
    Packer packer(arguments);
    const std::string main = withDefines(packer.textOf(arguments.source), arguments);
    return main + packer.includes;
}

} // namespace passlens
