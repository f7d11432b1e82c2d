// One shader's source, with all that its compiler needs to know.
#pragma once

#include "core/frontends/compiler_arguments.h"
#include "core/source/entry_point.h"

namespace passlens {

struct Compilation {
    std::string input; ///< What errors call it.
    Tool compiler;     ///< Its name is that of its front end.
    std::string target;
    CompilerArguments arguments;
    EntryPoint entry;
    std::vector<SourceText> files;
    /// If the compiler is given a copy of the source: the root of that copy, and the working folder within it.
    std::string mirrorRoot;
    std::string mirrorFolder;
    bool runsItsOwnPasses = false;    ///< Otherwise its front end's output goes to an optimiser.
    std::vector<std::string> without; ///< Those of its own passes that only a replay can leave out.
    bool endsWithRealResult = false;  ///< The optimiser only replays its passes, so the compiler has the last word.
};

} // namespace passlens
