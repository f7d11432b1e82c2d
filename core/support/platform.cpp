#include "core/support/platform.h"

#include <QProcess>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/prctl.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace passlens::platform {

#ifdef _WIN32

void prepareProcess() {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX); // Children inherit it, so a crash opens no dialog.
    SetConsoleOutputCP(CP_UTF8);
}

/// A job ends all its processes when its last handle is closed, with `process` or with this program.
void confine(QProcess& process, std::int32_t memoryMegabytes, bool /*ownGroup*/) {
    HANDLE job = CreateJobObjectW(nullptr, nullptr);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | (memoryMegabytes > 0 ? JOB_OBJECT_LIMIT_PROCESS_MEMORY : 0);
    limits.ProcessMemoryLimit = static_cast<SIZE_T>(memoryMegabytes) << 20U;
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    QObject::connect(&process, &QProcess::started, [&process, job] {
        HANDLE child =
            OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, static_cast<DWORD>(process.processId()));
        AssignProcessToJobObject(job, child);
        CloseHandle(child);
    });
    QObject::connect(&process, &QObject::destroyed, [job] { CloseHandle(job); });
}

void killGroup(std::int64_t /*leader*/) {} // Its job does that.

void onInterrupt(std::function<void()> handle) {
    static const std::function<void()> kHandle = std::move(handle);
    SetConsoleCtrlHandler(
        [](DWORD) -> BOOL {
            kHandle();
            return TRUE;
        },
        TRUE);
}

bool isSentFromOutside(int signal) {
    return static_cast<DWORD>(signal) == STATUS_CONTROL_C_EXIT;
}

bool standardOutputIsTerminal() {
    return _isatty(_fileno(stdout)) != 0;
}

bool standardErrorIsTerminal() {
    return _isatty(_fileno(stderr)) != 0;
}

std::string describeDeath(int signal) {
    return isSentFromOutside(signal)
               ? "was killed from outside"
               : "crashed (exception 0x" + QString::number(static_cast<unsigned>(signal), 16).toStdString() + ')';
}

std::FILE* claimStandardOutput() {
    const int claimed = _dup(_fileno(stdout));
    for (const int stream : {claimed, _fileno(stdin)})
        _setmode(stream, _O_BINARY);
    _dup2(_fileno(stderr), _fileno(stdout));
    return _fdopen(claimed, "wb");
}

#else

void prepareProcess() {
    std::signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
    // Left alone the threshold rises, and each stage's buffers leave holes between the stages that are kept.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}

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

void onInterrupt(std::function<void()> handle) {
    // A handler may do next to nothing, so it wakes a thread through a pipe.
    static std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0)
        return;
    for (const int end : ends)
        fcntl(end, F_SETFD, FD_CLOEXEC);
    std::thread([handle = std::move(handle)] {
        for (char byte = 0; true;)
            if (read(ends[0], &byte, 1) == 1)
                handle();
    }).detach();
    const auto wake = [](int /*signal*/) {
        const int saved = errno;
        [[maybe_unused]] const auto written = write(ends[1], "", 1);
        errno = saved;
    };
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        if (std::signal(signal, wake) == SIG_IGN && signal == SIGHUP)
            std::signal(signal, SIG_IGN); // As nohup asks.
}

bool isSentFromOutside(int signal) {
    return signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT;
}

bool standardOutputIsTerminal() {
    return isatty(STDOUT_FILENO) != 0;
}

bool standardErrorIsTerminal() {
    return isatty(STDERR_FILENO) != 0;
}

std::string describeDeath(int signal) {
    return (isSentFromOutside(signal) ? "was killed from outside (" : "crashed (") + std::string(strsignal(signal)) +
           ')';
}

std::FILE* claimStandardOutput() {
    std::FILE* claimed = fdopen(dup(STDOUT_FILENO), "wb");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return claimed;
}

#endif

} // namespace passlens::platform
