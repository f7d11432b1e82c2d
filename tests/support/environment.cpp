#include "tests/support/environment.h"

#include "core/formats/spirv/tools.h"
#include "core/frontends/toolchain.h"
#include "core/model/request.h"
#include "core/source/lines.h"
#include "core/support/scratch_folder.h"

#include <QDir>
#include <QProcess>
#include <QTemporaryDir>
#include <QThread>

#include <algorithm>
#include <iostream>

namespace passlens::test {
namespace {

constexpr std::string_view kToolsOfKnownAnswers = "2026.4";

bool needsThoseTools(const testing::TestInfo& test) {
    const std::string list = readSource(projectPath("tests/support/need_current_tools.txt"));
    const std::string name = concat(test.test_suite_name(), '.', test.name());
    return std::ranges::any_of(splitLines(list), [&name](std::string_view pattern) {
        return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
    });
}

std::string scratchRoot() {
    static const QTemporaryDir kRoot;
    return kRoot.path().toStdString();
}

/// Each test starts with no saved settings but one: the built-in compiler, whether or not the machine has DXC.
class FreshSettings : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& test) override {
        QDir(QString::fromStdString(scratchRoot() + "/config")).removeRecursively();
        saveDxc(std::string(kNoDxc));
        // GoogleTest does not run the body of a test that has been skipped by now.
        const std::string version =
            qEnvironmentVariable("PASSLENS_TEST_TOOLS_VERSION", spirv::toolsVersion().c_str()).toStdString();
        if (version != kToolsOfKnownAnswers && needsThoseTools(test))
            GTEST_SKIP() << "needs SPIRV-Tools " << kToolsOfKnownAnswers << ", and this is " << version;
    }
};

/// CI installs everything but DXC and Slang, so any other skip there would hide a test.
class NoSkips : public testing::EmptyTestEventListener {
    void OnTestPartResult(const testing::TestPartResult& result) override {
        if (result.skipped() && !contains(result.message(), "PASSLENS_TEST_DXC") &&
            !contains(result.message(), "PASSLENS_TEST_SLANGC")) {
            // Ended at once, since CTest counts a test that has printed "[  SKIPPED ]" as skipped whatever follows.
            std::cout << "This test may not be skipped here: " << result.message() << '\n' << std::flush;
            std::_Exit(EXIT_FAILURE);
        }
    }
};

} // namespace

std::string projectPath(std::string_view name) {
    return concat(PASSLENS_SOURCE_DIR "/", name);
}

void isolateEnvironment() {
    qputenv("XDG_CONFIG_HOME", (scratchRoot() + "/config").c_str());
    qputenv("XDG_CACHE_HOME", (scratchRoot() + "/cache").c_str());
    qputenv("XDG_RUNTIME_DIR", scratchRoot().c_str());
    qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("PASSLENS_TEST_PLATFORM", "offscreen").toUtf8());
}

int runAllTests(int argc, char** argv) {
    testing::InitGoogleMock(&argc, argv);
    testing::UnitTest::GetInstance()->listeners().Append(new FreshSettings);
    if (qEnvironmentVariableIsSet("PASSLENS_TEST_NO_SKIPS"))
        testing::UnitTest::GetInstance()->listeners().Append(new NoSkips);
    return RUN_ALL_TESTS();
}

std::string scratchPath(std::string_view name) {
    const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
    std::string path = concat(scratchRoot(), '/', test.test_suite_name(), '.', test.name(), '/', name);
    QDir().mkpath(QString::fromStdString(folderOf(path)));
    return path;
}

void writeFile(const std::string& path, std::string_view content) {
    writeScratchFile(path, content);
}

std::string scratchFile(std::string_view name, std::string_view content) {
    writeFile(scratchPath(name), content);
    return scratchPath(name);
}

std::string scratchProgram(std::string_view name, std::string_view script) {
    std::string path = scratchFile(name, concat("#!/bin/sh\n", script, '\n'));
    QFile::setPermissions(QString::fromStdString(path), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    return path;
}

std::string optimiserThatEndsWith(std::string_view ending) {
    const std::string log = readBytes(examplePath("texture_param.spirv-opt-2025.1.log"));
    const std::string start = scratchFile("start.log", log.substr(0, log.find("; IR before pass private-to-local")));
    return scratchProgram("spirv-opt", concat("[ \"$1\" = --version ] && echo 'SPIRV-Tools v2099.1' && exit\ncat '",
                                              start, "' >&2\n", ending));
}

std::string recordedDxc() {
    return scratchProgram("dxc", concat("[ \"$1\" = --version ] && echo 'libdxcompiler.so: 1.9(1.9.2607.0)' && exit\n"
                                        "printf '%s\\n' \"$@\" >>'",
                                        scratchPath("dxc-arguments"),
                                        "'\n"
                                        "for word; do [ \"$last\" = -Fo ] && out=$word; last=$word; done\n"
                                        "case \"$*\" in\n*-fcgl*) cp '",
                                        dataPath("spirv/texture_param.dxc-fcgl.spv"),
                                        "' \"$out\";;\n"
                                        "*) cat '",
                                        dataPath("logs/texture_param.dxc-spirv.log"), "' >&2;;\nesac"));
}

std::string oldSpirvOpt(std::string_view version) {
    const std::string path = concat(PASSLENS_SOURCE_DIR "/.deps/spirv-tools-", version, "/bin/spirv-opt");
    return isFile(path) ? path : "";
}

unsigned propertyCases(unsigned usual) {
    return qEnvironmentVariableIsSet("PASSLENS_TEST_SEEDS") ? qEnvironmentVariableIntValue("PASSLENS_TEST_SEEDS")
                                                            : usual;
}

std::string realDxc() {
    return qEnvironmentVariable("PASSLENS_TEST_DXC").toStdString();
}

bool hasRenderDoc() {
    return QProcess::execute("/usr/bin/python3", {"-c", "import renderdoc"}) == 0;
}

bool hasEnded(const std::string& pidFile) {
    for (int attempt = 0; attempt < 500; ++attempt) {
        QFile status(QString::fromStdString(concat("/proc/", trimmed(readBytes(pidFile)), "/stat")));
        if (!status.open(QIODevice::ReadOnly) || status.readAll().contains(") Z "))
            return true;
        QThread::msleep(10);
    }
    return false;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    const std::size_t at = text.find(from);
    EXPECT_NE(at, std::string::npos) << "no '" << from << "' to replace";
    return at == std::string::npos ? text : text.replace(at, from.size(), to);
}

} // namespace passlens::test
