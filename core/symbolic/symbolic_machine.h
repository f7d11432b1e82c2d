// Carries out a stage's instructions on symbolic values. Where control goes is its caller's business.
#pragma once

#include "core/analysis/loops.h"
#include "core/debugger/watched_run.h"
#include "core/symbolic/symbolic_memory.h"

#include <unordered_set>

namespace passlens::symbolic {

/// What one scalar of a variable holds.
struct HeldValue {
    Value value = kUnknown;
    Index cell = kNone;
    Numeric type;
};

class SymbolicMachine {
public:
    /// Of a larger variable, nothing is known.
    static constexpr std::size_t kMostScalars = 256;

    /// See `SymbolicMemory` for the last two. The others must outlive this.
    SymbolicMachine(const stepper::Runnable& runnable, const Loops& loops, Hash salt, std::set<Hash>& written);

    ValueGraph graph;
    CellStore cells;
    State state = 0;
    Value reach = kTrue; ///< The condition under which the code that is running does.
    std::uint16_t loopDepth = 0;

    /// Sets up globals. Unless the function is the entry point, they and its parameters could hold anything.
    void start(Index function);
    /// Of a jump, a call or a return, this does only what comes before control leaves.
    void perform(Index instruction, Hash place);
    /// A call whose callee is not looked into.
    void performOpaquely(const Operation& call, Index instruction, Hash place);
    /// Gives the phis of a block their values for an edge from another.
    void passTo(Index block, Index from);
    /// Hands a function's result over, and lets go of its locals.
    void leave(Index function, const Operation& result);
    void receive(const Operation& call);

    Value read(Register place);
    [[nodiscard]] std::span<const Operation> operationsOf(Index instruction) const;

    /// As the exact reading of the debug info has it. Empty if no record of it has been met.
    [[nodiscard]] std::vector<HeldValue> variableIn(State when, Index instance) const;
    /// The same for a global with storage of its own.
    std::vector<HeldValue> globalIn(State when, std::string_view name);

    /// Results that nothing but their turn tells apart. Those from this many on are forgotten.
    [[nodiscard]] std::size_t effectCount() const { return effects_.size(); }
    void forgetEffects(std::size_t from);

private:
    struct VariableCells {
        Index first = kNone;
        std::vector<Numeric> types;
    };

    void findRegistersThatNeedCells(const Loops& loops);
    Index allocate(Index function, std::int64_t number);
    void write(Register place, Value value);
    void perform(const Operation& operation);
    void copyBytes(const Operation& operation);
    void approximate(const Approximation& approximation, std::vector<Value> inputs, Hash place);
    void bind(Index instruction);
    /// Empty unless the record names exactly this many.
    std::vector<std::pair<Value, Numeric>> scalarsNamedBy(const Record& record, std::size_t size);

    const StageAnalysis& stage_;
    const Executable& executable_;
    stepper::RecordDecoder decoder_;
    SymbolicMemory memory_;
    std::vector<Value> registers_;
    std::vector<Index> cellOfRegister_; // For one that a phi takes, or that is used after its loop.
    std::vector<VariableCells> variables_;
    std::vector<std::vector<Index>> cellsOfFunction_;
    std::vector<std::vector<Value>> localsOfFunction_; // Their addresses.
    std::vector<Value> globals_;                       // The addresses of those that calls can change.
    std::vector<Index> resultCells_;
    std::vector<Value> effects_;
    std::unordered_set<Value> knownEffects_;
};

} // namespace passlens::symbolic
