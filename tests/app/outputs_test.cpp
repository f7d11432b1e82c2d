#include "tests/app/cli.h"

#include "core/support/output_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <random>

namespace passlens::test {
namespace {

using namespace testing;
namespace fs = std::filesystem;

std::map<std::string, std::string> contentsOf(const std::string& folder) {
    std::map<std::string, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
        files[entry.path().string()] = entry.is_regular_file() ? peekBytes(entry.path().string()) : "";
    return files;
}

TEST(Outputs, APipeIsWrittenThrough) {
    scratchFile("ok.hlsl", kSoundShader);
    const std::string pipe = scratchPath("pipe");
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    fs::create_symlink(pipe, scratchPath("link"));
    const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
    for (const auto& [command, path] : {std::pair("report", "pipe"), {"dump", "link"}}) {
        const Result result = cliHere({command, "ok.hlsl", "--passes", "none", "-o", path});
        EXPECT_EQ(std::tie(result.status, result.err), std::tuple(0, ""));
        std::string received(1 << 16, '\0');
        received.resize(std::max<ssize_t>(read(reader, received.data(), received.size()), 0));
        EXPECT_THAT(received, HasSubstr("ok.hlsl"));
    }
    close(reader);
    EXPECT_TRUE(fs::is_fifo(pipe));
    EXPECT_TRUE(fs::is_symlink(scratchPath("link")));
}

TEST(Outputs, AFileThatTheShellOpenedIsAppendedTo) {
    const std::string log = scratchFile("log", "earlier\n");
    QProcess process;
    process.setStandardOutputFile(QString::fromStdString(log), QIODevice::Append);
    startProgram(process, cliPath(), {"report", oldLog(), "-o", "/proc/self/fd/1"});
    EXPECT_EQ(resultOf(process).status, 0);
    EXPECT_THAT(readBytes(log), AllOf(StartsWith("earlier\n"), HasSubstr("1 error")));
    startProgram(process, cliPath(), {"report", oldLog(), "--save-trace", log});
    EXPECT_THAT(resultOf(process).err, HasSubstr("two outputs"));
}

TEST(Outputs, NothingThatWasReadIsReplacedUnderAnyName) {
    scratchFile("tree/a.ps.hlsl", concat("#include \"gain.hlsli\"\n", kSoundShader));
    scratchFile("tree/gain.hlsli", "#define GAIN 2\n");
    scratchFile("values.json", R"({"c": [1, 2, 3, 4]})");
    scratchFile("passes.cfg", "--ccp\n");
    scratchFile("known.json", cliHere({"report", "tree/a.ps.hlsl", "--format", "json"}).out);
    fs::copy(dataPath("dxil/split"), scratchPath("split"));
    fs::create_symlink("tree/gain.hlsli", scratchPath("soft"));
    fs::create_hard_link(scratchPath("tree/gain.hlsli"), scratchPath("hard"));
    const auto before = contentsOf(scratchPath(""));
    for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
             {"report", "tree/a.ps.hlsl", "--baseline", "known.json", "--save-trace", "known.json"},
             {"report", "tree/a.ps.hlsl", "--deep", "--values", "values.json", "--save-trace", "values.json"},
             {"report", "tree/a.ps.hlsl", "--save-trace", "x", "-o", "./x"},
             {"report", "tree/a.ps.hlsl", "--passes=-Oconfig=passes.cfg", "-o", "passes.cfg"},
             {"compare", "tree", "--against-dxc", "none", "-o", "tree/gain.hlsli"},
             {"dump", "tree/a.ps.hlsl", "-o", "soft"},
             {"step", "tree/a.ps.hlsl", "-o", "hard"},
             {"convert", "split/by_name.dxil", "--to", "dxil", "-o", "new.dxil", "--write-pdb", "split/by_name.dxil"},
             {"convert", "split/by_name.dxil", "--to", "dxil", "-o", "missing/x.dxil", "--write-pdb", "values.json"}}) {
        const Result result = cliHere(command);
        EXPECT_EQ(result.status, 2) << join(command, " ");
        EXPECT_THAT(result.err, ContainsRegex("is an input|two outputs|x.dxil: cannot be written"))
            << join(command, " ");
        EXPECT_EQ(contentsOf(scratchPath("")), before) << join(command, " ");
    }
}

