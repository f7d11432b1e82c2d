// The proof that an anonymous bundle holds no word of the input.
#pragma once

#include "core/checks/inspector.h"
#include "core/reduce/anonymize.h"

#include <optional>

namespace passlens::repro {

struct BundleFile {
    std::string name;
    std::string content;
};

/// What must not be given away.
struct Secrets {
    WordSet words; ///< Of the input, the files that it read, its compiled module, the options and the paths.
    WordSet paths;

    void addText(std::string_view text);
    void addPath(const std::string& path);
    /// All that `trace`, which is that of `request`, knows of the input.
    void addInput(const Request& request, const Trace& trace);
};

struct Leak {
    std::string secret;
    std::string file;
};

/// In the small input itself, which gave `first`. `compilersWords` are known to be the language's.
std::optional<Leak> findLeak(const Case& smallest, const Snapshot& first, const Secrets& secrets,
                             const WordSet& compilersWords);
/// In a bundle. `control` is one that was made from nothing but a case without a leak. Throws a `UserError` if a file
/// cannot be decoded.
std::optional<Leak> findLeak(const std::vector<BundleFile>& files, const std::vector<BundleFile>& control,
                             const Secrets& secrets);

} // namespace passlens::repro
