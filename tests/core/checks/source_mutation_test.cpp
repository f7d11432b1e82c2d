// Seeded faults of a front end, each of which one check must find in SPIR-V and in DXIL.
#include "core/compare/compare.h"
#include "tests/support/stepping.h"

#include <random>
#include <regex>

namespace passlens::test {
namespace {

using namespace testing;

/// A local of gears.ps.hlsl, with the line that assigns to it again.
struct Local {
    std::string type;
    std::string name;
    std::uint32_t assignedAt = 0;
};

class FrontEndMutator {
public:
    explicit FrontEndMutator(const std::string& path)
        : snapshot_(traceOf(path).stages[0].snapshot), text_(snapshot_->module.listing) {}

    [[nodiscard]] const std::string& text() const { return text_; }

    [[nodiscard]] std::string mutate(std::string_view check, const Local& local, unsigned amount) const {
        const bool isSpirv = snapshot_->isSpirv();
        const std::string description = descriptionOf(local);
        if (check == "never-described")
            return replaced(text_, concat('"', local.name, '"'), "\"other\"");
        if (check == "wrong-type")
            return replaced(text_, concat(local.type, ' ', local.name, " ="),
                            concat(amount % 2 == 0 ? "float4 " : "uint3  ", local.name, " ="));
        if (check == "shifted-lines")
            return replaced(text_, "float4 main(",
                            join(std::vector<std::string>(amount + 12), isSpirv ? "\n" : "\\0A") + "float4 main(");
        if (check == "malformed-description")
            return replaced(text_, description,
                            isSpirv ? description + description.substr(description.rfind(' '))
                                    : replaced(description, ", scope:", ", arg: 7, scope:"));
        if (check == "wrong-scope" && isSpirv) {
            const std::regex parent(R"(%\w+( %\w+)$)");
            const std::string inner = descriptionOf({"float", "slip"});
            std::smatch match;
            std::regex_search(inner, match, parent);
            return replaced(text_, description, std::regex_replace(description, parent, match.str()));
        }
        if (check == "wrong-scope") {
            const std::regex scope(R"(scope: !\d+)");
            const std::string inner = descriptionOf({"float", "slip"});
            std::smatch match;
            std::regex_search(inner, match, scope);
            return replaced(text_, description, std::regex_replace(description, scope, match.str()));
        }
        if (check == "unmet-expectation")
            return replaced(text_, amount % 2 == 0 ? "gear == 1" : "gear == 3", concat("gear == ", amount + 4));
        return check == "never-updated" ? withoutUpdate(local) : withSwappedNames();
    }

private:
    [[nodiscard]] std::string descriptionOf(const Local& local) const {
        const auto lineAt = [this](std::size_t at) {
            const std::size_t begin = text_.rfind('\n', at) + 1;
            return text_.substr(begin, text_.find('\n', at) - begin);
        };
        const std::string named = lineAt(text_.find(concat('"', local.name, '"')));
        return snapshot_->isSpirv()
                   ? lineAt(text_.find(concat("DebugLocalVariable ", trimmed(named.substr(0, named.find('='))), ' ')))
                   : named;
    }

    [[nodiscard]] std::string withoutUpdate(const Local& local) const {
        std::string text = text_;
        bool isAfter = false;
        for (const Instruction& each : snapshot_->instructions) {
            isAfter = isAfter || each.location.at.line == local.assignedAt;
            const bool isItsRecord = each.role == Instruction::Role::Record &&
                                     snapshot_->variables[snapshot_->records[each.detail].variable].name == local.name;
            if (isAfter && (isItsRecord || (each.location.at.line == local.assignedAt &&
                                            snapshot_->opcodes[each.opcode] == "OpStore")))
                text.replace(each.text.offset, each.text.size, each.text.size, ' ');
        }
        return text;
    }

    /// 'torque' and 'spin' change places.
    [[nodiscard]] std::string withSwappedNames() const {
        return replaced(replaced(replaced(text_, "\"torque\"", "\"held\""), "\"spin\"", "\"torque\""), "\"held\"",
                        "\"spin\"");
    }

    std::shared_ptr<const Snapshot> snapshot_;
    std::string text_;
};

class FrontEndMutation : public TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(FrontEndMutation, IsFoundAndTheOriginalIsClean) {
    const auto& [check, format] = GetParam();
    const std::string original = dataPath(format == "spirv" ? "spirv/gears.dxc-fcgl.spv" : "dxil/gears.Od.dxil");
    const std::array<Local, 3> locals{{{"float3", "torque", 7}, {"float2", "grip", 8}, {"float3", "spin", 9}}};
    const FrontEndMutator mutator(original);
    const auto findingsOf = [&, &id = check](const std::string& text) {
        const Request request{.input = scratchFile("module.txt", text), .checking = {depthFor(id)}};
        if (id != "front-ends-disagree")
            return found(traceFor(request), id);
        const std::string witness = dataPath("hlsl/gears.ps.hlsl");
        return found(batch::compareSides({.input = witness, .passes = "none", .checking = request.checking},
                                         {{}, {request.input}}, {})
                         .sides.back()
                         .trace,
                     id);
    };
    EXPECT_THAT(findingsOf(mutator.text()), IsEmpty());
    std::mt19937 random(hashOf(check, format));
    for (int trial = 0; trial < 4; ++trial) {
        const Local& local = locals.at(random() % locals.size());
        const std::vector<Finding> findings = findingsOf(mutator.mutate(check, local, random() % 9));
        ASSERT_THAT(findings, Not(IsEmpty())) << local.name;
        if (check != "shifted-lines" && check != "unmet-expectation" && check != "front-ends-disagree") {
            EXPECT_THAT(variablesOf(findings), ElementsAre(local.name));
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, FrontEndMutation,
                         Combine(Values("never-described", "wrong-type", "shifted-lines", "malformed-description",
                                        "wrong-scope", "never-updated", "unmet-expectation", "front-ends-disagree"),
                                 Values("spirv", "dxil")),
                         [](const auto& each) {
                             return std::regex_replace(concat(std::get<0>(each.param), '_', std::get<1>(each.param)),
                                                       std::regex("-"), "_");
                         });

} // namespace
} // namespace passlens::test
