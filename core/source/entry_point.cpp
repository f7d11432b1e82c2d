#include "core/source/entry_point.h"

#include "core/model/keywords.h"
#include "core/source/syntax_tree.h"
#include "core/support/files.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace passlens {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

/// File name parts and [shader("...")] names. The ray tracing stages of GLSL keep their own names.
constexpr auto kStageNames = std::to_array<NamePair>({
    {"vs", "vs"},       {"vert", "vs"},     {"vertex", "vs"},   {"ps", "ps"},
    {"frag", "ps"},     {"pixel", "ps"},    {"fs", "ps"},       {"cs", "cs"},
    {"comp", "cs"},     {"compute", "cs"},  {"gs", "gs"},       {"geom", "gs"},
    {"geometry", "gs"}, {"hs", "hs"},       {"tesc", "hs"},     {"hull", "hs"},
    {"ds", "ds"},       {"tese", "ds"},     {"domain", "ds"},   {"ms", "ms"},
    {"mesh", "ms"},     {"as", "as"},       {"task", "as"},     {"amplification", "as"},
    {"lib", "lib"},     {"rgen", "rgen"},   {"rint", "rint"},   {"rahit", "rahit"},
    {"rchit", "rchit"}, {"rmiss", "rmiss"}, {"rcall", "rcall"}, {"vsh", "vs"},
    {"psh", "ps"},      {"fsh", "ps"},      {"csh", "cs"},      {"fragment", "ps"},
});

std::string stageNamed(std::string_view name) {
    const auto* const found = std::ranges::find(kStageNames, name, &NamePair::first);
    return found == kStageNames.end() ? "" : std::string(found->second);
}

std::string stageFromFileName(const std::string& path) {
    const QStringList parts = QString::fromStdString(lowered(fileName(path))).split(u'.');
    for (qsizetype part = parts.size() - 1; part > 0; --part)
        if (std::string stage = stageNamed(parts[part].toStdString()); !stage.empty())
            return stage;
    return {};
}

/// The custom of naming a shader "BlurCS", "VSMain" or "main_ps". It counts only where nothing else tells.
std::string stageByCustom(std::string_view name) {
    static const QRegularExpression kCustom(
        R"((?|^([VPCGHD]S)(?:[A-Z][a-z]|[\d_]|$)|(?<=[a-z\d_])([VPCGHDA]S)$|^([vpcghd]s)_|_([vpcghd]s)$))");
    return kCustom.match(QString::fromStdString(std::string(name))).captured(1).toLower().toStdString();
}

/// The defines are not known yet, so the functions of every arm of a conditional count.
class Sources {
public:
    explicit Sources(const std::vector<SourceText>& files) : tree(unitOf(files)) {
        for (const Declaration& declaration : tree.declarations)
            if (declaration.isDefinedFunction())
                functions.push_back(&declaration);
    }

    /// Empty if the function says nothing certain.
    [[nodiscard]] std::string stageOf(const Declaration& function) const {
        const std::span<const Token> tokens = tree.tokensOf(function.specifiers);
        const auto find = [&](std::string_view word) {
            return std::ranges::find(tokens, word, [](const Token& each) { return lowered(each.text); });
        };
        if (const auto shader = find("shader"); tokens.end() - shader > 2 && shader[2].kind == Token::Kind::String) {
            const std::string stage = stageNamed(lowered(shader[2].text.substr(1, shader[2].text.size() - 2)));
            return stage.empty() ? "lib" : stage;
        }
        for (const auto& [attribute, stage] : std::to_array<NamePair>(
                 {{"patchconstantfunc", "hs"}, {"domain", "ds"}, {"maxvertexcount", "gs"}, {"outputtopology", "ms"}}))
            if (find(attribute) != tokens.end())
                return std::string(stage);
        if (find("numthreads") != tokens.end())
            return anyMentions("DispatchMesh") ? "" : "cs";
        const std::string outputs = semanticsOf(function, true);
        if (contains(outputs, "sv_target") || contains(outputs, "sv_depth") ||
            find("earlydepthstencil") != tokens.end())
            return "ps";
        // A helper may return the vertex shader's struct too, but has no semantics on its way in.
        return contains(outputs, "sv_position") && (function.name == "main" || !semanticsOf(function, false).empty())
                   ? "vs"
                   : "";
    }

    [[nodiscard]] bool anyMentions(std::string_view word) const {
        return tree.mentions({0, count(tree.text.tokens)}, word);
    }

    [[nodiscard]] std::vector<std::string> candidates() const {
        std::vector<std::string> names;
        for (const Declaration* each : functions) {
            if (looksLikeEntryPoint(*each) && std::ranges::count(names, each->name) == 0)
                names.emplace_back(each->name);
        }
        return names;
    }

    [[nodiscard]] const Declaration* lastNamed(const std::string& name) const {
        const auto found = std::ranges::find(functions.rbegin(), functions.rend(), name, &Declaration::name);
        return found == functions.rend() ? nullptr : *found;
    }

    [[nodiscard]] bool hasRayStage() const {
        return std::ranges::any_of(functions, [this](const Declaration* each) { return stageOf(*each) == "lib"; });
    }

