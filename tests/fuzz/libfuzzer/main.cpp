// PASSLENS_FUZZ=TARGET passlens-fuzz FOLDER [libFuzzer's options]. The folder is given the target's seeds.
#include "tests/fuzz/targets.h"

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace {

const passlens::fuzz::Target* chosen = nullptr;

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const char* const name = std::getenv("PASSLENS_FUZZ");
    for (const passlens::fuzz::Target& target : passlens::fuzz::allTargets())
        chosen = name != nullptr && target.name == name ? &target : chosen;
    if (chosen == nullptr || *argc < 2) {
        for (const passlens::fuzz::Target& target : passlens::fuzz::allTargets())
            std::cout << target.name << '\n';
        std::exit(EXIT_SUCCESS);
    }
    const std::filesystem::path folder = (*argv)[1];
    for (const std::filesystem::path seed : is_directory(folder) ? chosen->seedFiles() : std::vector<std::string>{})
        copy_file(seed, folder / seed.filename(), std::filesystem::copy_options::skip_existing);
    return 0;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" const char* __lsan_default_suppressions() {
    return "leak:libtinyexr"; // It does not free the header of an image that it refuses.
}

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
    if (chosen->name != "spirv" || seed % 4 == 0)
        return LLVMFuzzerMutate(data, size, most);
    return passlens::fuzz::damagedSpirv({data, size}, seed).copy(data, most);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    std::ignore = chosen->accepts({data, size});
    return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
