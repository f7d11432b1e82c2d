#include "core/formats/dxil/container_writer.h"

#include "core/formats/dxil/bitcode_writer.h"
#include "core/formats/llvm/legacy_form.h"
#include "core/formats/llvm/records.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MD5.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace passlens::dxil {
namespace {

using Parts = std::vector<std::pair<std::string, std::string>>;

/// Little-endian, 32 bits each.
std::string numbers(const std::vector<std::size_t>& values) {
    std::string bytes;
    for (const std::size_t value : values)
        for (unsigned shift = 0; shift < 32; shift += 8)
            bytes += static_cast<char>(value >> shift);
    return bytes;
}

std::string padded(std::string bytes, std::size_t unit) {
    bytes.resize(llvm::alignTo(bytes.size(), unit));
    return bytes;
}

/// The kind of shader and its model, as a program's header has them.
std::size_t programVersionOf(const llvm::Module& module) {
    constexpr auto kKinds = std::to_array<std::string_view>(
        {"ps", "vs", "gs", "hs", "ds", "cs", "lib", "", "", "", "", "", "", "ms", "as"});
    constexpr std::size_t kLibrary = 6;
    const llvm::NamedMDNode* stated = module.getNamedMetadata("dx.shaderModel");
    if (const llvm::MDNode* model =
            stated == nullptr || stated->getNumOperands() == 0 ? nullptr : stated->getOperand(0);
        model != nullptr && model->getNumOperands() == 3) {
        const auto* kind = std::ranges::find_if(
            kKinds, [model](std::string_view each) { return model->getOperand(0).equalsStr(each); });
        const auto* minor = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(model->getOperand(2));
        if (kind != kKinds.end() && minor != nullptr)
            return static_cast<std::size_t>(kind - kKinds.begin()) << 16U | 6U << 4U | (minor->getZExtValue() & 0xfU);
    }
    const llvm::Triple& triple = module.getTargetTriple();
    const std::size_t kind =
        triple.isShaderStageEnvironment() ? triple.getEnvironment() - llvm::Triple::Pixel : kLibrary;
    return kind << 16U | 6U << 4U | (triple.isShaderModelOS() ? triple.getOSVersion().getMinor().value_or(0) : 3);
}

std::string programPart(std::size_t version, const std::string& bitcode) {
    constexpr std::size_t kHeaderWords = 6;
    constexpr std::size_t kBitcodeOffset = 16;
    return numbers({version, kHeaderWords + (bitcode.size() / 4)}) + "DXIL" +
           numbers({0x100U | (version & 0xfU), kBitcodeOffset, bitcode.size()}) + bitcode;
}

std::string containerOf(const Parts& parts) {
    std::vector<std::size_t> offsets;
    std::string body;
    const std::size_t start = 32 + (4 * parts.size());
    for (const auto& [name, payload] : parts) {
        offsets.push_back(start + body.size());
        body += name + numbers({llvm::alignTo(payload.size(), 4)}) + padded(payload, 4);
    }
    return "DXBC" + std::string(kDigestBytes, '\0') + numbers({1, start + body.size(), parts.size()}) +
           numbers(offsets) + body;
}

/// An MSF file whose stream 1 names the shader by its hash, and whose stream 5 is the container.
std::string pdbOf(const std::string& container, std::string_view digest) {
    constexpr std::size_t kPdbVersion = 20'000'404;
    // One block must list all blocks of the directory.
    const std::size_t blockSize = container.size() < (std::size_t{4} << 20U) ? 512 : 4096;
    std::string file(blockSize, '\0');
    const auto store = [&](std::string_view bytes) {
        std::vector<std::size_t> blocks;
        for (; !bytes.empty(); bytes.remove_prefix(std::min(blockSize, bytes.size()))) {
            if (file.size() / blockSize % blockSize == 1) // The two maps of free blocks, of which there are none.
                file.append(2 * blockSize, '\0');
            blocks.push_back(file.size() / blockSize);
            file += padded(std::string(bytes.substr(0, blockSize)), blockSize);
        }
        return numbers(blocks);
    };
    const std::vector<std::string> streams{
        "", concat(numbers({kPdbVersion, 0, 1}), digest, numbers({0, 0, 1, 0, 0})), "", "", "", container};
    std::string directory = numbers({streams.size()});
    for (const std::string& stream : streams)
        directory += numbers({stream.size()});
    for (const std::string& stream : streams)
        directory += store(stream);
    const std::string blockMap = store(store(directory));
    using std::string_literals::operator""s;
    const std::string header = "Microsoft C/C++ MSF 7.00\r\n\x1a"
                               "DS\0\0\0"s +
                               numbers({blockSize, 1, file.size() / blockSize, directory.size(), 0}) + blockMap;
    return file.replace(0, header.size(), header);
}

std::string strippedBitcode(const ir::Module& module) {
    const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module.get());
    ir::stripDebugInfo(*copy);
    for (llvm::Function& function : *copy) {
        for (llvm::BasicBlock& block : function)
            block.setName("");
        for (llvm::Instruction& instruction : llvm::instructions(function))
            instruction.setName("");
    }
    return writeBitcode(*copy, module.statedLayout(), {});
}

} // namespace

