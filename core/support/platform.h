// Every call to the operating system that Qt does not wrap.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>

class QProcess;

namespace passlens::platform {

/// For the start of each program. A write past the limit on file size then fails like any other.
void prepareProcess();
/// Before `start`: caps the child's memory, ends it when this process ends, and with `ownGroup` lets `killGroup` reach
/// everything that it starts.
void confine(QProcess& process, std::int32_t memoryMegabytes, bool ownGroup);
void killGroup(std::int64_t leader);
/// Calls `handle`, on a thread of its own, for each Ctrl+C, termination request or hang-up.
void onInterrupt(std::function<void()> handle);
/// Whether a signal is one that a user or the system sends, rather than one that a program's own fault raises.
bool isSentFromOutside(int signal);
bool standardOutputIsTerminal();
bool standardErrorIsTerminal();
/// "crashed (Segmentation fault)", "was killed from outside (Killed)"
std::string describeDeath(int signal);
/// Returns standard output for this caller alone, and makes it and standard input carry bytes. What libraries print
/// goes to standard error from then on.
std::FILE* claimStandardOutput();

} // namespace passlens::platform
