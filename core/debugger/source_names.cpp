#include "core/debugger/source_names.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

constexpr int kIn = 1;
constexpr int kOut = 2;
constexpr int kDeepestStruct = 8;

/// Attributes, lengths and template arguments would be taken for names.
std::string withoutBrackets(std::string_view code) {
    std::string kept;
    int depth = 0;
    for (const char character : code) {
        depth += static_cast<int>(character == '[' || character == '<');
        kept += depth == 0 ? character : ' ';
        depth -= static_cast<int>(depth > 0 && (character == ']' || character == '>'));
    }
    return kept;
}

} // namespace

SourceNames::SourceNames(const StageAnalysis& stage, std::string_view entryName) {
    const Snapshot& snapshot = stage.snapshot;
    auto entry = std::ranges::find(snapshot.functions, entryName, &Function::entryName);
    if (entryName.empty() || entry == snapshot.functions.end())
        entry = std::ranges::find_if(snapshot.functions, [](const Function& each) { return !each.entryName.empty(); });
    const SourceFunction* heading = nullptr;
    for (Index file = 0; file < count(snapshot.files) && entry != snapshot.functions.end(); ++file) {
        const SourceOutline* outline = stage.outline(file);
        if (outline == nullptr)
            continue;
        for (const SourceFunction& function : outline->functions())
            heading = heading == nullptr && function.name == entry->entryName ? &function : heading;
        const std::string_view code = outline->code();
        const std::vector<std::string_view> words = identifiersIn(code);
        for (std::size_t at = 1; at < words.size(); ++at) {
            const std::size_t open = words[at - 1] == "struct"
                                         ? code.find_first_of("{;(", words[at].data() - code.data())
                                         : std::string_view::npos;
            if (open != std::string_view::npos && code[open] == '{')
                bodiesOfStructs_.emplace(words[at], code.substr(open + 1, code.find('}', open) - open - 1));
        }
    }
    if (heading == nullptr)
        return;
    addDeclarations(heading->parameters, ',', {}, 0, 0);
    addDeclarations(concat(heading->attributes, " return ", heading->trailer), ';', {}, kOut, 0);
}

void SourceNames::addDeclarations(std::string_view list, char separator, const std::string& prefix, int direction,
                                  int depth) {
    const std::string code = withoutBrackets(list);
    for (std::size_t begin = 0, end = 0; begin < code.size() && depth < kDeepestStruct; begin = end + 1) {
        end = std::min(code.find(separator, begin), code.size());
        const std::string_view declaration = std::string_view(code).substr(begin, end - begin);
        const std::size_t colon = std::min(declaration.find(':'), declaration.size());
        const std::vector<std::string_view> words = identifiersIn(declaration.substr(0, colon));
        const std::vector<std::string_view> semantic = identifiersIn(declaration.substr(colon));
        if (words.size() < 2)
            continue;
        int own = direction;
        if (own == 0)
            own = (std::ranges::count(words, "out") > 0 ? kOut : kIn) |
                  (std::ranges::count(words, "inout") > 0 ? kOut : 0);
        const std::string name = concat(prefix, words.back());
        if (const auto body = bodiesOfStructs_.find(words[words.size() - 2]); body != bodiesOfStructs_.end())
            addDeclarations(body->second, ';', name + '.', own, depth + 1);
        else
            for (const int side : {kIn, kOut})
                if ((own & side) != 0 && !semantic.empty())
                    names_.at(side - 1).emplace(canonicalSemantic(semantic.front()), name);
    }
}

void SourceNames::applyTo(Executable& executable) const {
    for (Object& object : executable.objects) {
        if (object.kind != Object::Kind::Input && object.kind != Object::Kind::Output)
            continue;
        for (const auto& [semantic, name] : names_.at(object.kind == Object::Kind::Input ? 0 : 1)) {
            if (object.semantic == semantic || (object.semantic.empty() && object.name == name)) {
                object.name = name;
                object.semantic = semantic;
            }
        }
    }
}

} // namespace passlens::stepper
