// The types, attributes and module-level values of 3.7 bitcode, numbered as they are first asked for.
#pragma once

#include "core/formats/dxil/pointer_types.h"
#include "core/model/snapshot.h"

#include <map>

namespace llvm {
class AttributeList;
class Constant;
} // namespace llvm

namespace passlens::dxil {

using Fields = std::vector<std::uint64_t>;

struct BitRecord {
    unsigned code = 0;
    Fields fields;
    auto operator<=>(const BitRecord&) const = default;
};

Fields fieldsOf(std::string_view text);
/// The sign goes into the lowest bit.
std::uint64_t signedField(std::int64_t value);
/// Throws the `FormatError` that says so.
[[noreturn]] void refuseAsTooNew(std::string_view what);
/// 3.7's number for a cast instruction's opcode.
std::uint64_t castCode(unsigned opcode);

struct TypedValue {
    std::uint64_t id = 0;
    std::uint64_t type = 0;
};

class ValueTable {
public:
    ValueTable(const llvm::Module& module, PointerTypes& pointers);

    /// A pointer points to `pointee`, or else to bytes.
    std::uint64_t type(llvm::Type* modern, llvm::Type* pointee = nullptr);
    std::uint64_t typeOf(const llvm::Value& value);
    std::uint64_t signatureOf(const llvm::Function& function);
    /// A pointer is converted to point to `pointee`, if one is given.
    TypedValue constant(const llvm::Constant& value, llvm::Type* pointee = nullptr);
    /// 0 for none.
    std::uint64_t attributes(const llvm::AttributeList& list);
    [[nodiscard]] std::uint64_t size() const { return globals_.size() + constants.size(); }

    std::vector<BitRecord> types;                               ///< A struct's name comes before it, and has no number.
    std::vector<std::pair<std::uint64_t, BitRecord>> constants; ///< Each with its type.
    std::vector<BitRecord> attributeGroups;
    std::vector<BitRecord> attributeLists;
    std::uint64_t typeCount = 0;

private:
    std::uint64_t addType(BitRecord record);
    std::uint64_t addNamedType(llvm::Type* modern, const std::string& name, BitRecord record);
    llvm::Type* pointeeOfMember(const llvm::Type* aggregate, unsigned member) const;
    TypedValue addConstant(std::uint64_t type, BitRecord record);
    TypedValue naturalConstant(const llvm::Constant& value);
    TypedValue convertPointer(const llvm::Constant& value, llvm::Type* pointee);

    PointerTypes& pointers_;
    const llvm::Type* constructorEntry_ = nullptr;
    std::map<const llvm::Value*, std::uint64_t> globals_;
    std::map<const llvm::Type*, std::uint64_t> namedTypes_;
    std::map<BitRecord, std::uint64_t> typeIds_;
    std::map<std::pair<std::uint64_t, BitRecord>, std::uint64_t> constantIds_;
    std::map<Fields, std::uint64_t> groupIds_;
};

} // namespace passlens::dxil
