#include "core/source/entry_point.h"

#include "core/model/keywords.h"
#include "core/source/outline.h"
#include "core/support/files.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <list>
#include <map>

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
    {"psh", "ps"},      {"fsh", "ps"},      {"csh", "cs"},
});

bool matches(std::string_view text, const QString& pattern) {
    return QRegularExpression(pattern, QRegularExpression::MultilineOption)
        .match(QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())))
        .hasMatch();
}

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

class Sources {
public:
    explicit Sources(const std::vector<SourceText>& files) {
        for (const SourceText& file : files)
            for (const SourceFunction& function : outlines_.emplace_back(file.text).functions())
                functions.push_back(&function);
        static const QRegularExpression kStruct(R"(\bstruct\s+(\w+)[^{;]*\{([^}]*))");
        for (const SourceOutline& outline : outlines_)
            for (const QRegularExpressionMatch& match : kStruct.globalMatch(QString::fromStdString(outline.code())))
                membersOfStruct_[match.captured(1).toStdString()] += match.captured(2).toStdString();
    }

    /// Empty if the function says nothing certain.
    [[nodiscard]] std::string stageOf(const SourceFunction& function) const {
        const std::string attributes = lowered(function.attributes);
        const std::vector<std::string_view> words = identifiersIn(attributes);
        if (const auto shader = std::ranges::find(words, "shader");
            shader != words.end() && shader + 1 != words.end() && contains(attributes, "\""))
            return stageNamed(*(shader + 1)).empty() ? "lib" : stageNamed(*(shader + 1));
        for (const auto& [attribute, stage] : std::to_array<NamePair>(
                 {{"patchconstantfunc", "hs"}, {"domain", "ds"}, {"maxvertexcount", "gs"}, {"outputtopology", "ms"}}))
            if (mentions(attributes, attribute))
                return std::string(stage);
        if (mentions(attributes, "numthreads"))
            return anyMentions("DispatchMesh") ? "" : "cs";
        const std::string outputs = lowered(outputsOf(function));
        if (contains(outputs, "sv_target") || contains(outputs, "sv_depth") ||
            mentions(attributes, "earlydepthstencil"))
            return "ps";
        // A helper may return the vertex shader's struct too, but has no semantics on its way in.
        return contains(outputs, "sv_position") && (function.name == "main" || takesSemantics(function)) ? "vs" : "";
    }

    [[nodiscard]] bool anyMentions(std::string_view word) const {
        return std::ranges::any_of(outlines_,
                                   [word](const SourceOutline& outline) { return mentions(outline.code(), word); });
    }

    [[nodiscard]] std::vector<std::string> candidates() const {
        std::vector<std::string> names;
        for (const SourceFunction* each : functions) {
            if (looksLikeEntryPoint(*each) && std::ranges::count(names, each->name) == 0)
                names.push_back(each->name);
        }
        return names;
    }

    [[nodiscard]] const SourceFunction* lastNamed(const std::string& name) const {
        const auto found = std::ranges::find(functions.rbegin(), functions.rend(), name, &SourceFunction::name);
        return found == functions.rend() ? nullptr : *found;
    }

    [[nodiscard]] bool hasRayStage() const {
        return std::ranges::any_of(functions, [this](const SourceFunction* each) {
            return contains(each->attributes, "[") && stageOf(*each) == "lib";
        });
    }

    std::vector<const SourceFunction*> functions;

private:
    [[nodiscard]] std::string membersOfStructsIn(std::string_view code) const {
        std::string members;
        for (const std::string_view word : identifiersIn(code))
            if (const auto found = membersOfStruct_.find(word); found != membersOfStruct_.end())
                members += found->second;
        return members;
    }

    [[nodiscard]] std::string outputsOf(const SourceFunction& function) const {
        std::string outputs = function.attributes + function.trailer;
        for (const QString& parameter : QString::fromStdString(function.parameters).split(u','))
            if (mentions(parameter.toStdString(), "out"))
                outputs += parameter.toStdString() + ' ';
        return outputs + membersOfStructsIn(outputs);
    }

    [[nodiscard]] bool takesSemantics(const SourceFunction& function) const {
        return contains(function.parameters + membersOfStructsIn(function.parameters), ":");
    }

    /// A hull shader's patch constant function has semantics too.
    [[nodiscard]] bool looksLikeEntryPoint(const SourceFunction& function) const {
        if (function.name == "main" || !stageOf(function).empty())
            return true;
        return !contains(lowered(outputsOf(function)), "tessfactor") &&
               (contains(function.trailer, ":") || (!stageByCustom(function.name).empty() && takesSemantics(function)));
    }

    std::list<SourceOutline> outlines_;
    std::map<std::string, std::string, std::less<>> membersOfStruct_;
};

std::string chooseStage(const Sources& sources, const EntryPoint& chosen, const std::string& path, bool isNamed) {
    const SourceFunction* const function = sources.lastNamed(chosen.name);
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
    EntryPoint chosen{
        entry.empty() ? "main" : entry, profile, {}, matches(files.front().text, R"(^\s*#\s*version\s+\d)")};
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
