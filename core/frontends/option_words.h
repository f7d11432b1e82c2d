// The words of a compiler's command line, taken from the front.
#pragma once

#include "core/support/files.h"

#include <span>
#include <utility>

namespace passlens {

/// The words must outlive this. Where a value is missing, it throws a `UserError` that names the option.
class OptionWords {
public:
    explicit OptionWords(std::span<const std::string> words) : words_(words) {}

    [[nodiscard]] bool empty() const { return words_.empty(); }
    [[nodiscard]] const std::string& front() const { return words_.front(); }

    std::string take(const std::string& option) {
        if (words_.empty())
            throw UserError(option, "this compiler option needs a value");
        return std::exchange(words_, words_.subspan(1)).front();
    }

    /// Of an option of one letter: "-Ifolder", or "-I folder".
    std::string joinedValue(const std::string& option) { return option.size() > 2 ? option.substr(2) : take(option); }

private:
    std::span<const std::string> words_;
};

} // namespace passlens
