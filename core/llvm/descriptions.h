// Reads debug metadata: files, types, scopes, inline sites and variables.
#pragma once

#include "core/model/snapshot.h"

#include <map>
#include <unordered_map>

namespace llvm {
class DICompositeType;
class DIGlobalVariable;
class DILocation;
class DIType;
class Metadata;
} // namespace llvm

namespace passlens::ir {

/// Metadata of the wrong kind, or in a cycle, gives kNone and a defect at `user`, the instruction being read.
class Descriptions {
public:
    Descriptions(Snapshot& snapshot, bool fromDxc) : snapshot_(snapshot), fromDxc_(fromDxc) {}

    TextSpan user;

    Location location(const llvm::Metadata* node);
    Index scope(const llvm::Metadata* node);
    Index variable(const llvm::Metadata* node);
    void addGlobal(const llvm::DIGlobalVariable& global, std::string storage);
    void report(std::string_view role, std::string_view fault);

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
    bool fromDxc_;
    std::map<std::string_view, std::unordered_map<const llvm::Metadata*, Index>> known_; // By role.
    std::unordered_map<const llvm::Metadata*, Index> files_;
    int depth_ = 0;
};

} // namespace passlens::ir
