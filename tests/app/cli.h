// Runs the real passlens-cli.
#pragma once

#include "tests/support/environment.h"

#include <QCoreApplication>
#include <QProcess>
#include <nlohmann/json.hpp>

namespace passlens::test {

using nlohmann::json;

struct Result {
    int status = -1;
    std::string out;
    std::string err;
};

inline std::string cliPath() {
    return QCoreApplication::applicationDirPath().toStdString() + "/passlens-cli";
}

inline void startProgram(QProcess& process, const std::string& program, const std::vector<std::string>& arguments) {
    QStringList words;
    for (const std::string& argument : arguments)
        words << QString::fromStdString(argument);
    process.start(QString::fromStdString(program), words);
}

inline Result resultOf(QProcess& process) {
    process.waitForFinished(-1);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardOutput().toStdString(), process.readAllStandardError().toStdString()};
}

inline Result execute(const std::string& program, const std::vector<std::string>& arguments) {
    QProcess process;
    startProgram(process, program, arguments);
    return resultOf(process);
}

inline Result cli(const std::vector<std::string>& arguments) {
    return execute(cliPath(), arguments);
}

/// With the test's scratch folder as the working folder.
inline Result cliHere(const std::vector<std::string>& arguments, const std::string& standardInput = {}) {
    QProcess process;
    process.setWorkingDirectory(QString::fromStdString(scratchPath("")));
    startProgram(process, cliPath(), arguments);
    process.write(QByteArray::fromStdString(standardInput));
    process.closeWriteChannel();
    return resultOf(process);
}

inline json jsonHere(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--format", "json"});
    const Result result = cliHere(arguments);
    EXPECT_NE(result.out, "") << result.err;
    return json::parse(result.out);
}

/// The inliner leaves the caller's line on `uv`, which is a warning.
inline constexpr std::string_view kFaultyShader = R"(Texture2D<float4> tex; SamplerState smp;
float4 fetch(float2 uv)
{
    return tex.Sample(smp, uv);
}
float4 main(float2 p : TEXCOORD0) : SV_Target
{
    float4 c = fetch(p * 2.0);
    return c;
}
)";
inline constexpr std::string_view kSoundShader = "float4 main(float4 c : COLOR0) : SV_Target\n{\n    return c;\n}\n";

inline std::string oldLog() {
    return examplePath("texture_param.spirv-opt-2025.1.log");
}

} // namespace passlens::test
