// Reads the debug instructions that describe the source: files, types, scopes, inline sites and variables.
#pragma once

#include "core/formats/spirv/debug_enums.h"
#include "core/formats/spirv/module.h"
#include "core/formats/spirv/specialisation.h"
#include "core/model/edit.h"

#include <unordered_map>

namespace passlens::spirv {

/// Every lookup takes the instruction that refers to the id. If the id is undefined, of the wrong kind or part of a
/// cycle, that instruction gets a defect and the lookup gives kNone.
class DebugInfoReader {
public:
    /// Fills the tables of `snapshot`.
    DebugInfoReader(const Module& module, Snapshot& snapshot, Origins& origins);

    [[nodiscard]] Origins& origins() const { return origins_; }

    Index file(const Op& user, Id source);
    Index fileNamed(const Op& user, Id path);
    Index scope(const Op& user, Id id);
    Index site(const Op& user, Id id);
    Index variable(const Op& user, Id id);
    /// The description that OpenCL.DebugInfo.100 ties to an OpFunction, or kNone.
    [[nodiscard]] Index scopeOfFunction(Id function) const;

    /// In `Snapshot::codeTypes`; kNone for an image or the like.
    [[nodiscard]] Index codeType(Id type) const;

    void reportOperand(const Op& user, std::string_view role, Id id, std::string_view expected);

private:
    static constexpr Index kUnread = -2;
    static constexpr Index kBeingRead = -3;
    static constexpr Index kWrongKind = -4;

    using Builder = Index (DebugInfoReader::*)(const Op&);
    Index resolve(const Op& user, Id id, std::string_view role, std::vector<Index>& known, Builder build);
    Index type(const Op& user, Id id);
    Position position(const Op& op, std::size_t sourceOperand);

    void readCodeTypes();
    void readSources();
    void reportMalformed(const Op& op, std::string message);

    void markEntryWrappers();

    Index buildScope(const Op& op);
    Index buildSite(const Op& op);
    Index buildVariable(const Op& op);

    // These are in debug_type_reader.cpp.
    Index buildType(const Op& op);
    Index buildPointer(const Op& op);
    Index buildSequence(const Op& op);
    Index buildComposite(const Op& op);
    Index buildTemplate(const Op& op);
    Index addType(Type type);
    std::string signatureOf(const Op& function);

    const Module& module_;
    DefaultValues defaults_{module_};
    Snapshot& snapshot_;
    Origins& origins_;
    std::vector<Index> files_, types_, scopes_, sites_, variables_,
        codeTypes_; // Each by the index of the defining instruction.

    std::unordered_map<Id, Index> scopeOfFunction_;
    int depth_ = 0;
};

} // namespace passlens::spirv
