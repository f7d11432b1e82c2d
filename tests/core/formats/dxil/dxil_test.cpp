#include "core/analysis/instruction_text.h"
#include "core/formats/dxil/container.h"
#include "core/frontends/toolchain.h"
#include "core/source/lines.h"
#include "tests/support/runs.h"

#include <QProcess>
#include <QRegularExpression>

#include <filesystem>
#include <random>
#include <set>

namespace passlens::test {
namespace {

using namespace testing;

std::string sample(std::string_view name) {
    return dataPath(concat("dxil/", name));
}

std::shared_ptr<const Snapshot> inputOf(const std::string& path) {
    return traceOf(path).stages[0].snapshot;
}

std::vector<std::string> readings(const Snapshot& snapshot) {
    const InstructionText texts(snapshot);
    std::vector<std::string> lines;
    for (Index index = 0; index < count(snapshot.instructions); ++index)
        lines.push_back(texts.named(index, InstructionText::Length::Short));
    return lines;
}

std::set<std::string> recordedNames(const Snapshot& snapshot) {
    std::set<std::string> names;
    for (const Record& record : snapshot.records)
        names.insert(concat(snapshot.functionNameOf(snapshot.variables[record.variable].scope), '.',
                            snapshot.variables[record.variable].name));
    return names;
}

TEST(Dxil, ReadsInSourceTerms) {
    const auto snapshot = inputOf(sample("texture_param.O3.dxil"));
    EXPECT_THAT(snapshot->records, SizeIs(16));
    EXPECT_THAT(recordedNames(*snapshot), ElementsAre("fetchAlbedo.uv", "main.albedo", "main.input", "main.scaled"));
    EXPECT_EQ(pieceName(*snapshot, *std::ranges::find(snapshot->records, 128,
                                                      [](const Record& record) { return record.piece.offsetBits; })),
              "input.uv.x");
    EXPECT_THAT(readings(*snapshot), IsSupersetOf({StartsWith("input.uv.x%5 = LoadInput TEXCOORD0.x"),
                                                   StartsWith("albedo%9 = Sample albedoMap, linearSampler, "),
                                                   StartsWith("StoreOutput SV_Target0.w, ")}));
    EXPECT_THAT(readings(*inputOf(sample("texture_param.Od.dxil"))), Contains(HasSubstr("no-op")));
    EXPECT_THAT(readings(*inputOf(sample("discard.O3.dxil"))),
                Contains(HasSubstr("SampleLevel layers[1], pointSampler")));
    EXPECT_THAT(inputOf(sample("nested_inline.O3.dxil"))->records, SizeIs(86));
    EXPECT_THAT(recordedNames(*inputOf(sample("nested_inline.O3.dxil"))), SizeIs(21));
}

TEST(Dxil, SplitArraysMatricesAndGlobalsMadeLocal) {
    const Trace trace = traceOf(sample("aggregates.O3.dxil"));
    EXPECT_THAT(readings(*trace.stages[0].snapshot),
                IsSupersetOf({"corners[i].x is in memory at %corners.0", "corners[i].y is in memory at %corners.1",
                              "totalWeight is constant 0"}));
    EXPECT_THAT(readings(*inputOf(sample("aggregates.Od.dxil"))), Contains(StartsWith("turn._12 is ")));
    EXPECT_THAT(trace.findings, Each(Field(&Finding::check, "never-described")));
}

TEST(Dxil, PreciseValuesNarrowVectorsAndLateAddressesAreNoFault) {
    const Trace trace = traceOf(scratchFile("narrow.ll", R"(
target triple = "dxil-ms-dx"
define void @main(half %z, [2 x float]* %pair) {
  call void @llvm.dbg.value(metadata half %z, i64 0, metadata !10, metadata !11), !dbg !12
  call void @llvm.dbg.declare(metadata float* %late, metadata !13, metadata !14), !dbg !12
  %late = getelementptr [2 x float], [2 x float]* %pair, i32 0, i32 1, !dbg !12
  ret void, !dbg !12
}
declare void @dx.attribute.precise.float(float) !dx.precise !16
declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
declare void @llvm.dbg.declare(metadata, metadata, metadata)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!17}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: 1, subprograms: !{!2})
!1 = !DIFile(filename: "narrow.hlsl", directory: "")
!2 = !DISubprogram(name: "main", scope: !1, file: !1, line: 1, type: !3, isDefinition: true, function: void (half, [2 x float]*)* @main)
!3 = !DISubroutineType(types: !{null})
!4 = !DIBasicType(name: "min16float", size: 16, align: 32, encoding: DW_ATE_float)
!5 = !DICompositeType(tag: DW_TAG_class_type, name: "vector<min16float, 3>", size: 96, elements: !{!6, !7, !8})
!6 = !DIDerivedType(tag: DW_TAG_member, name: "x", baseType: !4, size: 16)
!7 = !DIDerivedType(tag: DW_TAG_member, name: "y", baseType: !4, size: 16, offset: 32)
!8 = !DIDerivedType(tag: DW_TAG_member, name: "z", baseType: !4, size: 16, offset: 64)
!10 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "tint", scope: !2, file: !1, line: 2, type: !5)
!11 = !DIExpression(DW_OP_bit_piece, 64, 16)
!12 = !DILocation(line: 2, scope: !2)
!13 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "second", scope: !2, file: !1, line: 2, type: !15)
!14 = !DIExpression()
!15 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!16 = !{i32 1}
!17 = !{i32 2, !"Debug Info Version", i32 3}
)"));
    EXPECT_THAT(readings(*trace.stages[0].snapshot), IsSupersetOf({"tint.z is %z", "second is in memory at %late"}));
    EXPECT_THAT(withSeverity(trace.findings, Severity::Error), IsEmpty());
}

