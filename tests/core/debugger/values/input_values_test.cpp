// The files in values/renderdoc are RenderDoc 1.24's own exports of buffer.bin, from a capture of each shader there.
#include "core/debugger/values/values_file.h"
#include "tests/support/stepping.h"

#include <random>

namespace passlens::test {
namespace {

using namespace testing;
using Numbers = std::map<std::string, std::string>;

std::string sample(std::string_view name) {
    return dataPath(concat("values/", name));
}

/// A shader that is given values, as `step` does it.
class Shader {
public:
    explicit Shader(const std::string& path, const std::string& passes = "none")
        : inspection_(inspectionOf({.input = path, .passes = passes})),
          first_(Runnables(inspection_).first(inspection_.trace.lastStageIndex())), last_(runnableOf(inspection_)) {}

    [[nodiscard]] stepper::Inputs inputsFrom(const std::string& file) const {
        stepper::Inputs inputs = stepper::readValues(file);
        stepper::requireKnownNames(inputs, *first_.executable, file);
        stepper::placeValues(inputs, first_);
        stepper::requireKeptNames(inputs, *last_.executable);
        return inputs;
    }

    /// What the last stage read and wrote, or the refusal under "refused".
    [[nodiscard]] Numbers runFile(const std::string& file) const try {
        const stepper::Debuggee run(last_, inputsFrom(file), stepper::Debugger::Exact);
        Numbers numbers{{"ending", std::string(nameOf(run.ending().kind))}};
        for (const auto& [name, number] : run.inputsRead())
            numbers[name] = number.text();
        for (const auto& [name, output] : run.outputs())
            numbers[name] = output.number.value_or(stepper::Number{}).text();
        return numbers;
    } catch (const UserError& userError) {
        return {{"refused", userError.error.message}};
    }

    [[nodiscard]] Numbers run(std::string_view json) const { return runFile(scratchFile("values.json", json)); }

