#include "tests/core/checks/mutations.h"

#include "core/formats/spirv/assembly_text.h"
#include "core/frontends/compiler_arguments.h"

#include <numeric>
#include <ranges>

namespace passlens::test {
namespace {

using Role = Instruction::Role;

/// In "%1 = OpExtInst %void %set DebugValue ...", the word of the first operand.
constexpr std::size_t kOperand = 6;

} // namespace

Mutator::Mutator(const std::string& assembly, std::uint32_t seed)
    : snapshot_(snapshotOf(assembly, false)), analysis_(snapshot_, nullptr), random_(seed) {
    set_ = word(snapshot_->instructions[snapshot_->records.front().instruction].text, 4);
}

std::string Mutator::result() const {
    std::string text = snapshot_->module.listing;
    for (const auto& [offset, edit] : std::views::reverse(edits_))
        text.replace(offset, edit.first, edit.second);
    return text.insert(text.find('\n', text.find("= OpTypeInt 32 0")) + 1, declarations_);
}

Index Mutator::pick(const std::function<bool(Index)>& suits) {
    std::vector<Index> candidates;
    for (Index index = 0; index < count(snapshot_->instructions); ++index) {
        const Index frame = analysis_.frames.ofInstruction[index];
        const Location& location = snapshot_->instructions[index].location;
        if (frame != kNone && location.at.line != 0 && !snapshot_->isGenerated(location.scope) &&
            analysis_.calls.paths()[analysis_.calls.pathsOf(frame).front()].reachable && suits(index))
            candidates.push_back(index);
    }
    return candidates.at(random_() % std::max<std::size_t>(candidates.size(), 1));
}

Index Mutator::pickCode() {
    return pick([this](Index index) {
        return snapshot_->instructions[index].role == Role::Code &&
               snapshot_->text(snapshot_->instructions[index].text).starts_with('%');
    });
}

Index Mutator::pickRecord() {
    return pick([this](Index index) {
        const Instruction& record = snapshot_->instructions[index];
        return record.role == Role::Record && snapshot_->records[record.detail].valueScalars > 0 &&
               snapshot_->variables[snapshot_->records[record.detail].variable].isLocal();
    });
}

std::string Mutator::word(TextSpan line, std::size_t position) const {
    return splitCommandLine(snapshot_->text(line)).at(position);
}

TextSpan Mutator::definitionOf(const std::string& id) const {
    const auto start = static_cast<std::uint32_t>(snapshot_->module.listing.find(concat('\n', id, " = ")) + 1);
    return {start, static_cast<std::uint32_t>(snapshot_->module.listing.find('\n', start) - start)};
}

TextSpan Mutator::markerBefore(Index instruction, std::string_view name) const {
    const std::string& listing = snapshot_->module.listing;
    const auto start = static_cast<std::uint32_t>(
        listing.rfind('\n',
                      listing.rfind(concat(" Debug", name, ' '), snapshot_->instructions[instruction].text.offset)) +
        1);
    return {start, static_cast<std::uint32_t>(listing.find('\n', start) - start)};
}

std::string Mutator::functionOtherThan(Index scope) const {
    for (const TextSpan line : spirv::instructionLines(snapshot_->module.listing)) {
        if (!contains(snapshot_->text(line), " DebugFunction "))
            continue;
        const std::string name = word(definitionOf(word(line, kOperand)), 3);
        if (!contains(name, "main") && !name.starts_with("__") && name != snapshot_->functionNameOf(scope))
            return word(line, 0);
    }
    throw std::runtime_error("the module has no other function");
}

std::string Mutator::debugInstruction(const std::string& operands) {
    return concat('%', ++nextId_, " = OpExtInst %void ", set_, " Debug", operands, '\n');
}

std::string Mutator::constant(std::uint32_t value) {
    declarations_ += concat('%', ++nextId_, " = OpConstant %uint ", value, '\n');
    return concat('%', nextId_);
}

void Mutator::setWord(TextSpan line, std::size_t position, const std::string& value) {
    std::vector<std::string> words = splitCommandLine(snapshot_->text(line));
    words.resize(std::max(words.size(), position + 1));
    words[position] = value;
    edits_.emplace(line.offset, std::pair(line.size, join(words, " ")));
}

void Mutator::surround(Index first, Index last, std::string_view kind, const std::string& marker) {
    const std::string_view active = snapshot_->text(markerBefore(last, kind));
    const TextSpan end = snapshot_->instructions[last].text;
    edits_.emplace(snapshot_->instructions[first].text.offset, std::pair(0, debugInstruction(marker)));
    edits_.emplace(end.offset + end.size + 1,
                   std::pair(0, debugInstruction(std::string(active.substr(active.find(kind))))));
}

void Mutator::setLine(Index instruction, std::uint32_t line) {
    const std::string number = constant(line);
    const std::string zero = constant(0);
    surround(instruction, instruction, "Line",
             concat("Line ", word(markerBefore(instruction, "Line"), kOperand), ' ', number, ' ', number, ' ', zero,
                    ' ', zero));
}

void Mutator::makeInvalid() {
    setWord(snapshot_->instructions[pickCode()].text, 3, "%void");
}

void Mutator::useUndefinedValue() {
    setWord(snapshot_->instructions[pickRecord()].text, kOperand + 1, "%99999");
}

void Mutator::putRecordAfterMerge() {
    const TextSpan record = snapshot_->instructions[pickRecord()].text;
    std::vector<TextSpan> merges;
    for (const Instruction& instruction : snapshot_->instructions)
        if (instruction.role == Role::Merge)
            merges.push_back(instruction.text);
    const TextSpan merge = merges.at(random_() % merges.size());
    edits_.emplace(merge.offset + merge.size + 1,
                   std::pair(0, debugInstruction(concat("Value ", word(record, kOperand), ' ', constant(1), ' ',
                                                        word(record, kOperand + 2)))));
}

void Mutator::giveRecordAnotherFunctionsScope() {
    const Index record = pickRecord();
    surround(record, record, "Scope", "Scope " + functionOtherThan(snapshot_->instructions[record].location.scope));
}

void Mutator::giveCodeAnotherFunctionsScope() {
    const Index code = pickCode();
    surround(code, code, "Scope", "Scope " + functionOtherThan(snapshot_->instructions[code].location.scope));
}

void Mutator::indexPastType() {
    setWord(snapshot_->instructions[pickRecord()].text, kOperand + 3, constant(77));
}

void Mutator::giveCodeLinePastEnd() {
    setLine(pickCode(), 5000);
}

void Mutator::bindWideConstant() {
    const TextSpan record = snapshot_->instructions[pickRecord()].text;
    declarations_ += "%wide = OpTypeFloat 64\n%wide_1 = OpConstant %wide 1\n";
    edits_.emplace(0, std::pair(0, "OpCapability Float64\n"));
    edits_.emplace(record.offset, std::pair(0, debugInstruction(concat("Value ", word(record, kOperand), " %wide_1 ",
                                                                       word(record, kOperand + 2)))));
}

void Mutator::giveCodeAnotherFunctionsLine() {
    const Index code = pickCode();
    const Position& at = snapshot_->instructions[code].location.at;
    const SyntaxTree& tree = analysis_.source.tree();
    std::vector<const Declaration*> functions;
    for (const Declaration& each : tree.declarations)
        if (each.isDefinedFunction() && tree.positionOf(each).file == analysis_.source.inTree(at).file)
            functions.push_back(&each);
    setLine(code, tree.linesOf((tree.functionAt(analysis_.source.inTree(at)) == functions.front() ? functions.back()
                                                                                                  : functions.front())
                                   ->tokens)
                          .last -
                      1);
}

void Mutator::stripLinesOfARun() {
    const auto isPlainCode = [this](Index index) {
        return snapshot_->instructions[index].role == Role::Code &&
               index + 1 < snapshot_->blocks[snapshot_->instructions[index].block].end;
    };
    const Index first = pick([&](Index index) {
        return isPlainCode(index) && isPlainCode(index + 1) &&
               analysis_.frames.ofInstruction[index + 1] == analysis_.frames.ofInstruction[index] &&
               snapshot_->instructions[index + 1].location.lineStated;
    });
    surround(first, first + 1, "Line", "NoLine");
    edits_.emplace(snapshot_->instructions[first + 1].text.offset, std::pair(0, debugInstruction("NoLine")));
}

void Mutator::declareTwin() {
    const TextSpan record = snapshot_->instructions[pickRecord()].text;
    const TextSpan declaration = definitionOf(word(record, kOperand));
    std::vector<std::string> words = splitCommandLine(snapshot_->text(declaration));
    words[0] = "%twin";
    words[kOperand + 3] = constant(1);
    words[kOperand + 4] = constant(0);
    edits_.emplace(declaration.offset, std::pair(0, join(words, " ") + '\n'));
    edits_.emplace(record.offset, std::pair(0, debugInstruction(concat("Value %twin ", constant(1), ' ',
                                                                       word(record, kOperand + 2)))));
}

void Mutator::moveDeclaration() {
    const Index record = pickRecord();
    const LexedFile& source = *analysis_.source.lexed(
        snapshot_->variables[snapshot_->records[snapshot_->instructions[record].detail].variable].declared.file);
    std::uint32_t blank = 1;
    while (!source.line(blank).empty())
        ++blank;
    setWord(definitionOf(word(snapshot_->instructions[record].text, kOperand)), kOperand + 3, constant(blank));
}

void Mutator::embedSecondText() {
    const TextSpan source = definitionOf(word(markerBefore(pickCode(), "Line"), kOperand));
    edits_.emplace(
        source.offset + source.size + 1,
        std::pair(0, debugInstruction(concat("Source ", word(source, kOperand), ' ', word(source, kOperand)))));
}

void Mutator::omitType() {
    const TextSpan declaration = definitionOf(word(snapshot_->instructions[pickRecord()].text, kOperand));
    edits_.emplace(declaration.offset, std::pair(0, debugInstruction("InfoNone")));
    setWord(declaration, kOperand + 1, concat('%', nextId_));
}

void Mutator::moveCallSite() {
    const Index code = pick([this](Index index) {
        const Index site = snapshot_->instructions[index].location.site;
        return snapshot_->instructions[index].isExecutable() && site != kNone &&
               !snapshot_->isGenerated(snapshot_->sites[site].scope);
    });
    setWord(definitionOf(word(markerBefore(code, "Scope"), kOperand + 1)), kOperand, constant(2));
}

void Mutator::moveCodeWithinFunction() {
    const Index code = pickCode();
    const Position& at = snapshot_->instructions[code].location.at;
    setLine(code, linesOfFunctionAt(analysis_, at).first -
                      static_cast<std::uint32_t>(linesOfFunctionAt(analysis_, at).first == at.line));
}

void Mutator::removeRecords() {
    // A parameter has a location from the start of its function, so there is always something to lose.
    const Index chosen = pick([this](Index index) {
        const Instruction& record = snapshot_->instructions[index];
        return record.role == Role::Record && snapshot_->records[record.detail].binding != Record::Binding::Nothing &&
               snapshot_->variables[snapshot_->records[record.detail].variable].kind == Variable::Kind::Parameter;
    });
    for (const Index record :
         analysis_.variables.instances[analysis_.variables.ofRecord[snapshot_->instructions[chosen].detail]].records) {
        const TextSpan text = snapshot_->instructions[snapshot_->records[record].instruction].text;
        edits_.emplace(text.offset, std::pair(text.size + 1, ""));
    }
}

void Mutator::removeSourceText() {
    setWord(definitionOf(word(markerBefore(pickCode(), "Line"), kOperand)), kOperand + 1, "");
}

std::string shuffled(const std::string& assembly, std::mt19937& random) {
    std::vector<int> numbers(20'000);
    std::iota(numbers.begin(), numbers.end(), 1);
    std::ranges::shuffle(numbers, random);
    std::map<std::string, int> numberOfId;
    std::vector<std::string> parts(1); // The declarations, then each function.
    for (const TextSpan span : spirv::instructionLines(assembly)) {
        std::string line = assembly.substr(span.offset, span.size);
        if (contains(line.substr(0, line.find('"')), " = OpFunction "))
            parts.emplace_back();
        for (std::size_t at = line.find('%');
             at < (line.starts_with("OpEntryPoint") ? line.size() : line.find('"')) && at != std::string::npos;
             at = line.find('%', at + 1)) {
            const std::string id = line.substr(at, line.find(' ', at) - at);
            line.replace(at, id.size(),
                         concat('%', numberOfId.try_emplace(id, numbers.at(numberOfId.size())).first->second));
        }
        parts.back() += line + '\n';
    }
    std::shuffle(parts.begin() + 1, parts.end(), random);
    return join(parts, "");
}

} // namespace passlens::test
