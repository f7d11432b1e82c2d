// What the findings of many shaders come down to, in the order of what a debugger's user loses.
#pragma once

#include "core/model/trace.h"

namespace passlens {

struct KnownFault;

/// The worst comes first.
enum class Loss : std::uint8_t { WrongValue, Shader, Variable, Position, None };

/// "wrong-value", for JSON.
std::string_view nameOf(Loss loss);
/// "A debugger shows a wrong value"
std::string_view describe(Loss loss);

/// What an index or a table says of one input.
struct Digest {
    /// One group of findings, by the one that explains it best.
    struct Group {
        Severity severity = Severity::Note;
        Loss loss = Loss::None;
        std::string check;
        std::string pass;
        std::string culprit; ///< "caused by ccp", or "present before any pass"
        std::string message;
        std::string place; ///< "lit.hlsl:12"
        Index findings = 0;
        const KnownFault* knownFault = nullptr;
    };

    std::string name;
    std::string verdict; ///< Or why it could not be read.
    bool isReadable = false;
    std::string notInspected;  ///< Why, if it was not inspected in full.
    std::vector<Group> groups; ///< The most serious first.
    std::optional<double> lineCoverage;
    std::optional<double> variableCoverage;

    [[nodiscard]] Index groupsOf(Severity severity) const;
};

Digest digestOf(const std::string& name, const Trace& trace);

struct Cause {
    /// Its first group in one shader.
    struct Occurrence {
        Index digest = 0;
        Index group = 0;
    };

    Digest::Group example; ///< The most serious, and of those the first.
    std::vector<Occurrence> shaders;
    Index findings = 0;

    /// "variable-dropped, caused by ccp, in 3 shaders"
    [[nodiscard]] std::string headline() const;
    [[nodiscard]] std::string remedy() const;
};

/// Groups have one cause if their check, their pass, their loss and their known fault are the same.
std::vector<Cause> rankedCauses(const std::vector<Digest>& digests);

} // namespace passlens
