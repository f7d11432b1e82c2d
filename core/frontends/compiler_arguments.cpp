#include "core/frontends/compiler_arguments.h"

#include "core/frontends/slang_arguments.h"
#include "core/model/keywords.h"
#include "core/support/files.h"

#include <algorithm>
#include <array>

namespace passlens {
namespace {

constexpr std::size_t kMostResponseFiles = 64;

enum class Use : std::uint8_t { Keep, Drop, Ignore, Spirv, Entry, Profile, Include, Define, Undefine, Environment };

struct Option {
    std::string_view name;
    int values; ///< How many words follow, unless the first is joined to the name.
    bool joinable;
    Use use;
};

/// Every option of DXC that takes separate values or must not be passed on. Any other is a flag to keep.
constexpr auto kOptions = std::to_array<Option>({
    {"Fre", 1, true, Use::Drop},
    {"Frs", 1, true, Use::Drop},
    {"Fsh", 1, true, Use::Drop},
    {"Fo", 1, true, Use::Drop},
    {"Fc", 1, true, Use::Drop},
    {"Fd", 1, true, Use::Drop},
    {"Fe", 1, true, Use::Drop},
    {"Fh", 1, true, Use::Drop},
    {"Fi", 1, true, Use::Drop},
    {"Fx", 1, true, Use::Drop},
    {"Vn", 1, true, Use::Drop},
    {"MF", 1, true, Use::Drop},
    {"MD", 0, false, Use::Drop},
    {"M", 0, false, Use::Drop},
    {"P", 0, false, Use::Drop},
    {"Po", 0, false, Use::Drop},
    {"ftime-trace", 0, true, Use::Drop},
    {"getprivate", 1, true, Use::Drop},
    {"setprivate", 1, true, Use::Drop},
    {"setrootsignature", 1, true, Use::Drop},
    {"verifyrootsignature", 1, true, Use::Drop},
    {"extractrootsignature", 0, false, Use::Drop},
    {"external", 1, false, Use::Drop},
    {"external-fn", 1, false, Use::Drop},
    {"mllvm", 1, false, Use::Drop},
    {"working-directory", 1, true, Use::Drop},
    {"dumpbin", 0, false, Use::Drop},
    {"recompile", 0, false, Use::Drop},
    {"link", 0, false, Use::Drop},
    {"metal", 0, false, Use::Drop},
    {"Odump", 0, false, Use::Drop},
    {"ast-dump", 0, true, Use::Drop},
    {"Qstrip_debug", 0, false, Use::Drop},
    {"encoding", 1, false, Use::Drop},
    {"spirv", 0, false, Use::Spirv},
    {"Zs", 0, false, Use::Ignore},
    {"Qsource_in_debug_module", 0, false, Use::Ignore},
    {"Vd", 0, false, Use::Ignore},
    {"fcgl", 0, false, Use::Ignore},
    {"fspv-print-all", 0, false, Use::Ignore},
    {"Qembed_debug", 0, false, Use::Ignore},
    {"nologo", 0, false, Use::Ignore},
    {"HV", 1, false, Use::Keep},
    {"denorm", 1, true, Use::Keep},
    {"exports", 1, false, Use::Keep},
    {"default-linkage", 1, false, Use::Keep},
    {"auto-binding-space", 1, false, Use::Keep},
    {"rootsig-define", 1, false, Use::Keep},
    {"force-rootsig-ver", 1, true, Use::Keep},
    {"force_rootsig_ver", 1, true, Use::Keep},
    {"validator-version", 1, false, Use::Keep},
    {"precise-output", 1, false, Use::Keep},
    {"opt-disable", 1, false, Use::Keep},
    {"opt-enable", 1, false, Use::Keep},
    {"opt-select", 2, false, Use::Keep},
    {"memdep-block-scan-limit", 1, false, Use::Keep},
    {"print-before", 1, false, Use::Drop},
    {"print-after", 1, false, Use::Drop},
    {"ignore-semdef", 1, false, Use::Keep},
    {"override-semdef", 1, false, Use::Keep},
    {"binding-table-define", 1, false, Use::Keep},
    {"import-binding-table", 1, true, Use::Keep},
    {"fvk-b-shift", 2, false, Use::Keep},
    {"fvk-t-shift", 2, false, Use::Keep},
    {"fvk-s-shift", 2, false, Use::Keep},
    {"fvk-u-shift", 2, false, Use::Keep},
    {"fvk-bind-globals", 2, false, Use::Keep},
    {"fvk-bind-register", 4, false, Use::Keep},
    {"vkbr", 4, false, Use::Keep},
    {"fvk-bind-resource-heap", 2, false, Use::Keep},
    {"fvk-bind-sampler-heap", 2, false, Use::Keep},
    {"fvk-bind-counter-heap", 2, false, Use::Keep},
    {"fspv-max-id", 1, false, Use::Keep},
    {"o", 1, false, Use::Drop},
    {"fspv-target-env=", 0, true, Use::Environment},
    {"E", 1, true, Use::Entry},
    {"T", 1, true, Use::Profile},
    {"I", 1, true, Use::Include},
    {"D", 1, true, Use::Define},
    {"U", 1, true, Use::Undefine},
});

bool isDxcItself(std::string_view word) {
    const std::string name = lowered(fileName(word));
    return name == "dxc" || name.ends_with(".exe") || (name.starts_with("dxc-") && !name.ends_with(".hlsl"));
}

/// The option's name and joined value, or nothing for a file name. "/Zi" is an option and "/home/a.hlsl" is not.
std::optional<std::string_view> optionText(std::string_view word) {
    if (word.starts_with('-') && word.size() > 1)
        return word.substr(word.starts_with("--") ? 2 : 1);
    if (!word.starts_with('/') || isFile(std::string(word)))
        return std::nullopt;
    const bool takesPath =
        word.starts_with("/F") || word.starts_with("/I") || word.starts_with("/D") || word.starts_with("/MF");
    const bool looksLikePath = word.find('/', 1) != std::string_view::npos && !contains(word, "=");
    return looksLikePath && !takesPath ? std::nullopt : std::optional(word.substr(1));
}

const Option* findOption(std::string_view text) {
    const auto* const found = std::ranges::find_if(kOptions, [text](const Option& option) {
        return option.joinable ? text.starts_with(option.name) : text == option.name;
    });
    return found == kOptions.end() ? nullptr : &*found;
}

std::string withForwardSlashes(std::string path) {
    std::ranges::replace(path, '\\', '/');
    return path;
}

std::string_view macroNameOf(std::string_view definition) {
    return trimmed(definition.substr(0, definition.find_first_of("=(")));
}

void addOnce(std::vector<std::string>& list, const std::string& item) {
    if (std::ranges::count(list, item) == 0)
        list.push_back(item);
}

void apply(CompilerArguments& arguments, const Option& option, std::string_view text,
           const std::vector<std::string>& values) {
    const std::string value = values.empty() ? std::string(text.substr(option.name.size())) : values.front();
    switch (option.use) {
    case Use::Keep:
        arguments.other.push_back(concat('-', text));
        arguments.other.insert(arguments.other.end(), values.begin(), values.end());
        break;
    case Use::Drop:
        addOnce(arguments.dropped, concat('-', option.name));
        break;
    case Use::Ignore:
        break;
    case Use::Spirv:
        arguments.asksForSpirv = true;
        break;
    case Use::Entry:
        arguments.entry = value;
        break;
    case Use::Profile:
        arguments.profile = value;
        break;
    case Use::Include:
        addOnce(arguments.includeFolders, withForwardSlashes(value));
        break;
    case Use::Define:
        arguments.define(value);
        break;
    case Use::Undefine:
        arguments.undefine(value);
        break;
    case Use::Environment:
        arguments.targetEnvironment = value;
        break;
    }
}

} // namespace

void CompilerArguments::parse(const std::vector<std::string>& words, Origin origin) {
    if (compiler == kSlang) {
        parseSlangArguments(words, origin, *this);
        return;
    }
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        const std::optional<std::string_view> text = optionText(word);
        if (at == 0 && isDxcItself(word))
            continue;
        if (word.starts_with('@') && origin == Origin::User) {
            if (append(responseFiles, withForwardSlashes(word.substr(1))) >= static_cast<Index>(kMostResponseFiles))
                throw UserError(word.substr(1), "response files name each other without end");
            parse(splitCommandLine(readSource(responseFiles.back())), origin);
        } else if (!text) {
            if (origin == Origin::User)
                source = withForwardSlashes(word);
        } else if (const Option* option = findOption(*text)) {
            const std::size_t needed = *text == option->name ? option->values : 0;
            if (at + needed >= words.size())
                throw UserError(word, "this compiler option needs a value");
            std::vector<std::string> values(words.begin() + static_cast<std::ptrdiff_t>(at + 1),
                                            words.begin() + static_cast<std::ptrdiff_t>(at + 1 + needed));
            at += needed;
            // A module's arguments have lost their quotes, so words that follow a value belong to it.
            while (origin == Origin::Module && needed == 1 && option->use != Use::Entry &&
                   option->use != Use::Profile && at + 1 < words.size() && !optionText(words[at + 1]))
                values.front() += " " + words[++at];
            apply(*this, *option, *text, values);
        } else {
            other.push_back(concat('-', *text));
        }
    }
}

void CompilerArguments::define(const std::string& definition) {
    undefine(macroNameOf(definition));
    defines.push_back(definition);
}

void CompilerArguments::undefine(std::string_view name) {
    std::erase_if(defines, [name](const std::string& each) { return macroNameOf(each) == name; });
}

void addCompilerArgument(Request& request, const std::string& word) {
    const auto isDefineOption = [](std::string_view text) { return text.starts_with("-D") || text.starts_with("/D"); };
    const std::string_view previous =
        request.compilerArguments.empty() ? std::string_view() : request.compilerArguments.back();
    std::string definition = isDefineOption(word) ? word.substr(2) : "";
    if (previous.size() == 2 && isDefineOption(previous))
        definition = word;
    if (std::ranges::count(request.defines, macroNameOf(definition), macroNameOf) > 0)
        request.defines.push_back(definition);
    request.compilerArguments.push_back(word);
}

bool CompilerArguments::has(std::string_view prefix) const {
    return std::ranges::any_of(other, [prefix](const std::string& word) { return word.starts_with(prefix); });
}

} // namespace passlens
