#include "tests/support/shader_generator.h"

#include "core/model/basics.h"

#include <array>
#include <random>

namespace passlens::test {
namespace {

class Generator {
public:
    explicit Generator(std::uint32_t seed) : random_(seed) {}

    GeneratedShader generate() && {
        for (const char* line : {"#version 450", "#extension GL_EXT_control_flow_attributes : require",
                                 "layout(local_size_x = 1) in;", "layout(binding = 0) buffer Data { int data[16]; };",
                                 "layout(binding = 1) uniform Given { ivec4 counts; vec4 levels; };",
                                 "struct Part { vec3 axis; int mark; };"})
            add(line);
        for (; helpers_ < 2; ++helpers_) {
            add(concat("int helper", helpers_, "(int a, inout float b, Part p) {"));
            names_ = {{{"a", "p.mark"}, {"b", "p.axis.y"}, {"p.axis"}}};
            body(4, 1);
            add(concat("return ", integer(2), ';'));
            add("}");
        }
        isInMain_ = true;
        for (const char* line : {"void main() {", "int n = counts.x & 7;", "float w = levels.x;", "Part p;",
                                 "p.axis = levels.yzw;", "p.mark = 3;", "int row[3] = int[](1, counts.y & 3, 2);"})
            add(line);
        names_ = {{{"n", "p.mark", "row[1]", "row[2]"}, {"w", "p.axis.z"}, {"p.axis"}}};
        body(12, 2);
        add("}");
        return std::move(shader_);
    }

private:
    enum Kind : std::uint8_t { Integer, Real, Vector };

    int below(int limit) { return static_cast<int>(random_() % limit); }
    std::string name(Kind kind) { return names_.at(kind)[below(count(names_.at(kind)))]; }
    std::string oneOf(std::initializer_list<const char*> words) { return *(words.begin() + below(count(words))); }

    void add(const std::string& line) {
        shader_.text += line + '\n';
        ++lines_;
    }

    // The order in which arguments are evaluated is the compiler's, so each draw has a statement of its own.
    std::string binary(const std::string& left, std::initializer_list<const char*> signs, Kind right, int depth) {
        const std::string sign = oneOf(signs);
        return concat('(', left, sign, expression(right, depth), ')');
    }

    std::string integer(int depth) {
        const int choice = below(depth == 0 ? 4 : 9);
        if (choice == 0)
            return concat(below(5));
        if (choice == 1 && !counters_.empty())
            return counters_[below(count(counters_))];
        if (choice == 2 && isInMain_)
            return oneOf({"counts.z", "counts.w", "row[n & 1]"});
        if (choice < 4)
            return name(Integer);
        if (choice > 4)
            return binary(integer(depth - 1), {" + ", " - ", " * ", " ^ "}, Integer, depth - 1);
        const std::string test = condition();
        return binary(concat(test, " ? ", integer(depth - 1)), {" : "}, Integer, depth - 1);
    }

    std::string expression(Kind kind, int depth) {
        const int choice = below(depth == 0 ? 3 : 6);
        if (kind == Integer)
            return integer(depth);
        if (choice == 0)
            return kind == Real ? oneOf({"0.5", "1.0", "0.3", "levels.w"}) : oneOf({"vec3(0.25)", "levels.xyz"});
        if (choice < 3)
            return name(kind);
        if (choice == 3)
            return kind == Real ? concat("abs(", expression(Vector, depth - 1), ".x)")
                                : concat(expression(Vector, depth - 1), ".zxy");
        return concat('(', binary(expression(kind, depth - 1), {" + ", " * "}, kind, depth - 1), " / 3.0)");
    }

    std::string condition() { return binary(concat('(', name(Integer), " & 3)"), {" < ", " == ", " != "}, Integer, 0); }

    void probe() {
        const std::string slot = concat("data[", below(16), "] += ");
        add(concat(slot, below(3) == 0 ? concat("int(", name(Real), ')') : integer(1), ';'));
        shader_.probes.insert(lines_);
    }

    void body(int statements, int depth) {
        const auto outer = names_;
        for (int at = 0; at < statements; ++at)
            statement(depth);
        probe();
        names_ = outer;
    }

    void statement(int depth) {
        const auto kind = static_cast<Kind>(below(3));
        const int choice = below(depth == 0 ? 7 : 10);
        if (choice < 2) {
            const std::string fresh = concat('v', lines_);
            add(concat(std::array{"int ", "float ", "vec3 "}.at(kind), fresh, " = ", expression(kind, 2), ';'));
            names_.at(kind).push_back(fresh);
        } else if (choice < 4) {
            const std::string target = isInMain_ && kind == Integer && below(4) == 0 ? "row[n & 1]" : name(kind);
            add(concat(target, " = ", expression(kind, below(3)), ';'));
        } else if (choice == 4) {
            probe();
        } else if (choice == 5 && helpers_ > 0) {
            const std::string call = concat(" = helper", below(helpers_), '(');
            const std::string argument = integer(1);
            add(concat(name(Integer), call, argument, isInMain_ ? ", w" : ", b", ", p);"));
        } else if (choice < 7) {
            add(concat("if ", condition()));
            const char* const plain = isInMain_ ? "n = n + 1;" : "return a;";
            add(counters_.empty() || below(3) == 0 ? plain : oneOf({"break;", "continue;"}));
        } else if (choice < 9) {
            add(concat("if ", condition(), " {"));
            body(2, depth - 1);
            add("} else {");
            body(below(2), depth - 1);
            add("}");
        } else {
            const std::string counter = counters_.emplace_back(concat('i', lines_));
            const bool unrolls = below(2) == 0;
            add(concat(unrolls ? "[[unroll]] " : "", "for (int ", counter, " = 0; ", counter,
                       unrolls ? " < 3; ++" : " < (counts.y & 3) + 1; ++", counter, ") {"));
            body(3, depth - 1);
            add("}");
            counters_.pop_back();
        }
    }

    std::mt19937 random_;
    GeneratedShader shader_;
    std::uint32_t lines_ = 0;
    std::array<std::vector<std::string>, 3> names_;
    std::vector<std::string> counters_;
    int helpers_ = 0;
    bool isInMain_ = false;
};

} // namespace

GeneratedShader generateShader(std::uint32_t seed) {
    return Generator(seed).generate();
}

} // namespace passlens::test
