#include "widgets/common/workspace.h"

#include "core/analysis/variable_view.h"

namespace passlens::ui {

Index Workspace::stageIndexOn(Side side) const {
    if (side == After)
        return selection_.stageIndex;
    return selection_.pinnedStage != kNone && selection_.pinnedStage < selection_.stageIndex
               ? selection_.pinnedStage
               : selection_.stageIndex - 1;
}

QString Workspace::titleOf(Side side) const {
    const Index stageIndex = stageIndexOn(side);
    if (stageIndex == kNone)
        return {};
    const Stage& stage = trace().stages[stageIndex];
    const QString name =
        QString::fromStdString(stage.kind == Stage::Kind::Reload ? stage.pass : concat(stage.number, ' ', stage.pass));
    if (stageIndexOn(After) == 0)
        return tr("Stage %1").arg(name);
    return (side == Before ? tr("Before: %1") : tr("After: %1")).arg(name);
}

const std::shared_ptr<const ScopeTree>& Workspace::scopes() const {
    if (scopes_ == nullptr)
        scopes_ = std::make_shared<const ScopeTree>(*pair_);
    return scopes_;
}

void Workspace::open(std::shared_ptr<const Inspection> inspection) {
    inspection_ = std::move(inspection);
    selection_ = {};
    rebuildPair();
    Q_EMIT traceChanged(true);
    following_ = false;
    showRow(openingRow());
}

void Workspace::extend(std::shared_ptr<const Inspection> inspection) {
    // A preview gives way to the checked stage, and a worker that is run again starts its stages anew.
    if (inspection->analyses.front() != inspection_->analyses.front()) {
        const Index row = selection_.stageIndex == 0 && following_ ? selection_.row : kNone;
        open(std::move(inspection));
        if (row != kNone)
            selectRow(row);
        return;
    }
    if (inspection_->trace.complete)
        selection_.finding = kNone; // The deep checks put theirs among the others.
    inspection_ = std::move(inspection);
    Q_EMIT traceChanged(false);
}

void Workspace::rebuildPair() {
    const Index before = stageIndexOn(Before);
    pair_ = std::make_unique<StagePair>(before == kNone ? nullptr : inspection_->analyses[before],
                                        inspection_->analyses[selection_.stageIndex],
                                        before == selection_.stageIndex - 1, raw_);
    scopes_ = nullptr;
    selection_.row = selection_.scope = kNone;
    selection_.point = kNowhere;
    Q_EMIT pairChanged();
}

void Workspace::setPoint(const Point& point) {
    selection_.point = point;
    selection_.row = pair_->rowOf(point);
    selection_.scope = kNone;
    selection_.line = 0;
    for (const Side side : kSides) {
        const Position at =
            point[side] == kNone ? Position{} : pair_->side(side)->snapshot.instructions[point[side]].location.at;
        if (at.line != 0) {
            selection_.file = pair_->side(side)->snapshot.pathOf(at.file);
            selection_.line = at.line;
        }
    }
}

/// The first change that has a line or, if there is none, the first code that has one.
Index Workspace::openingRow() const {
    Index firstCode = kNone;
    for (Index row = 0; row < count(pair_->rows()); ++row) {
        for (const Side side : kSides) {
            const Index index = pair_->rows()[row].instructions[side];
            if (index == kNone)
                continue;
            const Snapshot& snapshot = pair_->side(side)->snapshot;
            const Instruction& instruction = snapshot.instructions[index];
            if (instruction.location.at.line == 0 || snapshot.isGenerated(instruction.location.scope))
                continue;
            if (pair_->rows()[row].change != Row::Change::None)
                return row;
            if (firstCode == kNone && instruction.isExecutable())
                firstCode = row;
        }
    }
    const Index firstChange = pair_->nextChange(kNone, true);
    return firstChange != kNone ? firstChange : std::max(firstCode, 0);
}

void Workspace::selectStage(Index stageIndex) {
    if (!isOpen() || stageIndex < 0 || stageIndex >= count(trace().stages) || stageIndex == selection_.stageIndex)
        return;
    const Side side = selection_.point[After] != kNone ? After : Before;
    const Index lineage = selection_.point[side] == kNone ? kNone : pair_->side(side)->lineage(selection_.point[side]);
    selection_.stageIndex = stageIndex;
    selection_.finding = kNone;
    rebuildPair();
    // Stay with the instruction or variable that the user chose; otherwise show what this pass did.
    Index row = selection_.variable == 0 ? kNone : rowShowing(*pair_, selection_.variable);
    for (const Side each : {After, Before})
        if (row == kNone && following_ && lineage != kNone && pair_->side(each) != nullptr)
            row = pair_->rowOf(each, pair_->side(each)->findLineage(lineage));
    if (row == kNone && following_)
        row = rowOnLine(selection_.file, selection_.line, kNone);
    showRow(row == kNone ? openingRow() : row);
}

void Workspace::pinBefore(Index stageIndex) {
    selection_.pinnedStage = stageIndex;
    selection_.finding = kNone;
    rebuildPair();
    showRow(openingRow());
}

void Workspace::setRaw(bool raw) {
    raw_ = raw;
    if (!isOpen())
        return;
    const Point point = selection_.point;
    rebuildPair();
    setPoint(point);
    Q_EMIT selectionChanged();
}

void Workspace::showRow(Index row) {
    const bool exists = row >= 0 && row < count(pair_->rows());
    setPoint(exists ? pair_->pointAt(row) : kNowhere);
    selection_.row = exists ? row : kNone;
    Q_EMIT selectionChanged();
}

void Workspace::selectRow(Index row) {
    following_ = true;
    showRow(row);
}

Index Workspace::rowOnLine(const std::string& file, std::uint32_t line, Index after) const {
    const auto isOnLine = [&](Side side, Index row, bool calls) {
        const Index index = pair_->rows()[row].instructions[side];
        if (index == kNone)
            return false;
        const Snapshot& snapshot = pair_->side(side)->snapshot;
        const auto matches = [&](const Position& at) {
            return at.line == line && at.file != kNone && snapshot.files[at.file].path == file;
        };
        bool found = matches(snapshot.instructions[index].location.at);
        for (Index site = snapshot.instructions[index].location.site; calls && site != kNone;
             site = snapshot.sites[site].parent)
            found = found || matches(snapshot.sites[site].call);
        return found;
    };
    const Index rows = count(pair_->rows());
    // The line's own code comes before the code that was inlined on it.
    for (const bool calls : {false, true}) {
        const auto onLine = [&](Index row) { return isOnLine(After, row, calls) || isOnLine(Before, row, calls); };
        for (Index offset = 1; line != 0 && offset <= rows; ++offset)
            if (const Index row = (after + offset) % rows; onLine(row) && (row == 0 || !onLine(row - 1)))
                return row;
    }
    return kNone;
}

void Workspace::selectSourceLine(const std::string& file, std::uint32_t line) {
    if (!isOpen())
        return;
    following_ = true;
    const Index row =
        rowOnLine(file, line, selection_.file == file && selection_.line == line ? selection_.row : kNone);
    setPoint(row == kNone ? kNowhere : pair_->pointAt(row));
    showSourceLine(file, line);
}

void Workspace::showSourceLine(const std::string& file, std::uint32_t line) {
    selection_.file = file;
    selection_.line = line;
    Q_EMIT selectionChanged();
}

void Workspace::selectScope(Index node) {
    const Point& first = scopes()->nodes[node].first;
    const Side side = first[After] != kNone ? After : Before;
    following_ = true;
    setPoint(pair_->pointAt(pair_->rowOf(side, first[side])));
    selection_.scope = node;
    Q_EMIT selectionChanged();
}

void Workspace::selectVariable(Hash variable) {
    selection_.variable = variable;
    const auto isVisibleOn = [&](Side side) {
        const Index instruction = pair_->completed(selection_.point)[side];
        const Index instance = instruction == kNone ? kNone : pair_->side(side)->findInstance(variable);
        return instance != kNone && livenessAt(*pair_->side(side), instance, instruction) != Liveness::OutOfScope;
    };
    const Index row = variable == 0 || isVisibleOn(Before) || isVisibleOn(After) ? kNone : rowShowing(*pair_, variable);
    if (row != kNone)
        setPoint(pair_->pointAt(row));
    Q_EMIT selectionChanged();
}

void Workspace::selectFinding(Index finding) {
    const Finding& chosen = trace().findings[finding];
    following_ = false;
    if (selection_.stageIndex != chosen.stageIndex || selection_.pinnedStage != kNone) {
        selection_.stageIndex = chosen.stageIndex;
        selection_.pinnedStage = kNone;
        rebuildPair();
    }
    selection_.finding = finding;
    selection_.variable = chosen.variableId;
    // A loss shows at the code that lacks the variable, so that code is looked at on both sides.
    const bool showsALoss =
        chosen.instruction != kNone && !pair_->side(After)->snapshot.instructions[chosen.instruction].isDebugOnly();
    setPoint(showsALoss ? pair_->pointAt(pair_->rowOf(After, chosen.instruction))
                        : Point{chosen.instructionBefore, chosen.instruction});
    if (selection_.point == kNowhere)
        if (const Index row = rowOnLine(chosen.file, chosen.line, kNone); row != kNone)
            setPoint(pair_->pointAt(row));
    showSourceLine(chosen.file.empty() ? selection_.file : chosen.file,
                   chosen.line == 0 ? selection_.line : chosen.line);
}

} // namespace passlens::ui
