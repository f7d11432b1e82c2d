#include "core/formats/spirv/quick_listing.h"

#include "core/formats/spirv/assembly_text.h"
#include "core/formats/spirv/tools.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <deque>
#include <unordered_map>
#include <unordered_set>

namespace passlens::spirv {
namespace {

std::size_t idCountOf(const Op& op) {
    return op.idWords.size() + static_cast<std::size_t>(op.type != 0) + static_cast<std::size_t>(op.result != 0);
}

/// Equal for instructions whose text differs in ids alone.
Hash formOf(const Op& op) {
    Hash form = hashOf(op.words[0], op.code == spv::Op::OpExtInst ? op.word(3) : 0);
    auto nextId = op.idWords.begin();
    for (std::size_t at = 1 + idCountOf(op) - op.idWords.size(); at < op.words.size(); ++at) {
        if (nextId != op.idWords.end() && *nextId == at)
            ++nextId;
        else
            form = mix(mix(form, at), op.words[at]);
    }
    return form;
}

/// The name that starts at the `%` at `at`, without that.
std::string_view nameAt(std::string_view line, std::size_t at) {
    return line.substr(at + 1, line.find(' ', at) - at - 1);
}

/// Gives each id the name that the disassembler would. That tries name_0, name_1 and so on from the start for each id,
/// which takes seconds for the thousands of `param` that glslang writes.
class UniqueNames {
public:
    /// Empty unless the `OpName` is a plain word that another id already has.
    std::string renamed(const Op& op) {
        if (!named_.insert(op.word(1)).second)
            return {};
        const std::string given(op.string(2));
        std::string name = given.empty() ? "_" : given;
        std::ranges::replace_if(name, [](unsigned char each) { return each >= 0x80 || std::isalnum(each) == 0; }, '_');
        const auto [first, isNew] = nextSuffix_.try_emplace(name);
        if (isNew)
            return {};
        Index& suffix = first->second;
        std::string unique;
        while (unique.empty() || !nextSuffix_.try_emplace(unique).second)
            unique = concat(name, '_', suffix++);
        return name == given ? unique : "";
    }

private:
    std::unordered_set<Id> named_;
    std::unordered_map<std::string, Index> nextSuffix_; // Of each name that is taken.
};

class Lister {
public:
    Lister(const Module& module, std::span<Op> ops)
        : module_(module), ops_(ops), exemplars_(ops.size(), kNone), lines_(ops.size()), names_(module.idBound()) {}

    std::string list() {
        chooseExemplars();
        if (!printExemplars())
            return {};
        std::string listing = printed_.substr(0, firstLine_);
        constexpr std::size_t kUsualLine = 72;
        listing.reserve(printed_.size() + (ops_.size() * kUsualLine));
        for (Index index = 0; index < count(ops_); ++index) {
            const std::size_t begin = listing.size();
            if (exemplars_[index] == index)
                listing += lines_[index];
            else if (ops_[index].code == spv::Op::OpString)
                appendString(ops_[index], listing);
            else if (!imitate(ops_[index], lines_[exemplars_[index]], listing))
                return {};
            ops_[index].text = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(listing.size() - begin)};
            listing += '\n';
        }
        return listing;
    }

private:
    void chooseExemplars() {
        std::unordered_map<Hash, Index> firstOfForm;
        for (Index index = 0; index < count(ops_); ++index) {
            const Op& op = ops_[index];
            exemplars_[index] = index;
            // A switch's literals are read by the type of its selector.
            if (const Op* selector = op.code == spv::Op::OpSwitch ? module_.definition(op.word(1)) : nullptr)
                exemplars_[module_.indexOf(*selector)] = module_.indexOf(*selector);
            if (op.code == spv::Op::OpString)
                exemplars_[index] = kNone;
            if (op.code == spv::Op::OpSwitch || (op.code != spv::Op::OpExtInst && index < count(module_.globals())))
                continue;
            const Hash form = formOf(op);
            if (const auto known = firstOfForm.find(form); known != firstOfForm.end())
                exemplars_[index] = known->second;
            else if (!givesAName(op))
                firstOfForm.emplace(form, index);
        }
    }

    static bool givesAName(const Op& op) {
        return op.isType() || op.isConstant() || op.code == spv::Op::OpName || op.code == spv::Op::OpDecorate ||
               op.code == spv::Op::OpExtInstImport;
    }

