#include "core/convert/ir_to_spirv.h"

#include "core/convert/record_emitter.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/repair.h"
#include "core/formats/spirv/source_text.h"
#include "core/formats/spirv/tools.h"
#include "core/repair/repair.h"

namespace passlens::convert {
namespace {

using spirv::DebugOp;
using spirv::Id;
using spirv::ModuleEditor;

class Emitter {
public:
    Emitter(const TracedCode& code, const spirv::Module& module, ModuleEditor& editor, bool voidAsNone, Edits& edits)
        : code_(code), module_(module), editor_(editor),
          descriptions_(editor, *code.units.front(), {code.isHlsl, voidAsNone}, edits),
          records_(editor, descriptions_, edits) {}

    void run() {
        records_.addGlobals(code_);
        spirv::Entries& entries = editor_[ModuleEditor::Code];
        for (auto at = entries.begin(); at != entries.end(); ++at) {
            if (at->origin == nullptr)
                continue;
            const Index position = module_.indexOf(*at->origin);
            if (at->code() == spv::Op::OpFunction) {
                function_ = at;
                outermost_.clear();
            }
            const auto [first, last] = code_.recordsBefore.equal_range(position);
            for (auto record = first; record != last; ++record)
                place(record->second, at);
            if (const auto location = code_.locations.find(position); location != code_.locations.end()) {
                at->marks = descriptions_.marksOf(*location->second);
                outermost_.insert(location->second->getInlinedAtScope()->getSubprogram());
            }
            if (at->code() == spv::Op::OpFunctionEnd)
                linkFunction();
        }
        spirv::settleRecords(editor_);
    }

private:
    /// Instruction selection may put a value just after the record that names it.
    void place(const TracedRecord& record, spirv::Entries::iterator before) {
        std::optional<spirv::Entry> entry = records_.emit(record);
        if (!entry)
            return;
        outermost_.insert(record.location->getInlinedAtScope()->getSubprogram());
        spirv::Entries& entries = editor_[ModuleEditor::Code];
        const spirv::Op* value = module_.definition(entry->operand(spirv::DebugRecord::Value));
        auto at = before;
        while (value != nullptr && value >= before->origin && at != entries.end() && at->origin != value &&
               at->code() != spv::Op::OpLabel)
            ++at;
        if (value != nullptr && at != entries.end() && at->origin == value)
            before = std::find_if(std::next(at), entries.end(),
                                  [](const spirv::Entry& each) { return each.origin != nullptr; });
        editor_.insert(ModuleEditor::Code, before, std::move(*entry));
    }

    /// Clang's entry points for HLSL have no description, and hold the user's function as if it were their own code.
    Id wrapperFor(std::string_view symbol) {
        std::erase_if(outermost_, [](const llvm::DISubprogram* each) { return ir::isGenerated(*each); });
        const bool wraps = outermost_.size() == 1 && std::string_view((*outermost_.begin())->getName()) == symbol;
        return wraps ? descriptions_.wrapperOf(**outermost_.begin(), symbol) : 0;
    }

    void linkFunction() {
        const auto entry = std::ranges::find_if(editor_[ModuleEditor::Modes], [this](const spirv::Entry& each) {
            return each.code() == spv::Op::OpEntryPoint && each.word(2) == function_->result;
        });
        const bool isEntry = entry != editor_[ModuleEditor::Modes].end();
        Id description = 0;
        if (const auto own = code_.functions.find(module_.indexOf(*function_->origin)); own != code_.functions.end())
            description = descriptions_.scope(own->second);
        else if (isEntry)
            description = wrapperFor(entry->string(3));
        if (description == 0)
            return;
        spirv::linkFunction(
            editor_,
            std::ranges::find(function_, editor_[ModuleEditor::Code].end(), spv::Op::OpLabel, &spirv::Entry::code),
            description, function_->result);
        if (isEntry)
            editor_.addDebug(DebugOp::EntryPoint,
                             {description, descriptions_.scope(code_.units.front()),
                              editor_.string(code_.units.front()->getProducer()), editor_.string("")});
    }

    const TracedCode& code_;
    const spirv::Module& module_;
    ModuleEditor& editor_;
    DescriptionEmitter descriptions_;
    RecordEmitter records_;
    spirv::Entries::iterator function_;
    std::set<const llvm::DISubprogram*> outermost_;
};

/// The checks have the last word: a record that the back end's choice of types or order has made false is taken back.
spirv::Words withoutFalseRecords(spirv::Words words, Edits& edits) {
    const spirv::Module module(words);
    Origins origins;
    const StageAnalysis stage(std::make_shared<const Snapshot>(spirv::read(module, std::nullopt, &origins)), nullptr);
    const RepairPlan repairs = planRetractions(stage);
    if (repairs.edits.empty())
        return words;
    ModuleEditor editor(module);
    spirv::applyRepairs(editor, module, stage.snapshot, origins, repairs);
    edits.insert(edits.end(), repairs.edits.begin(), repairs.edits.end());
    return std::move(editor).write();
}

} // namespace

spirv::Words emitDebugInfo(const TracedCode& code, const std::vector<SourceFile>& files, bool voidAsNone,
                           Edits& edits) {
    if (code.units.empty())
        return code.words;
    const spirv::Module module(code.words);
    ModuleEditor editor(module);
    Emitter(code, module, editor, voidAsNone, edits).run();
    if (spirv::minorVersion(editor.version()) > 0)
        editor.add(ModuleEditor::Processes,
                   spirv::makeEntry(spv::Op::OpModuleProcessed, 0, 0, {}, {}, spirv::kFromLlvmNote));
    spirv::embedSources(editor, files, edits);
    spirv::fitPositions(editor, edits);
    return withoutFalseRecords(std::move(editor).write(), edits);
}

} // namespace passlens::convert