TEST(Dxil, ALibraryHasAllItsEntryPoints) {
    const Trace trace = traceOf(sample("raytrace.Od.dxil"));
    EXPECT_THAT(trace.stages[0].snapshot->functions,
                UnorderedElementsAre(Field(&Function::entryName, "generate"), Field(&Function::entryName, "miss"),
                                     Field(&Function::entryName, "hit")));
    EXPECT_EQ(std::ranges::count(trace.variables, "height", &VariableHistory::name), 2);
}

TEST(Dxil, TheOnlyErrorsInTheSamplesAreAnEarlyRecordAndATransposedMatrix) {
    std::vector<std::string> errors;
    for (const auto& file : std::filesystem::directory_iterator(sample("")))
        for (const Finding& error : file.is_directory()
                                        ? std::vector<Finding>{}
                                        : withSeverity(traceOf(file.path().string()).findings, Severity::Error))
            errors.push_back(concat(file.path().filename().string(), ' ', error.check, ' ', error.variable));
    EXPECT_THAT(errors, UnorderedElementsAre("reduction.O3.dxil dangling-reference group",
                                             "aggregates.Od.dxil wrong-type turn"));
}

/// For each located instruction and record in DXC's own listing: its variable, if any, and its chain of positions.
std::vector<std::string> chainsInListing(const std::string& listing) {
    static const QRegularExpression kLocation(
        R"(^(!\d+) = (?:distinct )?!DILocation\(line: (\d+), (?:column: (\d+), )?scope: !\d+(?:, inlinedAt: (!\d+))?)",
        QRegularExpression::MultilineOption);
    static const QRegularExpression kUse(R"x(^ .*?, !dbg (!\d+)(?:.*; var:"(?:global\.)?(\w+)")?)x",
                                         QRegularExpression::MultilineOption);
    const QString text = QString::fromStdString(listing);
    std::map<QString, QRegularExpressionMatch> locations;
    for (const QRegularExpressionMatch& match : kLocation.globalMatch(text))
        locations[match.captured(1)] = match;
    std::vector<std::string> chains;
    for (const QRegularExpressionMatch& use : kUse.globalMatch(text)) {
        std::string& chain = chains.emplace_back(use.captured(2).toStdString());
        for (QString id = use.captured(1); !id.isEmpty(); id = locations[id].captured(4))
            chain += concat(' ', locations[id].captured(2).toUInt(), ':', locations[id].captured(3).toUInt());
    }
    return chains;
}

