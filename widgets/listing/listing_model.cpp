#include "widgets/listing/listing_model.h"

#include "widgets/common/text.h"

namespace passlens::ui {

std::pair<QString, QString> markAndNameOf(Row::Change change) {
    switch (change) {
    case Row::Change::Added:
        return {"+", "added"};
    case Row::Change::Removed:
        return {"−", "removed"};
    case Row::Change::Moved:
        return {"↕", "moved"};
    case Row::Change::Code:
        return {"~", "other operands"};
    case Row::Change::DebugInfo:
        return {"≠", "same code, different debug info"};
    default:
        return {};
    }
}

void ListingModel::rebuild() {
    beginResetModel();
    rows_ = count(workspace_.pair().rows());
    endResetModel();
}

std::string ListingModel::textAt(int row, Side side, InstructionText::Length length) const {
    const StagePair& pair = workspace_.pair();
    if (pair.side(side) == nullptr)
        return {};
    if (workspace_.isRaw())
        return std::string(pair.rawLine(row, side));
    const Index instruction = pair.rows()[row].instructions[side];
    return instruction == kNone ? "" : pair.side(side)->texts.named(instruction, length);
}

QVariant ListingModel::data(const QModelIndex& index, int role) const {
    const auto side = static_cast<Side>(index.column());
    if (role == Qt::DisplayRole)
        return toQt(textAt(index.row(), side, InstructionText::Length::Short));
    const Row& row = workspace_.pair().rows()[index.row()];
    if (role != Qt::ToolTipRole || row.instructions[side] == kNone)
        return {};
    const Snapshot& snapshot = workspace_.pair().side(side)->snapshot;
    const Instruction& instruction = snapshot.instructions[row.instructions[side]];
    const std::string stack = describeStack(snapshot, instruction.location);
    return tooltip(
        (toQt(concat(snapshot.text(instruction.text), '\n', stack.empty() ? "no line and no scope" : stack, '\n')) +
         markAndNameOf(row.change).second)
            .trimmed());
}

} // namespace passlens::ui