    bool printExemplars() {
        Words words(module_.words().begin(), module_.words().begin() + kHeaderWords);
        std::vector<Index> chosen;
        std::vector<Index> renamed;
        UniqueNames names;
        bool onlyNamesSoFar = true;
        for (Index index = 0; index < count(ops_); ++index) {
            const Op& op = ops_[index];
            if (exemplars_[index] != index)
                continue;
            chosen.push_back(index);
            onlyNamesSoFar = onlyNamesSoFar && !op.isType() && !op.isConstant() && op.code != spv::Op::OpDecorate;
            const Words name =
                op.code == spv::Op::OpName && onlyNamesSoFar ? wordsOfString(names.renamed(op)) : Words{0};
            if (name.front() == 0 || name.size() + 2 > spv::OpCodeMask) {
                words.insert(words.end(), op.words.begin(), op.words.end());
                continue;
            }
            words.insert(words.end(), {static_cast<std::uint32_t>(name.size() + 2) << spv::WordCountShift |
                                           static_cast<std::uint32_t>(op.code),
                                       op.word(1)});
            words.insert(words.end(), name.begin(), name.end());
            renamed.push_back(index);
        }
        printed_ = disassemble(words);
        const std::vector<TextSpan> spans = instructionLines(printed_);
        if (spans.size() != chosen.size() || chosen.empty())
            return false;
        firstLine_ = spans.front().offset;
        for (std::size_t at = 0; at < chosen.size(); ++at) {
            lines_[chosen[at]] = std::string_view(printed_).substr(spans[at].offset, spans[at].size);
            if (printed_[spans[at].offset + spans[at].size] != '\n' || !learnName(ops_[chosen[at]], lines_[chosen[at]]))
                return false;
        }
        for (const Index index : renamed)
            lines_[index] = restored_.emplace_back(
                concat(lines_[index].substr(0, lines_[index].find('"') + 1), ops_[index].string(2), '"'));
        return true;
    }

    /// False for a name that is a number, since that would push aside the id with that number.
    bool learnName(const Op& op, std::string_view line) {
        const Id id = op.code == spv::Op::OpName || op.code == spv::Op::OpDecorate ? op.word(1) : op.result;
        if (id == 0)
            return true;
        const std::string_view name = nameAt(line, line.find('%'));
        if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0)
            return name == std::to_string(id);
        names_.resize(std::max<std::size_t>(names_.size(), std::min(id, Module::kHighestId) + 1));
        if (id < names_.size())
            names_[id] = name;
        return id < names_.size();
    }

    void appendName(Id id, std::string& listing) const {
        std::array<char, 10> digits{};
        listing += '%';
        if (id < names_.size() && !names_[id].empty())
            listing += names_[id];
        else
            listing.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), id).ptr);
    }

    /// Debug info has hundreds of strings and the whole source, which the disassembler streams a character at a time.
    void appendString(const Op& op, std::string& listing) const {
        appendName(op.result, listing);
        listing += " = OpString \"";
        for (const char character : op.string(2)) {
            if (character == '"' || character == '\\')
                listing += '\\';
            listing += character;
        }
        listing += '"';
    }

    bool imitate(const Op& op, std::string_view exemplar, std::string& listing) const {
        bool fits = !contains(exemplar, "\"");
        const auto put = [&](Id id) {
            const std::size_t at = exemplar.find('%');
            fits = fits && at != std::string_view::npos;
            if (!fits)
                return;
            listing += exemplar.substr(0, at);
            exemplar.remove_prefix(at + 1 + nameAt(exemplar, at).size());
            appendName(id, listing);
        };
        for (const Id id : {op.result, op.type})
            if (id != 0)
                put(id);
        for (const std::uint16_t at : op.idWords)
            put(op.words[at]);
        listing += exemplar;
        return fits && !contains(exemplar, "%");
    }

    const Module& module_;
    const std::span<Op> ops_;
    std::vector<Index> exemplars_; // For each op: itself, or an earlier one of its form. kNone for a string.
    std::string printed_;
    std::size_t firstLine_ = 0;
    std::deque<std::string> restored_; // The lines of OpNames, with their own words again.
    std::vector<std::string_view> lines_;
    std::vector<std::string_view> names_;
};

} // namespace

std::string quickListing(const Module& module, std::span<Op> ops) {
    return Lister(module, ops).list();
}

} // namespace passlens::spirv
