// What every operation has to work with: the way back to PassLens, a scratch folder, and the readers.
#pragma once

#include "core/frontends/compiler_arguments.h"
#include "core/worker/messages.h"

#include <functional>

namespace passlens {

namespace spirv {
class Module;
}
namespace ir {
class Module;
}

struct WorkerContext {
    WorkerOptions options;
    std::string scratchFolder;
    std::function<void(const Message&)> send; ///< May be called from any thread.

    [[nodiscard]] std::string scratchPath(std::string_view name) const { return concat(scratchFolder, '/', name); }
    void remark(std::string text) const { send(Remark{std::move(text)}); }
    void startReading(std::string_view what) const { send(Activity{concat("reading ", what), {}, true}); }
    /// From here a crash is a finding about this pass.
    void startPass(const std::string& pass) const { send(Activity{"running " + pass, pass}); }

    [[nodiscard]] Snapshot read(const spirv::Module& module, const ValidationOptions& validation) const;
    /// The same for stage 0, which may have a preview.
    [[nodiscard]] Snapshot readInput(const spirv::Module& module, ValidationOptions validation) const;
    [[nodiscard]] Snapshot read(const ir::Module& module, IrSideData side) const;
    /// Text or bitcode.
    [[nodiscard]] Snapshot readIr(std::string content) const;
    /// The fullest module of a container or a PDB. `path` is for errors.
    [[nodiscard]] Snapshot readContainer(const std::string& bytes, const std::string& path) const;
};

ValidationOptions validationFor(const CompilerArguments& arguments, bool compiledByDxc);

} // namespace passlens