    const SyntaxTree tree;
    std::vector<const Declaration*> functions;

private:
    static TranslationUnit unitOf(const std::vector<SourceText>& files) {
        TranslationUnit unit;
        for (const SourceText& file : files)
            unit.files.push_back({file.path, std::make_shared<const LexedFile>(file.text)});
        return unit;
    }

    /// Its own, and those of its type's members.
    [[nodiscard]] std::string semanticsOf(const Declaration& variable) const {
        std::string semantics(variable.semantic);
        for (const Index type : tree.named(variable.type))
            for (const Index member : tree.declarations[type].kind == Declaration::Kind::Struct
                                          ? tree.declarations[type].children
                                          : std::vector<Index>{})
                semantics += tree.declarations[member].semantic;
        return lowered(semantics);
    }

    /// Run together. Those of all parameters, or else those of the result and of `out` parameters.
    [[nodiscard]] std::string semanticsOf(const Declaration& function, bool isForOutputs) const {
        std::string semantics = isForOutputs ? semanticsOf(function) : "";
        for (const Index child : function.children)
            if (const Declaration& each = tree.declarations[child];
                each.kind == Declaration::Kind::Parameter && (!isForOutputs || tree.mentions(each.specifiers, "out")))
                semantics += semanticsOf(each);
        return semantics;
    }

    /// A hull shader's patch constant function has semantics too.
    [[nodiscard]] bool looksLikeEntryPoint(const Declaration& function) const {
        if (function.name == "main" || !stageOf(function).empty())
            return true;
        return !contains(semanticsOf(function, true), "tessfactor") &&
               (!function.semantic.empty() ||
                (!stageByCustom(function.name).empty() && !semanticsOf(function, false).empty()));
    }
};

std::string chooseStage(const Sources& sources, const EntryPoint& chosen, const std::string& path, bool isNamed) {
    const Declaration* const function = sources.lastNamed(chosen.name);
    std::string stated = function == nullptr || chosen.isGlsl ? "" : sources.stageOf(*function);
    // One name cannot speak for several shaders.
    if (std::string stage = stageFromFileName(path); !stage.empty() && (stated.empty() || chosen.candidates.size() < 2))
        return stage;
    if (!stated.empty())
        return stated;
    if (chosen.isGlsl && sources.anyMentions("local_size_x"))
        return "cs";
    if (!isNamed && sources.hasRayStage())
        return "lib";
    const std::string_view name = fileName(path);
    const std::string own = stageByCustom(chosen.name);
    return own.empty() && function != nullptr ? stageByCustom(name.substr(0, name.find('.'))) : own;
}

std::string missingIncludeAdvice(const std::vector<SourceText>& files) {
    for (const SourceText& file : files)
        if (!file.missingInclude.empty())
            return concat(". Its include \"", file.missingInclude, "\" was not found; add that folder with -I");
    return {};
}

} // namespace

EntryPoint chooseEntryPoint(const std::vector<SourceText>& files, const std::string& entry,
                            const std::string& profile) {
    const std::string& path = files.front().path;
    const Sources sources(files);
    const bool isGlsl =
        std::ranges::count(sources.tree.unit.files.front().lexed->directives, "version", &Directive::keyword) > 0;
    EntryPoint chosen{entry.empty() ? "main" : entry, profile, {}, isGlsl};
    const std::string advice = missingIncludeAdvice(files);
    if (sources.functions.empty() && profile.empty())
        throw UserError(
            path,
            concat(advice.empty() ? "this does not look like a shader: it is not SPIR-V or a pass log, and" : "this",
                   " defines no function", advice));
    chosen.candidates = sources.candidates();
    if (entry.empty() && chosen.candidates.size() == 1)
        chosen.name = chosen.candidates.front();
    if (!profile.empty())
        return chosen;

    const std::string stage = chooseStage(sources, chosen, path, !entry.empty());
    if (stage.empty() && sources.lastNamed(chosen.name) == nullptr)
        throw UserError(path, missingEntryMessage(chosen) + advice);
    if (stage.empty())
        throw UserError(
            path, concat("the shader stage of '", chosen.name,
                         "' is not clear from the file name or the source; give a profile with -T, such as -T ps_6_6",
                         advice));
    chosen.profile = concat(stage.starts_with('r') && !chosen.isGlsl ? "lib" : stage, "_6_6");
    return chosen;
}

std::vector<std::string> separateEntryPoints(const std::vector<SourceText>& files) {
    const Sources sources(files);
    if (sources.lastNamed("main") != nullptr || sources.hasRayStage() || stageFromFileName(files.front().path) == "lib")
        return {};
    std::vector<std::string> names = sources.candidates();
    return names.size() > 1 ? names : std::vector<std::string>{};
}

bool hasNoEntryPoint(const std::vector<SourceText>& files) {
    return Sources(files).candidates().empty();
}

std::string missingEntryMessage(const EntryPoint& entry) {
    std::vector<std::string> others = entry.candidates;
    std::erase(others, entry.name);
    return concat("there is no entry point '", entry.name, "'; name one with -E",
                  others.empty() ? "" : ": " + join(others, ", "));
}

} // namespace passlens
