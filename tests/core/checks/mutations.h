// Seeded ways to break a real module, one or more for each check.
#pragma once

#include "tests/support/modules.h"

#include <random>

namespace passlens::test {

/// Edits a module's listing at places that a seed chooses.
class Mutator {
public:
    Mutator(const std::string& assembly, std::uint32_t seed);

    [[nodiscard]] std::string result() const;

    void makeInvalid();
    void useUndefinedValue();
    void putRecordAfterMerge();
    void giveRecordAnotherFunctionsScope();
    void giveCodeAnotherFunctionsScope();
    void indexPastType();
    void giveCodeLinePastEnd();
    void bindWideConstant();
    void giveCodeAnotherFunctionsLine();
    void stripLinesOfARun();
    void declareTwin();
    void moveDeclaration();
    void embedSecondText();
    void omitType();
    void moveCallSite();
    void moveCodeWithinFunction();
    void removeRecords();
    void removeSourceText();

private:
    Index pick(const std::function<bool(Index)>& suits);
    Index pickCode();
    Index pickRecord();
    [[nodiscard]] std::string word(TextSpan line, std::size_t position) const;
    [[nodiscard]] TextSpan definitionOf(const std::string& id) const;
    [[nodiscard]] TextSpan markerBefore(Index instruction, std::string_view name) const;
    [[nodiscard]] std::string functionOtherThan(Index scope) const;
    std::string debugInstruction(const std::string& operands);
    std::string constant(std::uint32_t value);
    void setWord(TextSpan line, std::size_t position, const std::string& value);
    /// Puts `marker` before the instructions, and restores what applied after them.
    void surround(Index first, Index last, std::string_view kind, const std::string& marker);
    void setLine(Index instruction, std::uint32_t line);

    std::shared_ptr<const Snapshot> snapshot_;
    StageAnalysis analysis_;
    std::mt19937 random_;
    std::string set_;
    std::multimap<std::uint32_t, std::pair<std::uint32_t, std::string>> edits_; // Offset, length and replacement.
    std::string declarations_;
    int nextId_ = 90'000;
};

/// The same module with other ids and its functions in another order.
std::string shuffled(const std::string& assembly, std::mt19937& random);

} // namespace passlens::test
