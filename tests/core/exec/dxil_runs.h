// Runs of IR that a test has written by hand.
#pragma once

#include "core/formats/llvm/executable/lowering.h"
#include "tests/support/stepping.h"

namespace passlens::test {

using OutputTexts = std::map<std::string, std::string>;

/// `described` is the module with the metadata, if that is another.
inline Executable executableOfIr(const std::string& text, std::string_view entry = {},
                                 const std::string& described = {}) {
    return stepper::lowerIr(ir::Module(text), ir::Module(described.empty() ? text : described), entry);
}

/// The run must come to its end.
inline OutputTexts outputsOf(const Executable& executable, const stepper::Inputs& inputs = {}) {
    stepper::Machine machine(executable, inputs);
    while (machine.isRunning())
        machine.step();
    EXPECT_TRUE(machine.ending().isComplete()) << describe(machine.ending());
    OutputTexts outputs;
    for (const auto& [name, output] : machine.outputs())
        outputs[name] = output.number ? output.number->text() : "undefined";
    return outputs;
}

} // namespace passlens::test
