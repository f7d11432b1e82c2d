#include "core/formats/spirv/restoration.h"

#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/values.h"

#include <algorithm>

namespace passlens::spirv {
namespace {

/// Copies descriptions from another stage of the same module, with whatever they name that this one has lost.
class DescriptionImporter {
public:
    DescriptionImporter(ModuleEditor& editor, const Module& module, const Module& earlier)
        : editor_(editor), earlier_(earlier), earlierValues_(earlier) {
        const Values values(module);
        for (const Op& op : module.globals())
            if (op.result != 0)
                present_.emplace(values.hashOfId(op.result), op.result);
    }

    void map(Id earlier, Id own) { copies_[earlier] = own; }

    Id operator()(Id id) {
        if (const auto known = copies_.find(id); known != copies_.end())
            return known->second;
        const Op* const op = earlier_.definition(id);
        if (const auto same = present_.find(earlierValues_.hashOfId(id)); op != nullptr && same != present_.end())
            return same->second;
        if (op != nullptr && op->code == spv::Op::OpString)
            return editor_.string(op->string(2));
        if (const std::optional<std::int64_t> number = earlier_.integer(id))
            return editor_.number(*number);
        if (op != nullptr && (op->code == spv::Op::OpConstantTrue || op->code == spv::Op::OpConstantFalse))
            return editor_.declare(op->code, editor_.declare(spv::Op::OpTypeBool, 0, {}), {});
        if (op == nullptr || !op->isDebug() || depth_ > kDeepestNesting)
            return editor_.sharedDebug(DebugOp::InfoNone, {});
        const Id copy = copies_[id] = editor_.newId();
        Words operands;
        ++depth_;
        for (const Id operand : op->words.subspan(kFirstExtendedOperand))
            operands.push_back((*this)(operand));
        --depth_;
        return editor_.addDebug(op->debug, operands, copy);
    }

private:
    ModuleEditor& editor_;
    const Module& earlier_;
    const Values earlierValues_;
    std::unordered_map<Hash, Id> present_;
    std::unordered_map<Id, Id> copies_;
    int depth_ = 0;
};

class Restorer {
public:
    Restorer(ModuleEditor& editor, const Module& module, const Snapshot& snapshot, PlanIds ids)
        : editor_(editor), module_(module), snapshot_(snapshot), ids_(std::move(ids)), sources_(snapshot.files.size()) {
        for (const Op& op : module.globals())
            if (const Index file = fileOf(op); file != kNone && sources_[file] == 0)
                sources_[file] = op.result;
    }

    void importVariables(const RepairPlan& repairs, const Module& earlier) {
        Origins origins;
        read(earlier, std::nullopt, &origins);
        const auto idOf = [](const void* origin) { return static_cast<const Op*>(origin)->result; };
        DescriptionImporter imported(editor_, module_, earlier);
        for (std::size_t scope = 0; scope < repairs.scopeOfEarlier.size(); ++scope)
            if (repairs.scopeOfEarlier[scope] != kNone)
                imported.map(idOf(origins.scopes[scope]), ids_.scopes[repairs.scopeOfEarlier[scope]]);
        for (const Op& op : earlier.globals())
            if (op.debug == DebugOp::Source)
                if (const Index file = fileNamed(earlier.string(op.operand(DebugSource::File)));
                    file != kNone && sources_[file] != 0)
                    imported.map(op.result, sources_[file]);
        for (const ImportedVariable& variable : repairs.newVariables)
            ids_.variables.push_back(imported(idOf(origins.variables[variable.original])));
    }

    void addBlock(Index parent) {
        const Position& at = snapshot_.scopes[parent].declared;
        ids_.scopes.push_back(editor_.addDebug(
            DebugOp::LexicalBlock, {at.file == kNone ? editor_.sharedDebug(DebugOp::InfoNone, {}) : sources_[at.file],
                                    editor_.number(at.line), editor_.number(at.column), ids_.scopes[parent]}));
    }

    void relocate(const LocationRepair& repair) {
        ids_.instructions[repair.instruction]->marks = marksOf(repair.location);
    }

    void correct(const DeclarationRepair& repair) {
        using Kind = DeclarationRepair::Kind;
        static_assert(+DebugTypeComposite::Source == +DebugTypeMember::Source &&
                      +DebugTypeMember::Source == +DebugLocalVariable::Source);
        for (const Op& op : module_.globals()) {
            const bool isOfKind =
                repair.kind == Kind::Variable
                    ? op.debug == DebugOp::LocalVariable || op.debug == DebugOp::GlobalVariable
                    : op.debug == (repair.kind == Kind::Type ? DebugOp::TypeComposite : DebugOp::TypeMember);
            const Op* const source = isOfKind ? module_.definition(op.operand(DebugTypeMember::Source)) : nullptr;
            if (source == nullptr || fileOf(*source) != repair.stated.file || sources_[repair.declared.file] == 0 ||
                module_.number(op, DebugTypeMember::Line) != repair.stated.line ||
                module_.string(op.operand(DebugTypeMember::Name)) != repair.name)
                continue;
            const auto number = [&](std::uint32_t value) {
                return op.set == DebugSet::OpenCl ? value : editor_.number(value);
            };
            Entry& entry = *editor_.definition(op.result);
            entry.setOperand(DebugTypeMember::Source, sources_[repair.declared.file]);
            entry.setOperand(DebugTypeMember::Line, number(repair.declared.line));
            entry.setOperand(DebugTypeMember::Column, number(0));
        }
    }

