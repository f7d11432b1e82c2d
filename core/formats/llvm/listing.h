// A module's text, and where each function, block, instruction and record stands in it.
#pragma once

#include "core/model/snapshot.h"

#include <unordered_map>

namespace llvm {
class Module;
}

namespace passlens::ir {

struct Listing {
    explicit Listing(const llvm::Module& module);

    [[nodiscard]] TextSpan spanOf(const void* entity) const {
        return spans.contains(entity) ? spans.at(entity) : TextSpan{};
    }
    /// The line that holds `offset`, without its indentation.
    [[nodiscard]] TextSpan lineAt(std::size_t offset) const;

    std::string text;
    std::unordered_map<const void*, TextSpan> spans;
};

} // namespace passlens::ir
