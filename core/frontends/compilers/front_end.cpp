#include "core/frontends/compilers/front_end.h"

#include "core/frontends/compile_log.h"
#include "core/support/files.h"

#include <QFile>

namespace passlens {

void requireSuccess(const Compilation& compilation, const Outcome& outcome) {
    if (outcome.kind == Outcome::Kind::Failed && !trimmed(outcome.output).empty())
        throw UserError(compileError(compilation.input, compilation.compiler, outcome.output, {}));
    if (!outcome.succeeded())
        throw UserError(
            InputError{concat(compilation.input, ": ", describe(compilation.compiler), ' ', outcome.description),
                       {},
                       outcome.output});
}

std::string spirvFromProgram(const Compilation& compilation, std::vector<std::string> arguments,
                             const WorkerContext& context) {
    const std::string output = context.scratchPath("compiled.spv");
    QFile::remove(QString::fromStdString(output));
    context.send(LogText{concat(fileName(compilation.compiler.path), ' ', joinCommandLine(arguments), '\n')});
    arguments.insert(arguments.end(), {"-o", output});
    Outcome outcome = runProgram(compilation.compiler.path, arguments, context.options.limits);
    if (outcome.succeeded() && !isFile(output))
        outcome = {Outcome::Kind::Crashed, "wrote no module", outcome.output};
    requireSuccess(compilation, outcome);
    context.send(LogText{outcome.output});
    context.startReading(concat(compilation.compiler.name, "'s output"));
    return peekBytes(output);
}

} // namespace passlens
