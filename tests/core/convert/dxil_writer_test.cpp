#include "core/formats/dxil/container.h"
#include "core/formats/dxil/signing.h"
#include "core/support/child_process.h"
#include "tests/core/convert/conversions.h"

#include <llvm/Bitstream/BitstreamReader.h>

#include <filesystem>

namespace passlens::test {
namespace {

using namespace testing;

struct BitcodeRecord {
    unsigned block = 0;
    unsigned code = 0;
    llvm::SmallVector<std::uint64_t> fields;
};

/// Only the bitstream is decoded, since LLVM 22's reader would accept what 3.7's rejects.
std::vector<BitcodeRecord> recordsIn(std::string_view bitcode) {
    llvm::BitstreamCursor cursor(llvm::StringRef(bitcode.substr(4)));
    llvm::BitstreamBlockInfo abbreviations;
    cursor.setBlockInfo(&abbreviations);
    std::vector<BitcodeRecord> records;
    std::vector<unsigned> blocks;
    while (!cursor.AtEndOfStream() && (records.empty() || !blocks.empty())) {
        const llvm::BitstreamEntry entry = llvm::cantFail(cursor.advance());
        if (entry.Kind == llvm::BitstreamEntry::Record) {
            BitcodeRecord& record = records.emplace_back(BitcodeRecord{blocks.back(), 0, {}});
            record.code = llvm::cantFail(cursor.readRecord(entry.ID, record.fields));
        } else if (entry.Kind != llvm::BitstreamEntry::SubBlock) {
            blocks.pop_back();
        } else if (entry.ID == llvm::bitc::BLOCKINFO_BLOCK_ID) {
            abbreviations = llvm::cantFail(cursor.ReadBlockInfoBlock()).value_or(llvm::BitstreamBlockInfo());
        } else {
            llvm::cantFail(cursor.EnterSubBlock(entry.ID));
            blocks.push_back(entry.ID);
        }
    }
    return records;
}

bool hasOnlyOldOperators(std::span<const std::uint64_t> elements) {
    constexpr std::uint64_t kDeref = 0x06;
    constexpr std::uint64_t kPlus = 0x22;
    constexpr std::uint64_t kBitPiece = 0x9d;
    while (!elements.empty() && (elements[0] == kDeref || (elements[0] == kPlus && elements.size() > 1)))
        elements = elements.subspan(elements[0] == kDeref ? 1 : 2);
    return elements.empty() || (elements[0] == kBitPiece && elements.size() == 3);
}

/// What DXC's reader would reject.
std::set<std::string> departuresFrom37(std::string_view bitcode) {
    constexpr unsigned kMetadata = 15;
    constexpr unsigned kFunction = 12;
    constexpr unsigned kExpression = 29;
    const std::map<unsigned, unsigned> highestCodeOfBlock{{8, 12}, {9, 2},   {10, 3},  {11, 24}, {12, 46},
                                                          {14, 2}, {15, 32}, {16, 11}, {17, 21}, {18, 2}};
    const std::map<unsigned, std::size_t> lengthOfNode{
        {2, 2},   {7, 5},  {13, 3}, {14, 3}, {15, 6}, {16, 3}, {17, 12}, {18, 16}, {19, 3}, {20, 15},
        {21, 19}, {22, 5}, {23, 4}, {24, 5}, {25, 3}, {26, 5}, {27, 11}, {28, 9},  {31, 6}};
    std::set<std::string> departures;
    for (const auto& [block, code, fields] : recordsIn(bitcode)) {
        const std::string name = concat("record ", code, " of block ", block);
        if (!highestCodeOfBlock.contains(block) || code > highestCodeOfBlock.at(block))
            departures.insert(name + " is unknown");
        else if (block == kMetadata && lengthOfNode.contains(code) && lengthOfNode.at(code) != fields.size())
            departures.insert(concat(name, " has ", fields.size(), " fields"));
        else if (block == kMetadata && code >= 12 && fields.front() > 1)
            departures.insert(name + " has version bits");
        else if (block == kMetadata && code == kExpression && !hasOnlyOldOperators(std::span(fields).subspan(1)))
            departures.insert(name + " has a newer operator");
        else if (block == kFunction && code == 35 && fields.size() != 4)
            departures.insert(name + " is a newer location");
    }
    return departures;
}

std::vector<std::string> containers() {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(dataPath("dxil")))
        if (entry.path().extension() == ".dxil")
            names.push_back(entry.path().filename().string());
    std::ranges::sort(names);
    names.insert(names.end(), {"split/by_name.dxil", "split/by_hash.dxil"});
    return names;
}

std::set<std::string> globalsOf(const Snapshot& snapshot) {
    std::set<std::string> globals;
    for (const Variable& variable : snapshot.variables)
        if (variable.kind == Variable::Kind::Global)
            globals.insert(concat(variable.name, " in ", variable.storage));
    return globals;
}

Trace optimisedShapes(const std::string& pdbName = {}) {
    return converted(dataPath("llvm/shapes.dxil.ll"), {.to = "dxil", .pdbName = pdbName}, "default<O2>");
}

class DxilRoundTrip : public TestWithParam<std::string> {
protected:
    const std::string input = dataPath("dxil/" + GetParam());
    const Trace trace = converted(input, {.to = "dxil"});
};

TEST_P(DxilRoundTrip, KeepsCodeReflectionLocationsAndVariables) {
    const dxil::Container written(generatedFileOf(trace));
    EXPECT_THAT(departuresFrom37(written.bitcode("ILDB")), IsEmpty());
    const dxil::Container original(readBytes(input));
    for (const auto& [name, content] : original.parts())
        EXPECT_TRUE(name == "ILDB" || written.parts().at(name) == content) << name;

    const Snapshot& before = *trace.stages.front().snapshot;
    const Trace reloaded = traceOf(saved(trace));
    EXPECT_EQ(codeOf(resultOf(reloaded)), codeOf(before));
    EXPECT_EQ(chainsOf(resultOf(reloaded)), chainsOf(before));
    EXPECT_EQ(locatedPiecesOf(resultOf(reloaded)), locatedPiecesOf(before));
    EXPECT_EQ(globalsOf(resultOf(reloaded)), globalsOf(before));
    EXPECT_THAT(editsOf(trace, Edit::Kind::Dropped), IsEmpty());
}

TEST_P(DxilRoundTrip, StaysSignedAsDxcSignsIt) {
    std::string original = readBytes(input);
    const bool hasDigest = original.substr(4, dxil::kDigestBytes) != std::string(dxil::kDigestBytes, '\0');
    EXPECT_EQ(dxil::isSigned(original), hasDigest);
    EXPECT_EQ(dxil::isSigned(generatedFileOf(trace)), hasDigest);
    original[4] ^= 1;
    EXPECT_FALSE(dxil::isSigned(generatedFileOf(converted(scratchFile("unsigned.dxil", original), {.to = "dxil"}))));
}

INSTANTIATE_TEST_SUITE_P(Corpus, DxilRoundTrip, ValuesIn(containers()));

TEST(Bitcode37, TheCheckAcceptsDxcsAndRejectsTodays) {
    EXPECT_THAT(departuresFrom37(dxil::Container(readBytes(dataPath("dxil/aggregates.O3.dxil"))).bitcode("ILDB")),
                IsEmpty());
    const Trace modern = converted(dataPath("llvm/shapes.dxil.ll"), {.to = "llvm"}, "default<O2>");
    const std::string bitcode = modern.generated.value_or(GeneratedFile{}).otherContent;
    constexpr std::size_t kLengthOfFirstBlock = 8; // It names the producer, and the module comes after it.
    const std::size_t module = 12 + (4 * static_cast<std::size_t>(bitcode.at(kLengthOfFirstBlock)));
    EXPECT_THAT(
        departuresFrom37(bitcode.substr(0, 4) + bitcode.substr(module)),
        AllOf(Contains(HasSubstr("is unknown")), Contains(HasSubstr("version bits")), Contains(HasSubstr("fields"))));
    EXPECT_FALSE(hasOnlyOldOperators(std::vector<std::uint64_t>{0x1000, 0, 32}));
}

TEST(ModernIrToDxil, IsLoweredAsAStageAndWrittenAs37) {
    const Trace trace = optimisedShapes();
    const dxil::Container written(generatedFileOf(trace));
    EXPECT_THAT(departuresFrom37(written.bitcode("ILDB")), IsEmpty());
    EXPECT_THAT(departuresFrom37(written.bitcode("DXIL")), IsEmpty());
    const Trace reloaded = traceOf(saved(trace));
    EXPECT_EQ(chainsOf(resultOf(reloaded)), chainsOf(inputOf(trace, "lower-debug-info")));
    EXPECT_EQ(locatedPiecesOf(resultOf(reloaded)), locatedPiecesOf(inputOf(trace, "write-dxil")));
    EXPECT_THAT(editsOf(trace, Edit::Kind::Dropped), Contains(Field(&Edit::reason, HasSubstr("argument lists"))));
    EXPECT_THAT(trace.info.remarks, Contains(HasSubstr("not a runnable shader yet")));
    EXPECT_THAT(errorsLeftIn(reloaded), IsEmpty());
}

TEST(ModernIrToDxil, AStrippedShaderFindsItsPdb) {
    const Trace trace = converted(dataPath("llvm/shapes.dxil.ll"),
                                  {.to = "dxil", .debugInfo = "none", .pdbName = "shapes.pdb"}, "default<O2>");
    EXPECT_FALSE(dxil::Container(generatedFileOf(trace)).has("ILDB"));
    scratchFile("shapes.pdb", trace.generated.value_or(GeneratedFile{}).pdb);
    EXPECT_EQ(locatedPiecesOf(resultOf(traceOf(saved(trace)))), locatedPiecesOf(inputOf(trace, "write-dxil")));
}

TEST(RealDxc, ReadsWhatWeWrite) {
    if (realDxc().empty())
        GTEST_SKIP() << "PASSLENS_TEST_DXC names no DXC";
    const auto expectRead = [](const std::string& path, const Snapshot& snapshot) {
        const Outcome outcome = runProgram(realDxc(), {"-dumpbin", path}, {});
        EXPECT_TRUE(outcome.succeeded()) << path << outcome.output;
        EXPECT_EQ(linesWith(outcome.output, "call void @llvm.dbg.").size(), snapshot.records.size()) << path;
    };
    const Trace shapes = optimisedShapes("shapes.pdb");
    expectRead(saved(shapes), resultOf(shapes));
    expectRead(scratchFile("shapes.pdb", shapes.generated.value_or(GeneratedFile{}).pdb), resultOf(shapes));
    for (const std::string& name : containers()) {
        const Trace trace = converted(dataPath("dxil/" + name), {.to = "dxil"});
        expectRead(saved(trace, fileName(name)), *trace.stages.front().snapshot);
    }
}

} // namespace
} // namespace passlens::test
