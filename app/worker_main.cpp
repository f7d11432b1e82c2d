// passlens-worker: does everything that third-party code might crash in. Started by PassLens, not by users.
#include "core/support/files.h"
#include "core/support/platform.h"
#include "core/worker/operations/perform.h"

#include <QCoreApplication>
#include <QDir>

#include <iostream>

namespace {

using namespace passlens;

std::optional<WorkerCall> nextCall() {
    std::size_t size = 0;
    if (std::fread(&size, sizeof size, 1, stdin) != 1)
        return std::nullopt;
    std::string bytes(size, '\0');
    return std::fread(bytes.data(), 1, size, stdin) == size ? std::optional(decodeCall(bytes)) : std::nullopt;
}

Message answer(WorkerCall& call, const WorkerContext& context) try {
    if (const std::string& folder = call.options.workingFolder;
        !folder.empty() && !QDir::setCurrent(QString::fromStdString(folder)))
        throw UserError(folder, "there is no such folder");
    return std::visit([&](auto& operation) { return Reply(perform(std::move(operation), context)); }, call.operation);
} catch (const UserError& userError) {
    return userError.error;
} catch (const FormatError& error) {
    return Unreadable{error.what()};
}

void serve() {
    std::FILE* const out = platform::claimStandardOutput();
    std::mutex mutex;
    const auto send = [&](const Message& message) {
        const std::string bytes = encode(message);
        const std::scoped_lock lock(mutex);
        if (std::fwrite(bytes.data(), 1, bytes.size(), out) != bytes.size() || std::fflush(out) != 0)
            std::_Exit(EXIT_FAILURE); // Nobody is listening.
    };
    for (const QString home = QDir::currentPath(); std::optional<WorkerCall> call = nextCall();
         QDir::setCurrent(home)) {
        const ReadLog reads([&](const std::string& path) {
            if (!path.starts_with(call->scratchFolder))
                send(FileRead{path});
        });
        send(answer(*call, {call->options, call->scratchFolder, send}));
    }
}

} // namespace

int main(int argc, char** argv) try {
    std::set_new_handler([] { throw std::bad_alloc(); }); // Without one, mimalloc aborts and says nothing.
    const QCoreApplication application(argc, argv);
    platform::prepareProcess();
    serve();
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
}
