#include "core/formats/llvm/legacy_form.h"

#include "core/formats/llvm/pointees.h"

#include "core/source/lines.h"

#include <llvm/Bitstream/BitCodes.h>

#include <map>

namespace passlens::ir {
namespace {

constexpr std::string_view kDeclare = "llvm.dbg.declare";
constexpr unsigned kCharacterBits = 6;

unsigned characterAt(std::string_view bytes, std::size_t bit) {
    const unsigned pair = static_cast<unsigned char>(bytes[bit / 8]) |
                          (static_cast<unsigned>(static_cast<unsigned char>(bytes[(bit / 8) + 1])) << 8U);
    return pair >> (bit % 8) & ((1U << kCharacterBits) - 1);
}

/// Where the field's value starts in a metadata node's line, outside its strings; npos if it has none.
std::size_t findField(std::string_view line, std::string_view name) {
    bool quoted = false;
    for (std::size_t at = 1; at < line.size(); ++at) {
        quoted = quoted != (line[at] == '"');
        if (!quoted && (line[at - 1] == '(' || line[at - 1] == ' ') && line.substr(at).starts_with(name) &&
            line.substr(at + name.size()).starts_with(": "))
            return at;
    }
    return std::string_view::npos;
}

/// Removes a field and returns its value, which may hold brackets, quotes and commas of its own.
std::string takeField(std::string& line, std::string_view name) {
    const std::size_t start = findField(line, name);
    if (start == std::string::npos)
        return {};
    std::size_t end = start;
    bool quoted = false;
    for (int depth = 0; end < line.size() && (quoted || depth > 0 || (line[end] != ',' && line[end] != ')')); ++end) {
        quoted = quoted != (line[end] == '"');
        if (!quoted)
            depth += static_cast<int>(contains("([{<", {&line[end], 1})) -
                     static_cast<int>(contains(")]}>", {&line[end], 1}));
    }
    std::string value = line.substr(start + name.size() + 2, end - start - name.size() - 2);
    const bool isFirst = line[start - 1] == '(';
    line.erase(isFirst ? start : start - 2, end - start + (isFirst && !line.substr(end).starts_with(", ") ? 0 : 2));
    return value;
}

void replaceFirst(std::string& line, std::string_view from, std::string_view to) {
    if (const std::size_t at = line.find(from); at != std::string::npos)
        line.replace(at, from.size(), to);
}

/// "@name" in "void ()* @name".
std::string globalIn(std::string_view value) {
    const std::size_t at = value.find("* @");
    return at == std::string_view::npos ? "" : std::string(value.substr(at + 2));
}

/// A resource's row says what the resource is only by the type of an undefined pointer.
void keepTypeOfResource(std::string& line) {
    constexpr std::string_view kPointer = "* undef";
    const std::size_t begin = line.find(", ") + 2;
    const std::size_t end = line.find(concat(kPointer, ", !\""));
    if (end != std::string::npos && end > begin && line[begin] != '!')
        line.replace(begin, end + kPointer.size() - begin,
                     concat("!{!\"", kTypedPointerMark, "\", ptr undef, ", line.substr(begin, end - begin), " undef}"));
}

class Moderniser {
public:
    explicit Moderniser(std::string_view text) {
        for (const std::string_view line : splitLines(text)) {
            const std::string& kept = lines_.emplace_back(trimmed(line));
            if (kept.starts_with('!') && contains(kept, "!DICompileUnit("))
                unit_ = kept.substr(0, kept.find(' '));
        }
    }

