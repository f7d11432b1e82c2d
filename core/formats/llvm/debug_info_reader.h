// Reads debug metadata: files, types, scopes, inline sites and variables.
#pragma once

#include "core/model/edit.h"

#include <map>
#include <unordered_map>

namespace llvm {
class Type;
class DICompositeType;
class DIDerivedType;
class DIFile;
class DIGlobalVariable;
class DILocation;
class DISubprogram;
class DIType;
class MDOperand;
class Metadata;
} // namespace llvm

namespace passlens::ir {

/// Empty unless it is a tuple.
std::span<const llvm::MDOperand> itemsOf(const llvm::Metadata* list);
/// Empty for no file.
std::string pathOf(const llvm::DIFile* file);
bool isGenerated(const llvm::DISubprogram& function);
/// The length that a subrange gives; 0 if it is not a constant.
std::int64_t lengthOf(const llvm::Metadata* range);
/// The type behind typedefs and qualifiers.
const llvm::DIType* withoutAliases(const llvm::DIType* type);
/// The members and base classes that take up room, in order.
std::vector<const llvm::DIDerivedType*> dataMembersOf(const llvm::DICompositeType& type);
std::int64_t sizeOfMember(const llvm::DIDerivedType& member);

/// Metadata of the wrong kind, or in a cycle, gives kNone and a defect at `user`, the instruction being read.
class DebugInfoReader {
public:
    DebugInfoReader(Snapshot& snapshot, Origins& origins, bool fromDxc)
        : snapshot_(snapshot), origins_(origins), fromDxc_(fromDxc) {}

    [[nodiscard]] Origins& origins() const { return origins_; }

    TextSpan user;

    Location location(const llvm::Metadata* node);
    Index scope(const llvm::Metadata* node);
    Index variable(const llvm::Metadata* node);
    void addGlobal(const llvm::DIGlobalVariable& global, std::string storage);
    void report(std::string_view role, std::string_view fault);

    /// In `Snapshot::codeTypes`.
    Index codeType(const llvm::Type* type);

private:
    template <typename Build>
    Index resolve(const llvm::Metadata* node, std::string_view role, Build build);
    Index file(const llvm::Metadata* node);
    Index site(const llvm::Metadata* node);
    Index type(const llvm::Metadata* node);
    Index buildType(const llvm::DIType& node);
    Index buildArray(const llvm::DICompositeType& node);
    Index buildStruct(const llvm::DICompositeType& node);
    Index addType(Type built);

    Snapshot& snapshot_;
    Origins& origins_;
    bool fromDxc_;
    std::map<std::string_view, std::unordered_map<const llvm::Metadata*, Index>> known_; // By role.
    std::unordered_map<const llvm::Metadata*, Index> files_;
    std::map<const llvm::Type*, Index> codeTypes_;
    int depth_ = 0;
};

} // namespace passlens::ir
