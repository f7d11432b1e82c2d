#include "core/pipeline/platform.h"

#include <QProcess>

#include <csignal>
#include <cstring>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace passlens::platform {

void confine(QProcess& process, std::int32_t memoryMegabytes, bool ownGroup) {
    process.setChildProcessModifier([memoryMegabytes, ownGroup] {
        if (ownGroup)
            setpgid(0, 0);
#ifdef __linux__
        prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
        const rlimit noCoreFile{0, 0};
        setrlimit(RLIMIT_CORE, &noCoreFile);
        const rlim_t bytes = static_cast<rlim_t>(memoryMegabytes) << 20U;
        const rlimit memory{bytes, bytes};
        if (memoryMegabytes > 0)
            setrlimit(RLIMIT_AS, &memory);
    });
}

void killGroup(std::int64_t leader) {
    if (leader > 0)
        killpg(static_cast<pid_t>(leader), SIGKILL);
}

bool standardOutputIsTerminal() {
    return isatty(STDOUT_FILENO) != 0;
}

bool standardErrorIsTerminal() {
    return isatty(STDERR_FILENO) != 0;
}

std::string describeSignal(int signal) {
    return strsignal(signal);
}

std::FILE* claimStandardOutput() {
    std::FILE* claimed = fdopen(dup(STDOUT_FILENO), "wb");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return claimed;
}

} // namespace passlens::platform
