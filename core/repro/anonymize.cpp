#include "core/repro/anonymize.h"

#include "core/model/keywords.h"
#include "core/repro/module_text.h"
#include "core/source/outline.h"

#include <algorithm>

namespace passlens::repro {
namespace {

bool isWordByte(unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte >= 128;
}

/// Names that a format gives a meaning to.
bool isFormatsOwn(std::string_view word) {
    word.remove_prefix(std::min(word.find_first_not_of("%@!\""), word.size()));
    return std::ranges::any_of(std::array{"llvm.", "dx.", "spirv.", "hlsl.", "SPV_", "NonSemantic.", "GLSL.std.",
                                          "OpenCL.", "Debug Info Version", "Dwarf Version", "typed pointer"},
                               [word](const char* start) { return word.starts_with(start); });
}

/// glslang takes any name in their place, and then the case would not compile with DXC.
bool isSystemValue(std::string_view word) {
    constexpr std::string_view kNames =
        " target depth depthgreaterequal depthlessequal position coverage innercoverage stencilref clipdistance "
        "culldistance vertexid instanceid primitiveid isfrontface sampleindex viewid barycentrics shadingrate "
        "rendertargetarrayindex viewportarrayindex dispatchthreadid groupid groupindex groupthreadid gsinstanceid "
        "domainlocation outputcontrolpointid tessfactor insidetessfactor cullprimitive ";
    const std::string name = lowered(word.substr(0, word.find_last_not_of("0123456789") + 1));
    return name.starts_with("sv_") && isAmong(name.substr(3), kNames);
}

} // namespace

bool isLanguageWord(std::string_view word) {
    constexpr std::string_view kWords =
        " main void struct cbuffer return if else for while do switch case default break continue discard const static "
        "in out inout true false unsigned signed long short char "
        "define undef ifdef ifndef elif endif pragma version layout uniform register numthreads this ";
    constexpr std::string_view kScalars = " bool int uint half float double vec ivec uvec bvec mat ";
    const std::string_view stem = word.substr(0, word.find_first_of("1234"));
    return isAmong(word, kWords) || isSystemValue(word) ||
           (isAmong(stem, kScalars) && word.find_first_not_of("1234x", stem.size()) == std::string_view::npos);
}

Anonymizer::Anonymizer(std::string_view original) {
    for (const std::string_view word : identifiersIn(original))
        taken_.emplace(word);
}

const std::string& Anonymizer::newNameFor(std::string_view word) {
    std::string& name = names_[std::string(word)];
    while (name.empty() || taken_.contains(name))
        name = concat('n', ++next_);
    return *given_.insert(name).first;
}

std::string Anonymizer::withoutProse(const std::string& source) {
    std::string kept;
    for (std::size_t at = 0; at < source.size();) {
        const std::string_view rest = std::string_view(source).substr(at);
        std::size_t size = 1;
        if (rest.starts_with("//")) {
            size = rest.find('\n');
        } else if (rest.starts_with("/*")) {
            size = std::min(rest.find("*/", 2), rest.size()) + 2;
            kept.append(" ").append(std::ranges::count(rest.substr(0, size), '\n'), '\n');
        } else if (rest.starts_with('"')) {
            while (size < rest.size() && rest[size] != '"' && rest[size] != '\n')
                size += rest[size] == '\\' ? 2 : 1;
            size += size < rest.size() && rest[size] == '"' ? 1 : 0;
            kept += "\"\"";
        } else {
            kept += static_cast<unsigned char>(rest.front()) < 128 ? rest.front() : '_';
        }
        at += std::min(size, rest.size());
    }
    return kept;
}

void Anonymizer::renameInSource(std::string& source, const Judge& judge) {
    // A name of the user's may be a component's, a method's or a built-in function's too.
    for (const std::string_view spared : {"", ".", "(", ".("}) {
        const auto renamings = [&](const std::string& text) {
            std::map<std::string_view, Cut> occurrences;
            std::set<std::string_view> affected;
            for (const std::string_view word : identifiersIn(text)) {
                const auto begin = static_cast<std::size_t>(word.data() - text.data());
                const bool isSpared = (begin > 0 && text[begin - 1] == '.' && spared.starts_with('.')) ||
                                      (text[begin + word.size()] == '(' && spared.ends_with('('));
                if (isSpared || spared.empty())
                    affected.insert(word);
                if (!isSpared && !isLanguageWord(word) && !given_.contains(word) &&
                    (begin == 0 || std::isdigit(static_cast<unsigned char>(text[begin - 1])) == 0))
                    occurrences[word].push_back(replacing(text, word, newNameFor(word)));
            }
            std::vector<Cut> cuts;
            for (auto& [word, cut] : occurrences)
                if (affected.contains(word))
                    cuts.push_back(std::move(cut));
            return cuts;
        };
        shrink(source, renamings, judge);
    }
}

/// Words keep their length where they can, so that columns still fit the text.
std::string Anonymizer::renamedString(std::string_view quoted) {
    std::string renamed;
    for (std::size_t at = 0; at < quoted.size();) {
        const std::string_view rest = quoted.substr(at);
        const std::string_view word = rest.substr(0, std::ranges::find_if_not(rest, isWordByte) - rest.begin());
        const bool isByte =
            rest.size() > 2 && rest[0] == '\\' && std::isxdigit(rest[1]) != 0 && std::isxdigit(rest[2]) != 0;
        if (word.empty())
            renamed += isByte && rest[1] > '2' && !rest.starts_with("\\5C") ? "_" : rest.substr(0, isByte ? 3 : 1);
        else if (isLanguageWord(word) || word.find_first_not_of("0123456789") == std::string_view::npos)
            renamed += word;
        else
            renamed += concat(newNameFor(word),
                              std::string(word.size() - std::min(word.size(), newNameFor(word).size()), '_'));
        at += isByte ? 3 : std::max<std::size_t>(word.size(), 1);
    }
    return renamed;
}

std::string Anonymizer::renamedModule(const std::string& text, bool isSpirv) {
    std::string renamed;
    for (const Statement& statement : statementsOf(text)) {
        const std::string line =
            text.substr(statement.begin,
                        statement.words.back().data() + statement.words.back().size() - text.data() - statement.begin);
        Cut cut;
        const Statement own = statementsOf(line).front();
        for (std::size_t at = 0; at < own.words.size() && own.opcode() != "target" && own.opcode() != "attributes";
             ++at) {
            const std::string_view word = own.words[at];
            const bool isLabel = at == 0 && own.word(1) == ":";
            const bool isSymbol = word.starts_with('%') || word.starts_with('@') || word.starts_with('$');
            const std::string_view name = word.substr(isSymbol ? 1 : 0);
            const std::size_t quote = word.find('"');
            if (isFormatsOwn(word) || name == "main" ||
                (!isSpirv && name.find_first_not_of("0123456789") == std::string_view::npos))
                continue;
            if (isSymbol || isLabel)
                cut.push_back(replacing(line, name, newNameFor(name)));
            else if (quote != std::string_view::npos)
                cut.push_back(replacing(line, word.substr(quote),
                                        at > 1 && own.words[at - 2] == "checksum"
                                            ? concat('"', std::string(word.size() - 2, '0'), '"')
                                            : renamedString(word.substr(quote))));
        }
        renamed += applied(line, std::move(cut)) + '\n';
    }
    return renamed;
}

} // namespace passlens::repro
