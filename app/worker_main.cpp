// passlens-worker: does everything that third-party code might crash in. Started by PassLens, not by users.
#include "core/support/files.h"
#include "core/support/platform.h"
#include "core/worker/operations/run.h"

#include <QCoreApplication>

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
        Job job = decodeJob(std::string(std::istreambuf_iterator<char>(std::cin), {}));
        setStandardInput(std::move(job.standardInput));
        const ReadLog reads([&channel, scratch = job.scratchFolder](const std::string& path) {
            if (!path.starts_with(scratch))
                channel(FileRead{path});
        });
        runJob(std::move(job), channel);
    } catch (const UserError& userError) {
        channel(userError.error);
    }
    channel(Finished{});
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    platform::prepareProcess();
    serveJob();
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
}
