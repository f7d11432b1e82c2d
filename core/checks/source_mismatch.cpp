// A file that locations name has no text though others do, has two texts, or differs from the file on disk.
#include "core/checks/observe.h"

#include <algorithm>

namespace passlens {

Observations checkSourceMismatch(const CheckInput& input) {
    const Snapshot& snapshot = input.now.snapshot;
    std::vector<bool> named(snapshot.files.size());
    for (const Instruction& instruction : snapshot.instructions)
        if (instruction.location.at.file != kNone && instruction.location.at.line != 0)
            named[instruction.location.at.file] = true;
    const bool othersHaveText = std::ranges::any_of(snapshot.files, &SourceFile::comesFromModule);

    Observations found;
    for (Index index = 0; index < count(snapshot.files); ++index) {
        const SourceFile& file = snapshot.files[index];
        const auto report = [&](std::string_view fault, std::string_view consequence) {
            Observation& observation = found.emplace_back(observeAt(snapshot, {index, 0, 0}, Severity::Warning));
            observation.identity = hashOf(input.now.keys.file(index), fault);
            observation.finding.cause = fault;
            observation.finding.message = concat(fileName(file.path), ' ', fault);
            observation.finding.consequence = consequence;
        };
        if (named[index] && othersHaveText && !file.comesFromModule() && !file.isBuiltIn())
            report("has no embedded text, though other files do",
                   "A debugger that takes source from the module will show nothing for code in this file.");
        if (file.hasSecondText)
            report("is embedded twice, with different texts",
                   "A debugger will pick one of the two, and its lines may belong to the other.");
        if (file.differsFromDisk) {
            report("differs from the file on disk", "The module was built from another version. A debugger that opens "
                                                    "the file on disk will highlight the wrong lines.");
            found.back().finding.detail = file.diskPath;
        }
    }
    return found;
}

} // namespace passlens
