// The source assigns to a variable, and the storage that describes it is not written, or another member's is.
#include "core/checks/observe.h"

namespace passlens {
namespace {

class AssignmentFinder {
public:
    explicit AssignmentFinder(const StageAnalysis& stage)
        : stage_(stage), snapshot_(stage.snapshot), tree_(stage.source.tree()), code_(snapshot_, stage.source) {
        for (const MemoryWrite& write : snapshot_.writes)
            writesTo_[write.base].push_back(&write);
    }

    Observations find() && {
        const bool isOptimised = looksOptimised(snapshot_);
        const bool keepsEveryValue = contains(snapshot_.provenance.arguments + ' ', "-Od ");
        for (const Instance& instance : stage_.variables.instances) {
            const Variable& variable = snapshot_.variables[instance.variable];
            const Declaration* const declaration =
                variable.isLocal() && !instance.records.empty() ? stage_.source.declarationOf(variable) : nullptr;
            if (declaration == nullptr || !stage_.source.isEmbedded(tree_.positionOf(*declaration).file) ||
                tree_.declarations[declaration->parent].hasGaps)
                continue;
            // Assigning through a pointer or a resource leaves the variable as it is.
            if (variable.type == kNone || !snapshot_.types[variable.type].exact ||
                holdsBitFields(stage_, variable.type))
                continue;
            const Record& first = snapshot_.records[instance.records.front()];
            if (!isOptimised && instance.records.size() == 1 && first.binding == Record::Binding::Memory &&
                first.value >= 0 && first.piece == Piece{} && first.codeType != kNone &&
                !holdsPointer(first.codeType) && snapshot_.instructions[first.value].role != Instruction::Role::Code)
                examineMemory(instance, *declaration, writesTo_[first.value]);
            else if (isOptimised && keepsEveryValue && std::ranges::none_of(instance.slots, &Slot::hasMemory))
                examineValues(instance, *declaration);
        }
        return std::move(found_);
    }

private:
    struct Assignment {
        const Use* use = nullptr;
        LineRange lines;
        std::vector<Index> code;
    };

    [[nodiscard]] bool holdsPointer(Index codeType, int depth = 0) const {
        constexpr int kDeepest = 8;
        if (codeType == kNone || depth > kDeepest)
            return depth > kDeepest;
        const Type& type = snapshot_.codeTypes[codeType];
        return type.kind == Type::Kind::Pointer || holdsPointer(type.element, depth + 1) ||
               std::ranges::any_of(type.members,
                                   [&](const Member& member) { return holdsPointer(member.type, depth + 1); });
    }

    /// Those that are whole statements, alone on their lines, and have code in the instance's frame.
    [[nodiscard]] std::vector<Assignment> assignmentsTo(const Instance& instance,
                                                        const Declaration& declaration) const {
        std::vector<Assignment> assignments;
        for (const Index index : tree_.usesOf(declaration)) {
            const Use& use = tree_.uses[index];
            const Statement& statement = tree_.statements[use.statement];
            const LineRange lines = tree_.linesOf(statement.tokens);
            const Position& at = tree_.text.tokens[use.token].at;
            if (use.kind == Use::Kind::Read || statement.kind != Statement::Kind::Expression ||
                use.token != statement.tokens.begin || tree_.isUncertain(at) || tree_.hasMacro(at) ||
                lines.holds(tree_.text.tokens[use.token - 1].at) || statement.tokens.end == count(tree_.text.tokens) ||
                lines.holds(tree_.text.tokens[statement.tokens.end].at))
                continue;
            std::vector<Index> code = code_.on(lines);
            std::erase_if(code, [&](Index each) {
                return stage_.frames.ofInstruction[each] != instance.frame ||
                       stage_.flow.rank(snapshot_.instructions[each].block) == kNone;
            });
            if (!code.empty())
                assignments.push_back({&use, lines, std::move(code)});
        }
        return assignments;
    }