    /// `more` is further JSON members, each with a comma ahead of it.
    [[nodiscard]] Numbers run(std::string_view buffer, std::string_view content, std::string_view more = {},
                              std::string_view file = "table.csv") const {
        scratchFile(file, content);
        return run(concat("{\"", buffer, "\": \"", file, '"', more, '}'));
    }

private:
    Inspection inspection_;
    stepper::Runnable first_;
    stepper::Runnable last_;
};

Matcher<Numbers> has(const Numbers& numbers) {
    return IsSupersetOf(numbers);
}

Matcher<Numbers> refused(const std::string& cause) {
    return ElementsAre(Pair("refused", HasSubstr(cause)));
}

Shader glsl(std::string_view body, const std::string& passes = "none") {
    return Shader(scratchFile("shader.frag", concat("#version 450\nlayout(location=0) out float o;\n", body, '\n')),
                  passes);
}

TEST(Tables, MatricesGoByRowAndColumn) {
    const Numbers moved{
        {"gl_Position.x", "11.0"}, {"gl_Position.y", "22.0"}, {"gl_Position.z", "33.0"}, {"gl_Position.w", "1.0"}};
    const Shader camera(sample("mvp.vert"));
    EXPECT_THAT(camera.runFile(sample("camera_csv.json")), has(moved));
    EXPECT_THAT(camera.runFile(sample("camera_bin.json")), has(moved));
    const Shader bones(sample("bones.vert"));
    EXPECT_THAT(bones.runFile(sample("bones.json")), has(moved));
    const std::string heading = "Element, bones.x, bones.y, bones.z, bones.w\n";
    for (const char* row : {"0, \"1\n0\n0\n0\", \"0\n1\n0\n0\", \"0\n0\n1\n0\", \" 10\n 20\n 30\n 1\"\n",
                            "0, 1, 0, 0, 10, 0, 1, 0, 20, 0, 0, 1, 30, 0, 0, 0, 1\n"})
        EXPECT_THAT(bones.run("Bones", heading + row, R"(, "pos": [1, 2, 3])"), has(moved)) << row;
    EXPECT_THAT(bones.run("Bones", heading + "0, 1, 2, 3, 4\n"),
                refused("line 2: the cell for 'bones.x' takes 4 lines"));
}

TEST(Tables, RowsAndColumnsGoWhereTheirNamesSay) {
    EXPECT_THAT(Shader(sample("header.comp")).runFile(sample("header.json")), has({{"o[0]", "1.0"}, {"o[1]", "2.0"}}));
    EXPECT_THAT(Shader(sample("words.comp")).runFile(sample("hex.json")),
                has({{"o[0]", "16"}, {"o[1]", "256"}, {"o[2]", "482"}}));
    const Shader shader(sample("buf.cs.hlsl"));
    for (const char* name : {"good.json", "good-txt.json", "sorted-csv.json"})
        EXPECT_THAT(shader.runFile(sample(name)), has({{"result[0]", "1227.25"}})) << name;
    EXPECT_THAT(shader.runFile(sample("cb.json")), has({{"result[0]", "1229.75"}}));
}

TEST(Tables, WhatIsNotCertainIsRefusedWithItsLine) {
    const Shader shader(sample("buf.cs.hlsl"));
    for (const auto& [name, cause] : {std::pair("cb2.json", "cb2.csv: line 2: '2,00', for 'gain', may have decimal"),
                                      {"cb3.json", "cb3.csv: line 2: 'n/a', for 'gain', is not a number"},
                                      {"emptycell.json", "emptycell.csv: line 2: the cell for 'bones[0].w' is empty"},
                                      {"short.json", "short.csv: line 1: this table has no column for 'bones[0].w'"}})
        EXPECT_THAT(shader.runFile(sample(name)), refused(cause));
    const std::string good = readBytes(sample("good.csv"));
    for (const auto& [from, to, cause] :
         {std::tuple("Element,pos.x,pos.y,pos.z,w\n", "", "line 1: a table starts with a heading"),
          {"\n1,", "\n0,", "line 3: element 0 is also at line 2"},
          {"\n1,", "\n7,", "line 4: this is element 2, and no row has element 1"},
          {"\n1,", "\n...,", "line 3: '...' is not the number of an element"},
          {"pos.z", "pos.y", "line 2: 'bones[0].pos.y' is given twice"},
          {"pos.z", "pos.w", "line 1: 'pos.w' is no part of 'bones[0]', whose members are pos, w"},
          {"2.25", "2,25", "line 2: this row does not have the heading's 5 cells"},
          {"2.25,", "", "line 2: this row does not have the heading's 5 cells"},
          {"1234.5", "\"1,234.5\"", "line 3: '1,234.5', for 'bones[1].w', has a comma"},
          {"1234.5", "\"1234.5", "line 3: a quote is never closed"},
          {"1234.5", "1e39", "line 3: '1e39', for 'bones[1].w', is out of range for a 32-bit float"}})
        EXPECT_THAT(shader.run("bones", replaced(good, from, to)), refused(cause));
    const std::string constants = readBytes(sample("cb.csv"));
    for (const auto& [from, to, cause] : {std::tuple("gain,2,0,float\n", "", "has no row for 'gain'"),
                                          {"gain,2,", "gain,,", "line 3: the cell for 'gain' is empty"},
                                          {"gain,2,", "gian,2,", "line 3: 'gian' is no part of 'P'"},
                                          {"gain,2,", "off,2,", "line 3: 'off' is given twice"},
                                          {"0.5, 0.25", "0,50", "line 2: '0,50', for 'off', may have decimal commas"},
                                          {"0.5, 0.25", "0.5", "line 2: 'off' takes 2 numbers, and this row has 1"}})
        EXPECT_THAT(shader.run("P", replaced(constants, from, to)), refused(cause));
    EXPECT_THAT(shader.run("P", replaced(constants, "gain,2,0,float\n", ""), R"(, "gain": 3)"), has({{"gain", "3.0"}}));
    EXPECT_THAT(shader.run("P", "four", "", "short.bin"), refused("this file gives 4 bytes, and the buffer has "));
}

TEST(Tables, HowAFileIsSavedMakesNoDifference) {
    const Shader shader(sample("buf.cs.hlsl"));
    const std::string good = readBytes(sample("good.csv"));
    const auto with = [&good](char from, std::string_view to) {
        std::string text;
        for (const char each : good)
            text += each == from ? std::string(to) : std::string(1, each);
        return text;
    };
    std::string wide = "\xff\xfe";
    for (const char each : good)
        wide += {each, '\0'};
    const Numbers expected = shader.run("bones", good);
    ASSERT_THAT(expected, has({{"bones[1].w", "1234.5"}}));
    for (const std::string& text : {"\xef\xbb\xbf" + good, wide, with('\n', "\r\n"), with('\n', ",,\n\n"),
                                    with(',', ";"), with(',', "\t"), "Bones, frame 12\n\n" + good})
        for (const char* file : {"table.CSV", "table", "table.bin"})
            EXPECT_EQ(shader.run("bones", text, "", file), expected) << file << ": " << text;
    EXPECT_THAT(shader.run("bones", "1,2,3,4\n5,6,7,8\n", "", "table"), refused("a table starts with a heading"));
}

TEST(Tables, RenderDocsOwnExportsGiveWhatTheBytesDo) {
    const auto exported = [](const Shader& shader, std::string_view buffer, std::string_view name) {
        return shader.run(buffer, readBytes(sample(concat("renderdoc/", name))), "", name);
    };
    const Shader scene(sample("renderdoc/scene.comp"));
    const Numbers fixed{{"o[0]", "13.5"}, {"o[1]", "18.5"}, {"o[2]", "20.5"}, {"o[3]", "27.5"},
                        {"o[4]", "35.5"}, {"o[5]", "40.5"}, {"o[6]", "42.5"}};
    const Numbers items{{"o[7]", "62.5"}, {"o[8]", "66.5"}};
    EXPECT_THAT(exported(scene, "Scene", "buffer.bin"), AllOf(has(fixed), has(items)));
    EXPECT_THAT(exported(scene, "Scene", "words.csv"), AllOf(has(fixed), has(items)));
    EXPECT_THAT(exported(scene, "Scene", "scene-fixed.csv"), has(fixed));
    EXPECT_THAT(exported(scene, "Scene", "scene-items.csv"), has(items));
    EXPECT_THAT(scene.run("Scene", replaced(readBytes(sample("renderdoc/scene-fixed.csv")),
                                            "gain,\"18.50\",72,float\ngain,\"20.50\",80,float",
                                            "gain,\"20.50\",80,float\ngain,\"18.50\",72,float")),
                refused("line 9: 'gain' stands where 'key.gain' would"));

    const Shader bones(sample("renderdoc/bones.cs.hlsl"));
    for (const char* name : {"buffer.bin", "bones.csv"})
        EXPECT_THAT(exported(bones, "bones", name), has({{"o[0]", "48.5"}, {"o[1]", "58.5"}, {"o[2]", "68.5"}}))
            << name;
}

TEST(Tables, AnHlslMatrixIsTheSameFromEitherApiInEitherFormat) {
    const auto camera = [](std::string_view major, bool isTransposed) {
        std::string text = concat("Name,Value,Byte Offset,Type\nviewProjection,,0,float4x4 ", major, '\n');
        for (int row = 0; row < 4; ++row) {
            std::vector<std::string> cells;
            for (int column = 0; column < 4; ++column)
                cells.push_back(concat(isTransposed ? (10 * column) + row : (10 * row) + column, ".00"));
            text += concat("viewProjection.row", row, ",\"", join(cells, ", "), "\",,float4\n");
        }
        return text + "pick,\"1\",64,uint\n";
    };
    const std::string direct3d = "Element, transform.x, transform.y, transform.z, transform.w, weight\n"
                                 "0, 0\n10\n20, 1\n11\n21, 2\n12\n22, 3\n13\n23, 0.5\n";
    const std::string vulkan =
        "Element, _child0.transform.x, _child0.transform.y, _child0.transform.z, _child0.weight\n"
        "0, 0\n1\n2\n3, 10\n11\n12\n13, 20\n21\n22\n23, 0.5\n";
    for (const char* name : {"hlsl/aggregates.vs.hlsl", "spirv/aggregates.dxc-O3.spv", "dxil/aggregates.O3.dxil"}) {
        SCOPED_TRACE(name);
        const Shader shader(dataPath(name));
        for (const std::string& table : {camera("(column_major)", false), camera("(row_major)", true)})
            EXPECT_THAT(shader.run("Camera", table), has({{"viewProjection[1].z", "12.0"}, {"pick", "1"}}));
        for (const std::string& table : {direct3d, vulkan})
            EXPECT_THAT(shader.run("bones", table, R"(, "joints": [0, 0])"),
                        has({{"bones[0].transform[1].w", "13.0"}, {"bones[0].weight", "0.5"}, {"ending", "returned"}}));
        EXPECT_THAT(shader.run("bones", direct3d, R"(, "joints": [0, 1])"), has({{"ending", "out-of-bounds"}}));
    }
    EXPECT_THAT(Shader(dataPath("spirv/aggregates.dxc-O3.spv")).run("Camera", camera("", false)),
                refused("line 3: the table does not say whether it is from Direct3D or from Vulkan"));
}

TEST(Tables, AMeshsRowsGoByIndex) {
    const Shader shader(sample("header.comp"));
    const std::string mesh = "VTX, IDX, pos.x, pos.y\n0, 1, 3.00, 4.00\n1, 0, 1.00, 2.00\n2, --,  Restart,  Restart\n";
    EXPECT_THAT(shader.run("Lights", mesh + "3, 1, 3.00, 4.00\n"), has({{"o[0]", "1.0"}, {"o[1]", "2.0"}}));
    EXPECT_THAT(shader.run("Lights", mesh + "3, 1, 3.00, 5.00\n"), refused("line 5: element 1 is also at line 2"));
}

TEST(Tables, DigitsAreReadInOneRadixOrNotAtAll) {
    const Shader shader(sample("words.comp"));
    const auto second = [&](std::string_view a, std::string_view b) {
        return shader.run("In", concat("Element, data\n0, ", a, "\n1, ", b, "\n2, ", a, '\n'));
    };
    EXPECT_THAT(second("7", "10000000"), has({{"o[1]", "10000000"}}));
    EXPECT_THAT(second("00000007", "10000000"), has({{"o[1]", "268435456"}}));
    EXPECT_THAT(second(std::string(32, '0'), std::string(29, '0') + "101"), has({{"o[1]", "5"}}));
    EXPECT_THAT(second("20000000", "10000000"), refused("may be decimal or hexadecimal"));
    EXPECT_THAT(second("7", "010"), refused("line 3: '010', for 'data[1]', may be decimal or hexadecimal"));
    EXPECT_THAT(second("7", "1.00E+02"), refused("is written as a float"));
    EXPECT_THAT(second("7", "-1"), refused("is out of range for a 32-bit unsigned integer"));
}

TEST(Tables, RowsWithoutNumbersCountFromTheTop) {
    const Shader shader(sample("words.comp"));
    EXPECT_THAT(shader.run("In", "data\n5\n6\n7\n\n"), has({{"o[1]", "6"}}));
    EXPECT_THAT(shader.run("In", "data\n5\n\n7\n8\n"), refused("line 3: this row is empty"));
}

TEST(Tables, ABlocksOnlyMemberIsItsArrayOrItsMatrix) {
    const Shader array = glsl("layout(binding=0) buffer B { vec2 m[2]; };\nvoid main() { o = m[1].x; }");
    EXPECT_THAT(array.run("B", "Element, m.x, m.y\n0, 1, 2\n1, 3, 4\n"), has({{"o", "3.0"}}));
    EXPECT_THAT(array.run("B", "Element, m.x, m.y\n0, 1, 2\n"), refused("'m' takes 2 rows, and the table has 1"));
    const Shader matrix = glsl("layout(binding=0) buffer B { mat2 m; };\nvoid main() { o = m[1].x; }");
    EXPECT_THAT(matrix.run("B", "Element, m.x, m.y\n0, 1\n3, 2\n4\n"), has({{"o", "2.0"}}));
}

TEST(Tables, ABufferOfMatricesNeedsAHeadingThatTellsItsApi) {
    const Shader shader(scratchFile(
        "ms.ps.hlsl", "StructuredBuffer<float2x2> ms;\nfloat4 main() : SV_Target { return ms[0][0][1]; }\n"));
    const auto under = [&](std::string_view stem) {
        return shader.run("ms", concat("Element, ", stem, ".x, ", stem, ".y\n0, 1\n3, 2\n4\n"));
    };
    EXPECT_THAT(under("float2x2"), has({{"return.x", "2.0"}}));
    EXPECT_THAT(under("@data"), has({{"return.x", "3.0"}}));
    EXPECT_THAT(under("mine"), refused("from Direct3D or from Vulkan"));
}

TEST(Tables, TheLastRowEndsAnOpenArray) {
    const Shader shader = glsl("layout(binding=0) buffer B { uint n; vec3 v[]; };\nvoid main() { o = v.length(); }");
    EXPECT_THAT(shader.run("B", "Element, v.x, v.y, v.z\n0, 1, 2, 3\n1, 4, 5, 6\n"), has({{"o", "2.0"}}));
}

TEST(Tables, ValuesFollowMembersThatAPassRemovesOrMoves) {
    EXPECT_THAT(Shader(sample("dead.frag"), "size").runFile(sample("dead.json")), has({{"o", "2.0"}}));
    const Shader packed = glsl("layout(binding=0) uniform U { float a[2]; float gain; };\nvoid main() { o = gain; }",
                               "--struct-packing=U:std430");
    std::string bytes(36, '\0');
    bytes.back() = '\x40';
    EXPECT_THAT(packed.run("U", bytes, "", "u.bin"), has({{"o", "2.0"}}));

    const std::string nameless =
        scratchFile("nameless.spv", traceOf(sample("dead.frag"), "strip-debug").stages.back().snapshot->module.binary);
    const Shader numbered(nameless, "eliminate-dead-members");
    EXPECT_THAT(numbered.run("set0_binding0", "Name,Value\n_child0,1\n_child1,2\n"), has({{"location0", "2.0"}}));
    EXPECT_THAT(numbered.run(R"({"set0_binding0.member1": 3})"), has({{"location0", "3.0"}}));
    EXPECT_THAT(Shader(sample("dead.frag"), "strip-debug").runFile(sample("dead.json")),
                refused("a pass may have renamed it to 'set0_binding0'"));
}

TEST(Tables, ShuffledOnesGiveTheSameValuesAndDamagedOnesNoOthers) {
    const Shader shader = glsl("struct P { vec2 at; int n; };\nlayout(binding=0) buffer B { uint head; P ps[]; };\n"
                               "void main() { for (int i = 0; i < 4; ++i) o += ps[i].at.x + ps[i].at.y + ps[i].n; }");
    const std::array<std::string, 4> names{"Element", "at.x", "at.y", "n"};
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        std::array<std::size_t, 4> columns{0, 1, 2, 3};
        std::array<std::size_t, 4> elements = columns;
        std::ranges::shuffle(columns, random);
        std::ranges::shuffle(elements, random);
        Numbers expected;
        std::vector<std::vector<std::string>> rows(1);
        for (const std::size_t column : columns)
            rows[0].push_back((column == 0 ? "" : "ps.") + names.at(column));
        for (const std::size_t element : elements) {
            rows.emplace_back();
            for (const std::size_t column : columns) {
                const std::string number = concat(static_cast<int>(random() % 2000) - 1000, column == 3 ? "" : ".25");
                rows.back().push_back(column == 0 ? concat(element) : number);
                if (column != 0)
                    expected[concat("ps[", element, "].", names.at(column))] = number;
            }
        }
        const auto run = [&] {
            std::string text;
            for (const std::vector<std::string>& row : rows)
                text += join(row, ", ") + '\n';
            return shader.run("B", text);
        };
        ASSERT_THAT(run(), has(expected)) << seed;
        std::vector<std::string>& row = rows[random() % rows.size()];
        const auto cell = row.begin() + static_cast<std::ptrdiff_t>(random() % row.size());
        if (seed % 3 == 0)
            row.erase(cell);
        else if (seed % 3 == 1)
            row.insert(cell, "5");
        else
            cell->clear();
        ASSERT_THAT(run(), refused("table.csv: line ")) << seed;
    }
}

TEST(GivenValues, SeedIsAnInputWhereTheShaderHasOne) {
    const Shader with(sample("seed.hlsl"));
    EXPECT_THAT(with.runFile(sample("seed.json")), has({{"return.x", "1234.0"}}));
    EXPECT_EQ(with.inputsFrom(sample("seed.json")).seed, 0U);
    const Shader without(sample("dead.frag"));
    EXPECT_EQ(without.inputsFrom(sample("seed.json")).seed, 1234U);
    EXPECT_THAT(without.run(R"({"seed": 4294967296})"), refused("the shader has no input 'seed'"));
}

TEST(GivenValues, NoneIsDroppedOrChangedWithoutAWord) {
    const Shader shader(dataPath("spirv/aggregates.dxc-O3.spv"));
    scratchFile("a.bin", std::string(256, '\0'));
    for (const auto& [json, cause] :
         {std::pair(R"({"pick": 1, "pick": 2})", R"("pick" stands twice)"),
          {R"({"normal": [1], "normal.x": 2})", "'normal.x' is given twice"},
          {R"({"normal.x": 1, "NORMAL0.x": 2})", "is given twice, also as"},
          {R"({"normal": [1, 2, 3, 4]})", "no input 'normal[3]', since 'normal' has 3 elements"},
          {R"({"normal": 1})", "'normal' has several parts"},
          {R"({"normal": []})", "'normal' is neither a number nor the name of a file"},
          {R"({"bones[01].weight": 1})", "no input 'bones[01].weight'"},
          {R"({"pick": -1})", "-1, for 'pick', is out of range for a 32-bit unsigned integer"},
          {R"({"pick": 4294967296})", "is out of range"},
          {R"({"pick": 1.5})", "is not a whole number"},
          {R"({"normal.x": 1e39})", "is out of range for a 32-bit float"},
          {R"({"normal": "a.bin"})", "'normal' is no buffer"},
          {R"({"bones[1]": "a.bin"})", "give the file to 'bones'"}})
        EXPECT_THAT(shader.run(json), refused(cause)) << json;
    EXPECT_THAT(shader.run(R"({"NORMAL0": [1, "0x40000000"], "pick": 2.0, "bones": [{"weight": 3}], "joints.x": 0})"),
                has({{"normal.x", "1.0"}, {"normal.y", "2.0"}, {"pick", "2"}, {"bones[0].weight", "3.0"}}));
    const Shader textured(dataPath("dxil/texture_param.O3.dxil"));
    EXPECT_THAT(textured.run(R"({"albedoMap": "a.bin"})"), refused("takes one colour"));
    EXPECT_THAT(textured.run(R"({"albedoMap": [1, 0, 0, 1]})"), has({{"ending", "returned"}}));
}

TEST(GivenValues, AnIntegerFitsExactlyWhenItSurvives) {
    std::mt19937_64 random(3);
    for (int trial = 0; trial < 2000; ++trial) {
        const Numeric type{trial % 2 == 0 ? Numeric::Kind::Signed : Numeric::Kind::Unsigned,
                           static_cast<std::uint8_t>(8U << (random() % 4))};
        const std::uint64_t magnitude = (std::uint64_t{1} << (random() % 64)) + (random() % 2);
        const std::string text = concat(random() % 2 == 0 ? "-" : "", magnitude - (magnitude > 2 ? random() % 2 : 0));
        ASSERT_EQ(stepper::whyUnfit(text, type).empty(),
                  stepper::parseNumber(text, type).value_or(stepper::Number{}).text() == text)
            << text;
    }
}

TEST(GivenValues, DxcsStagesAreCheckedFromTheFirstThatRuns) {
    const Shader shader(dataPath("dxil/replay"), "");
    EXPECT_THAT(shader.run(R"({"input.vu": [1, 2]})"), refused("no input 'input.vu[0]'"));
    EXPECT_THAT(shader.run(R"({"input.uv": [1, 2]})"), has({{"input.uv.y", "2.0"}}));
}

} // namespace
} // namespace passlens::test
