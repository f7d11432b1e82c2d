// LLVM IR into the model.
#pragma once

#include "core/formats/llvm/module.h"
#include "core/model/edit.h"

#include <functional>

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace passlens::ir {

/// What a producer means by its IR, beyond what LLVM says.
class Conventions {
public:
    using Namer = std::function<std::string(const llvm::Value*)>;

    Conventions() = default;
    virtual ~Conventions() = default;
    Conventions(const Conventions&) = delete;
    Conventions& operator=(const Conventions&) = delete;

    /// A better reading of the instruction than its text, without its result; empty if there is none.
    [[nodiscard]] virtual std::string decoded(const llvm::Instruction& /*instruction*/, const Namer& /*name*/) const {
        return {};
    }
    /// Whether it is the compiler's own work, of which no location is expected.
    [[nodiscard]] virtual bool isPlumbing(const llvm::Instruction& /*instruction*/) const { return false; }
};

/// Keeps what it can of a broken module and lists the rest as defects. `snapshot` may hold source files already.
Snapshot read(const Module& module, bool verify, const Conventions& conventions = {}, Snapshot snapshot = {},
              Origins* origins = nullptr);

} // namespace passlens::ir
