#include "core/analysis/instruction_text.h"

#include <algorithm>
#include <unordered_map>

namespace passlens {
namespace {

constexpr std::string_view kAfterName = " ,()[]\t";

std::string_view resultName(std::string_view text) {
    return text.starts_with('%') ? text.substr(0, text.find_first_of(kAfterName)) : std::string_view{};
}

} // namespace

InstructionText::InstructionText(const Snapshot& snapshot)
    : snapshot_(snapshot), recordOfValue_(snapshot.instructions.size(), kNone) {
    for (Index index = count(snapshot.records) - 1; index >= 0; --index)
        if (const Record& record = snapshot.records[index];
            record.value >= 0 && record.variable != kNone && record.expression.empty())
            recordOfValue_[record.value] = index;
}

std::string InstructionText::named(Index instruction, Length length) const {
    const Instruction& subject = snapshot_.instructions[instruction];
    if (subject.role == Instruction::Role::Record) {
        const Record& record = snapshot_.records[subject.detail];
        return concat(length == Length::Full ? "record " : "", pieceName(snapshot_, record), " is ",
                      record.binding == Record::Binding::Memory ? "in " : "", describeBinding(record));
    }
    if (subject.role == Instruction::Role::FunctionLink)
        return concat("this function is ", snapshot_.functionNameOf(subject.detail));
    std::string text(subject.decoded == kNone ? snapshot_.text(subject.text) : snapshot_.decodedTexts[subject.decoded]);
    if (subject.decoded == kNone && length == Length::Short && subject.boilerplate.size > 0)
        text.erase(subject.boilerplate.offset - subject.text.offset, subject.boilerplate.size);

    std::ranges::replace(text, '\n', ' ');

    std::unordered_map<std::string_view, Index> recordOfName;
    const auto consider = [&](Index value) {
        const Index record = value < 0 ? kNone : recordOfValue_[value];
        const std::string_view name =
            record == kNone ? "" : resultName(snapshot_.text(snapshot_.instructions[value].text));
        if (!name.empty() && !contains(name, snapshot_.variables[snapshot_.records[record].variable].name))
            recordOfName.emplace(name, record);
    };
    consider(instruction);
    for (const Index operand : snapshot_.operandsOf(instruction))
        consider(operand);
    for (std::size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1)) {
        const auto record = recordOfName.find(resultName(std::string_view(text).substr(at)));
        if (record == recordOfName.end())
            continue;
        const std::string name = pieceName(snapshot_, snapshot_.records[record->second]);
        text.insert(at, name);
        at += name.size();
    }
    return text;
}

std::string describeBinding(const Record& record) {
    const std::string expression = record.expression.empty() ? "" : concat(" (", record.expression, ')');
    switch (record.binding) {
    case Record::Binding::Value:
        return record.valueText + expression;
    case Record::Binding::Constant:
        return concat("constant ", record.valueText, expression);
    case Record::Binding::Memory:
        return concat("memory at ", record.valueText, expression);
    default:
        return "optimised out";
    }
}

std::string describeStack(const Snapshot& snapshot, const Location& location) {
    std::vector<std::string> frames;
    for (const StackFrame& frame : stackOf(snapshot, location)) {
        std::string text =
            concat(snapshot.functionNameOf(frame.scope), snapshot.isGenerated(frame.scope) ? " (generated)" : "");
        if (frame.at.line != 0)
            text += concat(' ', fileName(snapshot.pathOf(frame.at.file)), ':', frame.at.line,
                           frame.at.column == 0 ? "" : concat(':', frame.at.column));
        frames.emplace_back(trimmed(text));
    }
    return join(frames, " < ");
}

} // namespace passlens
