// From the value or the memory that a record names to the scalars of its variable, as the source types them.
#pragma once

#include "core/exec/machine.h"
#include "core/model/snapshot.h"

#include <unordered_map>

namespace passlens::stepper {

/// What a debugger shows for one scalar.
struct DisplayedValue {
    enum class Kind : std::uint8_t {
        Absent,
        Unset,
        OptimisedOut,
        Unreadable, ///< It has a location, which cannot be made into a number.
        NotRun,     ///< Its location is a value that has not been computed.
        Value,
        NotModelled, ///< It has a number, which a GPU need not have.
    };
    Kind kind = Kind::Absent;
    Number number;
    Index record = kNone;
    bool isGarbage = false; ///< The debugger has made it up, for what is optimised out.
    Unmodelled unmodelled = Unmodelled::No;
    /// Why the debugger has no value where the record is sound, as it would not for any variable that is so placed.
    const char* whyUnheld = nullptr;

    void mark(Unmodelled reason);
    [[nodiscard]] bool hasValue() const { return kind == Kind::Value; }
    /// "0.5", "optimised out", "0.5 (not modelled)"
    [[nodiscard]] std::string text() const;
};

/// The global that is kept there, or kNone.
Index variableOf(const Snapshot& snapshot, const GlobalStorage& storage);

class RecordDecoder {
public:
    /// Of a larger variable, only the first so many scalars are shown.
    static constexpr std::int64_t kMostScalars = 1024;

    /// A `literal` reader evaluates no expression, takes an index that is not a constant for 0, and the first
    /// components of a vector that is too long.
    RecordDecoder(const Snapshot& snapshot, bool literal)
        : snapshot_(snapshot), literal_(literal), targets_(snapshot.records.size()) {}

    [[nodiscard]] std::size_t sizeOf(Index variable) { return scalarsOf(snapshot_.variables[variable].type).size(); }
    /// The scalars of its variable that a record speaks for.
    const std::vector<Index>& positionsOf(Index record) { return targetOf(record).positions; }
    /// Whether what it names can be made into those scalars.
    bool isReadable(Index record) { return targetOf(record).isReadable; }
    /// Sets those scalars in `variable`, from the machine's present state.
    void read(Index record, Machine& machine, std::vector<DisplayedValue>& variable);
    /// The same for a global, which needs no record.
    std::vector<DisplayedValue> readGlobal(Index variable, const Operand& address, Machine& machine);
    /// One of a variable's scalars, given the number that its location holds.
    DisplayedValue asScalarOf(Index variable, Index scalar, const Number& held);
    /// What RenderDoc makes of an undefined value.
    void fillWithGarbage(Index record, std::vector<DisplayedValue>& variable);

private:
    struct SourceScalar {
        std::optional<Numeric> type; ///< Empty for what is opaque.
        bool isBitField = false;
    };
    struct Target {
        bool isKnown = false;
        bool isReadable = false;
        std::vector<Index> positions;
    };

    const std::vector<SourceScalar>& scalarsOf(Index type);
    void addScalars(Index type, std::int64_t memberBits, std::vector<SourceScalar>& scalars) const;
    const Target& targetOf(Index record);
    /// Fills `cells_` and `types_`.
    bool fetch(const Operand& operand, bool isMemory, Machine& machine);
    /// Applies an expression to those.
    bool derive(const Derivation& derivation);
    void distribute(const std::vector<SourceScalar>& scalars, const std::vector<Index>& positions,
                    std::vector<DisplayedValue>& variable) const;

    const Snapshot& snapshot_;
    bool literal_;
    std::vector<Target> targets_;
    std::unordered_map<Index, std::vector<SourceScalar>> scalarsOfType_;
    std::vector<Cell> cells_;
    std::vector<Numeric> types_;
    bool isVector_ = false;
    bool hasStatus_ = false; // The value is a dx.op result: four components and a status.
};

} // namespace passlens::stepper