    void add(const NewRecord& record) {
        const RecordContent& content = record.content;
        Words operands;
        if (content.kind == RecordContent::Kind::Copy) {
            operands = ids_.instructions[content.instruction]->operands();
        } else {
            operands = {ids_.variables[record.variable], valueOf(content), expressionOf(content.derivation)};
            for (const std::int64_t index : content.piece.path)
                operands.push_back(editor_.number(index));
        }
        Entry entry = editor_.makeDebug(
            content.kind == RecordContent::Kind::Copy ? ids_.instructions[content.instruction]->debug : DebugOp::Value,
            operands);
        const Entries::iterator stop = ids_.instructions[record.before];
        entry.marks = marksOf(record.location);
        if (record.location.at == snapshot_.instructions[record.before].location.at)
            entry.marks = {stop->marks.plain, stop->marks.debug, entry.marks.scope, entry.marks.site};
        editor_.insert(ModuleEditor::Code, stop, std::move(entry));
    }

private:
    [[nodiscard]] Index fileNamed(std::string_view path) const {
        const auto found = std::ranges::find(snapshot_.files, normalPath(path),
                                             [](const SourceFile& file) { return normalPath(file.path); });
        return found == snapshot_.files.end() ? kNone : static_cast<Index>(found - snapshot_.files.begin());
    }

    [[nodiscard]] Index fileOf(const Op& source) const {
        return source.debug == DebugOp::Source ? fileNamed(module_.string(source.operand(DebugSource::File))) : kNone;
    }

    Marks marksOf(const Location& location) {
        const Position& at = location.at;
        Marks marks{{}, {}, ids_.scopes[location.scope], location.site == kNone ? 0 : ids_.sites[location.site]};
        LineMark& line = snapshot_.isNonSemantic ? marks.debug : marks.plain;
        line = {0, at.line, std::max(at.line, location.endLine), at.column,
                location.endLine > at.line ? location.endColumn : std::max(at.column, location.endColumn)};
        if (at.file != kNone)
            line.file = snapshot_.isNonSemantic ? sources_[at.file] : editor_.string(snapshot_.files[at.file].path);
        return marks;
    }

    Id valueOf(const RecordContent& content) {
        using enum spv::Op;
        if (content.kind != RecordContent::Kind::Constant)
            return content.kind == RecordContent::Kind::Value ? ids_.instructions[content.instruction]->result
                                                              : editor_.nothing();
        const Numeric numeric = content.type;
        Id type = 0;
        if (numeric == kBool)
            type = editor_.declare(OpTypeBool, 0, {});
        else if (numeric.kind == Numeric::Kind::Float)
            type = editor_.declare(OpTypeFloat, 0, {}, {numeric.bits});
        else
            type = editor_.declare(OpTypeInt, 0, {}, {numeric.bits, numeric.kind == Numeric::Kind::Signed ? 1U : 0U});
        Words components;
        for (const std::uint64_t bits : content.constant) {
            Words words{static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32U)};
            words.resize(numeric.bits / 32);
            const spv::Op truth = bits == 0 ? OpConstantFalse : OpConstantTrue;
            components.push_back(editor_.declare(numeric == kBool ? truth : OpConstant, type, {}, words));
        }
        if (components.size() == 1)
            return components.front();
        return editor_.declare(
            OpConstantComposite,
            editor_.declare(OpTypeVector, 0, {type}, {static_cast<std::uint32_t>(components.size())}), components);
    }

    Id expressionOf(const std::optional<Derivation>& derivation) {
        Words operations;
        const auto add = [&](Operation operation, std::initializer_list<std::int64_t> numbers = {}) {
            Words operands{editor_.number(operation)};
            for (const std::int64_t number : numbers)
                operands.push_back(editor_.number(number));
            operations.push_back(editor_.sharedDebug(DebugOp::Operation, operands));
        };
        if (derivation && derivation->sizeBits != 0) {
            add(Operation::BitPiece, {derivation->offsetBits, derivation->sizeBits});
        } else if (derivation) {
            add(Operation::Constu, {derivation->negates ? derivation->addend : std::abs(derivation->addend)});
            if (derivation->negates)
                add(Operation::Swap);
            add(derivation->negates || derivation->addend < 0 ? Operation::Minus : Operation::Plus);
            add(Operation::StackValue);
        }
        return editor_.sharedDebug(DebugOp::Expression, operations);
    }

    ModuleEditor& editor_;
    const Module& module_;
    const Snapshot& snapshot_;
    PlanIds ids_;
    std::vector<Id> sources_; // The DebugSource of each file, or 0.
};

} // namespace

void applyRestoration(ModuleEditor& editor, const Module& module, const Snapshot& snapshot, PlanIds ids,
                      const RepairPlan& repairs, const Module* earlier) {
    Restorer restorer(editor, module, snapshot, std::move(ids));
    if (!repairs.newVariables.empty())
        restorer.importVariables(repairs, *earlier);
    for (const Index parent : repairs.newBlocks)
        restorer.addBlock(parent);
    for (const LocationRepair& repair : repairs.locations)
        restorer.relocate(repair);
    for (const DeclarationRepair& repair : repairs.declarations)
        restorer.correct(repair);
    for (const NewRecord& record : repairs.newRecords)
        restorer.add(record);
}

} // namespace passlens::spirv