void expectSameAsListing(const std::string& container, const std::string& listing) {
    const auto snapshot = inputOf(container);
    std::vector<std::string> chains;
    for (const Instruction& instruction : snapshot->instructions) {
        if (!instruction.location.lineStated)
            continue;
        std::string& chain =
            chains.emplace_back(instruction.role == Instruction::Role::Record
                                    ? snapshot->variables[snapshot->records[instruction.detail].variable].name
                                    : "");
        for (const StackFrame& frame : stackOf(*snapshot, instruction.location))
            chain += concat(' ', frame.at.line, ':', frame.at.column);
    }
    EXPECT_THAT(chains, AllOf(Not(IsEmpty()), ContainerEq(chainsInListing(listing)))) << container;
}

TEST(Dxil, HasTheLinesChainsAndRecordsOfRecordedDumpbin) {
    for (const std::string name : {"aggregates.O3", "nested_inline.Od"}) {
        const std::string listing = sample(concat("dumpbin/", name, ".txt"));
        expectSameAsListing(sample(name + ".dxil"), readBytes(listing));
        // The listing itself, which is LLVM 3.7's text, reads as the bitcode does.
        EXPECT_EQ(readings(*inputOf(listing)), readings(*inputOf(sample(name + ".dxil"))));
        const std::string pasted =
            QByteArray::fromStdString(readBytes(listing)).replace("\n", " \t\r\n    ").toStdString();
        EXPECT_EQ(readings(*inputOf(scratchFile("pasted.txt", pasted))), readings(*inputOf(listing)));
    }
}

TEST(Dxil, HasTheLinesChainsAndRecordsOfARealDumpbin) {
    if (realDxc().empty())
        GTEST_SKIP() << "needs PASSLENS_TEST_DXC";
    for (const auto& file : std::filesystem::directory_iterator(sample(""))) {
        if (file.is_directory())
            continue;
        QProcess dxc;
        dxc.start(QString::fromStdString(realDxc()), {"-dumpbin", file.path().c_str()});
        dxc.waitForFinished();
        expectSameAsListing(file.path().string(), dxc.readAllStandardOutput().toStdString());
    }
}

TEST(Pdb, IsFoundByNameOrHashOrOpensAlone) {
    for (const auto& [name, records] : {std::pair("by_name.dxil", 16), {"by_hash.dxil", 86}, {"by_name.pdb", 16}}) {
        const Trace trace = traceOf(sample(concat("split/", name)));
        EXPECT_EQ(trace.info.locals, Locals::Present);
        EXPECT_THAT(trace.stages[0].snapshot->records, SizeIs(records));
        EXPECT_THAT(trace.stages[0].snapshot->files, Each(Field(&SourceFile::origin, SourceFile::Origin::Embedded)));
    }
    EXPECT_THAT(traceOf(sample("split/by_name.dxil")).info.remarks,
                ElementsAre(AllOf(HasSubstr("code matches, source unproven"), HasSubstr("Its defines"))));
}

TEST(Pdb, EachReasonForNoLocalsHasItsVerdictAndRemedy) {
    const std::string shader = scratchFile("game/lit.cso", readBytes(sample("split/by_name.dxil")));
    const auto verdict = [](const Request& request) {
        const RunInfo info = traceFor(request).info;
        return concat(nameOf(info.locals), ": ", join(info.remarks, " "));
    };
    EXPECT_THAT(verdict({.input = sample("split/no_debug.dxil")}),
                AllOf(StartsWith("no-debug-info"), HasSubstr("-Zi")));
    EXPECT_THAT(verdict({.input = sample("split/slim.dxil")}), AllOf(StartsWith("slim-pdb"), HasSubstr("--recompile")));
    EXPECT_TRUE(traceOf(sample("split/slim.dxil")).info.canRecompile);
    EXPECT_THAT(verdict({.input = shader}),
                AllOf(StartsWith("pdb-missing"), HasSubstr("by_name.pdb"), HasSubstr("--pdb")));
    const std::string other = sample("split/da2aa3e4e839fddf8e44ad601920318b.pdb");
    EXPECT_THAT(verdict({.input = shader, .pdbs = {other}}),
                AllOf(StartsWith("pdb-mismatched"), HasSubstr("hash da2aa3e4")));
    scratchFile("game/by_name.pdb", readBytes(other));
    EXPECT_THAT(verdict({.input = shader}), StartsWith("pdb-mismatched"));
    scratchFile("symbols/RENAMED.PDB", readBytes(sample("split/by_name.pdb")));
    EXPECT_THAT(verdict({.input = shader, .pdbs = {scratchPath("symbols")}}), StartsWith("present"));
    savePdbFolder(scratchPath("symbols"));
    EXPECT_THAT(verdict({.input = shader}), StartsWith("present"));

    std::string withoutRecords;
    for (const std::string listing = inputOf(shader)->module.listing; const std::string_view line : splitLines(listing))
        withoutRecords += contains(line, "#dbg_") ? "" : concat(line, '\n');
    EXPECT_THAT(verdict({.input = scratchFile("bare.ll", withoutRecords)}),
                AllOf(StartsWith("optimised-out"), HasSubstr("-Od")));
}

