#include "core/model/keywords.h"
#include "core/reduce/module_text.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>

namespace passlens::repro {
namespace {

using Cuts = std::vector<Cut>;
using Statements = std::vector<Statement>;

bool opensFunction(const Statement& statement) {
    return statement.opcode() == "OpFunction" || statement.opcode() == "define";
}

bool closesFunction(const Statement& statement) {
    return statement.opcode() == "OpFunctionEnd" || statement.opcode() == "}";
}

/// It says something about its first operand, and does not keep that alive.
bool annotates(const Statement& statement) {
    return statement.opcode().starts_with("Op") &&
           (statement.opcode().ends_with("Name") || contains(statement.opcode(), "Decorate"));
}

/// Each of `ids` goes from annotations and from the entry point's interface too.
void addMentions(const std::string& text, const Statements& all, const std::set<std::string_view>& ids, Cut& cut) {
    for (const Statement& statement : all) {
        if (annotates(statement) && ids.contains(statement.word(1)))
            cut.push_back(statement.removal());
        for (std::size_t at = 4; statement.opcode() == "OpEntryPoint" && at < statement.words.size(); ++at)
            if (ids.contains(statement.words[at]))
                cut.push_back(replacing(text, statement.words[at], {}));
    }
}

std::map<std::string_view, Index> usesIn(const Statements& all) {
    std::map<std::string_view, Index> uses;
    for (const Statement& statement : all)
        for (std::size_t at = statement.result().empty() ? 0 : 1;
             !annotates(statement) && at < (statement.opcode() == "OpEntryPoint" ? 3 : statement.words.size()); ++at)
            ++uses[statement.word(at)];
    return uses;
}

/// What nothing uses, and then what only that used, as one cut. Records and calls act by themselves, so they stay.
Cuts unused(const std::string& text) {
    const Statements all = statementsOf(text);
    std::map<std::string_view, Index> uses = usesIn(all);
    std::set<std::string_view> gone;
    Cut cut;
    for (std::size_t before = SIZE_MAX; std::exchange(before, gone.size()) != gone.size();) {
        for (const auto& statement : std::views::reverse(all)) {
            const std::string_view id = statement.result();
            const bool acts =
                isAmong(statement.opcode(), " OpFunction OpFunctionParameter OpLabel OpFunctionCall ") ||
                (id.starts_with('!') && std::isdigit(id.back()) == 0) ||
                isAmong(statement.word(5),
                        " DebugScope DebugNoScope DebugLine DebugNoLine DebugValue DebugDeclare "
                        "DebugFunctionDefinition DebugEntryPoint DebugLocalVariable DebugSourceContinued ");
            if (id.empty() || !contains("%@!", id.substr(0, 1)) || acts || uses[id] > 0 || !gone.insert(id).second)
                continue;
            cut.push_back(statement.removal());
            for (const std::string_view word : std::span(statement.words).subspan(1))
                --uses[word];
        }
    }
    addMentions(text, all, gone, cut);
    return {cut};
}

Cuts functions(const std::string& text) {
    const Statements all = statementsOf(text);
    Cuts cuts;
    for (auto first = std::ranges::find_if(all, opensFunction); first != all.end();
         first = std::find_if(first + 1, all.end(), opensFunction)) {
        const auto last = std::find_if(first, all.end() - 1, closesFunction);
        std::set<std::string_view> ids;
        std::transform(first, last, std::inserter(ids, ids.end()), [](const Statement& each) { return each.result(); });
        addMentions(text, all, ids, cuts.emplace_back(Cut{{first->begin, last->end, {}}}));
    }
    return cuts;
}

/// An instruction goes, and any value that it gave is undefined.
Cuts instructions(const std::string& text, bool isSpirv) {
    const Statements all = statementsOf(text);
    std::map<std::string_view, Index> uses = usesIn(all);
    Cuts cuts;
    auto function = all.end();
    for (auto statement = all.begin(); statement != all.end(); ++statement) {
        function = opensFunction(*statement) ? statement : function;
        const bool holdsItTogether =
            isAmong(statement->opcode(),
                    " OpFunction OpFunctionParameter OpLabel OpBranch OpBranchConditional OpSwitch OpReturn "
                    "OpReturnValue OpKill OpUnreachable OpLoopMerge OpSelectionMerge OpFunctionEnd OpUndef define br "
                    "ret switch unreachable } ] ") ||
            statement->word(1) == ":";
        const std::string_view id = statement->result();
        if (function != all.end() && !holdsItTogether && (uses[id] == 0 || id.empty())) {
            cuts.push_back({statement->removal()});
        } else if (function != all.end() && !holdsItTogether && isSpirv && statement->opcode() != "OpVariable") {
            cuts.push_back({statement->removal(concat(id, " = OpUndef ", statement->word(3), '\n'))});
        } else if (function != all.end() && !holdsItTogether && !isSpirv) {
            Cut& cut = cuts.emplace_back(Cut{statement->removal()});
            for (auto user = function; user != all.end() && !closesFunction(*user); ++user)
                for (const std::string_view word : user->words)
                    if (word == id)
                        cut.push_back(replacing(text, word, "undef"));
        }
        function = closesFunction(*statement) ? all.end() : function;
    }
    return cuts;
}

/// A selection or a loop is skipped whole, and a block joins the one that alone jumps to it.
Cuts blocks(const std::string& text) {
    const Statements all = statementsOf(text);
    std::map<std::string_view, Index> uses = usesIn(all);
    Cuts cuts;
    for (auto statement = all.begin(); statement != all.end(); ++statement) {
        const std::string_view target = statement->word(1);
        if (isAmong(statement->opcode(), " OpSelectionMerge OpLoopMerge ")) {
            if (const auto merge = std::ranges::find(statement, all.end(), target, &Statement::result);
                merge != all.end())
                cuts.push_back({{statement->begin, merge->begin, concat("OpBranch ", target, '\n')}});
        } else if (statement->opcode() == "OpBranch" && uses[target] == 1 && statement + 1 != all.end() &&
                   statement[1].result() == target) {
            addMentions(text, all, {target}, cuts.emplace_back(Cut{{statement->begin, statement[1].end, {}}}));
        }
    }
    return cuts;
}

/// Those that nothing would miss: names, capabilities, descriptions, source text.
Cuts declarations(const std::string& text) {
    const Statements all = statementsOf(text);
    std::map<std::string_view, Index> uses = usesIn(all);
    Cuts cuts;
    bool inFunction = false;
    for (const Statement& statement : all) {
        inFunction = inFunction || opensFunction(statement);
        if (!inFunction && statement.word(5) == "DebugSource" && !statement.word(7).empty())
            cuts.push_back({replacing(text, statement.word(7), {})});
        else if (!inFunction && (statement.result().empty() || uses[statement.result()] == 0) &&
                 !isAmong(statement.opcode(), " OpMemoryModel OpEntryPoint target "))
            cuts.push_back({statement.removal()});
        inFunction = inFunction && !closesFunction(statement);
    }
    return cuts;
}

} // namespace

std::vector<Statement> statementsOf(const std::string& text) {
    const auto isWord = [&text](std::size_t at) {
        return at < text.size() &&
               (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || contains("%@!#_.$-+", {&text[at], 1}));
    };
    std::vector<Statement> all(1);
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t begin = at;
        while (isWord(at))
            ++at;
        if (text[at] == '"') {
            for (++at; at < text.size() && text[at] != '"'; ++at)
                at += text[at] == '\\' ? 1 : 0;
            at = std::min(at + 1, text.size());
        }
        at = std::max(at, text[begin] == ';' ? std::min(text.find('\n', begin), text.size()) : begin + 1);
        all.back().end = at;
        if (text[begin] == '\n')
            all.push_back({at, at, {}});
        else if (!contains(" \t;", {&text[begin], 1}))
            all.back().words.push_back(std::string_view(text).substr(begin, at - begin));
    }
    std::erase_if(all, [](const Statement& statement) { return statement.words.empty(); });
    return all;
}

Splice replacing(const std::string& text, std::string_view word, std::string replacement) {
    const auto begin = static_cast<std::size_t>(word.data() - text.data());
    return {begin, begin + word.size(), std::move(replacement)};
}

std::vector<CutFinder> moduleCuts(bool isSpirv) {
    return {functions, blocks,       [isSpirv](const std::string& text) { return instructions(text, isSpirv); },
            unused,    declarations, unused};
}

} // namespace passlens::repro
