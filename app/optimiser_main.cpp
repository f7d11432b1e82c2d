// passlens-optimiser FLAG... INPUT -o OUTPUT: the built-in spirv-opt. Started by the worker, not by users.
#include "core/formats/spirv/tools.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"

#include <iostream>

int main(int argc, char** argv) try {
    std::set_new_handler([] { throw std::bad_alloc(); }); // Without one, mimalloc aborts and says nothing.
    using namespace passlens;
    constexpr int kFileArguments = 3;
    if (argc <= kFileArguments)
        throw std::runtime_error("this program is for PassLens's own use");
    const std::optional<spirv::Words> result =
        spirv::optimise(spirv::wordsFromBytes(readBytes(argv[argc - kFileArguments])),
                        {argv + 1, argv + argc - kFileArguments}, std::cerr);
    if (result)
        writeScratchFile(argv[argc - 1], spirv::bytesOf(*result));
    return result ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
}
