#include "core/inputs/modules/input_kind.h"

#include "core/formats/dxil/container.h"
#include "core/formats/llvm/module.h"
#include "core/formats/spirv/assembly_text.h"
#include "core/formats/spirv/print_all_stream.h"
#include "core/formats/spirv/tools.h"
#include "core/frontends/build_command.h"
#include "core/inputs/modules/number_list.h"
#include "core/inputs/saved_trace.h"
#include "core/support/files.h"

#include <algorithm>
#include <filesystem>

namespace passlens {
namespace {

constexpr std::string_view kSupported =
    "PassLens reads HLSL, GLSL, Slang, SPIR-V, DXIL, PDBs, LLVM IR, RenderDoc captures and --print-all logs";
constexpr std::size_t kSampleBytes = 4096;

bool looksLikeCommandLine(std::string_view text) {
    const std::vector<std::string> words = splitCommandLine(text.substr(0, kSampleBytes));
    const bool hasProfile = std::ranges::any_of(
        words, [](const std::string& word) { return word.starts_with("-T") || word.starts_with("/T"); });
    return (hasProfile && !contains(text, "{") && !contains(text, ";")) ||
           startsWithCompiler(text.substr(0, kSampleBytes));
}

bool isBinaryModule(std::string_view bytes) {
    return spirv::hasMagicNumber(bytes) || dxil::isContainer(bytes) || dxil::isPdb(bytes) || ir::isBitcode(bytes);
}

/// A string in assembly may hold source with CRLFs. They are the string's own unless the file's lines end so too.
std::string assemblyOf(std::string bytes, std::string decoded) {
    const std::size_t end = bytes.find('\n');
    return bytes.substr(0, end) == decoded.substr(0, end) && !bytes.ends_with('\0') ? std::move(bytes)
                                                                                    : std::move(decoded);
}

bool looksBinary(std::string_view text) {
    return std::ranges::any_of(text.substr(0, kSampleBytes), [](unsigned char byte) { return byte < '\t'; });
}

} // namespace

Input loadInput(const std::string& path) {
    if (const std::string trace = concat(path, '/', kBundleTrace); isFile(trace))
        return loadInput(trace);
    if (std::error_code absent; std::filesystem::is_directory(path, absent))
        return {Input::Kind::Folder, {}};
    std::string bytes = readBytes(path);
    std::string text = isBinaryModule(bytes) ? "" : decodeText(bytes);
    if (std::optional<std::string> listed = moduleInNumberList(text, path))
        bytes = std::move(*listed);
    if (spirv::hasMagicNumber(bytes))
        return {Input::Kind::SpirvBinary, std::move(bytes)};
    if (dxil::isContainer(bytes) || dxil::isPdb(bytes))
        return {Input::Kind::Container, std::move(bytes)};
    if (ir::isBitcode(bytes))
        return {Input::Kind::Ir, std::move(bytes)};
    if (trimmed(text).empty())
        throw UserError(path, "the file is empty");
    if (looksBinary(text))
        throw UserError(path, concat("this is binary data of no known kind; ", kSupported));
    if (isSavedTrace(text))
        return {Input::Kind::SavedTrace, std::move(text)};
    if (spirv::PrintAllStream::looksLikeLog(text))
        return {Input::Kind::PrintAllLog, std::move(text)};
    if (spirv::looksLikeAssembly(text) || text.starts_with("; SPIR-V"))
        return {Input::Kind::SpirvAssembly, assemblyOf(std::move(bytes), std::move(text))};
    if (ir::looksLikeIr(text))
        return {Input::Kind::Ir, std::move(text)};
    const Input::Kind kind = looksLikeCommandLine(text) ? Input::Kind::CommandLine : Input::Kind::Source;
    return {kind, std::move(text)};
}

} // namespace passlens
