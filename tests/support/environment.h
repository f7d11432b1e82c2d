// Where test data lives, and a scratch folder that keeps each test away from the user's settings.
#pragma once

#include "core/support/files.h"

#include <gmock/gmock.h>

namespace passlens::test {

/// A path below the top of the checkout.
std::string projectPath(std::string_view name);
inline std::string dataPath(std::string_view name) {
    return projectPath(concat("tests/data/", name));
}
inline std::string examplePath(std::string_view name) {
    return projectPath(concat("resources/examples/", name));
}

/// Call before the application object is made.
void isolateEnvironment();
int runAllTests(int argc, char** argv);

/// A path in a folder that is this test's own.
std::string scratchPath(std::string_view name);
/// Writes a file there and returns its path.
std::string scratchFile(std::string_view name, std::string_view content);
/// Replaces any file.
void writeFile(const std::string& path, std::string_view content);
/// A shell script that stands in for a compiler.
std::string scratchProgram(std::string_view name, std::string_view script);
/// Stands in for a spirv-opt that prints the first stages of a real log and then runs `ending`.
std::string optimiserThatEndsWith(std::string_view ending);
/// Stands in for DXC, with what the real one wrote for texture_param. It lists its arguments in "dxc-arguments".
std::string recordedDxc();
/// The spirv-opt of an old release, which packaging/test installs where micromamba is present, or empty.
std::string oldSpirvOpt(std::string_view version);
/// The DXC that PASSLENS_TEST_DXC names, or empty.
std::string realDxc();
/// Debian's, with its module for Python.
bool hasRenderDoc();

/// How many seeds a property test takes: what PASSLENS_TEST_SEEDS says, or else `usual`.
unsigned propertyCases(unsigned usual);
/// Whether the process whose id is in this file ends within a few seconds.
bool hasEnded(const std::string& pidFile);

/// Replaces the first `from`, and fails the test if there is none.
std::string replaced(std::string text, std::string_view from, std::string_view to);

} // namespace passlens::test
