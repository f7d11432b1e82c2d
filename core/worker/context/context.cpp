#include "core/worker/context/context.h"

#include "core/formats/dxil/reader.h"
#include "core/formats/llvm/legacy_form.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/tools.h"
#include "core/frontends/target_environment.h"
#include "core/support/files.h"

namespace passlens {

Snapshot WorkerContext::read(const spirv::Module& module, const ValidationOptions& validation) const {
    return spirv::read(module, options.validates ? std::optional(validation) : std::nullopt);
}

Snapshot WorkerContext::readInput(const spirv::Module& module, ValidationOptions validation) const {
    constexpr std::size_t kFewestToPreview = 20'000; // Below this, the checks are over before one would be seen.
    startReading("the input");
    Snapshot snapshot = spirv::read(module, std::nullopt);
    if (options.previews && module.ops().size() > kFewestToPreview) {
        Message preview = Preview{std::move(snapshot)};
        send(preview);
        snapshot = std::move(std::get<Preview>(std::get<WorkerEvent>(preview)).snapshot);
    }
    if (!options.checksBlockLayout)
        validation.layout = ValidationOptions::Layout::Unchecked;
    if (options.validates)
        spirv::addValidation(snapshot, module, validation);
    return snapshot;
}

Snapshot WorkerContext::read(const ir::Module& module, IrSideData side) const {
    Snapshot snapshot = dxil::read(module, options.validates, side.sources);
    side.statedLayout = std::move(snapshot.module.ir.statedLayout);
    side.layouts = std::move(snapshot.module.ir.layouts);
    snapshot.module.ir = std::move(side);
    return snapshot;
}

Snapshot WorkerContext::readIr(std::string content) const {
    const ir::Module module(content);
    return read(module, {.original = std::move(content)});
}

Snapshot WorkerContext::readContainer(const std::string& bytes, const std::string& path) const {
    const dxil::Container container(bytes);
    IrSideData side{.container = bytes};
    if (container.has("ILDB") || container.has("DXIL"))
        side.original = container.bitcode(container.has("ILDB") ? "ILDB" : "DXIL");
    else if (container.has("SHEX") || container.has("SHDR"))
        throw UserError(path, "this is old DXBC, from FXC or shader model 5 or earlier, and not DXIL; compile it with "
                              "DXC for shader model 6");
    else if (container.has("SRCI"))
        side.original = concat("target triple = \"", ir::kDxcTriple, '"');
    else
        throw UserError(path, "this container holds no shader");
    side.sources = container.sources();
    const ir::Module module(side.original);
    return read(module, std::move(side));
}

ValidationOptions validationFor(const CompilerArguments& arguments, bool compiledByDxc) {
    using Layout = ValidationOptions::Layout;
    ValidationOptions options;
    if (const std::optional<TargetEnvironment> known = TargetEnvironment::parse(arguments.targetEnvironment))
        options.environment = known->forSpirvTools();
    else if (spirv::isTargetEnvironment(arguments.targetEnvironment))
        options.environment = arguments.targetEnvironment;
    if (!compiledByDxc)
        return options;
    options.layout = arguments.has("-fvk-use-gl-layout") ? Layout::Strict : Layout::Relaxed;
    if (arguments.has("-fvk-use-dx-layout") || arguments.has("-fvk-use-scalar-layout"))
        options.layout = Layout::Scalar;
    return options;
}

} // namespace passlens
