// What to inspect and how: the input options of the command line and of the window.
#pragma once

#include "core/model/basics.h"

#include <memory>

namespace passlens {

namespace stepper {
class Inputs;
}

inline constexpr std::string_view kNoDxc = "none";

struct Limits {
    std::int32_t secondsPerStep = 60;    ///< For one compile or one pass.
    std::int32_t memoryMegabytes = 8192; ///< Address space of each child process; 0 for no limit.
    bool operator==(const Limits&) const = default;
};

/// What to make of a stage. Each step is added as a stage of its own.
struct Conversion {
    enum class Source : std::uint8_t { Default, Embed, Omit };
    bool repair = false;
    std::string to;        ///< "spirv", "dxil", "llvm", "hlsl", "glsl" or "msl"
    std::string debugInfo; ///< "nonsemantic", "opline" or "none". Empty keeps all that the target can hold.
    Source source = Source::Default;
    bool voidAsNone = false;
    std::string pdbName; ///< Asks for a PDB.
    Index stage = kNone; ///< The one to start from, if not the last.
    bool operator==(const Conversion&) const = default;

    [[nodiscard]] bool wanted() const { return *this != Conversion{}; }
    [[nodiscard]] bool isToSource() const { return to == "hlsl" || to == "glsl" || to == "msl"; }
    [[nodiscard]] bool isThroughSpirv() const { return to == "spirv" || isToSource(); }
    /// What source must be compiled to for this; empty if either will do.
    [[nodiscard]] std::string impliedTarget() const {
        return isThroughSpirv() ? "spirv" : std::string(to.empty() ? "" : "dxil");
    }
};

/// How far the checks go.
struct Checking {
    enum class Depth : std::uint8_t {
        Static,
        Runs,   ///< Each stage is run.
        Reruns, ///< The pipeline is run again too, as with --deep.
    };
    Depth depth = Depth::Static;
    std::vector<std::string> disabled;
    std::shared_ptr<const stepper::Inputs> values; ///< For the runs. Without them, all are seeded.
    bool valuesAreShared = false;                  ///< With other shaders, so they may name what this one lacks.
    bool asksRenderDoc = false;                    ///< The installed one debugs the last stage, in place of its model.
    bool operator==(const Checking&) const = default;
};

/// An empty string leaves the choice to PassLens.
struct Request {
    std::string input;
    std::string entry;
    std::string profile;
    std::vector<std::string> includeFolders;
    std::vector<std::string> defines;
    std::string target;
    std::string targetEnvironment;
    std::vector<std::string> compilerArguments;
    std::string command;       ///< A compiler's command line, or "@file".
    std::string workingFolder; ///< Where relative paths start, if not in the current folder.
    std::string passes;
    std::vector<std::string> without; ///< Passes to leave out of those.
    std::string spirvOpt;
    std::string dxc;
    std::string glslang; ///< A program, in place of the built-in one.
    std::string slangc;
    std::vector<std::string> sourceFolders; ///< Each "FOLDER" or "PREFIX=FOLDER".
    std::vector<std::string> pdbs;          ///< Files, or folders to search.
    bool recompile = false;
    Index event = kNone;   ///< The draw or dispatch of a capture. `profile` chooses among its shaders.
    std::string renderDoc; ///< qrenderdoc, or a Python that can import RenderDoc's module.
    Limits limits;
    Conversion conversion;
    Checking checking;
    bool operator==(const Request&) const = default;
};

} // namespace passlens
