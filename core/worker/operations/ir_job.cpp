// Finished DXIL and LLVM IR into stage 0, and on through LLVM's passes.
#include "core/formats/dxil/reader.h"
#include "core/formats/llvm/executable/lowering.h"
#include "core/formats/llvm/legacy_form.h"
#include "core/formats/llvm/passes.h"
#include "core/formats/llvm/records.h"
#include "core/inputs/modules/pdb_search.h"
#include "core/support/files.h"
#include "core/worker/operations/run.h"

namespace passlens {
namespace {

/// The fullest module that a container has.
Program programOf(const dxil::Container& container, const std::string& path) {
    for (const std::string_view part : {"ILDB", "DXIL"})
        if (container.has(part))
            return {std::make_unique<ir::Module>(container.bitcode(part)), container.sources()};
    if (container.has("SHEX") || container.has("SHDR"))
        throw UserError(path, "this is old DXBC, from FXC or shader model 5 or earlier, and not DXIL; compile it with "
                              "DXC for shader model 6");
    if (!container.has("SRCI"))
        throw UserError(path, "this container holds no shader");
    return {std::make_unique<ir::Module>(concat("target triple = \"", ir::kDxcTriple, '"')), container.sources()};
}

void remarkOnSlimPdb(Run& run, const std::string& path) {
    if (run.request.recompile)
        return; // That is the remedy.
    run.info.locals = Locals::SlimPdb;
    run.remark(concat(fileName(path), " is a slim PDB (-Zs): it has source and arguments, and no lines or variables. "
                                      "Recompile from it with --recompile, or build with -Zi."));
}

void remarkOnMatch(Run& run, const dxil::Container& shader, const std::string& pdbPath, const dxil::Sources& sources) {
    DxcArguments arguments;
    arguments.parse(sources.arguments, DxcArguments::Origin::Module);
    if (shader.hashCoversSource())
        run.remark(concat("PDB ", pdbPath, ": code and source match."));
    else
        run.remark(concat("PDB ", pdbPath,
                          ": code matches, source unproven, because without -Zss every edit or permutation with this "
                          "code shares the hash. Its defines: ",
                          arguments.defines.empty() ? "none" : join(arguments.defines, " "), "."));
}

Program withDebugInfo(Run& run, const dxil::Container& shader) {
    if (shader.has("ILDB") || shader.has("SRCI") || !shader.has("DXIL") ||
        (!shader.has("ILDN") && !shader.has("PRIV") && run.request.pdbs.empty())) {
        if (shader.has("SRCI") && !shader.has("ILDB"))
            remarkOnSlimPdb(run, run.info.input);
        return programOf(shader, run.info.input);
    }
    const PdbSearch search = findPdb(shader, run.info.input, run.request.pdbs);
    if (!search.pdb) {
        if (!search.path.empty()) {
            run.info.locals = Locals::PdbMismatched;
            run.remark(concat(search.path, " does not match this shader: ", search.fault,
                              ". Name the PDB of the same build, or its folder, with --pdb."));
        } else if (shader.has("ILDN")) {
            run.info.locals = Locals::PdbMissing;
            run.remark(concat("This shader's debug info is in ", shader.pdbName(),
                              ", which was not found. Name it, or its folder, with --pdb."));
        }
        return programOf(shader, run.info.input);
    }
    noteRead(search.path);
    const bool isSlim = !search.pdb->has("ILDB");
    Program program = programOf(isSlim ? shader : *search.pdb, search.path);
    if (isSlim) {
        remarkOnSlimPdb(run, search.path);
        program.sources = search.pdb->sources();
    }
    remarkOnMatch(run, shader, search.path, program.sources);
    return program;
}

std::string pipelineFor(const std::string& passes) {
    if (passes == "optimize" || passes == "size")
        return passes == "size" ? "default<Os>" : "default<O2>";
    return passes == "legalize" ? "always-inline,globaldce,function(sroa)" : passes;
}

Program load(Run& run, const Input& input, bool findsPdb) {
    if (input.kind == Input::Kind::Ir)
        return {std::make_unique<ir::Module>(input.content), {}, {}, input.content};
    dxil::Container container(input.content);
    Program program = findsPdb ? withDebugInfo(run, container) : programOf(container, run.info.input);
    if (dxil::isContainer(input.content))
        program.file = input.content;
    program.container = std::move(container);
    return program;
}

} // namespace

void runLlvmPasses(Run& run, Program& program, const std::string& pipeline) {
    run.info.optimiser = {"LLVM", ir::llvmVersion(), {}};
    if (program.module->isFromDxc())
        run.remark("These are LLVM 22's passes, not DXC's. To see DXC's, recompile the shader with --recompile.");
    const ir::PassListener listener{
        [&] {
            run.send(run.info);
            run.stages().release();
        },
        [&](const std::string& pass) { run.send(Activity{"running " + pass, pass}); },
        [&](const std::string& pass, const std::string& subject) {
            run.send(reading("the output of " + pass));
            program.codeIsOriginal = false;
            program.file.clear();
            if (run.purpose == Job::Purpose::Finish)
                return;
            run.stages().addRead({Stage::Kind::Pass,
                                  pass,
                                  true,
                                  dxil::read(*program.module, run.validates(), program.sources),
                                  {},
                                  {},
                                  subject});
        },
    };
    try {
        ir::runPasses(*program.module, pipeline, listener);
    } catch (const FormatError& error) {
        throw UserError(run.info.input, error.what());
    }
    run.send(Activity{"finishing"});
    if (run.purpose == Job::Purpose::Finish)
        run.stages().addRead({Stage::Kind::Pass, pipeline, true, dxil::read(*program.module, false, program.sources)});
}

void lowerModules(const Job& job, const Channel& channel) {
    std::optional<ir::Module> finished;
    for (const std::string& text : job.modulesToLower) {
        try {
            channel(stepper::lowerIr(ir::Module(text), finished ? *finished : finished.emplace(job.finishedModule),
                                     job.request.entry));
        } catch (const FormatError& error) {
            channel(Executable{.whyNot = concat("a module that LLVM cannot read back (", error.what(), ')')});
        }
    }
}

Snapshot readIr(Run& run, const Input& input) {
    const Program& program = run.conversionInput.program.emplace(load(run, input, false));
    return dxil::read(*program.module, run.validates(), program.sources);
}

void inspectIr(Run& run, const Input& input) {
    run.send(reading("the input"));
    Program program = load(run, input, true);
    Snapshot snapshot = dxil::read(*program.module, run.validates(), program.sources);
    if (run.request.recompile) {
        recompile(run, snapshot);
        return;
    }
    if (snapshot.validated)
        run.info.validator = {"LLVM", ir::llvmVersion(), {}};
    run.info.passes = run.request.passes.empty() ? "none" : run.request.passes;
    run.info.canRecompile = whyNotRecompilable(run.begin(std::move(snapshot))).empty();
    if (const Conversion& wanted = run.request.conversion;
        (wanted.to == "spirv" || wanted.isToSource()) && wanted.stage == kNone)
        prepareForSpirv(run, program);
    if (run.purpose == Job::Purpose::Strip)
        ir::stripDebugInfo(program.module->get());
    if (run.info.passes != "none")
        runLlvmPasses(run, program, pipelineFor(run.info.passes));
    run.conversionInput.program = std::move(program);
}

} // namespace passlens
