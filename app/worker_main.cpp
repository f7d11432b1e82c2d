// passlens-worker: does everything that third-party code might crash in. Started by PassLens, not by users.
#include "core/pipeline/files.h"
#include "core/pipeline/platform.h"
#include "core/pipeline/worker/run.h"
#include "core/spirv/tools.h"

#include <QCoreApplication>

#include <algorithm>
#include <iostream>
#include <iterator>

namespace {

using namespace passlens;

void serveJob() {
    std::FILE* const out = platform::claimStandardOutput();
    std::mutex mutex;
    const Channel channel = [&](const Message& message) {
        const std::string bytes = encode(message);
        const std::scoped_lock lock(mutex);
        if (std::fwrite(bytes.data(), 1, bytes.size(), out) != bytes.size() || std::fflush(out) != 0)
            std::_Exit(EXIT_FAILURE); // Nobody is listening.
    };
    try {
        runJob(decodeJob(std::string(std::istreambuf_iterator<char>(std::cin), {})), channel);
    } catch (const Refusal& refusal) {
        channel(refusal.error);
    }
    channel(Finished{});
}

/// As spirv-opt does, with its flags.
int optimise(const std::string& input, std::vector<std::string> flags) {
    const auto flag = std::ranges::find(flags, "-o");
    if (flags.end() - flag < 2)
        return EXIT_FAILURE;
    const std::string output = flag[1];
    flags.erase(flag, flag + 2);
    const std::optional<spirv::Words> result =
        spirv::optimise(spirv::wordsFromBytes(readBytes(input)), flags, std::cerr);
    if (result)
        writeFile(output, spirv::bytesOf(*result));
    return result ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.size() >= 2 && arguments[0] == kOptimiserMode)
        return optimise(arguments[1], {arguments.begin() + 2, arguments.end()});
    const QCoreApplication application(argc, argv);
    serveJob();
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
}
