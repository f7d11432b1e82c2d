// An answer as text and as JSON.
#include "core/explain/why.h"
#include "core/report/json_writer.h"

#include <algorithm>

namespace passlens::explain {
namespace {

std::string wordsFor(State state) {
    std::string words(nameOf(state));
    std::ranges::replace(words, '-', ' ');
    return words;
}

Json jsonOf(const Verdict& verdict) {
    return {{"state", nameOf(verdict.state)},
            {"stage", orNull(verdict.stage)},
            {"pass", orNull(verdict.pass)},
            {"explanation", verdict.explanation},
            {"debugger_mismatch", verdict.isMismatch}};
}

} // namespace

std::string textOf(const Answer& answer, bool wraps) {
    const auto paragraph = [wraps](const std::string& words, std::string_view indent) {
        return wraps ? wrapped(words, indent) : concat(indent, onOneLine(words), '\n');
    };
    const Question& question = answer.question;
    std::string text =
        onOneLine(concat(
            question.file.empty() ? answer.input : question.file, ':', question.line, ": '", question.variable, "' is ",
            wordsFor(answer.verdict.state),
            question.debugger == stepper::Debugger::Exact ? "" : concat(" in ", titleOf(question.debugger)), '.')) +
        '\n' + paragraph(answer.verdict.explanation, "");
    for (const Verdict& copy : answer.copies.size() > 1 ? answer.copies : std::vector<Verdict>{})
        text += paragraph(concat("Called from ", copy.inlinedAt, ": ", wordsFor(copy.state),
                                 copy.stage.value_or(0) > 0
                                     ? concat(", since ", copy.pass, " (stage ", copy.stage.value_or(0), ')')
                                     : ""),
                          "  ");
    for (const std::string& remark : answer.remarks)
        text += paragraph(remark, "");
    for (const Remedy& remedy : answer.remedies) {
        const Index cost = remedy.extraInstructions;
        const std::string price =
            cost == 0 ? "at no cost in instructions"
                      : concat(cost < 0 ? "and save " : "at a cost of ", counted(std::abs(cost), "instruction"));
        text += concat(
            '\n',
            paragraph(concat(&remedy == answer.remedies.data() ? "To see it, " : "Or ", remedy.summary, ", ",
                             remedy.kind == Remedy::Kind::Repair ? "which leaves the code as it is" : price, ':'),
                      ""),
            "  ", onOneLine(remedy.command), '\n');
    }
    return printable(text);
}

std::string jsonOf(const Answer& answer) {
    Json json{{"schema", kSchemaVersion},
              {"input", answer.input},
              {"file", orNull(answer.question.file)},
              {"line", answer.question.line},
              {"variable", answer.question.variable},
              {"debugger", nameOf(answer.question.debugger)}};
    json.update(jsonOf(answer.verdict));
    json["copies"] = Json::array();
    json["remedies"] = Json::array();
    for (const Verdict& copy : answer.copies) {
        json["copies"].push_back({{"inlined_at", orNull(copy.inlinedAt)}});
        json["copies"].back().update(jsonOf(copy));
    }
    for (const Remedy& remedy : answer.remedies)
        json["remedies"].push_back(
            {{"kind", std::array{"repair", "without", "flags"}.at(static_cast<std::size_t>(remedy.kind))},
             {"summary", remedy.summary},
             {"command", remedy.command},
             {"extra_instructions", remedy.extraInstructions}});
    json["recompiled"] = answer.isRecompiled;
    json["remarks"] = answer.remarks;
    return serialise(json);
}

} // namespace passlens::explain