TEST(Outputs, AreAllOrNoneWhicheverFailsAtTheLastMoment) {
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        const std::string folder = folderOf(scratchFile(concat(seed, "/other"), "untouched"));
        const auto pathOf = [&](std::size_t file) { return concat(folder, '/', file); };
        const std::size_t files = 2 + (random() % 4);
        const std::size_t failing = random() % files;
        for (std::size_t file = 0; file < files; ++file)
            if (file != failing && random() % 2 == 0)
                writeFile(pathOf(file), "old");
        const auto before = contentsOf(folder);
        {
            OutputFiles outputs;
            outputs.add(folder + "/new/page", "new", OutputFiles::Folders::Make);
            for (std::size_t file = 0; file < files; ++file)
                outputs.add(pathOf(file), "new");
            fs::create_directory(pathOf(failing));
            EXPECT_THROW(outputs.commit(), UserError);
        }
        fs::remove(pathOf(failing));
        EXPECT_EQ(contentsOf(folder), before) << "seed " << seed;
    }
}

TEST(Outputs, AnInterruptLeavesNoFileOfAnyCommand) {
    const std::string started = scratchPath("started");
    const std::string hangs =
        scratchProgram("spirv-opt", concat("[ \"$1\" = --version ] && exit\ntouch '", started, "'; sleep 100"));
    const std::string shader = scratchFile("a.ps.hlsl", kSoundShader);
    const std::string folder = folderOf(scratchFile("out/kept", "kept"));
    for (const char* command : {"step", "dump", "repair", "report"}) {
        fs::remove(started);
        QProcess process;
        startProgram(process, "/usr/bin/env",
                     {"TMPDIR=" + folder, cliPath(), command, shader, "--spirv-opt", hangs, "-o", folder + "/result"});
        while (!isFile(started) && !process.waitForFinished(10)) {
        }
        kill(static_cast<pid_t>(process.processId()), SIGINT);
        EXPECT_EQ(resultOf(process).status, 2) << command;
        EXPECT_THAT(contentsOf(folder), ElementsAre(Pair(folder + "/kept", "kept"))) << command;
    }
}

TEST(Outputs, EmbeddedSourceKeepsItsBytes) {
    const std::string source = "float4 main() : SV_Target\r\n{\r\n    return 1; // Gr\xF6\xDF"
                               "e \x96 \x93\xFA\x96{\r\n}\r\n";
    scratchFile("a.ps.hlsl", source);
    EXPECT_EQ(cliHere({"convert", "a.ps.hlsl", "--passes", "none", "--to", "spirv", "-o", "a.spvasm"}).status, 0);
    EXPECT_EQ(cliHere({"convert", "a.spvasm", "--to", "spirv", "-o", "a.spv"}).status, 0);
    EXPECT_EQ(cliHere({"convert", "a.spv", "--to", "spirv", "--omit-source", "-o", "bare.spv"}).status, 0);
    EXPECT_EQ(cliHere({"convert", "bare.spv", "--to", "spirv", "--embed-source", "-o", "again.spv"}).status, 0);
    for (const char* module : {"a.spvasm", "a.spv", "again.spv"})
        EXPECT_THAT(readBytes(scratchPath(module)), HasSubstr(source)) << module;
}

TEST(Terminal, AFileNameCannotBreakALineOrStartAnEscape) {
    scratchFile("tree/a\nb\xC2\x9B.hlsl", kFaultyShader);
    scratchFile("tree/c\nd.hlsl", "float4 main() : SV_Target { return missing; }\n");
    const Result result = cliHere({"report", "tree"});
    EXPECT_THAT(result.out + result.err, AllOf(HasSubstr("a\\nb??.hlsl"), Not(HasSubstr("a\nb")),
                                               Not(HasSubstr("c\nd")), Not(HasSubstr("\xC2\x9B"))));
}

} // namespace
} // namespace passlens::test
