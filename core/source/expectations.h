// The `// expect:` comments of a shader.
#pragma once

#include "core/source/syntax_tree.h"

namespace passlens {

struct Expectation {
    Position at;      ///< The comment's line or, if it stands alone, the next with code.
    std::string text; ///< "hit.uv == (0.5, 1)"
    std::string name;
    std::string sign;
    std::vector<std::string> numbers; ///< Empty if the text is not a name, a comparison and numbers.
};

/// A comment may have several, joined by `&&`.
std::vector<Expectation> expectationsIn(const SyntaxTree& tree);

} // namespace passlens
