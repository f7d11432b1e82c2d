// The variables of one frame as trees, with their values before and after the pass.
#pragma once

#include "core/analysis/stage_pair.h"
#include "core/debugger/debuggee.h"

#include <QTreeWidget>

#include <set>

namespace passlens::ui {

class LocalsView : public QTreeWidget {
public:
    struct Column {
        const Types* types = nullptr; ///< Null where that side does not stop here.
        std::vector<stepper::VariableState> variables;
        std::string language;
    };

    /// After Before and After: the exact reading of After, beside a model's.
    static constexpr std::size_t kExact = 2;
    using Columns = std::array<Column, 3>;

    LocalsView();

    void nameSides(const QString& before, const QString& after);
    void showVariables(const Columns& sides, bool hasBefore);
    /// For "hit.depth" or "v[2].xy": the longest part of it that is a row. Empty if none is.
    [[nodiscard]] QString describe(QString expression) const;
    /// Selects a variable and opens the parts of it that differ.
    void reveal(const QString& name);
    /// The variable or part that was selected last, as in "hit.normal.x".
    [[nodiscard]] const QString& chosen() const { return chosen_; }

private:
    struct Slice {
        const Types* types = nullptr;
        Index type = kNone;
        std::span<const stepper::DisplayedValue> scalars; ///< Empty where that side lacks the variable.
    };

    void fill(QTreeWidgetItem* item, const QString& path, const std::array<Slice, 3>& slices);

    std::string language_;
    QString chosen_;
    std::array<bool, 3> stops_{};
    std::map<QString, QTreeWidgetItem*> rows_;
    std::set<QString> expanded_;
};

} // namespace passlens::ui
