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

/// What follows a variable's name: the member that it selects first, if any, and whether it is only assigned to.
struct Access {
    std::string_view member;
    bool isAssignment = false;
    bool isUpdate = false; ///< As by += or ++.
};

Access accessAt(std::string_view rest) {
    Access access;
    for (rest = trimmed(rest); rest.starts_with('.') || rest.starts_with('['); rest = trimmed(rest)) {
        std::size_t size = 1;
        if (rest.starts_with('[')) {
            for (int depth = 1; size < rest.size() && depth > 0; ++size)
                depth += static_cast<int>(rest[size] == '[') - static_cast<int>(rest[size] == ']');
        } else if (const std::vector<std::string_view> words = identifiersIn(rest.substr(0, rest.find(';')));
                   !words.empty()) {
            access.member = access.member.empty() ? words.front() : access.member;
            size = static_cast<std::size_t>(words.front().data() - rest.data()) + words.front().size();
        }
        rest.remove_prefix(size);
    }
    access.isAssignment = rest.starts_with('=') && !rest.starts_with("==");
    access.isUpdate =
        isAmong(rest.substr(0, 2), " += -= *= /= %= &= |= ^= ++ -- ") || isAmong(rest.substr(0, 3), " <<= >>= ");
    return access;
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
    const Variable& declaration = stage.snapshot.variables[variable];
    const SourceOutline* source = stage.outline(declaration.declared.file);
    const SourceFunction* function = source == nullptr ? nullptr : source->functionAt(declaration.declared.line);
    if (function == nullptr)
        return false;
    std::string code;
    for (std::uint32_t line = function->firstLine; line <= function->lastLine; ++line)
        code += concat(source->codeLine(line), ' ');
    bool isDeclared = false;
    // What a statement reads only to work out the same member's next value goes nowhere.
    std::pair<std::string_view, std::size_t> assignedUntil;
    for (const std::string_view word : identifiersIn(code)) {
        const auto begin = static_cast<std::size_t>(word.data() - code.data());
        if (word != declaration.name || (begin > 0 && code[begin - 1] == '.') || !std::exchange(isDeclared, true))
            continue;
        const Access access = accessAt(std::string_view(code).substr(begin + word.size()));
        const std::string_view before = trimmed(std::string_view(code).substr(0, begin));
        const bool startsStatement = before.ends_with("else") || contains(";{})", before.substr(before.size() - 1));
        if (startsStatement && (access.isAssignment || access.isUpdate))
            assignedUntil = {access.member, code.find(';', begin)};
        if (begin < assignedUntil.second && access.member == assignedUntil.first)
            continue;
        if (!access.isAssignment && mayTouch(stage.snapshot.types, declaration.type, access.member, piece))
            return true;
    }
    return false;
}

} // namespace passlens
