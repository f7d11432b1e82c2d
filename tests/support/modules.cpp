#include "tests/support/modules.h"

#include "core/formats/dxil/reader.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/tools.h"
#include "core/source/command_line.h"
#include "core/source/lines.h"

#include <set>

namespace passlens::test {
namespace {

constexpr std::string_view kDescriptions = R"(
%unit = CompilationUnit 1 4 %src 5
%none = InfoNone
%plain = Expression
%t_float = TypeBasic "float" 32 3 0
%t_float2 = TypeVector %t_float 2
%m_depth = TypeMember "depth" %t_float %src 0 0 0 32 3
%m_uv = TypeMember "uv" %t_float2 %src 0 0 64 64 3
%t_hit = TypeComposite "Hit" 1 %src 0 0 %unit "Hit" 128 3 %m_depth %m_uv
%t_main = TypeFunction 3 %void
%t_helper = TypeFunction 3 %t_float %t_float
%d_helper = Function "helper" %t_helper %src 3 1 %unit "helper" 3 4
%d_main = Function "main" %t_main %src 9 1 %unit "main" 3 10
%d_block = LexicalBlock %src 13 5 %d_main
%at11 = InlinedAt 11 %d_main
%a = LocalVariable "a" %t_float %src 3 20 %d_helper 4 1
%b = LocalVariable "b" %t_float %src 5 11 %d_helper 4
%x = LocalVariable "x" %t_float %src 11 11 %d_main 4
%pair = LocalVariable "pair" %t_float2 %src 12 12 %d_main 4
%inner = LocalVariable "inner" %t_float %src 13 13 %d_block 4
%y = LocalVariable "y" %t_float %src 14 11 %d_main 4
%hit = LocalVariable "hit" %t_hit %src 15 9 %d_main 4
)";

constexpr std::string_view kTypes = R"(
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%float2 = OpTypeVector %float 2
%action = OpTypeFunction %void
%unary = OpTypeFunction %float %float
%p_float = OpTypePointer Function %float
%p_float2 = OpTypePointer Function %float2
%one = OpConstant %float 1
%half = OpConstant %float 0.5
%yes = OpConstantTrue %bool
%undefined = OpUndef %float
)";

class Expander {
public:
    std::string expand(std::string_view shorthand) {
        std::string text;
        for (const std::string_view line : splitLines(shorthand))
            if (!trimmed(line).empty())
                text += expandLine(trimmed(line)) + '\n';
        return text;
    }

    std::string strings;
    std::set<std::string> constants{"0", "1"};

private:
    std::string expandLine(std::string_view line) {
        const bool hasResult = contains(line, " = ");
        const std::string_view rest = hasResult ? line.substr(line.find(" = ") + 3) : line;
        if (rest.starts_with("Op") && !rest.starts_with("Operation"))
            return std::string(line);
        std::vector<std::string> words = splitCommandLine(rest);
        if (words[0] == "Line" && words.size() == 2)
            words = {"Line", "%src", words[1], words[1], "0", "0"};
        if ((words[0] == "Value" || words[0] == "Declare") && (words.size() == 3 || !words[3].starts_with("%e")))
            words.insert(words.begin() + 3, "%plain");
        std::string text =
            concat(hasResult ? std::string(line.substr(0, line.find(' '))) : concat('%', 1000 + ++fresh_),
                   " = OpExtInst %void %debug Debug", words[0]);
        for (const std::string& word : std::span(words).subspan(1))
            text += ' ' + idFor(word);
        return text;
    }

    std::string idFor(const std::string& word) {
        if (word.starts_with('%'))
            return word;
        if (!word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) != 0)
            return "%u" + *constants.insert(word).first;
        strings += concat("%s", ++fresh_, " = OpString \"", word, "\"\n");
        return concat("%s", fresh_);
    }

    int fresh_ = 0;
};

} // namespace

std::string shader(std::string_view body, std::string_view declarations, std::string_view functions) {
    Expander expander;
    const std::string code = expander.expand(concat("%src = Source %path %text\n", kDescriptions, declarations,
                                                    "\n%main = OpFunction %void None %action\n%entry = OpLabel\n", body,
                                                    "\nOpReturn\nOpFunctionEnd\n", functions));
    std::string constants;
    for (const std::string& number : expander.constants)
        constants += concat("%u", number, " = OpConstant %uint ", number, '\n');
    return concat(
        "OpCapability Shader\nOpExtension \"SPV_KHR_non_semantic_info\"\n%debug = OpExtInstImport "
        "\"NonSemantic.Shader.DebugInfo.100\"\n"
        "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n"
        "%path = OpString \"test.hlsl\"\n%text = OpString \"",
        kSource, "\"\n", expander.strings, "OpName %main \"main\"", kTypes, constants, code);
}

std::shared_ptr<const Snapshot> snapshotOf(const std::string& assembly, bool validate) {
    if (ir::looksLikeIr(assembly))
        return std::make_shared<const Snapshot>(dxil::read(ir::Module(assembly), validate));
    ValidationOptions options;
    options.versionGuessed = true;
    const spirv::Module module(spirv::assemble(assembly, spirv::versionWord(3)), assembly);
    return std::make_shared<const Snapshot>(spirv::read(module, validate ? std::optional(options) : std::nullopt));
}

Inspection inspectStages(const std::vector<std::string>& assemblies, Stage::Kind kind) {
    Inspector inspector;
    for (Index index = 0; index < count(assemblies); ++index) {
        Stage stage;
        stage.kind = index == 0 ? Stage::Kind::Input : kind;
        stage.pass = index == 0 ? std::string(kInputPass) : concat("pass", index);
        if (stage.kind == Stage::Kind::Reload)
            stage.pass = kReloadPass;
        stage.snapshot = snapshotOf(assemblies[index]);
        inspector.add(stage);
    }
    return inspector.inspection();
}

std::vector<Finding> found(const Trace& trace, std::string_view check) {
    std::vector<Finding> findings = trace.findings;
    std::erase_if(findings, [check](const Finding& finding) { return finding.check != check; });
    return findings;
}

std::vector<Finding> foundIn(const std::vector<std::string>& assemblies, std::string_view check) {
    return found(inspectStages(assemblies).trace, check);
}

std::vector<std::string> summaries(const std::vector<Finding>& findings) {
    std::vector<std::string> texts;
    texts.reserve(findings.size());
    for (const Finding& finding : findings)
        texts.push_back(concat(nameOf(finding.severity), ' ', finding.check, " @", finding.stage, ' ', finding.variable,
                               ": ", finding.message, " (line ", finding.line, ' ', finding.inlinedAt, ')'));
    return texts;
}

std::vector<std::string> variablesOf(const std::vector<Finding>& findings) {
    std::vector<std::string> names;
    names.reserve(findings.size());
    for (const Finding& finding : findings)
        names.push_back(finding.variable);
    return names;
}

Index instructionAt(const Snapshot& snapshot, std::string_view start) {
    for (Index index = 0; index < count(snapshot.instructions); ++index)
        if (snapshot.text(snapshot.instructions[index].text).starts_with(start))
            return index;
    throw std::runtime_error(concat("no instruction starts with ", start));
}

} // namespace passlens::test

void passlens::PrintTo(const Finding& finding, std::ostream* out) {
    *out << test::summaries({finding}).front();
}
