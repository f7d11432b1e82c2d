// The metadata of 3.7 bitcode. Fields that 3.7 lacks are not written, and a node that it lacks gives way to its base.
#pragma once

#include "core/formats/dxil/lowering.h"
#include "core/formats/dxil/value_table.h"

namespace passlens::dxil {

class MetadataTable {
public:
    MetadataTable(ValueTable& values, const LegacyLinks& links) : values_(values), links_(links) {}

    /// The number plus one, or 0 for null. Numbers all that the node leads to.
    std::uint64_t reference(const llvm::Metadata* node);
    [[nodiscard]] std::uint64_t size() const { return order_.size(); }
    std::vector<BitRecord> records();

    /// A field before nodes have their numbers.
    struct Field {
        Field(std::uint64_t value) : number(value) {}
        Field(const llvm::Metadata* value) : node(value) {}
        std::uint64_t number = 0;
        const llvm::Metadata* node = nullptr;
    };
    struct Layout {
        unsigned code = 0;
        std::vector<Field> fields;
    };

private:
    Layout layoutOf(const llvm::Metadata& node);
    Layout layoutOfScope(const llvm::MDNode& node);

    ValueTable& values_;
    const LegacyLinks& links_;
    std::vector<Layout> order_;
    std::unordered_map<const llvm::Metadata*, std::uint64_t> references_;
};

} // namespace passlens::dxil
