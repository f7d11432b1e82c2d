#include "core/formats/llvm/listing.h"

#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormattedStream.h>

namespace passlens::ir {
namespace {

/// The printer calls this around each instruction, which gives their places without printing anything twice.
class PlaceRecorder : public llvm::AssemblyAnnotationWriter {
public:
    explicit PlaceRecorder(std::unordered_map<const void*, TextSpan>& spans) : spans_(spans) {}

    void emitFunctionAnnot(const llvm::Function* function, llvm::formatted_raw_ostream& out) override {
        spans_[function].offset = out.tell();
    }
    void emitBasicBlockStartAnnot(const llvm::BasicBlock* block, llvm::formatted_raw_ostream& out) override {
        spans_[block].offset = out.tell();
    }
    void emitInstructionAnnot(const llvm::Instruction* instruction, llvm::formatted_raw_ostream& out) override {
        spans_[instruction].offset = out.tell() + kIndentation;
    }

    void printInfoComment(const llvm::Value& value, llvm::formatted_raw_ostream& out) override {
        if (llvm::isa<llvm::Instruction>(value))
            spans_[&value].size = out.tell() - spans_[&value].offset;
    }

private:
    static constexpr std::uint32_t kIndentation = 2;
    std::unordered_map<const void*, TextSpan>& spans_;
};

} // namespace

TextSpan Listing::lineAt(std::size_t offset) const {
    const std::size_t start = text.find_first_not_of(' ', text.rfind('\n', offset - 1) + 1);
    return {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(text.find('\n', start) - start)};
}

Listing::Listing(const llvm::Module& module) {
    spans.reserve(std::size_t{module.getInstructionCount()} * 2);
    {
        llvm::raw_string_ostream out(text);
        PlaceRecorder recorder(spans);
        module.print(out, &recorder);
    }
    for (const llvm::Function& function : module) {
        if (function.isDeclaration())
            continue;
        const TextSpan heading = spans[&function] = lineAt(text.find("\ndefine ", spans[&function].offset - 1) + 1);
        for (const llvm::BasicBlock& block : function) {
            TextSpan label = lineAt(spans[&block].offset - 1);
            // An entry block without a name has no line of its own.
            label = label.offset == heading.offset
                        ? TextSpan{heading.offset + heading.size, 0}
                        : TextSpan{label.offset,
                                   static_cast<std::uint32_t>(text.find(':', label.offset) + 1 - label.offset)};
            spans[&block] = label;
            for (const llvm::Instruction& instruction : block) {
                std::size_t below = spans[&instruction].offset;
                for (const llvm::DbgRecord& record : llvm::reverse(instruction.getDbgRecordRange()))
                    below = (spans[&record] = lineAt(text.rfind('\n', below))).offset;
            }
        }
    }
}

} // namespace passlens::ir
