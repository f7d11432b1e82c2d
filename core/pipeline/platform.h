// Every call to the operating system that Qt does not wrap.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

class QProcess;

namespace passlens::platform {

/// For the start of each program. A write past the limit on file size then fails like any other.
void prepareProcess();
/// Before `start`: caps the child's memory, ends it when this process ends, and with `ownGroup` lets `killGroup` reach
/// everything that it starts.
void confine(QProcess& process, std::int32_t memoryMegabytes, bool ownGroup);
void killGroup(std::int64_t leader);
bool standardOutputIsTerminal();
bool standardErrorIsTerminal();
/// "Segmentation fault"
std::string describeSignal(int signal);
/// Returns standard output for this caller alone, and makes it and standard input carry bytes. What libraries print
/// goes to standard error from then on.
std::FILE* claimStandardOutput();

} // namespace passlens::platform