TEST(Container, EveryCutIsRefused) {
    const std::string container = readBytes(sample("split/by_name.dxil"));
    for (std::size_t size = 0; size < container.size(); ++size)
        ASSERT_THROW(dxil::Container(container.substr(0, size)), FormatError) << size;
    // A PDB's last block is padded, and may be cut within that at no loss.
    const std::string pdb = readBytes(sample("split/by_name.pdb"));
    for (std::size_t size = 0; size + 512 < pdb.size(); ++size)
        ASSERT_THROW(dxil::Container(pdb.substr(0, size)), FormatError) << size;
}

TEST(Container, DamageGivesAClearMessage) {
    constexpr std::size_t kOffsets = 32;
    const std::string whole = readBytes(sample("texture_param.O3.dxil"));
    const auto refusalWith = [&](std::size_t at, std::string_view bytes) {
        return errorFor({.input = scratchFile("a.cso", std::string(whole).replace(at, bytes.size(), bytes))});
    };
    EXPECT_THAT(refusalWith(kOffsets + 4, whole.substr(kOffsets, 4)),
                EndsWith("a.cso: this cannot be read as DXIL: parts of the container overlap"));
    EXPECT_THAT(refusalWith(whole.find("ILDB") + 4, "\xff\xff\xff\x7f"), HasSubstr("claims more bytes than it has"));
    std::string old = readBytes(sample("split/no_debug.dxil"));
    while (contains(old, "DXIL"))
        old = replaced(old, "DXIL", "SHEX");
    EXPECT_THAT(errorFor({.input = scratchFile("old.cso", old)}), HasSubstr("old DXBC"));
}

TEST(Container, DamagedBitcodeIsReadOrRefusedByName) {
    std::mt19937 random(8);
    const std::string whole = readBytes(sample("replay/030-dxilgen.bc"));
    int refused = 0;
    for (int round = 0; round < 40; ++round) {
        std::string bytes = whole;
        bytes[4 + (random() % (bytes.size() - 4))] = static_cast<char>(random());
        const std::string message =
            errorFor({.input = scratchFile("bad.bc", bytes), .limits = {.secondsPerStep = 5, .memoryMegabytes = 2048}});
        EXPECT_THAT(message, AnyOf("accepted", HasSubstr("bad.bc: ")));
        refused += static_cast<int>(message != "accepted");
    }
    EXPECT_GT(refused, 5);
}

void expectMapLostByHandleLowering(const Trace& trace) {
    std::vector<Finding> aboutMap = trace.findings;
    std::erase_if(aboutMap, [](const Finding& finding) { return finding.variable != "map"; });
    EXPECT_THAT(aboutMap, ElementsAre(AllOf(Field(&Finding::check, "variable-dropped"),
                                            Field(&Finding::pass, "hlsl-dxil-lower-handle-for-lib"))));
    EXPECT_THAT(trace.findings, Each(AllOf(Field(&Finding::pass, Ne("hlsl-dxilfinalize")),
                                           Field(&Finding::severity, Ne(Severity::Error)))));
}

TEST(Replay, AFolderOfStagesIsAPipeline) {
    const Trace trace = traceOf(sample("replay"));
    EXPECT_THAT(trace.stages, SizeIs(24));
    expectMapLostByHandleLowering(trace);
    EXPECT_EQ(readings(*trace.stages[0].snapshot), readings(*inputOf(dataPath("llvm/texture_param.dxc-fcgl.ll"))));
}

