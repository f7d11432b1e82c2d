#include "core/analysis/instruction_text.h"
#include "core/report/json_writer.h"
#include "core/report/report.h"
#include "core/report/summary.h"

namespace passlens {
namespace {

Json stackJson(const Snapshot& snapshot, const Location& location) {
    Json stack = Json::array();
    for (const StackFrame& frame : stackOf(snapshot, location))
        stack.push_back(frameJson(snapshot, frame));
    return stack;
}

} // namespace

std::string textDump(const Trace& trace, Index stageIndex) {
    constexpr std::size_t kCommentColumn = 72;
    const auto held = trace.snapshotAt(stageIndex);
    const Snapshot& snapshot = *held;
    const InstructionText texts(snapshot);
    std::string text = concat("; ", onOneLine(trace.info.input), ", ", describe(trace.stages[stageIndex]), "\n; ",
                              toolsOf(trace), "\n; ", snapshot.format, '\n');
    for (const std::string& remark : trace.info.remarks)
        text += concat("; ", onOneLine(remark), '\n');
    for (Index index = 0; index < count(snapshot.instructions); ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        if (instruction.role == Instruction::Role::FunctionLink)
            continue;
        if (index == snapshot.functions[instruction.function].begin)
            text += '\n';
        const bool indented = instruction.block != kNone && instruction.role != Instruction::Role::Label;
        std::string line = concat(indented ? "    " : "", texts.named(index, InstructionText::Length::Full));
        if (const std::string stack = describeStack(snapshot, instruction.location); !stack.empty())
            line += concat(std::string(kCommentColumn - std::min(line.size(), kCommentColumn - 1), ' '), "; ", stack);
        text += line + '\n';
    }
    return printable(text);
}

std::string jsonDump(const Trace& trace, Index stageIndex) {
    const auto held = trace.snapshotAt(stageIndex);
    const Snapshot& snapshot = *held;
    Json instructions = Json::array();
    Json records = Json::array();
    for (const Instruction& instruction : snapshot.instructions) {
        if (!instruction.isDebugOnly())
            instructions.push_back(
                {{"opcode", snapshot.opcodes[instruction.opcode]},
                 {"text", snapshot.text(instruction.text)},
                 {"reads_as", instruction.decoded == kNone ? Json() : Json(snapshot.decodedTexts[instruction.decoded])},
                 {"stack", stackJson(snapshot, instruction.location)}});
        if (instruction.role != Instruction::Role::Record)
            continue;
        const Record& record = snapshot.records[instruction.detail];
        const Variable unknown;
        const Variable& variable = record.variable == kNone ? unknown : snapshot.variables[record.variable];
        records.push_back({{"variable", orNull(variable.name)},
                           {"function", orNull(snapshot.functionNameOf(variable.scope))},
                           {"piece", pieceName(snapshot, record)},
                           {"location", describeBinding(record)},
                           {"next_instruction", instructions.size()},
                           {"text", snapshot.text(instruction.text)},
                           {"stack", stackJson(snapshot, instruction.location)}});
    }
    return serialise({{"schema", kSchemaVersion},
                      {"input", trace.info.input},
                      {"stage", trace.stages[stageIndex].number},
                      {"pass", trace.stages[stageIndex].pass},
                      {"tools", toolsOf(trace)},
                      {"remarks", trace.info.remarks},
                      {"instructions", instructions},
                      {"records", records}});
}

} // namespace passlens
