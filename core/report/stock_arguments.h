// The arguments with which the compilers' own programs do what PassLens has had them do.
#pragma once

#include "core/model/trace.h"

namespace passlens {

using Arguments = std::vector<std::string>;

inline Arguments operator+(Arguments first, const Arguments& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// These leave out the source, its include folders and the output.
Arguments dxcArgumentsOf(const RunInfo& info);
/// For glslangValidator. `first` is what it should give.
Arguments glslangArgumentsOf(const RunInfo& info, const Snapshot& first);
/// For its output before any pass. The source is among these, since an entry point must follow its file.
Arguments slangArgumentsOf(const RunInfo& info, const std::string& source);

} // namespace passlens
