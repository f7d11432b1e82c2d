#include "tests/support/runs.h"

#include <QRegularExpression>

#include <random>

namespace passlens::test {
namespace {

using namespace testing;

QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Breaks LLVM text at an instruction and a record that a seed chooses, both in an inlined call.
class IrMutator {
public:
    IrMutator(const std::string& listing, std::uint32_t seed)
        : snapshot_(snapshotOf(listing)), stage_(snapshot_, nullptr), text_(qt(snapshot_->module.listing)) {
        std::vector<Index> code;
        std::vector<Index> records;
        for (Index index = 0; index + 1 < count(snapshot_->instructions); ++index) {
            const Instruction& each = snapshot_->instructions[index];
            if (each.location.site == kNone || snapshot_->isGenerated(each.location.scope) ||
                snapshot_->isGenerated(snapshot_->sites[each.location.site].scope))
                continue;
            if (each.role == Instruction::Role::Code && each.location.at.line != 0 &&
                snapshot_->instructions[index + 1].role == Instruction::Role::Code &&
                snapshot_->instructions[index + 1].location.lineStated)
                code.push_back(index);
            if (each.role == Instruction::Role::Record && snapshot_->records[each.detail].value >= 0 &&
                snapshot_->variables[snapshot_->records[each.detail].variable].kind == Variable::Kind::Parameter)
                records.push_back(index);
        }
        std::mt19937 random(seed);
        code_ = code.at(random() % code.size());
        record_ = records.at(random() % records.size());
    }

    std::string broken(std::string_view check) {
        const Position& at = snapshot_->instructions[code_].location.at;
        const QString location = node(capture(lineOf(code_), R"(!dbg (!\d+))"));
        const QString variable = capture(lineOf(record_), R"(, (!\d+), !DIExpression)");
        const QString recordLocation = capture(lineOf(record_), R"((!\d+)\)$)");
        const QString site = capture(location, R"(inlinedAt: (!\d+))");
        if (check == "variable-out-of-scope" || check == "invalid-module")
            edit(record_, recordLocation + "\\)$", capture(node(recordLocation), R"(inlinedAt: (!\d+))") + ")");
        else if (check == "dangling-reference")
            edit(record_, variable + ", !DI", recordLocation + ", !DI");
        else if (check == "foreign-scope" &&
                 snapshot_->functions[snapshot_->instructions[code_].function].description == kNone)
            edit(snapshot_->functions.front().end - 2, R"(!dbg !\d+)",
                 "!dbg " + site); // Clang's wrapper is undescribed.
        else if (check == "foreign-scope")
            relocate(changed(location, R"(, inlinedAt: !\d+)", ""));
        else if (check == "piece-outside-type")
            edit(record_, R"(!DIExpression\([^)]*\))", "!DIExpression(DW_OP_LLVM_fragment, 4096, 32)");
        else if (check == "position-outside-source")
            relocate(changed(location, R"(line: \d+)", "line: 5000"));
        else if (check == "line-outside-function")
            relocate(changed(location, R"(line: \d+(, column: \d+)?)",
                             QString("line: %1").arg(linesOfFunctionAt(stage_, at).last + 1)));
        else if (check == "location-changed")
            relocate(changed(location, R"(line: \d+(, column: \d+)?)",
                             QString("line: %1").arg(linesOfFunctionAt(stage_, at).first)));
        else if (check == "source-mismatch")
            relocate(changed(
                location, R"(scope: (!\d+))",
                R"(scope: !DILexicalBlockFile(scope: \1, file: !DIFile(filename: "other.h", directory: ""), discriminator: 0))"));
        else if (check == "missing-location")
            for (const Index index : {code_ + 1, code_})
                edit(index, R"(, !dbg !\d+)", "");
        else if (check == "twin-variables")
            edit(record_, "^(.*), " + variable + "(, .*)$",
                 "\\1, " + variable + "\\2\n\\1, " +
                     add(changed(changed(node(variable), R"(line: \d+)", "line: 1"), R"(arg: \d+, )", "")) + "\\2");
        else if (check == "declaration-mismatch")
            editNode(variable, R"(line: \d+)", QString("line: %1").arg(blankLine()));
        else if (check == "incomplete-type")
            editNode(variable, R"(, type: !\d+)", "");
        else if (check == "wrong-inlined-at")
            editNode(site, R"(line: \d+)", "line: 2");
        else if (check == "variable-dropped")
            text_.remove(QRegularExpression("^ *#dbg_.*, " + variable + ", .*\n", QRegularExpression::MultilineOption));
        else
            text_.remove(QRegularExpression(R"(, source: "[^"]*"|^!dx.source.contents = .*)",
                                            QRegularExpression::MultilineOption));
        return text_.toStdString();
    }

private:
    static QString capture(const QString& text, const QString& pattern) {
        return QRegularExpression(pattern, QRegularExpression::MultilineOption).match(text).captured(1);
    }
    static QString changed(QString text, const QString& pattern, const QString& replacement) {
        return text.replace(QRegularExpression(pattern), replacement);
    }
    [[nodiscard]] QString lineOf(Index index) const { return qt(snapshot_->text(snapshot_->instructions[index].text)); }
    [[nodiscard]] QString node(const QString& id) const { return capture(text_, "^" + id + " = (.*)$"); }
    void editNode(const QString& id, const QString& pattern, const QString& replacement) {
        text_.replace("\n" + id + " = " + node(id), "\n" + id + " = " + changed(node(id), pattern, replacement));
    }
    void relocate(const QString& location) { edit(code_, R"(!dbg !\d+)", "!dbg " + add(location)); }

