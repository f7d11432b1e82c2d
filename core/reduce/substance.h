// What makes a finding in a smaller case the same finding.
#pragma once

#include "core/checks/inspector.h"

namespace passlens::repro {

class Substance {
public:
    /// Gives the name that a name had in the input.
    using Translation = std::function<std::string(std::string_view)>;

    Substance() = default;
    Substance(const Inspection& inspection, const Finding& finding);

    /// The finding of the same check, pass, cause and severity about the same variable and piece, or kNone. There is
    /// none if stage 0 has a new kind of error, since that would excuse the pass.
    [[nodiscard]] Index findIn(const Inspection& inspection, const Translation& originalOf) const;

    [[nodiscard]] const Finding& finding() const { return finding_; }

private:
    struct Pieces {
        std::map<std::string, bool> scalars; ///< Each of the variable's by name, and whether the finding is about it.
        bool isComputed = false;
    };

    static Pieces piecesOf(const Inspection& inspection, const Finding& finding);
    [[nodiscard]] bool hasSamePieces(const Pieces& other, const Translation& originalOf) const;

    Finding finding_;
    Pieces pieces_;
    std::set<std::string> errorsOfInput_;
};

} // namespace passlens::repro
