// Follows includes, conditionals, macros and `#line` as a compiler would, and says where it cannot be sure.
#pragma once

#include "core/source/lexer.h"

#include <deque>
#include <memory>

namespace passlens {

struct TranslationUnit {
    struct File {
        std::string path;
        std::shared_ptr<const LexedFile> lexed; ///< Null for a file that only `#line` names.
    };
    std::vector<File> files;          ///< The main file, then any that it may include.
    std::vector<std::string> defines; ///< "NAME" or "NAME=VALUE"
    bool hasAllDefines = false;       ///< Otherwise a macro that the source does not define may be defined or not.
    bool isVerbatim = false;          ///< Only the main file's own tokens are wanted, with no macro expanded.
};

struct Inclusion {
    std::string_view name;
    Position at;
    Index file = kNone; ///< kNone if the unit does not have it.
};

struct Preprocessed {
    std::vector<Token> tokens;
    std::vector<Inclusion> inclusions; ///< Those that are certainly compiled, and of no doubtful file.
    std::vector<Token> comments;       ///< Those that are compiled, or may be.
    bool lacksText = false;            ///< An include is missing, so any word may be a macro.
    bool isCutShort = false;           ///< At a limit of size or nesting.
    std::deque<std::string> pasted;    ///< The text of tokens that no file has.
    std::vector<std::shared_ptr<const LexedFile>> definitions; ///< That of the unit's defines.
};

/// Where a condition is unknown, every arm that can stand after the one before is kept, and marked as uncertain.
/// Adds the files that `#line` names to `unit`.
Preprocessed preprocess(TranslationUnit& unit);

} // namespace passlens
