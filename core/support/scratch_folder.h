// A temporary folder that goes however the program ends, short of being killed.
#pragma once

#include "core/support/interrupt.h"

#include <optional>
#include <string>

namespace passlens {

class ScratchFolder {
public:
    /// Throws a `UserError`.
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    void remove() const;

    std::string path_;
    std::optional<InterruptCleanup> cleanup_;
};

/// For a file in a scratch folder or a cache. What the user asked for goes through `OutputFiles`. Throws a `UserError`.
void writeScratchFile(const std::string& path, std::string_view content);

} // namespace passlens