/// Stands in for DXC, with what the real one wrote for texture_param.
Request replayOf(std::string_view result) {
    const std::string dxc = scratchProgram(
        "dxc",
        concat(
            "[ \"$1\" = --version ] && echo 1.9.2607.0 && exit\nfor out; do :; done\ncase \"$*\" in\n*-Odump*) cat '",
            dataPath("logs/texture_param.dxc-passes.txt"), "';;\n*-fcgl*) cp '",
            dataPath("llvm/texture_param.dxc-fcgl.ll"), "' \"$out\";;\n*) cp '", sample(result), "' \"$out\";;\nesac"));
    return {.input = dataPath("hlsl/texture_param.ps.hlsl"), .target = "dxil", .dxc = dxc};
}

void addRecordedDxopt() {
    scratchProgram("dxopt", concat("echo \"$@\" >'", scratchPath("arguments"), "'\ncat '",
                                   dataPath("logs/texture_param.dxopt.log"), "'"));
}

TEST(Replay, ShowsEachPassAndTheRealResultIfThatDiffers) {
    addRecordedDxopt();
    const Trace same = traceFor(replayOf("texture_param.O3.dxil"));
    expectMapLostByHandleLowering(same);
    EXPECT_EQ(same.stages.back().pass, "hlsl-dxilemit");
    EXPECT_THAT(readBytes(scratchPath("arguments")), HasSubstr(",InsertLifetime=t -print-module:always-inline "));
    const Trace different = traceFor(replayOf("texture_param.Od.dxil"));
    EXPECT_EQ(different.stages.back().pass, "the real compile");
    EXPECT_THAT(different.info.remarks, ElementsAre(HasSubstr("does not end exactly")));

    const Trace recompiled = traceFor(
        {.input = sample("split/by_name.dxil"), .dxc = replayOf("texture_param.O3.dxil").dxc, .recompile = true});
    EXPECT_EQ(recompiled.matchesLoadedCode, true);
}

TEST(Replay, AStageThatCannotBeReadAccusesNoPass) {
    const std::string heading = "MODULE-PRINT dxilgen\n";
    const std::string log = scratchFile("dxopt.log", replaced(readBytes(dataPath("logs/texture_param.dxopt.log")),
                                                              heading, heading + "syntax of a later DXC\n"));
    scratchProgram("dxopt", concat("case \"$*\" in *-print-module*) cat '", log, "';; *) exit 1;; esac"));
    const Trace trace = traceFor(replayOf("texture_param.O3.dxil"));
    EXPECT_THAT(found(trace, "pass-crashed"), IsEmpty());
    EXPECT_THAT(trace.info.remarks, ElementsAre(HasSubstr("cannot read the output of dxilgen")));
    EXPECT_EQ(trace.stages.back().pass, "DXC's passes");
}

TEST(Replay, SaysWhatIsMissing) {
    const Trace trace = traceFor(replayOf("texture_param.O3.dxil"));
    EXPECT_THAT(trace.stages, SizeIs(2));
    EXPECT_THAT(trace.info.remarks, ElementsAre(HasSubstr("dxopt")));
    EXPECT_THAT(errorFor({.input = dataPath("hlsl/texture_param.ps.hlsl"), .target = "dxil"}),
                AllOf(HasSubstr("needs DXC"), HasSubstr("Vulkan SDK")));
}

TEST(Replay, ARealDxcShowsThePassesOfEverySample) {
    if (realDxc().empty())
        GTEST_SKIP() << "needs PASSLENS_TEST_DXC";
    std::vector<std::string> errors;
    for (const auto& file : std::filesystem::directory_iterator(dataPath("hlsl"))) {
        const Trace trace = traceFor({.input = file.path().string(), .target = "dxil", .dxc = realDxc()});
        EXPECT_THAT(trace.stages, Contains(Field(&Stage::pass, "hlsl-dxilemit"))) << file;
        for (const Finding& error : withSeverity(trace.findings, Severity::Error))
            errors.push_back(concat(error.pass, ' ', error.variable));
    }
    // In DXC's own disassembly, a record of each stands ahead of the value that it names.
    EXPECT_THAT(errors, Each(AnyOf("indvars group", "reassociate gain", "instcombine grip", "instcombine spin",
                                   "reassociate slip")));
    EXPECT_THAT(errors, Contains("reassociate gain"));
    for (const char* name : {"split/slim.dxil", "split/by_hash.dxil", "raytrace.O3.dxil"})
        EXPECT_EQ(traceFor({.input = sample(name), .dxc = realDxc(), .recompile = true}).matchesLoadedCode, true)
            << name;
}

} // namespace
} // namespace passlens::test
