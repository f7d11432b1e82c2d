// Marks from the effects backwards, as dead-code elimination does. A store to local memory is no effect by itself: it
// counts once that memory is read.
#include "core/analysis/liveness.h"

#include "core/model/keywords.h"

namespace passlens {
namespace {

using Role = Instruction::Role;

/// An instruction that gives no value is there for its effect.
bool hasEffect(const Snapshot& snapshot, const Instruction& instruction) {
    const std::string text = lowered(trimmed(snapshot.text(instruction.text)));
    return instruction.role == Role::Call ||
           (instruction.role == Role::Code && (!text.starts_with('%') || contains(text, "atomic")));
}

/// False only if `member` is a member of the struct that lies wholly outside the piece.
bool mayTouch(const Types& types, Index type, std::string_view member, ScalarRange piece) {
    if (type == kNone || types[type].kind != Type::Kind::Struct)
        return true;
    const auto found = std::ranges::find(types[type].members, member, &Member::name);
    return member.empty() || found == types[type].members.end() ||
           partOf(types, type, found - types[type].members.begin()).range.overlaps(piece);
}

} // namespace

std::vector<bool> valuesThatAreRead(const Snapshot& snapshot) {
    const std::size_t size = snapshot.instructions.size();
    std::vector<std::vector<Index>> storesTo(size);
    std::vector<bool> isLocalStore(size);
    std::vector<Index> pending;
    for (const MemoryWrite& write : snapshot.writes) {
        const bool isStore =
            lowered(snapshot.opcodes[snapshot.instructions[write.instruction].opcode]).ends_with("store");
        if (isStore && snapshot.instructions[write.base].role == Role::Storage) {
            storesTo[write.base].push_back(write.instruction);
            isLocalStore[write.instruction] = true;
        } else if (write.instruction != write.base) {
            pending.push_back(write.instruction);
        }
    }
    for (Index index = 0; index < count(snapshot.instructions); ++index)
        if (!isLocalStore[index] && hasEffect(snapshot, snapshot.instructions[index]))
            pending.push_back(index);

    std::vector<bool> isRead(size);
    while (!pending.empty()) {
        const Index user = pending.back();
        pending.pop_back();
        for (const Index operand : snapshot.operandsOf(user)) {
            if (operand < 0 || isRead[operand])
                continue;
            isRead[operand] = true;
            pending.push_back(operand);
            pending.insert(pending.end(), storesTo[operand].begin(), storesTo[operand].end());
        }
    }
    return isRead;
}

bool isReadInSource(const StageAnalysis& stage, Index variable, ScalarRange piece) {
    const SyntaxTree& tree = stage.source.tree();
    const Variable& described = stage.snapshot.variables[variable];
    const Declaration* const declaration = stage.source.declarationOf(described);
    const Use* assignment = nullptr;
    for (const Index each : declaration == nullptr ? std::span<const Index>() : tree.usesOf(*declaration)) {
        const Use& use = tree.uses[each];
        if (use.kind != Use::Kind::Read && tree.statements[use.statement].kind == Statement::Kind::Expression &&
            use.token == tree.statements[use.statement].expression.begin)
            assignment = &use;
        // What a statement reads only to work out the same member's next value goes nowhere.
        const bool isOwnUpdate =
            assignment != nullptr && assignment->statement == use.statement && assignment->member == use.member;
        if (!isOwnUpdate && use.kind != Use::Kind::Assigned &&
            mayTouch(stage.snapshot.types, described.type, use.member, piece))
            return true;
    }
    return false;
}

} // namespace passlens