    std::string run() {
        for (std::string& line : lines_)
            if (line.starts_with('!') && line.ends_with(')'))
                moderniseNode(line);
            else if (line.starts_with('!') && contains(line, " = !{i32 "))
                keepTypeOfResource(line);
        for (std::string& line : lines_) {
            if (!line.starts_with('!')) {
                replaceFirst(line, concat('@', kDeclare), concat('@', kHiddenDeclare));
                // A declaration's attachments have moved ahead of its type.
                if (const std::size_t attachment = line.find(" !dx.", line.rfind(')'));
                    line.starts_with("declare ") && attachment != std::string::npos)
                    line.erase(attachment);
                // These now need a type, and say nothing about debug info.
                for (const std::string_view attribute : {" sret ", " sret,", " sret)", " byval "})
                    while (contains(line, attribute))
                        replaceFirst(line, attribute, attribute.substr(attribute.size() - 1));
            }
            attach(line);
        }
        return join(lines_, "\n");
    }

private:
    void moderniseNode(std::string& line) {
        const std::string id = line.substr(0, line.find(' '));
        const std::size_t kindStart = line.find("!DI");
        const std::string kind =
            kindStart == std::string::npos ? "" : line.substr(kindStart + 3, line.find('(') - kindStart - 3);
        if (kind == "CompileUnit") {
            takeField(line, "subprograms");
        } else if (kind == "Subprogram") {
            replaceFirst(line, " variables: ", " retainedNodes: ");
            attachments_[globalIn(takeField(line, "function"))] = id;
            if (contains(line, "isDefinition: true")) {
                replaceFirst(line, " = !DI", " = distinct !DI");
                line.insert(line.size() - 1, ", unit: " + unit_);
            }
        } else if (kind == "LocalVariable") {
            takeField(line, "tag");
        } else if (kind == "GlobalVariable") {
            attachments_[globalIn(takeField(line, "variable"))] = id;
            line =
                concat(id, " = !DIGlobalVariableExpression(var: ", line.substr(kindStart), ", expr: !DIExpression())");
        } else if (kind == "Namespace") {
            takeField(line, "file");
            takeField(line, "line");
        } else if (kind == "Expression") {
            replaceFirst(line, "DW_OP_plus,", "DW_OP_plus_uconst,");
            replaceFirst(line, "DW_OP_bit_piece", "DW_OP_LLVM_fragment");
        }
    }

    /// The links between descriptions and what they describe now run the other way.
    void attach(std::string& line) const {
        const bool isFunction = line.starts_with("define ") && line.ends_with('{');
        const std::size_t start = isFunction ? line.find(" @") + 1 : 0;
        if (line.size() < start + 2 || line[start] != '@')
            return;
        const std::size_t end =
            line[start + 1] == '"' ? line.find('"', start + 2) + 1 : line.find_first_of(" (", start);
        const auto found = attachments_.find(line.substr(start, end - start));
        if (found != attachments_.end())
            line.insert(line.size() - (isFunction ? 1 : 0),
                        concat(isFunction ? "!dbg " : ", !dbg ", found->second, ' '));
    }

    std::vector<std::string> lines_;
    std::string unit_ = "null";
    std::map<std::string, std::string> attachments_;
};

} // namespace

std::string withDeclaresHidden(std::string_view bitcode) {
    // Old symbol tables hold such a name in six bits a character, at any bit of the stream. Only its first differs.
    std::string bytes(bitcode);
    const std::size_t nameBits = kDeclare.size() * kCharacterBits;
    const unsigned first = llvm::BitCodeAbbrevOp::EncodeChar6(kDeclare[0]);
    for (std::size_t bit = 0; bit + nameBits + 16 < bytes.size() * 8; ++bit) {
        if (characterAt(bytes, bit) != first)
            continue;
        std::size_t matched = 1;
        while (matched < kDeclare.size() && characterAt(bytes, bit + (matched * kCharacterBits)) ==
                                                llvm::BitCodeAbbrevOp::EncodeChar6(kDeclare[matched]))
            ++matched;
        const unsigned difference = matched < kDeclare.size()
                                        ? 0
                                        : (first ^ llvm::BitCodeAbbrevOp::EncodeChar6(kHiddenDeclare[0])) << (bit % 8);
        bytes[bit / 8] = static_cast<char>(static_cast<unsigned char>(bytes[bit / 8]) ^ (difference & 0xffU));
        bytes[(bit / 8) + 1] = static_cast<char>(static_cast<unsigned char>(bytes[(bit / 8) + 1]) ^ (difference >> 8U));
    }
    return bytes;
}

bool isLegacyText(std::string_view text) {
    return contains(text, concat("target triple = \"", kDxcTriple, '"')) && contains(text, "!DICompileUnit(") &&
           !contains(text, "emissionKind: FullDebug");
}

std::vector<std::string> pointeesInDefinition(std::string_view line) {
    std::vector<std::string> pointees;
    std::size_t start = 0;
    bool quoted = false;
    int depth = 0;
    for (std::size_t at = line.find(" @"); at < line.size(); ++at) {
        quoted = quoted != (line[at] == '"');
        if (quoted)
            continue;
        depth +=
            static_cast<int>(contains("([{<", {&line[at], 1})) - static_cast<int>(contains(")]}>", {&line[at], 1}));
        if (depth == 0 && line[at] == ')')
            break;
        if (depth == 1 && (line[at] == ',' || (line[at] == '(' && pointees.empty()))) {
            start = at + 1;
            pointees.emplace_back();
        } else if (depth == 1 && line[at] == '*' && !pointees.empty()) {
            pointees.back() = trimmed(line.substr(start, at - start));
        }
    }
    return pointees;
}

std::string modernisedText(std::string_view text) {
    return Moderniser(text).run();
}

} // namespace passlens::ir