    void edit(Index index, const QString& pattern, const QString& replacement) {
        text_.replace(qt(snapshot_->text({0, snapshot_->instructions[index].text.offset})).size(), lineOf(index).size(),
                      changed(lineOf(index), pattern, replacement));
    }

    QString add(const QString& content) {
        text_ += "!90000 = " + content + "\n";
        return "!90000";
    }

    [[nodiscard]] std::uint32_t blankLine() const {
        std::uint32_t line = 1;
        while (!stage_.source.lexed(snapshot_->instructions[code_].location.at.file)->line(line).empty())
            ++line;
        return line;
    }

    std::shared_ptr<const Snapshot> snapshot_;
    StageAnalysis stage_;
    QString text_;
    Index code_ = kNone;
    Index record_ = kNone;
};

std::string clangModuleWithItsSource() {
    const std::string source = qt(readBytes(dataPath("llvm/src/shapes.hlsl"))).replace("\n", "\\0A").toStdString();
    const std::string file = R"(!DIFile(filename: "src/shapes.hlsl", directory: ".")";
    const std::string module = scratchFile("shapes.ll", replaced(readBytes(dataPath("llvm/shapes.dxil.ll")), file,
                                                                 concat(file, ", source: \"", source, '"')));
    return traceOf(module, "always-inline,function(sroa)").stages.back().snapshot->module.listing;
}

class IrMutations : public TestWithParam<std::string> {};

TEST_P(IrMutations, FireTheRightCheckAtTheChosenStage) {
    std::vector<std::string> modules{clangModuleWithItsSource()};
    if (GetParam() != "invalid-module") // No verifier here speaks for DXIL.
        modules.push_back(traceOf(dataPath("dxil/nested_inline.Od.dxil")).stages[0].snapshot->module.listing);
    for (const std::string& correct : modules) {
        for (std::uint32_t seed = 0; seed < 3; ++seed) {
            std::vector<std::string> stages(seed + 1, correct);
            stages.insert(stages.end(), 2, IrMutator(correct, seed).broken(GetParam()));
            EXPECT_THAT(foundIn(stages, GetParam()), AllOf(Not(IsEmpty()), Each(Field(&Finding::stage, seed + 1))))
                << (contains(correct, "dxil-ms-dx") ? "DXIL" : "LLVM IR") << ", seed " << seed;
        }
    }
}

// LLVM has no capabilities, no place for a record to be wrongly in, and loses nothing on loading and saving.
INSTANTIATE_TEST_SUITE_P(EachCheck, IrMutations,
                         Values("invalid-module", "dangling-reference", "variable-out-of-scope", "foreign-scope",
                                "piece-outside-type", "position-outside-source", "line-outside-function",
                                "missing-location", "twin-variables", "declaration-mismatch", "source-mismatch",
                                "incomplete-type", "wrong-inlined-at", "location-changed", "variable-dropped",
                                "description-dropped"),
                         [](const TestParamInfo<std::string>& each) {
                             return qt(each.param).replace('-', '_').toStdString();
                         });

} // namespace
} // namespace passlens::test
