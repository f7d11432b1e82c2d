// passlens-optimiser FLAG... INPUT -o OUTPUT: the built-in spirv-opt. Started by the worker, not by users.
// It uses no Qt, since loading that takes longer than optimising a small module.
#include "core/formats/spirv/tools.h"

#include <fstream>
#include <iostream>
#include <sstream>

int main(int argc, char** argv) try {
    std::set_new_handler([] { throw std::bad_alloc(); }); // Without one, mimalloc aborts and says nothing.
    using namespace passlens;
    constexpr int kFileArguments = 3;
    if (argc <= kFileArguments)
        throw std::runtime_error("this program is for PassLens's own use");
    std::ostringstream input;
    input << std::ifstream(argv[argc - kFileArguments], std::ios::binary).rdbuf();
    const std::optional<spirv::Words> result =
        spirv::optimise(spirv::wordsFromBytes(input.view()), {argv + 1, argv + argc - kFileArguments}, std::cerr);
    if (result && !(std::ofstream(argv[argc - 1], std::ios::binary) << spirv::bytesOf(*result) << std::flush))
        throw std::runtime_error("the result could not be written");
    return result ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
}
