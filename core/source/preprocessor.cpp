#include "core/source/preprocessor.h"

#include "core/model/keywords.h"
#include "core/source/macros.h"
#include "core/source/source_tree.h"
#include "core/support/files.h"

#include <algorithm>
#include <charconv>
#include <set>

namespace passlens {
namespace {

/// `#ifndef X` and `#define X` around all of a file's code. A default value has its `#endif` at once.
bool isIncludeGuard(const Directive& directive, const LexedFile& file) {
    const std::span<const Directive> rest = std::span(file.directives).subspan(&directive - file.directives.data());
    return directive.keyword == "ifndef" && directive.nextToken == 0 && rest.size() > 2 &&
           rest[1].keyword == "define" && !rest[1].operands.empty() &&
           rest[1].operands.front().text == directive.operands.front().text &&
           rest.back().nextToken == count(file.tokens) && (rest[2].keyword != "endif" || rest.size() == 3);
}

class Preprocessor {
public:
    Preprocessor(TranslationUnit& unit, Preprocessed& out) : unit_(unit), out_(out), macros_(out.pasted) {
        macros_.knowsAll = unit.hasAllDefines;
        for (std::string define : unit.defines) {
            const std::size_t equals = define.find('=');
            define = equals == std::string::npos ? define + " 1" : define.replace(equals, 1, " ");
            for (const Directive& each :
                 out.definitions.emplace_back(std::make_shared<LexedFile>("#define " + define))->directives)
                macros_.apply(each, false);
        }
        for (const TranslationUnit::File& file : unit.files)
            paths_.push_back(normalPath(file.path));
    }

    /// A file that nothing is seen to include may have been imported, or included by one that is missing.
    void readAll() {
        for (Index file = 0; file < count(paths_); ++file) {
            if (unit_.files[file].lexed && !read_.contains(file))
                read(file, 0);
            macros_.knowsAll = false;
        }
    }

private:
    void read(Index file, std::size_t depth) {
        read_.insert(file);
        if (depth > kDeepestIncludes || ++inclusions_ > kMostInclusions) {
            out_.isCutShort = true;
            return;
        }
        const std::shared_ptr<const LexedFile> lexed = unit_.files[file].lexed;
        Reading reading{*lexed, file, file, 0, open_.size()};
        Index next = 0;
        for (const Directive& directive : lexed->directives) {
            emit(reading, std::exchange(next, directive.nextToken), directive.nextToken);
            keepComments(reading, directive.line);
            if (isAmong(directive.keyword, " if ifdef ifndef elif else endif "))
                branch(directive, reading);
            else if (isActive() && !unit_.isVerbatim)
                apply(directive, reading, depth);
        }
        emit(reading, next, count(lexed->tokens));
        keepComments(reading, UINT32_MAX);
        open_.resize(reading.outerConditionals);
    }

    static constexpr int kMostInclusions = 100'000;
    static constexpr std::size_t kMostComments = 1'000'000;

    struct Reading {
        const LexedFile& lexed;
        Index file;
        Index presumedFile;
        std::int64_t lineShift;
        std::size_t outerConditionals;
        std::span<const Token> comments = lexed.comments; ///< Those to come.

        [[nodiscard]] Position place(std::uint32_t line, std::uint32_t column) const {
            return {presumedFile, static_cast<std::uint32_t>(std::max<std::int64_t>(line + lineShift, 0)), column};
        }
    };

    struct Conditional {
        bool isActive = false;
        bool isUncertain = false;
        bool isSettled = false;  ///< No later arm is read.
        bool mayBeTaken = false; ///< An earlier arm may have been.
        std::size_t firstToken = 0;
    };

    [[nodiscard]] bool isActive() const { return open_.empty() || open_.back().isActive; }
    [[nodiscard]] bool isUncertain() const { return !open_.empty() && open_.back().isUncertain; }

    void emit(const Reading& reading, Index begin, Index end) {
        if (!isActive() || begin == end)
            return;
        std::vector<Token> tokens(reading.lexed.tokens.begin() + begin, reading.lexed.tokens.begin() + end);
        for (Token& token : tokens) {
            token.at = reading.place(token.at.line, token.at.column);
            token.isUncertain = isUncertain();
        }
        macros_.expand(tokens, out_.tokens);
    }

    void keepComments(Reading& reading, std::uint32_t endLine) {
        for (; !reading.comments.empty() && reading.comments.front().at.line < endLine;
             reading.comments = reading.comments.subspan(1))
            if (const Token& comment = reading.comments.front(); isActive() && out_.comments.size() < kMostComments)
                out_.comments.push_back(
                    {.text = comment.text, .at = reading.place(comment.at.line, 0), .isUncertain = isUncertain()});
    }

    std::optional<bool> conditionOf(const Directive& directive, const Reading& reading) {
        if (directive.keyword == "else")
            return true;
        if (unit_.isVerbatim || directive.operands.empty())
            return std::nullopt;
        if (directive.keyword == "if" || directive.keyword == "elif")
            return macros_.evaluate(directive.operands);
        const std::string_view name = directive.operands.front().text;
        if (!macros_.has(name) && isIncludeGuard(directive, reading.lexed))
            return true; // Nobody defines one from outside.
        const std::optional<bool> isDefined = macros_.isDefined(name);
        return isDefined ? std::optional(*isDefined == (directive.keyword == "ifdef")) : std::nullopt;
    }

