#include "core/model/edit.h"

#include <algorithm>
#include <tuple>

namespace passlens {

std::string_view nameOf(Edit::Kind kind) {
    return std::array{"changed", "dropped", "restored", "not-restored"}.at(static_cast<std::size_t>(kind));
}

Edit editAt(const Snapshot& snapshot, const Position& position, Edit::Kind kind, std::string reason) {
    return {kind, std::move(reason), {}, {}, snapshot.pathOf(position.file), position.line};
}

Edit editOfVariable(const Snapshot& snapshot, Index variable, Edit::Kind kind, std::string reason) {
    const Variable& subject = snapshot.variables[variable];
    Edit edit = editAt(snapshot, subject.declared, kind, std::move(reason));
    edit.variable = subject.name;
    edit.function = snapshot.functionNameOf(subject.scope);
    return edit;
}

Edit editOfRecord(const Snapshot& snapshot, const Record& record, Edit::Kind kind, std::string reason) {
    const Position& at = snapshot.instructions[record.instruction].location.at;
    if (record.variable == kNone)
        return editAt(snapshot, at, kind, std::move(reason));
    Edit edit = editOfVariable(snapshot, record.variable, kind, std::move(reason));
    if (at.line != 0) {
        edit.file = snapshot.pathOf(at.file);
        edit.line = at.line;
    }
    return edit;
}

std::string describe(const Edit& edit) {
    const std::string subject =
        edit.variable.empty()
            ? ""
            : concat('\'', edit.variable, '\'', edit.function.empty() ? "" : concat(" of '", edit.function, '\''));
    return concat(edit.file, edit.line == 0 ? "" : concat(':', edit.line),
                  edit.file.empty() && edit.line == 0 ? "" : ": ",
                  edit.kind == Edit::Kind::NotRestored ? "could not restore" : nameOf(edit.kind),
                  subject.empty() ? "" : " ", subject, ": ", edit.reason);
}

void tidy(Edits& edits) {
    std::ranges::sort(edits, {}, [](const Edit& edit) {
        return std::tuple_cat(std::tuple(edit.kind != Edit::Kind::Restored),
                              std::tie(edit.kind, edit.file, edit.line, edit.function, edit.variable, edit.reason));
    });
    edits.erase(std::ranges::unique(edits).begin(), edits.end());
}

} // namespace passlens
