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

inline std::string oldLog() {
    return examplePath("texture_param.spirv-opt-2025.1.log");
}

} // namespace passlens::test
