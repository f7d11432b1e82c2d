// Source into a `Compilation`, and that through its front end.
#include "core/frontends/compilers/front_end.h"
#include "core/frontends/source_mirror.h"
#include "core/support/files.h"
#include "core/worker/operations/perform.h"

#include <QDir>

#include <algorithm>

namespace passlens {
namespace {

/// At SPIR-V 1.0 glslang puts its options ahead of the text that it embeds, where GLSL allows nothing before #version.
std::string withoutGlslangsPrelude(const std::string& text) {
    constexpr std::string_view kEnd = "\n#line 1\n";
    const std::size_t end = text.starts_with("// OpModuleProcessed ") ? text.find(kEnd) : std::string::npos;
    return end == std::string::npos ? text : text.substr(end + kEnd.size());
}

/// The request's own options win over those of a command or a module.
void applyRequest(const Request& request, CompilerArguments& arguments) {
    arguments.parse(request.compilerArguments, CompilerArguments::Origin::User);
    for (const auto& [target, value] : {std::pair(&arguments.entry, request.entry),
                                        {&arguments.profile, request.profile},
                                        {&arguments.targetEnvironment, request.targetEnvironment}})
        if (!value.empty())
            *target = value;
    arguments.includeFolders.insert(arguments.includeFolders.begin(), request.includeFolders.begin(),
                                    request.includeFolders.end());
    for (const std::string& definition : request.defines)
        arguments.define(definition);
}

std::vector<SourceText> sourcesIn(const Snapshot& module) {
    std::vector<SourceText> files;
    for (const SourceFile& file : module.files) {
        const std::string& text = file.origin == SourceFile::Origin::Embedded ? file.text : file.unrenumberedText;
        if (!text.empty())
            files.insert(&file == &module.files[module.provenance.mainFile] ? files.begin() : files.end(),
                         {file.path, withoutGlslangsPrelude(text)});
    }
    return files;
}

/// A module's source may include only what it embeds, and what lies in the folders that the user has named.
void mirrorEmbeddedSource(Compilation& compilation, const Request& request, const std::string& root) {
    std::vector<std::string> trusted = request.includeFolders;
    for (const std::string& folder : request.sourceFolders)
        trusted.push_back(compilation.arguments.includeFolders.emplace_back(folder.substr(folder.find('=') + 1)));
    std::ranges::transform(trusted, trusted.begin(), absolutePath);
    trusted.push_back(root);
    mirrorSourceTree(compilation, root);
    requireOwnIncludes(compilation.arguments, request.input, trusted);
}

const FrontEnd& enter(const Compilation& compilation, const WorkerContext& context) {
    if (!compilation.mirrorFolder.empty())
        QDir::setCurrent(QString::fromStdString(compilation.mirrorFolder));
    context.send(Activity{"compiling with " + describe(compilation.compiler)});
    return *std::ranges::find(allFrontEnds(), compilation.compiler.name, &FrontEnd::name);
}

} // namespace

Compilation perform(const ResolveSource& operation, const WorkerContext& context) {
    const auto& [request, given, module] = operation;
    Compilation compilation{
        .input = request.input, .target = request.target, .arguments = module ? CompilerArguments{} : given};
    CompilerArguments& arguments = compilation.arguments;
    std::string producer = module ? module->provenance.producer : given.compiler;
    if (isForSlang(request, producer))
        producer = arguments.compiler = kSlang;
    if (module)
        arguments.parse(splitCommandLine(module->provenance.arguments), CompilerArguments::Origin::Module);
    if (module && compilation.target.empty())
        compilation.target = module->provenance.target;
    applyRequest(request, arguments);
    arguments.source = request.input;
    compilation.files = module ? sourcesIn(*module) : readSourceTree(request.input, arguments.includeFolders);
    compilation.entry = chooseEntryPoint(compilation.files, arguments.entry, arguments.profile);
    if (!arguments.dropped.empty())
        context.remark(
            concat("Dropped from the compiler's arguments, so that it only compiles: ", join(arguments.dropped, " ")));
    for (const FrontEnd& frontEnd : allFrontEnds()) {
        if (std::optional<Tool> tool = frontEnd.find(request, compilation.entry, producer)) {
            compilation.compiler = std::move(*tool);
            if (module)
                mirrorEmbeddedSource(compilation, request, context.scratchPath("sources"));
            frontEnd.prepare(compilation, request, context);
            break;
        }
    }
    return compilation;
}

std::string perform(const ExpandSource& operation, const WorkerContext& context) {
    const FrontEnd& frontEnd = enter(operation.compilation, context);
    if (operation.form == ExpandSource::Form::Preprocessed)
        return frontEnd.preprocess(operation.compilation, context);
    return (operation.form == ExpandSource::Form::Packed ? packed : flattened)(operation.compilation.arguments);
}

Snapshot perform(const Compile& operation, const WorkerContext& context) {
    return enter(operation.compilation, context).compile(operation, context);
}

PassesEnded perform(const RunCompilersPasses& operation, const WorkerContext& context) {
    context.send(OptimiserChosen{operation.compilation.compiler});
    return enter(operation.compilation, context).runPasses(operation, context);
}

} // namespace passlens
