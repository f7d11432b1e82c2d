// Everything known about one input: its stages, what was found, and the tools behind it.
#pragma once

#include "core/model/edit.h"
#include "core/model/finding.h"

#include <functional>
#include <memory>

namespace passlens {

inline constexpr std::string_view kInputPass = "input";
inline constexpr std::string_view kRepairPass = "repair";
inline constexpr std::string_view kReloadPass = "load and save";

struct Stage {
    enum class Kind : std::uint8_t {
        Input,
        Pass,
        Reload, ///< The optimiser read and wrote the module without running a pass. It has no number of its own.
        Failed, ///< The pass gave no module; `snapshot` is the one that it was given.
    };
    Kind kind = Kind::Pass;
    std::string pass;
    /// The first and last stages of a trace have it. For any other, ask `Trace::snapshotAt`.
    std::shared_ptr<const Snapshot> snapshot;
    std::string failure; ///< "crashed (Segmentation fault)"
    std::string failureOutput;
    bool isRealResult = false; ///< What the compiler itself gave, after a replay that ended otherwise. No pass made it.
    std::string subject;       ///< The function, for a pass that ran on one alone.

    /// Made by PassLens itself, as a step of a conversion or as a repair. `edits` then accounts for it.
    enum class Work : std::uint8_t { External, Converts, Repairs, Removes };
    Work work = Work::External;
    Edits edits;

    Index number = 0;
    bool changed = false;
    std::optional<double> lineCoverage; ///< Absent when stage 0 has nothing to measure against.
    std::optional<double> variableCoverage;
    Index variableInstances = 0; ///< Those that have a record.
};

/// One instance of a variable across all stages.
struct VariableHistory {
    Hash id = 0;
    std::string name;
    std::string function;
    std::string inlinedAt;
    std::string file;
    std::uint32_t line = 0;
    std::vector<float> coverage; ///< For each stage, the share of its stage 0 lines on which it has a location.
};

/// "glslang 16.6.0 (built in)"
std::string describe(const Tool& tool);

/// The answer to "why do I have no locals?"
enum class Locals : std::uint8_t { Present, OptimisedOut, NoDebugInfo, PdbMissing, PdbMismatched, SlimPdb };

/// "pdb-missing"
std::string_view nameOf(Locals locals);

/// Why less was inspected than was asked for.
struct Shortfall {
    enum class Kind : std::uint8_t {
        None,
        RunEndedEarly, ///< Cancelled, killed, or past one of PassLens's own limits. No pass is to blame.
        InputCutShort,
        PassHitLimit, ///< Of time or memory. That is a finding, yet more of either might have let it finish.
    };
    Kind kind = Kind::None;
    std::string reason; ///< "the log is cut short"
};

struct RunInfo {
    enum class InputKind : std::uint8_t { Source, Module, Log };
    std::string input;
    InputKind kind = InputKind::Module;
    Tool compiler;
    Tool optimiser;
    Tool validator;
    std::string entry;
    std::string profile;
    std::string passes;
    std::vector<std::string> entryPoints;  ///< What else could be chosen as `entry`.
    std::vector<std::string> dependencies; ///< The files that were read.
    std::vector<std::string> remarks;      ///< What the user should know that is nobody's fault.
    bool canRecompile = false;
    Locals locals = Locals::Present;
    std::string target;
    std::string targetEnvironment;
    std::vector<std::string> compilerArguments; ///< In DXC's spelling, apart from those above, includes and defines.
    std::string permutation;                    ///< Its name in a manifest.
    std::vector<std::string> defines;           ///< As the compiler got them, sorted.
    Shortfall shortfall;
    bool isSaved = false;      ///< It was run earlier, or elsewhere, and has been read from a file.
    bool isComparison = false; ///< Its two stages are the results of two toolchains.
};

struct SkippedCheck {
    std::string check;
    std::string reason;
};

/// What a conversion or a repair gives the user to save.
struct GeneratedFile {
    std::string extension; ///< Such as "spv".
    std::string content;
    std::string otherExtension; ///< For the text of a binary or the binary of a text, where the format has both.
    std::string otherContent;
    std::string pdb;
};

/// What the checks that run the shader have covered.
struct Runs {
    Index stage = 0; ///< The one that says what is right.
    std::vector<std::uint32_t> seeds;
    std::vector<Place> unreached; ///< Lines with code that no run reached.
    Index lines = 0;              ///< All that have code. 0 in a trace that was saved without it.
    Index steered = 0;            ///< Further runs, whose inputs were chosen to take a branch.
};

struct Trace {
    RunInfo info;
    std::vector<Stage> stages;
    std::vector<Finding> findings; ///< In order of stage.
    std::vector<FindingGroup> groups;
    std::vector<VariableHistory> variables;
    std::vector<SkippedCheck> skippedChecks;
    std::optional<GeneratedFile> generated;
    std::optional<Runs> runs;
    std::optional<Index> knownFindings;    ///< How many a baseline has too, if there is one.
    Index openingFinding = kNone;          ///< What a bundle is about.
    std::optional<bool> matchesLoadedCode; ///< Set after a recompile.
    bool complete = false; ///< False while stages are arriving, and if the run was cancelled or the worker died.
    std::string log;
    std::function<std::shared_ptr<const Snapshot>(Index)> restoreSnapshot; ///< Of a stage that is packed away.

    [[nodiscard]] std::shared_ptr<const Snapshot> snapshotAt(Index stageIndex) const {
        return stages[stageIndex].snapshot ? stages[stageIndex].snapshot : restoreSnapshot(stageIndex);
    }
    /// The index of the stage with this number, or kNone.
    [[nodiscard]] Index indexOfStage(Index number) const;
    /// The last numbered stage that has a module of its own.
    [[nodiscard]] Index lastStageIndex() const;
    /// The file as the first stage that names it has it, or null.
    [[nodiscard]] const SourceFile* source(std::string_view path) const;
};

/// "stage 9, eliminate-local-single-store"
std::string describe(const Stage& stage);
/// Who is to blame: "present before any pass", "caused by ccp (stage 19)".
std::string blameFor(const Finding& finding, const Trace& trace);

/// Why the trace cannot vouch for its input, such as "the PDB is missing". Empty if it can.
std::string whyNotInspected(const Trace& trace);

struct Diagnostic {
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    std::string message;
};

/// Why an input could not be inspected at all.
struct InputError {
    std::string message;                 ///< Names the file and the cause.
    std::vector<Diagnostic> diagnostics; ///< The compiler's errors, if it got that far.
    std::string log;
};

} // namespace passlens
