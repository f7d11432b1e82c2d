// The open trace and the one selection that all panels share. Panels talk to this and never to each other.
#pragma once

#include "core/analysis/scope_tree.h"
#include "core/checks/inspector.h"
#include "widgets/common/debug_state.h"

#include <QObject>

namespace passlens::ui {

struct Selection {
    Index stageIndex = 0;
    Index pinnedStage = kNone; ///< Stands in for the stage before, if set.
    Index row = kNone;
    Point point = kNowhere;
    std::string file;
    std::uint32_t line = 0;
    Index scope = kNone; ///< In the scope tree, if the user chose one.
    Hash variable = 0;
    Index finding = kNone;
};

class Workspace : public QObject {
    Q_OBJECT

public:
    DebugState debug;

    [[nodiscard]] const std::shared_ptr<const Inspection>& inspection() const { return inspection_; }
    [[nodiscard]] bool isOpen() const { return inspection_ != nullptr; }
    // These need an open trace.
    [[nodiscard]] const Trace& trace() const { return inspection_->trace; }
    [[nodiscard]] const StagePair& pair() const { return *pair_; }
    [[nodiscard]] const std::shared_ptr<const ScopeTree>& scopes() const;

    [[nodiscard]] const Selection& selection() const { return selection_; }
    /// kNone at stage 0.
    [[nodiscard]] Index stageIndexOn(Side side) const;
    /// "After: 54 redundancy-elimination", or "Stage 0 input" where there is only that.
    [[nodiscard]] QString titleOf(Side side) const;
    [[nodiscard]] bool isRaw() const { return raw_; }

    /// Starts at stage 0 of another trace.
    void open(std::shared_ptr<const Inspection> inspection);
    /// More stages of the open trace.
    void extend(std::shared_ptr<const Inspection> inspection);

    void selectStage(Index stageIndex);
    void pinBefore(Index stageIndex);
    void selectRow(Index row);
    /// The same, when it is not the user's own choice.
    void showRow(Index row);
    /// Selects the line's first instruction or, if that is selected, its next stretch.
    void selectSourceLine(const std::string& file, std::uint32_t line);
    /// Shows a line and leaves the instruction as it is.
    void showSourceLine(const std::string& file, std::uint32_t line);
    void selectScope(Index node);
    void selectVariable(Hash variable);
    void selectFinding(Index finding);
    void setRaw(bool raw);

Q_SIGNALS:
    void traceChanged(bool isAnother);
    void pairChanged();
    void selectionChanged();

private:
    void rebuildPair();
    void setPoint(const Point& point);

    [[nodiscard]] Index rowOnLine(const std::string& file, std::uint32_t line, Index after) const;
    [[nodiscard]] Index openingRow() const;

    std::shared_ptr<const Inspection> inspection_;
    std::unique_ptr<StagePair> pair_;
    mutable std::shared_ptr<const ScopeTree> scopes_; // Built when it is first wanted.
    Selection selection_;
    bool raw_ = false;
    bool following_ = false; // The user chose the instruction, so it stays selected from pass to pass.
};

} // namespace passlens::ui
