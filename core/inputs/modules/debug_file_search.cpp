#include "core/inputs/modules/debug_file_search.h"

#include "core/formats/spirv/tools.h"
#include "core/frontends/toolchain.h"
#include "core/support/files.h"

#include <QDir>

#include <algorithm>
#include <map>

namespace passlens {
namespace {

struct Build {
    std::string identifier;
    bool hasDebugInfo = false;
};

/// By a walk over the words, since every module that is opened comes here.
Build buildOf(const std::string& bytes) {
    using spirv::DebugOp;
    const spirv::Words words = spirv::wordsFromBytes(bytes);
    std::map<spirv::Id, std::string_view> strings;
    spirv::Id debugSet = 0;
    Build build;
    for (std::size_t at = spirv::kHeaderWords; at < words.size() && words[at] >> 16U != 0; at += words[at] >> 16U) {
        const spirv::Op op{
            .words = std::span(words).subspan(at, std::min<std::size_t>(words[at] >> 16U, words.size() - at))};
        const auto code = static_cast<spv::Op>(words[at] & 0xffffU);
        const auto is = [&](DebugOp wanted) {
            return code == spv::Op::OpExtInst && op.word(3) == debugSet && op.word(4) == static_cast<unsigned>(wanted);
        };
        if (code == spv::Op::OpString)
            strings[op.word(1)] = op.string(2);
        else if (code == spv::Op::OpExtInstImport && op.string(2).starts_with("NonSemantic.Shader.DebugInfo."))
            debugSet = op.word(1);
        else if (is(DebugOp::BuildIdentifier))
            build.identifier = strings[op.operand(0)];
        build.hasDebugInfo = build.hasDebugInfo || is(DebugOp::CompilationUnit);
    }
    return build;
}

bool isDebugFileOf(const std::string& identifier, const std::string& bytes) try {
    if (!spirv::hasMagicNumber(bytes) || !contains(bytes, identifier))
        return false;
    const Build build = buildOf(bytes);
    return build.hasDebugInfo && build.identifier == identifier;
} catch (const FormatError&) {
    return false;
}

} // namespace

DebugFileSearch findDebugFile(const Input& module, const std::vector<std::string>& places) {
    constexpr std::size_t kMostFiles = 10'000;
    const Build build = buildOf(module.content);
    if (build.identifier.empty() || build.hasDebugInfo)
        return {};
    const std::string_view name = fileName(module.path);
    const QString usual = QString::fromStdString(concat(name.substr(0, name.rfind('.')), ".dbg.spv"));
    std::vector<std::string> searched = places;
    searched.push_back(folderOf(module.path));
    std::ranges::move(savedPdbFolders(), std::back_inserter(searched));
    std::vector<std::string> named;
    std::vector<std::string> others;
    for (const std::string& place : searched) {
        if (isFile(place))
            named.push_back(place);
        const QDir folder(QString::fromStdString(place));
        for (const QString& file : folder.entryList({"*.dbg.spv"}, QDir::Files, QDir::Name))
            if (const bool isNamed = file == usual || file.toStdString() == build.identifier + ".dbg.spv";
                isNamed || others.size() < kMostFiles)
                (isNamed ? named : others).push_back(normalPath(folder.filePath(file).toStdString()));
    }
    for (const std::vector<std::string>* paths : {&named, &others})
        for (const std::string& path : *paths)
            if (std::string content = peekBytes(path); isDebugFileOf(build.identifier, content))
                return {true, path, std::move(content)};
    return {true, named.empty() ? "" : named.front()};
}

} // namespace passlens