    void report(const Instance& instance, const Assignment& assignment, const std::string& fault) {
        const Variable& variable = snapshot_.variables[instance.variable];
        Observation& observation =
            found_.emplace_back(observeInstruction(stage_, assignment.code.back(), Severity::Warning));
        observation.subject = {};
        observation.identity = hashOf(stage_.keys.variable(instance.variable));
        Finding& finding = observation.finding;
        finding.variable = variable.name;
        finding.message =
            concat("line ", assignment.lines.first, " assigns to ",
                   quote(concat(variable.name, assignment.use->member.empty() ? "" : ".", assignment.use->member)),
                   ", and ", fault);
        finding.consequence = "A debugger will go on showing the old value after that line.";
    }

    void examineMemory(const Instance& instance, const Declaration& declaration,
                       const std::vector<const MemoryWrite*>& writes) {
        const Variable& variable = snapshot_.variables[instance.variable];
        const std::vector<Assignment> assignments = assignmentsTo(instance, declaration);
        for (const Assignment& assignment : assignments) {
            std::vector<const MemoryWrite*> own = writes;
            std::erase_if(own, [&](const MemoryWrite* each) {
                return std::ranges::count(assignment.code, each->instruction) == 0;
            });
            // With enough writes elsewhere, it may be only their lines that are wrong.
            if (own.empty() &&
                writes.size() < assignments.size() + static_cast<std::size_t>(!declaration.initialiser.empty()))
                report(instance, assignment, "the storage that its description names is not written there");
            if (own.empty() || assignment.use->isIndexed)
                continue;
            const std::vector<Member>& members = snapshot_.types[variable.type].members;
            const auto member = std::ranges::find(members, assignment.use->member, &Member::name);
            const Index stored = snapshot_.records[instance.records.front()].codeType;
            if (member == members.end() || assignment.use->member.empty() || stored == kNone ||
                snapshot_.codeTypes[stored].members.size() != members.size())
                continue;
            const ScalarRange range = partOf(snapshot_.types, variable.type, member - members.begin()).range;
            if (std::ranges::none_of(
                    own, [&](const MemoryWrite* each) { return each->range.size == 0 || each->range.overlaps(range); }))
                report(instance, assignment,
                       concat("its code writes what is described as ",
                              quote(variable.name + pieceSuffix(snapshot_.types, variable.type, own.back()->range))));
        }
    }

    /// Without storage, a value that the line computes and that later code reads must get a record.
    void examineValues(const Instance& instance, const Declaration& declaration) {
        const Index lastRecord = snapshot_.records[instance.records.back()].instruction;
        for (const Assignment& assignment : assignmentsTo(instance, declaration)) {
            const auto isReadLater = [&](Index use) {
                const std::vector<Index> code =
                    tree_.uses[use].statement > assignment.use->statement && tree_.uses[use].kind == Use::Kind::Read
                        ? code_.of(tree_.uses[use])
                        : std::vector<Index>{};
                return std::ranges::any_of(code, [&](Index user) {
                    return std::ranges::find_first_of(snapshot_.operandsOf(user), assignment.code) !=
                           snapshot_.operandsOf(user).end();
                });
            };
            if (lastRecord < assignment.code.front() &&
                snapshot_.records[instance.records.back()].binding != Record::Binding::Nothing &&
                std::ranges::any_of(tree_.usesOf(declaration), isReadLater))
                report(instance, assignment, "no record gives it the new value");
        }
    }

    const StageAnalysis& stage_;
    const Snapshot& snapshot_;
    const SyntaxTree& tree_;
    const CodeByLine code_;
    std::unordered_map<Index, std::vector<const MemoryWrite*>> writesTo_;
    Observations found_;
};

} // namespace

Observations checkNeverUpdated(const CheckInput& input) {
    return AssignmentFinder(input.now).find();
}

} // namespace passlens
