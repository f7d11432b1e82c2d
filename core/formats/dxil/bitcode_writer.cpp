// The problem. DXIL is LLVM 3.7's bitcode, and LLVM 22 writes only its own: it has no typed pointers, and has
// instructions, attributes and metadata fields that 3.7's reader aborts on.
//
// The approach. LLVM's bitstream writer is kept, and every record is made here.
//  1. Newer instructions are rewritten as old ones (legacy_code), and each pointer is given a pointee (pointer_types).
//  2. Types, constants and metadata are numbered as they are first asked for (value_table, metadata_table). Their
//  tables
//     precede the functions in the file, so each body is made into records twice: once only to fill the tables.
//  3. The module's blocks are written, and then the bodies (function_records).
//
// Terms. A record here is the bitstream's, a code and a list of numbers, and not a variable's. An abbreviation is the
// bitstream's compact layout for one kind of record.
#include "core/formats/dxil/bitcode_writer.h"

#include "core/formats/dxil/function_records.h"
#include "core/formats/dxil/legacy_code.h"
#include "core/formats/llvm/legacy_form.h"

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <set>

namespace passlens::dxil {
namespace {

namespace bitc = llvm::bitc;
using llvm::BitCodeAbbrevOp;
using Records = std::vector<BitRecord>;

constexpr unsigned kAbbreviationBits = 4;

std::uint64_t linkageCode(const llvm::GlobalValue& global) {
    // In the order of today's enumeration: external, available externally, two link-once, two weak, appending,
    // internal, private, external weak, common.
    constexpr std::array kCodes{0, 12, 18, 19, 16, 17, 2, 3, 9, 7, 8};
    return kCodes.at(global.getLinkage());
}

/// Without the parts that 3.7 would abort on.
std::string oldLayout(std::string_view layout) {
    std::vector<std::string> parts;
    for (const llvm::StringRef part : llvm::split(layout, '-'))
        if (!part.empty() && contains("eEpivfanSm", part.take_front()) && !part.starts_with("ni") &&
            part.count(':') < (part.front() == 'n' ? 9U : 4U))
            parts.push_back(part.str());
    return join(parts, "-");
}

class Writer {
public:
    Writer(llvm::Module& module, const LegacyLinks& links)
        : module_(module), pointers_(module), values_(module, pointers_), metadata_(values_, links), stream_(bytes_) {}

    std::string write(const std::string& layout) {
        const Records globals = describeGlobals();
        const Records named = describeNamedMetadata();
        for (const llvm::Function& function : module_)
            if (!function.isDeclaration())
                recordsOf(function, pointers_, values_, metadata_);

        for (const char byte : std::string_view("BC\xC0\xDE"))
            stream_.Emit(static_cast<unsigned char>(byte), 8);
        stream_.EnterSubblock(bitc::MODULE_BLOCK_ID, 3);
        emit({{bitc::MODULE_CODE_VERSION, {1}}});
        block(bitc::PARAMATTR_GROUP_BLOCK_ID, values_.attributeGroups);
        block(bitc::PARAMATTR_BLOCK_ID, values_.attributeLists);
        Records types{{bitc::TYPE_CODE_NUMENTRY, {values_.typeCount}}};
        llvm::append_range(types, values_.types);
        block(bitc::TYPE_BLOCK_ID_NEW, types);
        emit({{bitc::MODULE_CODE_TRIPLE, fieldsOf(ir::kDxcTriple)}, {bitc::MODULE_CODE_DATALAYOUT, fieldsOf(layout)}});
        emit(globals);
        writeConstants();
        Records metadata = metadata_.records();
        llvm::append_range(metadata, named);
        block(bitc::METADATA_BLOCK_ID, metadata);
        writeKinds();
        writeSymbols();
        for (const llvm::Function& function : module_)
            if (!function.isDeclaration())
                writeBody(recordsOf(function, pointers_, values_, metadata_));
        stream_.ExitBlock();
        return {bytes_.begin(), bytes_.end()};
    }

private:
    Records describeGlobals() {
        if (!module_.alias_empty() || !module_.ifunc_empty())
            refuseAsTooNew("an alias");
        Records records;
        std::map<llvm::StringRef, std::uint64_t> sections{{"", 0}};
        const auto sectionOf = [&](const llvm::GlobalObject& global) {
            const auto [known, isNew] = sections.try_emplace(global.getSection(), sections.size());
            if (isNew)
                records.push_back({bitc::MODULE_CODE_SECTIONNAME, fieldsOf(global.getSection())});
            return known->second;
        };
        const auto flag = [](bool set) { return set ? 1U : 0U; };
        for (const llvm::GlobalVariable& global : module_.globals()) {
            constexpr unsigned kExplicitType = 2;
            values_.typeOf(global);
            const std::uint64_t section = sectionOf(global);
            records.push_back(
                {bitc::MODULE_CODE_GLOBALVAR,
                 {values_.type(global.getValueType()),
                  global.getAddressSpace() << 2U | kExplicitType | flag(global.isConstant()),
                  global.hasInitializer()
                      ? values_.constant(*global.getInitializer(), llvm::Type::getInt8Ty(module_.getContext())).id + 1
                      : 0,
                  linkageCode(global), llvm::encode(global.getAlign()), section, global.getVisibility(), 0,
                  flag(global.hasGlobalUnnamedAddr()), flag(global.isExternallyInitialized()), 0, 0}});
        }
        for (const llvm::Function& function : module_) {
            values_.typeOf(function);
            const std::uint64_t section = sectionOf(function);
            records.push_back(
                {bitc::MODULE_CODE_FUNCTION,
                 {values_.signatureOf(function), function.getCallingConv(), flag(function.isDeclaration()),
                  linkageCode(function), values_.attributes(function.getAttributes()),
                  llvm::encode(function.getAlign()), section, function.getVisibility(), 0,
                  flag(function.hasGlobalUnnamedAddr()), 0, 0, 0, 0, 0}});
        }
        return records;
    }