Written writeContainer(ir::Module& module, const WriteOptions& options) {
    if (!module.isDxil())
        module.get().getOrInsertNamedMetadata(ir::kConvertedMark);
    const std::size_t version = programVersionOf(module.get());
    const bool hasDebugInfo = !module.get().debug_compile_units().empty();
    const Container* original = options.original;
    const bool keepsProgram =
        options.codeIsOriginal && original != nullptr && original->has("DXIL") && original->has("HASH");
    Written written{.keepsProgram = keepsProgram};
    written.bitcode = keepsProgram ? original->bitcode("DXIL") : strippedBitcode(module);
    const std::string program = programPart(version, written.bitcode);
    const std::string hash =
        keepsProgram
            ? original->parts().at("HASH")
            : numbers({0}) + llvm::toStringRef(llvm::MD5::hash(llvm::arrayRefFromStringRef(written.bitcode))).str();
    const std::string digest = hash.substr(4, kDigestBytes);
    std::string pdbName = options.pdbName.empty() && options.codeIsOriginal && original != nullptr ? original->pdbName()
                                                                                                   : options.pdbName;
    if (pdbName.empty())
        pdbName = llvm::toHex(digest, true) + ".pdb";
    const Parts identity{{"ILDN", numbers({pdbName.size() << 16U}) + pdbName + '\0'}, {"HASH", hash}};

    Parts parts;
    for (const auto& part : original == nullptr ? Container::Parts{} : original->parts())
        if (!llvm::is_contained({"DXIL", "ILDB", "ILDN", "HASH", "SRCI", "PDBI"}, part.first))
            parts.emplace_back(part);
    if (hasDebugInfo) {
        const LegacyLinks links = spellDebugInfo(module);
        const std::string bitcode = writeBitcode(module.get(), module.statedLayout(), links);
        const Parts::value_type debugPart{"ILDB", programPart(version, bitcode)};
        if (!options.pdbName.empty())
            written.pdb = pdbOf(containerOf({debugPart, identity[0], identity[1]}), digest);
        if (options.embedsDebugInfo) {
            parts.push_back(debugPart);
            written.bitcode = bitcode;
        }
        parts.push_back(identity[0]);
    }
    parts.insert(parts.end(), {identity[1], {"DXIL", program}});
    written.container = containerOf(parts);
    return written;
}

std::string workLeftIn(const ir::Module& module) {
    const auto intrinsics = std::ranges::count_if(module.get(), [](const llvm::Function& function) {
        const llvm::StringRef name = function.getName();
        return !function.use_empty() &&
               (name.starts_with("llvm.dx.") || name.starts_with("llvm.spv.") || name.starts_with("dx.hl."));
    });
    if (intrinsics > 0)
        return concat("lower ", counted(intrinsics, "intrinsic"),
                      " to dx.op calls, and describe the entry point and its resources");
    return module.get().getNamedMetadata("dx.entryPoints") == nullptr ? "describe the entry point and its resources"
                                                                      : "";
}

} // namespace passlens::dxil