    /// Whether another arm can follow these tokens without breaking the syntax.
    [[nodiscard]] bool isSelfContained(std::size_t first) const {
        int depth = 0;
        for (const Token& token : std::span(out_.tokens).subspan(first)) {
            depth +=
                static_cast<int>(isAmong(token.text, " ( [ { ")) - static_cast<int>(isAmong(token.text, " ) ] } "));
            if (depth < 0)
                return false;
        }
        return first == out_.tokens.size() || (depth == 0 && isAmong(out_.tokens.back().text, " ; } , ] "));
    }

    void branch(const Directive& directive, const Reading& reading) {
        constexpr std::size_t kDeepestConditionals = 200;
        if (directive.keyword.starts_with("if"))
            open_.push_back({.isSettled = !isActive(), .firstToken = out_.tokens.size()});
        if (open_.size() > kDeepestConditionals)
            throw SourceTooLarge();
        if (open_.size() == reading.outerConditionals)
            return;
        Conditional conditional = open_.back();
        open_.pop_back();
        if (directive.keyword == "endif")
            return;
        conditional.isSettled = conditional.isSettled || !isSelfContained(conditional.firstToken);
        const std::optional<bool> holds = conditional.isSettled ? false : conditionOf(directive, reading);
        open_.push_back({holds != false, isUncertain() || conditional.mayBeTaken || !holds,
                         conditional.isSettled || holds == true, conditional.mayBeTaken || !holds, out_.tokens.size()});
    }

    void apply(const Directive& directive, Reading& reading, std::size_t depth) {
        const std::vector<Token>& operands = directive.operands;
        const std::string_view first = operands.empty() ? "" : operands.front().text;
        std::int64_t number = 0;
        const bool isNumber =
            first.size() < 10 && std::from_chars(first.data(), first.data() + first.size(), number).ec == std::errc{};
        if (directive.keyword == "define" || directive.keyword == "undef") {
            macros_.apply(directive, isUncertain());
        } else if (directive.keyword == "include") {
            include(directive, reading, depth);
        } else if (directive.keyword == "pragma" && first == "once") {
            once_.insert(reading.file);
        } else if (directive.keyword == "version") {
            // Before version 330, and outside ES, GLSL's `#line N` names the directive's own line and not the next.
            lineIsOwn_ = number > 100 && number < 300;
        } else if ((directive.keyword == "line" || directive.keyword.empty()) && isNumber) {
            reading.lineShift = number - directive.lastLine - static_cast<int>(!lineIsOwn_);
            if (operands.size() > 1 && operands[1].kind == Token::Kind::String && operands[1].text.size() > 2)
                reading.presumedFile = fileNamed(normalPath(operands[1].text.substr(1, operands[1].text.size() - 2)));
        }
    }

    Index fileNamed(const std::string& path) {
        const auto index = static_cast<Index>(std::ranges::find(paths_, path) - paths_.begin());
        if (index == count(paths_)) {
            paths_.push_back(path);
            unit_.files.push_back({path, nullptr});
        }
        return index;
    }

    /// The folders that were searched are not known, so beyond the includer's own it is the path's end that counts.
    [[nodiscard]] std::vector<Index> filesMeantBy(std::string_view name, Index includer) const {
        std::string tail = lowered(normalPath(name));
        const std::string beside = lowered(pathBelow(folderOf(paths_[includer]), tail));
        while (tail.starts_with("../"))
            tail.erase(0, 3);
        std::vector<Index> files;
        for (Index file = 0; file < count(paths_); ++file) {
            const std::string path = lowered(paths_[file]);
            if (unit_.files[file].lexed && path == beside)
                return {file};
            if (unit_.files[file].lexed && (path == tail || path.ends_with('/' + tail)))
                files.push_back(file);
        }
        return files;
    }

    void include(const Directive& directive, const Reading& reading, std::size_t depth) {
        const std::vector<Index> files =
            directive.included.empty() ? std::vector<Index>{} : filesMeantBy(directive.included, reading.file);
        if (!isUncertain() && !directive.included.empty() && files.size() < 2)
            out_.inclusions.push_back(
                {directive.included, reading.place(directive.line, 0), files.empty() ? kNone : files.front()});
        if (files.size() != 1) {
            out_.lacksText = true;
            macros_.knowsAll = false;
        } else if (!once_.contains(files.front()) && (!isUncertain() || doubtful_.insert(files.front()).second)) {
            read(files.front(), depth + 1);
        }
    }

    TranslationUnit& unit_;
    Preprocessed& out_;
    Macros macros_;
    std::vector<std::string> paths_;
    std::vector<Conditional> open_;
    std::set<Index> read_;
    std::set<Index> once_;
    std::set<Index> doubtful_; // Read under an unknown condition, where a guard cannot stop a second time.
    int inclusions_ = 0;
    bool lineIsOwn_ = false;
};

} // namespace

Preprocessed preprocess(TranslationUnit& unit) {
    Preprocessed out;
    try {
        Preprocessor(unit, out).readAll();
    } catch (const SourceTooLarge&) {
        out.isCutShort = true;
    }
    for (Token& token : out.tokens)
        token.isUncertain = token.isUncertain || out.isCutShort;
    return out;
}

} // namespace passlens