    Records describeNamedMetadata() {
        Records records;
        for (const llvm::NamedMDNode& list : module_.named_metadata()) {
            records.push_back({bitc::METADATA_NAME, fieldsOf(list.getName())});
            records.push_back({bitc::METADATA_NAMED_NODE, {}});
            for (const llvm::MDNode* node : list.operands())
                if (const std::uint64_t reference = metadata_.reference(node))
                    records.back().fields.push_back(reference - 1);
        }
        return records;
    }

    void emit(const Records& records) {
        for (const BitRecord& record : records)
            stream_.EmitRecord(record.code, record.fields);
    }

    unsigned abbreviate(std::initializer_list<BitCodeAbbrevOp> operands) {
        return stream_.EmitAbbrev(std::make_shared<llvm::BitCodeAbbrev>(operands));
    }

    void block(unsigned id, const Records& records) {
        if (records.empty())
            return;
        stream_.EnterSubblock(id, kAbbreviationBits);
        unsigned text = 0;
        for (const BitRecord& record : records) {
            const bool isText = id == bitc::METADATA_BLOCK_ID && record.code == bitc::METADATA_STRING_OLD;
            if (isText && text == 0)
                text = abbreviate({BitCodeAbbrevOp(record.code), BitCodeAbbrevOp(BitCodeAbbrevOp::Array),
                                   BitCodeAbbrevOp(BitCodeAbbrevOp::Fixed, 8)});
            stream_.EmitRecord(record.code, record.fields, isText ? text : 0);
        }
        stream_.ExitBlock();
    }

    void writeConstants() {
        Records records;
        std::optional<std::uint64_t> active;
        for (const auto& [type, record] : values_.constants) {
            if (std::exchange(active, type) != type)
                records.push_back({bitc::CST_CODE_SETTYPE, {type}});
            records.push_back(record);
        }
        block(bitc::CONSTANTS_BLOCK_ID, records);
    }

    void writeKinds() {
        llvm::SmallVector<llvm::StringRef> names;
        module_.getMDKindNames(names);
        std::set<std::uint64_t> used;
        llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attached;
        for (const llvm::Function& function : module_) {
            for (const llvm::Instruction& instruction : llvm::instructions(function)) {
                instruction.getAllMetadataOtherThanDebugLoc(attached);
                for (const auto& [kind, node] : attached)
                    used.insert(kind);
            }
        }
        Records records;
        for (const std::uint64_t kind : used) {
            records.push_back({bitc::METADATA_KIND, {kind}});
            llvm::append_range(records.back().fields, fieldsOf(names[kind]));
        }
        block(bitc::METADATA_BLOCK_ID, records);
    }

    /// Names take six bits a character where they can, as in DXC's output. The reader of layouts looks for that.
    void writeSymbols() {
        stream_.EnterSubblock(bitc::VALUE_SYMTAB_BLOCK_ID, kAbbreviationBits);
        const unsigned narrow =
            abbreviate({BitCodeAbbrevOp(bitc::VST_CODE_ENTRY), BitCodeAbbrevOp(BitCodeAbbrevOp::VBR, 8),
                        BitCodeAbbrevOp(BitCodeAbbrevOp::Array), BitCodeAbbrevOp(BitCodeAbbrevOp::Char6)});
        for (const llvm::GlobalObject& global : module_.global_objects()) {
            Fields fields = fieldsOf(global.getName());
            fields.insert(fields.begin(), values_.constant(global).id);
            if (global.hasName())
                stream_.EmitRecord(bitc::VST_CODE_ENTRY, fields,
                                   llvm::all_of(global.getName(), BitCodeAbbrevOp::isChar6) ? narrow : 0);
        }
        stream_.ExitBlock();
    }

    void writeBody(const FunctionRecords& body) {
        stream_.EnterSubblock(bitc::FUNCTION_BLOCK_ID, kAbbreviationBits);
        emit({body.instructions.front()});
        block(bitc::METADATA_BLOCK_ID, body.localMetadata);
        emit({body.instructions.begin() + 1, body.instructions.end()});
        block(bitc::VALUE_SYMTAB_BLOCK_ID, body.names);
        block(bitc::METADATA_ATTACHMENT_ID, body.attachments);
        stream_.ExitBlock();
    }

    llvm::Module& module_;
    PointerTypes pointers_;
    ValueTable values_;
    MetadataTable metadata_;
    llvm::SmallVector<char, 0> bytes_;
    llvm::BitstreamWriter stream_;
};

} // namespace

std::string writeBitcode(llvm::Module& module, std::string_view layout, const LegacyLinks& links) {
    rewriteNewerCode(module);
    return Writer(module, links).write(oldLayout(layout));
}

} // namespace passlens::dxil
