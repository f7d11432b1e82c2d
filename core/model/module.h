// A module as its format has it, with all that the worker needs to take it up again.
#pragma once

#include "core/model/types.h"

#include <stdexcept>

namespace passlens {

/// The input cannot be read in its format. The message gives the cause.
class FormatError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Tool {
    std::string name;
    std::string version;
    std::string path; ///< Empty when built in.

    [[nodiscard]] bool ran() const { return !name.empty(); }
};

struct SourceFile {
    enum class Origin : std::uint8_t { Missing, Embedded, Rebuilt, Disk };
    std::string path; ///< As the module spells it.
    std::string text; ///< Line N of this is what a location means by line N.
    Origin origin = Origin::Missing;
    std::string unrenumberedText; ///< The embedded text, when its `#line` directives made `text` differ from it.
    std::string diskPath;         ///< Where the file was found on this machine, if it was.
    bool hasSecondText = false;
    bool differsFromDisk = false;

    /// The compiler's own declarations are in files with names such as "<built-in>".
    [[nodiscard]] bool isBuiltIn() const { return contains(path, "<"); }
    [[nodiscard]] bool comesFromModule() const { return origin == Origin::Embedded || origin == Origin::Rebuilt; }
};

/// What a DXIL shader or its PDB says about its compilation.
struct EmbeddedSources {
    std::vector<SourceFile> files; ///< The main file first.
    std::vector<std::string> arguments;
};

/// The rules by which SPIR-V is validated.
struct ValidationOptions {
    enum class Layout : std::uint8_t { Unchecked, Strict, Relaxed, Scalar };
    std::string environment; ///< Such as "vulkan1.2". Empty for the rules of plain SPIR-V.
    Layout layout = Layout::Unchecked;
    bool beforeLegalisation = false; ///< Front-end output, whose code is illegal on purpose.
    bool versionGuessed = false;     ///< Neither the input nor the user gave one.
    bool codeIsLegal = false;        ///< It is, or an earlier stage was, so the rules after legalisation need no run.
};

/// What the listing of LLVM IR or DXIL does not say.
struct IrSideData {
    std::string original;  ///< The bitcode or text that it was loaded from. Empty once anything has changed it.
    std::string container; ///< The file that it came in: the shader's own container, unless a PDB was opened.
    bool codeIsOriginal = true;
    EmbeddedSources sources;
    std::string statedLayout;
    std::vector<std::vector<Repeat>> layouts; ///< `dx.dbg.varlayout` for each record in turn, if any has one.
};

enum class ModuleFormat : std::uint8_t { Spirv, LlvmText, DxilContainer };

/// "spv", "ll" or "dxil"
std::string_view extensionOf(ModuleFormat format);

struct Module {
    ModuleFormat format = ModuleFormat::Spirv;
    std::string listing; ///< The whole module in its own text form.
    std::string binary;  ///< Empty where the listing is the module.
    ValidationOptions validation;
    IrSideData ir;

    /// What a file with `extensionOf(format)` holds.
    [[nodiscard]] const std::string& bytes() const { return binary.empty() ? listing : binary; }
};

} // namespace passlens
